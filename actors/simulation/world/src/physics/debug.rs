//! Debug drawing: lines over the picture that show what the solvers have.

use std::f32::consts::TAU;

use fourfold_core::{Color, Layers, NodeId};
use fourfold_graph::SceneGraph;
use fourfold_protocol::DebugLine;
use fourfold_solver::{BodyKind, Dimension, Joint, JointKind, Pose, arc};
use glam::Vec3;
use rustc_hash::FxHashMap;

use super::joints::jointed;
use super::{Physics, SpaceId, rigid};
use crate::debug_draw::{Accelerations, DebugDraw, DebugLines};

/// Beyond this many lines, the rest are left out.
const LINE_LIMIT: usize = 1_000_000;
/// The seconds of travel that a velocity's arrow shows. A force's shows the velocity that it gives in this time.
const ARROW_TIME: f32 = 0.25;

/// By collider and by body, the middle one of the three lengths of its shapes, which the markers on it go by.
struct Sizes(FxHashMap<NodeId, f32>);

impl Sizes {
    fn of(physics: &Physics) -> Self {
        let mut sizes = FxHashMap::<NodeId, f32>::default();
        for (&node, link) in physics.links.colliders.iter() {
            let mut lengths = (link.collider.shape.size() * link.scale.abs()).to_array();
            lengths.sort_by(f32::total_cmp);
            for holder in [node].into_iter().chain(link.body.map(|(body, _)| body)).filter(|_| lengths[1] > 0.0) {
                sizes.entry(holder).and_modify(|size| *size = size.max(lengths[1])).or_insert(lengths[1]);
            }
        }
        Self(sizes)
    }

    /// That of the smallest of some nodes, or if none has a shape a quarter of a metre.
    fn least(&self, nodes: impl IntoIterator<Item = NodeId>, metre: f32) -> f32 {
        nodes.into_iter().filter_map(|node| self.0.get(&node).copied()).reduce(f32::min).unwrap_or(metre / 4.0)
    }
}

struct LineBuilder<'a> {
    graph: &'a SceneGraph,
    physics: &'a Physics,
    wanted: DebugDraw,
    sizes: &'a Sizes,
    lines: Vec<DebugLine>,
}

impl LineBuilder<'_> {
    fn shows(&self, node: NodeId) -> bool {
        is_on(self.graph, node, self.wanted)
    }

    fn pivots(&mut self) {
        for node in self.graph.nodes.ids() {
            let pivot = self.graph.nodes.local(node.slot()).pivot;
            if pivot != Vec3::ZERO && self.shows(node) && self.lines.len() < LINE_LIMIT {
                let mut pen = |from, to| {
                    self.lines.push(DebugLine { ends: [from, to], node: Some(node), color: Color::hex(0xffb000) })
                };
                pen(Vec3::ZERO, pivot);
                cross(pivot, pivot.length() * 0.2, &mut pen);
            }
        }
    }

    /// Takes points of a physics world, and has them follow a node of it between steps.
    fn pen(&mut self, space: SpaceId, follow: Option<NodeId>, color: u32) -> impl FnMut(Vec3, Vec3) {
        let matrix = follow.map(|node| rigid::matrix(&self.graph.nodes, node.slot(), space));
        let matrix = matrix.filter(|matrix| matrix.inverse().is_finite());
        let (node, inwards, color) =
            (matrix.and(follow).or(space), matrix.unwrap_or_default().inverse(), Color::hex(color));
        move |from, to| {
            if self.lines.len() < LINE_LIMIT {
                self.lines.push(DebugLine { ends: [from, to].map(|end| inwards.transform_point3(end)), node, color });
            }
        }
    }

    fn colliders(&mut self, wanted: DebugDraw) {
        let physics = self.physics;
        for node in self.graph.find_by_component::<fourfold_solver::Collider>() {
            let Some(link) = physics.links.colliders.get(&node).filter(|_| self.shows(node)) else { continue };
            let body =
                link.body.and_then(|(body, _)| Some((body, physics.links.bodies.get(&body)?, physics.body(body)?)));
            let color = match body {
                Some((_, link, state)) if wanted.sleeping && state.sleeping && link.body.kind == BodyKind::Dynamic => {
                    0x9a6bff
                }
                _ if !wanted.colliders => continue,
                _ if link.collider.sensor => 0xffe14a,
                Some((_, link, _)) if link.body.kind == BodyKind::Dynamic => 0x4dff88,
                Some((_, link, _)) if link.body.kind != BodyKind::Static => 0x4da6ff,
                _ => 0xa0a8b0,
            };
            let pose = body.map_or(link.pose, |(.., state)| state.pose * link.pose);
            let mut pen = self.pen(link.space, body.map(|(body, ..)| body), color);
            let dimension = physics.spaces[&link.space].settings.dimension;
            link.collider.shape.outline(link.scale, dimension, &mut |from, to| pen(pose * from, pose * to));
        }
    }

    fn bodies(&mut self, wanted: DebugDraw, accelerations: &Accelerations) {
        let Self { graph, physics, sizes, .. } = *self;
        for (node, state) in physics.bodies_by_age().filter(|it| is_on(graph, it.0, wanted)) {
            let link = &physics.links.bodies[&node];
            let (center, size) =
                (state.center_of_mass, sizes.least([node], physics.spaces[&link.space].settings.metre()));
            if wanted.centers_of_mass && link.enabled && link.body.kind == BodyKind::Dynamic {
                cross(center, size * 0.15, &mut self.pen(link.space, Some(node), 0xffffff));
            }
            if wanted.accelerations {
                arrow(
                    center,
                    accelerations.of(node) * ARROW_TIME * ARROW_TIME,
                    &mut self.pen(link.space, Some(node), 0xb6ff3b),
                );
            }
            if wanted.velocities && link.enabled && !state.sleeping {
                let mut pen = self.pen(link.space, Some(node), 0x33e5ff);
                arrow(center, state.velocity * ARROW_TIME, &mut pen);
                swirl(center, state.angular_velocity * ARROW_TIME, size * 0.4, &mut pen);
            }
        }
        for (&id, space) in physics.spaces.iter().filter(|_| wanted.forces) {
            for &(node, force, torque) in space.outcome.forced.iter().filter(|it| is_on(graph, it.0, wanted)) {
                let Some((state, inertia)) = physics.body(node).zip(space.solver().inertia(node)) else { continue };
                let about = state.pose.rotation.conjugate() * torque.normalize_or_zero();
                let (moment, mut pen) =
                    (about.dot(inertia * about).max(f32::MIN_POSITIVE), self.pen(id, Some(node), 0xff4ad8));
                arrow(state.center_of_mass, force / state.mass * ARROW_TIME * ARROW_TIME, &mut pen);
                swirl(
                    state.center_of_mass,
                    torque / moment * ARROW_TIME * ARROW_TIME,
                    sizes.least([node], space.settings.metre()) * 0.55,
                    &mut pen,
                );
            }
        }
    }

    fn joints(&mut self) {
        let Self { graph, physics, wanted, sizes, .. } = *self;
        let is_wanted = |&(node, joint): &(NodeId, &Joint)| {
            let bodies = jointed(graph, joint)
                .into_iter()
                .flatten()
                .filter(|&it| wanted.subtree.is_some() && graph.contains(it));
            bodies.chain([node]).any(|it| is_on(graph, it, wanted))
        };
        for (node, joint) in graph.iter::<Joint>().filter(is_wanted) {
            let ([base, body], Some(link)) = (jointed(graph, joint), physics.links.joints.get(&node)) else { continue };
            let Some((body, state)) = body.and_then(|body| Some((body, physics.body(body)?))) else { continue };
            let Some(held) = base.map_or(Some(Pose::IDENTITY), |base| Some(physics.body(base)?.pose)) else { continue };
            let id = physics.links.bodies[&body].space;
            let (settings, [first, second]) =
                (physics.spaces[&id].settings, [held * link.frames[0], state.pose * link.frames[1]]);
            let size = sizes.least(base.into_iter().chain([body]), settings.metre()) * 0.7;
            // A hinge turns about its frame's X in 3D, and about Z in 2D.
            let round = if settings.dimension == Dimension::Two { [Vec3::X, Vec3::Y] } else { [Vec3::Y, Vec3::Z] };
            let ([x, y], axis) = (round.map(|side| first.rotation * side * size), first.rotation * Vec3::X);
            let mut pen = self.pen(id, base, 0xff9a2e);
            pen(first.position, second.position);
            cross(first.position, size / 4.0, &mut pen);
            match (joint.kind, joint.limits) {
                (JointKind::Hinge { .. }, limits) | (JointKind::Ball { .. }, limits @ Some(_)) => {
                    let [lowest, highest] = limits.unwrap_or([0.0, TAU]);
                    arc(first.position, x, y, lowest..highest, &mut pen);
                    pen(first.position - x.cross(y) / size, first.position + x.cross(y) / size);
                    for (sin, cos) in limits.into_iter().flatten().map(libm::sincosf) {
                        pen(first.position, first.position + x * cos + y * sin);
                    }
                }
                (JointKind::Slider { .. }, limits) => {
                    let ends = limits.unwrap_or([-2.0 * size, 2.0 * size]).map(|end| first.position + axis * end);
                    pen(ends[0], ends[1]);
                    let stop = first.rotation * Vec3::Y * size / 2.0;
                    ends.into_iter().filter(|_| limits.is_some()).for_each(|end| pen(end - stop, end + stop));
                }
                _ => {}
            }
            if let JointKind::Ball { cone: Some(cone), .. } = joint.kind {
                let (sin, cos) = libm::sincosf(cone);
                let middle = first.position + axis * size * cos;
                arc(middle, x * sin, y * sin, 0.0..TAU, &mut pen);
                [x, y, -x, -y].into_iter().for_each(|side| pen(first.position, middle + side * sin));
            }
            drop(pen);
            if matches!(joint.kind, JointKind::Hinge { .. }) {
                self.pen(id, Some(body), 0xff9a2e)(second.position, second * (round[0] * size * 1.3));
            }
        }
    }

    fn contacts(&mut self) {
        let Self { graph, physics, wanted, sizes, .. } = *self;
        for (&id, space) in &physics.spaces {
            let mut pen = self.pen(id, None, 0xff3b3b);
            space.solver().contacts(&mut |colliders, contact| {
                if colliders.into_iter().any(|node| graph.contains(node) && is_on(graph, node, wanted)) {
                    let size = sizes.least(colliders, space.settings.metre());
                    cross(contact.point, size * 0.05, &mut pen);
                    pen(contact.point, contact.point + contact.normal * size * 0.3);
                }
            });
        }
    }
}

fn is_on(graph: &SceneGraph, node: NodeId, DebugDraw { layers, subtree, .. }: DebugDraw) -> bool {
    let is_below = |root| graph.nodes.hierarchy.lineage(node.slot()).any(|above| graph.nodes.id(above) == root);
    (layers == Layers::ALL || graph.nodes.slots[node.slot() as usize].layers.intersects(layers))
        && subtree.is_none_or(is_below)
}

fn cross(at: Vec3, size: f32, pen: &mut dyn FnMut(Vec3, Vec3)) {
    Vec3::AXES.into_iter().for_each(|axis| pen(at - axis * size, at + axis * size));
}

fn arrow(from: Vec3, span: Vec3, pen: &mut dyn FnMut(Vec3, Vec3)) {
    let Some(along) = span.try_normalize() else { return };
    let barb = along.cross(Vec3::Z).normalize_or(Vec3::X) * span.length() * 0.08;
    [from, from + span * 0.8 + barb, from + span * 0.8 - barb].into_iter().for_each(|tail| pen(tail, from + span));
}

/// An arc of a turn's angle about its axis, of a whole turn at most.
fn swirl(center: Vec3, turn: Vec3, radius: f32, pen: &mut dyn FnMut(Vec3, Vec3)) {
    let Some(axis) = turn.try_normalize().filter(|_| turn.length() > 0.01) else { return };
    let (x, y) = axis.any_orthonormal_pair();
    pen(center, center + x * radius);
    arc(center, x * radius, y * radius, 0.0..turn.length().min(TAU), pen);
}

impl Physics {
    /// Makes the lines that are wanted of the solvers and of the nodes' pivots.
    pub(crate) fn draw_debug_lines(&self, graph: &SceneGraph, debug: &mut DebugLines) {
        let wanted = debug.wanted;
        let sizes = &Sizes::of(self);
        let mut builder = LineBuilder { graph, physics: self, wanted, sizes, lines: Vec::new() };
        if wanted.accelerations {
            let velocities = self.bodies_by_age().map(|(node, state)| (node, state.velocity));
            debug.accelerations.sample(graph.time.step(), graph.time.fixed_step(), velocities);
        }
        builder.colliders(wanted);
        builder.bodies(wanted, &debug.accelerations);
        if wanted.pivots {
            builder.pivots();
        }
        if wanted.joints {
            builder.joints();
        }
        if wanted.contacts {
            builder.contacts();
        }
        debug.lines = builder.lines.into();
    }
}
