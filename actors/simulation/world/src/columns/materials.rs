//! Shared materials. Nodes whose materials differ in nothing but colour have one handle, and a view has one copy.

use std::hash::{Hash, Hasher};

use fourfold_core::{Color, Sharing};
use fourfold_protocol::{ColumnInfo, MaterialRef};
use fourfold_scene3d::{AlphaMode, Lobes, Material};
use glam::Vec4;
use rustc_hash::FxHashMap;

use super::{ColumnSource, ColumnWriter};

pub(crate) const MATERIALS: Option<ColumnSource<()>> = ColumnSource::new::<MaterialRef>(|graph, _, writer| {
    let ColumnWriter { state, changes, materials: (table, table_changes), .. } = writer;
    let info = ColumnInfo::<MaterialRef> {
        interpolates: |old, new| old.color != new.color,
        is_animated: |material| material.is_animated,
        sharing: Some(Sharing::by(|it, hasher| {
            (Vec4::from(it.color).to_array().map(f32::to_bits), it.handle).hash(hasher)
        })),
        ..ColumnInfo::PLAIN
    };
    let store = graph.stores.get::<Material>();
    state.write(changes, info, |slot| {
        let material = store.and_then(|store| store.get(slot));
        let (handle, material) = table.assign(slot, material, table_changes).zip(material)?;
        Some(MaterialRef { color: material.color, handle, is_animated: reads_time(material) })
    });
});

pub(crate) fn reads_time(material: &Material) -> bool {
    material.shader_graph().is_some_and(|graph| graph.reads_time())
}

/// A material whose colour is white. Its numbers have been checked to be finite.
#[derive(Clone, PartialEq)]
struct Key(Material);

impl Eq for Key {}

impl Hash for Key {
    fn hash<H: Hasher>(&self, state: &mut H) {
        let Self(material) = self;
        let own = [material.emissive.into(), Vec4::new(material.metallic, material.roughness, 0.0, 0.0)];
        let words = (material.lobes() != Lobes::NONE).then(|| material.extensions().words());
        // Adding zero makes a negative zero hash as the zero that it equals.
        own.iter()
            .chain(material.uniforms().values())
            .chain(words.iter().flatten())
            .for_each(|it| (*it + 0.0).to_array().map(f32::to_bits).hash(state));
        let cutoff = if let AlphaMode::Mask(cutoff) = material.alpha_mode { cutoff + 0.0 } else { 0.0 };
        (material.maps(), cutoff.to_bits(), material.stencil).hash(state);
    }
}

/// The materials that the renderer has, by handle.
#[derive(Default)]
pub(super) struct MaterialTable {
    /// Each with how many nodes have it.
    entries: Vec<Option<(Key, u32)>>,
    free: Vec<u32>,
    handles: FxHashMap<Key, u32>,
    /// By slot, one more than the handle, or zero.
    assigned: Vec<u32>,
}

impl MaterialTable {
    /// Gives a slot the handle of its material. What the view must add to its table or drop from it goes in `changes`.
    fn assign(
        &mut self,
        slot: u32,
        material: Option<&Material>,
        changes: &mut Vec<(u32, Option<Material>)>,
    ) -> Option<u32> {
        self.assigned.resize(self.assigned.len().max(slot as usize + 1), 0);
        let old = self.assigned[slot as usize].checked_sub(1);
        let key = material.cloned().map(|mut material| {
            material.color = Color::WHITE;
            Key(material)
        });
        if old.and_then(|old| self.entries[old as usize].as_ref()).map(|(key, _)| key) == key.as_ref() {
            return old;
        }
        old.into_iter().for_each(|old| self.release(old, changes));
        let new = key.map(|key| self.acquire(key, changes));
        self.assigned[slot as usize] = new.map_or(0, |new| new + 1);
        new
    }

    fn acquire(&mut self, key: Key, changes: &mut Vec<(u32, Option<Material>)>) -> u32 {
        let handle = *self.handles.entry(key).or_insert_with_key(|key| {
            let handle = self.free.pop().unwrap_or(self.entries.len() as u32);
            self.entries.resize(self.entries.len().max(handle as usize + 1), None);
            self.entries[handle as usize] = Some((key.clone(), 0));
            changes.push((handle, Some(key.0.clone())));
            handle
        });
        self.entries[handle as usize].iter_mut().for_each(|(_, users)| *users += 1);
        handle
    }

    fn release(&mut self, handle: u32, changes: &mut Vec<(u32, Option<Material>)>) {
        let entry = &mut self.entries[handle as usize];
        entry.iter_mut().for_each(|(_, users)| *users -= 1);
        if let Some((key, _)) = entry.take_if(|(_, users)| *users == 0) {
            self.handles.remove(&key);
            self.free.push(handle);
            changes.push((handle, None));
        }
    }
}
