//! Drawn nodes, grouped by what must be equal for one draw call to serve them all.

use std::hash::{Hash, Hasher};
use std::sync::Arc;

use bytemuck::{Pod, Zeroable};
use fourfold_messages::{AlphaMode, Depth, Layers, Maps, Mesh, Sphere, Tier, Topology};
use glam::{Affine3A, Vec3, Vec3A, Vec4};
use rustc_hash::FxHashMap;

use crate::Stale;
use crate::mirror::Look;

/// How a batch's fragments cover what is behind them.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Coverage {
    Opaque,
    Masked,
    Blended,
}

#[derive(Clone, Debug, PartialEq)]
pub struct BatchKey {
    pub mesh: Mesh,
    pub maps: Option<Arc<Maps>>,
    pub coverage: Coverage,
    pub double_sided: bool,
    pub skinned: bool,
    /// It then casts no shadow either.
    pub unlit: bool,
    pub tier: Tier,
    /// Whether what is nearer hides it.
    pub tested: bool,
    pub(crate) on_screen: bool,
}

impl Eq for BatchKey {}

impl Hash for BatchKey {
    fn hash<H: Hasher>(&self, state: &mut H) {
        (self.mesh.id(), &self.maps, self.coverage, self.double_sided, self.skinned, self.unlit).hash(state);
        (self.tier, self.tested, self.on_screen).hash(state);
    }
}

/// What may differ between the nodes of a batch, but for their places, as the GPU reads it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Pod, Zeroable)]
#[repr(C)]
pub struct Appearance {
    pub color: Vec4,
    pub emissive: Vec3,
    /// The node's opacity, negated if the material's own alpha does not blend.
    pub opacity: f32,
    pub metallic: f32,
    pub roughness: f32,
    pub alpha_cutoff: f32,
    /// Where the node's joints begin in the palette.
    pub first_joint: u32,
    /// Where its run of morph terms begins and ends.
    pub morph_terms: [u32; 2],
    padding: [u32; 2],
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Item {
    /// The centre and radius of its bounding sphere, in world space.
    pub(crate) bounds: Vec4,
    pub(crate) layers: Layers,
    pub(crate) slot: u32,
    /// Whether its placement turns it inside out.
    pub(crate) mirrored: bool,
}

pub(crate) struct Batch {
    pub(crate) key: BatchKey,
    bounds: Sphere,
    pub(crate) items: Vec<Item>,
}

/// A sphere that holds `sphere` once it is placed.
#[inline]
pub(crate) fn place_sphere(sphere: Sphere, placement: &Affine3A) -> Vec4 {
    // The greatest row sum of the axes' Gram matrix bounds the stretch, under shear too, and is exact without it.
    let (axes, across) = (placement.matrix3, placement.matrix3.transpose());
    let gram = |axis: Vec3A| (across * axis).abs();
    let stretch = (gram(axes.x_axis) + gram(axes.y_axis) + gram(axes.z_axis)).max_element().sqrt();
    placement.transform_point3a(sphere.center.into()).extend(sphere.radius * stretch)
}

#[derive(Default)]
pub(crate) struct Batches {
    /// `None` where a batch has emptied, so that the others keep their numbers.
    pub(crate) list: Vec<Option<Batch>>,
    vacant: Vec<u32>,
    by_key: FxHashMap<BatchKey, u32>,
    /// By slot, its batch and its place among the items.
    seats: Vec<Option<(u32, u32)>>,
    pub(crate) appearances: Vec<Appearance>,
}

impl Batches {
    #[inline]
    fn seat(&mut self, slot: u32) -> Option<(&mut Batch, usize)> {
        let (batch, place) = (*self.seats.get(slot as usize)?)?;
        Some((self.list[batch as usize].as_mut()?, place as usize))
    }

    pub(crate) fn item(&mut self, slot: u32) -> Option<&mut Item> {
        self.seat(slot).map(|(batch, place)| &mut batch.items[place])
    }

    #[inline]
    pub(crate) fn place(&mut self, slot: u32, placement: &Affine3A, stale: &mut Stale) {
        if let Some((batch, place)) = self.seat(slot).filter(|(batch, _)| !batch.key.skinned) {
            let item = &mut batch.items[place];
            (item.bounds, item.mirrored) =
                (place_sphere(batch.bounds, placement), placement.matrix3.determinant() < 0.0);
            stale.mark_placement(slot);
        }
    }

    /// Returns whether the node is skinned.
    pub(crate) fn style(&mut self, slot: u32, look: Option<&Look<'_>>, stale: &mut Stale) -> bool {
        let Some(look) = look else {
            self.remove(slot, stale);
            return false;
        };
        let (mesh, material) = (&look.mesh, &look.drawable.material);
        let (coverage, alpha_cutoff) = match material.alpha_mode {
            AlphaMode::Blend => (Coverage::Blended, 0.0),
            AlphaMode::Mask(cutoff) => (Coverage::Masked, cutoff),
            _ => (Coverage::Opaque, 0.0),
        };
        let tested = look.setting.stacking.depth != Depth::Ignored;
        let key = BatchKey {
            mesh: mesh.clone(),
            maps: material.maps().cloned(),
            coverage: if look.opacity < 1.0 || !tested { Coverage::Blended } else { coverage },
            double_sided: material.double_sided,
            unlit: material.unlit || mesh.topology() == Topology::Lines,
            skinned: look.drawable.skin.is_some() && !mesh.influences().is_empty(),
            tier: look.setting.tier(),
            tested,
            on_screen: look.setting.is_on_screen(),
        };
        let skinned = key.skinned;
        if self.seat(slot).is_none_or(|(batch, _)| batch.key != key) {
            self.remove(slot, stale);
            self.add(slot, key, stale);
            self.place(slot, look.placement, stale);
        }
        self.item(slot).into_iter().for_each(|item| item.layers = look.layers);
        let appearance = &mut self.appearances[slot as usize];
        *appearance = Appearance {
            color: look.color,
            emissive: Vec4::from(material.emissive).truncate(),
            opacity: if coverage == Coverage::Blended { look.opacity } else { -look.opacity },
            metallic: material.metallic,
            roughness: material.roughness,
            alpha_cutoff,
            ..*appearance
        };
        stale.mark_appearance(slot);
        skinned
    }

    fn add(&mut self, slot: u32, key: BatchKey, stale: &mut Stale) {
        let number = *self.by_key.entry(key).or_insert_with_key(|key| {
            let number = self.vacant.pop().unwrap_or(self.list.len() as u32);
            self.list.resize_with(self.list.len().max(number as usize + 1), || None);
            self.list[number as usize] = Some(Batch { key: key.clone(), bounds: key.mesh.bounds(), items: Vec::new() });
            stale.batches = true;
            number
        });
        let count = self.seats.len().max(slot as usize + 1);
        self.seats.resize(count, None);
        self.appearances.resize(count, Appearance::default());
        if let Some(batch) = &mut self.list[number as usize] {
            self.seats[slot as usize] = Some((number, batch.items.len() as u32));
            batch.items.push(Item { bounds: Vec4::ZERO, layers: Layers::NONE, slot, mirrored: false });
        }
    }

    fn remove(&mut self, slot: u32, stale: &mut Stale) {
        let Some((number, place)) = self.seats.get_mut(slot as usize).and_then(Option::take) else { return };
        let entry = &mut self.list[number as usize];
        if let Some(batch) = entry {
            batch.items.swap_remove(place as usize);
            if let Some(moved) = batch.items.get(place as usize) {
                self.seats[moved.slot as usize] = Some((number, place));
            }
        }
        if let Some(emptied) = entry.take_if(|batch| batch.items.is_empty()) {
            self.by_key.remove(&emptied.key);
            self.vacant.push(number);
            stale.batches = true;
        }
    }
}
