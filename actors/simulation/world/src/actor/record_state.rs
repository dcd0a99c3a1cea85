//! Whether a run is recorded, replayed or neither.

use fourfold_core::Result;

use super::Simulation;
use super::pacer::Pacer;
use super::player::{Player, Role};
use super::recorder::{Call, Recorder};
use crate::world::{Recording, World};

#[derive(Default)]
pub(super) enum RecordState {
    #[default]
    None,
    /// Recording begins when the run starts or has its first input, so that edits made before that are in its starting world.
    Armed {
        snapshot_interval: u64,
    },
    Recording(Box<Recorder>),
    Playing(Box<Player>),
}

impl RecordState {
    pub(super) fn player(&self) -> Option<&Player> {
        if let Self::Playing(player) = self { Some(player) } else { None }
    }

    pub(super) fn record(&mut self, write: impl FnOnce(&mut Recorder) -> Result<()>) -> Result<()> {
        if let Self::Recording(recorder) = self { write(recorder) } else { Ok(()) }
    }

    /// Makes a call between two steps, and records it if the run is recorded.
    pub(super) fn around<R>(
        &mut self,
        call: Call<'_>,
        world: &mut World,
        make: impl FnOnce(&mut World) -> Result<R>,
    ) -> Result<R> {
        if let Self::Recording(recorder) = self { recorder.around(call, world, make) } else { make(world) }
    }
}

impl Simulation {
    /// Records the run from its start. [`take_recorded`](Self::take_recorded) gives the bytes.
    pub fn record(&mut self, snapshot_interval: u64) {
        self.record_state = RecordState::Armed { snapshot_interval };
    }

    /// Plays a recording once the run starts, with its length of step.
    pub fn replay(&mut self, recording: Recording) -> Result<()> {
        self.play(recording, Role::Replay)
    }

    pub(super) fn play(&mut self, recording: Recording, role: Role) -> Result<()> {
        let player =
            Player::new(recording, &self.world, role).map_err(|error| error.context("cannot play the recording"))?;
        self.world.controls.is_replaying = true;
        let (opening, settings) = (player.opening_time().unwrap_or(self.world.graph.time), &mut self.settings);
        settings.fixed_delta = opening.delta;
        settings.step_limit =
            settings.step_limit.map(|limit| (limit - self.world.graph.time.step()).saturating_add(opening.step));
        self.world.graph.set_fixed_step(self.settings.fixed_delta);
        self.pacer = Pacer::new(&self.settings);
        self.record_state = RecordState::Playing(Box::new(player));
        Ok(())
    }

    /// Before a step, tells a recording how many frames have been drawn in all.
    pub fn note_frames(&mut self, frames: impl FnOnce() -> u64) -> Result<()> {
        self.record_state.record(|recorder| recorder.note_timing(frames(), self.pacer.dropped()))
    }

    /// What has been recorded since the last call.
    pub fn take_recorded(&mut self) -> Vec<u8> {
        // No step may come to bring these with it.
        if self.is_halted() {
            _ = self.record_state.record(Recorder::write_causes);
        }
        if let RecordState::Recording(recorder) = &mut self.record_state { recorder.writer.take() } else { Vec::new() }
    }

    /// For a run that stops with no end to its recording. It gives what came after the last step too.
    pub fn abandon_recording(&mut self) -> Vec<u8> {
        _ = self.record_state.record(Recorder::write_causes);
        self.take_recorded()
    }

    /// Ends the recording in the present, after the commands that wait for it, and gives the last of it.
    pub fn end_recording(&mut self) -> Result<Vec<u8>> {
        self.start_recording()?;
        if self.commands.held() > 0 || matches!(self.record_state, RecordState::Recording(_)) {
            self.apply_held()?;
        }
        match &mut self.record_state {
            RecordState::Playing(player) => player.undo_edits(&mut self.world),
            record_state => record_state.record(|recorder| recorder.end(&mut self.world)),
        }?;
        let last = self.take_recorded();
        if self.record_state.player().is_none() {
            self.record_state = RecordState::None;
        }
        Ok(last)
    }

    pub(super) fn start_recording(&mut self) -> Result<()> {
        if let RecordState::Armed { snapshot_interval } = self.record_state {
            self.world.deliver_events()?;
            self.record_state = RecordState::Recording(Box::new(Recorder::begin(&mut self.world, snapshot_interval)?));
        }
        Ok(())
    }

    pub(super) fn start_record_state(&mut self) -> Result<()> {
        self.world.deliver_events()?;
        match &mut self.record_state {
            RecordState::Playing(player) => player.start(&mut self.world),
            _ => self.start_recording(),
        }
    }
}
