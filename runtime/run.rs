//! A whole run under the command-line contract: in a window or headless, then the screenshot and the report.

mod frames;
mod video;

use fourfold_core::require;

use crate::driver::RecordOrReplay;
use crate::{Builder, Error, ErrorCode, Result};

/// How long a run lasts when it has no end of its own, and nobody can see it to close it.
const BRIEF_RUN_STEPS: u64 = 180;

/// No GPU draws more, and winit panics on X11 at four times this.
const LONGEST_SIDE: u32 = 16_384;

impl Builder {
    /// Opens a window and runs until it is closed, the step limit is reached or the world calls `exit`. Call it on
    /// the main thread, once: a process has only one event loop.
    ///
    /// It opens no window under `--headless`, or if it was given a [`target`](Self::target). Where there is no
    /// display it says so, runs briefly without one, and prints its report. With neither a window nor a handle,
    /// a pause ends the run.
    pub fn run(mut self) -> Result<()> {
        self.apply_options()?;
        if let Some(size) = self.size {
            require!(!size.is_empty(), "a window of {size} has no pixels. It needs at least one each way");
            require!(
                size.width.max(size.height) <= LONGEST_SIDE,
                "a window of {size} is over the limit of {LONGEST_SIDE} pixels a side"
            );
        }
        if self.options.headless || self.target.is_some() {
            return self.run_headless();
        }
        #[cfg(feature = "winit")]
        let absence = match crate::window::open_display()? {
            Ok(display) => return crate::window::run(display, self),
            Err(absence) => absence,
        };
        #[cfg(not(feature = "winit"))]
        let absence = "this program was built without fourfold's `window` or `winit` feature";
        if self.needs_window {
            return Err(Error::new(ErrorCode::WindowFailed, format!("cannot open a window: {absence}")));
        }
        self.degrade(format!("{absence}, so it runs headless"));
        self.options.json = true;
        self.run_headless()
    }

    fn run_headless(mut self) -> Result<()> {
        // They are asked for only of a run that gets to its end.
        let (options, steps_wanted) = (self.options.clone(), self.step_limit);
        (self.options.screenshot, self.options.json) = (None, false);
        let is_replay = matches!(self.record_or_replay, Some(RecordOrReplay::Replay(_)));
        let has_end = self.step_limit.is_some() || is_replay;
        // A program that starts paused has nobody here to resume it.
        if is_replay && self.on_build.is_none() {
            self.world.set_paused(false);
        }
        if !has_end && (options.json || options.screenshot.is_some() || options.wants_frames()) {
            self.degrade(format!("stopping after {BRIEF_RUN_STEPS} steps. Give --steps for another number"));
            self.step_limit = Some(BRIEF_RUN_STEPS);
        }
        // The picture is needed only if somebody asked for it.
        let must_draw = self.target.is_some() || options.wants_frames() || options.screenshot.is_some();
        self.draw_offscreen();
        let backend = match self.open_target() {
            Err(error) if error.code() == ErrorCode::RendererInitializationFailed && !must_draw => {
                self.degrade(format!("{error:#}. Running without drawing"));
                None
            }
            backend => backend?,
        };
        let has_handle = self.on_build.is_some();
        let mut runtime = self.build_on(backend)?;
        if options.wants_frames() { frames::write(&mut runtime, &options) } else { runtime.start() }?;
        // With no input, only a handle could end a pause.
        if has_handle { runtime.wait() } else { runtime.wait_for_halt() }?;
        if let Some(wanted) = steps_wanted.filter(|_| !runtime.is_finished()) {
            let message = format!(
                "the world paused after {} of {wanted} steps, and nothing can resume it",
                runtime.stats().steps
            );
            return Err(Error::new(ErrorCode::InvalidApplicationState, message));
        }
        runtime.conclude(&options)
    }
}
