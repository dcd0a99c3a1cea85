//! A skinned figure made in code: a skeleton, one mesh that bends with it, and a clip.

use std::f32::consts::{PI, TAU};

use fourfold::Result;
use fourfold::glam::{Affine3A, EulerRot};
use fourfold::prelude::*;

const BEAT_SECONDS: f32 = 1.6;
const KEYS: usize = 32;
const SIDES: u32 = 16;

const SHIRT: u32 = 0xff5a76;
const TROUSERS: u32 = 0x27407f;
const SKIN: u32 = 0xffd2a8;

struct Joint {
    parent: Option<usize>,
    /// Where it is at rest, in the figure's space.
    rest: Vec3,
    /// Its angles about X, Y and Z at a phase of the dance.
    dance: Box<dyn Fn(f32) -> Vec3>,
}

#[derive(Default)]
struct Figure {
    joints: Vec<Joint>,
    positions: Vec<Vec3>,
    normals: Vec<Vec3>,
    colors: Vec<Color>,
    bones: Vec<[u16; 4]>,
    weights: Vec<[f32; 4]>,
    indices: Vec<u32>,
}

impl Figure {
    fn joint(&mut self, parent: Option<usize>, rest: Vec3, dance: impl Fn(f32) -> Vec3 + 'static) -> usize {
        self.joints.push(Joint { parent, rest, dance: Box::new(dance) });
        self.joints.len() - 1
    }

    /// A rounded tube that follows the first of `bones` at its start and the second at its end.
    fn limb(&mut self, start: Vec3, end: Vec3, radii: [f32; 2], bones: [usize; 2], color: u32) {
        let frame = Quat::from_rotation_arc(Vec3::Y, (end - start).normalize());
        let cap = |along: f32, from: f32| (0..=5).map(move |ring| (along, from + ring as f32 * PI / 10.0));
        let rings = cap(0.0, -PI / 2.0).chain((1..12).map(|ring| (ring as f32 / 12.0, 0.0))).chain(cap(1.0, 0.0));
        for (ring, (along, latitude)) in rings.enumerate() {
            let first = self.positions.len() as u32;
            let share = ((along - 0.3) / 0.4).clamp(0.0, 1.0);
            for side in 0..SIDES {
                let outwards = Quat::from_rotation_y(TAU * side as f32 / SIDES as f32) * Vec3::Z;
                let normal = frame * (outwards * latitude.cos() + Vec3::Y * latitude.sin());
                self.positions.push(start.lerp(end, along) + normal * (radii[0] + (radii[1] - radii[0]) * along));
                self.normals.push(normal);
                self.colors.push(Color::hex(color));
                self.bones.push([bones[0] as u16, bones[1] as u16, 0, 0]);
                self.weights.push([1.0 - share, share, 0.0, 0.0]);
                if ring > 0 {
                    let (here, next) = (first + side, first + (side + 1) % SIDES);
                    self.indices.extend([here - SIDES, next - SIDES, next, here - SIDES, next, here]);
                }
            }
        }
    }

    fn ball(&mut self, center: Vec3, radius: f32, bone: usize, color: u32) {
        self.limb(center, center + Vec3::Y * radius * 0.1, [radius; 2], [bone; 2], color);
    }
}

fn model() -> Figure {
    let mut figure = Figure::default();
    let hips = figure.joint(None, Vec3::Y * 1.75, |t| Vec3::new(0.0, 0.45 * t.sin(), 0.08 * t.cos()));
    let chest = figure.joint(Some(hips), Vec3::Y * 2.25, |t| Vec3::new(0.08, -0.3 * t.sin(), -0.28 * t.cos()));
    let head =
        figure.joint(Some(chest), Vec3::Y * 3.0, |t| Vec3::new(0.15 * (2.0 * t).sin() - 0.15, 0.0, 0.2 * t.cos()));
    figure.limb(Vec3::Y * 1.85, Vec3::Y * 2.62, [0.36, 0.42], [hips, chest], SHIRT);
    figure.ball(Vec3::Y * 3.4, 0.42, head, SKIN);
    for side in [-1.0, 1.0] {
        let at = |x: f32, y: f32| Vec3::new(side * x, y, 0.0);
        figure.ball(at(0.15, 3.48) + Vec3::Z * 0.36, 0.06, head, 0x1c2030);

        let shoulder = figure.joint(Some(chest), at(0.42, 2.78), move |t| Vec3::Z * (side * 0.1 - 0.75 * t.cos()));
        let elbow =
            figure.joint(Some(shoulder), at(1.02, 2.78), move |t| Vec3::Z * (side * 0.7 - 0.7 * (t - 0.8).cos()));
        figure.limb(at(0.42, 2.78), at(1.62, 2.78), [0.17, 0.12], [shoulder, elbow], SHIRT);
        figure.ball(at(1.76, 2.78), 0.17, elbow, SKIN);

        let lift = move |t: f32| (side * t.sin()).max(0.0).powi(2);
        let hip = figure.joint(Some(hips), at(0.21, 1.65), move |t| Vec3::new(-1.2 * lift(t), 0.0, side * 0.08));
        let knee = figure.joint(Some(hip), at(0.21, 0.92), move |t| Vec3::X * 1.6 * lift(t));
        figure.limb(at(0.21, 1.65), at(0.21, 0.2), [0.22, 0.14], [hip, knee], TROUSERS);
        figure.limb(at(0.21, 0.15), at(0.24, 0.15) + Vec3::Z * 0.26, [0.16, 0.15], [knee; 2], 0xffffff);
    }
    figure
}

fn dance(joints: &[Joint]) -> Result<Clip> {
    let times: Vec<f32> = (0..=KEYS).map(|key| BEAT_SECONDS * key as f32 / KEYS as f32).collect();
    let phases = || times.iter().map(|time| TAU * time / BEAT_SECONDS);
    let hops: Vec<Vec3> = phases().map(|t| joints[0].rest + Vec3::Y * 0.16 * t.sin().powi(2)).collect();
    let mut tracks = vec![Track::position(0, Interpolation::Linear, &times, &hops)?];
    for (target, joint) in joints.iter().enumerate() {
        let turns: Vec<Quat> =
            phases().map(&joint.dance).map(|a| Quat::from_euler(EulerRot::YXZ, a.y, a.x, a.z)).collect();
        tracks.push(Track::rotation(target, Interpolation::Linear, &times, &turns)?);
    }
    Ok(Clip::new("dance", tracks))
}

pub(crate) fn spawn(world: &mut World, place: Transform) -> Result<()> {
    let figure = model();
    let root = world.spawn((place, Name::new("dancer")))?;
    let mut nodes = Vec::new();
    for joint in &figure.joints {
        let (parent, origin) =
            joint.parent.map_or((root, Vec3::ZERO), |parent| (nodes[parent], figure.joints[parent].rest));
        nodes.push(world.spawn((Parent(parent), Transform::from(joint.rest - origin)))?);
    }
    let inverse_binds: Vec<Affine3A> =
        figure.joints.iter().map(|joint| Affine3A::from_translation(-joint.rest)).collect();
    let mesh = Mesh::builder(figure.positions)
        .indices(figure.indices)
        .normals(figure.normals)
        .colors(figure.colors)
        .skinning(figure.bones, figure.weights)
        .build()?;
    let animator = Animator::new(nodes.clone(), [dance(&figure.joints)?]);
    world.insert(root, (mesh, Material::new(Color::WHITE), Skin::new(nodes, inverse_binds), animator))
}
