//! Portable objects. Each is built in a world of its own from the engine's components alone, and could be saved as a `.four` package
//! for any other program to spawn. Each stands on its origin.

use std::f32::consts::TAU;

use fourfold::prelude::*;
use fourfold::{BlendMode, Bundle, EmitterShape, Result, Spray};

fn object(build: impl FnOnce(&mut World) -> Result<()>) -> Result<Scene> {
    let mut world = World::new();
    build(&mut world).and_then(|()| world.to_scene())
}

fn paint(color: u32) -> Material {
    Material::new(Color::hex(color)).roughness(0.75).double_sided(true)
}

/// A round wooden bar between two points.
fn bar(from: [f32; 3], to: [f32; 3], radius: f32) -> impl Bundle {
    let (from, to) = (Vec3::from(from), Vec3::from(to));
    let place = Transform::from(from.midpoint(to)).rotation(Quat::from_rotation_arc(Vec3::Y, (to - from).normalize()));
    (place, Mesh::cylinder(radius, from.distance(to)), paint(0xa87b4c))
}

pub(crate) fn parasol() -> Result<Scene> {
    object(|world| {
        world.spawn((bar([0.0, -0.3, 0.0], [0.0, 2.42, 0.0], 0.025), Collider::capsule(0.03, 2.6)))?;
        for (first, name, color) in [(0, "stripes", 0xe4452f), (1, "canvas", 0xf7f3ea)] {
            let point = |gore: u32, (radius, height): (f32, f32)| {
                Quat::from_rotation_y(gore as f32 * TAU / 12.0) * Vec3::new(radius, height, 0.0)
            };
            let bands = [(0.0, 2.36), (0.7, 2.24), (1.35, 1.98), (1.37, 1.86)];
            let corners = (first..12).step_by(2).flat_map(|gore| {
                bands.windows(2).flat_map(move |band| {
                    [(0, 0), (0, 1), (1, 1), (0, 0), (1, 1), (1, 0)].map(|(side, end)| point(gore + side, band[end]))
                })
            });
            world.spawn((Name::new(name), Mesh::builder(corners.collect()).build()?, paint(color)))?;
        }
        Ok(())
    })
}

pub(crate) fn deck_chair() -> Result<Scene> {
    object(|world| {
        for x in [-0.3, 0.3] {
            world.spawn(bar([x, -0.05, 0.25], [x, 0.95, -0.6], 0.02))?;
            world.spawn(bar([x, -0.05, -0.7], [x, 0.42, 0.55], 0.02))?;
            world.spawn(bar([x, -0.05, -0.72], [x, 0.75, -0.44], 0.018))?;
        }
        world.spawn(bar([-0.3, 0.95, -0.6], [0.3, 0.95, -0.6], 0.02))?;
        world.spawn(bar([-0.3, 0.42, 0.55], [0.3, 0.42, 0.55], 0.02))?;
        for (name, [y, z], tilt, length) in [("back", [0.6, -0.32], 0.9, 0.9), ("seat", [0.335, 0.255], -0.28, 0.62)] {
            let place = Transform::at(0.0, y, z).rotation(Quat::from_rotation_x(tilt));
            world.spawn((
                Name::new(name),
                place,
                Mesh::cuboid(0.52, 0.01, length),
                paint(0x1f8fb8),
                Collider::cuboid(0.6, 0.06, length),
            ))?;
        }
        Ok(())
    })
}

pub(crate) fn flag() -> Result<Scene> {
    object(|world| {
        world.spawn((bar([0.0, -0.3, 0.0], [0.0, 4.6, 0.0], 0.03), Collider::capsule(0.03, 3.0)))?;
        let cloth = SoftBody::cloth(1.4, 0.9)
            .segments(12)
            .mass(0.12)
            .pin_along(Vec3::new(-0.7, -0.45, 0.0), Vec3::new(-0.7, 0.45, 0.0));
        world.spawn((Name::new("cloth"), Transform::at(0.74, 4.1, 0.0), cloth, paint(0xe4452f))).map(drop)
    })
}

pub(crate) fn swing() -> Result<Scene> {
    object(|world| {
        for (x, z) in [(-1.2, -0.9), (-1.2, 0.9), (1.2, -0.9), (1.2, 0.9)] {
            world.spawn((bar([x, -0.3, z], [x * 0.85, 2.6, 0.0], 0.05), Collider::capsule(0.05, 2.9)))?;
        }
        world.spawn(bar([-1.2, 2.55, 0.0], [1.2, 2.55, 0.0], 0.05))?;
        let plank = (Mesh::cuboid(0.6, 0.05, 0.25), paint(0xe4452f), Collider::cuboid(0.6, 0.05, 0.25).density(600.0));
        let seat = world.spawn((
            Name::new("seat"),
            Transform::at(0.0, 0.6, 0.0),
            plank,
            Body::dynamic().velocity(Vec3::Z * 2.0),
        ))?;
        for x in [-0.27, 0.27] {
            world.spawn((Parent(seat), bar([x, 0.0, 0.0], [x, 1.95, 0.0], 0.008)))?;
        }
        world.insert(seat, Joint::hinge(None, seat, Vec3::Y * 2.55, Vec3::X))
    })
}

pub(crate) fn campfire() -> Result<Scene> {
    object(|world| {
        for index in 0..10 {
            let out = Quat::from_rotation_y(index as f32 * TAU / 10.0) * Vec3::X;
            world.spawn((
                Transform::from(out * 0.5).scale(Vec3::new(1.0, 0.75, 1.15)),
                Mesh::sphere(0.13),
                paint(0x6c6a66),
            ))?;
            if index % 2 == 0 {
                world.spawn(bar((out * 0.34).into(), [0.0, 0.42, 0.0], 0.04))?;
            }
        }
        // The wind moves each particle by its size and its mass.
        let rising = |rate, mass| {
            Emitter::new(rate)
                .shape(EmitterShape::Ball(0.14))
                .spray(Spray::Cone { direction: Vec3::Y, angle: 0.25 })
                .gravity_scale(-0.25)
                .mass(mass)
        };
        let (bright, red) = (Color::linear(3.0, 1.3, 0.25), Color::linear(1.5, 0.15, 0.02));
        let flames = rising(90.0, 0.05)
            .speed(0.4..0.9)
            .lifetime(0.3..0.6)
            .size(0.16..0.3)
            .color_over_life([(0.0, bright), (1.0, red.alpha(0.0))]);
        world.spawn((
            Transform::at(0.0, 0.25, 0.0),
            flames,
            Material::unlit(Color::WHITE).blend_mode(BlendMode::Add),
        ))?;
        let grey = Color::linear(0.6, 0.6, 0.6);
        let smoke = rising(22.0, 0.12)
            .speed(0.6..1.2)
            .lifetime(2.0..3.5)
            .size(0.35..0.5)
            .size_over_life([(0.0, 0.6), (1.0, 3.5)]);
        let smoke = smoke.color_over_life([(0.0, grey.alpha(0.0)), (0.1, grey.alpha(0.22)), (1.0, grey.alpha(0.0))]);
        world.spawn((Transform::at(0.0, 0.7, 0.0), smoke, Material::lambert(Color::WHITE)))?;
        world.spawn((Transform::at(0.0, 0.8, 0.0), Light::point(3.0).color(Color::hex(0xff9440)).range(16.0))).map(drop)
    })
}

pub(crate) fn crate_() -> Result<Scene> {
    object(|world| {
        let body = (Body::dynamic(), Collider::cuboid(0.6, 0.4, 0.6).density(300.0));
        let whole = Parent(world.spawn((
            Name::new("crate"),
            Transform::at(0.0, 0.24, 0.0),
            Mesh::cuboid(0.56, 0.38, 0.56),
            paint(0xb98d58),
            body,
        ))?);
        for turn in (0..4).map(|side| Quat::from_rotation_y(side as f32 * TAU / 4.0)) {
            for (at, size) in [
                ([0.0, 0.17, 0.28], [0.6, 0.06, 0.04]),
                ([0.0, -0.17, 0.28], [0.6, 0.06, 0.04]),
                ([0.27, 0.0, 0.27], [0.06, 0.28, 0.06]),
            ] {
                world.spawn((
                    whole,
                    Transform::from(turn * Vec3::from(at)).rotation(turn),
                    Mesh::cuboid(size[0], size[1], size[2]),
                    paint(0x7d5a33),
                ))?;
            }
        }
        Ok(())
    })
}

pub(crate) fn ball() -> Result<Scene> {
    object(|world| {
        let body = (Body::dynamic().mass(0.5).angular_damping(5.0), Collider::sphere(0.25).restitution(0.5));
        let ball = world.spawn((
            Name::new("ball"),
            Transform::at(0.0, 0.3, 0.0),
            Mesh::sphere(0.25),
            paint(0xf7f3ea).roughness(0.3),
            body,
        ))?;
        for (turn, color) in [(0.0, 0xe4452f), (1.0, 0x1f8fb8), (2.0, 0xf2b630)] {
            let band =
                Transform::IDENTITY.rotation(Quat::from_rotation_x(turn * TAU / 6.0)).scale(Vec3::new(1.0, 0.85, 1.0));
            world.spawn((Parent(ball), band, Mesh::sphere(0.2525), paint(color).roughness(0.3)))?;
        }
        Ok(())
    })
}
