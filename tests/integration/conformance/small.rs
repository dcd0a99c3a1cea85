//! Parts of a few centimetres, in 3D.

use fourfold::glam::Mat3;
use fourfold::{JointCommand, Shape};

use super::*;
use crate::support::*;

fn cube_as_hull(size: f32) -> Collider {
    let corner =
        |index: u32| (Vec3::new((index & 1) as f32, (index >> 1 & 1) as f32, (index >> 2) as f32) - 0.5) * size;
    Collider::new(Shape::convex_hull((0..8).map(corner)))
}

#[test]
fn a_cube_rests_on_another_at_any_twist() -> Result<()> {
    for (size, twist) in
        [0.005, 0.01, 0.02, 0.1].into_iter().flat_map(|size| [0.001, 0.1, 0.785].map(|twist| (size, twist)))
    {
        let compound = Shape::compound([Shape::cuboid(size, size, size).at(Vec3::ZERO)]);
        for shape in [Collider::cuboid(size, size, size), cube_as_hull(size), Collider::new(compound)] {
            let mut world = World::new();
            floor(&mut world)?;
            world.spawn((Transform::from(at(0.0, 0.5 * size)), Body::dynamic(), shape.clone()))?;
            let place = Transform::from(at(0.0, 1.5 * size)).rotation(Quat::from_rotation_y(twist));
            let top = world.spawn((place, Body::dynamic(), shape))?;
            let mut rig = Rig::new(world);
            println!("{size} m, {twist} rad");
            rig.film(top, 90).into_iter().for_each(|found| assert_near(found, place.position, 2e-5));
            assert!(rig.world().body(top)?.sleeping);
        }
    }
    Ok(())
}

#[test]
fn two_small_pads_carry_a_rod_that_is_longer_than_they_are() -> Result<()> {
    for (diameter, length, density) in
        [(0.02, 0.03, 1200.0), (0.03, 0.06, 7800.0), (0.04, 0.05, 7800.0), (0.006, 0.08, 2700.0)]
    {
        let mut world = World::new();
        floor(&mut world)?;
        let shape = Collider::cylinder(diameter / 2.0, length).density(density);
        let rod = world.spawn((Transform::from(at(0.0, length / 2.0)), Body::dynamic(), shape))?;
        let (body, way) = (Body::dynamic().mass(1.0).inertia(Mat3::IDENTITY * 0.01), Vec3::new(0.48, 0.6, 0.64));
        let hand = world.spawn((Transform::from(at(0.0, 0.2)), body))?;
        let arm = world.spawn((Joint::slider(None, hand, at(0.0, 0.2), way), JointCommand::position(0.0, 1.0)))?;
        let fingers = [1.0, -1.0].map(|side| {
            let (place, shape) =
                (at(side * 0.0475, length - 0.015), Collider::cuboid(0.015, 0.0185, 0.0175).friction(0.8));
            let pad = world.spawn((Transform::from(place), Body::dynamic().mass(0.015), shape)).unwrap();
            world.spawn(Joint::slider(hand, pad, place, Vec3::X * side).initial_position(0.04)).unwrap()
        });
        world.spawn(Joint::gear(fingers[0], fingers[1], 1.0))?;
        world.insert(fingers[0], JointCommand::position(0.0, 0.12).max_effort(80.0))?;
        let mut rig = Rig::new(world);
        rig.steps(30);
        rig.edit(|world| world.insert(arm, JointCommand::position(0.5, 0.8).max_acceleration(3.0)));
        println!("{diameter} by {length} m");
        for _ in 0..150 {
            rig.steps(1);
            let opening = 2.0 * rig.world().joint(fingers[0])?.position;
            assert!((opening - diameter).abs() < 5e-5, "{opening}");
        }
        assert_near(position(rig.world(), rod), at(0.0, length / 2.0) + way * 0.5, 1e-4);
    }
    Ok(())
}
