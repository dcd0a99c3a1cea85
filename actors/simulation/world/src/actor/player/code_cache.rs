//! The code that a replay has had, and that a branch of the recorded run's history may bring back.

use std::collections::BTreeMap;

use fourfold_graph::{Listener, ListenerId};

use crate::world::{Deferred, Schedule, World};

#[derive(Default)]
pub(super) struct CodeCache {
    /// Each closure, with the step at which it was first seen to have gone.
    closures: BTreeMap<ListenerId, (Listener, Option<u64>)>,
    /// One system of each name.
    systems: Schedule,
    /// The work that waited as each step began.
    waiting: BTreeMap<u64, Vec<Deferred>>,
    code_added: Option<u64>,
}

impl CodeCache {
    /// Comes before and after the causes of each step.
    pub(super) fn take_note(&mut self, world: &World) {
        let (step, first) = (world.graph.time.step(), world.history_start());
        if first > step && self.code_added.is_some() {
            return;
        }
        if self.code_added.replace(world.changes.code_added) != Some(world.changes.code_added) {
            self.systems.fill_from(&world.schedule);
            self.closures.retain(|_, (_, gone)| *gone.get_or_insert(step) >= first);
            self.closures
                .extend(world.graph.events.listeners.closures().map(|(id, closure)| (id, (closure.clone(), None))));
        }
        if !world.after_step.is_empty() {
            self.waiting.insert(step, world.after_step.clone());
        }
        while self.waiting.first_key_value().is_some_and(|(&at, _)| at < first) {
            self.waiting.pop_first();
        }
    }

    /// Adds to a program what it lacks.
    pub(super) fn complete(&self, program: &mut World) {
        program.schedule.fill_from(&self.systems);
        self.closures.values().for_each(|(closure, _)| program.graph.events.listeners.put_if_absent(closure));
    }

    /// Has the world wait for as much work as a state that it has just taken up did.
    pub(super) fn restore_waiting(&self, world: &mut World, count: usize) {
        match self.waiting.get(&world.graph.time.step()).filter(|work| work.len() == count) {
            Some(work) => world.after_step.clone_from(work),
            None => world.after_step.truncate(count),
        }
    }
}
