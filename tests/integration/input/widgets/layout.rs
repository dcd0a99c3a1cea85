//! Where widgets go, against sums done by hand.

use super::*;

/// The pixels of each child of one root, in a view of 400 by 200 logical pixels.
fn arrange(root: Layout, children: &[Layout], [factor, scale]: [f32; 2]) -> Result<Vec<Rect>> {
    let mut world = World::new();
    world.set_theme(Theme::dark().scale(scale))?;
    let root = Parent(world.spawn(root)?);
    let nodes: Vec<_> = children.iter().map(|child| world.spawn((root, child.clone()))).collect::<Result<_>>()?;
    let size = Size::new((400.0 * factor) as u32, (200.0 * factor) as u32);
    let mut harness = Harness::with(Runtime::builder(world).mode(Mode::MainThread).size(size).scale_factor(factor))?;
    Ok(nodes.into_iter().map(|node| rect(&mut harness, node)).collect())
}

#[track_caller]
fn assert_arranged<const N: usize>(root: Layout, children: [(Layout, [f32; 4]); N]) {
    let layouts = children.clone().map(|(layout, _)| layout);
    let expected = children.map(|(_, [x, y, width, height])| Rect::new(x, y, width, height));
    assert_eq!(arrange(root.clone().pinned(0.0), &layouts, [1.0; 2]).unwrap(), expected);
    let mirrored = expected.map(|it| Rect::around(it.center().with_x(400.0 - it.center().x), it.size()));
    assert_eq!(arrange(root.pinned(0.0).direction(Direction::RightToLeft), &layouts, [1.0; 2]).unwrap(), mirrored);
}

fn block(width: impl Into<Length>, height: impl Into<Length>) -> Layout {
    Layout::column().size(width, height)
}

#[test]
fn rows_and_columns_share_wrap_and_align_and_mirror_from_right_to_left() {
    assert_arranged(
        Layout::row().padding(10.0).gap(10.0),
        [
            (block(Length::Percent(25.0), 20.0), [10.0, 90.0, 95.0, 20.0]),
            (block(Length::Auto, 40.0).grow(1.0).align_self(Align::End), [115.0, 150.0, 53.0, 40.0]),
            (block(Length::Auto, Length::Percent(100.0)).grow(4.0), [178.0, 10.0, 212.0, 180.0]),
        ],
    );
    assert_arranged(
        Layout::column().justify(Align::Between),
        [
            (block(Length::Auto, 20.0).margin(5.0), [5.0, 5.0, 390.0, 20.0]),
            (block(Length::Auto, 20.0).max(100.0, Length::Auto), [0.0, 180.0, 100.0, 20.0]),
        ],
    );
    assert_arranged(
        Layout::row().wrap(true).gap(0.0),
        [
            (block(300.0, 30.0), [0.0, 0.0, 300.0, 30.0]),
            (block(200.0, Length::Auto).aspect(4.0), [0.0, 30.0, 200.0, 50.0]),
        ],
    );
}

#[test]
fn grids_stacks_pins_and_anchors_place_their_children() {
    let cell = || block(Length::Auto, 30.0);
    assert_arranged(
        Layout::grid([Length::Px(100.0), Length::Auto, Length::Percent(10.0)]).gap(10.0),
        [
            (cell(), [0.0, 0.0, 100.0, 30.0]),
            (cell(), [110.0, 0.0, 240.0, 30.0]),
            (cell().span(2, 1), [0.0, 40.0, 350.0, 30.0]),
            (cell(), [360.0, 40.0, 40.0, 30.0]),
        ],
    );
    assert_arranged(
        Layout::stack(),
        [
            (Layout::column(), [0.0, 0.0, 400.0, 200.0]),
            (block(50.0, 20.0), [0.0, 0.0, 50.0, 20.0]),
            (block(50.0, 20.0).at(30.0, Length::Percent(50.0)), [30.0, 100.0, 50.0, 20.0]),
            (block(50.0, 20.0).anchored(1.0, 0.5).margin(10.0), [340.0, 90.0, 50.0, 20.0]),
            (Layout::column().pinned(Edges::axes(20.0, 10.0)), [20.0, 10.0, 360.0, 180.0]),
        ],
    );
}

#[test]
fn scale_factors_multiply_lengths_and_leave_edges_on_whole_pixels() -> Result<()> {
    let (root, children) = (
        Layout::row().pinned(0.0).align(Align::Start).gap(0.0),
        [block(31.0, 10.0), block(Length::Percent(50.0), 10.0)],
    );
    assert_eq!(arrange(root.clone(), &children, [2.0, 2.0])?[1], Rect::new(124.0, 0.0, 400.0, 40.0));
    assert_eq!(arrange(root, &children, [1.25, 1.0])?[1], Rect::new(39.0, 0.0, 250.0, 13.0));
    Ok(())
}

#[test]
fn a_label_wraps_and_its_neighbours_make_way_as_it_changes_hides_and_goes() -> Result<()> {
    let mut form = Form::new()?;
    let (label, below) = (form.add(Label::new("Short"))?, form.add(Button::new("Below"))?);
    let mut harness = Harness::new(form.world)?;
    let mut top_after = |change: fn(&mut World, NodeId) -> Result<()>| {
        harness.runtime().edit(move |world| change(world, label)).unwrap().unwrap();
        rect(&mut harness, below).min.y
    };
    // A line is 20 high, and the gap is 8.
    assert_eq!(top_after(|_, _| Ok(())), 28.0);
    assert_eq!(top_after(|world, it| world.insert(it, Label::new("word ".repeat(12)))), 48.0);
    assert_eq!(top_after(|world, it| world.set_visible(it, false)), 0.0);
    assert_eq!(top_after(|world, it| world.set_visible(it, true)), 48.0);
    assert_eq!(top_after(|world, it| world.despawn(it)), 0.0);
    Ok(())
}

#[test]
fn widgets_that_nest_too_deeply_are_left_out_with_a_warning() -> Result<()> {
    let (mut world, mut chain, (warn, warnings)) = (World::new(), Vec::new(), std::sync::mpsc::channel());
    for level in 0..2000 {
        let layout = if level % 2 == 0 { Layout::row() } else { Layout::stack() };
        chain.push(world.spawn((chain.last().copied().map(Parent), layout.padding(1.0)))?);
    }
    let mut harness = Harness::with(Runtime::builder(world).on_warning(move |it| _ = warn.send(it.to_string())))?;
    assert!(harness.bounds(chain[63])?.is_some() && harness.bounds(chain[64])?.is_none());
    assert!(next(harness.runtime(), &warnings)?.contains("at most 64 deep"));
    Ok(())
}
