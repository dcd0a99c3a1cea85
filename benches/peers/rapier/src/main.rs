//! The boxes of `bodies` in Rapier alone, with no scene to keep in step.
//!
//! `rapier-baseline bodies [COUNT]` prints one JSON line.

use std::time::Instant;

use rapier3d::prelude::*;

const WARM_UP_STEPS: usize = 60;
const TIMED_STEPS: usize = 120;

fn pile(count: usize) -> PhysicsWorld {
    let mut world = PhysicsWorld::new();
    // These are the settings that fourfold gives Rapier for this scene, where they are not Rapier's own.
    world.integration_parameters.normalized_contact_recycle_distance = 0.02;
    world.integration_parameters.normalized_max_linear_velocity = 1e5;
    let ground = RigidBodyBuilder::fixed().translation(Vector::new(0.0, -0.5, 0.0));
    world.insert(ground, ColliderBuilder::cuboid(120.0, 0.5, 120.0));
    let side = (count as f32 / 8.0).sqrt().ceil() as usize;
    let centred = |cell: usize| (cell as f32 - (side - 1) as f32 / 2.0) * 1.4;
    for i in 0..count {
        let place = Vector::new(centred(i % side), 1.2 + 2.4 * (i / (side * side)) as f32, centred(i / side % side));
        let body = RigidBodyBuilder::dynamic().translation(place).can_sleep(false);
        world.insert(body, ColliderBuilder::cuboid(0.5, 0.5, 0.5));
    }
    world
}

fn main() {
    let count = std::env::args().nth(2).map_or(5_000, |count| count.parse().expect("COUNT is a number"));
    let mut world = pile(count);
    let step = |_| {
        let start = Instant::now();
        world.step();
        start.elapsed().as_secs_f64() * 1e3
    };
    // From inside the pool, no part of a step has to be handed over to it.
    let mut times = rayon::scope(|_| (0..WARM_UP_STEPS + TIMED_STEPS).map(step).collect::<Vec<_>>());
    let times = &mut times[WARM_UP_STEPS..];
    times.sort_by(f64::total_cmp);
    let heights: f32 = world.bodies.iter().map(|(_, body)| body.translation().y).sum();
    println!(
        r#"{{"engine":"rapier","scenario":"bodies","count":{count},"median_ms":{:.3},"p99_ms":{:.3},"mean_y":{:.3}}}"#,
        times[times.len() / 2],
        times[times.len() * 99 / 100],
        heights / world.bodies.len() as f32,
    );
}
