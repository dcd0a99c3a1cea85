//! A robot arm that keeps its tip on a bead by inverse kinematics, and a tentacle that reaches for it too.

use std::f64::consts::TAU;

use fourfold::glam::DVec3;
use fourfold::prelude::*;
use fourfold::{BoneLimit, Ik, Result};

use crate::paint;

/// A chain of bones up +Y. Returns its joints, with the tip last.
fn chain(
    world: &mut World,
    foot: Transform,
    parent: NodeId,
    bones: usize,
    size: Vec2,
    color: u32,
) -> Result<Vec<NodeId>> {
    let mut joints = vec![world.spawn((Parent(parent), foot))?];
    for index in 0..bones {
        let (joint, radius) = (Parent(joints[index]), size.x * (1.0 - 0.6 * index as f32 / bones as f32));
        world.spawn((joint, Mesh::sphere(radius * 1.35), paint(0x2b3247)))?;
        world.spawn((
            joint,
            Transform::at(0.0, size.y / 2.0, 0.0),
            Mesh::capsule(radius, size.y - 2.0 * radius),
            paint(color),
        ))?;
        joints.push(world.spawn((joint, Transform::at(0.0, size.y, 0.0)))?);
    }
    Ok(joints)
}

pub(crate) fn spawn(world: &mut World, place: Vec3) -> Result<()> {
    let root = world.spawn((Transform::from(place), Mesh::cylinder(3.3, 0.12), paint(0xc3d3ee)))?;
    let knot = Trajectory::parametric(1.0, 96, |time| {
        let turn = TAU * time;
        DVec3::new(0.9 * (2.0 * turn).sin(), 1.9 + 0.8 * (3.0 * turn).sin(), 1.5 * turn.cos())
    })?;
    world.spawn((Parent(root), Mesh::polyline(knot.points(200))?, Material::unlit(Color::hex(0x4a5a86))))?;
    let glow = paint(0xffb82e).emissive(Color::hex(0x9a5200));
    let bead = world.spawn((Parent(root), Mesh::sphere(0.2), glow, FollowPath::new(knot).speed(2.0).looping()))?;

    let arm = chain(world, Transform::at(2.4, 0.3, 0.0), root, 2, Vec2::new(0.26, 2.3), 0xffb82e)?;
    let above = world.spawn((Parent(root), Transform::at(4.0, 9.0, 0.0)))?;
    world.insert(arm[2], Ik::two_bone(bead).pole(above))?;

    let tentacle = chain(world, Transform::at(-2.2, 0.2, 0.0), root, 9, Vec2::new(0.22, 0.52), 0x9a6bff)?;
    let supple = tentacle[..9].iter().fold(Ik::chain(bead, 9), |ik, &joint| ik.limit(joint, BoneLimit::Cone(0.55)));
    world.insert(tentacle[9], supple)
}
