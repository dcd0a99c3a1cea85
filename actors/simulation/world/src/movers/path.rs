//! Following a trajectory.

use fourfold_core::{NodeId, Result, Transform, require};
use fourfold_graph::{Authority, SceneGraph};
use fourfold_motion::Trajectory;
use glam::Vec3;
use serde::{Deserialize, Serialize};

use super::agent::Crowd;
use super::approach::{MoveTo, RotateTo};
use super::{Goal, Mover, Progress, check_direction, facing};
use crate::component::{Descriptor, Site, defaults};
use crate::physics::Physics;

/// A component that carries its node along a trajectory in its parent's space, and then [leaves](super::Arrived). The
/// node jumps to the start, unless it is [handed over](crate::World::hand_over) gradually. A new one replaces it without a
/// warning.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[must_use]
pub struct FollowPath {
    /// The steady speed at which it goes, or `None` to keep the trajectory's own timing.
    pub speed: Option<f32>,
    trajectory: Trajectory,
    looping: bool,
    around: Goal,
    /// The node's axis that leads, and up.
    facing: Option<[Vec3; 2]>,
    /// The trajectory's time, and the distance along it if that is what counts.
    time: f64,
    distance: Option<f64>,
    begun: bool,
}

impl FollowPath {
    /// Once along a trajectory, by its own timing.
    pub const fn new(trajectory: Trajectory) -> Self {
        let around = Goal::Point(Vec3::ZERO);
        Self { speed: None, trajectory, looping: false, around, facing: None, time: 0.0, distance: None, begun: false }
    }

    /// Round and round a point or a node, anticlockwise about `axis`, once in `period` seconds.
    pub fn orbit(center: impl Into<Goal>, radius: f32, axis: Vec3, period: f32) -> Result<Self> {
        Ok(Self::new(Trajectory::circle(Vec3::ZERO, radius, axis, period)?).around(center).looping())
    }

    /// Has it go at a steady speed.
    pub fn speed(self, speed: f32) -> Self {
        Self { speed: Some(speed), ..self }
    }

    /// Has it start again at the end.
    pub fn looping(self) -> Self {
        Self { looping: true, ..self }
    }

    /// Puts the trajectory's origin at a point, or wherever a node is.
    pub fn around(self, center: impl Into<Goal>) -> Self {
        Self { around: center.into(), ..self }
    }

    /// Points one of the node's own axes along the way, and keeps its `up` axis near the parent's: +Y on the ground, or
    /// +Z in 2D. A camera looks along `Vec3::NEG_Z`.
    pub fn facing(self, forward: Vec3, up: Vec3) -> Self {
        Self { facing: Some([forward, up]), ..self }
    }

    /// Has it start from a time of the trajectory.
    pub fn starting_at(self, time: f32) -> Self {
        Self { time: time.into(), distance: None, begun: false, ..self }
    }

    /// The time of the trajectory that it has reached.
    pub fn time(&self) -> f32 {
        self.time as f32
    }

    /// Returns whether it passed the end.
    fn progress(&mut self, delta: f64) -> bool {
        let (trajectory, time) = (&self.trajectory, self.time as f32);
        let (reached, end, stride) = match self.speed {
            Some(speed) => {
                let distance = self.distance.get_or_insert_with(|| trajectory.distance_at(time).into());
                (distance, f64::from(trajectory.length()), delta * f64::from(speed))
            }
            None => (&mut self.time, trajectory.duration().into(), delta),
        };
        *reached += stride;
        let passed = *reached >= end - 1e-3 * stride;
        if passed {
            *reached = if self.looping && end > 0.0 { (*reached - end) % end } else { end };
        }
        self.distance = self.distance.filter(|_| self.speed.is_some());
        self.time = match self.distance {
            Some(_) if passed && !self.looping => trajectory.duration().into(),
            Some(distance) => trajectory.time_at(distance as f32).into(),
            None => self.time,
        };
        passed
    }
}

impl Descriptor for FollowPath {
    type Subsystem = ();

    const TYPE_NAME: &'static str = "FollowPath";
    const REPLACEABLE: bool = true;
    const CLAIM: Option<Authority> = Some(Authority::Kinematic);

    defaults! { FollowPath = FollowPath::new(Trajectory::line(Vec3::ZERO, Vec3::X, 1.0)?), needs trajectory; }

    fn validate(&self, graph: &SceneGraph, _: &(), site: Site) -> Result<()> {
        let (speed, time) = (self.speed.unwrap_or(0.0), self.time);
        require!(speed >= 0.0 && speed.is_finite(), "its speed {speed} is negative or not finite");
        require!(
            self.begun || (0.0..=self.trajectory.duration().into()).contains(&time),
            "the trajectory has no time {time}"
        );
        self.facing.into_iter().flatten().try_for_each(|axis| check_direction("forward or up", axis))?;
        self.around.check(graph, !self.begun).and(self.around.check_leads(graph, site.node))
    }
}

impl Mover for FollowPath {
    fn is_outranked(graph: &SceneGraph, node: NodeId) -> bool {
        graph.has::<MoveTo>(node)
    }

    fn leader(&self) -> Option<NodeId> {
        if let Goal::Node(node) = self.around { Some(node) } else { None }
    }

    fn advance(
        &mut self,
        graph: &mut SceneGraph,
        physics: &Physics,
        _: &mut Crowd,
        node: NodeId,
        transform: &mut Transform,
    ) -> Progress {
        let Some((center, _)) = self.around.locate(graph, physics, node.slot()) else { return Progress::Moved };
        let (before, left) = (self.time as f32, transform.position);
        let passed = self.progress(graph.time.fixed_step());
        let (path, time) = (&self.trajectory, self.time as f32);
        transform.position = center + path.position(time);
        if let Some([forward, up]) = self.facing.filter(|_| !graph.has::<RotateTo>(node)) {
            let heading = path.velocity(time).try_normalize();
            transform.rotation = heading.map_or(transform.rotation, |heading| facing(forward, heading, up));
        }
        let is_gap = |from: Vec3, to: Vec3| from.distance(to) > 1e-4 * path.length();
        match std::mem::replace(&mut self.begun, true) {
            _ if passed && !self.looping => Progress::Arrived,
            false if is_gap(left, center + path.position(before)) => Progress::Jumped,
            _ if passed && is_gap(path.position(0.0), path.position(path.duration())) => Progress::Jumped,
            _ => Progress::Moved,
        }
    }
}
