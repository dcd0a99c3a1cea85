//! From winit's events to ours.

use glam::Vec2;
use winit::event::{ElementState, KeyEvent, MouseButton, MouseScrollDelta, WindowEvent};
use winit::keyboard::{KeyCode, PhysicalKey};

use crate::{Button, InputEvent, Key};

/// How far a touchpad scrolls for one notch of a wheel.
const PIXELS_IN_A_NOTCH: f64 = 50.0;

pub(super) fn translate(event: &WindowEvent) -> Option<InputEvent> {
    Some(match *event {
        WindowEvent::CursorMoved { position, .. } => {
            InputEvent::PointerMoved(Vec2::new(position.x as f32, position.y as f32))
        }
        WindowEvent::CursorLeft { .. } => InputEvent::PointerLeft,
        WindowEvent::MouseInput { state, button: which, .. } => match state {
            ElementState::Pressed => InputEvent::PointerPressed(button(which)?),
            ElementState::Released => InputEvent::PointerReleased(button(which)?),
        },
        WindowEvent::MouseWheel { delta, .. } => InputEvent::Scrolled(match delta {
            MouseScrollDelta::LineDelta(_, lines) => lines,
            MouseScrollDelta::PixelDelta(pixels) => (pixels.y / PIXELS_IN_A_NOTCH) as f32,
        }),
        // A key that was already down when the window gained focus was not pressed at it.
        WindowEvent::KeyboardInput {
            event: KeyEvent { physical_key: PhysicalKey::Code(code), state, repeat: false, .. },
            is_synthetic: false,
            ..
        } => match state {
            ElementState::Pressed => InputEvent::KeyPressed(key(code)?),
            ElementState::Released => InputEvent::KeyReleased(key(code)?),
        },
        WindowEvent::Focused(false) => InputEvent::FocusLost,
        _ => return None,
    })
}

fn button(button: MouseButton) -> Option<Button> {
    match button {
        MouseButton::Left => Some(Button::Primary),
        MouseButton::Right => Some(Button::Secondary),
        MouseButton::Middle => Some(Button::Middle),
        _ => None,
    }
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
        KeyN N KeyO O KeyP P KeyQ Q KeyR R KeyS S KeyT T KeyU U KeyV V KeyW W KeyX X KeyY Y KeyZ Z;
        Digit0 Digit1 Digit2 Digit3 Digit4 Digit5 Digit6 Digit7 Digit8 Digit9
        F1 F2 F3 F4 F5 F6 F7 F8 F9 F10 F11 F12
        ArrowLeft ArrowRight ArrowUp ArrowDown Home End PageUp PageDown Insert Delete
        Space Enter Escape Tab Backspace
        Backquote Minus Equal BracketLeft BracketRight Backslash Semicolon Quote Comma Period Slash
        ShiftLeft ShiftRight ControlLeft ControlRight AltLeft AltRight SuperLeft SuperRight
    }
}
