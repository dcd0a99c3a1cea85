//! Reference frames in the scene: nodes whose pose and motion are in `f64`.

mod inertia;
mod relation;

mod surface;

use fourfold_core::{NodeId, Result, Transform, require};
use fourfold_graph::{Authority, Nodes, SceneGraph};
use fourfold_motion::ReferenceFrame;

use crate::component::{Descriptor, Site, defaults};
use crate::physics::{Inertia, Physics};
pub use inertia::ApparentForces;
use inertia::measure_frames;
pub(crate) use inertia::{felt_at, settle_frames};
pub(crate) use relation::{
    carry_vector, motion_in_parent, pivot_motion, ray_in, relate, relative, seen_from, seen_in_space,
};
pub(crate) use surface::pick_surface;
pub use surface::{Surface, SurfaceHit};

impl Descriptor for ReferenceFrame {
    type Subsystem = Physics;

    const TYPE_NAME: &'static str = "ReferenceFrame";
    const RANK: i32 = -3;

    defaults! { ReferenceFrame = ReferenceFrame::default(); }

    fn acts_on_state(&self) -> bool {
        true
    }

    fn validate(&self, graph: &SceneGraph, _: &Physics, site: Site) -> Result<()> {
        check_frame_parent(graph, site.parent).and(self.check())
    }

    fn check_removal(graph: &SceneGraph, _: &Physics, node: NodeId) -> Result<()> {
        require!(!graph.children(node)?.any(|child| graph.has::<Self>(child)), "there is another frame in its frame");
        Ok(())
    }

    fn patched(nodes: &mut Nodes, slot: u32) {
        nodes.mark_record(slot);
        nodes.mark_moved(slot);
    }

    fn changed(graph: &mut SceneGraph, physics: &mut Physics, node: NodeId, old: Option<&Self>) {
        let slot = node.slot();
        let Some(&frame) = graph.stores.component::<Self>(slot) else {
            graph.stores.take::<Inertia>(node);
            graph.nodes.mark_record(slot);
            return graph.nodes.name_owner(slot, None);
        };
        if old.is_none_or(|old| {
            (old.origin, old.rotation, old.inertial) != (frame.origin, frame.rotation, frame.inertial)
        }) {
            graph.nodes.set_matrix(slot, None);
            pose(&mut graph.nodes, slot, &frame);
            settle_frames(graph, physics, slot);
        }
    }
}

/// Gives a frame's node the nearest transform that `f32` has.
fn pose(nodes: &mut Nodes, slot: u32, frame: &ReferenceFrame) {
    nodes.name_owner(slot, Some(Authority::Frame));
    let transform = Transform::from(frame.origin.as_vec3()).rotation(frame.rotation.as_quat());
    transform.checked().into_iter().for_each(|transform| nodes.write(slot, transform));
}

pub(crate) fn check_frame_parent(graph: &SceneGraph, parent: Option<u32>) -> Result<()> {
    let plain = parent.filter(|&parent| graph.stores.component::<ReferenceFrame>(parent).is_none());
    require!(
        plain.is_none(),
        "a reference frame can be only in another or at the root, and {} is not one",
        plain.map(|parent| graph.describe(graph.nodes.id(parent))).unwrap_or_default()
    );
    Ok(())
}

/// Refuses to treat a frame's node as any other.
#[inline]
pub(crate) fn check_not_frame(graph: &SceneGraph, slot: u32) -> Result<()> {
    require!(
        graph.nodes.owner(slot) != Some(Authority::Frame) || graph.stores.component::<ReferenceFrame>(slot).is_none(),
        "{} is a reference frame. Modify that component to move it",
        graph.describe(graph.nodes.id(slot))
    );
    Ok(())
}

pub(crate) fn advance_frames(graph: &mut SceneGraph, physics: &Physics) {
    let (Some(store), delta) = (graph.stores.get_mut::<ReferenceFrame>(), graph.time.fixed_step()) else { return };
    for (node, frame) in store.iter_mut() {
        let (slot, moved) = (node.slot(), frame.advanced(delta));
        if graph.nodes.is_active(slot) && moved != *frame {
            *frame = moved;
            // It may have moved by less than its transform can show.
            graph.nodes.unpublished.dirty.poses.insert(slot);
            graph.nodes.note_turn(slot, (frame.spin * delta).as_vec3());
        }
        pose(&mut graph.nodes, slot, frame);
    }
    measure_frames(graph, physics);
}
