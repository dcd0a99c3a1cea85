//! The debug overlays that the renderer draws.

use fourfold_core::{Layers, NodeId};

/// Flat colours that take the place of the meshes' own.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum DebugTint {
    /// None: meshes are shaded.
    #[default]
    None,
    /// Brighter where more meshes cover a pixel.
    Overdraw,
    /// A colour for each draw call.
    Batches,
    /// A colour for each node, as the id buffer tells them apart.
    Nodes,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Overlays {
    pub bounds: bool,
    pub axes: bool,
    pub cameras: bool,
    pub lights: bool,
    pub layout: bool,
    pub shadow_atlas: bool,
    pub atlases: bool,
    pub render_graph: bool,
    pub tint: DebugTint,
    pub layers: Layers,
    pub subtree: Option<NodeId>,
}

impl Default for Overlays {
    fn default() -> Self {
        let (bounds, axes, cameras, lights, layout, shadow_atlas, atlases, render_graph, tint) = Default::default();
        let (layers, subtree) = (Layers::ALL, None);
        Self { bounds, axes, cameras, lights, layout, shadow_atlas, atlases, render_graph, tint, layers, subtree }
    }
}
