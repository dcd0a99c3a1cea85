//! A mannequin made in code: its skeleton, its ragdoll, and clips for standing, walking, running and waving.

use std::f32::consts::{PI, TAU};

use fourfold::prelude::*;
use fourfold::{BoneLimit, Ragdoll, Result};

const KEYS: usize = 24;
const HEIGHT: f32 = 0.98;
const HIPS: usize = 0;
const CHEST: usize = 1;
const HEAD: usize = 2;
/// Where each side's upper arm, forearm, thigh and shin begin among the bones.
const SIDES: [(f32, usize); 2] = [(1.0, 3), (-1.0, 9)];

pub(crate) struct Figure {
    pub(crate) root: NodeId,
    pub(crate) hips: NodeId,
    pub(crate) chest: NodeId,
    pub(crate) waving_arm: NodeId,
}

/// Each bone's parent, its place in that, and the radius of what is drawn from the parent to it.
fn skeleton() -> Vec<(usize, Vec3, f32)> {
    let mut bones = vec![(HIPS, Vec3::Y * HEIGHT, 0.0), (HIPS, Vec3::Y * 0.24, 0.135), (CHEST, Vec3::Y * 0.36, 0.0)];
    for (side, first) in SIDES {
        let down = |length: f32| Vec3::NEG_Y * length;
        bones.extend([
            (CHEST, Vec3::new(side * 0.25, 0.23, 0.0), 0.0),
            (first, down(0.3), 0.058),
            (first + 1, down(0.27), 0.048),
        ]);
        bones.extend([
            (HIPS, Vec3::new(side * 0.105, -0.06, 0.0), 0.0),
            (first + 3, down(0.43), 0.082),
            (first + 4, down(0.42), 0.064),
        ]);
    }
    bones
}

fn track<T: fourfold::Animatable>(
    bone: usize,
    property: Property<T>,
    seconds: f32,
    value: impl Fn(f32) -> T,
) -> Result<Track> {
    let shares = || (0..=KEYS).map(|key| key as f32 / KEYS as f32);
    let (times, values): (Vec<_>, Vec<_>) = shares().map(|share| (share * seconds, value(share * TAU))).unzip();
    Track::new(bone, property, Interpolation::Linear, &times, &values)
}

/// One cycle of two paces along +Z.
fn gait(name: &str, seconds: f32, swing: f32) -> Result<Clip> {
    let turn = |bone, about: &dyn Fn(f32) -> Quat| track(bone, Property::ROTATION, seconds, about);
    let hips = |t: f32| Vec3::new(0.0, HEIGHT - swing * swing * 0.1 * (1.0 - (2.0 * t).cos()), 3.1 * swing * t / TAU);
    let mut tracks = vec![
        track(HIPS, Property::POSITION, seconds, hips)?,
        turn(HIPS, &|t| Quat::from_rotation_y(0.15 * swing * t.sin()))?,
        turn(CHEST, &|t| {
            Quat::from_rotation_x(0.3 * swing * swing + 0.02 * t.sin()) * Quat::from_rotation_y(-0.4 * swing * t.sin())
        })?,
    ];
    for (side, first) in SIDES {
        tracks.extend([
            turn(first, &|t| Quat::from_rotation_x(side * swing * t.sin()) * Quat::from_rotation_z(side * 0.1))?,
            turn(first + 1, &|_| Quat::from_rotation_x(-0.15 - 1.9 * swing * swing))?,
            turn(first + 3, &|t| Quat::from_rotation_x(-swing * (side * t.sin() + 0.2)))?,
            turn(first + 4, &|t| {
                Quat::from_rotation_x(swing * (0.2 + 1.9 * (side * (t + 0.5).cos()).max(0.0).powi(2)))
            })?,
        ]);
    }
    Ok(Clip::new(name, tracks))
}

fn wave() -> Result<Clip> {
    let (side, arm) = SIDES[1];
    let raised = Quat::from_rotation_z(side * 1.9) * Quat::from_rotation_y(side * PI / 2.0);
    let flap = |t: f32| Quat::from_rotation_x(-0.9 + 0.5 * t.sin());
    Ok(Clip::new(
        "wave",
        [track(arm, Property::ROTATION, 0.5, |_| raised)?, track(arm + 1, Property::ROTATION, 0.5, flap)?],
    ))
}

pub(crate) fn spawn(world: &mut World, place: Transform, color: u32) -> Result<Figure> {
    let (root, mut bones) = (world.spawn(place)?, Vec::new());
    let [paint, joints] = [color, 0x2b3247].map(|color| Material::new(Color::hex(color)).roughness(0.4));
    for (parent, offset, radius) in skeleton() {
        let parent = Parent(bones.get(parent).copied().unwrap_or(root));
        bones.push(world.spawn((parent, Transform::from(offset), Mesh::sphere(0.062), joints.clone()))?);
        if radius > 0.0 {
            let limb = Mesh::capsule(radius, (offset.length() - 2.0 * radius).max(0.12));
            world.spawn((
                parent,
                Transform::from(offset * if offset.y > 0.0 { 0.2 } else { 0.5 }),
                limb,
                paint.clone(),
            ))?;
        }
    }
    let mut add = |bone: usize, at: Transform, mesh, paint: &Material| {
        world.spawn((Parent(bones[bone]), at, mesh, paint.clone()))
    };
    add(CHEST, Transform::at(0.0, 0.14, 0.0).scale(Vec3::new(1.25, 1.0, 0.82)), Mesh::capsule(0.165, 0.06), &paint)?;
    add(HEAD, Transform::at(0.0, 0.13, 0.0), Mesh::capsule(0.115, 0.04), &paint)?;
    add(HEAD, Transform::at(0.0, 0.15, 0.07).scale(Vec3::new(1.5, 0.6, 1.0)), Mesh::sphere(0.06), &joints)?;
    for (_, first) in SIDES {
        add(first + 5, Transform::at(0.0, -0.02, 0.06).scale(Vec3::new(1.0, 0.75, 2.1)), Mesh::sphere(0.062), &joints)?;
    }

    let hinge = |angles| BoneLimit::Hinge { axis: Vec3::X, angles };
    let mut ragdoll = Ragdoll::new(bones.clone()).radius(0.07).bone_radius(bones[HEAD], 0.12);
    ragdoll = ragdoll
        .bone_radius(bones[HIPS], 0.13)
        .bone_radius(bones[CHEST], 0.14)
        .limit(bones[CHEST], BoneLimit::Cone(0.6));
    for (_, first) in SIDES {
        ragdoll = ragdoll.limit(bones[first], BoneLimit::Cone(2.2)).limit(bones[first + 1], hinge([-2.4, 0.0]));
        ragdoll = ragdoll.limit(bones[first + 3], BoneLimit::Cone(1.3)).limit(bones[first + 4], hinge([0.0, 2.3]));
    }
    world.add_ragdoll(&ragdoll)?;

    let clips = [gait("stand", 2.4, 0.0)?, gait("walk", 1.1, 0.42)?, gait("run", 0.68, 0.8)?, wave()?];
    world.insert(root, Animator::new(bones.clone(), clips))?;
    Ok(Figure { root, hips: bones[HIPS], chest: bones[CHEST], waving_arm: bones[SIDES[1].1] })
}
