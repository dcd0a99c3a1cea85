//! What must stay right while many bodies are awake.

use fourfold::JointCommand;

use super::*;
use crate::support::*;

cases! {
    a_lift_reads_the_weight_of_a_hundred_boxes_steadily: SliderJoint Convergence,
    a_truck_accelerates_by_its_force_over_its_whole_load: SliderJoint,
    a_stack_of_small_or_ever_heavier_boxes_stands_among_many_bodies: Convergence,
    a_belt_carries_a_box_three_millimetres_a_minute_among_many_bodies: Conveyor,
    a_sleeper_is_pushed_out_of_a_wall_that_grows_moves_or_appears_in_it,
    a_deck_that_is_moved_a_millimetre_a_second_carries_a_box_among_many_bodies,
}

/// Boxes of 1 kg and 20 cm on a plane at y = 0, in so many rows along x, ranks along z and layers. `pitch` is their spacing.
fn load(world: &mut World, [rows, ranks, layers]: [usize; 3], pitch: f32) -> Result<Vec<(NodeId, Vec3)>> {
    let ranks = if is_flat(world) { 1 } else { ranks };
    let along = |index: usize, count: usize| (index as f32 - (count - 1) as f32 / 2.0) * pitch;
    let spawn = |index: usize| {
        let (x, z) = (along(index % rows, rows), along(index / rows % ranks, ranks));
        let place = Vec3::new(x, 0.1 + 0.2 * (index / rows / ranks) as f32, z);
        let body = Body::dynamic().mass(1.0).can_sleep(false);
        Ok((world.spawn((Transform::from(place), body, Collider::cuboid(0.2, 0.2, 0.2)))?, place))
    };
    (0..rows * ranks * layers).map(spawn).collect()
}

const LOADS: [([usize; 3], f32); 3] = [([80, 1, 1], 0.24), ([20, 1, 3], 0.25), ([6, 4, 4], 0.202)];

fn tray(world: &mut World) -> Result<NodeId> {
    world.spawn((Transform::from(at(0.0, -0.05)), Body::dynamic().mass(2.0), Collider::cuboid(20.0, 0.1, 2.0)))
}

fn a_lift_reads_the_weight_of_a_hundred_boxes_steadily(subject: Subject) -> Result<()> {
    for (counts, pitch) in LOADS {
        subject.with_world(|mut world| {
            let (tray, boxes) = (tray(&mut world)?, load(&mut world, counts, pitch)?);
            crowd(&mut world, 300)?;
            let command = JointCommand::position(1.0, 0.2).max_acceleration(2.0).max_effort(5000.0);
            let lift = world.spawn((Joint::slider(None, tray, Vec3::ZERO, Vec3::Y), command))?;
            let mut rig = Rig::new(world);
            rig.steps(60);
            println!("{counts:?}");
            for _ in 0..30 {
                rig.steps(1);
                assert_within(rig.world().joint(lift)?.motor_effort, (boxes.len() + 2) as f32 * G, 0.01);
            }
            let height = rig.world().joint(lift)?.position;
            boxes
                .iter()
                .for_each(|&(node, place)| assert_near(position(rig.world(), node), place + Vec3::Y * height, 1e-3));
            Ok(())
        })?;
    }
    Ok(())
}

fn a_truck_accelerates_by_its_force_over_its_whole_load(subject: Subject) -> Result<()> {
    for (counts, pitch) in LOADS {
        subject.with_world(|mut world| {
            let (bed, boxes) = (tray(&mut world)?, load(&mut world, counts, pitch)?);
            world.spawn(Joint::slider(None, bed, Vec3::ZERO, Vec3::X).effort((boxes.len() + 2) as f32))?;
            let mut rig = Rig::new(world);
            rig.steps(120);
            println!("{counts:?}");
            assert_near(position(rig.world(), bed), at(2.0, -0.05), subject.bound(2e-3, 0.15));
            boxes.iter().for_each(|&(node, place)| {
                assert_near(position(rig.world(), node), place + Vec3::X * 2.0, subject.bound(2e-3, 0.15))
            });
            Ok(())
        })?;
    }
    Ok(())
}

fn a_stack_of_small_or_ever_heavier_boxes_stands_among_many_bodies(subject: Subject) -> Result<()> {
    for (size, growth) in [(0.01, 1.0), (0.05, 1.0), (0.2, 5.0)] {
        subject.with_world(|mut world| {
            floor(&mut world)?;
            crowd(&mut world, 100)?;
            let (mut mass, mut top) = (0.1, None);
            for layer in 0..5 {
                let (place, shape) = (at(0.0, size * (0.5 + layer as f32)), Collider::cuboid(size, size, size));
                top = Some(world.spawn((Transform::from(place), Body::dynamic().mass(mass), shape))?);
                mass *= growth;
            }
            let mut rig = Rig::new(world);
            rig.steps(300);
            assert_near(position(rig.world(), top.unwrap()), at(0.0, 4.5 * size), 1e-4);
            Ok(())
        })?;
    }
    Ok(())
}

fn a_belt_carries_a_box_three_millimetres_a_minute_among_many_bodies(subject: Subject) -> Result<()> {
    subject.with_world(|mut world| {
        crowd(&mut world, 40)?;
        world.spawn((
            Transform::from(at(20.0, -0.5)),
            Collider::cuboid(10.0, 1.0, 4.0).surface_velocity(Vec3::X * 5e-5),
        ))?;
        let part = block(&mut world, 20.0, 0.5)?;
        let mut rig = Rig::new(world);
        rig.steps(3600);
        assert_within(position(rig.world(), part).x - 20.0, 3e-3, 0.02);
        Ok(())
    })
}

fn a_sleeper_is_pushed_out_of_a_wall_that_grows_moves_or_appears_in_it(subject: Subject) -> Result<()> {
    for edit in 0..3 {
        subject.with_world(|mut world| {
            floor(&mut world)?;
            crowd(&mut world, 40)?;
            let (sleeper, shape) = (block(&mut world, 0.0, 0.5)?, Collider::cuboid(1.0, 4.0, 4.0));
            let wall = world.spawn((Transform::from(at(2.0, 0.0)), shape.clone()))?;
            let mut rig = Rig::new(world);
            rig.steps(120);
            assert!(rig.world().body(sleeper)?.sleeping);
            rig.edit(|world| match edit {
                0 => world.update_transform(wall, |wall| wall.scale.x = 3.2),
                1 => world.update_transform(wall, |wall| wall.position.x = 0.9),
                _ => world.spawn((Transform::from(at(0.9, 0.0)), shape)).map(drop),
            });
            rig.steps(1);
            assert!(position(rig.world(), sleeper).x < -1e-3);
            rig.steps(120);
            assert!(position(rig.world(), sleeper).x < -0.09);
            Ok(())
        })?;
    }
    Ok(())
}

fn a_deck_that_is_moved_a_millimetre_a_second_carries_a_box_among_many_bodies(subject: Subject) -> Result<()> {
    for rate in [60.0, 1200.0] {
        subject.with_world(|mut world| {
            crowd(&mut world, 40)?;
            let (body, shape) = (Body::kinematic_position(), Collider::cuboid(4.0, 1.0, 4.0));
            world.spawn((Transform::from(at(20.0, -0.5)), body, shape, Motion::moving(Vec3::X * 1e-3)))?;
            let part = block(&mut world, 20.0, 0.5)?;
            let mut rig = Rig::at_rate(world, rate);
            rig.steps(4 * rate as usize);
            assert_within(position(rig.world(), part).x - 20.0, 4e-3, subject.bound(0.02, 0.1));
            Ok(())
        })?;
    }
    Ok(())
}
