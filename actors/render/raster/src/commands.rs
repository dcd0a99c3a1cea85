//! A picture's primitives and masks, projected and ready for any band to draw.

use fourfold_core::{Rect, Size};
use fourfold_render::{Canvas, MaskId, Picture, Placed2d, PlacedMask};
use fourfold_scene2d::{Form, Paint};
use fourfold_scene3d::Blending;
use glam::{Vec2, Vec4};
use rustc_hash::FxHashMap;

use crate::images::{Images, Sampler};
use crate::ink::Ink;
use crate::light::multiplied;
use crate::outlines::Scanner;
use crate::polygons::Polygons;
use crate::projection::{Area, Projection};
use crate::shapes::Shape;
use crate::strands::Strand;

/// How many primitives a thread takes at a time.
const BATCH: usize = 64;

pub(crate) struct Command {
    pub(crate) shape: Shape,
    pub(crate) ink: Ink,
    pub(crate) area: Area,
    pub(crate) clip: Clip,
}

/// What some masks, one within another, let through.
#[derive(Clone, Copy)]
pub(crate) struct Clip {
    /// In pixels. It may be inside out.
    pub(crate) window: Rect,
    /// The innermost of them that is more than a level rectangle, among [`Commands::masks`].
    pub(crate) mask: Option<usize>,
}

impl Clip {
    fn none(size: Size) -> Self {
        Self { window: Rect { min: Vec2::ZERO, max: size.as_vec2() }, mask: None }
    }
}

pub(crate) struct Mask {
    pub(crate) commands: Vec<Command>,
    pub(crate) by_luminance: bool,
    pub(crate) area: Area,
    pub(crate) outer: Option<usize>,
}

pub(crate) struct Commands {
    /// From the bottom to the top.
    pub(crate) list: Vec<Command>,
    pub(crate) masks: Vec<Mask>,
}

struct Compiler<'a, 'p> {
    canvas: Canvas<'a>,
    mask_of: &'a dyn Fn(MaskId) -> PlacedMask<'p>,
    images: &'a mut Images,
    polygons: &'a Polygons,
    masks: Vec<Mask>,
    clips: FxHashMap<MaskId, Clip>,
}

fn command(
    (placed, sampler, clip): (Placed2d<'_>, Option<Sampler>, Clip),
    canvas: Canvas<'_>,
    scanner: &mut Scanner<'_>,
) -> Option<Command> {
    let (size, blends_light) = (canvas.extent.size, canvas.blending != Blending::Srgb);
    let projection = Projection::of(&placed, size);
    let (shape, area) = if let Form::PointList { strand, width, joined } = &placed.primitive.form {
        let (look, radius) =
            ((placed.clip_from_node, multiplied(placed.color.into())), width / 2.0 * canvas.extent.scale_factor);
        Strand::through((strand, *joined), look, radius, size)
            .map(|(strand, area)| (Shape::Strand(Box::new(strand)), area))
    } else {
        Shape::of(&placed, &projection, blends_light, scanner)
    }?;
    let area = Some(area.within(&Area::touching(clip.window, size))).filter(|area| !area.is_empty())?;
    Some(Command { shape, ink: Ink::of(&placed, sampler, &projection, &area, canvas)?, area, clip })
}

impl<'p> Compiler<'_, 'p> {
    /// The pixels of a primitive that is a level, opaque rectangle.
    fn level_rectangle(&self, placed: &Placed2d<'_>) -> Option<Rect> {
        let (Form::Rounded { rect, radius: 0.0, band: 0.0, blur: 0.0 }, Paint::Solid(_)) =
            (&placed.primitive.form, &placed.primitive.paint)
        else {
            return None;
        };
        let corners = Projection::of(placed, self.canvas.extent.size).quad(*rect);
        let is_level =
            corners.iter().zip(corners.iter().cycle().skip(1)).all(|(a, b)| (a - b).abs().min_element() < 0.02);
        (is_level && Vec4::from(placed.color) == Vec4::ONE).then(|| Rect::enclosing(corners).unwrap_or_default())
    }

    fn clip(&mut self, id: Option<MaskId>) -> Clip {
        let Some(id) = id else { return Clip::none(self.canvas.extent.size) };
        if let Some(&known) = self.clips.get(&id) {
            return known;
        }
        let mask = (self.mask_of)(id);
        let outer = self.clip(mask.outer);
        let rectangle = if let [only] = &*mask.primitives { self.level_rectangle(only) } else { None };
        let (Rect { min, max }, commands) = rectangle.map(|rect| (rect, None)).unwrap_or_else(|| {
            let commands = self.compile(mask.primitives.into_iter());
            let corners =
                commands.iter().flat_map(|Command { area: Area { x, y }, .. }| [[x.start, y.start], [x.end, y.end]]);
            (Rect::enclosing(corners.map(|it| it.map(|it| it as f32).into())).unwrap_or_default(), Some(commands))
        });
        let mut clip =
            Clip { window: Rect { min: min.max(outer.window.min), max: max.min(outer.window.max) }, ..outer };
        if let Some(commands) = commands {
            let (area, outer) =
                (Area::touching(clip.window, self.canvas.extent.size), clip.mask.replace(self.masks.len()));
            self.masks.push(Mask { commands, by_luminance: mask.by_luminance, area, outer });
        }
        self.clips.insert(id, clip);
        clip
    }

    fn compile(&mut self, primitives: impl Iterator<Item = Placed2d<'p>>) -> Vec<Command> {
        let sourced = primitives.map(|placed| {
            let sampler = match &placed.primitive.paint {
                Paint::Image(image) => self.images.sampler(image),
                Paint::Shader(shader) => shader.image().and_then(|image| self.images.sampler(&image)),
                _ => None,
            };
            (Some((placed, sampler, self.clip(placed.mask))), None)
        });
        let (mut jobs, canvas): (Vec<_>, _) = (sourced.collect(), self.canvas);
        canvas.workers.for_each(jobs.chunks_mut(BATCH), |batch| {
            let mut scanner = Scanner::new(canvas.extent.size, self.polygons);
            batch
                .iter_mut()
                .for_each(|(source, made)| *made = source.take().and_then(|it| command(it, canvas, &mut scanner)));
        });
        jobs.into_iter().filter_map(|(_, made)| made).collect()
    }
}

impl Commands {
    pub(crate) fn of_primitives<'p>(
        primitives: impl Iterator<Item = Placed2d<'p>>,
        mask_of: &dyn Fn(MaskId) -> PlacedMask<'p>,
        canvas: Canvas<'_>,
        (images, polygons): (&mut Images, &Polygons),
    ) -> Self {
        let mut compiler =
            Compiler { canvas, mask_of, images, polygons, masks: Vec::new(), clips: FxHashMap::default() };
        Self { list: compiler.compile(primitives), masks: compiler.masks }
    }

    pub(crate) fn of(picture: &Picture<'_>, images: &mut Images, polygons: &Polygons) -> Self {
        let mut all =
            Self::of_primitives(picture.primitives_2d(), &|id| picture.mask(id), picture.canvas(), (images, polygons));
        for (ends, to_clip) in picture.debug_segments() {
            all.list.extend(Strand::hairlines(ends, to_clip, picture.extent.size).map(|(strand, area)| Command {
                shape: Shape::Strand(Box::new(strand)),
                ink: Ink::Solid(Vec4::ONE),
                area,
                clip: Clip::none(picture.extent.size),
            }));
        }
        all
    }
}
