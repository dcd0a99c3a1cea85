//! A mesh's data, for the application to read.

use fourfold_core::Color;
use glam::{Vec2, Vec3};

use super::{Mesh, Topology};
use crate::UvSet;

impl Mesh {
    /// Where each vertex is.
    pub fn positions(&self) -> impl ExactSizeIterator<Item = Vec3> + Clone {
        self.vertices().iter().map(|vertex| vertex.position)
    }

    /// Each vertex's normal. It is zero where triangles are shaded flat.
    pub fn normals(&self) -> impl ExactSizeIterator<Item = Vec3> + Clone {
        self.vertices().iter().map(|vertex| vertex.normal)
    }

    /// Each vertex's texture coordinates. They are zero in a set that it lacks.
    pub fn uvs(&self, set: UvSet) -> impl ExactSizeIterator<Item = Vec2> + Clone {
        (0..self.vertices().len()).map(move |vertex| self.uv(vertex, set))
    }

    /// Each vertex's colour, which is white unless it was given one.
    pub fn colors(&self) -> impl ExactSizeIterator<Item = Color> + Clone {
        self.vertices().iter().map(|vertex| vertex.color.map(|part| f32::from(part) / 65535.0).into())
    }

    /// Whether it is drawn as points, as a scan with no faces is.
    pub fn is_points(&self) -> bool {
        self.topology() == Topology::Points
    }

    /// The vertices of each triangle, counter-clockwise from the front. Lines and points have none.
    pub fn triangles(&self) -> &[[u32; 3]] {
        &self.indices().as_chunks().0[..self.triangle_count()]
    }

    /// The joints of a skin that move a vertex, each with its weight. A rigid mesh has none.
    pub fn joints_of(&self, vertex: usize) -> impl Iterator<Item = (usize, f32)> {
        self.0.frame.parts.joints_of(vertex)
    }
}
