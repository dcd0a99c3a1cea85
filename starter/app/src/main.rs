//! An application: a scene, a control that acts on it, and a test that works that control. `cargo run` opens it.

use fourfold::Result;
use fourfold::prelude::*;
use fourfold::ui::{Layout, Panel, Slider, ValueChanged};
use windmill::Windmill;

fn build() -> Result<World> {
    let mut world = World::new();
    world.set_environment(Environment::default().background(Color::hex(0x6fb1f0), Color::hex(0xdcecfb)))?;
    world.spawn((Camera::perspective(), Orbit::around(Vec3::Y * 3.5).distance(18.0).angles(0.4, 0.15)))?;
    world.spawn(Light::sun())?;
    world.spawn((Mesh::cylinder(9.0, 0.1), Material::new(Color::hex(0x5f9a55)).roughness(1.0)))?;
    for (x, height) in [(-4.5, 4.0), (0.0, 6.0), (4.5, 5.0)] {
        world.spawn((Transform::at(x, 0.0, 0.0), Windmill { height, speed: 1.0 }))?;
    }

    let panel = world.spawn((Panel::new(), Layout::column().at(16.0, 16.0).width(220.0).padding(12.0)))?;
    let wind = world.spawn((Parent(panel), Slider::new("Wind", 0.0..=4.0).value(1.0)))?;
    world.on(wind, |world, slid: &ValueChanged| {
        let mills = Vec::from_iter(world.find_by_component::<Windmill>());
        mills.into_iter().try_for_each(|node| world.modify(node, |mill: &mut Windmill| mill.speed = slid.value))
    })?;
    Ok(world)
}

fn main() -> Result<()> {
    Runtime::builder(build()?).title("Windmills").options(Options::from_args()).run()
}

#[test]
fn the_slider_sets_the_speed_of_each_mill() -> Result<()> {
    let mut harness = fourfold::Harness::new(build()?)?;
    harness.accessibility_action("Wind", fourfold::AccessibilityAction::SetNumber(3.0))?;
    let speeds = harness.runtime().query(|world| Vec::from_iter(world.iter::<Windmill>().map(|(_, it)| it.speed)))?;
    assert_eq!(speeds, [3.0; 3]);
    Ok(())
}
