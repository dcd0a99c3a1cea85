//! The views that the scene is published to. Each has its own marks and buffers, so a slow one holds up no other.

use std::collections::BTreeMap;
use std::ops::Range;
use std::time::Duration;

use fourfold_messages::{NodeId, PoseSnapshot, ViewId};

use super::Simulation;
use super::publisher::Publisher;
use crate::World;

/// Edits made between steps ride with the next step if it is this near, and are otherwise published on their own.
const EDIT_PATIENCE: Duration = Duration::from_millis(50);

#[derive(Default)]
pub(super) struct Audience(BTreeMap<ViewId, Publisher>);

impl Audience {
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

    /// Moves the scene's marks to every view.
    fn share_marks(&mut self, world: &mut World) {
        for publisher in self.0.values_mut() {
            publisher.take_note(&world.nodes, world.time.step);
            publisher.find_camera(world);
        }
        world.nodes.unpublished.marks.clear();
        world.nodes.unpublished.rewound = false;
        world.refresh_guides();
    }
}

impl Simulation {
    /// Begins to publish to a view, with the whole scene first.
    pub fn open_view(&mut self, view: ViewId) {
        self.audience.share_marks(&mut self.world);
        self.audience.0.insert(view, Publisher::new(&self.settings, &self.world));
    }

    /// Ceases to publish to a view.
    pub fn close_view(&mut self, view: ViewId) {
        self.audience.0.remove(&view);
    }

    /// Gives a view a camera of its own, or with `None` the world's.
    pub fn set_view_camera(&mut self, view: ViewId, camera: Option<NodeId>) {
        self.audience.0.get_mut(&view).into_iter().for_each(|publisher| publisher.set_camera(camera, &self.world));
    }

    /// Takes back a buffer that a view is done with.
    pub fn recycle(&mut self, view: ViewId, buffer: PoseSnapshot) {
        if let Some(publisher) = self.audience.0.get_mut(&view) {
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
        self.audience.share_marks(&mut self.world);
        self.audience.0.get_mut(&view)?.publish(&mut self.world, playback, now, edits_too)
    }

    /// Whether a view has been sent every change.
    pub fn is_published(&mut self, view: ViewId) -> bool {
        self.audience.share_marks(&mut self.world);
        self.audience.0.get(&view).is_none_or(|publisher| !publisher.has_news(&self.world))
    }
}
