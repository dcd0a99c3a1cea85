//! Input that waits for a busy simulation, in bounded memory.

use std::collections::VecDeque;
use std::mem::discriminant;

use fourfold_messages::ResolvedInput;

const LIMIT: usize = 4096;

/// Events in order of arrival. Of a run of pointer moves and looks, the last of each is kept.
#[derive(Debug, Default)]
pub struct Outbox {
    events: VecDeque<ResolvedInput>,
    dropped: usize,
}

impl Outbox {
    pub(crate) fn push(&mut self, event: ResolvedInput) {
        let merges = |event: &ResolvedInput| matches!(event, ResolvedInput::Pointer(_) | ResolvedInput::Look { .. });
        let mut run = self.events.iter_mut().rev().take_while(|earlier| merges(earlier));
        if let Some(last) = run.find(|earlier| discriminant(*earlier) == discriminant(&event)) {
            *last = event;
        } else if self.events.len() < LIMIT {
            self.events.push_back(event);
        } else {
            // A dropped release would leave its key down for ever.
            if self.events.back() != Some(&ResolvedInput::ReleaseAll) {
                self.events.push_back(ResolvedInput::ReleaseAll);
            }
            self.dropped += 1;
        }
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
