//! The land that a terrain describes: its triangles, what covers them, and its trees.

mod cover;
mod erosion;
mod grid;
mod patches;
pub(crate) mod region;
mod river;
mod trees;

use std::fmt;

use fourfold::Result;
use fourfold::glam::{UVec2, Vec2, Vec3};

use crate::{HeightSource, Patch, Terrain, Woods, mix};
pub use cover::Cover;
pub(crate) use cover::CoverMaps;
pub(crate) use grid::Grid;
pub(crate) use patches::{Footprint, Refinement};
pub use region::Landmarks;
pub(crate) use river::River;
pub use river::RiverPoint;
pub use trees::{Species, Tree};

/// All that a land depends on.
pub(crate) struct Parameters {
    source: HeightSource,
    patches: Vec<Patch>,
    woods: Woods,
    /// The water's level, the tree line and the snow line.
    levels: [Option<f32>; 3],
}

impl Parameters {
    fn levels_of(terrain: &Terrain) -> [Option<f32>; 3] {
        [terrain.water.map(|water| water.level), terrain.tree_line, terrain.snow_line]
    }

    pub(crate) fn of(terrain: &Terrain) -> Self {
        let Terrain { source, patches, woods, .. } = terrain;
        Self {
            source: source.clone(),
            patches: patches.clone(),
            woods: woods.clone(),
            levels: Self::levels_of(terrain),
        }
    }

    pub(crate) fn is_of(&self, terrain: &Terrain) -> bool {
        (&self.source, &self.patches, &self.woods, self.levels)
            == (&terrain.source, &terrain.patches, &terrain.woods, Self::levels_of(terrain))
    }
}

/// The land of a [`Terrain`], in the space of its node. A place on it is given as X and Z.
///
/// Its heights are those of the triangles that collide, and that are drawn near the camera.
pub struct Land {
    pub(crate) parameters: Parameters,
    pub(crate) base: Grid,
    /// Oldest first.
    pub(crate) patches: Vec<Refinement>,
    pub(crate) cover: CoverMaps,
    pub(crate) river: Option<River>,
    /// The height of the lowest ground, or of the water if that is higher.
    pub(crate) floor: f32,
    landmarks: Option<Landmarks>,
    trees: Vec<Tree>,
}

impl Land {
    /// From parameters that have been checked.
    pub(crate) fn new(parameters: Parameters) -> Result<Self> {
        let (cells, cell) = parameters.source.grid();
        let (base, region) = match &parameters.source {
            &HeightSource::Region { seed, .. } => {
                let (heights, region) = region::generate(seed, cells.x, cell);
                (heights, Some(region))
            }
            HeightSource::Image { image, heights: [black, white], .. } => {
                let values = image.levels()?.into_iter().map(|level| mix(*black, *white, level)).collect();
                (Grid { min: cells.as_vec2() * cell / -2.0, cell, samples: cells + 1, values }, None)
            }
        };
        let all: Vec<_> =
            region::beach_patch(&parameters.source).into_iter().chain(parameters.patches.iter().cloned()).collect();
        let (patches, cover) = (patches::refine(&base, &all)?, CoverMaps::new(&base, region.as_ref(), &parameters));
        let (river, landmarks) = region.map(|it| (it.river, it.landmarks)).unzip();
        let river = river.filter(|_| parameters.levels[0].is_some());
        let floor = base.values.iter().copied().fold(f32::MAX, f32::min).max(parameters.levels[0].unwrap_or(f32::MIN));
        let mut land = Self { parameters, base, patches, cover, river, floor, landmarks, trees: Vec::new() };
        land.trees = trees::plant(&land);
        land.cover.mark_woods(&land.trees);
        Ok(land)
    }

    /// Its size in X and Z.
    pub fn size(&self) -> Vec2 {
        self.base.size()
    }

    /// The finest grid at a place, if that is on the land.
    fn grid_at(&self, place: Vec2) -> Option<&Grid> {
        self.base.contains(place).then(|| patches::topmost(&self.base, &self.patches, place))
    }

    /// The height of the ground at a place, or `None` beyond its edge.
    pub fn height_at(&self, place: Vec2) -> Option<f32> {
        self.grid_at(place).map(|grid| grid.triangle_at(place).0)
    }

    /// The normal of the triangle at a place.
    pub fn normal_at(&self, place: Vec2) -> Option<Vec3> {
        let slope = self.grid_at(place)?.triangle_at(place).1;
        Some(Vec3::new(-slope.x, 1.0, -slope.y).normalize())
    }

    /// The side of the cells at a place.
    pub fn cell_at(&self, place: Vec2) -> Option<f32> {
        self.grid_at(place).map(|grid| grid.cell)
    }

    /// Its trees. Neighbours on the land are mostly neighbours in the list.
    pub fn trees(&self) -> &[Tree] {
        &self.trees
    }

    /// Where a region's airfield, beach, lake and summit are.
    pub fn landmarks(&self) -> Option<Landmarks> {
        self.landmarks
    }

    /// The middle of its river, from the spring to the lake.
    pub fn river(&self) -> &[RiverPoint] {
        self.river.as_ref().map_or(&[], |river| &river.points)
    }

    /// The rectangles of each grid that no later patch covers. Together they are the ground.
    pub(crate) fn uncovered_parts(&self) -> impl Iterator<Item = Grid> {
        let whole = Footprint { min: UVec2::ZERO, max: self.base.samples - 1, split: 1 };
        let layers = [(whole, &self.base)].into_iter().chain(self.patches.iter().map(|it| (it.footprint, &it.grid)));
        layers.enumerate().flat_map(|(index, (own, grid))| {
            let cut = |parts: Vec<Footprint>, later: &Refinement| {
                parts.into_iter().flat_map(|it| it.without(later.footprint)).collect()
            };
            let parts = self.patches[index..].iter().fold(vec![own], cut);
            parts.into_iter().map(move |part| grid.part((part.min - own.min) * own.split, part.samples()))
        })
    }
}

impl fmt::Debug for Land {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Land").field("size", &self.size()).field("trees", &self.trees.len()).finish_non_exhaustive()
    }
}
