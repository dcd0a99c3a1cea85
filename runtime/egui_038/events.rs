//! Which of egui's events are the view's, and what they are in our terms.

use egui::{Event, MouseWheelUnit, PointerButton, Response};
use glam::Vec2;

use crate::{Button, InputEvent, Key};

/// How far a touchpad scrolls for one notch of a wheel, in points.
const POINTS_IN_A_NOTCH: f32 = 50.0;

#[derive(Default)]
pub(super) struct Router {
    /// The buttons that went down on the view. Until they come up, it has the pointer wherever that goes.
    held: Vec<Button>,
    had_pointer: bool,
    had_focus: bool,
}

impl Router {
    pub(super) fn route(&mut self, response: &Response) -> Vec<InputEvent> {
        let (context, rect) = (&response.ctx, response.rect);
        let scale = context.pixels_per_point();
        let at =
            |place: egui::Pos2| InputEvent::PointerMoved(Vec2::new(place.x - rect.min.x, place.y - rect.min.y) * scale);
        // egui knows whether a window or a popup is in the way, and whether another widget is being dragged.
        let over = response.hovered() || response.is_pointer_button_down_on() || response.drag_stopped();
        if over && context.input(|input| input.pointer.any_pressed()) {
            response.request_focus();
        }
        let focused = response.has_focus();
        if focused {
            let arrows = egui::EventFilter { horizontal_arrows: true, vertical_arrows: true, ..Default::default() };
            context.memory_mut(|memory| memory.set_focus_lock_filter(response.id, arrows));
        }

        let mut routed = Vec::new();
        for event in context.input(|input| input.events.clone()) {
            match event {
                Event::PointerMoved(place) if over || !self.held.is_empty() => routed.push(at(place)),
                Event::PointerButton { pos, button: which, pressed, .. } => match button(which) {
                    Some(button) if pressed && over && rect.contains(pos) => {
                        self.held.push(button);
                        routed.extend([at(pos), InputEvent::PointerPressed(button)]);
                    }
                    Some(button) if !pressed && self.held.contains(&button) => {
                        self.held.retain(|held| *held != button);
                        routed.extend([at(pos), InputEvent::PointerReleased(button)]);
                    }
                    _ => {}
                },
                Event::MouseWheel { unit, delta, .. } if over => {
                    let notches = if unit == MouseWheelUnit::Point { delta.y / POINTS_IN_A_NOTCH } else { delta.y };
                    routed.push(InputEvent::Scrolled(notches));
                }
                Event::Key { key: logical, physical_key, pressed, repeat: false, .. } if focused => {
                    let event = if pressed { InputEvent::KeyPressed } else { InputEvent::KeyReleased };
                    routed.extend(key(physical_key.unwrap_or(logical)).map(event));
                }
                _ => {}
            }
        }
        if std::mem::replace(&mut self.had_pointer, over) && !over {
            routed.push(InputEvent::PointerLeft);
        }
        if std::mem::replace(&mut self.had_focus, focused) && !focused {
            self.held.clear();
            routed.push(InputEvent::FocusLost);
        }
        routed
    }
}

fn button(button: PointerButton) -> Option<Button> {
    match button {
        PointerButton::Primary => Some(Button::Primary),
        PointerButton::Secondary => Some(Button::Secondary),
        PointerButton::Middle => Some(Button::Middle),
        _ => None,
    }
}

fn key(key: egui::Key) -> Option<Key> {
    macro_rules! keys {
        ($($theirs:ident $ours:ident)*; $($same:ident)*) => {
            match key {
                $(egui::Key::$theirs => Some(Key::$ours),)*
                $(egui::Key::$same => Some(Key::$same),)*
                _ => None,
            }
        };
    }
    keys! {
        Num0 Digit0 Num1 Digit1 Num2 Digit2 Num3 Digit3 Num4 Digit4 Num5 Digit5 Num6 Digit6 Num7 Digit7 Num8 Digit8
        Num9 Digit9 Backtick Backquote Equals Equal OpenBracket BracketLeft CloseBracket BracketRight;
        A B C D E F G H I J K L M N O P Q R S T U V W X Y Z F1 F2 F3 F4 F5 F6 F7 F8 F9 F10 F11 F12
        ArrowLeft ArrowRight ArrowUp ArrowDown Home End PageUp PageDown Insert Delete Space Enter Escape Tab Backspace
        Minus Backslash Semicolon Quote Comma Period Slash
        ShiftLeft ShiftRight ControlLeft ControlRight AltLeft AltRight SuperLeft SuperRight
    }
}
