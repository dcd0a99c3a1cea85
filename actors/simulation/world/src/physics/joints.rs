//! Joints in the scene: fixing them to their bodies, and telling the solvers which ones act.

use std::collections::BTreeMap;

use fourfold_core::{Error, ErrorCode, NodeId, Result, require};
use fourfold_graph::{Event, SceneGraph};
use fourfold_solver::{Body, BodyKind, Dimension, Joint, JointKind, JointLoad, JointSpec, JointStatus, Pose};
use glam::Vec3;
use serde::{Deserialize, Serialize};
use serde_json::json;

use super::character::Character;
use super::{Physics, SpaceId, rigid};
use crate::component::{Components, Descriptor, Exposure, SAMPLE_NODE, Site, defaults};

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
pub(super) struct JointInSolver {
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
    pub(super) told: Option<JointInSolver>,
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

impl Descriptor for Joint {
    type Subsystem = Physics;

    const TYPE_NAME: &'static str = "Joint";
    const RANK: i32 = 4;

    defaults! {
        Spring = json!({"stiffness": null, "damping": 0, "rest": 0}), needs stiffness;
        Joint = Joint::fixed(None, SAMPLE_NODE, Vec3::ZERO), needs kind body;
    }

    fn acts_on_state(&self) -> bool {
        true
    }

    fn takes_motor(&self) -> Option<bool> {
        Some(matches!(self.kind, JointKind::Hinge { .. } | JointKind::Slider { .. }))
    }

    fn validate(&self, graph: &SceneGraph, physics: &Physics, _: Site) -> Result<()> {
        require!(!is_gear(self) || self.base.is_some(), "a gear needs two joints");
        for end in self.base.into_iter().chain([self.body]) {
            if is_gear(self) {
                let kind = graph.get::<Self>(end).map_err(|error| error.context("a gear couples two joints"))?.kind;
                let coupled = matches!(kind, JointKind::Hinge { .. } | JointKind::Slider { .. });
                fourfold_core::require_related!(
                    coupled,
                    "a gear couples hinges and sliders, and the joint of {} is neither",
                    graph.describe(end)
                );
            } else if !graph.has::<Character>(end) {
                graph.get::<Body>(end).map_err(|error| error.context("a joint ties bodies, or one body to no base"))?;
            }
        }
        let [base, body] = jointed(graph, self);
        let body = body.unwrap_or(self.body);
        // A gear's joints may be given other bodies later, so a stored one can be found in either state.
        let code = if is_gear(self) { ErrorCode::InvalidSceneGraph } else { ErrorCode::InvalidValue };
        if base == Some(body) {
            return Err(Error::new(code, format!("the joint has {} at both ends", graph.describe(body))));
        }
        let space = physics.physics_world_of(graph, body)?;
        if let Some(base) = base
            && physics.physics_world_of(graph, base)? != space
        {
            let [base, body] = [base, body].map(|end| graph.describe(end));
            let message =
                format!("a joint cannot cross two physics worlds, and {base} and {body} are in different ones");
            return Err(Error::new(code, message));
        }
        self.check(&physics.spaces[&space].settings)
    }

    fn changed(graph: &mut SceneGraph, physics: &mut Physics, node: NodeId, old: Option<&Self>) {
        let Some(&joint) = graph.stores.component::<Self>(node.slot()) else { return physics.forget_joint(node) };
        let dimension = physics.spaces[&physics.space_of_joint(graph, &joint)].settings.dimension;
        let geometry = |joint: &Self| (joint.base, joint.body, joint.feature(), joint.ends(dimension));
        let kept = old.filter(|old| geometry(old) == geometry(&joint)).zip(physics.links.joints.get(&node));
        match kept.map(|(old, link)| (joint.initial_position - old.initial_position, link.frames)) {
            None => physics.fix_joint(node, physics.rest_as_posed(graph, &joint)),
            Some((0.0, _)) => {}
            Some((change, frames)) => {
                let position = physics.joint_status(graph, node).map_or(0.0, |status| status.position);
                physics.fix_joint(node, JointRest { frames, position }.renumbered(&joint, change, dimension));
            }
        }
    }
}

/// Where a joint is on its base and its body, and where it stands. A scene file has this if the bodies have moved since
/// the joint was made. It goes to the joint, and is never kept as a component.
#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
pub(crate) struct JointRest {
    pub(super) frames: [Pose; 2],
    pub(super) position: f32,
}

impl JointRest {
    /// The same, with its zero moved so that every position is greater by `change`.
    fn renumbered(self, joint: &Joint, change: f32, dimension: Dimension) -> Self {
        let [base, body] = self.frames;
        let base = if change == 0.0 { base } else { base * joint.displacement(-change, dimension) };
        Self { frames: [base, body], position: self.position + change }
    }
}

impl Descriptor for JointRest {
    type Subsystem = Physics;

    const TYPE_NAME: &'static str = "JointRest";
    const RANK: i32 = 5;
    const EXPOSURE: Exposure = Exposure::Stored;

    fn acts_on_state(&self) -> bool {
        true
    }

    fn validate(&self, graph: &SceneGraph, _: &Physics, site: Site) -> Result<()> {
        let is_sound = |frame: &Pose| frame.position.is_finite() && frame.rotation.is_normalized();
        require!(self.frames.iter().all(is_sound) && self.position.is_finite(), "its frames or position are not sound");
        site.node.map_or(Ok(()), |node| graph.get::<Joint>(node).map(drop))
    }

    fn changed(graph: &mut SceneGraph, physics: &mut Physics, node: NodeId, _: Option<&Self>) {
        graph.stores.take(node).into_iter().for_each(|rest| physics.fix_joint(node, rest));
    }
}

impl Physics {
    fn space_of_joint(&self, graph: &SceneGraph, joint: &Joint) -> SpaceId {
        jointed(graph, joint)[1].and_then(|body| self.space_of(graph, body.slot()))
    }

    /// That of a joint which is made now.
    fn rest_as_posed(&self, graph: &SceneGraph, joint: &Joint) -> JointRest {
        let space = self.space_of_joint(graph, joint);
        let dimension = self.spaces[&space].settings.dimension;
        // Farther than any body is simulated, and near enough for a distance to be finite.
        let near = |pose: Pose| Pose { position: pose.position.clamp(Vec3::splat(-1e18), Vec3::splat(1e18)), ..pose };
        let (ends, bodies) = (joint.ends(dimension).map(near), [joint.base, Some(joint.body)]);
        let frames = [0, 1].map(|side| {
            let body =
                bodies[side].filter(|_| !is_gear(joint)).and_then(|body| rigid::pose(&graph.nodes, body.slot(), space));
            body.map_or(ends[side], |body| ends[side].relative_to(near(rigid::seen_in(dimension, body))))
        });
        let spans =
            matches!(joint.kind, JointKind::Distance { .. } | JointKind::Rope { .. } | JointKind::Spring { .. });
        let position = if spans { ends[0].position.distance(ends[1].position) } else { 0.0 };
        JointRest { frames, position }.renumbered(joint, joint.initial_position, dimension)
    }

    fn fix_joint(&mut self, node: NodeId, JointRest { frames, position }: JointRest) {
        self.forget_joint(node);
        self.links.joints.insert(node, JointLink { frames, position, told: None });
    }

    /// Says exactly where a joint is on its base and on its body, and where it stands.
    pub(crate) fn set_joint_frames(&mut self, node: NodeId, frames: [Pose; 2], position: f32) {
        self.fix_joint(node, JointRest { frames, position });
    }

    /// Says where a joint stands, now that its bodies have been put there.
    pub(crate) fn restart_joint(&mut self, node: NodeId, position: f32) {
        self.links
            .joints
            .get(&node)
            .copied()
            .into_iter()
            .for_each(|link| self.set_joint_frames(node, link.frames, position));
    }

    /// Those of all joints, as they stand.
    pub(crate) fn joint_rests(&self, graph: &SceneGraph) -> BTreeMap<NodeId, JointRest> {
        self.links.joints.keys().filter_map(|&node| Some((node, self.present_rest(graph, node)?))).collect()
    }

    fn present_rest(&self, graph: &SceneGraph, node: NodeId) -> Option<JointRest> {
        let frames = self.links.joints.get(&node)?.frames;
        Some(JointRest { frames, position: self.joint_status(graph, node).ok()?.position })
    }

    /// That of a node's joint, unless making the joint again would give the same.
    pub(crate) fn joint_rest(&self, graph: &SceneGraph, node: NodeId) -> Option<JointRest> {
        let (joint, rest) = (graph.stores.component::<Joint>(node.slot())?, self.present_rest(graph, node)?);
        let is_whole = joint.base.iter().chain([&joint.body]).all(|&end| graph.contains(end));
        (is_whole
            && jointed(graph, joint).iter().flatten().all(|&end| graph.contains(end))
            && rest != self.rest_as_posed(graph, joint))
        .then_some(rest)
    }

    pub(crate) fn joint_status(&self, graph: &SceneGraph, node: NodeId) -> Result<JointStatus> {
        graph.get::<Joint>(node)?;
        let mut idle = JointStatus::default();
        idle.position = self.links.joints.get(&node).map_or(0.0, |link| link.position);
        Ok(self.joint(node).unwrap_or(idle))
    }

    pub(crate) fn place_joint(&mut self, graph: &mut SceneGraph, node: NodeId, position: f32) -> Result<Vec<NodeId>> {
        let joint = *graph.get::<Joint>(node)?;
        require!(joint.takes_motor() == Some(true), "only a hinge or a slider can be put at a position");
        require!(position.abs() <= 1e9, "the position {position} is too large or not finite");
        let [lowest, highest] = joint.limits.unwrap_or([position; 2]);
        require!((lowest..=highest).contains(&position), "{position} is outside its limits, {lowest} to {highest}");
        let bodies = joint.base.into_iter().chain([joint.body]);
        let mut links = bodies.filter_map(|body| self.links.bodies.get(&body));
        require!(links.any(|link| link.body.kind == BodyKind::Dynamic), "neither of its bodies is dynamic");
        let space = self.wanted(graph, node, &joint).map(|told| told.space);
        require!(space.is_some(), "it does not act, since it or one of its bodies is disabled or gone");
        self.reconcile_joints(graph);
        self.tell(space.flatten(), move |solver| solver.place_joint(node, position))
    }

    /// What a solver should have of a joint, if it can act.
    fn wanted(&self, graph: &SceneGraph, node: NodeId, joint: &Joint) -> Option<JointInSolver> {
        let links = &self.links;
        let acts = |end: &NodeId| {
            let told = links.joints.get(end).and_then(|link| link.told);
            told.is_some_and(|told| matches!(told.joint.kind, JointKind::Hinge { .. } | JointKind::Slider { .. }))
        };
        if !graph.nodes.is_active(node.slot()) || (is_gear(joint) && !joint.base.iter().chain([&joint.body]).all(acts))
        {
            return None;
        }
        let ([base, body], live) = (jointed(graph, joint), |end| links.bodies.get(&end).filter(|link| link.enabled));
        let body = live(body?)?;
        let base = match base {
            Some(base) => Some(live(base).filter(|base| base.space == body.space)?.serial),
            None => None,
        };
        Some(JointInSolver { space: body.space, joint: *joint, serials: [base, Some(body.serial)] })
    }

    pub(super) fn reconcile_joints(&mut self, graph: &mut SceneGraph) {
        for (space, node) in std::mem::take(&mut self.links.lapsed_joints) {
            self.remove_joint(space, node);
        }
        let Some(store) = graph.stores.get::<Joint>() else { return };
        for (node, joint) in
            [false, true].into_iter().flat_map(|gears| store.iter().filter(move |(_, joint)| is_gear(joint) == gears))
        {
            let wanted = self.wanted(graph, node, joint);
            let Some(&link) = self.links.joints.get(&node).filter(|link| link.told != wanted) else { continue };
            let position = self.joint(node).map_or(link.position, |status| status.position);
            if let Some(told) = link.told.filter(|told| wanted.is_none_or(|wanted| wanted.space != told.space)) {
                self.remove_joint(told.space, node);
            }
            if let Some(JointInSolver { space, .. }) = wanted {
                let joint = joint.seen_in(self.spaces[&space].settings.dimension);
                self.tell(space, move |solver| {
                    solver.set_joint(node, &JointSpec { joint, frames: link.frames }, position)
                });
            }
            self.links.joints.insert(node, JointLink { position, told: wanted, ..link });
        }
    }
}

/// The two bodies that a joint ties. A gear's are those that its joints move.
pub(super) fn jointed(graph: &SceneGraph, joint: &Joint) -> [Option<NodeId>; 2] {
    let moved = |end: NodeId| if is_gear(joint) { Some(graph.get::<Joint>(end).ok()?.body) } else { Some(end) };
    [joint.base, Some(joint.body)].map(|end| end.and_then(moved))
}
