//! Faults that no code of the application's can cause, put in place of a runner.

use std::time::Duration;

use fourfold_render::Cadence;

use super::thread_group::Runner;
use super::*;
use crate::prelude::*;
use crate::target::Quality;

/// Works as the real runner does until it is told to panic.
struct PanickingRunner(Box<dyn Runner>, Arc<std::sync::atomic::AtomicBool>);

impl Runner for PanickingRunner {
    fn name(&self) -> &'static str {
        self.0.name()
    }

    fn poll(&mut self, shared: &Shared) -> Result<Option<Duration>> {
        assert!(!self.1.load(std::sync::atomic::Ordering::Acquire), "a bug");
        self.0.poll(shared)
    }
}

fn plan(mode: Mode) -> Plan {
    let frame_interval = Duration::from_millis(16);
    Plan {
        record_or_replay: None,
        replaces_recording: false,
        snapshot_interval: 600,
        mode,
        quality: Quality::default(),
        solver_threads: 1,
        render_threads: 1,
        simulation: fourfold_world::Settings { pacing: Pacing::Unpaced, ..Default::default() },
        cadence: Cadence::Latest,
        render: fourfold_render::Settings {
            frame_interval,
            continuous: false,
            extent: fourfold_core::Extent { size: Size::new(8, 8), scale_factor: 1.0 },
        },
    }
}

#[test]
fn a_panic_in_any_runner_of_any_mode_is_one_error_that_names_it() -> Result<()> {
    let mut struck = 0;
    for (&mode, actor) in
        Mode::ALL.iter().flat_map(|mode| ["input", "simulation", "animation", "render"].map(|a| (mode, a)))
    {
        let mut world = World::new();
        let flag = world.spawn(())?;
        let track = Track::position(0, Interpolation::Linear, &[0.0, 1.0], &[Vec3::ZERO, Vec3::X])?;
        world.insert(flag, Animator::new([flag], [Clip::new("", [track])]))?;
        let (mut driver, mut thread_groups) = Driver::wire(world, plan(mode), None, Hooks::default())?;
        let (fault, mut wakers) = (Arc::default(), Vec::new());
        for thread_group in
            thread_groups.iter_mut().map(|(_, thread_group)| thread_group).chain([&mut driver.thread_group])
        {
            if let Some(place) = thread_group.runners.iter().position(|runner| runner.name() == actor) {
                let runner = thread_group.runners.remove(place);
                thread_group.runners.insert(place, Box::new(PanickingRunner(runner, Arc::clone(&fault))));
                wakers.push(thread_group.waker.clone());
            }
        }
        // On a shared thread, sampling is part of the simulation's turn.
        if wakers.is_empty() {
            continue;
        }
        let mut driver = driver.set_to_work(thread_groups)?;
        driver.request(Request::SetRunning(true))?;
        while driver.call(|reply| Request::answered(Intent::Control, |world| world.time().step(), reply))? < 5 {}
        fault.store(true, std::sync::atomic::Ordering::Release);
        wakers.iter().for_each(|waker| waker.wake());

        let error = driver.drive_until(None, |_| None::<()>).unwrap_err();
        assert_eq!(error.to_string(), format!("in the {actor} actor: panicked: a bug"), "{mode}");
        assert_eq!(driver.handle.query(|_| ()).unwrap_err().to_string(), error.to_string());
        driver.shut_down()?;
        struck += 1;
    }
    assert_eq!(struck, 14);
    Ok(())
}
