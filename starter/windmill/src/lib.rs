//! A portable object: one component that builds its own nodes. It knows nothing of any application, and a scene file holds only
//! its few numbers. To open such a file, first call `world.register_component::<Windmill>()`.

use std::f32::consts::TAU;

use fourfold::prelude::*;
use fourfold::{Error, ErrorCode, Generated, Hook, Result};

/// A windmill that stands on its node, and faces +Z.
#[derive(Clone, Debug, PartialEq, serde::Serialize, serde::Deserialize)]
pub struct Windmill {
    /// That of its hub, in metres.
    pub height: f32,
    /// In radians a second.
    pub speed: f32,
}

impl Component for Windmill {
    const NAME: &str = "windmill.Windmill";
    const ON_ATTACH: Option<Hook<Self>> = Some(build);
    const ON_OPEN: Option<Hook<Self>> = Some(build);
    const ON_REPLACE: Option<Hook<Self>> = Some(update);
    const ON_DETACH: Option<Hook<Self>> = Some(clear);

    fn check(&self, _: &World, _: Option<NodeId>) -> Result<()> {
        match (0.1..1000.0).contains(&self.height) && self.speed.abs() < 100.0 {
            true => Ok(()),
            false => Err(Error::new(ErrorCode::InvalidValue, format!("there can be no such windmill as {self:?}"))),
        }
    }
}

/// The node that all its parts are below.
fn frame(world: &World, node: NodeId) -> Option<NodeId> {
    world.children(node).ok()?.find(|&child| world.has::<Generated>(child))
}

fn build(world: &mut World, node: NodeId, mill: &Windmill) -> Result<()> {
    // The parts are those of a mill that is 1 m high, and the frame's scale makes them its size.
    let (frame, white) = (Parent(world.spawn((Parent(node), Generated))?), Material::new(Color::hex(0xf2f4f8)));
    world.spawn((frame, Transform::at(0.0, 0.5, 0.0), Mesh::cylinder(0.025, 1.0), white.clone()))?;
    let hub = (Transform::at(0.0, 1.0, 0.05), Mesh::sphere(0.05), Material::new(Color::hex(0xff6b4a)));
    let hub = world.spawn((frame, hub, Motion::turning(Vec3::ZERO)))?;
    for turn in [0.0, 1.0, 2.0].map(|blade| Quat::from_rotation_z(blade * TAU / 3.0)) {
        let place = Transform::from(turn * Vec3::Y * 0.22).rotation(turn);
        world.spawn((Parent(hub), place, Mesh::cuboid(0.05, 0.4, 0.008), white.clone()))?;
    }
    update(world, node, mill)
}

fn update(world: &mut World, node: NodeId, _: &Windmill) -> Result<()> {
    let (Some(frame), &Windmill { height, speed }) = (frame(world, node), world.get(node)?) else { return Ok(()) };
    world.set_transform(frame, Transform::IDENTITY.scale(Vec3::splat(height)))?;
    let hub = world.children(frame)?.find(|&part| world.has::<Motion>(part));
    hub.map_or(Ok(()), |hub| world.set(hub, Motion::turning(Vec3::NEG_Z * speed)))
}

fn clear(world: &mut World, node: NodeId, _: &Windmill) -> Result<()> {
    frame(world, node).map_or(Ok(()), |frame| world.despawn(frame))
}

#[test]
fn it_comes_back_from_a_scene_turns_and_leaves_nothing_behind() -> Result<()> {
    let [mut first, mut second] = [World::new(), World::new()];
    first.spawn((StableId::new("mill"), Windmill { height: 5.0, speed: 2.0 }))?;
    second.register_component::<Windmill>()?;
    second.open_scene(&first.to_scene()?)?;
    assert_eq!((second.node_count(), second.bounds()), (first.node_count(), first.bounds()));

    let mut stepper = fourfold::Stepper::new(second);
    stepper.step(30)?;
    let mut world = stepper.into_world();
    let hub = world.find_by_component::<Motion>().next().expect("it has a hub");
    assert!((world.transform(hub)?.rotation.angle_between(Quat::IDENTITY) - 1.0).abs() < 1e-3);
    world.remove::<Windmill>(world.find_by_id("mill").expect("it was saved"))?;
    assert_eq!(world.node_count(), 1);
    Ok(())
}
