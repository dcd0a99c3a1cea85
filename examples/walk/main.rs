//! A walk on a beach, among objects that were each made in a world of their own and spawned here as copies.

mod objects;
#[path = "../flight/sky.rs"]
mod sky;
mod walker;

use clap::Parser;
use fourfold::prelude::*;
use fourfold::ui::{Label, Layout, Panel};
use fourfold::{Bloom, Effects, Overrides, Result, SpringArm};
use fourfold_outdoors::{Outdoors, Terrain};

const KEYS: &str = "W, A, S, D: walk   space: jump   drag: look   C: throw a crate   B: throw a ball";

/// Walk on a beach.
#[derive(Parser)]
struct Arguments {
    #[command(flatten)]
    sky: sky::Choices,
    #[command(flatten)]
    options: Options,
}

/// Spawns a copy that stands on the sand, or on the water.
fn put(world: &mut World, object: &Scene, overrides: &Overrides, place: Vec3, turn: f32) -> Result<NodeId> {
    let at = world.water_at(place).map(|water| water.position).or(world.ground_at(place)).unwrap_or(place);
    world.spawn_scene_with(object, overrides, Transform::from(at).rotation(Quat::from_rotation_y(turn)))
}

fn furnish(world: &mut World, origin: Vec3, [crate_, ball]: [&Scene; 2]) -> Result<()> {
    let (at, plain) = (|x, z| origin + Vec3::new(x, 0.0, z), Overrides::new());
    let (parasol, chair, flag, swing) =
        (objects::parasol()?, objects::deck_chair()?, objects::flag()?, objects::swing()?);
    for (index, color) in ["#e4452f", "#1f8fb8", "#f2b630", "#2f9e6b"].into_iter().enumerate() {
        let spot = at(7.0 + 6.5 * index as f32, -3.2 - 0.6 * index as f32);
        put(world, &parasol, &Overrides::new().set("stripes", "Material.color", color), spot, index as f32)?;
        for side in [-1.0, 1.0] {
            let cloth = Overrides::new().set("back", "Material.color", color).set("seat", "Material.color", color);
            put(world, &chair, &cloth, spot + Vec3::new(side, 0.0, 0.7), 0.25 * side - 0.5)?;
        }
    }
    put(world, &flag, &plain, at(12.0, 2.5), 0.6)?;
    put(world, &flag, &Overrides::new().set("cloth", "Material.color", "#f2b630"), at(34.0, 1.0), 0.6)?;
    put(world, &swing, &plain, at(11.0, -10.0), -1.0)?;
    put(world, &objects::campfire()?, &plain, at(4.5, -6.5), 0.0)?;
    put(world, ball, &plain, at(5.0, 1.5), 0.0)?;
    for (index, (x, z)) in [(8.0, 3.0), (8.9, 3.4), (16.0, 26.0), (24.0, 31.0), (30.0, 24.0)].into_iter().enumerate() {
        put(world, crate_, &plain, at(x, z), 0.7 * index as f32)?;
    }
    Ok(())
}

fn main() -> Result<()> {
    let Arguments { sky, options } = Arguments::parse();
    let mut world = World::new();
    let terrain = Terrain::region(sky.seed);
    let origin = terrain.land()?.landmarks().expect("a region has them").beach + Vec3::Z * 15.0;
    world.spawn(terrain)?;
    sky::add(&mut world, &sky)?;
    let (crate_, ball) = (objects::crate_()?, objects::ball()?);
    furnish(&mut world, origin, [&crate_, &ball])?;

    let feet = world.ground_at(origin).unwrap_or(origin);
    let walker = walker::spawn(&mut world, feet)?;
    let (look, lens) =
        (FirstPerson::new().walking(3.2).angles(-1.5, -0.14), Camera::perspective().fov(0.9).clip(0.15, 40_000.0));
    let effects = Effects::default().bloom(Bloom::default());
    let camera =
        world.spawn((Parent(walker), Transform::at(0.0, 0.9, 0.0), lens, look, SpringArm::new(5.5), effects))?;
    let panel = world.spawn((Panel::new(), Layout::column().anchored(0.5, 1.0).margin(12.0).padding(8.0)))?;
    world.spawn((Parent(panel), Label::new(KEYS).muted(true).scale(0.85)))?;

    world.on_any(move |world, pressed: &KeyPressed| {
        let (object, part) = match pressed.key {
            Key::C => (&crate_, "crate"),
            Key::B => (&ball, "ball"),
            _ => return Ok(()),
        };
        let heading = Quat::from_rotation_y(world.get::<FirstPerson>(camera)?.yaw);
        let from =
            Transform::from(world.transform(walker)?.position + heading * Vec3::new(0.0, 0.5, -1.0)).rotation(heading);
        let copy = world.spawn_scene(object, from)?;
        world.body_mut(world.find_part(copy, part)?)?.set_velocity(heading * Vec3::new(0.0, 5.0, -9.0))
    });
    Runtime::builder(world).title("Walk").options(options).run()
}
