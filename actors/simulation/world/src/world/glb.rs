//! The scene's 3D content, as a `.glb` file.

use std::collections::BTreeSet;

use fourfold_animation::{Channel, Clip, Track};
use fourfold_core::{NodeId, Result};
use fourfold_graphics::{PointCloud, Polyline, Shape2d, Sprite, Text};
use fourfold_models::{GlbExport, Model, ModelNode, ModelSkin, transform_of};
use fourfold_scene3d::{
    AlphaMode, Camera, Instances, Light, Material, MaterialVariants, Materials, MorphWeights, Skin,
};
use glam::Vec3;
use rustc_hash::FxHashMap;

use super::World;
use crate::particles::Emitter;
use crate::playback::{Animator, Timeline};
use crate::{visuals, widgets};

/// Gathers some of a world's nodes into a model.
struct Gatherer<'a> {
    world: &'a World,
    places: FxHashMap<NodeId, usize>,
    nodes: Vec<ModelNode>,
    skins: Vec<ModelSkin>,
    skin_numbers: FxHashMap<Vec<NodeId>, Vec<usize>>,
    /// For a node with morph weights, those whose meshes they move.
    morphed: FxHashMap<usize, Vec<usize>>,
    omissions: BTreeSet<&'static str>,
}

impl Gatherer<'_> {
    fn skin(&mut self, skin: &Skin) -> Option<usize> {
        let joints: Vec<_> = skin.joints().iter().map(|joint| self.places.get(joint).copied()).collect();
        if joints.contains(&None) {
            self.omissions.insert("a skin with a joint that is not exported is left out");
            return None;
        }
        let known = self.skin_numbers.entry(skin.joints().into()).or_default();
        known.iter().copied().find(|&number| *self.skins[number].inverse_binds == *skin.inverse_binds()).or_else(|| {
            known.push(self.skins.len());
            self.skins.push(ModelSkin { joints, inverse_binds: skin.inverse_binds().into() });
            known.last().copied()
        })
    }

    fn add_mesh(&mut self, node: NodeId, made: &mut ModelNode) -> Result<()> {
        let (world, graph, slot) = (self.world, &self.world.graph, node.slot());
        let Some(mesh) = visuals::shown_mesh(graph, slot).filter(|_| !world.has::<Emitter>(node)) else {
            return Ok(());
        };
        let opacity: f32 =
            graph.nodes.hierarchy.lineage(slot).map(|above| graph.nodes.slots[above as usize].opacity).product();
        let faded = |mut material: Material| {
            if opacity < 1.0 {
                let own = if material.alpha_mode == AlphaMode::Blend { material.color.a } else { 1.0 };
                (material.color.a, material.alpha_mode) = (own * opacity, AlphaMode::Blend);
            }
            material
        };
        let own = world.get::<Material>(node).cloned().unwrap_or_default();
        made.parts = match world.get::<Materials>(node) {
            Ok(all) => {
                let materials = all.as_slice().iter().chain(std::iter::repeat(&own));
                mesh.groups()
                    .zip(materials)
                    .map(|(corners, material)| (mesh.part(corners), faded(material.clone())))
                    .collect()
            }
            Err(_) => vec![(mesh.clone(), faded(own))],
        };
        made.variants = vec![world.get::<MaterialVariants>(node).ok().cloned()];
        made.instances = world.get::<Instances>(node).ok().cloned();
        let is_bent = |skin: &&Skin| (1..=skin.joints().len()).contains(&mesh.joint_bounds().len());
        made.skin = world.get::<Skin>(node).ok().filter(is_bent).and_then(|skin| self.skin(skin));
        made.morph = visuals::morph_weights(graph, slot, &mesh).cloned();
        let holder = if world.has::<MorphWeights>(node) { Some(node) } else { world.parent(node)? };
        if let Some(&holder) = holder.and_then(|holder| self.places.get(&holder)).filter(|_| made.morph.is_some()) {
            self.morphed.entry(holder).or_default().push(self.nodes.len());
        }
        Ok(())
    }

    fn add(&mut self, node: NodeId) -> Result<()> {
        let (world, mut made) = (self.world, ModelNode::default());
        made.parent = world.parent(node)?.and_then(|parent| self.places.get(&parent).copied());
        (made.name, made.transform) = (world.name(node)?.map(String::from), world.transform(node)?);
        let matrix = world.local_matrix(node)?;
        if made.transform.pivot != Vec3::ZERO || !matrix.abs_diff_eq(made.transform.matrix(), 1e-6) {
            let (transform, is_exact) = transform_of(matrix.into());
            made.transform = transform;
            self.omissions.extend((!is_exact).then_some("a node's shear is left out"));
        }
        made.is_hidden = !(world.is_visible(node)? && world.is_enabled(node)?);
        (made.light, made.camera) = (world.get::<Light>(node).ok().copied(), world.get::<Camera>(node).ok().copied());
        made.metadata = world.graph.label(node)?.into_iter().flat_map(|label| label.metadata.clone()).collect();
        self.add_mesh(node, &mut made)?;
        let is_2d = world.has::<Shape2d>(node) || world.has::<Sprite>(node) || world.has::<Text>(node);
        for (is_there, omission) in [
            (is_2d || widgets::is_widget(&world.graph, node.slot()), "shapes, sprites, text and widgets are left out"),
            (world.has::<Polyline>(node) || world.has::<PointCloud>(node), "wide lines and point clouds are left out"),
            (world.has::<Emitter>(node), "particles are left out"),
            (world.has::<Timeline>(node), "timelines and tweens are left out"),
        ] {
            self.omissions.extend(is_there.then_some(omission));
        }
        self.nodes.push(made);
        Ok(())
    }

    /// An animator's clips, with the model's nodes as their targets.
    fn clips(&mut self, animator: &Animator) -> Vec<Clip> {
        let mut tracks = |track: &Track| {
            let Some((&place, node)) =
                animator.targets().get(track.target()).and_then(|it| self.places.get(it).zip(Some(it)))
            else {
                return Vec::new();
            };
            if track.channel().1.places() && self.world.transform(*node).is_ok_and(|it| it.pivot != Vec3::ZERO) {
                self.omissions.insert("the pivot of an animated node is left out");
            }
            let moved = self.morphed.get(&place).filter(|_| matches!(track.channel().1, Channel::MorphWeight(_)));
            moved.map_or(&[place][..], |moved| moved).iter().map(|&target| track.retargeted(target)).collect()
        };
        let clip = |clip: &Clip| {
            Clip::lasting(clip.duration(), clip.name().into(), clip.tracks().iter().flat_map(&mut tracks).collect())
        };
        animator.clips().iter().map(clip).collect()
    }
}

impl World {
    /// A node and all below it, or with `None` the whole scene, as a `.glb` file. It has their meshes, materials, skins, lights, cameras,
    /// metadata and animators' clips. What is animated is written as it was before that. Physics and what is transient are not written.
    ///
    /// # Errors
    ///
    /// There is no such node, or the file would be over 4 GiB.
    pub fn export_glb(&self, node: impl Into<Option<NodeId>>) -> Result<GlbExport> {
        let rewound = self.rewound()?;
        let (world, hierarchy) = (rewound.as_ref().unwrap_or(self), &self.graph.nodes.hierarchy);
        let roots = node
            .into()
            .map_or_else(|| Ok(self.graph.roots()), |node| self.graph.nodes.slot(node).map(|slot| vec![slot]))?;
        let all = roots.into_iter().flat_map(|root| hierarchy.subtree(root)).map(|slot| self.graph.nodes.id(slot));
        let ids: Vec<_> = all.filter(|node| !node.is_transient()).collect();
        let (nodes, skins, skin_numbers, morphed, omissions) = Default::default();
        let places = ids.iter().copied().zip(0..).collect();
        let mut gatherer = Gatherer { world, places, nodes, skins, skin_numbers, morphed, omissions };
        ids.iter().try_for_each(|&node| gatherer.add(node))?;
        let clips =
            ids.iter().filter_map(|&node| world.get::<Animator>(node).ok()).flat_map(|it| gatherer.clips(it)).collect();
        let mut export = Model::of_parts(gatherer.nodes, gatherer.skins, clips)?.to_glb()?;
        export.omissions.extend(gatherer.omissions.into_iter().map(String::from));
        Ok(export)
    }
}
