//! A picture's primitives and masks, projected and ready for any band to draw.

use fourfold_core::Rect;
use fourfold_render::{MaskId, Picture, Placed2d};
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
    picture: &'a Picture<'p>,
    images: &'a mut Images,
    polygons: &'a Polygons,
    masks: Vec<Mask>,
    clips: FxHashMap<MaskId, Clip>,
}

fn command(
    (placed, sampler, clip): (Placed2d<'_>, Option<Sampler>, Clip),
    picture: &Picture<'_>,
    scanner: &mut Scanner<'_>,
) -> Option<Command> {
    let (size, blends_light) = (picture.extent.size, picture.environment.blending != Blending::Srgb);
    let projection = Projection::of(&placed, size);
    let (shape, area) = if let Form::PointList { strand, width, joined } = &placed.primitive.form {
        let (look, radius) =
            ((placed.clip_from_node, multiplied(placed.color.into())), width / 2.0 * picture.extent.scale_factor);
        Strand::through((strand, *joined), look, radius, size)
            .map(|(strand, area)| (Shape::Strand(Box::new(strand)), area))
    } else {
        Shape::of(&placed, &projection, blends_light, scanner)
    }?;
    let area = Some(area.within(&Area::touching(clip.window, size))).filter(|area| !area.is_empty())?;
    Some(Command { shape, ink: Ink::of(&placed, sampler, &projection, &area, picture)?, area, clip })
}

impl<'p> Compiler<'_, 'p> {
    fn unclipped(&self) -> Clip {
        Clip { window: Rect { min: Vec2::ZERO, max: self.picture.extent.size.as_vec2() }, mask: None }
    }

    /// The pixels of a primitive that is a level, opaque rectangle.
    fn level_rectangle(&self, placed: &Placed2d<'_>) -> Option<Rect> {
        let (Form::Rounded { rect, radius: 0.0, band: 0.0, blur: 0.0 }, Paint::Solid(_)) =
            (&placed.primitive.form, &placed.primitive.paint)
        else {
            return None;
        };
        let corners = Projection::of(placed, self.picture.extent.size).quad(*rect);
        let is_level =
            corners.iter().zip(corners.iter().cycle().skip(1)).all(|(a, b)| (a - b).abs().min_element() < 0.02);
        (is_level && Vec4::from(placed.color) == Vec4::ONE).then(|| Rect::enclosing(corners).unwrap_or_default())
    }

    fn clip(&mut self, id: Option<MaskId>) -> Clip {
        let Some(id) = id else { return self.unclipped() };
        if let Some(&known) = self.clips.get(&id) {
            return known;
        }
        let mask = self.picture.mask(id);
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
                (Area::touching(clip.window, self.picture.extent.size), clip.mask.replace(self.masks.len()));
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
        let (mut jobs, picture): (Vec<_>, _) = (sourced.collect(), self.picture);
        picture.workers().for_each(jobs.chunks_mut(BATCH), |batch| {
            let mut scanner = Scanner::new(picture.extent.size, self.polygons);
            batch
                .iter_mut()
                .for_each(|(source, made)| *made = source.take().and_then(|it| command(it, picture, &mut scanner)));
        });
        jobs.into_iter().filter_map(|(_, made)| made).collect()
    }
}

impl Commands {
    pub(crate) fn of(picture: &Picture<'_>, images: &mut Images, polygons: &Polygons) -> Self {
        let mut compiler = Compiler { picture, images, polygons, masks: Vec::new(), clips: FxHashMap::default() };
        let mut list = compiler.compile(picture.primitives_2d());
        for (ends, to_clip) in picture.debug_segments() {
            list.extend(Strand::hairlines(ends, to_clip, picture.extent.size).map(|(strand, area)| Command {
                shape: Shape::Strand(Box::new(strand)),
                ink: Ink::Solid(Vec4::ONE),
                area,
                clip: compiler.unclipped(),
            }));
        }
        Self { list, masks: compiler.masks }
    }
}
