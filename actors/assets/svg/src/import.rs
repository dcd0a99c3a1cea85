//! From usvg's tree to nodes.

mod convert;
mod css;
mod filters;
mod labels;
mod masks;
mod parse;
mod uses;

use std::collections::BTreeSet;

use fourfold_core::{Rect, Result};
use fourfold_graphics::{Graphic, Mask, Shape2d};
use fourfold_import::Import;
use fourfold_scene2d::{Group2d, GroupRole, Paint};
use glam::{Affine2, Vec2};
use usvg::{Group, ImageKind, Node};

use crate::{Drawing, DrawingNode};
use convert::{affine, rect};
pub(crate) use parse::unzipped;

/// usvg makes no more.
const NODE_LIMIT: usize = 1_000_000;
/// The most tiles of a pattern that one shape may show.
const TILE_LIMIT: f32 = 10_000.0;
/// A drawing with more groups than this that are in no other is one group itself, since each of those is a texture and a draw.
const GROUP_LIMIT: usize = 64;

pub(crate) fn import(text: &str, import: &Import<'_>) -> Result<Drawing> {
    let (tree, omissions) = parse::parse(text, import)?;
    let size = Vec2::new(tree.size().width(), tree.size().height());
    let mut importer = Importer { import, nodes: Vec::new(), omissions, images: convert::Images::default() };
    // SVG's +Y is down, and its origin is in a corner.
    let upright = Affine2::from_scale(Vec2::new(1.0, -1.0)) * Affine2::from_translation(-size / 2.0);
    let page = importer.add(None, upright)?;
    importer.nodes[page].mask = Some(Mask::rect(Rect { min: Vec2::ZERO, max: size })?);
    importer.group(tree.root(), page)?;
    let mut is_grouped = Vec::<bool>::new();
    importer
        .nodes
        .iter()
        .for_each(|node| is_grouped.push(node.group.is_some() || node.parent.is_some_and(|it| is_grouped[it])));
    let outermost =
        importer.nodes.iter().filter(|node| node.group.is_some() && !node.parent.is_some_and(|it| is_grouped[it]));
    if outermost.count() > GROUP_LIMIT || holds_blends(tree.root()) {
        importer.nodes[page].group = Some(Group2d::new());
    }
    Ok(Drawing { size, nodes: importer.nodes.into(), omissions: importer.omissions.into_iter().collect() })
}

struct Importer<'a> {
    import: &'a Import<'a>,
    nodes: Vec<DrawingNode>,
    omissions: BTreeSet<String>,
    images: convert::Images,
}

/// Whether any two of the things that it paints cover each other.
fn overlaps_itself(group: &Group) -> bool {
    let mut covered: Option<Rect> = None;
    group.children().iter().any(|child| {
        let bounds = child.abs_stroke_bounding_box().map(|it| Rect::new(it.x(), it.y(), it.width(), it.height()));
        let meets = covered.zip(bounds).is_some_and(|(before, next)| before.overlaps(next));
        covered = covered.into_iter().chain(bounds).reduce(Rect::union);
        meets
            || match child {
                Node::Group(group) => overlaps_itself(group),
                Node::Path(path) => path.fill().is_some() && path.stroke().is_some(),
                Node::Text(text) => overlaps_itself(text.flattened()),
                Node::Image(image) => matches!(image.kind(), ImageKind::SVG(_)),
            }
    })
}

/// Whether anything in it blends with what else it holds.
fn holds_blends(group: &Group) -> bool {
    let blends = |inner: &Group| {
        inner.blend_mode() != usvg::BlendMode::Normal || (!inner.should_isolate() && holds_blends(inner))
    };
    group.children().iter().any(|child| matches!(child, Node::Group(inner) if blends(inner)))
}

impl Importer<'_> {
    fn omit(&mut self, what: impl Into<String>) {
        self.omissions.insert(what.into());
    }

    /// Leaves out what cannot be drawn, and says why.
    fn keep<T>(&mut self, converted: Result<T>) -> Option<T> {
        converted.inspect_err(|error| self.omit(format!("an element is left out: {error:#}"))).ok()
    }

    fn add(&mut self, parent: impl Into<Option<usize>>, transform: Affine2) -> Result<usize> {
        let limit = self.import.limits().nodes.min(NODE_LIMIT);
        if self.nodes.len() == limit {
            return Err(fourfold_import::too_many_nodes(limit));
        }
        self.import.advance(0.5)?;
        let parent = parent.into();
        self.nodes.push(DrawingNode {
            name: None,
            parent,
            transform,
            opacity: 1.0,
            mask: None,
            shape: None,
            group: None,
        });
        Ok(self.nodes.len() - 1)
    }

    fn add_named(&mut self, parent: usize, id: &str, transform: Affine2) -> Result<usize> {
        let node = self.add(parent, transform)?;
        self.nodes[node].name = (!id.is_empty()).then(|| id.into());
        Ok(node)
    }

    /// Gives the node that what is under the mask goes below. A node has one mask, so a second takes a child.
    fn mask(&mut self, mut node: usize, mask: Mask) -> Result<usize> {
        if self.nodes[node].mask.is_some() {
            node = self.add(node, Affine2::IDENTITY)?;
        }
        let checked = mask.check().map(|()| mask);
        self.nodes[node].mask = Some(self.keep(checked).unwrap_or_default());
        Ok(node)
    }

    /// Adds a node that is a group with a role.
    fn add_group(&mut self, parent: usize, transform: Affine2, role: GroupRole) -> Result<usize> {
        let (node, mut look) = (self.add(parent, transform)?, Group2d::new());
        look.role = role;
        self.nodes[node].group = Some(look);
        Ok(node)
    }

    /// Its effects apply in this order: its filters, its clip paths, its masks, and then its opacity and its blend mode.
    fn group(&mut self, group: &Group, parent: usize) -> Result<()> {
        let transform = affine(group.transform());
        if !transform.inverse().is_finite() {
            return Ok(());
        }
        let outer = self.add_named(parent, group.id(), transform)?;
        let (mut node, blend_mode, is_flat) = (outer, filters::blend_mode(group.blend_mode()), masks::is_flat(group));
        self.nodes[outer].opacity = group.opacity().get();
        let is_faded = group.opacity().get() < 1.0 || group.mask().is_some();
        let is_joined = (is_faded && group.filters().is_empty() && overlaps_itself(group))
            || (group.should_isolate() && holds_blends(group));
        if is_joined || !is_flat || blend_mode != Default::default() {
            self.nodes[outer].group = Some(Group2d::new().blend_mode(blend_mode));
        }
        let masks = self.masks_of(group, is_flat);
        // A group's own mask is outside it, and a second one must be too.
        if masks.len() > 1 && self.nodes[outer].group.is_some() && blend_mode == Default::default() && is_flat {
            self.nodes[outer].group = None;
        }
        for mask in masks {
            node = self.mask(node, mask)?;
        }
        if !group.filters().is_empty() {
            node = self.filter(group, node, node == outer && self.nodes[outer].group.is_some())?;
        } else if is_joined && node != outer {
            self.nodes[node].group = Some(Group2d::new());
        }
        self.children(group, node)?;
        if is_flat { Ok(()) } else { self.mask_groups(group, outer) }
    }

    fn children(&mut self, group: &Group, node: usize) -> Result<()> {
        group.children().iter().try_for_each(|child| match child {
            Node::Group(group) => self.group(group, node),
            Node::Text(text) => self.group(text.flattened(), node),
            Node::Path(path) if path.is_visible() => self.path(path, node),
            Node::Image(image) if image.is_visible() => match image.kind() {
                ImageKind::SVG(tree) if holds_blends(tree.root()) => {
                    let own = self.add_group(node, Affine2::IDENTITY, GroupRole::Content)?;
                    self.group(tree.root(), own)
                }
                ImageKind::SVG(tree) => self.group(tree.root(), node),
                _ => {
                    let (shape, own) = (self.image(image), self.add_named(node, image.id(), Affine2::IDENTITY)?);
                    self.nodes[own].shape = shape;
                    Ok(())
                }
            },
            _ => Ok(()),
        })
    }

    fn path(&mut self, source: &usvg::Path, parent: usize) -> Result<()> {
        let (node, layers) = (self.add_named(parent, source.id(), Affine2::IDENTITY)?, self.layers(source));
        match layers.as_slice() {
            [(only, None)] => self.nodes[node].shape = Some(only.clone()),
            [(fill, None), (line, None)] if fill.fill.is_some() => {
                let mut both = fill.clone();
                both.stroke.clone_from(&line.stroke);
                self.nodes[node].shape = Some(both);
            }
            _ => {
                for (shape, pattern) in layers {
                    let layer = self.add(node, Affine2::IDENTITY)?;
                    match pattern {
                        Some(pattern) => self.tile(shape, pattern, layer)?,
                        None => self.nodes[layer].shape = Some(shape),
                    }
                }
            }
        }
        Ok(())
    }

    /// Copies a pattern's content across a shape, which masks it. It therefore stays sharp at any zoom.
    fn tile(&mut self, shape: Shape2d, pattern: &usvg::Pattern, node: usize) -> Result<()> {
        let (tile, transform) = (rect(pattern.rect()), affine(pattern.transform()));
        let Some((low, high)) = shape.art().bounds(false).filter(|_| transform.inverse().is_finite()) else {
            return Ok(());
        };
        let area = Rect { min: low.truncate(), max: high.truncate() }.transformed(transform.inverse());
        let first = ((area.min - tile.min) / tile.size()).floor();
        let counts = ((area.max - tile.min) / tile.size()).ceil() - first;
        if !(..=TILE_LIMIT).contains(&counts.max(Vec2::ONE).element_product()) {
            self.omit(format!("a pattern with more than {TILE_LIMIT} tiles in one shape is left out"));
            return Ok(());
        }
        let is_faded = shape.art().primitives().iter().any(|primitive| primitive.paint.tint().a < 1.0);
        if (is_faded && overlaps_itself(pattern.root())) || holds_blends(pattern.root()) {
            self.nodes[node].group = Some(Group2d::new());
        }
        self.mask(node, Mask::shape(shape))?;
        // Cutting content that fits would only deepen the seams.
        let (cell, content) = (Rect { min: Vec2::ZERO, max: tile.size() }, pattern.root().stroke_bounding_box());
        let fits = content.is_none_or(|it| {
            [[it.left(), it.top()], [it.right(), it.bottom()]].into_iter().all(|at| cell.contains(at.into()))
        });
        let (edge, mut original) = (Some(Mask::rect(cell)?).filter(|_| !fits), 0..0);
        for (column, row) in (0..counts.y as u32).flat_map(|row| (0..counts.x as u32).map(move |at| (at, row))) {
            let corner = tile.min + (first + Vec2::new(column as f32, row as f32)) * tile.size();
            let copy = self.add(node, transform * Affine2::from_translation(corner))?;
            self.nodes[copy].mask.clone_from(&edge);
            if (column, row) == (0, 0) {
                self.group(pattern.root(), copy)?;
                original = copy + 1..self.nodes.len();
                continue;
            }
            for index in original.clone() {
                let (added, shift) = (self.add(None, Affine2::IDENTITY)?, copy + 1 - original.start);
                let parent = self.nodes[index].parent.map(|parent| parent + shift);
                self.nodes[added] = DrawingNode { parent, ..self.nodes[index].clone() };
            }
        }
        Ok(())
    }
}

/// Changes each of a shape's paints.
fn repaint(mut shape: Shape2d, change: impl Fn(Paint) -> Paint) -> Shape2d {
    shape.fill = shape.fill.map(&change);
    shape.stroke = shape.stroke.map(|(stroke, paint)| (stroke, change(paint)));
    shape
}
