//! What a collider is made of.

use fourfold_core::{Result, require};
use serde::{Deserialize, Serialize};

use crate::{is_non_negative, is_positive};

/// How a contact's coefficient comes from those of its two colliders. If both name a rule, the later in this list wins.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[non_exhaustive]
pub enum Combine {
    /// Their mean.
    Average,
    /// The smaller.
    Minimum,
    /// Their product.
    Multiply,
    /// The larger.
    Maximum,
}

impl Combine {
    fn apply(self, a: f32, b: f32) -> f32 {
        match self {
            Self::Average => a.midpoint(b),
            Self::Minimum => a.min(b),
            Self::Multiply => a * b,
            Self::Maximum => a.max(b),
        }
    }
}

/// How a collider slides, bounces and weighs.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct PhysicsMaterial {
    /// The coefficient of friction, 0.5 by default.
    pub friction: f32,
    /// The share of speed that a bounce keeps, 0 by default.
    pub restitution: f32,
    /// Mass for each unit of volume, or in 2D of area. `None` is 1 kg in a cubic or square metre.
    pub density: Option<f32>,
    /// The torque against rolling for each unit of force that presses it down, which makes it a length. A contact
    /// uses the larger of the two.
    pub rolling_friction: f32,
    /// The same, against spinning on the spot.
    pub spinning_friction: f32,
    /// The rule for friction. If neither collider names one, it is the average.
    pub friction_combine: Option<Combine>,
    /// The rule for restitution. If neither collider names one, it is the maximum.
    pub restitution_combine: Option<Combine>,
}

impl Default for PhysicsMaterial {
    fn default() -> Self {
        Self::new(0.5, 0.0)
    }
}

impl PhysicsMaterial {
    /// A material with this friction and restitution.
    pub const fn new(friction: f32, restitution: f32) -> Self {
        Self {
            friction,
            restitution,
            density: None,
            rolling_friction: 0.0,
            spinning_friction: 0.0,
            friction_combine: None,
            restitution_combine: None,
        }
    }

    /// Sets the density.
    #[must_use]
    pub const fn density(self, density: f32) -> Self {
        Self { density: Some(density), ..self }
    }

    /// Sets the resistance to rolling.
    #[must_use]
    pub const fn rolling_friction(self, rolling_friction: f32) -> Self {
        Self { rolling_friction, ..self }
    }

    /// Sets the resistance to spinning on the spot.
    #[must_use]
    pub const fn spinning_friction(self, spinning_friction: f32) -> Self {
        Self { spinning_friction, ..self }
    }

    /// Sets the rule for friction.
    #[must_use]
    pub const fn friction_combine(self, rule: Combine) -> Self {
        Self { friction_combine: Some(rule), ..self }
    }

    /// Sets the rule for restitution.
    #[must_use]
    pub const fn restitution_combine(self, rule: Combine) -> Self {
        Self { restitution_combine: Some(rule), ..self }
    }

    /// The coefficient of friction between it and another.
    pub fn friction_with(&self, other: &Self) -> f32 {
        self.friction_combine
            .max(other.friction_combine)
            .unwrap_or(Combine::Average)
            .apply(self.friction, other.friction)
    }

    /// The restitution between it and another.
    pub fn restitution_with(&self, other: &Self) -> f32 {
        self.restitution_combine
            .max(other.restitution_combine)
            .unwrap_or(Combine::Maximum)
            .apply(self.restitution, other.restitution)
    }

    pub(crate) fn check(&self) -> Result<()> {
        let Self { friction, restitution, density, rolling_friction, spinning_friction, .. } = *self;
        for friction in [friction, rolling_friction, spinning_friction] {
            require!(is_non_negative(friction), "the collider's friction {friction} is negative or not finite");
        }
        require!((0.0..=1.0).contains(&restitution), "the collider's restitution {restitution} is not between 0 and 1");
        let density = density.unwrap_or(1.0);
        require!(is_positive(density), "the collider's density must be positive, not {density}");
        Ok(())
    }
}
