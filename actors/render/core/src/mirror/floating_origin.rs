//! Reference frames in the mirror. They are composed in `f64`, and the picture's origin rides with the camera's frame,
//! so that what is near the camera has small coordinates however far out it is.

use fourfold_core::{Affine3x4, NodeId, SlotSet};
use fourfold_protocol::{FramePose, NodeRecord};
use glam::{Affine3A, DAffine3, DVec3, Vec3, Vec4};
use rustc_hash::FxHashMap;

use super::Mirror;

/// The origin follows the camera within its frame in steps of this size, since each step places every node again.
const STRIDE: f64 = 1024.0;

#[derive(Default)]
pub(super) struct FloatingOrigin {
    /// By slot, the previous and the current pose.
    frames: FxHashMap<u32, [FramePose; 2]>,
    pub(super) frame_slots: SlotSet,
    roots: SlotSet,
    /// The frame that the camera was in, and where in the world the picture's origin was, when nodes were last placed.
    pub(super) frame: Option<NodeId>,
    origin: DVec3,
    /// Whether another view has been selected since then.
    pub(super) is_outdated: bool,
}

impl FloatingOrigin {
    fn is_used(&self) -> bool {
        !self.frames.is_empty()
    }

    pub(super) fn restructure(&mut self, slot: u32, record: Option<&NodeRecord>) {
        if !record.is_some_and(|record| record.is_frame) {
            self.frames.remove(&slot);
            self.frame_slots.remove(slot);
        }
        self.roots.set(slot, record.is_some_and(|record| record.parent.is_none()));
    }

    pub(super) fn pose_frame(&mut self, slot: u32, pose: FramePose) {
        let poses = self.frames.entry(slot).or_insert([pose; 2]);
        *poses = [poses[1], pose];
        self.frame_slots.insert(slot);
    }

    /// What is taken from the position of a node that has no parent, to bring it from the world's space to the picture's. Near the
    /// origin the first difference is exact, so taking it away in two parts loses nothing.
    pub(super) fn root_shift(&self) -> (Vec3, Vec3) {
        let coarse = self.origin.as_vec3();
        (coarse, (self.origin - coarse.as_dvec3()).as_vec3())
    }

    /// Takes that from the matrices at some places.
    pub(super) fn shift_roots(&self, places: impl Iterator<Item = usize>, matrices: &mut [Affine3x4]) {
        if self.origin == DVec3::ZERO {
            return;
        }
        let (coarse, fine) = self.root_shift();
        let shifts = [0, 1, 2].map(|row| (Vec4::ZERO.with_w(coarse[row]), Vec4::ZERO.with_w(fine[row])));
        for place in places {
            for (row, (coarse, fine)) in matrices[place].0.iter_mut().zip(shifts) {
                *row = *row - coarse - fine;
            }
        }
    }
}

impl Mirror {
    fn exact_local(&self, slot: u32) -> DAffine3 {
        let Some([from, to]) = self.floating_origin.frames.get(&slot) else {
            return self.local_matrix(slot).as_daffine3();
        };
        if !self.moving.contains(slot) {
            return DAffine3::from_rotation_translation(to.rotation, to.origin);
        }
        let alpha = f64::from(self.alpha);
        let turn = self.spins.get(&slot).map_or(DVec3::ZERO, |turn| turn.as_dvec3());
        let [unwind, wind] = [-turn, turn * alpha].map(glam::DQuat::from_scaled_axis);
        let rotation = wind * from.rotation.slerp(unwind * to.rotation, alpha);
        DAffine3::from_rotation_translation(rotation.normalize(), from.origin + (to.origin - from.origin) * alpha)
    }

    fn exact_world(&self, slot: u32) -> DAffine3 {
        self.hierarchy.lineage(slot).fold(DAffine3::IDENTITY, |below, slot| self.exact_local(slot) * below)
    }

    fn camera_slot(&self) -> Option<u32> {
        let camera = self.view.scene_settings.viewpoint.filter(|_| self.floating_origin.is_used())?.node;
        self.contains(camera).then_some(camera.slot())
    }

    /// The nearest reference frame on or above the camera.
    pub(crate) fn camera_frame(&self) -> Option<NodeId> {
        let frame =
            self.hierarchy.lineage(self.camera_slot()?).find(|slot| self.floating_origin.frames.contains_key(slot))?;
        self.node(frame)
    }

    pub(super) fn has_origin_moved(&self) -> bool {
        let origin = &self.floating_origin;
        self.camera_frame() != origin.frame || (origin.is_outdated && origin.is_used())
    }

    /// Moves the picture's origin to where the camera now is.
    pub(super) fn move_origin(&mut self) {
        (self.floating_origin.frame, self.floating_origin.is_outdated) = (self.camera_frame(), false);
        let place = |slot| self.exact_world(slot).translation;
        let frame = self.floating_origin.frame.map_or(DVec3::ZERO, |frame| place(frame.slot()));
        let camera = self.camera_slot().map(place).filter(|camera| camera.is_finite()).unwrap_or(frame);
        let origin = frame + ((camera - frame) / STRIDE).round() * STRIDE;
        if std::mem::replace(&mut self.floating_origin.origin, origin) != origin {
            self.unplaced.union(&self.floating_origin.roots);
        }
    }

    /// Where a reference frame is in the picture's space.
    pub(super) fn place_frame(&self, slot: u32) -> Affine3A {
        let world = self.exact_world(slot);
        DAffine3 { translation: world.translation - self.floating_origin.origin, ..world }.as_affine3a()
    }

    /// Where the world's own origin is in the picture's space.
    pub(crate) fn world_placement(&self) -> Affine3A {
        Affine3A::from_translation((DVec3::ZERO - self.floating_origin.origin).as_vec3())
    }

    pub(crate) fn in_world(&self, placement: &Affine3A) -> Affine3A {
        Affine3A {
            translation: (placement.translation.as_dvec3() + self.floating_origin.origin).as_vec3a(),
            ..*placement
        }
    }
}
