//! Live meshes and point clouds on nodes.

use fourfold_graph::SceneGraph;
use fourfold_graphics::LivePoints;

use fourfold_scene2d::DrawList2d;
use fourfold_scene3d::{LiveMesh, Mesh};

use super::graphics::stored_art;
use crate::component::{drawn, own_column};

drawn! {
    is_2d: false, column: own_column::<Self>();
    LiveMesh => |_, _, _| Ok(()), { const IS_LIVE: bool = true; };
}

drawn! {
    is_2d: true, column: own_column::<Self>();
    LivePoints => |_, _, _| Ok(()), { const IS_LIVE: bool = true; };
}

pub(crate) fn is_live(graph: &SceneGraph, slot: u32) -> bool {
    graph.stores.component::<LiveMesh>(slot).is_some() || graph.stores.component::<LivePoints>(slot).is_some()
}

/// The mesh that a node shows now.
pub(crate) fn shown_mesh(graph: &SceneGraph, slot: u32) -> Option<Mesh> {
    graph.stores.component(slot).map_or_else(|| graph.stores.component(slot).cloned(), |LiveMesh(mesh)| mesh.get())
}

/// The primitives that a node shows now.
pub(crate) fn shown_art(graph: &SceneGraph, slot: u32) -> Option<DrawList2d> {
    DrawList2d::joined(
        stored_art(graph, slot),
        graph.stores.component(slot).and_then(|LivePoints(points)| points.get()),
    )
}
