//! Widgets that rules place.

use super::*;

#[test]
fn rules_between_neighbours_hold_as_the_view_is_resized_and_a_weak_one_gives_way() -> Result<()> {
    let mut world = World::new();
    let side = Layout::column()
        .constrain(Side::Start.equals(10.0))
        .constrain(Side::Height.equals(Side::Height.of_parent().times(0.5)));
    let side = side
        .constrain(Side::Width.equals(Side::Width.of_parent().times(0.25)).weak())
        .constrain(Side::Width.at_least(150.0));
    let side = world.spawn((Panel::new(), side))?;
    let rest = [
        Side::Start.equals(Side::End.of(side).plus(10.0)),
        Side::End.equals(Side::End.of_parent().plus(-10.0)),
        Side::Bottom.equals(Side::Bottom.of(side)),
    ];
    let main = world.spawn(rest.into_iter().fold(Layout::column().height(80.0), Layout::constrain))?;
    let centred = [Side::CenterX, Side::CenterY].map(|side| side.equals(side.of_parent()));
    let button =
        world.spawn((Parent(main), Button::new("Go"), centred.into_iter().fold(Layout::row(), Layout::constrain)))?;
    let mut harness = Harness::new(world)?;
    for (width, expected) in [(1000.0, 250.0), (400.0, 150.0)] {
        harness.runtime().main_view()?.resize(Size::new(width as u32, 600));
        assert_eq!(rect(&mut harness, side), Rect::new(10.0, 0.0, expected, 300.0));
        let area = Rect::new(expected + 20.0, 220.0, width - expected - 30.0, 80.0);
        assert_eq!(rect(&mut harness, main), area);
        assert!(rect(&mut harness, button).center().distance(area.center()) <= 1.0);
        harness.click("Go")?;
    }
    Ok(())
}

#[test]
fn what_the_rules_leave_free_follows_the_rest_of_the_layout_and_the_text_that_wraps() -> Result<()> {
    let (mut world, narrow) = (World::new(), Side::Width.equals(150.0));
    let notes = [Layout::row().at(600.0, 300.0).constrain(narrow), Layout::row().width(150.0)].map(|layout| {
        let panel = world.spawn((Panel::new(), layout)).unwrap();
        world
            .spawn((Parent(panel), Label::new("The outlet valve has been open for over an hour")))
            .map(|_| panel)
            .unwrap()
    });
    let below = world.spawn(Layout::row().size(9.0, 9.0).constrain(Side::Top.equals(Side::Bottom.of(notes[0]))))?;
    let limited = world.spawn(
        Layout::row().max(120.0, 100.0).constrain(Side::Start.equals(600.0)).constrain(Side::End.equals(900.0).weak()),
    )?;
    let centred = world.spawn(Layout::row().height(20.0).anchored(0.5, 1.0).constrain(narrow))?;
    let mut harness = Harness::new(world)?;
    let height = rect(&mut harness, notes[1]).size().y;
    assert!(height > 70.0);
    assert_eq!(rect(&mut harness, notes[0]), Rect::new(600.0, 300.0, 150.0, height));
    assert_eq!((rect(&mut harness, below).min.y, rect(&mut harness, limited).size().x), (300.0 + height, 120.0));
    assert_eq!(rect(&mut harness, centred), Rect::new(565.0, 700.0, 150.0, 20.0));
    Ok(())
}

#[test]
fn each_widget_whose_rules_name_a_stranger_or_conflict_is_warned_of() -> Result<()> {
    let (mut world, (tell, told)) = (World::new(), std::sync::mpsc::channel());
    let stranger = world.spawn(())?;
    let button = world.spawn((
        Button::new("Go"),
        Layout::row().constrain(Side::Start.equals(Side::End.of(stranger))).constrain(Side::Top.equals(40.0)),
    ))?;
    world.spawn(Layout::row().constrain(Side::Width.equals(100.0)).constrain(Side::Width.equals(300.0)))?;
    let mut harness = Harness::with(Runtime::builder(world).on_warning(move |it| _ = tell.send(it.message.clone())))?;
    assert_eq!(rect(&mut harness, button).min, Vec2::Y * 40.0);
    assert!(
        next(harness.runtime(), &told)?.contains("the same parent")
            && next(harness.runtime(), &told)?.contains("cannot hold")
    );
    Ok(())
}
