//! The vertices of an OBJ file, and the objects that are made of them.

use std::collections::{BTreeMap, HashMap};

use fourfold_core::{Color, Result};
use fourfold_import::{Import, refusal};
use fourfold_scene3d::Mesh;
use glam::{DVec3, Vec2, Vec3};

use super::numbers;
use crate::Model;
use crate::polygons::{area_normal, triangulate};
use crate::scans::{ColorScale, Origin};

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Kind {
    Faces,
    Lines,
    Points,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Normal {
    Flat,
    Given(u32),
    /// The mean of those of the faces that are at its position and in this smoothing group.
    Smooth(u32),
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct Corner {
    position: u32,
    uv: Option<u32>,
    normal: Normal,
}

/// What some of a part's corners have.
#[derive(Clone, Copy)]
pub(super) struct Attributes {
    pub(super) has_uvs: bool,
    pub(super) has_colors: bool,
}

pub(super) struct Object {
    pub(super) name: Option<String>,
    /// By the material's name.
    pub(super) parts: BTreeMap<(String, Kind), Vec<Corner>>,
}

#[derive(Default)]
pub(super) struct Geometry {
    pub(super) origin: Origin,
    color_scale: ColorScale,
    /// Each with its colour as the file has it.
    positions: Vec<(Vec3, Option<Vec3>)>,
    uvs: Vec<Vec2>,
    normals: Vec<Vec3>,
    /// By position and smoothing group.
    smooth_normals: HashMap<(u32, u32), DVec3>,
    pub(super) objects: Vec<Object>,
    /// That of an object which has nothing in it yet, and whether an `o` gave it.
    next_name: Option<(String, bool)>,
    material: String,
    /// Zero for none.
    smoothing_group: u32,
}

/// Indices count from 1, or back from the latest.
fn index(word: &str, count: usize) -> Option<u32> {
    let index = word.parse::<i64>().ok()?;
    u32::try_from(if index < 0 { count as i64 + index } else { index - 1 }).ok().filter(|&it| (it as usize) < count)
}

/// Names are copied for each part.
fn clipped(name: &str) -> String {
    name.chars().take(256).collect()
}

/// Exporters write normals and texture coordinates that are not numbers where a face has no area.
fn numbers_or_zeros(text: &str) -> Vec3 {
    let mut numbers = text.split_whitespace().map(|word| word.parse().ok().filter(|it: &f32| it.is_finite()));
    [(); 3].map(|()| numbers.next().flatten().unwrap_or_default()).into()
}

impl Geometry {
    pub(super) fn take(&mut self, keyword: &str, rest: &str, import: &Import<'_>, model: &mut Model) -> Result<()> {
        match keyword {
            "v" => self.positions.push(match numbers::<f64>(rest)?[..] {
                [x, y, z, ref more @ ..] => {
                    let color = more.first_chunk().map(|&parts| self.color_scale.note(DVec3::from(parts).as_vec3()));
                    (self.origin.offset_of(DVec3::new(x, y, z)), color)
                }
                ref values => return Err(refusal(format!("v cannot have {} numbers", values.len()))),
            }),
            "vt" => self.uvs.push(numbers_or_zeros(rest).truncate() * Vec2::new(1.0, -1.0) + Vec2::Y),
            "vn" => self.normals.push(numbers_or_zeros(rest)),
            "o" => self.next_name = Some((clipped(rest), true)),
            // Blender follows each object with a group.
            "g" if !matches!(self.next_name, Some((_, true))) => self.next_name = Some((clipped(rest), false)),
            "s" => self.smoothing_group = rest.parse().unwrap_or(u32::from(rest == "on")),
            "usemtl" => self.material = clipped(rest),
            "f" | "fo" => return self.add(Kind::Faces, rest, import, model),
            "l" => return self.add(Kind::Lines, rest, import, model),
            "p" => return self.add(Kind::Points, rest, import, model),
            _ => {}
        }
        Ok(())
    }

    fn corner(&self, word: &str, model: &mut Model) -> Result<Corner> {
        let (mut parts, count) = (word.split('/'), self.positions.len());
        let first = parts.next().unwrap_or_default();
        let position = index(first, count)
            .ok_or_else(|| refusal(format!("{first:.40} is not an index within the {count} so far")))?;
        let mut next = |count: usize| {
            let found = index(parts.next().filter(|part| !matches!(*part, "" | "0") && count > 0)?, count);
            if found.is_none() {
                model.add_omission(
                    "some corners name texture coordinates or normals that the file lacks, and go without",
                );
            }
            found
        };
        let (uv, given) = (next(self.uvs.len()), next(self.normals.len()));
        let normal = match given.filter(|&given| self.normals[given as usize] != Vec3::ZERO) {
            Some(given) => Normal::Given(given),
            None if self.smoothing_group > 0 => Normal::Smooth(self.smoothing_group),
            None => Normal::Flat,
        };
        Ok(Corner { position, uv, normal })
    }

    fn add(&mut self, kind: Kind, text: &str, import: &Import<'_>, model: &mut Model) -> Result<()> {
        let corners = text.split_whitespace().map(|word| self.corner(word, model)).collect::<Result<Vec<_>>>()?;
        if corners.len() < 3 - kind as usize {
            model.add_omission("faces and lines with too few corners are left out");
            return Ok(());
        }
        if self.next_name.is_some() || self.objects.is_empty() {
            let limit = import.limits().nodes;
            if self.objects.len() == limit {
                return Err(fourfold_import::too_many_nodes(limit));
            }
            self.objects.push(Object { name: self.next_name.take().map(|(name, _)| name), parts: BTreeMap::new() });
        }
        import.reserve((3 * size_of_val(&*corners)) as u64)?;
        if kind == Kind::Faces && corners.iter().any(|corner| matches!(corner.normal, Normal::Smooth(_))) {
            self.add_to_smoothing_group(&corners);
        }
        let parts = &mut self.objects.last_mut().expect("there is one").parts;
        let all = parts.entry((self.material.clone(), kind)).or_default();
        match kind {
            Kind::Faces => triangulate(&corners, |corner| self.positions[corner.position as usize].0, all),
            Kind::Lines => all.extend(corners.windows(2).flatten()),
            Kind::Points => all.extend(corners),
        }
        Ok(())
    }

    /// A face counts at each corner by its angle there.
    fn add_to_smoothing_group(&mut self, corners: &[Corner]) {
        let (count, positions) = (corners.len(), &self.positions);
        let at = |corner: usize| positions[corners[corner % count].position as usize].0;
        let normal = area_normal(count, at).normalize_or_zero();
        for (number, corner) in corners.iter().enumerate() {
            let [a, b] = [1, count - 1].map(|step| at(number + step).as_dvec3() - at(number).as_dvec3());
            let angle = libm::atan2(a.cross(b).length(), a.dot(b));
            *self.smooth_normals.entry((corner.position, self.smoothing_group)).or_default() += normal * angle;
        }
    }

    /// A file of vertices alone is a point cloud.
    pub(super) fn finish(&mut self, import: &Import<'_>) -> Result<()> {
        if self.objects.is_empty() && !self.positions.is_empty() {
            import.reserve((3 * size_of::<Corner>() * self.positions.len()) as u64)?;
            let corners =
                (0..self.positions.len() as u32).map(|position| Corner { position, uv: None, normal: Normal::Flat });
            let parts = [((self.material.clone(), Kind::Points), corners.collect())].into();
            self.objects.push(Object { name: self.next_name.take().map(|(name, _)| name), parts });
        }
        Ok(())
    }

    pub(super) fn attributes(&self, corners: &[Corner]) -> Attributes {
        Attributes {
            has_uvs: corners.iter().any(|corner| corner.uv.is_some()),
            has_colors: corners.iter().any(|corner| self.positions[corner.position as usize].1.is_some()),
        }
    }

    pub(super) fn mesh(&self, kind: Kind, corners: &[Corner], has_colors: bool) -> Result<Mesh> {
        let (mut vertices, mut known) = (Vec::new(), HashMap::new());
        let mut number = |&corner: &Corner| {
            *known.entry(corner).or_insert_with(|| {
                vertices.push(corner);
                vertices.len() as u32 - 1
            })
        };
        let indices = corners.iter().map(&mut number).collect();
        let own = || vertices.iter().map(|vertex| self.positions[vertex.position as usize]);
        let normal = |vertex: &Corner| match vertex.normal {
            Normal::Flat => Vec3::ZERO,
            Normal::Given(index) => self.normals[index as usize],
            Normal::Smooth(group) => {
                self.smooth_normals.get(&(vertex.position, group)).map_or(Vec3::ZERO, |sum| sum.as_vec3())
            }
        };
        let builder = Mesh::builder(own().map(|(position, _)| position).collect())
            .indices(indices)
            .normals(vertices.iter().map(normal).collect())
            .uvs(vertices.iter().map(|vertex| vertex.uv.map_or(Vec2::ZERO, |uv| self.uvs[uv as usize])).collect())
            .colors(
                own()
                    .map(|(_, color)| {
                        color.filter(|_| has_colors).map_or(Color::WHITE, |it| self.color_scale.color(it))
                    })
                    .collect(),
            );
        match kind {
            Kind::Faces => builder,
            Kind::Lines => builder.lines(),
            Kind::Points => builder.points(),
        }
        .build()
    }
}
