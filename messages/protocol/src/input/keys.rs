//! The keys of a keyboard and the controls of a gamepad.

use fourfold_core::{Error, ErrorCode, Result};
use serde::{Deserialize, Serialize};

macro_rules! keys {
    ($($key:ident),* $(,)?) => {
        /// A key by its place on the keyboard, named for what a US layout has there.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
        #[non_exhaustive]
        pub enum Key {
            $(#[doc = concat!("Where a US layout has ", stringify!($key), ".")] $key,)*
        }

        /// From its name here, such as `"A"`, `"Digit1"` or `"ArrowLeft"`.
        impl std::str::FromStr for Key {
            type Err = Error;

            fn from_str(name: &str) -> Result<Self> {
                match name {
                    $(stringify!($key) => Ok(Self::$key),)*
                    _ => Err(Error::new(ErrorCode::InvalidValue, format!("there is no key named {name:?}"))),
                }
            }
        }
    };
}
keys! {
    A, B, C, D, E, F, G, H, I, J, K, L, M, N, O, P, Q, R, S, T, U, V, W, X, Y, Z,
    Digit0, Digit1, Digit2, Digit3, Digit4, Digit5, Digit6, Digit7, Digit8, Digit9,
    F1, F2, F3, F4, F5, F6, F7, F8, F9, F10, F11, F12,
    ArrowLeft, ArrowRight, ArrowUp, ArrowDown, Home, End, PageUp, PageDown, Insert, Delete,
    Space, Enter, Escape, Tab, Backspace,
    Backquote, Minus, Equal, BracketLeft, BracketRight, Backslash, Semicolon, Quote, Comma, Period, Slash,
    ShiftLeft, ShiftRight, ControlLeft, ControlRight, AltLeft, AltRight, SuperLeft, SuperRight,
    Numpad0, Numpad1, Numpad2, Numpad3, Numpad4, Numpad5, Numpad6, Numpad7, Numpad8, Numpad9,
    NumpadAdd, NumpadSubtract, NumpadMultiply, NumpadDivide, NumpadDecimal, NumpadEqual,
    IntlBackslash, CapsLock, NumLock, ScrollLock, PrintScreen, Pause, ContextMenu,
}

/// Which modifiers are held, on either side of the keyboard.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Modifiers {
    /// Shift.
    pub shift: bool,
    /// Control.
    pub control: bool,
    /// Alt, or Option.
    pub alt: bool,
    /// The Windows key, or Command.
    pub super_key: bool,
    /// The one for shortcuts on the user's platform: Command on macOS, and elsewhere Control.
    pub command: bool,
}

impl Modifiers {
    /// With `command` as this platform has it.
    pub const fn new(shift: bool, control: bool, alt: bool, super_key: bool) -> Self {
        Self { shift, control, alt, super_key, command: if cfg!(target_os = "macos") { super_key } else { control } }
    }

    /// Whether none is held.
    pub fn is_empty(&self) -> bool {
        *self == Self::default()
    }
}

/// A gamepad's button, by its place.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[non_exhaustive]
pub enum GamepadButton {
    /// The bottom face button: A, or cross.
    South,
    /// The right face button: B, or circle.
    East,
    /// The top face button: Y, or triangle.
    North,
    /// The left face button: X, or square.
    West,
    /// Up on the direction pad.
    DPadUp,
    /// Down on the direction pad.
    DPadDown,
    /// Left on the direction pad.
    DPadLeft,
    /// Right on the direction pad.
    DPadRight,
    /// The upper left shoulder button.
    LeftBumper,
    /// The upper right shoulder button.
    RightBumper,
    /// The left trigger, as a switch.
    LeftTrigger,
    /// The right trigger, as a switch.
    RightTrigger,
    /// The left stick, pressed in.
    LeftStick,
    /// The right stick, pressed in.
    RightStick,
    /// The left of the middle pair.
    Select,
    /// The right of the middle pair.
    Start,
    /// The maker's button.
    Mode,
}

/// A gamepad's stick, from -1 to 1 with right and up positive, or its trigger, from 0 to 1.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[non_exhaustive]
pub enum GamepadAxis {
    /// The left stick, across.
    LeftX,
    /// The left stick, up and down.
    LeftY,
    /// The right stick, across.
    RightX,
    /// The right stick, up and down.
    RightY,
    /// How far the left trigger is pulled.
    LeftTrigger,
    /// How far the right trigger is pulled.
    RightTrigger,
}

/// What a gamepad did.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub enum GamepadChange {
    /// A button went down.
    Pressed(GamepadButton),
    /// A button came up.
    Released(GamepadButton),
    /// A stick or a trigger moved.
    Moved(GamepadAxis, f32),
    /// It was unplugged, which lets go of everything.
    Disconnected,
}
