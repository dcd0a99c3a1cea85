//! Who may write a node's transform.

use fourfold_messages::{NodeId, Result, WarningCode};
use serde::{Deserialize, Serialize};

use super::Nodes;
use crate::World;

/// The one owner of a node's local transform. In a bundle, it names that owner.
///
/// A node whose owner was never named is claimed by the first mover attached to it, until that mover is removed.
/// Any other mover is refused, with one warning. A dynamic body that is refused follows its node.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[non_exhaustive]
pub enum Authority {
    /// The application. A node that is set to this is never claimed.
    Manual,
    /// An [`Animator`](crate::Animator) or a [`Timeline`](crate::Timeline).
    Animation,
    /// A [`Motion`](crate::Motion), a [`Character`](crate::Character), or another of the movers that need no solver.
    Kinematic,
    /// The solver, for a dynamic or velocity-driven body.
    Physics,
    /// A mix of its movers' pose and its body's, from [`World::set_blend`], or a gradual [`World::hand_over`].
    Blended,
    /// A system that enforces a constraint, through [`World::drive`].
    Constraint,
    /// State that arrives from elsewhere, through [`World::drive`].
    Network,
    /// Its `ReferenceFrame`.
    Frame,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) enum Ownership {
    Unnamed,
    Claimed(Authority),
    Named(Authority),
    /// Named by a handover, with the kinds of mover that were there and expect to be refused, as bits.
    Handed(Authority, u8),
}

impl Nodes {
    #[inline]
    pub(crate) fn owner(&self, slot: u32) -> Option<Authority> {
        match self.slots[slot as usize].owner {
            Ownership::Unnamed => None,
            Ownership::Claimed(owner) | Ownership::Named(owner) | Ownership::Handed(owner, _) => Some(owner),
        }
    }

    /// Takes the node if it is free, and returns whether `mover` has it.
    #[inline]
    pub(crate) fn claim(&mut self, slot: u32, mover: Authority) -> bool {
        if self.owner(slot).is_none() {
            self.set_ownership(slot, Ownership::Claimed(mover));
        }
        self.owner(slot) == Some(mover)
    }

    pub(crate) fn release(&mut self, slot: u32, mover: Authority) {
        if self.slots[slot as usize].owner == Ownership::Claimed(mover) {
            self.set_ownership(slot, Ownership::Unnamed);
        }
    }

    pub(crate) fn name_owner(&mut self, slot: u32, owner: Option<Authority>) {
        self.set_ownership(slot, owner.map_or(Ownership::Unnamed, Ownership::Named));
    }

    pub(crate) fn hand_to(&mut self, slot: u32, owner: Authority) {
        self.set_ownership(slot, Ownership::Handed(owner, !(1 << Authority::Manual as u8)));
    }

    /// Leaves a node that was handed to `owner` to be claimed.
    pub(crate) fn take_back(&mut self, slot: u32, owner: Authority) {
        if matches!(self.slots[slot as usize].owner, Ownership::Handed(handed, _) if handed == owner) {
            self.set_ownership(slot, Ownership::Unnamed);
        }
    }

    /// Claims a node for a mover that has just been put on it, which no earlier handover excuses from a warning.
    pub(crate) fn claim_anew(&mut self, slot: u32, mover: Authority) {
        if let Ownership::Handed(_, excused) = &mut self.slots[slot as usize].owner {
            *excused &= !(1 << mover as u8);
        }
        self.claim(slot, mover);
    }

    /// Returns whether `writer` has yet to be warned off the node.
    pub(crate) fn mark_warned(&mut self, slot: u32, writer: Authority) -> bool {
        let (warned, bit) = (&mut self.slots[slot as usize].warned, 1 << writer as u8);
        std::mem::replace(warned, *warned | bit) & bit == 0
    }

    pub(crate) fn set_ownership(&mut self, slot: u32, owner: Ownership) {
        let node = &mut self.slots[slot as usize];
        if std::mem::replace(&mut node.owner, owner) != owner {
            node.warned = 0;
            if node.physical > 0 {
                self.unsynced.insert(slot);
            }
        }
    }

    /// Whether the node has an owner other than `writer`, of which `writer` has not been warned.
    #[inline]
    fn is_new_conflict(&self, slot: u32, writer: Authority) -> bool {
        self.owner(slot).is_some_and(|owner| owner != writer)
            && !matches!(self.slots[slot as usize].owner, Ownership::Handed(_, excused) if excused & 1 << writer as u8 != 0)
            && self.slots[slot as usize].warned & 1 << writer as u8 == 0
    }
}

impl World {
    /// Who owns a node's transform. A node that nothing has claimed is the application's.
    pub fn authority(&self, node: NodeId) -> Result<Authority> {
        Ok(self.nodes.owner(self.nodes.slot(node)?).unwrap_or(Authority::Manual))
    }

    /// Names the owner of a node's transform, or with `None` leaves it to be claimed. To carry its velocity across, use
    /// [`hand_over`](Self::hand_over).
    pub fn set_authority(&mut self, node: NodeId, authority: impl Into<Option<Authority>>) -> Result<()> {
        let slot = self.nodes.slot(node)?;
        self.check_not_frame(slot)?;
        self.nodes.name_owner(slot, authority.into());
        self.sync_physics();
        Ok(())
    }

    /// The owner that a scene file must name, since the node's components would not come to it by themselves.
    pub(crate) fn lasting_authority(&self, node: NodeId) -> Option<Authority> {
        let has_body = || self.get::<fourfold_solver::Body>(node).is_ok_and(|body| body.kind.moves_its_node());
        match self.nodes.slots[node.slot() as usize].owner {
            Ownership::Unnamed | Ownership::Claimed(Authority::Physics) | Ownership::Named(Authority::Frame) => None,
            Ownership::Claimed(Authority::Kinematic) if !has_body() => None,
            Ownership::Claimed(Authority::Animation) if !has_body() && !self.has_mover(node) => None,
            _ => self.blend_of(node.slot()).and_then(|blend| blend.heir).or(self.nodes.owner(node.slot())),
        }
    }

    /// Claims the node for a mover, or warns once that it cannot.
    #[inline]
    pub(crate) fn may_write(&mut self, slot: u32, mover: Authority) -> bool {
        let allowed = self.nodes.claim(slot, mover);
        if !allowed {
            self.warn_of_conflict(
                slot,
                mover,
                "is refused. Remove one of the two, move a child node in its place, or use `hand_over` or `set_blend`",
            );
        }
        allowed
    }

    pub(super) fn note_direct_write(&mut self, slot: u32) {
        self.warn_of_conflict(
            slot,
            Authority::Manual,
            "lands all the same. Use `teleport`, or take the authority first",
        );
    }

    fn warn_of_conflict(&mut self, slot: u32, writer: Authority, outcome: &str) {
        if let Some(owner) = self.nodes.owner(slot).filter(|_| self.nodes.is_new_conflict(slot, writer)) {
            self.nodes.mark_warned(slot, writer);
            let message = format_args!("{owner:?} owns its transform, and a write by {writer:?} {outcome}");
            self.warn(WarningCode::AuthorityConflict, Some(self.nodes.id(slot)), message);
        }
    }
}
