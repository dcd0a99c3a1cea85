//! The world's calls for picking.

use fourfold_core::{NodeId, Result};
use fourfold_protocol::PickRay;
use fourfold_scene3d::Ray;
use glam::Vec3;

use super::World;
use super::components::Component;
use crate::picking;
use crate::picking::{Pick, Tester};

/// A component that decides for itself where its node is hit, in place of the node's geometry. Tell the world of it
/// with [`World::register_hit_test`].
pub trait CustomHitTest: Component {
    /// How many lengths of the ray's direction it goes before it hits, if it does. The ray is in the node's space.
    fn hit(&self, ray: Ray) -> Option<f32>;
}

impl World {
    /// Has a [`CustomHitTest`] asked, and makes its component known.
    pub fn register_hit_test<T: CustomHitTest>(&mut self) -> Result<()> {
        self.register_component::<T>()?;
        let tester = Tester {
            nodes: |graph| graph.find_by_component::<T>().collect(),
            hit: |graph, slot, ray| graph.stores.component::<T>(slot).map(|test| test.hit(ray)),
        };
        self.picking.testers.insert(T::NAME, tester);
        Ok(())
    }

    /// What is seen along a ray in world space, or along the pointer's [`sight`](crate::Input::sight): the nearest mesh or
    /// collider, or the 2D content that is drawn over that. Hidden nodes and sensors are passed through, and so is what a
    /// mask cuts off. Widgets are not found, since only a view knows where they are, but the pointer's sight finds
    /// the content of the one that it is over.
    ///
    /// The first call builds an index of the scene, and later ones bring it up to date with what has changed.
    pub fn pick(&self, sight: impl Into<PickRay>) -> Option<Pick> {
        self.picking.pick(&self.graph, &self.physics, sight)
    }

    /// The lowest and highest corners of the box round the meshes and 2D content that are shown, if there are any. Skins
    /// count as they are posed, and morphs do not count. It takes time in proportion to the vertices.
    pub fn bounds(&self) -> Option<(Vec3, Vec3)> {
        picking::bounds_of(&self.graph, self.graph.nodes().map(NodeId::slot))
    }

    /// The same for what is on and below one node, along the world's axes.
    pub fn bounds_of(&self, node: NodeId) -> Result<Option<(Vec3, Vec3)>> {
        Ok(picking::bounds_of(&self.graph, self.graph.nodes.hierarchy.subtree(self.graph.nodes.slot(node)?)))
    }
}
