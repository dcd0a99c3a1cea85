//! The capabilities that the engine provides to every plugin, one for each thing that it can extend.

/// Declares a capability that every world has.
macro_rules! capability {
    ($(#[$doc:meta])* $name:ident, revocable: $revocable:literal) => {
        $(#[$doc])*
        #[derive(Debug)]
        pub struct $name(());

        impl crate::Capability for $name {
            const NAME: &'static str = stringify!($name);
            const REVOCABLE: bool = $revocable;

            fn built_in() -> Option<Self> {
                Some(Self(()))
            }
        }
    };
}

mod controls;
#[cfg(feature = "render")]
mod gpu;
mod named;
mod of_runtime;
mod of_world;
mod tools;

pub use controls::{Controls, CustomControl};
#[cfg(feature = "render")]
pub use gpu::{ComputeJobs, RenderPasses};
pub use named::{AssetFormats, ShaderNodes};
pub(crate) use of_runtime::Additions;
pub use of_runtime::Backends;
pub use of_world::{AnimationSystems, Diagnostics, Solvers, StoredTypes};
pub use tools::Tools;

fn refused(message: String) -> crate::Error {
    crate::Error::new(crate::ErrorCode::PluginRefused, message)
}
