//! The sets of images and of effects' maps that one view binds. Each lasts as long as the view uses it.

use std::collections::hash_map::Entry;
use std::sync::Arc;

use bytemuck::cast_slice;
use fourfold_core::Result;
use fourfold_render::{IMAGE_LIMIT, Images, Layered, Picture};
use fourfold_scene3d::Maps;
use fourfold_scene3d::shader::ShaderGraph;
use rustc_hash::FxHashMap;
use wgpu::BufferUsages;

use crate::assets::bind_maps;
use crate::buffers::Upload;
use crate::layouts::Layouts;
use crate::textures::{Claim, Role, Textures, Usage};

/// Culling makes new sets of images as the camera moves, so the old are forgotten once there are this many.
const IMAGE_SET_LIMIT: usize = 4096;

/// A screen effect's textures are bound as a material's are.
fn maps_of(graph: &ShaderGraph) -> Maps {
    Maps { graph: Some(graph.clone()), ..Maps::default() }
}

#[derive(Default)]
pub(crate) struct ViewAssets {
    images: FxHashMap<Images, wgpu::BindGroup>,
    /// Each with whether this frame has used it.
    effects: FxHashMap<Maps, (wgpu::BindGroup, bool)>,
    has_lost_effects: bool,
    /// On all the textures that the view may draw with.
    claim: Arc<Claim>,
}

impl ViewAssets {
    pub(crate) fn update(
        &mut self,
        upload: &mut Upload<'_>,
        layouts: &Layouts,
        picture: &Picture<'_>,
        textures: &mut Textures,
    ) -> Result<()> {
        let mut has_other_effects = std::mem::take(&mut self.has_lost_effects);
        for effect in picture.effects.iter().flat_map(|effects| &effects.custom) {
            match self.effects.entry(maps_of(effect.parts().0)) {
                Entry::Occupied(entry) => entry.into_mut().1 = true,
                Entry::Vacant(entry) => {
                    let group = bind_maps(textures, upload, Some(entry.key()))?;
                    entry.insert((group, true));
                    has_other_effects = true;
                }
            }
        }
        if has_other_effects || picture.stale.batches || picture.stale.images {
            let maps = picture.keys().map(|key| key.maps.as_deref()).chain(self.effects.keys().map(Some));
            let images = picture.images().map(|image| Usage::of(Some(image), Role::Picture));
            textures.claim(&mut self.claim, maps.flat_map(Usage::all).chain(images));
        }
        self.update_images(upload, layouts, picture, textures)
    }

    /// Lets go of the effects that no picture of the frame had.
    pub(crate) fn end_frame(&mut self) {
        let before = self.effects.len();
        self.effects.retain(|_, (_, is_used)| std::mem::take(is_used));
        self.has_lost_effects |= self.effects.len() < before;
    }

    fn update_images(
        &mut self,
        upload: &mut Upload<'_>,
        layouts: &Layouts,
        picture: &Picture<'_>,
        textures: &mut Textures,
    ) -> Result<()> {
        if picture.stale.images || self.images.len() > IMAGE_SET_LIMIT {
            self.images.clear();
        }
        let layered = picture.tiers.iter().flat_map(|tier| &tier.layered);
        let drawn = layered
            .filter_map(|draw| if let Layered::Primitives(draw) = draw { Some(draw.images.clone()) } else { None });
        for images in drawn.chain(picture.shown_atlases()) {
            if let Entry::Vacant(entry) = self.images.entry(images) {
                let numbers: [u32; IMAGE_LIMIT] =
                    std::array::from_fn(|index| entry.key().numbers().get(index).copied().unwrap_or(u32::MAX));
                let buffer = upload.gpu.filled("images", cast_slice(&numbers), BufferUsages::UNIFORM)?;
                let used = numbers.into_iter().map(|number| Usage::of(picture.image(number), Role::Picture));
                entry.insert(textures.bind(upload, &layouts.images, used, [None, Some(&buffer)])?);
            }
        }
        Ok(())
    }

    pub(crate) fn effect(&self, graph: &ShaderGraph) -> &wgpu::BindGroup {
        &self.effects[&maps_of(graph)].0
    }

    pub(crate) fn images(&self, images: &Images) -> &wgpu::BindGroup {
        &self.images[images]
    }
}
