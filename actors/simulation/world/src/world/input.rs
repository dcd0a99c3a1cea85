//! The world's calls for input.

use fourfold_core::{NodeId, Result};
use fourfold_protocol::ResolvedInput;

use super::World;
use crate::input::Input;

impl World {
    /// The keys, the buttons and the pointer.
    pub fn input(&self) -> &Input {
        &self.input
    }

    pub(crate) fn apply_input(&mut self, input: &ResolvedInput) -> Result<()> {
        self.input.note(&mut self.graph, &mut self.physics, &self.picking, input);
        self.deliver_events()
    }

    /// Gives the keyboard to a node, which need not be a widget, or with `None` to the world. Key events are emitted
    /// on that node, and bubble.
    pub fn set_focus(&mut self, node: impl Into<Option<NodeId>>) -> Result<()> {
        self.input.set_focus(&mut self.graph, node)
    }

    /// The node that has the keyboard.
    pub fn focus(&self) -> Option<NodeId> {
        self.input.focused(&self.graph)
    }

    /// Has the pointer's events go to a node, wherever the pointer goes, until the button that is down comes up. The
    /// drag does not steer the camera meanwhile. With no button down it does nothing.
    pub fn capture_pointer(&mut self, node: NodeId) -> Result<()> {
        self.input.capture_pointer(&mut self.graph, node)
    }

    /// Keeps fingers from steering the camera until this one lifts, as a node that they work needs.
    pub fn capture_touch(&mut self, id: u64) {
        self.input.capture_touch(id);
    }

    /// Ends a capture early.
    pub fn release_pointer(&mut self) {
        self.input.release_pointer()
    }
}
