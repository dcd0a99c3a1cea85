//! The 3D part: a wrecking ball and its wall, a flag, a sheet that falls on a ball, jelly, and a pool.

use std::f32::consts::FRAC_PI_2;

use fourfold::prelude::*;
use fourfold::{Bundle, Filter, Result, Texture, Volume};

use crate::PALETTE;

const STONE: u32 = 0xdfe4ee;
const IRON: u32 = 0x2c3550;

fn paint(color: u32) -> Material {
    Material::new(Color::hex(color)).roughness(0.5)
}

fn block(width: f32, height: f32, depth: f32, color: u32) -> impl Bundle {
    (Mesh::cuboid(width, height, depth), Collider::cuboid(width, height, depth), paint(color))
}

fn checked(colors: [u32; 2], across: u32, down: u32) -> Result<Material> {
    let texel = |index: u32| (colors[((index % across + index / across) % 2) as usize] << 8 | 0xff).to_be_bytes();
    let texture = Texture::from_rgba(Size::new(across, down), (0..across * down).flat_map(texel).collect())?;
    Ok(Material::new(Color::WHITE).roughness(0.9).color_map(texture.filter(Filter::Nearest)))
}

pub(crate) fn spawn(world: &mut World) -> Result<()> {
    world.spawn((Transform::at(0.0, -0.25, 0.0), block(18.0, 0.5, 10.0, 0x5a6784)))?;
    wrecking_ball(world, Vec3::new(-1.6, 0.0, -2.4))?;
    flag(world, Vec3::new(-7.6, 0.0, -3.2))?;
    pool(world, Vec3::new(4.9, 0.0, 2.6))?;

    world.spawn((Transform::at(-5.6, 0.9, 2.0), Mesh::sphere(0.9), Collider::sphere(0.9), paint(STONE)))?;
    let level = Transform::at(-5.6, 3.0, 2.0).rotation(Quat::from_rotation_x(-FRAC_PI_2));
    world.spawn((level, SoftBody::cloth(3.0, 3.0).friction(1.0), checked([0xff6b4a, 0xfff4e6], 8, 8)?))?;

    let tipped = Transform::at(-1.9, 3.5, 2.8).rotation(Quat::from_rotation_z(0.5));
    world.spawn((tipped, SoftBody::cuboid(1.2, 1.2, 1.2), paint(PALETTE[2]).roughness(0.2)))?;
    world.spawn((Transform::at(0.3, 4.5, 3.0), SoftBody::sphere(0.65), paint(PALETTE[4]).roughness(0.2)))?;

    world.add_system("bring back the fallen", Priority::UPDATE, |world| {
        let fallen =
            world.find_by_component::<Body>().find(|&node| world.transform(node).is_ok_and(|at| at.position.y < -8.0));
        let Some(node) = fallen else { return Ok(()) };
        world.teleport(node, Transform::at(0.0, 8.0, 0.0))?;
        world.body_mut(node)?.set_velocity(Vec3::ZERO)
    });
    Ok(())
}

fn wrecking_ball(world: &mut World, foot: Vec3) -> Result<()> {
    for (row, column) in (0..6).flat_map(|row| (0..6 - row).map(move |column| (row, column))) {
        let place = foot + Vec3::new((column as f32 + row as f32 / 2.0 - 1.0) * 0.62, 0.25 + row as f32 * 0.5, 0.0);
        world.spawn((Transform::from(place), Body::dynamic(), block(0.6, 0.5, 0.6, PALETTE[(row + column) % 5])))?;
    }
    let top = foot + Vec3::new(-0.6, 5.6, 0.0);
    world.spawn((Transform::from(top + Vec3::new(0.0, -2.75, -1.6)), block(0.22, 5.7, 0.22, IRON)))?;
    world.spawn((Transform::from(top + Vec3::new(0.0, 0.2, -0.75)), block(0.22, 0.22, 1.92, IRON)))?;

    let hang = Vec3::new(-3.2, -1.4, 0.0);
    let iron = (Mesh::sphere(0.5), Collider::sphere(0.5), paint(0x8892a8).metallic(0.6).roughness(0.3));
    let ball = world.spawn((Transform::from(top + hang + hang.normalize() * 0.55), Body::dynamic().mass(2.0), iron))?;
    let rope = SoftBody::rope(Vec3::ZERO, hang, 0.04).segments(14).mass(0.5).pin(Vec3::ZERO).tie(hang, ball);
    world.spawn((Transform::from(top), rope, paint(0xe8c88a))).map(drop)
}

fn flag(world: &mut World, foot: Vec3) -> Result<()> {
    world.spawn((Transform::from(foot + Vec3::Y * 2.8), Mesh::cylinder(0.06, 5.6), paint(STONE)))?;
    let hoist = [-0.8, 0.8].map(|y| Vec3::new(-1.2, y, 0.0));
    let cloth = SoftBody::cloth(2.4, 1.6).segments(12).pin_along(hoist[0], hoist[1]);
    // The wind blows only on what is on this layer.
    let aloft = world.layer("aloft")?;
    world.spawn((
        Transform::from(foot + Vec3::new(1.25, 4.7, 0.0)),
        cloth,
        checked([0x3f9bff, 0xfff4e6], 6, 4)?,
        aloft,
    ))?;
    world.spawn(Field::wind(Vec3::new(14.0, 1.0, -2.0), 2.5).layers(aloft))?;
    world.spawn(Field::turbulence(45.0, 0.9, 2.5).layers(aloft)).map(drop)
}

fn pool(world: &mut World, foot: Vec3) -> Result<()> {
    let size = Vec3::new(4.6, 0.9, 2.8);
    for side in [-1.0, 1.0] {
        world.spawn((Transform::from(foot + Vec3::new(side * 2.4, 0.5, 0.0)), block(0.2, 1.0, 3.2, STONE)))?;
        world.spawn((Transform::from(foot + Vec3::new(0.0, 0.5, side * 1.5)), block(4.6, 1.0, 0.2, STONE)))?;
    }
    let middle = Transform::from(foot + Vec3::Y * size.y / 2.0);
    let water = (
        Mesh::cuboid(size.x, size.y, size.z),
        Material::new(Color::linear(0.03, 0.32, 0.8).alpha(0.7)).roughness(0.15),
    );
    world.spawn((middle, water, Field::buoyancy(3.0, 1.5).volume(Volume::Cuboid(size))))?;
    world.spawn((middle, Field::vortex(Vec3::Y, 0.7).volume(Volume::Cuboid(size + Vec3::Y * 0.6))))?;

    let shapes = [
        (Mesh::cuboid(0.9, 0.25, 0.6), Collider::cuboid(0.9, 0.25, 0.6)),
        (Mesh::sphere(0.3), Collider::sphere(0.3)),
        (Mesh::cylinder(0.22, 0.9), Collider::cylinder(0.22, 0.9)),
        (Mesh::cone(0.35, 0.6), Collider::cone(0.35, 0.6)),
    ];
    for (index, (mesh, collider)) in shapes.into_iter().cycle().take(6).enumerate() {
        let place = foot + Vec3::new(index as f32 * 0.7 - 1.75, 2.0 + index as f32 * 0.4, (index % 2) as f32 - 0.5);
        let place = Transform::from(place).rotation(world.random().rotation());
        world.spawn((place, Body::dynamic(), mesh, collider, paint(PALETTE[index % 3])))?;
    }
    Ok(())
}
