//! The forces that a physics world feels when its node is a moving frame.

use fourfold_core::NodeId;
use fourfold_graph::SceneGraph;
use fourfold_solver::{Dimension, Particle, Push};
use glam::{Mat3, Vec3};

use super::dynamic_bodies::DynamicBodies;
use super::inertia::Inertia;
use super::{Physics, SpaceId};

impl Physics {
    /// The acceleration of what rests at a point of a physics world, and falls by this multiple of its gravity.
    pub(crate) fn gravity_at(&self, graph: &SceneGraph, space: SpaceId, point: Vec3, scale: f32) -> Vec3 {
        let gravity = self.spaces[&space].settings.gravity * scale;
        space
            .and_then(|node| graph.stores.component::<Inertia>(node.slot()))
            .map_or(gravity, |frame| frame.gravity_at(point, gravity))
    }

    /// Which way is up for a character, and its acceleration when nothing holds it. A tilt or a steady spin changes
    /// which way is up, and a lurch does not.
    pub(super) fn up_and_gravity(&self, graph: &SceneGraph, space: SpaceId, point: Vec3, scale: f32) -> (Vec3, Vec3) {
        let settings = &self.spaces[&space].settings;
        let frame = space.and_then(|node| graph.stores.component::<Inertia>(node.slot()));
        let steady = frame.map_or(settings.gravity, |frame| frame.steady_gravity_at(point, settings.gravity));
        let flat = |vector: Vec3| if settings.dimension == Dimension::Two { vector.with_z(0.0) } else { vector };
        ((-flat(steady)).normalize_or(Vec3::Y), flat(self.gravity_at(graph, space, point, scale)))
    }

    /// The Coriolis acceleration of what moves freely in a physics world, if that is a turning frame.
    pub(super) fn deflection_in(&self, graph: &SceneGraph, space: SpaceId, velocity: Vec3) -> Vec3 {
        let frame = space.and_then(|node| graph.stores.component::<Inertia>(node.slot()));
        let deflection = frame.map_or(Vec3::ZERO, |frame| frame.deflection(velocity, graph.time.delta()));
        if self.spaces[&space].settings.dimension == Dimension::Two { deflection.with_z(0.0) } else { deflection }
    }

    pub(super) fn apply_inertia(&mut self, graph: &mut SceneGraph, bodies: &DynamicBodies) {
        for index in 0.. {
            let Some((node, inertia)) = graph.stores.nth_mut::<Inertia>(index) else { break };
            if let Some(space) = self.spaces.get(&Some(node)).filter(|_| graph.nodes.is_active(node.slot())) {
                let wakes = inertia.notice(&space.settings);
                let inertia = *inertia;
                bodies.visit(Some(node), None, &mut |body| self.carry_body(graph, body, &inertia, wakes));
                self.carry_softs(graph, Some(node), &inertia, wakes);
            }
        }
    }

    /// What a frame adds to the gravity that the solver applies by itself, sampled a share `lead` of the way through the
    /// step.
    fn added(
        &self,
        graph: &SceneGraph,
        space: SpaceId,
        inertia: &Inertia,
        at: Particle,
        [gravity_scale, lead]: [f32; 2],
    ) -> Vec3 {
        let (gravity, delta) = (self.spaces[&space].settings.gravity * gravity_scale, graph.time.delta());
        let point = at.position + at.velocity * delta * lead;
        inertia.gravity_at(point, gravity) - gravity + inertia.deflection(at.velocity, delta)
    }

    fn carry_body(&mut self, graph: &SceneGraph, node: NodeId, inertia: &Inertia, wakes: bool) {
        let Some(body) = self.body(node).filter(|body| wakes || !body.sleeping) else { return };
        let (link, turn) = (&self.links.bodies[&node], Mat3::from_quat(body.pose.rotation));
        let own = self.spaces[&link.space].solver().inertia(node).unwrap_or(Mat3::ZERO);
        let at = Particle { position: body.center_of_mass, velocity: body.velocity };
        let force = self.added(graph, link.space, inertia, at, [link.body.gravity_scale, body.force_lead]) * body.mass;
        let torque = inertia.torque(turn * own * turn.transpose(), body.angular_velocity);
        if body.sleeping {
            self.push(node, Push::Wake);
        }
        if (force, torque) != Default::default() && force.is_finite() && torque.is_finite() {
            self.push(node, Push::Nudge { force, torque });
        }
    }

    fn carry_softs(&mut self, graph: &mut SceneGraph, space: SpaceId, inertia: &Inertia, wakes: bool) {
        let softs: Vec<NodeId> =
            self.links.softs.iter().filter(|(_, link)| link.space == space).map(|(&node, _)| node).collect();
        for node in softs.into_iter().filter(|node| graph.nodes.is_active(node.slot())) {
            let (solver, lead) = (self.spaces[&space].solver(), self.spaces[&space].settings.force_lead());
            if wakes || !solver.is_soft_asleep(node) {
                let kick = |particle| self.added(graph, space, inertia, particle, [1.0, lead]) * graph.time.delta();
                let kicks: Vec<_> = solver.particles(node).into_iter().map(kick).collect();
                self.tell(space, move |solver| solver.kick_soft(node, &kicks, wakes));
            }
        }
    }
}
