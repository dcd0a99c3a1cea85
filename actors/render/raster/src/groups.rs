//! Draws a group of 2D content into an image, with its filters, and the blend modes and masks of the groups within it.

mod layer;

use std::sync::Arc;

use filtra::cpu::{BufferPool, PixmapMut};
use fourfold_core::{Extent, Rect, WakeFn};
use fourfold_render::{Canvas, GroupContent, GroupItem, GroupPainter};
use fourfold_scene2d::{GroupBlend, GroupRole, Primitive2d};
use glam::{Affine2, Vec2};

use crate::band;
use crate::commands::Commands;
use crate::images::Images;
use crate::polygons::Polygons;
use layer::Layer;

/// How many pixels beyond what is seen a filter reads in full detail. For one that reads further, the picture is drawn smaller.
const MARGIN: f32 = 1024.0;
/// One that would read further than this reads only that margin.
const REACH_LIMIT: f32 = 65_536.0;
/// A picture with more pixels than this, or a longer side, is drawn smaller.
const PIXEL_LIMIT: f32 = 4096.0 * 4096.0;
const SIDE_LIMIT: f32 = 8192.0;

/// What paints the groups of every back end.
pub struct GroupRaster {
    images: Images,
    polygons: Polygons,
    painted: u32,
}

/// An item, with its group's picture if it is a group.
type Ready<'a> = (&'a GroupItem, Option<Primitive2d>);

impl GroupRaster {
    /// `alarm` asks for a frame.
    pub fn new(alarm: Arc<WakeFn>) -> Self {
        let mut images = Images::default();
        images.alarm = Some(alarm);
        Self { images, polygons: Polygons::default(), painted: 0 }
    }

    fn draw(&mut self, layer: &mut Layer, group: &GroupContent, items: &[Ready<'_>], canvas: Canvas<'_>) {
        if items.is_empty() {
            return;
        }
        let (to_clip, canvas) =
            (layer.clip_from_group(), Canvas { extent: Extent { size: layer.size, ..canvas.extent }, ..canvas });
        let primitives = items.iter().flat_map(|(item, picture)| {
            item.art.primitives().iter().chain(picture).map(move |it| item.place(it, to_clip))
        });
        let commands = Commands::of_primitives(
            primitives,
            &|id| group.mask(id, to_clip),
            canvas,
            (&mut self.images, &self.polygons),
        );
        band::draw_over(canvas, &commands, &mut layer.pixels);
    }

    /// The picture of an item's group, for a layer.
    fn ready<'a>(&mut self, item: &'a GroupItem, layer: &Layer, canvas: Canvas<'_>) -> Ready<'a> {
        let picture = item
            .group
            .as_ref()
            .and_then(|group| self.picture(group, layer.to_pixels * item.transform, layer.area(), true, canvas));
        (item, picture)
    }

    fn fill(&mut self, layer: &mut Layer, group: &GroupContent, canvas: Canvas<'_>) {
        let (mut run, mut held) = (Vec::new(), 0);
        for item in &group.items {
            let (role, mode) = item.group.as_ref().map(|it| (it.look.role, it.look.blend_mode)).unwrap_or_default();
            if matches!(role, GroupRole::FilterImage(_)) {
                continue;
            }
            let (ready, is_plain) =
                (self.ready(item, layer, canvas), (role, mode) == (GroupRole::Content, GroupBlend::Normal));
            let covered = ready
                .1
                .as_ref()
                .map(|it| it.form.bounds().transformed(layer.to_pixels * item.transform * it.transform));
            held += covered.map_or(0, |it| it.size().element_product() as usize);
            let apart = if is_plain {
                run.push(ready);
                None
            } else {
                Some([ready])
            };
            // The pictures that wait to be drawn are kept to a few times the layer's size.
            if !is_plain || held > 4 * layer.pixels.len() {
                self.draw(layer, group, &std::mem::take(&mut run), canvas);
                self.images.sweep_unused();
                held = 0;
            }
            let area = if role == GroupRole::Content { covered } else { Some(layer.area()) };
            if let Some((apart, mut source)) = apart.zip(area.and_then(|area| layer.clear_part(area))) {
                self.draw(&mut source, group, &apart, canvas);
                match role {
                    GroupRole::Content => layer.blend(&source, mode),
                    _ => layer.mask(&source, role == GroupRole::LuminanceMask),
                }
            }
        }
        self.draw(layer, group, &run, canvas);
    }

    /// The layer's axes must be level with the group's.
    fn filter(&mut self, layer: &mut Layer, group: &GroupContent, bounds: Rect, canvas: Canvas<'_>) {
        let (Affine2 { matrix2, translation }, corner) = (layer.to_pixels, layer.corner);
        let (shift, size) = (translation - corner.as_vec2(), layer.size);
        let transform = filtra::Transform::new(matrix2.x_axis.x, matrix2.y_axis.y, shift.x, shift.y);
        for filter in group.look.filters(bounds) {
            let to_pixels = layer.to_pixels;
            let target = PixmapMut::from_data(layer.pixels.as_flattened_mut(), size.width, size.height);
            filtra::apply(&filter, target, &mut BufferPool::new(0), transform, |&number, _, part, output| {
                let is_it = |item: &&GroupItem| {
                    item.group.as_ref().is_some_and(|it| it.look.role == GroupRole::FilterImage(number))
                };
                let area = Rect::new(
                    (corner.x + part.x0) as f32,
                    (corner.y + part.y0) as f32,
                    part.width() as f32,
                    part.height() as f32,
                );
                if let Some((item, mut image)) = group.items.iter().find(is_it).zip(Layer::new(to_pixels, area)) {
                    let ready = self.ready(item, &image, canvas);
                    self.draw(&mut image, group, &[ready], canvas);
                    output.copy_from_slice(image.pixels.as_flattened());
                }
            });
        }
    }

    fn picture(
        &mut self,
        group: &GroupContent,
        to_target: Affine2,
        seen: Rect,
        is_aligned: bool,
        canvas: Canvas<'_>,
    ) -> Option<Primitive2d> {
        let (bounds, axes) = (group.bounds.filter(|_| to_target.inverse().is_finite())?, to_target.matrix2);
        let scale = Vec2::new(axes.x_axis.length(), axes.y_axis.length());
        let is_level = axes.x_axis.y.abs() <= 1e-5 * scale.x && axes.y_axis.x.abs() <= 1e-5 * scale.y;
        // A filter works along the group's own axes, so a turned group is filtered upright.
        let mut to_pixels = if is_level || !group.look.is_filtered() { to_target } else { Affine2::from_scale(scale) };
        let margin = Some(group.look.reach() * scale.max_element()).filter(|&it| it < REACH_LIMIT).unwrap_or(MARGIN)
            + if group.look.is_filtered() { 2.0 } else { 0.0 };
        let seen = if to_pixels == to_target { seen } else { seen.transformed(to_pixels * to_target.inverse()) };
        let (wanted, whole) = (seen.grown(margin.ceil()), bounds.transformed(to_pixels).grown(1.0));
        let mut area = Rect { min: wanted.min.max(whole.min), max: wanted.max.min(whole.max) };
        let pixel_limit = seen.grown(MARGIN + 4.0).size().element_product().min(PIXEL_LIMIT);
        let excess = (area.size().element_product() / pixel_limit).sqrt().max(area.size().max_element() / SIDE_LIMIT);
        if excess > 1.0 && area.is_valid() {
            let shrink = Affine2::from_scale(Vec2::splat(excess.recip()));
            (to_pixels, area) = (shrink * to_pixels, area.transformed(shrink));
        }
        let mut layer = Layer::new(to_pixels, area)?;
        self.fill(&mut layer, group, canvas);
        if group.look.is_filtered() {
            self.filter(&mut layer, group, bounds, canvas);
        }
        let is_exact = is_aligned && to_pixels == to_target;
        layer.into_primitive(if excess > 1.0 { area } else { seen.grown(2.0) }, is_exact)
    }
}

impl GroupPainter for GroupRaster {
    fn paint(
        &mut self,
        group: &GroupContent,
        to_pixels: Affine2,
        seen: Rect,
        is_aligned: bool,
        canvas: Canvas<'_>,
    ) -> Option<Primitive2d> {
        let picture = self.picture(group, to_pixels, seen, is_aligned, canvas);
        self.images.sweep_unused();
        self.painted = self.painted.wrapping_add(1);
        if self.painted.is_multiple_of(16) {
            self.polygons.sweep();
        }
        picture
    }
}
