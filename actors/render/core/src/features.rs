//! The share of each render feature that needs no GPU: which nodes and meshes it applies to, and the numbers for its shaders.

use std::any::{Any, TypeId};
use std::ops::Range;

use fourfold_core::{SlotSet, Warning, WarningCode};
use fourfold_protocol::{AnyColumn, OpaqueFeature, View};
use fourfold_scene3d::{Material, Mesh};
use glam::{Affine3A, Vec4};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use crate::batches::Extras;
use crate::{Mirror, Stale};

/// The most render features that one view has.
pub const FEATURE_LIMIT: usize = 32;

/// A part of a camera's picture in which a render feature can draw. They are in the order of drawing.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Phase {
    /// Into each shadow map.
    Shadow,
    /// Into a cleared texture of the feature's own, as large as the picture and with no depth. Its later phases can read that.
    Offscreen,
    /// Into the distances, normals and nodes that effects and the id buffer read. It runs only if one of them does.
    Prepass,
    /// After the world's opaque meshes. It tests and writes depth.
    Opaque,
    /// After all else in the world. It tests depth and blends.
    Transparent,
    /// Over the scene and its effects, and under what is on the screen. It blends.
    Overlay,
}

/// The meshes whose drawing a feature changes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum MeshScope {
    /// Those on and below its nodes.
    Subtree,
    /// Those that it draws many times, in place of its nodes' own.
    Instanced,
}

/// What a render feature is told of a mesh, to choose a [`MeshVariant`] for it.
#[derive(Clone, Copy, Debug)]
pub struct MeshPart<'a> {
    pub(crate) mesh: &'a Mesh,
    pub(crate) may_be_solid: bool,
}

impl MeshPart<'_> {
    /// The whole mesh, of which this may be one material's group.
    pub fn mesh(&self) -> &Mesh {
        self.mesh
    }

    /// Whether it is opaque, and is the first part of a closed mesh that no feature instances.
    pub fn is_solid(&self) -> bool {
        self.may_be_solid && self.mesh.is_closed()
    }
}

/// One of the ways in which a render feature draws a mesh. Meshes with different variants are in different draw calls.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct MeshVariant {
    /// The feature's own number for it, which its WGSL gets as a constant.
    pub number: u8,
    /// Whether the feature needs the picture to have a stencil buffer.
    pub uses_stencil: bool,
    /// Whether the mesh's back faces count in the passes that do not shade it, as those of a solid that is cut open do.
    pub shows_inside: bool,
}

/// Takes a mesh that a feature instances, with its material and the number of its variant.
pub type AddInstanced<'a> = &'a mut dyn FnMut(&Mesh, &Material, u8);

type PlaneOf = fn(&dyn Any, &Affine3A) -> Option<Vec4>;

/// A render feature with its types erased. Each function takes one of its components.
pub struct FeatureInfo {
    pub name: &'static str,
    /// The type of its components.
    pub column: TypeId,
    pub phases: &'static [Phase],
    pub scope: Option<MeshScope>,
    /// Whether its instances are mirrored when their node is.
    pub follows_node: bool,
    /// How many vectors `write_data` fills.
    pub data_len: usize,
    pub write_data: fn(&dyn Any, &Affine3A, &mut [Vec4]),
    pub variant: fn(&dyn Any, MeshPart<'_>) -> Option<MeshVariant>,
    pub instanced_meshes: fn(&dyn Any, Option<&Mesh>, Option<&Material>, AddInstanced<'_>),
    pub instance_count: fn(&dyn Any) -> u32,
    /// Gives the plane that the scene is mirrored in for it.
    pub reflection: Option<PlaneOf>,
    /// The rest of it, which only the back end can read.
    pub backend: OpaqueFeature,
}

/// The features that apply to a mesh, by their places in the view's list, with the number of each one's variant.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct FeatureSet {
    members: u32,
    variants: [u8; FEATURE_LIMIT],
}

impl FeatureSet {
    pub fn insert(&mut self, feature: usize, variant: u8) {
        self.members |= 1 << feature;
        self.variants[feature] = variant;
    }

    pub fn variant(&self, feature: usize) -> Option<u8> {
        (self.members >> feature & 1 == 1).then(|| self.variants[feature])
    }

    /// A bit for each member.
    pub fn bits(&self) -> u32 {
        self.members
    }

    /// Each member, with its variant.
    pub fn iter(&self) -> impl Iterator<Item = (usize, u8)> {
        let end = (u32::BITS - self.members.leading_zeros()) as usize;
        (0..end).filter_map(|feature| Some((feature, self.variant(feature)?)))
    }
}

/// A feature as it applies to one node's meshes.
pub(crate) struct Applied<'a> {
    pub(crate) feature: usize,
    pub(crate) info: &'static FeatureInfo,
    /// The node's own, or its nearest ancestor's.
    pub(crate) component: &'a dyn Any,
    /// Where that one's data begins among the extras.
    pub(crate) data: u32,
}

/// A feature, with the nodes that have it.
pub struct ViewFeature {
    pub info: &'static FeatureInfo,
    /// The slots that have its component and are shown.
    pub nodes: SlotSet,
    /// Those among them whose data is out of date.
    unwritten: SlotSet,
    data: FxHashMap<u32, Range<u32>>,
    /// For each slot whose meshes it applies to, the slot that has the component.
    owners: FxHashMap<u32, u32>,
}

impl ViewFeature {
    /// Whether it has something to draw in a phase.
    pub fn draws_in(&self, phase: Phase) -> bool {
        !self.nodes.is_empty() && self.info.phases.contains(&phase)
    }

    /// Of the planes that its nodes mirror the scene in, the nearest to a camera that sees those nodes.
    pub(crate) fn reflection_plane(&self, mirror: &Mirror, view: &View) -> Option<Vec4> {
        let (plane_of, column) = (self.info.reflection?, mirror.columns().any(self.info.column)?);
        let is_seen = |&slot: &u32| mirror.shown(slot).is_some_and(|node| node.layers.intersects(view.camera.layers));
        let planes = self.nodes.clusters().flatten().filter(is_seen);
        let planes = planes.filter_map(|slot| plane_of(column.get(slot)?, &mirror.placement_at(slot)));
        let distance = |plane: &Vec4| plane.dot(view.pose.translation.extend(1.0)).abs();
        planes
            .map(|plane| plane / plane.truncate().length())
            .filter(|plane| plane.is_finite())
            .min_by(|a, b| distance(a).total_cmp(&distance(b)))
    }

    /// Takes in a slot's change, after its parent's. Returns the slot whose component applies to its meshes.
    fn style(&mut self, slot: u32, parent: Option<u32>, is_own: bool, extras: &mut Extras) -> Option<u32> {
        self.nodes.set(slot, is_own);
        self.unwritten.set(slot, is_own);
        let scope = self.info.scope?;
        if is_own {
            self.data.entry(slot).or_insert_with(|| extras.take(self.info.data_len));
        } else {
            self.data.remove(&slot).into_iter().for_each(|run| extras.give_back(run));
        }
        let inherited =
            parent.filter(|_| scope == MeshScope::Subtree).and_then(|parent| self.owners.get(&parent).copied());
        let owner = is_own.then_some(slot).or(inherited);
        match owner {
            Some(owner) => self.owners.insert(slot, owner),
            None => self.owners.remove(&slot),
        };
        owner
    }
}

/// The features that have nodes or have just lost them, with their columns.
pub(crate) type InUse<'a> = SmallVec<[(usize, &'a dyn AnyColumn); FEATURE_LIMIT]>;

/// The render features that the views have. Each keeps its place in the list.
#[derive(Default)]
pub(crate) struct Features {
    pub(crate) list: Vec<ViewFeature>,
    /// How many of those that came with the mirror's columns have been added.
    adopted: usize,
    scratch: Vec<Vec4>,
    pub(crate) warnings: Vec<Warning>,
}

impl Features {
    pub(crate) fn add(&mut self, info: &'static FeatureInfo) {
        if self.list.len() == FEATURE_LIMIT {
            let message =
                format!("the view has {FEATURE_LIMIT} render features already, so `{}` draws nothing", info.name);
            return self.warnings.push(Warning::new(WarningCode::Ignored, None, message));
        }
        let (nodes, unwritten, data, owners) = Default::default();
        self.list.push(ViewFeature { info, nodes, unwritten, data, owners });
    }

    /// Adds the features that have arrived, and returns those that [`style`](Self::style) must ask.
    pub(crate) fn in_use<'a>(&mut self, mirror: &'a Mirror) -> InUse<'a> {
        let columns = mirror.columns();
        let arrived = &columns.features[std::mem::replace(&mut self.adopted, columns.features.len())..];
        arrived.iter().filter_map(|&feature| feature.downcast_ref()).for_each(|info| self.add(info));
        let column = |feature: &ViewFeature| {
            columns.any(feature.info.column).filter(|it| !(it.is_empty() && feature.nodes.is_empty()))
        };
        self.list.iter().enumerate().filter_map(|(index, feature)| Some((index, column(feature)?))).collect()
    }

    /// Takes in a slot's change, after its parent's, and gives the features that apply to its meshes.
    #[inline]
    pub(crate) fn style<'a>(
        &mut self,
        (slot, parent): (u32, Option<u32>),
        is_shown: bool,
        in_use: &InUse<'a>,
        extras: &mut Extras,
        applied: &mut impl Extend<Applied<'a>>,
    ) {
        for &(index, column) in in_use {
            let (feature, is_own) = (&mut self.list[index], is_shown && column.get(slot).is_some());
            applied.extend(feature.style(slot, parent, is_own, extras).and_then(|owner| {
                let (component, data) = (column.get(owner)?, feature.data[&owner].start);
                Some(Applied { feature: index, info: feature.info, component, data })
            }));
        }
    }

    /// Writes the data of the nodes that have changed or moved, and has their matrices uploaded.
    pub(crate) fn update(&mut self, mirror: &Mirror, in_use: &InUse<'_>, extras: &mut Extras, stale: &mut Stale) {
        for &(index, column) in in_use {
            let ViewFeature { info, nodes, unwritten, data, .. } = &mut self.list[index];
            nodes.clusters().for_each(|cluster| unwritten.insert_cluster(mirror.placed().among(cluster)));
            while let Some(slot) = unwritten.pop() {
                stale.mark_placement(slot);
                if let Some((component, run)) = column.get(slot).zip(data.get(&slot)) {
                    self.scratch.clear();
                    self.scratch.resize(info.data_len, Vec4::ZERO);
                    (info.write_data)(component, &mirror.placement_at(slot), &mut self.scratch);
                    extras.write(run.start, &self.scratch, stale);
                }
            }
        }
    }

    /// A bit for each feature that has something to draw in a phase.
    pub(crate) fn drawing_in(&self, phase: Phase) -> u32 {
        self.list.iter().enumerate().map(|(index, feature)| u32::from(feature.draws_in(phase)) << index).sum()
    }
}
