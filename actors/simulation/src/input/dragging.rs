//! Nodes that the user can carry about, and throw.

use fourfold_messages::{NodeId, PointerButton, Ray, Result, Sight, require};
use fourfold_motion::ReferenceFrame;
use fourfold_solver::{Body, Dimension};
use glam::Vec3;
use serde::{Deserialize, Serialize};

use super::pointer::Press;
use crate::blending::Blend;
use crate::scene::{Behaviour, Ownership, Site};
use crate::{AnyComponent, Authority, World};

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

    fourfold_messages::setters! {
        /// Has it slide in the plane with this normal, such as +Y for a table.
        plane: Vec3 => Some;
        /// Sets whether a body flies on at the speed that it is let go at.
        throws: bool;
    }
}

impl AnyComponent for Draggable {}

impl Behaviour for Draggable {
    const TYPE_NAME: &'static str = "Draggable";

    fn validate(&self, _: &World, _: Site) -> Result<()> {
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

impl World {
    /// The node that a press would carry.
    pub(super) fn draggable(&self, press: &Press) -> Option<(NodeId, Draggable)> {
        let pressed = press.pick.filter(|pick| press.button == PointerButton::Primary && self.contains(pick.node))?;
        let mut lineage = self.nodes.hierarchy.lineage(pressed.node.slot()).map(|slot| self.nodes.id(slot));
        let found = lineage.find_map(|node| Some((node, *self.stores.component::<Draggable>(node.slot())?)));
        found.filter(|&(node, _)| !self.has::<ReferenceFrame>(node) && !self.is_widget(pressed.node.slot()))
    }

    pub(super) fn grab(&mut self, press: &Press) -> Option<NodeId> {
        let ((node, draggable), pick) = (self.draggable(press)?, press.pick?);
        let (slot, pressed) = (node.slot(), pick.node.slot());
        let Ray { direction, .. } = self.ray_above(slot, &press.aim.sight)?;
        let up_to_node: Vec<u32> =
            self.nodes.hierarchy.lineage(pressed).take_while(|&below| below != slot).chain([slot]).collect();
        let point = if up_to_node.iter().any(|&slot| self.own_footing(slot).space.is_some()) {
            self.point_above(slot, (pressed, pick.node_point), &press.aim.sight)?
        } else {
            up_to_node
                .into_iter()
                .fold(pick.node_point, |point, slot| self.nodes.local_matrix(slot).transform_point3(point))
        };
        let position = self.nodes.local(slot).position;
        let normal = draggable.plane.unwrap_or(if self.physics_settings(slot).dimension == Dimension::Two {
            Vec3::Z
        } else if self.is_flat(pressed) && !self.follows_view(slot) {
            self.nodes.local(slot).rotation * Vec3::Z
        } else {
            direction
        });
        if let Some(heir) = self.blend_of(slot).and_then(|blend| blend.heir) {
            self.hand_over(node, heir, 0.0).ok()?;
        }
        let blend = self.stores.take::<Blend>(node);
        let owner = self.nodes.slots[slot as usize].owner;
        self.nodes.hand_to(slot, Authority::Manual);
        let offset = position - point;
        self.input.grab =
            Some(Grab { node, owner, blend, point, offset, normal, last: position, velocity: Vec3::ZERO });
        self.sync_physics();
        Some(node)
    }

    pub(super) fn carry_grab(&mut self, sight: &Sight) -> Option<()> {
        let grab = self.input.grab.filter(|grab| self.contains(grab.node))?;
        let Ray { origin, direction } = self.ray_above(grab.node.slot(), sight)?;
        let distance =
            Some((grab.point - origin).dot(grab.normal) / direction.dot(grab.normal)).filter(|it| *it >= 0.0)?;
        // Rounding must not lift it out of its plane, where it would be layered differently.
        let slide = (origin + direction * distance - grab.point).reject_from(grab.normal);
        self.update_transform(grab.node, |transform| transform.position = grab.point + grab.offset + slide).ok()
    }

    /// Keeps up with how fast a carried node is going.
    pub(crate) fn weigh_grab(&mut self) {
        if let Some(grab) = self.input.grab.as_mut().filter(|grab| self.nodes.live(grab.node).is_some()) {
            let (position, delta) = (self.nodes.local(grab.node.slot()).position, self.time.delta());
            let velocity = (position - std::mem::replace(&mut grab.last, position)) / delta;
            grab.velocity = grab.velocity.lerp(velocity, delta / (delta + THROW_MEMORY));
        }
    }

    pub(super) fn let_go(&mut self) {
        let Some(Grab { node, owner, blend, velocity, .. }) =
            self.input.grab.take().filter(|it| self.contains(it.node))
        else {
            return;
        };
        // A handler may have given it to another meanwhile.
        if matches!(self.nodes.slots[node.slot() as usize].owner, Ownership::Handed(Authority::Manual, _)) {
            self.nodes.set_ownership(node.slot(), owner);
            blend.into_iter().for_each(|blend| _ = self.put(node, blend));
            // What had claimed it may have been removed.
            self.review_movers(node, false);
            if !self.has::<Body>(node) {
                self.nodes.release(node.slot(), Authority::Physics);
            }
        }
        let throws = self.get::<Draggable>(node).is_ok_and(|draggable| draggable.throws);
        let velocity = self.parent_in_space(node.slot()).transform_vector3(if throws { velocity } else { Vec3::ZERO });
        self.launch(node, ReferenceFrame::default().velocity(velocity.as_dvec3()));
        self.sync_physics();
    }
}
