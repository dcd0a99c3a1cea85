//! What keys do to widgets.

use std::time::Duration;

use fourfold_protocol::{EditCommand, Key};
use fourfold_ui::{Control, Value, WidgetBox};
use glam::{Vec2, Vec4};

use super::{EditModifiers, TOOLTIP_DELAY, WidgetInteraction};

/// The item that a key goes to, among some of which a page is in view.
pub(super) fn item_for(key: Key, current: Option<usize>, count: usize, page: usize) -> Option<usize> {
    let last = count.checked_sub(1)?;
    let by = match key {
        Key::ArrowUp => -1,
        Key::ArrowDown => 1,
        Key::PageUp => -page.cast_signed(),
        Key::PageDown => page.cast_signed(),
        Key::Home => return Some(0),
        Key::End => return Some(last),
        _ => return None,
    };
    Some(current.map_or(0, |current| current.saturating_add_signed(by).min(last)))
}

/// The way that an arrow points, with +Y down.
fn arrow(key: Key) -> Option<Vec2> {
    let keys = [Key::ArrowRight, Key::ArrowDown, Key::ArrowLeft, Key::ArrowUp];
    keys.into_iter().zip([Vec2::X, Vec2::Y, Vec2::NEG_X, Vec2::NEG_Y]).find(|(it, _)| *it == key).map(|(_, way)| way)
}

impl WidgetInteraction {
    /// Returns whether a widget has taken the key, which then does not reach the scene.
    pub(crate) fn key(&mut self, key: Key, modifiers: EditModifiers, repeats: bool, now: Duration) -> bool {
        self.committed_early = None;
        let (map, before) = (self.map.clone(), self.focus());
        let focused = before.and_then(|node| map.find(node)).filter(|spot| !spot.disabled);
        let taken = match (key, focused) {
            // What a gizmo holds must not be deleted or copied meanwhile.
            _ if self.gizmo_drag.is_some() && key != Key::Escape => {
                return !(Key::ShiftLeft..=Key::SuperRight).contains(&key);
            }
            (Key::Tab, _) => !modifiers.by_word && self.tab(modifiers.shift),
            (Key::Escape, _) if self.feedback.popup.take().is_some() => true,
            (Key::Escape, _) if self.give_up_gizmo() => true,
            (Key::Escape, Some(_)) => {
                self.editor.iter_mut().for_each(|editor| editor.is_changed = false);
                self.set_focus(None);
                // A focus that has no ring cannot be seen, so the user meant the key for the scene.
                self.feedback.ring || self.editor.is_some()
            }
            (_, Some(spot)) if self.editor.is_some() => return self.edit_key(spot, key, modifiers, repeats),
            (_, Some(spot)) => self.work(spot, key, modifiers, repeats),
            _ => false,
        };
        if taken {
            self.feedback.ring = true;
            self.feedback.tooltip =
                self.focus().filter(|&node| Some(node) != before).map(|node| (node, now + TOOLTIP_DELAY));
        }
        taken
    }

    pub(crate) fn key_up(&mut self) {
        self.feedback.pressed = self.feedback.pressed.filter(|_| self.hold.is_some());
    }

    /// Gives a widget the keyboard as Tab does.
    pub(super) fn move_focus(&mut self, spot: &WidgetBox) {
        self.set_focus(Some(spot.node));
        self.feedback.ring = true;
        self.reveal(spot);
        self.edit(EditCommand::SelectAll);
    }

    fn tab(&mut self, backwards: bool) -> bool {
        let (map, focus) = (self.map.clone(), self.focus());
        let is_stop = |spot: &&WidgetBox| {
            let is_idle = match spot.widget.control {
                Some(Control::ScrollView(_)) => spot.overflow == Vec2::ZERO,
                Some(Control::Gizmo(_)) => spot.gizmo.is_none(),
                _ => false,
            };
            Some(spot.node) == focus
                || (spot.widget.takes_focus() && spot.widget.accessible.tab_index >= 0 && !spot.disabled && !is_idle)
        };
        let mut stops: Vec<&WidgetBox> = map.spots.iter().filter(is_stop).collect();
        stops.sort_by_key(|spot| spot.widget.accessible.tab_index.max(0));
        if backwards {
            stops.reverse();
        }
        let next = stops.iter().position(|spot| Some(spot.node) == focus).map_or(0, |index| (index + 1) % stops.len());
        stops.get(next).map(|spot| self.move_focus(spot)).is_some()
    }

    fn work(&mut self, spot: &WidgetBox, key: Key, modifiers: EditModifiers, repeats: bool) -> bool {
        let (map, is_press) = (self.map.clone(), matches!(key, Key::Enter | Key::Space));
        let (metrics, forwards) = (map.metrics(), if spot.right_to_left { -1.0 } else { 1.0 });
        match (self.control(spot), self.feedback.popup, arrow(key)) {
            (_, _, _) if is_press && repeats => {}
            (Some(Control::Menu(menu)), Some(popup), _) => {
                match (
                    item_for(key, popup.highlighted, menu.items.len(), metrics.popup(spot, map.screen).1),
                    popup.highlighted,
                ) {
                    (Some(index), _) => self.highlight(spot, index),
                    (None, Some(index)) if is_press => self.choose(spot, index),
                    _ if is_press => self.feedback.popup = None,
                    _ => return false,
                }
            }
            (Some(Control::Menu(_)), None, Some(way)) if way.y != 0.0 => self.activate(spot),
            (Some(Control::Slider(_)), _, Some(way)) => self.nudge(spot, way.x * forwards - way.y),
            (Some(Control::Slider(slider)), ..) => match key {
                Key::PageUp => self.nudge(spot, 10.0),
                Key::PageDown => self.nudge(spot, -10.0),
                Key::Home => self.set(spot, Value::Number(slider.min)),
                Key::End => self.set(spot, Value::Number(slider.max)),
                _ => return false,
            },
            (Some(Control::Radio(_)), _, Some(way)) => {
                let radios: Vec<&WidgetBox> = Self::radios(&map, spot).filter(|radio| !radio.disabled).collect();
                let own = radios.iter().position(|radio| radio.node == spot.node).unwrap_or(0);
                let next = radios
                    [(own + radios.len()).saturating_add_signed((way.x * forwards + way.y) as isize) % radios.len()];
                self.move_focus(next);
                self.activate(next);
            }
            (Some(control), _, way) if control.rows().is_some() && key != Key::Enter => {
                return self.work_rows(spot, &control, key, way.map_or(0.0, |way| way.x * forwards));
            }
            (Some(Control::Tabs(tabs)), _, way) => {
                let key = match way.map(|way| way.x * forwards) {
                    Some(1.0) => Key::ArrowDown,
                    Some(-1.0) => Key::ArrowUp,
                    _ => key,
                };
                return item_for(key, Some(tabs.selected), tabs.items.len(), 1)
                    .map(|it| self.choose(spot, it))
                    .is_some();
            }
            (Some(Control::Splitter(_)), _, Some(way)) => self.nudge(spot, way.x * forwards + way.y),
            (Some(Control::Splitter(_)), ..) if matches!(key, Key::Home | Key::End) => {
                self.set(spot, Value::Number(f32::from(key == Key::End)));
            }
            (Some(Control::ColorPicker(picker)), _, way) => {
                let change = match (way, key) {
                    (Some(way), _) if modifiers.shift => {
                        Vec4::new(way.x, 0.0, 0.0, -way.y * f32::from(picker.has_alpha))
                    }
                    (Some(way), _) => Vec4::new(0.0, way.x, -way.y, 0.0),
                    _ => return false,
                };
                let hsva = picker.hsva() + change * 0.02;
                self.set(spot, Value::Color(hsva.with_x(hsva.x.rem_euclid(1.0))));
            }
            (Some(Control::Gizmo(_)), ..) => return self.nudge_gizmo(spot, key),
            (Some(Control::ViewCube(_)), _, Some(way)) => self.turn_cube(way),
            (Some(Control::Canvas(_) | Control::Splitter(_) | Control::ViewCube(_)), ..) => return false,
            (Some(Control::ScrollView(_)), _, Some(way)) => return self.scroll_near(spot, |_| way * metrics.row),
            _ if is_press && spot.widget.takes_focus() => {
                self.feedback.pressed = Some(spot.node);
                self.activate(spot);
            }
            _ => {
                return self.scroll_near(spot, |scroller| {
                    Vec2::Y
                        * match key {
                            Key::PageUp => -0.9 * scroller.size.y,
                            Key::PageDown => 0.9 * scroller.size.y,
                            Key::Home => -scroller.overflow.y,
                            Key::End => scroller.overflow.y,
                            _ => 0.0,
                        }
                });
            }
        }
        true
    }
}
