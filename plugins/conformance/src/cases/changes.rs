//! An edit acts in the next step, on sleepers too, and leaves nothing behind.

use super::*;
use crate::support::*;

cases! {
    a_crate_begins_to_fall_in_the_step_after_its_support_shrinks_or_lets_it_through: OneWay SliderJoint,
    a_sleeper_on_a_slope_slides_in_the_step_after_its_friction_goes,
    a_sleeping_arm_moves_in_the_step_after_its_joint_changes: HingeJoint,
    a_world_that_is_saved_just_after_a_tween_is_despawned_goes_on_as_the_live_one_does,
    a_snapshot_does_not_grow_as_bodies_and_joints_come_and_go: SliderJoint,
    a_body_takes_forty_thousand_colliders_and_a_scene_four_thousand_worlds,
    each_of_many_small_fields_pushes_its_own_body_and_wakes_it_when_it_goes,
}

type Edit = fn(&mut World, NodeId) -> Result<()>;

fn a_crate_begins_to_fall_in_the_step_after_its_support_shrinks_or_lets_it_through(subject: Subject) -> Result<()> {
    let edits: [Edit; 6] = [
        |world, support| world.modify(support, |it: &mut Collider| it.shape = Shape::cuboid(4.0, 0.2, 4.0)),
        |world, support| world.update_transform(support, |it| it.scale.y = 0.1),
        |world, support| world.modify(support, |it: &mut Collider| it.offset.y = -0.9),
        |world, support| world.modify(support, |it: &mut Collider| it.mask = Layers::NONE),
        |world, support| world.modify(support, |it: &mut Collider| it.one_way = Some(Vec3::NEG_Y)),
        |world, support| world.despawn(support),
    ];
    for (index, edit) in edits.into_iter().enumerate() {
        for (can_sleep, is_jointed) in [(false, false), (true, false), (false, true), (true, true)] {
            subject.with_world(|mut world| {
                let support = world.spawn((Transform::from(at(0.0, -1.0)), Collider::cuboid(4.0, 2.0, 4.0)))?;
                let load = (
                    Transform::from(at(0.0, 0.25)),
                    Body::dynamic().can_sleep(can_sleep),
                    Collider::cuboid(0.5, 0.5, 0.5),
                );
                let load = world.spawn(load)?;
                if is_jointed {
                    world.spawn(Joint::slider(None, load, Vec3::ZERO, Vec3::Y))?;
                }
                let mut rig = Rig::new(world);
                rig.steps(180);
                println!("edit {index}, can sleep {can_sleep}, jointed {is_jointed}");
                assert_eq!(rig.world().body(load)?.sleeping, can_sleep);
                rig.edit(|world| edit(world, support));
                rig.steps(1);
                assert_within(rig.world().body(load)?.velocity.y, -G * DT, 0.01);
                rig.steps(120);
                let fall = 0.25 - position(rig.world(), load).y;
                assert!(if index < 3 { (fall - 0.9).abs() < 0.005 } else { fall > 15.0 }, "{fall}");
                Ok(())
            })?;
        }
    }
    Ok(())
}

fn a_sleeper_on_a_slope_slides_in_the_step_after_its_friction_goes(subject: Subject) -> Result<()> {
    for edits_ground in [false, true] {
        subject.with_world(|mut world| {
            world.set_gravity(at(2.0, -G))?;
            let (ground, sled) = (floor(&mut world)?, block(&mut world, 0.0, 0.5)?);
            let mut rig = Rig::new(world);
            rig.steps(180);
            assert!(rig.world().body(sled)?.sleeping);
            let ice = fourfold::PhysicsMaterial::new(0.0, 0.0).friction_combine(fourfold::Combine::Minimum);
            rig.edit(|world| {
                world.modify(if edits_ground { ground } else { sled }, |it: &mut Collider| it.material = ice)
            });
            rig.steps(1);
            assert_within(rig.world().body(sled)?.velocity.x, 2.0 * DT, 0.02);
            Ok(())
        })?;
    }
    Ok(())
}

fn a_sleeping_arm_moves_in_the_step_after_its_joint_changes(subject: Subject) -> Result<()> {
    let edits: [Edit; 4] = [
        |world, joint| world.modify(joint, |it: &mut Joint| it.limits = None),
        |world, joint| world.modify(joint, |it: &mut Joint| it.limits = Some([-1.0, 1.0])),
        |world, joint| world.set_enabled(joint, false),
        |world, joint| world.despawn(joint),
    ];
    for edit in edits {
        subject.with_world(|mut world| {
            let weight = block(&mut world, 10.0, 0.0)?;
            let joint = world.spawn(Joint::hinge(None, weight, Vec3::ZERO, Vec3::Z).limits(0.0, 1.0))?;
            let mut rig = Rig::new(world);
            rig.steps(180);
            assert!(rig.world().body(weight)?.sleeping);
            rig.edit(|world| edit(world, joint));
            rig.steps(1);
            assert_within(rig.world().body(weight)?.velocity.y, -G * DT, 0.01);
            Ok(())
        })?;
    }
    Ok(())
}

fn a_world_that_is_saved_just_after_a_tween_is_despawned_goes_on_as_the_live_one_does(subject: Subject) -> Result<()> {
    subject.with_world(|mut world| {
        let held = world.spawn(Transform::at(0.0, 10.0, 0.0))?;
        let tween = world.animate(Tween::by(held, Property::X, 5.0, 5.0))?;
        world.insert(held, (Body::dynamic(), Collider::cuboid(1.0, 1.0, 1.0)))?;
        let mut live = Rig::new(world);
        live.steps(10);
        let saved = live.edit(|world| world.despawn(tween).and_then(|()| world.snapshot()));
        let (mut from_bytes, mut from_scene) = (subject.world()?, subject.world()?);
        from_bytes.restore(&subject.world()?.load_snapshot(&saved.to_bytes()?)?)?;
        from_scene.open_scene(&saved.world().to_scene_with_state()?)?;
        live.steps(60);
        assert_within(10.0 - position(live.world(), held).y, G / 2.0, 1e-3);
        for mut rig in [from_bytes, from_scene].map(Rig::new) {
            rig.steps(60);
            assert_eq!(rig.world().state_hash(), live.world().state_hash());
        }
        Ok(())
    })
}

fn a_snapshot_does_not_grow_as_bodies_and_joints_come_and_go(subject: Subject) -> Result<()> {
    for pause in [0, 1] {
        subject.with_world(|mut world| {
            floor(&mut world)?;
            let (mut rig, mut nodes, mut sizes) = (Rig::new(world), Vec::new(), Vec::new());
            for round in 1..=200 {
                rig.edit(|world| nodes.drain(..).try_for_each(|node| world.despawn(node)));
                rig.steps(pause);
                for index in 0..30 {
                    let body = rig.edit(|world| block(world, index as f32 * 2.0, 0.5));
                    let joint = (index % 3 == 0).then(|| Joint::slider(None, body, Vec3::ZERO, Vec3::Y));
                    nodes.extend([body, rig.edit(|world| world.spawn(joint))]);
                }
                rig.steps(2);
                if round == 10 || round == 200 {
                    sizes.push(rig.world().snapshot()?.to_bytes()?.len() as f32);
                }
            }
            assert_within(sizes[1], sizes[0], 0.1);
            Ok(())
        })?;
    }
    Ok(())
}

/// The `compound` and `worlds` benchmarks time these. At this size a cost in the square would take many minutes.
fn a_body_takes_forty_thousand_colliders_and_a_scene_four_thousand_worlds(subject: Subject) -> Result<()> {
    let mut world = subject.world()?;
    let level = world.spawn(Body::fixed())?;
    for index in 0..40_000 {
        let place = Transform::at((index % 200) as f32 * 2.0, 0.0, (index / 200) as f32 * 2.0);
        world.spawn((Parent(level), place, Collider::cuboid(1.0, 1.0, 1.0)))?;
    }
    assert_within(world.body(level)?.mass, 40_000.0, 1e-4);
    world.despawn(level)?;

    let mut discs = Vec::new();
    for _ in 0..4000 {
        let board = world.spawn(subject.settings())?;
        discs.push(world.spawn((Parent(board), Body::dynamic(), Collider::circle(0.5)))?);
    }
    let before = world.state_hash();
    world.body_mut(discs[2345])?.set_velocity(Vec3::X)?;
    assert_ne!(world.state_hash(), before);
    Ok(())
}

fn each_of_many_small_fields_pushes_its_own_body_and_wakes_it_when_it_goes(subject: Subject) -> Result<()> {
    subject.with_world(|mut world| {
        let place = |index: usize| Transform::from(at((index % 20) as f32 * 3.0, (index / 20) as f32 * 3.0));
        let lift = Field::gravity(Vec3::Y * G).volume(fourfold::Volume::Sphere(1.0));
        let bodies = (0..400).map(|index| world.spawn((place(index), Body::dynamic()))).collect::<Result<Vec<_>>>()?;
        let fields = (0..400).map(|index| world.spawn((place(index), lift.clone()))).collect::<Result<Vec<_>>>()?;
        let mut rig = Rig::new(world);
        rig.steps(180);
        rig.edit(|world| world.despawn(fields[217]));
        rig.steps(6);
        for (index, &body) in bodies.iter().enumerate() {
            let fall = if index == 217 { G * 0.005 } else { 0.0 };
            assert_near(position(rig.world(), body), place(index).position - Vec3::Y * fall, subject.bound(1e-4, 2e-4));
        }
        Ok(())
    })
}
