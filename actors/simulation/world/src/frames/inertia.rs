//! What a moving frame does to what is in it.

use fourfold_core::{NodeId, Result};
use fourfold_graph::SceneGraph;
use fourfold_motion::ReferenceFrame;
use fourfold_solver::PhysicsWorld;
use glam::Vec3;

use super::relation::seen_from;
use crate::component::Components;
use crate::physics::{Inertia, Physics};

/// What something at rest in a reference frame feels, along the frame's own axes.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct ApparentForces {
    /// How the place where it is accelerates.
    pub acceleration: Vec3,
    /// True gravity, less that.
    pub gravity: Vec3,
    /// The part of that across the frame's floor, its XZ plane.
    pub push: Vec3,
    /// The part of that into the floor.
    pub press: f32,
}

fn seen_from_rest(graph: &SceneGraph, physics: &Physics, slot: u32) -> ReferenceFrame {
    let is_inertial = |&slot: &u32| graph.stores.component::<ReferenceFrame>(slot).is_some_and(|frame| frame.inertial);
    seen_from(graph, physics, Some(slot), graph.nodes.hierarchy.lineage(slot).find(is_inertial))
}

/// Has the frames on and below a node feel nothing of a jump that it has made.
pub(crate) fn settle_frames(graph: &mut SceneGraph, physics: &Physics, root: u32) {
    let mut walk = Some(root);
    while let Some(slot) = walk {
        let is_frame = graph.stores.component::<ReferenceFrame>(slot).is_some();
        if is_frame {
            let (seen, [acceleration, angular_acceleration]) = (seen_from_rest(graph, physics, slot), [Vec3::ZERO; 2]);
            let spin = (seen.rotation.conjugate() * seen.spin).as_vec3();
            let inertia = Inertia { seen, acceleration, spin, angular_acceleration, noticed: [Vec3::ZERO; 3] };
            graph.put(graph.nodes.id(slot), inertia);
        }
        walk = graph.nodes.hierarchy.next_in(root, slot, is_frame);
    }
}

pub(super) fn measure_frames(graph: &mut SceneGraph, physics: &Physics) {
    for index in 0.. {
        let Some((node, &mut before)) = graph.stores.nth_mut::<Inertia>(index) else { break };
        if graph.nodes.is_active(node.slot()) {
            let (seen, delta) = (seen_from_rest(graph, physics, node.slot()), graph.time.fixed_step());
            let now = Inertia { seen, ..before };
            let [acceleration, angular_acceleration, spin] =
                [(seen.velocity - before.seen.velocity) / delta, (seen.spin - before.seen.spin) / delta, seen.spin]
                    .map(|v| now.inwards(v));
            graph.stores.edit(node, |inertia| *inertia = Inertia { acceleration, angular_acceleration, spin, ..now });
        }
    }
}

pub(crate) fn felt_at(graph: &SceneGraph, physics: &Physics, frame: NodeId, point: Vec3) -> Result<ApparentForces> {
    graph.get::<ReferenceFrame>(frame)?;
    let (inertia, settings) =
        (graph.get::<Inertia>(frame)?, graph.get::<PhysicsWorld>(frame).copied().unwrap_or(physics.settings()));
    let gravity = inertia.gravity_at(point, settings.gravity);
    Ok(ApparentForces {
        acceleration: inertia.acceleration_at(point),
        gravity,
        push: gravity.with_y(0.0),
        press: -gravity.y,
    })
}
