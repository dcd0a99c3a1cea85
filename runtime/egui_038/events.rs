//! Which of egui's events are the view's, and what they are in our terms.

use egui::{Event, ImeEvent, MouseWheelUnit, Response};
use glam::Vec2;

use crate::{EditCommand, InputEvent, Key, Modifiers, PlatformOutput, PointerButton};

/// How far a touchpad scrolls for one notch of a wheel, in points.
const POINTS_IN_A_NOTCH: f32 = 50.0;

#[derive(Default)]
pub(super) struct Router {
    /// The buttons that went down on the view. Until they come up, it has the pointer wherever that goes.
    held: Vec<PointerButton>,
    had_pointer: bool,
    had_focus: bool,
    /// Those that the view was last told of.
    modifiers: Modifiers,
}

impl Router {
    pub(super) fn route(&mut self, response: &Response, wishes: PlatformOutput, has_widgets: bool) -> Vec<InputEvent> {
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
            let (tab, escape) = (has_widgets, wishes.caret.is_some() || wishes.lock_pointer);
            let kept = egui::EventFilter { horizontal_arrows: true, vertical_arrows: true, tab, escape };
            context.memory_mut(|memory| memory.set_focus_lock_filter(response.id, kept));
        }

        let mut routed = Vec::new();
        let (events, latest) = context.input(|input| (input.events.clone(), input.modifiers));
        for event in events {
            let held = match event {
                Event::Key { modifiers, .. }
                | Event::PointerButton { modifiers, .. }
                | Event::MouseWheel { modifiers, .. } => modifiers,
                _ => latest,
            };
            let held = Modifiers::new(held.shift, held.ctrl, held.alt, held.mac_cmd);
            if (over || focused) && std::mem::replace(&mut self.modifiers, held) != held {
                routed.push(InputEvent::Modifiers(held));
            }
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
                    let egui::Vec2 { x, y } =
                        if unit == MouseWheelUnit::Point { delta / POINTS_IN_A_NOTCH } else { delta };
                    routed.extend((y != 0.0).then_some(InputEvent::Scrolled(y)));
                    routed.extend((x != 0.0).then_some(InputEvent::ScrolledAcross(x)));
                }
                Event::Zoom(factor) if over => routed.push(InputEvent::Pinched(factor)),
                Event::Rotate(clockwise) if over => routed.push(InputEvent::Rotated(-clockwise)),
                Event::MouseMoved(way) if wishes.lock_pointer => {
                    routed.push(InputEvent::MouseMoved(Vec2::new(way.x, way.y)))
                }
                Event::Paste(text) if focused && wishes.caret.is_some() => routed.push(InputEvent::Text(text)),
                event if focused => routed.extend(typed(event).into_iter().flatten()),
                _ => {}
            }
        }
        // egui makes a pointer of the first finger, and a gesture of more.
        if let Some(touch) = context.multi_touch().filter(|_| over) {
            routed.extend([InputEvent::Pinched(touch.zoom_delta), InputEvent::Rotated(-touch.rotation_delta)]);
        }
        if std::mem::replace(&mut self.had_pointer, over) && !over {
            routed.push(InputEvent::PointerLeft);
        }
        if std::mem::replace(&mut self.had_focus, focused) && !focused {
            (self.held, self.modifiers) = Default::default();
            routed.push(InputEvent::FocusLost);
        }
        routed
    }
}

fn typed(event: Event) -> [Option<InputEvent>; 2] {
    let one = match event {
        Event::Key { key: logical, physical_key, pressed, repeat, modifiers } => {
            let event = match (pressed, repeat) {
                (true, false) => InputEvent::KeyPressed,
                (true, true) => InputEvent::KeyRepeated,
                (false, _) => InputEvent::KeyReleased,
            };
            let mut held = Modifiers::new(modifiers.shift, modifiers.ctrl, modifiers.alt, modifiers.mac_cmd);
            held.command = modifiers.command;
            // egui has events of its own for copying and cutting.
            let command = key(logical).filter(|key| pressed && !matches!(key, Key::C | Key::X));
            let command = command.and_then(|key| EditCommand::of_shortcut(key, held));
            return [key(physical_key.unwrap_or(logical)).map(event), command.map(InputEvent::Edit)];
        }
        Event::Text(text) | Event::Ime(ImeEvent::Commit(text)) => Some(InputEvent::Text(text)),
        Event::Ime(ImeEvent::Preedit { text, .. }) => Some(InputEvent::Composing(text)),
        Event::Copy => Some(InputEvent::Edit(EditCommand::Copy)),
        Event::Cut => Some(InputEvent::Edit(EditCommand::Cut)),
        _ => None,
    };
    [one, None]
}

fn button(button: egui::PointerButton) -> Option<PointerButton> {
    match button {
        egui::PointerButton::Primary => Some(PointerButton::Primary),
        egui::PointerButton::Secondary => Some(PointerButton::Secondary),
        egui::PointerButton::Middle => Some(PointerButton::Middle),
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
        Num9 Digit9 Backtick Backquote Equals Equal Plus NumpadAdd OpenBracket BracketLeft CloseBracket BracketRight;
        A B C D E F G H I J K L M N O P Q R S T U V W X Y Z F1 F2 F3 F4 F5 F6 F7 F8 F9 F10 F11 F12
        ArrowLeft ArrowRight ArrowUp ArrowDown Home End PageUp PageDown Insert Delete Space Enter Escape Tab Backspace
        Minus Backslash Semicolon Quote Comma Period Slash
        ShiftLeft ShiftRight ControlLeft ControlRight AltLeft AltRight SuperLeft SuperRight
    }
}
