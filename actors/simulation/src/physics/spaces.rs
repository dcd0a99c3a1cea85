//! Physics worlds: which one a node is in, and what may move from one to another.

use std::sync::{Arc, Weak};

use fourfold_messages::{NodeId, Result, require};
use fourfold_solver::{Body, Collider, Joint, Outcome, PhysicsWorld, SoftBody, Solver, new_solver};
use glam::{Affine3A, Vec3};
use parking_lot::Mutex;

use super::{Physics, SpaceId, rigid};
use crate::changes::Footprint;
use crate::scene::{Behaviour, Site};
use crate::{AnyComponent, World};

/// Snapshots of a solver that has not changed share one copy of it.
enum Held {
    /// With the copy, until it changes.
    Own(Box<dyn Solver>, Mutex<Option<Weak<dyn Solver>>>),
    Shared(Arc<dyn Solver>),
}

impl Held {
    fn make_own(&mut self) {
        if let Self::Shared(shared) = self {
            *self = Self::Own(shared.duplicate(), Some(Arc::downgrade(shared)).into());
        }
    }

    #[inline]
    fn get_mut(&mut self) -> &mut dyn Solver {
        self.make_own();
        let Self::Own(solver, copy) = self else { unreachable!("it has just been made its own") };
        *copy.get_mut() = None;
        &mut **solver
    }
}

impl Clone for Held {
    fn clone(&self) -> Self {
        Self::Shared(match self {
            Self::Shared(shared) => shared.clone(),
            Self::Own(solver, copy) => {
                let mut copy = copy.lock();
                let shared = copy.as_ref().and_then(Weak::upgrade).unwrap_or_else(|| solver.duplicate().into());
                *copy = Some(Arc::downgrade(&shared));
                shared
            }
        })
    }
}

pub(super) struct Space {
    pub(super) settings: PhysicsWorld,
    solver: Held,
    /// What the solver was loaded from, until it changes. It writes some tables in any order, and a state that is loaded
    /// and saved must give the same bytes.
    pub(super) origin: Option<Arc<[u8]>>,
    /// Whether the solver has been told anything since its last step.
    pub(super) stirred: bool,
    /// Whether its node was enabled when what is in it was last synchronised, or `None` if that is due in any case.
    pub(super) synced: Option<bool>,
    pub(super) outcome: Outcome,
}

impl Space {
    pub(super) fn new(settings: PhysicsWorld) -> Self {
        Self::of(settings, new_solver(&settings), false, None)
    }

    pub(super) fn of(settings: PhysicsWorld, solver: Box<dyn Solver>, stirred: bool, synced: Option<bool>) -> Self {
        Self {
            settings,
            solver: Held::Own(solver, Mutex::default()),
            origin: None,
            stirred,
            synced,
            outcome: Outcome::default(),
        }
    }

    pub(super) fn solver(&self) -> &dyn Solver {
        match &self.solver {
            Held::Own(solver, _) => &**solver,
            Held::Shared(solver) => &**solver,
        }
    }

    pub(super) fn add_footprint(&self, footprint: &mut Footprint) {
        if let Held::Shared(solver) = &self.solver {
            footprint.add_shared(solver, solver.census().copied_bytes as usize);
        }
    }

    pub(super) fn solver_mut(&mut self) -> &mut dyn Solver {
        (self.stirred, self.origin) = (true, None);
        self.solver.get_mut()
    }

    /// Where everything sleeps and nothing has changed, the pool is not even woken.
    pub(super) fn step(&mut self, delta: f32, hearing: fourfold_solver::Hearing, pool: Option<&rayon::ThreadPool>) {
        if !std::mem::take(&mut self.stirred) && self.solver().census().active_bodies == 0 {
            return self.outcome.clear();
        }
        self.origin = None;
        let mut step = || self.solver.get_mut().step(delta, hearing, &mut self.outcome);
        match pool {
            Some(pool) => pool.install(step),
            None => step(),
        }
    }
}

impl Clone for Space {
    fn clone(&self) -> Self {
        Self { solver: self.solver.clone(), origin: self.origin.clone(), outcome: Outcome::default(), ..*self }
    }
}

impl Physics {
    /// Copies each solver that it shares with a snapshot, which its next step would otherwise have to do.
    pub(crate) fn own_solvers(&mut self) {
        self.spaces.values_mut().for_each(|space| space.solver.make_own());
    }

    /// Drops a world, with the links to whatever was in it.
    pub(super) fn close_space(&mut self, space: SpaceId) {
        if let Some(closed) = self.spaces.remove(&space) {
            self.log.give_up();
            let links = &mut self.links;
            let homeless = links.bodies.extract(|_, link| link.space == space).into_iter();
            self.homeless.extend(homeless.filter_map(|(node, _)| Some((node, closed.solver().body(node)?))));
            links.colliders.extract(|_, link| link.space == space);
            links.softs.extract(|_, link| link.space == space);
            links.lapsed_joints.retain(|&(of, _)| of != space);
            links.joints.values_mut().for_each(|link| _ = link.told.take_if(|told| told.space == space));
        }
    }

    /// The world, if its solver can take these settings.
    fn space_for(&self, id: SpaceId, settings: &PhysicsWorld) -> Option<&Space> {
        let kind = |world: &PhysicsWorld| (world.dimension, world.units.length, world.units.mass);
        self.spaces.get(&id).filter(|space| kind(&space.settings) == kind(settings))
    }

    /// Returns whether the world is a new one, which has yet to be told what is in it.
    fn open_space(&mut self, id: SpaceId, settings: PhysicsWorld) -> bool {
        match self.space_for(id, &settings) {
            Some(space) if space.settings == settings => return false,
            Some(_) => {
                self.change_space(id, move |space| {
                    space.settings = settings;
                    space.solver_mut().configure(&settings);
                });
                return false;
            }
            None => self.close_space(id),
        }
        self.spaces.insert(id, Space::new(settings));
        self.log.give_up();
        true
    }
}

impl AnyComponent for PhysicsWorld {}

impl Behaviour for PhysicsWorld {
    const TYPE_NAME: &'static str = "PhysicsWorld";

    fn acts_on_state(&self) -> bool {
        true
    }

    fn validate(&self, world: &World, site: Site) -> Result<()> {
        self.check()?;
        let Some(node) = site.node.filter(|node| world.nodes.slots[node.slot() as usize].physical > 0) else {
            return Ok(());
        };
        if world.get::<Self>(node).is_ok_and(|old| old.dimension == self.dimension) {
            return Ok(());
        }
        let space = world.space_under(Some(node.slot()));
        world.check_move(self, |slot| {
            world.space_of(slot) == space
                && world.nodes.hierarchy.lineage(slot).skip(1).any(|above| above == node.slot())
        })
    }

    fn check_removal(world: &World, node: NodeId) -> Result<()> {
        let outer = &world.physics.spaces[&world.space_of(node.slot())].settings;
        world.check_move(outer, |slot| world.space_of(slot) == Some(node))
    }

    fn changed(world: &mut World, node: NodeId, _: Option<&Self>) {
        let settings = world.stores.component::<Self>(node.slot()).copied();
        if settings.is_none_or(|settings| world.physics.space_for(Some(node), &settings).is_none()) {
            world.end_contacts(Some(node));
        }
        match settings {
            Some(settings) => _ = world.physics.open_space(Some(node), settings),
            None => world.physics.close_space(Some(node)),
        }
        world.nodes.unsynced.insert(node.slot());
    }
}

impl World {
    /// The settings of the scene's own physics world.
    pub fn physics(&self) -> PhysicsWorld {
        self.physics.spaces[&None].settings
    }

    /// Sets up the scene's own physics world, which is 3D by default.
    ///
    /// # Errors
    ///
    /// A setting is out of range, or the world holds something that the new dimension does not have.
    pub fn set_physics(&mut self, settings: PhysicsWorld) -> Result<()> {
        settings.check()?;
        if settings.dimension != self.physics().dimension {
            self.check_move(&settings, |slot| self.space_of(slot).is_none())?;
        }
        if self.physics.space_for(None, &settings).is_none() {
            self.end_contacts(None);
        }
        if self.physics.open_space(None, settings) {
            self.resync_physics();
        }
        Ok(())
    }

    /// Sets the acceleration of free fall in the scene's own physics world.
    pub fn set_gravity(&mut self, gravity: Vec3) -> Result<()> {
        self.set_physics(self.physics().gravity(gravity))
    }

    /// The acceleration of free fall in the scene's own physics world, 9.81 down by default.
    pub fn gravity(&self) -> Vec3 {
        self.physics().gravity
    }

    /// The node of the physics world that a node is in, or `None` if that is the scene's own.
    pub fn physics_world_of(&self, node: NodeId) -> Result<Option<NodeId>> {
        Ok(self.space_of(self.nodes.slot(node)?))
    }

    /// A world's own node is outside it, so that a table can be a body and carry a game.
    pub(crate) fn space_of(&self, slot: u32) -> SpaceId {
        self.space_under(self.nodes.hierarchy.parent(slot))
    }

    pub(crate) fn space_under(&self, parent: Option<u32>) -> SpaceId {
        let lineage =
            parent.filter(|_| self.physics.spaces.len() > 1).map(|parent| self.nodes.hierarchy.lineage(parent));
        lineage?.map(|slot| self.nodes.id(slot)).find(|&node| self.physics.spaces.contains_key(&Some(node)))
    }

    pub(crate) fn physics_settings(&self, slot: u32) -> &PhysicsWorld {
        &self.physics.spaces[&self.space_of(slot)].settings
    }

    /// From the space of a node's parent to that of its physics world.
    pub(crate) fn parent_in_space(&self, slot: u32) -> Affine3A {
        let space = self.space_of(slot);
        rigid::carrier(&self.nodes, slot, space)
            .map_or(Affine3A::IDENTITY, |parent| rigid::matrix(&self.nodes, parent, space))
    }

    pub(super) fn settings_at(&self, site: Site) -> &PhysicsWorld {
        &self.physics.spaces[&self.space_under(site.parent)].settings
    }

    /// Refuses a new parent in whose physics world a node, or something below it, could not be.
    pub(crate) fn check_reparent(&self, root: u32, parent: Option<u32>) -> Result<()> {
        let (from, to) = (self.space_of(root), self.space_under(parent));
        if from == to || self.nodes.slots[root as usize].physical == 0 {
            return Ok(());
        }
        self.check_move(&self.physics.spaces[&to].settings, |slot| {
            self.space_of(slot) == from && self.nodes.hierarchy.lineage(slot).any(|above| above == root)
        })
    }

    fn check_move(&self, to: &PhysicsWorld, moves: impl Fn(u32) -> bool) -> Result<()> {
        fn each<T: 'static>(world: &World, check: impl Fn(NodeId, &T) -> Result<()>) -> Result<()> {
            let mut all = world.stores.each();
            all.try_for_each(|(node, part)| check(node, part).map_err(|error| error.context(world.describe(node))))
        }
        let moves = |node: NodeId| self.contains(node) && moves(node.slot());
        each(self, |node, body: &Body| if moves(node) { body.check(to) } else { Ok(()) })?;
        each(self, |node, collider: &Collider| if moves(node) { collider.check(to) } else { Ok(()) })?;
        each(self, |node, soft: &SoftBody| {
            let mut tied = soft.pins.iter().filter_map(|pin| pin.body).filter(|&body| self.contains(body));
            require!(tied.all(|body| moves(body) == moves(node)), "its tie would cross two physics worlds");
            if moves(node) { soft.check(to) } else { Ok(()) }
        })?;
        each(self, |_, joint: &Joint| {
            let [base, body] = self.jointed(joint).map(|end| end.filter(|&end| self.contains(end)).map(moves));
            require!(
                base.zip(body).is_none_or(|(base, body)| base == body),
                "its joint would cross two physics worlds. Put both its bodies under one node, and move that"
            );
            if body == Some(true) { joint.check(to) } else { Ok(()) }
        })
    }
}
