//! The choice of solver for a physics world, among those that the program was built with.

// Which arms are left, and what they use, depends on the features.
#![allow(unreachable_patterns, unused_imports, unused_variables)]

use fourfold_core::Result;

use crate::absent::Absent;
#[cfg(feature = "physics-3d")]
use crate::rapier::three;
#[cfg(feature = "physics-2d")]
use crate::rapier::two;
use crate::{Determinism, Dimension, PhysicsFeature, PhysicsWorld, Solver, SolverCapabilities};

pub fn capabilities(dimension: Dimension) -> SolverCapabilities {
    use PhysicsFeature::{BallJoint, Chain, Cloth, Cone, Cylinder, HeightField, Polygon, Polyline};
    let name = if dimension == Dimension::Two { "rapier2d" } else { "rapier3d" };
    let (version, lacks): (_, &[_]) = match dimension {
        #[cfg(feature = "physics-2d")]
        Dimension::Two => (rapier2d::VERSION, &[Cylinder, Cone, HeightField, BallJoint, Cloth]),
        #[cfg(feature = "physics-3d")]
        Dimension::Three => (rapier3d::VERSION, &[Polygon, Polyline, Chain]),
        _ => (SolverCapabilities::ABSENT, PhysicsFeature::ALL),
    };
    let portable = cfg!(feature = "cross-platform-determinism");
    let determinism = if portable { Determinism::CrossPlatform } else { Determinism::SamePlatform };
    SolverCapabilities { name, version, dimension, determinism, lacks }
}

pub fn new_solver(settings: &PhysicsWorld) -> Box<dyn Solver> {
    match settings.dimension {
        #[cfg(feature = "physics-2d")]
        Dimension::Two => Box::new(two::Rapier::new(settings)),
        #[cfg(feature = "physics-3d")]
        Dimension::Three => Box::new(three::Rapier::new(settings)),
        dimension => Box::new(Absent(dimension)),
    }
}

/// Reads what [`Solver::save`] wrote.
pub fn load_solver(dimension: Dimension, bytes: &[u8]) -> Result<Box<dyn Solver>> {
    Ok(match dimension {
        #[cfg(feature = "physics-2d")]
        Dimension::Two => Box::new(two::Rapier::load(bytes)?),
        #[cfg(feature = "physics-3d")]
        Dimension::Three => Box::new(three::Rapier::load(bytes)?),
        _ => Box::new(Absent(dimension)),
    })
}
