//! What stands round the tray: a cube with a vector orbit, a pendulum on a spring and a bouncing ball.

use std::f32::consts::{FRAC_PI_2, TAU};

use fourfold::prelude::*;
use fourfold::ui::{Edges, Label, Layout, Panel};
use fourfold::{Bundle, Cap, Gradient, Path, Polyline, Result, Stacking, Stroke};

use crate::mixer::block;

const AMBER: u32 = 0xffb82e;
const TEAL: u32 = 0x35e0b5;
const CORAL: u32 = 0xff6b4a;

/// A label in the world, which faces the camera and keeps its size.
pub(crate) fn caption(world: &mut World, text: &str, place: impl Bundle) -> Result<()> {
    let plate = (Panel::new().color(Color::hex(0x181c25).alpha(0.9)), Layout::row().padding(Edges::axes(10.0, 3.0)));
    let plate = world.spawn((place, Space::PixelBillboard, plate))?;
    world.spawn((Parent(plate), Label::new(text))).map(drop)
}

/// Lays what is drawn in the XY plane on the level.
fn level() -> Quat {
    Quat::from_rotation_x(-FRAC_PI_2)
}

/// A mover turns the cube and the moon, and a timeline lifts and tilts them. Returns the timeline's node.
pub(crate) fn orrery(world: &mut World, at: Vec3) -> Result<NodeId> {
    let lift = world.spawn(Transform::from(at))?;
    let cube = world.spawn((
        Parent(lift),
        Transform::IDENTITY.rotation(Quat::from_rotation_arc(Vec3::ONE.normalize(), Vec3::Y)),
        Mesh::cuboid(1.5, 1.5, 1.5),
        Material::new(Color::hex(AMBER)).metallic(0.2).roughness(0.3).emissive(Color::hex(0x5a2c00)),
        Motion::turning(Vec3::Y * 1.1),
    ))?;
    caption(world, "3D cube, 2D orbit", (Parent(lift), Transform::at(0.0, 2.1, 0.0)))?;

    let tilt = |roll: f32| Quat::from_rotation_z(roll) * Quat::from_rotation_x(-1.3);
    let dashes = Stroke::new(0.05).cap(Cap::Round).dashed([0.0, TAU * 3.0 / 90.0], 0.0);
    let rim = Shape2d::stroked(Path::circle(3.0)?, dashes, Color::hex(0xc8d6f5));
    let plane = world.spawn((Parent(lift), Transform::IDENTITY.rotation(tilt(0.2)), Space::Plane, rim))?;
    let arm = world.spawn((Parent(plane), Motion::turning(Vec3::Z * 1.3)))?;
    let fade = [(0.25, Color::hex(TEAL).alpha(0.0)), (0.9, Color::hex(TEAL)), (1.0, Color::hex(TEAL))];
    let tail = Shape2d::stroked(Path::arc(2.4, -5.0, 5.0)?, 0.16, Gradient::conic(Vec2::ZERO, 0.0, fade));
    world.spawn((Parent(arm), tail))?;
    let moon = Shape2d::filled(Path::star(5, 0.5, 0.23)?, Color::WHITE).stroke(0.06, Color::hex(TEAL));
    world.spawn((Parent(arm), Transform::at(2.4, 0.0, 0.0), Space::Billboard, Stacking::new().layer(1), moon))?;

    let swell = Timeline::new()
        .then(Tween::by(lift, Property::Y, 1.0, 2.0).ease(Easing::SineInOut))
        .with(Tween::to(plane, Property::ROTATION, tilt(-0.3), 2.0).ease(Easing::SineInOut))
        .then(Tween::to(cube, Property::COLOR, Color::hex(0xff4f8b), 1.0))
        .then(Tween::by(lift, Property::Y, -1.0, 2.0).ease(Easing::BounceOut))
        .with(Tween::to(plane, Property::ROTATION, tilt(0.2), 2.0).ease(Easing::SineInOut))
        .then(Tween::to(cube, Property::COLOR, Color::hex(AMBER), 1.0));
    world.spawn(swell.repeat(Repeat::Forever))
}

pub(crate) fn pendulum(world: &mut World, foot: Vec3) -> Result<()> {
    let hook = foot + Vec3::new(-2.6, 7.0, 0.0);
    world.spawn((Transform::from(foot + Vec3::Y * 3.6), block(0.25, 7.2, 0.25, 0xdfe4ee)))?;
    world.spawn((Transform::from(hook + Vec3::new(1.2, 0.1, 0.0)), block(2.8, 0.2, 0.24, 0xdfe4ee)))?;
    caption(world, "Spring pendulum", Transform::from(hook + Vec3::new(1.2, 0.8, 0.0)))?;

    let start = hook + Vec3::new(-1.3, -1.5, 0.0);
    let look = (Mesh::sphere(0.5), Material::new(Color::hex(0xb07cff)).metallic(0.3).roughness(0.25));
    let bob = world.spawn((
        Transform::from(start),
        look,
        Body::dynamic().mass(2.0),
        Collider::sphere(0.5),
        Draggable::new(),
    ))?;
    let turn = |share: f32| {
        Quat::from_rotation_y(share * TAU * 12.0) * Vec3::X * 0.2 * (share * 12.0).min(1.0) + Vec3::Y * share
    };
    let coil = Polyline::new((0..=240).map(|piece| turn(piece as f32 / 240.0)))?.width(2.0).color(Color::hex(0xe8ecf4));
    let spring = world.spawn((Transform::from(hook), coil, Joint::spring(None, bob, hook, start, 18.0, 0.0)))?;
    world.add_system("stretch the coil", Priority::CONSTRAINTS, move |world| {
        let (way, length) = (world.transform(bob)?.position - hook).normalize_and_length();
        let rotation = Quat::from_rotation_arc(Vec3::Y, way);
        world.set_transform(
            spring,
            Transform::from(hook).rotation(rotation).scale(Vec3::new(1.0, length.max(0.01), 1.0)),
        )
    });
    Ok(())
}

/// A pad throws the ball up, and each touch sends out a ripple. Returns the ball.
pub(crate) fn bouncer(world: &mut World, at: Vec3) -> Result<NodeId> {
    let look = (Mesh::cylinder(1.0, 0.2), Material::new(Color::hex(0x2c3550)));
    let pad = world.spawn((Transform::from(at + Vec3::Y * 0.1), look, Collider::cylinder(1.0, 0.2)))?;
    let ring = Shape2d::stroked(Path::circle(0.5)?, 0.06, Color::hex(CORAL));
    let ripple = world.spawn((Transform::from(at + Vec3::Y * 0.21).rotation(level()), ring))?;
    let spread = Timeline::from(
        Tween::to(ripple, Property::SCALE, Vec3::splat(3.2), 1.2).from(Vec3::ONE).ease(Easing::CubicOut),
    )
    .with(Tween::to(ripple, Property::OPACITY, 0.0, 1.2).from(1.0));
    world.insert(ripple, spread)?;

    let home = Transform::from(at + Vec3::Y * 3.5);
    let look = (Mesh::sphere(0.55), Material::new(Color::hex(CORAL)).roughness(0.3));
    let ball = world.spawn((home, look, Body::dynamic(), Collider::sphere(0.55).restitution(0.7), Draggable::new()))?;
    caption(world, "Rigid body", (Parent(ball), Transform::at(0.0, 1.2, 0.0)))?;
    world.on(ball, move |world, touch: &CollisionStarted| {
        if touch.other == pad {
            world.timeline_mut(ripple)?.restart()?;
            let inwards = (at - world.transform(ball)?.position).with_y(0.0) * 0.6;
            world.body_mut(ball)?.set_velocity(inwards + Vec3::Y * 7.5)?;
        }
        world.animate(Tween::to(ball, Property::EMISSIVE, Color::BLACK, 0.4).from(Color::hex(AMBER))).map(drop)
    })?;
    world.add_system("return the ball", Priority::UPDATE, move |world| {
        if world.transform(ball)?.position.y < -12.0 {
            world.teleport(ball, home)?;
            world.body_mut(ball)?.set_velocity(Vec3::ZERO)?;
        }
        Ok(())
    });
    Ok(ball)
}
