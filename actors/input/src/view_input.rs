//! The user at one view. Each event goes to the widgets first, and what they leave to the cameras and the scene.

mod fingers;
mod pointer;

use std::collections::BTreeSet;
use std::sync::Arc;
use std::time::Duration;

use fourfold_protocol::{InputEvent, Key, Modifiers, Overlay, PlatformOutput, PointerKind, ResolvedInput, ShownFrame};
use fourfold_scene3d::CameraRig;
use fourfold_ui::{Feedback, WidgetMap};
use glam::Vec2;

use crate::camera_steering::CameraSteering;
use crate::interaction::WidgetInteraction;
use crate::{Outbox, rigs};
use fingers::Fingers;
use pointer::Pointer;

#[derive(Default)]
pub struct ViewInput {
    seen: ShownFrame,
    pointer: Pointer,
    fingers: Fingers,
    camera_steering: CameraSteering,
    interaction: WidgetInteraction,
    /// The keys that went down through this view, but for those that widgets took.
    held: BTreeSet<Key>,
    /// The modifiers, if the host tells of them. It knows of those that went down before the view had the keyboard.
    reported: Option<Modifiers>,
    /// When the event in hand arrived.
    stamp: Duration,
    /// What the renderer was last told.
    feedback: Arc<Feedback>,
    overlay: Option<Overlay>,
}

impl ViewInput {
    pub(crate) fn see(&mut self, seen: ShownFrame, sizes_canvases: bool, now: Duration, outbox: &mut Outbox) {
        self.stamp = now;
        self.camera_steering.see(&seen);
        let is_new = !Arc::ptr_eq(&seen.widgets, &self.interaction.map);
        // A view that opens later does not act on an earlier request.
        let zoom = seen.zoom.filter(|&zoom| self.seen.id.is_some() && self.seen.zoom != Some(zoom));
        self.seen = seen;
        if let Some((zoom, view)) = zoom.zip(self.seen.view) {
            let (parent, center) = (self.seen.camera_parent, zoom.center + self.seen.world_origin);
            let change = |steering: &mut _| rigs::zoom_to(steering, &view, parent, center, zoom.radius);
            self.camera_steering.steer(&view, now, &self.held, change);
        }
        self.pointer.locked &= self.seen.view.and_then(|view| view.rig).is_some_and(CameraRig::locks_pointer);
        if self.seen.pointer_held {
            self.unsteer(outbox);
        }
        if is_new {
            self.interaction.see(self.seen.widgets.clone(), sizes_canvases);
            self.interaction.hover(self.pointer.hovering(), now);
        }
        self.conclude(outbox);
    }

    pub(crate) fn handle(&mut self, event: InputEvent, stamp: Duration, outbox: &mut Outbox) {
        self.stamp = stamp;
        match event {
            InputEvent::PointerMoved(position) if position.is_finite() && !self.pointer.locked => {
                self.pointer.tool = (PointerKind::Mouse, 1.0, Default::default());
                self.move_to(position, outbox);
            }
            InputEvent::MouseMoved(way) if way.is_finite() && self.pointer.locked => self.look(way, outbox),
            InputEvent::PointerPressed(button) => self.press(button, outbox),
            InputEvent::PointerReleased(button) => self.release(button, true, outbox),
            InputEvent::PointerLeft => {
                self.pointer.last_click = None;
                self.leave();
            }
            InputEvent::Touch(touch) if touch.position.is_finite() => self.touch(touch, outbox),
            InputEvent::Scrolled(notches) if notches.is_finite() => self.scroll(Vec2::Y * notches, outbox),
            InputEvent::ScrolledAcross(notches) if notches.is_finite() => self.scroll(Vec2::X * notches, outbox),
            InputEvent::Pinched(scale) => self.gesture(scale, 0.0, Vec2::ZERO, outbox),
            InputEvent::Rotated(angle) => self.gesture(1.0, angle, Vec2::ZERO, outbox),
            InputEvent::KeyPressed(Key::Escape) if self.pointer.locked => self.pointer.locked = false,
            InputEvent::KeyPressed(key) if !self.interaction.key(key, self.modifiers().into(), false, stamp) => {
                self.set_key(key, true, outbox)
            }
            InputEvent::KeyRepeated(key) => _ = self.interaction.key(key, self.modifiers().into(), true, stamp),
            InputEvent::KeyReleased(key) => {
                self.interaction.key_up();
                self.set_key(key, false, outbox);
            }
            InputEvent::Text(text) if !self.interaction.type_text(&text) => outbox.push(ResolvedInput::Text(text)),
            InputEvent::Modifiers(modifiers) => self.reported = Some(modifiers),
            InputEvent::Composing(text) => self.interaction.compose(&text),
            InputEvent::Edit(command) if !self.interaction.edit(command) => outbox.push(ResolvedInput::Edit(command)),
            InputEvent::Accessibility(node, request) => self.interaction.accessibility_action(node, request),
            InputEvent::FocusLost => {
                self.held.clear();
                self.reported = self.reported.map(|_| Modifiers::default());
                self.camera_steering.fly(stamp, &self.held);
                self.pointer.cancel();
                self.fingers = Fingers::default();
                self.interaction.cancel();
            }
            _ => {}
        }
        self.conclude(outbox);
    }

    /// Takes a key that has gone down, whatever has the focus.
    pub(crate) fn bypass_widgets(&mut self, key: Key, stamp: Duration, outbox: &mut Outbox) {
        (self.stamp, self.pointer.locked) = (stamp, self.pointer.locked && key != Key::Escape);
        self.set_key(key, true, outbox);
        self.conclude(outbox);
    }

    /// Whether the keyboard is with a transient widget that takes text, as a tool's may be during a replay.
    pub(crate) fn is_typing_in_transient(&self) -> bool {
        self.interaction.feedback.editing.as_ref().is_some_and(|editing| editing.node.is_transient())
    }

    fn modifiers(&self) -> Modifiers {
        let either = |left, right| self.held.contains(&left) || self.held.contains(&right);
        self.reported.unwrap_or_else(|| {
            Modifiers::new(
                either(Key::ShiftLeft, Key::ShiftRight),
                either(Key::ControlLeft, Key::ControlRight),
                either(Key::AltLeft, Key::AltRight),
                either(Key::SuperLeft, Key::SuperRight),
            )
        })
    }

    fn set_key(&mut self, key: Key, down: bool, outbox: &mut Outbox) {
        _ = if down { self.held.insert(key) } else { self.held.remove(&key) };
        self.camera_steering.fly(self.stamp, &self.held);
        outbox.push(ResolvedInput::Key { key, down, modifiers: self.modifiers() });
    }

    /// Sends what the widgets have done, and makes an overlay if anything that the renderer shows has changed.
    fn conclude(&mut self, outbox: &mut Outbox) {
        self.interaction.settle(outbox);
        if let Some((way, view)) = self.interaction.look_from.take().zip(self.seen.view) {
            let (way, up) = (self.seen.camera_parent.inverse().transform_vector3(way).normalize_or(way), self.seen.up);
            self.camera_steering.steer(&view, self.stamp, &self.held, |steering| steering.steered.look_from(way, up));
        }
        let is_new = self.interaction.feedback != *self.feedback;
        if is_new {
            self.feedback = Arc::new(self.interaction.feedback.clone());
        }
        if std::mem::take(&mut self.camera_steering.has_changed) || is_new {
            let (steering, feedback) = (self.camera_steering.steerings.clone(), self.feedback.clone());
            self.overlay = Some(Overlay { steering, feedback, stamp: self.stamp });
        }
    }

    /// The overlay, if it changed since the last call.
    pub fn take_overlay(&mut self) -> Option<Overlay> {
        self.overlay.take()
    }

    /// What the user last cut or copied, if anything since the last call.
    pub fn take_copied(&mut self) -> Option<String> {
        self.interaction.copied.take()
    }

    pub fn wishes(&self) -> PlatformOutput {
        let mut wishes = PlatformOutput::default();
        (wishes.caret, wishes.over_text, wishes.lock_pointer) =
            (self.interaction.caret(), self.interaction.is_over_text(), self.pointer.locked);
        wishes.compositions_ended = self.interaction.compositions_ended;
        wishes
    }

    /// The widgets on screen, and what the user is doing to them.
    pub fn widgets(&self) -> (&Arc<WidgetMap>, &Arc<Feedback>) {
        (&self.interaction.map, &self.feedback)
    }
}
