//! Systems, and the order in which a step runs them.

use std::hash::Hash;
use std::sync::Arc;

use fourfold_core::{Error, ErrorCode, Result};
use serde::{Deserialize, Serialize};

use super::World;

/// Where in a step a system runs: lowest first, and ties in the order in which they were added. The runtime's own
/// work at a priority comes before the application's.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Priority(pub i32);

impl Priority {
    /// For reading input.
    pub const INPUT: Self = Self(100);
    /// For the application's logic, before anything has moved.
    pub const UPDATE: Self = Self(200);
    /// Clips and timelines advance. Timelines, and the clips that move bodies or colliders, are applied.
    pub const ANIMATION: Self = Self(300);
    /// Reference frames, kinematic movers and then characters move their nodes.
    pub const KINEMATICS: Self = Self(400);
    /// For pushing bodies.
    pub const FORCES: Self = Self(500);
    /// Fields push bodies, and the solver moves them.
    pub const PHYSICS: Self = Self(600);
    /// The other clips, sampled meanwhile on the animation actor, are applied.
    pub const POSES: Self = Self(650);
    /// Blends are mixed, and followers, look-at, inverse kinematics and camera arms adjust the finished poses, and then
    /// particles move.
    pub const CONSTRAINTS: Self = Self(700);
    /// For measuring.
    pub const SENSORS: Self = Self(800);
    /// Collision, sensor, joint and animation events are delivered.
    pub const EVENTS: Self = Self(900);
    /// For seeing the step as it will be drawn.
    pub const LAST: Self = Self(1000);
}

/// A handle to a system, for removing it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct SystemId(u64);

/// The runtime's own work in a step.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Phase {
    Animate,
    Move,
    Solve,
    Join,
    Constrain,
    Notify,
}

/// The application's code for a step.
pub(crate) struct System<F: ?Sized = dyn Fn(&mut World) -> Result<()> + Send + Sync> {
    /// Whether it is known to do nothing in a still scene.
    is_passive: bool,
    pub(crate) call: F,
}

#[derive(Clone)]
pub(crate) enum Work {
    Phase(Phase),
    System { id: SystemId, name: Arc<str>, run: Arc<System> },
}

/// A step works from its own reference to the list, so changes take effect in the next.
pub(crate) type StepOrder = Arc<Vec<(Priority, Work)>>;

#[derive(Clone)]
pub(crate) struct Schedule {
    pub(crate) step_order: StepOrder,
    next_id: u64,
}

impl Default for Schedule {
    fn default() -> Self {
        let phases = [
            (Priority::ANIMATION, Phase::Animate),
            (Priority::KINEMATICS, Phase::Move),
            (Priority::PHYSICS, Phase::Solve),
            (Priority::POSES, Phase::Join),
            (Priority::CONSTRAINTS, Phase::Constrain),
            (Priority::EVENTS, Phase::Notify),
        ];
        Self { step_order: Arc::new(phases.map(|(priority, phase)| (priority, Work::Phase(phase))).into()), next_id: 0 }
    }
}

#[derive(PartialEq, Serialize, Deserialize)]
pub(crate) struct StoredSchedule {
    /// Each one's id, priority and name, in the order in which they run.
    systems: Vec<(SystemId, i32, Arc<str>)>,
    next_id: u64,
}

impl StoredSchedule {
    pub(crate) fn names(&self) -> impl Iterator<Item = &str> {
        self.systems.iter().map(|(.., name)| &**name)
    }

    pub(crate) fn of(schedule: &Schedule) -> Self {
        let systems = schedule.systems().map(|(priority, id, name, _)| (id, priority.0, name.clone()));
        Self { systems: systems.collect(), next_id: schedule.next_id }
    }

    /// Of several systems with one name, each is the one with its id.
    pub(crate) fn bind(self, program: &Schedule) -> Result<Schedule> {
        let mut schedule = Schedule { next_id: self.next_id, ..Schedule::default() };
        for (id, priority, name) in self.systems {
            let found =
                program.systems().filter(|(.., known, _)| **known == name).max_by_key(|&(_, known, ..)| known == id);
            let lacking = || Error::new(ErrorCode::InvalidData, format!("this world lacks its system {name:?}"));
            let run = found.ok_or_else(lacking)?.3.clone();
            schedule.insert(Priority(priority), Work::System { id, name, run });
        }
        Ok(schedule)
    }
}

impl Schedule {
    fn systems(&self) -> impl Iterator<Item = (Priority, SystemId, &Arc<str>, &Arc<System>)> {
        self.step_order.iter().filter_map(|(priority, work)| match work {
            Work::System { id, name, run } => Some((*priority, *id, name, run)),
            Work::Phase(_) => None,
        })
    }

    /// The count of systems that have been added, and of those that there are.
    pub(crate) fn revision(&self) -> (u64, usize) {
        (self.next_id, self.step_order.len())
    }

    /// Adds each of the other's systems whose name it lacks.
    pub(crate) fn fill_from(&mut self, other: &Self) {
        for (priority, id, name, run) in other.systems() {
            if !self.names().any(|known| known == &**name) {
                self.insert(priority, Work::System { id, name: name.clone(), run: run.clone() });
            }
        }
    }

    pub(crate) fn is_passive(&self) -> bool {
        self.systems().all(|(.., system)| system.is_passive)
    }

    pub(crate) fn names(&self) -> impl Iterator<Item = &str> {
        self.systems().map(|(.., name, _)| &**name)
    }

    fn insert(&mut self, priority: Priority, work: Work) {
        let step_order = Arc::make_mut(&mut self.step_order);
        step_order.insert(step_order.partition_point(|(other, _)| *other <= priority), (priority, work));
    }
}

impl World {
    /// Runs `system` in every step, from the next one on. The name labels its profiling zone and its errors, and
    /// a stored snapshot finds it again by that.
    ///
    /// State that changes belongs in components and resources. An error or a panic ends the run.
    pub fn add_system(
        &mut self,
        name: &str,
        priority: Priority,
        system: impl Fn(&mut World) -> Result<()> + Send + Sync + 'static,
    ) -> SystemId {
        self.schedule_system(name, priority, Arc::new(System { is_passive: false, call: system }))
    }

    /// As [`add_system`](Self::add_system), for one that only answers to what else changes, such as one that keeps a label up to
    /// date. It does not keep a still scene awake.
    ///
    /// It runs in every step all the same, so no result differs. But the steps of a still scene are taken in batches, up to two
    /// seconds late, so whatever it does by the clock alone may be seen that late.
    pub fn add_passive_system(
        &mut self,
        name: &str,
        priority: Priority,
        system: impl Fn(&mut World) -> Result<()> + Send + Sync + 'static,
    ) -> SystemId {
        self.schedule_system(name, priority, Arc::new(System { is_passive: true, call: system }))
    }

    fn schedule_system(&mut self, name: &str, priority: Priority, run: Arc<System>) -> SystemId {
        let id = SystemId(self.schedule.next_id);
        self.schedule.next_id += 1;
        self.changes.code_added += 1;
        self.schedule.insert(priority, Work::System { id, name: name.into(), run });
        id
    }

    /// Stops running a system from the next step on, and returns whether it was there.
    pub fn remove_system(&mut self, system: SystemId) -> bool {
        let step_order = Arc::make_mut(&mut self.schedule.step_order);
        let place = step_order.iter().position(|(_, work)| matches!(work, Work::System { id, .. } if *id == system));
        place.map(|place| step_order.remove(place)).is_some()
    }
}
