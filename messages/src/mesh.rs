//! Triangle meshes, and their validation.

use std::fmt;
use std::sync::Arc;

use bytemuck::{Pod, Zeroable, cast_slice};
use glam::{Vec2, Vec3};
use serde::{Serialize, Serializer};
use xxhash_rust::xxh3::Xxh3;

use crate::{Color, Result, require};

/// A vertex as the GPU reads it.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub struct Vertex {
    pub position: Vec3,
    pub normal: Vec3,
    pub uv: Vec2,
    pub color: [u16; 4],
}

/// The joints that move a vertex. The weights sum to one.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub struct Influence {
    pub joints: [u16; 4],
    pub weights: [f32; 4],
}

/// A bounding sphere.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Sphere {
    pub center: Vec3,
    pub radius: f32,
}

impl Sphere {
    /// A sphere about the middle of the points' box that holds them all, if there are any.
    fn around(points: impl Iterator<Item = Vec3> + Clone) -> Option<Self> {
        let center = points.clone().reduce(Vec3::min)?.midpoint(points.clone().reduce(Vec3::max)?);
        Some(Self { center, radius: points.map(|point| point.distance(center)).fold(0.0, f32::max) })
    }
}

struct Geometry {
    id: u64,
    vertices: Vec<Vertex>,
    influences: Vec<Influence>,
    indices: Vec<u32>,
    bounds: Sphere,
    joint_bounds: Vec<Option<Sphere>>,
}

/// A component that gives its node a shape to draw. It is immutable, and clones share the data.
///
/// Meshes with the same content are one mesh to the renderer, however they were made.
#[derive(Clone)]
pub struct Mesh(Arc<Geometry>);

impl Mesh {
    /// Starts a mesh from the positions of its vertices.
    ///
    /// ```
    /// # use {fourfold_messages::Mesh, glam::Vec3};
    /// let triangle = Mesh::builder(vec![Vec3::ZERO, Vec3::X, Vec3::Y]).build()?;
    /// assert_eq!(triangle.triangle_count(), 1);
    /// # Ok::<(), fourfold_messages::Error>(())
    /// ```
    pub fn builder(positions: Vec<Vec3>) -> MeshBuilder {
        MeshBuilder { positions, normals: None, uvs: None, colors: None, joints: None, weights: None, indices: None }
    }

    pub(crate) fn from_parts(vertices: Vec<Vertex>, influences: Vec<Influence>, indices: Vec<u32>) -> Self {
        let mut digest = Xxh3::with_seed(vertices.len() as u64);
        [cast_slice(&vertices), cast_slice(&influences), cast_slice(&indices)]
            .into_iter()
            .for_each(|b| digest.update(b));

        let mut moved_by: Vec<Vec<Vec3>> = Vec::new();
        for (vertex, influence) in vertices.iter().zip(&influences) {
            for (joint, _) in influence.joints.into_iter().zip(influence.weights).filter(|(_, weight)| *weight > 0.0) {
                let joint = usize::from(joint);
                moved_by.resize_with(moved_by.len().max(joint + 1), Vec::new);
                moved_by[joint].push(vertex.position);
            }
        }
        Self(Arc::new(Geometry {
            id: digest.digest(),
            bounds: Sphere::around(vertices.iter().map(|vertex| vertex.position)).unwrap_or_default(),
            joint_bounds: moved_by.iter().map(|points| Sphere::around(points.iter().copied())).collect(),
            vertices,
            influences,
            indices,
        }))
    }

    /// How many triangles it has.
    pub fn triangle_count(&self) -> usize {
        self.0.indices.len() / 3
    }

    /// A digest of the content.
    #[doc(hidden)]
    pub fn id(&self) -> u64 {
        self.0.id
    }

    #[doc(hidden)]
    pub fn vertices(&self) -> &[Vertex] {
        &self.0.vertices
    }

    /// One for each vertex, or none if the mesh is rigid.
    #[doc(hidden)]
    pub fn influences(&self) -> &[Influence] {
        &self.0.influences
    }

    #[doc(hidden)]
    pub fn indices(&self) -> &[u32] {
        &self.0.indices
    }

    #[doc(hidden)]
    pub fn bounds(&self) -> Sphere {
        self.0.bounds
    }

    /// For each joint up to the last that is used, the bounds of the vertices that it moves.
    #[doc(hidden)]
    pub fn joint_bounds(&self) -> &[Option<Sphere>] {
        &self.0.joint_bounds
    }

    /// The primitives are made without a `Result`, so a bad size is caught here, as the mesh enters a scene.
    #[doc(hidden)]
    pub fn check(&self) -> Result<()> {
        let Sphere { center, radius } = self.bounds();
        require!(center.is_finite() && radius.is_finite(), "the mesh's size is negative or not finite");
        Ok(())
    }
}

impl PartialEq for Mesh {
    fn eq(&self, other: &Self) -> bool {
        self.id() == other.id()
    }
}

/// Writes a reference, the digest of the content, and not the content itself.
impl Serialize for Mesh {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        self.id().serialize(serializer)
    }
}

impl fmt::Debug for Mesh {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Mesh({} triangles)", self.triangle_count())
    }
}

/// Gathers a mesh's attributes, each with one value for each position.
#[derive(Clone, Debug)]
#[must_use]
pub struct MeshBuilder {
    positions: Vec<Vec3>,
    normals: Option<Vec<Vec3>>,
    uvs: Option<Vec<Vec2>>,
    colors: Option<Vec<Color>>,
    joints: Option<Vec<[u16; 4]>>,
    weights: Option<Vec<[f32; 4]>>,
    indices: Option<Vec<u32>>,
}

impl MeshBuilder {
    /// Three vertices for each triangle, counter-clockwise from the front. The default takes them in order.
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

    /// Colours that multiply the material's. Components are clamped between 0 and 1.
    pub fn colors(self, colors: Vec<Color>) -> Self {
        Self { colors: Some(colors), ..self }
    }

    /// Up to four joints of the node's skin that move each vertex, and their weights, which are scaled to sum to one.
    pub fn skinning(self, joints: Vec<[u16; 4]>, weights: Vec<[f32; 4]>) -> Self {
        Self { joints: Some(joints), weights: Some(weights), ..self }
    }

    /// Checks the attributes and makes the mesh.
    pub fn build(self) -> Result<Mesh> {
        let count = self.positions.len();
        for (name, len) in [
            ("normals", self.normals.as_ref().map(Vec::len)),
            ("texture coordinates", self.uvs.as_ref().map(Vec::len)),
            ("colours", self.colors.as_ref().map(Vec::len)),
            ("sets of joints", self.joints.as_ref().map(Vec::len)),
            ("sets of weights", self.weights.as_ref().map(Vec::len)),
        ] {
            let len = len.unwrap_or(count);
            require!(len == count, "the mesh has {count} positions but {len} {name}");
        }
        let indices = self.indices.unwrap_or_else(|| (0..count as u32).collect());
        require!(
            !indices.is_empty() && indices.len().is_multiple_of(3),
            "{} corners do not make a whole number of triangles",
            indices.len()
        );
        let highest = indices.iter().copied().max().unwrap_or(0);
        require!((highest as usize) < count, "index {highest} is beyond the mesh's {count} vertices");

        let vertex = |index: usize| {
            let position = self.positions[index];
            // The shader takes a zero normal to mean the triangle's own.
            let normal = self.normals.as_ref().map_or(Vec3::ZERO, |normals| normals[index].normalize_or_zero());
            let uv = self.uvs.as_ref().map_or(Vec2::ZERO, |uvs| uvs[index]);
            let Color { r, g, b, a } = self.colors.as_ref().map_or(Color::WHITE, |colors| colors[index]);
            require!(position.is_finite() && uv.is_finite(), "vertex {index} is not finite");
            Ok(Vertex { position, normal, uv, color: [r, g, b, a].map(|part| (part * 65535.0).round() as u16) })
        };
        let vertices = (0..count).map(vertex).collect::<Result<_>>()?;

        let (joints, weights) = self.joints.zip(self.weights).unwrap_or_default();
        let influences = joints.into_iter().zip(weights).enumerate().map(|(index, (joints, weights))| {
            let sum: f32 = weights.iter().sum();
            require!(
                sum.is_finite() && weights.iter().all(|weight| *weight >= 0.0),
                "vertex {index} has a joint weight that is negative or not finite"
            );
            // Exporters leave unweighted vertices in, and other viewers bind those to their first joint.
            let weights = if sum > 0.0 { weights.map(|weight| weight / sum) } else { [1.0, 0.0, 0.0, 0.0] };
            let joints = std::array::from_fn(|i| if weights[i] > 0.0 { joints[i] } else { 0 });
            Ok(Influence { joints, weights })
        });
        let mesh = Mesh::from_parts(vertices, influences.collect::<Result<_>>()?, indices);
        mesh.check()?;
        Ok(mesh)
    }
}
