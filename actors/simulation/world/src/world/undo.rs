//! Undo and redo. A group holds the values that an edit changed, from before and after it. Undoing sets those alone, so the simulation
//! does not go back.

mod change;

use std::collections::VecDeque;

use fourfold_core::{Error, ErrorCode, Result, SlotSet};

use super::World;
use change::Change;

/// The oldest groups beyond this many are forgotten.
const GROUP_LIMIT: usize = 256;

struct Group {
    name: String,
    changes: Vec<Change>,
}

/// It is no part of the state.
#[derive(Default)]
pub(crate) struct UndoStack {
    done: VecDeque<Group>,
    undone: Vec<Group>,
    is_open: bool,
    /// Whether work that follows a step is running. A replay or a history runs that again, when the groups are not as they were.
    pub(crate) is_after_step: bool,
    /// Whether the latest group may be added to.
    is_amendable: bool,
}

impl UndoStack {
    /// For when the state has been replaced.
    pub(crate) fn clear(&mut self) {
        *self = Self { is_open: self.is_open, is_after_step: self.is_after_step, ..Self::default() };
    }
}

fn slots_of<'a>(groups: impl Iterator<Item = &'a Group>) -> SlotSet {
    let mut slots = SlotSet::default();
    groups
        .flat_map(|group| &group.changes)
        .flat_map(Change::spawned_or_despawned)
        .for_each(|node| slots.insert(node.slot()));
    slots
}

impl World {
    /// Makes an edit that [`undo`](Self::undo) can take back, as a group with a name such as "Move". If it fails, it is taken back at
    /// once. One that changes nothing makes no group, and one within another is part of that.
    ///
    /// It covers nodes with their labels, transforms, components and listeners, and resources, the environment and the settings of physics.
    /// It does not cover velocities or other running state. It takes time in proportion to the nodes of the world.
    ///
    /// # Errors
    ///
    /// The edit fails. Or a step or its `after_step` work is under way, the world is in its past, or it is playing a recording.
    pub fn undoable<R>(&mut self, name: &str, edit: impl FnOnce(&mut World) -> Result<R>) -> Result<R> {
        self.undo_stack.is_amendable &= self.undo_stack.is_open;
        self.amend_undoable(name, edit)
    }

    /// As [`undoable`](Self::undoable), but it joins the latest group if that has the same name. A drag is then undone all at once.
    pub fn amend_undoable<R>(&mut self, name: &str, edit: impl FnOnce(&mut World) -> Result<R>) -> Result<R> {
        if self.undo_stack.is_open {
            return edit(self);
        }
        self.check_undoable("make an edit that can be undone")?;
        self.log_changes();
        let (before, unlogged) = (self.copy_for_undo(), self.changes.unlogged);
        self.undo_stack.is_open = true;
        let outcome = edit(self);
        self.undo_stack.is_open = false;
        if self.changes.unlogged != unlogged {
            self.undo_stack.clear();
            return outcome;
        }
        let Some(change) = Change::between(&before, self) else { return outcome };
        let group = Group { name: name.into(), changes: vec![change] };
        self.graph.nodes.reserve(&slots_of([&group].into_iter()));
        let mut forgotten = Vec::new();
        if outcome.is_err() {
            group.changes.iter().for_each(|change| change.apply(self, false));
            forgotten.push(group);
        } else {
            let UndoStack { done, undone, is_amendable, .. } = &mut self.undo_stack;
            match done.back_mut().filter(|latest| *is_amendable && latest.name == name) {
                Some(latest) => latest.changes.extend(group.changes),
                None => done.push_back(group),
            }
            *is_amendable = true;
            forgotten.extend(undone.drain(..).chain(done.drain(..done.len().saturating_sub(GROUP_LIMIT))));
        }
        self.forget_groups(&forgotten);
        outcome
    }

    fn check_undoable(&self, verb: &str) -> Result<()> {
        self.check_between_steps(verb)?;
        self.graph.nodes.transient.note_use();
        let why = match () {
            () if self.undo_stack.is_after_step => {
                "the work of `after_step` runs. Use a handler of input, a command or an edit"
            }
            () if self.is_replaying() => "a recording is playing",
            () if self.is_in_past() => "the world is in its past",
            () if self.undo_stack.is_open => "an edit is under way",
            () => return Ok(()),
        };
        Err(Error::new(ErrorCode::InvalidApplicationState, format!("cannot {verb} while {why}")))
    }

    /// Frees the slots that only they could have brought a node back to.
    fn forget_groups(&mut self, groups: &[Group]) {
        let mut slots = slots_of(groups.iter());
        if !slots.is_empty() {
            slots.subtract(&slots_of(self.undo_stack.done.iter().chain(&self.undo_stack.undone)));
            self.graph.nodes.reserved_among(slots).for_each(|slot| self.graph.nodes.unreserve(slot));
        }
    }

    /// Takes back the latest group, and returns whether there was one. A node that comes back has its own id, and its place among its
    /// siblings. What can no longer be set, as on a node that a system has despawned, is passed over with a warning.
    ///
    /// The world keeps 256 groups, and forgets them when a scene is opened, a snapshot is restored or its future is forgotten.
    pub fn undo(&mut self) -> Result<bool> {
        self.check_undoable("undo")?;
        let Some(group) = self.undo_stack.done.pop_back() else { return Ok(false) };
        group.changes.iter().rev().for_each(|change| change.apply(self, false));
        self.undo_stack.undone.push(group);
        self.undo_stack.is_amendable = false;
        self.deliver_events().map(|()| true)
    }

    /// Makes the group that was last undone again, and returns whether there was one.
    pub fn redo(&mut self) -> Result<bool> {
        self.check_undoable("redo")?;
        let Some(group) = self.undo_stack.undone.pop() else { return Ok(false) };
        group.changes.iter().for_each(|change| change.apply(self, true));
        self.undo_stack.done.push_back(group);
        self.deliver_events().map(|()| true)
    }

    /// The names of the groups that can be undone, the latest first.
    pub fn undo_names(&self) -> impl Iterator<Item = &str> {
        self.graph.nodes.transient.note_use();
        self.undo_stack.done.iter().rev().map(|group| &*group.name)
    }

    /// The names of those that can be redone, the next first.
    pub fn redo_names(&self) -> impl Iterator<Item = &str> {
        self.graph.nodes.transient.note_use();
        self.undo_stack.undone.iter().rev().map(|group| &*group.name)
    }
}
