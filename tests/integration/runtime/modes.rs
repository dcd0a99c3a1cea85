//! The modes as twins, on real threads: the same inputs give the same state after every step.

use std::collections::BTreeMap;
use std::sync::mpsc::channel;

use fourfold::prelude::*;
use fourfold::{InputEvent, PointerButton, Result};

use crate::support::*;

/// The state hash and each node's hash.
type State = (u64, BTreeMap<NodeId, u64>);

fn state(world: &World) -> State {
    (world.state_hash(), world.nodes().map(|node| (node, world.node_hash(node).unwrap())).collect())
}

fn drop_body(world: &mut World) -> Result<()> {
    let random = world.random();
    let place =
        Transform::from(random.point(Vec3::new(-3.0, 1.0, -3.0), Vec3::new(3.0, 6.0, 3.0))).rotation(random.rotation());
    let shape =
        [Collider::sphere(0.35), Collider::cuboid(0.6, 0.6, 0.6), Collider::capsule(0.2, 0.5)][random.index(3)].clone();
    world.spawn((place, Body::dynamic(), shape, Mesh::cuboid(0.6, 0.6, 0.6), Health(0))).map(drop)
}

/// Physics, animation that feeds it and animation that does not, spawns, despawns, events and input.
fn busy_world() -> Result<World> {
    let mut world = World::new();
    let dolly = world.spawn(Motion::moving(Vec3::X * 0.3))?;
    world.spawn((Parent(dolly), Camera::perspective(), Orbit::around(Vec3::ZERO).angles(0.0, 1.2)))?;
    world.spawn((Transform::at(0.0, -0.5, 0.0), Collider::cuboid(40.0, 1.0, 40.0)))?;
    let plough = world.spawn((Body::kinematic_position(), Collider::cuboid(0.5, 1.5, 6.0)))?;
    world.insert(plough, Animator::new([plough], [slide()]))?;
    for index in 0..20 {
        let flag = world.spawn(Mesh::sphere(0.1))?;
        world.spawn((Parent(flag), Motion::turning(Vec3::ONE)))?;
        world.insert(flag, Animator::new([flag], [slide()]))?;
        world.animator_mut(flag)?.set_speed(0.3 * index as f32)?;
    }
    (0..250).try_for_each(|_| drop_body(&mut world))?;

    world.add_system("churn", Priority::UPDATE, |world| {
        let bodies: Vec<NodeId> = world.find_by_component::<Health>().collect();
        let doomed = bodies[world.random().index(bodies.len())];
        if world.time().step() % 3 == 0 || world.input().key_held(Key::X) {
            world.despawn(doomed)?;
            drop_body(world)?;
        }
        Ok(())
    });
    // This depends on the order of events, and of the numbers that they draw.
    world.on_any(|world, hit: &CollisionStarted| {
        let roll = world.random().index(100) as i32;
        world.get_mut::<Health>(hit.node).into_iter().for_each(|health| health.0 += roll);
        Ok(())
    });
    world.on_any(|world, click: &Click| {
        log(world, "click")?;
        click.body.map_or(Ok(()), |body| world.body_mut(body)?.apply_impulse_at(Vec3::Y, click.point))
    });
    Ok(world)
}

/// The state after each step, with input between bursts of steps.
fn history(mut world: World, mode: Mode, solver_threads: usize) -> Result<Vec<State>> {
    let (record, states) = channel();
    world.add_system("record", Priority::LAST, move |world| {
        record.send(state(world)).unwrap();
        Ok(())
    });
    world.set_paused(true);
    let builder = Runtime::builder(world).mode(mode).solver_threads(solver_threads).target(no_op_target());
    let mut runtime = builder.size(Size::new(200, 200)).start()?;
    for burst in 0..12 {
        runtime.input(InputEvent::PointerMoved(Vec2::new(50.0 + 9.0 * burst as f32, 100.0)))?;
        runtime.input(InputEvent::PointerPressed(PointerButton::Primary))?;
        runtime.input(InputEvent::PointerReleased(PointerButton::Primary))?;
        runtime.input(if burst % 2 == 0 { InputEvent::KeyPressed(Key::X) } else { InputEvent::KeyReleased(Key::X) })?;
        runtime.step(15)?;
    }
    assert_eq!(runtime.query(|world| logged(world).len())?, 12);
    Ok(states.try_iter().collect())
}

fn first_difference(ours: &[State], theirs: &[State]) -> Option<String> {
    assert_eq!(ours.len(), theirs.len());
    let (step, (ours, theirs)) = (1..).zip(ours.iter().zip(theirs)).find(|(_, (ours, theirs))| ours != theirs)?;
    Some(match ours.1.keys().chain(theirs.1.keys()).filter(|node| ours.1.get(node) != theirs.1.get(node)).min() {
        Some(node) => format!("step {step}, {node}"),
        None => format!("step {step}, in state that belongs to no node"),
    })
}

#[test]
fn every_mode_and_solver_thread_count_gives_the_same_state_after_every_step() -> Result<()> {
    let reference = history(busy_world()?, Mode::MainThread, 1)?;
    assert_eq!(reference.len(), 180);
    for (mode, threads) in Mode::ALL.iter().flat_map(|&mode| [(mode, 1), (mode, 2)]).chain([(Mode::Actors, 4)]) {
        if let Some(place) = first_difference(&reference, &history(busy_world()?, mode, threads)?) {
            panic!("{mode} with {threads} solver threads first differs at {place}");
        }
    }
    Ok(())
}

#[test]
fn a_difference_of_one_bit_is_traced_to_its_step_and_node() -> Result<()> {
    let mut nudged = busy_world()?;
    let node = nudged.find_by_component::<Motion>().last().unwrap();
    nudged.add_system("nudge", Priority::UPDATE, move |world| match world.time().step() {
        41 => world.modify(node, |motion: &mut Motion| motion.angular_velocity.x = 1.0_f32.next_up()),
        _ => Ok(()),
    });
    let found = first_difference(&history(busy_world()?, Mode::Actors, 1)?, &history(nudged, Mode::Actors, 1)?);
    assert_eq!(found, Some(format!("step 42, {node}")));
    Ok(())
}

#[test]
fn every_pacing_gives_the_same_state_and_lockstep_draws_each_step_once() -> Result<()> {
    let mut ends = Vec::new();
    for (mode, pacing) in
        Mode::ALL.iter().flat_map(|&mode| [Pacing::RealTime, Pacing::Unpaced, Pacing::Lockstep].map(|p| (mode, p)))
    {
        let (show, shown) = channel();
        let builder = Runtime::builder(busy_world()?).mode(mode).pacing(pacing).step_limit(20).target(no_op_target());
        let mut runtime = builder.on_frame(move |frame| show.send((frame.step(), frame.alpha())).unwrap()).start()?;
        runtime.wait()?;
        let report = runtime.finish()?;
        let shown: Vec<_> = shown.try_iter().collect();
        assert_eq!((report.stats.steps, report.stats.frames, shown.last()), (20, shown.len() as u64, Some(&(20, 1.0))));
        if pacing == Pacing::Lockstep {
            assert_eq!(shown, (1..=20).map(|step| (step, 1.0)).collect::<Vec<_>>(), "{mode}");
        }
        ends.push((report.state_hash, report.checksum));
    }
    assert!(ends.iter().all(|end| *end == ends[0]), "{ends:?}");
    Ok(())
}
