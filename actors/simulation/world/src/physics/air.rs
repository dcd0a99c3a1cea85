//! The force of air on bodies, soft bodies and particles, by their sizes and shapes.

use std::f32::consts::{FRAC_PI_4, PI};

use fourfold_core::NodeId;
use fourfold_graph::SceneGraph;
use fourfold_solver::{BodyState, Particle, Shape, SoftShape};
use glam::Vec3;
use rustc_hash::FxHashMap;

use super::field::{FieldKind, drag, noise};
use super::forces::Placed;
use super::{Physics, rigid};

// The usual drag coefficients.
const SPHERE: f32 = 0.47;
const CUBE: f32 = 1.05;
const CYLINDER: f32 = 0.8;
/// A cloth streams along the wind, so it has much less drag than a plate of its area.
const CLOTH: f32 = 0.25;
/// The drag area of a particle, for each square of its size.
pub(super) const PARTICLE: f32 = SPHERE * FRAC_PI_4;

/// The eddies that make a soft body flutter: their share of the air's speed, their width in metres, and their rate.
const EDDIES: [f32; 3] = [0.45, 0.6, 4.0];
/// The share of its weight that wakes a body.
const WAKING: f32 = 0.05;

/// The area that a shape shows to air that passes along a unit vector in its own axes, times its drag coefficient.
fn drag_area(shape: &Shape, scale: Vec3, along: Vec3) -> f32 {
    let (upright, across) = (along.y.abs(), along.with_y(0.0).length());
    let of_box = |size: Vec3| along.abs().dot(Vec3::new(size.y * size.z, size.z * size.x, size.x * size.y));
    let girth = scale.x.max(scale.z);
    match shape {
        Shape::Cuboid { size } => CUBE * of_box(size * scale),
        Shape::Sphere { radius } => SPHERE * PI * (radius * scale.max_element()) * (radius * scale.max_element()),
        Shape::Capsule { radius, length } => {
            radius * girth * (SPHERE * PI * radius * girth + CYLINDER * 2.0 * length * scale.y * across)
        }
        Shape::Cylinder { radius, height } => {
            CYLINDER * radius * girth * (PI * radius * girth * upright + 2.0 * height * scale.y * across)
        }
        Shape::Cone { radius, height } => {
            CYLINDER * radius * girth * (PI * radius * girth * upright).max(height * scale.y * across)
        }
        Shape::Compound { parts } => (parts.iter())
            .map(|part| (part, part.scaled_pose(scale)))
            .map(|(part, (pose, scale))| drag_area(&part.shape, scale.abs(), pose.rotation.conjugate() * along))
            .sum(),
        // Any other is taken to fill most of its box.
        _ => CYLINDER * of_box(shape.size() * scale),
    }
}

fn soft_drag_area(shape: &SoftShape, scale: Vec3) -> f32 {
    let mean_of_box = |size: Vec3| (size.x * size.y + size.y * size.z + size.z * size.x) / 2.0;
    let length = scale.max_element();
    match shape {
        SoftShape::Rope { from, to, radius } => CYLINDER * 2.0 * radius * length * ((to - from) * scale).length(),
        SoftShape::Cloth { size } => CLOTH * size.x * scale.x * size.y * scale.y,
        SoftShape::Cuboid { size } => CUBE * mean_of_box(size * scale),
        SoftShape::Sphere { radius } => SPHERE * PI * radius * length * radius * length,
        SoftShape::Mesh { mesh } => {
            let (share, size) =
                (if mesh.is_closed() { SPHERE } else { 2.0 * CLOTH }, Shape::triangle_mesh(mesh).size());
            share * mean_of_box(size * scale)
        }
        _ => 0.0,
    }
}

/// A field of air, with its velocity in the space of its physics world.
pub(super) struct Air<'a> {
    placed: &'a Placed,
    velocity: Vec3,
    density: f32,
}

impl<'a> Air<'a> {
    pub(super) fn of(placed: &'a Placed) -> Option<Self> {
        let FieldKind::Air { velocity, density } = placed.field.kind else { return None };
        Some(Self { placed, velocity: placed.pose.rotation * velocity, density })
    }

    pub(super) fn is_moving(&self) -> bool {
        self.velocity != Vec3::ZERO
    }

    fn force(&self, passing: Vec3, at: Vec3, area: f32, mass: f32, delta: f32) -> Vec3 {
        let strength = self.placed.field.strength_at(self.placed.local(at).length());
        drag(passing, [0.0, self.density * area / 2.0], mass, delta) * strength
    }

    /// Gives each of some bodies its force, or none if it sleeps on.
    pub(super) fn push_bodies(
        &self,
        graph: &SceneGraph,
        physics: &Physics,
        bodies: &[(NodeId, BodyState)],
        mut push: impl FnMut(NodeId, bool, Vec3),
    ) {
        let mut areas: FxHashMap<NodeId, (&BodyState, f32)> =
            bodies.iter().map(|(node, it)| (*node, (it, 0.0))).collect();
        let is_pushed = |body: Option<(NodeId, _)>| body.is_some_and(|it| areas.contains_key(&it.0));
        let mut colliders: Vec<_> =
            physics.links.colliders.iter().filter(|(_, link)| !link.collider.sensor && is_pushed(link.body)).collect();
        // A sum rounds by its order, and that of the map depends on its history.
        colliders.sort_unstable_by_key(|(node, _)| **node);
        for (_, link) in colliders {
            if let Some((state, area)) = link.body.and_then(|(body, _)| areas.get_mut(&body)) {
                let turn = (state.pose.rotation * link.pose.rotation).conjugate();
                let along = turn * (self.velocity - state.velocity).normalize_or_zero();
                let scale = link.scale.abs();
                *area += match self.placed.flat {
                    // A 2D body is one unit deep.
                    true => {
                        CYLINDER * (link.collider.shape.size() * scale).truncate().dot(along.truncate().perp().abs())
                    }
                    false => drag_area(&link.collider.shape, scale, along),
                };
            }
        }
        for (node, state) in bodies {
            let at = state.center_of_mass;
            let force = self.force(self.velocity - state.velocity, at, areas[node].1, state.mass, graph.time.delta());
            let weight = || physics.gravity_at(graph, self.placed.space, at, 1.0).length() * state.mass;
            if !state.sleeping || force.length() > WAKING * weight() {
                push(*node, state.sleeping, force);
            }
        }
    }

    /// Gives the force on the whole of a soft body, were all of it as one particle is.
    pub(super) fn on_soft(
        &self,
        graph: &SceneGraph,
        physics: &Physics,
        node: NodeId,
        mass: f32,
    ) -> impl Fn(Particle) -> Vec3 {
        let scale = rigid::scale(&graph.nodes, node.slot(), self.placed.space);
        let (area, time) = (soft_drag_area(&physics.links.softs[&node].soft.shape, scale), graph.time);
        let ([share, width, rate], metre) = (EDDIES, physics.spaces[&self.placed.space].settings.metre());
        move |Particle { position, velocity, .. }| {
            let eddy =
                noise(position / (width * metre), time.elapsed() * f64::from(rate)) * share * self.velocity.length();
            self.force(self.velocity + eddy - velocity, position, area, mass, time.delta())
        }
    }
}
