//! A copy of the parts of a world that a host shows.

use std::fmt;

use fourfold_core::{NodeId, Result, Transform};
use fourfold_graph::{SceneGraph, Time};
use glam::Affine3A;

use super::World;
use super::components::AnyComponent;

/// The tree, the labels and the poses of a world, transient nodes included, with the types of component that were asked for.
/// A watch makes one after each step, for a host's panels to read without waiting.
///
/// Its methods are those of [`World`] with the same names. Making one takes time in proportion to the nodes.
pub struct SceneCopy(World);

impl SceneCopy {
    /// A copy with no components.
    pub fn of(world: &World) -> Self {
        let SceneGraph { nodes, labels, time, .. } = &world.graph;
        let graph = SceneGraph { nodes: nodes.clone(), labels: labels.clone(), time: *time, ..SceneGraph::default() };
        Self(World { graph, ..World::new() })
    }

    /// Adds each `T` of the world that it was made from.
    #[must_use]
    pub fn with<T: AnyComponent>(mut self, world: &World) -> Self {
        self.0.graph.stores.copy_one::<T>(&world.graph.stores);
        self
    }

    /// The world's time when it was made.
    pub fn time(&self) -> Time {
        self.0.graph.time
    }

    /// Whether the node existed.
    pub fn contains(&self, node: NodeId) -> bool {
        self.0.contains(node)
    }

    /// Every node, in the order of their ids.
    pub fn nodes(&self) -> impl Iterator<Item = NodeId> {
        self.0.nodes()
    }

    /// The nodes that have no parent, in the order in which they became so.
    pub fn roots(&self) -> impl Iterator<Item = NodeId> {
        self.0.graph.roots().into_iter().map(|slot| self.0.graph.nodes.id(slot))
    }

    /// A node's parent, unless it is a root.
    pub fn parent(&self, node: NodeId) -> Result<Option<NodeId>> {
        self.0.parent(node)
    }

    /// A node's children, in order.
    pub fn children(&self, node: NodeId) -> Result<impl Iterator<Item = NodeId>> {
        self.0.children(node)
    }

    /// A node's name.
    pub fn name(&self, node: NodeId) -> Result<Option<&str>> {
        self.0.name(node)
    }

    /// A node's stable id.
    pub fn stable_id(&self, node: NodeId) -> Result<Option<&str>> {
        self.0.stable_id(node)
    }

    /// The node that has a stable id.
    pub fn find_by_id(&self, id: &str) -> Option<NodeId> {
        self.0.find_by_id(id)
    }

    /// A node's own setting, whatever its ancestors' are.
    pub fn is_visible(&self, node: NodeId) -> Result<bool> {
        self.0.is_visible(node)
    }

    /// A node's own setting, whatever its ancestors' are.
    pub fn is_enabled(&self, node: NodeId) -> Result<bool> {
        self.0.is_enabled(node)
    }

    /// A node's transform, relative to its parent.
    pub fn transform(&self, node: NodeId) -> Result<Transform> {
        self.0.transform(node)
    }

    /// The matrix from a node's space to the world's.
    pub fn world_matrix(&self, node: NodeId) -> Result<Affine3A> {
        self.0.world_matrix(node)
    }

    /// A node's component, if its type was added by [`with`](Self::with).
    pub fn get<T: AnyComponent>(&self, node: NodeId) -> Result<&T> {
        self.0.get(node)
    }

    /// Each enabled node that has a `T`, with it.
    pub fn iter<T: AnyComponent>(&self) -> impl Iterator<Item = (NodeId, &T)> {
        self.0.iter()
    }
}

impl fmt::Debug for SceneCopy {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("SceneCopy")
            .field("nodes", &self.0.node_count())
            .field("time", &self.0.graph.time)
            .finish_non_exhaustive()
    }
}
