//! One mesh from several.

use fourfold_core::{Result, Transform, require};
use glam::Vec3;

use super::parts::Parts;
use super::{Detail, Mesh, Topology, Vertex};

impl Mesh {
    /// One mesh of several, each moved by its transform. Each group of each piece stays a group, so
    /// [`Materials`](crate::Materials) can tell them apart. Under one material it is drawn in one call.
    ///
    /// # Errors
    ///
    /// There are no pieces, one is skinned or has morph targets, or they mix points, lines and triangles.
    pub fn merged(pieces: impl IntoIterator<Item = (Self, Transform)>) -> Result<Self> {
        let mut whole = Parts::default();
        for (number, (mesh, transform)) in pieces.into_iter().enumerate() {
            mesh.check()?;
            require!(
                mesh.influences().is_empty() && mesh.shifts().is_empty(),
                "piece {number} is skinned or has morph targets, so it cannot be merged"
            );
            require!(
                number == 0 || whole.topology == mesh.topology(),
                "points, lines and triangles cannot be merged with each other"
            );
            let (matrix, first) = (transform.checked()?.matrix(), whole.vertices.len());
            require!(first + mesh.vertices().len() <= u32::MAX as usize, "the merged mesh has too many vertices");
            let (normals, handedness) = (matrix.matrix3.inverse().transpose(), matrix.matrix3.determinant().signum());
            whole.topology = mesh.topology();
            whole.vertices.extend(mesh.vertices().iter().map(|vertex| Vertex {
                position: matrix.transform_point3(vertex.position),
                normal: (normals * vertex.normal).normalize_or_zero(),
                ..*vertex
            }));
            if !mesh.details().is_empty() {
                whole.details.resize(first, Detail::default());
                whole.details.extend(mesh.details().iter().map(|detail| {
                    let along = matrix.transform_vector3(Vec3::from_slice(&detail.tangent)).normalize_or_zero();
                    Detail { tangent: along.extend(detail.tangent[3] * handedness).into(), ..*detail }
                }));
            }
            let start = whole.indices.len();
            whole.indices.extend(mesh.indices().iter().map(|index| index + first as u32));
            if handedness < 0.0 && whole.topology == Topology::Triangles {
                whole.indices[start..].as_chunks_mut::<3>().0.iter_mut().for_each(|triangle| triangle.swap(1, 2));
            }
            whole.groups.extend(mesh.groups().map(|group| group.len() as u32));
        }
        require!(!whole.vertices.is_empty(), "there are no meshes to merge");
        if !whole.details.is_empty() {
            whole.details.resize(whole.vertices.len(), Detail::default());
        }
        whole.checked()
    }
}
