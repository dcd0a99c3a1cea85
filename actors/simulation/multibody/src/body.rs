//! A rigid body, and how it turns.

use glam::{DMat3, DQuat, DVec3};

use crate::{Pose, Vec6, exp};

/// The most radians that a body should turn in a substep.
pub(crate) const SUBSTEP_TURN: f64 = 0.2;
/// The most substeps that fast turning cuts a step into.
pub(crate) const SUBSTEP_LIMIT: f64 = 256.0;

/// A rigid body. The default is the ground, which is at the origin and never moves.
#[derive(Clone, Copy, Debug, Default)]
pub struct Body {
    /// The position is that of its centre of mass.
    pub pose: Pose,
    pub velocity: Vec6,
    /// The rate at which its velocity changes, if it is not dynamic.
    pub acceleration: Vec6,
    /// It is zero for a body that nothing can push.
    pub mass: f64,
    /// The tensor about its centre of mass, along its own axes.
    pub inertia: DMat3,
    /// The force and the torque that act through the whole step, its weight included.
    pub force: Vec6,
    /// The rates at which its velocity and its angular velocity die away.
    pub damping: [f64; 2],
    /// The parts of its velocity that nothing can change.
    pub locked: [bool; 6],
    /// How far it extends from its centre of mass.
    pub reach: f64,
    /// Whether it was put here since the last step, and did not move here.
    pub jumped: bool,
}

impl Body {
    pub fn is_dynamic(&self) -> bool {
        self.mass > 0.0
    }

    /// The velocity of the part of it that is at a point.
    pub fn velocity_at(&self, point: DVec3) -> DVec3 {
        self.velocity.velocity_at(point - self.pose.position).linear()
    }

    /// Its acceleration if it touches nothing.
    pub(crate) fn free_acceleration(&self) -> DVec3 {
        if self.is_dynamic() { self.force.linear() / self.mass } else { DVec3::ZERO }
    }
}

/// A tensor along the world's axes.
pub(crate) fn rotated(tensor: DMat3, rotation: DQuat) -> DMat3 {
    let axes = DMat3::from_quat(rotation);
    axes * tensor * axes.transpose()
}

/// How much more than `inertia * spin` the angular momentum of a body is, if it turns at `spin` through a whole substep.
/// It is the discrete form of the gyroscopic torque.
#[inline]
pub(crate) fn gyroscopic_momentum(inertia: &DMat3, spin: DVec3, time: f64) -> DVec3 {
    let turn = spin * time;
    let across = turn.cross(*inertia * spin);
    across * 0.5 + turn.cross(across) * (1.0 / 12.0 + turn.length_squared() / 720.0)
}

/// The rotation and the angular velocity of a body that touches nothing, after a time under a steady torque. Without
/// one its angular momentum and its energy are kept.
pub fn tumble(mut rotation: DQuat, spin: DVec3, inertia: DMat3, torque: DVec3, time: f64) -> (DQuat, DVec3) {
    let inverse = inertia.inverse();
    let mut momentum = rotation * (inertia * (rotation.conjugate() * spin));
    let gained = inverse * (rotation.conjugate() * torque) * time;
    let count = ((spin.length() + gained.length()) * time / (SUBSTEP_TURN / 4.0)).ceil().max(1.0);
    if count > 4.0 * SUBSTEP_LIMIT {
        // The wobble is too fast to follow. A turn about the momentum keeps both that and the energy.
        let turn = exp(spin.project_onto(momentum) * time);
        return ((turn * rotation).normalize(), turn * (spin + rotation * gained));
    }
    let count = count.min(SUBSTEP_LIMIT);
    let (substep, energy) = (time / count, momentum.dot(spin) / 2.0);
    for _ in 0..count as usize {
        let own = rotation.conjugate() * (momentum + torque * (substep / 2.0));
        let mut spin = inverse * own;
        for _ in 0..16 {
            let next = inverse * (own - gyroscopic_momentum(&inertia, spin, substep));
            if std::mem::replace(&mut spin, next).distance_squared(next) <= 1e-18 * next.length_squared() {
                break;
            }
        }
        rotation = (rotation * exp(spin * substep)).normalize();
        momentum += torque * substep;
    }
    let spin_at = |rotation: DQuat| rotation * (inverse * (rotation.conjugate() * momentum));
    if torque == DVec3::ZERO {
        // A slight turn across the momentum takes out what the substeps did to the energy.
        let spin = spin_at(rotation);
        let slope = momentum.cross(spin);
        let turn = slope * ((momentum.dot(spin) / 2.0 - energy) / slope.length_squared());
        if turn.length() * energy < 0.01 * slope.length() {
            rotation = (exp(turn) * rotation).normalize();
        }
    }
    (rotation, spin_at(rotation))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_symmetric_top_precesses_at_its_momentum_over_its_transverse_inertia() {
        let (inertia, start) = (DMat3::from_diagonal(DVec3::new(1.0, 1.0, 1.6)), DVec3::new(2.0, 0.0, 9.0));
        let (mut rotation, mut spin) = (DQuat::IDENTITY, start);
        for _ in 0..120 {
            (rotation, spin) = tumble(rotation, spin, inertia, DVec3::ZERO, 1.0 / 60.0);
        }
        assert!((rotation * DVec3::Z).abs_diff_eq(exp(inertia * start * 2.0) * DVec3::Z, 1e-3));
    }
}
