//! Reference frames in the scene: nodes whose pose and motion are in `f64`.

mod inertia;
mod relation;
mod reparent;
mod surface;

use fourfold_messages::{NodeId, Result, Transform, require};
use fourfold_motion::ReferenceFrame;

pub use inertia::Felt;
pub(crate) use inertia::Inertia;
pub use surface::{Surface, SurfaceHit};

use crate::scene::{Behaviour, Nodes, Site};
use crate::{AnyComponent, Authority, World};

impl AnyComponent for ReferenceFrame {}

impl Behaviour for ReferenceFrame {
    const TYPE_NAME: &'static str = "ReferenceFrame";

    fn acts_on_state(&self) -> bool {
        true
    }

    fn validate(&self, world: &World, site: Site) -> Result<()> {
        world.check_frame_parent(site.parent).and(self.check())
    }

    fn check_removal(world: &World, node: NodeId) -> Result<()> {
        require!(!world.children(node)?.any(|child| world.has::<Self>(child)), "there is another frame in its frame");
        Ok(())
    }

    fn changed(world: &mut World, node: NodeId, old: Option<&Self>) {
        let slot = node.slot();
        let Some(&frame) = world.stores.component::<Self>(slot) else {
            world.stores.take::<Inertia>(node);
            world.nodes.unpublished.marks.records.insert(slot);
            return world.nodes.name_owner(slot, None);
        };
        if old.is_none_or(|old| {
            (old.origin, old.rotation, old.inertial) != (frame.origin, frame.rotation, frame.inertial)
        }) {
            world.nodes.set_matrix(slot, None);
            pose(&mut world.nodes, slot, &frame);
            world.settle_frames(slot);
        }
    }
}

/// Gives a frame's node the nearest transform that `f32` has.
fn pose(nodes: &mut Nodes, slot: u32, frame: &ReferenceFrame) {
    nodes.name_owner(slot, Some(Authority::Frame));
    let transform = Transform::from(frame.origin.as_vec3()).rotation(frame.rotation.as_quat());
    transform.checked().into_iter().for_each(|transform| nodes.write(slot, transform));
}

impl World {
    pub(crate) fn check_frame_parent(&self, parent: Option<u32>) -> Result<()> {
        let plain = parent.filter(|&parent| self.stores.component::<ReferenceFrame>(parent).is_none());
        require!(
            plain.is_none(),
            "a reference frame can be only in another or at the root, and {} is not one",
            plain.map(|parent| self.describe(self.nodes.id(parent))).unwrap_or_default()
        );
        Ok(())
    }

    /// Refuses to treat a frame's node as any other.
    #[inline]
    pub(crate) fn check_not_frame(&self, slot: u32) -> Result<()> {
        require!(
            self.nodes.owner(slot) != Some(Authority::Frame) || self.stores.component::<ReferenceFrame>(slot).is_none(),
            "{} is a reference frame. Modify that component to move it",
            self.describe(self.nodes.id(slot))
        );
        Ok(())
    }

    pub(crate) fn advance_frames(&mut self) {
        let (Some(store), delta) = (self.stores.get_mut::<ReferenceFrame>(), self.time.delta) else { return };
        for (node, frame) in store.iter_mut() {
            let (slot, moved) = (node.slot(), frame.advanced(delta));
            if self.nodes.is_active(slot) && moved != *frame {
                *frame = moved;
                // It may have moved by less than its transform can show.
                self.nodes.unpublished.marks.poses.insert(slot);
                self.nodes.note_turn(slot, (frame.spin * delta).as_vec3());
            }
            pose(&mut self.nodes, slot, frame);
        }
        self.measure_frames();
    }
}
