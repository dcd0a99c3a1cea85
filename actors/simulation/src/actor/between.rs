//! What enters the world between steps. It is written down if the run is recorded, and in a replay it comes from the
//! recording and from nowhere else.

use fourfold_messages::{ResolvedInput, Result, catching};

use super::Simulation;
use super::orders::{Order, carry_out};
use super::tape::Tape;
use crate::commands::AnyCommand;
use crate::{Seek, World};

impl Simulation {
    /// Pauses, and heads for a step of the replay or else of the world's history. It is there once no steps are owed.
    /// The inner error is a refusal, and the outer that of a panic or of a handler.
    pub fn seek(&mut self, step: u64) -> Result<Result<()>> {
        match (&mut self.tape, self.world.check_seek(step)) {
            (Tape::Playing(player), _) => Ok(player.seek(&mut self.world, step)),
            (_, Ok(())) => self.order(Order::new(Seek::new(step), None, ())).map(Ok),
            (_, refusal) => Ok(refusal),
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
                self.world.take_input(&input)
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
        let result = self.control(edit);
        self.world.past.disturbed = true;
        result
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

    pub(super) fn before_step(&mut self) -> Result<()> {
        self.world.deliver_events()?;
        while let Some(command) = self.orders.next_due(&mut self.world) {
            self.obey(command)?;
        }
        match &mut self.tape {
            Tape::Playing(player) => player.before_step(&mut self.world)?,
            tape => tape.record(|recorder| recorder.note_pace(&self.world))?,
        }
        self.world.tend_history().and_then(|()| self.world.deliver_events())
    }

    pub(super) fn after_step(&mut self) -> Result<()> {
        for work in std::mem::take(&mut self.world.after_step) {
            let restores = self.world.scratch.restores;
            let outcome = catching(|| work(&mut self.world)).and_then(|()| self.world.conclude_call());
            outcome.map_err(|error| error.context("what was to follow the step"))?;
            self.world.past.disturbed |= self.world.scratch.restores != restores;
        }
        self.world.end_visit_if_due().and_then(|()| self.world.deliver_events())?;
        match &mut self.tape {
            Tape::Playing(player) => player.after_step(&mut self.world),
            tape => tape.record(|recorder| recorder.stepped(&mut self.world)),
        }
    }
}
