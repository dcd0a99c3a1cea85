//! Clip paths and masks. A mask of ours is a flat list of shapes, so clips inside one are cut into its paths.

use std::iter::successors;

use fourfold_core::{Color, Result};
use fourfold_graphics::{Mask, Shape2d};
use fourfold_path::{Path, PathOperation};
use glam::Affine2;
use usvg::{ClipPath, Group, Node};

use super::convert::{affine, rect};
use super::{Importer, repaint};

/// Asks for the finest that paths allow, which is a millionth of their size.
const FINEST: f32 = f32::MIN_POSITIVE;

type Shapes = Vec<(Shape2d, Affine2)>;

fn mask(shapes: Shapes) -> Mask {
    shapes
        .into_iter()
        .map(|(shape, transform)| Mask::shape(shape).transformed(transform))
        .fold(Mask::default(), Mask::and)
}

/// What is left of a fill or a stroke inside any of some shapes.
fn cut((mut shape, transform): (Shape2d, Affine2), clip: &Shapes) -> Result<(Shape2d, Affine2)> {
    if let Some((stroke, paint)) = shape.stroke.take() {
        (shape.path, shape.fill) = (shape.path.stroked(&stroke, FINEST)?, Some(paint));
    }
    let inside = clip.iter().try_fold(Path::default(), |union, (part, placement)| {
        union.combine(PathOperation::Union, &part.path.transformed(transform.inverse() * *placement)?, FINEST)
    })?;
    shape.path = shape.path.combine(PathOperation::Intersect, &inside, FINEST)?;
    Ok((shape, transform))
}

impl Importer<'_> {
    /// Each mask that a group's content is under.
    pub(super) fn masks_of(&mut self, group: &Group) -> Vec<Mask> {
        let mut masks: Vec<Mask> = self.clips_of(group).into_iter().map(mask).collect();
        for source in successors(group.mask(), |source| source.mask()) {
            let content = mask(self.flatten(source.root()));
            masks.extend(self.keep(Mask::rect(rect(source.rect()))));
            masks.push(if source.kind() == usvg::MaskType::Luminance { content.by_luminance() } else { content });
        }
        masks
    }

    fn clips_of(&mut self, group: &Group) -> Vec<Shapes> {
        let solid = |clip: &ClipPath| {
            let place = |(shape, inner)| (repaint(shape, |_| Color::WHITE.into()), affine(clip.transform()) * inner);
            self.flatten(clip.root()).into_iter().map(place).collect()
        };
        successors(group.clip_path(), |clip| clip.clip_path()).map(solid).collect()
    }

    /// All that a group paints, in its parent's space.
    fn flatten(&mut self, group: &Group) -> Shapes {
        self.note_effects(group);
        if group.mask().is_some() {
            self.omit("a mask on the content of another mask is not supported, and is ignored");
        }
        let (mut shapes, transform) = (Shapes::new(), affine(group.transform()));
        for child in group.children().iter().filter(|_| transform.inverse().is_finite()) {
            match child {
                Node::Group(inner) => shapes.extend(self.flatten(inner)),
                Node::Text(text) => shapes.extend(self.flatten(text.flattened())),
                Node::Image(image) if image.is_visible() => {
                    shapes.extend(self.image(image).map(|shape| (shape, Affine2::IDENTITY)));
                }
                Node::Path(path) if path.is_visible() => {
                    for (shape, pattern) in self.layers(path) {
                        if pattern.is_some() {
                            self.omit("a pattern in a mask is not supported, and is drawn as white");
                        }
                        shapes.push((shape, Affine2::IDENTITY));
                    }
                }
                _ => {}
            }
        }
        for clip in self.clips_of(group) {
            shapes = shapes.into_iter().filter_map(|shape| self.keep(cut(shape, &clip))).collect();
        }
        let fade = |shape| repaint(shape, |paint| paint.faded(group.opacity().get()));
        shapes.into_iter().map(|(shape, inner)| (fade(shape), transform * inner)).collect()
    }
}
