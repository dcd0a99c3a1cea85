//! Moving the blends on, and working out the poses that they show.

use fourfold_messages::{NodeId, Transform};
use glam::Quat;

use super::{Blend, Fade};
use crate::motion::smooth;
use crate::{Authority, World};

/// By the end of its fade, a coasting pose has lost about this many factors of e of its speed. It brakes gently at
/// first.
const BRAKING: f32 = 3.0;

impl Blend {
    /// Returns whether its fade ended.
    fn advance(&mut self, delta: f32) -> bool {
        let Some(Fade { from, rate, to, seconds, steps }) = &mut self.fade else { return false };
        *steps += 1;
        let progress = *steps as f32 * delta / *seconds;
        let carried = *rate * *seconds * progress * (1.0 - progress) * (1.0 - progress);
        let share = (*from + (*to - *from) * smooth(progress) + carried).clamp(0.0, 1.0);
        (self.share, self.rate) = if progress < 0.9999 { (share, (share - self.share) / delta) } else { (*to, 0.0) };
        if let Some(coast) = &mut self.coast {
            let kept = 1.0 / (1.0 + 2.0 * BRAKING * progress * delta / *seconds);
            (coast.velocity, coast.spin) = (coast.velocity * kept, coast.spin * kept);
            coast.transform.position += coast.velocity * delta;
            coast.transform.rotation =
                (Quat::from_scaled_axis(coast.spin * delta) * coast.transform.rotation).normalize();
        }
        self.fade.take_if(|_| progress >= 0.9999).is_some()
    }

    /// The turn from the other pose to the mix.
    fn shared_turn(&self) -> Quat {
        let angle = 2.0 * libm::atan2f(self.apart.xyz().length(), self.apart.w);
        Quat::from_scaled_axis(self.apart.xyz().normalize_or_zero() * angle * self.share)
    }

    /// The pose, given the one that the target shares it with.
    fn mix(&mut self, other: Transform) -> Transform {
        match self.share {
            0.0 | 1.0 => {
                self.apart = Quat::IDENTITY;
                if self.share == 0.0 { other } else { self.target }
            }
            share => {
                // The two may be half a turn apart, where the short way round changes sides. The mix keeps its side.
                let turn = self.target.rotation * other.rotation.conjugate();
                self.apart = if turn.dot(self.apart) < 0.0 { -turn } else { turn };
                let part = self.shared_turn();
                if self.apart.w < -0.9 {
                    // Near a whole turn apart there is no side to keep.
                    self.apart = -self.apart;
                }
                other.lerp(&self.target, share).rotation(part * other.rotation)
            }
        }
    }
}

impl World {
    /// Moves each share on, once its movers have written their targets, and gets the bodies ready for the solve.
    pub(crate) fn advance_blends(&mut self) {
        let (delta, mut ended) = (self.time.delta(), Vec::new());
        for index in 0.. {
            let Some((node, blend)) = self.stores.nth_mut::<Blend>(index) else { break };
            let is_owner = self.nodes.owner(node.slot()) == Some(Authority::Blended);
            if !is_owner || (self.nodes.is_active(node.slot()) && blend.advance(delta)) {
                ended.push(node);
            }
        }
        self.show_targets();
        ended.into_iter().for_each(|node| self.end_fade(node));
        self.pull_bodies();
    }

    fn end_fade(&mut self, node: NodeId) {
        let slot = node.slot();
        let Some(&blend) = self.blend_of(slot) else {
            self.stores.take::<Blend>(node);
            return;
        };
        if blend.coast.is_none() && blend.share == 1.0 {
            self.launch(node, self.seen_in_space(slot));
        }
        if let Some(heir) = blend.heir {
            if blend.is_simulated() {
                self.show_bodies(slot);
            }
            self.stores.take::<Blend>(node);
            self.nodes.hand_to(slot, heir);
            if heir == Authority::Physics {
                // The solver has its body where it should be already.
                self.nodes.unsynced.remove(slot);
            }
        }
    }

    pub(crate) fn show_blends(&mut self) {
        self.show_simulated();
        self.show_targets();
    }

    /// Poses the blended nodes whose bodies, if they have any, follow them.
    pub(crate) fn show_targets(&mut self) {
        let Some(store) = self.stores.get_mut::<Blend>() else { return };
        for (node, blend) in store.iter_mut().filter(|(_, blend)| !blend.is_simulated()) {
            let (slot, other) = (node.slot(), blend.coast.map_or(blend.target, |coast| coast.transform));
            if self.nodes.is_active(slot)
                && self.nodes.owner(slot) == Some(Authority::Blended)
                && let Ok(transform) = blend.mix(other).checked()
            {
                self.nodes.travel(slot, transform);
            }
        }
    }

    /// Poses the blended nodes whose bodies the solver moves.
    pub(crate) fn show_simulated(&mut self) {
        for index in 0.. {
            let Some((node, _)) = self.stores.nth_mut::<Blend>(index) else { break };
            if self.is_simulated_blend(node.slot()) && self.top_of_blend(node.slot()) == node.slot() {
                self.show_bodies(node.slot());
            }
        }
    }

    /// Puts each blended node where its body was, so that a solver which is built from the nodes starts right. A node that
    /// is nearly all its target's tells too little of that, and stays.
    pub(crate) fn unmix_blends(&mut self) {
        for index in 0.. {
            let Some((node, &mut blend)) = self.stores.nth_mut::<Blend>(index) else { break };
            if self.is_simulated_blend(node.slot()) && self.nodes.is_active(node.slot()) && blend.share < 0.999 {
                let mut body = *self.nodes.local(node.slot());
                body.position = (body.position - blend.target.position * blend.share) / (1.0 - blend.share);
                body.rotation = blend.shared_turn().conjugate() * body.rotation;
                body.checked().into_iter().for_each(|body| _ = self.nodes.write_solved(node.slot(), body));
            }
        }
    }

    fn top_of_blend(&self, slot: u32) -> u32 {
        self.nodes.hierarchy.lineage(slot).filter(|&above| self.is_simulated_blend(above)).last().unwrap_or(slot)
    }

    /// Poses a simulated blend, with all that are above and below it. Each is first put where its body is, which gives
    /// the bodies' poses relative to each other. Mixing those keeps a limb's length, where mixing world poses would
    /// not.
    pub(crate) fn show_bodies(&mut self, slot: u32) {
        let (top, mut members) = (self.top_of_blend(slot), std::mem::take(&mut self.scratch.slots));
        members.clear();
        members.extend(
            self.nodes
                .hierarchy
                .subtree(top)
                .filter(|&slot| self.nodes.is_active(slot) && self.is_simulated_blend(slot)),
        );
        for &slot in &members {
            self.nodes.leave_trail(slot);
            self.follow_body(slot);
        }
        for &slot in &members {
            let Some(blend) = self.stores.component_mut::<Blend>(slot) else { continue };
            let physical = self.nodes.local(slot).scale(blend.target.scale);
            blend
                .mix(physical)
                .checked()
                .into_iter()
                .for_each(|transform| _ = self.nodes.write_solved(slot, transform));
        }
        self.scratch.slots = members;
        self.carry_riders(top);
    }
}
