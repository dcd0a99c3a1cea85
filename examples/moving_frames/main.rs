//! A ship 1,000 km from the origin. Its cargo feels it surge, turn and roll, and keeps its velocity when it goes
//! overboard.

mod ship;

use fourfold::glam::DVec3;
use fourfold::prelude::*;
use fourfold::{ReferenceFrame, Result, SpringArm};

const CONTROLS: &str = "click: throw overboard   C: go aboard, then WASD and drag   space: pause";
const FAR_OUT: DVec3 = DVec3::new(800_000.0, 0.0, -600_000.0);

fn paint(color: u32) -> Material {
    Material::new(Color::hex(color)).roughness(0.5)
}

/// A frame that stands still, with water that things float in, and islets to show the way that the ship makes.
fn add_sea(world: &mut World) -> Result<NodeId> {
    let sea = world.spawn((ReferenceFrame::at(FAR_OUT), PhysicsWorld::new_3d()))?;
    world.spawn((
        Parent(sea),
        Transform::at(0.0, -0.5, 0.0),
        Mesh::cylinder(900.0, 1.0),
        paint(0x1f6fa8).roughness(0.35),
    ))?;
    world.spawn((Parent(sea), Field::buoyancy(1000.0, 1.5)))?;
    for index in 0..90 {
        let random = world.random();
        let (inside, size) = (index % 3 == 0, random.range(1.0..4.0));
        let place = Quat::from_rotation_y(random.range(0.0..std::f32::consts::TAU))
            * Vec3::Z
            * random.range(if inside { 5.0..31.0 } else { 72.0..130.0 });
        let islet = world.spawn((
            Parent(sea),
            Transform::from(place).scale(Vec3::new(1.5, 0.3, 1.5) * size),
            Mesh::sphere(1.0),
            paint(0xe9d3a6),
        ))?;
        world.spawn((Parent(islet), Transform::at(0.0, 2.2, 0.0), Mesh::cone(0.45, 3.0), paint(0x2f9463)))?;
    }
    Ok(sea)
}

/// Gives the sea what has left the deck, where it is and moving as it does, and loads the ship again.
fn watch_cargo(world: &mut World, ship: NodeId, sea: NodeId) -> Result<()> {
    for cargo in world.find_by_tag("cargo").collect::<Vec<_>>() {
        let aboard = world.relative(cargo, ship)?.origin.as_vec3();
        let is_off = aboard.z.abs() > ship::DECK.y / 2.0 + 0.6 || aboard.y < -1.0;
        if world.parent(cargo)? == Some(ship) && is_off {
            world.reparent(cargo, sea)?;
            ship::load(world, ship)?;
        } else if aboard.length() > 70.0 {
            world.despawn(cargo)?;
        }
    }
    Ok(())
}

fn main() -> Result<()> {
    let mut world = World::new();
    world.set_environment(Environment::default().background(Color::hex(0x6fb1f0), Color::hex(0xdcecfb)))?;
    world.spawn(Light::sun())?;
    let sea = add_sea(&mut world)?;
    let ship = ship::spawn(&mut world, sea)?;

    // The first camera goes with the ship and stays level. The second is behind a sailor on the deck.
    let boom = world.spawn((Parent(sea), Follow::new(ship)))?;
    let outside = world.spawn((
        Parent(boom),
        Camera::perspective().fov(0.7),
        Orbit::around(Vec3::Y).distance(24.0).angles(0.75, 0.36),
    ))?;
    let body = (Character::new().mass(2000.0), Collider::capsule(0.3, 1.0), Mesh::capsule(0.3, 1.0), paint(0x24365e));
    let sailor = world.spawn((Parent(ship), Transform::at(-4.4, 0.85, 2.4), body))?;
    world.spawn((Parent(sailor), Transform::at(0.0, 0.8, 0.0), Mesh::cylinder(0.26, 0.14), paint(0xffffff)))?;
    let view = (FirstPerson::new().angles(-1.3, -0.3).walking(3.5), SpringArm::new(5.0));
    let aboard = world.spawn((Parent(sailor), Transform::at(0.0, 1.0, 0.0), Camera::perspective().fov(1.0), view))?;

    world.add_system("sail", Priority::UPDATE, move |world| {
        let delta = f64::from(world.time().delta());
        let (origin, rotation) = ship::course(world.time().elapsed() + delta);
        world.modify(ship, |frame: &mut ReferenceFrame| frame.head_for(origin, rotation, delta))
    });
    world.add_system("watch cargo", Priority::UPDATE, move |world| watch_cargo(world, ship, sea));
    world.on(ship, move |world, click: &Click| {
        let Some(body) = click.body.filter(|&body| world.has_tag(body, "cargo")) else {
            return Ok(());
        };
        world.body_mut(body)?.set_velocity(Vec3::new(0.0, 7.0, 5.0_f32.copysign(click.local_point.z)))
    })?;
    world.on_any(move |world, pressed: &KeyPressed| {
        match pressed.key {
            Key::C => world.set_camera(if world.camera() == Some(outside) { aboard } else { outside })?,
            Key::Space => world.set_paused(!world.is_paused()),
            Key::Escape => world.exit(),
            _ => {}
        }
        Ok(())
    });

    Runtime::builder(world).title(format!("Moving frames   |   {CONTROLS}")).options(Options::from_args()).run()
}
