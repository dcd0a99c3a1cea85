//! Patches, and the cells that each takes up.

use std::ops::Range;

use fourfold::glam::{UVec2, Vec2};
use fourfold::{Result, Texture};
use serde::{Deserialize, Serialize};

use super::{HeightSource, check_height, check_image};
use crate::land::{Footprint, region};

/// What a patch makes of the ground.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub enum PatchShape {
    /// A smooth surface through the terrain's own heights.
    #[default]
    Smooth,
    /// Level ground at this height, on which no tree stands.
    Level(f32),
    /// Heights from a picture that is stretched over it, such as a survey. Its top row is at -Z.
    Image {
        /// The picture.
        image: Texture,
        /// The heights of black and of white.
        heights: [f32; 2],
    },
}

/// A rectangle of a [`Terrain`](crate::Terrain) that has finer cells. Outside it, it blends into the ground that was there.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
#[must_use]
pub struct Patch {
    /// Its middle, in X and Z.
    pub middle: Vec2,
    /// Its size in X and Z.
    pub size: Vec2,
    /// The longest side that its cells may have. The terrain's cell is halved until it is no longer. With `None` that is 2.5, or for a
    /// picture as little as half a pixel.
    #[serde(default)]
    pub cell: Option<f32>,
    /// What it makes of the ground.
    #[serde(default)]
    pub shape: PatchShape,
    /// About how high the bumps are that it adds to that. The default is 0.
    #[serde(default)]
    pub roughness: f32,
    /// The width of the band round it in which it blends. With `None` that is one of the terrain's cells.
    #[serde(default)]
    pub blend: Option<f32>,
}

impl Patch {
    /// The most patches that a terrain may have.
    pub const LIMIT: usize = 15;
    /// The most heights that they may have in all.
    pub const SAMPLE_LIMIT: u64 = 4_000_000;
    /// Into how many parts a patch may cut a side of the terrain's cell.
    pub const SPLIT_LIMIT: u32 = 256;

    /// One that smooths a rectangle, given by its middle and its size in X and Z.
    pub fn new(middle: Vec2, size: Vec2) -> Self {
        Self { middle, size, cell: None, shape: PatchShape::Smooth, roughness: 0.0, blend: None }
    }

    /// Sets the longest side that its cells may have.
    pub fn cell(self, cell: f32) -> Self {
        Self { cell: Some(cell), ..self }
    }

    /// Makes it level, at a height.
    pub fn level(self, height: f32) -> Self {
        Self { shape: PatchShape::Level(height), ..self }
    }

    /// Gives it the heights of a picture, whose black and white are at the ends of `heights`.
    pub fn image(self, image: Texture, heights: Range<f32>) -> Self {
        Self { shape: PatchShape::Image { image, heights: [heights.start, heights.end] }, ..self }
    }

    /// Sets about how high its bumps are.
    pub fn roughness(self, roughness: f32) -> Self {
        Self { roughness, ..self }
    }

    /// Sets the width of the band in which it blends.
    pub fn blend(self, width: f32) -> Self {
        Self { blend: Some(width), ..self }
    }

    /// Into how many parts it cuts a side of the terrain's cell.
    pub(crate) fn split(&self, base: f32) -> u32 {
        let usual = match &self.shape {
            PatchShape::Image { image, .. } => {
                let pixels = Vec2::new(image.size().width as f32, image.size().height as f32);
                // Its corners do not fall on the pixels, so it takes two for each while they fit well within the limit.
                let least = (self.size.element_product() / (Self::SAMPLE_LIMIT / 8) as f32).sqrt();
                ((self.size / (pixels - 1.0)).min_element() / 2.0).max(least).min(2.5)
            }
            _ => 2.5,
        };
        ((base / self.cell.unwrap_or(usual)).ceil() as u32).clamp(1, Self::SPLIT_LIMIT).next_power_of_two()
    }

    fn check(&self, (cells, cell): (UVec2, f32)) -> Result<()> {
        let (&Self { middle, size, roughness, .. }, half) = (self, cells.as_vec2() * cell / 2.0);
        require!(size.is_finite() && size.min_element() > 0.0, "its size {size} must be positive and finite");
        require!(
            middle.is_finite() && (middle.abs() + size / 2.0).cmple(half * 1.000_001).all(),
            "with its middle at {middle} and a size of {size}, it is not within the terrain, which reaches {half} each way"
        );
        let finest = cell / Self::SPLIT_LIMIT as f32;
        require!(
            self.cell.is_none_or(|it| it >= finest),
            "its cell {} is under {finest}, the terrain's over {}",
            self.cell.unwrap_or_default(),
            Self::SPLIT_LIMIT
        );
        require!((0.0..=100.0).contains(&roughness), "its roughness must be from 0 to 100, not {roughness}");
        require!(
            self.blend.is_none_or(|it| it > 0.0 && it.is_finite()),
            "the width of its blend must be positive and finite"
        );
        match &self.shape {
            PatchShape::Smooth => Ok(()),
            &PatchShape::Level(height) => check_height("it", height),
            PatchShape::Image { image, heights } => check_image(image, *heights),
        }
    }
}

pub(super) fn check_all(source: &HeightSource, patches: &[Patch]) -> Result<()> {
    require!(patches.len() <= Patch::LIMIT, "{} patches are over the limit of {}", patches.len(), Patch::LIMIT);
    for (index, patch) in patches.iter().enumerate() {
        patch.check(source.grid()).map_err(|error| error.context(format_args!("patch {index}")))?;
    }
    let all: Vec<_> = region::beach_patch(source).into_iter().chain(patches.iter().cloned()).collect();
    let samples: u64 = Footprint::of_all(source.grid(), &all)
        .iter()
        .map(|it| u64::from(it.samples().x) * u64::from(it.samples().y))
        .sum();
    require!(
        samples <= Patch::SAMPLE_LIMIT,
        "the patches have {samples} heights, which is over the limit of {}. Make them smaller, or their cells larger",
        Patch::SAMPLE_LIMIT
    );
    Ok(())
}
