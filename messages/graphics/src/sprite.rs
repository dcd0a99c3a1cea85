//! Images as nodes: atlases, nine-slice scaling and frame animation.

use std::hash::{Hash, Hasher};
use std::ops::Range;
use std::sync::Arc;

use fourfold_core::{Color, Rect, Result, require, setters};
use fourfold_scene2d::{DrawList2d, Form, ImagePaint, Primitive2d};
use fourfold_texture::{ColorSpace, Texture};
use glam::{Affine2, Vec2, Vec4};
use serde::{Deserialize, Serialize};

use crate::Graphic;

/// A texture that holds many frames. A texture turns into one with a single frame. Clones share it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Atlas {
    texture: Texture,
    frames: Frames,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
enum Frames {
    Grid { columns: u32, rows: u32 },
    Listed(Arc<[Rect]>),
}

impl Atlas {
    /// With frames of one size, row by row from the top left.
    pub const fn grid(texture: Texture, columns: u32, rows: u32) -> Self {
        Self { texture, frames: Frames::Grid { columns, rows } }
    }

    /// With these frames, in pixels from the texture's top left corner.
    pub fn new(texture: Texture, frames: impl IntoIterator<Item = Rect>) -> Self {
        Self { texture, frames: Frames::Listed(frames.into_iter().collect()) }
    }

    /// Its texture.
    pub const fn texture(&self) -> &Texture {
        &self.texture
    }

    /// The pixels of a frame, if it has that one.
    pub fn frame(&self, index: u32) -> Option<Rect> {
        match self.frames {
            Frames::Listed(ref frames) => frames.get(index as usize).copied(),
            Frames::Grid { columns, rows } => {
                let row = index.checked_div(columns).filter(|&row| row < rows)?;
                let cell = self.texture.size().as_vec2() / Vec2::new(columns as f32, rows as f32);
                Some(Rect::new((index % columns) as f32 * cell.x, row as f32 * cell.y, cell.x, cell.y))
            }
        }
    }
}

impl From<Texture> for Atlas {
    fn from(texture: Texture) -> Self {
        Self::grid(texture, 1, 1)
    }
}

/// A component that draws an image in its node's XY plane, from both sides. Add a `Space` to make it a billboard.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
#[must_use]
pub struct Sprite {
    /// Where its image comes from.
    pub atlas: Atlas,
    /// Which frame of that it shows.
    pub frame: u32,
    /// Its width and height, or `None` for a unit to each pixel.
    pub size: Option<Vec2>,
    /// The point of it that is at the node's origin, from (0, 0) at the top left to (1, 1). The default is the middle.
    pub anchor: Vec2,
    /// What its colours are multiplied by.
    pub tint: Color,
    /// Whether it is mirrored from left to right, and from top to bottom.
    pub flip: [bool; 2],
    /// The pixels at its left, top, right and bottom that do not stretch.
    pub borders: [f32; 4],
    /// The size of one of those pixels.
    pub border_scale: f32,
    /// Its normals, laid out as its atlas's texture is, with green pointing up the image. With them the scene's lights and shadows fall
    /// on it, as on a matt surface. Without, it shows its colours as they are.
    #[serde(default)]
    pub normal_map: Option<Texture>,
}

impl Sprite {
    /// The whole of a texture, or the first frame of an atlas.
    pub fn new(atlas: impl Into<Atlas>) -> Self {
        Self {
            atlas: atlas.into(),
            frame: 0,
            size: None,
            anchor: Vec2::splat(0.5),
            tint: Color::WHITE,
            flip: [false; 2],
            borders: [0.0; 4],
            border_scale: 1.0,
            normal_map: None,
        }
    }

    setters! {
        /// Sets which frame of its atlas it shows.
        frame: u32;
        /// Sets what its colours are multiplied by.
        tint: Color;
        /// Has it lit, with these normals.
        normal_map: Texture => Some;
    }

    /// Sets its width and height.
    pub fn size(self, width: f32, height: f32) -> Self {
        Self { size: Some(Vec2::new(width, height)), ..self }
    }

    /// Sets the point of it that is at the node's origin, from (0, 0) at the top left to (1, 1).
    pub fn anchor(self, x: f32, y: f32) -> Self {
        Self { anchor: Vec2::new(x, y), ..self }
    }

    /// Sets whether it is mirrored from left to right, and from top to bottom.
    pub fn flip(self, x: bool, y: bool) -> Self {
        Self { flip: [x, y], ..self }
    }

    /// Keeps this many pixels at its left, top, right and bottom from stretching, and draws each of them at a size.
    /// Borders that do not fit shrink together.
    pub fn nine_slice(self, borders: [f32; 4], border_scale: f32) -> Self {
        Self { borders, border_scale, ..self }
    }

    /// Hashes the bits of its numbers, and the address of its list of frames.
    #[doc(hidden)]
    pub fn hash_bits(&self, hasher: &mut impl Hasher) {
        let places = Vec4::from((self.size.unwrap_or_default(), self.anchor));
        let numbers = [places, self.tint.into(), self.borders.into(), Vec4::splat(self.border_scale)];
        numbers.iter().flat_map(Vec4::to_array).for_each(|number| hasher.write_u32(number.to_bits()));
        let frames = if let Frames::Listed(frames) = &self.atlas.frames { Some(frames.as_ptr()) } else { None };
        (&self.atlas.texture, &self.normal_map, frames, self.frame).hash(hasher);
    }
}

impl Graphic for Sprite {
    fn check(&self) -> Result<()> {
        let frame = self.atlas.frame(self.frame);
        let whole = Rect { min: Vec2::ZERO, max: self.atlas.texture.size().as_vec2() }.grown(0.01);
        let [left, top, right, bottom] = self.borders;
        require!(frame.is_some(), "the sprite's atlas has no frame {}", self.frame);
        let Rect { min, max } = frame.unwrap_or_default();
        require!(
            whole.contains(min) && whole.contains(max) && min.cmplt(max).all(),
            "the sprite's frame from {min} to {max} is empty, or is not within its texture"
        );
        require!(
            self.borders.iter().all(|border| *border >= 0.0)
                && Vec2::new(left + right, top + bottom).cmplt(max - min).all(),
            "the sprite's borders {:?} are negative, or leave nothing of its frame to stretch",
            self.borders
        );
        let size = self.size.unwrap_or(Vec2::ONE).extend(self.border_scale);
        require!(size.is_finite() && size.min_element() >= 0.0, "the sprite's size is negative or not finite");
        let size = self.atlas.texture.size();
        require!(
            self.normal_map.iter().all(|it| it.size() == size),
            "the sprite's normal map is not {size}, as its texture is"
        );
        require!(self.anchor.is_finite(), "the sprite's anchor {} is not finite", self.anchor);
        require!(self.tint.is_valid(), "the sprite's tint is negative or not finite");
        Ok(())
    }

    fn art(&self) -> DrawList2d {
        let frame = self.atlas.frame(self.frame).unwrap_or_default();
        let (size, [left, top, right, bottom]) = (self.size.unwrap_or(frame.size()), self.borders);
        let (near, far) = (Vec2::new(left, top), Vec2::new(right, bottom));
        let scale = (size / (near + far)).min_element().min(self.border_scale);
        // The lines that cut it into three each way, with +Y down: in its frame, and about its middle.
        let sources = [frame.min, frame.min + near, frame.max - far, frame.max];
        let places = [Vec2::ZERO, near * scale, size - far * scale, size].map(|place| place - size / 2.0);
        let mirror = Vec2::from(self.flip.map(|flipped| if flipped { -1.0 } else { 1.0 }));
        let transform = Affine2::from_scale(Vec2::new(1.0, -1.0))
            * Affine2::from_scale_angle_translation(mirror, 0.0, (0.5 - self.anchor) * size);
        let slice = |index: usize| {
            let [source, place] = [sources, places].map(|lines| {
                let corner = |step: usize| Vec2::new(lines[index % 3 + step].x, lines[index / 3 + step].y);
                Rect { min: corner(0), max: corner(1) }
            });
            let stretch = Some(place.size() / source.size()).filter(|it| it.is_finite() && it.min_element() > 0.0)?;
            let pixels = Affine2::from_scale_angle_translation(stretch, 0.0, place.min - source.min * stretch);
            let mut image = ImagePaint::new(self.atlas.texture.clone(), place).transform(pixels).region(source);
            image.normals = self.normal_map.clone().map(|normals| normals.color_space(ColorSpace::Linear));
            Some(Primitive2d { transform, upright: true, ..Primitive2d::new(Form::Tile(place), image.tint(self.tint)) })
        };
        (0..9).filter_map(slice).collect()
    }

    fn color_mut(&mut self) -> Option<&mut Color> {
        Some(&mut self.tint)
    }
}

/// A component that runs its node's [`Sprite`] through frames of its atlas, in simulated time.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
#[must_use]
pub struct Flipbook {
    /// The frames. Any that the atlas lacks leave the sprite as it is.
    pub frames: Range<u32>,
    /// Frames in a second.
    pub rate: f32,
    /// Whether it starts again. Otherwise it stays on its last frame.
    pub looping: bool,
    /// How many frames it has played.
    pub position: f64,
}

impl Flipbook {
    /// Loops through frames, at so many a second.
    pub const fn new(frames: Range<u32>, rate: f32) -> Self {
        Self { frames, rate, looping: true, position: 0.0 }
    }

    /// Has it stay on its last frame.
    pub fn once(self) -> Self {
        Self { looping: false, ..self }
    }

    /// Whether it does not loop, and its last frame has had its time.
    pub fn is_finished(&self) -> bool {
        !self.looping && self.position >= self.frames.len() as f64
    }

    /// The frame that it is at.
    pub fn frame(&self) -> u32 {
        // Steps that add up to a whole frame may fall short of it by a rounding.
        let (played, count) = ((self.position + 1e-6) as u64, self.frames.len().max(1) as u64);
        self.frames.start + if self.looping { played % count } else { played.min(count - 1) } as u32
    }

    #[doc(hidden)]
    pub fn check(&self) -> Result<()> {
        require!(!self.frames.is_empty(), "the flipbook's frames {:?} are none", self.frames);
        for number in [self.rate.into(), self.position] {
            require!(number >= 0.0 && number.is_finite(), "the flipbook's rate or position is negative or not finite");
        }
        Ok(())
    }
}
