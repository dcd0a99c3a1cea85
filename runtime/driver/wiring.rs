//! Makes the channels, and puts each runner on the thread that the mode gives it.

use std::collections::{BTreeMap, VecDeque};
use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use crossbeam_channel::bounded;
use fourfold_animation::SampleJob;
use fourfold_input::InputActor;
use fourfold_render::{Cadence, HostDispatcher, RenderActor};
use fourfold_world::Simulation;

use super::animation::{AnimationRunner, Sampler};
use super::background::Background;
use super::input::InputRunner;
use super::recording_file::RecordingFile;
use super::render::{FrameHook, GpuHook, RenderRunner};
use super::simulation::SimulationRunner;
use super::stream::{Renderer, Streams};
use super::tasks::HostTaskRunner;
use super::thread_group::Runner;
use super::views::Views;
use super::{Driver, Latest, Mailbox, Opened, RuntimeLink, Shared, ThreadGroup, Threads, Waker, pools};
use crate::target::Quality;
use crate::{Handle, Mode, Recording, Result, Warning, World};

const INPUT_CAPACITY: usize = 1024;
const REQUEST_CAPACITY: usize = 1024;
const HOST: usize = 0;

pub(crate) enum RecordOrReplay {
    Record(PathBuf),
    Replay(Recording),
}

pub(crate) struct Plan {
    pub(crate) record_or_replay: Option<RecordOrReplay>,
    pub(crate) replaces_recording: bool,
    pub(crate) snapshot_interval: u64,
    pub(crate) mode: Mode,
    pub(crate) quality: Quality,
    pub(crate) solver_threads: usize,
    /// How many may work on one frame.
    pub(crate) render_threads: usize,
    pub(crate) simulation: fourfold_world::Settings,
    pub(crate) cadence: Cadence,
    pub(crate) render: fourfold_render::Settings,
}

/// The host's callbacks.
pub(crate) struct Hooks {
    pub(crate) on_frame: FrameHook,
    pub(crate) on_gpu: GpuHook,
    pub(crate) on_warning: Box<dyn Fn(&Warning) + Send + Sync>,
    pub(crate) on_wake: Box<dyn Fn() + Send + Sync>,
}

impl Default for Hooks {
    fn default() -> Self {
        Self {
            on_frame: Box::new(|_| {}),
            on_gpu: Box::new(|_, _| {}),
            on_warning: Box::new(|warning| eprintln!("warning: {warning}")),
            on_wake: Box::new(|| {}),
        }
    }
}

/// For each actor, the number of its thread: the host's, or one more than an index into `names`.
struct Placement {
    names: &'static [&'static str],
    input: usize,
    simulation: usize,
    animation: usize,
    render: usize,
}

impl Placement {
    fn of(mode: Mode) -> Self {
        match mode {
            Mode::MainThread => Self { names: &[], input: HOST, simulation: HOST, animation: HOST, render: HOST },
            Mode::WorkerRendering => {
                Self { names: &["fourfold-worker"], input: HOST, simulation: 1, animation: 1, render: 1 }
            }
            Mode::SplitSimulation => Self {
                names: &["fourfold-sim", "fourfold-anim"],
                input: HOST,
                simulation: 1,
                animation: 2,
                render: HOST,
            },
            Mode::Actors => {
                let names = &["fourfold-input", "fourfold-sim", "fourfold-anim", "fourfold-render"];
                Self { names, input: 1, simulation: 2, animation: 3, render: 4 }
            }
        }
    }
}

/// The groups on our own threads, with their names.
pub(super) type ThreadGroups = Vec<(&'static str, ThreadGroup)>;

impl Driver {
    pub(crate) fn launch(world: World, plan: Plan, target: Option<Opened>, hooks: Hooks) -> Result<Self> {
        let (driver, thread_groups) = Self::wire(world, plan, target, hooks)?;
        driver.set_to_work(thread_groups)
    }

    /// A failure drops the driver, which stops the threads that have started.
    pub(super) fn set_to_work(self, thread_groups: ThreadGroups) -> Result<Self> {
        for (name, thread_group) in thread_groups {
            let shared = self.shared.clone();
            self.shared.spawn(name, move || thread_group.work(&shared))?;
        }
        Ok(self)
    }

    pub(super) fn wire(
        mut world: World,
        plan: Plan,
        target: Option<Opened>,
        hooks: Hooks,
    ) -> Result<(Self, ThreadGroups)> {
        let at = Placement::of(plan.mode);
        let ours = at.names.iter().map(|_| Waker::default());
        let wakers: Vec<_> = [Waker::with_waker(hooks.on_wake)].into_iter().chain(ours).map(Arc::new).collect();
        let mut thread_groups: Vec<_> =
            wakers.iter().map(|waker| ThreadGroup { waker: waker.clone(), runners: Vec::new() }).collect();
        let mut post = |thread: usize, runner: Box<dyn Runner>| thread_groups[thread].runners.push(runner);

        let (input, inbox) = Mailbox::new(INPUT_CAPACITY, &wakers[at.input]);
        let (simulation, requests) = Mailbox::new(REQUEST_CAPACITY, &wakers[at.simulation]);
        let (to_simulation, from_handles) = flume::bounded(REQUEST_CAPACITY);
        let (tasks, dispatcher) = (at.render != HOST).then(|| HostTaskRunner::new(wakers[HOST].clone())).unzip();

        let (mut threads, stages) = (Threads::default(), world.stage_queue());
        // Rapier occupies every worker of its pool and spins, so nothing that runs during a solve may share it.
        let solver_pool = Arc::new(threads.pool("fourfold-solve", plan.solver_threads)?);
        let (workers, weak_pool) = (pools::simulation_workers(&solver_pool), Arc::downgrade(&solver_pool));
        let link = RuntimeLink::default();
        let for_frames = link.clone();
        let shown_frames = move || for_frames.get().map(|shared| shared.shown_frames()).unwrap_or_default();
        *world.program_data_mut() = fourfold_world::ShownFrames(Some(Box::new(shown_frames)));
        *world.program_data_mut() = link.clone();
        let mut actor = Simulation::new(world, plan.simulation, Some(solver_pool));
        actor.set_workers(workers);
        let input_actor = InputActor::new(matches!(plan.record_or_replay, Some(RecordOrReplay::Replay(_))));
        let recording_file = match plan.record_or_replay {
            Some(RecordOrReplay::Record(path)) => {
                actor.record(plan.snapshot_interval);
                Some(RecordingFile::open(path, plan.replaces_recording)?)
            }
            Some(RecordOrReplay::Replay(recording)) => actor.replay(recording).map(|()| None)?,
            None => None,
        };
        let shared = Arc::new(Shared::new(threads, weak_pool, wakers.clone(), hooks.on_warning));
        link.0.get_or_init(|| Arc::downgrade(&shared));
        let background = Background::new(shared.clone());
        let (alarm, to_renderer) = (Latest::new(Some(&wakers[at.render])), Latest::new(Some(&wakers[at.render])));
        let rung = alarm.clone();
        let mut views = Views {
            quality: plan.quality,
            settings: plan.render,
            cadence: plan.cadence,
            host_waker: wakers[HOST].clone(),
            input_waker: wakers[at.input].clone(),
            render_waker: wakers[at.render].clone(),
            dispatcher: dispatcher
                .unwrap_or_else(HostDispatcher::default)
                .with_background(move |urgency, task| background.post(urgency, task))
                .with_alarm(move || rung.update(|rung| *rung = Some(()))),
            arrivals: Latest::new(Some(&wakers[at.render])),
            links: Default::default(),
        };
        let mut renderer =
            Renderer { actor: RenderActor::new(plan.cadence), streams: to_renderer.clone(), stream: None };
        #[cfg(feature = "render")]
        fourfold_wgpu::BUILT_IN_FEATURES.iter().for_each(|feature| renderer.actor.add_feature(feature));
        #[cfg(feature = "raster")]
        renderer.actor.set_group_painter(Box::new(fourfold_raster::GroupRaster::new(views.dispatcher.alarm.clone())));
        renderer.actor.set_alarm(views.dispatcher.alarm.clone());
        let mut streams = Streams {
            open: None,
            to_renderer,
            buffer_limit: plan.simulation.buffer_limit(),
            simulation_waker: wakers[at.simulation].clone(),
            render_waker: wakers[at.render].clone(),
        };
        let (mut screens, mut view_channels, mut feeds) = (Vec::new(), BTreeMap::new(), BTreeMap::new());
        if let Some(target) = target {
            let (mut screen, channels, feed) = views.wire(target, plan.render.extent, &shared);
            let id = screen.id;
            screen.join(&mut renderer.actor);
            streams.set_open(true);
            renderer.follow_streams();
            // With the first snapshot handed over here, a click has a view to be aimed by from the very start.
            actor.open_view(id);
            actor.publish(Duration::ZERO, true).into_iter().for_each(|snapshot| renderer.actor.receive(snapshot));
            // This runs the functions of the application's render features.
            fourfold_core::catching(|| {
                renderer.actor.aim();
                Ok(())
            })?;
            screen.report(&mut renderer, &shared);
            screens.push(screen);
            view_channels.insert(id, channels);
            feeds.insert(id, feed);
        }

        // Runners that share a thread take their turns in this order.
        let runner = InputRunner { actor: input_actor, inbox, view_channels, simulation, held: VecDeque::new() };
        post(at.input, Box::new(runner));
        let sampler = if at.animation == at.simulation {
            Sampler::InPlace(Default::default())
        } else {
            let ((to_sampler, jobs), (results, from_sampler)) =
                (Mailbox::new(SampleJob::PARTS, &wakers[at.animation]), bounded(SampleJob::PARTS));
            // It works beside a solve or a frame, so it takes half of the cores.
            let width = (plan.render_threads / 2).clamp(1, SampleJob::PARTS);
            let (workers, taken) =
                (pools::own_workers("fourfold-pose", shared.clone(), width), Vec::with_capacity(width));
            post(at.animation, Box::new(AnimationRunner { jobs, results, workers, width, taken }));
            Sampler::Remote { jobs: to_sampler, results: from_sampler }
        };
        post(
            at.simulation,
            Box::new(SimulationRunner::new(actor, requests, from_handles, sampler, streams, feeds, recording_file)),
        );
        tasks.into_iter().for_each(|runner| post(HOST, Box::new(runner)));
        let (arrivals, on_frame, on_gpu) = (views.arrivals.clone(), hooks.on_frame, hooks.on_gpu);
        renderer.actor.set_workers(pools::own_workers("fourfold-draw", shared.clone(), plan.render_threads));
        post(at.render, Box::new(RenderRunner { renderer, screens, arrivals, alarm, on_frame, on_gpu }));
        let handle = Handle::new(shared.clone(), to_simulation, wakers[at.simulation].clone(), stages);
        if at.simulation == HOST {
            shared.simulate_here();
        }
        let driver = Self {
            shared,
            thread_group: thread_groups.remove(HOST),
            input,
            handle,
            views,
            #[cfg(feature = "accessibility")]
            preferences: None,
        };
        Ok((driver, at.names.iter().copied().zip(thread_groups).collect()))
    }
}
