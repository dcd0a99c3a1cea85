//! Physics worlds: which one a node is in, and what may move from one to another.

use std::sync::{Arc, Weak};

use fourfold_core::{NodeId, Result, require};
use fourfold_graph::{Footprint, SceneGraph};
use fourfold_solver::{Body, Collider, Joint, Outcome, PhysicsFeature, PhysicsWorld, SoftBody, Solver, Units};
use glam::Affine3A;
use parking_lot::Mutex;

use super::joints::jointed;
use super::{Character, Physics, SpaceId, rigid};
use crate::component::{Components, Descriptor, Site, defaults};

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
    pub(super) is_changed: bool,
    /// Whether its node was enabled when what is in it was last synchronised, or `None` if that is due in any case.
    pub(super) synced: Option<bool>,
    pub(super) outcome: Outcome,
}

impl Space {
    pub(super) fn new(settings: PhysicsWorld) -> Self {
        Self::of(settings, settings.adapter().create(&settings), false, None)
    }

    pub(super) fn of(settings: PhysicsWorld, solver: Box<dyn Solver>, is_changed: bool, synced: Option<bool>) -> Self {
        Self {
            settings,
            solver: Held::Own(solver, Mutex::default()),
            origin: None,
            is_changed,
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
            footprint.add_shared(solver, solver.stats().copied_bytes as usize);
        }
    }

    pub(super) fn solver_mut(&mut self) -> &mut dyn Solver {
        (self.is_changed, self.origin) = (true, None);
        self.solver.get_mut()
    }

    /// Where everything sleeps and nothing has changed, the pool is not even woken.
    pub(super) fn step(
        &mut self,
        delta: f32,
        contact_reporting: fourfold_solver::ContactReporting,
        pool: Option<&rayon::ThreadPool>,
    ) {
        if !std::mem::take(&mut self.is_changed) && self.solver().is_at_rest() {
            return self.outcome.clear();
        }
        self.origin = None;
        let mut step = || self.solver.get_mut().step(delta, contact_reporting, &mut self.outcome);
        match pool {
            Some(pool) => pool.install(step),
            None => step(),
        }
        self.outcome.sleep_changes.sort_unstable();
        self.outcome.broken.sort_by_key(|&(node, _)| node);
    }
}

impl Clone for Space {
    fn clone(&self) -> Self {
        Self { solver: self.solver.clone(), origin: self.origin.clone(), outcome: Outcome::default(), ..*self }
    }
}

impl Physics {
    /// Each physics world, with its settings.
    pub(crate) fn worlds(&self) -> impl Iterator<Item = (SpaceId, &PhysicsWorld)> {
        self.spaces.iter().map(|(&id, space)| (id, &space.settings))
    }

    /// Copies each solver that it shares with a snapshot, which its next step would otherwise have to do.
    pub(crate) fn own_solvers(&mut self) {
        self.spaces.values_mut().for_each(|space| space.solver.make_own());
    }

    /// Drops a world, with the links to whatever was in it.
    pub(super) fn close_space(&mut self, space: SpaceId) {
        if let Some(closed) = self.spaces.remove(&space) {
            self.log.give_up();
            let links = &mut self.links;
            let unassigned = links.bodies.extract(|_, link| link.space == space).into_iter();
            self.unassigned.extend(unassigned.filter_map(|(node, _)| Some((node, closed.solver().body(node)?))));
            links.colliders.extract(|_, link| link.space == space);
            links.softs.extract(|_, link| link.space == space);
            links.lapsed_joints.retain(|&(of, _)| of != space);
            links.joints.values_mut().for_each(|link| _ = link.told.take_if(|told| told.space == space));
        }
    }

    /// The world, if its solver can take these settings.
    fn space_for(&self, id: SpaceId, settings: &PhysicsWorld) -> Option<&Space> {
        let kind = |world: &PhysicsWorld| (world.capabilities().name, world.units.length, world.units.mass);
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

impl Descriptor for PhysicsWorld {
    type Subsystem = Physics;

    const TYPE_NAME: &'static str = "PhysicsWorld";
    const RANK: i32 = -4;

    defaults! {
        Units = Units::default();
        PhysicsWorld = PhysicsWorld::default();
    }

    fn acts_on_state(&self) -> bool {
        true
    }

    fn validate(&self, graph: &SceneGraph, physics: &Physics, site: Site) -> Result<()> {
        let settings = physics.solvers.resolve(*self)?;
        let Some(node) = site.node.filter(|node| graph.nodes.slots[node.slot() as usize].physical > 0) else {
            return Ok(());
        };
        if graph.get::<Self>(node).is_ok_and(|old| old.capabilities() == settings.capabilities()) {
            return Ok(());
        }
        let space = physics.space_under(graph, Some(node.slot()));
        check_move(graph, &settings, |slot| {
            physics.space_of(graph, slot) == space
                && graph.nodes.hierarchy.lineage(slot).skip(1).any(|above| above == node.slot())
        })
    }

    fn check_removal(graph: &SceneGraph, physics: &Physics, node: NodeId) -> Result<()> {
        let outer = &physics.spaces[&physics.space_of(graph, node.slot())].settings;
        check_move(graph, outer, |slot| physics.space_of(graph, slot) == Some(node))
    }

    fn changed(graph: &mut SceneGraph, physics: &mut Physics, node: NodeId, _: Option<&Self>) {
        let settings = physics.name_solver(graph, node);
        if settings.is_none_or(|settings| physics.space_for(Some(node), &settings).is_none()) {
            physics.end_contacts(graph, Some(node));
        }
        match settings {
            Some(settings) => _ = physics.open_space(Some(node), settings),
            None => physics.close_space(Some(node)),
        }
        graph.nodes.unsynced.insert(node.slot());
    }
}

impl Physics {
    /// Gives a node's settings the solver that they were checked to have.
    fn name_solver(&self, graph: &mut SceneGraph, node: NodeId) -> Option<PhysicsWorld> {
        let settings = graph.stores.component_mut::<PhysicsWorld>(node.slot())?;
        *settings = self.solvers.resolve(*settings).ok()?;
        Some(*settings)
    }

    pub(crate) fn settings(&self) -> PhysicsWorld {
        self.spaces[&None].settings
    }

    pub(crate) fn set_settings(&mut self, graph: &mut SceneGraph, settings: PhysicsWorld) -> Result<()> {
        let settings = self.solvers.resolve(settings)?;
        if settings.capabilities() != self.settings().capabilities() {
            check_move(graph, &settings, |slot| self.space_of(graph, slot).is_none())?;
        }
        if self.space_for(None, &settings).is_none() {
            self.end_contacts(graph, None);
        }
        if self.open_space(None, settings) {
            self.resync(graph);
        }
        Ok(())
    }

    pub(crate) fn physics_world_of(&self, graph: &SceneGraph, node: NodeId) -> Result<Option<NodeId>> {
        Ok(self.space_of(graph, graph.nodes.slot(node)?))
    }

    /// A world's own node is outside it, so that a table can be a body and carry a game.
    pub(crate) fn space_of(&self, graph: &SceneGraph, slot: u32) -> SpaceId {
        self.space_under(graph, graph.nodes.hierarchy.parent(slot))
    }

    pub(crate) fn space_under(&self, graph: &SceneGraph, parent: Option<u32>) -> SpaceId {
        let lineage = parent.filter(|_| self.spaces.len() > 1).map(|parent| graph.nodes.hierarchy.lineage(parent));
        lineage?.map(|slot| graph.nodes.id(slot)).find(|&node| self.spaces.contains_key(&Some(node)))
    }

    pub(crate) fn settings_of(&self, graph: &SceneGraph, slot: u32) -> &PhysicsWorld {
        &self.spaces[&self.space_of(graph, slot)].settings
    }

    /// From the space of a node's parent to that of its physics world.
    pub(crate) fn parent_in_space(&self, graph: &SceneGraph, slot: u32) -> Affine3A {
        let space = self.space_of(graph, slot);
        rigid::carrier(&graph.nodes, slot, space)
            .map_or(Affine3A::IDENTITY, |parent| rigid::matrix(&graph.nodes, parent, space))
    }

    pub(super) fn settings_at(&self, graph: &SceneGraph, site: Site) -> &PhysicsWorld {
        &self.spaces[&self.space_under(graph, site.parent)].settings
    }

    /// Refuses a new parent in whose physics world a node, or something below it, could not be.
    pub(crate) fn check_reparent(&self, graph: &SceneGraph, root: u32, parent: Option<u32>) -> Result<()> {
        let (from, to) = (self.space_of(graph, root), self.space_under(graph, parent));
        if from == to || graph.nodes.slots[root as usize].physical == 0 {
            return Ok(());
        }
        let moves =
            |slot| self.space_of(graph, slot) == from && graph.nodes.hierarchy.lineage(slot).any(|above| above == root);
        check_move(graph, &self.spaces[&to].settings, moves)
            .map_err(|error| error.context("it cannot go to that physics world"))
    }
}

fn check_move(graph: &SceneGraph, to: &PhysicsWorld, moves: impl Fn(u32) -> bool) -> Result<()> {
    fn each<T: 'static>(graph: &SceneGraph, check: impl Fn(NodeId, &T) -> Result<()>) -> Result<()> {
        let mut all = graph.stores.each();
        all.try_for_each(|(node, part)| check(node, part).map_err(|error| error.context(graph.describe(node))))
    }
    let moves = |node: NodeId| graph.contains(node) && moves(node.slot());
    each(graph, |node, body: &Body| if moves(node) { body.check(to) } else { Ok(()) })?;
    each(graph, |node, collider: &Collider| if moves(node) { collider.check(to) } else { Ok(()) })?;
    each(
        graph,
        |node, _: &Character| if moves(node) { to.capabilities().require(PhysicsFeature::Characters) } else { Ok(()) },
    )?;
    each(graph, |node, soft: &SoftBody| {
        let mut tied = soft.pins.iter().filter_map(|pin| pin.body).filter(|&body| graph.contains(body));
        require!(tied.all(|body| moves(body) == moves(node)), "its tie would cross two physics worlds");
        if moves(node) { soft.check(to) } else { Ok(()) }
    })?;
    each(graph, |_, joint: &Joint| {
        let [base, body] = jointed(graph, joint).map(|end| end.filter(|&end| graph.contains(end)).map(moves));
        require!(
            base.zip(body).is_none_or(|(base, body)| base == body),
            "its joint would cross two physics worlds. Put both its bodies under one node, and move that"
        );
        if body == Some(true) { joint.check(to) } else { Ok(()) }
    })
}
