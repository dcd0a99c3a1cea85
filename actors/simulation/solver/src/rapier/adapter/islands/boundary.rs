//! The forces on an island from what Rapier solves: loose bodies that it had no room for, and soft bodies.

use fourfold_multibody::Vec6;

use super::super::dim::{self, widen};
use super::super::{Rapier, rp};
use super::{Claim, Islands, Region};

impl Rapier {
    /// Adds to each body the mean force that Rapier found for it from outside the island. Returns whether there is any.
    pub(super) fn add_boundary_forces(&self, islands: &Islands, region: &mut Region) -> bool {
        let (mut is_coupled, rate) = (false, f64::from(self.book.delta).recip());
        for (body, handle) in region.island.bodies.iter_mut().zip(&region.handles).filter(|(body, _)| body.is_dynamic())
        {
            let Some(handle) = *handle else { continue };
            let mut push = |impulse: rp::Vector, point: rp::Vector| {
                let force = Vec6::new(widen(impulse).as_dvec3() * rate, glam::DVec3::ZERO);
                body.force += force.force_from(widen(point).as_dvec3() - body.pose.position);
            };
            for (pair, other) in self.touching(handle) {
                let is_outside = other.parent().is_some_and(|other| {
                    let is_inside = matches!(islands.claim_of(other), Claim::Member { region, .. } if region as usize == islands.count);
                    !is_inside && (self.world.bodies[other].is_dynamic() || self.world.bodies[other].is_soft_frame())
                });
                if is_outside {
                    is_coupled = true;
                    self.visit_impulses(pair, handle, &mut push);
                }
            }
            for &(_, soft, substeps) in self.ties.iter().filter(|(body, ..)| *body == handle) {
                let ties = self.world.soft_bodies[soft].particle_attachments().iter();
                let start = dim::narrow_pose(super::super::motion::rounded(self.motion(handle).pose));
                ties.filter(|tie| tie.body == handle)
                    .for_each(|tie| push(tie.impulse() * substeps, start * tie.local_anchor));
                is_coupled = true;
            }
        }
        is_coupled
    }

    /// Calls `push` with each impulse of a pair on one of its bodies over Rapier's step, and where it acted.
    fn visit_impulses(
        &self,
        pair: &rp::ContactPair,
        body: rp::RigidBodyHandle,
        push: &mut dyn FnMut(rp::Vector, rp::Vector),
    ) {
        let is_first = self.world.colliders[pair.collider1].parent() == Some(body);
        let (own, other) = if is_first { (pair.collider1, pair.collider2) } else { (pair.collider2, pair.collider1) };
        let (pose, is_soft) = (self.starting_pose(own), self.world.colliders[other].deformable_mesh_ref().is_some());
        for manifold in pair.solver_manifolds() {
            let part = if is_first { manifold.subshape_pos1() } else { manifold.subshape_pos2() };
            let (pose, data) = (part.map_or(pose, |part| pose * part), &manifold.data);
            for contact in &data.solver_contacts {
                let point = &manifold.points[contact.contact_indices()[0] as usize];
                let shares = if is_soft { 1.0 } else { data.solver_contacts.len() as f32 };
                let friction =
                    dim::friction_impulse(&point.data, data.normal, self.book.settings.iterations as f32, shares);
                let on_first = friction - data.normal * point.data.impulse;
                push(
                    if is_first { on_first } else { -on_first },
                    pose * if is_first { point.local_p1 } else { point.local_p2 },
                );
            }
        }
    }
}
