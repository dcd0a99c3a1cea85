//! The two Rapier adapters. Rapier's 2D and 3D crates have one API and no trait in common, so the code in `adapter`
//! is compiled once under each of `two` and `three`, which hold all that differs.

#![expect(clippy::duplicate_mod)]

mod faces;
mod inertia;
mod magnify;
mod polygon;
mod sides;
mod three;
mod two;

use fourfold_messages::Result;

pub(crate) use three::{decompose, hull};
pub(crate) use two::flat_hull;

use crate::{Determinism, Dimension, PhysicsFeature, PhysicsWorld, Solver, SolverCapabilities};

pub fn capabilities(dimension: Dimension) -> SolverCapabilities {
    use PhysicsFeature::{BallJoint, Chain, Cloth, Cone, Cylinder, HeightField, Polygon, Polyline};

    let (name, version, lacks): (_, _, &[_]) = match dimension {
        Dimension::Two => ("rapier2d", rapier2d::VERSION, &[Cylinder, Cone, HeightField, BallJoint, Cloth]),
        Dimension::Three => ("rapier3d", rapier3d::VERSION, &[Polygon, Polyline, Chain]),
    };
    let portable = cfg!(feature = "cross-platform-determinism");
    let determinism = if portable { Determinism::CrossPlatform } else { Determinism::SamePlatform };
    SolverCapabilities { name, version, dimension, determinism, lacks }
}

pub fn new_solver(settings: &PhysicsWorld) -> Box<dyn Solver> {
    match settings.dimension {
        Dimension::Two => Box::new(two::Rapier::new(settings)),
        Dimension::Three => Box::new(three::Rapier::new(settings)),
    }
}

/// Reads what [`Solver::save`] wrote.
pub fn load_solver(dimension: Dimension, bytes: &[u8]) -> Result<Box<dyn Solver>> {
    Ok(match dimension {
        Dimension::Two => Box::new(two::Rapier::load(bytes)?),
        Dimension::Three => Box::new(three::Rapier::load(bytes)?),
    })
}
