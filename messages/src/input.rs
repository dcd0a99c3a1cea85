//! Input as the host reports it, and as the input actor passes it on.

use std::fmt;
use std::time::Duration;

use glam::Vec2;
use serde::{Deserialize, Serialize};

use crate::{Layers, NodeId, Ray, Steering};

/// A size in physical pixels.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Size {
    /// The width.
    pub width: u32,
    /// The height.
    pub height: u32,
}

impl Size {
    /// A size of `width` by `height`.
    pub const fn new(width: u32, height: u32) -> Self {
        Self { width, height }
    }

    /// Whether it has no pixels, as a minimised window has.
    pub const fn is_empty(self) -> bool {
        self.width == 0 || self.height == 0
    }
}

impl fmt::Display for Size {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}x{}", self.width, self.height)
    }
}

/// A pointer's button.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[non_exhaustive]
pub enum Button {
    /// Usually the left one.
    Primary,
    /// Usually the right one.
    Secondary,
    /// The wheel, pressed.
    Middle,
}

/// A key by its place on the keyboard, named for what a US layout has there.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[non_exhaustive]
#[allow(missing_docs)]
#[rustfmt::skip]
pub enum Key {
    A, B, C, D, E, F, G, H, I, J, K, L, M, N, O, P, Q, R, S, T, U, V, W, X, Y, Z,
    Digit0, Digit1, Digit2, Digit3, Digit4, Digit5, Digit6, Digit7, Digit8, Digit9,
    F1, F2, F3, F4, F5, F6, F7, F8, F9, F10, F11, F12,
    ArrowLeft, ArrowRight, ArrowUp, ArrowDown, Home, End, PageUp, PageDown, Insert, Delete,
    Space, Enter, Escape, Tab, Backspace,
    Backquote, Minus, Equal, BracketLeft, BracketRight, Backslash, Semicolon, Quote, Comma, Period, Slash,
    ShiftLeft, ShiftRight, ControlLeft, ControlRight, AltLeft, AltRight, SuperLeft, SuperRight,
}

/// Something that the user did, as plain data.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub enum InputEvent {
    /// The pointer is at this place, in physical pixels from the view's top left corner.
    PointerMoved(Vec2),
    /// A button went down where the pointer last was.
    PointerPressed(Button),
    /// A button came up.
    PointerReleased(Button),
    /// The pointer left the view. A drag goes on.
    PointerLeft,
    /// The wheel turned by this many notches. Away from the user is positive.
    Scrolled(f32),
    /// A key went down. Repeats while it is held are ignored.
    KeyPressed(Key),
    /// A key came up.
    KeyReleased(Key),
    /// The view lost the keyboard. Held keys and buttons are released, and drags end.
    FocusLost,
    /// Whether the user has asked the platform for less motion.
    PrefersReducedMotion(bool),
}

/// Input as the simulation sees it: free of pixels, so that nothing in a step depends on the window.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum ResolvedInput {
    Key {
        key: Key,
        down: bool,
    },
    Button {
        button: Button,
        down: bool,
    },
    /// The ray under the pointer, if it is over the view.
    Pointer(Option<Sight>),
    /// A press and release with no drag between them, and the layers that the camera showed.
    Click {
        button: Button,
        sight: Sight,
        layers: Layers,
    },
    ReleaseAll,
    /// Where the user has turned a first-person camera.
    Look {
        camera: NodeId,
        yaw: f32,
        pitch: f32,
    },
    PrefersReducedMotion(bool),
}

/// A ray from the camera, in the space of its reference frame, where it is precise and stays with what it points at.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Sight {
    pub ray: Ray,
    pub frame: Option<NodeId>,
}

/// What the input actor tells the renderer directly. Only the latest matters.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Overlay {
    pub steering: Steering,
    /// The arrival of the input that it reflects.
    pub stamp: Duration,
}
