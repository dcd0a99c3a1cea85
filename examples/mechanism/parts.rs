//! What the mechanism is built from.

use std::f32::consts::{FRAC_PI_2, TAU};

use fourfold::prelude::*;
use fourfold::{Bundle, Result};

pub(crate) const STEEL: u32 = 0xc9d1dd;
pub(crate) const BRASS: u32 = 0xf0b543;
pub(crate) const RED: u32 = 0xff6b4a;
pub(crate) const TEAL: u32 = 0x35c9a5;
pub(crate) const DARK: u32 = 0x2c3550;

pub(crate) fn paint(color: u32) -> Material {
    Material::new(Color::hex(color)).metallic(0.25).roughness(0.4)
}

/// Turns a cylinder to face the viewer.
pub(crate) fn facing() -> Quat {
    Quat::from_rotation_x(FRAC_PI_2)
}

pub(crate) fn block(width: f32, height: f32, depth: f32, color: u32) -> impl Bundle {
    (Mesh::cuboid(width, height, depth), Collider::cuboid(width, height, depth), paint(color))
}

pub(crate) fn pin(at: Vec3, radius: f32, length: f32) -> impl Bundle {
    (Transform::from(at).rotation(facing()), Mesh::cylinder(radius, length), paint(STEEL))
}

/// A toothed wheel on a shaft, with a tooth at the angle `phase`. The teeth are only drawn: a gear joint does their work.
pub(crate) fn wheel(world: &mut World, at: Vec3, radius: f32, teeth: u32, phase: f32, color: u32) -> Result<NodeId> {
    let wheel = world.spawn((Transform::from(at), Body::dynamic().mass(6.0 * radius)))?;
    let disc = (Mesh::cylinder(radius - 0.06, 0.22), Collider::cylinder(radius - 0.06, 0.22), paint(color));
    world.spawn((Parent(wheel), Transform::IDENTITY.rotation(facing()), disc))?;
    world.spawn((Parent(wheel), pin(Vec3::Z * -0.5, 0.12, 1.4)))?;
    for tooth in 0..teeth {
        let turn = Quat::from_rotation_z(phase + TAU * tooth as f32 / teeth as f32);
        let place = Transform::from(turn * Vec3::X * (radius - 0.02)).rotation(turn);
        world.spawn((Parent(wheel), place, Mesh::cuboid(0.17, 0.11, 0.2), paint(color)))?;
    }
    for hole in 0..teeth / 5 {
        let place = Quat::from_rotation_z(TAU * (hole as f32 + 0.5) / (teeth / 5) as f32) * Vec3::X * radius * 0.55;
        world.spawn((Parent(wheel), Transform::from(place.with_z(0.112)), Mesh::circle(radius * 0.16), paint(DARK)))?;
    }
    Ok(wheel)
}

/// A helix of flat wire from the origin to x = 1, to be stretched along X.
pub(crate) fn coil() -> Result<Mesh> {
    const PIECES: u32 = 22 * 16;
    let outwards = |piece: u32| Quat::from_rotation_x(TAU * piece as f32 / 16.0) * Vec3::Y;
    let edges = |piece: u32| {
        [0.0, 0.009].map(|width| outwards(piece) * 0.15 + Vec3::X * (piece as f32 / PIECES as f32 + width))
    };
    let faces = (0..PIECES).flat_map(|piece| [0, 2, 1, 1, 2, 3, 0, 1, 2, 1, 3, 2].map(|corner| 2 * piece + corner));
    let normals = (0..=PIECES).flat_map(|piece| [outwards(piece); 2]);
    Mesh::builder((0..=PIECES).flat_map(edges).collect()).normals(normals.collect()).indices(faces.collect()).build()
}
