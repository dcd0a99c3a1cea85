//! What covers the ground. `ground.wgsl` paints by the same rules, and frays their edges.

use fourfold::glam::{IVec2, Vec2, Vec3Swizzles};

use super::region::Region;
use super::{Grid, Land, Parameters, Tree};
use crate::{HeightSource, smoothstep};

/// The most cells that a side of the maps has.
const MAP_CELLS: u32 = 1024;
/// The slope above which the ground is bare.
const ROCK_SLOPE: f32 = 0.87;
/// How high above the sea sand reaches, in the default region.
const BEACH_HEIGHT: f32 = 2.4;

/// What the ground is at a place.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Cover {
    /// The bed of the sea, a lake or the river.
    Water,
    /// Sand by the water.
    Beach,
    /// Grass.
    Meadow,
    /// Among trees.
    Forest,
    /// Fields.
    Farmland,
    /// A steep slope.
    Rock,
    /// Above the tree line.
    Alpine,
    /// The level ground round the runway.
    Airfield,
}

/// The levels at which the cover changes, and shares from 0 to 1 over the land. All the grids have the same samples.
pub(crate) struct CoverMaps {
    /// The water's level, or one far below the land.
    pub(crate) shore: f32,
    pub(crate) beach_height: f32,
    pub(crate) tree_line: f32,
    #[cfg_attr(not(feature = "render"), expect(dead_code))]
    pub(crate) snow_line: f32,
    pub(crate) forest: Grid,
    pub(crate) farmland: Grid,
    pub(crate) moisture: Grid,
    /// How open the water is to waves.
    pub(crate) exposure: Grid,
    pub(super) shelter: Grid,
}

impl CoverMaps {
    pub(super) fn new(base: &Grid, region: Option<&Region>, parameters: &Parameters) -> Self {
        let (scale, [shore, tree_line, snow_line]) = (parameters.source.scale(), parameters.levels);
        let lines = if matches!(parameters.source, HeightSource::Region { .. }) {
            [480.0 * scale, 740.0 * scale]
        } else {
            [2000.0, 2800.0]
        };
        let shape = base.coarsened(MAP_CELLS);
        let map = |own: fn(&Region) -> &Grid, usual: f32| {
            region.map_or_else(|| shape.map(|_, _| usual), |it| own(it).clone())
        };
        Self {
            shore: shore.unwrap_or(-1e6),
            // A small site has a narrow shore.
            beach_height: BEACH_HEIGHT * (base.size().max_element() / 8000.0).clamp(0.1_f32.min(scale), scale),
            tree_line: tree_line.unwrap_or(lines[0]),
            snow_line: snow_line.unwrap_or(lines[1]),
            forest: shape.map(|_, _| 0.0),
            farmland: map(|it| &it.farmland, 0.0),
            moisture: map(|it| &it.moisture, 0.2),
            exposure: map(|it| &it.exposure, 1.0),
            shelter: map(|it| &it.shelter, 0.0),
        }
    }

    /// Makes the ground round the trees forest.
    pub(super) fn mark_woods(&mut self, trees: &[Tree]) {
        let map = &mut self.forest;
        let radius = (map.cell * 1.5).max(14.0);
        // A tree has about this share of that circle to itself, where they stand thickest.
        let (share, reach) =
            (super::trees::SPACING * super::trees::SPACING / (radius * radius) * 1.6, radius / map.cell);
        for tree in trees {
            let middle = (tree.position.xz() - map.min) / map.cell;
            let (low, high) = (
                (middle - reach).ceil().as_ivec2().max(IVec2::ZERO),
                (middle + reach).as_ivec2().min(map.samples.as_ivec2() - 1),
            );
            for at in (low.y..=high.y).flat_map(|z| (low.x..=high.x).map(move |x| IVec2::new(x, z))) {
                let index = map.index(at);
                map.values[index] =
                    (map.values[index] + share * smoothstep(reach, 0.0, at.as_vec2().distance(middle))).min(1.0);
            }
        }
    }

    /// The height up to which the shore is bare. A sheltered one has less sand.
    pub(super) fn sand_line(&self, place: Vec2) -> f32 {
        self.shore + self.beach_height * (0.25 + 0.75 * self.exposure.bilinear(place))
    }
}

impl Land {
    /// What the ground is at a place, or `None` beyond its edge.
    pub fn cover_at(&self, place: Vec2) -> Option<Cover> {
        let ((height, slope), maps) = (self.grid_at(place)?.triangle_at(place), &self.cover);
        let river = self.river.as_ref().and_then(|river| river.at(place));
        let area = self.landmarks.map(|it| it.airfield_area());
        Some(match () {
            _ if height < maps.shore || river.is_some_and(|(it, _)| height < it.position.y) => Cover::Water,
            _ if area.is_some_and(|it| it.contains(place)) => Cover::Airfield,
            _ if slope.length() > ROCK_SLOPE => Cover::Rock,
            _ if height < maps.sand_line(place) => Cover::Beach,
            _ if height > maps.tree_line => Cover::Alpine,
            _ if maps.farmland.bilinear(place) > 0.5 => Cover::Farmland,
            _ if maps.forest.bilinear(place) > 0.3 => Cover::Forest,
            _ => Cover::Meadow,
        })
    }
}
