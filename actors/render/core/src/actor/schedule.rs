//! When one view's next frame is due.

use std::time::Duration;

use fourfold_core::ViewId;

use super::Settings;

/// A view's size and pace, and how its picture stands to the scene.
pub(super) struct ViewSchedule {
    pub(super) id: ViewId,
    pub(super) settings: Settings,
    /// Whether the mirror has had its settings. Until then it has nothing to show.
    pub(super) is_attached: bool,
    /// Whether its back end can run the jobs that place nodes, or has no need to.
    pub(super) can_place: bool,
    /// The arrival of the oldest input that no frame has shown.
    pub(super) unshown_input: Option<Duration>,
    /// Whether the picture would differ from the last that was drawn.
    pub(super) outdated: bool,
    /// In lockstep, whether another view has played a step that this one has yet to show.
    pub(super) owes_step: bool,
    /// Whether steps have ceased at any time since its last frame.
    pub(super) has_halted: bool,
    /// When the frame in hand got its target.
    pub(super) now: Duration,
    pub(super) next_frame: Duration,
    /// When to try again for a target that was not to be had.
    pub(super) retry_at: Duration,
    pub(super) last_frame: Option<Duration>,
    pub(super) frames: u64,
}

impl ViewSchedule {
    pub(super) fn new(id: ViewId, settings: Settings) -> Self {
        let (is_attached, can_place, unshown_input, outdated, owes_step, has_halted) = Default::default();
        let (now, next_frame, retry_at, last_frame, frames) = Default::default();
        Self {
            id,
            settings,
            is_attached,
            can_place,
            unshown_input,
            outdated,
            owes_step,
            has_halted,
            now,
            next_frame,
            retry_at,
            last_frame,
            frames,
        }
    }

    /// Begins a frame. Frames keep their phase through ordinary lateness, and do not hurry to make up for a long wait.
    pub(super) fn begin_frame(&mut self, now: Duration) {
        let interval = self.settings.frame_interval;
        let on_time = now < self.next_frame + interval;
        (self.now, self.next_frame) = (now, if on_time { self.next_frame.min(now) } else { now } + interval);
    }
}
