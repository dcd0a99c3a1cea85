//! The pixels of a group, while it is being drawn.

use filtra::cpu::{BufferPool, PixmapMut};
use filtra::types::{
    Blend, BlendMode, ColorInterpolation, Composite, CompositeOperator, Filter, Input, Node, Primitive,
};
use fourfold_core::{Rect, Size};
use fourfold_scene2d::{Form, GroupBlend, ImagePaint, Primitive2d};
use fourfold_texture::{Texture, Wrap};
use glam::{Affine2, IVec2, Vec2, Vec3};

use crate::light::LUMA;

/// Beyond this, an `f32` cannot tell one pixel from the next.
const REACH: f32 = (1 << 24) as f32;

pub(super) struct Layer {
    /// From the group's space to a grid of pixels, of which the layer has a part.
    pub(super) to_pixels: Affine2,
    pub(super) corner: IVec2,
    pub(super) size: Size,
    /// In sRGB, multiplied by their alpha.
    pub(super) pixels: Vec<[u8; 4]>,
}

fn blend_mode(mode: GroupBlend) -> BlendMode {
    match mode {
        GroupBlend::Multiply => BlendMode::Multiply,
        GroupBlend::Screen => BlendMode::Screen,
        GroupBlend::Overlay => BlendMode::Overlay,
        GroupBlend::Darken => BlendMode::Darken,
        GroupBlend::Lighten => BlendMode::Lighten,
        GroupBlend::ColorDodge => BlendMode::ColorDodge,
        GroupBlend::ColorBurn => BlendMode::ColorBurn,
        GroupBlend::HardLight => BlendMode::HardLight,
        GroupBlend::SoftLight => BlendMode::SoftLight,
        GroupBlend::Difference => BlendMode::Difference,
        GroupBlend::Exclusion => BlendMode::Exclusion,
        GroupBlend::Hue => BlendMode::Hue,
        GroupBlend::Saturation => BlendMode::Saturation,
        GroupBlend::Color => BlendMode::Color,
        GroupBlend::Luminosity => BlendMode::Luminosity,
        _ => BlendMode::Normal,
    }
}

impl Layer {
    /// A clear one with the pixels that an area touches, if it touches any.
    pub(super) fn new(to_pixels: Affine2, Rect { min, max }: Rect) -> Option<Self> {
        let (min, max) = ((min + 1e-3).floor(), (max - 1e-3).ceil());
        let size = (max - min).as_uvec2();
        let is_sound = size.min_element() > 0 && min.abs().max(max.abs()).max_element() < REACH;
        let pixels = || vec![[0; 4]; size.x as usize * size.y as usize];
        is_sound.then(|| Self { to_pixels, corner: min.as_ivec2(), size: Size::new(size.x, size.y), pixels: pixels() })
    }

    pub(super) fn area(&self) -> Rect {
        Rect { min: self.corner.as_vec2(), max: self.corner.as_vec2() + self.size.as_vec2() }
    }

    /// A clear one with those of its pixels that an area touches.
    pub(super) fn clear_part(&self, Rect { min, max }: Rect) -> Option<Self> {
        Self::new(self.to_pixels, Rect { min: min.max(self.area().min), max: max.min(self.area().max) })
    }

    pub(super) fn clip_from_group(&self) -> Affine2 {
        let from_middle = Affine2 { translation: self.to_pixels.translation - self.area().center(), ..self.to_pixels };
        Affine2::from_scale(Vec2::new(2.0, -2.0) / self.size.as_vec2()) * from_middle
    }

    /// Its rows, as far as a part of it has them.
    fn rows_under(&mut self, part: &Self) -> impl Iterator<Item = &mut [[u8; 4]]> + use<'_> {
        let (start, Size { width, height }) = ((part.corner - self.corner).as_uvec2(), part.size);
        let rows = self.pixels.chunks_mut(self.size.width as usize).skip(start.y as usize).take(height as usize);
        rows.map(move |row| &mut row[start.x as usize..][..width as usize])
    }

    /// Puts a part over it.
    pub(super) fn blend(&mut self, part: &Self, mode: GroupBlend) {
        let (Size { width, height }, mut under) = (part.size, Vec::with_capacity(part.pixels.len()));
        self.rows_under(part).for_each(|row| under.extend_from_slice(row));
        let mut filter = Filter::new(filtra::types::Rect::new(0.0, 0.0, width as f32, height as f32));
        let in_srgb = |node| Node { color_interpolation: ColorInterpolation::Srgb, ..node };
        let over = filter.push(in_srgb(Node::new(Primitive::Image(()), [])));
        let joining = match mode {
            GroupBlend::PlusLighter => Primitive::Composite(Composite { operator: CompositeOperator::Lighter }),
            mode => Primitive::Blend(Blend { mode: blend_mode(mode), no_composite: false }),
        };
        filter.push(in_srgb(Node::new(joining, [over, Input::SourceGraphic])));
        let (target, same) =
            (PixmapMut::from_data(under.as_flattened_mut(), width, height), filtra::Transform::new(1.0, 1.0, 0.0, 0.0));
        filtra::apply(&filter, target, &mut BufferPool::new(0), same, |(), _, _, image| {
            image.copy_from_slice(part.pixels.as_flattened())
        });
        self.rows_under(part).zip(under.chunks(width as usize)).for_each(|(row, blended)| row.copy_from_slice(blended));
    }

    /// The mask has the same pixels.
    pub(super) fn mask(&mut self, mask: &Self, by_luminance: bool) {
        for (pixel, &[r, g, b, a]) in self.pixels.iter_mut().zip(&mask.pixels) {
            let share = if by_luminance { Vec3::from([r, g, b].map(f32::from)).dot(LUMA) } else { a.into() } / 255.0;
            *pixel = pixel.map(|part| (f32::from(part) * share + 0.5) as u8);
        }
    }

    /// Its part within an area, as a primitive in the group's space. With `is_exact`, each texel is a pixel of what it is drawn on.
    pub(super) fn into_primitive(mut self, area: Rect, is_exact: bool) -> Option<Primitive2d> {
        let mut part = self.clear_part(area)?;
        let mut pixels = std::mem::take(&mut part.pixels);
        for (straight, &mut [r, g, b, a]) in
            pixels.iter_mut().zip(self.rows_under(&part).flatten()).filter(|(_, it)| it[3] > 0)
        {
            let [r, g, b] = [r, g, b].map(|part| (f32::from(part) * (255.0 / f32::from(a)) + 0.5) as u8);
            *straight = [r, g, b, a];
        }
        let texture = Texture::from_rgba(part.size, pixels.into_flattened()).ok()?.wrap(Wrap::Clamp, Wrap::Clamp);
        let filter = if is_exact { fourfold_texture::Filter::Nearest } else { fourfold_texture::Filter::Linear };
        let (whole, paint) = (
            Rect { min: Vec2::ZERO, max: part.size.as_vec2() },
            ImagePaint::new(texture.filter(filter), Rect::default()),
        );
        let to_group =
            self.to_pixels.as_daffine2().inverse() * glam::DAffine2::from_translation(part.corner.as_dvec2());
        Some(Primitive2d::new(Form::Tile(whole), paint.transform(Affine2::IDENTITY)).under(to_group.as_affine2()))
    }
}
