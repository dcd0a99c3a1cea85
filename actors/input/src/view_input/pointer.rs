//! The pointer over one view: its clicks, its drags and its wheel.

use std::time::Duration;

use fourfold_core::NodeId;
use fourfold_protocol::{PointerButton, PointerKind, PointerTarget, ResolvedInput, Tilt, View};
use fourfold_scene3d::{CameraRig, Steering};
use glam::Vec2;

use super::ViewInput;
use crate::{Outbox, rigs};

/// How far, in logical pixels, a press may wander and still be a click. A finger may go twice as far.
const CLICK_SLOP: f32 = 5.0;
const DOUBLE_CLICK: Duration = Duration::from_millis(400);

#[derive(Clone, Copy)]
struct Press {
    button: PointerButton,
    origin: Vec2,
    aim: Option<PointerTarget>,
    dragging: bool,
    double: bool,
    /// The widget that it began on, which stays the one that it is aimed through.
    widget: Option<NodeId>,
    /// Whether a widget has it, so that it steers nothing.
    taken: bool,
    /// The rig as it was, once the drag has steered it.
    unsteered: Option<CameraRig>,
}

#[derive(Default)]
pub(super) struct Pointer {
    pub(super) position: Option<Vec2>,
    inside: bool,
    /// With its pressure and its tilt.
    pub(super) tool: (PointerKind, f32, Tilt),
    press: Option<Press>,
    pub(super) last_click: Option<(PointerButton, Vec2, Duration)>,
    pub(super) locked: bool,
}

impl Pointer {
    pub(super) fn hovering(&self) -> Option<Vec2> {
        self.position.filter(|_| self.inside && !self.locked)
    }

    pub(super) fn cancel(&mut self) {
        (self.press, self.locked) = (None, false);
    }
}

impl ViewInput {
    fn slop(&self) -> f32 {
        let fingers = if self.pointer.tool.0 == PointerKind::Touch { 2.0 } else { 1.0 };
        CLICK_SLOP * fingers * self.seen.widgets.scale_factor.max(1.0)
    }

    /// The widget that the pointer is aimed at or through.
    fn widget(&self) -> Option<NodeId> {
        let under = || self.interaction.aimed_at(self.pointer.position.filter(|_| !self.pointer.locked)?);
        self.pointer
            .press
            .filter(|press| press.widget.is_some() || press.dragging)
            .map_or_else(under, |press| press.widget)
    }

    /// The camera that the pointer is in the picture of, and how many of its pixels one of the view's is.
    fn camera(&self) -> Option<(View, f32)> {
        let inset = self.widget().zip(self.pointer.position).and_then(|(node, pixel)| self.seen.inset(node, pixel));
        inset.map(|(view, _, scale)| (*view, scale)).or(self.seen.view.map(|view| (view, 1.0)))
    }

    pub(super) fn aim(&self) -> Option<PointerTarget> {
        let pixel = if self.pointer.locked { self.seen.widgets.screen.center() } else { self.pointer.position? };
        let mut aim = self.seen.aim(pixel, self.widget())?;
        ((aim.kind, aim.pressure, aim.tilt), aim.is_pressed) = (self.pointer.tool, self.pointer.press.is_some());
        Some(PointerTarget { modifiers: self.modifiers(), ..aim })
    }

    fn steer(&mut self, outbox: &mut Outbox, change: impl FnOnce(&mut Steering, &View, f32)) {
        let Some((view, scale)) = self.camera() else { return };
        let before = self.camera_steering.of(&view).map(|steering| steering.steered);
        self.camera_steering.steer(&view, self.stamp, &self.held, |steering| change(steering, &view, scale));
        let after = self.camera_steering.of(&view).map(|steering| steering.steered);
        if let Some(CameraRig::FirstPerson(person)) = after.filter(|_| after != before) {
            outbox.push(ResolvedInput::Look { camera: view.node, yaw: person.yaw, pitch: person.pitch });
        }
    }

    fn swing(&mut self, button: PointerButton, way: Vec2, outbox: &mut Outbox) {
        self.steer(outbox, |steering, view, scale| rigs::drag(&mut steering.steered, view, button, way * scale));
    }

    /// The simulation may say only after a drag has begun that a node has it, and the camera then goes back.
    pub(super) fn unsteer(&mut self, outbox: &mut Outbox) {
        if let Some(rig) = self.pointer.press.as_mut().and_then(|press| press.unsteered.take()) {
            self.steer(outbox, |steering, _, _| steering.steered = rig);
        }
    }

    pub(super) fn look(&mut self, way: Vec2, outbox: &mut Outbox) {
        self.swing(PointerButton::Primary, way, outbox);
    }

    pub(super) fn move_to(&mut self, position: Vec2, outbox: &mut Outbox) {
        let (before, slop) = (self.pointer.position.replace(position).unwrap_or(position), self.slop());
        self.pointer.inside = true;
        if let Some(mut press) = self.pointer.press {
            let from = if press.dragging { before } else { press.origin };
            if !press.dragging && position.distance(press.origin) > slop {
                press.dragging = true;
                outbox.push(ResolvedInput::DragBegan);
                if self.pointer.tool.0 == PointerKind::Touch {
                    self.interaction.begin_swipe(press.origin);
                }
            }
            self.pointer.press = Some(press);
            if press.dragging && !press.taken && !self.seen.pointer_held {
                let rig = self.camera().and_then(|(view, _)| Some(self.camera_steering.of(&view)?.steered));
                self.pointer.press = Some(Press { unsteered: press.unsteered.or(rig), ..press });
                self.swing(press.button, position - from, outbox);
            }
            self.interaction.drag(position, self.modifiers().into());
        }
        let is_elsewhere = self.pointer.press.is_some_and(|press| !press.taken);
        self.interaction.hover(Some(position).filter(|_| !is_elsewhere), self.stamp);
        self.aim().into_iter().for_each(|aim| outbox.push(ResolvedInput::Pointer(Some(aim))));
    }

    pub(super) fn leave(&mut self) {
        self.pointer.inside = false;
        self.interaction.hover(None, self.stamp);
    }

    pub(super) fn press(&mut self, button: PointerButton, outbox: &mut Outbox) {
        let aim = self.aim();
        if let Some(origin) = self.pointer.position.filter(|_| self.pointer.press.is_none()) {
            let double = self.pointer.last_click.take().is_some_and(|(before, place, time)| {
                before == button && place.distance(origin) <= self.slop() && self.stamp <= time + DOUBLE_CLICK
            });
            let widget = self.widget();
            let taken = !self.pointer.locked && self.interaction.press(origin, button, double, self.modifiers().into());
            self.pointer.press =
                Some(Press { button, origin, aim, dragging: false, double, widget, taken, unsteered: None });
            self.interaction.settle(outbox);
        }
        outbox.push(ResolvedInput::Button { button, down: true, aim });
    }

    /// Unless it is `completed`, it is no click.
    pub(super) fn release(&mut self, button: PointerButton, completed: bool, outbox: &mut Outbox) {
        outbox.push(ResolvedInput::Button { button, down: false, aim: self.aim() });
        let Some(press) = self.pointer.press.take_if(|press| press.button == button) else { return };
        self.interaction.release(self.pointer.position.filter(|_| completed), press.double);
        self.interaction.hover(self.pointer.hovering(), self.stamp);
        if let Some(aim) = press.aim.filter(|_| completed && !press.dragging) {
            outbox.push(ResolvedInput::Click { button, aim, double: press.double });
            self.pointer.last_click = Some((button, press.origin, self.stamp)).filter(|_| !press.double);
            let is_on_scene =
                button == PointerButton::Primary && press.widget.is_none() && aim.kind == PointerKind::Mouse;
            self.pointer.locked |=
                is_on_scene && self.seen.view.and_then(|view| view.rig).is_some_and(CameraRig::locks_pointer);
        }
    }

    /// Whether the pointer is over the scene, or over a widget that lets the camera be steered.
    fn is_over_scene(&self) -> bool {
        !self.pointer.hovering().is_some_and(|pixel| self.interaction.covers(pixel))
    }

    pub(super) fn scroll(&mut self, notches: Vec2, outbox: &mut Outbox) {
        let across = if self.modifiers().shift { Vec2::new(notches.y, notches.x) } else { notches };
        if self.pointer.hovering().is_some_and(|pixel| self.interaction.wheel(pixel, across)) {
            return;
        }
        if self.is_over_scene() {
            self.steer(outbox, |steering, _, _| rigs::scroll(steering, notches.y));
        }
        self.aim().into_iter().for_each(|aim| outbox.push(ResolvedInput::Wheel { notches, aim }));
    }

    /// Two fingers have spread by a factor, turned by an angle, and moved together.
    pub(super) fn gesture(&mut self, scale: f32, angle: f32, way: Vec2, outbox: &mut Outbox) {
        if !(scale.is_normal() && scale > 0.0 && angle.is_finite()) {
            return;
        }
        if self.is_over_scene() && !(self.seen.pointer_held && self.pointer.tool.0 == PointerKind::Touch) {
            self.steer(outbox, |steering, _, _| rigs::scroll(steering, rigs::notches_of(scale)));
            self.swing(PointerButton::Secondary, way, outbox);
        }
        self.aim().into_iter().for_each(|aim| outbox.push(ResolvedInput::Gesture { scale, angle, aim }));
    }
}
