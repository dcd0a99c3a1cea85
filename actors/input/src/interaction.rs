//! The widgets of one view, as the user works them. Each change is shown at once and sent to the simulation, and is
//! held as pending until a frame shows that the simulation has had it.

mod editor;
mod keys;
mod pointing;
mod rows;
mod scene;
mod scrolling;
mod typing;

use std::collections::BTreeMap;
use std::mem::discriminant;
use std::sync::Arc;
use std::time::Duration;

use fourfold_core::{NodeId, Size};
use fourfold_protocol::{AccessibilityAction, Modifiers};
use fourfold_ui::{Action, ColorPicker, Control, Feedback, Popup, Value, WidgetBox, WidgetMap};
use glam::{Vec2, Vec3};

use crate::Outbox;
use editor::Editor;
use pointing::PressCapture;
use scene::GizmoDrag;

/// The serial of an action that is yet to be sent.
const UNSENT: u64 = u64::MAX;
const TOOLTIP_DELAY: Duration = Duration::from_millis(500);

/// What the modifiers mean to a widget.
#[derive(Clone, Copy)]
pub(crate) struct EditModifiers {
    pub(crate) shift: bool,
    pub(crate) by_word: bool,
    pub(crate) by_line: bool,
}

impl From<Modifiers> for EditModifiers {
    fn from(held: Modifiers) -> Self {
        Self { shift: held.shift, by_word: held.control || held.alt, by_line: held.super_key }
    }
}

#[derive(Default)]
pub(crate) struct WidgetInteraction {
    pub(crate) map: Arc<WidgetMap>,
    pub(crate) feedback: Feedback,
    pub(crate) copied: Option<String>,
    hold: Option<PressCapture>,
    gizmo_drag: Option<GizmoDrag>,
    /// The direction in the world that a view cube has asked the camera to look from.
    pub(crate) look_from: Option<Vec3>,
    editor: Option<Editor>,
    /// A composition that a text input has committed by itself. The input method may yet commit it too.
    committed_early: Option<String>,
    pub(crate) compositions_ended: u32,
    /// The widget with a tooltip that the pointer is over, whether or not that is showing.
    resting_on: Option<NodeId>,
    /// The size and the pixels that each canvas was last said to have.
    canvases: BTreeMap<NodeId, (Vec2, Size)>,
    unsent: Vec<Action>,
}

impl WidgetInteraction {
    pub(crate) fn see(&mut self, map: Arc<WidgetMap>, sizes_canvases: bool) {
        self.feedback.pending.retain(|(serial, _)| *serial > map.acknowledged);
        let is_there = |node| map.find(node).is_some_and(|spot| !spot.disabled);
        self.feedback.popup = self.feedback.popup.filter(|popup| is_there(popup.node));
        self.feedback.pressed = self.feedback.pressed.filter(|&node| is_there(node));
        let known = std::mem::take(&mut self.canvases);
        for spot in
            map.spots.iter().filter(|spot| sizes_canvases && matches!(spot.widget.control, Some(Control::Canvas(_))))
        {
            let pixels = (spot.size * map.scale_factor * map.theme.scale).round();
            let pixels = Size::new(pixels.x as u32, pixels.y as u32);
            self.canvases.insert(spot.node, (spot.size, pixels));
            if known.get(&spot.node) != Some(&(spot.size, pixels)) && !pixels.is_empty() {
                self.unsent.push(Action::Resize(spot.node, spot.size, pixels));
            }
        }
        self.map = map;
    }

    /// Ends the handling of an event.
    pub(crate) fn settle(&mut self, outbox: &mut Outbox) {
        self.follow_focus();
        if let Some(last) = self.unsent.drain(..).map(|action| outbox.act(action)).max() {
            self.feedback
                .pending
                .iter_mut()
                .filter(|(serial, _)| *serial == UNSENT)
                .for_each(|(serial, _)| *serial = last);
        }
    }

    /// Lets go of everything, as when the window loses the keyboard.
    pub(crate) fn cancel(&mut self) {
        (self.hold, self.feedback.pressed, self.feedback.popup, self.feedback.tooltip) = Default::default();
        self.feedback.band = None;
        self.release_gizmo();
        self.commit_composition();
    }

    /// A widget's control, as the user has left it.
    fn control(&self, spot: &WidgetBox) -> Option<Control> {
        Some(self.feedback.control(spot.node, spot.widget.control.as_ref()?, self.map.acknowledged))
    }

    fn focus(&self) -> Option<NodeId> {
        self.feedback.focus(self.map.focus, self.map.acknowledged)
    }

    /// Shows an action, in place of any that it outdates.
    fn show(&mut self, action: Action) {
        self.feedback.pending.retain(|(_, earlier)| match (earlier, &action) {
            (Action::Set(a, old), Action::Set(b, new)) => a != b || !new.outdates(old),
            _ => discriminant(earlier) != discriminant(&action),
        });
        self.feedback.pending.push((UNSENT, action));
    }

    fn set_focus(&mut self, node: Option<NodeId>) {
        if self.focus() != node {
            self.commit_composition();
            self.commit_number();
            self.show(Action::Focus(node));
            self.unsent.push(Action::Focus(node));
            self.feedback.popup = None;
        }
    }

    fn set(&mut self, spot: &WidgetBox, value: Value) {
        let Some(before) = self.control(spot) else { return };
        let mut after = before.clone();
        after.set(&value);
        // Picking from a menu is an event, whether or not it changes anything.
        if after != before || matches!(after, Control::Menu(_)) {
            self.show(Action::Set(spot.node, value.clone()));
            self.unsent.push(Action::Set(spot.node, value));
        }
    }

    /// The radios that have the same parent as a spot.
    fn radios<'a>(map: &'a WidgetMap, spot: &'a WidgetBox) -> impl Iterator<Item = &'a WidgetBox> {
        map.spots
            .iter()
            .filter(|other| other.holder == spot.holder && matches!(other.widget.control, Some(Control::Radio(_))))
    }

    /// Does what a click does.
    fn activate(&mut self, spot: &WidgetBox) {
        match self.control(spot) {
            Some(Control::Radio(radio)) if !radio.selected => {
                for other in Self::radios(&self.map.clone(), spot).filter(|other| other.node != spot.node) {
                    self.show(Action::Set(other.node, Value::Flag(false)));
                }
                self.set(spot, Value::Flag(true));
            }
            Some(Control::Radio(_)) => {}
            Some(switch @ (Control::Toggle(_) | Control::Checkbox(_))) => {
                self.set(spot, Value::Flag(switch.flag() == Some(false)))
            }
            Some(Control::Menu(menu)) if !menu.items.is_empty() => {
                self.feedback.popup = Some(Popup { node: spot.node, highlighted: None, first: 0 });
                menu.selected.into_iter().for_each(|index| self.highlight(spot, index));
            }
            Some(Control::Menu(_) | Control::Slider(_) | Control::ScrollView(_) | Control::ColorPicker(_)) => {}
            Some(control) if control.arranges() || control.follows_camera() => {}
            _ => self.unsent.push(Action::Activate(spot.node)),
        }
    }

    fn nudge(&mut self, spot: &WidgetBox, strides: f32) {
        let value = match self.control(spot) {
            Some(Control::Slider(slider)) => Value::Number(slider.fit(slider.value + strides * slider.stride())),
            Some(Control::Splitter(splitter)) => Value::Number(splitter.share + strides * 0.02),
            Some(Control::NumberField(field)) => Value::Real(field.value + f64::from(strides) * field.step),
            _ => return,
        };
        self.set(spot, value);
    }

    fn choose(&mut self, spot: &WidgetBox, index: usize) {
        self.set(spot, Value::Choice(index));
        self.reveal_row(spot, index);
        self.feedback.popup = None;
    }

    pub(crate) fn accessibility_action(&mut self, node: NodeId, request: AccessibilityAction) {
        let map = self.map.clone();
        let Some(spot) = map.find(node).filter(|spot| !spot.disabled) else { return };
        match request {
            AccessibilityAction::Focus => self.move_focus(spot),
            AccessibilityAction::Activate => self.activate(spot),
            AccessibilityAction::SetNumber(number) => {
                [Value::Number(number), Value::Real(number.into())].into_iter().for_each(|it| self.set(spot, it));
            }
            AccessibilityAction::Nudge(strides) => self.nudge(spot, strides as f32),
            AccessibilityAction::SetText(text) => {
                let value = spot.widget.control.as_ref().and_then(|control| match control {
                    Control::NumberField(field) => field.parse(&text).map(Value::Real),
                    Control::ColorPicker(_) => Some(Value::Color(ColorPicker::new("", text.parse().ok()?).hsva())),
                    _ => control
                        .entry()
                        .map(|it| Value::Text(editor::typable(&text, it.has_lines).take(it.room).collect())),
                });
                value.into_iter().for_each(|value| self.set(spot, value));
            }
            AccessibilityAction::Choose(index) => self.choose(spot, index),
            AccessibilityAction::Expand(row, is_expanded) => self.set(spot, Value::Expanded(row, is_expanded)),
            _ => {}
        }
    }
}
