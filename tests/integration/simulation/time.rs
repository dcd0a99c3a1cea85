//! The accumulator, its controls, and the order of systems.

use std::time::Duration;

use fourfold::prelude::*;
use fourfold::{ErrorCode, Result, WarningCode};

use crate::rig::{Rig, ms};
use crate::support::*;

fn moving_rig() -> Rig {
    let mut world = World::new();
    let node = world.spawn(Motion::moving(Vec3::X)).unwrap();
    let mut rig = Rig::new(world);
    rig.watched = Some(node);
    rig
}

#[test]
fn elapsed_time_becomes_whole_steps_and_the_rest_is_alpha() {
    let mut rig = moving_rig();
    rig.now = ms(50.0);
    assert_eq!(rig.simulate(), 3);
    rig.now = ms(62.5);
    assert_eq!(rig.simulate(), 0);
    rig.draw();
    assert!((rig.frames[0].alpha - 0.75).abs() < 1e-4);
    assert!((rig.xs()[0] - 2.75 * DT).abs() < 1e-6 && (rig.frames[0].render_time - 2.75 / 60.0).abs() < 1e-6);
}

#[test]
fn a_long_gap_runs_five_steps_and_drops_the_rest() {
    let mut rig = moving_rig();
    rig.now = ms(1000.0);
    assert_eq!(rig.simulate(), 5);
    // The accumulator keeps one step's worth of the excess.
    assert!((rig.simulation.stats().playback.dropped_time - (1.0 - 6.0 / 60.0)).abs() < 1e-5);
    rig.now = ms(3000.0);
    assert_eq!(rig.simulate(), 5);
    assert_eq!(rig.warnings().iter().map(|warning| warning.code).collect::<Vec<_>>(), [WarningCode::TimeDropped]);
}

#[test]
fn the_time_scale_changes_the_rate_of_steps_and_not_their_length() {
    for (scale, steps) in [(0.0, 0), (0.25, 15), (1.0, 60), (20.0, 1200)] {
        let mut rig = moving_rig();
        rig.edit(|world| world.set_time_scale(scale));
        rig.simulate();
        rig.run(1000);
        assert_eq!((rig.world().time().step(), rig.world().time().delta()), (steps, DT));
        assert_eq!(rig.simulation.stats().playback.dropped_time, 0.0);
    }
}

#[test]
fn a_pause_keeps_the_scale_drops_nothing_and_allows_single_steps() {
    let mut rig = moving_rig();
    let pause = |rig: &mut Rig, paused| {
        rig.simulation.edit(|world| world.set_paused(paused)).unwrap();
        rig.simulate();
    };
    rig.edit(|world| world.set_time_scale(0.5));
    rig.simulate();
    rig.run(110);
    pause(&mut rig, true);
    rig.run(5000);
    assert_eq!((rig.world().time().step(), rig.xs().pop()), (3, Some(3.0 * DT)));

    rig.simulation.edit(|world| world.request_steps(1)).unwrap();
    rig.run(1000);
    assert_eq!((rig.world().time().step(), rig.xs().pop()), (4, Some(4.0 * DT)));

    pause(&mut rig, false);
    rig.run(1000);
    assert_eq!((rig.world().time().step(), rig.simulation.stats().playback.dropped_time), (34, 0.0));
}

#[test]
fn systems_run_by_priority_with_ties_in_order_around_the_built_in_work() -> Result<()> {
    let mut world = World::new();
    let (moved, dropped) = (world.spawn(Motion::moving(Vec3::X))?, world.spawn(Body::dynamic())?);
    let mut watch = |name: &'static str, priority| {
        world.add_system(name, priority, move |world| {
            log(world, format!("{name} {} {}", position(world, moved).x > 0.0, position(world, dropped).y < 0.0))
        })
    };
    watch("d", Priority::PHYSICS);
    watch("b", Priority::FORCES);
    watch("c", Priority::FORCES);
    watch("a", Priority(-5));
    let removed = watch("never", Priority::LAST);
    assert!(world.remove_system(removed));
    let mut rig = Rig::new(world);
    rig.steps(1);
    assert_eq!(logged(rig.world()), ["a false false", "b true false", "c true false", "d true true"]);
    Ok(())
}

#[test]
fn an_error_from_a_system_names_it_and_keeps_its_code() {
    let mut world = World::new();
    world.add_system("spin", Priority::UPDATE, |world| world.spawn(Transform::from(Vec3::NAN)).map(drop));
    assert_refused(
        Rig::new(world).try_step(Duration::ZERO),
        ErrorCode::InvalidValue,
        "the system \"spin\": cannot spawn",
    );
}
