//! A body's mass, from its colliders and from what it gives for itself. Box2D's shapes have no density.
//!
//! An edit only marks the body, and the sum is taken when it is next needed. Adding many colliders then costs no more than
//! they are many.

use box2d_rust as b2;
use fourfold::glam::{DVec2, Vec2, Vec3};
use fourfold::{Axes, BodyKind, NodeId};
use serde::{Deserialize, Serialize};

use crate::bodies::{BodyEntry, Velocity};
use crate::convex::Convex;
use crate::frame::{from_b2, to_b2};
use crate::solver::Box2d;

/// The range of masses in kilograms, and that of radii of gyration in metres, within which Box2D's products stay finite.
const MASSES: [f64; 2] = [1e-12, 1e15];
const GYRATIONS: [f64; 2] = [1e-6, 1e7];

#[derive(Clone, Copy, Serialize, Deserialize)]
pub(crate) struct Mass {
    pub(crate) mass: f32,
    /// On the body.
    pub(crate) center: Vec2,
    /// About the centre.
    pub(crate) inertia: f32,
}

impl Box2d {
    /// Each piece of a body that is not a sensor's, with its density in square metres.
    fn solids(&self, entry: &BodyEntry) -> impl Iterator<Item = (Convex, f64)> + Clone {
        let colliders = entry.colliders.iter().map(|node| &self.state.colliders[node]).filter(|it| !it.is_sensor);
        colliders
            .flat_map(|it| it.shapes.iter().map(|&shape| (Convex::of(&self.world.shapes[shape as usize]), it.density)))
    }

    pub(crate) fn mass_of(&self, entry: &BodyEntry) -> Mass {
        if let Some(mass) = entry.mass {
            return mass;
        }
        let (scale, kilogram, body) = (self.scale(), f64::from(self.state.settings.kilogram()), &entry.body);
        let parts = self.solids(entry).map(|(convex, density)| {
            let part = convex.mass();
            (
                f64::from(part.mass) * density,
                from_b2(part.center).as_dvec2(),
                f64::from(part.rotational_inertia) * density,
            )
        });
        let mut sum: f64 = parts.clone().map(|part| part.0).sum();
        let mut middle = parts.clone().map(|part| part.1 * part.0).sum::<DVec2>() / sum;
        let mut spread =
            parts.map(|(mass, center, own)| own + mass * center.distance_squared(middle)).sum::<f64>() / sum;
        if !(sum > MASSES[0] * kilogram && spread.is_finite()) {
            (sum, middle, spread) = (kilogram, DVec2::ZERO, 0.1);
        }
        let mass = body.mass.map_or(sum, f64::from).clamp(MASSES[0] * kilogram, MASSES[1] * kilogram);
        let center = body.center_of_mass.map_or(middle, |center| scale.point_in(center).map(|it| it.clamp(-1e6, 1e6)));
        let spread = body.inertia.map_or(spread, |inertia| f64::from(scale.moment_in(inertia.z_axis.z)) / mass);
        let inertia = mass * spread.clamp(GYRATIONS[0] * GYRATIONS[0], GYRATIONS[1] * GYRATIONS[1]);
        Mass { mass: mass as f32, center: center.as_vec2(), inertia: inertia.clamp(1e-30, 1e30) as f32 }
    }

    /// Marks a body whose colliders or settings have changed, and wakes it.
    pub(crate) fn mark_mass(&mut self, node: NodeId) {
        let Some(entry) = self.state.bodies.get_mut(&node) else { return };
        let index = entry.index;
        entry.mass = None;
        self.state.unweighed.insert(node);
        self.wake(index);
    }

    pub(crate) fn weigh_all(&mut self) {
        while let Some(&node) = self.state.unweighed.first() {
            self.weigh(node);
        }
    }

    /// Gives Box2D a body's mass and its threshold for sleep, if it is marked.
    pub(crate) fn weigh(&mut self, node: NodeId) {
        if !self.state.unweighed.remove(&node) {
            return;
        }
        let entry = &self.state.bodies[&node];
        let (mass, index, body) = (self.mass_of(entry), entry.index, entry.body);
        let (id, velocity, is_dynamic) = (self.id(index), self.velocity(index), body.kind == BodyKind::Dynamic);
        let is_locked = is_dynamic && body.locked_rotation.contains(Axes::Z);
        self.state.bodies.entry(node).and_modify(|entry| entry.mass = Some(mass));
        // This finds the body's extents, which its sweeps need.
        b2::body::body_apply_mass_from_shapes(&mut self.world, id);
        let given = b2::collision::MassData {
            mass: if is_dynamic { mass.mass } else { 0.0 },
            center: to_b2(mass.center),
            rotational_inertia: if is_dynamic && !is_locked { mass.inertia } else { 0.0 },
        };
        b2::body::body_set_mass_data(&mut self.world, id, given);
        self.set_velocity(index, if is_locked { Velocity { angular: 0.0, ..velocity } } else { velocity });
        let sim = self.sim_mut(index);
        sim.max_extent += mass.center.length();
        // Box2D tests the speed of a body's farthest point, so it is given one that both of our limits allow.
        let (extent, sleep) = (sim.max_extent, self.state.settings.sleep.filter(|_| body.can_sleep));
        let threshold = sleep.map_or(0.0, |sleep| sleep.speed / self.scale().0 + sleep.angular_speed * extent);
        b2::body::body_set_sleep_threshold(&mut self.world, id, threshold);
        b2::body::body_enable_sleep(&mut self.world, id, sleep.is_some());
    }

    /// How much of a body's area is behind a line, and the middle of that part.
    pub(crate) fn area_behind(&self, node: NodeId, point: Vec3, normal: Vec3) -> (f32, Vec3) {
        let (Some(entry), scale) = (self.state.bodies.get(&node), self.scale()) else { return (0.0, point) };
        let (frame, normal) = (self.frame(entry.index), normal.truncate());
        // It is measured from the nearest point of the line.
        let origin =
            frame.position - normal.as_dvec2() * (frame.position - scale.point_in(point)).dot(normal.as_dvec2());
        let parts = self.solids(entry).map(|(convex, _)| convex.placed(frame.seen_from(origin)).area_behind(normal));
        let (area, moment) = parts.fold((0.0, Vec2::ZERO), |sum, part| (sum.0 + part.0, sum.1 + part.1));
        if area > 0.0 {
            (scale.moment_out(area), scale.point_out(origin + (moment / area).as_dvec2()))
        } else {
            (0.0, point)
        }
    }
}
