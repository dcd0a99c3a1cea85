//! A node's parts, as a mesh's primitives.

use std::collections::BTreeMap;

use fourfold_core::Result;
use fourfold_scene3d::{MapKind, Material, Mesh, Topology, UvSet};
use glam::{Vec2, Vec3};
use serde_json::{Value, json};

use super::buffer::{INDICES, VERTICES};
use super::{VARIANTS, Writer, put};
use crate::ModelNode;

/// A mesh's digest, and what its node and its materials ask of it.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct Key {
    id: u64,
    is_skinned: bool,
    morph_targets: usize,
    uv_sets: usize,
    /// The set of coordinates that its tangents follow, if it needs any.
    tangents: Option<UvSet>,
}

/// Every primitive of a mesh has the same count of morph targets.
pub(super) fn target_count(node: &ModelNode) -> usize {
    node.parts.iter().map(|(mesh, _)| mesh.morph_target_count()).max().unwrap_or(0)
}

fn tangent_set(material: &Material) -> Option<UvSet> {
    let map = [MapKind::Normal, MapKind::ClearcoatNormal, MapKind::Anisotropy]
        .into_iter()
        .find_map(|kind| material.map(kind));
    map.map(|map| map.uv_set).or((material.extensions().anisotropy > 0.0).then_some(UvSet::First))
}

/// A vertex's joints, each once and the heaviest first, with weights that sum to just one.
fn influences(mesh: &Mesh, vertex: usize) -> ([u16; 8], [f32; 8]) {
    let mut merged = BTreeMap::<u16, f32>::new();
    mesh.joints_of(vertex).for_each(|(joint, weight)| *merged.entry(joint as u16).or_default() += weight);
    let mut sorted = Vec::from_iter(merged);
    sorted.sort_by(|a, b| b.1.total_cmp(&a.1));
    sorted.resize(8, (0, 0.0));
    sorted[0].1 = 1.0 - sorted[1..].iter().map(|(_, weight)| weight).sum::<f32>();
    (std::array::from_fn(|it| sorted[it].0), std::array::from_fn(|it| sorted[it].1))
}

impl Writer<'_> {
    pub(super) fn mesh(&mut self, node: &ModelNode, targets: &[usize], is_skinned: bool) -> Result<usize> {
        let mut primitives = Vec::new();
        for (number, ((mesh, material), &target)) in node.parts.iter().zip(targets).enumerate() {
            let variants = node.variants.get(number).into_iter().flatten();
            let named: Vec<_> =
                variants.flat_map(|all| all.names().map(|name| (name, all.material(Some(name))))).collect();
            let materials = || [material].into_iter().chain(named.iter().map(|(_, material)| *material));
            let maps = materials().flat_map(|it| it.maps().into_iter().flat_map(|maps| maps.all().flatten()));
            let key = Key {
                id: mesh.id(),
                is_skinned,
                morph_targets: target_count(node),
                uv_sets: maps.map(|map| 1 + usize::from(map.uv_set == UvSet::Second)).max().unwrap_or(0),
                tangents: materials().find_map(tangent_set).filter(|_| mesh.topology() == Topology::Triangles),
            };
            let mut primitive = self.primitives.get(&key).cloned().unwrap_or_else(|| self.primitive(mesh, key));
            self.primitives.insert(key, primitive.clone());
            let (written, is_animated) = (self.material(material)?, self.animated_materials.contains(&target));
            let own = if is_animated { self.add("/materials", written) } else { self.share("/materials", written) };
            self.pointers.insert((target, "material"), format!("/materials/{own}"));
            primitive["material"] = own.into();
            let mut mappings = BTreeMap::new();
            for (name, material) in named {
                let (variant, written) = (self.share(VARIANTS, json!({ "name": name })), self.material(material)?);
                mappings
                    .insert(variant, json!({ "material": self.share("/materials", written), "variants": [variant] }));
            }
            if !mappings.is_empty() {
                put(
                    &mut primitive,
                    "/extensions/KHR_materials_variants/mappings",
                    Vec::from_iter(mappings.into_values()),
                );
            }
            primitives.push(primitive);
        }
        let mut mesh = json!({ "primitives": primitives });
        // Editors look here for the names of morph targets.
        node.metadata.get("targetNames").into_iter().for_each(|it| put(&mut mesh, "/extras/targetNames", it.clone()));
        Ok(self.share("/meshes", mesh))
    }

    fn primitive(&mut self, mesh: &Mesh, key: Key) -> Value {
        // A primitive has normals at every vertex or at none, and tangents need them.
        let flat = mesh.normals().filter(|&normal| normal == Vec3::ZERO).count();
        let has_normals = flat < mesh.vertices().len() || key.tangents.is_some();
        let mut mesh = if has_normals && flat > 0 { mesh.with_facet_normals() } else { mesh.clone() };
        if let Some(set) = key.tangents.filter(|_| mesh.details().iter().all(|detail| detail.tangent[..3] == [0.0; 3]))
        {
            mesh = mesh.with_tangents(set);
        }
        let normals = mesh.normals().map(|normal| normal.normalize_or(Vec3::Z));
        let mut attributes = json!({ "POSITION": self.bounded(mesh.positions().map(<[f32; 3]>::from), VERTICES) });
        if has_normals {
            attributes["NORMAL"] = self.floats(normals.clone().map(<[f32; 3]>::from), VERTICES).into();
        }
        if key.tangents.is_some() {
            let tangent = |(vertex, normal): (usize, Vec3)| {
                let [x, y, z, side] = mesh.details().get(vertex).map_or([0.0; 4], |detail| detail.tangent);
                Vec3::new(x, y, z).normalize_or(normal.any_orthonormal_vector()).extend(side.signum()).to_array()
            };
            attributes["TANGENT"] = self.floats(normals.enumerate().map(tangent), VERTICES).into();
        }
        let is_mapped = |set| mesh.uvs(set).any(|uv| uv != Vec2::ZERO);
        let sets = key.uv_sets.max(if is_mapped(UvSet::Second) { 2 } else { is_mapped(UvSet::First).into() });
        for (number, set) in [UvSet::First, UvSet::Second].into_iter().enumerate().take(sets) {
            attributes[format!("TEXCOORD_{number}")] =
                self.floats(mesh.uvs(set).map(<[f32; 2]>::from), VERTICES).into();
        }
        if mesh.vertices().iter().any(|vertex| vertex.color != [u16::MAX; 4]) {
            let colors =
                self.accessor(&Vec::from_iter(mesh.vertices().iter().flat_map(|vertex| vertex.color)), 4, VERTICES);
            self.describe(colors, "normalized", true.into());
            attributes["COLOR_0"] = colors.into();
        }
        let skinned = if key.is_skinned { mesh.vertices().len() } else { 0 };
        let (joints, weights): (Vec<_>, Vec<_>) = (0..skinned).map(|vertex| influences(&mesh, vertex)).unzip();
        for set in (0..2).filter(|set| weights.iter().any(|eight| eight[4 * set] > 0.0)) {
            let own = Vec::from_iter(joints.iter().flat_map(|eight| eight.as_chunks::<4>().0[set]));
            attributes[format!("JOINTS_{set}")] = self.accessor(&own, 4, VERTICES).into();
            attributes[format!("WEIGHTS_{set}")] =
                self.floats(weights.iter().map(|it| it.as_chunks::<4>().0[set]), VERTICES).into();
        }
        let indices = match mesh.vertices().len() < usize::from(u16::MAX) {
            true => self.accessor(&Vec::from_iter(mesh.indices().iter().map(|&index| index as u16)), 1, INDICES),
            false => self.accessor(mesh.indices(), 1, INDICES),
        };
        let mode = match mesh.topology() {
            Topology::Points => 0,
            Topology::Lines => 1,
            Topology::Triangles => 4,
        };
        let mut primitive = json!({ "attributes": attributes, "indices": indices, "mode": mode });
        if key.morph_targets > 0 {
            primitive["targets"] =
                (0..key.morph_targets).map(|target| self.morph_target(&mesh, target, has_normals)).collect();
        }
        primitive
    }

    fn morph_target(&mut self, mesh: &Mesh, target: usize, has_normals: bool) -> Value {
        let count = mesh.vertices().len();
        let shifts = (0..count).map(|vertex| {
            mesh.shifts().get(target * count + vertex).map_or([Vec3::ZERO; 2], |it| [it.position, it.normal])
        });
        let mut written =
            json!({ "POSITION": self.bounded(shifts.clone().map(|[position, _]| position.to_array()), VERTICES) });
        if has_normals && shifts.clone().any(|[_, normal]| normal != Vec3::ZERO) {
            written["NORMAL"] = self.floats(shifts.map(|[_, normal]| normal.to_array()), VERTICES).into();
        }
        written
    }
}
