//! What the user does to the controls over the scene: gizmos, selection boxes and view cubes.

use std::sync::Arc;

use fourfold_core::{NodeId, Rect, Transform};
use fourfold_protocol::Key;
use fourfold_ui::{Action, Control, CubeFace, Handle, PlacedGizmo, WidgetBox};
use glam::{Vec2, Vec3};

use super::pointing::{CaptureKind, PressCapture};
use super::{EditModifiers, WidgetInteraction};

/// In logical pixels, the least that a selection box is each way.
const LEAST_BOX: f32 = 6.0;

/// A handle that is held. The gizmo is as it was at the press, so a drag does not depend on how far the scene has followed it.
pub(super) struct GizmoDrag {
    node: NodeId,
    gizmo: Arc<PlacedGizmo>,
    pub(super) handle: Handle,
    from: Vec2,
    has_moved: bool,
}

impl WidgetInteraction {
    fn carry(&mut self, gizmo: NodeId, transforms: Vec<(NodeId, Transform)>) {
        self.show(Action::Carry(gizmo, transforms.clone()));
        self.unsent.push(Action::Carry(gizmo, transforms));
    }

    pub(super) fn grip_gizmo(&mut self, spot: &WidgetBox, from: Vec2) {
        self.gizmo_drag = spot.gizmo.clone().and_then(|gizmo| {
            Some(GizmoDrag { node: spot.node, handle: gizmo.handle_at(from)?, gizmo, from, has_moved: false })
        });
    }

    pub(super) fn drag_gizmo(&mut self, to: Vec2, modifiers: EditModifiers) {
        let Some(drag) = self.gizmo_drag.as_mut().filter(|drag| drag.has_moved || to != drag.from) else { return };
        let Some(transforms) = drag.gizmo.dragged(drag.handle, [drag.from, to], modifiers.by_word) else { return };
        drag.has_moved = true;
        let node = drag.node;
        self.carry(node, transforms);
    }

    pub(super) fn release_gizmo(&mut self) {
        let moved = self.gizmo_drag.take().filter(|drag| drag.has_moved);
        self.unsent.extend(moved.map(|drag| Action::Release(drag.node)));
    }

    /// Puts back what a gizmo holds, and returns whether it held anything.
    pub(super) fn give_up_gizmo(&mut self) -> bool {
        let Some(GizmoDrag { node, gizmo, .. }) = self.gizmo_drag.take() else { return false };
        self.carry(node, gizmo.unchanged());
        self.unsent.push(Action::Release(node));
        true
    }

    /// The arrows go along X and Y, and Page Up and Page Down along Z.
    pub(super) fn nudge_gizmo(&mut self, spot: &WidgetBox, key: Key) -> bool {
        let keys = [Key::ArrowLeft, Key::ArrowRight, Key::ArrowDown, Key::ArrowUp, Key::PageDown, Key::PageUp];
        let Some((place, gizmo)) = keys.iter().position(|&it| it == key).zip(spot.gizmo.as_ref()) else { return false };
        self.carry(spot.node, gizmo.nudged(place / 2, if place % 2 == 0 { -1.0 } else { 1.0 }));
        self.unsent.push(Action::Release(spot.node));
        true
    }

    /// Returns whether a selection box has taken a press on the scene.
    pub(super) fn begin_box(&mut self, pixel: Vec2, modifiers: EditModifiers) -> bool {
        let takes = |spot: &&WidgetBox| matches!(spot.widget.control, Some(Control::SelectionBox(it)) if modifiers.shift || !it.needs_shift);
        let taker = self.map.spots.iter().filter(|spot| !spot.disabled).find(takes);
        self.hold = taker.map(|spot| PressCapture { node: spot.node, grip: CaptureKind::Corner(pixel) });
        self.hold.is_some()
    }

    pub(super) fn end_box(&mut self, is_completed: bool) {
        let least = LEAST_BOX * self.map.scale_factor;
        let band = self.feedback.band.take().filter(|(_, pixels)| is_completed && pixels.size().min_element() >= least);
        let enclosed = band
            .zip(self.map.camera)
            .map(|((node, it), camera)| Action::Enclose(node, camera.cropped(it), camera.layers));
        self.unsent.extend(enclosed);
    }

    pub(super) fn drag_box(&mut self, node: NodeId, corners: [Vec2; 2]) {
        self.feedback.band = Rect::enclosing(corners).map(|pixels| (node, pixels));
    }

    /// The direction of the face, the edge or the corner of a view cube at a pixel, and the number of that ninth of its face.
    pub(super) fn cube_part(&self, spot: &WidgetBox, pixel: Vec2) -> Option<(Vec3, usize)> {
        let (camera, point) = (self.map.camera?, spot.locate(pixel)?);
        CubeFace::all(&camera, spot.size).enumerate().find_map(|(number, face)| {
            let (part, [normal, right, down]) = (face.part_at(point)?, face.axes);
            Some((normal + right * part.x + down * part.y, number * 9 + (4.0 + part.x + 3.0 * part.y) as usize))
        })
    }

    /// An arrow goes to the next face that way.
    pub(super) fn turn_cube(&mut self, way: Vec2) {
        self.look_from = self.map.camera.map(|camera| {
            let next = camera.rotation * Vec3::new(way.x, -way.y, 0.0);
            let axis = next.abs().max_position();
            Vec3::AXES[axis] * next[axis].signum()
        });
    }
}
