//! Clip paths and masks. A mask of ours is a flat list of shapes, so clips inside one are cut into its paths. A mask that is
//! more than that becomes a group.

use std::iter::successors;

use fourfold_core::{Color, Result};
use fourfold_graphics::{Mask, Shape2d};
use fourfold_path::{Path, PathOperation};
use fourfold_scene2d::GroupRole;
use glam::Affine2;
use usvg::{ClipPath, Group, ImageKind, Node};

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

/// Whether all that a group paints is a list of shapes.
fn is_only_shapes(group: &Group) -> bool {
    let is_pattern = |paint: &usvg::Paint| matches!(paint, usvg::Paint::Pattern(_));
    let has_effect =
        group.mask().is_some() || !group.filters().is_empty() || group.blend_mode() != usvg::BlendMode::Normal;
    let is_shapes = |child: &Node| match child {
        Node::Group(inner) => is_only_shapes(inner),
        Node::Text(text) => is_only_shapes(text.flattened()),
        Node::Image(image) => !matches!(image.kind(), ImageKind::SVG(_)),
        Node::Path(path) => {
            !(path.fill().is_some_and(|it| is_pattern(it.paint()))
                || path.stroke().is_some_and(|it| is_pattern(it.paint())))
        }
    };
    !(has_effect || (group.opacity().get() < 1.0 && super::overlaps_itself(group)))
        && group.children().iter().all(is_shapes)
}

/// Whether each of a group's masks can be one of ours.
pub(super) fn is_flat(group: &Group) -> bool {
    successors(group.mask(), |source| source.mask()).all(|source| is_only_shapes(source.root()))
}

impl Importer<'_> {
    /// Adds a group's masks as groups, over what `node` has so far.
    pub(super) fn mask_groups(&mut self, group: &Group, node: usize) -> Result<()> {
        successors(group.mask(), |source| source.mask()).try_for_each(|source| {
            let role = if source.kind() == usvg::MaskType::Luminance {
                GroupRole::LuminanceMask
            } else {
                GroupRole::AlphaMask
            };
            let own = self.add_group(node, Affine2::IDENTITY, role)?;
            self.nodes[own].mask = self.keep(Mask::rect(rect(source.rect())));
            self.group(source.root(), own)
        })
    }

    /// Each clip path that a group's content is under, and each mask too if they are flat.
    pub(super) fn masks_of(&mut self, group: &Group, is_flat: bool) -> Vec<Mask> {
        let mut masks: Vec<Mask> = self.clips_of(group).into_iter().map(mask).collect();
        for source in successors(group.mask().filter(|_| is_flat), |source| source.mask()) {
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
        let (mut shapes, transform) = (Shapes::new(), affine(group.transform()));
        for child in group.children().iter().filter(|_| transform.inverse().is_finite()) {
            match child {
                Node::Group(inner) => shapes.extend(self.flatten(inner)),
                Node::Text(text) => shapes.extend(self.flatten(text.flattened())),
                Node::Image(image) if image.is_visible() => {
                    shapes.extend(self.image(image).map(|shape| (shape, Affine2::IDENTITY)));
                }
                Node::Path(path) if path.is_visible() => {
                    shapes.extend(self.layers(path).into_iter().map(|(shape, _)| (shape, Affine2::IDENTITY)));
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
