//! Input that waits for a busy simulation, in bounded memory.

use std::collections::VecDeque;
use std::mem::{Discriminant, discriminant};

use fourfold_core::NodeId;
use fourfold_protocol::{ResolvedInput, TouchPhase};
use fourfold_ui::{Action, Value};

const LIMIT: usize = 4096;

/// Events in order of arrival. Of a run of pointer moves, looks, slides and scrolls, the last of each is kept.
#[derive(Debug, Default)]
pub struct Outbox {
    events: VecDeque<ResolvedInput>,
    dropped: usize,
    serial: u64,
}

/// What an event sets, if a later one that sets the same makes it needless.
fn setting(event: &ResolvedInput) -> Option<(Discriminant<ResolvedInput>, Option<NodeId>, u64)> {
    let node = match *event {
        ResolvedInput::Touch { id, phase: TouchPhase::Moved, .. } => return Some((discriminant(event), None, id)),
        ResolvedInput::Pointer(_) => None,
        ResolvedInput::Look { camera: node, .. }
        | ResolvedInput::Widget {
            action: Action::Set(node, Value::Number(_) | Value::Scroll(_) | Value::Color(_)),
            ..
        }
        | ResolvedInput::Widget { action: Action::Carry(node, _), .. } => Some(node),
        _ => return None,
    };
    Some((discriminant(event), node, 0))
}

impl Outbox {
    pub(crate) fn push(&mut self, event: ResolvedInput) {
        let mut run = self.events.iter().rev().map_while(setting);
        if let Some(back) = setting(&event).and_then(|own| run.position(|earlier| earlier == own)) {
            self.events.remove(self.events.len() - 1 - back);
        }
        if self.events.len() < LIMIT {
            self.events.push_back(event);
        } else {
            // A dropped release would leave its key down for ever.
            if self.events.back() != Some(&ResolvedInput::ReleaseAll) {
                self.events.push_back(ResolvedInput::ReleaseAll);
            }
            self.dropped += 1;
        }
    }

    /// Returns the action's serial.
    pub(crate) fn act(&mut self, action: Action) -> u64 {
        self.serial += 1;
        self.push(ResolvedInput::Widget { action, serial: self.serial });
        self.serial
    }

    /// The oldest event.
    pub fn pop(&mut self) -> Option<ResolvedInput> {
        self.events.pop_front()
    }

    /// How many events found no room since the last call.
    pub fn take_dropped(&mut self) -> usize {
        std::mem::take(&mut self.dropped)
    }
}
