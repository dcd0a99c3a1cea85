//! Moves that take no time and add no speed: out of overlaps, and to a joint position that was asked for.

use crate::stage::Stage;
use crate::{Island, Settings, Vec6};

/// The most metres a second at which overlaps and gaps are removed, and the most radians in one move.
const RECOVERY_SPEED: f64 = 3.0;
const MOVE_TURN: f64 = 0.2;
/// The share of a large error that a step removes, where that is faster.
const RECOVERY_SHARE: f64 = 0.3;

impl Island {
    /// The largest error of a loop, a gear or a limit, as a multiple of how far it may give.
    fn worst_joint_error(&self) -> f64 {
        let mut worst = 0.0f64;
        for (index, joint) in self.joints.iter().enumerate() {
            let (frames, locks) = (joint.frames_on(&self.bodies), self.locks(index));
            let error = if locks.is_empty() { Vec6::ZERO } else { frames.error(joint.kind) };
            locks.iter().for_each(|&axis| worst = worst.max(error.0[axis].abs() / self.lock_reference(axis).give));
            let give = self.limit_reference(index).give;
            self.limit_gaps(index, &frames).into_iter().flatten().for_each(|gap| worst = worst.max(-gap / give));
            worst = worst.max(match joint.kind {
                crate::JointKind::Rod { length } => (joint.state.position - length).abs() / give,
                crate::JointKind::Rope { length } => (joint.state.position - length) / give,
                _ => 0.0,
            });
        }
        let gears = self.gears.iter().enumerate();
        gears
            .map(|(index, gear)| gear.error(&self.joints).abs() / self.gear_reference(index).give)
            .fold(worst, f64::max)
    }

    /// Solves a stage that is a move, and makes as much of it as keeps each body within `distance` and a small turn.
    fn shift(&mut self, stage: Stage, distance: f64) {
        self.stashed.clear();
        self.stashed.extend(self.bodies.iter_mut().map(|body| std::mem::take(&mut body.velocity)));
        self.stashed.extend(self.joints.iter().map(|joint| Vec6([joint.state.speed; 6])));
        self.prepare(stage);
        self.solve(stage);
        let moves = self.forest.order.iter().map(|&body| self.work.variables[body]);
        let excess = moves.map(|it| (it.linear().length() / distance).max(it.angular().length() / MOVE_TURN));
        self.drift(excess.fold(1.0, f64::max).recip());
        let (bodies, joints) = self.stashed.split_at(self.bodies.len());
        self.bodies.iter_mut().zip(bodies).for_each(|(body, &velocity)| body.velocity = velocity);
        self.joints.iter_mut().zip(joints).for_each(|(joint, speed)| joint.state.speed = speed.0[0]);
    }

    /// Removes some of whatever overlaps or gapes by more than it may give. Returns whether there was any.
    pub(crate) fn recover(&mut self) -> bool {
        let (give, joints) = (self.linear_reference().give, self.worst_joint_error());
        let is_needed = joints > 1.0 || self.contacts.iter().any(|contact| contact.gap < -give);
        if is_needed {
            let steady = RECOVERY_SPEED * self.settings.metre * self.settings.delta;
            self.shift(Stage::Recovery, steady.max(RECOVERY_SHARE * joints * give));
        }
        is_needed
    }

    /// Moves the bodies so that a hinge or a slider is at a position and at rest. Loops stay closed and gears in mesh, and the
    /// other joints move no more than that takes. Returns false, with the bodies anywhere, if it cannot get there.
    pub fn place_joint(&mut self, settings: Settings, joint: usize, position: f64) -> bool {
        self.begin(settings);
        let reference = self.joint_reference(joint);
        let (mut nearest, mut stalls) = (f64::INFINITY, 0);
        let is_tree = self.gears.is_empty() && (0..self.joints.len()).all(|it| !self.closes_loop(it));
        if is_tree {
            self.joints[joint].state.position = position;
            self.forest.pose_links(&mut self.bodies, &self.joints);
        }
        // Whole turns of a loop are followed a fifth of a radian at a time, so that it stays on its branch.
        for _ in 0..if is_tree { 0 } else { 20_000 } {
            let change = position - self.joints[joint].state.position;
            let error = (change.abs() / reference.give).max(self.worst_joint_error());
            (nearest, stalls) = if error < nearest * (1.0 - 1e-5) { (error, 0) } else { (nearest, stalls + 1) };
            if error < 1e-4 || stalls > 20 {
                break;
            }
            self.shift(Stage::Placement { joint, change }, self.scale.radius * MOVE_TURN);
        }
        let count = self.bodies.len();
        self.work.frames.clear();
        self.work.frames.extend(self.joints.iter().map(|joint| joint.frames_on(&self.bodies)));
        self.joints[joint].state.speed = 0.0;
        self.work.variables.resize(2 * count, Vec6::ZERO);
        self.forest.orient(&self.bodies, &self.joints, &self.work.frames, &mut self.work.variables[count..]);
        for &body in &self.forest.order {
            let link = &self.forest.links[body];
            let Some(edge) = link.edge else { continue };
            let joint = &mut self.joints[edge.joint];
            joint.state.speed =
                if is_tree && !matches!(joint.kind, crate::JointKind::Ball { .. }) { joint.state.speed } else { 0.0 };
            let own = link.motion(Vec6::unit(0) * joint.state.speed);
            self.bodies[body].velocity = self.bodies[edge.parent].velocity.velocity_at(link.shift) + own;
        }
        for joint in self.joints.iter_mut().filter(|joint| !joint.kind.articulates()) {
            joint.measure_position(&self.bodies, 0.0);
        }
        is_tree || nearest <= 1.0
    }

    /// Whether a joint ties bodies rigidly that the trees already tie.
    fn closes_loop(&self, joint: usize) -> bool {
        self.forest.link_of[joint].is_none() && self.joints[joint].kind != crate::JointKind::Spring
    }
}
