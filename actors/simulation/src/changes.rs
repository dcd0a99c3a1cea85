//! Finding out what the application changes between two steps, at a cost that follows the change.
//!
//! Each part of the state logs the keys that are written while its log is open. A [`Patch`] is the values that those keys
//! were left with. A history keeps patches, and a recorder asks whether a call changed anything at all.

mod footprint;
mod log;
mod table;

pub(crate) use footprint::Footprint;
pub(crate) use log::{ChangeLog, LogKey, mix};
pub(crate) use table::{HashTable, SortedTable};

use crate::World;
use crate::digest::Digest;

type Write = Box<dyn Fn(&mut World, Fit) + Send + Sync>;

/// How a world that is being patched compares with the one that the patch was taken from.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Fit {
    /// It has the same nodes, components and bodies.
    Exact,
    /// It has others. Only values are written, and only where they already are.
    Loose,
}

/// What was changed between two steps.
#[derive(Default)]
pub(crate) struct Patch {
    writes: Vec<Write>,
    /// The world's [structure](World::structure) before the change and after it.
    structure: [u64; 2],
    /// Whether nothing changed but the keys, the buttons and the pointer.
    pub(crate) is_input_alone: bool,
    pub(crate) footprint: Footprint,
}

impl Patch {
    /// The caller adds to the footprint whatever `write` holds on the heap.
    pub(crate) fn add(&mut self, write: impl Fn(&mut World, Fit) + Send + Sync + 'static) {
        self.footprint.add_bytes(size_of_val(&write) + size_of::<Write>());
        self.writes.push(Box::new(write));
    }

    pub(crate) fn is_empty(&self) -> bool {
        self.writes.is_empty()
    }
}

/// The state of a world as far as it takes to tell whether a call changed it.
#[derive(Clone, Copy, PartialEq)]
pub(crate) struct Revision {
    writes: u64,
    settings: u64,
    systems: (u64, usize, usize),
    input: u64,
}

impl Revision {
    pub(crate) fn differs_beyond_input(self, other: Self) -> bool {
        self != Self { input: self.input, ..other }
    }
}

/// What the logs were opened on.
#[derive(Clone, Copy)]
pub(crate) struct Baseline {
    revision: Revision,
    structure: u64,
}

/// The state of a world's logs. It is no part of a snapshot.
#[derive(Default)]
pub(crate) struct Changes {
    /// `None` while the logs are closed.
    pub(crate) baseline: Option<Baseline>,
    /// Counts the changes that no log follows, such as a restore.
    pub(crate) unlogged: u64,
    /// Counts the times that the world has gone into its past.
    pub(crate) departures: u64,
    /// Counts the systems and closures that have been added, but for those on transient nodes.
    pub(crate) code_added: u64,
}

impl World {
    /// Opens the logs, unless they are open.
    pub(crate) fn log_changes(&mut self) {
        if self.changes.baseline.is_none() {
            self.set_logging(true);
            self.changes.baseline = Some(Baseline { revision: self.revision(), structure: self.structure() });
        }
    }

    pub(crate) fn close_logs(&mut self) {
        if self.changes.baseline.take().is_some() {
            self.set_logging(false);
        }
    }

    fn set_logging(&mut self, is_open: bool) {
        self.nodes.set_logging(is_open);
        self.stores.set_logging(is_open);
        self.labels.of_node.log.reset(is_open);
        self.resources.set_logging(is_open);
        self.events.listeners.set_logging(is_open);
        self.animation.set_logging(is_open);
        self.physics.set_logging(is_open);
    }

    /// For a change that no patch can hold.
    pub(crate) fn note_unlogged_change(&mut self) {
        self.changes.unlogged += 1;
        self.past.is_disturbed = true;
    }

    /// It follows the world only while the logs are open.
    pub(crate) fn revision(&self) -> Revision {
        let writes = [
            self.changes.unlogged,
            self.nodes.slots.log.writes(),
            self.stores.writes(),
            self.labels.of_node.log.writes(),
            self.resources.writes(),
            self.events.listeners.writes(),
            self.animation.writes(),
            self.physics.writes(),
        ];
        let (input, (next_system, systems)) = (self.input.persistent(), self.schedule.revision());
        Revision {
            writes: writes.into_iter().fold(0, mix),
            settings: Digest::of(&(&self.presentation, &self.random, &self.labels.layer_names)),
            systems: (next_system, systems, self.after_step.len()),
            input: Digest::of(&(&input, &input.pointing)),
        }
    }

    /// A digest of how its nodes, components and bodies came and went.
    fn structure(&self) -> u64 {
        [self.nodes.structure, self.stores.structure(), self.physics.structure()].into_iter().fold(0, mix)
    }

    /// Closes the logs, and gives what has changed since they were opened, if they have followed all of it.
    pub(crate) fn take_patch(&mut self) -> Option<Patch> {
        let patch = self.changes.baseline.filter(|_| self.physics.is_fully_logged()).map(|it| self.patch_from(it));
        self.close_logs();
        patch
    }

    fn patch_from(&mut self, Baseline { revision: before, structure }: Baseline) -> Patch {
        let after = self.revision();
        let is_input_alone = !after.differs_beyond_input(before);
        let mut patch = Patch { structure: [structure, self.structure()], is_input_alone, ..Patch::default() };
        self.nodes.add_changes(&mut patch);
        self.stores.add_changes(&mut patch);
        self.labels.add_changes(&mut patch);
        self.resources.add_changes(&mut patch);
        self.events.listeners.add_changes(&mut patch);
        self.animation.add_changes(&mut patch);
        self.physics.add_changes(&mut patch);
        if after.settings != before.settings {
            let (presentation, random) = (self.presentation.clone(), self.random.clone());
            let layers = self.labels.layer_names.clone();
            patch.footprint.add_held(&(&presentation, &layers));
            patch.add(move |world, _| {
                world.presentation.assume(&presentation);
                (world.random, world.labels.layer_names) = (random.clone(), layers.clone());
            });
        }
        if after.systems != before.systems {
            let (schedule, waiting) = (self.schedule.clone(), self.after_step.clone());
            patch.add(move |world, _| (world.schedule, world.after_step) = (schedule.clone(), waiting.clone()));
        }
        if after.input != before.input {
            let input = self.input.persistent();
            patch.footprint.add_held(&(&input, &input.pointing));
            patch.add(move |world, _| {
                let focus = std::mem::replace(&mut world.input, input.clone()).focus;
                world.input.focus = focus;
            });
        }
        patch.writes.shrink_to_fit();
        patch.footprint.finish();
        patch
    }

    /// Makes a change again, unless it adds or removes things and the world does not have those that it had then.
    pub(crate) fn apply_patch(&mut self, patch: &Patch) -> bool {
        let [before, after] = patch.structure;
        let fit = if self.structure() == before { Fit::Exact } else { Fit::Loose };
        let write = |world: &mut Self| patch.writes.iter().for_each(|write| write(world, fit));
        match (before == after, fit) {
            (true, _) => write(self),
            (false, Fit::Exact) => self.keeping_transients(write),
            (false, Fit::Loose) => return false,
        }
        self.guides.outdated = true;
        self.animation.unsettle();
        true
    }
}
