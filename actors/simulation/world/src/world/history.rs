//! The recent past of a run, which the world can go back into and play again.
//!
//! It is snapshots, with the steps between them run again. Whatever the application's code did between two steps is kept
//! as a patch of the values that it left, so no handler or command runs twice.

mod past;

use std::ops::RangeInclusive;

use fourfold_core::{Error, ErrorCode, Result, WarningCode, require, setters};
use fourfold_protocol::ResolvedInput;

use super::World;
use super::resources::Resource;
use super::snapshot::Keyframe;
use crate::input::Input;
pub(crate) use past::Past;

/// How much of its past a world keeps, for [`World::seek`].
#[derive(Clone, Debug, PartialEq, Eq)]
#[must_use]
pub struct History {
    steps: u64,
    interval: u64,
    pub(crate) budget: usize,
    snapshot_limit: usize,
    spared: Vec<&'static str>,
}

impl History {
    /// Reaches back at least this many steps, as far as its [`budget`](Self::budget) allows.
    pub const fn new(steps: u64) -> Self {
        Self { steps, interval: 60, budget: 512 << 20, snapshot_limit: usize::MAX, spared: Vec::new() }
    }

    setters! {
        /// Sets how many steps there are from one snapshot to the next, which is the most that a seek runs while the
        /// budget has room for them all. The default is 60.
        interval: u64;
        /// Sets about how many bytes it may hold. The default is 512 MiB. To stay within that it first keeps fewer
        /// snapshots, which makes seeks slower, and then reaches less far back, with a warning. It keeps two snapshots
        /// whatever their size.
        budget: usize;
        /// Sets the most snapshots that are kept, beyond which it reaches less far back. By default only the budget
        /// limits them.
        snapshot_limit: usize;
    }

    /// Has a resource stay as it is while the rest goes back, as suits options for how the scene is shown. Unlike a
    /// [transient](Resource::TRANSIENT) one, it is saved and recorded.
    pub fn sparing<T: Resource>(mut self) -> Self {
        self.spared.push(T::NAME);
        self
    }

    pub(crate) fn spares(&self, name: &str) -> bool {
        self.spared.contains(&name)
    }
}

/// A stay in the past.
#[derive(Clone)]
struct Visit {
    /// The world as it was left, with its step.
    present: (u64, Keyframe),
    /// The latest step whose changes have been made again, and the step that was sought.
    patched: u64,
    goal: u64,
    /// Whether the future is to be forgotten on reaching that.
    branches: bool,
    /// Whether systems have taken the world another way than they did, so that only a snapshot can bring it back.
    is_astray: bool,
    /// What the user is holding now, while the world has what they held then.
    input: Input,
}

impl World {
    /// Keeps the recent past from the next step on, or with `None` lets it go and makes this moment the present.
    ///
    /// # Errors
    ///
    /// The interval is zero, or the limit is under two snapshots.
    pub fn set_history(&mut self, history: impl Into<Option<History>>) -> Result<()> {
        let history = history.into();
        if let Some(History { interval, snapshot_limit, .. }) = history {
            require!(interval > 0, "a history's interval must be at least one step");
            require!(snapshot_limit >= 2, "a history needs at least two snapshots, not {snapshot_limit}");
        } else {
            self.end_visit();
            self.past = Past::default();
        }
        self.history = history;
        Ok(())
    }

    /// The steps that [`seek`](Self::seek) can reach. The last is the present.
    pub fn history(&self) -> RangeInclusive<u64> {
        let present = self.past.visit.as_ref().map_or(self.graph.time.step(), |visit| visit.present.0);
        self.history_start().min(present)..=present
    }

    /// The step of the oldest snapshot, or the last of all steps if there is none.
    pub(crate) fn history_start(&self) -> u64 {
        self.recorded_history.or(self.past.first_step()).unwrap_or(u64::MAX)
    }

    /// About how many bytes the history holds. Meshes, textures and clips that the present uses too are not counted.
    pub fn history_memory(&self) -> usize {
        self.past.bytes()
    }

    /// Whether a seek has left the world behind the present. A system that seeks, or that acts outside the world, should
    /// not do so again then.
    pub fn is_in_past(&self) -> bool {
        self.past.visit.is_some()
    }

    /// Pauses, and goes to when a step of the [history](Self::set_history) began. It restores a snapshot at once, so
    /// what is left of a handler and of its event acts on the past, and then [catches up](Self::catch_up) from there.
    ///
    /// Unpaused, the world plays again what happened, and goes on from the present when it gets there. Commands wait for
    /// the present. Any other change that is made on the way is undone at the next snapshot, unless
    /// [`forget_future`](Self::forget_future) is called. Handlers hear what the user does, while [`input`](Self::input) has
    /// what they did then. The keyboard's focus, the pause and the time scale do not go back.
    ///
    /// # Errors
    ///
    /// The history does not reach the step, or a step is under way.
    pub fn seek(&mut self, step: u64) -> Result<()> {
        // A recording has what a seek left, and not the way there.
        if self.recorded_history.is_some() {
            return self.check_between_steps("seek");
        }
        self.check_seek(step)?;
        let present = *self.history().end();
        if !self.is_in_past() && step < present {
            self.keep_changes();
            let (present, input) = ((present, self.keyframe()), self.input.without_grab());
            let visit = Visit { present, patched: step, goal: step, branches: false, is_astray: false, input };
            self.past.visit = Some(Box::new(visit));
            self.changes.departures += 1;
        }
        if let Some(visit) = &mut self.past.visit {
            (visit.goal, visit.branches) = (step, false);
            if step == present { self.return_to_present() } else { self.rewind_to(step) }?;
        }
        let controls = &mut self.controls;
        (controls.paused, controls.steps_wanted, controls.catch_up) = (true, 0, step - self.graph.time.step());
        Ok(())
    }

    pub(crate) fn check_seek(&self, step: u64) -> Result<()> {
        self.check_between_steps("seek")?;
        if self.history.is_none() {
            let message = "only a replay, or a world that keeps its past by `set_history`, can seek";
            return Err(Error::new(ErrorCode::InvalidApplicationState, message));
        }
        let (first, present) = self.history().into_inner();
        require!((first..=present).contains(&step), "the history has steps {first} to {present}, and not {step}");
        Ok(())
    }

    /// In the past, makes this step the present, so that the run can take another course. If a seek is still catching
    /// up, that happens when it arrives. The commands that have waited are then applied.
    pub fn forget_future(&mut self) {
        if self.is_in_past() {
            self.undo_stack.clear();
        }
        match &mut self.past.visit {
            Some(visit) if self.graph.time.step() < visit.goal => visit.branches = true,
            _ => self.end_visit(),
        }
    }

    /// Makes the world as it is the present.
    fn end_visit(&mut self) {
        if let Some(visit) = self.past.visit.take() {
            self.past.forget_from(self.graph.time.step());
            self.note_unlogged_change();
            self.input.take_up(&mut self.graph, &mut self.physics, visit.input);
            self.despawn_orphans();
        }
    }

    /// For a change that a seek could not undo.
    pub(crate) fn clear_history(&mut self) {
        self.end_visit();
        self.past = Past::default();
        self.note_unlogged_change();
    }

    /// Also for a change that would be lost in the past, and not made again.
    pub(crate) fn return_to_present(&mut self) -> Result<()> {
        let Some(visit) = self.past.visit.take() else { return Ok(()) };
        self.controls.catch_up = 0;
        self.put_back(&visit.present.1)?;
        self.log_changes();
        self.input.take_up(&mut self.graph, &mut self.physics, visit.input);
        self.despawn_orphans();
        Ok(())
    }

    /// What the user is holding now, even while the world has what they held in the past.
    pub(super) fn present_input(&self) -> &Input {
        self.past.visit.as_ref().map_or(&self.input, |visit| &visit.input)
    }

    /// Applies input from outside, and runs its handlers.
    pub(crate) fn take_input(&mut self, input: &ResolvedInput) -> Result<()> {
        match self.past.visit.take() {
            Some(mut visit) => {
                self.input.note_in(&mut self.graph, &mut self.physics, &self.picking, &mut visit.input, input);
                self.past.visit = Some(visit);
            }
            None => self.input.note(&mut self.graph, &mut self.physics, &self.picking, input),
        }
        self.keeping_held_keys(Self::conclude_call).map(|()| self.note_outside_call())
    }

    /// Follows each input, command and edit. In the present, the logs have what it did.
    pub(crate) fn note_outside_call(&mut self) {
        self.past.is_disturbed |= self.is_in_past();
    }

    pub(crate) fn keeps_history(&self) -> bool {
        self.history.is_some() && self.recorded_history.is_none()
    }

    /// Comes last before each step.
    pub(crate) fn update_history(&mut self) -> Result<()> {
        if self.is_in_past() {
            self.close_logs();
            return self.redo_changes();
        }
        let (Some(history), step) = (self.history.clone().filter(|_| self.keeps_history()), self.graph.time.step())
        else {
            self.close_logs();
            return Ok(());
        };
        self.keep_changes();
        if self.past.wants_keyframe(&history, step) {
            let keyframe = self.keyframe();
            self.past.add_keyframe(step, keyframe, false);
        }
        if let Some(reach) = self.past.trim(&history, step) {
            let message = format_args!(
                "the history reaches back {reach} steps and not {}, since it has filled its budget of {} MB",
                history.steps,
                history.budget / 1_000_000
            );
            self.graph.warn(WarningCode::Degraded, None, message);
        }
        Ok(())
    }

    /// Keeps what has changed since the last step, as a patch if one can hold it.
    fn keep_changes(&mut self) {
        let step = self.graph.time.step();
        match self.take_patch().filter(|_| !self.past.is_disturbed && self.past.first_step().is_some()) {
            Some(patch) => self.past.add_patch(step, patch),
            None => {
                let keyframe = self.keyframe();
                self.past.forget_from(step);
                self.past.add_keyframe(step, keyframe, true);
                self.past.is_disturbed = false;
            }
        }
    }

    /// In the past, does what was done before this step the first time.
    fn redo_changes(&mut self) -> Result<()> {
        let (step, past) = (self.graph.time.step(), &self.past);
        let Some(&Visit { is_astray, .. }) = past.visit.as_deref().filter(|visit| visit.patched != step) else {
            return Ok(());
        };
        if past.keyframe_at(step).is_some_and(|is_news| is_news || past.is_disturbed || is_astray) {
            return self.rewind_to(step);
        }
        let is_applied = past.patches_at(step).iter().all(|patch| self.apply_patch(patch));
        if !is_applied && self.past.is_disturbed && !is_astray {
            // What was changed in the past is in the way, so the steps since the last snapshot are run without it.
            self.rewind_to(step)?;
            self.controls.catch_up += step - self.graph.time.step();
        } else if let Some(visit) = &mut self.past.visit {
            (visit.patched, visit.is_astray) = (step, is_astray || !is_applied);
        }
        Ok(())
    }

    /// Comes after each step.
    pub(crate) fn end_visit_if_due(&mut self) -> Result<()> {
        self.graph.nodes.reunite_orphans();
        let (Some(visit), step) = (&self.past.visit, self.graph.time.step()) else { return Ok(()) };
        if step >= visit.present.0 {
            return self.return_to_present();
        }
        if step == visit.goal && self.past.has_edits_at(step) {
            self.redo_changes()?;
        }
        if self.past.visit.as_ref().is_some_and(|visit| visit.branches) {
            self.forget_future();
        }
        Ok(())
    }

    fn keyframe(&mut self) -> Keyframe {
        // A snapshot holds the history, and those in the history must not.
        let past = std::mem::take(&mut self.past);
        let keyframe = Keyframe::of(self);
        self.past = past;
        keyframe
    }

    /// Restores the latest snapshot that is not after a step.
    fn rewind_to(&mut self, step: u64) -> Result<()> {
        let Some((from, keyframe)) = self.past.keyframe_before(step) else { return Ok(()) };
        self.put_back(&keyframe)?;
        self.past.visit.iter_mut().for_each(|visit| (visit.patched, visit.is_astray) = (from, false));
        Ok(())
    }

    fn put_back(&mut self, keyframe: &Keyframe) -> Result<()> {
        let (history, past, queue) =
            (self.history.take(), std::mem::take(&mut self.past), self.graph.events.take_queue());
        let (resources, focus) = (self.resources.clone(), self.input.focus);
        let restored = keyframe.restore(self);
        history.iter().flat_map(|it| &it.spared).for_each(|name| self.resources.copy_one(&resources, name));
        self.graph.events.set_queue(queue);
        (self.history, self.past, self.input.focus) = (history, past, focus);
        self.past.is_disturbed = false;
        restored
    }
}
