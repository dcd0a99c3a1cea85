//! A primitive as the GPU reads it. `primitives.wgsl` declares the same struct and flags.

use bytemuck::{Pod, Zeroable};
use fourfold_core::{Color, Layers, Rect};
use fourfold_scene2d::{Form, ImagePaint, Outline, Paint, Primitive2d, ShaderPaint};
use glam::{Affine2, Mat2, Vec2, Vec4};

use super::resources::{Acquired, is_frame};
use crate::PrimitiveStyle;

/// Otherwise a mask is named by its first primitive, which follows its header.
pub(super) const NO_MASK: u32 = 0;

const ROUNDED: u32 = 1;
const OUTLINED: u32 = 1 << 1;
const EVEN_ODD: u32 = 1 << 2;
const TRIMMED: u32 = 1 << 3;
const TRIM_EVEN_ODD: u32 = 1 << 4;
const TRIM_OUTSIDE: u32 = 1 << 5;
const GLYPH: u32 = 1 << 6;
const LINE: u32 = 1 << 7;
const DOTS: u32 = 1 << 8;
const GRADIENT: u32 = 1 << 9;
const IMAGE: u32 = 1 << 10;
const REGION: u32 = 1 << 11;
/// It is turned over if the camera's +Y is down.
const UPRIGHT: u32 = 1 << 12;
const BY_LUMINANCE: u32 = 1 << 13;
/// Its region is a part of its image, such as a frame of an atlas.
const FRAME: u32 = 1 << 14;
/// Its outline has a hull.
const HULL: u32 = 1 << 15;
/// It is a sprite with a normal map, whose number is in `trim`. Its layers are in `slot` and `outline`.
const LIT: u32 = 1 << 16;
/// A graph paints it. Its `region` has the first word of its uniforms, and the graph's number.
const GRAPH: u32 = 1 << 17;
/// That graph samples the image in `ink`.
const GRAPH_IMAGE: u32 = 1 << 18;
/// From here up, an instance says which part of its primitive it is, or with zero that it is all of it.
const PART_SHIFT: u32 = 26;
/// From here up, the flags of a frame are its texture's anisotropy.
const ANISOTROPY_SHIFT: u32 = 24;

/// A mask's header is one of these too, whose `trim` is the primitive after its last.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub struct GpuPrimitive {
    /// From the form's coordinates to the node's.
    linear: [f32; 4],
    shift: Vec2,
    /// In a mask's header, the slot of its node. In a mask's primitive, the box of its subtree. What is drawn gets its slot from its
    /// instance.
    slot: u32,
    /// The innermost mask that it is under. In a mask's primitive, the first primitive after its subtree.
    mask: u32,
    bounds: [f32; 4],
    color: [f32; 4],
    flags: u32,
    outline: u32,
    /// Or the bits of a rounded rectangle's blur, or how many segments or dots a point list has.
    trim: u32,
    /// A gradient's first word, or an image's number.
    ink: u32,
    /// From the form's coordinates to the gradient's, or to shares of the image.
    ink_linear: [f32; 4],
    ink_shift: Vec2,
    /// Or half a point list's width.
    radius: f32,
    band: f32,
    /// The shares of the image that may be read.
    region: [f32; 4],
}

fn corners(Rect { min, max }: Rect) -> [f32; 4] {
    [min.x, min.y, max.x, max.y]
}

fn flag(flag: u32, on: bool) -> u32 {
    if on { flag } else { 0 }
}

impl GpuPrimitive {
    pub(super) fn of_mask(slot: u32, outer: u32, end: u32, bounds: Rect, by_luminance: bool) -> Self {
        let flags = flag(BY_LUMINANCE, by_luminance);
        Self {
            linear: Mat2::IDENTITY.to_cols_array(),
            slot,
            mask: outer,
            bounds: corners(bounds),
            flags,
            trim: end,
            ..Self::zeroed()
        }
    }

    pub(super) fn new(
        primitive: &Primitive2d,
        acquired: &Acquired,
        mask: u32,
        color: Vec4,
        (y_down, layers): (Option<bool>, Layers),
    ) -> Self {
        let ([outline, trim, ink], [image, normals]) = (acquired.words, acquired.images);
        let ink = image.unwrap_or(ink);
        let Affine2 { matrix2, translation: shift } = primitive.placement(y_down.unwrap_or(false));
        let (linear, bounds, color) = (matrix2.to_cols_array(), corners(primitive.form.bounds()), color.to_array());
        let mut it = Self { linear, shift, mask, bounds, color, outline, trim, ink, ..Self::zeroed() };
        it.flags = flag(UPRIGHT, primitive.upright && y_down.is_none())
            | it.shape(&primitive.form)
            | it.paint(primitive, acquired);
        if let Some(normals) = normals {
            [it.slot, it.outline] = bytemuck::cast(layers.bits());
            (it.trim, it.flags) = (normals, it.flags | LIT);
        }
        it
    }

    fn shape(&mut self, form: &Form) -> u32 {
        let outlined = |outline: &Outline| OUTLINED | flag(HULL, outline.has_hull());
        match *form {
            Form::Tile(_) => 0,
            Form::Rounded { rect, radius, band, blur } => {
                (self.radius, self.band, self.trim) =
                    (radius.min(rect.size().min_element() / 2.0), band, blur.to_bits());
                ROUNDED
            }
            Form::Region(ref region) => outlined(&region.outline) | flag(EVEN_ODD, region.even_odd),
            Form::Trimmed { ref region, ref by, inside } => {
                let trim = TRIMMED | flag(TRIM_EVEN_ODD, by.even_odd) | flag(TRIM_OUTSIDE, !inside);
                outlined(&region.outline) | flag(EVEN_ODD, region.even_odd) | trim
            }
            Form::Glyph(ref outline) => outlined(outline) | GLYPH,
            Form::PointList { ref strand, width, joined } => {
                (self.radius, self.trim) = (width / 2.0, strand.words().len() as u32 - u32::from(joined));
                if joined { LINE } else { DOTS }
            }
        }
    }

    fn paint(&mut self, primitive: &Primitive2d, acquired: &Acquired) -> u32 {
        let (ink, flags) = match &primitive.paint {
            Paint::Gradient(gradient) => (gradient.transform.inverse(), GRADIENT),
            Paint::Image(image) => self.image_paint(acquired.packed.as_ref().unwrap_or(image)),
            Paint::Shader(_) => {
                self.region = [acquired.words[2] as f32, acquired.graph as f32, 0.0, 0.0];
                (
                    ShaderPaint::uv_from_form(primitive.form.bounds()),
                    GRAPH | flag(GRAPH_IMAGE, acquired.images[0].is_some()),
                )
            }
            _ => return 0,
        };
        (self.ink_linear, self.ink_shift) = (ink.matrix2.to_cols_array(), ink.translation);
        flags
    }

    fn image_paint(&mut self, image: &ImagePaint) -> (Affine2, u32) {
        let shares = Affine2::from_mat2(Mat2::from_diagonal(image.texture.size().as_vec2().recip()));
        // Half a pixel in, so that filtering reads nothing of the frames around it.
        self.region = corners(image.region.unwrap_or_default().grown(-0.5).transformed(shares));
        let taps = u32::from(image.texture.sampling().taps());
        let flags = flag(REGION, image.region.is_some()) | flag(FRAME | taps << ANISOTROPY_SHIFT, is_frame(image));
        (shares * image.transform.inverse(), IMAGE | flags)
    }

    pub(super) fn images(&self) -> [Option<u32>; 2] {
        [(self.flags & (IMAGE | GRAPH_IMAGE) != 0).then_some(self.ink), (self.flags & LIT != 0).then_some(self.trim)]
    }

    /// What it needs of a pipeline, its masks and its images' places aside.
    pub(super) fn style(&self) -> PrimitiveStyle {
        let has = |flags| self.flags & flags != 0;
        PrimitiveStyle {
            // The sprites' shader takes every quad to have an image.
            shaped: has(ROUNDED | OUTLINED) || !has(IMAGE),
            outlined: has(OUTLINED),
            graded: has(GRADIENT),
            textured: has(IMAGE),
            framed: has(FRAME),
            ..PrimitiveStyle::default()
        }
    }

    /// Whether it needs multisampling, for edges that it does not smooth itself, or a depth buffer.
    pub(super) fn needs_msaa(&self) -> bool {
        self.flags & (ROUNDED | OUTLINED) == 0
    }

    /// Whether a mask that has only this lets through all of a rectangle, and nothing else.
    pub(super) fn is_window(&self) -> bool {
        (self.flags, self.radius, self.band, self.trim, self.color) == (ROUNDED, 0.0, 0.0, 0, [1.0; 4])
    }

    /// For a mask's header, the slot of its node and the mask that it is under.
    pub(super) fn slot_and_outer(&self) -> (u32, u32) {
        (self.slot, self.mask)
    }

    pub(super) fn is_by_luminance(&self) -> bool {
        self.flags & BY_LUMINANCE != 0
    }

    pub(super) fn color(&self) -> Color {
        self.color.into()
    }

    /// The number of an instance's primitive, unless the instance is a part other than the first.
    pub(super) fn number_of(item: u32) -> Option<u32> {
        (item >> PART_SHIFT <= 1).then_some(item & ((1 << PART_SHIFT) - 1))
    }

    /// For a mask's header, the number after that of its last primitive.
    pub(super) fn end_of_mask(&self) -> u32 {
        self.trim
    }

    pub(super) fn set_subtree(&mut self, bounds: [u8; 4], after: u32) {
        (self.slot, self.mask) = (u32::from_le_bytes(bounds), after);
    }

    /// Its corners in turn, in the space of its node.
    pub(super) fn quad(&self) -> [Vec2; 4] {
        let ([left, low, right, high], linear) = (self.bounds, Mat2::from_cols_array(&self.linear));
        [[left, low], [right, low], [right, high], [left, high]].map(|it| linear * Vec2::from(it) + self.shift)
    }

    /// A box that holds it whichever way is up, unless it has no area.
    pub(super) fn bounds_on_node(&self) -> Option<Rect> {
        let up = Vec2::new(1.0, if self.flags & UPRIGHT == 0 { 1.0 } else { -1.0 });
        let has_area = Mat2::from_cols_array(&self.linear).determinant() != 0.0;
        Rect::enclosing(self.quad().into_iter().flat_map(|corner| [corner, corner * up]))
            .filter(|it| has_area && it.is_valid())
    }

    /// What its instances add to its number. One that is at least `side` each way in its node's space, and mostly empty, is drawn
    /// as several quads that leave out what is empty.
    pub(crate) fn parts(&self, side: f32) -> impl ExactSizeIterator<Item = u32> + use<> {
        let [a, b, c, _] = self.quad();
        let count = match self.flags {
            _ if a.distance(b).min(b.distance(c)) < side => 0,
            flags if flags & HULL != 0 => 2 * Outline::HULL_SLABS as u32,
            flags if flags & ROUNDED != 0 && self.band > 0.0 && self.trim == 0 => 4,
            _ => 0,
        };
        (count.min(1)..count + 1).map(|part| part << PART_SHIFT)
    }

    pub(super) fn is_strand(&self) -> bool {
        self.flags & (LINE | DOTS) != 0
    }

    /// Whether it needs a pipeline that ordinary primitives cannot share.
    pub(super) fn is_drawn_singly(&self) -> bool {
        self.flags & (LINE | DOTS | LIT | GRAPH) != 0
    }

    /// The style that draws it, given that of its node's other primitives, and how many vertices it has.
    pub(crate) fn drawn_as(&self, style: PrimitiveStyle) -> (PrimitiveStyle, u32) {
        let solid = self.flags & DOTS != 0 && style.tested;
        if self.is_strand() {
            (PrimitiveStyle { strand: true, solid, ..style }, 6 * self.trim)
        } else {
            let graph = (self.flags & GRAPH != 0).then_some(self.region[1] as u32);
            (PrimitiveStyle { lit: self.flags & LIT != 0, graph, ..style }, 6)
        }
    }
}
