//! winit's input in our terms.

use glam::Vec2;
use winit::dpi::PhysicalPosition;
use winit::event::{ElementState, Force, Ime, KeyEvent, MouseButton, MouseScrollDelta, WindowEvent};
use winit::keyboard::{KeyCode, ModifiersState, NamedKey, PhysicalKey};

use crate::{EditCommand, InputEvent, Key, Modifiers, PointerButton, Touch, TouchPhase};

/// How far a touchpad scrolls for one notch of a wheel, in logical pixels.
const PIXELS_IN_A_NOTCH: f32 = 50.0;

fn vector(position: PhysicalPosition<f64>) -> Vec2 {
    Vec2::new(position.x as f32, position.y as f32)
}

/// All but what a key types.
pub(super) fn translate(event: &WindowEvent, scale_factor: f32) -> [Option<InputEvent>; 2] {
    let one = match *event {
        WindowEvent::CursorMoved { position, .. } => Some(InputEvent::PointerMoved(vector(position))),
        WindowEvent::CursorLeft { .. } => Some(InputEvent::PointerLeft),
        WindowEvent::MouseInput { state: ElementState::Pressed, button: which, .. } => {
            button(which).map(InputEvent::PointerPressed)
        }
        WindowEvent::MouseInput { button: which, .. } => button(which).map(InputEvent::PointerReleased),
        WindowEvent::MouseWheel { delta, .. } => {
            let Vec2 { x, y } = match delta {
                MouseScrollDelta::LineDelta(x, y) => Vec2::new(x, y),
                MouseScrollDelta::PixelDelta(pixels) => vector(pixels) / (PIXELS_IN_A_NOTCH * scale_factor),
            };
            return [
                (y != 0.0).then_some(InputEvent::Scrolled(y)),
                (x != 0.0).then_some(InputEvent::ScrolledAcross(x)),
            ];
        }
        WindowEvent::PinchGesture { delta, .. } => Some(InputEvent::Pinched(1.0 + delta as f32)),
        WindowEvent::RotationGesture { delta, .. } => Some(InputEvent::Rotated(delta.to_radians())),
        WindowEvent::Touch(touch) => Some(InputEvent::Touch(translated(touch))),
        // A key that was already down when the window gained focus was not pressed at it.
        WindowEvent::KeyboardInput {
            event: KeyEvent { physical_key: PhysicalKey::Code(code), ref logical_key, state, repeat, .. },
            is_synthetic: false,
            ..
        } => key(navigation(code, logical_key).unwrap_or(code)).map(match state {
            ElementState::Pressed if repeat => InputEvent::KeyRepeated,
            ElementState::Pressed => InputEvent::KeyPressed,
            ElementState::Released => InputEvent::KeyReleased,
        }),
        WindowEvent::ModifiersChanged(modifiers) => Some(InputEvent::Modifiers(held(modifiers.state()))),
        WindowEvent::Ime(Ime::Preedit(ref text, _)) => Some(InputEvent::Composing(text.clone())),
        WindowEvent::Ime(Ime::Disabled) => Some(InputEvent::Composing(String::new())),
        WindowEvent::Ime(Ime::Commit(ref text)) => Some(InputEvent::Text(text.clone())),
        WindowEvent::DroppedFile(ref path) => Some(InputEvent::FileDropped(path.clone())),
        WindowEvent::Focused(false) => Some(InputEvent::FocusLost),
        _ => None,
    };
    [one, None]
}

fn translated(winit::event::Touch { id, phase, location, force, .. }: winit::event::Touch) -> Touch {
    let phase = match phase {
        winit::event::TouchPhase::Started => TouchPhase::Began,
        winit::event::TouchPhase::Moved => TouchPhase::Moved,
        winit::event::TouchPhase::Ended => TouchPhase::Ended,
        winit::event::TouchPhase::Cancelled => TouchPhase::Cancelled,
    };
    let pressure = force.map_or(1.0, |force| force.normalized() as f32);
    let mut touch = Touch::pen(id, phase, vector(location), pressure);
    // Its slant is all that winit tells of a pen.
    match force {
        Some(Force::Calibrated { altitude_angle: Some(altitude), .. }) => {
            touch.tilt.angle = std::f32::consts::FRAC_PI_2 - altitude as f32
        }
        _ => touch.kind = crate::PointerKind::Touch,
    }
    touch
}

/// What a key that has gone down types or commands. `paste` reads the clipboard.
pub(super) fn typed(
    event: &KeyEvent,
    modifiers: ModifiersState,
    paste: impl FnOnce() -> Option<String>,
) -> Option<InputEvent> {
    let commands =
        if cfg!(target_os = "macos") { modifiers.super_key() } else { modifiers.control_key() && !modifiers.alt_key() };
    if !commands {
        let text = event.text.as_ref().filter(|text| !text.contains(char::is_control))?;
        return Some(InputEvent::Text(text.to_string()));
    }
    // A layout with no Latin letters has its shortcuts where a US one does.
    let latin = event.logical_key.to_text().filter(|text| text.is_ascii()).map(str::to_ascii_uppercase);
    let placed = || if let PhysicalKey::Code(code) = event.physical_key { key(code) } else { None };
    match latin.map_or_else(placed, |letter| letter.parse().ok())? {
        Key::V => paste().map(InputEvent::Text),
        key => EditCommand::of_shortcut(key, held(modifiers)).map(InputEvent::Edit),
    }
}

fn held(state: ModifiersState) -> Modifiers {
    Modifiers::new(state.shift_key(), state.control_key(), state.alt_key(), state.super_key())
}

fn button(button: MouseButton) -> Option<PointerButton> {
    match button {
        MouseButton::Left => Some(PointerButton::Primary),
        MouseButton::Right => Some(PointerButton::Secondary),
        MouseButton::Middle => Some(PointerButton::Middle),
        _ => None,
    }
}

/// The key that one of the numeric keypad stands for while Num Lock is off.
fn navigation(code: KeyCode, logical: &winit::keyboard::Key) -> Option<KeyCode> {
    let meanings = [
        (KeyCode::Numpad0, NamedKey::Insert, KeyCode::Insert),
        (KeyCode::Numpad1, NamedKey::End, KeyCode::End),
        (KeyCode::Numpad2, NamedKey::ArrowDown, KeyCode::ArrowDown),
        (KeyCode::Numpad3, NamedKey::PageDown, KeyCode::PageDown),
        (KeyCode::Numpad4, NamedKey::ArrowLeft, KeyCode::ArrowLeft),
        (KeyCode::Numpad6, NamedKey::ArrowRight, KeyCode::ArrowRight),
        (KeyCode::Numpad7, NamedKey::Home, KeyCode::Home),
        (KeyCode::Numpad8, NamedKey::ArrowUp, KeyCode::ArrowUp),
        (KeyCode::Numpad9, NamedKey::PageUp, KeyCode::PageUp),
        (KeyCode::NumpadDecimal, NamedKey::Delete, KeyCode::Delete),
    ];
    meanings.into_iter().find(|&(own, name, _)| own == code && *logical == name).map(|(.., other)| other)
}

fn key(code: KeyCode) -> Option<Key> {
    macro_rules! keys {
        ($($code:ident $letter:ident)*; $($same:ident)*) => {
            match code {
                $(KeyCode::$code => Some(Key::$letter),)*
                $(KeyCode::$same => Some(Key::$same),)*
                _ => None,
            }
        };
    }
    keys! {
        KeyA A KeyB B KeyC C KeyD D KeyE E KeyF F KeyG G KeyH H KeyI I KeyJ J KeyK K KeyL L KeyM M
        KeyN N KeyO O KeyP P KeyQ Q KeyR R KeyS S KeyT T KeyU U KeyV V KeyW W KeyX X KeyY Y KeyZ Z
        NumpadEnter Enter;
        Digit0 Digit1 Digit2 Digit3 Digit4 Digit5 Digit6 Digit7 Digit8 Digit9
        F1 F2 F3 F4 F5 F6 F7 F8 F9 F10 F11 F12
        ArrowLeft ArrowRight ArrowUp ArrowDown Home End PageUp PageDown Insert Delete
        Space Enter Escape Tab Backspace
        Backquote Minus Equal BracketLeft BracketRight Backslash Semicolon Quote Comma Period Slash
        ShiftLeft ShiftRight ControlLeft ControlRight AltLeft AltRight SuperLeft SuperRight
        Numpad0 Numpad1 Numpad2 Numpad3 Numpad4 Numpad5 Numpad6 Numpad7 Numpad8 Numpad9
        NumpadAdd NumpadSubtract NumpadMultiply NumpadDivide NumpadDecimal NumpadEqual
        IntlBackslash CapsLock NumLock ScrollLock PrintScreen Pause ContextMenu
    }
}
