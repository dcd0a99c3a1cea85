//! The runtime, as its host drives it.

use std::fmt;
use std::time::Instant;

use crate::driver::{Driver, Request, Settle};
use crate::target::Quality;
use crate::{
    Builder, Capabilities, Error, ErrorCode, Handle, InputEvent, Mode, Report, Result, Screenshot, Size, Stats, Target,
    World,
};

/// A running world and its threads. Dropping it stops them.
///
/// A host forwards [`input`](Self::input) and [`resize`](Self::resize), and calls [`advance`](Self::advance) when
/// the time that it returned comes or [`Builder::on_wake`] is called. The calls that reach the world do so in the
/// order in which they were made, input included. Once the run has failed, each of them returns that error.
pub struct Runtime {
    mode: Mode,
    started: bool,
    quality: Quality,
    driver: Driver,
}

fn misuse(message: &str) -> Error {
    Error::new(ErrorCode::InvalidApplicationState, message)
}

impl Runtime {
    /// Begins to configure a runtime for a world.
    pub fn builder(world: World) -> Builder {
        Builder::new(world)
    }

    pub(crate) fn new(mode: Mode, quality: Quality, driver: Driver) -> Self {
        Self { mode, started: false, quality, driver }
    }

    /// The mode that it runs in.
    pub fn mode(&self) -> Mode {
        self.mode
    }

    /// A way in for other threads.
    pub fn handle(&self) -> Handle {
        self.driver.handle.clone()
    }

    /// The latest figures.
    pub fn stats(&self) -> Stats {
        self.driver.shared.stats()
    }

    /// What it draws with, unless it has no target or the GPU is lost.
    pub fn capabilities(&self) -> Option<Capabilities> {
        self.driver.shared.capabilities()
    }

    /// Draws somewhere else from now on. This is how a host replaces a device of its own that was lost.
    ///
    /// # Errors
    ///
    /// The target cannot be opened, or it or the one that the runtime was built with is [`Target::none`].
    pub fn set_target(&mut self, target: Target) -> Result<()> {
        self.driver.shared.check()?;
        let opened = target.open(self.quality, Size::new(1, 1))?.filter(|_| self.driver.is_drawn());
        self.driver.retarget(opened.ok_or_else(|| misuse("a runtime cannot change between drawing and not drawing"))?);
        Ok(())
    }

    /// Destroys the GPU's device as a driver's reset would, so that a host can test what it does then.
    pub fn simulate_device_loss(&mut self) {
        self.driver.change_view(|view| view.break_device = true);
    }

    /// Whether the step limit has been reached, or the world has called `exit`.
    pub fn is_finished(&self) -> bool {
        self.driver.shared.is_finished()
    }

    /// Lets steps run.
    pub fn start(&mut self) -> Result<()> {
        self.set_started(true)
    }

    /// Holds steps until [`start`](Self::start). Unlike a pause, nothing in the world can undo it.
    pub fn stop(&mut self) -> Result<()> {
        self.set_started(false)
    }

    fn set_started(&mut self, started: bool) -> Result<()> {
        self.started = started;
        self.driver.request(Request::SetRunning(started))
    }

    /// Pauses the world. This does not wait for a step that is under way.
    pub fn pause(&mut self) -> Result<()> {
        self.driver.request(Request::edit(|world| world.set_paused(true)))
    }

    /// Ends a pause.
    pub fn resume(&mut self) -> Result<()> {
        self.driver.request(Request::edit(|world| world.set_paused(false)))
    }

    /// Pauses the world, runs `count` steps, and waits for them. It runs fewer if the run finishes first.
    ///
    /// For an exact count from the start, pause the world before the runtime is started.
    pub fn step(&mut self, count: u64) -> Result<()> {
        if !self.started {
            return Err(misuse("the runtime cannot step until it is started"));
        }
        self.driver.call(|reply| Request::Step(count, reply))?;
        if self.driver.is_drawn() {
            self.driver.call(|reply| Request::Settle(Settle::Aim(reply)))?;
        }
        Ok(())
    }

    /// Reads the world between two steps, and waits for the answer.
    pub fn query<R: Send + 'static>(&mut self, read: impl FnOnce(&World) -> R + Send + 'static) -> Result<R> {
        self.edit(|world| read(world))
    }

    /// Changes the world between two steps, and waits until that is done.
    pub fn edit<R: Send + 'static>(&mut self, change: impl FnOnce(&mut World) -> R + Send + 'static) -> Result<R> {
        self.driver.call(|reply| Request::answered(change, reply))
    }

    /// Passes on something that the user did. It does not wait for a step.
    ///
    /// The pointer is aimed by the picture on screen, so it hits nothing if there is no target. For a script, that
    /// picture is the world's own state at the start and after [`step`](Self::step) or [`screenshot`](Self::screenshot).
    pub fn input(&mut self, event: InputEvent) -> Result<()> {
        self.driver.input(event)
    }

    /// Sets the size of the picture. While it has no pixels, nothing is drawn and steps go on.
    pub fn resize(&mut self, size: Size) {
        self.driver.change_view(|view| view.size = Some(size));
    }

    /// Says whether the view can be seen. While it cannot, nothing is drawn and steps go on.
    pub fn set_visible(&mut self, visible: bool) {
        self.driver.change_view(|view| view.visible = Some(visible));
    }

    /// Asks for a frame although the scene has not changed, as when the window has been uncovered.
    pub fn redraw(&mut self) {
        self.driver.change_view(|view| view.redraw = true);
    }

    /// Does the work that the mode leaves to the host's thread, and returns when to call again, or `None` if that
    /// is only on being woken.
    pub fn advance(&mut self) -> Result<Option<Instant>> {
        self.driver.advance()
    }

    /// Drives the runtime until it [is finished](Self::is_finished), for a host with no event loop of its own.
    /// A paused world, as after [`step`](Self::step), finishes only if a handle resumes it.
    pub fn wait(&mut self) -> Result<()> {
        if !self.started {
            return Err(misuse("the runtime would never finish, because it is not started"));
        }
        self.driver.drive_until(None, |shared| shared.is_finished().then_some(())).map(drop)
    }

    /// Drives the runtime until `deadline`, or until it is finished if that is sooner.
    pub fn wait_until(&mut self, deadline: Instant) -> Result<()> {
        self.driver.drive_until(Some(deadline), |shared| shared.is_finished().then_some(())).map(drop)
    }

    /// A picture of the world after its latest step and every edit so far, as the user has steered the camera.
    pub fn screenshot(&mut self) -> Result<Screenshot> {
        if !self.driver.is_drawn() {
            return Err(misuse("there is no picture to capture, because the runtime has no target to draw to"));
        }
        self.driver.call(|reply| Request::Settle(Settle::Capture(reply)))
    }

    /// Stops steps, and draws what is left to draw.
    pub(crate) fn wind_down(&mut self) -> Result<()> {
        self.stop()?;
        if self.driver.is_drawn() {
            self.driver.last_call(|reply| Request::Settle(Settle::Draw(reply)))?;
        }
        Ok(())
    }

    /// Drives the runtime until steps cease, for whatever reason.
    pub(crate) fn wait_for_halt(&mut self) -> Result<()> {
        self.driver.drive_until(None, |shared| shared.is_halted().then_some(())).map(drop)
    }

    /// Stops steps, draws what is left to draw, and stops the threads.
    ///
    /// # Errors
    ///
    /// The run had failed, or one of its threads did not answer within 15 seconds and was left behind.
    pub fn finish(mut self) -> Result<Report> {
        self.wind_down()?;
        let digests = |world: &mut World| (world.state_hash(), world.checksum());
        let (state_hash, checksum) = self.driver.last_call(|reply| Request::answered(digests, reply))?;
        self.driver.shut_down()?;
        Ok(Report { mode: self.mode, stats: self.stats(), state_hash, checksum })
    }
}

impl fmt::Debug for Runtime {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Runtime").field("mode", &self.mode).field("started", &self.started).finish_non_exhaustive()
    }
}
