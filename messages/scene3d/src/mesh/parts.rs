//! A mesh's arrays, apart from it, where they can be checked and rearranged.

use fourfold_core::{Result, require};

use super::{Detail, Influence, Mesh, Shift, Topology, Vertex};

#[derive(Clone, Default)]
pub(super) struct Parts {
    pub(super) topology: Topology,
    pub(super) vertices: Vec<Vertex>,
    /// One for each vertex, or none. So are the influences.
    pub(super) details: Vec<Detail>,
    pub(super) influences: Vec<Influence>,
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
    }
}

impl Mesh {
    pub(super) fn parts(&self) -> Parts {
        Parts { vertices: self.vertices().to_vec(), ..self.0.frame.parts.clone() }
    }
}
