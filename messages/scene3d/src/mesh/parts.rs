//! A mesh's arrays, apart from it, where they can be checked and rearranged.

use std::ops::Range;

use fourfold_core::{Result, require};
use glam::Vec3;

use super::{Detail, Influence, Mesh, Shift, Topology, Vertex};

#[derive(Clone, Default)]
pub(super) struct Parts {
    pub(super) topology: Topology,
    pub(super) vertices: Vec<Vertex>,
    /// One for each vertex, or none. So are the influences.
    pub(super) details: Vec<Detail>,
    pub(super) influences: Vec<Influence>,
    /// The fifth to the eighth joints.
    pub(super) more_influences: Vec<Influence>,
    pub(super) indices: Vec<u32>,
    pub(super) shifts: Vec<Shift>,
    /// How many corners each group has. With none, the mesh is one group.
    pub(super) groups: Vec<u32>,
}

impl Parts {
    pub(super) fn checked(self) -> Result<Mesh> {
        let (each, name) = match self.topology {
            Topology::Triangles => (3, "triangles"),
            Topology::Lines => (2, "lines"),
            Topology::Points => (1, "points"),
        };
        let (corners, count) = (self.indices.len(), self.vertices.len());
        require!(corners > 0 && corners.is_multiple_of(each), "{corners} corners do not make a whole number of {name}");
        let highest = self.indices.iter().copied().max().unwrap_or(0);
        require!((highest as usize) < count, "index {highest} is beyond the mesh's {count} vertices");
        require!(
            [self.details.len(), self.influences.len()].iter().all(|len| [0, count].contains(len))
                && [0, self.influences.len()].contains(&self.more_influences.len())
                && self.shifts.len().is_multiple_of(count),
            "one of the mesh's arrays is cut short"
        );
        let grouped: usize = self.groups.iter().map(|&group| group as usize).sum();
        require!(self.groups.is_empty() || grouped == corners, "the groups have {grouped} of {corners} corners");
        for (index, &group) in self.groups.iter().enumerate() {
            require!(
                group > 0 && (group as usize).is_multiple_of(each),
                "the {group} corners of group {index} do not make a whole number of {name}"
            );
        }
        let mesh = Mesh::assemble(self);
        mesh.check().map(|()| mesh)
    }

    /// Has its vertices be copies of those with these numbers. The indices are left as they are.
    pub(super) fn gather(&mut self, sources: &[u32]) {
        fn pick<'a, T: Copy>(all: &'a [T], sources: &'a [u32]) -> impl Iterator<Item = T> + 'a {
            sources.iter().filter_map(|&source| all.get(source as usize).copied())
        }
        self.shifts = self.shifts.chunks(self.vertices.len()).flat_map(|target| pick(target, sources)).collect();
        self.vertices = pick(&self.vertices, sources).collect();
        self.details = pick(&self.details, sources).collect();
        self.influences = pick(&self.influences, sources).collect();
        self.more_influences = pick(&self.more_influences, sources).collect();
    }

    pub(super) fn joints_of(&self, vertex: usize) -> impl Iterator<Item = (usize, f32)> {
        let sets = self.influences.get(vertex).into_iter().chain(self.more_influences.get(vertex));
        sets.flat_map(|set| set.joints.map(usize::from).into_iter().zip(set.weights))
            .filter(|(_, weight)| *weight > 0.0)
    }
}

impl Mesh {
    /// A run of its triangles, lines or points as a mesh, with only the vertices that those use.
    #[doc(hidden)]
    pub fn part(&self, corners: Range<u32>) -> Self {
        let own = &self.indices()[corners.start as usize..corners.end as usize];
        let mut used = own.to_vec();
        used.sort_unstable();
        used.dedup();
        let indices = own.iter().map(|index| used.partition_point(|other| other < index) as u32).collect();
        let mut parts = Parts { indices, groups: Vec::new(), ..self.parts() };
        parts.gather(&used);
        Self::assemble(parts)
    }

    /// It with a normal at every corner of a triangle. One that had none gets its triangle's.
    #[doc(hidden)]
    pub fn with_facet_normals(&self) -> Self {
        let (mut parts, mut sources) = (self.parts(), Vec::from_iter(0..self.vertices().len() as u32));
        let mut normals = Vec::new();
        for triangle in &mut parts.indices.as_chunks_mut::<3>().0[..self.triangle_count()] {
            let [a, b, c] = triangle.map(|corner| self.vertices()[corner as usize].position);
            for corner in triangle.iter_mut().filter(|corner| self.vertices()[**corner as usize].normal == Vec3::ZERO) {
                sources.push(std::mem::replace(corner, sources.len() as u32));
                normals.push((b - a).cross(c - a).normalize_or_zero());
            }
        }
        parts.gather(&sources);
        parts.vertices[self.vertices().len()..]
            .iter_mut()
            .zip(normals)
            .for_each(|(vertex, normal)| vertex.normal = normal);
        Self::assemble(parts).part(0..self.indices().len() as u32)
    }

    pub(super) fn parts(&self) -> Parts {
        Parts { vertices: self.vertices().to_vec(), ..self.0.frame.parts.clone() }
    }
}
