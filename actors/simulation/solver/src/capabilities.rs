//! What a solver says that it can do.

use std::fmt;

use fourfold_core::{Error, ErrorCode, Result};
use serde::{Deserialize, Deserializer, Serialize, Serializer};

use crate::Dimension;

macro_rules! features {
    ($($case:ident $name:literal)*) => {
        /// Something that a solver may have or lack.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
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
    OneWay "one-way colliders" Conveyor "surface velocities" RollingFriction "rolling friction" RotorInertia "rotor inertia"
    Convergence "joints and contacts that are solved to convergence"
    CrossPlatform "results that are the same on every platform"
    CollisionExceptions "colliders that ignore chosen others"
}

/// A set of [`PhysicsFeature`]s. A file has it as a list.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub struct PhysicsFeatures(u64);

impl PhysicsFeatures {
    /// The empty set.
    pub const NONE: Self = Self(0);

    /// The set of these.
    pub const fn of(features: &[PhysicsFeature]) -> Self {
        match features {
            [] => Self::NONE,
            [first, rest @ ..] => Self(1 << *first as u64 | Self::of(rest).0),
        }
    }

    pub(crate) const fn all_but(features: &[PhysicsFeature]) -> Self {
        Self(Self::of(PhysicsFeature::ALL).0 & !Self::of(features).0)
    }

    /// Whether a feature is in it.
    pub const fn contains(self, feature: PhysicsFeature) -> bool {
        self.0 >> feature as u64 & 1 == 1
    }

    /// Its features.
    pub fn iter(self) -> impl Iterator<Item = PhysicsFeature> {
        PhysicsFeature::ALL.iter().copied().filter(move |&feature| self.contains(feature))
    }
}

impl fmt::Debug for PhysicsFeatures {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_set().entries(self.iter()).finish()
    }
}

impl Serialize for PhysicsFeatures {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        Vec::from_iter(self.iter()).serialize(serializer)
    }
}

impl<'de> Deserialize<'de> for PhysicsFeatures {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        Ok(Vec::deserialize(deserializer)?.into_iter().fold(Self::NONE, |all, one| Self(all.0 | Self::of(&[one]).0)))
    }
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
    features: PhysicsFeatures,
}

impl SolverCapabilities {
    /// The version of a solver that the program was built without.
    #[doc(hidden)]
    pub const ABSENT: &str = "absent";

    /// What a solver declares. [`PhysicsFeature::CrossPlatform`] follows from its determinism.
    ///
    /// # Panics
    ///
    /// The name has 32 bytes or more.
    pub const fn new(
        name: &'static str,
        version: &'static str,
        dimension: Dimension,
        determinism: Determinism,
        features: PhysicsFeatures,
    ) -> Self {
        assert!(name.len() < crate::SolverName::BYTES, "a solver's name has under 32 bytes");
        Self { name, version, dimension, determinism, features }
    }

    /// Whether it has a feature.
    pub fn supports(&self, feature: PhysicsFeature) -> bool {
        match feature {
            PhysicsFeature::CrossPlatform => self.determinism == Determinism::CrossPlatform,
            _ => self.features.contains(feature),
        }
    }

    /// Refuses a world whose solver the program was built without.
    pub(crate) fn require_solver(&self) -> Result<()> {
        match self.dimension {
            _ if self.version != Self::ABSENT => Ok(()),
            Dimension::Two => Err(Error::missing_feature("a 2D physics world", "physics-2d")),
            Dimension::Three => Err(Error::missing_feature("a 3D physics world", "physics-3d")),
        }
    }

    #[doc(hidden)]
    pub fn require(&self, feature: PhysicsFeature) -> Result<()> {
        if self.supports(feature) {
            return Ok(());
        }
        self.require_solver()?;

        let message = format!("{}, the solver of this {} physics world, has no {feature}", self.name, self.dimension);
        Err(Error::new(ErrorCode::UnsupportedPhysicsFeature, message))
    }
}
