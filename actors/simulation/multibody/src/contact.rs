//! Contacts, and the constraints that they put on a solve.

use glam::DVec3;

use crate::constraint::{Bounds, ConstraintModel, ContactPart, Source};
use crate::stage::Stage;
use crate::{Body, Island, Vec6};

/// Friction resists slip as this many times the mass that its contact moves, or bears under Earth's gravity, would.
const GRIP: f64 = 10.0;

/// What two touching shapes are like together.
#[derive(Clone, Copy, Debug, Default)]
pub struct Surface {
    pub friction: f64,
    pub restitution: f64,
    /// The torque against rolling for each unit of pressing force.
    pub rolling_friction: f64,
    /// The same against spinning on the spot.
    pub spinning_friction: f64,
    /// The velocity of the second body, less the first's, at which they do not slip. A conveyor has one.
    pub velocity: DVec3,
    /// The thickness of the thinner shape, over which the normal may change.
    pub size: f64,
}

/// A point at which two bodies touch, or soon may.
#[derive(Clone, Copy, Debug, Default)]
pub struct Contact {
    pub bodies: [usize; 2],
    pub point: DVec3,
    /// The direction in which the second body is pushed.
    pub normal: DVec3,
    /// It is negative where they overlap.
    pub gap: f64,
    pub surface: Surface,
    /// The latest force on the second body, and the torque against its rolling and spinning. A solve starts from them.
    pub force: Vec6,
    /// The impulse along the normal since it was found.
    pub impulse: f64,
    /// Whether it is left out of a solve, because it is about to bounce.
    pub is_bouncing: bool,
}

impl Contact {
    pub(crate) fn pressure(&self) -> f64 {
        self.force.linear().dot(self.normal).max(0.0)
    }

    /// The second body's velocity here, less the first's.
    pub fn relative_velocity(&self, bodies: &[Body]) -> DVec3 {
        bodies[self.bodies[1]].velocity_at(self.point) - bodies[self.bodies[0]].velocity_at(self.point)
    }

    /// The angular velocity that its bodies share, as a turntable and what rides on it do. It is the lesser of theirs.
    fn shared_spin(&self, bodies: &[Body]) -> DVec3 {
        let [first, second] = self.bodies.map(|body| bodies[body].velocity.angular());
        if first.length_squared() < second.length_squared() { first } else { second }
    }

    /// Two directions across the normal. In a plane, only the first is in it.
    fn tangents(&self, is_planar: bool) -> [DVec3; 2] {
        if is_planar { [DVec3::Z.cross(self.normal), DVec3::Z] } else { self.normal.any_orthonormal_pair().into() }
    }
}

/// Finds the contacts of an island.
pub trait Detector {
    /// Replaces the contacts with those that the bodies have where they now are, or may have within `time`. The ones that it
    /// is given are its last, with their forces and impulses.
    fn detect(&mut self, bodies: &[Body], time: f64, contacts: &mut Vec<Contact>);
}

impl Island {
    pub(crate) fn constrain_contacts(&mut self, stage: Stage) {
        // The stiffness of an impact sets how much energy a bounce loses.
        let reference = self.linear_reference().times(if stage == Stage::Impact { 100.0 } else { 1.0 });
        let speeds = self.contacts.iter().map(|contact| contact.relative_velocity(&self.bodies).length_squared());
        self.work.contact_speed = speeds.fold(0.0, f64::max).sqrt();
        for index in 0..self.contacts.len() {
            let contact = self.contacts[index];
            let Contact { bodies, point, normal, gap, .. } = contact;
            let law = reference.separating(stage, gap, contact.pressure());
            let Some(law) = law.filter(|_| !contact.is_bouncing) else { continue };
            let first = self.constraints.all.len();
            self.constrain_pair(
                Source::Contact(index, ContactPart::Normal),
                bodies,
                point,
                &[Vec6::from_linear(normal)],
                law,
            );
            if stage.is_dynamic() && self.constraints.all.len() > first {
                self.constrain_friction(index, first, stage);
            }
        }
    }

    fn constrain_friction(&mut self, index: usize, normal: usize, stage: Stage) {
        let (contact, is_planar) = (self.contacts[index], self.settings.is_planar);
        let (surface, stiffness) = (contact.surface, self.linear_reference().stiffness(stage));
        // Friction remembers its force, so it need not be stiff to hold. Stiffer friction takes many times the iterations.
        let borne = contact.pressure() / (10.0 * self.settings.metre);
        let stiffness = if stage == Stage::Impact {
            stiffness
        } else {
            stiffness.min(GRIP * self.constraints.all[normal].mass.max(borne))
        };
        // Friction must hold in the middle of the substep, or a rider would creep outwards on a turntable.
        let (spin, [first, second]) =
            (contact.shared_spin(&self.bodies), contact.bodies.map(|body| self.bodies[body].velocity));
        let turned = |vector: DVec3| vector + spin.cross(vector) * stage.kick();
        let swerve = spin.cross(turned(second.linear() - first.linear())) * (stage.time() / 2.0);
        let (target, force) = (
            Vec6::from_linear(surface.velocity + swerve),
            Vec6::new(turned(contact.force.linear()), contact.force.angular()),
        );
        for (part, coefficient) in [
            (ContactPart::Sliding, surface.friction),
            (ContactPart::Spinning, if is_planar { 0.0 } else { surface.spinning_friction }),
            (ContactPart::Rolling, surface.rolling_friction),
        ] {
            if coefficient == 0.0 {
                continue;
            }
            let (rows, count) = friction_rows(&contact, part, is_planar);
            let along =
                |value: Vec6| DVec3::new(rows[0].dot(value), if count > 1 { rows[1].dot(value) } else { 0.0 }, 0.0);
            let bounds = Bounds::Friction { coefficient, normal };
            let lever = if part == ContactPart::Sliding { 1.0 } else { surface.size };
            let law =
                ConstraintModel::still(stiffness * lever * lever).remembering(along(force) * stage.kick(), bounds);
            let law = ConstraintModel { target: along(target), ..law };
            self.constrain_pair(Source::Contact(index, part), contact.bodies, contact.point, &rows[..count], law);
        }
    }

    pub(crate) fn gather_contact_impulses(&mut self, stage: Stage) {
        let kick = stage.kick();
        if kick > 0.0 {
            self.contacts.iter_mut().for_each(|contact| contact.force = Vec6::ZERO);
        }
        for constraint in &self.constraints.all {
            let Source::Contact(index, part) = constraint.source else { continue };
            let (contact, impulse) = (&mut self.contacts[index], constraint.bounded(constraint.impulse));
            let impulse = if part == ContactPart::Normal {
                contact.impulse += impulse.x;
                Vec6::from_linear(contact.normal * impulse.x)
            } else {
                let (rows, _) = friction_rows(contact, part, self.settings.is_planar);
                rows[0] * impulse.x + rows[1] * impulse.y
            };
            if kick > 0.0 {
                contact.force += impulse * kick.recip();
            }
        }
    }
}

/// The rows of one kind of friction, and how many there are.
fn friction_rows(contact: &Contact, part: ContactPart, is_planar: bool) -> ([Vec6; 2], usize) {
    let [along, across] = contact.tangents(is_planar);
    let count = if is_planar { 1 } else { 2 };
    match part {
        ContactPart::Rolling => ([across, along].map(Vec6::from_angular), count),
        ContactPart::Spinning => ([Vec6::from_angular(contact.normal), Vec6::ZERO], 1),
        _ => ([along, across].map(Vec6::from_linear), count),
    }
}
