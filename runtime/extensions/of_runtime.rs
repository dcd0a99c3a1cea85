//! What plugins add to a runtime. It waits in the world until that is built.

use std::sync::Arc;

use super::refused;
use crate::backend::{Backend, Window};
use crate::target::{BUILT_IN, BackendFactory};
use crate::{Result, World};

#[derive(Default)]
pub(crate) struct Additions {
    pub(crate) backends: Vec<(String, BackendFactory)>,
    #[cfg(feature = "render")]
    pub(crate) graphs: Vec<(crate::NodeId, crate::gpu::RenderGraph)>,
    #[cfg(feature = "render")]
    pub(crate) jobs: Vec<super::gpu::Job>,
}

impl Additions {
    pub(super) fn of<'a>(world: &'a mut World, what: &str) -> Result<&'a mut Self> {
        if world.is_running() {
            return Err(refused(format!("{what} must be installed before the runtime is built")));
        }
        Ok(world.program_data_mut())
    }
}

capability! {
    /// Lets a plugin bring a back end, before the runtime is built. It is not revocable.
    Backends, revocable: false
}

impl Backends {
    /// Adds a back end that [`Builder::backend`](crate::Builder::backend) and `--backend` can name. `open` is given the window, or
    /// `None` for an offscreen target, and is called again if the back end is lost.
    ///
    /// # Errors
    ///
    /// The name is taken.
    pub fn register<B: Backend + 'static>(
        &self,
        world: &mut World,
        name: &str,
        open: impl Fn(Option<Arc<dyn Window>>) -> Result<B> + Send + Sync + 'static,
    ) -> Result<()> {
        let known = &mut Additions::of(world, "a back end")?.backends;
        if BUILT_IN.contains(&name) || known.iter().any(|(known, _)| known == name) {
            return Err(refused(format!("there is already a back end named {name:?}")));
        }
        known.push((name.into(), Arc::new(move |window| Ok(Box::new(open(window)?)))));
        Ok(())
    }
}
