//! An imported scene, ready to be spawned any number of times.

use std::sync::Arc;

use fourfold_animation::{Clip, ClipSet};
use fourfold_core::{Error, Result, Transform, require};
use fourfold_import::{Asset, Import};
use fourfold_scene3d::{Camera, Light, Material, Mesh, MorphWeights};
use glam::{Affine3A, Vec3};
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct ModelNode {
    pub name: Option<String>,
    /// An earlier node.
    pub parent: Option<usize>,
    pub transform: Transform,
    pub parts: Vec<(Mesh, Material)>,
    pub skin: Option<usize>,
    pub morph: Option<MorphWeights>,
    pub light: Option<Light>,
    pub camera: Option<Camera>,
    pub metadata: Map<String, Value>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct ModelSkin {
    /// Indices of the model's nodes. `None` is a joint outside the imported scene, in a skin that no mesh uses.
    pub joints: Vec<Option<usize>>,
    pub inverse_binds: Arc<[Affine3A]>,
}

/// The nodes, meshes, lights, cameras, skins and clips of a file. Its copies in a scene share the meshes, textures and keys.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(try_from = "Unchecked")]
pub struct Model {
    pub(crate) nodes: Arc<Vec<ModelNode>>,
    pub(crate) skins: Vec<ModelSkin>,
    pub(crate) clips: ClipSet,
    pub(crate) metadata: Map<String, Value>,
    pub(crate) omissions: Vec<String>,
}

#[derive(Deserialize)]
#[serde(rename = "Model")]
struct Unchecked {
    nodes: Arc<Vec<ModelNode>>,
    skins: Vec<ModelSkin>,
    clips: ClipSet,
    metadata: Map<String, Value>,
    omissions: Vec<String>,
}

#[doc(hidden)]
impl TryFrom<Unchecked> for Model {
    type Error = Error;

    fn try_from(Unchecked { nodes, skins, clips, metadata, omissions }: Unchecked) -> Result<Self> {
        for (index, node) in nodes.iter().enumerate() {
            require!(node.parent.is_none_or(|parent| parent < index), "the parent of node {index} is not before it");
            let Some(skin) = node.skin else { continue };
            let is_whole = |ModelSkin { joints, inverse_binds }: &ModelSkin| {
                let used = node.parts.iter().flat_map(|(mesh, _)| mesh.influences()).flat_map(|it| it.joints).max();
                joints.iter().all(|joint| joint.is_some_and(|joint| joint < nodes.len()))
                    && used.is_none_or(|used| usize::from(used) < joints.len().min(inverse_binds.len()))
            };
            require!(skins.get(skin).is_some_and(is_whole), "the skin of node {index} is missing, or lacks a joint");
        }
        Ok(Self { nodes, skins, clips, metadata, omissions })
    }
}

/// From the default scene of a `.gltf` or `.glb` file.
impl Asset for Model {
    #[cfg(feature = "gltf")]
    fn import(import: &Import<'_>) -> Result<Self> {
        crate::gltf::import(import)
    }

    #[cfg(not(feature = "gltf"))]
    fn import(_: &Import<'_>) -> Result<Self> {
        Err(fourfold_core::Error::missing_feature("reading glTF", "gltf"))
    }
}

impl Default for Model {
    fn default() -> Self {
        let (nodes, skins, metadata, omissions) = Default::default();
        Self { nodes, skins, clips: Vec::new().into(), metadata, omissions }
    }
}

impl Model {
    /// A model with no nodes, for a `Format` to fill.
    pub fn new() -> Self {
        Self::default()
    }

    /// Adds a node that draws these meshes, at the top or below an earlier one, and returns its index.
    pub fn add_node(
        &mut self,
        parent: Option<usize>,
        name: Option<&str>,
        transform: Transform,
        parts: impl IntoIterator<Item = (Mesh, Material)>,
    ) -> Result<usize> {
        let (index, parts) = (self.nodes.len(), Vec::from_iter(parts));
        require!(parent.is_none_or(|parent| parent < index), "the model has no node {}", parent.unwrap_or_default());
        parts.iter().try_for_each(|(mesh, material)| mesh.check().and(material.check()))?;
        let (name, transform) = (name.map(String::from), transform.checked()?);
        Arc::make_mut(&mut self.nodes).push(ModelNode { name, parent, transform, parts, ..ModelNode::default() });
        Ok(index)
    }

    /// Adds a clip, whose tracks' targets are the indices of its nodes.
    pub fn add_clip(&mut self, clip: Clip) {
        self.clips = [self.clips(), &[clip]].concat().into();
    }

    /// Adds to its [omissions](Self::omissions), unless that is there or there are a hundred.
    pub fn add_omission(&mut self, omission: impl Into<String>) {
        let omission = omission.into();
        if self.omissions.len() < 100 && !self.omissions.contains(&omission) {
            self.omissions.push(omission);
        }
    }

    /// Its clips, in the file's order.
    pub fn clips(&self) -> &[Clip] {
        self.clips.clips()
    }

    /// How many nodes its scene has.
    pub fn node_count(&self) -> usize {
        self.nodes.len()
    }

    /// How many triangles one copy draws.
    pub fn triangle_count(&self) -> usize {
        self.nodes.iter().flat_map(|node| &node.parts).map(|(mesh, _)| mesh.triangle_count()).sum()
    }

    /// How many joints each of its skins has.
    pub fn joints_per_skin(&self) -> impl Iterator<Item = usize> {
        self.skins.iter().map(|skin| skin.joints.len())
    }

    /// The extras of the file and of its scene.
    pub fn metadata(&self) -> impl Iterator<Item = (&str, &Value)> {
        self.metadata.iter().map(|(key, value)| (key.as_str(), value))
    }

    /// What the file has that was left out, one sentence for each kind of thing.
    pub fn omissions(&self) -> &[String] {
        &self.omissions
    }

    /// The lowest and highest corners of the box around it at rest, if it has any triangles.
    pub fn bounds(&self) -> Option<(Vec3, Vec3)> {
        let mut placed: Vec<Affine3A> = Vec::with_capacity(self.nodes.len());
        for node in self.nodes.iter() {
            placed.push(node.parent.map_or(Affine3A::IDENTITY, |parent| placed[parent]) * node.transform.matrix());
        }
        let (mut low, mut high) = (Vec3::INFINITY, Vec3::NEG_INFINITY);
        for (node, matrix) in self.nodes.iter().zip(&placed) {
            let joints = node.skin.iter().map(|&skin| &self.skins[skin]);
            let palette: Vec<Affine3A> = joints
                .flat_map(|skin| skin.joints.iter().flatten().zip(skin.inverse_binds.iter()))
                .map(|(&joint, &inverse_bind)| placed[joint] * inverse_bind)
                .collect();
            for (mesh, _) in &node.parts {
                for (index, vertex) in mesh.vertices().iter().enumerate() {
                    let point = match mesh.influences().get(index).filter(|_| !palette.is_empty()) {
                        Some(influence) => (influence.joints.iter().zip(influence.weights))
                            .map(|(&joint, weight)| {
                                palette[usize::from(joint)].transform_point3(vertex.position) * weight
                            })
                            .sum(),
                        None => matrix.transform_point3(vertex.position),
                    };
                    (low, high) = (low.min(point), high.max(point));
                }
            }
        }
        (high - low).is_finite().then_some((low, high))
    }

    #[doc(hidden)]
    pub fn parts(&self) -> (&[ModelNode], &[ModelSkin], &ClipSet) {
        (&self.nodes, &self.skins, &self.clips)
    }
}
