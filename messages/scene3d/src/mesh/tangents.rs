//! Tangents by MikkTSpace, which is what modelling programs bake normal maps against.

use std::collections::BTreeMap;

use bevy_mikktspace::{Geometry, Ops, TangentSpace};
use glam::{Vec2, Vec3};

use super::{Detail, Mesh, Topology};
use crate::UvSet;

/// The same results on every platform, since a mesh's digest is part of the state.
struct Portable;

impl Ops for Portable {
    fn sqrt(x: f32) -> f32 {
        x.sqrt()
    }

    fn acos(x: f32) -> f32 {
        libm::acos(x.into()) as f32
    }
}

struct Corners<'a> {
    mesh: &'a Mesh,
    set: UvSet,
    tangents: Vec<[f32; 4]>,
}

impl Corners<'_> {
    fn index(&self, face: usize, corner: usize) -> usize {
        self.mesh.indices()[face * 3 + corner] as usize
    }
}

impl Geometry<Portable> for Corners<'_> {
    fn num_faces(&self) -> usize {
        self.mesh.triangle_count()
    }

    fn num_vertices_of_face(&self, _: usize) -> usize {
        3
    }

    fn position(&self, face: usize, corner: usize) -> [f32; 3] {
        self.mesh.vertices()[self.index(face, corner)].position.into()
    }

    fn normal(&self, face: usize, corner: usize) -> [f32; 3] {
        let [a, b, c] = [0, 1, 2].map(|corner| Vec3::from(self.position(face, corner)));
        let normal = self.mesh.vertices()[self.index(face, corner)].normal;
        normal.try_normalize().unwrap_or_else(|| (b - a).cross(c - a).normalize_or_zero()).into()
    }

    /// MikkTSpace has V run up the image.
    fn tex_coord(&self, face: usize, corner: usize) -> [f32; 2] {
        let Vec2 { x, y } = self.mesh.uv(self.index(face, corner), self.set);
        [x, 1.0 - y]
    }

    fn set_tangent(&mut self, space: Option<TangentSpace>, face: usize, corner: usize) {
        let tangent = space.map(|space| space.tangent_encoded());
        self.tangents[face * 3 + corner] = tangent.filter(|it| it.iter().all(|x| x.is_finite())).unwrap_or_default();
    }
}

impl Mesh {
    /// The mesh with tangents worked out from a set of texture coordinates, as MikkTSpace does it. A vertex is split
    /// where its triangles need different ones.
    ///
    /// A normal map works without them, but one that was baked in a modelling program then shows faint seams.
    #[must_use]
    pub fn with_tangents(&self, set: UvSet) -> Self {
        let mut corners = Corners { mesh: self, set, tangents: vec![[0.0; 4]; self.indices().len()] };
        if self.topology() != Topology::Triangles || bevy_mikktspace::generate_tangents(&mut corners).is_err() {
            return self.clone();
        }
        let (mut parts, mut known) = (self.parts(), BTreeMap::new());
        let (mut sources, mut tangents) = (Vec::new(), Vec::new());
        for (index, tangent) in parts.indices.iter_mut().zip(corners.tangents) {
            *index = *known.entry((*index, tangent.map(f32::to_bits))).or_insert_with(|| {
                sources.push(*index);
                tangents.push(tangent);
                sources.len() as u32 - 1
            });
        }
        parts.details.resize(parts.vertices.len(), Detail::default());
        parts.gather(&sources);
        parts.details.iter_mut().zip(tangents).for_each(|(detail, tangent)| detail.tangent = tangent);
        Self::assemble(parts)
    }
}
