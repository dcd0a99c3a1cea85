//! The runtime on real threads: its states, its handle, its failures and its stalls. Stalls are held by channels,
//! never by sleeping.

use std::sync::Mutex;
use std::sync::mpsc::channel;
use std::thread;
use std::time::{Duration, Instant};

use fourfold::prelude::*;
use fourfold::{ErrorCode, InputEvent, PointerButton, Result};

use crate::support::*;

#[test]
fn a_runtime_is_built_started_paused_stepped_stopped_and_finished() -> Result<()> {
    for &mode in Mode::ALL {
        let mut runtime = drawn(moving_world(), mode).pacing(Pacing::Unpaced).fixed_step(0.01).build()?;
        let steps = |runtime: &mut Runtime| runtime.query(|world| world.time().step());
        assert_refused(runtime.step(1), ErrorCode::InvalidApplicationState, "until it is started");
        runtime.pause()?;
        runtime.start()?;
        assert_eq!(steps(&mut runtime)?, 0);
        runtime.step(7)?;
        assert_eq!((steps(&mut runtime)?, runtime.stats().simulation_time, runtime.stats().paused), (7, 0.07, true));
        runtime.resume()?;
        until(&mut runtime, |runtime| (runtime.stats().steps > 20).then_some(()))?;
        runtime.stop()?;
        let stopped_at = steps(&mut runtime)?;
        runtime.screenshot()?;

        let handle = runtime.handle();
        assert_eq!(runtime.finish()?.stats.steps, stopped_at);
        assert!(!handle.is_alive());
        assert_refused(handle.query(|_| ()), ErrorCode::InvalidApplicationState, "has stopped");
    }
    Ok(())
}

#[test]
fn each_mode_puts_the_actors_on_the_threads_that_it_names() -> Result<()> {
    let name = || thread::current().name().unwrap().to_owned();
    let host = name();
    for (mode, expected) in [
        (Mode::MainThread, [host.as_str(), &host]),
        (Mode::WorkerRendering, ["fourfold-worker", "fourfold-worker"]),
        (Mode::SplitSimulation, ["fourfold-sim", &host]),
        (Mode::Actors, ["fourfold-sim", "fourfold-render"]),
    ] {
        let (tell, told) = channel();
        let mut runtime = drawn(moving_world(), mode).on_frame(move |_| _ = tell.send(name())).start()?;
        assert_eq!([runtime.query(move |_| name())?, next(&mut runtime, &told)?], expected);
    }
    Ok(())
}

#[test]
fn another_thread_edits_queries_and_reads_the_statistics() -> Result<()> {
    for &mode in Mode::ALL {
        let mut runtime = drawn(moving_world(), mode).start()?;
        let handle = runtime.handle();
        let guest = thread::spawn(move || {
            let wall = handle.edit(|world| world.spawn(Collider::sphere(1.0)))??;
            let hit =
                handle.query(|world| world.cast_ray(Ray::new(Vec3::Z * 5.0, Vec3::NEG_Z), QueryOptions::new()))??;
            assert_eq!(hit.map(|hit| hit.node), Some(wall));
            handle.query(|_| ()).map(|()| handle)
        });
        until(&mut runtime, |runtime| {
            (guest.is_finished() && runtime.stats().frames > 0 && runtime.stats().nodes == 3).then_some(())
        })?;
        let handle = guest.join().unwrap()?;
        let stats = thread::spawn(move || handle.stats()).join().unwrap();
        assert_eq!(
            (stats.draw_calls, stats.instances, stats.triangles),
            (1, 1, Mesh::sphere(1.0).triangle_count() as u64)
        );
        assert!(stats.buffer_memory > 0 && stats.texture_memory > 0 && stats.cpu_frame_time > Duration::ZERO);
    }
    Ok(())
}

#[test]
fn waiting_for_the_simulation_on_its_own_thread_is_an_error_and_not_a_deadlock() -> Result<()> {
    for &mode in Mode::ALL {
        let mut runtime = Runtime::builder(World::new()).mode(mode).start()?;
        let handle = runtime.handle();
        assert_eq!(handle.query(|_| ()).is_err(), mode == Mode::MainThread);
        assert_refused(
            runtime.query(move |_| handle.query(|_| ()))?,
            ErrorCode::InvalidApplicationState,
            "cannot wait",
        );
    }
    Ok(())
}

#[test]
fn a_host_that_only_answers_deadlines_and_wakes_sees_the_run_to_its_end() -> Result<()> {
    for &mode in Mode::ALL {
        let (wake, woken) = channel();
        let mut runtime = drawn(moving_world(), mode).step_limit(10).on_wake(move || _ = wake.send(())).start()?;
        while let (deadline, false) = (runtime.advance()?, runtime.is_finished()) {
            match deadline {
                Some(deadline) => _ = woken.recv_timeout(deadline.saturating_duration_since(Instant::now())),
                None => woken.recv_timeout(PATIENCE).expect("the host is woken"),
            }
        }
        assert_eq!(runtime.stats().steps, 10);
    }
    Ok(())
}

#[test]
fn a_panic_in_a_system_a_handler_or_a_frame_hook_comes_back_as_one_error_that_names_it() -> Result<()> {
    for &mode in Mode::ALL {
        let mut world = moving_world();
        world.add_system("faulty", Priority::FORCES, |_| panic!("out of cheese"));
        let mut handled = moving_world();
        handled.spawn(Collider::sphere(1.0))?;
        handled.spawn((Transform::at(0.0, 1.0, 0.0), Body::dynamic(), Collider::sphere(1.0)))?;
        handled.on_any(|_, _: &CollisionStarted| panic!("ouch"));
        let faults = [
            (drawn(handled, mode), "CollisionStarted from tests/integration/runtime/lifecycle.rs"),
            (drawn(world, mode), "in the simulation actor: the system \"faulty\": panicked: out of cheese"),
            (drawn(moving_world(), mode).on_frame(|_| panic!("no ink")), "in the render actor: panicked: no ink"),
        ];
        for (builder, words) in faults {
            let mut runtime = builder.build()?;
            let handle = runtime.handle();
            assert_refused(runtime.start().and_then(|()| runtime.wait()), ErrorCode::Panicked, words);
            assert_refused(handle.query(|_| ()), ErrorCode::Panicked, words);
            assert_refused(runtime.finish(), ErrorCode::Panicked, words);
        }
    }
    Ok(())
}

#[test]
fn frames_follow_the_pointer_while_a_step_is_held() -> Result<()> {
    for mode in [Mode::SplitSimulation, Mode::Actors] {
        let ((release, released), (hold, held), (show, shown)) = (channel::<()>(), channel(), channel());
        let mut runtime =
            drawn(moving_world(), mode).on_frame(move |frame| _ = show.send(frame.input_latency())).start()?;
        runtime.screenshot()?;
        let released = Mutex::new(released);
        runtime.edit(|world| {
            world.add_system("hold", Priority::UPDATE, move |_| {
                _ = (hold.send(()), released.lock().unwrap().recv());
                Ok(())
            })
        })?;
        next(&mut runtime, &held)?;
        let steps = runtime.stats().steps;
        runtime.input(InputEvent::PointerMoved(Vec2::ZERO))?;
        runtime.input(InputEvent::PointerPressed(PointerButton::Primary))?;
        for round in 1..=5 {
            // Far more than the simulation's queue holds.
            (0..2000).try_for_each(|_| runtime.input(InputEvent::PointerMoved(Vec2::X * 10.0 * round as f32)))?;
            while next(&mut runtime, &shown)?.is_none() {}
        }
        assert_eq!(runtime.stats().steps, steps);
        drop(release);
    }
    Ok(())
}

#[test]
fn steps_go_on_in_bounded_memory_while_a_frame_is_held() -> Result<()> {
    let (release, released) = channel::<()>();
    let mut world = moving_world();
    world.set_time_scale(50.0)?;
    let mut runtime = drawn(world, Mode::Actors).on_frame(move |_| _ = released.recv()).start()?;
    let stats = until(&mut runtime, |runtime| Some(runtime.stats()).filter(|stats| stats.steps > 500))?;
    assert!(stats.frames <= 1 && stats.snapshot_buffers <= 8, "{stats:?}");
    drop(release);
    Ok(())
}

#[test]
fn a_view_with_no_pixels_draws_nothing_while_steps_go_on_and_then_recovers() -> Result<()> {
    for &mode in Mode::ALL {
        let mut runtime = drawn(moving_world(), mode).size(Size::new(0, 0)).pacing(Pacing::Lockstep).build()?;
        runtime.pause()?;
        runtime.start()?;
        runtime.step(30)?;
        assert_refused(runtime.screenshot(), ErrorCode::InvalidValue, "0x0 has no pixels");
        runtime.main_view()?.resize(Size::new(100_000, 10));
        assert_refused(runtime.screenshot(), ErrorCode::UnsupportedGpuFeature, "100000x10 is beyond");
        assert_eq!((runtime.stats().steps, runtime.stats().frames), (30, 0));
        runtime.main_view()?.resize(Size::new(30, 20));
        assert_eq!(runtime.screenshot()?.size(), Size::new(30, 20));
        until(&mut runtime, |runtime| (runtime.stats().frames > 0).then_some(()))?;
    }
    Ok(())
}

#[test]
fn continuous_frames_go_on_during_a_pause_with_no_scaled_time() -> Result<()> {
    let (show, shown) = channel();
    let mut world = World::new();
    world.set_paused(true);
    let look = move |frame: &fourfold::Frame<'_>| {
        _ = show.send((frame.number(), frame.delta(), frame.unscaled_delta().is_zero()))
    };
    let mut runtime = drawn(world, Mode::Actors).continuous(true).frame_rate(500.0).on_frame(look).start()?;
    let frames: Vec<_> = (0..3).map(|_| next(&mut runtime, &shown)).collect::<Result<_>>()?;
    assert_eq!(frames, [(1, 0.0, true), (2, 0.0, false), (3, 0.0, false)]);
    Ok(())
}

#[test]
fn bad_settings_are_refused_by_name() -> Result<()> {
    let builder = || Runtime::builder(World::new());
    assert_refused(builder().fixed_step(0.0).build(), ErrorCode::InvalidValue, "fixed step");
    assert_refused(builder().max_substeps(0).build(), ErrorCode::InvalidValue, "sub-steps");
    assert_refused(builder().solver_threads(0).build(), ErrorCode::InvalidValue, "solver threads");
    assert_refused(builder().frame_rate(f64::NAN).build(), ErrorCode::InvalidValue, "frame rate");
    assert_refused(builder().size(Size::new(640, 0)).run(), ErrorCode::InvalidValue, "640x0 has no pixels");
    assert_refused(builder().start()?.screenshot(), ErrorCode::InvalidApplicationState, "no target");
    Ok(())
}

#[test]
fn an_edit_shows_in_the_statistics_as_soon_as_it_returns() -> Result<()> {
    for &mode in Mode::ALL {
        let mut runtime = Runtime::builder(World::new()).mode(mode).start()?;
        for count in 1..200 {
            runtime.edit(|world| world.spawn(()))??;
            assert_eq!(runtime.stats().nodes, count);
        }
        runtime.edit(World::exit)?;
        assert!(runtime.is_finished());
    }
    Ok(())
}

#[test]
fn replacing_the_running_world_is_refused() -> Result<()> {
    let mut runtime = drawn(moving_world(), Mode::Actors).start()?;
    assert_refused(runtime.edit(std::mem::take), ErrorCode::InvalidApplicationState, "cannot be replaced");
    Ok(())
}

#[test]
fn screenshots_cost_lockstep_no_frame_and_it_still_redraws_once_stopped() -> Result<()> {
    for &mode in Mode::ALL {
        let (show, shown) = channel();
        let builder = drawn(moving_world(), mode).pacing(Pacing::Lockstep).step_limit(300);
        let mut runtime = builder.on_frame(move |frame| _ = show.send(frame.step())).start()?;
        while !runtime.is_finished() {
            runtime.screenshot()?;
        }
        runtime.screenshot()?;
        assert_eq!(shown.try_iter().collect::<Vec<_>>(), (1..=300).collect::<Vec<_>>(), "{mode}");
        runtime.main_view()?.redraw();
        assert_eq!(next(&mut runtime, &shown)?, 300);
    }
    Ok(())
}

#[test]
fn a_headless_world_that_pauses_ends_its_run_and_does_not_hang() {
    let pausing = || {
        let mut world = World::new();
        world.request_steps(3);
        Runtime::builder(world).target(fourfold::Target::none())
    };
    assert!(pausing().run().is_ok());
    assert_refused(pausing().step_limit(10).run(), ErrorCode::InvalidApplicationState, "after 3 of 10 steps");
}

#[test]
fn finishing_names_a_thread_that_is_stuck_and_leaves_it_behind() -> Result<()> {
    let ((release, released), (hold, held)) = (channel::<()>(), channel());
    let mut runtime =
        drawn(moving_world(), Mode::Actors).on_frame(move |_| _ = (hold.send(()), released.recv())).start()?;
    next(&mut runtime, &held)?;
    assert_refused(runtime.finish(), ErrorCode::InvalidApplicationState, "fourfold-render did not stop");
    drop(release);
    Ok(())
}
