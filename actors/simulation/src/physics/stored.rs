//! Physics in a stored snapshot.
//!
//! The solvers' own state is exact, and only the versions that wrote it can read it. Beside it is each body's motion
//! in our own terms, from which any later version can build the solvers again.

use fourfold_messages::{Error, ErrorCode, NodeId, Result, catching};
use fourfold_solver::{Particle, PhysicsWorld, Pose, Push, load_solver};
use glam::Vec3;
use serde::{Deserialize, Serialize};
use serde_bytes::ByteBuf;

use super::joints::JointLink;
use super::spaces::Space;
use super::{Links, Physics, SpaceId};
use crate::World;
use crate::archive::damaged;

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
    pub(crate) fn of(world: &World) -> Result<Self> {
        let physics = &world.physics;
        let spaces = physics.spaces.iter().map(|(&node, space)| {
            let (settings, solver) = (space.settings, space.solver().capabilities());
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
            Ok((ByteBuf::from(bytes), space.stirred, space.synced))
        };
        let exact = (&physics.links, physics.spaces.values().map(saved).collect::<Result<Vec<_>>>()?);
        let exact = postcard::to_stdvec(&exact).map_err(|error| {
            Error::new(ErrorCode::InvalidValue, "the solvers' state cannot be written").caused_by(error)
        })?;
        Ok(Self {
            spaces: spaces.collect(),
            bodies: bodies.collect(),
            joints: joints.collect(),
            softs: physics.links.softs.keys().map(|&node| (node, world.soft_particles(node))).collect(),
            build: build(),
            exact: exact.into(),
        })
    }

    /// Gives physics to a world that has its nodes and components. If the solvers had to be built again, says why.
    ///
    /// `check` sees the world with empty solvers, before any is given a component.
    pub(crate) fn install(self, world: &mut World, check: impl FnOnce(&World) -> Result<()>) -> Result<Option<String>> {
        let mut stranger = (self.build != build()).then(|| format!("fourfold {}", self.build));
        for StoredSpace { settings, solver, version, .. } in &self.spaces {
            let ours = settings.capabilities();
            if ours.name != solver {
                let message = format!("it is from the solver {solver}, and this program has {}", ours.name);
                return Err(Error::new(ErrorCode::InvalidData, message));
            }
            stranger = (ours.version != version).then(|| format!("{solver} {version}")).or(stranger);
        }
        let is_placed = |space: &StoredSpace| space.node.is_none_or(|node| world.has::<PhysicsWorld>(node));
        if self.spaces.first().is_none_or(|first| first.node.is_some()) || !self.spaces.iter().all(is_placed) {
            return Err(damaged("a physics world is missing"));
        }
        self.spaces.iter().try_for_each(|space| space.settings.check()).map_err(damaged)?;
        world.physics.spaces.extend(self.spaces.iter().map(|stored| (stored.node, Space::new(stored.settings))));
        check(world)?;
        let exact = if stranger.is_none() { catching(|| Ok(self.exactly())).ok().flatten() } else { None };
        match exact {
            Some(physics) => world.physics = physics,
            None => {
                self.rebuild(world);
                return Ok(stranger.or(Some("another build of fourfold".into())));
            }
        }
        Ok(None)
    }

    fn exactly(&self) -> Option<Physics> {
        let (links, solvers): Exact = postcard::from_bytes(&self.exact).ok()?;
        let solvers = Some(solvers).filter(|solvers| solvers.len() == self.spaces.len())?;
        let spaces = self.spaces.iter().zip(solvers).map(|(stored, (bytes, stirred, synced))| {
            let solver = load_solver(stored.settings.dimension, &bytes).ok()?;
            let mut space = Space::of(stored.settings, solver, stirred, synced);
            space.origin = Some(bytes.into_vec().into());
            Some((stored.node, space))
        });
        Some(Physics { spaces: spaces.collect::<Option<_>>()?, links, ..Physics::default() })
    }

    fn rebuild(self, world: &mut World) {
        let alive: Vec<_> = self.bodies.into_iter().filter(|body| world.contains(body.node)).collect();
        world.unmix_blends();
        alive.iter().for_each(|body| _ = world.sync_body(body.node, world.space_of(body.node.slot()), true));
        world.resync_physics();
        world.physics.links.fields.values_mut().for_each(|placed| placed.is_new = false);
        for StoredBody { node, velocity, angular_velocity, force, torque, sleeping } in alive {
            let space = world.space_of(node.slot());
            world.physics.set_velocities(node, space, (velocity, angular_velocity));
            world.physics.tell(space, move |solver| {
                solver.push_body(node, if sleeping { Push::Sleep } else { Push::Nudge { force, torque } })
            });
        }
        let link = |StoredJoint { node, frames, position }| (node, JointLink { frames, position, told: None });
        self.joints.into_iter().map(link).for_each(|(node, link)| _ = world.physics.links.joints.insert(node, link));
        for (node, particles) in self.softs {
            world.physics.reshape_soft(node, particles, world.nodes.live(node).is_some_and(|found| found.active));
        }
    }
}
