//! The runtime, as its host drives it.

use std::fmt;
use std::io::Write;
use std::time::Instant;

use crate::driver::{Driver, Intent, Reply, Request, Settle};
use crate::{
    Builder, Command, DebugDraw, Error, ErrorCode, Handle, InputEvent, Mode, Options, Report, Result, Screenshot, Size,
    Stats, Target, ViewId, ViewMut, World,
};

/// A running world and its threads. Dropping it stops them.
///
/// A host forwards input and changes of size to each [view](Self::view), and calls [`advance`](Self::advance) when
/// the time that it returned comes or [`Builder::on_wake`] is called. The calls that reach the world do so in the
/// order in which they were made, input included. Once the run has failed, each of them returns that error.
pub struct Runtime {
    mode: Mode,
    started: bool,
    has_run: bool,
    pub(crate) driver: Driver,
    /// Those that are yet to be honoured.
    pub(crate) options: Options,
}

fn misuse(message: &str) -> Error {
    Error::new(ErrorCode::InvalidApplicationState, message)
}

impl Runtime {
    /// Begins to configure a runtime for a world.
    pub fn builder(world: World) -> Builder {
        Builder::new(world)
    }

    pub(crate) fn new(mode: Mode, driver: Driver, options: Options) -> Self {
        Self { mode, started: false, has_run: false, driver, options }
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

    /// Adds a picture of the same world, with a camera and steering of its own. For a window, call it on
    /// the thread of the event loop.
    ///
    /// # Errors
    ///
    /// The target cannot be opened or is [`Target::none`], or there are 64 views already.
    pub fn add_view(&mut self, target: Target, size: Size) -> Result<ViewId> {
        self.options.check_target(&target)?;
        // An offscreen view may be a sensor's, and `--size` meant for a window that is yet to come.
        let is_shown = target.is_window()
            || target.is_sized_by_host()
            || self.options.headless
            || self.options.screenshot.is_some();
        let size = match self.options.size.take_if(|_| is_shown) {
            Some(wanted) if target.is_sized_by_host() => {
                if wanted != size {
                    self.driver
                        .shared
                        .ignore(format!("`--size` asks for {wanted}, and only the host can resize its view of {size}"));
                }
                size
            }
            Some(wanted) => target.request_size(wanted),
            None => size,
        };
        self.driver.add_view(target, size)
    }

    /// Removes a view, and waits until its GPU memory is freed and its window let go of. The world runs on.
    pub fn remove_view(&mut self, view: ViewId) -> Result<()> {
        self.driver.remove_view(view)
    }

    /// The views, oldest first. A [`Builder::target`] makes the first.
    pub fn views(&self) -> impl Iterator<Item = ViewId> {
        self.driver.views()
    }

    /// A view, unless it has been removed.
    pub fn view(&mut self, view: ViewId) -> Result<ViewMut<'_>> {
        self.driver.check_view(view).map(|()| ViewMut { id: view, driver: &mut self.driver })
    }

    /// The oldest view, which is the only one that most programs have.
    pub fn main_view(&mut self) -> Result<ViewMut<'_>> {
        let oldest = self.views().next();
        self.view(oldest.ok_or_else(|| misuse("the runtime has no view, because it has no target to draw to"))?)
    }

    /// Whether the step limit has been reached, the world has called `exit`, or a replay that is not paused is at
    /// its end.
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
        (self.started, self.has_run) = (started, self.has_run || started);
        self.driver.request(Request::SetRunning(started))
    }

    /// Pauses the world. This does not wait for a step that is under way.
    pub fn pause(&mut self) -> Result<()> {
        self.driver.request(Request::control(|world| world.set_paused(true)))
    }

    /// Ends a pause.
    pub fn resume(&mut self) -> Result<()> {
        self.driver.request(Request::control(|world| world.set_paused(false)))
    }

    /// Pauses the world, runs `count` steps, and waits for them. It runs fewer if the run finishes first.
    ///
    /// For an exact count from the start, pause the world before the runtime is started.
    pub fn step(&mut self, count: u64) -> Result<()> {
        self.travel(|reply| Request::Step(count, reply))
    }

    /// Pauses a [replay](Builder::replay), takes it forwards or backwards to the moment when `step` of its steps had
    /// run, and waits until it is there. The steps on the way are not drawn. A live run goes through its history, as by
    /// [`World::seek`].
    ///
    /// # Errors
    ///
    /// Neither a recording nor a history has the step.
    pub fn seek(&mut self, step: u64) -> Result<()> {
        self.travel(|reply| Request::Seek(step, reply))
    }

    /// Sets how many seconds are simulated in each real one, as [`World::set_time_scale`] does.
    pub fn set_time_scale(&mut self, scale: f64) -> Result<()> {
        self.driver.call(|reply| Request::answered(Intent::Control, move |world| world.set_time_scale(scale), reply))?
    }

    /// Sets what is drawn over the picture, as [`World::set_debug_draw`] does.
    pub fn set_debug_draw(&mut self, wanted: DebugDraw) -> Result<()> {
        self.driver.request(Request::control(move |world| world.set_debug_draw(wanted)))
    }

    fn travel(&mut self, request: impl FnOnce(Reply<()>) -> Request) -> Result<()> {
        if !self.started {
            return Err(misuse("the runtime cannot step until it is started"));
        }
        self.driver.call(request)?;
        for view in self.views().collect::<Vec<_>>() {
            self.view(view)?.settle()?;
        }
        Ok(())
    }

    /// Reads the world between two steps, and waits for the answer. [`Handle::watch`] does not wait.
    pub fn query<R: Send + 'static>(&mut self, read: impl FnOnce(&World) -> R + Send + 'static) -> Result<R> {
        self.driver.call(|reply| Request::answered(Intent::Control, |world| read(world), reply))
    }

    /// Changes the world between two steps, and waits until that is done. A recording holds the state that it
    /// leaves, which costs far more than a command.
    pub fn edit<R: Send + 'static>(&mut self, change: impl FnOnce(&mut World) -> R + Send + 'static) -> Result<R> {
        self.driver.call(|reply| Request::answered(Intent::Edit, change, reply))
    }

    /// Sends a command, as [`Handle::send`] does. It reaches the world in order with this runtime's input, queries and edits.
    pub fn send(&mut self, command: impl Command) -> Result<()> {
        self.driver.request(Request::QueuedCommand(fourfold_world::QueuedCommand::new(command, None, ())))
    }

    /// [`query`](Self::query), for a question that can fail. Its error is the call's.
    pub fn try_query<R: Send + 'static>(
        &mut self,
        read: impl FnOnce(&World) -> Result<R> + Send + 'static,
    ) -> Result<R> {
        self.query(read)?
    }

    /// [`edit`](Self::edit), for a change that can fail. Its error is the call's, and what it did before that stays done.
    pub fn try_edit<R: Send + 'static>(
        &mut self,
        change: impl FnOnce(&mut World) -> Result<R> + Send + 'static,
    ) -> Result<R> {
        self.edit(change)?
    }

    /// [`ViewMut::input`] for the [main view](Self::main_view). With no view, keys and buttons still reach the world,
    /// and the pointer hits nothing.
    pub fn input(&mut self, event: InputEvent) -> Result<()> {
        let oldest = self.views().next();
        self.driver.input(oldest, event)
    }

    /// Starts a thread that passes on what gamepads do, as input. Call it once. [`Builder::run`] does, for its window.
    #[cfg(feature = "gamepad")]
    pub fn listen_to_gamepads(&mut self) -> Result<()> {
        self.driver.listen_to_gamepads()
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

    /// [`ViewMut::screenshot`] of the [main view](Self::main_view).
    pub fn screenshot(&mut self) -> Result<Screenshot> {
        self.main_view()?.screenshot()
    }

    /// Stops steps, and draws what is left to draw.
    fn wind_down(&mut self) -> Result<()> {
        self.stop()?;
        for view in self.views().collect::<Vec<_>>() {
            self.driver.last_call(|reply| Request::Settle(view, Settle::Draw(reply)))?;
        }
        Ok(())
    }

    /// Drives the runtime until steps cease, for whatever reason.
    pub(crate) fn wait_for_halt(&mut self) -> Result<()> {
        self.driver.drive_until(None, |shared| shared.is_halted().then_some(())).map(drop)
    }

    /// Stops steps, draws what is left to draw, and stops the threads. It saves the screenshot and prints the report that the
    /// builder's [options](Builder::options) ask for.
    ///
    /// # Errors
    ///
    /// The run had failed, or one of its threads did not answer within 15 seconds, or 120 on a software GPU driver,
    /// and was left behind.
    pub fn finish(mut self) -> Result<Report> {
        self.end()
    }

    /// [Finishes](Self::finish) the run with the screenshot and the report that these options ask for, in place of the
    /// builder's.
    pub fn conclude(mut self, options: &Options) -> Result<()> {
        self.options = options.clone();
        self.end().map(drop)
    }

    fn end(&mut self) -> Result<Report> {
        let Options { screenshot, json, .. } = std::mem::take(&mut self.options);
        self.wind_down()?;
        screenshot.map(|path| self.screenshot()?.save_png(path)).transpose()?;
        let (state_hash, checksum) = self.driver.last_call(Request::EndRecording)?;
        self.driver.shut_down()?;
        let report = Report { mode: self.mode, stats: self.stats(), state_hash, checksum };
        if json {
            let printed = writeln!(std::io::stdout(), "{}", report.to_json());
            printed.map_err(|error| Error::new(ErrorCode::Io, "cannot print the report").caused_by(error))?;
        }
        Ok(report)
    }
}

impl Drop for Runtime {
    fn drop(&mut self) {
        let is_owed = self.options.json || self.options.screenshot.is_some();
        if is_owed
            && self.has_run
            && !std::thread::panicking()
            && let Err(error) = self.end()
        {
            self.driver.shared.ignore(format!("there is no screenshot or report: {error:#}"));
        }
    }
}

impl fmt::Debug for Runtime {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Runtime").field("mode", &self.mode).field("started", &self.started).finish_non_exhaustive()
    }
}
