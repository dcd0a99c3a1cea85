//! What the user does to widgets, as the simulation and the renderer each hear of it.

use std::ops::Range;
use std::time::Duration;

use fourfold_core::{NodeId, Size};
use glam::{DVec2, Vec2};
use serde::{Deserialize, Serialize};

use super::Control;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Value {
    Flag(bool),
    Number(f32),
    Text(String),
    Choice(usize),
    Scroll(DVec2),
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Action {
    Activate(NodeId),
    Set(NodeId, Value),
    Focus(Option<NodeId>),
    /// A canvas's size in logical pixels, and in the screen's.
    Resize(NodeId, Vec2, Size),
}

/// The text input that has the keyboard, as it is to be drawn. Places are bytes of `text`.
#[derive(Clone, Debug, PartialEq)]
pub struct Editing {
    pub node: NodeId,
    /// The control's text when this was worked out. If the application changes that, this no longer applies.
    pub committed: String,
    /// With what an input method has under way.
    pub text: String,
    pub composing: Range<usize>,
    pub anchor: usize,
    pub caret: usize,
    /// How far the caret is from the text's left end.
    pub caret_x: f32,
    /// How far the text is moved to the left, to keep the caret in view.
    pub shift: f32,
}

/// A menu that is open.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Popup {
    pub node: NodeId,
    pub highlighted: Option<usize>,
    /// The first item in view.
    pub first: usize,
}

/// What the input actor has the renderer show without waiting for a step.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Feedback {
    /// With the row, in a list.
    pub hovered: Option<(NodeId, Option<usize>)>,
    pub pressed: Option<NodeId>,
    /// Whether the focus came by keyboard, and so has a ring.
    pub ring: bool,
    /// Actions and their serials. Each wins over the scene until a snapshot acknowledges it.
    pub pending: Vec<(u64, Action)>,
    pub editing: Option<Editing>,
    pub popup: Option<Popup>,
    /// The widget whose tooltip appears, and when.
    pub tooltip: Option<(NodeId, Duration)>,
}

impl Feedback {
    fn unacknowledged(&self, acknowledged: u64) -> impl Iterator<Item = &Action> {
        self.pending.iter().filter(move |(serial, _)| *serial > acknowledged).map(|(_, action)| action)
    }

    /// A node's control, as the user has left it.
    pub fn control(&self, node: NodeId, published: &Control, acknowledged: u64) -> Control {
        let mut control = published.clone();
        for action in self.unacknowledged(acknowledged) {
            match action {
                Action::Set(target, value) if *target == node => control.set(value),
                _ => {}
            }
        }
        control
    }

    /// The node with the keyboard, as the user has left it.
    pub fn focus(&self, published: Option<NodeId>, acknowledged: u64) -> Option<NodeId> {
        let latest = |before, action: &Action| if let Action::Focus(node) = action { *node } else { before };
        self.unacknowledged(acknowledged).fold(published, latest)
    }

    /// The widgets that it has anything to say of.
    pub fn nodes(&self) -> impl Iterator<Item = NodeId> {
        let pending = self.pending.iter().map(|(_, action)| match action {
            Action::Set(node, _) => Some(*node),
            _ => None,
        });
        let editing = self.editing.as_ref().map(|editing| editing.node);
        [self.hovered.map(|(node, _)| node), self.pressed, editing, self.popup.map(|popup| popup.node)]
            .into_iter()
            .chain(pending)
            .flatten()
    }
}
