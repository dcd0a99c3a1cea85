//! Finding out what the application changes between two steps, at a cost that follows the change.
//!
//! Each part of the state logs the keys that are written while its log is open. A [`Patch`] is the values that those keys
//! were left with. A history keeps patches, and a recorder asks whether a call changed anything at all.

use fourfold_graph::{Digest, Fit, Footprint, Patch, mix};

use super::World;
use crate::cameras;

/// What was changed between two steps.
pub(crate) struct WorldPatch {
    pub(crate) writes: Patch<World>,
    /// The world's [structure](World::structure) before the change and after it.
    structure: [u64; 2],
    /// Whether nothing changed but the keys, the buttons and the pointer.
    pub(crate) is_input_alone: bool,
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
        self.graph.set_logging(is_open);
        self.resources.set_logging(is_open);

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
            self.graph.writes(),
            self.resources.writes(),
            self.animation.writes(),
            self.physics.writes(),
        ];
        let (input, (next_system, systems)) = (self.input.persistent(), self.schedule.revision());
        Revision {
            writes: writes.into_iter().fold(0, mix),
            settings: Digest::of(&(&self.presentation, &self.graph.random, &self.graph.labels.layer_names)),
            systems: (next_system, systems, self.after_step.len()),
            input: Digest::of(&(&input, &input.pointing)),
        }
    }

    /// A digest of how its nodes, components and bodies came and went.
    fn structure(&self) -> u64 {
        mix(self.graph.structure(), self.physics.structure())
    }

    /// Closes the logs, and gives what has changed since they were opened, if they have followed all of it.
    pub(crate) fn take_patch(&mut self) -> Option<WorldPatch> {
        let patch = self.changes.baseline.filter(|_| self.physics.is_fully_logged()).map(|it| self.patch_from(it));
        self.close_logs();
        patch
    }

    fn patch_from(&mut self, Baseline { revision: before, structure }: Baseline) -> WorldPatch {
        let after = self.revision();
        let is_input_alone = !after.differs_beyond_input(before);
        let mut patch = Patch::<Self>::default();
        patch.add_part(|world| &mut world.graph, |patch| self.graph.add_changes(patch));
        self.resources.add_changes(&mut patch);
        patch.add_part(|world| &mut world.animation, |patch| self.animation.add_changes(patch));
        if self.physics.writes() > 0 {
            patch.add_part(|world| &mut world.physics, |patch| self.physics.add_changes(patch));
            patch.add(|world, _| world.physics.redraw_softs(&mut world.graph));
        }
        if after.settings != before.settings {
            let (presentation, random) = (self.presentation.clone(), self.graph.random.clone());
            let layers = self.graph.labels.layer_names.clone();
            patch.footprint.add_held(&(&presentation, &layers));
            patch.add(move |world, _| {
                world.presentation.restore_from(&presentation);
                (world.graph.random, world.graph.labels.layer_names) = (random.clone(), layers.clone());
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
        patch.finish();
        WorldPatch { writes: patch, structure: [structure, self.structure()], is_input_alone }
    }

    /// Makes a change again, unless it adds or removes things and the world does not have those that it had then.
    pub(crate) fn apply_patch(&mut self, patch: &WorldPatch) -> bool {
        let [before, after] = patch.structure;
        let fit = if self.structure() == before { Fit::Exact } else { Fit::Loose };
        let write = |world: &mut Self| patch.writes.apply(world, fit);
        let looks = cameras::looks(&self.graph);
        match (before == after, fit) {
            (true, _) => write(self),
            (false, Fit::Exact) => self.keeping_transients(write),
            (false, Fit::Loose) => return false,
        }
        self.rigs.follow_looks(&self.graph, &looks);
        self.debug_lines.outdated = true;
        self.animation.unsettle();
        true
    }

    /// About how much memory a copy of it keeps alive.
    pub(crate) fn footprint(&self) -> Footprint {
        let mut footprint = Footprint::default();
        footprint.add_bytes(size_of::<Self>());
        footprint.add_held(&self.presentation);
        self.graph.add_footprint(&mut footprint);
        self.resources.add_footprint(&mut footprint);
        self.physics.add_footprint(&mut footprint);
        footprint.finish();
        footprint
    }
}
