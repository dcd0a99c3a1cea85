//! Makes the channels, and puts each station on the thread that the mode gives it.

use std::collections::VecDeque;
use std::sync::Arc;
use std::time::Duration;

use crossbeam_channel::bounded;
use fourfold_input::InputActor;
use fourfold_render::{Courier, RenderActor};
use fourfold_simulation::Simulation;

use super::animation::{AnimationStation, Sampler};
use super::crew::Station;
use super::errands::ErrandStation;
use super::gpu::{Gpu, GpuHook, Opened};
use super::input::InputStation;
use super::render::{FrameHook, RenderStation};
use super::simulation::{SimulationStation, ToRenderer};
use super::{Bell, Crew, Driver, Latest, Mailbox, Shared, Threads};
use crate::{Handle, Mode, Result, Warning, World};

const INPUT_CAPACITY: usize = 1024;
const REQUEST_CAPACITY: usize = 1024;
const HOST: usize = 0;

pub(crate) struct Plan {
    pub(crate) mode: Mode,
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
            on_gpu: Box::new(|_| {}),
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

impl Driver {
    pub(crate) fn launch(world: World, plan: Plan, target: Option<Opened>, hooks: Hooks) -> Result<Self> {
        let at = Placement::of(plan.mode);
        let ours = at.names.iter().map(|_| Bell::default());
        let bells: Vec<_> = [Bell::with_waker(hooks.on_wake)].into_iter().chain(ours).map(Arc::new).collect();
        let mut crews: Vec<_> = bells.iter().map(|bell| Crew { bell: bell.clone(), stations: Vec::new() }).collect();
        let mut post = |thread: usize, station: Box<dyn Station>| crews[thread].stations.push(station);

        let (input, from_host) = Mailbox::new(INPUT_CAPACITY, &bells[at.input]);
        let (simulation, requests) = Mailbox::new(REQUEST_CAPACITY, &bells[at.simulation]);
        let (to_simulation, from_handles) = flume::bounded(REQUEST_CAPACITY);
        let (to_renderer, snapshots) = Mailbox::new(plan.simulation.buffer_limit(), &bells[at.render]);
        let (spent, from_renderer) = Mailbox::new(plan.simulation.buffer_limit(), &bells[at.simulation]);
        let (to_settle, settles) = Mailbox::new(1, &bells[at.render]);
        let (overlay, changes) = (Latest::new(Some(&bells[at.render])), Latest::new(Some(&bells[at.render])));
        let view = Latest::new(None);

        // Stations that share a thread take their turns in this order.
        let station = InputStation {
            actor: InputActor::default(),
            inbox: from_host,
            view: view.clone(),
            overlay: overlay.clone(),
            simulation,
            held: VecDeque::new(),
        };
        post(at.input, Box::new(station));

        let sampler = if at.animation == at.simulation {
            Sampler::InPlace(None)
        } else {
            let ((to_sampler, jobs), (results, from_sampler)) = (Mailbox::new(1, &bells[at.animation]), bounded(1));
            post(at.animation, Box::new(AnimationStation { jobs, results }));
            Sampler::Remote { jobs: to_sampler, results: from_sampler, busy: false }
        };
        let mut threads = Threads::default();
        let mut actor = Simulation::new(world, plan.simulation, Some(threads.solver_pool(plan.solver_threads)?));
        // With the first snapshot handed over here, a click has a view to be aimed by from the very start.
        let mut render_actor = RenderActor::new(plan.render);
        actor.publish(Duration::ZERO, true).into_iter().for_each(|snapshot| render_actor.receive(snapshot));
        view.update(|view| *view = Some(render_actor.aim()));
        let renderer = ToRenderer { snapshots: to_renderer, settles: to_settle, spent: from_renderer };
        post(at.simulation, Box::new(SimulationStation::new(actor, requests, from_handles, sampler, renderer)));

        let shared = Arc::new(Shared::new(threads, bells.clone(), hooks.on_warning));
        let (view_changes, opener) = target.as_ref().map(|target| (changes.clone(), target.opener.clone())).unzip();
        if let Some(target) = target {
            let mut courier = Courier::default();
            if at.render != HOST {
                let station;
                (station, courier) = ErrandStation::new(bells[HOST].clone());
                post(HOST, Box::new(station));
            }
            let gpu = Gpu::new(target, courier, Latest::new(Some(&bells[at.render])), hooks.on_gpu, &shared);
            let (actor, on_frame) = (render_actor, hooks.on_frame);
            let station = RenderStation {
                actor,
                gpu,
                on_frame,
                visible: true,
                snapshots,
                spent,
                settles,
                settling: None,
                changes,
                overlay,
                view,
            };
            post(at.render, Box::new(station));
        }

        let handle = Handle::new(shared.clone(), to_simulation, bells[at.simulation].clone());
        if at.simulation == HOST {
            shared.simulate_here();
        }
        // From here on, a failure drops the driver, which stops the threads that have started.
        let driver = Self { shared, crew: crews.remove(HOST), input, handle, view: view_changes, opener };
        for (name, crew) in at.names.iter().zip(crews).filter(|(_, crew)| !crew.stations.is_empty()) {
            let shared = driver.shared.clone();
            driver.shared.spawn(name, move || crew.work(&shared))?;
        }
        Ok(driver)
    }
}
