//! What fourfold's character controller needs to know of Box2D's world.

use b2::types::BodyType;
use box2d_rust as b2;
use fourfold::glam::{Vec2, Vec3};
use fourfold::solver::character::{self, CharacterHit, CharacterScene, Obstacle, ObstacleShape};
use fourfold::solver::{CharacterMove, MoveRequest, Push};
use fourfold::{BodyKind, NodeId, Ray};

use crate::bodies::{Velocity, is_in_range};
use crate::colliders::ColliderEntry;
use crate::convex::Convex;
use crate::frame::{Frame, Scale, turn_of};
use crate::queries::Probe;
use crate::solver::Box2d;

/// The world as one character meets it.
struct Scene<'a> {
    solver: &'a Box2d,
    scale: Scale,
    node: NodeId,
    own: &'a ColliderEntry,
    probe: Probe,
    request: &'a MoveRequest,
}

/// One of Box2D's shapes, measured from where the move begins.
struct Part<'a>(&'a Scene<'a>, Convex);

impl ObstacleShape for Part<'_> {
    fn gap(&self, position: Vec3, reach: f32) -> Option<(f32, Vec3, Vec3)> {
        let Self(Scene { scale, probe, .. }, convex) = self;
        let gap = probe.gap(convex, scale.vector_in(position)).filter(|gap| gap.distance * scale.0 <= reach)?;
        Some((gap.distance * scale.0, scale.vector_out(gap.point), gap.normal.extend(0.0)))
    }

    fn distance_to(&self, point: Vec3) -> f32 {
        self.1.distance_to(self.0.scale.vector_in(point)) * self.0.scale.0
    }
}

impl CharacterScene for Scene<'_> {
    fn metre(&self) -> f32 {
        self.scale.0
    }

    fn widths(&self) -> [f32; 2] {
        [self.own.size().min_element(), self.own.size().max_element()].map(|width| width * self.scale.0)
    }

    fn bounds(&self, position: Vec3) -> [Vec3; 2] {
        self.probe.bounds().map(|corner| self.scale.vector_out(corner) + position)
    }

    fn lowest(&self, position: Vec3, up: Vec3) -> f32 {
        let heights = self.probe.parts.iter().map(|part| part.support(-up.truncate()).dot(up.truncate()) - part.radius);
        heights.fold(f32::MAX, f32::min) * self.scale.0 + position.dot(up)
    }

    fn visit(&self, bounds: [Vec3; 2], visit: &mut dyn FnMut(&Obstacle<'_>)) {
        let Self { solver, own, probe, scale, .. } = self;
        for (collider, shape) in solver.shapes_in(probe.origin, bounds.map(|corner| scale.vector_in(corner))) {
            let other = &solver.state.colliders[&collider];
            if other.holder == own.holder
                || other.is_sensor
                || !own.may_touch(other)
                || other.traits.character == Some(self.node)
            {
                continue;
            }
            let (convex, kind) = (solver.convex_from(shape, probe.origin), solver.kind(other.holder));
            let is_chain = solver.world.shapes[shape as usize].shape_type() == b2::collision::ShapeType::ChainSegment;
            let side = other.traits.turned((solver.frame(other.holder) * other.frame).turn).side;
            visit(&Obstacle {
                collider,
                body: other.body.filter(|_| kind != BodyType::Static),
                is_dynamic: kind == BodyType::Dynamic,
                velocity: scale.vector_out(solver.velocity(other.holder).linear),
                side: side
                    .or(convex.edges().next().filter(|_| is_chain).map(|edge| edge.1))
                    .map(|side| side.extend(0.0)),
                shape: &Part(self, convex),
            });
        }
    }

    fn normal_along(&self, collider: NodeId, ray: Ray, reach: f32) -> Option<Vec3> {
        let (start, reach) = (self.scale.vector_in(ray.origin), reach / self.scale.0);
        let near = self
            .solver
            .shapes_in(self.probe.origin, [start - reach, start + reach])
            .into_iter()
            .filter(|it| it.0 == collider);
        let hits = near.filter_map(|(_, shape)| {
            self.solver.ray_on(shape, self.probe.origin + start.as_dvec2(), ray.direction.truncate(), reach)
        });
        hits.min_by(|a, b| a.0.total_cmp(&b.0)).filter(|hit| hit.0 > 0.0).map(|hit| hit.1.extend(0.0))
    }

    fn carried(&self, floor: CharacterHit, point: Vec3) -> (Vec3, Vec3) {
        let (solver, MoveRequest { delta, up, .. }) = (self.solver, *self.request);
        let held = &solver.state.colliders[&floor.collider];
        let belt = held.traits.turned((solver.frame(held.holder) * held.frame).turn).velocity;
        let belt = self.scale.vector_out(belt).reject_from_normalized(floor.normal) * delta;
        let Some((node, entry)) = floor.body.and_then(|body| solver.state.bodies.get_key_value(&body)) else {
            return (belt, Vec3::ZERO);
        };
        let now = solver.velocity(entry.index);
        let target = solver.state.targets.get(node).map(|&target| solver.velocity_towards(entry.index, target, delta));
        let Velocity { linear, angular } = match (entry.body.kind, target.filter(|it| *it != Velocity::default())) {
            (BodyKind::KinematicPosition, Some(velocity)) => velocity,
            // It makes up the last step's move. The floor has lifted or lowered it already.
            (BodyKind::KinematicPosition, None) if entry.is_late => {
                Velocity { linear: now.linear.reject_from_normalized(up.truncate()), ..now }
            }
            (BodyKind::KinematicVelocity, _) => now,
            // To follow one that only trembles would keep it awake.
            (BodyKind::Dynamic, _) if solver.state.slots[entry.index as usize].rest == 0.0 => now,
            _ => Velocity::default(),
        };
        let arm = (self.probe.origin - solver.center(entry.index)).as_vec2() + self.scale.vector_in(point);
        let swing = if angular == 0.0 { Vec2::ZERO } else { turn_of((angular * delta).into()).rotate(arm) - arm };
        (belt + self.scale.vector_out(linear * delta + swing), Vec3::Z * angular * delta)
    }
}

impl Box2d {
    pub(crate) fn walk(&mut self, node: NodeId, request: &MoveRequest) -> CharacterMove {
        self.weigh_all();
        self.state.have_characters_moved = true;
        let scale = self.scale();
        let is_near = is_in_range(scale.point_in(request.pose.position + request.translation));
        let Some(own) = self.state.colliders.get(&node).filter(|_| is_near) else { return CharacterMove::default() };
        let Frame { position: origin, turn } = scale.frame_in(request.pose);
        let parts = own.pieces.iter().map(|piece| piece.convex.placed(Frame { turn, ..Frame::IDENTITY })).collect();
        let scene = Scene { solver: self, scale, node, own, probe: Probe { origin, parts }, request };
        let (moved, hits) = character::slide(&scene, request);
        for (hit, body) in hits.into_iter().filter_map(|hit| Some((hit, hit.body?))) {
            let impulse = self.body_state(body).map_or(Vec3::ZERO, |state| hit.impulse_on(&state, request, &moved));
            if self.state.bodies[&body].body.kind == BodyKind::Dynamic {
                self.push(body, Push::Impulse(impulse));
            }
        }
        moved
    }
}
