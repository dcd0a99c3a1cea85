//! Choosing the tiles of ground and of grass that a pass draws.
//!
//! The ground is a quadtree whose tiles have equal grids, as in Strugar's CDLOD. Towards the end of its range, a tile's odd vertices
//! slide onto their even neighbours, until it has just the triangles of the next level. So nothing pops, and levels meet with no crack.

use bytemuck::{Pod, Zeroable};
use fourfold::glam::{IVec2, UVec2, Vec2, Vec3, Vec3Swizzles};

use super::view::{Bounds, Detail, Frustum};
use crate::Land;
use crate::land::Grid;

/// How many squares a side of a tile has. `terrain.wgsl` has the same.
pub(super) const SQUARES: u32 = 16;
/// The side of a tile of grass, how many blades it has at most, and the distances to which all and any of those are drawn.
/// `grass.wgsl` has the same.
const GRASS_TILE: f32 = 8.0;
pub(super) const BLADES: u32 = 8192;
const GRASS_RANGE: [f32; 2] = [7.0, 70.0];

/// One instance of the ground's grid, or of the blades of grass.
#[derive(Clone, Copy, PartialEq, Pod, Zeroable)]
#[repr(C)]
pub(super) struct Tile {
    /// In cells of the base, or in tiles of grass.
    corner: Vec2,
    /// The side of a square, in cells.
    spacing: f32,
    /// The distance at which it has become the next level.
    range: f32,
}

/// The corners of each square's triangles, cut as the land's cells are.
pub(super) fn grid_indices() -> Vec<u16> {
    let row = SQUARES as u16 + 1;
    let corners = (0..row * (row - 1)).filter(|corner| corner % row != row - 1);
    corners.flat_map(|at| [at, at + row, at + 1, at + row, at + row + 1, at + 1]).collect()
}

/// Three triangles of five vertices for each blade.
pub(super) fn blade_indices() -> Vec<u16> {
    (0..BLADES as u16).flat_map(|blade| [0, 1, 2, 2, 1, 3, 2, 3, 4].map(|corner| blade * 5 + corner)).collect()
}

/// The least and the greatest height in each tile of each level from 0 up.
pub(super) struct Quadtree {
    levels: Vec<(UVec2, Vec<[f32; 2]>)>,
    /// The level of the finest patch. A level's squares are two to its power of the base's cells.
    finest: i32,
}

impl Quadtree {
    pub(super) fn new(land: &Land) -> Self {
        let count = (land.base.samples - 1 + SQUARES - 1) / SQUARES;
        let mut ranges = vec![[f32::MAX, f32::MIN]; count.element_product() as usize];
        let mut take_in = |grid: &Grid, first: UVec2, split: u32| {
            for (index, &height) in (0..).zip(&grid.values) {
                // A sample on a border belongs to the tiles on both sides.
                let at = first * split + UVec2::new(index % grid.samples.x, index / grid.samples.x);
                let [low, high] = [at.saturating_sub(UVec2::ONE), at].map(|it| (it / (split * SQUARES)).min(count - 1));
                for tile in [low, high, low.with_x(high.x), low.with_y(high.y)] {
                    let range = &mut ranges[(tile.y * count.x + tile.x) as usize];
                    *range = [range[0].min(height), range[1].max(height)];
                }
            }
        };
        take_in(&land.base, UVec2::ZERO, 1);
        land.patches.iter().for_each(|patch| take_in(&patch.grid, patch.footprint.min, patch.footprint.split));
        let coarser = |(count, ranges): &(UVec2, Vec<[f32; 2]>)| {
            let half = (count + 1) / 2;
            let range = |index: u32| {
                let tiles = [UVec2::ZERO, UVec2::X, UVec2::Y, UVec2::ONE]
                    .map(|it| (UVec2::new(index % half.x, index / half.x) * 2 + it).min(count - 1));
                tiles
                    .map(|it| ranges[(it.y * count.x + it.x) as usize])
                    .into_iter()
                    .fold([f32::MAX, f32::MIN], |a, b| [a[0].min(b[0]), a[1].max(b[1])])
            };
            (*count != UVec2::ONE).then(|| (half, (0..half.element_product()).map(range).collect()))
        };
        let finest = land.patches.iter().map(|patch| patch.footprint.split.ilog2()).max().unwrap_or(0);
        Self { levels: std::iter::successors(Some((count, ranges)), coarser).collect(), finest: -(finest as i32) }
    }

    /// Adds the tiles in a view, the nearer first.
    pub(super) fn select(&self, land: &Land, detail: &Detail, frustum: &Frustum, tiles: &mut Vec<Tile>) {
        self.visit((land, detail, frustum), self.levels.len() as i32 - 1, UVec2::ZERO, tiles);
    }

    fn visit(
        &self,
        view @ (land, detail, frustum): (&Land, &Detail, &Frustum),
        level: i32,
        tile: UVec2,
        tiles: &mut Vec<Tile>,
    ) {
        let spacing = |level: i32| if level < 0 { 1.0 / (1 << -level) as f32 } else { (1 << level) as f32 };
        // A tile's neighbour is never two levels away, as long as a range is over three of its tiles.
        let range = |level: i32| spacing(level) * SQUARES as f32 * land.base.cell * if level < 0 { 5.0 } else { 8.0 };
        let (side, cells) = (spacing(level) * SQUARES as f32, (land.base.samples - 1).as_vec2());
        let corner = tile.as_vec2() * side;
        if corner.cmpge(cells).any() {
            return;
        }
        let ((count, ranges), holder) = (&self.levels[level.max(0) as usize], tile >> (-level).max(0) as u32);
        let [low, high] = ranges[(holder.y * count.x + holder.x) as usize];
        let [min, max] = [corner, (corner + side).min(cells)].map(|it| land.base.min + it * land.base.cell);
        let bounds = Bounds { min: Vec3::new(min.x, low, min.y), max: Vec3::new(max.x, high, max.y) };
        if !frustum.sees(bounds) {
            return;
        }
        if level == self.finest || detail.ground_distance(bounds) >= range(level - 1) {
            return tiles.push(Tile { corner, spacing: spacing(level), range: range(level) });
        }
        let nearest = detail.eye.xz().cmpgt(min.midpoint(max)).bitmask();
        for child in (0..4).map(|order| order ^ nearest) {
            self.visit(view, level - 1, tile * 2 + UVec2::new(child & 1, child >> 1), tiles);
        }
    }
}

/// Adds the tiles of grass in a view, each with how many of its blades can show. A farther blade thins away in the shader.
pub(super) fn select_grass(land: &Land, detail: &Detail, frustum: &Frustum, mut add: impl FnMut(Tile, u32)) {
    let [all, any] = GRASS_RANGE;
    let (middle, reach) =
        ((detail.eye.xz() / GRASS_TILE).floor().as_ivec2(), (any / detail.plant_scale / GRASS_TILE) as i32 + 1);
    for offset in (-reach..=reach).flat_map(|z| (-reach..=reach).map(move |x| IVec2::new(x, z))) {
        let corner = middle.saturating_add(offset).as_vec2();
        let place = (corner + 0.5) * GRASS_TILE;
        let Some(height) = land.height_at(place.clamp(land.base.min, land.base.min + land.size())) else { continue };
        let (centre, half) = (Vec3::new(place.x, height, place.y), Vec3::new(0.6, 0.8, 0.6) * GRASS_TILE);
        let bounds = Bounds { min: centre - half, max: centre + half };
        let distance = detail.nearest_plant(bounds).max(all);
        if distance < any && height + half.y > land.cover.shore && frustum.sees(bounds) {
            add(
                Tile { corner, spacing: 0.0, range: 0.0 },
                (BLADES as f32 * (all / distance) * (all / distance)).ceil() as u32,
            );
        }
    }
}
