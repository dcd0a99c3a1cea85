//! A node as a line of sight sees it, by the rules that the renderer places it by.

use fourfold_graphics::Mask;
use fourfold_messages::{Eye, Footing, Ray, Setting, Sight, Space, Tier, Transform};
use fourfold_motion::ReferenceFrame;
use glam::{Affine3A, Vec3, Vec3A};
use smallvec::SmallVec;

use crate::World;

pub(super) struct Sighting {
    pub(super) setting: Setting,
    /// In world space, or the screen's.
    pub(super) placement: Affine3A,
    /// In the node's space. Its direction is as long as the sight's is there.
    pub(super) ray: Ray,
    pub(super) eye: Eye,
    /// How far away it counts as being among what is layered.
    pub(super) depth: f32,
    pub(super) opacity: f32,
    /// The masks on it and above it: the slot of each, its placement, and whether its +Y is down.
    pub(super) masks: SmallVec<[(u32, Affine3A, bool); 2]>,
}

impl Sighting {
    pub(super) fn is_y_down(&self) -> bool {
        self.setting.y_down.unwrap_or(self.eye.y_down)
    }
}

/// The inverse, also for something flat that is scaled to nothing along Z.
pub(super) fn inverse(mut placement: Affine3A) -> Affine3A {
    let axes = &mut placement.matrix3;
    if axes.z_axis == Vec3A::ZERO {
        axes.z_axis = axes.x_axis.cross(axes.y_axis);
    }
    placement.inverse()
}

fn carried(ray: Ray, matrix: &Affine3A) -> Ray {
    Ray::new(matrix.transform_point3(ray.origin), matrix.transform_vector3(ray.direction))
}

impl World {
    /// The camera behind a sight, in world space. A bare ray looks along itself.
    fn eye_of(&self, sight: &Sight) -> Eye {
        let frame = sight.frame.and_then(|frame| self.world_matrix(frame).ok()).unwrap_or_default();
        let along = |ray: Ray| Transform::from(ray.origin).looking_at(ray.origin + ray.direction, Vec3::Y).matrix();
        let eye = sight.eye.unwrap_or_else(|| Eye { pose: sight.ray.map(along).unwrap_or_default(), ..Eye::default() });
        Eye { pose: frame * eye.pose, ..eye }
    }

    fn ray_for(&self, setting: &Setting, sight: &Sight) -> Option<Ray> {
        match setting.overlay {
            Some(_) if let Some((_, place)) = sight.within => Some(Sight::through(place)),
            Some(Space::Viewport) => sight.in_viewport.map(Sight::through),
            Some(_) => sight.on_screen.map(Sight::through),
            None if setting.space == Some(Space::Camera) && sight.eye.is_none() => None,
            None => self.ray_in(*sight, None),
        }
    }

    /// It is `None` if the sight does not reach the node's space, or only a view knows where the node is.
    pub(super) fn sighting(&self, slot: u32, sight: &Sight) -> Option<Sighting> {
        let (eye, lineage): (_, SmallVec<[u32; 16]>) =
            (self.eye_of(sight), self.nodes.hierarchy.lineage(slot).collect());
        let (mut setting, mut placement, mut sheet) = (Setting::default(), Affine3A::IDENTITY, Affine3A::IDENTITY);
        let (mut opacity, mut masks, mut is_framed) = (1.0, SmallVec::new(), false);
        let mut below = &lineage[..];
        if let Some((widget, _)) = sight.within {
            // The widget's space stands in for the screen's.
            below = &lineage[..lineage.iter().position(|&above| self.nodes.id(above) == widget)?];
            setting = setting.below(widget.slot(), Footing { is_widget: true, ..Footing::default() });
        }
        for &slot in below.iter().rev() {
            let footing = Some(self.own_footing(slot)).filter(|footing| !footing.is_widget)?;
            placement = setting.place(footing, [&Affine3A::IDENTITY, &placement, &self.nodes.local_matrix(slot)], &eye);
            setting = setting.below(slot, footing);
            sheet = if setting.sheet.is_none_or(|root| root == slot) { placement } else { sheet };
            opacity *= self.nodes.slots[slot as usize].opacity;
            is_framed |= self.stores.component::<ReferenceFrame>(slot).is_some();
            masks.extend(
                self.stores.component::<Mask>(slot).map(|_| (slot, placement, setting.y_down.unwrap_or(eye.y_down))),
            );
        }
        // World matrices are too coarse for what is far out in a reference frame.
        let ray = match is_framed && setting.space.is_none() {
            true => self.ray_in(*sight, Some(self.nodes.id(slot)))?,
            false => carried(self.ray_for(&setting, sight)?, &inverse(placement)),
        };
        let depth = if setting.tier() == Tier::Overlay { -sheet.translation.z } else { eye.depth_of_sheet(&sheet) };
        Some(Sighting { setting, placement, ray, eye, depth, opacity, masks })
    }

    /// A point of one node in the space that another's position is given in, as they are shown.
    pub(crate) fn point_above(&self, slot: u32, (from, point): (u32, Vec3), sight: &Sight) -> Option<Vec3> {
        let (Ray { origin, direction }, above) = (self.sighting(from, sight)?.ray, self.ray_above(slot, sight)?);
        Some(above.origin + above.direction * (point - origin).dot(direction) / direction.length_squared())
    }

    /// A sight in the space that a node's position is given in.
    pub(crate) fn ray_above(&self, slot: u32, sight: &Sight) -> Option<Ray> {
        let own = self.sighting(slot, sight)?;
        let is_turned = matches!(
            self.own_footing(slot).space,
            Some(Space::Billboard | Space::CylindricalBillboard | Space::PixelBillboard | Space::Plane)
        );
        match self.nodes.hierarchy.parent(slot) {
            Some(parent) if is_turned || self.own_footing(slot).space.is_none() => {
                Some(self.sighting(parent, sight)?.ray)
            }
            None if own.setting.space != Some(Space::Camera) => self.ray_for(&own.setting, sight),
            _ => Some(carried(own.ray, &self.nodes.local_matrix(slot))),
        }
    }
}
