//! What enters the world between steps. It is written down if the run is recorded, and in a replay it comes from the
//! recording and from nowhere else.

use fourfold_messages::{Error, ErrorCode, ResolvedInput, Result, catching};

use super::orders::{Order, carry_out};
use super::player::Player;
use super::recorder::Recorder;
use super::{Pacer, Simulation};
use crate::commands::AnyCommand;
use crate::{Recording, World};

#[derive(Default)]
pub(super) enum Tape {
    #[default]
    None,
    /// Recording begins when the run starts or has its first input, so that edits made before that are in its starting world.
    Armed,
    Recording(Box<Recorder>),
    Playing(Box<Player>),
}

impl Tape {
    pub(super) fn player(&self) -> Option<&Player> {
        if let Self::Playing(player) = self { Some(player) } else { None }
    }

    fn record(&mut self, write: impl FnOnce(&mut Recorder) -> Result<()>) -> Result<()> {
        if let Self::Recording(recorder) = self { write(recorder) } else { Ok(()) }
    }
}

impl Simulation {
    /// Records the run from its start. [`take_recorded`](Self::take_recorded) gives the bytes.
    pub fn record(&mut self) {
        self.tape = Tape::Armed;
    }

    /// Plays a recording once the run starts, with its length of step.
    pub fn replay(&mut self, recording: Recording) -> Result<()> {
        let player = Player::new(recording, &self.world).map_err(|error| error.context("cannot play the recording"))?;
        let (opening, settings) = (player.opening_time().unwrap_or(self.world.time), &mut self.settings);
        settings.fixed_delta = opening.delta;
        settings.step_limit =
            settings.step_limit.map(|limit| (limit - self.world.time.step).saturating_add(opening.step));
        (self.world.time.delta, self.pacer) = (self.settings.fixed_delta, Pacer::new(&self.settings));
        self.tape = Tape::Playing(Box::new(player));
        Ok(())
    }

    /// What has been recorded since the last call.
    pub fn take_recorded(&mut self) -> Vec<u8> {
        if let Tape::Recording(recorder) = &mut self.tape { recorder.writer.take() } else { Vec::new() }
    }

    /// Ends the recording, and gives the last of it.
    pub fn end_recording(&mut self) -> Result<Vec<u8>> {
        self.start_recording()?;
        self.tape.record(|recorder| recorder.end(&self.world))?;
        let last = self.take_recorded();
        if self.tape.player().is_none() {
            self.tape = Tape::None;
        }
        Ok(last)
    }

    /// Pauses a replay, and heads for a step of it. It is there once no steps are owed.
    pub fn seek(&mut self, step: u64) -> Result<()> {
        match &mut self.tape {
            Tape::Playing(player) => player.seek(&mut self.world, step),
            _ => Err(Error::new(ErrorCode::InvalidApplicationState, "only a replay can seek")),
        }
    }

    /// Applies input before the next step, and runs its handlers.
    pub fn input(&mut self, input: ResolvedInput) -> Result<()> {
        self.start_recording()?;
        if let ResolvedInput::Widget { serial, .. } = input {
            self.world.presentation.acknowledged = serial;
        }
        match (&mut self.tape, &input) {
            (Tape::Playing(player), &ResolvedInput::Key { key, down: true }) if self.running.is_some() => {
                player.press(&mut self.world, key)
            }
            (Tape::Playing(_), _) => Ok(()),
            (tape, _) => {
                tape.record(|recorder| recorder.input(&self.world, input.clone()))?;
                self.world.apply_input(&input)?;
                self.world.conclude_call()
            }
        }
    }

    /// Applies a command, now or before its step. The error is that of a panic or of a handler.
    pub fn order(&mut self, order: Order) -> Result<()> {
        if self.tape.player().is_some() {
            return Ok(());
        }
        self.start_recording()?;
        self.world.deliver_events()?;
        self.orders.take(order, &mut self.world).map_or(Ok(()), |command| self.obey(command))
    }

    /// Changes the world before the next step. The error is that of a panic or of a handler.
    pub fn edit<R>(&mut self, edit: impl FnOnce(&mut World) -> R) -> Result<R> {
        self.tape.record(|recorder| recorder.edit(&mut self.world))?;
        self.control(edit)
    }

    /// As [`edit`](Self::edit), for a call that changes no state.
    pub fn control<R>(&mut self, call: impl FnOnce(&mut World) -> R) -> Result<R> {
        self.world.deliver_events()?;
        let result = catching(|| Ok(call(&mut self.world))).map_err(|error| error.context("an edit or a query"))?;
        self.world.conclude_call()?;
        Ok(result)
    }

    fn obey(&mut self, command: Box<dyn AnyCommand>) -> Result<()> {
        self.tape.record(|recorder| recorder.command(&mut self.world, &*command))?;
        carry_out(command, &mut self.world)
    }

    fn start_recording(&mut self) -> Result<()> {
        if matches!(self.tape, Tape::Armed) {
            self.world.deliver_events()?;
            self.tape = Tape::Recording(Box::new(Recorder::begin(&self.world)?));
        }
        Ok(())
    }

    pub(super) fn start_tape(&mut self) -> Result<()> {
        match &mut self.tape {
            Tape::Playing(player) => self.world.deliver_events().and_then(|()| player.start(&mut self.world)),
            _ => self.start_recording(),
        }
    }

    pub(super) fn before_step(&mut self) -> Result<()> {
        self.world.deliver_events()?;
        while let Some(command) = self.orders.next_due(&mut self.world) {
            self.obey(command)?;
        }
        match &mut self.tape {
            Tape::Playing(player) => player.before_step(&mut self.world),
            tape => tape.record(|recorder| recorder.note_pace(&self.world)),
        }
    }

    pub(super) fn after_step(&mut self) -> Result<()> {
        for work in std::mem::take(&mut self.world.after_step) {
            let outcome = catching(|| work(&mut self.world)).and_then(|()| self.world.conclude_call());
            outcome.map_err(|error| error.context("what was to follow the step"))?;
        }
        match &mut self.tape {
            Tape::Playing(player) => player.after_step(&mut self.world),
            tape => tape.record(|recorder| recorder.stepped(&mut self.world)),
        }
    }
}
