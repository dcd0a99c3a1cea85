//! Inverse kinematics in the scene.

use fourfold_animation::{Bone, BoneLimit, HalfTurn, reach_with_chain, reach_with_two};
use fourfold_core::{NodeId, Result, require};
use fourfold_graph::SceneGraph;
use glam::{Quat, Vec3};
use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};
use smallvec::SmallVec;

use super::Animation;
use crate::component::{Descriptor, SAMPLE_NODE, Site, defaults};
use crate::physics::Physics;
use crate::{frames, targets};

const BONE_LIMIT: usize = 64;

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
struct Limit {
    bone: NodeId,
    limit: BoneLimit,
    /// The bone's rotation when the limit was put on it.
    rest: Option<Quat>,
}

/// A component that turns the bones above its node, so that the node reaches another. It works on the step's finished
/// pose, whatever animates that, and claims nothing. Bones should have no pivot, and the same scale along each axis.
///
/// On blended bones it counts as far as their animation does. It does not change their pose targets, so a stiff pose
/// ignores it.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[must_use]
pub struct Ik {
    /// The node to reach.
    pub target: NodeId,
    /// How much of the way it goes, from 0 to 1, which is the default.
    pub weight: f32,
    bones: usize,
    pole: Option<NodeId>,
    aligned: bool,
    limits: Vec<Limit>,
    /// Each bone that it turned in the last step, with its rotation before and after.
    last: Vec<(NodeId, [Quat; 2])>,
    /// By bone, from the highest.
    #[serde(default)]
    half_turns: Vec<Option<HalfTurn>>,
}

impl Ik {
    /// Turns the node's parent and grandparent, as for an arm or a leg. It is solved exactly.
    pub const fn two_bone(target: NodeId) -> Self {
        Self::chain(target, 2)
    }

    /// Turns from 1 to 64 of the node's ancestors. More than two are solved by iteration.
    pub const fn chain(target: NodeId, bones: usize) -> Self {
        Self {
            target,
            weight: 1.0,
            bones,
            pole: None,
            aligned: false,
            limits: Vec::new(),
            last: Vec::new(),
            half_turns: Vec::new(),
        }
    }

    /// Has the middle joint of two bones point towards a node.
    pub fn pole(self, pole: NodeId) -> Self {
        Self { pole: Some(pole), ..self }
    }

    /// Sets how much of the way it goes.
    pub fn weight(self, weight: f32) -> Self {
        Self { weight, ..self }
    }

    /// Also turns the node as its target is turned, as for a foot on a slope.
    pub fn aligned(self) -> Self {
        Self { aligned: true, ..self }
    }

    /// Limits one of the bones, from the rotation that it has when this is put on the node.
    pub fn limit(mut self, bone: NodeId, limit: BoneLimit) -> Self {
        self.limits.push(Limit { bone, limit, rest: None });
        self
    }

    /// Returns `None` if it has lost a bone or its target.
    fn solve(
        &mut self,
        graph: &mut SceneGraph,
        physics: &Physics,
        tip: NodeId,
        rotations: &mut FxHashMap<u32, Quat>,
    ) -> Option<()> {
        self.last.clear();
        let mut slots: SmallVec<[u32; 8]> = graph.nodes.hierarchy.lineage(tip.slot()).take(self.bones + 1).collect();
        slots.reverse();
        let base = graph.nodes.hierarchy.parent(*slots.first().filter(|_| slots.len() > self.bones)?);
        let locate = |node| Some(frames::seen_from(graph, physics, Some(graph.nodes.slot(node).ok()?), base));
        let (target, pole) = (locate(self.target)?, self.pole.and_then(locate).map(|pole| pole.origin.as_vec3()));

        let (mut bones, mut scale) = (SmallVec::<[Bone; 8]>::new(), Vec3::ONE);
        for &slot in &slots {
            let local = graph.nodes.local(slot);
            let rotation = *rotations.entry(slot).or_insert(local.rotation);
            let limit = self.limits.iter().find(|limit| limit.bone == graph.nodes.id(slot));
            let limit = limit.and_then(|limit| Some((limit.limit, limit.rest?)));
            bones.push(Bone { offset: local.position * scale, rotation, limit });
            scale *= local.scale;
        }
        match <&mut [Bone; 3]>::try_from(&mut bones[..]) {
            Ok(three) => reach_with_two(three, target.origin.as_vec3(), pole),
            Err(_) => reach_with_chain(&mut bones, target.origin.as_vec3()),
        }
        if let Some((tip, above)) = bones.split_last_mut().filter(|_| self.aligned) {
            tip.rotation =
                above.iter().map(|bone| bone.rotation).product::<Quat>().conjugate() * target.rotation.as_quat();
        }
        let turned = self.bones + usize::from(self.aligned);
        self.half_turns.resize(turned, None);
        for ((&slot, bone), memory) in slots.iter().zip(&bones).zip(&mut self.half_turns) {
            let (before, delta) = (rotations[&slot], graph.time.delta());
            targets::constrain(graph, slot, |share| {
                HalfTurn::mix(memory, before, bone.rotation, share * self.weight, delta)
            });
            let after = graph.nodes.local(slot).rotation;
            rotations.insert(slot, after);
            self.last.push((graph.nodes.id(slot), [before, after]));
        }
        Some(())
    }
}

impl Descriptor for Ik {
    type Subsystem = ();

    const TYPE_NAME: &'static str = "Ik";

    defaults! { Ik = Ik::two_bone(SAMPLE_NODE), needs target => runs last half_turns; }

    fn acts_on_state(&self) -> bool {
        true
    }

    fn validate(&self, graph: &SceneGraph, _: &(), site: Site) -> Result<()> {
        let Self { bones, weight, .. } = *self;
        require!((1..=BONE_LIMIT).contains(&bones), "a chain of {bones} bones is not from 1 to {BONE_LIMIT}");
        require!((0.0..=1.0).contains(&weight), "the weight {weight} is not from 0 to 1");
        require!(self.pole.is_none() || bones == 2, "a pole needs a chain of two bones, not {bones}");
        let chain: Vec<u32> =
            site.parent.iter().flat_map(|&parent| graph.nodes.hierarchy.lineage(parent)).take(bones).collect();
        fourfold_core::require_related!(
            chain.len() == bones,
            "a chain of {bones} bones needs as many ancestors, and it has {}",
            chain.len()
        );
        for node in self.pole.into_iter().chain([self.target]) {
            let slot = graph.nodes.slot(node).map_err(|error| error.context("its target or pole"))?;
            let is_carried = graph.nodes.hierarchy.lineage(slot).any(|above| chain.contains(&above));
            fourfold_core::require_related!(
                !is_carried,
                "{} moves with the chain, so it cannot guide it",
                graph.describe(node)
            );
        }
        self.limits.iter().try_for_each(|Limit { bone, limit, .. }| {
            fourfold_core::require_related!(
                chain.contains(&graph.nodes.slot(*bone)?),
                "{} has a limit, and is not in the chain",
                graph.describe(*bone)
            );
            limit.check()
        })
    }

    fn changed(graph: &mut SceneGraph, _: &mut (), node: NodeId, _: Option<&Self>) {
        for limit in graph.stores.component_mut::<Self>(node.slot()).into_iter().flat_map(|ik| &mut ik.limits) {
            limit.rest.get_or_insert(graph.nodes.local(limit.bone.slot()).rotation);
        }
    }
}

impl Animation {
    pub(crate) fn solve_chains(&mut self, graph: &mut SceneGraph, physics: &Physics) {
        // A bone that nothing has turned since the last solve starts again from where it was before that, or weights
        // would build up.
        let mut rotations = std::mem::take(&mut self.rotations);
        rotations.clear();
        for &(bone, [before, after]) in graph.stores.each::<Ik>().rev().flat_map(|(_, ik)| ik.last.iter()) {
            if graph.contains(bone) {
                let rotation = rotations.entry(bone.slot()).or_insert(graph.nodes.local(bone.slot()).rotation);
                *rotation = if *rotation == after { before } else { *rotation };
            }
        }
        for index in 0.. {
            let Some((node, ik)) = graph.stores.nth_mut::<Ik>(index) else { break };
            if graph.nodes.is_active(node.slot()) {
                let mut taken = std::mem::replace(ik, Ik::two_bone(node));
                taken.solve(graph, physics, node, &mut rotations);
                graph.stores.edit(node, |ik| *ik = taken);
            }
        }
        self.rotations = rotations;
    }
}
