//! Leads each joint's servo along its part of a trajectory.

use fourfold_core::NodeId;
use fourfold_graph::{Event, SceneGraph};
use fourfold_kinematics::JointSpline;
use serde::{Deserialize, Serialize};

use super::Robot;
use crate::component::{Components, Descriptor, Exposure};
use crate::movers::JointCommand;

/// The last of a robot's joints has come to the end of its trajectory. It is emitted on the robot's node.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct TrajectoryFinished {
    /// The node with the robot.
    pub robot: NodeId,
}

impl Event for TrajectoryFinished {}

/// The curve that the joint on its node follows. It does not change as that moves, so a long one is hashed once.
#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct JointPath {
    pub(crate) robot: NodeId,
    pub(crate) spline: JointSpline,
    /// The simulated time at which it began.
    pub(crate) start: f64,
}

impl Descriptor for JointPath {
    type Subsystem = ();

    const TYPE_NAME: &'static str = "fourfold.JointPath";
    const EXPOSURE: Exposure = Exposure::Derived;
    const REPLACEABLE: bool = true;
}

impl Robot {
    pub(crate) fn is_following(&self, graph: &SceneGraph) -> bool {
        self.joints.iter().flatten().any(|&joint| graph.has::<JointPath>(joint))
    }
}

/// A goal is where the joint should be as the step ends.
pub(super) fn follow_paths(graph: &mut SceneGraph) {
    let (step, mut ended) = (graph.time.fixed_step(), Vec::new());
    // A robot that is disabled goes on from where it was.
    let is_held = |(node, path): (NodeId, &JointPath)| {
        (graph.contains(path.robot) && !graph.nodes.is_active(path.robot.slot())).then_some(node)
    };
    for node in Vec::from_iter(graph.stores.each().filter_map(is_held)) {
        graph.stores.edit(node, |path: &mut JointPath| path.start += step);
    }
    let goal = |(node, path): (NodeId, &JointPath)| {
        let time = graph.time.elapsed() + step - path.start;
        ended.extend((time >= path.spline.duration() - 1e-3 * step).then_some((node, path.robot)));
        (node, path.spline.sample(time)[0] as f32)
    };
    for (node, goal) in Vec::from_iter(graph.stores.each().map(goal)) {
        graph.stores.edit(node, |command: &mut JointCommand| command.move_goal(goal));
    }
    for (node, robot) in ended {
        graph.take_with::<JointPath>(&mut (), node);
        if graph.get::<Robot>(robot).is_ok_and(|it| !it.is_following(graph)) {
            graph.events.post(Some(robot), || TrajectoryFinished { robot });
        }
    }
}
