//! The components that have one node drawn in several pieces: a material for each group, levels of detail, and copies.

use std::fmt;
use std::sync::Arc;

use bytemuck::{Pod, Zeroable, cast_slice, pod_collect_to_vec};
use fourfold_core::{Color, Result, Transform, content_store, require};
use glam::{Affine3A, Mat4, Vec4};
use serde::{Deserialize, Deserializer, Serialize, Serializer};
use serde_bytes::ByteBuf;
use xxhash_rust::xxh3::xxh3_64;

use crate::{Impostor, Material, Mesh};

/// A component with a material for each group of its node's mesh, in order. A group past the last has the node's
/// [`Material`].
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Materials(Arc<[Material]>);

impl Materials {
    /// The most that it may hold.
    pub const LIMIT: usize = 4096;

    /// One for each group, in order.
    pub fn new(materials: impl IntoIterator<Item = Material>) -> Self {
        Self(materials.into_iter().collect())
    }

    /// The materials.
    pub fn as_slice(&self) -> &[Material] {
        &self.0
    }

    /// The materials, to change.
    pub fn as_mut_slice(&mut self) -> &mut [Material] {
        Arc::make_mut(&mut self.0)
    }

    #[doc(hidden)]
    pub fn check(&self) -> Result<()> {
        require!(self.0.len() <= Self::LIMIT, "{} materials are over the limit of {}", self.0.len(), Self::LIMIT);
        self.0.iter().try_for_each(Material::check)
    }
}

/// A component that draws a simpler mesh in place of its node's own as the node gets small in a picture.
///
/// Sizes are the width of the sphere around the node's own mesh, in logical pixels. If that is skinned, it is the
/// looser sphere around its pose. Each camera makes its own choice. Picking uses the node's own mesh, and morph weights
/// move only that.
///
/// ```
/// # use fourfold_scene3d::{LevelsOfDetail, Mesh};
/// let levels = LevelsOfDetail::new().below(40.0, Mesh::cuboid(1.0, 1.0, 1.0)).hidden_below(3.0);
/// ```
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[must_use]
pub struct LevelsOfDetail {
    levels: Vec<(f32, Mesh)>,
    #[serde(default)]
    impostor: Option<(f32, Box<Impostor>)>,
    least: f32,
    fade: f32,
}

impl Default for LevelsOfDetail {
    fn default() -> Self {
        Self::new()
    }
}

impl LevelsOfDetail {
    /// The most simpler meshes that it may hold.
    pub const LIMIT: usize = 8;

    /// With no simpler mesh yet.
    pub const fn new() -> Self {
        Self { levels: Vec::new(), impostor: None, least: 0.0, fade: 0.2 }
    }

    /// Adds a mesh for sizes under `pixels`, which must be less than for the one before.
    pub fn below(mut self, pixels: f32, mesh: Mesh) -> Self {
        self.levels.push((pixels, mesh));
        self
    }

    /// Draws an impostor under this size, which must be less than for every mesh.
    pub fn impostor(self, pixels: f32, impostor: Impostor) -> Self {
        Self { impostor: Some((pixels, Box::new(impostor))), ..self }
    }

    /// Draws nothing under this size.
    pub fn hidden_below(self, pixels: f32) -> Self {
        Self { least: pixels, ..self }
    }

    /// Sets over what share of a size, above it, one mesh dissolves into the next. The default is 0.2, and 0 switches at
    /// once.
    pub fn fade(self, share: f32) -> Self {
        Self { fade: share, ..self }
    }

    /// Each level but the node's own, with the size under which it is chosen.
    fn simpler(&self) -> impl Iterator<Item = (f32, Level<'_>)> {
        let meshes = self.levels.iter().map(|(pixels, mesh)| (*pixels, Level::Mesh(mesh)));
        meshes.chain(self.impostor.iter().map(|(pixels, impostor)| (*pixels, Level::Impostor(impostor))))
    }

    /// Each level, from `own` down, with the least and the greatest size at which it is chosen.
    #[doc(hidden)]
    pub fn bands<'a>(&'a self, own: &'a Mesh) -> impl Iterator<Item = (Level<'a>, [f32; 2])> {
        let tops = [(f32::INFINITY, Level::Mesh(own))].into_iter().chain(self.simpler());
        let bottoms = self.simpler().map(|(pixels, _)| pixels).chain([self.least]);
        tops.zip(bottoms).map(|((top, level), bottom)| (level, [bottom, top]))
    }

    #[doc(hidden)]
    pub fn fade_share(&self) -> f32 {
        self.fade
    }

    #[doc(hidden)]
    pub fn check(&self) -> Result<()> {
        let Self { levels, impostor, least, fade } = self;
        require!(
            levels.len() <= Self::LIMIT,
            "{} levels of detail are over the limit of {}",
            levels.len(),
            Self::LIMIT
        );
        require!((0.0..=1.0).contains(fade), "the fade between levels of detail, {fade}, is not between 0 and 1");
        let mut above = f32::INFINITY;
        for pixels in self.simpler().map(|(pixels, _)| pixels).chain([*least]) {
            require!(
                pixels >= 0.0 && pixels * (1.0 + fade) < above,
                "the size of {pixels} pixels is negative or, with its fade, not under that of the level before"
            );
            above = pixels;
        }
        impostor.iter().try_for_each(|(_, impostor)| impostor.check())?;
        levels.iter().try_for_each(|(_, mesh)| mesh.check())
    }
}

/// What is drawn at one level of detail.
#[derive(Clone, Copy)]
pub enum Level<'a> {
    Mesh(&'a Mesh),
    Impostor(&'a Impostor),
}

impl<'a> Level<'a> {
    pub fn mesh(self) -> &'a Mesh {
        match self {
            Self::Mesh(mesh) => mesh,
            Self::Impostor(impostor) => &impostor.quad,
        }
    }
}

/// One of [`Instances`], as the GPU reads it.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub struct Instance {
    rows: [Vec4; 3],
    color: Vec4,
}

impl Instance {
    fn is_mirrored(&self) -> bool {
        self.matrix().matrix3.determinant() < 0.0
    }

    pub fn color(&self) -> Vec4 {
        self.color
    }

    pub fn matrix(&self) -> Affine3A {
        Affine3A::from_mat4(Mat4::from_cols(self.rows[0], self.rows[1], self.rows[2], Vec4::W).transpose())
    }
}

/// A component that draws its node's mesh many times, at places in the node's space, in place of once.
///
/// Nodes with equal meshes are already drawn together. This is for great numbers of still things, such as grass, that
/// need no node each. They are uploaded once, and are culled, sorted, picked and given a level of detail as one. It is
/// immutable, and clones share the data. A skinned mesh is placed by its joints alone, and is drawn once.
#[derive(Clone)]
pub struct Instances {
    id: u64,
    all: Arc<[Instance]>,
    /// Those that do not mirror and those that do, if it has both.
    halves: Option<Arc<[Self; 2]>>,
}

impl Instances {
    /// A copy at each transform.
    ///
    /// # Errors
    ///
    /// A transform is not finite.
    pub fn new(transforms: impl IntoIterator<Item = Transform>) -> Result<Self> {
        Self::tinted(transforms.into_iter().map(|transform| (transform, Color::WHITE)))
    }

    /// The same, each with a colour that multiplies the material's.
    pub fn tinted(copies: impl IntoIterator<Item = (Transform, Color)>) -> Result<Self> {
        let instance = |(transform, color): (Transform, Color)| {
            let matrix = Mat4::from(transform.checked()?.matrix());
            Ok(Instance { rows: [0, 1, 2].map(|row| matrix.row(row)), color: color.into() })
        };
        Self::checked(copies.into_iter().map(instance).collect::<Result<_>>()?)
    }

    fn checked(all: Vec<Instance>) -> Result<Self> {
        for (index, copy) in all.iter().enumerate() {
            require!(copy.matrix().is_finite(), "instance {index} is not finite");
            require!(Color::from(copy.color.to_array()).is_valid(), "instance {index} has a bad colour");
        }
        let of = |all: Vec<Instance>| Self { id: xxh3_64(cast_slice(&all)), all: all.into(), halves: None };
        let is_mixed = (1..all.len()).contains(&all.iter().filter(|copy| copy.is_mirrored()).count());
        let half = |mirrored| of(all.iter().copied().filter(|copy| copy.is_mirrored() == mirrored).collect());
        Ok(Self { halves: is_mixed.then(|| Arc::new([false, true].map(half))), ..of(all) })
    }

    /// Its copies in one or two sets, in each of which all mirror or none does.
    #[doc(hidden)]
    pub fn by_handedness(&self) -> &[Self] {
        self.halves.as_deref().map_or(std::slice::from_ref(self), |halves| halves)
    }

    /// Whether the copies of such a set mirror.
    #[doc(hidden)]
    pub fn is_mirrored(&self) -> bool {
        self.all.first().is_some_and(Instance::is_mirrored)
    }

    /// How many copies there are.
    pub fn len(&self) -> usize {
        self.all.len()
    }

    /// Whether there are none.
    pub fn is_empty(&self) -> bool {
        self.all.is_empty()
    }

    #[doc(hidden)]
    pub fn id(&self) -> u64 {
        self.id
    }

    #[doc(hidden)]
    pub fn as_slice(&self) -> &[Instance] {
        &self.all
    }
}

impl PartialEq for Instances {
    fn eq(&self, other: &Self) -> bool {
        self.id == other.id
    }
}

impl fmt::Debug for Instances {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Instances({})", self.len())
    }
}

impl Serialize for Instances {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        content_store::store_content(
            self,
            self.id,
            || size_of_val(&*self.all),
            || crate::mesh::bytes(&self.all),
            serializer,
        )
    }
}

impl<'de> Deserialize<'de> for Instances {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        content_store::fetch(deserializer, |bytes: ByteBuf| Self::checked(pod_collect_to_vec(&bytes)))
    }
}
