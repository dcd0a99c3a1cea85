//! Scenes so large that several threads move and compose them.

use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::mpsc::channel;
use std::sync::{Arc, Barrier, OnceLock};

use fourfold::glam::Affine3A;
use fourfold::prelude::*;
use fourfold::{ErrorCode, Handle, Result};
use serde::{Deserialize, Serialize, Serializer};

use crate::support::*;

const COUNT: usize = 20_000;

/// A tree with a node of each kind that a move treats apart. The last half of the store is in a shuffled order.
fn forest() -> Result<(World, Vec<NodeId>)> {
    let (mut world, mut nodes) = (World::new(), Vec::<NodeId>::new());
    world.spawn(Camera::perspective())?;
    for index in 0..COUNT {
        let parent = (index % 50 > 0).then(|| Parent(nodes[index / 7]));
        let node = world.spawn((Transform::at(1.0, 0.0, 0.5), parent, (index < COUNT / 2).then_some(Health(0))))?;
        match index % 1000 {
            0 if index > 5000 => world.insert(node, (Body::kinematic_position(), Collider::sphere(0.1)))?,
            1 => world.insert(node, Motion::moving(Vec3::Z))?,
            2 if index > 5000 => world.set_enabled(node, false)?,
            3 => world.set_local_matrix(node, Affine3A::from_rotation_x(1.0))?,
            _ => {}
        }
        nodes.push(node);
    }
    (0..COUNT / 2).try_for_each(|index| world.insert(nodes[COUNT / 2 + index * 7919 % (COUNT / 2)], Health(0)))?;
    Ok((world, nodes))
}

fn stir(node: NodeId, health: &mut Health, transform: &mut Transform) {
    health.0 += 1;
    match (node.slot() + health.0 as u32) % 23 {
        0 => {}
        1 => transform.scale.y *= -1.01,
        2 => transform.pivot.x += 0.1,
        3 => transform.rotation *= 2.0,
        _ => transform.rotation *= Quat::from_xyzw(0.0, 0.6, 0.0, 0.8),
    }
}

#[test]
fn a_parallel_move_gives_the_state_and_the_picture_of_moves_made_one_by_one() -> Result<()> {
    let run = |mode, threads, system: fn(&mut World) -> Result<()>| -> Result<_> {
        let ((mut world, nodes), (sender, frames)) = (forest()?, channel());
        world.add_system("stir", Priority::UPDATE, system);
        let builder = drawn(world, mode).solver_threads(threads).pacing(Pacing::Lockstep).step_limit(4);
        let shown = nodes.clone();
        let look =
            move |frame: &fourfold::Frame<'_>| Vec::from_iter(shown.iter().flat_map(|&it| frame.world_matrix(it)));
        let mut runtime = builder.on_frame(move |frame| _ = sender.send(look(frame))).start()?;
        runtime.wait()?;
        let (hash, unresolved, resolved) = runtime.edit(move |world| {
            let matrices = |world: &World| Vec::from_iter(nodes.iter().flat_map(|&it| world.world_matrix(it)));
            let unresolved = matrices(world);
            world.resolve_transforms();
            (world.state_hash(), unresolved, matrices(world))
        })?;
        runtime.finish()?;
        assert!(resolved.len() == COUNT && resolved == unresolved, "resolving changed a matrix in {mode}");
        assert!(frames.try_iter().last().as_ref() == Some(&resolved), "the last frame is not the state in {mode}");
        Ok((hash, resolved))
    };
    let (_, singly) = run(Mode::MainThread, 1, |world| {
        for node in Vec::from_iter(world.iter::<Health>().map(|(node, _)| node)) {
            let mut transform = world.transform(node)?;
            stir(node, world.get_mut(node)?, &mut transform);
            world.set_transform(node, transform)?;
        }
        Ok(())
    })?;
    let serial = run(Mode::MainThread, 1, |world| world.move_each(stir))?;
    assert!(serial.1 == singly);
    for (&mode, threads) in Mode::ALL.iter().zip([5, 1, 2, 3]) {
        assert!(run(mode, threads, |world| world.par_move_each(stir))? == serial, "in {mode} on {threads} threads");
    }
    Ok(())
}

#[test]
fn a_parallel_move_reports_the_first_bad_node_and_moves_the_rest() -> Result<()> {
    let (mut world, nodes) = forest()?;
    world.set_paused(true);
    let (first, later, good) = (nodes[9_100], nodes[19_100], nodes[19_101]);
    let mut runtime = drawn(world, Mode::Actors).solver_threads(4).start()?;
    let moved = runtime.edit(move |world| {
        world.par_move_each(|node, _: &mut Health, it| {
            it.position.y = if [first, later].contains(&node) { f32::NAN } else { 2.0 }
        })
    })?;
    assert_refused(moved, ErrorCode::InvalidValue, &first.to_string());
    let heights =
        runtime.query(move |world| [first, later, good].map(|node| world.transform(node).unwrap().position.y))?;
    assert_eq!(heights, [0.0, 0.0, 2.0]);
    Ok(())
}

#[test]
fn a_parallel_move_runs_on_two_threads_at_once_and_neither_can_wait_for_the_simulation() -> Result<()> {
    let (mut world, nodes) = forest()?;
    let (handle, (sender, answers)) = (Arc::new(OnceLock::<Handle>::new()), channel());
    let (own, meeting, both) = (handle.clone(), Barrier::new(2), [nodes[10], nodes[9_000]]);
    world.add_system("meet", Priority::UPDATE, move |world| {
        world.par_move_each(|node, _: &mut Health, _| {
            if both.contains(&node) {
                meeting.wait();
                _ = sender.send(own.wait().query(|_| ()));
            }
        })
    });
    let mut runtime = drawn(world, Mode::Actors).solver_threads(2).step_limit(1).start()?;
    _ = handle.set(runtime.handle());
    for _ in both {
        assert_refused(next(&mut runtime, &answers)?, ErrorCode::InvalidApplicationState, "cannot wait");
    }
    Ok(())
}

static READS: AtomicUsize = AtomicUsize::new(0);

/// It counts how often any is serialised.
#[derive(Clone, Serialize, Deserialize)]
struct Counted(#[serde(serialize_with = "count_read")] u32);

fn count_read<S: Serializer>(value: &u32, serializer: S) -> std::result::Result<S::Ok, S::Error> {
    READS.fetch_add(1, Ordering::Relaxed);
    value.serialize(serializer)
}

impl Component for Counted {
    const NAME: &'static str = "Counted";
}

#[test]
fn a_world_that_is_hashed_again_reads_only_what_changed_and_agrees_with_one_that_is_hashed_once() -> Result<()> {
    type Edit = fn(&mut World, &[NodeId]) -> Result<()>;
    let edits: [(Edit, usize); 9] = [
        (|world, nodes| world.get_mut(nodes[5]).map(|it: &mut Counted| it.0 = 7), 1),
        (|world, nodes| world.set_transform(nodes[6], Transform::at(0.0, 1.0, 0.0)), 0),
        (|world, nodes| world.set_parent(nodes[7], nodes[8]), 0),
        (|world, nodes| world.insert(nodes[9], Name::new("ninth")), 0),
        (|world, nodes| world.set_opacity(nodes[9], 0.5), 0),
        (|world, nodes| world.insert(nodes[10], Health(1)), 0),
        (|world, _| world.move_each(|_, _: &mut Health, transform| transform.scale.x = 2.0), 0),
        // The last takes the place of the one that goes.
        (|world, nodes| world.despawn(nodes[9]), 1),
        (|world, _| world.spawn(Counted(3)).map(drop), 1),
    ];
    let after = |count: usize| -> Result<_> {
        let mut world = World::new();
        let nodes = (0..2000).map(|_| world.spawn(Counted(0))).collect::<Result<Vec<_>>>()?;
        edits[..count].iter().try_for_each(|(edit, _)| edit(&mut world, &nodes))?;
        Ok((world, nodes))
    };
    let (mut world, nodes) = after(0)?;
    let mut hashes = vec![world.state_hash()];
    assert_eq!(world.state_hash(), hashes[0]);
    for (index, (edit, reads)) in edits.iter().enumerate() {
        edit(&mut world, &nodes)?;
        READS.store(0, Ordering::Relaxed);
        let hash = world.state_hash();
        assert_eq!((READS.load(Ordering::Relaxed), hashes.contains(&hash)), (*reads, false), "edit {index}");
        assert_eq!(hash, after(index + 1)?.0.state_hash(), "edit {index}");
        hashes.push(hash);
    }
    Ok(())
}
