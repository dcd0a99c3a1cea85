//! Each control, worked through the harness during a pause.

mod aids;
mod charts;
mod constraints;
mod data;
mod keyboard;
mod layout;
mod state;
mod typing;

use fourfold::prelude::*;
use fourfold::ui::*;
use fourfold::{Bundle, ErrorCode, Harness, InputEvent, Rect, Result, Touch, TouchPhase};

use crate::support::*;

/// A column of widgets, 300 wide in the top left corner, whose events are logged.
struct Form {
    world: World,
    root: NodeId,
}

impl Form {
    fn new() -> Result<Self> {
        let mut world = World::new();
        let root = world.spawn(Layout::column().width(300.0))?;
        world.on(root, |world, _: &Activated| log(world, "activated"))?;
        world.on(root, |world, it: &Toggled| log(world, it.on))?;
        world.on(root, |world, it: &ValueChanged| log(world, it.value))?;
        world.on(root, |world, it: &TextChanged| log(world, &it.text))?;
        world.on(root, |world, it: &Selected| log(world, format!("item {}", it.index)))?;
        world.on_any(
            |world, it: &KeyPressed| if it.key < Key::ShiftLeft { log(world, format!("{:?}", it.key)) } else { Ok(()) },
        );
        Ok(Self { world, root })
    }

    fn add(&mut self, widget: impl Bundle) -> Result<NodeId> {
        self.world.spawn((Parent(self.root), widget))
    }

    fn with(widget: impl Bundle) -> Result<(Harness, NodeId)> {
        let mut form = Self::new()?;
        let node = form.add(widget)?;
        Ok((Harness::new(form.world)?, node))
    }
}

/// What has been logged since the last call.
fn heard(harness: &mut Harness) -> Vec<String> {
    harness.runtime().edit(take_log).unwrap()
}

fn rect(harness: &mut Harness, node: NodeId) -> Rect {
    let Rect { min, max } = harness.bounds(node).unwrap().expect("it is shown");
    let tidy = |corner: Vec2| (corner * 100.0).round() / 100.0;
    Rect { min: tidy(min), max: tidy(max) }
}

#[test]
fn a_button_acts_when_it_is_released_over_and_not_when_it_is_disabled_or_covered() -> Result<()> {
    let (mut harness, button) = Form::with(Button::new("Go"))?;
    let middle = rect(&mut harness, button).center();
    harness.click("Go")?;
    harness.drag(middle, middle + Vec2::X * 40.0)?;
    harness.drag(middle, middle + Vec2::Y * 40.0)?;
    harness.drag(middle + Vec2::Y * 40.0, middle)?;
    assert_eq!(heard(&mut harness), ["activated"; 2]);

    let cover = harness.runtime().edit(|world| world.spawn((Panel::new(), Layout::column().pinned(0.0))))??;
    harness.click_at(middle)?;
    assert_refused(harness.click("Go"), ErrorCode::InvalidValue, "under another");
    harness.runtime().edit(move |world| world.despawn(cover).and(world.insert(button, Disabled)))??;
    harness.click_at(middle)?;
    assert_refused(harness.click("Go"), ErrorCode::InvalidValue, "disabled");
    assert_refused(harness.click("Stop"), ErrorCode::InvalidValue, r#"There are ["Go"]"#);
    assert_eq!(heard(&mut harness), [""; 0]);
    Ok(())
}

#[test]
fn switches_flip_and_radios_exclude_their_siblings() -> Result<()> {
    let mut form = Form::new()?;
    let (toggle, checkbox) = (form.add(Toggle::new("Fan"))?, form.add(Checkbox::new("Log").checked(true))?);
    let radios = [form.add(Radio::new("Low").selected(true))?, form.add(Radio::new("High"))?];
    let mut harness = Harness::new(form.world)?;
    ["Fan", "Log", "High", "High"].into_iter().try_for_each(|label| harness.click(label))?;
    assert_eq!(heard(&mut harness), ["true", "false", "false", "true"]);
    assert!(harness.get::<Toggle>(toggle)?.on && !harness.get::<Checkbox>(checkbox)?.checked);
    assert_eq!(radios.map(|radio| harness.get::<Radio>(radio).unwrap().selected), [false, true]);
    Ok(())
}

#[test]
fn a_slider_follows_a_drag_in_steps_to_its_ends_in_either_direction() -> Result<()> {
    for (direction, expected) in
        [(Direction::LeftToRight, ["5", "7.5", "10"]), (Direction::RightToLeft, ["5", "2.5", "0"])]
    {
        let slider = Slider::new("Gain", 0.0..=10.0).step(2.5);
        let (mut harness, slider) = Form::with((slider, Layout::column().direction(direction)))?;
        let middle = rect(&mut harness, slider).center();
        harness.drag(middle, middle + Vec2::new(160.0, 300.0))?;
        assert_eq!(heard(&mut harness), expected);
    }
    Ok(())
}

#[test]
fn a_menu_drops_over_other_widgets_and_a_click_elsewhere_only_closes_it() -> Result<()> {
    let mut form = Form::new()?;
    let menu = form.add(Menu::new("Metal", ["Steel", "Brass", "Tin"]).selected(0))?;
    let under = form.add((Button::new("Under"), Layout::column().height(400.0)))?;
    let mut harness = Harness::new(form.world)?;
    harness.click("Metal")?;
    // The items are 28 high, from 8 under the menu.
    harness.click_at(Vec2::new(50.0, 32.0 + 8.0 + 42.0))?;
    assert_eq!((heard(&mut harness), harness.get::<Menu>(menu)?.selected), (vec!["item 1".into()], Some(1)));
    harness.click("Metal")?;
    let middle = rect(&mut harness, under).center();
    harness.click_at(middle)?;
    assert_eq!(heard(&mut harness), [""; 0]);
    harness.click_at(middle)?;
    assert_eq!(heard(&mut harness), ["activated"]);
    Ok(())
}

#[test]
fn a_list_of_a_million_scrolls_by_its_wheel_and_its_bar_to_the_last_row() -> Result<()> {
    let rows = List::new((0..1_000_000).map(|row| row.to_string()));
    let (mut harness, list) = Form::with((rows, Layout::column().height(148.0)))?;
    harness.send([InputEvent::PointerMoved(Vec2::splat(20.0)), InputEvent::Scrolled(-5.0)])?;
    harness.click_at(Vec2::splat(20.0))?;
    harness.drag(Vec2::new(294.0, 10.0), Vec2::new(294.0, 500.0))?;
    harness.click_at(Vec2::new(20.0, 140.0))?;
    assert_eq!(heard(&mut harness), ["item 10", "item 999999"]);
    assert_eq!(harness.get::<List>(list)?.selected, Some(999_999));
    Ok(())
}

#[test]
fn a_scroll_view_hides_what_is_beyond_it_and_scrolls_by_wheel_finger_and_focus() -> Result<()> {
    let mut form = Form::new()?;
    let view = form.add((ScrollView::new(), Layout::column().height(100.0).padding(0.0).gap(0.0)))?;
    let rows: Vec<_> = (0..10)
        .map(|row| form.world.spawn((Parent(view), Button::new(format!("Row {row}")))))
        .collect::<Result<_>>()?;
    let mut harness = Harness::new(form.world)?;
    harness.click_at(Vec2::new(50.0, 110.0))?;
    harness.send([InputEvent::PointerMoved(Vec2::splat(50.0)), InputEvent::Scrolled(-1.0)])?;
    assert_eq!(rect(&mut harness, rows[0]).min.y, -56.0);
    let swipe = [(TouchPhase::Began, 50.0), (TouchPhase::Moved, 20.0), (TouchPhase::Ended, 20.0)];
    harness.send(swipe.map(|(phase, y)| InputEvent::Touch(Touch::finger(0, phase, Vec2::new(50.0, y)))))?;
    assert_eq!((rect(&mut harness, rows[0]).min.y, heard(&mut harness)), (-86.0, vec![]));
    harness.click("Row 9")?;
    assert_eq!((harness.get::<ScrollView>(view)?.offset.y, heard(&mut harness)), (220.0, vec!["activated".into()]));
    Ok(())
}

#[test]
fn a_panel_keeps_the_pointer_from_the_scene_and_a_panel_in_the_world_is_worked_in_perspective() -> Result<()> {
    let mut world = World::new();
    world.spawn((Camera::perspective(), Transform::at(0.0, 0.0, 5.0)))?;
    let wall = world.spawn((Transform::at(0.0, 0.0, -5.0), Mesh::cuboid(99.0, 99.0, 1.0)))?;
    world.on(wall, |world, _: &Click| log(world, "wall"))?;
    world.spawn((Panel::new(), Layout::column().size(100.0, 100.0)))?;
    let slanted = Transform::IDENTITY.rotation(Quat::from_rotation_y(0.8)).scale(Vec3::splat(0.01));
    let board = world.spawn((Space::World, slanted, Layout::column().width(200.0)))?;
    let switches = ["Upper", "Lower"].map(|name| world.spawn((Parent(board), Toggle::new(name))).unwrap());
    let mut harness = Harness::new(world)?;
    harness.click_at(Vec2::splat(50.0))?;
    harness.click_at(Vec2::splat(150.0))?;
    harness.click_at(Vec2::new(640.0, 335.0))?;
    assert_eq!(heard(&mut harness), ["wall"]);
    assert_eq!(switches.map(|it| harness.get::<Toggle>(it).unwrap().on), [true, false]);
    Ok(())
}

#[test]
fn a_canvas_tells_its_size_in_the_screens_pixels() -> Result<()> {
    let mut world = World::new();
    let canvas = world.spawn((Canvas::new(), Layout::column().size(Length::Percent(50.0), 40.0)))?;
    world.on(canvas, |world, it: &Resized| log(world, format!("{} {}", it.size, it.pixels)))?;
    let mut harness = Harness::with(Runtime::builder(world).size(Size::new(400, 400)).scale_factor(2.0))?;
    harness.runtime().main_view()?.resize(Size::new(800, 400));
    harness.send([])?;
    assert_eq!(heard(&mut harness), ["[100, 40] 200x80", "[200, 40] 400x80"]);
    Ok(())
}

#[test]
fn a_bad_widget_is_refused_with_its_cause() -> Result<()> {
    let (mut world, code) = (World::new(), ErrorCode::InvalidValue);
    assert_refused(world.spawn(Slider::new("", 1.0..=1.0)), code, "range");
    assert_refused(world.spawn(Progress::new(f32::NAN)), code, "progress");
    assert_refused(world.spawn(Menu::new("", ["only"]).selected(1)), code, "beyond the 1 items");
    assert_refused(world.spawn(Layout::row().width(-1.0)), code, "-1");
    assert_refused(world.spawn(Label::new("a".repeat(70_000))), code, "65536 bytes");
    assert_refused(world.spawn((Button::new("One"), Toggle::new("Two"))), code, "another control");
    assert_refused(world.set_theme(Theme::dark().scale(0.0)), code, "scale");
    assert_eq!(world.node_count(), 0);
    Ok(())
}

#[test]
fn a_plain_node_disables_hides_or_lets_the_pointer_through_the_widgets_below_it() -> Result<()> {
    let mut form = Form::new()?;
    let group = form.add(())?;
    form.world.spawn((Parent(group), Button::new("Inner")))?;
    let below = form.add(Button::new("Below"))?;
    form.world.spawn(Camera::fit(1.0, 1.0))?;
    let wall = form.world.spawn(crate::render::page_2d::square(9.0, [0; 4]))?;
    form.world.on(wall, |world, _: &Click| log(world, "wall"))?;
    let mut harness = Harness::new(form.world)?;
    harness.runtime().edit(move |world| world.insert(group, Disabled))??;
    assert_refused(harness.click("Inner"), ErrorCode::InvalidValue, "disabled");
    harness.click_at(Vec2::splat(10.0))?;
    harness.runtime().edit(move |world| world.insert(group, fourfold::HitTest::None))??;
    harness.click_at(Vec2::splat(10.0))?;
    assert_eq!(heard(&mut harness), ["wall"]);
    harness.runtime().edit(move |world| world.set_visible(group, false))??;
    assert_eq!(rect(&mut harness, below).min.y, 0.0);
    Ok(())
}

#[test]
fn a_finger_scrolls_a_long_menu() -> Result<()> {
    let (mut harness, _) = Form::with(Menu::new("Many", (0..30).map(|item| item.to_string())))?;
    harness.click("Many")?;
    let swipe = [(TouchPhase::Began, 330.0), (TouchPhase::Moved, 50.0), (TouchPhase::Ended, 50.0)];
    harness.send(swipe.map(|(phase, y)| InputEvent::Touch(Touch::finger(0, phase, Vec2::new(50.0, y)))))?;
    harness.click_at(Vec2::splat(50.0))?;
    assert_eq!(heard(&mut harness), ["item 10"]);
    Ok(())
}
