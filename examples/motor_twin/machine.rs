//! How the motor looks.

use std::f32::consts::{FRAC_PI_2, TAU};

use fourfold::prelude::*;
use fourfold::{Panorama, Result, Section, Shadows};

use super::Showing;
use super::plant::{Plant, Readings, Settings};

/// The housing moves by under a tenth of a millimetre, so that is drawn this many times as large.
pub(super) const MAGNIFIED: f32 = 25.0;
pub(super) const FLYWHEEL_X: f32 = 0.185;
const BED_Y: f32 = -0.165;
const SPRING_HEIGHT: f32 = 0.055;

#[derive(Clone, Copy)]
pub(super) struct Machine {
    plant: Plant,
    pub(super) windings: NodeId,
    pub(super) bearings: NodeId,
    springs: NodeId,
    weight: NodeId,
    /// What differs round the rotor, and what that averages to over a turn.
    sharp: NodeId,
    smeared: NodeId,
}

/// How far the rotor is from being seen sharply, from 0 to 1. At 3,000 rpm it turns 300 degrees between two frames, and a
/// sharp picture would seem to run backwards.
pub(super) fn smear(world: &World) -> Result<f32> {
    let rate = if world.is_paused() { 0.0 } else { world.time_scale() as f32 };
    let turn_a_frame = world.resource::<Readings>()?.speed.abs() * rate / 60.0;
    Ok(((turn_a_frame - 0.12) / 0.25).clamp(0.0, 1.0))
}

fn metal(color: u32, roughness: f32) -> Material {
    Material::new(Color::hex(color)).metallic(0.85).roughness(roughness)
}

fn paint(color: u32) -> Material {
    Material::new(Color::hex(color)).roughness(0.45)
}

/// Lays what is made about Y along the shaft.
fn axial(x: f32) -> Transform {
    Transform::at(x, 0.0, 0.0).rotation(Quat::from_rotation_z(-FRAC_PI_2))
}

/// A tube about the shaft, between two radii and two places along it.
fn ring([inner, outer]: [f32; 2], [from, to]: [f32; 2]) -> Result<Mesh> {
    let outline = [[inner, from], [outer, from], [outer, to], [inner, to], [inner, from]].map(Vec2::from);
    Mesh::merged([(Mesh::lathe(&outline)?, axial(0.0))])
}

/// Copies that are evenly spaced round the shaft.
fn round(count: u32, piece: &Mesh, first: Transform) -> Result<Mesh> {
    Mesh::merged((0..count).map(|index| {
        let turn = Quat::from_rotation_x(TAU * index as f32 / count as f32);
        (piece.clone(), Transform::from(turn * first.position).rotation(turn * first.rotation))
    }))
}

/// A copy at each end of the motor.
fn pair(piece: &Mesh, x: f32) -> Result<Mesh> {
    Mesh::merged([-x, x].map(|x| (piece.clone(), Transform::at(x, 0.0, 0.0))))
}

fn torus(radius: f32, tube: f32) -> Result<Mesh> {
    Mesh::merged([(Mesh::torus(radius, tube), axial(0.0))])
}

pub(super) fn spawn(world: &mut World, plant: Plant) -> Result<Machine> {
    let sky = Environment::default().panorama(Panorama::studio()).intensity(1.3);
    world.set_environment(sky.background(Color::hex(0x2b3447), Color::hex(0x11141c)))?;
    world.spawn(Light::sun().direction(Vec3::new(-0.35, -0.8, -0.5)).shadows(Shadows::new().reach(3.0).cascades(1)))?;
    let orbit = Orbit::around(Vec3::new(0.082, -0.062, 0.0)).distance(1.27).angles(0.55, 0.45);
    world.spawn((Camera::perspective().fov(0.5), orbit))?;

    let (windings, bearings) = stator(world, Parent(plant.housing))?;
    let (sharp, smeared, weight) = rotor(world, Parent(plant.rotor))?;
    Ok(Machine { plant, windings, bearings, springs: mounts(world)?, weight, sharp, smeared })
}

/// Returns the windings and the bearings' outer rings.
fn stator(world: &mut World, housing: Parent) -> Result<(NodeId, NodeId)> {
    let (case, foot) = (0x6385ab, Mesh::cuboid(0.03, 0.04, 0.13));
    let fins = round(
        28,
        &Mesh::cuboid(0.19, 0.012, 0.004),
        Transform::at(0.0, 0.0, 0.088).rotation(Quat::from_rotation_x(FRAC_PI_2)),
    )?;
    let feet = [-0.08, 0.08].map(|x| (foot.clone(), Transform::at(x, -0.088, 0.0).scale(Vec3::new(1.0, 0.7, 1.0))));
    for (mesh, material) in [
        (ring([0.075, 0.082], [-0.11, 0.11])?, paint(case)),
        (fins, paint(case)),
        (pair(&ring([0.027, 0.084], [-0.007, 0.007])?, 0.117)?, paint(0x3f556e)),
        (ring([0.067, 0.075], [-0.058, 0.058])?, metal(0x8c939e, 0.55)),
        (Mesh::merged(feet)?, paint(0x3f556e)),
    ] {
        world.spawn((housing, mesh, material))?;
    }
    world.spawn((housing, Transform::at(0.0, -0.106, 0.0), Mesh::cuboid(0.27, 0.008, 0.22), metal(0x7d8794, 0.5)))?;

    let coil = [[0.053, -0.062], [0.051, -0.08], [0.056, -0.092], [0.067, -0.092], [0.072, -0.08], [0.067, -0.062]];
    let outline = coil.into_iter().chain(coil.into_iter().rev().map(|[radius, x]| [radius, -x])).chain([coil[0]]);
    let coil = Mesh::lathe(&outline.map(Vec2::from).collect::<Vec<_>>())?;
    let windings = world.spawn((housing, axial(0.0), coil, paint(0)))?;
    let bearings = world.spawn((housing, pair(&ring([0.0205, 0.027], [-0.01, 0.01])?, 0.117)?, paint(0)))?;
    Ok((windings, bearings))
}

/// Returns what is seen when it is slow, what is seen when it is fast, and the weight that unbalances it.
fn rotor(world: &mut World, rotor: Parent) -> Result<(NodeId, NodeId, NodeId)> {
    let (steel, face) = (metal(0xd5dae2, 0.3), FLYWHEEL_X + 0.012);
    world.spawn((rotor, axial(0.03), Mesh::cylinder(0.011, 0.4), steel.clone()))?;
    world.spawn((rotor, ring([0.011, 0.043], [-0.058, 0.058])?, metal(0x9aa1ab, 0.45)))?;
    world.spawn((rotor, pair(&ring([0.011, 0.0135], [-0.01, 0.01])?, 0.117)?, steel.clone()))?;
    world.spawn((rotor, ring([0.011, 0.066], [FLYWHEEL_X - 0.012, face])?, metal(0xb4bbc6, 0.4)))?;
    world.spawn((rotor, ring([0.011, 0.022], [-0.16, -0.134])?, paint(0x20242c)))?;

    let (sharp, smeared) = (world.spawn(rotor)?, world.spawn(rotor)?);
    let (magnet, blade) = (Mesh::cuboid(0.11, 0.007, 0.03), Mesh::cuboid(0.003, 0.052, 0.028));
    let pole =
        |turn| Transform::from(Quat::from_rotation_x(turn) * Vec3::Y * 0.045).rotation(Quat::from_rotation_x(turn));
    let hole = Mesh::merged([(Mesh::cylinder(0.009, 0.025), axial(0.0))])?;
    for (mesh, material) in [
        (round(4, &magnet, pole(0.0))?, paint(0xb9c2cf)),
        (round(4, &magnet, pole(TAU / 8.0))?, paint(0x323946)),
        (pair(&round(9, &Mesh::sphere(0.0037), Transform::at(0.0, 0.017, 0.0))?, 0.122)?, steel),
        (round(7, &blade, Transform::at(-0.147, 0.047, 0.0).rotation(Quat::from_rotation_y(0.8)))?, paint(0x8794a8)),
        (round(6, &hole, Transform::at(FLYWHEEL_X, 0.0, 0.036))?, paint(0x1a1d24)),
    ] {
        world.spawn((Parent(sharp), mesh, material))?;
    }
    let veil = |color, alpha| Material::new(Color::hex(color).alpha(alpha)).roughness(0.5);
    for (mesh, material) in [
        (ring([0.043, 0.049], [-0.055, 0.055])?, veil(0x8a93a1, 0.9)),
        (pair(&torus(0.017, 0.0037)?, 0.122)?, veil(0xd5dae2, 0.6)),
        (ring([0.022, 0.073], [-0.157, -0.137])?, veil(0x8794a8, 0.3)),
        (ring([0.027, 0.045], [face, face + 0.0005])?, veil(0x1a1d24, 0.45)),
    ] {
        world.spawn((Parent(smeared), mesh, material))?;
    }
    let place = axial(0.0).position(Vec3::new(face + 0.005, 0.055, 0.0));
    let weight = world.spawn((Parent(sharp), place, Mesh::cylinder(0.008, 0.01), paint(0xff3b30)))?;
    Ok((sharp, smeared, weight))
}

/// Returns the springs, which are stretched along Y.
fn mounts(world: &mut World) -> Result<NodeId> {
    world.spawn((
        Transform::at(0.0, BED_Y - 0.01, 0.0),
        Mesh::cuboid(0.36, 0.02, 0.27),
        paint(0x1f2738).roughness(0.8),
    ))?;
    let turn = |at: f32| Quat::from_rotation_y(at * 5.0 * TAU) * Vec3::X * 0.015 + Vec3::Y * at * SPRING_HEIGHT;
    let coil = Mesh::tube(&(0..=80).map(|at| turn(at as f32 / 80.0)).collect::<Vec<_>>(), 0.0028)?;
    let corners = [[-1.0, -1.0], [-1.0, 1.0], [1.0, -1.0], [1.0, 1.0]];
    let coils = Mesh::merged(corners.map(|[x, z]| (coil.clone(), Transform::at(0.11 * x, 0.0, 0.088 * z))))?;
    world.spawn((Transform::at(0.0, BED_Y, 0.0), coils, paint(0xf0b543)))
}

impl Machine {
    pub(super) fn show(self, world: &mut World) -> Result<()> {
        let rise = world.resource::<Readings>()?.displacement;
        world.set_transform(self.plant.bench, Transform::at(0.0, rise * (MAGNIFIED - 1.0), 0.0))?;
        world.update_transform(self.springs, |springs| springs.scale.y = 1.0 + rise * MAGNIFIED / SPRING_HEIGHT)?;

        let smear = smear(world)?;
        for (node, opacity) in [(self.sharp, 1.0 - smear), (self.smeared, smear)] {
            world.set_opacity(node, opacity)?;
            world.set_visible(node, opacity > 0.0)?;
        }
        world.set_visible(self.weight, world.resource::<Settings>()?.imbalance)?;

        let ways: &[Vec3] = if world.resource::<Showing>()?.section { &[Vec3::Y, Vec3::Z] } else { &[] };
        world.set(self.plant.housing, Section::wedge(ways.iter().map(|&way| (Vec3::ZERO, way))))
    }
}
