//! A still scene does not wake for its steps, and loses none of them.

use std::time::Duration;

use fourfold::Result;
use fourfold::prelude::*;

use crate::rig::{Rig, ms};
use crate::support::*;

fn still_world() -> Result<World> {
    let mut world = World::new();
    world.spawn((Camera::perspective(), Orbit::around(Vec3::ZERO)))?;
    world.spawn((Mesh::sphere(1.0), Name::new("ball")))?;
    Ok(world)
}

fn rests_after(seconds: u32, change: impl FnOnce(&mut World) -> Result<()>) -> Result<bool> {
    let mut world = still_world()?;
    change(&mut world)?;
    let mut rig = Rig::new(world);
    rig.run(seconds * 1000);
    rig.simulation.stepped(rig.now, rig.now + ms(0.01));
    Ok(rig.simulation.rest(rig.now).is_some())
}

#[test]
fn it_rests_only_once_nothing_can_change_with_time() -> Result<()> {
    let late_slide = |world: &mut World| {
        let track = Track::position(0, Interpolation::Step, &[0.0, 5.0], &[Vec3::ZERO, Vec3::X])?;
        let node = world.spawn(())?;
        world.insert(node, Animator::new([node], [Clip::new("late", [track])]))
    };
    let dropped_ball = |world: &mut World| {
        world.spawn((Transform::at(0.0, -5.0, 0.0), Collider::cuboid(9.0, 1.0, 9.0)))?;
        world.spawn((Body::dynamic(), Collider::cuboid(1.0, 1.0, 1.0))).map(drop)
    };
    assert!(rests_after(1, |_| Ok(()))?);
    assert!(rests_after(1, |world| Ok(_ = world.add_passive_system("idle", Priority::UPDATE, |_| Ok(()))))?);
    assert!(!rests_after(1, |world| Ok(_ = world.add_system("timer", Priority::UPDATE, |_| Ok(()))))?);
    assert!(!rests_after(1, late_slide)?);
    assert!(!rests_after(1, dropped_ball)? && rests_after(8, dropped_ball)?);
    Ok(())
}

#[test]
fn the_steps_of_a_rest_are_all_taken_before_the_next_message_in_every_mode() -> Result<()> {
    for &mode in Mode::ALL {
        let mut world = still_world()?;
        world.add_passive_system("count", Priority::UPDATE, |world| {
            let ball = world.select("Mesh")?[0];
            world.insert(ball, Health(world.time().step() as i32 + 1))
        });
        let mut runtime = drawn(world, mode).fixed_step(0.004).max_substeps(1000).start()?;
        let counted = until(&mut runtime, |runtime| Some(runtime.stats().steps).filter(|&steps| steps > 100))?;
        let count = |world: &World| (world.time().step(), world.iter::<Health>().next().map(|(_, health)| health.0));
        let (steps, runs) = runtime.query(count)?;
        assert!(
            steps >= counted && runs == Some(steps as i32),
            "{runs:?} runs in {steps} steps, of {counted}, in {mode}"
        );

        // What begins to move is not made to catch up with the time before it.
        runtime.wait_until(std::time::Instant::now() + Duration::from_millis(200))?;
        let (ball, began) =
            runtime.try_edit(|world| Ok((world.spawn(Motion::moving(Vec3::X))?, world.time().step())))?;
        assert!(began > steps + 20);
        until(&mut runtime, |runtime| (runtime.stats().steps > began + 10).then_some(()))?;
        let (x, now) = runtime.query(move |world| (position(world, ball).x, world.time().step()))?;
        assert!((x - (now - began) as f32 * 0.004).abs() < 1e-4);
    }
    Ok(())
}
