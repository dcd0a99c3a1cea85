//! The vertices of an OBJ file, and the objects that are made of them.

use std::collections::{BTreeMap, HashMap};

use fourfold_core::{Color, Result};
use fourfold_import::{Import, refusal, rejection};
use fourfold_scene3d::Mesh;
use glam::{Vec2, Vec3};

use super::numbers;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Kind {
    Faces,
    Lines,
    Points,
}

/// The indices of a position, and perhaps of texture coordinates and of a normal.
type Corner = (u32, Option<u32>, Option<u32>);

pub(super) struct Object {
    pub(super) name: Option<String>,
    /// By the material's name.
    pub(super) parts: BTreeMap<(String, Kind), Vec<Corner>>,
}

#[derive(Default)]
pub(super) struct Geometry {
    positions: Vec<(Vec3, Option<Color>)>,
    uvs: Vec<Vec2>,
    normals: Vec<Vec3>,
    pub(super) objects: Vec<Object>,
    /// That of an object which has nothing in it yet.
    next_name: Option<String>,
    material: String,
}

/// Indices count from 1, or back from the latest.
fn index(word: &str, count: usize) -> Result<u32> {
    let found = word
        .parse::<i32>()
        .ok()
        .map(|index| if index < 0 { count as i64 + i64::from(index) } else { i64::from(index) - 1 });
    let found = found.filter(|found| (0..count as i64).contains(found));
    found
        .map(|found| found as u32)
        .ok_or_else(|| refusal(format!("{word:.40} is not an index within the {count} so far")))
}

/// Names are copied for each part.
fn clipped(name: &str) -> String {
    name.chars().take(256).collect()
}

impl Geometry {
    pub(super) fn take(&mut self, keyword: &str, rest: &str, import: &Import<'_>) -> Result<()> {
        let values = if matches!(keyword, "v" | "vt" | "vn") { numbers(rest)? } else { Vec::new() };
        match (keyword, &values[..]) {
            ("v", &[x, y, z, r, g, b, ..]) => {
                let scale = if r.max(g).max(b) > 1.0 { 255.0 } else { 1.0 };
                let [r, g, b] = [r, g, b].map(|part| (part / scale).clamp(0.0, 1.0));
                self.positions.push((Vec3::new(x, y, z), Some(Color::srgb(r, g, b))));
            }
            ("v", &[x, y, z, ..]) => self.positions.push((Vec3::new(x, y, z), None)),
            ("vt", &[u, ref rest @ ..]) => self.uvs.push(Vec2::new(u, 1.0 - rest.first().unwrap_or(&0.0))),
            ("vn", &[x, y, z]) => self.normals.push(Vec3::new(x, y, z)),
            ("v" | "vt" | "vn", _) => return Err(refusal(format!("{keyword} cannot have {} numbers", values.len()))),
            ("o", _) => self.next_name = Some(clipped(rest)),
            // Blender follows each object with a group.
            ("g", _) => _ = self.next_name.get_or_insert_with(|| clipped(rest)),
            ("usemtl", _) => self.material = clipped(rest),
            ("f", _) => return self.add(Kind::Faces, rest, import),
            ("l", _) => return self.add(Kind::Lines, rest, import),
            ("p", _) => return self.add(Kind::Points, rest, import),
            _ => {}
        }
        Ok(())
    }

    fn corner(&self, word: &str) -> Result<Corner> {
        let mut parts = word.split('/');
        let position = index(parts.next().unwrap_or_default(), self.positions.len())?;
        let mut next = |count| parts.next().filter(|part| !part.is_empty()).map(|part| index(part, count)).transpose();
        Ok((position, next(self.uvs.len())?, next(self.normals.len())?))
    }

    fn add(&mut self, kind: Kind, text: &str, import: &Import<'_>) -> Result<()> {
        let corners = text.split_whitespace().map(|word| self.corner(word)).collect::<Result<Vec<_>>>()?;
        if corners.len() < 3 - kind as usize {
            return Err(refusal(format!("it has only {} corners", corners.len())));
        }
        if self.next_name.is_some() || self.objects.is_empty() {
            let limit = import.limits().nodes;
            if self.objects.len() == limit {
                return Err(rejection(format!("it has more than the limit of {limit} nodes")));
            }
            self.objects.push(Object { name: self.next_name.take(), parts: BTreeMap::new() });
        }
        import.reserve((3 * size_of_val(&*corners)) as u64)?;
        let parts = &mut self.objects.last_mut().expect("there is one").parts;
        let all = parts.entry((self.material.clone(), kind)).or_default();
        match kind {
            Kind::Faces => all.extend(corners[1..].windows(2).flat_map(|edge| [corners[0], edge[0], edge[1]])),
            Kind::Lines => all.extend(corners.windows(2).flatten()),
            Kind::Points => all.extend(corners),
        }
        Ok(())
    }

    pub(super) fn mesh(&self, kind: Kind, corners: &[Corner]) -> Result<Mesh> {
        let (mut vertices, mut known) = (Vec::new(), HashMap::new());
        let mut number = |&corner: &Corner| {
            *known.entry(corner).or_insert_with(|| {
                vertices.push(corner);
                vertices.len() as u32 - 1
            })
        };
        let indices = corners.iter().map(&mut number).collect();
        let own = || vertices.iter().map(|vertex| self.positions[vertex.0 as usize]);
        let mut builder = Mesh::builder(own().map(|(position, _)| position).collect())
            .indices(indices)
            .uvs(vertices.iter().map(|vertex| vertex.1.map_or(Vec2::ZERO, |uv| self.uvs[uv as usize])).collect())
            .colors(own().map(|(_, color)| color.unwrap_or(Color::WHITE)).collect());
        if let Some(normals) = vertices.iter().map(|vertex| self.normals[vertex.2? as usize].try_normalize()).collect()
        {
            builder = builder.normals(normals);
        }
        match kind {
            Kind::Faces => builder,
            Kind::Lines => builder.lines(),
            Kind::Points => builder.points(),
        }
        .build()
    }
}
