//! What one camera's picture draws of a terrain, in each of its passes, and the buffers that hold those lists.

use std::ops::Range;

use bytemuck::NoUninit;
use fourfold::Result;
use fourfold::glam::Mat4;
use fourfold::gpu::{GrowingBuffer, PrepareContext, ViewDevice};
use fourfold::wgpu_30::wgpu::BufferUsages;

use super::LandFeature;
use super::forest::{ChosenTrees, Forest, GpuTree};
use super::tiles::{Quadtree, Tile, select_grass};
use super::view::{Detail, Frustum};
use crate::Land;

/// Instances, which are uploaded only when they are not those that were there.
pub(super) struct Instances<T> {
    pub(super) buffer: GrowingBuffer,
    uploaded: Vec<T>,
    wanted: Vec<T>,
}

impl<T: NoUninit + PartialEq> Instances<T> {
    fn new(device: &ViewDevice) -> Self {
        Self { buffer: device.buffer(BufferUsages::VERTEX), uploaded: Vec::new(), wanted: Vec::new() }
    }

    fn add(&mut self, fill: impl FnOnce(&mut Vec<T>)) -> Range<u32> {
        let start = self.wanted.len() as u32;
        fill(&mut self.wanted);
        start..self.wanted.len() as u32
    }

    fn finish(&mut self, context: &mut PrepareContext<'_, LandFeature>) -> Result<()> {
        if self.wanted != self.uploaded {
            context.upload(&mut self.buffer, &self.wanted)?;
            std::mem::swap(&mut self.wanted, &mut self.uploaded);
        }
        self.wanted.clear();
        Ok(())
    }
}

/// The runs of instances that one pass draws.
#[derive(Default)]
pub(super) struct PassDraws {
    pub(super) ground: Range<u32>,
    /// Each with the number of its mesh.
    pub(super) trees: Vec<(usize, Range<u32>)>,
    pub(super) cards: Vec<Range<u32>>,
}

pub(super) struct Visible {
    pub(super) tiles: Instances<Tile>,
    pub(super) trees: Instances<GpuTree>,
    /// The camera's own, and then each shadow map's.
    pub(super) passes: Vec<PassDraws>,
    /// Each tile of grass, and how many of its blades are drawn.
    pub(super) grass: Vec<(u32, u32)>,
    chosen: ChosenTrees,
}

impl Visible {
    pub(super) fn new(device: &ViewDevice) -> Self {
        let (passes, grass, chosen) = Default::default();
        Self { tiles: Instances::new(device), trees: Instances::new(device), passes, grass, chosen }
    }

    /// `clips` are from the terrain's space to that of each pass.
    pub(super) fn update(
        &mut self,
        context: &mut PrepareContext<'_, LandFeature>,
        (land, quadtree, forest): (&Land, &Quadtree, &Forest),
        (detail, has_grass): (&Detail, bool),
        clips: impl Iterator<Item = Mat4>,
    ) -> Result<()> {
        let Self { tiles, trees, passes, grass, chosen } = self;
        grass.clear();
        for (index, clip) in clips.enumerate() {
            passes.resize_with(passes.len().max(index + 1), PassDraws::default);
            let (pass, frustum) = (&mut passes[index], Frustum::new(clip));
            forest.select(detail, &frustum, chosen);
            let lists = chosen.meshes.iter().enumerate().filter(|(_, list)| !list.is_empty());
            pass.trees.clear();
            pass.trees.extend(lists.map(|(mesh, list)| (mesh, trees.add(|all| all.extend(list)))));
            pass.cards.clone_from(&chosen.cards);
            if index == 0 && has_grass {
                select_grass(land, detail, &frustum, |tile, blades| {
                    grass.push((tiles.add(|all| all.push(tile)).start, blades))
                });
            }
            let frustum = if index == 0 { frustum } else { frustum.towards_light() };
            pass.ground = tiles.add(|all| quadtree.select(land, detail, &frustum, all));
        }
        tiles.finish(context).and_then(|()| trees.finish(context))
    }

    pub(super) fn bytes(&self) -> u64 {
        self.tiles.buffer.buffer().size() + self.trees.buffer.buffer().size()
    }
}
