//! 2D content that is drawn as one picture.

use std::sync::Arc;

use filtra_types::{ColorInterpolation, GaussianBlur, Input, Node, Primitive};
use fourfold_core::{Color, Rect, Result, require, setters};
use glam::Vec2;
use serde::{Deserialize, Serialize};

/// An SVG filter. Each of its images is the child that has [`GroupRole::FilterImage`] with that number.
pub type FilterGraph = filtra_types::Filter<u32>;

const PRIMITIVE_LIMIT: usize = 256;
const KERNEL_LIMIT: u32 = 1024;
const OCTAVE_LIMIT: i32 = 16;
/// How many standard deviations a blur reaches.
const SPREAD: f32 = 3.0;

/// How a group's colours join those under it. They are CSS's blend modes.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[non_exhaustive]
#[allow(missing_docs)]
pub enum GroupBlend {
    #[default]
    Normal,
    Multiply,
    Screen,
    Overlay,
    Darken,
    Lighten,
    ColorDodge,
    ColorBurn,
    HardLight,
    SoftLight,
    Difference,
    Exclusion,
    Hue,
    Saturation,
    Color,
    Luminosity,
    PlusLighter,
}

/// What a group is to the group that holds it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub enum GroupRole {
    #[default]
    Content,
    /// It is not seen, and lets through as much of what is under it as its alpha says, or its brightness too.
    AlphaMask,
    LuminanceMask,
    /// It is not seen, and a filter reads it.
    FilterImage(u32),
}

/// A shadow of a group's outline.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct DropShadow {
    /// How far it is moved, along the node's axes. Among widgets, +Y is down.
    pub offset: Vec2,
    /// The standard deviation of its blur, in the node's units.
    pub blur: f32,
    /// Its colour, where the group is opaque.
    pub color: Color,
}

/// A component that draws the 2D content and the widgets of its node, and of all below it, as one picture.
///
/// The node's opacity then fades that picture, so its parts do not show through each other, and it can be blurred and can cast a
/// shadow. The picture lies in the node's XY plane, and is seen where the node's own layers are. It is drawn on the CPU at the size
/// at which it is seen, and is kept until its content or that size changes. Meshes are not part of it.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
#[must_use]
pub struct Group2d {
    /// The standard deviation of its blur, in the node's units.
    pub blur: f32,
    /// Its shadow.
    pub shadow: Option<DropShadow>,
    /// How it joins what is under it in the nearest group above it. With no such group, nothing counts as under it.
    pub blend_mode: GroupBlend,
    #[doc(hidden)]
    pub role: GroupRole,
    filters: Arc<[FilterGraph]>,
}

fn region_of(filter: &FilterGraph) -> Rect {
    Rect::new(filter.region.x, filter.region.y, filter.region.width, filter.region.height)
}

/// How far from a pixel a primitive reads.
fn reach_of(primitive: &Primitive<u32>) -> f32 {
    match primitive {
        Primitive::GaussianBlur(blur) => SPREAD * blur.std_dev_x.max(blur.std_dev_y),
        Primitive::DropShadow(it) => SPREAD * it.std_dev_x.max(it.std_dev_y) + it.dx.abs().max(it.dy.abs()),
        Primitive::Offset(offset) => offset.dx.abs().max(offset.dy.abs()),
        Primitive::Morphology(it) => it.radius_x.max(it.radius_y),
        Primitive::DisplacementMap(it) => it.scale.abs(),
        Primitive::Tile(_) | Primitive::ConvolveMatrix(_) => f32::MAX,
        _ => 0.0,
    }
}

impl Group2d {
    /// One with no effect.
    pub fn new() -> Self {
        Self::default()
    }

    setters! {
        /// Sets how much it is blurred.
        blur: f32;
        /// Sets how it joins what is under it in the nearest group above it.
        blend_mode: GroupBlend;
    }

    /// Gives it a shadow.
    pub fn shadow(self, offset: Vec2, blur: f32, color: Color) -> Self {
        Self { shadow: Some(DropShadow { offset, blur, color }), ..self }
    }

    #[doc(hidden)]
    pub fn with_svg_filters(self, filters: Vec<FilterGraph>) -> Self {
        Self { filters: filters.into(), ..self }
    }

    #[doc(hidden)]
    pub fn svg_filters(&self) -> &[FilterGraph] {
        &self.filters
    }

    #[doc(hidden)]
    pub fn is_filtered(&self) -> bool {
        !self.filters.is_empty() || self.blur > 0.0 || self.shadow.is_some()
    }

    /// Its blur and its shadow.
    fn own_primitives(&self) -> impl Iterator<Item = Primitive<u32>> {
        let blur = GaussianBlur { std_dev_x: self.blur, std_dev_y: self.blur, ..GaussianBlur::default() };
        let shadow = self.shadow.map(|DropShadow { offset, blur, color }| {
            let [r, g, b, opacity] = color.to_srgb();
            let color = filtra_types::Color::new(r, g, b, 1.0);
            filtra_types::DropShadow { dx: offset.x, dy: offset.y, std_dev_x: blur, std_dev_y: blur, color, opacity }
        });
        (self.blur > 0.0).then_some(Primitive::GaussianBlur(blur)).into_iter().chain(shadow.map(Primitive::DropShadow))
    }

    /// All of its filters in order, for a picture that has these bounds.
    #[doc(hidden)]
    pub fn filters(&self, Rect { min, max }: Rect) -> Vec<FilterGraph> {
        let mut own = FilterGraph::new(filtra_types::Rect::from_ltrb(min.x, min.y, max.x, max.y));
        self.own_primitives().fold(Input::SourceGraphic, |input, primitive| {
            own.push(Node { color_interpolation: ColorInterpolation::Srgb, ..Node::new(primitive, [input]) })
        });
        self.filters.iter().cloned().chain((!own.nodes().is_empty()).then_some(own)).collect()
    }

    /// How far from a point its filters read.
    #[doc(hidden)]
    pub fn reach(&self) -> f32 {
        let of_svg = self.filters.iter().flat_map(FilterGraph::nodes).map(|node| reach_of(&node.primitive));
        of_svg.chain(self.own_primitives().map(|it| reach_of(&it))).sum::<f32>().min(f32::MAX)
    }

    /// The bounds of its picture, if its content has these.
    #[doc(hidden)]
    pub fn bounds(&self, content: Option<Rect>) -> Option<Rect> {
        let filtered = self.filters.iter().map(region_of).reduce(Rect::union).or(content)?;
        Some(filtered.grown(self.own_primitives().map(|it| reach_of(&it)).sum()))
    }

    #[doc(hidden)]
    pub fn check(&self) -> Result<()> {
        for blur in self.shadow.iter().map(|shadow| shadow.blur).chain([self.blur]) {
            require!(blur >= 0.0 && blur.is_finite(), "the group's blur of {blur} is negative or not finite");
        }
        let is_sound = |shadow: DropShadow| shadow.offset.is_finite() && shadow.color.is_valid();
        require!(
            self.shadow.is_none_or(is_sound),
            "the shadow's offset or colour is not finite, or its colour is negative"
        );
        let nodes = || self.filters.iter().flat_map(FilterGraph::nodes);
        require!(
            nodes().count().max(self.filters.len()) <= PRIMITIVE_LIMIT,
            "its filters have over {PRIMITIVE_LIMIT} primitives"
        );
        require!(
            self.filters.iter().all(|it| region_of(it).is_valid()),
            "a filter's region is inside out or not finite"
        );
        nodes().try_for_each(|node| {
            match &node.primitive {
                Primitive::ConvolveMatrix(it) => {
                    require!(
                        it.order_x.saturating_mul(it.order_y) <= KERNEL_LIMIT,
                        "a filter's kernel has over {KERNEL_LIMIT} numbers"
                    );
                }
                Primitive::Turbulence(it) => {
                    require!(it.num_octaves <= OCTAVE_LIMIT, "a filter has over {OCTAVE_LIMIT} octaves")
                }
                _ => {}
            }
            Ok(())
        })
    }
}
