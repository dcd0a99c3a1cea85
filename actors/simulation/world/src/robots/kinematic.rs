//! Moves a robot that has no dynamics.

use fourfold_core::NodeId;
use fourfold_graph::SceneGraph;
use serde::{Deserialize, Serialize};

use super::Robot;
use crate::component::{Components, Descriptor, Exposure};
use crate::movers::JointCommand;
use crate::physics::Physics;

/// By link, the positions of a kinematic robot's joints after the latest step, and their mean speeds over that.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub(crate) struct KinematicMotion {
    positions: Vec<f64>,
    pub(crate) velocities: Vec<f64>,
    step: u64,
}

impl Descriptor for KinematicMotion {
    type Subsystem = ();

    const TYPE_NAME: &'static str = "fourfold.KinematicMotion";
    const EXPOSURE: Exposure = Exposure::Derived;
}

/// Each joint goes where its command would take it with no load.
pub(super) fn advance(graph: &mut SceneGraph, physics: &mut Physics, node: NodeId, robot: &Robot) {
    let old = robot.positions(graph, physics);
    let moved = robot.movable().filter_map(|(link, joint, node)| {
        let position = graph.get::<JointCommand>(node).ok()?.advanced(old[link] as f32, graph.time.delta());
        (position != old[link] as f32).then(|| (link, joint, f64::from(joint.clamp(position.into()) as f32)))
    });
    let mut positions = old.clone();
    robot.kinematics.assign(&mut positions, &Vec::from_iter(moved), true);
    robot.place(graph, physics, [&old, &positions], false);

    let (step, positions) = (graph.time.step(), robot.positions(graph, physics));
    let latest = graph.get::<KinematicMotion>(node).ok().filter(|it| it.step.wrapping_add(1) == step);
    let before = latest.map_or(&old, |latest| &latest.positions);
    let velocities =
        positions.iter().zip(before).map(|(now, before)| (now - before) / graph.time.fixed_step()).collect();
    graph.put(node, KinematicMotion { positions, velocities, step });
}
