//! The capabilities that the engine provides to every plugin, one for each thing that it can extend.

use crate::solver::SolverAdapter;
use crate::{Capability, Result, World};

macro_rules! capability {
    ($(#[$doc:meta])* $name:ident, revocable: $revocable:literal) => {
        $(#[$doc])*
        #[derive(Debug)]
        pub struct $name(());

        impl Capability for $name {
            const NAME: &'static str = stringify!($name);
            const REVOCABLE: bool = $revocable;

            fn built_in() -> Option<Self> {
                Some(Self(()))
            }
        }
    };
}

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
