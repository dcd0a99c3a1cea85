//! The pieces of a batch, and their bounds. Nothing here changes when a node moves: bounds come from the mirror's matrices when
//! they are asked for, a cluster at a time where that settles the matter.

use std::collections::BTreeMap;
use std::collections::btree_map::Entry;

use fourfold_core::{Affine3x4, Cluster, Layers};
use fourfold_scene3d::Sphere;
use glam::{Vec3A, Vec4};

use super::{Batch, Batches};
use crate::Mirror;
use crate::mirror::GpuCluster;

/// A sphere that holds `sphere` once it is placed, as its centre and radius.
#[inline(always)]
pub(crate) fn place_sphere(sphere: Sphere, placement: &Affine3x4) -> Vec4 {
    placement.transform_point(sphere.center.into()).extend(sphere.radius * placement.stretch())
}

/// Pieces of one batch whose nodes are in one cluster and on the same layers.
#[derive(Clone, Copy)]
pub(crate) struct Group {
    pub(crate) slots: Cluster,
    pub(crate) layers: Layers,
    /// Which of its node's pieces each is.
    pub(crate) piece: u16,
}

/// One piece, as it is placed now.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Item {
    pub(crate) slot: u32,
    /// The centre and radius of its bounding sphere.
    pub(crate) bounds: Vec4,
    /// The number of its appearance.
    pub(crate) appearance: u32,
    /// Whether its placement turns it inside out.
    pub(crate) mirrored: bool,
}

/// The bounds of a piece that a skin or morph targets deform, and for a skin whether it is inside out.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Deformed {
    pub(crate) bounds: Vec4,
    pub(crate) mirrored: Option<bool>,
}

/// A box round the centres of some spheres, and a radius that none exceeds.
#[derive(Clone, Copy)]
pub(crate) struct SphereBox {
    pub(crate) middle: Vec3A,
    pub(crate) half: Vec3A,
    pub(crate) radius: f32,
}

/// The bits of each group, by its piece, its layers and the index of its cluster.
#[derive(Default)]
pub(crate) struct Members(BTreeMap<(u16, u64, usize), u64>);

impl Members {
    pub(super) fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    #[inline]
    pub(crate) fn groups(&self) -> impl Iterator<Item = Group> {
        self.0.iter().map(|(&(piece, layers, index), &bits)| Group {
            slots: Cluster { index, bits },
            layers: Layers::from_bits(layers),
            piece,
        })
    }

    pub(super) fn insert(&mut self, (slot, piece): (u32, u16), layers: Layers) {
        let Cluster { index, bits } = Cluster::of(slot);
        *self.0.entry((piece, layers.bits(), index)).or_default() |= bits;
    }

    pub(super) fn remove(&mut self, (slot, piece): (u32, u16), layers: Layers) {
        let Cluster { index, bits } = Cluster::of(slot);
        if let Entry::Occupied(mut group) = self.0.entry((piece, layers.bits(), index)) {
            *group.get_mut() &= !bits;
            if *group.get() == 0 {
                group.remove();
            }
        }
    }
}

impl Batches {
    /// What holds a group's pieces, unless any is deformed or inside out.
    #[inline]
    pub(crate) fn group_bounds(&self, batch: &Batch, Group { slots, .. }: Group, mirror: &Mirror) -> Option<SphereBox> {
        let range = mirror.placement_range(slots.index);
        if (range.irregular & slots.bits) | self.deformed_slots.among(slots).bits != 0 {
            return None;
        }
        let (center, radius) = (Vec3A::from(batch.bounds.center), batch.bounds.radius * range.stretch);
        let offset = center.abs().element_sum();
        let (middle, half) = match offset <= batch.bounds.radius {
            true => (range.origins.0, range.origins.1 + offset * range.stretch),
            false => range.place_box(center, Vec3A::ZERO),
        };
        (middle + half + radius).is_finite().then_some(SphereBox { middle, half, radius })
    }

    /// One member of a group.
    #[inline]
    pub(crate) fn item(&self, batch: &Batch, (slot, piece): (u32, u16), mirror: &Mirror) -> Item {
        self.item_in(mirror.gpu_cluster(Cluster::of(slot).index), batch, (slot, piece), mirror)
    }

    #[inline(always)]
    fn item_in(
        &self,
        cluster: Option<GpuCluster<'_>>,
        batch: &Batch,
        (slot, piece): (u32, u16),
        mirror: &Mirror,
    ) -> Item {
        let appearance = self.batch_slots.appearance(slot, piece);
        if let Some(cluster) = cluster {
            return Item {
                slot,
                bounds: cluster.place_sphere(slot, batch.bounds),
                appearance,
                mirrored: cluster.is_mirrored(),
            };
        }
        let placement = &mirror.placements()[slot as usize];
        let deformed = if self.deformed_slots.contains(slot) { self.deformed.get(&appearance) } else { None };
        let bounds = deformed.map_or_else(|| place_sphere(batch.bounds, placement), |it| it.bounds);
        let mirrored = deformed.and_then(|it| it.mirrored).unwrap_or_else(|| batch.key.is_mirrored_by(placement));
        Item { slot, bounds, appearance, mirrored }
    }

    #[inline]
    pub(crate) fn items(&self, batch: &Batch, group: Group, mirror: &Mirror) -> impl Iterator<Item = Item> {
        let cluster = mirror.gpu_cluster(group.slots.index);
        group.slots.map(move |slot| self.item_in(cluster, batch, (slot, group.piece), mirror))
    }
}
