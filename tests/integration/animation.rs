//! Clips, against glTF's formulas.

pub(crate) mod handover;
mod mixing;
pub(crate) mod morphs;
mod reaching;
mod tweens;

use fourfold::prelude::*;
use fourfold::{ClipFinished, ErrorCode, Result};

use crate::rig::Rig;
use crate::support::*;

/// The transform that a track gives after some steps.
fn sampled(track: Result<Track>, steps: usize) -> Transform {
    let mut rig = Rig::new(World::new());
    let node = rig.edit(|world| world.spawn(()));
    rig.edit(|world| world.spawn(Animator::new([node], [Clip::new("", [track?])])));
    rig.steps(steps);
    rig.world().transform(node).unwrap()
}

fn sliding() -> (Rig, NodeId) {
    let mut rig = Rig::new(World::new());
    let node = rig.edit(|world| world.spawn(()));
    rig.edit(|world| world.insert(node, Animator::new([node], [slide()])));
    (rig, node)
}

#[test]
fn step_keys_hold_and_change_on_their_exact_step() {
    let track = || Track::position(0, Interpolation::Step, &[0.1, 0.5, 2.0], &[Vec3::X, Vec3::Y, Vec3::Z]);
    assert_eq!([1, 29, 30, 119].map(|steps| sampled(track(), steps).position), [Vec3::X, Vec3::X, Vec3::Y, Vec3::Y]);
}

#[test]
fn linear_rotation_keys_take_the_short_arc_at_constant_speed() {
    let track = Track::rotation(0, Interpolation::Linear, &[0.0, 1.0], &[Quat::IDENTITY, -Quat::from_rotation_y(2.0)]);
    assert_near(sampled(track, 15).rotation * Vec3::X, Quat::from_rotation_y(0.5) * Vec3::X, 1e-5);
}

#[test]
fn cubic_keys_follow_the_hermite_basis_with_tangents_scaled_by_the_interval() {
    let (start, leaving, arriving, end) = (Vec3::X, Vec3::Y * 3.0, Vec3::Z * -2.0, Vec3::X * 5.0);
    let track =
        Track::scale(0, Interpolation::Hermite, &[0.0, 2.0], &[Vec3::ONE, start, leaving, arriving, end, Vec3::ONE]);
    let t = 0.25_f32;
    let expected = (2.0 * t.powi(3) - 3.0 * t * t + 1.0) * start
        + 2.0 * (t.powi(3) - 2.0 * t * t + t) * leaving
        + (-2.0 * t.powi(3) + 3.0 * t * t) * end
        + 2.0 * (t.powi(3) - t * t) * arriving;
    assert_near(sampled(track, 30).scale, expected, 1e-5);
}

#[test]
fn bad_keys_and_unknown_clips_are_refused_with_the_cause() {
    let track = |times: &[f32], values: &[Vec3]| Track::position(1, Interpolation::Linear, times, values);
    assert_refused(track(&[], &[]), ErrorCode::InvalidValue, "no keys");
    assert_refused(track(&[1.0, 0.5], &[Vec3::X; 2]), ErrorCode::InvalidValue, "key 1's time");
    assert_refused(track(&[0.0], &[Vec3::NAN]), ErrorCode::InvalidValue, "key 0's value");
    assert_refused(track(&[0.0], &[Vec3::X; 2]), ErrorCode::InvalidValue, "not 2");

    let (mut rig, node) = sliding();
    let too_few = Animator::new([node], [Clip::new("far", [track(&[0.0], &[Vec3::X]).unwrap()])]);
    rig.edit(|world| {
        assert_refused(world.spawn(too_few), ErrorCode::InvalidValue, "moves target 1");
        assert_refused(world.animator_mut(node)?.play("run"), ErrorCode::NotFound, "only [\"slide\"]");
        assert_refused(world.animator_mut(node)?.seek(f32::NAN), ErrorCode::InvalidValue, "time");
        Ok(())
    });
}

#[test]
fn a_clip_loops_seeks_and_plays_backwards() {
    let (mut rig, node) = sliding();
    rig.steps(60 * 100 + 15);
    assert_near(position(rig.world(), node), Vec3::X * 0.25, 1e-6);
    rig.edit(|world| world.animator_mut(node)?.seek(0.5)?.set_speed(-2.0).map(drop));
    rig.steps(18);
    assert_near(position(rig.world(), node), Vec3::X * 0.9, 1e-6);
}

#[test]
fn a_clip_that_does_not_loop_ends_once_on_its_last_step_and_gives_up_its_nodes() -> Result<()> {
    let (mut rig, node) = sliding();
    rig.edit(|world| world.animator_mut(node)?.set_looping(false).map(drop));
    rig.edit(|world| world.on(node, |world, _: &ClipFinished| log(world, world.time().step() + 1)));
    assert_eq!(rig.world().authority(node)?, Authority::Animation);
    rig.steps(200);
    assert_eq!((logged(rig.world()), position(rig.world(), node)), (vec!["60".to_owned()], Vec3::X));
    assert_eq!(rig.world().authority(node)?, Authority::Manual);
    Ok(())
}

#[test]
fn an_animator_that_moves_a_collider_is_applied_before_the_solve_and_others_after() -> Result<()> {
    let mut world = World::new();
    let (arm, flag) = (world.spawn(())?, world.spawn(())?);
    world.spawn((Parent(arm), Body::kinematic_position(), Collider::sphere(1.0)))?;
    for node in [arm, flag] {
        world.spawn(Animator::new([node], [slide()]))?;
    }
    for priority in [Priority::FORCES, Priority::POSES] {
        world.add_system("watch", priority, move |world| {
            log(world, format!("{:?}", [arm, flag].map(|node| position(world, node).x > 0.0)))
        });
    }
    let mut rig = Rig::new(world);
    rig.steps(1);
    assert_eq!(logged(rig.world()), ["[true, false]", "[true, true]"]);
    Ok(())
}

#[test]
fn a_target_despawned_while_it_is_being_sampled_leaves_its_slots_next_node_alone() {
    let (mut rig, node) = sliding();
    rig.edit(|world| {
        world.add_system("replace", Priority::FORCES, move |world| {
            world.despawn(node).and_then(|()| world.spawn(()).map(drop))
        });
        Ok(())
    });
    rig.steps(1);
    assert_eq!(rig.world().nodes().map(|node| position(rig.world(), node)).collect::<Vec<_>>(), [Vec3::ZERO]);
}

#[test]
fn a_clip_told_to_play_backwards_before_it_begins_starts_from_its_end() {
    let (mut rig, node) = sliding();
    rig.edit(|world| world.animator_mut(node)?.play("slide")?.set_speed(-1.0)?.set_looping(false).map(drop));
    rig.steps(15);
    assert_near(position(rig.world(), node), Vec3::X * 0.75, 1e-6);
}

#[test]
fn a_crowd_that_comes_and_goes_is_posed_as_each_would_be_alone() -> Result<()> {
    let keys = [Vec3::ZERO, Vec3::X, Vec3::Y, Vec3::Z];
    let zigzag = Clip::new("zigzag", [Track::position(0, Interpolation::Linear, &[0.0, 0.1, 0.2, 0.3], &keys)?]);
    let (mut rig, mut crowd) = (Rig::new(World::new()), Vec::new());
    for step in 0..40 {
        rig.edit(|world| {
            for _ in 0..if step == 0 { 1500 } else { 9 } {
                let (node, clips) = (world.spawn(())?, [zigzag.clone(), slide()]);
                world.insert(node, Animator::new([node], clips))?;
                let speed = world.random().range(-2.0..2.0);
                crowd.push(world.animator_mut(node)?.set_speed(speed).map(|_| node)?);
            }
            let [leaver, changer] = [(); 2].map(|()| world.random().index(crowd.len() - 1));
            world.despawn(crowd.swap_remove(leaver))?;
            world.animator_mut(crowd[changer])?.play(step % 2).map(drop)
        });
        rig.steps(1);
        for &node in &crowd {
            let animator = rig.world().get::<Animator>(node)?;
            let (time, key) = (animator.time(), ((animator.time() * 10.0) as usize).min(2));
            let zigzag = keys[key].lerp(keys[key + 1], time * 10.0 - key as f32);
            assert_near(
                position(rig.world(), node),
                if animator.playing() == Some(0) { zigzag } else { Vec3::X * time },
                1e-5,
            );
        }
    }
    Ok(())
}

#[test]
fn a_clip_is_scrubbed_with_no_step_and_to_its_very_end() -> Result<()> {
    let mut world = World::new();
    let node = world.spawn(())?;
    world.insert(node, Animator::new([node], [slide()]))?;
    for (time, x) in [(0.25, 0.25), (1.0, 1.0), (1.5, 0.5)] {
        world.animator_mut(node)?.seek(time)?;
        assert_near(position(&world, node), Vec3::X * x, 1e-4);
    }
    Ok(())
}
