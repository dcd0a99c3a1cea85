//! Meshes from the application's own arrays, checked.

use fourfold_core::{Color, Result, require};
use glam::{Vec2, Vec3, Vec4};

use super::parts::Parts;
use super::{Detail, Influence, Mesh, Shift, Topology, Vertex};
use crate::shader::{Attribute, Lanes};

/// Gathers a mesh's attributes, each with one value for each position.
#[derive(Clone, Debug)]
#[must_use]
pub struct MeshBuilder {
    topology: Topology,
    positions: Vec<Vec3>,
    tangents: Option<Vec<Vec4>>,
    second_uvs: Option<Vec<Vec2>>,
    custom: [Option<Vec<Vec4>>; 2],
    groups: Vec<u32>,
    normals: Option<Vec<Vec3>>,
    uvs: Option<Vec<Vec2>>,
    colors: Option<Vec<Color>>,
    joints: Option<Vec<[u16; 8]>>,
    weights: Option<Vec<[f32; 8]>>,
    indices: Option<Vec<u32>>,
    targets: Vec<(Vec<Vec3>, Option<Vec<Vec3>>)>,
}

impl MeshBuilder {
    pub(super) fn new(positions: Vec<Vec3>) -> Self {
        let (normals, uvs, colors, joints, weights, indices, targets) = Default::default();
        let (topology, tangents, second_uvs, custom, groups) = Default::default();
        Self {
            topology,
            positions,
            tangents,
            second_uvs,
            custom,
            groups,
            normals,
            uvs,
            colors,
            joints,
            weights,
            indices,
            targets,
        }
    }

    /// Makes each two vertices a line, one pixel wide, in place of each three a triangle. Lines are not lit, and
    /// cast no shadow.
    pub fn lines(self) -> Self {
        Self { topology: Topology::Lines, ..self }
    }

    /// Makes each vertex a point of one pixel, which is not lit and casts no shadow.
    pub fn points(self) -> Self {
        Self { topology: Topology::Points, ..self }
    }

    /// Three vertices for each triangle, counter-clockwise from the front, or two for each line. The default
    /// takes them in order.
    pub fn indices(self, indices: Vec<u32>) -> Self {
        Self { indices: Some(indices), ..self }
    }

    /// Normals. Without them each triangle is shaded flat.
    pub fn normals(self, normals: Vec<Vec3>) -> Self {
        Self { normals: Some(normals), ..self }
    }

    /// Texture coordinates, from the image's top left corner.
    pub fn uvs(self, uvs: Vec<Vec2>) -> Self {
        Self { uvs: Some(uvs), ..self }
    }

    /// A second set of texture coordinates, for a [`TextureMap`](crate::TextureMap) that asks for it.
    pub fn second_uvs(self, uvs: Vec<Vec2>) -> Self {
        Self { second_uvs: Some(uvs), ..self }
    }

    /// For normal maps, the way that U grows. W is 1 if the normal crossed with that points up the image, and otherwise
    /// -1. [`Mesh::with_tangents`] works them out.
    pub fn tangents(self, tangents: Vec<Vec4>) -> Self {
        Self { tangents: Some(tangents), ..self }
    }

    /// Values of the application's own, which a material's graph can read.
    pub fn attribute<T: Lanes>(mut self, attribute: Attribute<T>, values: Vec<T>) -> Self {
        self.custom[attribute.slot()] = Some(values.into_iter().map(T::widened).collect());
        self
    }

    /// Splits the indices into groups, with this many in each, for [`Materials`](crate::Materials).
    pub fn groups(self, sizes: Vec<u32>) -> Self {
        Self { groups: sizes, ..self }
    }

    /// Colours that multiply the material's. Components are clamped between 0 and 1.
    pub fn colors(self, colors: Vec<Color>) -> Self {
        Self { colors: Some(colors), ..self }
    }

    /// Up to four joints of the node's skin that move each vertex, and their weights, which are scaled to sum to one.
    pub fn skinning(self, joints: Vec<[u16; 4]>, weights: Vec<[f32; 4]>) -> Self {
        fn padded<T: Copy + Default>(four: [T; 4]) -> [T; 8] {
            std::array::from_fn(|index| four.get(index).copied().unwrap_or_default())
        }
        self.skinning_by_eight(joints.into_iter().map(padded).collect(), weights.into_iter().map(padded).collect())
    }

    /// The same with up to eight joints. A mesh in which no vertex uses the last four costs no more for them.
    pub fn skinning_by_eight(self, joints: Vec<[u16; 8]>, weights: Vec<[f32; 8]>) -> Self {
        Self { joints: Some(joints), weights: Some(weights), ..self }
    }

    /// Adds a morph target: what it adds to each position at a weight of 1, and perhaps to each normal. There may be
    /// any number, and [`MorphWeights`](crate::MorphWeights) mixes them on the GPU.
    pub fn morph_target(mut self, positions: Vec<Vec3>, normals: Option<Vec<Vec3>>) -> Self {
        self.targets.push((positions, normals));
        self
    }

    /// Checks the attributes and makes the mesh.
    pub fn build(self) -> Result<Mesh> {
        let count = self.positions.len();
        for (name, len) in [
            ("normals", self.normals.as_ref().map(Vec::len)),
            ("texture coordinates", self.uvs.as_ref().map(Vec::len)),
            ("second texture coordinates", self.second_uvs.as_ref().map(Vec::len)),
            ("tangents", self.tangents.as_ref().map(Vec::len)),
            ("values of its first attribute", self.custom[0].as_ref().map(Vec::len)),
            ("values of its second attribute", self.custom[1].as_ref().map(Vec::len)),
            ("colours", self.colors.as_ref().map(Vec::len)),
            ("sets of joints", self.joints.as_ref().map(Vec::len)),
            ("sets of weights", self.weights.as_ref().map(Vec::len)),
        ] {
            let len = len.unwrap_or(count);
            require!(len == count, "the mesh has {count} positions but {len} {name}");
        }
        let indices = self.indices.unwrap_or_else(|| (0..count as u32).collect());

        let vertex = |index: usize| {
            let position = self.positions[index];
            // The shader takes a zero normal to mean the triangle's own.
            let normal = self.normals.as_ref().map_or(Vec3::ZERO, |normals| normals[index].normalize_or_zero());
            let uv = self.uvs.as_ref().map_or(Vec2::ZERO, |uvs| uvs[index]);
            let Color { r, g, b, a } = self.colors.as_ref().map_or(Color::WHITE, |colors| colors[index]);
            require!(position.is_finite() && uv.is_finite(), "vertex {index} is not finite");
            Ok(Vertex { position, normal, uv, color: [r, g, b, a].map(|part| (part * 65535.0).round() as u16) })
        };
        let mut vertices = Vec::with_capacity(count);
        (0..count).try_for_each(|index| vertex(index).map(|vertex| vertices.push(vertex)))?;

        let detail = |index: usize| {
            let tangent = self.tangents.as_ref().map_or(Vec4::ZERO, |tangents| tangents[index]);
            let uv = self.second_uvs.as_ref().map_or(Vec2::ZERO, |uvs| uvs[index]);
            let custom = self.custom.each_ref().map(|values| values.as_ref().map_or(Vec4::ZERO, |all| all[index]));
            require!(uv.is_finite() && custom.iter().all(|it| it.is_finite()), "vertex {index} is not finite");
            let side = if tangent.w < 0.0 { -1.0 } else { 1.0 };
            Ok(Detail {
                tangent: tangent.truncate().normalize_or_zero().extend(side).into(),
                uv,
                custom: custom.map(Into::into),
            })
        };
        let detailed =
            if self.tangents.is_some() || self.second_uvs.is_some() || self.custom != [None, None] { count } else { 0 };
        let details = (0..detailed).map(detail).collect::<Result<_>>()?;

        let (joints, weights) = self.joints.zip(self.weights).unwrap_or_default();
        let influences = joints.into_iter().zip(weights).enumerate().map(|(index, (joints, weights))| {
            let sum: f32 = weights.iter().sum();
            require!(
                sum.is_finite() && weights.iter().all(|weight| *weight >= 0.0),
                "vertex {index} has a joint weight that is negative or not finite"
            );
            // Exporters leave unweighted vertices in, and other viewers bind those to their first joint.
            let weights =
                if sum > 0.0 { weights.map(|weight| weight / sum) } else { [1.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0] };
            let four = |first: usize| Influence {
                joints: std::array::from_fn(|i| if weights[first + i] > 0.0 { joints[first + i] } else { 0 }),
                weights: std::array::from_fn(|i| weights[first + i]),
            };
            Ok((four(0), four(4)))
        });
        let mut shifts = Vec::new();
        for (target, (positions, normals)) in self.targets.iter().enumerate() {
            for list in normals.iter().chain([positions]) {
                require!(
                    list.len() == count,
                    "the mesh has {count} positions but its morph target {target} has {}",
                    list.len()
                );
                require!(
                    list.iter().all(|shift| shift.length().is_finite()),
                    "morph target {target} is too large or not finite"
                );
            }
            let normal =
                |index: usize| normals.as_ref().filter(|_| self.normals.is_some()).map_or(Vec3::ZERO, |all| all[index]);
            shifts.extend((0..count).map(|index| Shift { position: positions[index], normal: normal(index) }));
        }
        let (influences, mut more_influences) = influences.collect::<Result<(Vec<_>, Vec<_>)>>()?;
        if more_influences.iter().all(|more| more.weights == [0.0; 4]) {
            more_influences = Vec::new();
        }
        let (topology, groups) = (self.topology, self.groups);
        Parts { topology, vertices, details, influences, more_influences, indices, shifts, groups }.checked()
    }
}
