//! The input actor. It follows the pointer, tells clicks from drags, and steers the camera. The simulation gets
//! resolved events, and the renderer an overlay that does not wait for a step.

mod orbit;
mod outbox;

use std::time::Duration;

use fourfold_messages::{Button, InputEvent, Overlay, ResolvedInput, Steering, View};
use glam::Vec2;

pub use outbox::Outbox;

/// How far, in pixels, a press may wander and still be a click.
const CLICK_SLOP: f32 = 5.0;

#[derive(Clone, Copy, Debug)]
struct Press {
    button: Button,
    origin: Vec2,
    dragging: bool,
}

#[derive(Debug, Default)]
pub struct InputActor {
    view: Option<View>,
    pointer: Option<Vec2>,
    press: Option<Press>,
    steering: Option<Steering>,
    overlay: Option<Overlay>,
    /// What waits for the simulation.
    pub outbox: Outbox,
}

impl InputActor {
    /// Learns what is on screen. Steering lapses when the scene changes its camera or its rig.
    pub fn see(&mut self, view: Option<View>) {
        self.view = view;
        if view.map(|view| view.rig) != self.steering.map(|steering| steering.rig) {
            self.steering = view.and_then(|View { rig, orbit, .. }| {
                orbit.map(|authored| Steering { rig, authored, steered: authored })
            });
        }
    }

    /// Takes an event that arrived at `stamp`.
    pub fn handle(&mut self, event: InputEvent, stamp: Duration) {
        match event {
            InputEvent::PointerMoved(position) if position.is_finite() => self.move_to(position, stamp),
            InputEvent::PointerPressed(button) => {
                self.outbox.push(ResolvedInput::Button { button, down: true });
                self.press = self.press.or(self.pointer.map(|origin| Press { button, origin, dragging: false }));
            }
            InputEvent::PointerReleased(button) => {
                self.outbox.push(ResolvedInput::Button { button, down: false });
                let press = self.press.take_if(|press| press.button == button);
                if let (Some(Press { origin, dragging: false, .. }), Some(view)) = (press, self.view) {
                    self.outbox.push(ResolvedInput::Click {
                        button,
                        ray: view.ray(origin),
                        layers: view.camera.layers,
                    });
                }
            }
            InputEvent::PointerLeft => self.outbox.push(ResolvedInput::Pointer(None)),
            InputEvent::Scrolled(notches) if notches.is_finite() => {
                self.steer(stamp, |steering, _| orbit::zoom(steering, notches));
            }
            InputEvent::KeyPressed(key) => self.outbox.push(ResolvedInput::Key { key, down: true }),
            InputEvent::KeyReleased(key) => self.outbox.push(ResolvedInput::Key { key, down: false }),
            InputEvent::FocusLost => {
                self.press = None;
                self.outbox.push(ResolvedInput::ReleaseAll);
            }
            _ => {}
        }
    }

    /// The overlay, if it changed since the last call.
    pub fn take_overlay(&mut self) -> Option<Overlay> {
        self.overlay.take()
    }

    fn move_to(&mut self, position: Vec2, stamp: Duration) {
        let before = self.pointer.replace(position).unwrap_or(position);
        if let Some(view) = self.view {
            self.outbox.push(ResolvedInput::Pointer(Some(view.ray(position))));
        }
        let Some(press) = &mut self.press else { return };
        let from = if press.dragging { before } else { press.origin };
        press.dragging |= position.distance(press.origin) > CLICK_SLOP;
        if press.dragging {
            let drag = if press.button == Button::Primary { orbit::turn } else { orbit::pan };
            self.steer(stamp, |steering, view| drag(steering, view, position - from));
        }
    }

    fn steer(&mut self, stamp: Duration, change: impl FnOnce(&mut Steering, &View)) {
        if let (Some(steering), Some(view)) = (&mut self.steering, &self.view) {
            change(steering, view);
            self.overlay = Some(Overlay { steering: *steering, stamp });
        }
    }
}
