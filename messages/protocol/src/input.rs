//! Input as the host reports it.

mod keys;
mod resolved;

use fourfold_core::NodeId;
use glam::Vec2;
use serde::{Deserialize, Serialize};

pub use keys::{GamepadAxis, GamepadButton, GamepadChange, Key, Modifiers};
pub use resolved::{Overlay, PlatformOutput, PointerTarget, ResolvedInput, ShownFrame};

/// A pointer's button. A finger or a pen on the surface is the primary one.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[non_exhaustive]
pub enum PointerButton {
    /// Usually the left one.
    Primary,
    /// Usually the right one.
    Secondary,
    /// The wheel, pressed.
    Middle,
}

/// What the user points with.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[non_exhaustive]
pub enum PointerKind {
    /// A mouse or a touchpad.
    #[default]
    Mouse,
    /// A finger on the screen.
    Touch,
    /// A pen.
    Pen,
}

/// How far a [`Touch`] has got.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[non_exhaustive]
pub enum TouchPhase {
    /// It has touched the surface.
    Began,
    /// It has moved. A pen may do that above the surface.
    Moved,
    /// It has lifted.
    Ended,
    /// The platform has taken it back, so it is no click.
    Cancelled,
}

/// A finger or a pen. Each gives events of its own. The first one down is also the pointer, and a second finger makes a pinch.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Touch {
    /// Tells it from the others that are down.
    pub id: u64,
    /// What it is.
    pub kind: PointerKind,
    /// How far it has got.
    pub phase: TouchPhase,
    /// In physical pixels from the view's top left corner.
    pub position: Vec2,
    /// From 0 to 1.
    pub pressure: f32,
    /// How a pen leans.
    #[serde(default)]
    pub tilt: Tilt,
}

/// How a pen leans. The default is upright.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Tilt {
    /// How far it is from upright, up to a quarter of a turn.
    pub angle: f32,
    /// Which way its top points, clockwise from the screen's +X, if the host can tell.
    pub azimuth: Option<f32>,
}

impl Tilt {
    const UPRIGHT: Self = Self { angle: 0.0, azimuth: None };

    fn is_upright(&self) -> bool {
        *self == Self::UPRIGHT
    }
}

impl Touch {
    /// A finger, pressing fully.
    pub const fn finger(id: u64, phase: TouchPhase, position: Vec2) -> Self {
        Self { id, kind: PointerKind::Touch, phase, position, pressure: 1.0, tilt: Tilt::UPRIGHT }
    }

    /// A pen.
    pub const fn pen(id: u64, phase: TouchPhase, position: Vec2, pressure: f32) -> Self {
        Self { id, kind: PointerKind::Pen, phase, position, pressure, tilt: Tilt::UPRIGHT }
    }

    /// Sets how it leans.
    #[must_use]
    pub const fn tilt(self, tilt: Tilt) -> Self {
        Self { tilt, ..self }
    }
}

/// A command to a text input. The host finds these, since their keys depend on the platform and the layout. What
/// is pasted comes as [`InputEvent::Text`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[non_exhaustive]
pub enum EditCommand {
    /// Offers the selection to the clipboard.
    Copy,
    /// Offers it, and deletes it.
    Cut,
    /// Selects all the text.
    SelectAll,
    /// Takes back the last edit.
    Undo,
    /// Makes that edit again.
    Redo,
}

impl EditCommand {
    /// The one that a key stands for, with these modifiers. To paste, a host sends the clipboard's text.
    pub fn of_shortcut(key: Key, modifiers: Modifiers) -> Option<Self> {
        match key {
            _ if !modifiers.command || modifiers.alt => None,
            Key::C => Some(Self::Copy),
            Key::X => Some(Self::Cut),
            Key::A => Some(Self::SelectAll),
            Key::Z if !modifiers.shift => Some(Self::Undo),
            Key::Z | Key::Y => Some(Self::Redo),
            _ => None,
        }
    }
}

/// What a screen reader or another aid asks of a widget.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub enum AccessibilityAction {
    /// Gives it the keyboard, and scrolls to it.
    Focus,
    /// Does what a click does.
    Activate,
    /// Sets a slider, a number field or a splitter.
    SetNumber(f32),
    /// Moves one of those by this many steps.
    Nudge(i32),
    /// Sets a text input, a text area or a number field, or a colour picker by a CSS colour.
    SetText(String),
    /// Chooses an item of a list or a menu, a row of a tree or a table, or a tab.
    Choose(usize),
    /// Opens or closes a row of a tree.
    Expand(usize, bool),
}

/// Something that the user did, as plain data.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub enum InputEvent {
    /// The mouse is at this place, in physical pixels from the view's top left corner.
    PointerMoved(Vec2),
    /// The mouse itself moved this far. It turns a camera that has locked the pointer, and is otherwise ignored.
    MouseMoved(Vec2),
    /// A button went down where the pointer last was.
    PointerPressed(PointerButton),
    /// A button came up.
    PointerReleased(PointerButton),
    /// The pointer left the view. A drag goes on.
    PointerLeft,
    /// A finger or a pen.
    Touch(Touch),
    /// The wheel turned by this many notches. Away from the user is positive.
    Scrolled(f32),
    /// The wheel or a touchpad scrolled sideways by this many notches. Positive moves content to the right.
    ScrolledAcross(f32),
    /// Two fingers on a touchpad grew apart by this factor.
    Pinched(f32),
    /// Two fingers on a touchpad turned anticlockwise by this angle.
    Rotated(f32),
    /// A key went down.
    KeyPressed(Key),
    /// A held key repeated, which only widgets heed.
    KeyRepeated(Key),
    /// A key came up.
    KeyReleased(Key),
    /// These modifiers are now held. From a host that never says so, they are taken from the keys that it has pressed.
    Modifiers(Modifiers),
    /// Text was typed, pasted, or committed by an input method.
    Text(String),
    /// An input method has this text under way. It is empty once there is none.
    Composing(String),
    /// A shortcut for a text input.
    Edit(EditCommand),
    /// The gamepad of this number changed.
    Gamepad(u32, GamepadChange),
    /// An aid asked something of a widget.
    Accessibility(NodeId, AccessibilityAction),
    /// The view lost the keyboard. Held keys and buttons are released, and drags end.
    FocusLost,
    /// Whether the user has asked the platform for less motion.
    PrefersReducedMotion(bool),
    /// Whether the user has asked the platform for more contrast.
    PrefersHighContrast(bool),
    /// The user dropped a file on the view.
    FileDropped(#[serde(serialize_with = "as_text")] std::path::PathBuf),
}

/// A name that is not Unicode must not end a recording.
fn as_text<S: serde::Serializer>(path: &std::path::Path, serializer: S) -> Result<S::Ok, S::Error> {
    serializer.collect_str(&path.display())
}
