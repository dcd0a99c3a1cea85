//! The simulation actor's runner.

use std::collections::BTreeMap;
use std::time::Duration;

use crossbeam_channel::Receiver;
use fourfold_profiling::{Plot, Zone, plot, step_mark};

use fourfold_world::{Rest, Simulation};

use super::animation::Sampler;
use super::recording_file::RecordingFile;
use super::request::{Answer, Request};
use super::stream::Streams;
use super::thread_group::Runner;
use super::watchers::Watchers;
use super::{Mailbox, Reply, Settle, Shared};
use crate::{Result, ViewId, World};

/// No step begins once a turn has lasted this long, so that five slow steps do not become one very slow frame.
const TURN: Duration = Duration::from_millis(25);
/// What commands and input change reaches the watches with the next step if that is this near, and otherwise at once.
const WATCH_PATIENCE: Duration = Duration::from_millis(50);

/// How the simulation passes on one view's requests to settle, once the renderer has been sent every change.
pub(crate) struct Feed {
    pub(super) settling: Option<Settle>,
    pub(super) settles: Mailbox<Settle>,
}

pub(super) struct SimulationRunner {
    actor: Simulation,
    from_host: Receiver<Request>,
    /// Apart from the host's, so that a flood of commands cannot crowd out input.
    from_handles: flume::Receiver<Request>,
    sampler: Sampler,
    streams: Streams,
    feeds: BTreeMap<ViewId, Feed>,
    recording_file: Option<RecordingFile>,
    answers: Vec<Answer>,
    watchers: Watchers,
    /// Whether a step has run since the watches were last due.
    has_stepped: bool,
    /// Only the host makes this request, and it waits for it.
    stepping: Option<Reply<()>>,
    rest: Option<Rest>,
}

impl SimulationRunner {
    pub(super) fn new(
        actor: Simulation,
        from_host: Receiver<Request>,
        from_handles: flume::Receiver<Request>,
        sampler: Sampler,
        streams: Streams,
        feeds: BTreeMap<ViewId, Feed>,
        recording_file: Option<RecordingFile>,
    ) -> Self {
        let (answers, watchers, has_stepped, stepping) = Default::default();
        Self {
            actor,
            from_host,
            from_handles,
            sampler,
            streams,
            feeds,
            recording_file,
            answers,
            watchers,
            has_stepped,
            stepping,
            rest: None,
        }
    }

    /// Serves what has arrived so far, and no more, so that a flood cannot hold up steps.
    fn serve(&mut self, shared: &Shared) -> Result<()> {
        // The host's are counted first, so that what it sent by a handle before one of them is served before it too.
        let (from_host, from_handles) = (self.from_host.len(), self.from_handles.len());
        if from_host + from_handles == 0 {
            return Ok(());
        }
        let _zone = Zone::new("requests").step(self.actor.world().time().step() + 1);
        self.watchers.are_stale = true;
        plot(Plot::RequestQueue, (from_host + from_handles) as f64);
        shared.update_stats(|stats| stats.request_queue = from_host + from_handles);
        for request in self.from_handles.try_iter().take(from_handles).chain(self.from_host.try_iter().take(from_host))
        {
            match request {
                Request::Input(input) => self.actor.input(input)?,
                Request::SetRunning(running) => self.actor.set_running(running)?,
                Request::QueuedCommand(order) => self.actor.order(order)?,
                Request::Call(call) => self.answers.extend(call(&mut self.actor)?),
                Request::Watch(watcher) => self.watchers.add(watcher),
                Request::Step(count, reply) => {
                    self.actor.control(|world| world.request_steps(count))?;
                    self.stepping = Some(reply);
                }
                Request::Allow(count, reply) => {
                    self.actor.allow_steps(count);
                    self.stepping = Some(reply);
                }
                Request::Seek(step, reply) => match self.actor.seek(step)? {
                    Ok(()) => self.stepping = Some(reply),
                    Err(refusal) => reply.send(Err(refusal)),
                },
                Request::EndRecording(reply) => {
                    let last = self.actor.end_recording();
                    let write = |last: Vec<u8>, mut recording_file: RecordingFile| {
                        recording_file.write(&last, |warning| shared.warn(warning))
                    };
                    let written = last.and_then(|last| {
                        self.recording_file.take().map_or(Ok(()), |recording_file| write(last, recording_file))
                    });
                    reply.send(written.map(|()| (self.actor.world().state_hash(), self.actor.world().checksum())));
                }
                Request::Settle(view, settle) => {
                    if let Some(feed) = self.feeds.get_mut(&view) {
                        feed.settling = Some(settle);
                    }
                }
                Request::OpenView(view, feed) => {
                    self.actor.open_view(view);
                    self.feeds.insert(view, *feed);
                    self.streams.set_open(true);
                }
                Request::CloseView(view) => {
                    self.actor.close_view(view);
                    self.feeds.remove(&view);
                    self.streams.set_open(!self.feeds.is_empty());
                }
            }
        }
        Ok(())
    }

    fn step(&mut self, shared: &Shared) -> Result<()> {
        let zone = Zone::new("fixed_step").step(self.actor.world().time().step() + 1);
        let began = shared.now();
        self.actor.note_frames(|| shared.frames())?;
        self.actor.begin(|job| self.sampler.send(job, shared))?;
        let solving = shared.now();
        self.actor.solve()?;
        let solved = shared.now();
        self.actor.finish(|| self.sampler.receive(shared))?;
        let ended = shared.now();
        self.actor.stepped(began, ended);
        (self.watchers.are_stale, self.has_stepped) = (true, true);
        drop(zone);
        step_mark();
        plot(Plot::DroppedTime, self.actor.stats().playback.dropped_time);
        shared.update_stats(|stats| (stats.step_time, stats.physics_step_time) = (ended - began, solved - solving));
        Ok(())
    }

    /// Returns when the next step is due, or else when the rest that it has begun ends. A watch may read the time, so it gets every step.
    fn wait_for(&mut self, due: Duration, shared: &Shared) -> Duration {
        self.rest = if self.watchers.is_empty() { self.actor.rest(shared.now()) } else { None };
        self.rest
            .inspect(|&rest| shared.begin_rest(rest, self.actor.world().time().fixed_step()))
            .map_or(due, |rest| rest.until)
    }

    /// Takes the steps that fell due in the rest, so that a message finds the world as it would have been.
    fn end_rest(&mut self, rest: Rest, shared: &Shared) -> Result<()> {
        let until = shared.end_rest();
        self.actor.end_rest(until);
        for _ in 0..rest.steps_due(until) {
            if self.actor.next_step(until).is_some_and(|due| due <= shared.now()) {
                self.step(shared)?;
            }
        }
        self.announce(shared)
    }

    /// Tells the renderer, the figures and whoever waits what has happened.
    fn announce(&mut self, shared: &Shared) -> Result<()> {
        if let Some(recording_file) = &mut self.recording_file {
            recording_file.write(&self.actor.take_recorded(), |warning| shared.warn(warning))?;
        }
        if let Some(stream) = &self.streams.open {
            stream.incoming.try_iter().for_each(|buffer| self.actor.recycle(buffer));
            if let Some(snapshot) =
                self.actor.publish(shared.now(), self.feeds.values().any(|feed| feed.settling.is_some()))
            {
                plot(Plot::Lateness, snapshot.lateness.as_secs_f64() * 1e3);
                stream.outgoing.send(snapshot);
            }
        }
        self.actor.take_warnings().iter().for_each(|warning| shared.warn(warning));

        let (world, tally, figures) = (self.actor.world(), self.actor.stats(), self.actor.figures());
        plot(Plot::SolverMemory, tally.solver_bytes as f64 / 1e6);
        plot(Plot::HistoryMemory, world.history_memory() as f64 / 1e6);
        shared.update_progress(|stats| {
            (stats.steps, stats.simulation_time, stats.nodes) =
                (world.time().step(), world.time().elapsed(), world.node_count());
            (stats.paused, stats.time_scale) = (tally.playback.paused, tally.playback.time_scale);
            (stats.bodies, stats.colliders, stats.figures) = (tally.bodies, tally.colliders, figures);
            (stats.joints, stats.solver_memory, stats.replayed) = (tally.joints, tally.solver_bytes, tally.replayed);
            (stats.active_bodies, stats.contacts) = (tally.active_bodies, tally.contacts);
            (stats.history_memory, stats.held_commands) = (world.history_memory() as u64, tally.held_commands);
            (stats.dropped_time, stats.snapshot_buffers) = (tally.playback.dropped_time, tally.buffers);
        });
        self.refresh_watches(shared)?;
        shared.set_progress(self.actor.is_finished(), self.actor.is_halted());
        self.answers.drain(..).for_each(|answer| answer());
        for feed in self.feeds.values_mut() {
            if let Some(settle) = feed.settling.take_if(|_| self.actor.is_published()) {
                feed.settles.send(settle);
            }
        }
        if let Some(reply) = self.stepping.take_if(|_| !self.actor.owes_steps()) {
            reply.send(Ok(()));
        }
        Ok(())
    }

    /// A feed's commands do not each bring a refresh: while steps are running, the next one does.
    fn refresh_watches(&mut self, shared: &Shared) -> Result<()> {
        let now = shared.now();
        let is_awaited = std::mem::take(&mut self.has_stepped) || !self.answers.is_empty() || self.watchers.has_new;
        let is_due = is_awaited || self.actor.next_step(now).is_none_or(|due| due > now + WATCH_PATIENCE);
        if is_due && !self.actor.is_catching_up() { self.watchers.refresh(self.actor.world()) } else { Ok(()) }
    }
}

impl Runner for SimulationRunner {
    fn name(&self) -> &'static str {
        "simulation"
    }

    fn poll(&mut self, shared: &Shared) -> Result<Option<Duration>> {
        shared.simulate_here();
        if let Some(rest) = self.rest {
            if shared.now() < rest.until && self.from_host.is_empty() && self.from_handles.is_empty() {
                return Ok(Some(rest.until));
            }
            self.rest = None;
            self.end_rest(rest, shared)?;
        }
        let turn_ends = shared.now() + TURN;
        loop {
            self.serve(shared)?;
            let real_time_due = self.actor.pass_real_time(shared.now())?;
            self.watchers.are_stale |= real_time_due.is_some();
            self.announce(shared)?;
            let now = shared.now();
            match self.actor.next_step(now) {
                Some(due) if due <= now && now < turn_ends && !shared.is_stopped() => self.step(shared)?,
                // A sender that was waiting for room may not have rung yet.
                _ if !self.from_handles.is_empty() => return Ok(Some(now)),
                due => return Ok(due.map(|due| self.wait_for(due, shared)).into_iter().chain(real_time_due).min()),
            }
        }
    }
}

impl Drop for SimulationRunner {
    /// Handles keep the queue alive, so the replies that wait in it are closed here.
    fn drop(&mut self) {
        self.from_handles.try_iter().for_each(drop);
        // The run is over, so there is nobody to tell of an error. If it failed, what led up to that is recorded.
        _ = self
            .recording_file
            .as_mut()
            .map(|recording_file| recording_file.write(&self.actor.abandon_recording(), |_| {}));
        _ = self.actor.control(World::unmount);
    }
}
