//! The islands that are solved here, and not by Rapier.
//!
//! Rapier steps every body. Where its result is known to be poor, that is thrown away: the bodies, with all that they
//! touch, are stepped again from where they began by `fourfold_multibody`. That is so for every joint, and for every
//! contact while few bodies are awake. Among many it is so for a bounce, for a fast body that touches something, for a heavy
//! body on light ones, for a stack of thin ones, and on a turntable.
//!
//! An island takes in only so many loose bodies. One with joints feels the rest, and soft bodies, through the impulses that
//! Rapier found. One without is left to Rapier altogether.

mod body_scan;
mod boundary;
mod gather;
mod pairs;
mod results;
mod seeds;

use fourfold_core::NodeId;
use fourfold_multibody::{self as mb, Island};
use glam::Vec3;
use rayon::prelude::*;
use rustc_hash::FxHashMap;

pub(super) use pairs::Cache;

use super::dim::DIMENSION;
use super::motion::index;
use super::{Key, Rapier, rp};
use crate::{Dimension, Outcome, Touch};

/// The most bodies without joints that an island takes in.
const LOOSE_LIMIT: usize = 32;
/// The same for a mechanism, if that is room for the whole of its load and the load is not too tangled.
const LOAD_LIMIT: usize = 256;
/// The same for any other mechanism. It is enough for what a gripper lifts out of a heap.
const BURIED_LIMIT: usize = 4;

/// The most times that a step is taken again for joints that break in it.
const BREAK_ROUNDS: usize = 4;

/// An island as its step began.
type Start = (Vec<mb::Body>, Vec<mb::Joint>, Vec<mb::Gear>);

/// An island, and what in the solver its parts stand for.
#[derive(Default)]
struct Region {
    island: Island,
    /// By the island's body. The first is the ground, which has none.
    handles: Vec<Option<rp::RigidBodyHandle>>,
    /// By the island's body, how far it may go before its pairs must be looked for again, and from where.
    leashes: Vec<(f64, mb::Pose)>,
    joints: Vec<NodeId>,
    gears: Vec<NodeId>,
    pairs: Vec<pairs::Pair>,
    /// The most extra substeps that a joint asks for.
    extra_substeps: u32,
    /// Whether it touches something that Rapier solves.
    is_coupled: bool,
    /// Whether all its bodies were told to sleep, so that it is not solved.
    is_stopped: bool,
    manifolds: Vec<rp::ContactManifold>,
    start: Start,
}

/// What has been made of a body in this step.
#[derive(Clone, Copy, Default, PartialEq)]
enum Claim {
    #[default]
    None,
    /// It is left to Rapier, as a rule because it touches too many others.
    Crowded,
    Member {
        region: u32,
        body: u32,
    },
}

/// What an island found for a pair of colliders, as the second has it.
#[derive(Clone, Default)]
pub(super) struct Solved {
    pub(super) impulse: Vec3,
    /// How they stood just before they first pressed on each other, if somebody will hear of it.
    pub(super) meeting: Option<Touch>,
}

/// The islands of one step. Only the room lasts to the next.
#[derive(Default)]
pub(super) struct Islands {
    pub(super) body_scan: body_scan::BodyScan,
    regions: Vec<Region>,
    count: usize,
    /// By the index of a body.
    claims: Vec<Claim>,
    claimed: Vec<rp::RigidBodyHandle>,
    /// The indices of the bodies that are not dynamic, in the region that is being gathered.
    obstacles: FxHashMap<rp::RigidBodyHandle, usize>,
    joint_indices: FxHashMap<NodeId, usize>,
    queue: Vec<rp::RigidBodyHandle>,
    seeds: Vec<rp::RigidBodyHandle>,
    candidates: Vec<[rp::ColliderHandle; 2]>,
    /// Rapier's island of each awake body without joints, sorted.
    piles: Vec<u32>,
    /// Sorted by their colliders, the lower first.
    pub(super) solved: Vec<([Key; 2], Solved)>,
    spare_caches: Vec<([Key; 2], Cache)>,
}

impl Islands {
    fn claim_of(&self, body: rp::RigidBodyHandle) -> Claim {
        self.claims.get(index(body)).copied().unwrap_or_default()
    }

    fn claim(&mut self, body: rp::RigidBodyHandle, claim: Claim) {
        self.claims.resize(self.claims.len().max(index(body) + 1), Claim::None);
        self.claims[index(body)] = claim;
        self.claimed.push(body);
    }

    pub(super) fn has_solved(&self, body: rp::RigidBodyHandle) -> bool {
        matches!(self.claim_of(body), Claim::Member { .. })
    }

    pub(super) fn reset(&mut self) {
        self.claimed.drain(..).for_each(|body| self.claims[index(body)] = Claim::None);
        self.regions.truncate(2 * self.count + 4);
        self.solved.clear();
        self.count = 0;
    }
}

impl Rapier {
    fn island_settings(&self, extra_substeps: u32) -> mb::Settings {
        mb::Settings {
            delta: self.book.delta.into(),
            substeps: self.book.settings.iterations + extra_substeps,
            metre: self.book.settings.metre().into(),
            is_planar: DIMENSION == Dimension::Two,
            is_cautious: false,
        }
    }

    /// Follows Rapier's step.
    pub(super) fn solve_islands(&mut self, outcome: &mut Outcome) {
        let mut islands = std::mem::take(&mut self.islands);
        self.gather_islands(&mut islands);
        let regions = &mut islands.regions[..islands.count];
        for pair in regions.iter_mut().flat_map(|region| &mut region.pairs) {
            let is_current = pair.colliders.iter().all(|&collider| !self.book.reshaped.contains(&collider.into()));
            let known = self.book.caches.binary_search_by_key(&pair.colliders.map(Key::from), |(key, _)| *key);
            if let Some(place) = known.ok().filter(|_| is_current) {
                pair.cache = std::mem::take(&mut self.book.caches[place].1);
            }
        }
        match regions {
            [] => {}
            [region] => self.solve_region(region),
            _ => regions.par_iter_mut().for_each(|region| self.solve_region(region)),
        }
        std::mem::swap(&mut self.book.caches, &mut islands.spare_caches);
        self.book.caches.clear();
        for region in &mut islands.regions[..islands.count] {
            self.take_results(region, &mut islands.solved, outcome);
        }
        islands.solved.sort_unstable_by_key(|(key, _)| *key);
        self.book.caches.sort_unstable_by_key(|(key, _)| *key);
        islands.spare_caches.clear();
        self.islands = islands;
    }

    fn solve_region(&self, region: &mut Region) {
        if region.is_stopped {
            return;
        }
        let Region { island, handles, leashes, joints, pairs, manifolds, start, .. } = region;
        let (mut detector, settings) = (
            pairs::Detector { solver: self, handles, leashes, pairs, manifolds },
            self.island_settings(region.extra_substeps),
        );
        start.0.clone_from(&island.bodies);
        start.1.clone_from(&island.joints);
        start.2.clone_from(&island.gears);
        island.step(settings, &mut detector);
        let mut restart = |island: &mut Island, start: &Start, settings| {
            island.clear();
            island.bodies.extend(&start.0);
            island.joints.extend(&start.1);
            island.gears.extend(&start.2);
            detector.pairs.iter_mut().for_each(pairs::Pair::reset);
            island.step(settings, &mut detector);
        };
        // A joint that breaks must not have held whatever broke it, so the step is taken again without it.
        let mut broken = Vec::new();
        for _ in 0..BREAK_ROUNDS {
            let known = broken.len();
            for (index, (joint, node)) in island.joints.iter().zip(&*joints).enumerate() {
                if self.book.joints[node].breaks_under(joint.load)
                    && !island.gears.iter().any(|gear| gear.joints.contains(&index))
                {
                    broken.push((index, *joint));
                    start.1[index] = mb::Joint::new(mb::JointKind::Spring, joint.bodies, joint.frames);
                }
            }
            if broken.len() == known {
                break;
            }
            restart(island, start, settings);
        }
        if !island.is_finite() {
            restart(island, start, mb::Settings { is_cautious: true, ..settings });
        }
        broken.into_iter().for_each(|(index, joint)| island.joints[index] = joint);
        detector.take_in(&island.contacts);
    }

    /// Moves bodies so that a joint is at a position, and returns them. There are none if it cannot get there.
    pub(super) fn place_mechanism(&mut self, node: NodeId, position: f32) -> Option<Vec<NodeId>> {
        self.update_masses();
        let [base, body] = self.book.joints.get(&node)?.bodies;
        let seed = [body, base].into_iter().find(|&end| self.world.bodies[end].is_dynamic())?;
        let (mut islands, mut region) = (Islands::default(), Region::default());
        self.open_region(&mut islands, &mut region);
        self.add_mechanism(&mut islands, &mut region, seed);
        let (island, joint) = (&mut region.island, islands.joint_indices[&node]);
        // With nothing to hold it, the joint's base is what stays.
        let holds = |joint: &mb::Joint| {
            joint.kind != mb::JointKind::Spring && joint.bodies.iter().any(|&end| !island.bodies[end].is_dynamic())
        };
        if !island.joints.iter().any(holds) {
            island.bodies[island.joints[joint].bodies[0]].mass = 0.0;
        }
        if !island.place_joint(mb::Settings { delta: 1.0, ..self.island_settings(0) }, joint, position.into()) {
            return None;
        }
        Some(self.take_placement(&region))
    }
}
