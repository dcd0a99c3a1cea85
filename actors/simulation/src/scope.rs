//! Scopes: things put in a world that are taken out together.

use std::fmt;

use fourfold_messages::{NodeId, Result};

use crate::{ListenerId, Resource, SystemId, World};

type Release = Box<dyn FnOnce(&mut World) + Send + Sync>;

/// Owns nodes, systems, listeners, resources and anything else, and releases each once, last first.
///
/// What has already been removed by other means is passed over. Dropping a scope leaves its things in the world.
#[derive(Default)]
pub struct Scope(Vec<Release>);

impl Scope {
    /// A scope that owns nothing.
    pub fn new() -> Self {
        Self::default()
    }

    /// Will despawn a node, with all below it. Returns the node.
    pub fn own_node(&mut self, node: NodeId) -> NodeId {
        self.defer(move |world| _ = world.despawn(node));
        node
    }

    /// Will remove a system.
    pub fn own_system(&mut self, system: SystemId) {
        self.defer(move |world| _ = world.remove_system(system));
    }

    /// Will remove a listener.
    pub fn own_listener(&mut self, listener: ListenerId) {
        self.defer(move |world| _ = world.off(listener));
    }

    /// Will remove the resource of a type.
    pub fn own_resource<T: Resource>(&mut self) {
        self.defer(|world| _ = world.remove_resource::<T>());
    }

    /// Will call `release`.
    pub fn defer(&mut self, release: impl FnOnce(&mut World) + Send + Sync + 'static) {
        self.0.push(Box::new(release));
    }

    /// Releases everything, in the reverse of the order in which it was taken on.
    pub fn release(self, world: &mut World) {
        self.0.into_iter().rev().for_each(|release| release(world));
    }
}

impl fmt::Debug for Scope {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Scope").field("owned", &self.0.len()).finish()
    }
}

impl World {
    /// Releases the present stage, and has `install` put in another. A stage is whatever its scope owns.
    ///
    /// # Errors
    ///
    /// Those of `install`. What its scope had taken on is released, which leaves no stage.
    pub fn mount(&mut self, install: impl FnOnce(&mut World, &mut Scope) -> Result<()>) -> Result<()> {
        self.unmount();
        let mut scope = Scope::new();
        let installed = install(self, &mut scope);
        // In case `install` mounted one itself.
        self.unmount();
        self.stage = scope;
        installed.inspect_err(|_| self.unmount())
    }

    /// Releases the present stage, if there is one. A runtime does this as it stops.
    pub fn unmount(&mut self) {
        std::mem::take(&mut self.stage).release(self);
    }
}
