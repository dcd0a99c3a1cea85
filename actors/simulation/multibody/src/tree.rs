//! The spanning trees of an island's joints, and how their links follow from the joints' positions.

use glam::DVec3;

use crate::joint::Frames;
use crate::{Body, Joint, JointKind, Pose, Vec6, log};

/// The share of a joint's misalignment that is left after a step.
const MISALIGNMENT_KEPT: f64 = 0.6;

/// The joint that a link hangs from.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Edge {
    pub(crate) joint: usize,
    pub(crate) parent: usize,
    /// Which of the joint's two bodies the link is.
    pub(crate) side: usize,
}

/// A dynamic body's place in its tree. Its velocity is its parent's, plus `axes` times its rates, plus `bias`.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Link {
    /// A root has none.
    pub(crate) edge: Option<Edge>,
    /// The parent, if that is dynamic. The velocity of any other is part of `bias`.
    pub(crate) parent: Option<usize>,
    /// From the parent's centre of mass to its own.
    pub(crate) shift: DVec3,
    /// How many of `axes` it has.
    pub(crate) freedoms: usize,
    pub(crate) axes: [Vec6; 6],
    pub(crate) bias: Vec6,
}

impl Link {
    /// The velocity that its rates add to its parent's.
    #[inline]
    pub(crate) fn motion(&self, rates: Vec6) -> Vec6 {
        (0..self.freedoms).fold(Vec6::ZERO, |sum, axis| sum + self.axes[axis] * rates.0[axis])
    }
}

/// Every dynamic body of an island, as a link of one tree.
#[derive(Default)]
pub(crate) struct Forest {
    /// By body.
    pub(crate) links: Vec<Link>,
    /// The dynamic bodies, with parents first.
    pub(crate) order: Vec<usize>,
    /// By joint, the link that hangs from it. A joint with none closes a loop.
    pub(crate) link_of: Vec<Option<usize>>,
    /// Each body with each of its joints, sorted.
    incidence: Vec<(usize, usize)>,
    roots: Vec<usize>,
    is_placed: Vec<bool>,
    is_base: Vec<bool>,
}

impl Forest {
    /// Makes each body a tree of its own, which leaves every joint to constraints.
    pub(crate) fn flatten(&mut self, bodies: &[Body], joints: &[Joint]) {
        refill(&mut self.links, bodies.len(), Link::default());
        refill(&mut self.link_of, joints.len(), None);
        self.order.clear();
        self.order.extend((0..bodies.len()).filter(|&body| bodies[body].is_dynamic()));
    }

    /// Grows trees breadth first from the bodies that are not dynamic. A tree that reaches none is rooted at a body that
    /// has jumped, so that the rest follow it, or else at its heaviest base.
    pub(crate) fn grow(&mut self, bodies: &[Body], joints: &[Joint]) {
        self.flatten(bodies, joints);
        std::mem::swap(&mut self.roots, &mut self.order);
        self.order.clear();
        self.incidence.clear();
        refill(&mut self.is_base, bodies.len(), true);
        for (index, joint) in joints.iter().enumerate().filter(|(_, joint)| joint.kind.articulates()) {
            self.incidence.extend(joint.bodies.map(|body| (body, index)));
            self.is_base[joint.bodies[1]] = false;
        }
        self.incidence.sort_unstable();
        self.is_placed.clear();
        self.is_placed.extend(bodies.iter().map(|body| !body.is_dynamic()));
        (0..bodies.len()).filter(|&body| !bodies[body].is_dynamic()).for_each(|body| self.adopt_children(body, joints));

        let rank =
            |body: usize| (!bodies[body].jumped, !self.is_base[body], u64::MAX - bodies[body].mass.to_bits(), body);
        self.roots.sort_unstable_by_key(|&body| rank(body));
        let (mut grown, mut next_root) = (0, 0);
        while grown < self.roots.len() {
            if grown == self.order.len() {
                while self.is_placed[self.roots[next_root]] {
                    next_root += 1;
                }
                self.is_placed[self.roots[next_root]] = true;
                self.order.push(self.roots[next_root]);
            }
            self.adopt_children(self.order[grown], joints);
            grown += 1;
        }
        for link in &mut self.links {
            link.parent = link.edge.map(|edge| edge.parent).filter(|&parent| bodies[parent].is_dynamic());
        }
    }

    fn adopt_children(&mut self, parent: usize, joints: &[Joint]) {
        let first = self.incidence.partition_point(|&(body, _)| body < parent);
        for &(_, joint) in self.incidence[first..].iter().take_while(|&&(body, _)| body == parent) {
            let side = usize::from(joints[joint].bodies[0] == parent);
            let child = joints[joint].bodies[side];
            if !std::mem::replace(&mut self.is_placed[child], true) {
                (self.links[child].edge, self.link_of[joint]) = (Some(Edge { joint, parent, side }), Some(child));
                self.order.push(child);
            }
        }
    }

    /// Puts each link where its joint's position says. A joint whose link was moved by something else takes its position
    /// from the bodies, and what that leaves misaligned is drawn together over a few steps, by way of its frames.
    pub(crate) fn assemble(&self, bodies: &mut [Body], joints: &mut [Joint], metre: f64) {
        for (joint, link) in joints.iter_mut().zip(&self.link_of) {
            if link.is_some_and(|link| joint.state.is_assembled && !bodies[link].jumped) {
                continue;
            }
            joint.measure_position(bodies, joint.state.position);
            joint.state.is_assembled = link.is_some();
            if link.is_some() {
                let Frames([base, body]) = joint.frames_on(bodies);
                let error = (base * joint.displacement(joint.state.position)).inverse() * body;
                let error = Vec6::new(error.position, log(error.rotation));
                if error.speed_within(metre) > 1e-2 * metre {
                    joint.frames[1] = joint.frames[1] * Pose::default().advanced(error, MISALIGNMENT_KEPT).inverse();
                    joint.state.is_assembled = false;
                }
            }
        }
        self.pose_links(bodies, joints);
    }

    /// Works out the links' poses from the joints' positions.
    pub(crate) fn pose_links(&self, bodies: &mut [Body], joints: &[Joint]) {
        for &body in &self.order {
            if let Some(edge) = self.links[body].edge {
                let joint = &joints[edge.joint];
                bodies[body].pose = follow(joint, edge, bodies[edge.parent].pose, joint.state.position);
            }
        }
    }

    /// Works out each link's axes as the bodies stand, and its rates from their velocities.
    pub(crate) fn orient(&mut self, bodies: &[Body], joints: &[Joint], frames: &[Frames], rates: &mut [Vec6]) {
        for &index in &self.order {
            let (link, body) = (&mut self.links[index], &bodies[index]);
            (rates[index], link.bias) = Default::default();
            let Some(edge) = link.edge else {
                link.freedoms = 0;
                for axis in 0..6 {
                    if body.locked[axis] {
                        link.bias.0[axis] = body.velocity.0[axis];
                    } else {
                        (link.axes[link.freedoms], rates[index].0[link.freedoms]) =
                            (Vec6::unit(axis), body.velocity.0[axis]);
                        link.freedoms += 1;
                    }
                }
                continue;
            };
            let (joint, frames, parent) = (&joints[edge.joint], &frames[edge.joint], &bodies[edge.parent]);
            let (axes, freedoms) = joint_axes(joint.kind, frames);
            let (sign, relative) = (if edge.side == 1 { 1.0 } else { -1.0 }, joint.relative_velocity(frames, bodies));
            for (index_of_axis, axis) in axes.into_iter().enumerate().take(freedoms) {
                link.axes[index_of_axis] = axis.velocity_at(body.pose.position - frames.anchor()) * sign;
                rates[index].0[index_of_axis] = axis.dot(relative);
            }
            (link.freedoms, link.shift) = (freedoms, body.pose.position - parent.pose.position);
            if link.parent.is_none() {
                link.bias = parent.velocity.velocity_at(link.shift);
            }
        }
    }

    /// Works out where each link will be after moving at its rates for a time, and sets its bias so that its velocity is
    /// that of the straight way there. `next` and `chords` must already hold the bodies that are not dynamic. Returns the
    /// largest change of a bias, as a speed.
    pub(crate) fn predict(
        &mut self,
        (bodies, joints): (&[Body], &[Joint]),
        (rates, time): (&[Vec6], f64),
        (next, chords): (&mut [Pose], &mut [Vec6]),
    ) -> f64 {
        let mut change = 0.0f64;
        for &index in &self.order {
            let (link, body) = (&mut self.links[index], &bodies[index]);
            let own = link.motion(rates[index]);
            let Some(edge) = link.edge else {
                chords[index] = own + link.bias;
                next[index] = body.pose.advanced(chords[index], time);
                continue;
            };
            let (joint, carried) = (&joints[edge.joint], chords[edge.parent].velocity_at(link.shift));
            let mut spin = carried.angular() + own.angular();
            next[index] = if let JointKind::Ball { .. } = joint.kind {
                let rotation = body.pose.advanced(Vec6::from_angular(spin), time).rotation;
                let anchor = next[edge.parent] * joint.frames[1 - edge.side].position;
                Pose { position: anchor - rotation * joint.frames[edge.side].position, rotation }
            } else {
                follow(joint, edge, next[edge.parent], joint.state.position + rates[index].0[0] * time)
            };
            if joint.kind == JointKind::Hinge && carried.angular() != DVec3::ZERO {
                spin = log(next[index].rotation * body.pose.rotation.conjugate()) / time;
            }
            chords[index] = Vec6::new((next[index].position - body.pose.position) / time, spin);
            let bias = chords[index] - own - if link.parent.is_some() { carried } else { Vec6::ZERO };
            change = change.max((bias - std::mem::replace(&mut link.bias, bias)).speed_within(body.reach));
        }
        change
    }
}

/// The motions of a joint's body that it allows, at the anchor, and how many there are.
pub(crate) fn joint_axes(kind: JointKind, frames: &Frames) -> ([Vec6; 3], usize) {
    match kind {
        JointKind::Ball { .. } => (DVec3::AXES.map(Vec6::from_angular), 3),
        _ => ([frames.gradient(kind); 3], usize::from(kind != JointKind::Weld)),
    }
}

/// The pose of a link whose joint is at a position.
fn follow(joint: &Joint, edge: Edge, parent: Pose, position: f64) -> Pose {
    let displacement = joint.displacement(position);
    let displacement = if edge.side == 1 { displacement } else { displacement.inverse() };
    let pose = parent * joint.frames[1 - edge.side] * displacement * joint.frames[edge.side].inverse();
    Pose { rotation: pose.rotation.normalize(), ..pose }
}

/// Makes a list hold so many copies of a value, in the room that it has.
pub(crate) fn refill<T: Clone>(list: &mut Vec<T>, count: usize, value: T) {
    list.clear();
    list.resize(count, value);
}
