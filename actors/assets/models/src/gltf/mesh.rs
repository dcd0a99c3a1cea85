//! A mesh's primitives, as lists of triangles, lines or points, with materials.

use fourfold_core::{Color, Result};
use fourfold_scene3d::{Material, Mesh};
use glam::{Vec2, Vec3, Vec4};
use gltf::json::accessor::Type;
use gltf::json::mesh::{Mode, Primitive, Semantic};
use gltf::json::validation::Checked;

use super::Omissions;
use super::document::{Document, known};
use super::material::Materials;

/// `None` for a primitive with nothing to draw.
pub(super) fn import(
    document: &Document<'_>,
    primitive: &Primitive,
    materials: &mut Materials,
    omissions: &mut Omissions,
) -> Result<Option<(Mesh, Material)>> {
    let attribute = |semantic| primitive.attributes.get(&Checked::Valid(semantic)).copied();
    let Some(positions) = attribute(Semantic::Positions) else { return Ok(None) };
    let positions = document.floats(positions, Vec3::from_array)?;
    let corners = match primitive.indices {
        Some(indices) => document.read(indices, |[index]| index as u32)?,
        None => (0..positions.len() as u32).collect(),
    };
    let mode = known("mode", &primitive.mode)?;
    let indices: Vec<u32> = match mode {
        Mode::Triangles | Mode::Lines | Mode::Points => corners,
        Mode::TriangleStrip => {
            corners.windows(3).enumerate().flat_map(|(n, c)| [c[0], c[1 + n % 2], c[2 - n % 2]]).collect()
        }
        Mode::TriangleFan => corners.windows(3).flat_map(|c| [c[1], c[2], corners[0]]).collect(),
        Mode::LineStrip => corners.windows(2).flatten().copied().collect(),
        Mode::LineLoop => corners.iter().zip(corners.iter().cycle().skip(1)).flat_map(|(&a, &b)| [a, b]).collect(),
    };
    if indices.is_empty() {
        return Ok(None);
    }
    if attribute(Semantic::Joints(1)).is_some() {
        omissions.insert("only the first four joints of a vertex move it".into());
    }

    let (material, uv_sets) = materials.import(primitive.material, omissions)?;
    let count = positions.len();
    let mesh = Mesh::builder(positions).indices(indices);
    let mut mesh = match mode {
        Mode::Points => mesh.points(),
        Mode::Lines | Mode::LineLoop | Mode::LineStrip => mesh.lines(),
        Mode::Triangles | Mode::TriangleStrip | Mode::TriangleFan => mesh,
    };
    for target in primitive.targets.iter().flatten() {
        document.spend(count)?;
        let shifts = |accessor: Option<_>| accessor.map(|found| document.floats(found, Vec3::from_array)).transpose();
        let positions = shifts(target.positions)?.unwrap_or_else(|| vec![Vec3::ZERO; count]);
        mesh = mesh.morph_target(positions, shifts(target.normals)?);
    }
    if let Some(normals) = attribute(Semantic::Normals) {
        mesh = mesh.normals(document.floats(normals, Vec3::from_array)?);
    }
    if let Some(uvs) = attribute(Semantic::TexCoords(uv_sets.first().copied().unwrap_or(0))) {
        mesh = mesh.uvs(document.floats(uvs, Vec2::from_array)?);
    }
    if let Some(uvs) = uv_sets.get(1).and_then(|&set| attribute(Semantic::TexCoords(set))) {
        mesh = mesh.second_uvs(document.floats(uvs, Vec2::from_array)?);
    }
    let is_bumpy = material.maps().is_some_and(|maps| maps.normal.is_some()) && attribute(Semantic::Normals).is_some();
    if let Some(tangents) = attribute(Semantic::Tangents).filter(|_| is_bumpy) {
        mesh = mesh.tangents(document.floats(tangents, Vec4::from_array)?);
    }
    if let Some(colors) = attribute(Semantic::Colors(0)) {
        mesh = mesh.colors(match document.get("accessor", colors)?.type_ {
            Checked::Valid(Type::Vec3) => document.floats(colors, |[r, g, b]| Color::linear(r, g, b))?,
            _ => document.floats::<4, _>(colors, Color::from)?,
        });
    }
    if let (Some(joints), Some(weights)) = (attribute(Semantic::Joints(0)), attribute(Semantic::Weights(0))) {
        let joints = document.read(joints, |joints| joints.map(|joint| joint as u16))?;
        mesh = mesh.skinning(joints, document.floats(weights, |weights| weights)?);
    }
    Ok(Some((mesh.build()?, material)))
}
