//! A plane on a spline, a flock that keeps out of its way, and a moon in orbit round it.

use fourfold::prelude::*;
use fourfold::{Agent, Result, Steer};

use crate::paint;

const LOW: Vec3 = Vec3::new(-9.0, 4.5, -9.0);
const HIGH: Vec3 = Vec3::new(9.0, 7.0, 1.0);

/// Returns the plane, whose nose is its +Y and whose belly its +Z.
pub(crate) fn spawn(world: &mut World) -> Result<NodeId> {
    let corners = [[-10.0, 4.0, 0.0], [-4.0, 6.5, -8.0], [5.0, 4.5, -8.0], [10.0, 6.0, -1.0], [1.0, 5.0, 2.0]];
    let course = Trajectory::closed_spline(&corners.map(Vec3::from), 1.0)?;
    world.spawn((Mesh::polyline(course.points(200))?, Material::unlit(Color::hex(0x7f93c9))))?;
    let pilot = world.spawn(FollowPath::new(course).speed(5.0).looping().facing(Vec3::Z, Vec3::Y))?;
    let nose_first = Transform::IDENTITY.rotation(Quat::from_rotation_x(std::f32::consts::FRAC_PI_2));
    let plane = world.spawn((Parent(pilot), nose_first, Mesh::capsule(0.2, 1.2), paint(0xff6b4a)))?;
    for (along, size) in
        [(0.2, Vec3::new(2.0, 0.4, 0.06)), (-0.6, Vec3::new(0.8, 0.22, 0.05)), (-0.6, Vec3::new(0.05, 0.25, 0.7))]
    {
        world.spawn((
            Parent(plane),
            Transform::at(0.0, along, 0.0),
            Mesh::cuboid(size.x, size.y, size.z),
            paint(0xffffff),
        ))?;
    }
    world.spawn((
        Mesh::sphere(0.13),
        paint(0xffe28a),
        FollowPath::orbit(plane, 1.5, Vec3::new(0.3, 1.0, 0.0), 1.5)?,
    ))?;

    let bird = Agent::new(3.5, 7.0)
        .flocking(1.8)
        .steer(Steer::Wander(1.5), 0.6)
        .steer(Steer::Contain(LOW, HIGH), 3.0)
        .steer(Steer::Evade(plane, 2.5), 5.0)
        .facing(Vec3::Z, Vec3::Y);
    for _ in 0..120 {
        let place = Transform::from(world.random().point(LOW, HIGH));
        let shade = world.random().range(0.0..1.0);
        let node = world.spawn((place, bird.clone()))?;
        let color = Material::new(Color::srgb(0.35 + 0.5 * shade, 0.75 + 0.2 * shade, 1.0));
        world.spawn((Parent(node), nose_first.scale(Vec3::new(1.0, 1.0, 0.4)), Mesh::cone(0.15, 0.45), color))?;
    }
    Ok(plane)
}
