//! Components: typed state on nodes, at most one of each type.

use std::any::TypeId;

use fourfold_core::{NodeId, Result};
use fourfold_graph::{SceneGraph, Store};
use fourfold_protocol::{ColumnInfo, DrawnBy};
use serde::Serialize;
use serde::de::DeserializeOwned;

use super::World;
use super::hooks::{Hook, HookSet};
use crate::cameras::RigVersions;
use crate::columns::ColumnSource;
use crate::component::{Components, Descriptor, Site, own_column};
use crate::migration::Migration;
use crate::physics::Physics;
use crate::playback::Animation;
use crate::selection::Selection;

/// The application's own state on a node.
///
/// It is part of the state hash, through `Serialize`, so keep it free of anything that differs from run to run. It
/// may hold a `HashMap`, but a system must not depend on the order of one. Change it only through the world: neither
/// the hash nor a snapshot can follow a write through a shared reference, as to an `Arc<Mutex<_>>`.
///
/// Its check and its hooks run for `spawn`, `insert`, `modify`, `set`, `remove` and `despawn`, and not for the calls that lend
/// it out, such as [`World::get_mut`]. A hook runs before the call that caused it returns, and an error in one ends the run, as
/// a handler's does. Opening a scene, restoring and seeking run none of those, since they bring back what the hooks did.
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not one of the application's own components",
    note = "change a built-in component with `World::modify`, and a `Transform` with `World::update_transform`",
    note = "for a type of your own, derive `Clone`, `Serialize` and `Deserialize`, and implement `Component`"
)]
pub trait Component: Clone + Serialize + DeserializeOwned + Send + Sync + 'static {
    /// The name that selectors, files and messages know it by. No two types in a world may share one.
    const NAME: &'static str;
    /// What brings one from an older scene file up to date.
    const MIGRATIONS: &'static [Migration] = &[];
    /// A scene's components are added a type at a time, by this and then by name. The built-in ones are from -4 to 8.
    const LOAD_ORDER: i32 = 0;
    /// Runs when a node gains one.
    const ON_ATTACH: Option<Hook<Self>> = None;
    /// Runs when a node's is replaced or modified, and is given the old value.
    const ON_REPLACE: Option<Hook<Self>> = None;
    /// Runs when a node loses one, or has been despawned with one.
    const ON_DETACH: Option<Hook<Self>> = None;
    /// Runs for each one once a scene has been opened, to make the [`Generated`](crate::Generated) nodes that the file left out. It
    /// does not run if the scene's running state was restored, since that has them.
    const ON_OPEN: Option<Hook<Self>> = None;
    /// The render feature that draws it, from `gpu::drawn_by`. Each view then gets a clone of it whenever it is changed or lent
    /// out, so keep what is large in an `Arc`.
    const DRAWN_BY: Option<DrawnBy<Self>> = None;

    /// Refuses a value before anything changes. `node` is `None` for a node that has yet to be spawned.
    ///
    /// It runs as a scene opens too. There an error that says something is missing, such as `NotFound`, leaves the component out
    /// with a warning. One such as `InvalidValue` refuses the scene, and so also refuses to save it.
    fn check(&self, _world: &World, _node: Option<NodeId>) -> Result<()> {
        Ok(())
    }
}

impl<T: Component> Descriptor for T {
    type Subsystem = ();

    const TYPE_NAME: &'static str = T::NAME;
    const IS_BUILT_IN: bool = false;
    const RANK: i32 = T::LOAD_ORDER;
    const UPGRADES: &'static [Migration] = T::MIGRATIONS;
    const COLUMN: Option<ColumnSource<()>> = if T::DRAWN_BY.is_some() { own_column::<T>() } else { None };
    const COLUMN_INFO: ColumnInfo<T> = if let Some(DrawnBy(info)) = T::DRAWN_BY { info } else { ColumnInfo::PLAIN };
}

/// A built-in component, or one of the application's own.
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not a component",
    note = "every node has a `Transform`: use `World::transform`, `set_transform` or `update_transform`",
    note = "a `Name`, `Tag`, `StableId`, `Parent` or `Layers` is read by `World::name`, `tags`, `stable_id`, `parent` or `layers`",
    note = "for a type of your own, implement `Component`"
)]
pub trait AnyComponent: Descriptor<Subsystem: Subsystem> {
    /// The hooks that need the whole world, which only the application's types have.
    #[doc(hidden)]
    const HOOKS: HookSet<Self> = HookSet { attach: None, replace: None, detach: None, open: None };

    /// The check that needs the whole world.
    #[doc(hidden)]
    fn check_in(&self, _world: &World, _node: Option<NodeId>) -> Result<()> {
        Ok(())
    }
}

#[diagnostic::do_not_recommend]
impl<T: Component> AnyComponent for T {
    const HOOKS: HookSet<Self> =
        HookSet { attach: T::ON_ATTACH, replace: T::ON_REPLACE, detach: T::ON_DETACH, open: T::ON_OPEN };

    fn check_in(&self, world: &World, node: Option<NodeId>) -> Result<()> {
        if world.graph.stores.get::<T>().is_none() {
            world.registry.components.check(TypeId::of::<T>(), T::NAME)?;
        }
        Component::check(self, world, node)
    }
}

/// The part of a world that a descriptor's hooks work on.
pub trait Subsystem: 'static {
    /// The world's.
    fn of(world: &World) -> &Self;
    /// The same to change, with the graph.
    fn split(world: &mut World) -> (&mut SceneGraph, &mut Self);
}

macro_rules! subsystems {
    ($($field:ident: $kind:ty,)*) => {$(
        impl Subsystem for $kind {
            fn of(world: &World) -> &Self {
                &world.$field
            }

            fn split(world: &mut World) -> (&mut SceneGraph, &mut Self) {
                (&mut world.graph, &mut world.$field)
            }
        }
    )*};
}

subsystems! {
    physics: Physics,
    animation: Animation,
    rigs: RigVersions,
    selection: Selection,
    no_subsystem: (),
}

impl World {
    /// A node's component.
    pub fn get<T: AnyComponent>(&self, node: NodeId) -> Result<&T> {
        self.graph.get(node)
    }

    /// One of the application's own components, to change in place. Built-in ones go through [`modify`](Self::modify).
    pub fn get_mut<T: Component>(&mut self, node: NodeId) -> Result<&mut T> {
        self.get::<T>(node)?;
        Ok(self.graph.stores.get_mut().and_then(|store| store.get_mut(node.slot())).expect("it was found above"))
    }

    /// Changes a component. The new value is checked, and a bad one leaves the old in place.
    pub fn modify<T: AnyComponent>(&mut self, node: NodeId, change: impl FnOnce(&mut T)) -> Result<()> {
        let mut component = self.get::<T>(node)?.clone();
        change(&mut component);
        self.check_component(&component, self.graph.site(Some(node), None))
            .map_err(|error| error.context(self.graph.describe(node)))?;
        self.put(node, component);
        self.sync();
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
        self.get::<T>(node)?;
        T::check_removal(&self.graph, T::Subsystem::of(self), node)
            .map_err(|error| error.context(self.graph.describe(node)))?;
        let (graph, subsystem) = T::Subsystem::split(self);
        let component: T = graph.take_with(subsystem, node).expect("it was found above");
        self.hooks.queue(T::HOOKS.detach, node, &component);
        self.sync();
        Ok(component)
    }

    pub(crate) fn check_component<T: AnyComponent>(&self, component: &T, site: Site) -> Result<()> {
        self.graph.check(T::Subsystem::of(self), component, site)?;
        component.check_in(self, site.node)
    }

    /// Stores a checked component, and returns whether it replaced one.
    pub(crate) fn put<T: AnyComponent>(&mut self, node: NodeId, component: T) -> bool {
        if self.graph.stores.get::<T>().is_none() && !T::IS_LIVE {
            _ = self.registry.add_component::<T>();
        }
        if T::HOOKS.attach.is_some() && !self.has::<T>(node) {
            self.hooks.queue(T::HOOKS.attach, node, &component);
        }
        let (graph, subsystem) = T::Subsystem::split(self);
        let old = graph.put_with(subsystem, node, component);
        if T::IS_BUILT_IN && old.is_none() {
            self.diagnostics.unchecked.insert(node.slot());
        }
        old.inspect(|old| self.hooks.queue(T::HOOKS.replace, node, old)).is_some()
    }

    /// Each enabled node that has a `T`, with it to change.
    pub fn iter_mut<T: Component>(&mut self) -> impl Iterator<Item = (NodeId, &mut T)> {
        self.graph.note_listing::<T>();
        let all = self.graph.stores.get_mut().into_iter().flat_map(Store::iter_mut);
        all.filter(|(node, _)| self.graph.nodes.is_active(node.slot()))
    }

    /// Whether the node exists and has a `T`.
    pub fn has<T: AnyComponent>(&self, node: NodeId) -> bool {
        self.graph.has::<T>(node)
    }

    /// Each enabled node that has a `T`, with it. The order is the same in every run.
    pub fn iter<T: AnyComponent>(&self) -> impl Iterator<Item = (NodeId, &T)> {
        self.graph.iter::<T>()
    }

    /// Every node that has a `T`, enabled or not.
    pub fn find_by_component<T: AnyComponent>(&self) -> impl Iterator<Item = NodeId> {
        self.graph.find_by_component::<T>()
    }
}
