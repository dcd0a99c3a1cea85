//! The settings of one physics world.

use fourfold_core::{Result, require};
use glam::Vec3;
use serde::{Deserialize, Serialize};

use crate::{PhysicsFeature, PhysicsFeatures, SolverAdapter, SolverCapabilities, SolverName, Units, is_non_negative};

/// Whether bodies move in a plane or in space.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Dimension {
    /// They move in the XY plane and turn about Z. Every Z is ignored, and a node keeps its own.
    Two,
    /// They move freely.
    Three,
}

impl std::fmt::Display for Dimension {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.pad(if *self == Self::Two { "2D" } else { "3D" })
    }
}

/// When a body that lies still stops being simulated.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Sleep {
    /// It must be slower than this, 0.01 m/s by default.
    pub speed: f32,
    /// It must turn slower than this, 0.01 rad/s by default and at most 1.5.
    pub angular_speed: f32,
    /// For this many seconds, 0.5 by default.
    pub delay: f32,
}

impl Sleep {
    /// Sleep after `delay` seconds under both speeds.
    pub const fn new(speed: f32, angular_speed: f32, delay: f32) -> Self {
        Self { speed, angular_speed, delay }
    }
}

/// The settings of a physics world. As a component, it makes what is below its node a world of its own.
///
/// Such a world is simulated in its node's own space, so moving, tilting or scaling the node changes only where it is
/// seen. Its gravity, and the velocities, forces, anchors and hits of what is in it, are in that space too. What is
/// under no such node is in the scene's own physics world, which is in world space.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct PhysicsWorld {
    /// Whether it is a plane or a space.
    pub dimension: Dimension,
    /// The acceleration of free fall, 9.81 m/s² along -Y by default.
    pub gravity: Vec3,
    /// When bodies sleep, or `None` for never.
    pub sleep: Option<Sleep>,
    /// Into how many parts the solver cuts a step, from 1 to 256. The default is 4. More make joints and stacks
    /// stiffer, and cost in proportion.
    pub iterations: u32,
    /// What its numbers measure. Setting the field converts nothing, and [`units`](Self::units()) does.
    pub units: Units,
    /// The solver that it asks for. With none it gets the first that has what it `needs`, which as a rule is the built-in one.
    /// A world writes the name here when it has chosen, so that a file keeps the choice.
    #[serde(default)]
    pub solver: Option<SolverName>,
    /// What its solver must have.
    #[serde(default)]
    pub needs: PhysicsFeatures,
}

impl Default for PhysicsWorld {
    fn default() -> Self {
        Self::new_3d()
    }
}

impl PhysicsWorld {
    /// A world with Earth's gravity, in metres and kilograms.
    pub const fn new(dimension: Dimension) -> Self {
        let (gravity, sleep) = (Vec3::new(0.0, -9.81, 0.0), Some(Sleep::new(0.01, 0.01, 0.5)));
        Self { dimension, gravity, sleep, iterations: 4, units: Units::SI, solver: None, needs: PhysicsFeatures::NONE }
    }

    /// A world in the XY plane.
    pub const fn new_2d() -> Self {
        Self::new(Dimension::Two)
    }

    /// A world in space.
    pub const fn new_3d() -> Self {
        Self::new(Dimension::Three)
    }

    /// Sets the acceleration of free fall.
    #[must_use]
    pub const fn gravity(self, gravity: Vec3) -> Self {
        Self { gravity, ..self }
    }

    /// Sets when bodies sleep, or with `None` that they never do.
    #[must_use]
    pub fn sleep(self, sleep: impl Into<Option<Sleep>>) -> Self {
        Self { sleep: sleep.into(), ..self }
    }

    /// Sets into how many parts the solver cuts a step.
    #[must_use]
    pub const fn iterations(self, iterations: u32) -> Self {
        Self { iterations, ..self }
    }

    /// Sets the units, and converts the gravity and the sleeping speed that it has so far.
    #[must_use]
    pub fn units(self, units: Units) -> Self {
        let factor = (self.units.length.size() / units.length.size()) as f32;
        let sleep = self.sleep.map(|sleep| Sleep { speed: sleep.speed * factor, ..sleep });
        Self { gravity: self.gravity * factor, sleep, units, ..self }
    }

    /// Asks for a solver by its name. One that is not built in must have been registered with the world.
    #[must_use]
    pub fn solver(self, name: &str) -> Self {
        Self { solver: Some(name.into()), ..self }
    }

    /// Asks for a solver that has these features.
    #[must_use]
    pub const fn needs(self, features: &[PhysicsFeature]) -> Self {
        Self { needs: PhysicsFeatures::of(features), ..self }
    }

    /// What its solver can do. Ask settings that came from a world, since only a world knows the solvers that are not built in.
    pub fn capabilities(&self) -> SolverCapabilities {
        self.adapter().capabilities()
    }

    #[doc(hidden)]
    pub fn adapter(&self) -> &'static SolverAdapter {
        self.solver.map_or(SolverAdapter::built_in(self.dimension), |name| name.adapter(self.dimension))
    }

    /// A metre, in its units.
    pub fn metre(&self) -> f32 {
        self.units.length.from_si(1.0)
    }

    /// A kilogram, in its units.
    pub fn kilogram(&self) -> f32 {
        self.units.mass.from_si(1.0)
    }

    /// A kilogram in each cubic metre, or in 2D each square metre.
    pub(crate) fn default_density(&self) -> f32 {
        let depth = if self.dimension == Dimension::Three { self.metre() } else { 1.0 };
        self.kilogram() / (self.metre() * self.metre() * depth)
    }

    /// The share of a step at which its substeps start, on average. A force that lasts through them neither feeds nor drains
    /// an orbit if it is sampled there.
    #[doc(hidden)]
    pub fn force_lead(&self) -> f32 {
        0.5 - 0.5 / self.iterations as f32
    }

    #[doc(hidden)]
    pub fn check(&self) -> Result<()> {
        self.units.check()?;
        require!(self.gravity.is_finite(), "the gravity {} is not finite", self.gravity);
        require!((1..=256).contains(&self.iterations), "{} solver iterations is not from 1 to 256", self.iterations);
        if let Some(Sleep { speed, angular_speed, delay }) = self.sleep {
            require!(
                [speed, angular_speed, delay].into_iter().all(is_non_negative) && angular_speed <= 1.5,
                "the thresholds for sleep must be finite and not negative, and the angular one at most 1.5 rad/s"
            );
        }
        Ok(())
    }
}
