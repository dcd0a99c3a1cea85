//! An imported scene, ready to be spawned any number of times.

use std::collections::HashMap;
use std::sync::Arc;

use fourfold_animation::{Clip, ClipSet, Track};
use fourfold_core::{Color, Error, ErrorCode, Result, Transform, require};
use fourfold_scene3d::{Camera, Instances, Light, Material, MaterialVariants, Mesh, MorphWeights};
use glam::{Affine3A, Vec3};
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use crate::RobotParts;

/// One node of a [`Model`].
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[non_exhaustive]
pub struct ModelNode {
    /// Its name in the file.
    pub name: Option<String>,
    /// An earlier node.
    pub parent: Option<usize>,
    /// Where it is in its parent.
    pub transform: Transform,
    /// What it draws.
    pub parts: Vec<(Mesh, Material)>,
    /// The number of the skin that bends those.
    pub skin: Option<usize>,
    /// The weights of their morph targets.
    pub morph: Option<MorphWeights>,
    /// Its light.
    pub light: Option<Light>,
    /// Its camera.
    pub camera: Option<Camera>,
    /// Its extras.
    pub metadata: Map<String, Value>,
    /// Whether it starts hidden, with all below it.
    #[serde(default)]
    pub is_hidden: bool,
    /// The places at which each part is drawn, in place of once.
    #[serde(default)]
    pub instances: Option<Instances>,
    /// The other materials of its parts, in their order.
    #[serde(default)]
    pub variants: Vec<Option<MaterialVariants>>,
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
    /// Each of the file's scenes, if it has several.
    pub(crate) scenes: Vec<(String, Self)>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) robot: Option<Arc<RobotParts>>,
}

#[derive(Deserialize)]
#[serde(rename = "Model")]
struct Unchecked {
    nodes: Arc<Vec<ModelNode>>,
    skins: Vec<ModelSkin>,
    clips: ClipSet,
    metadata: Map<String, Value>,
    omissions: Vec<String>,
    #[serde(default)]
    scenes: Vec<(String, Model)>,
    #[serde(default)]
    robot: Option<Arc<RobotParts>>,
}

#[doc(hidden)]
impl TryFrom<Unchecked> for Model {
    type Error = Error;

    fn try_from(Unchecked { nodes, skins, clips, metadata, omissions, scenes, robot }: Unchecked) -> Result<Self> {
        robot.iter().try_for_each(|robot| robot.check(nodes.len()))?;
        for (index, node) in nodes.iter().enumerate() {
            require!(node.parent.is_none_or(|parent| parent < index), "the parent of node {index} is not before it");
            let Some(skin) = node.skin else { continue };
            let is_whole = |ModelSkin { joints, inverse_binds }: &ModelSkin| {
                let used = node.parts.iter().map(|(mesh, _)| mesh.joint_bounds().len()).max().unwrap_or(0);
                joints.iter().all(|joint| joint.is_some_and(|joint| joint < nodes.len()))
                    && used <= joints.len().min(inverse_binds.len())
            };
            require!(skins.get(skin).is_some_and(is_whole), "the skin of node {index} is missing, or lacks a joint");
        }
        Ok(Self { nodes, skins, clips, metadata, omissions, scenes, robot })
    }
}

impl Default for Model {
    fn default() -> Self {
        let (nodes, skins, metadata, omissions, scenes, robot) = Default::default();
        Self { nodes, skins, clips: Vec::new().into(), metadata, omissions, scenes, robot }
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

    /// Those nodes, parents first. A track's target is an index into them. One beyond them is a part of a node that has several, and
    /// those are counted in order.
    pub fn nodes(&self) -> &[ModelNode] {
        &self.nodes
    }

    /// How many triangles one copy draws.
    pub fn triangle_count(&self) -> usize {
        let own = |node: &ModelNode| node.parts.iter().map(|(mesh, _)| mesh.triangle_count()).sum::<usize>();
        self.nodes.iter().map(|node| own(node) * node.instances.as_ref().map_or(1, Instances::len)).sum()
    }

    /// The names of the file's scenes, if it has several. The model itself is the one that the file shows by default.
    pub fn scene_names(&self) -> impl ExactSizeIterator<Item = &str> {
        self.scenes.iter().map(|(name, _)| &**name)
    }

    /// One of the file's scenes, by its place in the file. They share their meshes and textures.
    pub fn scene(&self, index: usize) -> Result<Self> {
        let found =
            if self.scenes.is_empty() && index == 0 { Some(self) } else { self.scenes.get(index).map(|it| &it.1) };
        let count = self.scenes.len().max(1);
        let lacking =
            || Error::new(ErrorCode::NotFound, format!("the model has no scene {index}. It has {count}, from 0"));
        found.map(|scene| Self { omissions: self.omissions.clone(), ..scene.clone() }).ok_or_else(lacking)
    }

    /// The names that `World::select_variant` takes for a copy of it.
    pub fn variant_names(&self) -> impl Iterator<Item = &str> {
        self.nodes.iter().flat_map(|node| node.variants.iter().flatten()).take(1).flat_map(MaterialVariants::names)
    }

    /// The model with each mesh that has no normals [smoothed](Mesh::smoothed) but for its creases.
    #[must_use]
    pub fn smoothed(&self, crease_angle: f32) -> Self {
        let (mut model, mut known) = (self.clone(), HashMap::new());
        for (mesh, _) in Arc::make_mut(&mut model.nodes).iter_mut().flat_map(|node| &mut node.parts) {
            let is_flat = || mesh.normals().all(|normal| normal == Vec3::ZERO);
            *mesh = known
                .entry(mesh.id())
                .or_insert_with(|| if is_flat() { mesh.smoothed(crease_angle) } else { mesh.clone() })
                .clone();
        }
        model
    }

    /// The model with lines along the [feature edges](Mesh::feature_edges) of each mesh, on a child of its node that is named `edges`.
    #[must_use]
    pub fn with_edges(&self, crease_angle: f32, color: Color) -> Self {
        let (mut model, mut known) = (self.clone(), HashMap::new());
        for (index, node) in self.nodes.iter().enumerate() {
            for (mesh, _) in &node.parts {
                let Some(lines) = known.entry(mesh.id()).or_insert_with(|| mesh.feature_edges(crease_angle)) else {
                    continue;
                };
                let (name, parts) = (Some("edges".into()), vec![(lines.clone(), Material::unlit(color))]);
                let (parent, skin, instances) = (Some(index), node.skin, node.instances.clone());
                Arc::make_mut(&mut model.nodes).push(ModelNode {
                    name,
                    parent,
                    parts,
                    skin,
                    instances,
                    ..ModelNode::default()
                });
            }
        }
        let (count, added) = (self.nodes.len(), model.nodes.len() - self.nodes.len());
        if self.clips.channels().iter().any(|&(target, _)| target >= count) {
            let moved =
                |track: &Track| track.retargeted(track.target() + if track.target() >= count { added } else { 0 });
            let clip = |clip: &Clip| {
                Clip::lasting(clip.duration(), clip.name().into(), clip.tracks().iter().map(moved).collect())
            };
            model.clips = self.clips().iter().map(clip).collect::<Vec<_>>().into();
        }
        model
    }

    /// How many joints each of its skins has.
    pub fn joints_per_skin(&self) -> impl Iterator<Item = usize> {
        self.skins.iter().map(|skin| skin.joints.len())
    }

    /// The extras of the file and of its scene.
    pub fn metadata(&self) -> impl Iterator<Item = (&str, &Value)> {
        self.metadata.iter().map(|(key, value)| (key.as_str(), value))
    }

    /// What the file has that was left out or repaired, one sentence for each kind of thing.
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
            let copies = node.instances.as_ref().map(|all| all.as_slice().iter().map(|copy| *matrix * copy.matrix()));
            let copies: Vec<_> = copies.map_or_else(|| vec![*matrix], Iterator::collect);
            for (mesh, _) in &node.parts {
                let is_skinned = !(palette.is_empty() || mesh.influences().is_empty());
                for (index, position) in mesh.positions().enumerate() {
                    let mut add = |point: Vec3| (low, high) = (low.min(point), high.max(point));
                    match is_skinned {
                        true => add(mesh
                            .joints_of(index)
                            .map(|(joint, weight)| palette[joint].transform_point3(position) * weight)
                            .sum()),
                        false => copies.iter().for_each(|copy| add(copy.transform_point3(position))),
                    }
                }
            }
        }
        (high - low).is_finite().then_some((low, high))
    }

    /// A model of these, which are checked.
    #[doc(hidden)]
    pub fn of_parts(nodes: Vec<ModelNode>, skins: Vec<ModelSkin>, clips: Vec<Clip>) -> Result<Self> {
        let (metadata, omissions, scenes, robot) = Default::default();
        Unchecked { nodes: nodes.into(), skins, clips: clips.into(), metadata, omissions, scenes, robot }.try_into()
    }

    #[doc(hidden)]
    pub fn parts(&self) -> (&[ModelNode], &[ModelSkin], &ClipSet) {
        (&self.nodes, &self.skins, &self.clips)
    }
}
