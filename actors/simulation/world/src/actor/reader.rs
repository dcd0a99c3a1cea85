//! Looking at any step of a recording without the program that made it.

use std::collections::BTreeMap;
use std::fmt;

use fourfold_core::Result;

use super::player::{Player, Role};
use super::{Pacing, Settings, Simulation};
use crate::world::{Recording, World};

/// How far what a [`RecordingReader`] shows is known to be what happened.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Accuracy {
    /// It was stored whole, or has the hash that was recorded.
    Exact,
    /// Its bodies have the checksum that was recorded. Whatever else the program's own code changes is as it was stored at this step.
    Bodies {
        /// The latest step that was stored whole.
        stored: u64,
    },
    /// The step cannot be reached without the program's code, so an earlier one is shown.
    Earlier {
        /// The step that is shown.
        shown: u64,
    },
}

/// Gives the world at any step of a recording, with no systems or listeners. It runs the engine's own steps from the nearest stored
/// state, and checks them against the recording.
///
/// Components and resources that it does not know are kept as data, which [`World::node_data`] has.
pub struct RecordingReader {
    simulation: Simulation,
    /// From the first step of each stretch that it cannot reach, to the first after that.
    gaps: BTreeMap<u64, u64>,
}

impl RecordingReader {
    /// One that is at the start. The world gives the types and the solvers that it knows, and may be new.
    pub fn new(recording: Recording, types: &World) -> Result<Self> {
        let mut world = World::new();
        world.set_types(types.types());
        world.set_paused(true);
        let mut simulation = Simulation::new(world, Settings { pacing: Pacing::Unpaced, ..Settings::default() }, None);
        simulation.play(recording, Role::Reader)?;
        simulation.set_running(true).map(|()| Self { simulation, gaps: BTreeMap::new() })
    }

    fn player(&self) -> &Player {
        self.simulation.record_state.player().expect("it was given a recording")
    }

    /// The recording.
    pub fn recording(&self) -> &Recording {
        &self.player().recording
    }

    /// The world where it has got to.
    pub fn world(&self) -> &World {
        &self.simulation.world
    }

    /// The world as the recording began, before any input or edit.
    pub fn start(&self) -> &World {
        self.player().start_world().expect("it has started")
    }

    /// In words, the program's code that it has met so far and lacks, such as `the system "control"`.
    pub fn omissions(&self) -> impl Iterator<Item = &str> {
        self.player().omitted.iter().map(String::as_str)
    }

    /// Goes to the moment when so many of the recording's steps had run, or as near as it can. The last has whatever followed it.
    ///
    /// # Errors
    ///
    /// The recording has fewer steps, or cannot be read.
    pub fn seek(&mut self, step: u64) -> Result<Accuracy> {
        let gap = self.gaps.range(..=step).next_back().filter(|&(_, &end)| step < end).map(|(&start, _)| start);
        let first = match gap {
            Some(first) => first,
            None => match self.go_to(step)? {
                Some(accuracy) => return Ok(accuracy),
                None => self.find_gap(step)?,
            },
        };
        self.go_to(first - 1).map(|_| Accuracy::Earlier { shown: first - 1 })
    }

    /// It gives nothing if that is not where the recorded run was.
    fn go_to(&mut self, step: u64) -> Result<Option<Accuracy>> {
        self.simulation.seek(step)??;
        self.simulation.take_owed_steps()?;
        self.simulation.world.graph.warnings.clear();
        let (recorded, stored) = (self.recording().digests(step), self.recording().snapshot_before(step).0);
        Ok(match recorded {
            Some(recorded) if stored < step && recorded.hash != self.world().state_hash() => {
                (recorded.checksum == self.world().checksum()).then_some(Accuracy::Bodies { stored })
            }
            _ => Some(Accuracy::Exact),
        })
    }

    /// Returns the first step of the stretch that has a step which it cannot reach.
    fn find_gap(&mut self, step: u64) -> Result<u64> {
        let mut first = self.recording().snapshot_before(step).0 + 1;
        while first < step && self.go_to(first)?.is_some() {
            first += 1;
        }
        self.gaps.insert(first, self.recording().snapshot_after(step).map_or(u64::MAX, |(next, _)| next));
        Ok(first)
    }
}

impl fmt::Debug for RecordingReader {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("RecordingReader").field("step", &self.player().position).finish_non_exhaustive()
    }
}
