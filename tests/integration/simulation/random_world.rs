//! A world with some of everything, which changes itself at random in every step.

use fourfold::prelude::*;
use fourfold::{Ccd, CustomField, FieldSample, Handler, Result, Texture, Volume};
use serde::{Deserialize, Serialize};

use crate::support::*;

/// It holds what the compact serialisers cannot: a mesh, and a value with no fixed form.
#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct Tally {
    bumps: u32,
    shape: Mesh,
    notes: serde_json::Value,
}

impl Resource for Tally {
    const NAME: &'static str = "Tally";
}

#[derive(Clone, Serialize, Deserialize)]
struct Wind(f32);

impl Component for Wind {
    const NAME: &'static str = "Wind";
}

impl CustomField for Wind {
    fn force(&self, probe: &FieldSample) -> Vec3 {
        Vec3::Y * self.0 * probe.mass
    }
}

struct CountHit;

impl Handler for CountHit {
    const NAME: &'static str = "CountHit";
    type Event = CollisionStarted;

    fn handle(world: &mut World, hit: &CollisionStarted) -> Result<()> {
        world.resource_mut::<Tally>()?.bumps += 1;
        world.get_mut::<Health>(hit.node).map(|health| health.0 -= (hit.impulse.length() * 100.0) as i32)
    }
}

/// Drops a piece of junk at a height.
#[derive(Serialize, Deserialize)]
pub(crate) struct Launch(pub(crate) f32);

impl Command for Launch {
    const NAME: &'static str = "Launch";

    fn apply(self, world: &mut World) -> Result<()> {
        let is_flat = world.random().index(3) == 0;
        let plane = world.find_by_name("plane").next().filter(|_| is_flat);
        let random = world.random();
        let place = Transform::from(random.point(Vec3::new(-1.5, self.0, -1.5), Vec3::new(1.5, self.0 + 1.0, 1.5)));
        let (place, size, kind) = (place.rotation(random.rotation()), random.range(0.3..0.8), random.index(4));
        let body = Body::dynamic().velocity(Vec3::NEG_Y * 3.0).ccd(if kind == 0 { Ccd::Swept } else { Ccd::Off });
        let shape = match kind {
            0 => Shape::sphere(size / 2.0),
            1 => Shape::convex_hull(Mesh::cone(size / 2.0, size).positions().step_by(9)),
            2 => Shape::compound([-0.2, 0.2].map(|x| Shape::capsule(0.15, size).at(Vec3::X * x))),
            _ => Shape::cuboid(size, size, size),
        };
        let parts = (place, body, Collider::new(shape).restitution(0.3), Mesh::sphere(size / 2.0));
        let junk = world.spawn((parts, plane.map(Parent), Tag::new("junk"), Health(100)))?;
        world.add_handler::<CountHit>(junk).map(drop)
    }
}

pub(crate) fn random_edit(world: &mut World) -> Result<()> {
    let junk: Vec<_> = world.find_by_tag("junk").collect();
    let [a, b] = [(); 2].map(|()| junk[world.random().index(junk.len())]);
    let middle = world.transform(a)?.position;
    match world.random().index(24) {
        0..=2 if junk.len() < 30 => Launch(2.5).apply(world)?,
        3 | 4 if junk.len() > 12 => world.despawn(a)?,
        5 => _ = world.spawn((Parent(a), Joint::hinge(a, b, middle, Vec3::Z).limits(-1.0, 1.0).break_force(30.0))),
        6 => world.teleport(a, Transform::at(0.0, 3.0, 0.0))?,
        7 => world.set_enabled(a, world.get::<Health>(a)?.0 % 3 != 0)?,
        8 => _ = world.body_mut(a)?.apply_force(Vec3::Y * 20.0),
        9 => world.modify(a, |collider: &mut Collider| collider.material.friction = 0.2)?,
        10 => world.set_metadata(a, "seen", serde_json::json!({ "by": [b.to_string(), 0.1] }))?,
        11 => world.body_mut(a)?.sleep(),
        _ => {}
    }
    Ok(())
}

pub(crate) fn random_world(seed: u64, with_soft_bodies: bool) -> Result<World> {
    let mut world = moving_world();
    *world.random() = fourfold::Random::seeded(seed);
    log(&mut world, "opened")?;
    world.register_command::<Launch>()?;
    world.insert_resource(Tally {
        bumps: 0,
        shape: Mesh::circle(1.0),
        notes: serde_json::json!({ "a": [1, null] }),
    })?;
    let heights: Vec<_> =
        (0..81).map(|index| (Vec2::new((index % 9) as f32, (index / 9) as f32) - 4.0).length_squared() / 6.0).collect();
    let paint = Material::default().color_map(Texture::from_rgba(Size::new(1, 1), vec![200, 90, 30, 255])?);
    let (size, bowl) = (Vec2::splat(12.0), Mesh::height_field(Vec2::splat(12.0), 9, &heights)?);
    world.spawn((
        Collider::new(if seed.is_multiple_of(2) {
            Shape::height_field(size, 9, &heights)
        } else {
            Shape::triangle_mesh(&bowl)
        }),
        bowl,
        paint,
    ))?;
    let plane = world.spawn((Name::new("plane"), Transform::at(0.0, 0.0, -9.0), PhysicsWorld::new_2d()))?;
    let walls = [Vec2::new(-3.0, 0.0), Vec2::new(3.0, 0.0), Vec2::new(3.0, 9.0), Vec2::new(-3.0, 9.0)];
    world.spawn((Parent(plane), Collider::new(Shape::closed_chain(&walls))))?;
    world.spawn((
        Parent(plane),
        Transform::at(2.0, 1.0, 0.0),
        Character::new().walk(Vec3::NEG_X * 0.4),
        Collider::capsule(0.3, 0.6),
    ))?;

    let [paddle, flywheel] = [0.6, 9.0].map(|y| {
        let body = world.spawn((Transform::at(0.0, y, 0.0), Body::dynamic(), Collider::cuboid(2.5, 0.4, 0.2))).unwrap();
        world.spawn(Joint::hinge(None, body, Vec3::Y * y, Vec3::Y)).unwrap()
    });
    world.modify(flywheel, |joint: &mut Joint| *joint = joint.motor(4.0, 20.0))?;
    world.spawn(Joint::gear(flywheel, paddle, -0.5))?;
    world.spawn((Field::turbulence(3.0, 1.0, 1.0).volume(Volume::Sphere(2.0)), Collider::sphere(1.0).sensor()))?;
    world.spawn((Transform::at(2.0, 1.0, 0.0), Field::custom::<Wind>().volume(Volume::Sphere(1.0)), Wind(15.0)))?;
    if with_soft_bodies {
        let hammock =
            SoftBody::cloth(2.0, 2.0).segments(6).pin(Vec3::new(-1.0, 1.0, 0.0)).pin(Vec3::new(1.0, 1.0, 0.0));
        world.spawn((Transform::at(0.0, 2.0, 0.0).rotation(Quat::from_rotation_x(-1.5)), hammock))?;
        world.spawn((Transform::at(1.0, 3.0, 1.0), SoftBody::cuboid(0.8, 0.8, 0.8).segments(2)))?;
        world.spawn((Parent(plane), Transform::at(0.0, 1.0, 0.0), SoftBody::sphere(0.6).segments(4)))?;
    }
    (0..14).try_for_each(|level| Launch(1.0 + level as f32 * 0.3).apply(&mut world))?;
    world.on_any(|world, entered: &SensorEntered| log(world, entered.other));
    world.on_any(|world, click: &Click| click.body.map_or(Ok(()), |body| world.body_mut(body)?.apply_impulse(Vec3::Y)));
    world.on_any(
        |world, _: &KeyPressed| {
            if world.is_paused() { log(world, "a key in a pause") } else { Launch(4.0).apply(world) }
        },
    );
    world.add_system("meddle", Priority::UPDATE, random_edit);
    // What it does here waits in the solver over the end of a step.
    world.add_system("meddle late", Priority::LAST, random_edit);
    Ok(world)
}
