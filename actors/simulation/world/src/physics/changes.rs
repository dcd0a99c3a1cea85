//! What is done to the solvers between two steps. Their state is opaque, so the calls are kept, and made again.

use std::sync::Arc;

use fourfold_graph::{Fit, Footprint, Patch, SceneGraph};
use fourfold_solver::{SoftBody, Solver};

use super::spaces::Space;
use super::{Physics, SpaceId};

/// Past this many bytes of calls, as in a long pause, a snapshot is the cheaper way to keep what they did.
const CALL_BYTES_LIMIT: usize = 8 << 20;

type Call = (SpaceId, Arc<dyn Fn(&mut Space) + Send + Sync>);

/// The calls that the solvers have had while the log was open.
#[derive(Default)]
pub(super) struct SolverLog {
    is_open: bool,
    calls: Vec<Call>,
    bytes: usize,
    writes: u64,
    is_incomplete: bool,
}

impl SolverLog {
    /// For a change that no list of calls can hold.
    pub(super) fn give_up(&mut self) {
        (self.is_incomplete, self.calls) = (self.is_open, Vec::new());
        self.writes += 1;
    }

    #[cold]
    fn add(&mut self, space: SpaceId, call: impl Fn(&mut Space) + Send + Sync + 'static) {
        self.bytes += size_of_val(&call) + size_of::<Call>() + 32;
        if self.is_incomplete || self.bytes > CALL_BYTES_LIMIT {
            return self.give_up();
        }
        self.calls.push((space, Arc::new(call)));
        self.writes += 1;
    }

    /// Counts what the latest call holds on the heap.
    pub(super) fn add_bytes(&mut self, bytes: usize) {
        self.bytes += if self.is_open { bytes } else { 0 };
    }
}

impl Physics {
    /// Every change to a space but its step comes through here. A space is there for as long as anything is linked to it.
    #[inline]
    pub(super) fn change_space<R>(
        &mut self,
        id: SpaceId,
        change: impl Fn(&mut Space) -> R + Send + Sync + 'static,
    ) -> R {
        let outcome = change(self.spaces.get_mut(&id).expect("a link's space exists"));
        if self.log.is_open {
            self.log.add(id, move |space| _ = change(space));
        }
        outcome
    }

    #[inline]
    pub(super) fn tell<R>(&mut self, id: SpaceId, call: impl Fn(&mut dyn Solver) -> R + Send + Sync + 'static) -> R {
        self.change_space(id, move |space| call(space.solver_mut()))
    }

    pub(crate) fn set_logging(&mut self, is_open: bool) {
        self.log = SolverLog { is_open, ..SolverLog::default() };
        let links = &mut self.links;
        let logs = [&mut links.bodies.log, &mut links.colliders.log, &mut links.joints.log, &mut links.softs.log];
        logs.into_iter().chain([&mut links.fields.log]).for_each(|log| log.reset(is_open));
    }

    pub(crate) fn is_fully_logged(&self) -> bool {
        !self.log.is_incomplete
    }

    pub(crate) fn writes(&self) -> u64 {
        let links = &self.links;
        let logs = [&links.bodies.log, &links.colliders.log, &links.joints.log, &links.softs.log, &links.fields.log];
        logs.into_iter().map(|log| log.writes()).sum::<u64>() + self.log.writes
    }

    pub(crate) fn structure(&self) -> u64 {
        let links = &self.links;
        let tables = [links.bodies.structure, links.colliders.structure, links.joints.structure, links.softs.structure];
        tables.into_iter().fold(links.fields.structure, fourfold_graph::mix)
    }

    pub(crate) fn add_changes(&self, patch: &mut Patch<Self>) {
        let links = &self.links;
        links.bodies.add_changes(patch, |physics| &mut physics.links.bodies);
        links.colliders.add_changes(patch, |physics| &mut physics.links.colliders);
        links.joints.add_changes(patch, |physics| &mut physics.links.joints);
        links.softs.add_changes(patch, |physics| &mut physics.links.softs);
        links.fields.add_changes(patch, |physics| &mut physics.links.fields);
        let (calls, next_serial) = (self.log.calls.clone(), links.next_serial);
        let pending = (links.retired_fields.clone(), links.lapsed_joints.clone(), links.removed.clone());
        patch.footprint.add_bytes(self.log.bytes);
        patch.footprint.add_held(&pending);
        patch.add(move |Self { spaces, links, .. }, fit| {
            calls.iter().for_each(|(id, call)| spaces.get_mut(id).into_iter().for_each(|space| call(space)));
            if fit == Fit::Exact {
                links.next_serial = next_serial;
                (links.retired_fields, links.lapsed_joints, links.removed) = pending.clone();
            }
        });
    }

    /// Has the soft bodies drawn again, after a patch may have moved their particles.
    pub(crate) fn redraw_softs(&self, graph: &mut SceneGraph) {
        self.links.softs.keys().for_each(|node| graph.stores.mark_unpublished::<SoftBody>(node.slot()));
    }

    pub(crate) fn add_footprint(&self, footprint: &mut Footprint) {
        self.spaces.values().for_each(|space| space.add_footprint(footprint));
        self.links.bodies.add_footprint(footprint, 0);
        self.links.colliders.add_footprint(footprint, 0);
        self.links.joints.add_footprint(footprint, 0);
    }
}
