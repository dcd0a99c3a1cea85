//! The pointer over one view: its clicks, its drags, and where they have steered the camera.

use std::time::Duration;

use fourfold_messages::{Button, Overlay, ResolvedInput, Steering, View};
use glam::Vec2;

use crate::orbit;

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
    pub(crate) overlay: Option<Overlay>,
}

impl Pointer {
    /// Steering lapses when the scene changes its camera or its rig.
    pub(crate) fn see(&mut self, view: Option<View>) {
        self.view = view;
        if view.map(|view| view.rig) != self.steering.map(|steering| steering.rig) {
            self.steering = view.and_then(|View { rig, orbit, .. }| {
                orbit.map(|authored| Steering { rig, authored, steered: authored })
            });
        }
    }

    pub(crate) fn move_to(&mut self, position: Vec2, stamp: Duration) -> Option<ResolvedInput> {
        let before = self.position.replace(position).unwrap_or(position);
        if let Some(press) = &mut self.press {
            let from = if press.dragging { before } else { press.origin };
            press.dragging |= position.distance(press.origin) > CLICK_SLOP;
            if press.dragging {
                let drag = if press.button == Button::Primary { orbit::turn } else { orbit::pan };
                self.steer(stamp, |steering, view| drag(steering, view, position - from));
            }
        }
        self.view.map(|view| ResolvedInput::Pointer(Some(view.ray(position))))
    }

    pub(crate) fn press(&mut self, button: Button) {
        self.press = self.press.or(self.position.map(|origin| Press { button, origin, dragging: false }));
    }

    /// Returns the click, if that is what it was.
    pub(crate) fn release(&mut self, button: Button) -> Option<ResolvedInput> {
        let press = self.press.take_if(|press| press.button == button).filter(|press| !press.dragging)?;
        self.view.map(|view| ResolvedInput::Click { button, ray: view.ray(press.origin), layers: view.camera.layers })
    }

    pub(crate) fn cancel(&mut self) {
        self.press = None;
    }

    pub(crate) fn scroll(&mut self, notches: f32, stamp: Duration) {
        self.steer(stamp, |steering, _| orbit::zoom(steering, notches));
    }

    fn steer(&mut self, stamp: Duration, change: impl FnOnce(&mut Steering, &View)) {
        if let (Some(steering), Some(view)) = (&mut self.steering, &self.view) {
            change(steering, view);
            self.overlay = Some(Overlay { steering: *steering, stamp });
        }
    }
}
