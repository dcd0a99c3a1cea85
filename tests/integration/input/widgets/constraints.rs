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
fn a_rule_that_names_a_stranger_is_left_out_with_a_warning() -> Result<()> {
    let (mut world, (tell, told)) = (World::new(), std::sync::mpsc::channel());
    let stranger = world.spawn(())?;
    let rules = Layout::row().constrain(Side::Start.equals(Side::End.of(stranger))).constrain(Side::Top.equals(40.0));
    let button = world.spawn((Button::new("Go"), rules))?;
    let mut harness = Harness::with(Runtime::builder(world).on_warning(move |it| _ = tell.send(it.message.clone())))?;
    assert_eq!(rect(&mut harness, button).min, Vec2::Y * 40.0);
    assert!(next(harness.runtime(), &told)?.contains("the same parent"));
    Ok(())
}
