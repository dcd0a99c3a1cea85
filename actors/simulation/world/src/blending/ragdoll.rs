//! Giving a skeleton bodies and joints.

use std::f32::consts::FRAC_PI_2;

use fourfold_animation::BoneLimit;
use fourfold_core::{NodeId, Result, require};
use fourfold_graph::SceneGraph;
use fourfold_scene3d::Mesh;
use fourfold_solver::{Body, Collider, Dimension, Joint, Shape};
use glam::{Affine3A, Quat, Vec3};

use crate::physics::{Character, Physics};

/// A limb's radius, and the length under which a bone gets no body, as shares of the skeleton's size.
const RADIUS: f32 = 0.045;
const SHORTEST: f32 = 0.02;
/// Where nothing else is said, a bone swings and twists by this many radians.
const SWING: f32 = 0.9;
const TWIST: f32 = 0.4;

/// How to make a skeleton fall. [`World::add_ragdoll`](crate::World::add_ragdoll) builds it.
///
/// Each bone gets a body, with a capsule to each of the bones below it, and a joint to the bone above. A bone that ends
/// a limb reaches on by half of the one before. A very short bone gets nothing, and rides with the one above.
#[derive(Clone, Debug)]
#[must_use]
pub struct Ragdoll {
    bones: Vec<NodeId>,
    /// The node below which its bones are to be found.
    top: Option<NodeId>,
    mass: Option<f32>,
    radius: Option<f32>,
    radii: Vec<(NodeId, f32)>,
    limits: Vec<(NodeId, BoneLimit)>,
}

/// A bone, and the components that make it part of a ragdoll.
type BoneParts = (NodeId, Body, Collider, Option<Joint>);

/// A bone in the space of its physics world.
struct Limb {
    node: NodeId,
    matrix: Affine3A,
    parent: Option<usize>,
    ends: Vec<Vec3>,
    radius: f32,
}

impl Limb {
    fn origin(&self) -> Vec3 {
        self.matrix.translation.into()
    }

    /// The ends of the straight part of each capsule. They stop short of the joints, to leave room to bend.
    fn cores(&self) -> impl Iterator<Item = [Vec3; 2]> {
        self.ends.iter().map(|&end| {
            let inset = (self.radius / self.origin().distance(end)).min(0.4);
            [inset, 1.0 - inset].map(|share| self.origin().lerp(end, share))
        })
    }

    fn distance(&self, other: &Self) -> f32 {
        let points = |limb: &Self| {
            limb.cores().flat_map(|[a, b]| (0..=8).map(move |n| a.lerp(b, n as f32 / 8.0))).collect::<Vec<_>>()
        };
        let theirs = points(other);
        points(self)
            .into_iter()
            .flat_map(|own| theirs.iter().map(move |&their| own.distance(their)))
            .fold(f32::MAX, f32::min)
    }

    fn collider(&self, radius: f32) -> Collider {
        let (inwards, scale) = (self.matrix.inverse(), self.matrix.matrix3.x_axis.length());
        Collider::new(Shape::compound(self.cores().map(|core| {
            let [from, to] = core.map(|point| inwards.transform_point3(point));
            let turn = Quat::from_rotation_arc(Vec3::Y, (to - from).normalize());
            Shape::capsule(radius / scale, from.distance(to)).at(from.midpoint(to)).rotation(turn)
        })))
    }
}

impl Ragdoll {
    /// A ragdoll of these nodes, from the hips down. A root bone that stays on the ground would be a limb too, so leave
    /// it out.
    pub fn new(bones: impl IntoIterator<Item = NodeId>) -> Self {
        Self {
            bones: bones.into_iter().collect(),
            top: None,
            mass: None,
            radius: None,
            radii: Vec::new(),
            limits: Vec::new(),
        }
    }

    /// A ragdoll of a node, usually the hips, and of all below it that have no mesh.
    pub fn below(hips: NodeId) -> Self {
        Self { top: Some(hips), ..Self::new([hips]) }
    }

    /// Sets its whole mass, which is 70 kg by default.
    pub fn mass(self, mass: f32) -> Self {
        Self { mass: Some(mass), ..self }
    }

    /// Sets the radius of its limbs. By default it suits the skeleton's size. Limbs that would overlap at rest are made
    /// thinner.
    pub fn radius(self, radius: f32) -> Self {
        Self { radius: Some(radius), ..self }
    }

    /// Sets the radius of one bone.
    pub fn bone_radius(mut self, bone: NodeId, radius: f32) -> Self {
        self.radii.push((bone, radius));
        self
    }

    /// Sets how far a bone can turn from the pose that it has now. By default that is a cone of about 50 degrees.
    pub fn limit(mut self, bone: NodeId, limit: BoneLimit) -> Self {
        self.limits.push((bone, limit));
        self
    }

    fn check(&self, graph: &SceneGraph, physics: &Physics) -> Result<()> {
        require!(self.bones.len() >= 2, "it needs two bones, and has {}", self.bones.len());
        require!(self.bones.len() <= 1024, "{} bones is over the limit of 1,024", self.bones.len());
        for (index, &bone) in self.bones.iter().enumerate() {
            let (slot, name) = (graph.nodes.slot(bone)?, graph.describe(bone));
            let is_bare = !(graph.has::<Body>(bone)
                || graph.has::<Collider>(bone)
                || graph.has::<Joint>(bone)
                || graph.has::<Character>(bone));
            require!(is_bare, "{name} has a body, a collider or a joint already");
            require!(!self.bones[..index].contains(&bone), "{name} is listed twice");
            require!(physics.settings_of(graph, slot).dimension == Dimension::Three, "{name} is in a 2D physics world");
        }
        for bone in self.radii.iter().map(|(bone, _)| bone).chain(self.limits.iter().map(|(bone, _)| bone)) {
            require!(self.bones.contains(bone), "{} is not one of its bones", graph.describe(*bone));
        }
        for size in self.radii.iter().map(|&(_, radius)| radius).chain(self.radius).chain(self.mass) {
            require!(size > 0.0 && size.is_finite(), "a radius or a mass must be positive, not {size}");
        }
        self.limits.iter().try_for_each(|(_, limit)| limit.check())
    }

    /// The bones that get bodies, parents first.
    fn limbs(&self, graph: &SceneGraph, physics: &Physics) -> Vec<Limb> {
        let lineage =
            |bone: NodeId| graph.nodes.hierarchy.lineage(bone.slot()).skip(1).map(|slot| graph.nodes.id(slot));
        let matrix = |bone: NodeId| physics.parent_in_space(graph, bone.slot()) * graph.nodes.local_matrix(bone.slot());
        let place = |bone: NodeId| Vec3::from(matrix(bone).translation);
        let above = |bone: NodeId| lineage(bone).find(|above| self.bones.contains(above));
        let mut bones: Vec<_> = self.bones.iter().map(|&bone| (bone, above(bone), place(bone))).collect();
        bones.sort_by_cached_key(|&(bone, ..)| lineage(bone).count());
        let places = || bones.iter().map(|&(.., place)| place);
        let size = places().fold(Vec3::MIN, Vec3::max).distance(places().fold(Vec3::MAX, Vec3::min));

        let mut limbs: Vec<Limb> = Vec::new();
        for &(node, parent, origin) in &bones {
            let mut ends: Vec<_> =
                bones.iter().filter(|(_, parent, _)| *parent == Some(node)).map(|&(.., end)| end).collect();
            if ends.is_empty() {
                ends.extend(parent.map(|parent| origin + (origin - place(parent)) / 2.0));
            }
            ends.retain(|end| end.distance(origin) > SHORTEST * size);
            let own = self.radii.iter().rfind(|(bone, _)| *bone == node).map(|&(_, radius)| radius);
            let parent = lineage(node).find_map(|above| limbs.iter().position(|limb| limb.node == above));
            let limb =
                Limb { node, matrix: matrix(node), parent, ends, radius: own.or(self.radius).unwrap_or(RADIUS * size) };
            limbs.extend((!limb.ends.is_empty()).then_some(limb));
        }
        limbs
    }

    fn joint(&self, limb: &Limb, base: NodeId) -> Joint {
        let (anchor, along) = (limb.origin(), limb.ends[0] - limb.origin());
        let ball = |cone: f32| {
            Joint::ball_in_cone(base, limb.node, anchor, along, cone.min(3.0)).limits(-TWIST.min(cone), TWIST.min(cone))
        };
        match self.limits.iter().rfind(|(bone, _)| *bone == limb.node) {
            Some(&(_, BoneLimit::Hinge { axis, angles: [lowest, highest] })) => {
                let most = 3.9 * FRAC_PI_2;
                Joint::hinge(base, limb.node, anchor, limb.matrix.transform_vector3(axis))
                    .limits(lowest, highest.min(lowest + most))
            }
            Some(&(_, BoneLimit::Cone(cone))) => ball(cone),
            _ => ball(SWING),
        }
    }
}

/// What each bone that gets a body is to be given, parents first. All of it has been checked.
pub(crate) fn ragdoll_parts(graph: &SceneGraph, physics: &Physics, ragdoll: &Ragdoll) -> Result<Vec<BoneParts>> {
    let below = ragdoll.top.map(|top| graph.traverse(top)).transpose()?.into_iter().flatten().skip(1);
    let bones = ragdoll.bones.iter().copied().chain(below.filter(|&node| !graph.has::<Mesh>(node))).collect();
    let ragdoll = &Ragdoll { bones, ..ragdoll.clone() };
    ragdoll.check(graph, physics)?;
    let limbs = ragdoll.limbs(graph, physics);
    require!(!limbs.is_empty(), "its bones are all at one place, or none is below another");
    let settings = *physics.settings_of(graph, limbs[0].node.slot());
    let bulk =
        |limb: &Limb| limb.radius * limb.radius * limb.ends.iter().map(|end| end.distance(limb.origin())).sum::<f32>();
    // The solver does badly with a light body between heavy ones.
    let least = limbs.iter().map(bulk).fold(0.0, f32::max) / 8.0;
    let density = ragdoll.mass.unwrap_or(70.0 * settings.kilogram())
        / limbs.iter().map(|limb| bulk(limb).max(least)).sum::<f32>();

    let mut parts = Vec::new();
    for (index, limb) in limbs.iter().enumerate() {
        let can_touch =
            |&(at, other): &(usize, &Limb)| at != index && limb.parent != Some(at) && other.parent != Some(index);
        let room =
            |(_, other): (usize, &Limb)| 0.95 * limb.distance(other) * limb.radius / (limb.radius + other.radius);
        let radius =
            limbs.iter().enumerate().filter(can_touch).map(room).fold(limb.radius, f32::min).max(limb.radius / 10.0);
        let (body, collider) =
            (Body::dynamic().mass(density * bulk(limb).max(least)).angular_damping(1.5), limb.collider(radius));
        let joint = limb.parent.map(|parent| ragdoll.joint(limb, limbs[parent].node));
        require!(
            physics.space_of(graph, limb.node.slot()) == physics.space_of(graph, limbs[0].node.slot()),
            "its bones are in different physics worlds"
        );
        body.check(&settings)
            .and(collider.check(&settings))
            .and(joint.map_or(Ok(()), |joint| joint.check(&settings)))?;
        parts.push((limb.node, body, collider, joint));
    }
    Ok(parts)
}
