//! Components: typed state on nodes, at most one of each type.

use std::marker::PhantomData;

use fourfold_messages::{NodeId, Result};
use serde::Serialize;
use serde::de::DeserializeOwned;

use super::store::{Store, is_announced};
use crate::changes::Footprint;
use crate::{Event, Migration, World};

/// The application's own state on a node.
///
/// It is part of the state hash, through `Serialize`, so keep it free of anything that differs from run to run. It
/// may hold a `HashMap`, but a system must not depend on the order of one.
pub trait Component: Clone + Serialize + DeserializeOwned + Send + Sync + 'static {
    /// The name that selectors, files and messages know it by. No two types in a world may share one.
    const NAME: &'static str;

    /// What brings one from an older scene file up to date.
    const MIGRATIONS: &'static [Migration] = &[];
}

/// Where something is about to be put.
#[derive(Clone, Copy)]
#[allow(unreachable_pub)]
pub struct Site {
    /// `None` for a node that has yet to be spawned.
    pub(crate) node: Option<NodeId>,
    /// The slot of the parent that it will have.
    pub(crate) parent: Option<u32>,
    /// Whether the joint that comes in the same bundle, if one does, takes a motor.
    pub(crate) takes_motor: Option<bool>,
    pub(crate) is_transient: bool,
}

/// What the world does about a type of component. Nothing outside the crate can name it, which seals
/// [`AnyComponent`].
#[allow(unreachable_pub)]
pub trait Behaviour: Sized {
    const TYPE_NAME: &'static str;
    /// Whether a solver must hear when its node moves.
    const PHYSICAL: bool = false;
    /// Whether the renderer hears of it in a node's dressing.
    const DRESSES: bool = false;
    /// A node has at most one component of which this is true.
    const IS_CONTROL: bool = false;
    /// Whether it is an order, which a new one is expected to replace.
    const REPLACEABLE: bool = false;
    /// Whether a scene file may leave out the defaults within it. The application's own type may be read in a way that
    /// does not let them be put back.
    const IS_BUILT_IN: bool = true;
    /// Whether its content comes from outside the world, so that its node must be transient.
    const IS_LIVE: bool = false;
    const UPGRADES: &'static [Migration] = &[];

    /// Whether it changes a persistent node, a solver or the random state, so that its own node cannot be transient.
    fn acts_on_state(&self) -> bool {
        Self::PHYSICAL
    }

    /// Adds the memory that a copy of it keeps alive, and that is not serialised.
    fn add_derived(&self, _footprint: &mut Footprint) {}

    /// For a joint, whether it takes a motor.
    fn takes_motor(&self) -> Option<bool> {
        None
    }

    fn validate(&self, _world: &World, _site: Site) -> Result<()> {
        Ok(())
    }

    /// For one that a snapshot has put in the world, which `validate` may take as having passed already.
    fn check_stored(&self) -> Result<()> {
        Ok(())
    }

    fn check_removal(_world: &World, _node: NodeId) -> Result<()> {
        Ok(())
    }

    /// Called after the node's component was added, replaced or removed.
    fn changed(_world: &mut World, _node: NodeId, _old: Option<&Self>) {}

    /// Called after a patch wrote the node's component. What follows from that in the state is in the patch too.
    fn patched(world: &mut World, node: NodeId) {
        if Self::IS_BUILT_IN {
            world.nodes.reshape(node.slot());
            world.nodes.mark_moved(node.slot());
        }
    }
}

/// A built-in component, or one of the application's own.
pub trait AnyComponent: Behaviour + Clone + Serialize + DeserializeOwned + Send + Sync + 'static {}

impl<T: Component> Behaviour for T {
    const TYPE_NAME: &'static str = T::NAME;
    const IS_BUILT_IN: bool = false;
    const UPGRADES: &'static [Migration] = T::MIGRATIONS;

    fn validate(&self, world: &World, _: Site) -> Result<()> {
        if world.stores.get::<T>().is_some() { Ok(()) } else { world.registry.components.check::<T>(T::NAME) }
    }
}

impl<T: Component> AnyComponent for T {}

/// A node gained a `T`. It is delivered when the system, handler or edit that added it returns. The built-in
/// components of transient nodes give neither this nor [`Detached`].
#[derive(Debug)]
pub struct Attached<T> {
    /// The node, which may have been despawned since.
    pub node: NodeId,
    kind: PhantomData<T>,
}

impl<T: AnyComponent> Event for Attached<T> {}

/// A node lost a `T`, or was despawned with one. It is delivered when the system, handler or edit that did so returns.
#[derive(Debug)]
#[non_exhaustive]
pub struct Detached<T> {
    /// The node, which may have been despawned.
    pub node: NodeId,
    /// The component that it had.
    pub component: T,
}

impl<T: AnyComponent> Event for Detached<T> {}

impl World {
    /// A node's component.
    pub fn get<T: AnyComponent>(&self, node: NodeId) -> Result<&T> {
        self.stores.component(self.nodes.slot(node)?).ok_or_else(|| self.lacks(node, T::TYPE_NAME))
    }

    /// One of the application's own components, to change in place. Built-in ones go through [`modify`](Self::modify).
    pub fn get_mut<T: Component>(&mut self, node: NodeId) -> Result<&mut T> {
        self.get::<T>(node)?;
        Ok(self.stores.get_mut().and_then(|store| store.get_mut(node.slot())).expect("it was found above"))
    }

    /// Whether the node exists and has a `T`.
    pub fn has<T: AnyComponent>(&self, node: NodeId) -> bool {
        self.contains(node) && self.stores.component::<T>(node.slot()).is_some()
    }

    /// Changes a component. The new value is checked, and a bad one leaves the old in place.
    pub fn modify<T: AnyComponent>(&mut self, node: NodeId, change: impl FnOnce(&mut T)) -> Result<()> {
        let mut component = self.get::<T>(node)?.clone();
        change(&mut component);
        self.check_component(&component, self.site(Some(node), None))
            .map_err(|error| error.context(self.describe(node)))?;
        self.put(node, component);
        self.sync_physics();
        Ok(())
    }

    /// Has a node's component be this one, whether it had one or not. An equal one changes nothing and is not drawn again,
    /// so a system can set a widget from the state in every step.
    pub fn set<T: AnyComponent + PartialEq>(&mut self, node: NodeId, component: T) -> Result<()> {
        match self.get::<T>(node) {
            Ok(present) if *present == component => Ok(()),
            Ok(_) => self.modify(node, |present| *present = component),
            Err(_) => self.insert(node, component),
        }
    }

    /// Takes a component off a node.
    pub fn remove<T: AnyComponent>(&mut self, node: NodeId) -> Result<T> {
        let slot = self.nodes.slot(node)?;
        if self.has::<T>(node) {
            T::check_removal(self, node).map_err(|error| error.context(self.describe(node)))?;
        }
        let removed = self.stores.get_mut().and_then(|store| store.remove(slot));
        let component: T = removed.ok_or_else(|| self.lacks(node, T::TYPE_NAME))?;
        self.nodes.count_physical(Some(slot), -i32::from(T::PHYSICAL));
        T::changed(self, node, Some(&component));
        self.sync_physics();
        if is_announced::<T>(node) {
            self.events.post(Some(node), || Detached { node, component: component.clone() });
        }
        Ok(component)
    }

    /// Each enabled node that has a `T`, with it. The order is the same in every run.
    pub fn iter<T: AnyComponent>(&self) -> impl Iterator<Item = (NodeId, &T)> {
        self.note_listing::<T>();
        self.stores.each().filter(|(node, _)| self.nodes.is_active(node.slot()))
    }

    /// Each enabled node that has a `T`, with it to change.
    pub fn iter_mut<T: Component>(&mut self) -> impl Iterator<Item = (NodeId, &mut T)> {
        self.note_listing::<T>();
        let all = self.stores.get_mut().into_iter().flat_map(Store::iter_mut);
        all.filter(|(node, _)| self.nodes.is_active(node.slot()))
    }

    /// Every node that has a `T`, enabled or not.
    pub fn find_by_component<T: AnyComponent>(&self) -> impl Iterator<Item = NodeId> {
        self.note_listing::<T>();
        self.stores.each::<T>().map(|(node, _)| node)
    }

    /// For a call that goes through every `T`, which a recorder must know of if any is on a transient node.
    pub(super) fn note_listing<T: AnyComponent>(&self) {
        if self.nodes.transient.has_nodes() && self.stores.has_transient::<T>() {
            self.nodes.transient.note_use();
        }
    }

    /// Where a node is, or will be under a parent that its bundle names.
    pub(crate) fn site(&self, node: Option<NodeId>, parent: Option<NodeId>) -> Site {
        let present = || self.nodes.hierarchy.parent(node?.slot());
        let parent = parent.filter(|&parent| self.contains(parent)).map(NodeId::slot).or_else(present);
        Site { node, parent, takes_motor: None, is_transient: node.is_some_and(NodeId::is_transient) }
    }

    /// Stores a checked component, and returns whether it replaced one.
    pub(crate) fn put<T: AnyComponent>(&mut self, node: NodeId, component: T) -> bool {
        if self.stores.get::<T>().is_none() && !T::IS_LIVE {
            _ = self.registry.add_component::<T>();
        }
        let old = self.stores.insert(node, component);
        self.nodes.slots[node.slot() as usize].dressed |= T::DRESSES;
        self.nodes.count_physical(Some(node.slot()), i32::from(T::PHYSICAL && old.is_none()));
        T::changed(self, node, old.as_ref());
        if old.is_none() && is_announced::<T>(node) {
            self.events.post(Some(node), || Attached::<T> { node, kind: PhantomData });
        }
        old.is_some()
    }
}
