//! Commands, subscriptions and back-pressure, from other threads and from tasks.

use std::sync::mpsc::channel;
use std::thread;

use fourfold::commands::{ApplyImpulse, Despawn, Drive, Teleport};
use fourfold::prelude::*;
use fourfold::{Delivery, ErrorCode, Result, WarningCode};
use serde::{Deserialize, Serialize};

use crate::support::*;

#[derive(Serialize, Deserialize)]
struct Note(u32);

impl Command for Note {
    const NAME: &'static str = "Note";

    fn apply(self, world: &mut World) -> Result<()> {
        assert_ne!(self.0, u32::MAX, "a bad note");
        world.emit(None, Noted(self.0))
    }
}

#[derive(Clone, Debug, PartialEq)]
struct Noted(u32);

impl Event for Noted {}

fn noted(step: u64, note: u32) -> Delivery<Noted> {
    Delivery::Event { step, event: Noted(note) }
}

fn paused(mode: Mode) -> fourfold::Builder {
    let mut world = World::new();
    world.set_paused(true);
    Runtime::builder(world).mode(mode)
}

/// Runs `guest` on another thread while this one drives the runtime.
fn visit<T: Send + 'static>(runtime: &mut Runtime, guest: impl FnOnce() -> T + Send + 'static) -> Result<T> {
    let guest = thread::spawn(guest);
    until(runtime, |_| guest.is_finished().then_some(()))?;
    Ok(guest.join().unwrap())
}

#[test]
fn scheduled_commands_are_applied_at_their_steps_in_order_and_a_late_one_warns() -> Result<()> {
    for &mode in Mode::ALL {
        let (warn, warned) = channel();
        let mut runtime = paused(mode).on_warning(move |warning| _ = warn.send(warning.code)).start()?;
        let handle = runtime.handle();
        let mut notes = handle.subscribe::<Noted>(16)?;
        [(7, 1), (3, 2), (7, 3), (0, 4), (99, 5)]
            .into_iter()
            .try_for_each(|(step, note)| handle.send_at(step, Note(note)))?;
        runtime.step(10)?;
        handle.send_at(9, Note(6))?;
        runtime.query(|_| ())?;
        let heard: Vec<_> = std::iter::from_fn(|| notes.try_recv().unwrap()).collect();
        assert_eq!(heard, [noted(0, 4), noted(3, 2), noted(7, 1), noted(7, 3), noted(10, 6)]);
        assert_eq!(warned.try_iter().collect::<Vec<_>>(), [WarningCode::CommandLate]);
    }
    Ok(())
}

#[test]
fn built_in_commands_work_a_failed_one_warns_and_one_that_panics_ends_the_run() -> Result<()> {
    for &mode in Mode::ALL {
        let (warn, warned) = channel();
        let mut runtime = paused(mode).on_warning(move |warning| _ = warn.send(warning.to_string())).start()?;
        let handle = runtime.handle();
        let [gauge, ball, gone] = runtime
            .edit(|world| [world.spawn(()), world.spawn(Body::dynamic()), world.spawn(())].map(Result::unwrap))?;
        handle.send(Drive::new(gauge, Authority::Network, Vec3::X.into()))?;
        handle.send(Teleport::new(ball, Vec3::Y.into()))?;
        handle.send(ApplyImpulse::new(ball, Vec3::Z))?;
        (0..2).try_for_each(|_| handle.send(Despawn::new(gone)))?;
        let found = runtime.query(move |w| {
            (position(w, gauge) + position(w, ball) + w.body(ball).unwrap().velocity, w.node_count())
        })?;
        assert_eq!(found, (Vec3::ONE, 2));
        assert!(warned.try_recv().unwrap().starts_with("the command Despawn failed: node"));

        handle.send(Note(u32::MAX))?;
        assert_refused(runtime.wait(), ErrorCode::Panicked, "the command Note: panicked");
        assert_refused(handle.send(Note(1)), ErrorCode::Panicked, "a bad note");
    }
    Ok(())
}

#[test]
fn a_flood_meets_back_pressure_and_loses_nothing() -> Result<()> {
    for &mode in Mode::ALL {
        let mut runtime = paused(mode).start()?;
        let handle = runtime.handle();
        let mut notes = handle.subscribe::<Noted>(50_000)?;
        // From inside a request, nothing is taken from the queue, and waiting for room would never end.
        let inside = handle.clone();
        let (accepted, refusals) = runtime.query(move |_| {
            let accepted = (0..5000).take_while(|&note| inside.try_send(Note(note)).is_ok()).count();
            (accepted, [inside.try_send(Note(0)), inside.send(Note(0))].map(|sent| sent.unwrap_err().code()))
        })?;
        assert_eq!((accepted, refusals), (1024, [ErrorCode::QueueFull, ErrorCode::InvalidApplicationState]));

        visit(&mut runtime, move || (1024..20_000).try_for_each(|note| handle.send(Note(note))))??;
        runtime.query(|_| ())?;
        assert!((0..20_000).all(|note| notes.try_recv().unwrap() == Some(noted(0, note))));
    }
    Ok(())
}

#[test]
fn the_schedule_is_bounded_and_has_room_again_once_its_step_has_come() -> Result<()> {
    let mut runtime = paused(Mode::Actors).start()?;
    let handle = runtime.handle();
    (0..65_536).try_for_each(|note| handle.send_at(0, Note(note)))?;
    assert_refused(handle.send_at(5, Note(0)), ErrorCode::QueueFull, "65536");
    runtime.step(1)?;
    handle.send_at(5, Note(0))
}

#[test]
fn a_slow_subscriber_is_told_how_many_it_missed_and_where_and_then_of_the_stop() -> Result<()> {
    for &mode in Mode::ALL {
        let mut runtime = paused(mode).start()?;
        let handle = runtime.handle();
        let mut notes = handle.subscribe::<Noted>(2)?;
        drop(handle.subscribe::<Noted>(1)?);
        let mut send = |range: std::ops::Range<u32>| {
            range.into_iter().try_for_each(|n| handle.send(Note(n))).and_then(|()| runtime.query(|_| ()))
        };
        send(0..10)?;
        assert_eq!(notes.recv()?, noted(0, 0));
        send(10..13)?;
        runtime.finish()?;
        let rest: Vec<_> = std::iter::from_fn(|| notes.recv().ok()).collect();
        assert_eq!(rest, [noted(0, 1), Delivery::Missed(8), noted(0, 10), Delivery::Missed(2)]);
        assert_refused(notes.try_recv(), ErrorCode::InvalidApplicationState, "has stopped");
    }
    Ok(())
}

#[test]
fn a_task_sends_queries_and_listens_and_is_woken_by_the_stop() -> Result<()> {
    for &mode in Mode::ALL {
        let mut runtime = paused(mode).start()?;
        let (handle, (tell, told)) = (runtime.handle(), channel());
        let task = async move {
            let mut notes = handle.subscribe_async::<Noted>(4000).await?;
            for note in 0..3000 {
                handle.send_async(Note(note)).await?;
            }
            handle.send_at_async(1, Note(3000)).await?;
            handle.edit_async(|world| world.request_steps(2)).await?;
            for note in 0..=3000 {
                assert_eq!(notes.recv_async().await?, noted((note / 3000).into(), note));
            }
            tell.send(handle.query_async(|world| world.time().step()).await?).unwrap();
            notes.recv_async().await
        };
        let guest = thread::spawn(|| pollster::block_on(task));
        assert_eq!(next(&mut runtime, &told)?, 2);
        drop(runtime);
        assert_refused(guest.join().unwrap(), ErrorCode::InvalidApplicationState, "has stopped");
    }
    Ok(())
}
