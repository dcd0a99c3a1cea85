//! How stiff an island's constraints are. They are sized to its masses and forces, so that nothing need be tuned.

use glam::DVec3;

use crate::body::rotated;
use crate::constraint::{Bounds, ConstraintModel};
use crate::spatial::Mat6;
use crate::stage::Stage;
use crate::tree::refill;
use crate::{Island, Vec6};

/// The angular frequency at which the whole island would ring on one contact. Its weight sinks it by 2.5 microns.
const FREQUENCY: f64 = 2000.0;
/// The time in which a contact or a loop takes up a small error.
const RELAXATION: f64 = 0.02;
/// The most metres by which a contact or a loop gives as a spring. More is removed without adding speed.
pub(crate) const GIVE: f64 = 2e-4;
/// The greatest acceleration, in metres a second squared, that a motor's force is sized for.
pub(crate) const STALL_ACCELERATION: f64 = 500.0;
/// The greatest ratio of two masses in an island.
const MASS_RATIO: f64 = 1e9;
/// An effort from this up stands for one with no limit.
pub(crate) const UNLIMITED: f64 = 1e30;

#[derive(Default)]
pub(crate) struct Scale {
    /// The island's mass, or more if it has forces that are out of proportion to that.
    pub(crate) mass: f64,
    /// The radius of a sphere round its dynamic bodies.
    pub(crate) radius: f64,
    /// By joint, how far from its anchor it moves mass.
    levers: Vec<f64>,
    /// By body, the inertia of all that hangs from it and the force on that.
    subtrees: Vec<(Mat6, Vec6)>,
}

/// What a constraint's stiffness is measured against.
#[derive(Clone, Copy)]
pub(crate) struct Reference {
    pub(crate) inertia: f64,
    /// [`GIVE`], as a distance or an angle.
    pub(crate) give: f64,
}

impl Reference {
    #[must_use]
    pub(crate) fn times(self, factor: f64) -> Self {
        Self { inertia: self.inertia * factor, ..self }
    }

    /// The stiffness of a constraint that is all but rigid.
    pub(crate) fn stiffness(self, stage: Stage) -> f64 {
        self.inertia
            * match stage {
                Stage::Motion { time, .. } => FREQUENCY * FREQUENCY * (time + RELAXATION) * stage.kick(),
                Stage::Impact | Stage::Recovery => 1e4,
                Stage::Placement { .. } => 1e7,
            }
    }

    /// Holds a coordinate at zero, which is now at `error`.
    pub(crate) fn locking(self, stage: Stage, error: f64) -> ConstraintModel {
        let elastic = error.clamp(-self.give, self.give);
        let law = ConstraintModel::still(self.stiffness(stage));
        match stage {
            Stage::Motion { .. } => {
                law.remembering(DVec3::X * -elastic * self.inertia * FREQUENCY * FREQUENCY * stage.kick(), Bounds::NONE)
            }
            Stage::Impact => law,
            Stage::Recovery if error == elastic => law,
            Stage::Recovery => ConstraintModel { target: DVec3::X * (elastic / 2.0 - error), ..law },
            Stage::Placement { .. } => ConstraintModel { target: DVec3::X * -error, ..law },
        }
    }

    /// Keeps a gap from closing. `force` is what it last took. There is none if the gap cannot matter in this stage.
    pub(crate) fn separating(self, stage: Stage, gap: f64, force: f64) -> Option<ConstraintModel> {
        let law = self.locking(stage, gap.min(0.0));
        let target = match stage {
            _ if gap <= 0.0 => law.target.x,
            Stage::Motion { time, .. } if time > 0.0 => -gap / time,
            Stage::Recovery | Stage::Placement { .. } => -gap,
            _ if force > 0.0 || gap <= self.touching() => 0.0,
            _ => return None,
        };
        Some(ConstraintModel {
            target: DVec3::X * target,
            bounds: Bounds::PUSHING,
            guess: DVec3::X * force * stage.kick(),
            ..law
        })
    }

    /// The gap within which two things touch.
    pub(crate) fn touching(self) -> f64 {
        self.give / 20.0
    }
}

impl Island {
    /// For a constraint on a distance.
    pub(crate) fn linear_reference(&self) -> Reference {
        Reference { inertia: self.scale.mass, give: GIVE * self.settings.metre }
    }

    /// For a constraint on an angle, whose loads act at `lever`.
    pub(crate) fn angular_reference(&self, lever: f64) -> Reference {
        Reference { inertia: self.scale.mass * lever * lever, give: GIVE * (self.settings.metre / lever).min(10.0) }
    }

    /// For a constraint on a joint's position.
    pub(crate) fn joint_reference(&self, joint: usize) -> Reference {
        let reference = match self.joints[joint].kind.turns() {
            true => self.angular_reference(self.scale.levers[joint]),
            false => self.linear_reference(),
        };
        Reference { inertia: reference.inertia + self.joints[joint].armature, ..reference }
    }

    /// The effort at which a motor stalls, however much it is allowed. More would crush through contacts and loops.
    pub(crate) fn stall_effort(&self, joint: usize) -> f64 {
        self.scale.mass * STALL_ACCELERATION * self.settings.metre * self.effort_lever(joint)
    }

    fn effort_lever(&self, joint: usize) -> f64 {
        if self.joints[joint].kind.turns() { self.scale.levers[joint] } else { 1.0 }
    }

    /// Makes a body heavier, with the forces on it, if beside the heaviest it would be lost in rounding.
    pub(crate) fn limit_mass_ratios(&mut self) {
        let least = self.bodies.iter().map(|body| body.mass).fold(0.0, f64::max) / MASS_RATIO;
        for body in self.bodies.iter_mut().filter(|body| body.is_dynamic() && body.mass < least) {
            let factor = least / body.mass;
            (body.mass, body.inertia, body.force) = (least, body.inertia * factor, body.force * factor);
        }
    }

    /// Works out the scale, and the inertia and the holding effort of each joint.
    pub(crate) fn measure_scale(&mut self) {
        let dynamic = || self.forest.order.iter().map(|&body| &self.bodies[body]);
        let mass: f64 = dynamic().map(|body| body.mass).sum();
        let middle = dynamic().map(|body| body.pose.position * body.mass).sum::<DVec3>() / mass;
        let radius = dynamic().map(|body| body.pose.position.distance(middle) + body.reach).fold(0.0, f64::max);
        let forces: f64 = dynamic()
            .map(|body| {
                let centripetal = body.velocity.linear().cross(body.velocity.angular()).length() * body.mass;
                centripetal + body.force.speed_within(body.reach.recip())
            })
            .sum();
        self.scale.radius = radius;
        self.sum_subtree_masses();

        let stall = STALL_ACCELERATION * self.settings.metre;
        let efforts = self.joints.iter().enumerate().map(|(index, joint)| {
            let most = joint.motor.map_or(0.0, |motor| motor.max_effort);
            let spring = joint.spring.map_or(0.0, |spring| spring.stiffness * (joint.state.position - spring.rest));
            (joint.effort.abs() + spring.abs() + if most < UNLIMITED { most } else { 0.0 }) / self.effort_lever(index)
        });
        self.scale.mass = (efforts.fold(10.0 * forces, f64::max) / stall).clamp(mass, 1e5 * mass);
    }

    fn sum_subtree_masses(&mut self) {
        let Scale { levers, subtrees, .. } = &mut self.scale;
        refill(subtrees, self.bodies.len(), Default::default());
        for &index in self.forest.order.iter().rev() {
            let body = &self.bodies[index];
            subtrees[index].0 += &Mat6::inertia(body.mass, rotated(body.inertia, body.pose.rotation));
            subtrees[index].1 += body.force;
            if let Some(parent) = self.forest.links[index].parent {
                let (shift, (inertia, force)) =
                    (body.pose.position - self.bodies[parent].pose.position, subtrees[index]);
                subtrees[parent].0 += &inertia.inertia_from(shift);
                subtrees[parent].1 += force.force_from(shift);
            }
        }
        levers.clear();
        for (joint, link) in self.joints.iter_mut().zip(&self.forest.link_of) {
            let [base, body] = joint.bodies;
            let moved = link.unwrap_or(if self.bodies[body].is_dynamic() { body } else { base });
            let (frames, (inertia, force)) = (joint.frames_on(&self.bodies), &subtrees[moved]);
            let arm = self.bodies[moved].pose.position - frames.anchor();
            let motion = frames.gradient(joint.kind).velocity_at(arm) * if moved == body { 1.0 } else { -1.0 };
            let own = inertia.transposed_times(motion).dot(motion);
            (joint.inertia, joint.holding_effort) = (own + joint.armature, -force.dot(motion));
            let gyration = if joint.kind.turns() { (own / inertia.0[0].0[0]).sqrt() } else { 0.0 };
            levers.push(gyration.max(arm.length() + self.bodies[moved].reach));
        }
    }
}
