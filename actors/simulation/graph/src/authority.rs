//! Who may write a node's transform.

use std::hash::Hash;

use fourfold_core::WarningCode;
use serde::{Deserialize, Serialize};

use crate::graph::SceneGraph;
use crate::nodes::Nodes;

/// The one owner of a node's local transform. In a bundle, it names that owner.
///
/// A node whose owner was never named is claimed by the first mover attached to it, until that mover is removed.
/// Any other mover is refused, with one warning. A dynamic body that is refused follows its node.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[non_exhaustive]
pub enum Authority {
    /// The application. A node that is set to this is never claimed.
    Manual,
    /// An `Animator` or a `Timeline`.
    Animation,
    /// A `Motion`, a `Character`, or another of the movers that need no solver.
    Kinematic,
    /// The solver, for a dynamic or velocity-driven body.
    Physics,
    /// A mix of its movers' pose and its body's, from `World::set_blend`, or a gradual `World::hand_over`.
    Blended,
    /// A system that enforces a constraint, through `World::drive`.
    Constraint,
    /// State that arrives from elsewhere, through `World::drive`.
    Network,
    /// Its `ReferenceFrame`.
    Frame,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Ownership {
    Unnamed,
    Claimed(Authority),
    Named(Authority),
    /// Named by a handover, with the kinds of mover that were there and expect to be refused, as bits.
    Handed(Authority, u8),
}

impl Ownership {
    #[inline]
    pub(crate) fn authority(self) -> Option<Authority> {
        match self {
            Self::Unnamed => None,
            Self::Claimed(owner) | Self::Named(owner) | Self::Handed(owner, _) => Some(owner),
        }
    }
}

impl Nodes {
    #[inline]
    pub fn owner(&self, slot: u32) -> Option<Authority> {
        self.slots[slot as usize].owner.authority()
    }

    /// Takes the node if it is free, and returns whether `mover` has it.
    #[inline]
    pub fn claim(&mut self, slot: u32, mover: Authority) -> bool {
        if self.owner(slot).is_none() {
            self.set_ownership(slot, Ownership::Claimed(mover));
        }
        self.owner(slot) == Some(mover)
    }

    #[inline]
    pub fn release(&mut self, slot: u32, mover: Authority) {
        if self.slots[slot as usize].owner == Ownership::Claimed(mover) {
            self.set_ownership(slot, Ownership::Unnamed);
        }
    }

    pub fn name_owner(&mut self, slot: u32, owner: Option<Authority>) {
        self.set_ownership(slot, owner.map_or(Ownership::Unnamed, Ownership::Named));
    }

    pub fn hand_to(&mut self, slot: u32, owner: Authority) {
        self.set_ownership(slot, Ownership::Handed(owner, !(1 << Authority::Manual as u8)));
    }

    /// Leaves a node that was handed to `owner` to be claimed.
    pub fn take_back(&mut self, slot: u32, owner: Authority) {
        if matches!(self.slots[slot as usize].owner, Ownership::Handed(handed, _) if handed == owner) {
            self.set_ownership(slot, Ownership::Unnamed);
        }
    }

    /// Claims a node for a mover that has just been put on it, which no earlier handover excuses from a warning.
    pub fn claim_anew(&mut self, slot: u32, mover: Authority) {
        if let Ownership::Handed(_, excused) = &mut self.slots[slot as usize].owner {
            *excused &= !(1 << mover as u8);
        }
        self.claim(slot, mover);
    }

    /// Returns whether `writer` has yet to be warned off the node.
    pub fn mark_warned(&mut self, slot: u32, writer: Authority) -> bool {
        let (warned, bit) = (&mut self.slots[slot as usize].warned, 1 << writer as u8);
        std::mem::replace(warned, *warned | bit) & bit == 0
    }

    pub fn set_ownership(&mut self, slot: u32, owner: Ownership) {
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

impl SceneGraph {
    /// Claims the node for a mover, or warns once that it cannot.
    #[inline]
    pub fn may_write(&mut self, slot: u32, mover: Authority) -> bool {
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

    pub fn note_direct_write(&mut self, slot: u32) {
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
