//! The built-in render features. Each is one folder, and uses only what a plugin can.

mod grid;
mod highlight;
mod particles;
mod section;

use fourfold_render::FeatureInfo;

use crate::feature::info_of;

/// The features that every view has.
pub static BUILT_IN_FEATURES: [&FeatureInfo; 4] = [
    info_of::<grid::Grids>(),
    info_of::<highlight::Highlights>(),
    info_of::<particles::Particles>(),
    info_of::<section::Sections>(),
];

/// The WGSL of theirs that is not in the meshes' shader, for the tests that translate it.
#[cfg(test)]
pub(crate) use {grid::GRID, highlight::OUTLINE, particles::simulate_source};
