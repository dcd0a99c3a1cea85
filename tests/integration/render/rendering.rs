//! The 3D renderer, checked against values that are known beforehand.

mod coverage;
mod effects;
mod extensions;
mod features;
mod fog;
mod gallery;
mod geometry;
mod graphs;
mod lights;
mod lit_sprites;
mod materials;
mod overlays;
mod own_wgsl;
mod savings;

use fourfold::prelude::*;
use fourfold::{Bundle, Result, Screenshot, ToneMapping};

use crate::render::pictures::{assert_sees, builder, dark_world, seen};

pub(crate) const RED: Color = Color::linear(1.0, 0.0, 0.0);
pub(crate) const GREEN: Color = Color::linear(0.0, 1.0, 0.0);
pub(crate) const BLUE: Color = Color::linear(0.0, 0.0, 1.0);

/// A square that faces the camera.
pub(crate) fn card(side: f32, [x, y, z]: [f32; 3], material: Material) -> impl Bundle {
    (Mesh::rectangle(side, side), Transform::at(x, y, z), material)
}

/// A runtime whose dark world is filled afresh for each picture, so that shaders are compiled once. Tones are not mapped.
pub(crate) struct Studio {
    pub(crate) runtime: Runtime,
    pub(crate) camera: NodeId,
}

impl Studio {
    pub(crate) fn new() -> Result<Self> {
        Self::antialiased(false)
    }

    pub(crate) fn antialiased(antialias: bool) -> Result<Self> {
        let mut world = dark_world();
        let camera = world.camera().unwrap();
        world.modify(camera, |camera: &mut Camera| camera.tone_mapping = ToneMapping::None)?;
        Ok(Self { runtime: builder(world).antialias(antialias).start()?, camera })
    }

    pub(crate) fn shoot(
        &mut self,
        build: impl FnOnce(&mut World) -> Result<()> + Send + 'static,
    ) -> Result<Screenshot> {
        let camera = self.camera;
        self.change(move |world| {
            world
                .nodes()
                .filter(|&node| node != camera)
                .collect::<Vec<_>>()
                .into_iter()
                .for_each(|node| _ = world.despawn(node));
            build(world)
        })
    }

    pub(crate) fn change(
        &mut self,
        change: impl FnOnce(&mut World) -> Result<()> + Send + 'static,
    ) -> Result<Screenshot> {
        self.runtime.edit(change)??;
        self.runtime.screenshot()
    }
}

#[track_caller]
pub(crate) fn assert_grey(picture: &Screenshot, place: [f32; 2], level: f32) {
    assert_sees(picture, place, [level; 3]);
}

/// The red of each pixel, in linear light.
pub(crate) fn reds(picture: &Screenshot) -> impl Iterator<Item = f32> {
    (0..64 * 64).map(|pixel| seen(picture, (pixel % 64 - 32) as f32 / 16.0, (32 - pixel / 64) as f32 / 16.0).x)
}
