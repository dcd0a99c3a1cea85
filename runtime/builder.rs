//! The choices that are made once, before a runtime starts.

mod display;

use std::fmt;
use std::path::PathBuf;
use std::time::Duration;

use fourfold_core::{Extent, require};
use fourfold_render::{Cadence, GpuSettings};
use fourfold_world::Settings;

pub(crate) use self::display::without_nul;
use crate::driver::{Driver, Hooks, Opened, Plan, RecordOrReplay};
use crate::extensions::Additions;
use crate::target::Quality;
use crate::tools::Inspector;
use crate::view::check_scale_factor;
use crate::{
    Emitter, Error, ErrorCode, Frame, GpuEvent, Handle, Mode, Options, Pacing, Recording, Result, Runtime, Size,
    Target, Texture, ViewId, Warning, WarningCode, World,
};

pub(crate) const DEFAULT_SIZE: Size = Size::new(1280, 720);
const DEFAULT_FRAME_RATE: f64 = 60.0;
/// Neither Rapier nor a pass that is bound by memory gains much from more threads than this.
const DEFAULT_POOL_LIMIT: usize = 8;

/// Configures a [`Runtime`]. Values are checked when it is built.
#[must_use]
pub struct Builder {
    pub(crate) world: World,
    mode: Mode,
    pub(crate) pacing: Option<Pacing>,
    fixed_step: f64,
    max_substeps: u32,
    solver_threads: Option<usize>,
    pub(crate) step_limit: Option<u64>,
    pub(crate) waits_after_replay: bool,
    pub(crate) target: Option<Target>,
    pub(crate) size: Option<Size>,
    scale_factor: f32,
    #[cfg_attr(not(feature = "winit"), expect(dead_code))]
    pub(crate) title: String,
    pub(crate) icon: Option<Texture>,
    pub(crate) fullscreen: bool,
    pub(crate) needs_window: bool,
    pub(crate) quality: Quality,
    #[cfg(feature = "render")]
    graphs: Vec<(crate::NodeId, crate::gpu::RenderGraph)>,
    continuous: bool,
    pub(crate) record_or_replay: Option<RecordOrReplay>,
    replaces_recording: bool,
    snapshot_interval: u64,
    pub(crate) options: Options,
    pub(crate) hooks: Hooks,
    pub(crate) on_build: Option<Box<dyn FnOnce(Handle) + Send>>,
}

impl Builder {
    pub(crate) fn new(world: World) -> Self {
        Self {
            world,
            mode: Mode::default(),
            pacing: None,
            fixed_step: Settings::default().fixed_delta,
            max_substeps: Settings::default().max_substeps,
            solver_threads: None,
            step_limit: None,
            waits_after_replay: false,
            target: None,
            size: None,
            scale_factor: 1.0,
            title: "fourfold".into(),
            icon: None,
            fullscreen: false,
            needs_window: false,
            quality: Quality { gpu: GpuSettings { antialias: true, ..Default::default() }, ..Default::default() },
            #[cfg(feature = "render")]
            graphs: Vec::new(),
            continuous: false,
            record_or_replay: None,
            replaces_recording: false,
            snapshot_interval: 600,
            options: Options::default(),
            hooks: Hooks::default(),
            on_build: None,
        }
    }

    /// Sets which threads the actors run on. The default is [`Mode::Actors`].
    pub fn mode(self, mode: Mode) -> Self {
        Self { mode, ..self }
    }

    /// Sets when steps run. The default is real time, or unpaced under `--headless`.
    pub fn pacing(self, pacing: Pacing) -> Self {
        Self { pacing: Some(pacing), ..self }
    }

    /// Sets the length of a step, from a microsecond to ten seconds. The default is 1/60 s.
    pub fn fixed_step(self, seconds: f64) -> Self {
        Self { fixed_step: seconds, ..self }
    }

    /// Sets how many steps the simulation may fall behind the clock before it drops time, from 1 to 1,000. The
    /// default is 5. Above a time scale of 1 it is multiplied by the scale.
    pub fn max_substeps(self, max_substeps: u32) -> Self {
        Self { max_substeps, ..self }
    }

    /// Sets the size of the solver's pool, from 1 to 256. The default is one thread for each core, up to eight. As many
    /// share the work of `World::par_move_each` and `World::resolve_transforms`.
    pub fn solver_threads(self, threads: usize) -> Self {
        Self { solver_threads: Some(threads), ..self }
    }

    /// Finishes the run after exactly this many steps.
    pub fn step_limit(self, steps: u64) -> Self {
        Self { step_limit: Some(steps), ..self }
    }

    /// Sets where the first view is drawn. The default is to have no view, but for [`run`](Self::run), which opens a window.
    pub fn target(self, target: Target) -> Self {
        Self { target: Some(target), ..self }
    }

    /// Sets the size of the picture in physical pixels. The default is 1280 by 720, which in a window of our own
    /// is in logical pixels.
    pub fn size(self, size: Size) -> Self {
        Self { size: Some(size), ..self }
    }

    /// Sets how many physical pixels a logical one is, from 0.1 to 32. The default is 1, and a winit window has its own.
    pub fn scale_factor(self, scale_factor: f32) -> Self {
        Self { scale_factor, ..self }
    }

    /// Sets whether frames are drawn even when the picture would not change. The default is false.
    pub fn continuous(self, continuous: bool) -> Self {
        Self { continuous, ..self }
    }

    /// Gives a camera's picture in the first view passes of the application's own, as
    /// [`ViewMut::set_render_graph`](crate::ViewMut::set_render_graph) does.
    #[cfg(feature = "render")]
    pub fn render_graph(mut self, camera: crate::NodeId, graph: crate::gpu::RenderGraph) -> Self {
        self.graphs.push((camera, graph));
        self
    }

    /// Records the run to a file, from the moment that it starts. The file is written as the run goes, so it is good
    /// up to the last whole step even if the process is killed.
    ///
    /// An earlier recording at the path is kept under a numbered name, with a warning. Any other file there, and a
    /// read-only one, makes [`build`](Self::build) fail.
    pub fn record(self, path: impl Into<PathBuf>) -> Self {
        Self { record_or_replay: Some(RecordOrReplay::Record(path.into())), ..self }
    }

    /// Sets whether [`record`](Self::record) replaces an earlier recording, and does not keep it. The default is false.
    pub fn replace_recording(self, replaces_recording: bool) -> Self {
        Self { replaces_recording, ..self }
    }

    /// Sets how many steps there are from one whole state in a recording to the next. The default is 600. With fewer, the file is larger,
    /// a seek is quicker, and more of the run can be seen without its program.
    pub fn snapshot_interval(self, steps: u64) -> Self {
        Self { snapshot_interval: steps, ..self }
    }

    /// Plays a recording in place of live input and commands, and checks the state after each step. The scene and the
    /// length of a step come from the recording, and the systems and listeners from this builder's world.
    ///
    /// The run finishes at the recording's end unless it is paused, and fails with
    /// [`ReplayDiverged`](crate::ErrorCode::ReplayDiverged) at the first step that differs. The user can steer the
    /// camera, and keys work the player: see [`Runtime::seek`] for a host's own controls.
    pub fn replay(self, recording: Recording) -> Self {
        Self { record_or_replay: Some(RecordOrReplay::Replay(recording)), ..self }
    }

    /// Takes command-line options. Those that were given win over the builder's other calls. The screenshot is saved and the
    /// report printed when the runtime is finished or dropped. Under `--headless`, a view in a window is refused.
    pub fn options(self, options: Options) -> Self {
        Self { options, ..self }
    }

    /// Calls `look` after each frame is submitted, on the thread that draws. This is the place for work at the
    /// display's rate.
    pub fn on_frame(mut self, look: impl FnMut(&Frame<'_>) + Send + 'static) -> Self {
        self.hooks.on_frame = Box::new(look);
        self
    }

    /// Calls `tell` when a view's GPU is lost and when it is restored, on the thread that draws.
    pub fn on_gpu_event(mut self, tell: impl FnMut(ViewId, &GpuEvent) + Send + 'static) -> Self {
        self.hooks.on_gpu = Box::new(tell);
        self
    }

    /// Calls `report` with each warning, on the thread that found it. The default prints it to standard error.
    pub fn on_warning(mut self, report: impl Fn(&Warning) + Send + Sync + 'static) -> Self {
        self.hooks.on_warning = Box::new(report);
        self
    }

    /// Calls `wake`, from any thread, when the host should call [`Runtime::advance`] sooner than it was told to.
    pub fn on_wake(mut self, wake: impl Fn() + Send + Sync + 'static) -> Self {
        self.hooks.on_wake = Box::new(wake);
        self
    }

    /// Calls `take` with a handle once the runtime is built, before any step. This is how a program that calls
    /// [`run`](Self::run) gets one for its other threads.
    pub fn on_build(self, take: impl FnOnce(Handle) + Send + 'static) -> Self {
        Self { on_build: Some(Box::new(take)), ..self }
    }

    /// Opens the GPU and starts the threads. No step runs until [`Runtime::start`].
    pub fn build(mut self) -> Result<Runtime> {
        require!(
            self.icon.is_none() && !self.fullscreen,
            "the icon and fullscreen are for the window that `run` opens. A host sets them on its own window"
        );
        require!(
            !self.options.wants_frames(),
            "`--frames` and `--video` need a run that the runtime drives, by `Builder::run`"
        );
        self.apply_options()?;
        if self.options.headless && self.options.screenshot.is_some() {
            self.draw_offscreen();
        }
        let backend = self.open_target()?;
        self.build_on(backend)
    }

    /// Builds the runtime and starts it.
    pub fn start(self) -> Result<Runtime> {
        let mut runtime = self.build()?;
        runtime.start()?;
        Ok(runtime)
    }

    /// Moves the options that have a builder call to where that call puts them.
    pub(crate) fn apply_options(&mut self) -> Result<()> {
        if self.options.check {
            self.world.set_development_checks(true);
        }
        if std::mem::take(&mut self.options.inspect) {
            Inspector::new().open(true).install(&mut self.world)?;
        }
        require!(self.options.fps.is_none() || self.options.wants_frames(), "`--fps` needs `--frames` or `--video`");
        if self.options.wants_frames() {
            (self.options.headless, self.options.lockstep, self.pacing) = (true, false, Some(Pacing::Unpaced));
        }
        self.snapshot_interval = self.options.snapshot_interval.take().unwrap_or(self.snapshot_interval);
        self.quality.backends.append(&mut self.world.program_data_mut::<Additions>().backends);
        if self.options.lockstep {
            self.pacing = Some(Pacing::Lockstep);
        } else if self.options.headless {
            self.pacing.get_or_insert(Pacing::Unpaced);
        }
        self.mode = self.options.mode.take().unwrap_or(self.mode);
        self.quality.backend = self.options.backend.take().or(self.quality.backend.take());
        self.quality.check_backend_name()?;
        self.step_limit = self.options.steps.take().or(self.step_limit);
        self.size = self.options.size.or(self.size);
        let replay = self.options.replay.take().map(Recording::load).transpose()?.map(RecordOrReplay::Replay);
        self.record_or_replay =
            replay.or(self.options.record.take().map(RecordOrReplay::Record)).or(self.record_or_replay.take());
        Ok(())
    }

    /// Gives it a target if it has none.
    pub(crate) fn draw_offscreen(&mut self) {
        if cfg!(feature = "raster") || self.quality.backend.is_some() {
            self.target.get_or_insert_with(Target::offscreen);
        }
    }

    pub(crate) fn open_target(&mut self) -> Result<Option<Opened>> {
        let target = self.target.take().unwrap_or_default();
        self.options.check_target(&target)?;
        self.size = self.options.size.map(|wanted| target.request_size(wanted)).or(self.size);
        let latency = self.quality.gpu.frame_latency;
        require!(latency.is_none_or(|frames| (1..=3).contains(&frames)), "the frame latency is not from 1 to 3");
        target.open(&self.quality, self.size.unwrap_or(DEFAULT_SIZE), &self.hooks.on_warning)
    }

    pub(crate) fn degrade(&self, message: String) {
        (self.hooks.on_warning)(&Warning::new(WarningCode::Degraded, None, message));
    }

    pub(crate) fn build_on(
        #[cfg_attr(not(feature = "render"), expect(unused_mut))] mut self,
        backend: Option<Opened>,
    ) -> Result<Runtime> {
        #[cfg(feature = "render")]
        let jobs = {
            let Additions { graphs, jobs, .. } = std::mem::take(self.world.program_data_mut());
            self.graphs.splice(..0, graphs);
            if matches!(self.record_or_replay, Some(RecordOrReplay::Replay(_))) { Vec::new() } else { jobs }
        };
        let Self { mode, fixed_step, max_substeps, step_limit, waits_after_replay, continuous, .. } = self;
        let cores = std::thread::available_parallelism().map_or(1, usize::from);
        let solver_threads = self.solver_threads.unwrap_or(cores.min(DEFAULT_POOL_LIMIT));
        let (frame_rate, pacing) =
            (self.quality.frame_rate.unwrap_or(DEFAULT_FRAME_RATE), self.pacing.unwrap_or_default());
        check_fixed_step(fixed_step)?;
        require!(self.snapshot_interval > 0, "the interval between a recording's snapshots must be at least one step");
        require!((1..=1000).contains(&max_substeps), "the limit of {max_substeps} sub-steps is not from 1 to 1,000");
        require!((1..=256).contains(&solver_threads), "{solver_threads} solver threads is not from 1 to 256");
        require!((1.0..=10_000.0).contains(&frame_rate), "the frame rate {frame_rate} is not from 1 to 10,000");

        let lacking = backend.as_ref().map(|it| it.backend.capabilities()).filter(|it| it.api.is_some() && !it.compute);
        if let Some(found) = lacking.filter(|_| self.world.iter::<Emitter>().any(|(_, emitter)| emitter.on_gpu)) {
            let message =
                format!("the device of {} lacks compute shaders, which an emitter on the GPU needs", found.adapter);
            return Err(Error::new(ErrorCode::UnsupportedGpuFeature, message));
        }
        #[cfg(feature = "render")]
        self.graphs.iter().try_for_each(|(_, graph)| fourfold_wgpu::check_graph(graph))?;

        let cadence = match (pacing, mode) {
            (Pacing::RealTime, Mode::MainThread | Mode::WorkerRendering) => Cadence::Current,
            (Pacing::RealTime, _) => Cadence::Trailing,
            (Pacing::Lockstep, _) => Cadence::EveryStep,
            _ => Cadence::Latest,
        };
        let (frame_interval, size) = (Duration::from_secs_f64(frame_rate.recip()), self.size.unwrap_or(DEFAULT_SIZE));
        let extent = Extent { size, scale_factor: check_scale_factor(self.scale_factor)? };
        let plan = Plan {
            record_or_replay: self.record_or_replay,
            replaces_recording: self.replaces_recording || self.options.replace_recording,
            snapshot_interval: self.snapshot_interval,
            mode,
            quality: self.quality,
            solver_threads,
            render_threads: cores.min(DEFAULT_POOL_LIMIT),
            simulation: Settings {
                fixed_delta: fixed_step,
                max_substeps,
                pacing,
                step_limit,
                waits_after_replay,
                publish_idle: continuous,
                frame_interval,
            },
            cadence,
            render: fourfold_render::Settings { frame_interval, continuous, extent },
        };
        let driver = Driver::launch(self.world, plan, backend, self.hooks)?;
        #[cfg(feature = "render")]
        if let Some(view) = driver.views().next() {
            driver.change_view(view, |change| {
                change.graphs.extend(self.graphs.into_iter().map(|(it, graph)| (it, Some(graph))))
            });
        }
        let size = self.options.size.filter(|_| driver.views().next().is_none());
        let runtime = Runtime::new(mode, driver, Options { size, ..self.options });
        #[cfg(feature = "render")]
        jobs.into_iter().try_for_each(|job| job.start(&runtime.handle()))?;
        self.on_build.into_iter().for_each(|take| take(runtime.handle()));
        Ok(runtime)
    }
}

impl fmt::Debug for Builder {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Builder").field("world", &self.world).field("mode", &self.mode).finish_non_exhaustive()
    }
}

pub(crate) fn check_fixed_step(seconds: f64) -> Result<()> {
    require!((1e-6..=10.0).contains(&seconds), "the fixed step {seconds} is not from 1e-6 to 10 seconds");
    Ok(())
}
