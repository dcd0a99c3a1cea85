//! Steps a world on the calling thread.

use std::collections::VecDeque;
use std::fmt;
use std::time::Duration;

use fourfold_world::{Settings, Simulation};

use crate::{Pacing, Result, Warning, World};

/// Takes a world's steps on the calling thread, with no clock and no view, for tests and batch jobs. The world can be borrowed
/// between them, and they give the same results as a [`Runtime`](crate::Runtime)'s.
///
/// ```
/// use fourfold::prelude::*;
///
/// let mut world = World::new();
/// let ball = world.spawn((Body::dynamic(), Collider::sphere(0.5)))?;
///
/// let mut stepper = fourfold::Stepper::new(world);
/// stepper.step(60)?;
/// assert!((stepper.world().body(ball)?.velocity.y + 9.81).abs() < 1e-3);
/// # Ok::<(), fourfold::Error>(())
/// ```
pub struct Stepper {
    simulation: Simulation,
}

impl fmt::Debug for Stepper {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Stepper").field(self.world()).finish()
    }
}

impl Stepper {
    /// With steps of 1/60 s.
    pub fn new(world: World) -> Self {
        Self::of(world, Settings::default().fixed_delta)
    }

    /// With steps of another length, from a microsecond to ten seconds.
    pub fn with_fixed_step(world: World, seconds: f64) -> Result<Self> {
        crate::builder::check_fixed_step(seconds).map(|()| Self::of(world, seconds))
    }

    fn of(world: World, fixed_delta: f64) -> Self {
        Self {
            simulation: Simulation::new(
                world,
                Settings { fixed_delta, pacing: Pacing::Unpaced, ..Settings::default() },
                None,
            ),
        }
    }

    /// The world, between steps.
    pub fn world(&self) -> &World {
        self.simulation.world()
    }

    /// Changes the world, and then delivers the events that this caused.
    pub fn edit<R>(&mut self, edit: impl FnOnce(&mut World) -> Result<R>) -> Result<R> {
        self.simulation.edit(edit)?
    }

    /// Takes some steps, whether or not the world is paused. It stops at the first in which a system or a handler fails.
    pub fn step(&mut self, count: u64) -> Result<()> {
        let mut jobs = VecDeque::new();
        for _ in 0..count {
            self.simulation.begin(|mut job| {
                job.run();
                jobs.push_back(job);
            })?;
            self.simulation.solve()?;
            self.simulation.finish(|| Ok(jobs.pop_front().expect("each job that was sent is asked for once")))?;
            self.simulation.stepped(Duration::ZERO, Duration::ZERO);
        }
        Ok(())
    }

    /// The warnings since the last call.
    pub fn take_warnings(&mut self) -> Vec<Warning> {
        self.simulation.take_warnings()
    }

    /// Gives the world back.
    pub fn into_world(self) -> World {
        self.simulation.into_world()
    }
}
