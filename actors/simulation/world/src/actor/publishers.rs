//! The views that the scene is published to. Each has its own dirty flags and buffers, so a slow one holds up no other.

use std::collections::BTreeMap;
use std::ops::Range;
use std::time::Duration;

use fourfold_core::{NodeId, ViewId};
use fourfold_protocol::PoseSnapshot;

use super::Simulation;
use super::publisher::Publisher;
use crate::world::World;

/// Edits made between steps ride with the next step if it is this near, and are otherwise published on their own.
const EDIT_PATIENCE: Duration = Duration::from_millis(50);

#[derive(Default)]
pub(super) struct ViewPublishers(BTreeMap<ViewId, Publisher>);

impl ViewPublishers {
    pub(super) fn buffers(&self) -> usize {
        self.0.values().map(Publisher::buffers).sum()
    }

    pub(super) fn have_buffers(&self) -> bool {
        self.0.values().all(Publisher::has_buffer)
    }

    pub(super) fn stepped(&mut self, finished: u64, interval: Range<Duration>) {
        self.0.values_mut().for_each(|publisher| publisher.stepped(finished, interval.clone()));
    }

    pub(super) fn retime(&mut self, end: Duration) {
        self.0.values_mut().for_each(|publisher| publisher.retime(end));
    }

    /// Moves the scene's dirty flags to every view.
    fn share_dirty_flags(&mut self, world: &mut World) {
        for publisher in self.0.values_mut() {
            publisher.mark_changed(&world.graph);
            publisher.find_camera(world);
        }
        world.graph.stores.clear_unpublished();
        world.graph.nodes.unpublished.dirty.clear();
        world.graph.nodes.unpublished.rewound = false;
        world.refresh_debug_lines();
    }
}

impl Simulation {
    /// Begins to publish to a view, with the whole scene first.
    pub fn open_view(&mut self, view: ViewId) {
        self.publishers.share_dirty_flags(&mut self.world);
        self.publishers.0.insert(view, Publisher::new(&self.settings, &self.world));
    }

    /// Ceases to publish to a view.
    pub fn close_view(&mut self, view: ViewId) {
        self.publishers.0.remove(&view);
    }

    /// Gives a view a camera of its own, or with `None` the world's.
    pub fn set_view_camera(&mut self, view: ViewId, camera: Option<NodeId>) {
        self.publishers.0.get_mut(&view).into_iter().for_each(|publisher| publisher.set_camera(camera, &self.world));
    }

    /// Takes back a buffer that a view is done with.
    pub fn recycle(&mut self, view: ViewId, buffer: PoseSnapshot) {
        if let Some(publisher) = self.publishers.0.get_mut(&view) {
            publisher.recycle(buffer);
        }
    }

    /// A snapshot of what a view has yet to hear, if it is time for one and a buffer is free. With `urgent`, edits
    /// do not wait for the next step.
    pub fn publish(&mut self, view: ViewId, now: Duration, urgent: bool) -> Option<PoseSnapshot> {
        if self.is_catching_up() {
            return None;
        }
        let edits_too = urgent || self.next_step(now).is_none_or(|due| due > now + EDIT_PATIENCE);
        let playback = self.playback();
        self.publishers.share_dirty_flags(&mut self.world);
        self.publishers.0.get_mut(&view)?.publish(&mut self.world, playback, now, edits_too)
    }

    /// Whether a view has been sent every change.
    pub fn is_published(&mut self, view: ViewId) -> bool {
        self.publishers.share_dirty_flags(&mut self.world);
        self.publishers.0.get(&view).is_none_or(|publisher| !publisher.has_changes(&self.world))
    }
}
