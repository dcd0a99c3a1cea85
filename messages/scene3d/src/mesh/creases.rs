//! Smoothing a mesh but for its creases, and those as lines. Triangles are joined where their corners are at one place.

use std::collections::HashMap;

use glam::Vec3;

use super::parts::Parts;
use super::{Mesh, Topology, Vertex};

/// A mesh's corners, by the place that each is at.
struct Corners<'a> {
    mesh: &'a Mesh,
    /// For each vertex, a number that those at the same place share.
    places: Vec<u32>,
    /// The corners in the order of their places, and where each place's begin among them.
    by_place: Vec<u32>,
    starts: Vec<u32>,
}

/// A side of a triangle as seen from one end: the place at its other end, and the triangle's number among those round this end.
type Side = (u32, usize);

impl<'a> Corners<'a> {
    fn of(mesh: &'a Mesh) -> Self {
        let mut known = HashMap::with_capacity(mesh.vertices().len());
        // The two sides of a seam differ by rounding. A step that is a power of two keeps round numbers off the borders of its cells.
        let step = f32::from_bits(mesh.bounds().radius.max(1e-30).to_bits() & 0x7f80_0000) / 1_048_576.0;
        let number = |position: Vec3| {
            let next = known.len() as u32;
            *known.entry(((position / step).round() + 0.0).to_array().map(f32::to_bits)).or_insert(next)
        };
        let places = mesh.positions().map(number).collect();
        let mut starts = vec![0; known.len() + 1];
        drop(known);
        let mut corners = Self { mesh, places, by_place: Vec::new(), starts: Vec::new() };
        let all = || (0..mesh.triangle_count() as u32 * 3).map(|corner| (corner, corners.place(corner) as usize));
        all().for_each(|(_, place)| starts[place] += 1);
        (1..starts.len()).for_each(|place| starts[place] += starts[place - 1]);
        let mut by_place = vec![0; mesh.triangle_count() * 3];
        for (corner, place) in all().rev() {
            starts[place] -= 1;
            by_place[starts[place] as usize] = corner;
        }
        (corners.by_place, corners.starts) = (by_place, starts);
        corners
    }

    fn vertex(&self, corner: u32) -> u32 {
        self.mesh.indices()[corner as usize]
    }

    fn place(&self, corner: u32) -> u32 {
        self.places[self.vertex(corner) as usize]
    }

    /// The other two corners of a corner's triangle, in order.
    fn others(corner: u32) -> [u32; 2] {
        [1, 2].map(|step| corner - corner % 3 + (corner + step) % 3)
    }

    /// The normal of a corner's triangle. Its length is twice the triangle's area, times the angle at the corner.
    fn weighted_normal(&self, corner: u32) -> Vec3 {
        let at = |corner| self.mesh.vertices()[self.vertex(corner) as usize].position.as_dvec3();
        let scale = f64::from(self.mesh.bounds().radius).recip();
        let [a, b] = Self::others(corner).map(|other| (at(other) - at(corner)) * scale);
        let normal = a.cross(b);
        (normal * libm::atan2(normal.length(), a.dot(b))).as_vec3()
    }

    /// Visits the corners at each place, with their weighted normals and their sides. Sides that meet are next to each other, and
    /// a triangle with no area has none.
    fn each_place(&self, mut visit: impl FnMut(u32, &[u32], &[Vec3], &[Side])) {
        let (mut normals, mut sides) = (Vec::new(), Vec::new());
        for (place, ends) in (0..).zip(self.starts.windows(2)) {
            let corners = &self.by_place[ends[0] as usize..ends[1] as usize];
            normals.clear();
            normals.extend(corners.iter().map(|&corner| self.weighted_normal(corner)));
            sides.clear();
            for (number, &corner) in corners.iter().enumerate().filter(|(number, _)| normals[*number] != Vec3::ZERO) {
                sides.extend(Self::others(corner).map(|other| (self.place(other), number)));
            }
            sides.sort_unstable();
            visit(place, corners, &normals, &sides);
        }
    }
}

/// The two triangles on an edge, unless it is a border or a crease, or more meet there.
fn smooth_pair(edge: &[Side], normals: &[Vec3], least_cosine: f32) -> Option<[usize; 2]> {
    let &[(_, a), (_, b)] = edge else { return None };
    let [first, second] = [a, b].map(|number| normals[number].as_dvec3().normalize());
    (first.dot(second) > f64::from(least_cosine)).then_some([a, b])
}

fn root_of(fans: &mut [usize], mut number: usize) -> usize {
    while fans[number] != number {
        fans[number] = fans[fans[number]];
        number = fans[number];
    }
    number
}

impl Mesh {
    /// The mesh with normals that are smooth wherever two triangles meet at less than `crease_angle`, in radians, and sharp
    /// elsewhere. Half a radian suits a part from a CAD program. Lines and points are left as they are.
    #[must_use]
    pub fn smoothed(&self, crease_angle: f32) -> Self {
        if self.topology() != Topology::Triangles {
            return self.clone();
        }
        let (all, least_cosine, mut parts) = (Corners::of(self), libm::cosf(crease_angle), self.parts());
        let is_plain = self.details().is_empty() && self.influences().is_empty() && self.shifts().is_empty();
        let (mut sources, mut new_normals) = (Vec::new(), Vec::new());
        let (mut fans, mut sums, mut keys) = (Vec::new(), Vec::new(), Vec::new());
        all.each_place(|_, corners, normals, sides| {
            fans.clear();
            fans.extend(0..corners.len());
            for pair in sides.chunk_by(|a, b| a.0 == b.0).filter_map(|edge| smooth_pair(edge, normals, least_cosine)) {
                let [a, b] = pair.map(|number| root_of(&mut fans, number));
                fans[a] = b;
            }
            sums.clear();
            sums.resize(corners.len(), Vec3::ZERO);
            keys.clear();
            for (number, &corner) in corners.iter().enumerate() {
                let (fan, source) = (root_of(&mut fans, number), all.vertex(corner));
                let Vertex { uv, color, .. } = self.vertices()[source as usize];
                sums[fan] += normals[number];
                keys.push(((fan, uv.to_array().map(f32::to_bits), color, if is_plain { 0 } else { source }), corner));
            }
            keys.sort_unstable();
            for alike in keys.chunk_by(|a, b| a.0 == b.0) {
                alike.iter().for_each(|&(_, corner)| parts.indices[corner as usize] = sources.len() as u32);
                sources.push(all.vertex(alike[0].1));
                new_normals.push(sums[alike[0].0.0].as_dvec3().normalize_or_zero().as_vec3());
            }
        });
        drop(all);
        parts.gather(&sources);
        parts.vertices.iter_mut().zip(new_normals).for_each(|(vertex, normal)| vertex.normal = normal);
        Self::assemble(parts)
    }

    /// Lines along its borders, and wherever two triangles meet at `crease_angle` or more, if it has any such edge. They follow
    /// its skin and its morph targets.
    pub fn feature_edges(&self, crease_angle: f32) -> Option<Self> {
        let (all, least_cosine, mut ends) = (Corners::of(self), libm::cosf(crease_angle), Vec::new());
        all.each_place(|place, corners, normals, sides| {
            for edge in sides.chunk_by(|a, b| a.0 == b.0).filter(|edge| edge[0].0 > place) {
                if smooth_pair(edge, normals, least_cosine).is_none() {
                    let corner = corners[edge[0].1];
                    let other = Corners::others(corner).into_iter().find(|&other| all.place(other) == edge[0].0);
                    ends.extend(other.into_iter().flat_map(|other| [corner, other]).map(|end| all.vertex(end)));
                }
            }
        });
        let indices = (0..ends.len() as u32).collect();
        let mut parts = Parts { topology: Topology::Lines, indices, groups: Vec::new(), ..self.parts() };
        parts.gather(&ends);
        parts.checked().ok()
    }
}
