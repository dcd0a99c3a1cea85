//! Snapshots, in memory and as bytes.

use fourfold::prelude::*;
use fourfold::{ErrorCode, Result, Snapshot, WarningCode};

use crate::rig::Rig;
use crate::simulation::random_world::random_world;
use crate::support::*;

fn hashes(rig: &mut Rig, steps: usize) -> Vec<u64> {
    (0..steps).map(|_| (rig.steps(1), rig.world().state_hash()).1).collect()
}

#[track_caller]
fn assert_same(found: &[u64], expected: &[u64], what: &str) {
    let first = found.iter().zip(expected).position(|(a, b)| a != b);
    assert!(first.is_none() && found.len() == expected.len(), "{what} differs from step {first:?} on");
}

#[test]
fn a_restore_in_mid_impact_gives_the_same_600_steps_across_spawns_and_despawns() -> Result<()> {
    let mut rig = Rig::new(random_world(1, true)?);
    rig.steps(37);
    assert!(rig.simulation.stats().contacts > 5 && rig.simulation.stats().active_bodies > 10);
    let (snapshot, hash, nodes) =
        (rig.world().snapshot()?, rig.world().state_hash(), rig.world().nodes().collect::<Vec<_>>());
    let first = hashes(&mut rig, 600);
    assert!(
        nodes.iter().any(|&node| !rig.world().contains(node)) && rig.world().nodes().any(|node| !nodes.contains(&node))
    );

    rig.edit(|world| world.restore(&snapshot));
    assert_eq!((rig.world().state_hash(), rig.world().time().step()), (hash, 37));
    assert_same(&hashes(&mut rig, 600), &first, "from memory");

    let mut elsewhere = Rig::new(random_world(2, false)?);
    elsewhere.edit(|world| world.restore(&world.load_snapshot(&snapshot.to_bytes()?)?));
    assert_eq!((elsewhere.world().state_hash(), elsewhere.warnings()), (hash, vec![]));
    assert_same(&hashes(&mut elsewhere, 600), &first, "from bytes");
    Ok(())
}

#[test]
fn a_world_that_is_saved_and_loaded_after_every_step_keeps_to_its_undisturbed_twin() -> Result<()> {
    // In the last two, a soft body wraps the corner of a rigid one.
    for (seed, soft) in [(1, true), (2, false), (3, false), (17, true), (23, true)] {
        let (mut twin, mut rig) = (Rig::new(random_world(seed, soft)?), Rig::new(random_world(seed, soft)?));
        for step in 0..120 {
            rig.edit(|world| {
                let snapshot = world.snapshot()?;
                world.restore(&if step % 3 == 0 { snapshot } else { world.load_snapshot(&snapshot.to_bytes()?)? })
            });
            twin.steps(1);
            rig.steps(1);
            let parted = twin
                .world()
                .nodes()
                .find(|&node| twin.world().node_hash(node).ok() != rig.world().node_hash(node).ok());
            assert_eq!(
                (parted, rig.world().state_hash()),
                (None, twin.world().state_hash()),
                "seed {seed}, step {step}"
            );
        }
    }
    Ok(())
}

#[test]
fn a_system_rolls_back_and_catches_up_in_every_mode_and_the_picture_follows() -> Result<()> {
    let mut plain = Rig::new(random_world(3, false)?);
    plain.steps(50);
    for &mode in Mode::ALL {
        let (mut world, saved) =
            (random_world(3, false)?, std::sync::Arc::new(std::sync::Mutex::new((None::<Snapshot>, 0))));
        let counted = saved.clone();
        world.add_system("rollback", Priority::LAST, move |world| {
            assert_refused(world.snapshot(), ErrorCode::InvalidApplicationState, "in the middle of a step");
            let saved = saved.clone();
            world.after_step(move |world| match (world.time().step(), &mut *saved.lock().unwrap()) {
                (20, (held, _)) => world.snapshot().map(|snapshot| *held = Some(snapshot)),
                (28, (Some(held), times @ 0..3)) => {
                    *times += 1;
                    world.restore(held).map(|()| world.catch_up(8))
                }
                _ => Ok(()),
            });
            Ok(())
        });
        let (show, shown) = std::sync::mpsc::channel();
        let builder = drawn(world, mode).pacing(Pacing::Lockstep).step_limit(50);
        let mut runtime = builder.on_frame(move |frame| _ = show.send(frame.step())).start()?;
        runtime.wait()?;
        assert_eq!(
            (runtime.finish()?.state_hash, counted.lock().unwrap().1),
            (plain.world().state_hash(), 3),
            "{mode}"
        );
        assert_eq!(shown.try_iter().collect::<Vec<_>>(), (1..=50).collect::<Vec<_>>(), "{mode}");
    }
    Ok(())
}

#[test]
fn a_restore_is_shown_at_once_with_nothing_left_over_and_keeps_subscriptions() -> Result<()> {
    let mut rig = Rig::new(random_world(4, true)?);
    rig.run(100);
    let snapshot = rig.world().snapshot()?;
    rig.run(700);
    rig.edit(|world| world.restore(&snapshot).map(|()| world.set_paused(true)));
    rig.run(60);
    let (world, mirror) = (rig.world(), rig.render.mirror());
    assert_eq!(mirror.records().count(), world.node_count());
    assert!(world.nodes().all(|node| mirror.world_matrix(node) == world.world_matrix(node).ok()));

    let mut runtime = Runtime::builder(World::new()).start()?;
    let empty = runtime.query(World::snapshot)??;
    let mut keys = runtime.handle().subscribe::<KeyPressed>(4)?;
    runtime.edit(move |world| world.restore(&empty))??;
    runtime.input(fourfold::InputEvent::KeyPressed(Key::A))?;
    assert!(matches!(keys.recv()?, fourfold::Delivery::Event { .. }));
    Ok(())
}

#[test]
fn damaged_foreign_and_newer_snapshots_are_refused_and_change_nothing() -> Result<()> {
    let mut world = random_world(5, false)?;
    let (bytes, before) = (world.snapshot()?.to_bytes()?, world.state_hash());
    for at in (12..bytes.len()).step_by(bytes.len() / 150) {
        let mut flipped = bytes.clone();
        flipped[at] ^= 0x10;
        assert_refused(world.load_snapshot(&flipped), ErrorCode::InvalidData, "damaged");
        assert_refused(world.load_snapshot(&bytes[..at]), ErrorCode::InvalidData, "cut short");
    }
    assert_refused(world.load_snapshot(b"{\"scene\": []} and more"), ErrorCode::InvalidData, "not a fourfold snapshot");
    assert_refused(fourfold::Recording::from_bytes(&bytes), ErrorCode::InvalidData, "but a snapshot");
    assert_refused(
        world.load_snapshot(&[&bytes[..8], &[2, 0, 0, 0], &bytes[12..]].concat()),
        ErrorCode::UnsupportedVersion,
        "format 2",
    );
    assert_refused(
        World::new().load_snapshot(&bytes),
        ErrorCode::InvalidData,
        "no component named Health. Call `register_component`",
    );
    assert_refused(
        world.load_snapshot(&rewritten(&bytes, b"rapier3d", b"box2d-3d")),
        ErrorCode::InvalidData,
        "the solver box2d-3d",
    );
    assert_refused(
        world.load_snapshot(&rewritten(&bytes, b"meddle late", b"fiddle late")),
        ErrorCode::InvalidData,
        "lacks its system \"fiddle late\"",
    );
    assert_eq!(world.state_hash(), before);

    let node = world.spawn(())?;
    world.on(node, |_, _: &Click| Ok(()))?;
    assert_refused(
        random_world(5, false)?.load_snapshot(&world.snapshot()?.to_bytes()?),
        ErrorCode::InvalidData,
        "must be a `Handler`",
    );

    let mut stepped = Rig::new(world);
    stepped.steps(1);
    let (snapshot, mut runtime) =
        (stepped.world().snapshot()?, Runtime::builder(World::new()).fixed_step(0.01).build()?);
    assert_refused(
        runtime.edit(move |world| world.restore(&snapshot))?,
        ErrorCode::InvalidValue,
        "this runtime's last 0.01 s",
    );
    Ok(())
}

#[test]
fn a_snapshot_from_another_version_of_the_solver_opens_whole_and_says_so() -> Result<()> {
    let mut rig = Rig::new(random_world(6, true)?);
    rig.steps(10);
    let version = rig.world().physics().capabilities().version;
    let bytes = rewritten(&rig.world().snapshot()?.to_bytes()?, version.as_bytes(), &b"0.01.0000"[..version.len()]);
    let mut later = Rig::new(random_world(7, false)?);
    later.edit(|world| world.restore(&world.load_snapshot(&bytes)?));
    let warnings = later.warnings();
    assert!(
        matches!(&warnings[..], [only] if only.code == WarningCode::NotReplayable && only.message.contains("0.01.0")),
        "{warnings:?}"
    );

    rig.steps(1);
    later.steps(1);
    let (was, is) = (rig.world(), later.world());
    assert_eq!((was.node_count(), rig.simulation.stats().joints), (is.node_count(), later.simulation.stats().joints));
    was.nodes().for_each(|node| assert_near(position(is, node), position(was, node), 0.05));
    for node in was.find_by_component::<SoftBody>() {
        assert_near(is.soft_body_points(node)?[3], was.soft_body_points(node)?[3], 0.02);
    }
    Ok(())
}

/// A file as another program would have written it, by the documented format: with one word in its state changed.
fn rewritten(file: &[u8], from: &[u8], to: &[u8]) -> Vec<u8> {
    let (mut out, mut rest) = (file[..12].to_vec(), &file[12..]);
    while let Some((heading, after)) = rest.split_first_chunk::<12>() {
        let mut entry;
        (entry, rest) = after.split_at(u32::from_le_bytes(heading.as_chunks().0[0]) as usize);
        let changed: Vec<u8>;
        if let Some(binary) = entry.strip_prefix(b"\x81\xa8Snapshot") {
            let mut state = lz4_flex::decompress_size_prepended(&binary[1 + (1 << (binary[0] - 0xc4))..]).unwrap();
            while let Some(at) = state.windows(from.len()).position(|window| window == from) {
                state[at..][..to.len()].copy_from_slice(to);
            }
            let packed = lz4_flex::compress_prepend_size(&state);
            changed = [&b"\x81\xa8Snapshot\xc6"[..], &(packed.len() as u32).to_be_bytes(), &packed].concat();
            entry = &changed;
        }
        let (length, check) =
            ((entry.len() as u32).to_le_bytes(), |bytes| (xxhash_rust::xxh3::xxh3_64(bytes) as u32).to_le_bytes());
        out.extend([&length[..], &check(&length[..]), &check(entry), entry].concat());
    }
    out
}

#[test]
fn soft_bodies_that_are_saved_asleep_wake_as_their_twins_do() -> Result<()> {
    let mut world = World::new();
    world.spawn((Transform::at(0.0, -0.5, 0.0), Collider::cuboid(20.0, 1.0, 20.0)))?;
    let jelly =
        world.spawn((Transform::at(0.0, 0.5, 0.0), SoftBody::cuboid(0.8, 0.8, 0.8).segments(2).damping(2.0)))?;
    let sheet = Transform::at(0.0, 1.1, 0.0).rotation(Quat::from_rotation_x(std::f32::consts::FRAC_PI_2));
    world.spawn((sheet, SoftBody::cloth(0.7, 0.7).segments(3).damping(2.0)))?;
    let mut twin = Rig::new(world);
    twin.steps(400);
    assert_eq!(twin.simulation.stats().active_bodies, 0, "they sleep");
    let before = twin.world().soft_body_points(jelly)?;
    twin.edit(|world| {
        world.spawn((Transform::at(0.1, 2.0, 0.0), Body::dynamic().mass(2.0), Collider::sphere(0.2))).map(drop)
    });
    twin.steps(1);
    let (bytes, mut loaded) = (twin.world().snapshot()?.to_bytes()?, Rig::new(World::new()));
    loaded.edit(|world| world.restore(&world.load_snapshot(&bytes)?));
    assert_same(&hashes(&mut loaded, 60), &hashes(&mut twin, 60), "the loaded world");
    assert_ne!(twin.world().soft_body_points(jelly)?, before);
    Ok(())
}

#[test]
fn every_form_that_serde_has_reads_back_and_any_cut_is_refused() -> Result<()> {
    use std::collections::BTreeMap;

    use fourfold_core::codec::{decode, encode};
    use serde::{Deserialize, Serialize};

    #[derive(Debug, PartialEq, Serialize, Deserialize)]
    struct Unit;
    #[derive(Debug, PartialEq, Serialize, Deserialize)]
    #[serde(tag = "kind")]
    enum Tagged {
        Only { level: i16 },
    }
    #[derive(Debug, PartialEq, Serialize, Deserialize)]
    enum Form {
        Bare,
        Signed(Vec<i64>),
        Unsigned(Vec<u64>),
        Wide(i128, u128),
        Named {
            unit: Unit,
            nothing: (),
            letter: char,
            text: String,
            maybe: [Option<bool>; 2],
            numbers: (f32, f64),
        },
        Flattened {
            #[serde(flatten)]
            rest: BTreeMap<u32, Tagged>,
        },
        Inner(Box<Self>),
    }
    #[derive(Deserialize)]
    struct Grown {
        #[serde(default)]
        count: u8,
    }
    assert_eq!(decode::<Grown>(&encode(&Unit)?)?.count, 0);
    let (text, maybe) = ("é".repeat(200), [None, Some(true)]);
    let forms = vec![
        Form::Signed((0..64).map(|shift| -1 << shift).collect()),
        Form::Unsigned((0..64).map(|shift| u64::MAX >> shift).collect()),
        Form::Wide(i128::MIN + 1, u128::MAX - 1),
        Form::Named { unit: Unit, nothing: (), letter: '→', text, maybe, numbers: (0.1, 0.1) },
        Form::Flattened { rest: [(7, Tagged::Only { level: -300 })].into() },
        Form::Inner(Form::Bare.into()),
    ];
    let bytes = encode(&forms)?;
    assert_eq!(decode::<Vec<Form>>(&bytes)?, forms);
    assert!((0..bytes.len()).all(|end| decode::<Vec<Form>>(&bytes[..end]).is_err()));
    assert_refused(decode::<Form>(&b"\x81\xa5Inner".repeat(100_000)), ErrorCode::InvalidData, "nested over 1024");
    assert_refused(decode::<[u8; 1]>(&encode(&[1, 2])?), ErrorCode::InvalidData, "too many");
    Ok(())
}
