//! The numbers that shaders read for each piece of a mesh. Most pieces that look alike share one record of them.

use bytemuck::{Pod, Zeroable};
use fourfold_core::{Layers, Recent};
use fourfold_scene3d::{AlphaMode, BlendMode, Material};
use glam::{Vec3, Vec4};

use crate::{ShownNode, Stale};

/// The count of users of an appearance that is not to be shared.
const EXCLUSIVE: u32 = u32::MAX;

/// What may differ between the pieces of a batch, but for their places, as the GPU reads it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Pod, Zeroable)]
#[repr(C)]
pub struct Appearance {
    pub color: Vec4,
    pub emissive: Vec3,
    /// The node's opacity, negated if the material's own alpha does not blend.
    pub opacity: f32,
    pub metallic_roughness: [u16; 2],
    pub alpha_cutoff: f32,
    /// Where the node's joints begin in the palette.
    pub first_joint: u32,
    /// Where its run of morph terms begins.
    pub first_term: u32,
    pub layers: [u32; 2],
    /// Where its run of extras begins.
    pub extras: u32,
    padding: u32,
}

impl Appearance {
    /// With no joints, morph terms or extras.
    pub(super) fn new(node: &ShownNode, material: &Material, color: Vec4) -> Self {
        let blends = material.alpha_mode == AlphaMode::Blend || material.blend_mode != BlendMode::Normal;
        Self {
            color,
            emissive: Vec4::from(material.emissive).truncate() * material.extensions().emissive_strength,
            opacity: if blends { node.opacity } else { -node.opacity },
            metallic_roughness: [material.metallic, material.roughness].map(|share| (share * 65535.0 + 0.5) as u16),
            alpha_cutoff: if let AlphaMode::Mask(cutoff) = material.alpha_mode { cutoff } else { 0.0 },
            layers: bytemuck::cast(node.layers.bits()),
            ..Self::default()
        }
    }

    pub(super) fn layers(&self) -> Layers {
        Layers::from_bits(bytemuck::cast(self.layers))
    }
}

/// Appearances by number, each for as long as a piece has it.
#[derive(Default)]
pub(crate) struct Appearances {
    pub(crate) list: Vec<Appearance>,
    users: Vec<u32>,
    free: Vec<u32>,
    recent: Recent<u32>,
}

impl Appearances {
    /// The number of an appearance that only one piece has, and that it may write to. `old` is the one that it had.
    pub(super) fn exclusive(&mut self, old: Option<u32>) -> u32 {
        old.into_iter().for_each(|old| self.release(old));
        self.take(EXCLUSIVE)
    }

    /// The number of an appearance that is equal to `new`. A piece that was alone keeps its number, so that its instance stays.
    pub(super) fn shared(&mut self, old: Option<u32>, new: Appearance, stale: &mut Stale) -> u32 {
        if let Some(old) = old {
            if self.users[old as usize] != EXCLUSIVE && self.list[old as usize] == new {
                return old;
            }
            if self.users[old as usize] == 1 {
                self.write(old, new, stale);
                return old;
            }
            self.release(old);
        }
        let key: [u64; 8] = bytemuck::cast(new);
        let is_equal = |&it: &u32| !matches!(self.users[it as usize], 0 | EXCLUSIVE) && self.list[it as usize] == new;
        if let Some(number) = self.recent.entry(key).filter(is_equal) {
            self.users[number as usize] += 1;
            return number;
        }
        let number = self.take(1);
        self.write(number, new, stale);
        *self.recent.entry(key).insert(number)
    }

    pub(super) fn write(&mut self, number: u32, new: Appearance, stale: &mut Stale) {
        self.list[number as usize] = new;
        stale.mark_appearance(number);
    }

    /// It gives the number that was freed last.
    fn take(&mut self, users: u32) -> u32 {
        let number = self.free.pop().unwrap_or_else(|| {
            self.list.push(Appearance::default());
            self.users.push(0);
            self.list.len() as u32 - 1
        });
        self.users[number as usize] = users;
        number
    }

    pub(super) fn release(&mut self, number: u32) {
        let users = &mut self.users[number as usize];
        *users = if *users == EXCLUSIVE { 0 } else { *users - 1 };
        self.free.extend((*users == 0).then_some(number));
    }
}
