//! Inverse kinematics, on a chain of bones in the space of the first one's parent.

use std::f32::consts::{PI, TAU};

use fourfold_core::{Result, require};
use glam::{Quat, Vec3};
use serde::{Deserialize, Serialize};

const MOST_PASSES: usize = 128;
/// A chain has arrived when it is within this share of its length.
const TOLERANCE: f32 = 1e-4;

/// How far inverse kinematics may turn a bone. Axes are the bone's own, and angles are radians from its rest.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub enum BoneLimit {
    /// About one axis, as a knee does.
    Hinge {
        /// The axis.
        axis: Vec3,
        /// The lowest and the highest angle, from -pi to pi.
        angles: [f32; 2],
    },
    /// Any way, by at most this angle, as a shoulder does.
    Cone(f32),
}

/// A turn's angle about an axis of unit length, from -pi to pi.
fn twist(turn: Quat, axis: Vec3) -> f32 {
    2.0 * libm::atan2f(turn.xyz().dot(axis) * turn.w.signum(), turn.w.abs())
}

/// The angle about an axis of unit length that brings one vector nearest to another.
fn angle_about(axis: Vec3, from: Vec3, to: Vec3) -> f32 {
    libm::atan2f(from.cross(to).dot(axis), from.dot(to) - from.dot(axis) * to.dot(axis))
}

/// Unlike glam's, it is exact for small angles.
fn arc(from: Vec3, to: Vec3) -> Quat {
    let axis = from.cross(to).try_normalize().or_else(|| from.any_orthogonal_vector().try_normalize());
    axis.map_or(Quat::IDENTITY, |axis| Quat::from_axis_angle(axis, angle_about(axis, from, to)))
}

impl BoneLimit {
    #[doc(hidden)]
    pub fn check(self) -> Result<()> {
        match self {
            Self::Hinge { axis, angles: [lowest, highest] } => {
                require!(axis.try_normalize().is_some(), "the hinge's axis {axis} has no direction");
                require!(
                    -PI <= lowest && lowest <= highest && highest <= PI,
                    "the angles {lowest} to {highest} are not in order from -pi to pi"
                );
            }
            Self::Cone(angle) => {
                require!((0.0..=PI).contains(&angle), "the cone {angle} is not from 0 to pi radians");
            }
        }
        Ok(())
    }

    /// The nearest turn from rest that it allows.
    fn hold(self, turn: Quat) -> Quat {
        match self {
            Self::Hinge { axis, angles: [lowest, highest] } => {
                let (axis, middle) = (axis.normalize(), lowest.midpoint(highest));
                let angle = twist(turn, axis);
                let angle = angle - TAU * ((angle - middle) / TAU).round();
                Quat::from_axis_angle(axis, angle.clamp(lowest, highest))
            }
            Self::Cone(most) => {
                let axis = turn.xyz().normalize_or(Vec3::X);
                Quat::from_axis_angle(axis, twist(turn, axis).clamp(-most, most))
            }
        }
    }
}

/// One joint of a chain. The last is the tip, which is not turned.
#[derive(Clone, Copy, Debug)]
pub struct Bone {
    /// Where it is, along the axes of the bone before.
    pub offset: Vec3,
    pub rotation: Quat,
    /// With the rotation that it is measured from.
    pub limit: Option<(BoneLimit, Quat)>,
}

impl Bone {
    fn hinge(&self) -> Option<Vec3> {
        let Some((BoneLimit::Hinge { axis, .. }, _)) = self.limit else { return None };
        Some(axis.normalize())
    }

    /// Turns it along its own axes, as far as its limit allows.
    fn turn(&mut self, turn: Quat) {
        let rotation = (self.rotation * turn).normalize();
        self.rotation = self.limit.map_or(rotation, |(limit, rest)| rest * limit.hold(rest.conjugate() * rotation));
    }

    /// Turns it so that one of its own vectors points as near as it can along another.
    fn aim(&mut self, from: Vec3, to: Vec3) {
        let about = |axis| Quat::from_axis_angle(axis, angle_about(axis, from, to));
        self.turn(self.hinge().map_or_else(|| arc(from, to), about));
    }

    fn outwards(&self, point: Vec3) -> Vec3 {
        self.offset + self.rotation * point
    }

    fn inwards(&self, point: Vec3) -> Vec3 {
        self.rotation.conjugate() * (point - self.offset)
    }
}

/// The tip, in the space that the first of these bones is in.
fn tip_of(bones: &[Bone]) -> Vec3 {
    bones.iter().rev().fold(Vec3::ZERO, |point, bone| bone.outwards(point))
}

/// Brings the tip to `target` by the law of cosines, with the middle joint on the side of `pole`.
pub fn reach_with_two(bones: &mut [Bone; 3], target: Vec3, pole: Option<Vec3>) {
    let [upper, lower, tip] = bones;
    [&mut *upper, &mut *lower].into_iter().for_each(|bone| bone.turn(Quat::IDENTITY));
    let (back, ahead) = (lower.inwards(Vec3::ZERO), tip.offset);
    let in_its_bend = || back.cross(ahead).try_normalize().or_else(|| back.any_orthogonal_vector().try_normalize());
    if let Some(axis) = lower.hinge().or_else(in_its_bend) {
        let [flat_back, flat_ahead] = [back, ahead].map(|side| side.reject_from_normalized(axis));
        let reach = target.distance_squared(upper.offset) - (back - ahead).project_onto(axis).length_squared();
        let sides = flat_back.length_squared() + flat_ahead.length_squared();
        let cosine = (sides - reach) / (2.0 * flat_back.length() * flat_ahead.length()).max(f32::MIN_POSITIVE);
        let (wanted, present) = (libm::acosf(cosine.clamp(-1.0, 1.0)), angle_about(axis, back, ahead));
        // It keeps the way that it is bent, unless its limit suits the other better.
        let [kept, flipped] = [present, -present].map(|side| {
            let mut bent = *lower;
            bent.turn(Quat::from_axis_angle(axis, wanted.copysign(side) - present));
            (bent, (bent.outwards(ahead).length() - target.distance(upper.offset)).abs())
        });
        *lower = if flipped.1 + TOLERANCE * sides.sqrt() < kept.1 { flipped.0 } else { kept.0 };
    }
    let end = lower.outwards(tip.offset);
    upper.aim(end, upper.inwards(target));
    if let Some((pole, axis)) = pole.zip(end.try_normalize()).filter(|_| upper.hinge().is_none()) {
        upper.turn(Quat::from_axis_angle(axis, angle_about(axis, lower.offset, upper.inwards(pole))));
    }
    if upper.limit.is_some() {
        descend(bones, target);
    }
}

/// Brings the tip as near to `target` as turning each bone in turn can.
pub fn reach_with_chain(bones: &mut [Bone], target: Vec3) {
    bones.iter_mut().for_each(|bone| bone.turn(Quat::IDENTITY));
    if let [first, rest @ ..] = bones {
        // A straight chain that points at the target, or away from it, would find no turn that helps.
        let (end, wanted) = (tip_of(rest), first.inwards(target));
        if end.cross(wanted).length() < 1e-3 * end.length_squared()
            && wanted.length() < end.length() * (1.0 - TOLERANCE)
        {
            for bone in rest.iter_mut().rev().skip(1) {
                let towards_room = |angles: [f32; 2]| 0.1_f32.copysign(angles[0] + angles[1]);
                bone.turn(match bone.limit {
                    Some((BoneLimit::Hinge { axis, angles }, _)) => {
                        Quat::from_axis_angle(axis.normalize(), towards_room(angles))
                    }
                    _ => Quat::from_axis_angle(end.normalize().any_orthonormal_vector(), 0.1),
                });
            }
        }
    }
    descend(bones, target);
}

/// Cyclic coordinate descent, from the tip to the root in each pass.
fn descend(bones: &mut [Bone], target: Vec3) {
    let length: f32 = bones.iter().skip(1).map(|bone| bone.offset.length()).sum();
    for _ in 0..MOST_PASSES {
        if tip_of(bones).distance(target) <= TOLERANCE * length {
            return;
        }
        let (mut end, mut wanted) = (Vec3::ZERO, bones.iter().fold(target, |point, bone| bone.inwards(point)));
        for bone in bones.iter_mut().rev() {
            let outer = bone.outwards(wanted);
            if end != Vec3::ZERO {
                bone.aim(end, wanted);
            }
            (end, wanted) = (bone.outwards(end), outer);
        }
    }
}
