//! What a solver says that it can do.

use std::fmt;

use fourfold_core::{Error, ErrorCode, Result};

use crate::Dimension;

macro_rules! features {
    ($($case:ident $name:literal)*) => {
        /// Something that a solver may have or lack.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        #[non_exhaustive]
        pub enum PhysicsFeature {
            $(#[doc = concat!("It has ", $name, ".")] $case,)*
        }

        impl PhysicsFeature {
            /// Every feature.
            pub const ALL: &[Self] = &[$(Self::$case),*];
        }

        impl fmt::Display for PhysicsFeature {
            fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                f.pad(match self {
                    $(Self::$case => $name,)*
                })
            }
        }
    };
}

features! {
    Cuboid "cuboid shapes" Sphere "sphere shapes" Capsule "capsule shapes" Cylinder "cylinder shapes" Cone "cone shapes"
    ConvexHull "convex hull shapes" TriangleMesh "triangle mesh shapes" HeightField "height field shapes"
    Polygon "polygon shapes" Polyline "polyline shapes" Chain "chain shapes" Compound "compound shapes"
    FixedJoint "fixed joints" HingeJoint "hinge joints" SliderJoint "slider joints" BallJoint "ball joints"
    DistanceJoint "distance joints" RopeJoint "rope joints" SpringJoint "spring joints" GearJoint "gear joints"
    SweptCcd "swept collision detection" SpeculativeCcd "speculative collision detection"
    SoftRope "soft ropes" Cloth "cloth" SoftVolume "soft volumes" Characters "character controllers"
    RayCasts "ray casts" ShapeCasts "shape casts" Overlaps "overlap queries" PointQueries "point queries"
    Snapshots "snapshots"
}

/// How widely the same inputs give the same bits.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[non_exhaustive]
pub enum Determinism {
    /// On one kind of processor and operating system.
    SamePlatform,
    /// On any that keeps to IEEE 754, by the solver's own account.
    CrossPlatform,
}

/// A solver's name, and what it can do.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct SolverCapabilities {
    /// Such as `rapier3d`.
    pub name: &'static str,
    /// Its version.
    pub version: &'static str,
    /// The kind of world that it solves.
    pub dimension: Dimension,
    /// How widely its results repeat.
    pub determinism: Determinism,
    pub(crate) lacks: &'static [PhysicsFeature],
}

impl SolverCapabilities {
    /// The version of a solver that the program was built without.
    #[doc(hidden)]
    pub const ABSENT: &str = "absent";

    /// Whether it has a feature.
    pub fn supports(&self, feature: PhysicsFeature) -> bool {
        !self.lacks.contains(&feature)
    }

    /// Refuses a world whose solver the program was built without.
    pub(crate) fn require_solver(&self) -> Result<()> {
        match self.dimension {
            Dimension::Two if !cfg!(feature = "physics-2d") => {
                Err(Error::missing_feature("a 2D physics world", "physics-2d"))
            }
            Dimension::Three if !cfg!(feature = "physics-3d") => {
                Err(Error::missing_feature("a 3D physics world", "physics-3d"))
            }
            _ => Ok(()),
        }
    }

    #[doc(hidden)]
    pub fn require(&self, feature: PhysicsFeature) -> Result<()> {
        if self.supports(feature) {
            return Ok(());
        }
        self.require_solver()?;
        let world = if self.dimension == Dimension::Two { "2D" } else { "3D" };
        let message = format!("{}, the solver of this {world} physics world, has no {feature}", self.name);
        Err(Error::new(ErrorCode::UnsupportedPhysicsFeature, message))
    }
}
