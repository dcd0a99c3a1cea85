//! The box round a scene.

use fourfold_messages::{Instances, Mesh, NodeId};
use glam::Vec3;

use super::index::place_box;
use super::meshes::skinned;
use crate::World;

fn union(a: (Vec3, Vec3), b: (Vec3, Vec3)) -> (Vec3, Vec3) {
    (a.0.min(b.0), a.1.max(b.1))
}

impl World {
    /// The lowest and highest corners of the box round the meshes and 2D content that are shown, if there are any. Skins
    /// count as they are posed, and morphs do not count. It takes time in proportion to the vertices.
    pub fn bounds(&self) -> Option<(Vec3, Vec3)> {
        let shown = self.nodes().map(NodeId::slot).filter_map(|slot| {
            let rough = self.own_box(slot).filter(|_| self.nodes.is_shown(slot) && !self.follows_view(slot))?.0;
            let rough = || Some(place_box(rough, &self.nodes.world_matrix(slot))).map(|it| (it.mins, it.maxs));
            let only =
                self.stores.component::<Mesh>(slot).filter(|_| self.stores.component::<Instances>(slot).is_none());
            only.map_or_else(rough, |mesh| self.tight_box(slot, mesh))
        });
        shown.reduce(union).filter(|(low, high)| (high - low).is_finite())
    }

    fn tight_box(&self, slot: u32, mesh: &Mesh) -> Option<(Vec3, Vec3)> {
        let (placement, palette) = (self.nodes.world_matrix(slot), self.palette(slot, mesh));
        let points = mesh.positions().enumerate().map(|(index, position)| {
            placement
                .transform_point3(palette.as_ref().map_or(position, |palette| skinned(mesh, palette, index, position)))
        });
        points.map(|point| (point, point)).reduce(union)
    }
}
