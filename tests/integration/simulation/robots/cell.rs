//! The example `robot_cell`, worked through its own controls.

#[path = "../../../../examples/robot_cell.rs"]
#[allow(dead_code)]
mod app;

use fourfold::ui::{Chart, Gizmo};
use fourfold::{AccessibilityAction, Harness, Robot};

use super::public::{PANDA, XARM, load};
use super::*;
use crate::support::*;
use app::Job;

fn stack(model: &Model, cycles: u32, steps_each: u64) -> Result<World> {
    let (mut stepper, limit) = (Stepper::new(app::build(model)?), u64::from(cycles + 1) * steps_each);
    while stepper.world().resource::<Job>()?.cycles < cycles {
        stepper.step(10)?;
        assert!(stepper.world().time().step() < limit, "it has stalled");
    }
    assert_eq!((stepper.take_warnings(), stepper.world().resource::<Job>()?.dropped), (vec![], 0));
    Ok(stepper.into_world())
}

#[test]
fn it_stacks_a_hundred_boxes_and_its_torques_are_smooth() -> Result<()> {
    let world = stack(&app::own_arm()?, 100, 420)?;
    for series in world.iter::<Chart>().flat_map(|(_, chart)| &chart.series) {
        let torques = Vec::from_iter(series.points().iter().map(|point| point.y));
        // The largest jump is the weight of a box at half a metre, on top of a smooth change.
        assert!(torques.len() > 600 && torques.array_windows().all(|[a, b]| (a - b).abs() < 3.5), "{torques:.2?}");
    }
    Ok(())
}

#[test]
#[ignore = "needs FOURFOLD_CORPUS"]
fn public_arms_fill_a_pallet() -> Result<()> {
    [XARM, PANDA].into_iter().try_for_each(|file| stack(&load(file), 13, 420).map(drop))
}

#[test]
#[ignore = "needs FOURFOLD_CORPUS"]
fn so_does_a_slow_arm_with_a_finger_and_a_tool_frame_whose_x_faces_out() -> Result<()> {
    let hand = [
        "<link name='tip'/>".into(),
        joint("tip", "fixed", ["link6", "tip"], "<origin xyz='0 0 0.05' rpy='0 -1.5708 0'/>"),
        rod("finger", 0.02, 0.01),
        joint("finger", "fixed", ["link6", "finger"], "<origin xyz='0.03 0 0.02' rpy='1 0 0'/>"),
    ];
    let arm = std::fs::read_to_string(corpus_file("urdf").join(XARM)).unwrap();
    let arm = arm.replace("velocity=\"3.14\"", "velocity='0.3'").replace("</robot>", &(hand.concat() + "</robot>"));
    stack(&Model::from_urdf(&arm)?, 3, 3_000).map(drop)
}

#[test]
fn it_ends_in_one_state_in_each_mode_and_in_a_replay() -> Result<()> {
    let paused = || {
        let mut world = app::build(&app::own_arm()?)?;
        world.set_paused(true);
        Ok(world)
    };
    let hashes =
        in_each_mode_and_replayed(paused, |runtime| runtime.step(700).and_then(|()| runtime.query(World::state_hash)))?;
    assert_eq!(hashes, [hashes[0]; 4]);
    Ok(())
}

#[test]
fn the_arm_follows_the_gizmo_and_goes_back_to_work_from_its_history() -> Result<()> {
    let world = app::build(&app::own_arm()?)?;
    let (arm, target) =
        (world.find_by_component::<Robot>().next().unwrap(), world.iter::<Gizmo>().next().unwrap().1.targets.clone());
    let (target, mut harness) = (target.unwrap()[0], Harness::new(world)?);
    let cycles = |harness: &mut Harness, steps| {
        harness.runtime().step(steps)?;
        harness.runtime().query(|world| world.resource::<Job>().map(|job| job.cycles))?
    };
    assert_eq!(cycles(&mut harness, 900)?, 2);
    harness.accessibility_action("History, s", AccessibilityAction::SetNumber(-9.0))?;
    assert_eq!(cycles(&mut harness, 0)?, 0);
    harness.click("Run")?;

    let before = harness.runtime().query(move |world| position(world, target))?;
    let pixel = harness.runtime().main_view()?.to_pixel(before)?.unwrap();
    harness.drag(pixel, pixel + Vec2::new(30.0, -30.0))?;
    assert_eq!(cycles(&mut harness, 300)?, 0);
    let [goal, tool] =
        harness.runtime().query(move |world| [position(world, target), link_position(world, arm, "tool")])?;
    assert!(goal.distance(before) > 0.03);
    assert_near(tool, goal + Vec3::Y * 0.04, 1e-4);
    harness.click("Run")?;
    assert_eq!(cycles(&mut harness, 600)?, 2);
    Ok(())
}
