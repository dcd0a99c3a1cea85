//! The actors take turns in a seeded order, in virtual time, with messages held up and some actors gone for good.

use std::collections::VecDeque;

use fourfold::prelude::*;
use fourfold::{InputEvent, Random, Result};

use crate::rig::{Rig, ms};
use crate::support::*;

const STEPS: u64 = 40;

fn world() -> Result<World> {
    let mut world = moving_world();
    world.spawn((Transform::at(0.0, -1.0, 0.0), Collider::cuboid(9.0, 1.0, 9.0)))?;
    world.add_system("rain", Priority::UPDATE, |world| {
        let place = world.random().point(Vec3::ZERO, Vec3::ONE);
        world.spawn((Transform::from(place), Body::dynamic(), Collider::sphere(0.2), Mesh::cuboid(0.3, 0.3, 0.3)))?;
        if world.time().step() + 1 == STEPS {
            world.exit();
        }
        Ok(())
    });
    Ok(world)
}

#[test]
fn any_order_of_turns_deliveries_and_departures_gives_the_same_state_in_bounded_memory() -> Result<()> {
    let mut reference = Rig::new(world()?);
    reference.steps(STEPS as usize);
    for seed in 0..60 {
        let (mut random, mut rig) = (Random::seeded(seed), Rig::new(world()?));
        let (mut outbound, mut inbound) = (VecDeque::new(), VecDeque::new());
        // In half of the runs the renderer and the input actor stop first, with messages still on their way.
        let renderer_leaves = if seed % 2 == 0 { random.index(STEPS as usize) as u64 } else { u64::MAX };
        while !rig.simulation.is_finished() {
            let present = rig.world().time().step() < renderer_leaves;
            match random.index(7) {
                0 => rig.now += ms(random.range(0.0..40.0).into()),
                1 if rig.simulation.next_step(rig.now).is_some_and(|due| due <= rig.now) => rig.steps(1),
                2 => outbound.extend(rig.simulation.publish(rig.now, false)),
                3 if present => outbound.pop_front().into_iter().for_each(|snapshot| rig.render.receive(snapshot)),
                4 if present => {
                    rig.draw();
                    inbound.extend(std::iter::from_fn(|| rig.render.take_spent()));
                }
                5 => inbound.pop_front().into_iter().for_each(|buffer| rig.simulation.recycle(buffer)),
                6 if present => rig.send(InputEvent::Scrolled(random.range(-1.0..1.0))),
                _ => {}
            }
            assert!(rig.simulation.stats().buffers <= 8, "seed {seed}");
        }
        assert_eq!(rig.world().state_hash(), reference.world().state_hash(), "seed {seed}");
        assert!(
            rig.frames.is_sorted_by(|a, b| a.render_time <= b.render_time + 1e-6),
            "seed {seed} shows time going back"
        );

        outbound.into_iter().for_each(|snapshot| rig.render.receive(snapshot));
        inbound.into_iter().for_each(|buffer| rig.simulation.recycle(buffer));
        rig.render.drain();
        rig.publish(true);
        rig.render.drain();
        rig.render.frame_views()?.own_picture();
        let shown = |node| rig.render.mirror().world_matrix(node);
        assert!(rig.world().nodes().all(|node| shown(node) == rig.world().world_matrix(node).ok()), "seed {seed}");
    }
    Ok(())
}
