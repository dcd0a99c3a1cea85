//! The recent past of a run, which the world can go back into and play again.
//!
//! It is snapshots, with the steps between them run again. Whatever the application's code did between two steps is kept
//! as the snapshot that it left, so no handler or command runs twice. Input that nothing heard is kept as itself.

use std::collections::VecDeque;
use std::ops::RangeInclusive;
use std::sync::Arc;

use fourfold_messages::{Error, ErrorCode, NodeId, ResolvedInput, Result, require, setters};

use crate::snapshot::Keyframe;
use crate::{Input, Resource, World};

/// How much of its past a world keeps, for [`World::seek`].
#[derive(Clone, Debug, PartialEq, Eq)]
#[must_use]
pub struct History {
    steps: u64,
    interval: u64,
    snapshot_limit: usize,
    spared: Vec<&'static str>,
}

impl History {
    /// Reaches back at least this many steps.
    pub const fn new(steps: u64) -> Self {
        Self { steps, interval: 60, snapshot_limit: 1024, spared: Vec::new() }
    }

    setters! {
        /// Sets how many steps there are from one snapshot to the next, which is the most that a seek runs. The default is 60.
        interval: u64;
        /// Sets the most snapshots that are kept, beyond which it reaches less far back. The default is 1,024. Each step
        /// that follows a command, an edit or a handler of input takes one too.
        snapshot_limit: usize;
    }

    /// Has a resource stay as it is while the rest goes back, as suits options for how the scene is shown.
    pub fn sparing<T: Resource>(mut self) -> Self {
        self.spared.push(T::NAME);
        self
    }
}

/// How a step began.
#[derive(Clone)]
enum Outset {
    /// `is_news` if the steps before it would not have led to it.
    Whole { keyframe: Keyframe, is_news: bool },
    /// With the node that had the keyboard.
    Unheard(Arc<[(Option<NodeId>, ResolvedInput)]>),
}

/// A stay in the past.
#[derive(Clone)]
struct Visit {
    /// The step of the last outset.
    present: u64,
    /// The step that was last put back, and the one that was sought.
    restored: u64,
    goal: u64,
    /// Whether the future is to be forgotten on reaching that.
    branches: bool,
    /// What the user is holding now, while the world has what they held then.
    input: Input,
}

#[derive(Clone, Default)]
pub(crate) struct Past {
    /// By step. The first is whole.
    outsets: VecDeque<(u64, Outset)>,
    visit: Option<Box<Visit>>,
    /// Whether anything but steps and `unheard` has changed the world since it was kept or put back.
    pub(crate) disturbed: bool,
    unheard: Vec<(Option<NodeId>, ResolvedInput)>,
}

impl Past {
    fn wholes(&self) -> impl DoubleEndedIterator<Item = u64> {
        self.outsets.iter().filter(|(_, outset)| matches!(outset, Outset::Whole { .. })).map(|(step, _)| *step)
    }

    fn at(&self, step: u64) -> Option<Outset> {
        self.outsets.binary_search_by_key(&step, |(step, _)| *step).ok().map(|place| self.outsets[place].1.clone())
    }

    fn forget_from(&mut self, step: u64) {
        self.outsets.truncate(self.outsets.partition_point(|(at, _)| *at < step));
    }

    fn trim(&mut self, history: &History, now: u64) {
        let needed = self.wholes().take_while(|step| now - step >= history.steps).last();
        let allowed = self.wholes().nth_back(history.snapshot_limit - 1);
        let first = needed.max(allowed).unwrap_or(0);
        self.outsets.drain(..self.outsets.partition_point(|(step, _)| *step < first));
    }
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
            self.clear_history();
        }
        self.history = history;
        Ok(())
    }

    /// The steps that [`seek`](Self::seek) can reach. The last is the present.
    pub fn history(&self) -> RangeInclusive<u64> {
        let present = self.past.visit.as_ref().map_or(self.time.step, |visit| visit.present);
        self.past.outsets.front().map_or(present, |(step, _)| present.min(*step))..=present
    }

    /// Whether a seek has left the world behind the present. A system that seeks, or that acts outside the world, should
    /// not do so again then.
    pub fn is_in_past(&self) -> bool {
        self.past.visit.is_some()
    }

    /// Pauses, and goes to when a step of the [history](Self::set_history) began. It restores a snapshot at once, so
    /// what is left of a handler and of its event acts on the past, and then [catches up](Self::catch_up) from there.
    ///
    /// Unpaused, the world plays again what happened, and goes on from the present when it gets there. A change that is
    /// made on the way is undone at the next snapshot, unless [`forget_future`](Self::forget_future) is called. Handlers
    /// hear what the user does, while [`input`](Self::input) has what they did then. The keyboard's focus, the pause and
    /// the time scale do not go back.
    ///
    /// # Errors
    ///
    /// The history does not reach the step, or a step is under way.
    pub fn seek(&mut self, step: u64) -> Result<()> {
        self.check_seek(step)?;
        let present = *self.history().end();
        if !self.is_in_past() && step < present {
            self.keep_whole(true);
            let input = self.input.without_grab();
            self.past.visit = Some(Box::new(Visit { present, restored: present, goal: step, branches: false, input }));
        }
        if let Some(visit) = &mut self.past.visit {
            (visit.goal, visit.branches) = (step, false);
            let from = self.past.wholes().rfind(|from| *from <= step);
            from.map(|from| self.put_back(from)).transpose()?;
        }
        let controls = &mut self.controls;
        (controls.paused, controls.steps_wanted, controls.catch_up) = (true, 0, step - self.time.step);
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
    /// up, that happens when it arrives.
    pub fn forget_future(&mut self) {
        match &mut self.past.visit {
            Some(visit) if self.time.step < visit.goal => visit.branches = true,
            _ => self.end_visit(),
        }
    }

    fn end_visit(&mut self) {
        if let Some(visit) = self.past.visit.take() {
            self.past.forget_from(self.time.step);
            self.past.disturbed = true;
            self.take_up_input(visit.input);
        }
    }

    /// For a change that a seek could not undo.
    pub(crate) fn clear_history(&mut self) {
        self.end_visit();
        self.past = Past::default();
    }

    /// Also for a change that would be lost in the past, and not made again.
    pub(crate) fn return_to_present(&mut self) -> Result<()> {
        if self.is_in_past() {
            self.controls.catch_up = 0;
            self.put_back(*self.history().end())?;
        }
        Ok(())
    }

    /// Applies input from outside, and runs its handlers.
    pub(crate) fn take_input(&mut self, input: &ResolvedInput) -> Result<()> {
        let (calls, focus) = (self.events.calls, self.input.focus);
        match self.past.visit.take() {
            Some(mut visit) => {
                self.note_input_in(&mut visit.input, input);
                (self.past.visit, self.past.disturbed) = (Some(visit), true);
            }
            None => self.note_input(input),
        }
        self.conclude_call()?;
        // Each pointer move of a long pause would otherwise be kept.
        let is_crowded = self.past.unheard.len() >= 64;
        if self.events.calls != calls || is_crowded {
            self.past.disturbed = true;
        } else if self.history.is_some() && !self.is_in_past() {
            self.past.unheard.push((focus, input.clone()));
        }
        Ok(())
    }

    /// Comes last before each step.
    pub(crate) fn tend_history(&mut self) -> Result<()> {
        let (Some(history), step) = (&self.history, self.time.step) else { return Ok(()) };
        if let Some(visit) = &self.past.visit {
            return match self.past.at(step).filter(|_| visit.restored != step) {
                Some(Outset::Whole { is_news, .. }) if is_news || self.past.disturbed => self.put_back(step),
                Some(Outset::Unheard(inputs)) => self.keeping_focus(|world| {
                    inputs.iter().try_for_each(|(focus, input)| {
                        world.input.focus = *focus;
                        world.apply_input(input)
                    })
                }),
                _ => Ok(()),
            };
        }
        self.past.forget_from(step);
        if self.past.disturbed || self.past.outsets.is_empty() || step.is_multiple_of(history.interval) {
            self.keep_whole(self.past.disturbed || !self.past.unheard.is_empty());
            self.history.iter().for_each(|history| self.past.trim(history, step));
        } else if !self.past.unheard.is_empty() {
            let unheard = self.past.unheard.drain(..).collect();
            self.past.outsets.push_back((step, Outset::Unheard(unheard)));
        }
        Ok(())
    }

    /// Comes after each step.
    pub(crate) fn end_visit_if_due(&mut self) -> Result<()> {
        match self.past.visit.as_deref() {
            Some(&Visit { present, .. }) if self.time.step >= present => return self.put_back(present),
            Some(&Visit { branches: true, .. }) => self.forget_future(),
            _ => {}
        }
        Ok(())
    }

    fn keep_whole(&mut self, is_news: bool) {
        // A snapshot holds the history, and those in the history must not.
        let mut past = std::mem::take(&mut self.past);
        past.forget_from(self.time.step);
        past.outsets.push_back((self.time.step, Outset::Whole { keyframe: Keyframe::of(self), is_news }));
        past.unheard.clear();
        self.past = Past { disturbed: false, ..past };
    }

    fn put_back(&mut self, step: u64) -> Result<()> {
        let Some(Outset::Whole { keyframe, .. }) = self.past.at(step) else { return Ok(()) };
        let (history, past, queue) = (self.history.take(), std::mem::take(&mut self.past), self.events.take_queue());
        let resources = std::mem::take(&mut self.resources);
        self.keeping_focus(|world| keyframe.restore(world))?;
        history.iter().flat_map(|it| &it.spared).for_each(|name| self.resources.copy_one(&resources, name));
        self.events.set_queue(queue);
        (self.history, self.past) = (history, Past { disturbed: false, ..past });
        self.past.visit.iter_mut().for_each(|visit| visit.restored = step);
        if step == *self.history().end() {
            self.end_visit();
        }
        Ok(())
    }

    fn keeping_focus(&mut self, change: impl FnOnce(&mut Self) -> Result<()>) -> Result<()> {
        let focus = self.input.focus;
        change(self)?;
        self.input.focus = focus;
        Ok(())
    }
}
