//! The types that a scene, a snapshot or a recording may name, and how to read each back.

use std::any::TypeId;
use std::collections::BTreeMap;
use std::sync::{Arc, LazyLock};

use fourfold_core::{Error, ErrorCode, NodeId, Result, require};
use fourfold_graph::SceneGraph;
use fourfold_graphics::LivePoints;
use fourfold_notation::{JsonError, Style};
use fourfold_scene3d::LiveMesh;
use serde_json::Value;

use super::World;
use super::commands::{
    AnyCommand, ApplyImpulse, Command, Despawn, Drive, OpenScene, Seek, SetJointPositions, SetModel, SetTransforms,
    Teleport, load_command,
};
use super::components::Subsystem;
use super::components::{AnyComponent, Component};
use super::events::{Binder, Handler, bind_handler};

use super::built_in::{ComponentVisitor, visit_built_in};
use super::data::{Reader, component_reader, written, written_exactly};
use super::real_time::RealTimePassed;
use super::resources::{Resource, Resources, load_resource, resource_reader};
use crate::columns::ColumnWriter;
use crate::component::{Components, Exposure};
use crate::physics::Samplers;
use crate::picking::Testers;
use crate::playback::Accessors;

/// Entries by name. A name belongs to the first type that has it. Clones share the table until one is added to.
#[derive(Clone)]
pub(crate) struct Kinds<F> {
    what: &'static str,
    by_name: Arc<BTreeMap<&'static str, (TypeId, F)>>,
}

impl<F: Copy> Kinds<F> {
    fn new(what: &'static str) -> Self {
        Self { what, by_name: Arc::default() }
    }

    pub(crate) fn check(&self, kind: TypeId, name: &str) -> Result<()> {
        let is_free = self.by_name.get(name).is_none_or(|(known, _)| *known == kind);
        require!(is_free, "another type of {} is named {name}", self.what);
        Ok(())
    }

    /// Returns whether the name is new.
    #[inline(never)]
    pub(crate) fn add(&mut self, kind: TypeId, name: &'static str, reader: F) -> Result<bool> {
        self.check(kind, name)?;
        let is_new = !self.by_name.contains_key(name);
        if is_new {
            Arc::make_mut(&mut self.by_name).insert(name, (kind, reader));
        }
        Ok(is_new)
    }

    pub(crate) fn each(&self) -> impl Iterator<Item = (&'static str, F)> {
        self.by_name.iter().map(|(name, (_, reader))| (*name, *reader))
    }

    pub(crate) fn find(&self, name: &str) -> Result<(&'static str, F)> {
        self.by_name.get_key_value(name).map(|(name, (_, reader))| (*name, *reader)).ok_or_else(|| {
            let what = self.what;
            Error::new(
                ErrorCode::InvalidData,
                format!("this world knows no {what} named {name}. Call `register_{what}` first"),
            )
        })
    }
}

/// A component's descriptor with its type erased, for the code that knows it only by name.
#[derive(Clone, Copy)]
pub(crate) struct ComponentType {
    pub(super) exposure: Exposure,
    pub(super) rank: i32,
    pub(super) is_built_in: bool,
    /// Puts back a store from a snapshot's bytes.
    pub(super) load: fn(&mut SceneGraph, &[u8]) -> Result<()>,
    /// Refuses values that no world could have come to. How nodes stand to each other may have changed in any way.
    pub(super) check_loaded: fn(&World) -> Result<()>,
    pub(super) scene: Reader,
    /// A slot's component as a scene file has it.
    pub(super) write: fn(&SceneGraph, u32, Style) -> Option<Result<Value, JsonError>>,
    /// The nodes whose components may hold the mesh, texture or clip with this digest.
    pub(super) find_asset: for<'a> fn(&'a SceneGraph, u64) -> Box<dyn Iterator<Item = NodeId> + 'a>,
    pub(super) remove: fn(&mut World, NodeId) -> Result<()>,
    /// Queues its hook for having been opened, for each node that has one.
    pub(super) queue_open: Option<fn(&mut World)>,
    register: fn(&mut Registry) -> Result<()>,
}

impl ComponentType {
    fn of<T: AnyComponent>() -> Self {
        Self {
            exposure: T::EXPOSURE,
            rank: T::RANK,
            is_built_in: T::IS_BUILT_IN,
            load: |graph, bytes| graph.load_store(&T::INFO, bytes),
            check_loaded: |world| {
                world.graph.stores.each::<T>().try_for_each(|(node, it)| check_loaded(world, node, it))
            },
            scene: component_reader::<T>(),
            write: |graph, slot, style| {
                let value = graph.stores.component::<T>(slot)?;
                Some(if T::IS_BUILT_IN { written(value, style) } else { written_exactly(value) })
            },
            find_asset: |graph, id| {
                // Live content has no bytes, and is measured under a digest that is not its own.
                let may_be_it = move |&(digest, bytes): &(u64, usize)| digest == id || bytes == 0;
                let may_hold = move |value: &T| fourfold_core::measure::Measure::of(value).assets.iter().any(may_be_it);
                Box::new(graph.stores.each().filter(move |(_, value)| may_hold(value)).map(|(node, _)| node))
            },
            remove: |world, node| world.remove::<T>(node).map(drop),
            queue_open: if const { T::HOOKS.open.is_some() } { Some(queue_open::<T>) } else { None },
            register: Registry::add_component::<T>,
        }
    }
}

fn check_loaded<T: AnyComponent>(world: &World, node: NodeId, value: &T) -> Result<()> {
    let validate = || value.validate(&world.graph, T::Subsystem::of(world), world.graph.site(Some(node), None));
    match value.check_stored().and_then(|()| validate()) {
        Err(error) if matches!(error.code(), ErrorCode::InvalidValue | ErrorCode::MissingFeature) => {
            Err(error.context(format_args!("the {} of {node}", T::TYPE_NAME)))
        }
        _ => Ok(()),
    }
}

/// Queues the hook for the `T` of a node that is about to be despawned.
fn queue_detach<T: AnyComponent>(world: &mut World, node: NodeId) {
    if let Some(component) = world.graph.stores.component(node.slot()) {
        world.hooks.queue(T::HOOKS.detach, node, component);
    }
}

fn queue_open<T: AnyComponent>(world: &mut World) {
    world.graph.stores.each::<T>().for_each(|(node, component)| world.hooks.queue(T::HOOKS.open, node, component));
}

/// How a type of resource is read.
#[derive(Clone, Copy)]
pub(crate) struct ResourceType {
    pub(super) load: fn(&mut Resources, &[u8]) -> Result<()>,
    pub(super) scene: Reader,
}

type FillColumn = fn(&World, ColumnWriter<'_>);
type QueueHook = fn(&mut World, NodeId);
type CommandReader = fn(&[u8]) -> Result<Box<dyn AnyCommand>>;

/// The types that a world knows by name. It is the program's and not the state's, so a restore takes nothing from it.
#[derive(Clone)]
pub(crate) struct Registry {
    pub(crate) components: Kinds<ComponentType>,
    pub(crate) resources: Kinds<ResourceType>,
    pub(crate) commands: Kinds<CommandReader>,
    pub(crate) handlers: Kinds<Binder>,
    /// One for each type of component that has a hook for being detached. They are in the order of their names, since the order
    /// of registration is no part of the state.
    pub(super) detach_hooks: Vec<(&'static str, QueueHook)>,
    /// By the type of its values, what fills each column of a pose snapshot.
    pub(crate) columns: Arc<BTreeMap<TypeId, FillColumn>>,
}

impl Registry {
    pub(crate) fn add_component<T: AnyComponent>(&mut self) -> Result<()> {
        let is_new = self.components.add(TypeId::of::<T>(), T::TYPE_NAME, ComponentType::of::<T>())?;
        if const { T::HOOKS.detach.is_some() } && is_new {
            self.detach_hooks.push((T::TYPE_NAME, queue_detach::<T>));
            self.detach_hooks.sort_unstable_by_key(|&(name, _)| name);
        }
        self.add_column::<T>();
        Ok(())
    }

    fn add_column<T: AnyComponent>(&mut self) {
        if let Some(source) = T::COLUMN {
            let fill: FillColumn = |world, writer| {
                let source = T::COLUMN.expect("it was found above");
                (source.fill)(&world.graph, T::Subsystem::of(world), writer);
            };
            self.add_fill(source.id, fill);
        }
    }

    fn add_fill(&mut self, column: TypeId, fill: FillColumn) {
        if !self.columns.contains_key(&column) {
            Arc::make_mut(&mut self.columns).insert(column, fill);
        }
    }

    /// Of its components, resources and handlers.
    pub(crate) fn type_names(&self) -> impl Iterator<Item = &'static str> {
        self.components.by_name.keys().chain(self.resources.by_name.keys()).chain(self.handlers.by_name.keys()).copied()
    }

    pub(crate) fn type_count(&self) -> usize {
        self.components.by_name.len() + self.resources.by_name.len() + self.handlers.by_name.len()
    }

    fn add_command<C: Command>(&mut self) -> Result<()> {
        self.commands.add(TypeId::of::<C>(), C::NAME, load_command::<C>).map(drop)
    }
}

impl ComponentVisitor for Registry {
    fn visit<T: AnyComponent>(&mut self) -> Result<()> {
        self.add_component::<T>()
    }
}

impl Default for Registry {
    fn default() -> Self {
        static BUILT_IN: LazyLock<Registry> = LazyLock::new(|| Registry::built_in().expect("built-in names differ"));
        BUILT_IN.clone()
    }
}

impl Registry {
    fn built_in() -> Result<Self> {
        let mut registry = Self {
            components: Kinds::new("component"),
            resources: Kinds::new("resource"),
            commands: Kinds::new("command"),
            handlers: Kinds::new("handler"),
            detach_hooks: Vec::new(),
            columns: Arc::default(),
        };
        visit_built_in(&mut registry)?;
        registry.add_column::<LiveMesh>();
        registry.add_column::<LivePoints>();
        macro_rules! commands {
            ($($kind:ident)*) => { $(registry.add_command::<$kind>()?;)* };
        }
        commands!(ApplyImpulse Despawn Drive OpenScene RealTimePassed Seek SetJointPositions SetModel SetTransforms Teleport);
        Ok(registry)
    }
}

/// All that a program has told a world of its types, for another world that is to read the same files.
#[derive(Clone)]
pub(crate) struct Types {
    registry: Registry,
    fields: Samplers,
    solvers: fourfold_solver::SolverRegistry,
    hit_tests: Testers,
    properties: Accessors,
}

impl World {
    pub(crate) fn types(&self) -> Types {
        Types {
            registry: self.registry.clone(),
            fields: self.physics.samplers.clone(),
            solvers: self.physics.solvers.clone(),
            hit_tests: self.picking.testers.clone(),
            properties: self.animation.properties.clone(),
        }
    }

    pub(crate) fn set_types(&mut self, types: Types) {
        (self.registry, self.physics.samplers, self.physics.solvers) = (types.registry, types.fields, types.solvers);
        (self.picking.testers, self.animation.properties) = (types.hit_tests, types.properties);
    }

    /// Learns the types that another world's state may need.
    pub(super) fn learn_types(&mut self, other: &Self) {
        if !Arc::ptr_eq(&self.registry.components.by_name, &other.registry.components.by_name) {
            other.registry.components.each().for_each(|(_, kind)| _ = (kind.register)(&mut self.registry));
        }
        self.physics.samplers.extend(other.physics.samplers.clone());
        other.physics.solvers.all().for_each(|adapter| _ = self.physics.solvers.add(adapter));
        self.picking.testers.extend(&other.picking.testers);
        self.animation.properties.extend(other.animation.properties.clone());
    }
}

/// To read a scene, a snapshot or a recording, a world must know each of the application's types in it. Each call refuses a
/// name that another type has.
impl World {
    /// Makes a type of component known. One that has ever been on a node of this world already is.
    pub fn register_component<T: Component>(&mut self) -> Result<()> {
        self.registry.add_component::<T>()
    }

    /// Makes a type of resource known. One that has ever been in this world already is.
    pub fn register_resource<T: Resource>(&mut self) -> Result<()> {
        self.registry
            .resources
            .add(TypeId::of::<T>(), T::NAME, ResourceType { load: load_resource::<T>, scene: resource_reader::<T>() })
            .map(drop)
    }

    /// Makes a type of command known, so that a recording which holds it can be replayed.
    pub fn register_command<C: Command>(&mut self) -> Result<()> {
        self.registry.add_command::<C>()
    }

    /// Makes a handler known. One that has ever listened in this world already is.
    pub fn register_handler<H: Handler>(&mut self) -> Result<()> {
        self.registry.handlers.add(TypeId::of::<H>(), H::NAME, bind_handler::<H>).map(drop)
    }
}
