//! Snapshots of a whole world, and going back to one.

use std::fmt;
use std::sync::Arc;

use fourfold_core::{Error, ErrorCode, Result, WarningCode, require};
use fourfold_graph::Time;

use super::{Deferred, World};
use crate::cameras;

/// A world as it was between two steps: its nodes and the ids to come, its components, resources, animation, physics,
/// input and random state, its history, and its systems, listeners, stage and plugins. Clones share it.
///
/// It leaves out what only chooses when steps run or what is seen: the pause, the time scale, debug drawing, views and
/// subscriptions, and all that is [transient](crate::Transient). State that a closure has captured is not the world's, and is left out too.
#[derive(Clone)]
pub struct Snapshot {
    pub(crate) world: Arc<World>,
    /// Why it is not exactly what was saved, if it is not.
    pub(crate) flaw: Option<String>,
    pub(crate) saved_hash: Option<u64>,
}

impl Snapshot {
    /// The world's time when it was taken.
    pub fn time(&self) -> Time {
        self.world.graph.time
    }

    /// The world's [`state_hash`](World::state_hash) when it was taken, even if it has been read by another program.
    pub fn state_hash(&self) -> u64 {
        self.saved_hash.unwrap_or_else(|| self.world.state_hash())
    }

    /// The world as it was, to read.
    pub fn world(&self) -> &World {
        &self.world
    }
}

impl fmt::Debug for Snapshot {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Snapshot").field(&self.world).finish()
    }
}

/// A snapshot, with the work that was waiting for the next step.
#[derive(Clone)]
pub(crate) struct Keyframe(pub(crate) Snapshot, pub(crate) Vec<Deferred>);

impl Keyframe {
    pub(crate) fn of(world: &World) -> Self {
        Self(Snapshot { world: Arc::new(world.copy()), flaw: None, saved_hash: None }, world.after_step.clone())
    }

    pub(crate) fn restore(&self, world: &mut World) -> Result<()> {
        world.restore_state(&self.0).map(|()| world.after_step.clone_from(&self.1))
    }
}

impl World {
    /// Copies the whole state. Meshes, textures, clips and shapes are shared and not copied.
    ///
    /// # Errors
    ///
    /// A step is under way. A system can call this by way of [`after_step`](Self::after_step).
    pub fn snapshot(&self) -> Result<Snapshot> {
        self.check_between_steps("take a snapshot")?;
        Ok(Snapshot { world: Arc::new(self.copy()), flaw: None, saved_hash: None })
    }

    pub(crate) fn copy(&self) -> Self {
        let mut copy = Self { registry: self.registry.clone(), ..Self::new() };
        copy.hooks.is_muted = true;
        copy.restore_from(self);
        copy.drop_transients();
        copy
    }

    /// Goes back, or forward, to a snapshot. With the same inputs, the same steps then follow as did before.
    ///
    /// Ids go back too, so one that was handed out after the snapshot was taken may be handed out again. A transient node
    /// whose parent the snapshot lacks is despawned. In a handler of input, or [after a step](Self::after_step), keys and
    /// buttons stay as the user holds them.
    ///
    /// # Errors
    ///
    /// A step is under way, or the snapshot's steps were of another length than this runtime's.
    pub fn restore(&mut self, snapshot: &Snapshot) -> Result<()> {
        let held = self.keeps_held_keys.then(|| self.present_input().clone());
        self.restore_state(snapshot)?;
        if let Some(held) = held {
            self.input.take_up_switches(&mut self.graph, &mut self.physics, held);
        }
        self.undo_stack.clear();
        if !self.is_in_past() {
            self.despawn_orphans();
        }
        Ok(())
    }

    /// Runs code that answers to the user, who will not press or release again what a restore would bring back.
    pub(crate) fn keeping_held_keys<R>(&mut self, call: impl FnOnce(&mut Self) -> R) -> R {
        let outer = std::mem::replace(&mut self.keeps_held_keys, true);
        let outcome = call(self);
        self.keeps_held_keys = outer;
        outcome
    }

    /// For a seek, which may come back to the parents that it takes from transient nodes.
    fn restore_state(&mut self, snapshot: &Snapshot) -> Result<()> {
        self.check_between_steps("restore a snapshot")?;
        let (ours, theirs) = (self.graph.time.fixed_step(), snapshot.world.graph.time);
        require!(
            !self.adopted || theirs.step() == 0 || theirs.fixed_step() == ours,
            "the snapshot's steps last {} s, and this runtime's last {ours} s",
            theirs.fixed_step()
        );
        let slots = self.graph.nodes.slots.len();
        let looks = cameras::looks(&self.graph);
        self.keeping_transients(|world| world.restore_from(&snapshot.world));
        self.rigs.follow_looks(&self.graph, &looks);
        self.graph.nodes.republish(slots);
        self.physics.own_solvers();
        self.debug_lines.outdated = true;
        self.note_unlogged_change();
        if self.adopted {
            self.graph.set_fixed_step(ours);
        }
        snapshot.flaw.iter().for_each(|flaw| self.graph.warn(WarningCode::NotReplayable, None, flaw));
        Ok(())
    }

    /// Calls `work` once the present step is over, or if none is under way the next. It may take or restore a snapshot,
    /// and is not itself part of one. An error or a panic in it ends the run.
    pub fn after_step(&mut self, work: impl Fn(&mut World) -> Result<()> + Send + Sync + 'static) {
        self.after_step.push(Arc::new(work));
        self.changes.code_added += 1;
    }

    pub(crate) fn check_between_steps(&self, verb: &str) -> Result<()> {
        if self.stepping {
            let message = format!("cannot {verb} in the middle of a step. Use `after_step`");
            return Err(Error::new(ErrorCode::InvalidApplicationState, message));
        }
        Ok(())
    }

    /// Takes on another world's state. It names every field, so that a new one must be put on one side or the other.
    pub(crate) fn restore_from(&mut self, other: &Self) {
        let Self {
            graph,
            presentation,
            stage,
            plugins,
            resources,
            schedule,
            physics,
            animation,
            input,
            unknown_fields,
            past,
            history,
            recorded_history: _,
            changes: _,
            registry: _,
            frame_systems: _,
            input_systems: _,
            isolated: _,
            undo_stack: _,
            selection: _,
            diagnostics: _,
            program_data: _,
            stage_queue: _,
            controls: _,
            picking: _,
            rigs: _,
            no_subsystem: _,
            hooks: _,
            debug_lines: _,
            scratch: _,
            workers: _,
            after_step: _,
            adopted: _,
            stepping: _,
            keeps_held_keys: _,
        } = other;
        self.close_logs();
        self.hooks.clear();
        self.graph.restore_from(graph);
        (self.stage, self.plugins, self.resources) = (stage.share(), plugins.share(), resources.clone());
        (self.schedule, self.input, self.unknown_fields) = (schedule.clone(), input.clone(), unknown_fields.clone());
        (self.history, self.past) = (history.clone(), past.clone());
        self.presentation.restore_from(presentation);
        self.physics.restore_from(physics);
        self.animation.restore_from(animation);
        self.learn_types(other);
    }
}
