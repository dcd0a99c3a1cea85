//! The two render features: one draws a terrain with all that is on it, and the other the sky and the rain.

mod air;
mod cards;
mod forest;
mod hill_shadows;
mod land;
mod leaves;
mod maps;
mod noise_maps;
mod pipelines;
mod sky;
mod species;
mod textures;
mod tiles;
mod view;
mod visible;
mod water_meshes;

pub(crate) use land::LandFeature;
pub(crate) use sky::SkyFeature;

/// Joins some of the WGSL files beside this one.
macro_rules! wgsl {
    ($($name:literal),*) => { concat!($(include_str!(concat!("wgsl/", $name, ".wgsl"))),*) };
}

use wgsl;
