//! Physics in a stored snapshot.
//!
//! The solvers' own state is exact, and only the versions that wrote it can read it. Beside it is each body's motion
//! in our own terms, from which any later version can build the solvers again.

use std::collections::BTreeMap;

use fourfold_core::{Error, ErrorCode, NodeId, Result, catching};
use fourfold_graph::{SceneGraph, damaged};
use fourfold_solver::{Particle, PhysicsWorld, Pose, Push};
use glam::Vec3;
use serde::{Deserialize, Serialize};
use serde_bytes::ByteBuf;

use super::blends::unmix_blends;
use super::joints::JointLink;
use super::spaces::Space;
use super::{Links, Physics, SpaceId};

#[derive(Serialize, Deserialize)]
struct StoredBody {
    node: NodeId,
    velocity: Vec3,
    angular_velocity: Vec3,
    force: Vec3,
    torque: Vec3,
    sleeping: bool,
}

#[derive(Serialize, Deserialize)]
struct StoredJoint {
    node: NodeId,
    frames: [Pose; 2],
    position: f32,
}

#[derive(Serialize, Deserialize)]
struct StoredSpace {
    node: SpaceId,
    settings: PhysicsWorld,
    solver: String,
    version: String,
}

impl StoredSpace {
    /// Whether this program or the one that stored it lacks its solver. It is then empty.
    fn is_absent(&self) -> bool {
        [self.settings.capabilities().version, &self.version].contains(&fourfold_solver::SolverCapabilities::ABSENT)
    }
}

#[derive(Serialize, Deserialize)]
pub(crate) struct StoredPhysics {
    spaces: Vec<StoredSpace>,
    /// Oldest first.
    bodies: Vec<StoredBody>,
    joints: Vec<StoredJoint>,
    softs: Vec<(NodeId, Vec<Particle>)>,
    /// What wrote `exact`.
    build: String,
    exact: ByteBuf,
}

type Exact = (Links, Vec<(ByteBuf, bool, Option<bool>)>);

/// A feature of Rapier's changes the layout of its state.
fn build() -> String {
    format!("{} {:?}", env!("CARGO_PKG_VERSION"), PhysicsWorld::default().capabilities().determinism)
}

impl StoredPhysics {
    pub(crate) fn of(physics: &Physics) -> Result<Self> {
        let spaces = physics.spaces.iter().map(|(&node, space)| {
            let (settings, solver) = (space.settings, space.settings.capabilities());
            StoredSpace { node, settings, solver: solver.name.into(), version: solver.version.into() }
        });
        let bodies = physics.bodies_by_age().map(|(node, state)| {
            let fourfold_solver::BodyState { velocity, angular_velocity, force, torque, sleeping, .. } = state;
            StoredBody { node, velocity, angular_velocity, force, torque, sleeping }
        });
        let joints = physics.links.joints.iter().map(|(&node, link)| {
            let position = physics.joint(node).map_or(link.position, |status| status.position);
            StoredJoint { node, frames: link.frames, position }
        });
        let saved = |space: &Space| {
            let bytes = space.origin.as_deref().map_or_else(|| space.solver().save(), |bytes| Ok(bytes.into()))?;
            Ok((ByteBuf::from(bytes), space.is_changed, space.synced))
        };
        let exact = (&physics.links, physics.spaces.values().map(saved).collect::<Result<Vec<_>>>()?);
        let exact = postcard::to_stdvec(&exact).map_err(|error| {
            Error::new(ErrorCode::SolverFailed, "the solvers' state cannot be written").caused_by(error)
        })?;
        Ok(Self {
            spaces: spaces.collect(),
            bodies: bodies.collect(),
            joints: joints.collect(),
            softs: physics.links.softs.keys().map(|&node| (node, physics.soft_particles(node))).collect(),
            build: build(),
            exact: exact.into(),
        })
    }

    /// Has the built-in solvers stand in for those that the program lacks, and returns the names of those.
    pub(crate) fn replace_unknown_solvers(&mut self, physics: &Physics) -> Vec<String> {
        let is_unknown = |space: &&mut StoredSpace| {
            space.settings.solver.is_some() && physics.solvers.resolve(space.settings).is_err()
        };
        let replace = |space: &mut StoredSpace| {
            space.settings.solver = None;
            std::mem::replace(&mut space.solver, space.settings.capabilities().name.into())
        };
        self.spaces.iter_mut().filter(is_unknown).map(replace).collect()
    }

    /// Gives each physics world an empty solver, so that the components of a loaded graph can be checked.
    pub(crate) fn open_spaces(&mut self, graph: &mut SceneGraph, physics: &mut Physics) -> Result<()> {
        for StoredSpace { node, settings, solver, .. } in &mut self.spaces {
            settings.check().map_err(damaged)?;
            // A solver that was not named was the built-in one, whatever this program would choose.
            if settings.solver.is_some() {
                *settings = physics.solvers.resolve(*settings)?;
            }
            if let Some(node) = *node {
                graph.stores.edit(node, |held: &mut PhysicsWorld| held.solver = settings.solver);
            }
            let ours = settings.capabilities().name;
            if ours != solver {
                let message = format!("it is from the solver {solver}, and this program has {ours}");
                return Err(Error::new(ErrorCode::InvalidData, message));
            }
        }
        let is_placed = |space: &StoredSpace| space.node.is_none_or(|node| graph.has::<PhysicsWorld>(node));
        if self.spaces.first().is_none_or(|first| first.node.is_some()) || !self.spaces.iter().all(is_placed) {
            return Err(damaged("a physics world is missing"));
        }

        physics.spaces.extend(self.spaces.iter().map(|stored| (stored.node, Space::new(stored.settings))));
        Ok(())
    }

    /// Fills those solvers. If they had to be built again, it says what wrote them.
    pub(crate) fn install(self, graph: &mut SceneGraph, physics: &mut Physics) -> Option<String> {
        let other_solver = self
            .spaces
            .iter()
            .rfind(|space| !space.is_absent() && space.settings.capabilities().version != space.version);
        let other_writer = (other_solver.map(|space| format!("{} {}", space.solver, space.version)))
            .or_else(|| (self.build != build()).then(|| format!("fourfold {}", self.build)));
        let exact = if other_writer.is_none() { catching(|| Ok(self.exactly())).ok().flatten() } else { None };
        let Some(exact) = exact else {
            self.rebuild(graph, physics);
            return other_writer.or(Some("another build of fourfold".into()));
        };
        (physics.links, physics.spaces) = exact;
        None
    }

    fn exactly(&self) -> Option<(Links, BTreeMap<SpaceId, Space>)> {
        let (links, solvers): Exact = postcard::from_bytes(&self.exact).ok()?;
        let solvers = Some(solvers).filter(|solvers| solvers.len() == self.spaces.len())?;
        let spaces = self.spaces.iter().zip(solvers).map(|(stored, (bytes, is_changed, synced))| {
            if stored.is_absent() {
                return Some((stored.node, Space::new(stored.settings)));
            }
            let solver = stored.settings.adapter().load(&bytes).ok()?;
            let mut space = Space::of(stored.settings, solver, is_changed, synced);
            space.origin = Some(bytes.into_vec().into());
            Some((stored.node, space))
        });
        Some((links, spaces.collect::<Option<_>>()?))
    }

    fn rebuild(self, graph: &mut SceneGraph, physics: &mut Physics) {
        let alive: Vec<_> = self.bodies.into_iter().filter(|body| graph.contains(body.node)).collect();
        unmix_blends(graph);
        alive
            .iter()
            .for_each(|body| _ = physics.sync_body(graph, body.node, physics.space_of(graph, body.node.slot()), true));
        physics.resync(graph);
        physics.links.fields.values_mut().for_each(|placed| placed.is_new = false);
        for StoredBody { node, velocity, angular_velocity, force, torque, sleeping } in alive {
            let space = physics.space_of(graph, node.slot());
            physics.set_velocities(node, space, (velocity, angular_velocity));
            physics.tell(space, move |solver| {
                solver.push_body(node, if sleeping { Push::Sleep } else { Push::Nudge { force, torque } })
            });
        }
        let link = |StoredJoint { node, frames, position }| (node, JointLink { frames, position, told: None });
        self.joints.into_iter().map(link).for_each(|(node, link)| _ = physics.links.joints.insert(node, link));
        for (node, particles) in self.softs {
            physics.reshape_soft(node, particles, graph.nodes.live(node).is_some_and(|found| found.active));
        }
    }
}
