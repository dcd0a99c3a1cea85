//! Sparks that bounce, a fire, and a whirl on the GPU. Click the floor for a burst of confetti.

use std::f32::consts::PI;

use fourfold::prelude::*;
use fourfold::{
    BlendMode, Bloom, Effects, EmitterShape, Falloff, ParticleCollisions, ParticleTrail, Result, Spray, Volume,
};

fn main() -> Result<()> {
    let mut world = World::new();
    world.set_environment(
        Environment::default().background(Color::hex(0x05060c), Color::hex(0x121626)).intensity(0.25),
    )?;
    let orbit = Orbit::around(Vec3::Y * 1.9).distance(15.0).angles(0.0, 0.24);
    world.spawn((Camera::perspective().fov(0.6), orbit, Effects::default().bloom(Bloom::default())))?;
    let stone = Material::new(Color::hex(0x59607a)).roughness(0.6);
    let floor = world.spawn((
        Transform::at(0.0, -0.2, 0.0),
        Mesh::cuboid(17.0, 0.4, 9.0),
        Collider::cuboid(17.0, 0.4, 9.0),
        stone.clone(),
    ))?;
    world.spawn((Transform::at(-3.9, 0.7, 0.3), Mesh::sphere(0.7), Collider::sphere(0.7), stone))?;

    sparks(&mut world, Vec3::new(-5.6, 0.1, 0.0))?;
    fire(&mut world, Vec3::new(0.0, 0.15, 0.0))?;
    whirl(&mut world, Vec3::new(4.7, 0.1, 0.0))?;

    let confetti = Emitter::new(0.0)
        .spray(Spray::Cone { direction: Vec3::Y, angle: 0.6 })
        .speed(3.0..8.0)
        .lifetime(2.5..3.5)
        .spin(-9.0..9.0)
        .color(Color::hex(0xff4f9a)..Color::hex(0x3cf0ff))
        .size_over_life([(0.85, 1.0), (1.0, 0.0)])
        .collisions(ParticleCollisions::bounce(0.35).friction(0.6));
    let cannon = world.spawn((confetti, Mesh::cuboid(1.0, 0.15, 1.0), Material::unlit(Color::WHITE)))?;
    world.on(floor, move |world, click: &Click| {
        world.teleport(cannon, Transform::from(click.point + Vec3::Y * 0.05))?;
        world.modify(cannon, |emitter: &mut Emitter| emitter.burst += 400)
    })?;
    Runtime::builder(world).title("Particles").options(Options::from_args()).run()
}

/// Light that adds to what is behind it.
fn glow(brightness: f32) -> Material {
    Material::unlit(Color::linear(brightness, brightness, brightness)).blend_mode(BlendMode::Add)
}

fn sparks(world: &mut World, at: Vec3) -> Result<()> {
    let emitter = Emitter::new(170.0)
        .spray(Spray::Cone { direction: Vec3::new(0.14, 1.0, 0.0), angle: 0.16 })
        .speed(6.5..9.5)
        .lifetime(2.0..3.0)
        .size(0.035..0.06)
        .color_over_life([
            (0.0, Color::hex(0xfff2c4)),
            (0.45, Color::hex(0xffa53c)),
            (1.0, Color::hex(0xff3c14).alpha(0.0)),
        ])
        .collisions(ParticleCollisions::bounce(0.45))
        .trail(ParticleTrail::new(0.14));
    world.spawn((Transform::from(at), emitter, glow(3.0)))?;
    world
        .spawn((Transform::from(at + Vec3::new(0.6, 2.2, 0.6)), Light::point(9.0).color(Color::hex(0xffc27a))))
        .map(drop)
}

fn fire(world: &mut World, at: Vec3) -> Result<()> {
    let flame = [
        (0.0, Color::hex(0xffd27a).alpha(0.0)),
        (0.12, Color::hex(0xffb03c)),
        (0.5, Color::hex(0xf0480f)),
        (1.0, Color::TRANSPARENT),
    ];
    let rising = Emitter::new(260.0).shape(EmitterShape::Disc(0.55)).speed(0.4..1.1).gravity_scale(-0.28);
    let flames =
        rising.clone().lifetime(0.8..1.4).size(0.45..0.8).size_over_life([(0.0, 0.6), (0.25, 1.0), (1.0, 0.15)]);
    world.spawn((Transform::from(at), flames.color_over_life(flame), glow(0.45)))?;
    let mut embers = rising.lifetime(1.2..2.0).size(0.03..0.06).color(Color::hex(0xffd27a)..Color::hex(0xff5a1e));
    embers.rate = 40.0;
    world.spawn((Transform::from(at), embers, glow(5.0)))?;
    world.spawn((
        Transform::from(at + Vec3::Y * 3.0),
        Field::turbulence(9.0, 0.7, 1.5).volume(Volume::Cuboid(Vec3::new(3.0, 6.0, 3.0))),
    ))?;
    world.spawn((Transform::from(at + Vec3::Y * 1.1), Light::point(12.0).color(Color::hex(0xff8a3c)))).map(drop)
}

fn whirl(world: &mut World, at: Vec3) -> Result<()> {
    let emitter = Emitter::new(6_000.0)
        .on_gpu(true)
        .capacity(20_000)
        .shape(EmitterShape::Ring(0.25))
        .spray(Spray::Cone { direction: Vec3::Y, angle: PI })
        .speed(0.0..0.5)
        .gravity_scale(-0.3)
        .lifetime(2.2..3.2)
        .size(0.02..0.05)
        .color(Color::hex(0x2fb8ff)..Color::hex(0xb05cff));
    world.spawn((Transform::from(at), emitter, glow(1.6)))?;
    let column = Volume::Cuboid(Vec3::new(5.6, 16.0, 5.6));
    for field in [Field::vortex(Vec3::Y, 2.6), Field::drag(1.6, 0.0), Field::turbulence(2.5, 0.9, 0.6)] {
        world.spawn((Transform::from(at), field.volume(column)))?;
    }
    world.spawn((
        Transform::from(at + Vec3::Y * 4.6),
        Field::attractor(3.0).falloff(Falloff::Linear(4.0)).volume(column),
    ))?;
    world.spawn((Transform::from(at + Vec3::Y * 1.5), Light::point(9.0).color(Color::hex(0x6f8cff)))).map(drop)
}
