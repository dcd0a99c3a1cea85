//! The simulation actor. It has no thread, channel or clock: its driver gives it messages and the time, and takes
//! its sampling jobs, snapshots and deadlines.

mod between;
mod command_queue;
mod pacer;
mod player;
mod publisher;
mod publishing;
mod reader;
mod real_time;
mod record_state;
mod recorder;
mod rest;
mod view_settings;

use std::collections::VecDeque;
use std::hash::Hash;
use std::sync::Arc;
use std::time::Duration;

use fourfold_animation::SampleJob;
use fourfold_core::{Result, Warning, WarningCode, Workers, catching};
use fourfold_profiling::Zone;
use fourfold_protocol::Playback;

use crate::world::{Phase, StepOrder, Work, World};
use crate::{blending, cameras, frames, movers, particles, robots, sensors, visuals};
use command_queue::CommandQueue;
pub use command_queue::QueuedCommand;
use pacer::Pacer;
use publisher::Publisher;
pub use reader::{Accuracy, RecordingReader};
use real_time::RealTime;
use record_state::RecordState;
pub use rest::Rest;

/// The seconds that may be dropped, as by one hitch at start-up, before there is a warning.
const DROP_TOLERANCE: f64 = 0.5;

/// When steps run. It is a separate choice from the threading mode.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Pacing {
    /// Steps follow the clock, and frames show the scene between two of them.
    #[default]
    RealTime,
    /// Steps run as fast as they can, and a frame now and then shows the latest.
    Unpaced,
    /// Steps run as fast as they can be drawn, with exactly one frame for each.
    Lockstep,
}

/// What the actor is told once, at the start.
#[derive(Clone, Copy, Debug)]
pub struct Settings {
    /// The length of a step, in seconds.
    pub fixed_delta: f64,
    /// How many steps it may fall behind before it drops time.
    pub max_substeps: u32,
    /// When steps run.
    pub pacing: Pacing,
    /// How many steps past the world's present one it is finished.
    pub step_limit: Option<u64>,
    /// Whether a replay that has played to its end waits there for a seek, and is not finished.
    pub waits_after_replay: bool,
    /// Whether a step that changed nothing is published too.
    pub publish_idle: bool,
    /// How often real time passes for what goes by it.
    pub frame_interval: Duration,
}

impl Settings {
    /// The most snapshot buffers that there will be. In real time, those of a catch-up wait for the playhead.
    pub fn buffer_limit(&self) -> usize {
        if self.pacing == Pacing::RealTime { self.max_substeps as usize + 3 } else { 2 }
    }
}

impl Default for Settings {
    fn default() -> Self {
        Self {
            fixed_delta: 1.0 / 60.0,
            max_substeps: 5,
            pacing: Pacing::RealTime,
            step_limit: None,
            waits_after_replay: false,
            publish_idle: false,
            frame_interval: Duration::from_secs(1) / 60,
        }
    }
}

/// Counts for the statistics.
#[derive(Clone, Copy, Debug)]
pub struct SimulationStats {
    /// Bodies in the solver.
    pub bodies: usize,
    /// Colliders in the solver.
    pub colliders: usize,
    /// Bodies that are awake.
    pub active_bodies: usize,
    /// Pairs of colliders that touch.
    pub contacts: usize,
    /// Joints that act.
    pub joints: usize,
    /// About how much memory the solvers hold.
    pub solver_bytes: u64,
    /// How many steps of a recording have been played.
    pub replayed: Option<u64>,
    /// Commands that wait for the world to return from its past.
    pub held_commands: usize,
    /// Snapshot buffers that exist.
    pub buffers: usize,
    /// The state of the clock.
    pub playback: Playback,
}

/// The simulation actor. A step is three calls: [`begin`](Self::begin), [`solve`](Self::solve) and
/// [`finish`](Self::finish).
pub struct Simulation {
    world: World,
    settings: Settings,
    solver_pool: Option<Arc<rayon::ThreadPool>>,
    /// `None` until it is first started.
    running: Option<bool>,
    commands: CommandQueue,
    record_state: RecordState,
    /// How many more steps may run, while pictures are taken at a rate of their own.
    allowance: Option<u64>,
    /// Whether the present step is outside the clock's reckoning.
    is_extra: bool,
    pacer: Pacer,
    real_time: RealTime,
    /// `None` while there is no view.
    publisher: Option<Publisher>,
    step_order: StepOrder,
    cursor: usize,
    warned_of_drops: bool,
    /// The pause as its listeners last heard of it.
    was_paused: bool,
    /// How many steps in a row have had no input and published nothing, and the least time that one of them took.
    quiet_steps: u32,
    step_time: Duration,
}

impl Simulation {
    /// An actor that takes no step until it is set running.
    pub fn new(mut world: World, mut settings: Settings, solver_pool: Option<Arc<rayon::ThreadPool>>) -> Self {
        world.graph.set_fixed_step(settings.fixed_delta);
        world.adopted = true;
        settings.step_limit = settings.step_limit.map(|limit| limit.saturating_add(world.graph.time.step()));
        let (pacer, step_order) = (Pacer::new(&settings), StepOrder::default());
        Self {
            was_paused: world.controls.paused,
            world,
            settings,
            solver_pool,
            running: None,
            commands: CommandQueue::default(),
            record_state: RecordState::None,
            allowance: None,
            is_extra: false,
            pacer,
            real_time: RealTime::default(),
            publisher: None,
            step_order,
            cursor: 0,
            warned_of_drops: false,
            quiet_steps: 0,
            step_time: Duration::ZERO,
        }
    }

    /// Gives the world threads for its passes over many nodes.
    pub fn set_workers(&mut self, workers: Workers) {
        self.world.workers = workers;
    }

    /// Gives the world back, for another actor to run.
    pub fn into_world(mut self) -> World {
        self.world.adopted = false;
        self.world
    }

    /// The world, between steps.
    pub fn world(&self) -> &World {
        &self.world
    }

    /// Starts or stops stepping, whatever the world's own pause says.
    pub fn set_running(&mut self, running: bool) -> Result<()> {
        if running {
            self.start_record_state()?;
        }
        self.running = Some(running).filter(|_| running || self.running.is_some());
        Ok(())
    }

    /// Whether it reached its limit, the application ended the run, or a replay ran to its end.
    pub fn is_finished(&self) -> bool {
        let controls = &self.world.controls;
        let limited = self.settings.step_limit.is_some_and(|limit| self.world.graph.time.step() >= limit);
        let is_over = self.is_played_out() && !controls.paused && !self.settings.waits_after_replay;
        controls.exit || limited || is_over
    }

    fn is_played_out(&self) -> bool {
        self.record_state.player().is_some_and(|player| player.is_at_end())
    }

    fn may_step(&self) -> bool {
        self.running == Some(true) && !self.is_finished() && !self.is_played_out() && self.allowance != Some(0)
    }

    /// From now on, runs only so many more steps until it is told again. The world is not paused.
    pub fn allow_steps(&mut self, count: u64) {
        self.allowance = Some(count);
    }

    /// Whether any of those have yet to run.
    pub fn has_allowance_left(&self) -> bool {
        self.allowance != Some(0)
    }

    /// Takes the steps that are owed, with no clock and on this thread.
    fn take_owed_steps(&mut self) -> Result<()> {
        while self.owes_steps() {
            let mut sampled = VecDeque::new();
            self.begin(|mut job| {
                job.run();
                sampled.push_back(job);
            })?;
            self.solve()?;
            self.finish(|| Ok(sampled.pop_front().expect("each job that was sent comes back")))?;
        }
        Ok(())
    }

    /// Whether steps are owed that are not to be seen.
    pub fn is_catching_up(&self) -> bool {
        (self.world.controls.catch_up > 0 || self.record_state.player().is_some_and(|player| player.is_seeking()))
            && self.may_step()
    }

    /// Whether steps that were asked for have yet to run, and can.
    pub fn owes_steps(&self) -> bool {
        self.is_catching_up()
            || (self.world.controls.steps_wanted > 0 && self.may_step())
            || (self.allowance.is_some() && self.is_flowing())
    }

    /// Whether steps come of their own accord.
    fn is_flowing(&self) -> bool {
        let controls = &self.world.controls;
        self.may_step() && !controls.paused && controls.time_scale > 0.0
    }

    /// Whether it has been started, and no step will come unless a message brings it about.
    pub fn is_halted(&self) -> bool {
        self.playback().halted && !self.owes_steps()
    }

    /// When the next step is due, or `None` if only a message can bring one about.
    pub fn next_step(&mut self, now: Duration) -> Option<Duration> {
        let (controls, flowing) = (&self.world.controls, self.is_flowing());
        if self.settings.pacing != Pacing::RealTime {
            let held = self.settings.pacing == Pacing::Lockstep
                && self.publisher.as_ref().is_some_and(|publisher| !publisher.has_buffer())
                && !self.is_catching_up();
            return ((flowing || self.owes_steps()) && !held).then_some(now);
        }
        if let Some(end) = self.pacer.set_rate(if flowing { controls.time_scale } else { 0.0 }, now) {
            self.publisher.iter_mut().for_each(|publisher| publisher.retime(end));
        }
        if self.owes_steps() { Some(now) } else { self.pacer.due(now) }
    }

    /// Runs a step up to the solve. If there is sampling that can overlap it, `send` gets it, in up to
    /// [`SampleJob::PARTS`] jobs.
    pub fn begin(&mut self, mut send: impl FnMut(SampleJob)) -> Result<()> {
        self.is_extra = self.is_catching_up();
        self.allowance = self.allowance.map(|count| count.saturating_sub(u64::from(!self.is_extra)));
        let controls = &mut self.world.controls;
        let owed = if self.is_extra { &mut controls.catch_up } else { &mut controls.steps_wanted };
        *owed = owed.saturating_sub(1);
        self.world.graph.nodes.unpublished.spins.clear();
        self.before_step()?;
        self.world.stepping = true;
        (self.step_order, self.cursor) = (self.world.schedule.step_order.clone(), 0);
        self.run_systems_until(Some(Phase::Animate))?;
        self.run_phase("animation_advance", |world| {
            let (reduced, step) = (world.is_motion_reduced(), world.graph.time.step() + 1);
            let send = |mut job: SampleJob| {
                job.step = step;
                send(job);
            };
            world.animation.advance(&mut world.graph, &world.physics, &world.workers, reduced, send);
        })?;
        self.run_systems_until(Some(Phase::Move))?;
        self.run_phase("motion", |world| {
            visuals::advance_flipbooks(&mut world.graph);
            world.input.track_grab_velocity(&mut world.graph);
            frames::advance_frames(&mut world.graph, &world.physics);
            sensors::begin_readings(&mut world.graph, &world.physics);
            robots::advance_robots(&mut world.graph, &mut world.physics);
            movers::move_early(
                &mut world.graph,
                &mut world.physics,
                &mut world.scratch.crowd,
                &mut world.scratch.slots,
            );
            cameras::walk_cameras(&mut world.graph, &world.physics, |key| world.input.key_held(key));
            world.physics.move_characters(&mut world.graph);
            blending::advance_blends(&mut world.graph, &mut world.physics);
        })?;
        self.run_systems_until(Some(Phase::Solve))
    }

    /// Runs the solver.
    pub fn solve(&mut self) -> Result<()> {
        let pool = self.solver_pool.clone();
        self.run_phase("physics_solve", |world| world.physics.solve(&mut world.graph, pool.as_deref()))
    }

    /// Runs the rest of the step. `receive` gives back each job that was sent, sampled and in order.
    pub fn finish(&mut self, mut receive: impl FnMut() -> Result<SampleJob>) -> Result<()> {
        self.run_systems_until(Some(Phase::Join))?;
        let mut joined = Ok(());
        self.run_phase("animation_join", |world| {
            joined = world.animation.join_animators(&mut world.graph, &mut receive)
        })?;
        joined?;
        self.run_systems_until(Some(Phase::Constrain))?;
        self.run_phase("constraints", |world| {
            world.physics.show_simulated(&mut world.graph);
            movers::move_late(
                &mut world.graph,
                &mut world.physics,
                &mut world.scratch.crowd,
                &mut world.scratch.followers,
            );
            blending::show_targets(&mut world.graph);
            world.sync();
            movers::aim_lookers(&mut world.graph, &world.physics);
            world.animation.solve_chains(&mut world.graph, &world.physics);
            cameras::advance_cameras(&mut world.graph, &world.physics);
        })?;
        self.run_phase("sensors", |world| {
            let up = world.up();
            sensors::take_readings(&mut world.graph, &world.physics, &world.workers, up);
        })?;
        self.run_phase("particles", |world| {
            particles::advance_particles(&mut world.graph, &world.physics, &mut world.scratch.particle_pool)
        })?;
        self.run_systems_until(Some(Phase::Notify))?;
        self.run_phase("events", |world| {
            world.physics.post_events(&mut world.graph);
            world.animation.post_events(&mut world.graph);
        })?;
        self.world.finish_animations().and_then(|()| self.world.conclude_call())?;
        self.run_systems_until(None)?;
        self.world.input.end_step();
        self.world.graph.end_step();
        self.world.stepping = false;
        self.after_step()
    }

    /// Says when the step that has just finished began and ended, which sets the next one's due time.
    pub fn stepped(&mut self, began: Duration, now: Duration) {
        let took = now.saturating_sub(began);
        self.step_time = if self.quiet_steps == 0 { took } else { self.step_time.min(took) };
        self.quiet_steps = self.quiet_steps.saturating_add(1);
        let interval = if self.is_extra { now..now } else { self.pacer.stepped(began, now) };
        if let Some(publisher) = &mut self.publisher {
            publisher.stepped(self.world.graph.time.step(), interval);
        }
        if self.pacer.dropped() > DROP_TOLERANCE && !std::mem::replace(&mut self.warned_of_drops, true) {
            let message = "steps are not keeping up with the clock, so the simulation runs slower than real time";
            self.world.graph.warn(WarningCode::TimeDropped, None, message);
        }
    }

    fn run_systems_until(&mut self, phase: Option<Phase>) -> Result<()> {
        while let Some((_, work)) = self.step_order.get(self.cursor) {
            self.cursor += 1;
            match work {
                Work::Phase(reached) => {
                    debug_assert_eq!(Some(*reached), phase);
                    break;
                }
                Work::System { name, run, .. } => {
                    let _zone = Zone::new(name).step(self.world.graph.time.step() + 1);
                    let outcome = catching(|| (run.call)(&mut self.world)).and_then(|()| self.world.conclude_call());
                    outcome.map_err(|error| error.context(format_args!("the system {name:?}")))?;
                }
            }
        }
        Ok(())
    }

    fn run_phase(&mut self, name: &str, phase: impl FnOnce(&mut World)) -> Result<()> {
        let _zone = Zone::new(name).step(self.world.graph.time.step() + 1);
        phase(&mut self.world);
        self.world.sync();
        self.world.conclude_call()
    }

    /// The value of each figure that the application has added.
    pub fn figures(&self) -> Vec<(&'static str, f64)> {
        self.world.figures()
    }

    /// The warnings since the last call.
    pub fn take_warnings(&mut self) -> Vec<Warning> {
        self.world.diagnose();
        std::mem::take(&mut self.world.graph.warnings)
    }

    /// Counts for the statistics.
    pub fn stats(&self) -> SimulationStats {
        let (buffers, playback) = (self.publisher.as_ref().map_or(0, Publisher::buffers), self.playback());
        let (bodies, colliders, stats) = self.world.physics.stats();
        SimulationStats {
            bodies,
            colliders,
            active_bodies: stats.active_bodies,
            contacts: stats.touching_pairs,
            joints: stats.joints,
            solver_bytes: stats.bytes,
            replayed: self.record_state.player().map(|player| player.position),
            held_commands: self.commands.held(),
            buffers,
            playback,
        }
    }

    fn playback(&self) -> Playback {
        let (controls, fixed_delta) = (&self.world.controls, self.settings.fixed_delta);
        Playback {
            fixed_delta,
            time_scale: controls.time_scale,
            paused: controls.paused,
            halted: self.running.is_some() && !self.is_flowing(),
            dropped_time: self.pacer.dropped(),
        }
    }
}
