//! The one table, shared by clips and tweens, of who holds which property of which node.

use fourfold_animation::Channel;
use fourfold_messages::NodeId;

use super::Animation;
use crate::changes::{HashTable, Patch};
use crate::{Animator, Authority, Timeline, World};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Holder {
    Animator(NodeId),
    Timeline(NodeId),
}

pub(super) type Claims = HashTable<(NodeId, Channel), Holder>;

pub(crate) struct TransientClaims(Vec<((NodeId, Channel), Holder)>);

impl Animation {
    pub(crate) fn lift_transient(&mut self) -> TransientClaims {
        TransientClaims(self.claims.extract(|(node, _), _| node.is_transient()))
    }

    pub(crate) fn graft_transient(&mut self, TransientClaims(claims): TransientClaims) {
        claims.into_iter().for_each(|(key, holder)| _ = self.claims.insert(key, holder));
    }

    pub(crate) fn set_logging(&mut self, is_open: bool) {
        self.claims.log.reset(is_open);
    }

    pub(crate) fn writes(&self) -> u64 {
        self.claims.log.writes()
    }

    pub(crate) fn add_changes(&self, patch: &mut Patch) {
        self.claims.add_changes(patch, |world| &mut world.animation.claims);
    }
}

impl World {
    pub(super) fn holder(&self, node: NodeId, channel: Channel) -> Option<Holder> {
        self.animation.claims.get(&(node, channel)).copied()
    }

    /// A claim of another holder's that would fight with one on this property.
    pub(super) fn rival(&self, node: NodeId, channel: Channel, own: Holder) -> Option<(Channel, Holder)> {
        channel
            .rivals()
            .find_map(|channel| Some((channel, self.holder(node, channel).filter(|&holder| holder != own)?)))
    }

    pub(super) fn describe_holder(&self, holder: Holder) -> String {
        match holder {
            Holder::Animator(node) => format!("the animator of {}", self.describe(node)),
            Holder::Timeline(node) => format!("the timeline of {}", self.describe(node)),
        }
    }

    pub(super) fn take_channel(&mut self, node: NodeId, channel: Channel, holder: Holder) {
        self.animation.claims.insert((node, channel), holder);
        if channel.places() && self.contains(node) {
            self.nodes.claim_anew(node.slot(), Authority::Animation);
        }
    }

    pub(super) fn free_channel(&mut self, node: NodeId, channel: Channel) {
        self.animation.claims.remove(&(node, channel));
        self.animation.revised = true;
        self.release_if_unclaimed(node);
    }

    pub(super) fn release_if_unclaimed(&mut self, node: NodeId) {
        if self.contains(node) && Channel::PLACING.iter().all(|&channel| self.holder(node, channel).is_none()) {
            self.nodes.release(node.slot(), Authority::Animation);
        }
    }

    /// Gives up what the animator and the timeline of a node hold, before it is despawned.
    pub(crate) fn release_claims(&mut self, node: NodeId) {
        let slot = node.slot();
        let of_clips = self.stores.component::<Animator>(slot).into_iter().flat_map(Animator::held);
        let held: Vec<_> = of_clips.chain(self.stores.component(slot).into_iter().flat_map(Timeline::held)).collect();
        held.into_iter().for_each(|(target, channel)| self.free_channel(target, channel));
    }

    /// Fills the table from the components of a world that has just been loaded, and returns all that they animate.
    pub(crate) fn rebuild_claims(&mut self) -> Vec<Channel> {
        let (claims, mut channels) = (&mut self.animation.claims, Vec::new());
        for (node, animator) in self.stores.each::<Animator>() {
            animator.held().for_each(|claim| _ = claims.insert(claim, Holder::Animator(node)));
            channels.extend(animator.channels());
        }
        for (node, timeline) in self.stores.each::<Timeline>() {
            timeline.held().for_each(|claim| _ = claims.insert(claim, Holder::Timeline(node)));
            channels.extend(timeline.bindings().map(|(_, channel)| channel));
        }
        channels
    }
}
