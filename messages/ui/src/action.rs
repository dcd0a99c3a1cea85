//! What the user does to widgets, as the simulation and the renderer each hear of it.

use std::ops::Range;
use std::time::Duration;

use fourfold_core::{Layers, NodeId, Rect, Size, Transform};
use glam::{DVec2, Mat4, Vec2, Vec4};
use serde::{Deserialize, Serialize};

use super::Control;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Value {
    Flag(bool),
    Number(f32),
    Text(String),
    Choice(usize),
    Scroll(DVec2),
    Real(f64),
    /// Hue, saturation, value and alpha.
    Color(Vec4),
    /// A row of a tree, and whether it is open.
    Expanded(usize, bool),
    /// A column of a table, and whether the greatest is first.
    Sorted(usize, bool),
}

impl Value {
    /// Whether it makes an earlier value for the same control needless.
    pub fn outdates(&self, earlier: &Self) -> bool {
        match (self, earlier) {
            (Self::Expanded(row, _), Self::Expanded(other, _)) => row == other,
            _ => std::mem::discriminant(self) == std::mem::discriminant(earlier),
        }
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Action {
    Activate(NodeId),
    Set(NodeId, Value),
    Focus(Option<NodeId>),
    /// A canvas's size in logical pixels, and in the screen's.
    Resize(NodeId, Vec2, Size),
    /// A gizmo gives its targets these transforms.
    Carry(NodeId, Vec<(NodeId, Transform)>),
    /// A gizmo lets go of them.
    Release(NodeId),
    /// A selection box has been dragged. The matrix is from the world to the clip space of just what is in it.
    Enclose(NodeId, Mat4, Layers),
}

impl Action {
    /// The node that it is for.
    pub fn node(&self) -> Option<NodeId> {
        match *self {
            Self::Focus(node) => node,
            Self::Activate(node)
            | Self::Set(node, _)
            | Self::Resize(node, ..)
            | Self::Carry(node, _)
            | Self::Release(node)
            | Self::Enclose(node, ..) => Some(node),
        }
    }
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
    /// Where the caret is from the text's top left corner.
    pub caret_box: Rect,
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
    /// With the row in a list, or the number of any other part.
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
    /// The selection box that is being dragged, with its physical pixels.
    pub band: Option<(NodeId, Rect)>,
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

    /// The transforms that a gizmo has given, and that the scene has yet to take.
    pub fn carried(&self, acknowledged: u64) -> &[(NodeId, Transform)] {
        let actions = self.unacknowledged(acknowledged);
        actions.fold(&[], |before, action| if let Action::Carry(_, transforms) = action { transforms } else { before })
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
            .chain([self.band.map(|(node, _)| node)])
            .chain(pending)
            .flatten()
    }
}
