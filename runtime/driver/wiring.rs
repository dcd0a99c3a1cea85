//! Makes the channels, and puts each station on the thread that the mode gives it.

use std::collections::{BTreeMap, VecDeque};
use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use crossbeam_channel::bounded;
use fourfold_animation::SampleJob;
use fourfold_input::InputActor;
use fourfold_render::Courier;
use fourfold_simulation::Simulation;

use super::animation::{AnimationStation, Sampler};
use super::background::Background;
use super::crew::Station;
use super::errands::ErrandStation;
use super::input::InputStation;
use super::reel::Reel;
use super::render::{FrameHook, GpuHook, RenderStation};
use super::simulation::SimulationStation;
use super::views::Views;
use super::{Bell, Crew, Driver, Latest, Mailbox, Opened, Shared, Threads};
use crate::target::Quality;
use crate::{Handle, Mode, Recording, Result, Warning, World};

const INPUT_CAPACITY: usize = 1024;
const REQUEST_CAPACITY: usize = 1024;
const HOST: usize = 0;

pub(crate) enum Tape {
    Record(PathBuf),
    Replay(Recording),
}

pub(crate) struct Plan {
    pub(crate) tape: Option<Tape>,
    pub(crate) replaces_recording: bool,
    pub(crate) mode: Mode,
    pub(crate) quality: Quality,
    pub(crate) solver_threads: usize,
    pub(crate) simulation: fourfold_simulation::Settings,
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

/// The crews of our own threads, with their names.
pub(super) type Crews = Vec<(&'static str, Crew)>;

impl Driver {
    pub(crate) fn launch(world: World, plan: Plan, target: Option<Opened>, hooks: Hooks) -> Result<Self> {
        let (driver, crews) = Self::wire(world, plan, target, hooks)?;
        driver.set_to_work(crews)
    }

    /// A failure drops the driver, which stops the threads that have started.
    pub(super) fn set_to_work(self, crews: Crews) -> Result<Self> {
        for (name, crew) in crews {
            let shared = self.shared.clone();
            self.shared.spawn(name, move || crew.work(&shared))?;
        }
        Ok(self)
    }

    pub(super) fn wire(world: World, plan: Plan, target: Option<Opened>, hooks: Hooks) -> Result<(Self, Crews)> {
        let at = Placement::of(plan.mode);
        let ours = at.names.iter().map(|_| Bell::default());
        let bells: Vec<_> = [Bell::with_waker(hooks.on_wake)].into_iter().chain(ours).map(Arc::new).collect();
        let mut crews: Vec<_> = bells.iter().map(|bell| Crew { bell: bell.clone(), stations: Vec::new() }).collect();
        let mut post = |thread: usize, station: Box<dyn Station>| crews[thread].stations.push(station);

        let (input, inbox) = Mailbox::new(INPUT_CAPACITY, &bells[at.input]);
        let (simulation, requests) = Mailbox::new(REQUEST_CAPACITY, &bells[at.simulation]);
        let (to_simulation, from_handles) = flume::bounded(REQUEST_CAPACITY);
        let (errands, courier) = (at.render != HOST).then(|| ErrandStation::new(bells[HOST].clone())).unzip();

        let (mut threads, stages) = (Threads::default(), world.stage_queue());
        let mut actor = Simulation::new(world, plan.simulation, Some(threads.solver_pool(plan.solver_threads)?));
        let input_actor = InputActor::new(matches!(plan.tape, Some(Tape::Replay(_))));
        let reel = match plan.tape {
            Some(Tape::Record(path)) => {
                actor.record();
                Some(Reel::open(path, plan.replaces_recording)?)
            }
            Some(Tape::Replay(recording)) => actor.replay(recording).map(|()| None)?,
            None => None,
        };
        let shared = Arc::new(Shared::new(threads, bells.clone(), hooks.on_warning));
        let background = Background::new(shared.clone());
        let mut views = Views {
            quality: plan.quality,
            settings: plan.render,
            buffer_limit: plan.simulation.buffer_limit(),
            host_bell: bells[HOST].clone(),
            input_bell: bells[at.input].clone(),
            simulation_bell: bells[at.simulation].clone(),
            render_bell: bells[at.render].clone(),
            courier: courier
                .unwrap_or_else(Courier::default)
                .with_background(move |urgency, errand| background.post(urgency, errand)),
            arrivals: Latest::new(Some(&bells[at.render])),
            links: Default::default(),
        };
        let (mut screens, mut sightlines, mut feeds) = (Vec::new(), BTreeMap::new(), BTreeMap::new());
        if let Some(target) = target {
            let (mut screen, sightline, feed) = views.wire(target, plan.render.extent, &shared);
            let id = screen.id();
            // With the first snapshot handed over here, a click has a view to be aimed by from the very start.
            actor.open_view(id);
            actor.publish(id, Duration::ZERO, true).into_iter().for_each(|snapshot| screen.actor.receive(snapshot));
            screen.actor.aim();
            screen.report(&shared);
            screens.push(screen);
            sightlines.insert(id, sightline);
            feeds.insert(id, feed);
        }

        // Stations that share a thread take their turns in this order.
        let station = InputStation { actor: input_actor, inbox, sightlines, simulation, held: VecDeque::new() };
        post(at.input, Box::new(station));
        let sampler = if at.animation == at.simulation {
            Sampler::InPlace(Default::default())
        } else {
            let ((to_sampler, jobs), (results, from_sampler)) =
                (Mailbox::new(SampleJob::PARTS, &bells[at.animation]), bounded(SampleJob::PARTS));
            post(at.animation, Box::new(AnimationStation { jobs, results }));
            Sampler::Remote { jobs: to_sampler, results: from_sampler }
        };
        post(at.simulation, Box::new(SimulationStation::new(actor, requests, from_handles, sampler, feeds, reel)));
        errands.into_iter().for_each(|station| post(HOST, Box::new(station)));
        let (arrivals, on_frame, on_gpu) = (views.arrivals.clone(), hooks.on_frame, hooks.on_gpu);
        post(at.render, Box::new(RenderStation { screens, arrivals, on_frame, on_gpu }));

        let handle = Handle::new(shared.clone(), to_simulation, bells[at.simulation].clone(), stages);
        if at.simulation == HOST {
            shared.simulate_here();
        }
        let driver = Self { shared, crew: crews.remove(HOST), input, handle, views };
        Ok((driver, at.names.iter().copied().zip(crews).collect()))
    }
}
