//! Going back into a world's recent past, and playing it again.

mod feeds;

use std::sync::Arc;
use std::sync::atomic::{AtomicU32, Ordering};

use fourfold::commands::{ApplyImpulse, SetModel};
use fourfold::prelude::*;
use fourfold::{ErrorCode, History, InputEvent, Result};

use crate::support::{Log, assert_refused, log, logged};

struct Run {
    runtime: Runtime,
    ball: NodeId,
    /// How many times the handler of typing has run.
    handled: Arc<AtomicU32>,
}

impl Run {
    /// A ball that is pushed while W is held, and kicked by typing.
    fn new(mode: Mode, history: History) -> Result<Self> {
        let (mut world, handled) = (World::new(), Arc::new(AtomicU32::new(0)));
        world.spawn(Collider::cuboid(100.0, 0.2, 100.0))?;
        let ball = world.spawn((
            Transform::at(0.0, 3.0, 0.0),
            Body::dynamic().mass(1.0),
            Collider::sphere(0.5).restitution(0.8),
        ))?;
        world.add_system("push", Priority::FORCES, move |world| {
            let force = Vec3::X * (world.random().range(0.0..1.0) + f32::from(world.input().key_held(Key::W)));
            world.body_mut(ball)?.apply_force(force)
        });
        let count = handled.clone();
        world.on_any(move |world, _: &fourfold::Typed| {
            count.fetch_add(1, Ordering::Relaxed);
            world.body_mut(ball)?.apply_impulse(Vec3::Z)
        });
        world.set_history(history)?;
        world.set_paused(true);
        let builder = Runtime::builder(world).mode(mode).pacing(Pacing::Unpaced).target(crate::support::no_op_target());
        Ok(Self { runtime: builder.size(Size::new(64, 64)).on_warning(|_| {}).start()?, ball, handled })
    }

    /// The hash after each step.
    fn trace(&mut self, steps: u64) -> Result<Vec<u64>> {
        (0..steps).map(|_| self.runtime.step(1).and_then(|()| self.runtime.query(World::state_hash))).collect()
    }

    /// Two hundred steps, with each kind of cause among them.
    fn eventful(&mut self) -> Result<Vec<u64>> {
        let (ball, mut film) = (self.ball, self.trace(25)?);
        self.runtime.input(InputEvent::KeyPressed(Key::W))?;
        film.extend(self.trace(25)?);
        self.runtime.input(InputEvent::Text("k".into()))?;
        film.extend(self.trace(25)?);
        self.runtime.handle().send_at(80, ApplyImpulse::new(ball, Vec3::Y))?;
        film.extend(self.trace(45)?);
        self.runtime.input(InputEvent::KeyReleased(Key::W))?;
        film.extend(self.trace(10)?);
        self.runtime.edit(|world| world.spawn((Body::dynamic(), Collider::sphere(0.3))))??;
        film.extend(self.trace(70)?);
        Ok(film)
    }

    fn reach(&mut self) -> Result<(u64, u64)> {
        self.runtime.query(|world| world.history().into_inner())
    }
}

#[test]
fn the_past_plays_again_exactly_in_every_mode_and_no_handler_runs_twice() -> Result<()> {
    for &mode in Mode::ALL {
        let mut run = Run::new(mode, History::new(1000))?;
        let film = run.eventful()?;
        for step in [199, 1, 140, 60, 26, 81, 200] {
            run.runtime.seek(step)?;
            assert_eq!(run.runtime.query(World::state_hash)?, film[step as usize - 1], "at {step} in {mode}");
        }
        run.runtime.seek(0)?;
        assert_eq!(run.trace(200)?, film);
        assert!(!run.runtime.query(World::is_in_past)?);
        assert_eq!(run.handled.load(Ordering::Relaxed), 1);

        let mut straight = Run::new(mode, History::new(0))?;
        straight.eventful()?;
        assert_eq!(run.trace(30)?, straight.trace(30)?);
    }
    Ok(())
}

#[test]
fn a_change_in_the_past_is_undone_unless_the_future_is_forgotten() -> Result<()> {
    let mut run = Run::new(Mode::MainThread, History::new(1000))?;
    let (film, ball) = (run.eventful()?, run.ball);
    run.runtime.seek(150)?;
    run.runtime.edit(move |world| world.body_mut(ball)?.apply_impulse(Vec3::Y))??;
    let again = run.trace(50)?;
    assert!(again[0] != film[150] && again[30..] == film[180..]);

    run.runtime.seek(30)?;
    run.runtime.edit(World::forget_future)?;
    assert_eq!(run.reach()?, (0, 30));
    assert!(!run.runtime.query(|world| world.input().key_held(Key::W))?, "it was down then, and is up now");
    let other = run.trace(100)?;
    assert_ne!(other[99], film[129]);
    run.runtime.seek(10)?;
    assert_eq!(run.trace(120)?, [&film[10..30], &other].concat());
    Ok(())
}

#[test]
fn it_reaches_back_as_far_as_it_was_asked_and_no_further_than_its_snapshots_allow() -> Result<()> {
    let mut run = Run::new(Mode::MainThread, History::new(100).interval(10))?;
    run.runtime.step(1005)?;
    assert_eq!(run.reach()?, (900, 1005));
    assert_refused(run.runtime.seek(899), ErrorCode::InvalidValue, "steps 900 to 1005, and not 899");
    assert_refused(run.runtime.seek(1006), ErrorCode::InvalidValue, "and not 1006");

    let mut run = Run::new(Mode::MainThread, History::new(100).interval(10).snapshot_limit(3))?;
    run.runtime.step(1005)?;
    assert_eq!(run.reach()?, (980, 1005));
    run.runtime.edit(|world| world.set_history(None))??;
    assert_eq!(run.reach()?, (1005, 1005));
    assert_refused(run.runtime.seek(1005), ErrorCode::InvalidApplicationState, "set_history");
    assert_refused(World::new().set_history(History::new(1).interval(0)), ErrorCode::InvalidValue, "interval");
    Ok(())
}

#[test]
fn a_system_can_rewind_for_as_long_as_a_key_is_held() -> Result<()> {
    let mut run = Run::new(Mode::MainThread, History::new(1000))?;
    let rewind = |world: &mut World| world.seek(world.time().step() - 3).map(|()| world.forget_future());
    run.runtime.edit(move |world| {
        world.add_system("rewind", Priority::INPUT, move |world| {
            if world.input().key_held(Key::R) && !world.is_in_past() {
                world.after_step(rewind);
            }
            Ok(())
        })
    })?;
    run.runtime.step(70)?;
    run.runtime.input(InputEvent::KeyPressed(Key::R))?;
    run.trace(10)?;
    assert_eq!(run.reach()?, (0, 50));
    run.runtime.input(InputEvent::KeyReleased(Key::R))?;
    run.runtime.step(5)?;
    assert_eq!(run.reach()?, (0, 55));
    Ok(())
}

#[test]
fn a_spared_resource_stays_as_it_is() -> Result<()> {
    let mut run = Run::new(Mode::MainThread, History::new(100).sparing::<Log>())?;
    run.runtime.step(70)?;
    run.runtime.edit(|world| log(world, "late"))??;
    run.runtime.seek(5)?;
    assert_eq!(run.runtime.query(logged)?, ["late"]);
    Ok(())
}

#[test]
fn a_snapshot_taken_in_the_past_keeps_its_future_and_its_bytes_have_none() -> Result<()> {
    let mut run = Run::new(Mode::MainThread, History::new(1000))?;
    let film = run.eventful()?;
    run.runtime.seek(40)?;
    let saved = run.runtime.query(World::snapshot)??;
    let bytes = saved.to_bytes()?;
    run.runtime.edit(World::forget_future)?;
    run.runtime.edit(move |world| world.restore(&saved))??;
    assert_eq!(run.trace(160)?, film[40..]);

    run.runtime.edit(move |world| world.restore(&world.load_snapshot(&bytes)?))??;
    run.runtime.step(5)?;
    assert_eq!(run.reach()?, (40, 45));
    Ok(())
}

#[test]
fn a_branch_that_is_asked_for_with_its_seek_begins_where_that_arrives() -> Result<()> {
    let mut run = Run::new(Mode::MainThread, History::new(1000))?;
    let (film, ball) = (run.eventful()?, run.ball);
    run.runtime.seek(45)?;
    let then = run.runtime.query(move |world| world.body(ball))??;
    run.runtime.seek(200)?;
    run.runtime.edit(|world| world.seek(45).map(|()| world.forget_future()))??;
    run.runtime.step(0)?;
    assert_eq!((run.reach()?, run.runtime.query(move |world| world.body(ball))??), ((0, 45), then));
    run.runtime.seek(0)?;
    assert_eq!(run.trace(44)?, film[..44]);
    Ok(())
}

#[test]
fn what_the_user_holds_in_the_past_leaves_it_alone_and_counts_in_the_present() -> Result<()> {
    let mut run = Run::new(Mode::MainThread, History::new(1000))?;
    let film = run.eventful()?;
    run.runtime.seek(150)?;
    run.runtime.input(InputEvent::KeyPressed(Key::W))?;
    assert_eq!(run.trace(49)?, film[150..199]);
    run.runtime.step(1)?;
    assert!(run.runtime.query(|world| world.input().key_held(Key::W))?);
    Ok(())
}

#[test]
fn a_subscriber_hears_input_once_however_often_it_is_played() -> Result<()> {
    let mut run = Run::new(Mode::MainThread, History::new(1000))?;
    let mut presses = run.runtime.handle().subscribe::<KeyPressed>(8)?;
    run.eventful()?;
    run.runtime.seek(0)?;
    run.runtime.step(200)?;
    assert!(presses.try_recv()?.is_some() && presses.try_recv()?.is_none());
    Ok(())
}

#[test]
fn a_stage_or_a_scene_begins_the_history_afresh_and_a_model_arrives_in_the_present() -> Result<()> {
    let mut run = Run::new(Mode::MainThread, History::new(1000))?;
    let ball = run.eventful().map(|_| run.ball)?;
    run.runtime.seek(20)?;
    run.runtime.edit(move |world| SetModel::new(ball, Model::new()).apply(world))??;
    assert_eq!(run.runtime.query(|world| world.time().step())?, 200);

    run.runtime.seek(20)?;
    run.runtime.edit(|world| world.mount(|_, _| Ok(())))??;
    assert_eq!(run.reach()?, (20, 20));
    run.runtime.step(10)?;
    run.runtime.edit(|world| world.open_scene(&World::new().to_scene()?))??;
    assert_eq!(run.reach()?, (30, 30));
    Ok(())
}
