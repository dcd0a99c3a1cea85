//! The one table, shared by clips and tweens, of who holds which property of which node.

use fourfold_animation::Channel;
use fourfold_core::NodeId;
use fourfold_graph::{Authority, HashTable, Patch, SceneGraph};

use super::Animation;
use super::animator::Animator;
use super::timeline::Timeline;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Holder {
    Animator(NodeId),
    Timeline(NodeId),
}

pub(super) type Claims = HashTable<(NodeId, Channel), Holder>;

pub(crate) struct TransientClaims(Vec<((NodeId, Channel), Holder)>);

impl Animation {
    pub(crate) fn take_transient(&mut self) -> TransientClaims {
        TransientClaims(self.claims.extract(|(node, _), _| node.is_transient()))
    }

    pub(crate) fn restore_transient(&mut self, TransientClaims(claims): TransientClaims) {
        claims.into_iter().for_each(|(key, holder)| _ = self.claims.insert(key, holder));
    }

    pub(crate) fn set_logging(&mut self, is_open: bool) {
        self.claims.log.reset(is_open);
    }

    pub(crate) fn writes(&self) -> u64 {
        self.claims.log.writes()
    }

    pub(crate) fn add_changes(&self, patch: &mut Patch<Self>) {
        self.claims.add_changes(patch, |animation| &mut animation.claims);
    }

    pub(super) fn holder(&self, node: NodeId, channel: Channel) -> Option<Holder> {
        self.claims.get(&(node, channel)).copied()
    }

    /// A claim of another holder's that would fight with one on this property.
    pub(super) fn rival(&self, node: NodeId, channel: Channel, own: Holder) -> Option<(Channel, Holder)> {
        channel
            .overlapping()
            .find_map(|channel| Some((channel, self.holder(node, channel).filter(|&holder| holder != own)?)))
    }

    pub(super) fn take_channel(&mut self, graph: &mut SceneGraph, node: NodeId, channel: Channel, holder: Holder) {
        self.claims.insert((node, channel), holder);
        if channel.places() && graph.contains(node) {
            graph.nodes.claim_anew(node.slot(), Authority::Animation);
        }
    }

    pub(super) fn free_channel(&mut self, graph: &mut SceneGraph, node: NodeId, channel: Channel) {
        self.claims.remove(&(node, channel));
        self.revised = true;
        self.release_if_unclaimed(graph, node);
    }

    pub(super) fn release_if_unclaimed(&self, graph: &mut SceneGraph, node: NodeId) {
        if graph.contains(node) && Channel::PLACING.iter().all(|&channel| self.holder(node, channel).is_none()) {
            graph.nodes.release(node.slot(), Authority::Animation);
        }
    }

    /// Gives up what the animator and the timeline of a node hold, before it is despawned.
    pub(crate) fn release_claims(&mut self, graph: &mut SceneGraph, node: NodeId) {
        let slot = node.slot();
        let of_clips = graph.stores.component::<Animator>(slot).into_iter().flat_map(Animator::held);
        let held: Vec<_> = of_clips.chain(graph.stores.component(slot).into_iter().flat_map(Timeline::held)).collect();
        held.into_iter().for_each(|(target, channel)| self.free_channel(graph, target, channel));
    }

    /// Fills the table from the components of a world that has just been loaded, and returns all that they animate.
    pub(crate) fn rebuild_claims(&mut self, graph: &mut SceneGraph) -> Vec<Channel> {
        let (claims, mut channels) = (&mut self.claims, Vec::new());
        for (node, animator) in graph.stores.each::<Animator>() {
            animator.held().for_each(|claim| _ = claims.insert(claim, Holder::Animator(node)));
            channels.extend(animator.channels());
        }
        for (node, timeline) in graph.stores.each::<Timeline>() {
            timeline.held().for_each(|claim| _ = claims.insert(claim, Holder::Timeline(node)));
            channels.extend(timeline.bindings().map(|(_, channel)| channel));
        }
        channels
    }
}

pub(super) fn describe_holder(graph: &SceneGraph, holder: Holder) -> String {
    match holder {
        Holder::Animator(node) => format!("the animator of {}", graph.describe(node)),
        Holder::Timeline(node) => format!("the timeline of {}", graph.describe(node)),
    }
}
