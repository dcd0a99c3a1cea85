//! The simulation's side of animation: which animator holds which property, the clocks, and applying samples.

mod animator;

use std::sync::Arc;

use fourfold_animation::{Property, SampleJob};
use fourfold_messages::{NodeId, WarningCode};
use rustc_hash::FxHashMap;

pub use animator::{Animator, AnimatorMut, ClipFinished, ClipKey};

use crate::digest::Digest;
use crate::scene::Nodes;
use crate::{Authority, World};

/// For each track of a clip, what it writes, or `None` if another animator got there first.
pub(crate) type Binding = Arc<[Option<(NodeId, Property)>]>;

#[derive(Default)]
struct Batch {
    job: SampleJob,
    /// One for each play of the job.
    bindings: Vec<Binding>,
}

#[derive(Default)]
pub(crate) struct Animation {
    /// By the animator's node, while it plays.
    bindings: FxHashMap<NodeId, Binding>,
    claims: FxHashMap<(NodeId, Property), NodeId>,
    /// What moves bodies or colliders, and so is sampled before the solve.
    early: Batch,
    /// The rest, which is sampled during it.
    late: Batch,
    finished: Vec<NodeId>,
}

impl Animation {
    /// Gives up what an animator holds.
    pub(crate) fn unbind(&mut self, animator: NodeId, nodes: &mut Nodes) {
        for &(target, property) in self.bindings.remove(&animator).iter().flat_map(|binding| binding.iter().flatten()) {
            self.claims.remove(&(target, property));
            let held = [Property::Position, Property::Rotation, Property::Scale]
                .into_iter()
                .any(|other| self.claims.contains_key(&(target, other)));
            if !held && nodes.live(target).is_some() {
                nodes.release(target.slot(), Authority::Animation);
            }
        }
    }

    pub(crate) fn binding(&self, animator: NodeId) -> Option<Binding> {
        self.bindings.get(&animator).cloned()
    }

    /// Takes on a stored binding.
    pub(crate) fn adopt(&mut self, animator: NodeId, binding: Binding) {
        self.claims.extend(binding.iter().flatten().map(|&claim| (claim, animator)));
        self.bindings.insert(animator, binding);
    }

    /// The batches are empty between steps.
    pub(crate) fn assume(&mut self, other: &Self) {
        (self.bindings, self.claims) = (other.bindings.clone(), other.claims.clone());
    }

    pub(crate) fn digest(&self, animator: NodeId, digest: &mut Digest) {
        digest.add(&self.bindings.get(&animator));
    }
}

impl World {
    /// Claims what the animator's clip moves, in place of whatever it held.
    fn bind_animator(&mut self, node: NodeId) {
        self.animation.unbind(node, &mut self.nodes);
        let Some(channels) = self.stores.component(node.slot()).and_then(Animator::channels) else { return };
        let mut lost = None;
        let binding = channels.map(|(target, property)| {
            self.nodes.live(target)?;
            let holder = *self.animation.claims.entry((target, property)).or_insert(node);
            if holder != node {
                lost = Some((target, property, holder));
                return None;
            }
            self.nodes.claim(target.slot(), Authority::Animation);
            Some((target, property))
        });
        let binding = binding.collect();
        self.animation.bindings.insert(node, binding);
        if let Some((target, property, holder)) = lost {
            let message = format!("the animator of {holder} holds its {property:?}, so that of {node} is refused");
            self.warn(WarningCode::AuthorityConflict, Some(target), message);
        }
    }

    /// Advances every animator's clock, and gives `send` the job for those that physics does not need, if any.
    /// The others are applied now.
    pub(crate) fn advance_animators(&mut self, send: impl FnOnce(SampleJob)) {
        let Some(store) = self.stores.get_mut::<Animator>() else { return };
        let (animation, nodes) = (&mut self.animation, &self.nodes);
        let has_physics = !self.physics.is_empty();
        for (node, animator) in store.iter_mut().filter(|(node, _)| nodes.is_active(node.slot())) {
            let Some((play, binding)) = animator.advance(self.time.delta).zip(animation.bindings.get(&node)) else {
                continue;
            };
            let physical = |&(target, _): &(NodeId, Property)| nodes.live(target).is_some_and(|node| node.physical > 0);
            let feeds_physics = has_physics && binding.iter().flatten().any(physical);
            let batch = if feeds_physics { &mut animation.early } else { &mut animation.late };
            batch.job.plays.push(play);
            batch.bindings.push(binding.clone());
            if animator.has_ended() {
                animation.finished.push(node);
            }
        }
        if !animation.late.bindings.is_empty() {
            send(std::mem::take(&mut animation.late.job));
        }
        if !animation.early.bindings.is_empty() {
            let mut early = std::mem::take(&mut animation.early);
            early.job.run();
            self.animation.early = self.apply_samples(early);
        }
    }

    pub(crate) fn join_animators(&mut self, job: Option<SampleJob>) {
        if let Some(job) = job {
            let bindings = std::mem::take(&mut self.animation.late.bindings);
            self.animation.late = self.apply_samples(Batch { job, bindings });
        }
    }

    /// Returns the batch, emptied for reuse.
    fn apply_samples(&mut self, mut batch: Batch) -> Batch {
        let channels = batch.bindings.iter().flat_map(|binding| binding.iter());
        for (channel, sample) in channels.zip(&batch.job.samples) {
            let Some((target, property)) = *channel else { continue };
            let slot = target.slot();
            let active = self.nodes.live(target).is_some_and(|node| node.active);
            // Keys are finite, but a spline between huge ones need not be.
            if active && self.may_write(slot, Authority::Animation) && sample.value.is_finite() {
                let mut transform = *self.nodes.local(slot);
                property.write(sample.value, &mut transform);
                self.nodes.write(slot, transform);
                if sample.snap {
                    self.nodes.snap(slot);
                }
            }
        }
        batch.bindings.clear();
        batch.job.plays.clear();
        batch
    }

    /// Stops the animators whose clips ran out in this step, and says so.
    pub(crate) fn post_clip_events(&mut self) {
        for node in std::mem::take(&mut self.animation.finished) {
            let ended = self.get::<Animator>(node).ok().filter(|animator| animator.has_ended());
            if let Some(clip) = ended.and_then(Animator::playing)
                && self.animator_mut(node).and_then(|mut animator| animator.stop().map(drop)).is_ok()
            {
                self.events.post(Some(node), || ClipFinished { node, clip });
            }
        }
    }
}
