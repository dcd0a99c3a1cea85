//! What reaches a step from the user, and the screen from a step, in virtual time.

use std::f32::consts::{PI, TAU};
use std::time::Duration;

use fourfold::prelude::*;
use fourfold::{Bundle, InputEvent, KeyReleased, PointerButton, Random, Result};
use fourfold_render::Cadence;

use crate::rig::{Rig, SIZE, ms};
use crate::support::*;

/// A rig that watches a new node, from an orbit camera ten units up +Z.
fn watching(cadence: Cadence, bundle: impl Bundle) -> (Rig, NodeId) {
    let mut world = World::new();
    world.spawn((Camera::perspective(), Orbit::around(Vec3::ZERO).angles(0.0, 0.0))).unwrap();
    let node = world.spawn(bundle).unwrap();
    let mut rig = Rig::with_cadence(world, cadence);
    rig.watched = Some(node);
    rig.draw();
    (rig, node)
}

const CADENCES: [Cadence; 2] = [Cadence::Current, Cadence::Trailing];
const MIDDLE: Vec2 = Vec2::new(400.0, 300.0);

fn click(rig: &mut Rig, at: Vec2) {
    rig.send(InputEvent::PointerMoved(at));
    rig.send(InputEvent::PointerPressed(PointerButton::Primary));
    rig.send(InputEvent::PointerReleased(PointerButton::Primary));
}

#[test]
fn a_tap_within_one_step_is_seen_by_exactly_one_step_as_a_press_and_a_release() {
    let mut world = World::new();
    world.add_system("watch", Priority::INPUT, |world| {
        let (input, button) = (world.input(), PointerButton::Primary);
        let key = [input.key_pressed(Key::A), input.key_released(Key::A), input.key_held(Key::A)];
        assert_eq!(key, [input.button_pressed(button), input.button_released(button), input.button_held(button)]);
        log(world, format!("{key:?}"))
    });
    let mut rig = Rig::new(world);
    rig.run(2);
    rig.send(InputEvent::KeyPressed(Key::A));
    rig.send(InputEvent::PointerPressed(PointerButton::Primary));
    rig.run(5);
    rig.send(InputEvent::KeyReleased(Key::A));
    rig.send(InputEvent::PointerReleased(PointerButton::Primary));
    rig.run(5);
    // Three steps run at once, to catch up.
    rig.now = ms(51.0);
    rig.simulate();
    assert_eq!(logged(rig.world()), ["[true, true, false]", "[false, false, false]", "[false, false, false]"]);
}

#[test]
fn handlers_run_during_a_pause_and_losing_focus_releases_keys() {
    let mut world = World::new();
    world.set_paused(true);
    world.on_any(|world, pressed: &KeyPressed| log(world, format!("{:?} down", pressed.key)));
    world.on_any(|world, released: &KeyReleased| log(world, format!("{:?} up", released.key)));
    let mut rig = Rig::new(world);
    for event in [InputEvent::KeyPressed(Key::W), InputEvent::KeyPressed(Key::W), InputEvent::FocusLost] {
        rig.send(event);
    }
    rig.run(100);
    assert_eq!((logged(rig.world()), rig.world().time().step()), (vec!["W down".to_owned(), "W up".to_owned()], 0));
}

#[test]
fn a_click_reaches_the_collider_under_it_and_a_drag_does_not() {
    let (mut rig, ball) = watching(Cadence::Current, Collider::sphere(1.0));
    rig.edit(|world| {
        world.on(ball, |world, click: &Click| {
            assert_near(click.point, Vec3::Z, 1e-3);
            log(world, "hit")
        })
    });
    click(&mut rig, MIDDLE);
    click(&mut rig, Vec2::ZERO);
    rig.send(InputEvent::PointerMoved(MIDDLE));
    rig.send(InputEvent::PointerPressed(PointerButton::Primary));
    rig.send(InputEvent::PointerMoved(MIDDLE + 20.0));
    rig.send(InputEvent::PointerMoved(MIDDLE));
    rig.send(InputEvent::PointerReleased(PointerButton::Primary));
    rig.run(20);
    rig.edit(|world| world.set_visible(ball, false));
    click(&mut rig, MIDDLE);
    rig.run(20);
    assert_eq!(logged(rig.world()), ["hit"]);
}

#[test]
fn a_spawn_is_never_smeared_even_in_a_slot_that_was_just_in_use() {
    for cadence in CADENCES {
        let (mut rig, old) = watching(cadence, Motion::moving(Vec3::X));
        rig.run(95);
        let new = rig.edit(|world| world.despawn(old).and_then(|()| world.spawn(Transform::at(50.0, 0.0, 0.0))));
        (rig.watched, rig.frames) = (Some(new), Vec::new());
        rig.run(100);
        assert!(!rig.xs().is_empty() && rig.xs().iter().all(|&x| x == 50.0), "{:?}", rig.xs());
    }
}

#[test]
fn a_teleport_or_a_new_parent_is_never_smeared_for_children_or_cameras_either() {
    let jumps: [fn(&mut World, NodeId) -> Result<()>; 2] = [
        |world, node| world.teleport(node, Transform::at(100.0, 0.0, 0.0)),
        |world, node| world.spawn(Transform::at(100.0, 0.0, 0.0)).and_then(|far| world.set_parent(node, far)),
    ];
    for (cadence, jump) in CADENCES.into_iter().flat_map(|cadence| jumps.map(|jump| (cadence, jump))) {
        let (mut rig, node) = watching(cadence, Motion::moving(Vec3::X));
        let child = rig.edit(|world| world.spawn((Parent(node), Camera::perspective(), Motion::moving(Vec3::X))));
        rig.edit(|world| world.set_camera(child));
        rig.watched = Some(child);
        rig.run(95);
        rig.edit(|world| jump(world, node));
        rig.run(100);
        let cameras = rig.frames.iter().filter_map(|frame| Some(frame.camera?.translation.x));
        assert!(cameras.chain(rig.xs()).all(|x| !(1.0..100.0).contains(&x)) && rig.xs().pop() > Some(100.0));
    }
}

#[test]
fn an_ordinary_move_is_interpolated_and_then_comes_to_rest_exactly_and_frames_stop() {
    for cadence in CADENCES {
        let (mut rig, node) = watching(cadence, ());
        rig.run(500);
        assert_eq!(rig.frames.len(), 1, "a still scene is drawn once");
        rig.edit(|world| world.set_transform(node, Transform::at(0.7, 0.0, 0.0)));
        rig.run(500);
        let xs = rig.xs();
        assert!(xs.is_sorted() && xs.iter().filter(|&&x| x > 0.0 && x < 0.7).count() >= 14, "{xs:?}");
        assert_eq!(xs.last(), Some(&0.7));
        assert!(rig.frames.last().unwrap().at < ms(540.0));
    }
}

#[test]
fn opacity_is_interpolated_and_multiplies_down_the_tree() {
    let (mut rig, parent) = watching(Cadence::Current, ());
    let child = rig.edit(|world| world.spawn(Parent(parent)));
    rig.edit(|world| world.set_opacity(child, 0.5));
    rig.run(20);
    rig.edit(|world| world.set_opacity(parent, 0.0));
    rig.run(18);
    let alpha = rig.frames.last().unwrap().alpha;
    assert!(alpha > 0.2 && (rig.render.mirror().opacity(child).unwrap() - 0.5 * (1.0 - alpha)).abs() < 1e-6);
}

#[test]
fn a_loop_that_jumps_back_is_not_shown_on_its_way() {
    let (mut rig, node) = watching(Cadence::Current, ());
    rig.edit(|world| world.insert(node, Animator::new([node], [slide()])));
    rig.run(1100);
    assert_eq!(rig.xs().windows(2).filter(|pair| pair[1] < pair[0]).count(), 1);
}

#[test]
fn a_rotor_at_3000_rpm_is_shown_turning_forwards_at_its_speed() {
    let spin = Vec3::Z * 50.0 * TAU;
    let bundles =
        [(Some(Motion::turning(spin)), None), (None, Some(Body::kinematic_velocity().angular_velocity(spin)))];
    for bundle in bundles {
        let (mut rig, _) = watching(Cadence::Current, bundle);
        rig.run(200);
        let spokes: Vec<Vec2> = rig.frames.iter().skip(1).map(|frame| frame.node.unwrap().x_axis.truncate()).collect();
        let turns: Vec<f32> = spokes.windows(2).map(|pair| pair[0].angle_to(pair[1])).collect();
        assert!(turns.len() > 150 && turns.iter().all(|turn| (turn / (spin.z / 1e3) - 1.0).abs() < 0.15), "{turns:?}");
    }
}

#[test]
fn a_blocked_renderer_neither_blocks_steps_nor_grows_memory_and_then_catches_up() {
    let (mut rig, node) = watching(Cadence::Trailing, Motion::moving(Vec3::X));
    rig.edit(|world| {
        world.add_system("churn", Priority::UPDATE, |world| world.spawn(()).and_then(|node| world.despawn(node)));
        Ok(())
    });
    rig.pass(60_000, |rig| _ = rig.simulate());
    assert_eq!((rig.world().time().step(), rig.simulation.stats().buffers, rig.render.queued()), (3600, 8, 8));

    // What waited is a difference for each slot, and not a minute's log.
    rig.draw();
    rig.simulation.recycle(rig.render.take_spent().unwrap());
    let waiting = rig.simulation.publish(rig.now, false).unwrap();
    assert_eq!((waiting.nodes.len(), waiting.poses.len(), waiting.steps.clone()), (1, 1, 8..3600));
    rig.render.receive(waiting);
    rig.run(50);
    assert!((rig.xs().pop().unwrap() - position(rig.world(), node).x).abs() < 3.0 * DT);
}

#[test]
fn the_camera_moves_in_every_frame_while_the_simulation_is_blocked() {
    let (mut rig, _) = watching(Cadence::Trailing, Motion::moving(Vec3::X));
    rig.run(100);
    let (hash, frames) = (rig.world().state_hash(), rig.frames.len());
    rig.send(InputEvent::PointerMoved(Vec2::ZERO));
    rig.send(InputEvent::PointerPressed(PointerButton::Primary));
    for pixels in 6..=300 {
        rig.send(InputEvent::PointerMoved(Vec2::X * pixels as f32));
        rig.pass(1, Rig::draw);
        let yaw = -PI * pixels as f32 / SIZE.height as f32;
        let camera = rig.frames.last().unwrap().camera.unwrap().translation;
        assert_near(camera.into(), Vec3::new(yaw.sin(), 0.0, yaw.cos()) * 10.0, 1e-3);
    }
    assert_eq!((rig.frames.len() - frames, rig.world().state_hash()), (295, hash));
    assert_eq!(std::iter::from_fn(|| rig.input.outbox.pop()).count(), 4, "the moves wait as one");
}

#[test]
fn the_wheel_zooms_a_drag_pans_and_a_new_orbit_takes_the_camera_back() {
    let (mut rig, _) = watching(Cadence::Current, ());
    let eye = |rig: &mut Rig| {
        rig.run(40);
        Vec3::from(rig.frames.last().unwrap().camera.unwrap().translation)
    };
    rig.send(InputEvent::Scrolled(2.0));
    assert_near(eye(&mut rig), Vec3::Z * 8.1, 1e-4);
    rig.send(InputEvent::PointerMoved(MIDDLE));
    rig.send(InputEvent::PointerPressed(PointerButton::Secondary));
    rig.send(InputEvent::PointerMoved(MIDDLE.with_y(0.0)));
    assert_near(eye(&mut rig), Vec3::new(0.0, -8.1 * (PI / 8.0).tan(), 8.1), 1e-4);
    rig.edit(|world| world.modify(world.camera().unwrap(), |_: &mut Orbit| {}));
    assert_near(eye(&mut rig), Vec3::Z * 10.0, 1e-4);
    rig.send(InputEvent::Scrolled(1.0));
    assert_near(eye(&mut rig), Vec3::Z * 9.0, 1e-4);
    rig.edit(|world| world.modify(world.camera().unwrap(), |orbit: &mut Orbit| orbit.target = Vec3::X));
    assert_near(eye(&mut rig), Vec3::new(1.0, 0.0, 9.0), 1e-4);
}

#[test]
fn a_flood_of_input_is_bounded_counted_and_leaves_no_key_held() {
    let mut rig = Rig::new(World::new());
    (0..100_000).for_each(|_| rig.send(InputEvent::KeyPressed(Key::A)));
    rig.send(InputEvent::KeyReleased(Key::A));
    assert_eq!(rig.input.outbox.take_dropped(), 100_001 - 4096);
    rig.simulate();
    assert!(!rig.world().input().key_held(Key::A));
}

/// The shown speed of a node that moves at one unit a second, in each 144 Hz frame after the first eight seconds,
/// when steps run on another thread and take as long as `cost` says.
fn shown_speeds(mut cost: impl FnMut() -> Duration) -> Vec<f32> {
    let (mut rig, _) = watching(Cadence::Trailing, Motion::moving(Vec3::X));
    let (mut next_frame, mut step_ends) = (Duration::ZERO, None);
    while rig.now < ms(12_000.0) {
        rig.now += ms(0.1);
        if step_ends.take_if(|ends| *ends <= rig.now).is_some() {
            rig.publish(false);
        }
        if step_ends.is_none() && rig.simulation.next_step(rig.now).is_some_and(|due| due <= rig.now) {
            let cost = cost();
            rig.try_step(cost).unwrap();
            step_ends = Some(rig.now + cost);
        }
        if rig.now >= next_frame {
            next_frame += ms(1000.0 / 144.0);
            rig.draw();
        }
    }
    let frames: Vec<_> = rig.frames.iter().filter(|frame| frame.at > ms(8000.0)).collect();
    let x = |index: usize| frames[index].node.unwrap().translation.x;
    (1..frames.len())
        .map(|next| (x(next) - x(next - 1)) / (frames[next].at - frames[next - 1].at).as_secs_f32())
        .collect()
}

fn mean_and_deviation(values: &[f32]) -> (f32, f32) {
    let mean = values.iter().sum::<f32>() / values.len() as f32;
    (mean, (values.iter().map(|value| (value - mean).powi(2)).sum::<f32>() / values.len() as f32).sqrt())
}

#[test]
fn uneven_steps_are_shown_at_an_even_speed() {
    let mut random = Random::seeded(7);
    let speeds = shown_speeds(|| ms(random.range(2.0..12.0).into()));
    let (mean, deviation) = mean_and_deviation(&speeds);
    assert!(speeds.len() > 570 && (mean - 1.0).abs() < 0.002 && deviation < 0.01, "{mean} with deviation {deviation}");
}

#[test]
fn overload_is_shown_as_smooth_slow_motion() {
    let speeds = shown_speeds(|| ms(100.0));
    let (mean, deviation) = mean_and_deviation(&speeds);
    assert!(
        speeds.len() > 570 && (mean - 1.0 / 6.0).abs() < 0.002 && deviation < 0.005,
        "{mean} with deviation {deviation}"
    );
}

#[test]
fn changing_the_time_scale_takes_effect_at_once_with_no_jump() {
    for cadence in CADENCES {
        let (mut rig, _) = watching(cadence, Motion::moving(Vec3::X));
        for (scale, milliseconds) in [(1.0, 105), (0.01, 3000), (1.0, 100)] {
            rig.edit(|world| world.set_time_scale(scale));
            rig.run(milliseconds);
        }
        let xs = rig.xs();
        assert!(xs.windows(2).all(|pair| (0.0..0.0021).contains(&(pair[1] - pair[0]))), "{cadence:?}");
        assert!((xs[xs.len() - 1] - (0.235 - DT)).abs() < 0.005, "{cadence:?} ends at {}", xs[xs.len() - 1]);
    }
}
