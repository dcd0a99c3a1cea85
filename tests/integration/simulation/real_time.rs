//! What goes by real time, and what a recording keeps of it.

use std::time::{Duration, Instant};

use fourfold::prelude::*;
use fourfold::{Recording, Result, Stepper, Transient};

use crate::support::*;

fn sliding(world: &mut World, is_real: bool, seconds: f32) -> Result<NodeId> {
    let node = world.spawn(())?;
    let timeline = Timeline::from(Tween::to(node, Property::POSITION, Vec3::X, seconds));
    world.animate(if is_real { timeline.real_time() } else { timeline }).map(|_| node)
}

#[test]
fn a_real_time_tween_plays_during_a_pause_and_replays_exactly() -> Result<()> {
    let world = || {
        let mut world = World::new();
        world.set_paused(true);
        sliding(&mut world, true, 0.2)
            .and(sliding(&mut world, false, 0.2))
            .and(sliding(&mut world, true, 100.0))
            .map(|_| world)
    };
    let found = in_each_mode_and_replayed(world, |runtime| {
        let began = Instant::now();
        let places =
            |world: &World| world.nodes().map(|node| position(world, node).x).filter(|&x| x > 0.0).collect::<Vec<_>>();
        loop {
            runtime.wait_until(Instant::now() + Duration::from_millis(5))?;
            let (moved, step) = runtime.query(move |world| (places(world), world.time().step()))?;
            if moved.first() == Some(&1.0) || began.elapsed() > PATIENCE {
                return runtime.step(2).map(|()| (moved.len(), step, began.elapsed() < PATIENCE));
            }
        }
    })?;
    assert_eq!(found, [(2, 0, true); 4]);
    Ok(())
}

#[test]
fn with_no_clock_real_time_is_a_steps_length_for_each_step_and_survives_a_snapshot() -> Result<()> {
    let mut world = World::new();
    let node = sliding(&mut world, true, 1.0)?;
    let mut stepper = Stepper::new(world);
    stepper.step(15)?;
    let mut other = World::new();
    other.restore(&other.load_snapshot(&stepper.world().snapshot()?.to_bytes()?)?)?;
    for stepper in [&mut stepper, &mut Stepper::new(other)] {
        stepper.step(15)?;
        assert_near(position(stepper.world(), node), Vec3::X * 0.5, 1e-5);
    }
    Ok(())
}

#[test]
fn a_frame_system_moves_what_is_transient_during_a_pause_and_may_not_change_the_state() -> Result<()> {
    for (&mode, is_transient) in Mode::ALL.iter().flat_map(|mode| [(mode, true), (mode, false)]) {
        let mut world = World::new();
        let node = world.spawn(is_transient.then_some(Transient))?;
        world.add_frame_system("drift", move |world, seconds| {
            world.update_transform(node, |it| it.position.x += seconds)
        });
        world.set_paused(true);
        let hash = world.state_hash();
        let outcome = drawn(world, mode).start().and_then(|mut runtime| {
            let watch = runtime.handle().watch(move |world| position(world, node).x)?;
            until(&mut runtime, |_| watch.latest().filter(|x| **x > 0.05))?;
            runtime.finish()
        });
        match outcome {
            Ok(report) => assert!(is_transient && report.state_hash == hash),
            Err(error) => {
                assert!(!is_transient && format!("{error:#}").contains("\"drift\": it changed the state"), "{error:#}")
            }
        }
    }
    Ok(())
}

#[test]
fn a_recording_has_the_steps_of_each_frame_and_the_time_that_was_dropped() -> Result<()> {
    let folder = tempfile::tempdir().unwrap();
    let [even, slow] = ["even", "slow"].map(|name| folder.path().join(name));
    let mut runtime =
        drawn(moving_world(), Mode::MainThread).pacing(Pacing::Lockstep).step_limit(20).record(&even).start()?;
    runtime.wait().and(runtime.finish())?;
    let steps: Vec<_> = Recording::load(&even)?.steps_per_frame().skip_while(|&steps| steps == 0).collect();
    // In lockstep one step may begin while the frame of the one before is drawn.
    assert!(
        (18..=20).contains(&steps.iter().sum::<u64>()) && steps.len() >= 17 && steps.iter().all(|&it| it <= 2),
        "{steps:?}"
    );

    let mut world = moving_world();
    world.add_system("stall", Priority::UPDATE, |world| {
        std::thread::sleep(Duration::from_millis(if world.time().step() == 3 { 300 } else { 0 }));
        Ok(())
    });
    let mut runtime = drawn(world, Mode::Actors).step_limit(20).record(&slow).start()?;
    let stats = runtime.wait().and(runtime.finish())?.stats;
    let timings: Vec<_> = Recording::load(&slow)?.timings().collect();
    let dropped: f64 = timings.iter().map(|it| it.dropped_time).sum();
    assert!(timings.len() == 20 && dropped > 0.15 && dropped <= stats.dropped_time + 1e-9, "{timings:?}");
    Ok(())
}
