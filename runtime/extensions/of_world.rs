//! The extension points that are calls of the world, with what they add tied to the plugin's scope.

use crate::solver::SolverAdapter;
use crate::{Command, Component, Handler, NodeId, Priority, Resource, Result, Scope, World};

capability! {
    /// Lets a plugin bring a physics solver. Snapshots may name it from then on, so it is not revocable.
    Solvers, revocable: false
}

impl Solvers {
    /// As [`World::register_solver`].
    pub fn register(&self, world: &mut World, adapter: &'static SolverAdapter) -> Result<()> {
        world.register_solver(adapter)
    }
}

capability! {
    /// Lets a plugin bring types that scene files, snapshots and recordings hold. Those may name them from then on, so it is not
    /// revocable.
    StoredTypes, revocable: false
}

impl StoredTypes {
    /// As [`World::register_component`].
    pub fn component<T: Component>(&self, world: &mut World) -> Result<()> {
        world.register_component::<T>()
    }

    /// As [`World::register_resource`].
    pub fn resource<T: Resource>(&self, world: &mut World) -> Result<()> {
        world.register_resource::<T>()
    }

    /// As [`World::register_command`].
    pub fn command<T: Command>(&self, world: &mut World) -> Result<()> {
        world.register_command::<T>()
    }

    /// As [`World::register_handler`].
    pub fn handler<T: Handler>(&self, world: &mut World) -> Result<()> {
        world.register_handler::<T>()
    }
}

capability! {
    /// Lets a plugin animate nodes in its own way.
    AnimationSystems, revocable: true
}

impl AnimationSystems {
    /// Calls `animate` in each step for each enabled node that has a `T`, after the timelines and before the movers and the solver.
    pub fn add<T: Component>(
        &self,
        world: &mut World,
        scope: &mut Scope,
        animate: impl Fn(&mut World, NodeId) -> Result<()> + Send + Sync + 'static,
    ) -> Result<()> {
        world.register_component::<T>()?;
        scope.own_system(world.add_system(T::NAME, Priority::ANIMATION, move |world| {
            let nodes: Vec<_> = world.iter::<T>().map(|(node, _)| node).collect();
            nodes.into_iter().try_for_each(|node| if world.has::<T>(node) { animate(world, node) } else { Ok(()) })
        }));
        Ok(())
    }
}

capability! {
    /// Lets a plugin report on the world. What it adds only reads, so it changes no hash.
    Diagnostics, revocable: true
}

impl Diagnostics {
    /// Has [`Stats::figures`](crate::Stats::figures) hold a number, which is read after each step and each edit.
    pub fn add_figure(
        &self,
        world: &mut World,
        scope: &mut Scope,
        name: &'static str,
        read: impl Fn(&World) -> f64 + Send + Sync + 'static,
    ) {
        world.add_figure(name, read);
        scope.defer(move |world| world.remove_diagnostic(name));
    }

    /// Calls `check` at the start and every 60 steps. What it finds is a [`Suspicious`](crate::WarningCode::Suspicious) warning,
    /// once for each of the first eight nodes.
    pub fn add_check(
        &self,
        world: &mut World,
        scope: &mut Scope,
        name: &'static str,
        check: impl Fn(&World) -> Vec<(Option<NodeId>, String)> + Send + Sync + 'static,
    ) {
        world.add_check(name, check);
        scope.defer(move |world| world.remove_diagnostic(name));
    }
}
