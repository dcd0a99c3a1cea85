//! The extension points that need a GPU.

use fourfold_core::catching;

use super::{Additions, refused};
use crate::gpu::{Compute, RenderGraph};
use crate::{Camera, Handle, NodeId, Result, Warning, WarningCode, World};

capability! {
    /// Lets a plugin bring passes over a camera's picture, before the runtime is built. It is not revocable. A component that
    /// draws itself needs no capability.
    RenderPasses, revocable: false
}

impl RenderPasses {
    /// As [`Builder::render_graph`](crate::Builder::render_graph), which wins if it names the same camera.
    ///
    /// # Errors
    ///
    /// The node has no camera, another plugin has given it a graph, or the graph is not valid.
    pub fn set_graph(&self, world: &mut World, camera: NodeId, graph: RenderGraph) -> Result<()> {
        world.get::<Camera>(camera).and(fourfold_wgpu::check_graph(&graph))?;
        let graphs = &mut Additions::of(world, "a render pass")?.graphs;
        if graphs.iter().any(|(known, _)| *known == camera) {
            return Err(refused(format!("the camera {camera} has the render graph of another plugin")));
        }
        graphs.push((camera, graph));
        Ok(())
    }
}

type Work = dyn FnOnce(&Compute, &Handle) -> Result<()> + Send + Sync;

pub(crate) struct Job(String, Box<Work>);

impl Job {
    pub(crate) fn start(self, handle: &Handle) -> Result<()> {
        let (Self(name, work), own) = (self, handle.clone());
        handle.shared.spawn("fourfold-compute", move || {
            let outcome = catching(|| work(&Compute::new()?, &own));
            if let Some(error) = outcome.err().filter(|_| own.is_alive()) {
                own.shared.warn(&Warning::new(
                    WarningCode::Degraded,
                    None,
                    format!("the compute job {name:?} failed: {error:#}"),
                ));
            }
        })
    }
}

capability! {
    /// Lets a plugin bring work for the GPU, before the runtime is built. It is not revocable.
    ComputeJobs, revocable: false
}

impl ComputeJobs {
    /// Runs `work` on a thread and a device of its own, once the runtime is built. It sends its results as commands, so a
    /// recording holds them and a replay does not run it. One that loops should end when the handle is no longer alive. An
    /// error or a panic in it is a warning.
    pub fn add(
        &self,
        world: &mut World,
        name: &str,
        work: impl FnOnce(&Compute, &Handle) -> Result<()> + Send + Sync + 'static,
    ) -> Result<()> {
        Additions::of(world, "a compute job")?.jobs.push(Job(name.into(), Box::new(work)));
        Ok(())
    }
}
