//! Publishing the scene. All views share one stream of snapshots, which begins when the first opens and ends when the last closes.

use std::time::Duration;

use fourfold_core::{NodeId, ViewId};
use fourfold_protocol::PoseSnapshot;

use super::Simulation;
use super::publisher::Publisher;

/// Edits made between steps ride with the next step if it is this near, and are otherwise published on their own.
const EDIT_PATIENCE: Duration = Duration::from_millis(50);

impl Simulation {
    /// Moves the scene's dirty flags to the publisher.
    fn take_dirty_flags(&mut self) {
        let world = &mut self.world;
        world.selection.prune(&world.graph);
        if let Some(publisher) = &mut self.publisher {
            publisher.follow_selection(&world.selection.nodes);
            publisher.mark_changed(&world.graph);
            publisher.views.find_cameras(world);
        }
        world.graph.stores.clear_unpublished();
        world.graph.nodes.unpublished.dirty.clear();
        world.graph.nodes.unpublished.rewound = false;
        world.refresh_debug_lines();
    }

    /// Adds a view. If it is the only one, a new stream begins, with the whole scene first.
    pub fn open_view(&mut self, view: ViewId) {
        self.take_dirty_flags();
        self.publisher.get_or_insert_with(|| Publisher::new(&self.settings, &self.world)).views.open(view);
    }

    /// Removes a view. If it was the last, the stream ends.
    pub fn close_view(&mut self, view: ViewId) {
        self.publisher.take_if(|publisher| {
            publisher.views.close(view);
            publisher.views.is_empty()
        });
    }

    /// Gives a view a camera of its own, or with `None` the world's.
    pub fn set_view_camera(&mut self, view: ViewId, camera: Option<NodeId>) {
        self.publisher.iter_mut().for_each(|publisher| publisher.views.set_camera(view, camera, &self.world));
    }

    /// Takes back a buffer that the renderer is done with.
    pub fn recycle(&mut self, buffer: PoseSnapshot) {
        if let Some(publisher) = &mut self.publisher {
            publisher.recycle(buffer);
        }
    }

    /// A snapshot of what the renderer has yet to hear, if it is time for one and a buffer is free. With `urgent`, edits do not
    /// wait for the next step.
    pub fn publish(&mut self, now: Duration, urgent: bool) -> Option<PoseSnapshot> {
        if self.is_catching_up() || self.publisher.is_none() {
            return None;
        }
        let edits_too = urgent || self.next_step(now).is_none_or(|due| due > now + EDIT_PATIENCE);
        let playback = self.playback();
        self.take_dirty_flags();
        self.publisher.as_mut()?.publish(&mut self.world, playback, now, edits_too).inspect(|_| self.quiet_steps = 0)
    }

    /// Whether the renderer has been sent every change.
    pub fn is_published(&mut self) -> bool {
        self.take_dirty_flags();
        self.publisher.as_ref().is_none_or(|publisher| !publisher.has_changes(&self.world))
    }
}
