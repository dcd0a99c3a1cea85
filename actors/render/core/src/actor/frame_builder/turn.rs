//! One view's turn with the scene that all views share, and the pictures that it gives a back end.

use std::sync::Arc;
use std::time::Duration;

use fourfold_core::{Extent, NodeId, Size, Warning};
use fourfold_protocol::{ShownFrame, View};

use super::FrameBuilder;
use crate::scene::Scene;
use crate::{Picture, Plan};

/// One view at work on the scene. What that changes, the other views must hear of.
pub(in crate::actor) struct Turn<'a> {
    pub(in crate::actor) own: &'a mut FrameBuilder,
    pub(in crate::actor) others: [&'a mut [FrameBuilder]; 2],
    pub(in crate::actor) scene: &'a mut Scene,
}

/// The pictures of one frame. Each takes the place of the one before in the back end's buffers.
pub struct FrameViews<'a> {
    pub(in crate::actor) turn: Turn<'a>,
    pub(in crate::actor) time: f64,
}

impl FrameViews<'_> {
    /// What it shows, for the input actor.
    pub fn seen(&self) -> ShownFrame {
        self.turn.own.seen(&self.turn.scene.mirror)
    }

    pub fn plan(&self) -> Arc<Plan> {
        self.turn.own.plan.clone()
    }

    /// The size of the view's own picture.
    pub fn size(&self) -> Size {
        self.turn.own.camera_views[self.turn.own.camera_views.len() - 1].extent.size
    }

    /// The back end must take in all that it says is stale.
    pub fn picture(&mut self, camera_view: usize) -> Picture<'_> {
        self.turn.prepare(camera_view, self.time)
    }

    /// Tells the host of something that the back end cannot draw.
    pub fn warn(&mut self, warning: Warning) {
        self.turn.own.batches_2d.warnings.push(warning);
    }

    /// The node that has a slot.
    pub fn node(&self, slot: u32) -> Option<NodeId> {
        self.turn.scene.mirror.node(slot)
    }

    /// The picture of the view itself, which is the only one unless something shows another camera.
    pub fn own_picture(&mut self) -> Picture<'_> {
        self.picture(self.turn.own.camera_views.len() - 1)
    }
}

impl Turn<'_> {
    fn others(&mut self) -> impl Iterator<Item = &mut FrameBuilder> {
        self.others.iter_mut().flat_map(|others| others.iter_mut())
    }

    /// Brings the scene up to date, and then the view's own share of it.
    pub(in crate::actor) fn follow(&mut self) {
        self.own.forget_handed_over();
        if self.scene.follow() {
            let is_renumbered = std::mem::take(&mut self.scene.batches.is_renumbered);
            for view in self.others.iter_mut().flat_map(|others| others.iter_mut()).chain([&mut *self.own]) {
                view.forget_handed_over();
                view.stale.add_shared(&self.scene.changed);
                view.culled = None;
                if is_renumbered {
                    view.lists.instances.forget_runs();
                }
            }
        }
        self.own.follow(self.scene);
    }

    fn look_through(&mut self, view: Option<View>) {
        self.scene.mirror.set_eye(view.map(|view| view.eye()).unwrap_or_default());
        self.follow();
    }

    /// Lays out the widgets, and does the rest that does not depend on the camera.
    pub(in crate::actor) fn interpolate(&mut self, extent: Extent) {
        self.own.interface.update(&mut self.scene.mirror, extent);
        self.follow();
    }

    /// Does that, and poses each camera that is drawn.
    pub(in crate::actor) fn aim(&mut self, now: Duration, extent: Extent) {
        self.interpolate(extent);
        self.own.pose_cameras(self.scene, now, extent);
        let view = self.own.view();
        self.look_through(view);
        let (FrameBuilder { interface, batches_2d, stale, culled, .. }, mirror) = (&mut *self.own, &self.scene.mirror);
        if let Some(floating) = interface.map_widgets(mirror, view.as_ref(), now) {
            batches_2d.set_floating(&floating, mirror, stale);
            *culled = None;
        }
        self.own.interface.draw_scene_controls(&mut self.scene.mirror);
        self.own.follow(self.scene);
    }

    fn prepare(&mut self, camera_view: usize, time: f64) -> Picture<'_> {
        self.look_through(self.own.camera_views[camera_view].view);
        self.own.paint_groups(self.scene, camera_view, time);
        self.own.cull(self.scene, camera_view);
        self.scene.mirror.list_placing_jobs(&mut self.own.placing_jobs, &mut self.own.stale);
        let (sent, gpu_scene) = (std::mem::take(&mut self.own.stale), self.own.gpu_scene);
        self.others()
            .filter(|other| gpu_scene.is_some() && other.gpu_scene == gpu_scene)
            .for_each(|other| other.stale.note_sent(&sent));
        (self.own.stale, self.own.handed_over) = (sent, true);
        self.own.picture(self.scene, camera_view, time)
    }
}
