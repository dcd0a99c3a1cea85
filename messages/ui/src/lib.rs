//! Widgets as data. The simulation holds their values, the renderer lays them out and draws them, and the input actor
//! works them.

mod action;
mod constraint;
mod controls;
mod handles;
mod layout;
mod map;
mod metrics;
mod projector;
mod theme;

use fourfold_core::ViewId;
use serde::{Deserialize, Serialize};

pub use action::{Action, Editing, Feedback, Popup, Value};
pub use constraint::{Constraint, Guide, Relation, Side};
pub use controls::{
    Axis, AxisRange, Button, Canvas, Chart, Checkbox, ColorPicker, Column, Control, Entry, Gizmo, GizmoMode, Image,
    Label, List, Menu, NumberField, Panel, Progress, Radio, Rows, Ruler, ScrollView, SelectionBox, Series,
    SeriesPoints, Slider, Splitter, Table, Tabs, TextArea, TextInput, Toggle, Tree, ViewCube, Viewport,
};
pub use handles::{CubeFace, GizmoTarget, Handle, HandleShape, PlacedGizmo};
pub use layout::{Align, Arrangement, Direction, Edges, Layout, Length, Position};
pub use map::{WidgetBox, WidgetMap};
pub use metrics::{Metrics, Thumb};
pub use projector::Projector;
pub use theme::Theme;

/// A component with the text that appears when the pointer rests on its widget, or the keyboard comes to it.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Tooltip {
    /// The text.
    pub text: String,
}

impl Tooltip {
    /// With this text.
    pub fn new(text: impl Into<String>) -> Self {
        Self { text: text.into() }
    }
}

/// A component that greys its widget and those below it, and keeps the user from working them.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Disabled;

/// A component that keeps the widgets, the 2D content and what render features draw, such as a grid, to one view. It covers its node
/// and those below it. Meshes are kept to a view by its camera's layers.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct OnlyIn(pub ViewId);

/// What a widget is to a screen reader, where its control does not say.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[non_exhaustive]
pub enum Role {
    /// Widgets that belong together.
    Group,
    /// The title of what follows.
    Heading,
    /// A box that asks for an answer.
    Dialog,
    /// A row of commands.
    Toolbar,
    /// Its text is read out when it changes.
    Status,
    /// It can take the keyboard, and is activated as a button is.
    Button,
}

/// A component that tells screen readers, and tests, more than its widget's control does.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
#[must_use]
pub struct Accessible {
    /// Its name, in place of the control's own label.
    pub label: Option<String>,
    /// More about it. The default is its tooltip.
    pub description: Option<String>,
    /// What it is.
    pub role: Option<Role>,
    /// Tab goes from lower to higher, and through equals in the tree's order. Under zero, it passes the widget by.
    pub tab_index: i32,
}

impl Accessible {
    /// With nothing to add.
    pub fn new() -> Self {
        Self::default()
    }

    fourfold_core::setters! {
        /// Sets its name.
        label: impl Into<String> => |label| Some(Into::into(label));
        /// Says more about it.
        description: impl Into<String> => |text| Some(Into::into(text));
        /// Says what it is.
        role: Role => Some;
        /// Sets its place in the order of Tab.
        tab_index: i32;
    }
}

/// All of a node's components that make it a widget.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Widget {
    pub control: Option<Control>,
    pub layout: Layout,
    pub tooltip: Option<Tooltip>,
    pub accessible: Accessible,
}

impl Widget {
    /// What screen readers call it.
    pub fn name(&self) -> &str {
        self.accessible.label.as_deref().or(self.control.as_ref().map(Control::label)).unwrap_or_default()
    }

    pub fn takes_focus(&self) -> bool {
        self.accessible.role == Some(Role::Button) || self.control.as_ref().is_some_and(Control::takes_focus)
    }

    /// Whether what is below it is cut off at its edges.
    pub fn clips(&self) -> bool {
        self.layout.clip || matches!(self.control, Some(Control::ScrollView(_) | Control::Canvas(_)))
    }
}
