//! The few kinds of primitive that controls are made of. Places are given for left to right, and mirrored here.

use fourfold_core::{Color, Rect};
use fourfold_graphics::Paragraph;
use fourfold_scene2d::{DrawList2d, Form, ImagePaint, Outline, Primitive2d, Region};
use fourfold_texture::{Texture, Wrap};
use fourfold_ui::{Metrics, Theme};
use glam::{Affine2, Vec2, Vec4};

/// A colour on its way to another, in steps that look even.
pub(super) fn tone(from: Color, to: Color, share: f32) -> Color {
    let mixed = Vec4::from(from.to_srgb()).lerp(to.to_srgb().into(), share);
    Color::srgb(mixed.x, mixed.y, mixed.z).alpha(from.a)
}

pub(super) struct Painter<'a> {
    pub(super) theme: &'a Theme,
    pub(super) metrics: Metrics,
    /// The widget's box, whose corners are on whole pixels.
    pub(super) rect: Rect,
    pub(super) density: f32,
    pub(super) mirrored: bool,
    pub(super) disabled: bool,
    pub(super) primitives: Vec<Primitive2d>,
}

impl Painter<'_> {
    /// The primitives so far.
    pub(super) fn take(&mut self) -> DrawList2d {
        self.primitives.drain(..).collect()
    }

    pub(super) fn ink(&self, color: Color) -> Color {
        if self.disabled { tone(color, self.theme.surface, 0.55) } else { color }
    }

    fn snap(&self, point: Vec2) -> Vec2 {
        self.rect.min + ((point - self.rect.min) * self.density).round() / self.density
    }

    fn place(&self, Rect { min, max }: Rect) -> Rect {
        let [min, max] = if self.mirrored { [min.with_x(-max.x), max.with_x(-min.x)] } else { [min, max] };
        let corner = self.snap(min);
        Rect { min: corner, max: corner + ((max - min) * self.density).round().max(Vec2::ONE) / self.density }
    }

    fn rounded(&mut self, rect: Rect, [radius, band, blur]: [f32; 3], color: Color) {
        if color.a > 0.0 {
            self.primitives
                .push(Primitive2d::new(Form::Rounded { rect: self.place(rect), radius, band, blur }, self.ink(color)));
        }
    }

    pub(super) fn fill(&mut self, rect: Rect, radius: f32, color: Color) {
        self.rounded(rect, [radius, 0.0, 0.0], color);
    }

    /// Filled, with the theme's width of edge.
    pub(super) fn plate(&mut self, rect: Rect, radius: f32, color: Color, edge: Color) {
        self.fill(rect, radius, color);
        if self.theme.border_width > 0.0 && edge != color {
            let band = (self.theme.border_width * self.density).round().max(1.0) / self.density;
            self.rounded(rect, [radius, band, 0.0], edge);
        }
    }

    /// A plate that floats over what is behind it.
    pub(super) fn sheet(&mut self, rect: Rect, radius: f32, color: Color) {
        let gap = self.metrics.gap;
        let under = Rect::around(rect.center() + Vec2::Y * gap / 2.0, rect.size());
        self.rounded(under, [radius, 0.0, 1.5 * gap], self.theme.shadow.alpha(self.theme.shadow.a * color.a));
        self.plate(rect, radius, color, self.theme.border.alpha(self.theme.border.a * color.a));
    }

    pub(super) fn ring(&mut self, rect: Rect, radius: f32) {
        self.rounded(rect.grown(3.0), [radius + 3.0, 2.0, 0.0], self.theme.focus);
    }

    /// Straight strokes with round ends, about a point. Only that point is mirrored.
    pub(super) fn strokes(&mut self, middle: Vec2, points: &[[f32; 2]], color: Color) {
        let (unit, middle) = (self.metrics.knob / 18.0, if self.mirrored { middle.with_x(-middle.x) } else { middle });
        for pair in points.windows(2) {
            self.line([pair[0], pair[1]].map(|point| middle + Vec2::from(point) * unit), 2.0 * unit, color);
        }
    }

    /// With round ends, and not mirrored.
    pub(super) fn line(&mut self, [from, to]: [Vec2; 2], width: f32, color: Color) {
        let (radius, way) = (width / 2.0, (to - from).normalize_or(Vec2::X));
        let rect = Rect::around(Vec2::ZERO, Vec2::X * from.distance(to)).grown(radius);
        let primitive = Primitive2d::new(Form::Rounded { rect, radius, band: 0.0, blur: 0.0 }, self.ink(color));
        self.primitives.push(primitive.under(Affine2::from_cols(way, way.perp(), from.midpoint(to))));
    }

    /// Fills a polygon that is given in a space of its own, so that its outline is the same wherever it goes.
    pub(super) fn polygon(&mut self, corners: &[[f32; 2]], placement: Affine2, color: Color) {
        let corner = |index: usize| Vec2::from(corners[index % corners.len()]);
        let sides = (0..corners.len()).map(|it| [corner(it), corner(it).midpoint(corner(it + 1)), corner(it + 1)]);
        if let Some(outline) = Outline::new(sides).filter(|_| placement.inverse().is_finite()) {
            let primitive = Primitive2d::new(Form::Region(Region { outline, even_odd: false }), self.ink(color));
            self.primitives.push(primitive.under(placement));
        }
    }

    /// In the middle of an area's height, and a share of the way across it.
    pub(super) fn text(&mut self, text: &Paragraph, area: Rect, share: f32, color: Color) {
        let start = area.min.x + (area.size().x - text.size().x) * share;
        self.text_from(text, if self.mirrored { -start - text.size().x } else { start }, area.center().y, color);
    }

    /// From a left edge that is not mirrored, with its baseline on a whole pixel.
    pub(super) fn text_from(&mut self, text: &Paragraph, left: f32, middle: f32, color: Color) {
        let baseline = Vec2::Y * text.baseline();
        let corner = self.snap(Vec2::new(left, middle - text.size().y / 2.0) + baseline) - baseline;
        let color = self.ink(color);
        text.draw(|_| color, |primitive, _| self.primitives.push(primitive.under(Affine2::from_translation(corner))));
    }

    pub(super) fn image(&mut self, texture: &Texture, rect: Rect) {
        let transform =
            Affine2::from_translation(rect.min) * Affine2::from_scale(rect.size() / texture.size().as_vec2());
        let paint = ImagePaint::new(texture.clone().wrap(Wrap::Clamp, Wrap::Clamp), rect).transform(transform);
        if transform.inverse().is_finite() {
            self.primitives.push(Primitive2d::new(
                Form::Rounded { rect, radius: 0.0, band: 0.0, blur: 0.0 },
                paint.tint(self.ink(Color::WHITE)),
            ));
        }
    }

    /// All of a rectangle, for a clip.
    pub(super) fn window(&self, rect: Rect, radius: f32) -> DrawList2d {
        [Primitive2d::new(Form::Rounded { rect: self.place(rect), radius, band: 0.0, blur: 0.0 }, Color::WHITE)]
            .into_iter()
            .collect()
    }
}
