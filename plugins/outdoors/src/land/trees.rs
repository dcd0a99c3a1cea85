//! Planting trees.

use std::f32::consts::TAU;

use fourfold::Rect;
use fourfold::glam::{IVec2, Vec2, Vec3, Vec3Swizzles};

use super::{Cover, Grid, Land};
use crate::noise::Noise;
use crate::{HeightSource, PatchShape, mix, smoothstep};

/// How far apart trees are where they stand thickest.
pub(super) const SPACING: f32 = 11.0;
/// How much chance adds to a place's suitability. It thins the edges of woods.
const CHANCE: f32 = 0.2;
/// One place in so many has a lone tree, whether or not it is in a wood.
const LONE: f32 = 1.0 / 256.0;

/// A kind of tree.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Species {
    /// A narrow conifer of the slopes.
    Spruce,
    /// A conifer with a bare trunk, of the coast and of dry ground.
    Pine,
    /// A broad tree of the lowlands.
    Oak,
    /// A slender tree with a white trunk.
    Birch,
}

/// One tree of a [`Land`].
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Tree {
    /// Where its trunk meets the ground.
    pub position: Vec3,
    /// How tall it is.
    pub height: f32,
    /// Its kind.
    pub species: Species,
    /// How far it is turned about Y.
    pub turn: f32,
    /// A number from 0 to 1 that chooses its form and its shade.
    pub variety: f32,
}

impl Species {
    /// The radius of its trunk, as a share of its height.
    pub(crate) const fn girth(self) -> f32 {
        match self {
            Self::Spruce | Self::Pine => 0.014,
            Self::Oak => 0.026,
            Self::Birch => 0.011,
        }
    }
}

impl Tree {
    /// The radius of its trunk.
    pub fn trunk_radius(&self) -> f32 {
        self.species.girth() * self.height
    }
}

/// The longest side of the cells in which sites are looked for.
const SEARCH_CELL: f32 = 125.0;

/// The places at which trees may stand: one in each square of a lattice.
struct Sites<'a> {
    land: &'a Land,
    noise: Noise,
    excluded: Vec<Rect>,
}

impl Sites<'_> {
    fn place(&self, site: IVec2) -> Vec2 {
        let [x, z, ..] = self.noise.shares(site);
        (site.as_vec2() + 0.1 + Vec2::new(x, z) * 0.8) * SPACING
    }

    fn suits(&self, place: Vec2) -> bool {
        let maps = &self.land.cover;
        self.land.cover_at(place) == Some(Cover::Meadow)
            && maps.farmland.bilinear(place) < 0.02
            && maps.moisture.bilinear(place) < 0.75
            && self.land.height_at(place) > Some(maps.sand_line(place) + maps.beach_height * 0.5)
    }

    fn is_free(&self, place: Vec2) -> bool {
        self.suits(place) && !self.excluded.iter().any(|area| area.contains(place))
    }

    fn tree(&self, site: IVec2) -> Tree {
        let (place, maps) = (self.place(site), &self.land.cover);
        let ([size, turn, variety, kind], y) =
            (self.noise.other(1).shares(site), self.land.height_at(place).unwrap_or(0.0));
        let altitude = 1.0 - (maps.tree_line - y) / (maps.tree_line - maps.shore.max(0.0)).abs().max(1.0);
        let (stand, other) =
            (self.noise.other(2).at(place / 260.0), self.noise.other(3).at(place / 170.0) + kind - 0.5);
        let is_coastal = maps.shelter.bilinear(place) > 0.5 && maps.exposure.bilinear(place) > 0.1;
        let (species, tallest) = match altitude * 3.2 + 0.6 * stand + 0.5 * kind > 0.62 {
            _ if is_coastal && kind < 0.8 => (Species::Pine, 21.0),
            true if other < 0.35 => (Species::Spruce, 31.0),
            true => (Species::Pine, 25.0),
            false if other < 0.2 => (Species::Oak, 22.0),
            false => (Species::Birch, 21.0),
        };
        let height = tallest * mix(0.62, 1.0, size) * mix(1.0, 0.6, smoothstep(0.6, 1.0, altitude));
        Tree { position: Vec3::new(place.x, y, place.y), height, species, turn: turn * TAU, variety }
    }
}

/// The bits of two numbers in turn, which orders places so that neighbours are mostly near each other.
fn morton(shares: Vec2) -> u32 {
    let at = (shares * 65_535.0).as_uvec2();
    (0..16).fold(0, |code, bit| code | (at.x >> bit & 1) << (2 * bit) | (at.y >> bit & 1) << (2 * bit + 1))
}

/// The trees stand at the most suitable sites. Only the best cells of the cover's map are searched for those.
pub(super) fn plant(land: &Land) -> Vec<Tree> {
    let (woods, shelter) = (&land.parameters.woods, &land.cover.shelter);
    if woods.count == 0 {
        return Vec::new();
    }
    // Every site of a cell that is searched is listed, so a large cell is cut up.
    let split = (shelter.cell / SEARCH_CELL).ceil() as u32;
    let sample = |at: IVec2, place| if split == 1 { shelter.get(at) } else { shelter.bilinear(place) };
    let map = &Grid::from_fn(shelter.min, shelter.cell / split as f32, (shelter.samples - 1) * split + 1, sample);
    let seed = if let HeightSource::Region { seed, .. } = land.parameters.source { seed } else { 0 };
    let levelled = land.parameters.patches.iter().filter(|patch| matches!(patch.shape, PatchShape::Level(_)));
    let levelled =
        levelled.map(|it| Rect { min: it.middle - it.size / 2.0 - 6.0, max: it.middle + it.size / 2.0 + 6.0 });
    let noise = Noise::new(seed)
        .other(Noise::new(woods.seed).shares(IVec2::ZERO).iter().fold(0, |all, it| all << 8 | (it * 256.0) as u32));
    let sites = Sites { land, noise, excluded: levelled.chain(woods.clearings.iter().copied()).collect() };

    let width = (land.size().max_element() / 4.0).min(620.0);
    let suitability = map.map(|at, place| noise.fractal(place / width, 4) + 0.55 * map.get(at));
    let cells =
        (0..map.samples.y as i32 - 1).flat_map(|z| (0..map.samples.x as i32 - 1).map(move |x| IVec2::new(x, z)));
    let corner = |cell: IVec2| map.min + cell.as_vec2() * map.cell;
    let mut cells: Vec<_> = cells
        .filter(|&cell| sites.suits(corner(cell) + map.cell / 2.0))
        .map(|cell| (suitability.get(cell), cell))
        .collect();
    cells.sort_by(|a, b| b.0.total_cmp(&a.0));
    let room = cells.len() as f32 * (map.cell / SPACING) * (map.cell / SPACING);
    let count = (woods.count as usize).min((room / 2.0) as usize);

    let mut candidates = Vec::new();
    // Lone trees are looked for well beyond the woods.
    let searched = (cells.len() as f32 * (count as f32 * 10.0 / room).min(1.0)).ceil() as usize;
    for &(_, cell) in cells.iter().take(searched) {
        let [low, high] = [cell, cell + 1].map(|it| (corner(it) / SPACING - 0.5).ceil().as_ivec2());
        for site in (low.y..high.y).flat_map(|z| (low.x..high.x).map(move |x| IVec2::new(x, z))) {
            let [.., chance, lone] = noise.shares(site);
            let score = if lone < LONE { f32::MAX } else { suitability.bilinear(sites.place(site)) + CHANCE * chance };
            candidates.push((score, site));
        }
    }
    candidates.sort_by(|a, b| b.0.total_cmp(&a.0));
    // A clearing removes its trees and moves no others, except that as many grow at the edges of the woods.
    let free = candidates.into_iter().map(|(_, site)| site).filter(|&site| sites.is_free(sites.place(site)));
    let mut trees: Vec<_> = free.take(count).map(|site| sites.tree(site)).collect();
    trees.sort_by_cached_key(|tree| morton(tree.position.xz() / land.size() + 0.5));
    trees
}
