//! A scene's nodes, parents first, and the skins that bind them.

use std::collections::{BTreeSet, HashMap};

use fourfold_core::{Result, Transform};
use fourfold_scene3d::MorphWeights;
use glam::{Affine3A, Mat4, Quat, Vec3};
use gltf::json::{self, Index};
use serde_json::{Map, Value};

use super::document::Document;
use super::mesh::{Meshes, Part};
use super::{Omissions, camera, damaged, extensions, within};
use crate::{ModelNode, ModelSkin, transform_of};

/// Something that several nodes may have, by the file's number for it.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Shared {
    Mesh(usize),
    Material(usize),
    Light(usize),
    Camera(usize),
}

/// A node, or one of its parts.
#[derive(Clone, Copy)]
pub(super) struct User {
    pub(super) node: usize,
    pub(super) part: usize,
    /// What a track names it by.
    pub(super) target: usize,
}

#[derive(Default)]
pub(super) struct Scene {
    pub(super) nodes: Vec<ModelNode>,
    pub(super) skins: Vec<ModelSkin>,
    pub(super) metadata: Map<String, Value>,
    /// For each node of the file, its index in `nodes`.
    pub(super) places: Vec<Option<usize>>,
    pub(super) users: HashMap<Shared, Vec<User>>,
    /// The target of the next part that is spawned as a child.
    next_target: usize,
}

/// A file with no scene shows all of its nodes.
pub(super) fn import(
    document: &Document<'_>,
    source: Option<&json::Scene>,
    meshes: &mut Meshes<'_>,
    omissions: &mut Omissions,
) -> Result<Scene> {
    let all = &document.root.nodes;
    document.spend(all.len())?;
    let roots = source.map(|scene| scene.nodes.clone()).unwrap_or_else(|| {
        let children: BTreeSet<_> = all.iter().flat_map(|node| node.children.iter().flatten()).collect();
        (0..all.len() as u32).map(Index::new).filter(|index| !children.contains(index)).collect()
    });
    if source.is_none() && roots.is_empty() {
        return Err(damaged("it has no scene"));
    }
    let (order, limit) = (walk(document, &roots)?, document.import.limits().nodes);
    if order.len() > limit {
        return Err(fourfold_import::too_many_nodes(limit));
    }
    let mut scene = Scene { places: vec![None; all.len()], next_target: order.len(), ..Scene::default() };
    for (place, (index, _)) in order.iter().enumerate() {
        scene.places[index.value()] = Some(place);
    }
    for (index, source) in document.root.skins.iter().enumerate() {
        scene.skins.push(within(format_args!("skin {index}"), skin(document, source, &scene.places))?);
    }
    for (place, &(index, parent)) in order.iter().enumerate() {
        document.import.advance(place as f32 / order.len() as f32)?;
        let node = within(format_args!("node {index}"), scene.node(document, &all[index.value()], meshes, omissions))?;
        scene.nodes.push(ModelNode { parent, ..node });
    }
    scene.metadata = metadata(document, [&document.root.extras, source.map_or(&None, |scene| &scene.extras)])?;
    Ok(scene)
}

impl Scene {
    fn note_user(&mut self, shared: Option<Shared>, part: usize, target: usize) {
        let user = User { node: self.nodes.len(), part, target };
        shared.into_iter().for_each(|shared| self.users.entry(shared).or_default().push(user));
    }

    fn node(
        &mut self,
        document: &Document<'_>,
        source: &json::Node,
        meshes: &mut Meshes<'_>,
        omissions: &mut Omissions,
    ) -> Result<ModelNode> {
        let (parts, place): (&[Part], _) =
            (source.mesh.map_or(Ok(&[][..]), |index| meshes.get(index, omissions))?, self.nodes.len());
        document.spend(parts.len())?;
        for (number, part) in parts.iter().enumerate() {
            let target = if parts.len() == 1 { place } else { self.next_target };
            self.next_target += usize::from(parts.len() > 1);
            self.note_user(part.material_index.map(Shared::Material), number, target);
        }
        if let Some(index) = source.skin {
            document.get("skin", index)?;
            let joints = &self.skins[index.value()].joints;
            if joints.contains(&None) {
                return Err(damaged(format!("a joint of skin {index} is not in the scene")));
            }
            if parts.iter().any(|part| part.mesh.joint_bounds().len() > joints.len()) {
                return Err(damaged(format!("its mesh names more joints than the {} of skin {index}", joints.len())));
            }
        }
        let camera = source.camera.map(|index| camera::import(document, index, omissions)).transpose()?.flatten();
        let (mesh, own) = (
            source.mesh.map(|index| &document.root.meshes[index.value()]),
            source.extensions.as_ref().map(|all| &all.others),
        );
        let targets = parts.iter().map(|part| part.mesh.morph_target_count()).max().filter(|&count| count > 0);
        let weights = source.weights.as_ref().or_else(|| mesh?.weights.as_ref()).into_iter().flatten().copied();
        let morph = targets
            .map(|count| MorphWeights::new(weights.chain(std::iter::repeat(0.0)).take(count).collect::<Vec<_>>()));
        morph.iter().try_for_each(MorphWeights::check)?;
        let light = extensions::light(document, own)?;
        self.note_user(source.mesh.map(|index| Shared::Mesh(index.value())), 0, place);
        self.note_user(light.map(|(_, index)| Shared::Light(index)), 0, place);
        self.note_user(camera.and(source.camera).map(|index| Shared::Camera(index.value())), 0, place);
        let has_variants = parts.iter().any(|part| part.variants.is_some());
        Ok(ModelNode {
            name: source.name.clone(),
            parent: None,
            transform: transform(source).checked()?,
            parts: parts.iter().map(|part| (part.mesh.clone(), part.material.clone())).collect(),
            skin: source.skin.map(|index| index.value()),
            morph,
            light: light.map(|(light, _)| light),
            camera,
            metadata: metadata(document, [mesh.map_or(&None, |mesh| &mesh.extras), &source.extras])?,
            is_hidden: extensions::is_hidden(own),
            instances: extensions::instances(document, own)?,
            variants: parts.iter().filter(|_| has_variants).map(|part| part.variants.clone()).collect(),
        })
    }
}

/// The keys of two objects' extras, of which the second's win. Extras that are not an object get the key `extras`.
fn metadata(document: &Document<'_>, extras: [&json::Extras; 2]) -> Result<Map<String, Value>> {
    let mut all = Map::new();
    for text in extras.into_iter().flatten().map(|raw| raw.get()) {
        // Each node that shares a mesh gets a copy of its extras.
        document.spend(text.len())?;
        match serde_json::from_str(text).map_err(|error| damaged("its extras are not valid").caused_by(error))? {
            Value::Object(entries) => all.extend(entries),
            other => _ = all.insert("extras".into(), other),
        }
    }
    Ok(all)
}

/// The scene's nodes depth first, each with the place of its parent in the list.
fn walk(document: &Document<'_>, roots: &[Index<json::Node>]) -> Result<Vec<(Index<json::Node>, Option<usize>)>> {
    let mut seen = vec![false; document.root.nodes.len()];
    let mut order = Vec::new();
    let mut waiting: Vec<_> = roots.iter().rev().map(|&root| (root, None)).collect();
    while let Some((index, parent)) = waiting.pop() {
        let node = document.get("node", index)?;
        if std::mem::replace(&mut seen[index.value()], true) {
            return Err(damaged(format!("node {index} is its own ancestor or has two parents")));
        }
        waiting.extend(node.children.iter().flatten().rev().map(|&child| (child, Some(order.len()))));
        order.push((index, parent));
    }
    Ok(order)
}

fn transform(node: &json::Node) -> Transform {
    let Some(matrix) = node.matrix.as_ref().map(Mat4::from_cols_array) else {
        return Transform::from(node.translation.map_or(Vec3::ZERO, Vec3::from))
            .rotation(node.rotation.map_or(Quat::IDENTITY, |rotation| Quat::from_array(rotation.0)))
            .scale(node.scale.map_or(Vec3::ONE, Vec3::from));
    };
    transform_of(matrix).0
}

fn skin(document: &Document<'_>, skin: &json::Skin, places: &[Option<usize>]) -> Result<ModelSkin> {
    document.spend(skin.joints.len())?;
    let joints = skin.joints.iter().map(|&joint| document.get("node", joint).map(|_| places[joint.value()]));
    let joints = joints.collect::<Result<Vec<_>>>()?;
    let matrices = match skin.inverse_bind_matrices {
        Some(matrices) => document.floats(matrices, |columns| Affine3A::from_mat4(Mat4::from_cols_array(&columns)))?,
        None => vec![Affine3A::IDENTITY; joints.len()],
    };
    match matrices.get(..joints.len()) {
        Some(matrices) if matrices.iter().all(Affine3A::is_finite) => {
            Ok(ModelSkin { joints, inverse_binds: matrices.into() })
        }
        _ => Err(damaged(format!("it lacks a finite inverse bind matrix for each of its {} joints", joints.len()))),
    }
}
