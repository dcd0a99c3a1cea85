//! Joints in the scene: fixing them to their bodies, and telling the solvers which ones act.

use fourfold_messages::{Error, ErrorCode, NodeId, Result, require};
use fourfold_solver::{Body, BodyKind, Dimension, Joint, JointKind, JointLoad, JointSpec, JointStatus, Pose};
use glam::Vec3;
use serde::{Deserialize, Serialize};

use super::{Character, Physics, SpaceId, rigid};
use crate::scene::{Behaviour, Site};
use crate::{AnyComponent, Event, World};

/// A joint's load passed its limit, and it has been removed. It is emitted on the node that it was on.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct JointBroken {
    /// The node that had the joint.
    pub node: NodeId,
    /// The force in its last step.
    pub force: Vec3,
    /// The torque in its last step.
    pub torque: Vec3,
}

impl Event for JointBroken {}

#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
pub(super) struct Told {
    pub(super) space: SpaceId,
    joint: Joint,
    /// Of its bodies.
    serials: [Option<u64>; 2],
}

#[derive(Clone, Copy, Serialize, Deserialize)]
pub(super) struct JointLink {
    /// On the base and on the body.
    pub(super) frames: [Pose; 2],
    /// Where it stood when it last acted.
    pub(super) position: f32,
    pub(super) told: Option<Told>,
}

impl Physics {
    pub(super) fn joint(&self, node: NodeId) -> Option<JointStatus> {
        self.spaces.get(&self.links.joints.get(&node)?.told?.space)?.solver().joint(node)
    }

    pub(crate) fn joint_load(&self, node: NodeId) -> JointLoad {
        let space = self.links.joints.get(&node).and_then(|link| self.spaces.get(&link.told?.space));
        space.map(|space| space.solver().joint_load(node)).unwrap_or_default()
    }

    /// Its world may have been despawned since.
    fn remove_joint(&mut self, space: SpaceId, node: NodeId) {
        if self.spaces.contains_key(&space) {
            self.tell(space, move |solver| solver.remove_joint(node));
        }
    }

    pub(super) fn forget_joint(&mut self, node: NodeId) {
        let told = self.links.joints.remove(&node).and_then(|link| link.told);
        self.links.lapsed_joints.extend(told.map(|told| (told.space, node)));
    }
}

fn is_gear(joint: &Joint) -> bool {
    matches!(joint.kind, JointKind::Gear { .. })
}

impl AnyComponent for Joint {}

impl Behaviour for Joint {
    const TYPE_NAME: &'static str = "Joint";

    fn acts_on_state(&self) -> bool {
        true
    }

    fn takes_motor(&self) -> Option<bool> {
        Some(matches!(self.kind, JointKind::Hinge { .. } | JointKind::Slider { .. }))
    }

    fn validate(&self, world: &World, _: Site) -> Result<()> {
        require!(!is_gear(self) || self.base.is_some(), "a gear needs two joints");
        for end in self.base.into_iter().chain([self.body]) {
            if is_gear(self) {
                let kind = world.get::<Self>(end).map_err(|error| error.context("a gear couples two joints"))?.kind;
                let coupled = matches!(kind, JointKind::Hinge { .. } | JointKind::Slider { .. });
                fourfold_messages::require_related!(
                    coupled,
                    "a gear couples hinges and sliders, and the joint of {} is neither",
                    world.describe(end)
                );
            } else if !world.has::<Character>(end) {
                world.get::<Body>(end).map_err(|error| error.context("a joint ties bodies, or one body to no base"))?;
            }
        }
        let [base, body] = world.jointed(self);
        let body = body.unwrap_or(self.body);
        // A gear's joints may be given other bodies later, so a stored one can be found in either state.
        let code = if is_gear(self) { ErrorCode::InvalidSceneGraph } else { ErrorCode::InvalidValue };
        if base == Some(body) {
            return Err(Error::new(code, format!("the joint has {} at both ends", world.describe(body))));
        }
        let space = world.physics_world_of(body)?;
        if let Some(base) = base
            && world.physics_world_of(base)? != space
        {
            let [base, body] = [base, body].map(|end| world.describe(end));
            let message =
                format!("a joint cannot cross two physics worlds, and {base} and {body} are in different ones");
            return Err(Error::new(code, message));
        }
        self.check(&world.physics.spaces[&space].settings)
    }

    fn changed(world: &mut World, node: NodeId, old: Option<&Self>) {
        let Some(&joint) = world.stores.component::<Self>(node.slot()) else { return world.physics.forget_joint(node) };
        let dimension = world.physics.spaces[&world.space_of_joint(&joint)].settings.dimension;
        let geometry = |joint: &Self| (joint.base, joint.body, joint.feature(), joint.ends(dimension));
        let kept = old.filter(|old| geometry(old) == geometry(&joint)).zip(world.physics.links.joints.get(&node));
        match kept.map(|(old, link)| (joint.initial_position - old.initial_position, link.frames)) {
            None => world.fix_joint(node, world.rest_as_posed(&joint)),
            Some((0.0, _)) => {}
            Some((change, frames)) => {
                let position = world.joint(node).map_or(0.0, |status| status.position);
                world.fix_joint(node, JointRest { frames, position }.renumbered(&joint, change, dimension));
            }
        }
    }
}

/// Where a joint is on its base and its body, and where it stands. A scene file has this if the bodies have moved since
/// the joint was made. It goes to the joint, and is never kept as a component.
#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
pub(crate) struct JointRest {
    frames: [Pose; 2],
    position: f32,
}

impl JointRest {
    /// The same, with its zero moved so that every position is greater by `change`.
    fn renumbered(self, joint: &Joint, change: f32, dimension: Dimension) -> Self {
        let [base, body] = self.frames;
        let base = if change == 0.0 { base } else { base * joint.displacement(-change, dimension) };
        Self { frames: [base, body], position: self.position + change }
    }
}

impl AnyComponent for JointRest {}

impl Behaviour for JointRest {
    const TYPE_NAME: &'static str = "JointRest";

    fn acts_on_state(&self) -> bool {
        true
    }

    fn validate(&self, world: &World, site: Site) -> Result<()> {
        let is_sound = |frame: &Pose| frame.position.is_finite() && frame.rotation.is_normalized();
        require!(self.frames.iter().all(is_sound) && self.position.is_finite(), "its frames or position are not sound");
        site.node.map_or(Ok(()), |node| world.get::<Joint>(node).map(drop))
    }

    fn changed(world: &mut World, node: NodeId, _: Option<&Self>) {
        world.stores.take(node).into_iter().for_each(|rest| world.fix_joint(node, rest));
    }
}

impl World {
    fn space_of_joint(&self, joint: &Joint) -> SpaceId {
        self.jointed(joint)[1].and_then(|body| self.space_of(body.slot()))
    }

    /// That of a joint which is made now.
    fn rest_as_posed(&self, joint: &Joint) -> JointRest {
        let space = self.space_of_joint(joint);
        let dimension = self.physics.spaces[&space].settings.dimension;
        // Farther than any body is simulated, and near enough for a distance to be finite.
        let near = |pose: Pose| Pose { position: pose.position.clamp(Vec3::splat(-1e18), Vec3::splat(1e18)), ..pose };
        let (ends, bodies) = (joint.ends(dimension).map(near), [joint.base, Some(joint.body)]);
        let frames = [0, 1].map(|side| {
            let body =
                bodies[side].filter(|_| !is_gear(joint)).and_then(|body| rigid::pose(&self.nodes, body.slot(), space));
            body.map_or(ends[side], |body| ends[side].relative_to(near(rigid::seen_in(dimension, body))))
        });
        let spans =
            matches!(joint.kind, JointKind::Distance { .. } | JointKind::Rope { .. } | JointKind::Spring { .. });
        let position = if spans { ends[0].position.distance(ends[1].position) } else { 0.0 };
        JointRest { frames, position }.renumbered(joint, joint.initial_position, dimension)
    }

    fn fix_joint(&mut self, node: NodeId, JointRest { frames, position }: JointRest) {
        self.physics.forget_joint(node);
        self.physics.links.joints.insert(node, JointLink { frames, position, told: None });
    }

    /// That of a node's joint, unless making the joint again would give the same.
    pub(crate) fn joint_rest(&self, node: NodeId) -> Option<JointRest> {
        let (joint, link) = (self.stores.component::<Joint>(node.slot())?, self.physics.links.joints.get(&node)?);
        let rest = JointRest { frames: link.frames, position: self.joint(node).ok()?.position };
        let is_whole = joint.base.iter().chain([&joint.body]).all(|&end| self.contains(end));
        (is_whole
            && self.jointed(joint).iter().flatten().all(|&end| self.contains(end))
            && rest != self.rest_as_posed(joint))
        .then_some(rest)
    }

    /// How a node's joint stands, and the load on it. One that did not act in the latest step has no load.
    pub fn joint(&self, node: NodeId) -> Result<JointStatus> {
        self.get::<Joint>(node)?;
        let mut idle = JointStatus::default();
        idle.position = self.physics.links.joints.get(&node).map_or(0.0, |link| link.position);
        Ok(self.physics.joint(node).unwrap_or(idle))
    }

    /// Puts a node's hinge or slider at a position at once, and at rest, by moving the bodies that hang from it. Loops stay
    /// closed and gears in mesh. As with [`teleport`](Self::teleport), nothing is drawn or struck on the way.
    ///
    /// # Errors
    ///
    /// The joint is of another kind, does not act, or has no dynamic body. The position is outside its limits, or is one
    /// that its loops cannot reach.
    pub fn set_joint_position(&mut self, node: NodeId, position: f32) -> Result<()> {
        self.get::<Joint>(node)?;
        let moved = self.place_joint(node, position);
        let mut moved =
            moved.map_err(|error| error.context(format_args!("cannot set the joint of {}", self.describe(node))))?;
        // A node's transform is worked out from its parent's.
        moved.sort_by_cached_key(|body| self.nodes.hierarchy.lineage(body.slot()).count());
        for slot in moved.into_iter().map(NodeId::slot) {
            self.follow_body(slot);
            self.nodes.snap(slot);
            self.uproot_emitters(slot);
        }
        self.sync_physics();
        Ok(())
    }

    fn place_joint(&mut self, node: NodeId, position: f32) -> Result<Vec<NodeId>> {
        let joint = *self.get::<Joint>(node)?;
        require!(joint.takes_motor() == Some(true), "only a hinge or a slider can be put at a position");
        require!(position.abs() <= 1e9, "the position {position} is too large or not finite");
        let [lowest, highest] = joint.limits.unwrap_or([position; 2]);
        require!((lowest..=highest).contains(&position), "{position} is outside its limits, {lowest} to {highest}");
        let bodies = joint.base.into_iter().chain([joint.body]);
        let mut links = bodies.filter_map(|body| self.physics.links.bodies.get(&body));
        require!(links.any(|link| link.body.kind == BodyKind::Dynamic), "neither of its bodies is dynamic");
        let space = self.wanted(node, &joint).map(|told| told.space);
        require!(space.is_some(), "it does not act, since it or one of its bodies is disabled or gone");
        self.reconcile_joints();
        let moved = self.physics.tell(space.flatten(), move |solver| solver.place_joint(node, position));
        require!(moved.is_some(), "its loops, gears and limits do not let it reach {position}");
        Ok(moved.unwrap_or_default())
    }

    /// The two bodies that a joint ties. A gear's are those that its joints move.
    pub(super) fn jointed(&self, joint: &Joint) -> [Option<NodeId>; 2] {
        let moved = |end: NodeId| if is_gear(joint) { Some(self.get::<Joint>(end).ok()?.body) } else { Some(end) };
        [joint.base, Some(joint.body)].map(|end| end.and_then(moved))
    }

    /// What a solver should have of a joint, if it can act.
    fn wanted(&self, node: NodeId, joint: &Joint) -> Option<Told> {
        let links = &self.physics.links;
        let acts = |end: &NodeId| {
            let told = links.joints.get(end).and_then(|link| link.told);
            told.is_some_and(|told| matches!(told.joint.kind, JointKind::Hinge { .. } | JointKind::Slider { .. }))
        };
        if !self.nodes.is_active(node.slot()) || (is_gear(joint) && !joint.base.iter().chain([&joint.body]).all(acts)) {
            return None;
        }
        let ([base, body], live) = (self.jointed(joint), |end| links.bodies.get(&end).filter(|link| link.enabled));
        let body = live(body?)?;
        let base = match base {
            Some(base) => Some(live(base).filter(|base| base.space == body.space)?.serial),
            None => None,
        };
        Some(Told { space: body.space, joint: *joint, serials: [base, Some(body.serial)] })
    }

    pub(super) fn reconcile_joints(&mut self) {
        for (space, node) in std::mem::take(&mut self.physics.links.lapsed_joints) {
            self.physics.remove_joint(space, node);
        }
        let Some(store) = self.stores.get::<Joint>() else { return };
        for (node, joint) in
            [false, true].into_iter().flat_map(|gears| store.iter().filter(move |(_, joint)| is_gear(joint) == gears))
        {
            let (wanted, physics) = (self.wanted(node, joint), &mut self.physics);
            let Some(&link) = physics.links.joints.get(&node).filter(|link| link.told != wanted) else { continue };
            let position = physics.joint(node).map_or(link.position, |status| status.position);
            if let Some(told) = link.told.filter(|told| wanted.is_none_or(|wanted| wanted.space != told.space)) {
                physics.remove_joint(told.space, node);
            }
            if let Some(Told { space, .. }) = wanted {
                let joint = joint.seen_in(physics.spaces[&space].settings.dimension);
                physics.tell(space, move |solver| {
                    solver.set_joint(node, &JointSpec { joint, frames: link.frames }, position)
                });
            }
            physics.links.joints.insert(node, JointLink { position, told: wanted, ..link });
        }
    }
}
