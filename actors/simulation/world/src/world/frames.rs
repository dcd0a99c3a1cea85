//! The world's calls for reference frames.

use fourfold_core::{NodeId, Result};
use fourfold_motion::ReferenceFrame;
use glam::{DVec3, Vec3};

use super::World;
use crate::frames;
use crate::frames::{ApparentForces, SurfaceHit};

impl World {
    /// What something at rest at a point of a reference frame felt in the latest step. A deck that lurches ahead pushes
    /// it back, and one that lists tips its gravity towards the low side.
    ///
    /// True gravity is that of the `PhysicsWorld` on the frame's node, or else the scene's. It is along the axes of the
    /// nearest inertial frame on or above the node, or else the world's.
    pub fn felt_at(&self, frame: NodeId, point: Vec3) -> Result<ApparentForces> {
        frames::felt_at(&self.graph, &self.physics, frame, point)
    }

    /// Where one node is and how it moves, as seen from another, or with `None` from the world. Either may be a
    /// reference frame or any other node. It is worked out in `f64` through their lowest common ancestor, so it is as
    /// exact far out as near the origin.
    ///
    /// A node's velocity is that of its frame, body or `Motion`, or else how far it was moved in the latest step. The
    /// result has no scale: a scaled node counts in where the nodes below it are, and not in the result's own `point`.
    pub fn relative(&self, of: impl Into<Option<NodeId>>, from: impl Into<Option<NodeId>>) -> Result<ReferenceFrame> {
        frames::relative(&self.graph, &self.physics, of, from)
    }

    /// The nearest enabled surface that a ray meets from the front. The ray is in the space of a node, or with `None`
    /// the world's.
    ///
    /// Of hits within [`Surface::TIE`](crate::Surface::TIE) of the nearest, it picks the highest priority, then the one in the innermost
    /// frame, then the lowest `StableId`, and only then the lowest `NodeId`. So a lift's floor that is flush with its
    /// deck is the lift's, whichever was made first.
    pub fn pick_surface(
        &self,
        space: impl Into<Option<NodeId>>,
        origin: DVec3,
        direction: DVec3,
    ) -> Result<Option<SurfaceHit>> {
        frames::pick_surface(&self.graph, &self.physics, space, origin, direction)
    }
}
