//! Scopes: things put in a world that are taken out together.

use std::fmt;
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, Mutex};

use fourfold_core::{Error, ErrorCode, NodeId, Result};
use fourfold_graph::{Event, ListenerId};
use serde::{Deserialize, Serialize};

use super::World;
use super::resources::Resource;
use super::schedule::SystemId;
use super::time::PauseChanged;

type Release = Box<dyn FnOnce(&mut World) + Send + Sync>;

/// The settings that [`World::configure`] was given.
struct Configured<S>(S);

impl<S: Send + Sync + 'static> Event for Configured<S> {}

/// What a scope owns that a snapshot can hold.
#[derive(Clone, Serialize, Deserialize)]
enum Part {
    Node(NodeId),
    System(SystemId),
    Listener(ListenerId),
    Resource(String),
}

#[derive(Clone)]
enum Owned {
    Part(Part),
    /// Snapshots share it, and it is called once in all.
    Deferred(Arc<Mutex<Option<Release>>>),
}

#[derive(Serialize, Deserialize)]
pub(crate) struct StoredScope(Vec<Part>);

impl StoredScope {
    pub(crate) fn of(scope: &Scope) -> Self {
        Self(
            scope
                .0
                .iter()
                .filter_map(|owned| if let Owned::Part(part) = owned { Some(part.clone()) } else { None })
                .collect(),
        )
    }

    /// The closures are those of the program's scope.
    pub(crate) fn bind(self, program: &Scope) -> Scope {
        let closures = program.0.iter().filter(|owned| matches!(owned, Owned::Deferred(_))).cloned();
        Scope(closures.chain(self.0.into_iter().map(Owned::Part)).collect())
    }
}

/// Owns nodes, systems, listeners, resources and anything else, and releases each once, last first.
///
/// What has already been removed by other means is passed over. Dropping a scope leaves its things in the world.
#[derive(Default)]
pub struct Scope(Vec<Owned>);

impl Scope {
    /// A scope that owns nothing.
    pub fn new() -> Self {
        Self::default()
    }

    /// Will despawn a node, with all below it. Returns the node.
    pub fn own_node(&mut self, node: NodeId) -> NodeId {
        self.0.push(Owned::Part(Part::Node(node)));
        node
    }

    /// Will remove a system.
    pub fn own_system(&mut self, system: SystemId) {
        self.0.push(Owned::Part(Part::System(system)));
    }

    /// Will remove a listener.
    pub fn own_listener(&mut self, listener: ListenerId) {
        self.0.push(Owned::Part(Part::Listener(listener)));
    }

    /// Until it is released, calls `hook` when the world is paused or runs again, with whether it is now paused.
    #[track_caller]
    pub fn on_pause(
        &mut self,
        world: &mut World,
        hook: impl Fn(&mut World, bool) -> Result<()> + Send + Sync + 'static,
    ) {
        self.own_listener(world.on_any(move |world, change: &PauseChanged| hook(world, change.paused)));
    }

    /// Until it is released, calls `hook` with the settings of this type that [`World::configure`] is given.
    #[track_caller]
    pub fn on_configure<S: Send + Sync + 'static>(
        &mut self,
        world: &mut World,
        hook: impl Fn(&mut World, &S) -> Result<()> + Send + Sync + 'static,
    ) {
        self.own_listener(world.on_any(move |world, Configured(settings): &Configured<S>| hook(world, settings)));
    }

    /// Will remove the resource of a type.
    pub fn own_resource<T: Resource>(&mut self) {
        self.0.push(Owned::Part(Part::Resource(T::NAME.into())));
    }

    /// Will call `release`. It is not called again if a restored snapshot brings the scope back.
    pub fn defer(&mut self, release: impl FnOnce(&mut World) + Send + Sync + 'static) {
        self.0.push(Owned::Deferred(Arc::new(Mutex::new(Some(Box::new(release))))));
    }

    /// Releases everything, in the reverse of the order in which it was taken on.
    pub fn release(self, world: &mut World) {
        for owned in self.0.into_iter().rev() {
            match owned {
                Owned::Part(Part::Node(node)) => _ = world.despawn(node),
                Owned::Part(Part::System(system)) => _ = world.remove_system(system),
                Owned::Part(Part::Listener(listener)) => _ = world.off(listener),
                Owned::Part(Part::Resource(name)) => world.resources.discard(&name),
                Owned::Deferred(held) => {
                    let release = held.lock().ok().and_then(|mut held| held.take());
                    release.into_iter().for_each(|release| release(world));
                }
            }
        }
    }

    /// A copy for a snapshot.
    pub(crate) fn share(&self) -> Self {
        Self(self.0.clone())
    }
}

impl fmt::Debug for Scope {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Scope").field("owned", &self.0.len()).finish()
    }
}

/// Counts the requests for a stage, so that one which is still being built can tell that it is no longer the newest.
#[derive(Clone, Debug, Default)]
pub struct StageQueue(Arc<AtomicU64>);

impl StageQueue {
    /// Makes a request, and returns its number.
    pub fn join(&self) -> u64 {
        self.0.fetch_add(1, Ordering::AcqRel) + 1
    }

    /// Whether no request has followed this one.
    pub fn is_newest(&self, number: u64) -> bool {
        self.0.load(Ordering::Acquire) == number
    }
}

impl World {
    /// Releases the present stage, and has `install` put in another. A stage is whatever its scope owns. Stages
    /// that are still being built in the background are cancelled.
    ///
    /// # Errors
    ///
    /// Those of `install`. What its scope had taken on is released, which leaves no stage.
    pub fn mount(&mut self, install: impl FnOnce(&mut World, &mut Scope) -> Result<()>) -> Result<()> {
        self.stage_queue.join();
        self.mount_queued(install)
    }

    /// Gives settings to the stage, and to any other scope that has a hook for their type.
    ///
    /// # Errors
    ///
    /// There is no such [hook](Scope::on_configure), or one fails.
    pub fn configure<S: Send + Sync + 'static>(&mut self, settings: S) -> Result<()> {
        if !self.graph.events.is_heard::<Configured<S>>() {
            let message = format!("no stage takes settings of the type {}", std::any::type_name::<S>());
            return Err(Error::new(ErrorCode::NotFound, message));
        }
        self.emit(None, Configured(settings))
    }

    #[doc(hidden)]
    pub fn stage_queue(&self) -> StageQueue {
        self.stage_queue.clone()
    }

    #[doc(hidden)]
    pub fn mount_queued(&mut self, install: impl FnOnce(&mut World, &mut Scope) -> Result<()>) -> Result<()> {
        self.release_stage();
        let mut scope = Scope::new();
        let installed = install(self, &mut scope);
        // In case `install` mounted one itself.
        self.release_stage();
        self.stage = scope;
        installed.inspect_err(|_| self.release_stage())
    }

    /// Releases the present stage, if there is one, and cancels any that are being built. A runtime does this as it stops.
    pub fn unmount(&mut self) {
        self.stage_queue.join();
        self.release_stage();
    }

    fn release_stage(&mut self) {
        // What a scope has deferred runs once, so there is no going back over this.
        self.clear_history();
        std::mem::take(&mut self.stage).release(self);
    }
}
