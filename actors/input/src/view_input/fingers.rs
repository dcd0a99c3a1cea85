//! Fingers and pens. Each is passed on, one is the pointer, and two are a pinch.

use fourfold_protocol::{PointerButton, PointerKind, PointerTarget, ResolvedInput, Touch, TouchPhase};
use glam::Vec2;

use super::ViewInput;
use crate::Outbox;

#[derive(Default)]
pub(super) struct Fingers {
    /// The first two.
    down: Vec<(u64, Vec2)>,
    /// Set by a second finger, until all have lifted.
    pinching: bool,
}

impl ViewInput {
    pub(super) fn touch(&mut self, touch: Touch, outbox: &mut Outbox) {
        let Touch { id, kind, phase, position, pressure, tilt, .. } = touch;
        let pressure = if pressure.is_nan() { 1.0 } else { pressure.clamp(0.0, 1.0) };
        let tilt = Some(tilt).filter(|it| (it.angle + it.azimuth.unwrap_or(0.0)).is_finite()).unwrap_or_default();
        if let Some(aim) = self.seen.aim(position, self.interaction.aimed_at(position)) {
            let aim = PointerTarget { kind, pressure, tilt, is_pressed: true, modifiers: self.modifiers(), ..aim };
            outbox.push(ResolvedInput::Touch { id, phase, aim });
        }
        let Fingers { down, pinching } = &mut self.fingers;
        let index = down.iter().position(|(known, _)| *known == id);
        self.pointer.tool = (kind, pressure, tilt);
        match (phase, index, down.len()) {
            (TouchPhase::Began, None, 0) => {
                down.push((id, position));
                self.move_to(position, outbox);
                self.press(PointerButton::Primary, outbox);
            }
            (TouchPhase::Began, None, 1) => {
                down.push((id, position));
                if !std::mem::replace(pinching, true) {
                    self.release(PointerButton::Primary, false, outbox);
                }
            }
            (TouchPhase::Moved, None, 0) => self.move_to(position, outbox),
            (TouchPhase::Moved, Some(index), 2) => {
                let (from, other) = (std::mem::replace(&mut down[index].1, position), down[1 - index].1);
                let (before, after) = (from - other, position - other);
                self.pointer.position = Some(position.midpoint(other));
                if before != Vec2::ZERO && after != Vec2::ZERO {
                    // The screen's +Y is down, so anticlockwise is the other way.
                    self.gesture(
                        after.length() / before.length(),
                        after.angle_to(before),
                        (position - from) / 2.0,
                        outbox,
                    );
                }
            }
            (TouchPhase::Moved, Some(index), _) => {
                down[index].1 = position;
                if !*pinching {
                    self.move_to(position, outbox);
                }
            }
            (TouchPhase::Ended | TouchPhase::Cancelled, Some(index), count) => {
                down.remove(index);
                if !std::mem::replace(pinching, count > 1) {
                    self.move_to(position, outbox);
                    self.release(PointerButton::Primary, phase == TouchPhase::Ended, outbox);
                }
                if count == 1 && kind == PointerKind::Touch {
                    self.leave();
                    outbox.push(ResolvedInput::Pointer(None));
                }
            }
            _ => {}
        }
    }
}
