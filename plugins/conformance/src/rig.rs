//! Steps a world, and panics if a step or an edit fails.

use fourfold::prelude::*;
use fourfold::{Result, Stepper, Warning};

use crate::support::position;

pub(crate) struct Rig(Stepper);

impl Rig {
    pub(crate) fn new(world: World) -> Self {
        Self(Stepper::new(world))
    }

    /// With so many steps a second.
    pub(crate) fn at_rate(world: World, rate: f64) -> Self {
        Self(Stepper::with_fixed_step(world, rate.recip()).unwrap())
    }

    pub(crate) fn world(&self) -> &World {
        self.0.world()
    }

    #[track_caller]
    pub(crate) fn edit<R>(&mut self, edit: impl FnOnce(&mut World) -> Result<R>) -> R {
        self.0.edit(edit).unwrap()
    }

    #[track_caller]
    pub(crate) fn steps(&mut self, count: usize) {
        self.0.step(count as u64).unwrap();
    }

    pub(crate) fn warnings(&mut self) -> Vec<Warning> {
        self.0.take_warnings()
    }

    /// Where a node is now, and after each of some steps.
    pub(crate) fn trace(&mut self, node: NodeId, steps: usize) -> Vec<Vec3> {
        let shoot = |step: usize| {
            self.steps(step.min(1));
            position(self.world(), node)
        };
        (0..=steps).map(shoot).collect()
    }
}
