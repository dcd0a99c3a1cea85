//! Blend trees: how parameters weigh clips.

use std::sync::Arc;

use fourfold_animation::Clip;
use fourfold_core::{Result, require};
use glam::Vec2;
use serde::{Deserialize, Serialize};
use smallvec::SmallVec;

use super::active_clip::Source;
use super::controls::ClipKey;
use super::parameter::{Kind, Parameter, Parameters};

const DEPTH_LIMIT: usize = 16;

#[derive(Clone, Debug)]
enum Branch {
    Rest,
    Index(usize),
    Name(String),
    Space { axes: Vec<&'static str>, points: Vec<(Vec2, BlendTree)> },
}

/// A clip, by its name or index, or a mix of others that parameters weigh.
///
/// Its clips play in step: each is the same share of the way through, so a walk and a run put their feet down together.
#[derive(Clone, Debug)]
pub struct BlendTree(Branch);

impl From<usize> for BlendTree {
    fn from(clip: usize) -> Self {
        Self(Branch::Index(clip))
    }
}

impl From<&str> for BlendTree {
    fn from(clip: &str) -> Self {
        Self(Branch::Name(clip.into()))
    }
}

impl BlendTree {
    /// No clip, which lets the layers below show, or the pose that the nodes had.
    pub const fn rest() -> Self {
        Self(Branch::Rest)
    }

    /// Mixes the two whose values are on either side of the parameter. Beyond the ends, the nearer plays alone.
    pub fn line<T: Into<Self>>(parameter: Parameter<f32>, points: impl IntoIterator<Item = (f32, T)>) -> Self {
        let points = points.into_iter().map(|(at, tree)| (Vec2::new(at, 0.0), tree.into())).collect();
        Self(Branch::Space { axes: vec![parameter.0], points })
    }

    /// Mixes those whose places, which may be laid out in any way, are around the two parameters. At its own place,
    /// each plays alone.
    pub fn plane<T: Into<Self>>(
        x: Parameter<f32>,
        y: Parameter<f32>,
        points: impl IntoIterator<Item = (Vec2, T)>,
    ) -> Self {
        let points = points.into_iter().map(|(at, tree)| (at, tree.into())).collect();
        Self(Branch::Space { axes: vec![x.0, y.0], points })
    }

    pub(super) fn resolve(&self, clips: &[Clip], parameters: &mut Parameters) -> Result<Source> {
        let mut tree = Tree::default();
        self.add_to(&mut tree, None, 0, clips, parameters)?;
        Ok(match (&tree.spaces[..], &tree.leaves[..]) {
            ([], &[(clip, _)]) => Source::Clip(clip),
            _ => Source::Tree(Arc::new(tree)),
        })
    }

    fn add_to(
        &self,
        tree: &mut Tree,
        under: BlendPoint,
        depth: usize,
        clips: &[Clip],
        parameters: &mut Parameters,
    ) -> Result<()> {
        require!(depth <= DEPTH_LIMIT, "blend trees are nested deeper than the limit of {DEPTH_LIMIT}");
        match &self.0 {
            Branch::Rest => {}
            Branch::Index(index) => tree.leaves.push((ClipKey::Index(*index).find(clips)?, under)),
            Branch::Name(name) => tree.leaves.push((ClipKey::Name(name).find(clips)?, under)),
            Branch::Space { axes, points } => {
                require!(!points.is_empty(), "the blend over {axes:?} has no clips");
                for (index, (at, _)) in points.iter().enumerate() {
                    let is_apart = |(other, _): &(Vec2, Self)| at.distance_squared(*other).is_normal();
                    require!(at.is_finite(), "a place in the blend over {axes:?} is not finite");
                    require!(points[..index].iter().all(is_apart), "the blend over {axes:?} has two clips at {at}");
                }
                let first = tree.spaces.iter().map(|space| space.points.len()).sum::<usize>();
                let axes = axes.iter().map(|name| parameters.declare(name, Kind::Number)).collect::<Result<_>>()?;
                tree.spaces.push(Space { under, axes, points: points.iter().map(|&(at, _)| at).collect() });
                for (seat, (_, inner)) in (first..).zip(points) {
                    inner.add_to(tree, Some(seat), depth + 1, clips, parameters)?;
                }
            }
        }
        Ok(())
    }
}

/// A point of a blend space, counted through all the spaces in order. The root of a tree has no such point.
type BlendPoint = Option<usize>;

#[derive(Debug, Serialize, Deserialize)]
struct Space {
    under: BlendPoint,
    axes: Vec<usize>,
    points: Vec<Vec2>,
}

/// A blend tree whose names have been found. A space comes before those under it.
#[derive(Debug, Default, Serialize, Deserialize)]
pub(super) struct Tree {
    spaces: Vec<Space>,
    leaves: Vec<(usize, BlendPoint)>,
}

impl Tree {
    pub(super) fn check(&self, bounds: super::Bounds) -> Result<()> {
        let mut seats = 0;
        for Space { under, axes, points } in &self.spaces {
            let is_placed = under.is_none_or(|seat| seat < seats) && points.iter().all(|point| point.is_finite());
            require!(is_placed && axes.iter().all(|&axis| axis < bounds.parameters), "a blend is not sound");
            seats += points.len();
        }
        require!(self.leaves.iter().filter_map(|leaf| leaf.1).all(|seat| seat < seats), "a blend is not sound");
        Ok(())
    }

    pub(super) fn clips(&self) -> impl Iterator<Item = usize> {
        self.leaves.iter().map(|&(clip, _)| clip)
    }

    /// Each clip with its weight, by gradient bands: a point's weight falls off along the way to each other point, and
    /// the least counts. Along a line, that mixes the two neighbours.
    pub(super) fn weigh(&self, parameters: &Parameters) -> impl Iterator<Item = (usize, f32)> {
        let mut weights = SmallVec::<[f32; 16]>::new();
        for Space { under, axes, points } in &self.spaces {
            let at = Vec2::from_array([0, 1].map(|axis| axes.get(axis).map_or(0.0, |&index| parameters.get(index))));
            let (first, whole) = (weights.len(), under.map_or(1.0, |seat| weights[seat]));
            weights.extend(points.iter().map(|&own| {
                let band = |&other: &Vec2| 1.0 - (at - own).dot(other - own) / own.distance_squared(other);
                points.iter().filter(|&&other| other != own).map(band).fold(1.0, f32::min).max(0.0)
            }));
            let sum = weights[first..].iter().sum::<f32>().max(f32::MIN_POSITIVE);
            weights[first..].iter_mut().for_each(|weight| *weight = *weight / sum * whole);
        }
        self.leaves.iter().map(move |&(clip, seat)| (clip, seat.map_or(1.0, |seat| weights[seat])))
    }
}
