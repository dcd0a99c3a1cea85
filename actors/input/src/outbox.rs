//! Input that waits for a busy simulation, in bounded memory.

use std::collections::VecDeque;

use fourfold_messages::ResolvedInput;

const LIMIT: usize = 4096;

/// Events in order of arrival. A run of pointer moves is kept as its last.
#[derive(Debug, Default)]
pub struct Outbox {
    events: VecDeque<ResolvedInput>,
    dropped: usize,
}

impl Outbox {
    pub(crate) fn push(&mut self, event: ResolvedInput) {
        if let (Some(last @ ResolvedInput::Pointer(_)), ResolvedInput::Pointer(_)) = (self.events.back_mut(), event) {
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
