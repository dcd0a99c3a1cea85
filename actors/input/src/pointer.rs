//! The pointer over one view: its clicks, its drags, and where they have steered the camera.

use std::collections::BTreeSet;
use std::time::Duration;

use fourfold_messages::{Button, CameraRig, Key, Overlay, ResolvedInput, Steering, View};
use glam::{Vec2, Vec3};

use crate::{Outbox, rigs};

/// How far, in pixels, a press may wander and still be a click.
const CLICK_SLOP: f32 = 5.0;

#[derive(Clone, Copy, Debug)]
struct Press {
    button: Button,
    origin: Vec2,
    dragging: bool,
}

#[derive(Debug, Default)]
pub(crate) struct Pointer {
    view: Option<View>,
    position: Option<Vec2>,
    press: Option<Press>,
    steering: Option<Steering>,
    /// The keys that went down through this view.
    held: BTreeSet<Key>,
    pub(crate) overlay: Option<Overlay>,
}

impl Pointer {
    /// Steering lapses when the scene changes its camera or its rig.
    pub(crate) fn see(&mut self, view: Option<View>) {
        self.view = view;
        if view.map(|view| view.rig_count) != self.steering.map(|steering| steering.rig_count) {
            self.steering = view.and_then(|View { rig, rig_count, .. }| {
                Some(Steering { rig_count, authored: rig?, steered: rig?, flight: Vec3::ZERO, since: Duration::ZERO })
            });
        }
    }

    pub(crate) fn move_to(&mut self, position: Vec2, stamp: Duration, outbox: &mut Outbox) {
        let before = self.position.replace(position).unwrap_or(position);
        let Some(view) = self.view else { return };
        if let Some(press) = &mut self.press {
            let (from, button) = (if press.dragging { before } else { press.origin }, press.button);
            press.dragging |= position.distance(press.origin) > CLICK_SLOP;
            if press.dragging {
                self.steer(stamp, |steering| rigs::drag(&mut steering.steered, &view, button, position - from));
                if let Some(CameraRig::FirstPerson(person)) = self.steering.map(|steering| steering.steered) {
                    outbox.push(ResolvedInput::Look { camera: view.node, yaw: person.yaw, pitch: person.pitch });
                }
            }
        }
        outbox.push(ResolvedInput::Pointer(Some(view.sight(position))));
    }

    pub(crate) fn press(&mut self, button: Button) {
        self.press = self.press.or(self.position.map(|origin| Press { button, origin, dragging: false }));
    }

    /// Returns the click, if that is what it was.
    pub(crate) fn release(&mut self, button: Button) -> Option<ResolvedInput> {
        let press = self.press.take_if(|press| press.button == button).filter(|press| !press.dragging)?;
        self.view.map(|view| ResolvedInput::Click {
            button,
            sight: view.sight(press.origin),
            layers: view.camera.layers,
        })
    }

    pub(crate) fn cancel(&mut self, stamp: Duration) {
        self.press = None;
        self.held.clear();
        self.steer(stamp, |_| {});
    }

    pub(crate) fn set_key(&mut self, key: Key, down: bool, stamp: Duration) {
        _ = if down { self.held.insert(key) } else { self.held.remove(&key) };
        self.steer(stamp, |_| {});
    }

    pub(crate) fn scroll(&mut self, notches: f32, stamp: Duration) {
        self.steer(stamp, |steering| rigs::scroll(steering, notches));
    }

    fn steer(&mut self, stamp: Duration, change: impl FnOnce(&mut Steering)) {
        let Some(steering) = &mut self.steering else { return };
        let before = steering.at(stamp);
        *steering = before;
        change(steering);
        steering.flight = rigs::flight(steering.steered, &self.held);
        if *steering != before {
            self.overlay = Some(Overlay { steering: *steering, stamp });
        }
    }
}
