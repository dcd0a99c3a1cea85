//! Box2D v3 as a solver for fourfold's 2D physics worlds.
//!
//! ```
//! use fourfold::prelude::*;
//!
//! let mut world = World::new();
//! world.install_plugins(&[&fourfold_box2d::Box2dPlugin])?;
//! world.set_physics(PhysicsWorld::new_2d().solver("box2d"))?;
//! world.spawn(Collider::rectangle(20.0, 0.2))?;
//! let disc = world.spawn((Transform::at(0.0, 2.0, 0.0), Body::dynamic(), Collider::circle(0.5)))?;
//!
//! let mut stepper = fourfold::Stepper::new(world);
//! stepper.step(120)?;
//! assert!((stepper.world().transform(disc)?.position.y - 0.6).abs() < 1e-3);
//! # Ok::<(), fourfold::Error>(())
//! ```
//!
//! Box2D's tolerances are in metres, and are shared by the whole program. So every length is converted to metres on its way
//! in, and back on its way out. Masses keep the unit of their physics world.

#![warn(missing_docs)]

mod bodies;
mod character;
mod colliders;
mod contacts;
mod convex;
mod frame;
mod joints;
mod mass;
mod mechanisms;
mod pieces;
mod queries;
mod seams;
mod solver;
mod step;
mod surfaces;

use fourfold::solver::SolverAdapter;
use fourfold::{
    Determinism, Dimension, Grants, Manifest, PhysicsFeature, PhysicsFeatures, Plugin, Result, Scope,
    SolverCapabilities, Solvers, World,
};

use solver::Box2d;

const FEATURES: PhysicsFeatures = {
    use PhysicsFeature::*;
    PhysicsFeatures::of(&[
        Cuboid,
        Sphere,
        Capsule,
        ConvexHull,
        TriangleMesh,
        Polygon,
        Polyline,
        Chain,
        Compound,
        FixedJoint,
        HingeJoint,
        SliderJoint,
        DistanceJoint,
        RopeJoint,
        SpringJoint,
        SweptCcd,
        Characters,
        RayCasts,
        ShapeCasts,
        Overlaps,
        PointQueries,
        Snapshots,
        OneWay,
        Conveyor,
        RollingFriction,
    ])
};

/// The solver that is named `box2d`, for [`World::register_solver`].
pub static BOX2D: SolverAdapter = SolverAdapter::new(
    SolverCapabilities::new("box2d", box2d_rust::VERSION, Dimension::Two, Determinism::CrossPlatform, FEATURES),
    |settings| Box::new(Box2d::new(settings)),
    |bytes| Ok(Box::new(Box2d::load(bytes)?)),
);

/// Makes [`BOX2D`] known to a world.
#[derive(Clone, Copy, Debug)]
pub struct Box2dPlugin;

impl Plugin for Box2dPlugin {
    fn manifest(&self) -> Manifest {
        Manifest::new("box2d", env!("CARGO_PKG_VERSION")).engine("^1.1")
    }

    fn install(&self, world: &mut World, _: &mut Scope, grants: &mut Grants) -> Result<()> {
        grants.require::<Solvers>()?.register(world, &BOX2D)
    }
}
