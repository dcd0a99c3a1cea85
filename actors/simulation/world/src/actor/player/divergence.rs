//! Finding the node and the field in which a replay has left its recording.

use fourfold_core::Result;

use super::{Player, Role};
use crate::actor::record_state::RecordState;
use crate::actor::{Pacing, Settings, Simulation};
use crate::world::{Code, Pairing, World};

impl Player {
    /// A recording has only a hash for most steps. So a copy of the world runs on to the next snapshot, and is compared with that.
    pub(super) fn first_difference(&mut self, world: &World) -> Option<String> {
        let (step, bookmark) = self.recording.snapshot_after(self.position)?;
        let recorded = self.load_snapshot(bookmark, world, Code::Keep).ok()?.snapshot;
        let probe = self.probe(world, step).ok()?;
        let mut differences = recorded.world().differences(probe.world(), Pairing::Ids);
        let first = differences.next()?;
        let at = match step == self.position {
            true => String::new(),
            false => format!(" at step {step}, which is the next that was stored whole,"),
        };
        Some(format!("Between the recording and the replay{at} {first}"))
    }

    fn probe(&self, world: &World, goal: u64) -> Result<Simulation> {
        let mut copy = World::new();
        copy.set_types(world.types());
        copy.restore(&world.snapshot()?)?;
        (copy.after_step, copy.controls) = (world.after_step.clone(), self.controls);
        copy.controls.exit = false;
        let mut player = Self::new(self.recording.clone(), &copy, Role::Probe)?;
        (player.cursor, player.opening) = (self.recording.cursor(self.cursor.bookmark()), None);
        (player.position, player.goal) = (self.position, goal);
        let settings =
            Settings { fixed_delta: world.time().fixed_step(), pacing: Pacing::Unpaced, ..Settings::default() };
        let mut probe = Simulation::new(copy, settings, None);
        (probe.record_state, probe.running) = (RecordState::Playing(Box::new(player)), Some(true));
        probe.world.controls.steps_wanted = 0;
        probe.take_owed_steps().map(|()| probe)
    }
}
