//! Giving a skeleton bodies and joints.

use std::f32::consts::FRAC_PI_2;

use fourfold_animation::BoneLimit;
use fourfold_messages::{Mesh, NodeId, Result, require};
use fourfold_solver::{Body, Collider, Dimension, Joint, Shape};
use glam::{Affine3A, Quat, Vec3};

use crate::{Character, World};

/// A limb's radius, and the length under which a bone gets no body, as shares of the skeleton's size.
const RADIUS: f32 = 0.045;
const SHORTEST: f32 = 0.02;
/// Where nothing else is said, a bone swings and twists by this many radians.
const SWING: f32 = 0.9;
const TWIST: f32 = 0.4;

/// How to make a skeleton fall. [`World::add_ragdoll`] builds it.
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

    fn check(&self, world: &World) -> Result<()> {
        require!(self.bones.len() >= 2, "it needs two bones, and has {}", self.bones.len());
        require!(self.bones.len() <= 1024, "{} bones is over the limit of 1,024", self.bones.len());
        for (index, &bone) in self.bones.iter().enumerate() {
            let (slot, name) = (world.nodes.slot(bone)?, world.describe(bone));
            let is_bare = !(world.has::<Body>(bone)
                || world.has::<Collider>(bone)
                || world.has::<Joint>(bone)
                || world.has::<Character>(bone));
            require!(is_bare, "{name} has a body, a collider or a joint already");
            require!(!self.bones[..index].contains(&bone), "{name} is listed twice");
            require!(world.physics_settings(slot).dimension == Dimension::Three, "{name} is in a 2D physics world");
        }
        for bone in self.radii.iter().map(|(bone, _)| bone).chain(self.limits.iter().map(|(bone, _)| bone)) {
            require!(self.bones.contains(bone), "{} is not one of its bones", world.describe(*bone));
        }
        for size in self.radii.iter().map(|&(_, radius)| radius).chain(self.radius).chain(self.mass) {
            require!(size > 0.0 && size.is_finite(), "a radius or a mass must be positive, not {size}");
        }
        self.limits.iter().try_for_each(|(_, limit)| limit.check())
    }

    /// The bones that get bodies, parents first.
    fn limbs(&self, world: &World) -> Vec<Limb> {
        let lineage =
            |bone: NodeId| world.nodes.hierarchy.lineage(bone.slot()).skip(1).map(|slot| world.nodes.id(slot));
        let matrix = |bone: NodeId| world.parent_in_space(bone.slot()) * world.nodes.local_matrix(bone.slot());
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

impl World {
    /// Builds a ragdoll on a skeleton as it stands, which should be its rest pose, and returns the bones that got
    /// bodies.
    ///
    /// It starts at a [blend](Self::set_blend) of 1, and so follows its animation and pushes what it touches. A blend
    /// of 0 lets it fall, and 1 over a second brings it back.
    ///
    /// # Errors
    ///
    /// A bone is missing, is in a 2D world, or has a body, a collider or a joint already, or the skeleton has no size.
    pub fn add_ragdoll(&mut self, ragdoll: &Ragdoll) -> Result<Vec<NodeId>> {
        self.build_ragdoll(ragdoll).map_err(|error| error.context("cannot build the ragdoll"))
    }

    fn build_ragdoll(&mut self, ragdoll: &Ragdoll) -> Result<Vec<NodeId>> {
        let below = ragdoll.top.map(|top| self.traverse(top)).transpose()?.into_iter().flatten().skip(1);
        let bones = ragdoll.bones.iter().copied().chain(below.filter(|&node| !self.has::<Mesh>(node))).collect();
        let ragdoll = &Ragdoll { bones, ..ragdoll.clone() };
        ragdoll.check(self)?;
        let limbs = ragdoll.limbs(self);
        require!(!limbs.is_empty(), "its bones are all at one place, or none is below another");
        let settings = *self.physics_settings(limbs[0].node.slot());
        let bulk = |limb: &Limb| {
            limb.radius * limb.radius * limb.ends.iter().map(|end| end.distance(limb.origin())).sum::<f32>()
        };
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
            let radius = limbs
                .iter()
                .enumerate()
                .filter(can_touch)
                .map(room)
                .fold(limb.radius, f32::min)
                .max(limb.radius / 10.0);
            let (body, collider) =
                (Body::dynamic().mass(density * bulk(limb).max(least)).angular_damping(1.5), limb.collider(radius));
            let joint = limb.parent.map(|parent| ragdoll.joint(limb, limbs[parent].node));
            require!(
                self.space_of(limb.node.slot()) == self.space_of(limbs[0].node.slot()),
                "its bones are in different physics worlds"
            );
            body.check(&settings)
                .and(collider.check(&settings))
                .and(joint.map_or(Ok(()), |joint| joint.check(&settings)))?;
            parts.push((limb.node, body, collider, joint));
        }
        for (node, body, collider, joint) in parts {
            self.put(node, super::Blend::new(self.aimed(node.slot()), 1.0));
            self.nodes.hand_to(node.slot(), crate::Authority::Blended);
            self.insert(node, (body, collider))?;
            self.insert(node, joint)?;
        }
        Ok(limbs.iter().map(|limb| limb.node).collect())
    }
}
