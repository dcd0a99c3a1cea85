//! The default scene's nodes, parents first, and the skins that bind them.

use fourfold_core::{Result, Transform};
use fourfold_import::rejection;
use fourfold_scene3d::{Material, Mesh, MorphWeights};
use glam::{Affine3A, Mat4, Quat, Vec3};
use gltf::json::{self, Index};
use serde_json::{Map, Value};

use super::document::Document;
use super::material::Materials;
use super::{Omissions, camera, damaged, extensions, mesh, within};
use crate::{ModelNode, ModelSkin};

pub(super) struct Scene {
    pub(super) nodes: Vec<ModelNode>,
    pub(super) skins: Vec<ModelSkin>,
    pub(super) metadata: Map<String, Value>,
    /// For each node of the file, its index in `nodes`.
    pub(super) places: Vec<Option<usize>>,
}

pub(super) fn import(document: &Document<'_>, omissions: &mut Omissions) -> Result<Scene> {
    let scene = match document.root.scene {
        Some(scene) => document.get("scene", scene)?,
        None => document.root.scenes.first().ok_or_else(|| damaged("it has no scene"))?,
    };
    let (order, limit) = (walk(document, scene)?, document.import.limits().nodes);
    if order.len() > limit {
        return Err(rejection(format!("it has more than the limit of {limit} nodes")));
    }
    let mut places = vec![None; document.root.nodes.len()];
    for (place, (index, _)) in order.iter().enumerate() {
        places[index.value()] = Some(place);
    }
    let skins = document.root.skins.iter().enumerate();
    let skins = skins.map(|(index, source)| within(format_args!("skin {index}"), skin(document, source, &places)));
    let skins = skins.collect::<Result<Vec<_>>>()?;

    let mut materials = Materials::new(document);
    let mut meshes: Vec<Option<Vec<(Mesh, Material)>>> = vec![None; document.root.meshes.len()];
    let mut node = |source: &json::Node, parent| {
        let mut parts = Vec::new();
        if let Some(index) = source.mesh {
            let primitives = document.get("mesh", index)?.primitives.iter();
            parts = match &mut meshes[index.value()] {
                Some(parts) => parts.clone(),
                empty => {
                    let imported =
                        primitives.filter_map(|p| mesh::import(document, p, &mut materials, omissions).transpose());
                    empty.insert(within(format_args!("mesh {index}"), imported.collect())?).clone()
                }
            };
        }
        if let Some(index) = source.skin {
            document.get("skin", index)?;
            let joints = &skins[index.value()].joints;
            if joints.contains(&None) {
                return Err(damaged(format!("a joint of skin {index} is not in the scene")));
            }
            if parts.iter().any(|(mesh, _)| mesh.joint_bounds().len() > joints.len()) {
                return Err(damaged(format!("its mesh names more joints than the {} of skin {index}", joints.len())));
            }
        }
        let camera = source.camera.map(|index| camera::import(document, index, omissions)).transpose()?.flatten();
        let of_mesh = source.mesh.map_or(&None, |index| &document.root.meshes[index.value()].extras);
        let metadata = metadata(document, [of_mesh, &source.extras])?;
        let skin = source.skin.map(|index| index.value());
        let targets = parts.iter().map(|(mesh, _)| mesh.morph_target_count()).max().filter(|&count| count > 0);
        let given = source.weights.as_ref().or_else(|| document.root.meshes[source.mesh?.value()].weights.as_ref());
        let weights = given.into_iter().flatten().copied().chain(std::iter::repeat(0.0));
        let morph = targets.map(|count| MorphWeights::new(weights.take(count).collect::<Vec<_>>()));
        morph.iter().try_for_each(MorphWeights::check)?;
        let light = extensions::light(document, source.extensions.as_ref().map(|all| &all.others))?;
        Ok(ModelNode {
            name: source.name.clone(),
            parent,
            transform: transform(source).checked()?,
            parts,
            skin,
            morph,
            light,
            camera,
            metadata,
        })
    };
    let nodes = order.iter().enumerate().map(|(place, &(index, parent))| {
        document.import.advance(place as f32 / order.len() as f32)?;
        within(format_args!("node {index}"), node(&document.root.nodes[index.value()], parent))
    });
    let metadata = metadata(document, [&document.root.extras, &scene.extras])?;
    Ok(Scene { nodes: nodes.collect::<Result<_>>()?, skins, metadata, places })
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
fn walk(document: &Document<'_>, scene: &json::Scene) -> Result<Vec<(Index<json::Node>, Option<usize>)>> {
    let mut seen = vec![false; document.root.nodes.len()];
    let mut order = Vec::new();
    let mut waiting: Vec<_> = scene.nodes.iter().rev().map(|&root| (root, None)).collect();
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
    let (scale, rotation, position) = matrix.to_scale_rotation_translation();
    // A matrix that flattens its node has no rotation to recover.
    Transform::from(position).rotation(if rotation.is_finite() { rotation } else { Quat::IDENTITY }).scale(scale)
}

fn skin(document: &Document<'_>, skin: &json::Skin, places: &[Option<usize>]) -> Result<ModelSkin> {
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
