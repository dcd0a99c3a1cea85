//! Robots: their files, their kinematics, their motors and their sensors.

mod cell;
mod control;
mod files;
mod kinematics;
mod public;
mod sensors;

use fourfold::prelude::*;
use fourfold::{JointValues, Result, Stepper};

const GRAVITY: f64 = 9.81;
/// The lengths and the masses of the two rods of [`two_rods`].
const LENGTHS: [f64; 2] = [0.4, 0.3];
const MASSES: [f64; 2] = [2.0, 1.0];

fn urdf(parts: &str) -> Result<Model> {
    Model::from_urdf(&format!("<robot name='test'>{parts}</robot>"))
}

/// A link that is a thin rod along its +X.
fn rod(name: &str, length: f64, mass: f64) -> String {
    let (middle, across) = (format!("<origin xyz='{} 0 0'/>", length / 2.0), mass * length * length / 12.0);
    let shape = format!("{middle}<geometry><box size='{length} 0.02 0.02'/></geometry>");
    format!(
        "<link name='{name}'><visual>{shape}</visual><collision>{shape}</collision>
         <inertial>{middle}<mass value='{mass}'/><inertia ixx='1e-4' iyy='{across}' izz='{across}'/></inertial></link>"
    )
}

fn joint(name: &str, kind: &str, [parent, child]: [&str; 2], more: &str) -> String {
    format!("<joint name='{name}' type='{kind}'><parent link='{parent}'/><child link='{child}'/>{more}</joint>")
}

/// An arm in the file's XZ plane, level at rest. A positive angle raises it. `tip` is fixed to its end, and has a mass.
fn two_rods_with(tip: f64) -> String {
    let hinge = "<axis xyz='0 -1 0'/><limit lower='-2.5' upper='2.5' velocity='4' effort='60'/>";
    let inertial = format!("<inertial><mass value='{tip}'/><inertia ixx='1e-6' iyy='1e-6' izz='1e-6'/></inertial>");
    [
        format!("<link name='base'/><link name='tip'>{}</link>", if tip > 0.0 { &inertial } else { "" }),
        rod("upper", LENGTHS[0], MASSES[0]),
        rod("lower", LENGTHS[1], MASSES[1]),
        joint("shoulder", "revolute", ["base", "upper"], &format!("<origin xyz='0 0 1'/>{hinge}")),
        joint("elbow", "revolute", ["upper", "lower"], &format!("<origin xyz='{} 0 0'/>{hinge}", LENGTHS[0])),
        joint("mount", "fixed", ["lower", "tip"], &format!("<origin xyz='{} 0 0'/>", LENGTHS[1])),
    ]
    .concat()
}

fn two_rods() -> Model {
    urdf(&two_rods_with(0.0)).unwrap()
}

fn angles(shoulder: f64, elbow: f64) -> JointValues {
    [("shoulder", shoulder), ("elbow", elbow)].into()
}

/// Where the tip of [`two_rods`] is in a world with +Y up.
fn tip_at(shoulder: f64, elbow: f64) -> Vec3 {
    let reach = |length: f64, angle: f64| Vec2::from_angle(angle as f32).extend(0.0) * length as f32;
    Vec3::Y + reach(LENGTHS[0], shoulder) + reach(LENGTHS[1], shoulder + elbow)
}

fn spawned(model: &Model, bundle: impl fourfold::Bundle) -> Result<(Stepper, NodeId)> {
    let mut world = World::new();
    let robot = world.spawn_model(model, bundle)?;
    Ok((Stepper::new(world), robot))
}

/// Where a link's node is, as it is drawn.
fn link_position(world: &World, robot: NodeId, link: &str) -> Vec3 {
    crate::support::position(world, world.robot(robot).unwrap().link(link).unwrap())
}

fn floor(world: &mut World) -> Result<NodeId> {
    world.spawn((Transform::at(0.0, -0.5, 0.0), Collider::cuboid(20.0, 1.0, 20.0)))
}

#[track_caller]
fn assert_close(found: impl IntoIterator<Item = f64>, expected: impl IntoIterator<Item = f64>, tolerance: f64) {
    let (found, expected) = (Vec::from_iter(found), Vec::from_iter(expected));
    let is_close =
        found.len() == expected.len() && found.iter().zip(&expected).all(|(a, b)| (a - b).abs() <= tolerance);
    assert!(is_close, "{found:?} is not within {tolerance} of {expected:?}");
}
