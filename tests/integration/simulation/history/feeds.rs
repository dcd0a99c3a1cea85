//! A history under a live feed.

use fourfold::WarningCode;
use serde::{Deserialize, Serialize};

use super::*;
use crate::support::Health;

/// Every reading that has been applied, in order. As a command it adds its own.
#[derive(Clone, Default, Serialize, Deserialize)]
struct Readings(Vec<u64>);

impl Resource for Readings {
    const NAME: &'static str = "Readings";
}

impl Command for Readings {
    const NAME: &'static str = "AddReadings";

    fn apply(self, world: &mut World) -> Result<()> {
        world.resource_mut::<Self>().map(|all| all.0.extend(self.0))
    }
}

fn fed(mode: Mode, history: History) -> Result<Run> {
    let mut run = Run::new(mode, history)?;
    run.runtime.edit(|world| world.insert_resource(Readings::default()))??;
    Ok(run)
}

fn readings(run: &mut Run) -> Result<Vec<u64>> {
    run.runtime.query(|world| world.resource::<Readings>().map(|all| all.0.clone()))?
}

#[test]
fn commands_that_come_in_the_past_leave_it_alone_and_apply_in_order_in_the_present() -> Result<()> {
    type Return = fn(&mut Runtime) -> Result<()>;
    let ways: [Return; 4] = [
        |runtime| runtime.step(30),
        |runtime| runtime.seek(200),
        |runtime| runtime.edit(World::forget_future),
        |runtime| runtime.edit(|world| world.set_history(None))?,
    ];
    for (&mode, come_back) in Mode::ALL.iter().zip(ways) {
        let mut run = fed(mode, History::new(600))?;
        let film = run.trace(200)?;
        run.runtime.seek(70)?;
        for reading in 0..100 {
            let (handle, command) = (run.runtime.handle(), Readings(vec![reading]));
            if reading % 10 == 0 { handle.send_at(71 + reading, command) } else { handle.send(command) }?;
            assert_eq!(run.trace(1)?, [film[70 + reading as usize]]);
        }
        assert_eq!(run.runtime.stats().held_commands, 100);
        come_back(&mut run.runtime)?;
        run.runtime.step(2)?;
        assert_eq!((readings(&mut run)?, run.runtime.stats().held_commands), ((0..100).collect(), 0), "{mode}");
    }
    Ok(())
}

#[test]
fn a_command_that_works_the_history_says_so_and_acts_at_once() -> Result<()> {
    #[derive(Serialize, Deserialize)]
    struct Branch;

    impl Command for Branch {
        const NAME: &'static str = "Branch";
        const ACTS_IN_PAST: bool = true;

        fn apply(self, world: &mut World) -> Result<()> {
            world.forget_future();
            Ok(())
        }
    }
    let mut run = fed(Mode::Actors, History::new(600))?;
    run.runtime.step(100)?;
    run.runtime.seek(40)?;
    run.runtime.handle().send(Readings(vec![7]))?;
    run.runtime.handle().send(Branch)?;
    assert_eq!((run.reach()?, readings(&mut run)?), ((0, 40), vec![7]));
    Ok(())
}

#[test]
fn commands_that_fill_the_budget_while_they_wait_bring_the_world_back_and_none_is_lost() -> Result<()> {
    let mut run = fed(Mode::Actors, History::new(600).budget(1 << 20))?;
    run.runtime.step(100)?;
    run.runtime.seek(40)?;
    (0..300).try_for_each(|reading| run.runtime.handle().send(Readings(vec![reading; 1000])))?;
    assert_eq!((readings(&mut run)?.len(), run.runtime.query(|world| world.time().step())?), (300_000, 100));
    Ok(())
}

/// Each kind of change that a feed makes, by the number of its step. It counts how often it runs.
#[derive(Serialize, Deserialize)]
struct Change(NodeId, u64);

static CHANGES: AtomicU32 = AtomicU32::new(0);

impl Command for Change {
    const NAME: &'static str = "Change";

    fn apply(self, world: &mut World) -> Result<()> {
        CHANGES.fetch_add(1, Ordering::Relaxed);
        let (Self(ball, step), part) = (&self, world.find_by_name("part").next());
        match (step % 6, part) {
            (0, _) => world
                .spawn((Name::new("part"), Transform::at(9.0, 1.0, 0.0), Body::dynamic(), Collider::sphere(0.2)))
                .map(drop),
            (1, _) => world.body_mut(*ball)?.apply_impulse(Vec3::Y * 0.3),
            (2, Some(part)) => world.insert(part, (Health(*step as i32), Parent(*ball))),
            (3, Some(part)) => world.set_metadata(part, "step", *step),
            (4, Some(part)) => world.despawn(part),
            _ => world.set_gravity(Vec3::NEG_Y * (5 + step % 5) as f32),
        }
    }
}

#[test]
fn it_keeps_its_length_under_a_command_in_every_step_and_runs_none_of_them_again() -> Result<()> {
    let (mut run, mut film) = (Run::new(Mode::MainThread, History::new(3000))?, Vec::new());
    for step in 0..3000 {
        run.runtime.handle().send(Change(run.ball, step))?;
        film.extend(run.trace(1)?);
    }
    assert_eq!(run.reach()?, (0, 3000));
    for step in [0, 2931, 1013, 58] {
        run.runtime.seek(step)?;
        assert_eq!(run.trace(69)?, film[step as usize..][..69], "from {step}");
    }
    assert_eq!(CHANGES.load(Ordering::Relaxed), 3000);
    Ok(())
}

#[test]
fn a_change_in_the_past_does_not_keep_the_feeds_own_spawns_from_happening() -> Result<()> {
    let (mut run, mut film) = (Run::new(Mode::MainThread, History::new(600))?, Vec::new());
    for step in 0..50 {
        if step % 10 == 0 {
            run.runtime.edit(move |world| world.spawn(Health(step)))??;
        }
        film.extend(run.trace(1)?);
    }
    run.runtime.seek(13)?;
    run.runtime.edit(|world| world.spawn((Health(-1), Body::dynamic())))??;
    assert_eq!(run.trace(30)?[7..], film[20..43]);
    Ok(())
}

#[test]
fn a_small_budget_first_thins_its_snapshots_and_then_shortens_it_with_one_warning() -> Result<()> {
    let run = |budget: usize| {
        let ((tell, told), mut world) = (std::sync::mpsc::channel(), World::new());
        for index in 0..300 {
            world.spawn(Motion::turning(Vec3::Y * index as f32))?;
        }
        world.set_history(History::new(4000).budget(budget))?;
        world.set_paused(true);
        let mut runtime = Runtime::builder(world).on_warning(move |warning| _ = tell.send(warning.code)).start()?;
        runtime.step(3000)?;
        let hash = runtime.query(World::state_hash)?;
        runtime.step(1000)?;
        let (first, used) = runtime.query(|world| (*world.history().start(), world.history_memory()))?;
        if first <= 3000 {
            runtime.seek(3000)?;
            assert_eq!(runtime.query(World::state_hash)?, hash);
        }
        Ok::<_, fourfold::Error>((first, used, told.try_iter().collect::<Vec<_>>()))
    };
    let (_, whole, _) = run(usize::MAX)?;
    let (first, used, warnings) = run(whole / 5)?;
    assert!(first == 0 && used <= whole / 5 && warnings.is_empty(), "{first}, {used} of {whole}");
    let (first, used, warnings) = run(whole / 20)?;
    assert!(first > 0 && used <= whole / 20 && warnings == [WarningCode::Degraded], "{first}, {used} of {whole}");
    Ok(())
}

#[test]
fn commands_that_still_wait_as_the_run_ends_are_applied_in_the_present() -> Result<()> {
    let finish = |goal| {
        let mut run = fed(Mode::Actors, History::new(600))?;
        run.runtime.step(100)?;
        run.runtime.seek(goal)?;
        run.runtime.handle().send(Readings(vec![7]))?;
        run.runtime.finish().map(|report| report.state_hash)
    };
    assert_eq!(finish(40)?, finish(100)?);
    Ok(())
}

#[test]
fn a_scene_that_is_sent_in_the_past_opens_after_the_commands_that_were_sent_before_it() -> Result<()> {
    let mut run = fed(Mode::Actors, History::new(600))?;
    let scene = run.runtime.query(World::to_scene)??;
    run.runtime.step(100)?;
    run.runtime.seek(40)?;
    run.runtime.handle().send(Readings(vec![7]))?;
    run.runtime.handle().send(fourfold::commands::OpenScene::new(scene))?;
    assert_eq!((readings(&mut run)?, run.reach()?), (vec![], (100, 100)));
    Ok(())
}
