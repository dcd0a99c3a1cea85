//! The terrain component: what a land is made from.

mod colliders;
mod patch;

use std::fmt;
use std::ops::Range;
use std::sync::{Arc, Mutex, PoisonError, Weak};

use fourfold::glam::{UVec2, Vec2};
use fourfold::{Component, Hook, NodeId, Rect, Result, Texture, World};
use serde::{Deserialize, Serialize};

use crate::land::Parameters;
use crate::{Land, Water};
pub(crate) use colliders::follow_layers;
pub use patch::{Patch, PatchShape};

/// The side of the default region, in metres and in cells.
pub(crate) const REGION_SIZE: f32 = 8000.0;
pub(crate) const REGION_CELLS: u32 = 320;

/// Where a terrain's heights come from.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub enum HeightSource {
    /// An island with mountains in the north, a river, a lake, farmland, an airfield and a beach. One of another size is the same
    /// island to scale.
    Region {
        /// Each gives another island, with those things in about the same places.
        seed: u64,
        /// Its side. The default is 8,000.
        #[serde(default = "region_size")]
        size: f32,
        /// How many cells that side has. The default is 320.
        #[serde(default = "region_cells")]
        cells: u32,
    },
    /// A picture with a height in each pixel. Its top row is at -Z.
    Image {
        /// The picture. A 16-bit PNG keeps its precision.
        image: Texture,
        /// The distance from its first column to its last. Its cells are square.
        width: f32,
        /// The heights of black and of white.
        heights: [f32; 2],
    },
}

fn region_size() -> f32 {
    REGION_SIZE
}

fn region_cells() -> u32 {
    REGION_CELLS
}

/// Refuses a picture of heights that has no cell, or too many.
fn check_image(image: &Texture, heights: [f32; 2]) -> Result<()> {
    let (size, limit) = (image.size(), Terrain::IMAGE_LIMIT);
    require!(size.width.min(size.height) >= 2, "a height image of {size} has no cell. It needs two pixels each way");
    require!(
        size.width.max(size.height) <= limit,
        "a height image of {size} is over the limit of {limit} pixels a side"
    );
    require!(!image.rgba().is_empty(), "a live texture or a camera's picture cannot be a height image");
    heights.into_iter().try_for_each(|height| check_height("a height image's black or white", height))
}

pub(crate) fn check_height(what: &str, height: f32) -> Result<()> {
    let limit = Terrain::HEIGHT_LIMIT;
    require!(
        height.abs() <= limit,
        "{what} is at a height of {height}, which is not within the limit of {limit} either way"
    );
    Ok(())
}

impl HeightSource {
    /// How many cells it has along X and Z, and the side of one.
    pub(crate) fn grid(&self) -> (UVec2, f32) {
        match self {
            &Self::Region { size, cells, .. } => (UVec2::splat(cells), size / cells as f32),
            Self::Image { image, width, .. } => {
                let cells = UVec2::new(image.size().width, image.size().height) - 1;
                (cells, width / cells.x as f32)
            }
        }
    }

    /// How large it is beside the default region.
    pub(crate) fn scale(&self) -> f32 {
        if let Self::Region { size, .. } = self { size / REGION_SIZE } else { 1.0 }
    }

    fn check(&self) -> Result<()> {
        match self {
            Self::Region { cells, .. } => {
                require!((64..=1024).contains(cells), "a region has from 64 to 1,024 cells a side, not {cells}")
            }
            Self::Image { image, heights, .. } => check_image(image, *heights)?,
        }
        let ((cells, cell), Range { start, end }) = (self.grid(), Terrain::SIZES);
        let side = cells.max_element() as f32 * cell;
        require!(
            (start..=end * 1.000_001).contains(&side),
            "a terrain's longer side must be from {start} to {end}, not {side}"
        );
        Ok(())
    }
}

/// The trees of a terrain. They stand in irregular woods below the tree line, and keep off water, shores, rock, farmland, the
/// airfield and levelled patches.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default)]
#[non_exhaustive]
#[must_use]
pub struct Woods {
    /// How many there are, unless they would cover more than half of the ground that suits them. The default is 24,000.
    pub count: u32,
    /// Each gives other woods on the same land.
    pub seed: u64,
    /// Rectangles in X and Z in which none stands.
    pub clearings: Vec<Rect>,
    /// Whether their trunks have colliders, as they do by default.
    pub solid: bool,
}

impl Default for Woods {
    fn default() -> Self {
        Self::new(24_000)
    }
}

impl Woods {
    /// The most trees that a terrain may have.
    pub const LIMIT: u32 = 500_000;
    /// The most clearings that it may have.
    pub const CLEARING_LIMIT: usize = 1024;

    /// Woods of so many trees, which may be none.
    pub const fn new(count: u32) -> Self {
        Self { count, seed: 0, clearings: Vec::new(), solid: true }
    }

    /// Keeps trees out of a rectangle, given by its middle and its size in X and Z.
    pub fn clearing(mut self, middle: Vec2, size: Vec2) -> Self {
        self.clearings.push(Rect { min: middle - size / 2.0, max: middle + size / 2.0 });
        self
    }

    /// Sets whether their trunks have colliders.
    pub fn solid(self, solid: bool) -> Self {
        Self { solid, ..self }
    }

    fn check(&self) -> Result<()> {
        let (count, clearings) = (self.count, self.clearings.len());
        require!(count <= Self::LIMIT, "{count} trees are over the limit of {}", Self::LIMIT);
        require!(
            clearings <= Self::CLEARING_LIMIT,
            "{clearings} clearings are over the limit of {}",
            Self::CLEARING_LIMIT
        );
        let is_sound = |it: &Rect| (it.max - it.min).is_finite() && it.max.cmpge(it.min).all();
        require!(self.clearings.iter().all(is_sound), "a clearing's size is negative or not finite");
        Ok(())
    }
}

/// A component for land, centred on its node, with its woods, its grass and its water. It is drawn, and bodies, characters and
/// queries meet it.
///
/// It holds only what the land is made from, and so does a scene file. Its colliders are [generated](fourfold::Generated) nodes
/// below its own. Changing anything but `grass`, `friction` or the water's `tide` and `waves` makes the land again.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
#[must_use]
pub struct Terrain {
    /// Where its heights come from.
    pub source: HeightSource,
    /// Areas with finer cells. A later one replaces what it overlaps of an earlier one.
    #[serde(default)]
    pub patches: Vec<Patch>,
    /// Its trees.
    #[serde(default)]
    pub woods: Woods,
    /// Its sea or its lakes. A region's river is there with them.
    #[serde(default)]
    pub water: Option<Water>,
    /// The height above which no tree grows. With `None` it is 480 for the default region, and 2,000 for an image.
    #[serde(default)]
    pub tree_line: Option<f32>,
    /// The height above which snow lies. With `None` it is 740 for the default region, and 2,800 for an image.
    #[serde(default)]
    pub snow_line: Option<f32>,
    /// How tall its grass is, about. The default is 0.4, and with 0 there is none.
    #[serde(default = "grass_height")]
    pub grass: f32,
    /// The friction of its colliders. The default is 0.8.
    #[serde(default = "friction")]
    pub friction: f32,
    #[serde(skip)]
    land: LandCache,
}

fn grass_height() -> f32 {
    0.4
}

fn friction() -> f32 {
    0.8
}

impl Terrain {
    /// The least and the greatest length of its longer side.
    pub const SIZES: Range<f32> = 1.0..100_000.0;
    /// The most pixels that a side of a height image may have.
    pub const IMAGE_LIMIT: u32 = 4097;
    /// How far above or below its node anything of it may be.
    pub const HEIGHT_LIMIT: f32 = 20_000.0;

    /// Land with woods and no water.
    pub fn new(source: HeightSource) -> Self {
        let (patches, woods, water, tree_line, snow_line, land) = Default::default();
        Self { source, patches, woods, water, tree_line, snow_line, grass: grass_height(), friction: friction(), land }
    }

    /// An island in a sea, 8 km square with 320 cells a side. North is -Z.
    pub fn region(seed: u64) -> Self {
        Self::sized_region(seed, REGION_SIZE, REGION_CELLS)
    }

    /// The same to another scale, or with other cells.
    pub fn sized_region(seed: u64, size: f32, cells: u32) -> Self {
        Self::new(HeightSource::Region { seed, size, cells }).water(Water::sea())
    }

    /// Land from a picture that is `width` wide, whose black and white are at the ends of `heights`.
    pub fn from_image(image: Texture, width: f32, heights: Range<f32>) -> Self {
        Self::new(HeightSource::Image { image, width, heights: [heights.start, heights.end] })
    }

    /// Adds a patch.
    pub fn patch(mut self, patch: Patch) -> Self {
        self.patches.push(patch);
        self
    }

    /// Sets its trees.
    pub fn woods(self, woods: Woods) -> Self {
        Self { woods, ..self }
    }

    /// Sets its water.
    pub fn water(self, water: impl Into<Option<Water>>) -> Self {
        Self { water: water.into(), ..self }
    }

    /// Sets how tall its grass is.
    pub fn grass(self, grass: f32) -> Self {
        Self { grass, ..self }
    }

    /// The land that it describes. The first call makes that, so call it on another thread to keep the work out of a step.
    ///
    /// # Errors
    ///
    /// A value is impossible, or is past a limit.
    pub fn land(&self) -> Result<Arc<Land>> {
        // Equal terrains share one land, so that one which is read from a file or a recording need not make it again.
        static LANDS: Mutex<Vec<Weak<Land>>> = Mutex::new(Vec::new());
        let lands = || LANDS.lock().unwrap_or_else(PoisonError::into_inner);
        let mut own = self.land.0.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(land) = own.as_ref().filter(|land| land.parameters.is_of(self)) {
            return Ok(land.clone());
        }
        self.check_values()?;
        let known = lands().iter().filter_map(Weak::upgrade).find(|land| land.parameters.is_of(self));
        let land = known.map_or_else(|| Land::new(Parameters::of(self)).map(Arc::new), Ok)?;
        let mut lands = lands();
        lands.retain(|other| other.strong_count() > 0 && other.as_ptr() != Arc::as_ptr(&land));
        lands.push(Arc::downgrade(&land));
        Ok(own.insert(land).clone())
    }

    fn check_values(&self) -> Result<()> {
        self.source.check().and_then(|()| self.woods.check())?;
        patch::check_all(&self.source, &self.patches)?;
        self.water.iter().try_for_each(Water::check)?;
        [self.tree_line, self.snow_line]
            .into_iter()
            .flatten()
            .try_for_each(|it| check_height("its tree line or snow line", it))?;
        require!((0.0..=3.0).contains(&self.grass), "the height of its grass must be from 0 to 3, not {}", self.grass);
        require!(
            self.friction >= 0.0 && self.friction.is_finite(),
            "its friction {} is negative or not finite",
            self.friction
        );
        Ok(())
    }
}

fn attach(world: &mut World, node: NodeId, _: &Terrain) -> Result<()> {
    crate::install_if_absent(world).and_then(|()| remake(world, node))
}

fn remake(world: &mut World, node: NodeId) -> Result<()> {
    colliders::remake(world, node)?;
    if node.is_transient() { Ok(()) } else { crate::weather::refresh(world) }
}

fn replace(world: &mut World, node: NodeId, old: &Terrain) -> Result<()> {
    let Ok(new) = world.get::<Terrain>(node) else { return Ok(()) };
    let is_alike = Parameters::of(old).is_of(new) && old.friction == new.friction;
    if is_alike {
        return Ok(());
    }
    let (old, new) = (old.land()?, new.land()?);
    remake(world, node)?;
    if node.is_transient() { Ok(()) } else { colliders::lift_buried(world, node, [&old, &new]) }
}

impl Component for Terrain {
    const NAME: &str = "Terrain";
    const ON_ATTACH: Option<Hook<Self>> = Some(attach);
    const ON_OPEN: Option<Hook<Self>> = Some(attach);
    const ON_REPLACE: Option<Hook<Self>> = Some(replace);
    const ON_DETACH: Option<Hook<Self>> = Some(|world, node, _| remake(world, node));
    #[cfg(feature = "render")]
    const DRAWN_BY: Option<fourfold::DrawnBy<Self>> = Some(fourfold::gpu::drawn_by::<crate::draw::LandFeature>());

    fn check(&self, _: &World, _: Option<NodeId>) -> Result<()> {
        self.check_values()
    }
}

/// The land that was last asked for. It is no part of a terrain's value.
#[derive(Default)]
struct LandCache(Mutex<Option<Arc<Land>>>);

impl Clone for LandCache {
    fn clone(&self) -> Self {
        Self(Mutex::new(self.0.lock().unwrap_or_else(PoisonError::into_inner).clone()))
    }
}

impl PartialEq for LandCache {
    fn eq(&self, _: &Self) -> bool {
        true
    }
}

impl fmt::Debug for LandCache {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("..")
    }
}
