//! Meshes of triangles, lines or points.

mod builder;
mod creases;
mod deform;
mod flat;
mod live;
mod merge;
mod parametric;
mod parts;
mod primitives;
mod reading;
mod stored;
mod swept;
mod tangents;

use std::fmt;
use std::ops::Range;
use std::sync::{Arc, OnceLock};

use bytemuck::{Pod, Zeroable, cast_slice};
use fourfold_core::{Result, require};
use glam::{DMat3, Vec2, Vec3};
use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::{Xxh3, xxh3_64_with_seed};

use crate::UvSet;
pub use builder::MeshBuilder;
pub use live::LiveMesh;
pub use parametric::Primitive;
use parts::Parts;
pub(crate) use stored::bytes;

/// A vertex as the GPU reads it.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub struct Vertex {
    pub position: Vec3,
    pub normal: Vec3,
    pub uv: Vec2,
    pub color: [u16; 4],
}

/// What only some meshes have of a vertex.
#[derive(Clone, Copy, Debug, Default, Pod, Zeroable)]
#[repr(C)]
pub struct Detail {
    /// The shader takes zero to mean one from the texture coordinates.
    pub tangent: [f32; 4],
    pub uv: Vec2,
    pub custom: [[f32; 4]; 2],
}

/// Four of the joints that move a vertex. The weights of all of them sum to one.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub struct Influence {
    pub joints: [u16; 4],
    pub weights: [f32; 4],
}

/// How a morph target changes a vertex.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub struct Shift {
    pub position: Vec3,
    pub normal: Vec3,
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

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Topology {
    #[default]
    Triangles,
    Lines,
    Points,
}

/// What a mesh shares with its deformations.
struct Frame {
    family: u64,
    /// Without the vertices.
    parts: Parts,
    reaches: Vec<f32>,
    /// The vertices on edges that only one triangle has, which is where seams are.
    border: OnceLock<Vec<u32>>,
}

struct Geometry {
    id: u64,
    frame: Arc<Frame>,
    vertices: Vec<Vertex>,
    bounds: Sphere,
    joint_bounds: Vec<Option<Sphere>>,
    is_closed: OnceLock<bool>,
    /// What it was made as, which a scene file gives in place of its vertices.
    primitive: OnceLock<Primitive>,
}

impl Geometry {
    fn new(frame: Arc<Frame>, vertices: Vec<Vertex>) -> Self {
        let mut moved_by: Vec<Vec<Vec3>> = Vec::new();
        for (index, vertex) in vertices.iter().enumerate().take(frame.parts.influences.len()) {
            for (joint, _) in frame.parts.joints_of(index) {
                moved_by.resize_with(moved_by.len().max(joint + 1), Vec::new);
                moved_by[joint].push(vertex.position);
            }
        }
        Self {
            id: xxh3_64_with_seed(cast_slice(&vertices), frame.family),
            bounds: Sphere::around(vertices.iter().map(|vertex| vertex.position)).unwrap_or_default(),
            joint_bounds: moved_by.iter().map(|points| Sphere::around(points.iter().copied())).collect(),
            is_closed: OnceLock::new(),
            primitive: OnceLock::new(),
            frame,
            vertices,
        }
    }
}

/// A component that gives its node a shape to draw. It is immutable, and clones share the data.
///
/// Meshes with the same content are one mesh to the renderer, however they were made.
#[derive(Clone)]
pub struct Mesh(Arc<Geometry>);

impl Mesh {
    /// Hashes the address of what its clones share.
    #[doc(hidden)]
    pub fn hash_bits(&self, hasher: &mut impl std::hash::Hasher) {
        hasher.write_usize(Arc::as_ptr(&self.0).addr());
    }

    /// Starts a mesh from the positions of its vertices.
    ///
    /// ```
    /// # use {fourfold_scene3d::Mesh, glam::Vec3};
    /// let triangle = Mesh::builder(vec![Vec3::ZERO, Vec3::X, Vec3::Y]).build()?;
    /// assert_eq!(triangle.triangle_count(), 1);
    /// # Ok::<(), fourfold_core::Error>(())
    /// ```
    pub fn builder(positions: Vec<Vec3>) -> MeshBuilder {
        MeshBuilder::new(positions)
    }

    /// A line one pixel wide through the points, in order.
    ///
    /// # Errors
    ///
    /// There are fewer than two points, or one is not finite.
    pub fn polyline(points: Vec<Vec3>) -> Result<Self> {
        require!(points.len() >= 2, "a line needs two points, and this has {}", points.len());
        let indices = (1..points.len() as u32).flat_map(|end| [end - 1, end]).collect();
        Self::builder(points).lines().indices(indices).build()
    }

    fn from_parts(vertices: Vec<Vertex>, indices: Vec<u32>) -> Self {
        Self::assemble(Parts { vertices, indices, ..Parts::default() })
    }

    fn assemble(mut parts: Parts) -> Self {
        let vertices = std::mem::take(&mut parts.vertices);
        let mut digest = Xxh3::with_seed(vertices.len() as u64 * 2 + parts.topology as u64);
        let uvs: Vec<Vec2> = vertices.iter().map(|vertex| vertex.uv).collect();
        let Parts { details, influences, more_influences, indices, shifts, groups, .. } = &parts;
        let shared = [
            cast_slice(details),
            cast_slice(influences),
            cast_slice(shifts),
            cast_slice(groups),
            cast_slice(more_influences),
        ];
        [cast_slice(&uvs), cast_slice(indices)].into_iter().chain(shared).for_each(|bytes| digest.update(bytes));
        let reach = |target: &[Shift]| target.iter().map(|shift| shift.position.length()).fold(0.0, f32::max);
        let reaches = shifts.chunks(vertices.len().max(1)).map(reach).collect();
        let frame = Frame { family: digest.digest(), parts, reaches, border: OnceLock::new() };
        Self(Arc::new(Geometry::new(Arc::new(frame), vertices)))
    }

    /// How many triangles it has.
    pub fn triangle_count(&self) -> usize {
        if self.topology() == Topology::Triangles { self.indices().len() / 3 } else { 0 }
    }

    /// Whether it holds a volume with no opening. Over such a surface the normals sum to nothing, and their products
    /// with position to the volume on each axis alike. This needs no welding of vertices.
    #[doc(hidden)]
    pub fn is_closed(&self) -> bool {
        *self.0.is_closed.get_or_init(|| {
            let Sphere { center, radius } = self.bounds();
            let at = |corner: u32| ((self.vertices()[corner as usize].position - center) / radius).as_dvec3();
            let (mut normals, mut moments) = (glam::DVec3::ZERO, DMat3::ZERO);
            for [a, b, c] in self.indices().as_chunks().0.iter().take(self.triangle_count()).map(|it| it.map(at)) {
                let (normal, middle) = ((b - a).cross(c - a), (a + b + c) / 3.0);
                normals += normal;
                moments += DMat3::from_cols(normal * middle.x, normal * middle.y, normal * middle.z);
            }
            let (volume, slack) = (moments.x_axis.x, moments.x_axis.x.abs() * 0.01);
            normals.length() < slack && moments.abs_diff_eq(DMat3::IDENTITY * volume, slack)
        })
    }

    /// How many groups it has, each of which can have a material of its own.
    pub fn group_count(&self) -> usize {
        self.groups().count()
    }

    /// The run of indices of each group.
    #[doc(hidden)]
    pub fn groups(&self) -> impl Iterator<Item = Range<u32>> {
        let (sizes, mut end) = (&self.0.frame.parts.groups, 0);
        let whole = sizes.is_empty().then_some(self.indices().len() as u32);
        sizes.iter().copied().chain(whole).map(move |size| {
            end += size;
            end - size..end
        })
    }

    /// How many morph targets it has.
    pub fn morph_target_count(&self) -> usize {
        self.morph_reaches().len()
    }

    /// For each morph target, the farthest that it moves a vertex.
    #[doc(hidden)]
    pub fn morph_reaches(&self) -> &[f32] {
        &self.0.frame.reaches
    }

    /// For each morph target in turn, one for each vertex.
    #[doc(hidden)]
    pub fn shifts(&self) -> &[Shift] {
        &self.0.frame.parts.shifts
    }

    /// A digest of the content.
    #[doc(hidden)]
    pub fn id(&self) -> u64 {
        self.0.id
    }

    /// A digest of all but where the vertices are and their normals and colours.
    #[doc(hidden)]
    pub fn family(&self) -> u64 {
        self.0.frame.family
    }

    #[doc(hidden)]
    pub fn topology(&self) -> Topology {
        self.0.frame.parts.topology
    }

    #[doc(hidden)]
    pub fn vertices(&self) -> &[Vertex] {
        &self.0.vertices
    }

    /// One for each vertex, or none.
    #[doc(hidden)]
    pub fn details(&self) -> &[Detail] {
        &self.0.frame.parts.details
    }

    #[doc(hidden)]
    pub fn uv(&self, vertex: usize, set: UvSet) -> Vec2 {
        match set {
            UvSet::First => self.vertices()[vertex].uv,
            UvSet::Second => self.details().get(vertex).map_or(Vec2::ZERO, |detail| detail.uv),
        }
    }

    /// One for each vertex, or none if the mesh is rigid.
    #[doc(hidden)]
    pub fn influences(&self) -> &[Influence] {
        &self.0.frame.parts.influences
    }

    /// One for each vertex, or none if no vertex has more than four joints.
    #[doc(hidden)]
    pub fn more_influences(&self) -> &[Influence] {
        &self.0.frame.parts.more_influences
    }

    /// The vertices of each triangle, line or point in turn.
    pub fn indices(&self) -> &[u32] {
        &self.0.frame.parts.indices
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
        Arc::ptr_eq(&self.0, &other.0) || self.id() == other.id()
    }
}

impl fmt::Debug for Mesh {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Mesh({} triangles)", self.triangle_count())
    }
}
