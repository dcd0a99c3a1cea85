//! Meshes that change shape while they keep their triangles.

use std::sync::Arc;

use fourfold_core::{Result, require};
use glam::Vec3;

use super::{Geometry, Mesh, Topology, Vertex};

impl Mesh {
    /// This mesh with its vertices moved, and its normals worked out again.
    ///
    /// When a node's mesh is replaced by one with the same triangles and texture coordinates, as this is, the renderer
    /// reuses its buffers and draws the vertices travelling there over the step.
    ///
    /// # Errors
    ///
    /// There is not one finite position for each vertex.
    pub fn deformed(&self, positions: impl IntoIterator<Item = Vec3>) -> Result<Self> {
        let (mut vertices, mut positions) = (self.vertices().to_vec(), positions.into_iter());
        let moved =
            vertices.iter_mut().zip(&mut positions).map(|(vertex, position)| vertex.position = position).count();
        require!(moved == vertices.len() && positions.next().is_none(), "the mesh needs {} positions", vertices.len());
        require!(vertices.iter().all(|vertex| vertex.position.is_finite()), "a position is not finite");
        if self.topology() == Topology::Triangles && vertices.iter().any(|vertex| vertex.normal != Vec3::ZERO) {
            smooth_normals(&mut vertices, self.indices());
            self.smooth_seams(&mut vertices);
        }
        let mesh = self.with_vertices(vertices);
        mesh.check().map(|()| mesh)
    }

    /// Gives one normal to the vertices that had one place and one normal here, as those on a texture's seam do, and are still together.
    fn smooth_seams(&self, moved: &mut [Vertex]) {
        let reach = self.bounds().radius * 1e-4;
        let cell = |&index: &u32| {
            let Vertex { position, normal, .. } = self.vertices()[index as usize];
            (
                [(position - self.bounds().center) / reach, normal * 20.0].map(|it| it.round().as_ivec3().to_array()),
                index as usize,
            )
        };
        let mut cells: Vec<_> = self.0.frame.border.get_or_init(|| border(self.indices())).iter().map(cell).collect();
        cells.sort_unstable();
        for seam in cells.chunk_by(|a, b| a.0 == b.0).filter(|seam| seam.len() > 1) {
            let each = || seam.iter().map(|&(_, index)| moved[index]);
            if each().all(|vertex| vertex.position.distance(moved[seam[0].1].position) <= 2.0 * reach) {
                let normal = each().map(|vertex| vertex.normal).sum::<Vec3>().normalize_or_zero();
                seam.iter().for_each(|&(_, index)| moved[index].normal = normal);
            }
        }
    }

    /// Whether the other is this one with its vertices moved.
    #[doc(hidden)]
    pub fn is_deformed_into(&self, other: &Self) -> bool {
        self != other && self.family() == other.family()
    }

    /// The shape that is `share` of the way to a mesh of the same family.
    #[doc(hidden)]
    #[must_use]
    pub fn towards(&self, other: &Self, share: f32) -> Self {
        let between = |(from, to): (&Vertex, &Vertex)| Vertex {
            position: from.position.lerp(to.position, share),
            normal: from.normal.lerp(to.normal, share),
            ..*to
        };
        other.with_vertices(self.vertices().iter().zip(other.vertices()).map(between).collect())
    }

    fn with_vertices(&self, vertices: Vec<Vertex>) -> Self {
        Self(Arc::new(Geometry::new(self.0.frame.clone(), vertices)))
    }
}

fn border(indices: &[u32]) -> Vec<u32> {
    let sides = indices.as_chunks::<3>().0.iter().flat_map(|&[a, b, c]| [[a, b], [b, c], [c, a]]);
    let mut edges: Vec<_> = sides.map(|[from, to]| [from.min(to), from.max(to)]).collect();
    edges.sort_unstable();
    let mut ends: Vec<_> =
        edges.chunk_by(|a, b| a == b).filter(|same| same.len() == 1).flat_map(|only| only[0]).collect();
    ends.sort_unstable();
    ends.dedup();
    ends
}

/// Each triangle counts by its area.
pub(super) fn smooth_normals(vertices: &mut [Vertex], indices: &[u32]) {
    vertices.iter_mut().for_each(|vertex| vertex.normal = Vec3::ZERO);
    for corners in indices.as_chunks::<3>().0 {
        let [a, b, c] = corners.map(|corner| vertices[corner as usize].position);
        let normal = (b - a).cross(c - a);
        corners.iter().for_each(|&corner| vertices[corner as usize].normal += normal);
    }
    vertices.iter_mut().for_each(|vertex| vertex.normal = vertex.normal.normalize_or_zero());
}
