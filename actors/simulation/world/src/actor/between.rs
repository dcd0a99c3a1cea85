//! What enters the world between steps. It is written down if the run is recorded, and in a replay it comes from the
//! recording and from nowhere else.

use fourfold_core::{Result, WarningCode, catching};
use fourfold_protocol::ResolvedInput;

use super::Simulation;
use super::command_queue::{QueuedCommand, carry_out};
use super::record_state::RecordState;
use super::recorder::Call;
use crate::world::{AnyCommand, PauseChanged, Seek, World};

impl Simulation {
    /// Pauses, and heads for a step of the replay or else of the world's history. It is there once no steps are owed.
    /// The inner error is a refusal, and the outer that of a panic or of a handler.
    pub fn seek(&mut self, step: u64) -> Result<Result<()>> {
        match (&mut self.record_state, self.world.check_seek(step)) {
            (RecordState::Playing(player), _) => Ok(player.seek(&mut self.world, step)),
            (_, Ok(())) => self.order(QueuedCommand::new(Seek::new(step), None, ())).map(Ok),
            (_, refusal) => Ok(refusal),
        }
    }

    /// Applies input before the next step, and runs its handlers.
    pub fn input(&mut self, input: ResolvedInput) -> Result<()> {
        self.start_recording()?;
        self.quiet_steps = 0;
        if let ResolvedInput::Widget { serial, .. } = input {
            self.world.presentation.acknowledged = serial;
        }
        match (&mut self.record_state, &input) {
            (RecordState::Playing(player), &ResolvedInput::Key { key, down: true, .. }) if self.running.is_some() => {
                player.press(&mut self.world, key)?;
            }
            (RecordState::Playing(_), ResolvedInput::Widget { action, .. }) => self.world.act_beside_replay(action)?,
            (RecordState::Playing(_), _) | (_, ResolvedInput::Edit(_)) => {}
            (record_state, _) => {
                record_state.around(Call::Input(&input), &mut self.world, |world| world.take_input(&input))?;
            }
        }
        if let Some(input) = self.world.user_input(&input) {
            self.record_state.around(Call::Edit, &mut self.world, |world| world.run_input_systems(&input))?;
        }
        if self.record_state.player().is_some() { Ok(()) } else { self.release_held() }
    }

    /// Applies a command, now or before its step. The error is that of a panic or of a handler.
    pub fn order(&mut self, order: QueuedCommand) -> Result<()> {
        if self.record_state.player().is_some() {
            return Ok(());
        }
        self.start_recording()?;
        self.world.deliver_events()?;
        self.commands.take(order, &mut self.world).map_or(Ok(()), |command| self.obey(command))?;
        if self.world.history.as_ref().is_some_and(|history| self.commands.held_bytes() > history.budget) {
            let message =
                "the commands that wait for the present have filled the history's budget, so the world returns there";
            self.world.graph.warn(WarningCode::Degraded, None, message);
            return self.apply_held();
        }
        if self.commands.skips_waiting() { self.apply_held() } else { self.release_held() }
    }

    /// Returns to the present, for the sake of the commands that wait for it.
    pub(super) fn apply_held(&mut self) -> Result<()> {
        self.world.return_to_present().and_then(|()| self.world.deliver_events())?;
        self.release_held()
    }

    /// Changes the world before the next step. The error is that of a panic or of a handler.
    pub fn edit<R>(&mut self, edit: impl FnOnce(&mut World) -> R) -> Result<R> {
        self.world.deliver_events()?;
        self.quiet_steps = 0;
        let make = |world: &mut World| call_on(world, edit);
        let result = match &mut self.record_state {
            RecordState::Playing(player) => player.edit(&mut self.world, make),
            record_state => record_state.around(Call::Edit, &mut self.world, make),
        }?;
        self.world.note_outside_call();
        self.release_held().map(|()| result)
    }

    /// As [`edit`](Self::edit), for a call that changes no state.
    pub fn control<R>(&mut self, call: impl FnOnce(&mut World) -> R) -> Result<R> {
        let result = self.world.deliver_events().and_then(|()| call_on(&mut self.world, call))?;
        self.announce_pause().map(|()| result)
    }

    /// Tells the listeners if the pause has changed. That is an edit, so a recording and a history keep what they do.
    fn announce_pause(&mut self) -> Result<()> {
        let paused = self.world.controls.paused;
        let has_changed = std::mem::replace(&mut self.was_paused, paused) != paused;
        if has_changed && self.record_state.player().is_none() && self.world.graph.events.is_heard::<PauseChanged>() {
            self.edit(|world| world.emit(None, PauseChanged { paused }))??;
        }
        Ok(())
    }

    pub(super) fn obey(&mut self, command: Box<dyn AnyCommand>) -> Result<()> {
        self.quiet_steps = 0;
        let RecordState::Recording(recorder) = &mut self.record_state else {
            return carry_out(command, &mut self.world);
        };
        let call = recorder.command(&mut self.world, &*command)?;
        recorder.around(call, &mut self.world, |world| carry_out(command, world))
    }

    /// Applies the commands that came while the world was in its past, if it no longer is. Each call from outside ends here.
    fn release_held(&mut self) -> Result<()> {
        while let Some(order) = self.commands.next_held(&self.world) {
            self.commands.take(order, &mut self.world).map(|command| self.obey(command)).transpose()?;
        }
        self.announce_pause()
    }

    pub(super) fn before_step(&mut self) -> Result<()> {
        self.world.deliver_events()?;
        while let Some(command) = self.commands.next_due(&mut self.world) {
            self.obey(command).and_then(|()| self.release_held())?;
        }
        if let RecordState::Playing(player) = &mut self.record_state {
            player.before_step(&mut self.world)?;
        }
        self.pass_real_time_with_step()?;
        self.world.update_history().and_then(|()| self.world.deliver_events())?;
        self.record_state.record(|recorder| recorder.before_step(&mut self.world))
    }

    pub(super) fn after_step(&mut self) -> Result<()> {
        let departures = self.world.changes.departures;
        for work in std::mem::take(&mut self.world.after_step) {
            self.world.undo_stack.is_after_step = true;
            let outcome =
                self.world.keeping_held_keys(|world| catching(|| work(world)).and_then(|()| world.conclude_call()));
            self.world.undo_stack.is_after_step = false;
            outcome.map_err(|error| error.context("what was to follow the step"))?;
        }
        let has_left = self.world.is_in_past() || self.world.changes.departures != departures;
        self.world.end_visit_if_due().and_then(|()| self.world.deliver_events())?;
        match &mut self.record_state {
            RecordState::Playing(player) => player.after_step(&mut self.world),
            record_state => record_state.record(|recorder| recorder.stepped(&self.world, has_left)),
        }?;
        if self.world.keeps_history() && !self.world.is_in_past() {
            self.world.log_changes();
        }
        self.release_held()
    }
}

fn call_on<R>(world: &mut World, call: impl FnOnce(&mut World) -> R) -> Result<R> {
    let result = catching(|| Ok(call(world))).map_err(|error| error.context("an edit or a query"))?;
    world.conclude_call().map(|()| result)
}
