//! Nodes that the user can carry about, and throw.

use fourfold_core::{NodeId, Result, require};
use fourfold_graph::{Authority, Ownership, SceneGraph};
use fourfold_motion::ReferenceFrame;
use fourfold_protocol::{PickRay, PointerButton};
use fourfold_scene3d::Ray;
use fourfold_solver::{Body, Dimension};
use glam::Vec3;
use serde::{Deserialize, Serialize};

use super::Input;
use super::pointer::Press;
use crate::component::{Components, Descriptor, Site, defaults};
use crate::physics::Physics;
use crate::targets::Blend;
use crate::{blending, frames, picking, targets, visuals, widgets};

/// A throw has the velocity of about the last this many seconds.
const THROW_MEMORY: f32 = 0.05;

/// A component that lets the user drag its node, by that or anything below it, with the primary button.
///
/// For the drag the node's authority is `Manual`, so its movers wait and its body follows it, pushing others aside. Then
/// the authority goes back. Widgets and reference frames are not dragged.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
#[must_use]
pub struct Draggable {
    /// The normal of the plane that it slides in, in its parent's space. With none, 2D content and 2D bodies stay in
    /// their plane, and anything else keeps its distance from the camera.
    pub plane: Option<Vec3>,
    /// Whether a body flies on at the speed that it is let go at.
    pub throws: bool,
}

impl Default for Draggable {
    fn default() -> Self {
        Self { plane: None, throws: true }
    }
}

impl Draggable {
    /// One that can be thrown.
    pub fn new() -> Self {
        Self::default()
    }

    fourfold_core::setters! {
        /// Has it slide in the plane with this normal, such as +Y for a table.
        plane: Vec3 => Some;
        /// Sets whether a body flies on at the speed that it is let go at.
        throws: bool;
    }
}

impl Descriptor for Draggable {
    type Subsystem = ();

    const TYPE_NAME: &'static str = "Draggable";

    defaults! { Draggable = Draggable::default(); }

    fn validate(&self, _: &SceneGraph, _: &(), _: Site) -> Result<()> {
        require!(
            self.plane.is_none_or(|normal| normal.try_normalize().is_some()),
            "the plane's normal is zero or not finite"
        );
        Ok(())
    }
}

/// A node that is being carried. Places are in its parent's space.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub(super) struct Grab {
    pub(super) node: NodeId,
    /// Who gets it back.
    owner: Ownership,
    blend: Option<Blend>,
    /// The point that was taken hold of, where it was then, and the node's position from there.
    point: Vec3,
    offset: Vec3,
    normal: Vec3,
    /// Its position at the last step.
    last: Vec3,
    velocity: Vec3,
}

/// Who had a node before the user took hold of it.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub(super) struct Hold {
    owner: Ownership,
    blend: Option<Blend>,
}

impl Hold {
    pub(super) fn take(graph: &mut SceneGraph, physics: &mut Physics, node: NodeId) -> Option<Self> {
        if let Some(heir) = targets::blend_of(graph, node.slot()).and_then(|blend| blend.heir) {
            blending::hand_over(graph, physics, node, heir, 0.0).ok()?;
        }
        let hold =
            Self { blend: graph.stores.take::<Blend>(node), owner: graph.nodes.slots[node.slot() as usize].owner };
        graph.nodes.hand_to(node.slot(), Authority::Manual);
        Some(hold)
    }

    /// A body goes on at a velocity in its parent's space.
    pub(super) fn release(self, graph: &mut SceneGraph, physics: &mut Physics, node: NodeId, velocity: Vec3) {
        // A handler may have given it to another meanwhile.
        if matches!(graph.nodes.slots[node.slot() as usize].owner, Ownership::Handed(Authority::Manual, _)) {
            graph.nodes.set_ownership(node.slot(), self.owner);
            self.blend.into_iter().for_each(|blend| _ = graph.put(node, blend));
            // What had claimed it may have been removed.
            graph.release_if_unclaimed(node.slot(), Authority::Kinematic);
            if !graph.has::<Body>(node) {
                graph.nodes.release(node.slot(), Authority::Physics);
            }
        }
        let velocity = physics.parent_in_space(graph, node.slot()).transform_vector3(velocity);
        physics.launch(graph, node, ReferenceFrame::default().velocity(velocity.as_dvec3()));
        physics.sync(graph);
    }
}

impl Input {
    pub(super) fn begin_grab(
        &mut self,
        graph: &mut SceneGraph,
        physics: &mut Physics,
        press: &Press,
    ) -> Option<NodeId> {
        let ((node, draggable), pick) = (draggable_under(graph, press)?, press.pick?);
        let (slot, pressed) = (node.slot(), pick.node.slot());
        let Ray { direction, .. } = picking::ray_above(graph, physics, slot, &press.aim.sight)?;
        let up_to_node: Vec<u32> =
            graph.nodes.hierarchy.lineage(pressed).take_while(|&below| below != slot).chain([slot]).collect();
        let point = if up_to_node.iter().any(|&slot| visuals::space_override(graph, slot).space.is_some()) {
            picking::point_above(graph, physics, slot, (pressed, pick.node_point), &press.aim.sight)?
        } else {
            up_to_node
                .into_iter()
                .fold(pick.node_point, |point, slot| graph.nodes.local_matrix(slot).transform_point3(point))
        };
        let position = graph.nodes.local(slot).position;
        let normal = draggable.plane.unwrap_or(if physics.settings_of(graph, slot).dimension == Dimension::Two {
            Vec3::Z
        } else if picking::is_flat(graph, pressed) && !picking::follows_view(graph, slot) {
            graph.nodes.local(slot).rotation * Vec3::Z
        } else {
            direction
        });
        let Hold { owner, blend } = Hold::take(graph, physics, node)?;
        let offset = position - point;
        self.grab = Some(Grab { node, owner, blend, point, offset, normal, last: position, velocity: Vec3::ZERO });
        physics.sync(graph);
        Some(node)
    }

    pub(super) fn carry_grab(&mut self, graph: &mut SceneGraph, physics: &mut Physics, sight: &PickRay) -> Option<()> {
        let grab = self.grab.filter(|grab| graph.contains(grab.node))?;
        let Ray { origin, direction } = picking::ray_above(graph, physics, grab.node.slot(), sight)?;
        let distance =
            Some((grab.point - origin).dot(grab.normal) / direction.dot(grab.normal)).filter(|it| *it >= 0.0)?;
        // Rounding must not lift it out of its plane, where it would be layered differently.
        let slide = (origin + direction * distance - grab.point).reject_from(grab.normal);
        let mut transform = targets::target_transform(graph, grab.node.slot());
        transform.position = grab.point + grab.offset + slide;
        frames::check_not_frame(graph, grab.node.slot()).ok()?;
        targets::set_pose(graph, grab.node.slot(), transform.checked().ok()?);
        physics.sync(graph);
        Some(())
    }

    /// Keeps up with how fast a carried node is going.
    pub(crate) fn track_grab_velocity(&mut self, graph: &mut SceneGraph) {
        if let Some(grab) = self.grab.as_mut().filter(|grab| graph.nodes.live(grab.node).is_some()) {
            let (position, delta) = (graph.nodes.local(grab.node.slot()).position, graph.time.delta());
            let velocity = (position - std::mem::replace(&mut grab.last, position)) / delta;
            grab.velocity = grab.velocity.lerp(velocity, delta / (delta + THROW_MEMORY));
        }
    }

    pub(super) fn end_grab(&mut self, graph: &mut SceneGraph, physics: &mut Physics) {
        self.end_carry(graph, physics);
        if let Some(Grab { node, owner, blend, velocity, .. }) = self.grab.take().filter(|it| graph.contains(it.node)) {
            let throws = graph.get::<Draggable>(node).is_ok_and(|draggable| draggable.throws);
            Hold { owner, blend }.release(graph, physics, node, if throws { velocity } else { Vec3::ZERO });
        }
    }
}

/// The node that a press would carry.
pub(super) fn draggable_under(graph: &SceneGraph, press: &Press) -> Option<(NodeId, Draggable)> {
    let pressed = press.pick.filter(|pick| press.button == PointerButton::Primary && graph.contains(pick.node))?;
    let mut lineage = graph.nodes.hierarchy.lineage(pressed.node.slot()).map(|slot| graph.nodes.id(slot));
    let found = lineage.find_map(|node| Some((node, *graph.stores.component::<Draggable>(node.slot())?)));
    found.filter(|&(node, _)| !graph.has::<ReferenceFrame>(node) && !widgets::is_widget(graph, pressed.node.slot()))
}
