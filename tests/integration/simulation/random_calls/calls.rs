//! One random call on a world. A refusal is an outcome like any other.

use std::sync::LazyLock;

use fourfold::prelude::*;
use fourfold::ui::*;
use fourfold::*;
use fourfold_core::codec;
use fourfold_core::content_store::ContentStore;
use serde::{Deserialize, Serialize};

use crate::simulation::scene_files::every_component::{UnusualValues, every_component};
use crate::support::Health;

const AWKWARD: [f32; 14] = [
    0.0,
    -0.0,
    1.0,
    -1.0,
    0.02,
    2000.0,
    -7.5,
    1e-40,
    1e-12,
    1e12,
    f32::MAX,
    f32::INFINITY,
    f32::NEG_INFINITY,
    f32::NAN,
];

/// Each component of the attic is a sample of its kind. The nodes that it names are those that a run begins with.
static SAMPLES: LazyLock<World> = LazyLock::new(|| every_component().unwrap());

fn number(random: &mut Random) -> f32 {
    if random.index(4) == 0 { AWKWARD[random.index(AWKWARD.len())] } else { random.range(-3.0..3.0) }
}

fn vector(random: &mut Random) -> Vec3 {
    let mut vector = random.point(Vec3::splat(-3.0), Vec3::splat(3.0));
    vector[random.index(3)] = number(random);
    vector
}

fn transform(random: &mut Random) -> Transform {
    let scale = if random.index(4) == 0 { vector(random) } else { Vec3::ONE };
    Transform::from(vector(random)).rotation(random.rotation()).scale(scale)
}

fn choose<T>(random: &mut Random, all: impl Iterator<Item = T>) -> Option<T> {
    let mut all: Vec<T> = all.collect();
    (!all.is_empty()).then(|| all.swap_remove(random.index(all.len())))
}

fn persistent(random: &mut Random, nodes: impl Iterator<Item = NodeId>) -> Option<NodeId> {
    choose(random, nodes.filter(|node| !node.is_transient()))
}

/// A value with one of its 32-bit numbers replaced, where it has any.
fn altered<T: AnyComponent>(value: &T, random: &mut Random) -> Option<T> {
    let mut shelf = ContentStore::default();
    let mut bytes = shelf.lend(|| codec::encode(value)).ok()?;
    let at = choose(random, (0..bytes.len().saturating_sub(4)).filter(|&at| bytes[at] == 0xca))?;
    bytes[at + 1..][..4].copy_from_slice(&number(random).to_be_bytes());
    shelf.lend(|| codec::decode(&bytes)).ok()
}

/// Adds, changes or removes a `T`. One that is mostly running state, which no call could set, is not altered.
fn use_kind<T: AnyComponent, const IS_ALTERED: bool>(
    world: &mut World,
    node: NodeId,
    random: &mut Random,
) -> Option<()> {
    let holder = if node.is_transient() { Some(node) } else { persistent(random, world.find_by_component::<T>()) };
    let sample =
        SAMPLES.get::<T>(choose(random, SAMPLES.find_by_component::<T>()).expect("the attic has one of each")).ok()?;
    let value =
        if IS_ALTERED && random.index(3) > 0 { altered(sample, random) } else { None }.unwrap_or(sample.clone());
    match random.index(5) {
        0 => world.remove::<T>(holder?).map(drop),
        1 => world.modify(holder?, |old| *old = value),
        2 if !node.is_transient() => world.spawn((transform(random), value)).map(drop),
        _ => world.insert(node, value),
    }
    .ok()
}

type Use = fn(&mut World, NodeId, &mut Random) -> Option<()>;

macro_rules! kinds {
    ($($altered:ident)*; $($whole:ident)*) => {
        &[$((stringify!($altered), use_kind::<$altered, true>),)* $((stringify!($whole), use_kind::<$whole, false>),)*]
    };
}

pub(super) const KINDS: &[(&str, Use)] = kinds! {
    Camera Instances LevelsOfDetail Light Material MaterialVariants Materials Mesh MorphWeights Occluder Skin
    Effects Emitter Highlight Section
    FirstPerson Fly Orbit Shake SpringArm Trackball Ik Agent Follow JointCommand LookAt Motion MoveTo RotateTo
    Body Character Collider Field Joint PhysicsWorld SoftBody ReferenceFrame Surface
    Flipbook Group2d Mask PointCloud Polyline Shape2d Space Sprite Stacking Text
    Accessible Disabled Draggable HitTest Layout Tooltip
    Button Canvas Chart Checkbox Image Label List Menu Panel Progress Radio ScrollView Slider TextInput Toggle Viewport
    ColorPicker Gizmo Grid NumberField OnlyIn Ruler SelectionBox Splitter Table Tabs TextArea Tree ViewCube
    DepthCamera ForceSensor Imu Lidar Robot RobotPhysics
    Health UnusualValues;
    Animator FollowPath Timeline
};

/// A call that a transient node can take too. `other` is any persistent node.
fn on_node(world: &mut World, node: NodeId, other: NodeId, random: &mut Random) -> Option<()> {
    match random.index(24) {
        0 => world.despawn(node),
        1 => world.set_parent(node, Some(other).filter(|_| random.index(4) > 0)),
        2 => world.reparent(node, other),
        3 => world.set_transform(node, transform(random)),
        4 => world.teleport(node, transform(random)),
        5 => world.set_enabled(node, random.index(3) > 0),
        6 => world.set_visible(node, random.index(2) > 0).and(world.set_opacity(node, number(random).abs() / 3.0)),
        7 => world.insert(node, (Name::new(["", "a", "#gone", "é\"\n"][random.index(4)]), Tag::new("t"))),
        8 => world.set_metadata(node, "note", f64::from(number(random))),
        9 => world.animate(Tween::by(node, Property::POSITION, vector(random), number(random).abs())).map(drop),
        10 => world.drive(node, Authority::Network, transform(random)).map(drop),
        11 => world.set_local_matrix(node, Some(transform(random).matrix()).filter(|_| random.index(2) > 0)),
        _ => return KINDS[random.index(KINDS.len())].1(world, node, random),
    }
    .ok()
}

fn on_world(world: &mut World, random: &mut Random) -> Option<()> {
    let (node, other) = (persistent(random, world.nodes())?, persistent(random, world.nodes())?);
    let mut body = || persistent(random, world.find_by_component::<Body>());
    let (body, base) = (body(), body());
    match random.index(40) {
        0 | 1 => world
            .spawn((transform(random), Body::dynamic(), Collider::cuboid(0.6, number(random).abs(), 0.4)))
            .map(drop),
        2 | 3 => world.body_mut(body?).and_then(|mut body| body.apply_impulse(vector(random))),
        4 => world.body_mut(body?).and_then(|mut body| body.apply_torque(vector(random))),
        5 => world.teleport(body?, transform(random)),
        6 => world.spawn(Joint::hinge(base, body?, vector(random), Vec3::Z).motor(number(random), 5.0)).map(drop),
        7 => world.set_joint_position(persistent(random, world.find_by_component::<Joint>())?, number(random)),
        8 => world.set_blend(body?, number(random).abs() / 3.0, number(random).abs()),
        9 => world.hand_over(node, [Authority::Physics, Authority::Animation, Authority::Manual][random.index(3)], 0.1),
        10 => world.set_gravity(vector(random)),
        11 => {
            let (soft, kick) = (persistent(random, world.find_by_component::<SoftBody>())?, vector(random));
            world.kick_soft_body(soft, |_| kick)
        }
        12 => {
            let mut animator = world.animator_mut(persistent(random, world.find_by_component::<Animator>())?).ok()?;
            animator.cross_fade(["slide", "rest"][random.index(2)], number(random)).map(drop)
        }
        13 => world
            .timeline_mut(persistent(random, world.find_by_component::<Timeline>())?)
            .ok()?
            .seek(number(random))
            .map(drop),
        14 => {
            let shift = vector(random);
            world.move_each(|node, _: &mut Health, transform| {
                transform.position += if node.is_transient() { Vec3::ZERO } else { shift }
            })
        }
        _ => return on_node(world, node, other, random),
    }
    .ok()
}

/// Changes the state, by its seed.
#[derive(Serialize, Deserialize)]
pub(super) struct Call(pub(super) u64);

impl Command for Call {
    const NAME: &'static str = "Call";

    fn apply(self, world: &mut World) -> Result<()> {
        on_world(world, &mut Random::seeded(self.0));
        Ok(())
    }
}

/// Changes only what is transient.
#[derive(Serialize, Deserialize)]
pub(super) struct Noise(pub(super) u64);

impl Command for Noise {
    const NAME: &'static str = "Noise";

    fn apply(self, world: &mut World) -> Result<()> {
        let random = &mut Random::seeded(self.0);
        let Some(other) = persistent(random, world.nodes()) else { return Ok(()) };
        world.spawn((Transient, Parent(other), Health(0), Mesh::sphere(0.1)))?;
        for _ in 0..3 {
            choose(random, world.nodes().filter(|node| node.is_transient()))
                .and_then(|node| on_node(world, node, other, random));
        }
        Ok(())
    }
}
