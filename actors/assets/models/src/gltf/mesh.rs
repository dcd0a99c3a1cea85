//! A mesh's primitives, as lists of triangles, lines or points, with materials.

use std::collections::HashMap;

use fourfold_core::{Color, Result};
use fourfold_scene3d::{Material, MaterialVariants, Mesh, MeshBuilder};
use glam::{Vec2, Vec3, Vec4};
use gltf::json::accessor::Type;
use gltf::json::mesh::{Mode, Primitive, Semantic};
use gltf::json::validation::Checked;
use gltf::json::{self, Accessor, Index};
use serde::Deserialize;

use super::document::{Document, known};
use super::extensions::{self, VARIANTS};
use super::material::{Materials, Unplaced};
use super::{Omissions, damaged, within};

/// A primitive that has something to draw.
#[derive(Clone)]
pub(super) struct Part {
    pub(super) mesh: Mesh,
    pub(super) material: Material,
    /// The file's number for that.
    pub(super) material_index: Option<usize>,
    pub(super) variants: Option<MaterialVariants>,
}

/// Makes each of a file's meshes once.
pub(super) struct Meshes<'a> {
    document: &'a Document<'a>,
    materials: Materials<'a>,
    variant_names: Vec<String>,
    parts: Vec<Option<Vec<Part>>>,
    /// How many primitives have each accessor for their positions.
    users: HashMap<usize, usize>,
    /// By all that they are made from, as text.
    geometries: HashMap<String, Option<Mesh>>,
}

fn attribute(primitive: &Primitive, semantic: Semantic) -> Option<Index<Accessor>> {
    primitive.attributes.get(&Checked::Valid(semantic)).copied()
}

fn indices_of(mode: Mode, corners: Vec<u32>) -> Vec<u32> {
    match mode {
        Mode::Triangles | Mode::Lines | Mode::Points => corners,
        Mode::TriangleStrip => {
            corners.windows(3).enumerate().flat_map(|(n, c)| [c[0], c[1 + n % 2], c[2 - n % 2]]).collect()
        }
        Mode::TriangleFan => corners.windows(3).flat_map(|c| [c[1], c[2], corners[0]]).collect(),
        Mode::LineStrip => corners.windows(2).flatten().copied().collect(),
        Mode::LineLoop => corners.iter().zip(corners.iter().cycle().skip(1)).flat_map(|(&a, &b)| [a, b]).collect(),
    }
}

/// The vertices that some indices use, in order. The indices then count among those.
fn compact(indices: &mut [u32]) -> Vec<u32> {
    let mut used = indices.to_vec();
    used.sort_unstable();
    used.dedup();
    indices.iter_mut().for_each(|index| *index = used.partition_point(|other| other < index) as u32);
    used
}

impl<'a> Meshes<'a> {
    pub(super) fn new(document: &'a Document<'a>) -> Result<Self> {
        #[derive(Deserialize)]
        struct Variant {
            #[serde(default)]
            name: String,
        }
        #[derive(Deserialize)]
        struct Source {
            variants: Vec<Variant>,
        }
        let source = extensions::read::<Source>(document.root.extensions.as_ref().map(|all| &all.others), VARIANTS)?;
        let variant_names = source.into_iter().flat_map(|it| it.variants).map(|variant| variant.name).collect();
        let (mut users, meshes) = (HashMap::new(), &document.root.meshes);
        for positions in
            meshes.iter().flat_map(|mesh| &mesh.primitives).filter_map(|it| attribute(it, Semantic::Positions))
        {
            *users.entry(positions.value()).or_default() += 1;
        }
        let (materials, parts, geometries) = (Materials::new(document), vec![None; meshes.len()], HashMap::new());
        Ok(Self { document, materials, variant_names, parts, users, geometries })
    }

    pub(super) fn get(&mut self, index: Index<json::Mesh>, omissions: &mut Omissions) -> Result<&[Part]> {
        let source = self.document.get("mesh", index)?;
        if self.parts[index.value()].is_none() {
            let parts = source.primitives.iter().filter_map(|primitive| self.part(primitive, omissions).transpose());
            self.parts[index.value()] = Some(within(format_args!("mesh {index}"), parts.collect())?);
        }
        Ok(self.parts[index.value()].as_deref().unwrap_or_default())
    }

    /// For each of the file's variants, the primitive's material, if it has one for any.
    fn variants(&mut self, primitive: &Primitive, omissions: &mut Omissions) -> Result<Vec<Option<Unplaced>>> {
        #[derive(Deserialize)]
        struct Mapping {
            material: Index<json::Material>,
            variants: Vec<usize>,
        }
        #[derive(Deserialize)]
        struct Source {
            mappings: Vec<Mapping>,
        }
        let own = primitive.extensions.as_ref().map(|all| &all.others);
        let Some(Source { mappings }) = extensions::read(own, VARIANTS)? else { return Ok(Vec::new()) };
        self.document.spend(self.variant_names.iter().map(|name| name.len() + 16).sum())?;
        let mut all = vec![None; self.variant_names.len()];
        for (material, variant) in
            mappings.iter().flat_map(|it| it.variants.iter().map(|&variant| (it.material, variant)))
        {
            let place = all.get_mut(variant).ok_or_else(|| damaged(format!("variant {variant} does not exist")))?;
            *place = Some(self.materials.get(Some(material), omissions)?);
        }
        Ok(all)
    }

    fn part(&mut self, primitive: &Primitive, omissions: &mut Omissions) -> Result<Option<Part>> {
        let (own, others) = (self.materials.get(primitive.material, omissions)?, self.variants(primitive, omissions)?);
        let all = || [&own].into_iter().chain(others.iter().flatten());
        let mut sets = Vec::new();
        all()
            .flat_map(Unplaced::uv_sets)
            .for_each(|set| sets.extend((sets.len() < 2 && !sets.contains(&set)).then_some(set)));
        let has_direction = all().any(Unplaced::has_direction);
        let key = format!(
            "{:?}",
            (&primitive.attributes, primitive.indices, primitive.mode, &primitive.targets, &sets, has_direction)
        );
        if !self.geometries.contains_key(&key) {
            self.geometries.insert(key.clone(), self.geometry(primitive, &sets, has_direction)?);
        }
        let Some(mesh) = self.geometries[&key].clone() else { return Ok(None) };
        if attribute(primitive, Semantic::Joints(2)).is_some() {
            omissions.insert("only the first eight joints of a vertex move it".into());
        }
        let material = own.placed(&sets, omissions)?;
        let placed = others
            .iter()
            .map(|other| other.as_ref().map_or_else(|| Ok(material.clone()), |it| it.placed(&sets, omissions)));
        let named = self.variant_names.iter().zip(placed.collect::<Result<Vec<_>>>()?);
        let variants = (!others.is_empty()).then(|| MaterialVariants::new(material.clone(), named));
        Ok(Some(Part { mesh, material, material_index: primitive.material.map(|index| index.value()), variants }))
    }

    /// `None` for a primitive with nothing to draw. One that shares its vertices with others takes only those that it uses.
    fn geometry(&self, primitive: &Primitive, uv_sets: &[u32], has_direction: bool) -> Result<Option<Mesh>> {
        let (document, attribute) = (self.document, |semantic| attribute(primitive, semantic));
        let Some(positions) = attribute(Semantic::Positions) else { return Ok(None) };
        let mut corners =
            primitive.indices.map(|indices| document.read(indices, |[index]| index as u32)).transpose()?;
        let used = corners.as_deref_mut().filter(|_| self.users[&positions.value()] > 1).map(compact);
        let used = used.as_deref();
        let positions = document.some_floats(positions, used, Vec3::from_array)?;
        let (count, mode) = (positions.len(), known("mode", &primitive.mode)?);
        let indices = indices_of(mode, corners.unwrap_or_else(|| (0..count as u32).collect()));
        if indices.is_empty() {
            return Ok(None);
        }
        let mesh = Mesh::builder(positions).indices(indices);
        let mut mesh = match mode {
            Mode::Points => mesh.points(),
            Mode::Lines | Mode::LineLoop | Mode::LineStrip => mesh.lines(),
            Mode::Triangles | Mode::TriangleStrip | Mode::TriangleFan => mesh,
        };
        let vectors =
            |accessor: Option<_>| accessor.map(|found| document.some_floats(found, used, Vec3::from_array)).transpose();
        for target in primitive.targets.iter().flatten() {
            document.spend(count)?;
            let positions = vectors(target.positions)?.unwrap_or_else(|| vec![Vec3::ZERO; count]);
            mesh = mesh.morph_target(positions, vectors(target.normals)?);
        }
        if let Some(normals) = vectors(attribute(Semantic::Normals))? {
            mesh = mesh.normals(normals);
        }
        if let Some(uvs) = attribute(Semantic::TexCoords(uv_sets.first().copied().unwrap_or(0))) {
            mesh = mesh.uvs(document.some_floats(uvs, used, Vec2::from_array)?);
        }
        if let Some(uvs) = uv_sets.get(1).and_then(|&set| attribute(Semantic::TexCoords(set))) {
            mesh = mesh.second_uvs(document.some_floats(uvs, used, Vec2::from_array)?);
        }
        if let Some(tangents) =
            attribute(Semantic::Tangents).filter(|_| has_direction && attribute(Semantic::Normals).is_some())
        {
            mesh = mesh.tangents(document.some_floats(tangents, used, Vec4::from_array)?);
        }
        if let Some(colors) = attribute(Semantic::Colors(0)) {
            mesh = mesh.colors(match document.get("accessor", colors)?.type_ {
                Checked::Valid(Type::Vec3) => document.some_floats(colors, used, |[r, g, b]| Color::linear(r, g, b))?,
                _ => document.some_floats::<4, _>(colors, used, Color::from)?,
            });
        }
        self.skinned(mesh, primitive, used)?.build().map(Some)
    }

    fn skinned(&self, mesh: MeshBuilder, primitive: &Primitive, used: Option<&[u32]>) -> Result<MeshBuilder> {
        let (mut joints, mut weights) = (Vec::<[u16; 8]>::new(), Vec::<[f32; 8]>::new());
        for set in 0..2 {
            let own = attribute(primitive, Semantic::Joints(set)).zip(attribute(primitive, Semantic::Weights(set)));
            let Some((of_joints, of_weights)) = own else { break };
            fn put<T: Copy + Default>(all: &mut Vec<[T; 8]>, set: u32, fours: Vec<[T; 4]>) {
                all.resize(all.len().max(fours.len()), [T::default(); 8]);
                all.iter_mut().zip(fours).for_each(|(eight, four)| eight.as_chunks_mut().0[set as usize] = four);
            }
            put(&mut joints, set, self.document.some_floats(of_joints, used, |four| four.map(|joint| joint as u16))?);
            put(&mut weights, set, self.document.some_floats(of_weights, used, |four| four)?);
        }
        Ok(if joints.is_empty() { mesh } else { mesh.skinning_by_eight(joints, weights) })
    }
}
