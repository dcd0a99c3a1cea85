//! The two Rapier adapters. Rapier's 2D and 3D crates have one API and no trait in common, so the code in `adapter`
//! is compiled once under each of `two` and `three`, which hold all that differs.

#![cfg_attr(all(feature = "physics-2d", feature = "physics-3d"), expect(clippy::duplicate_mod))]

#[cfg(feature = "physics-3d")]
mod faces;
#[cfg(feature = "physics-3d")]
pub(crate) mod hull;
#[cfg(feature = "physics-3d")]
mod inertia;
#[cfg(feature = "physics-3d")]
mod magnify;
#[cfg(feature = "physics-3d")]
mod polygon;
#[cfg(feature = "physics-3d")]
mod rays;
#[cfg(feature = "physics-2d")]
mod sides;
#[cfg(feature = "physics-3d")]
pub(crate) mod three;
#[cfg(feature = "physics-2d")]
pub(crate) mod two;
