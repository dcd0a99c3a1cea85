//! Several fingers at once, and a pen that leans.

use fourfold::prelude::*;
use fourfold::{InputEvent, Result, Tilt, Touch, TouchBegan, TouchEnded, TouchMoved, TouchPhase};

use crate::support::*;

fn keyboard() -> Result<World> {
    let mut world = World::new();
    world.register_resource::<Log>()?;
    world.spawn((Camera::orthographic(4.0), Transform::at(0.0, 0.0, 5.0)))?;
    for (name, x) in [("a", -1.0), ("b", 0.0), ("c", 1.0)] {
        let key = world.spawn((Mesh::rectangle(0.9, 3.0), Transform::at(x, 0.0, 0.0)))?;
        world.on(key, move |world, it: &TouchBegan| log(world, format!("{name} down {} {}", it.id, it.tilt.angle)))?;
        world.on(key, move |world, it: &TouchMoved| log(world, format!("{name} to {:.1}", it.point.x)))?;
        world.on(key, move |world, it: &TouchEnded| log(world, format!("{name} up {}", it.cancelled)))?;
    }
    world.set_paused(true);
    Ok(world)
}

#[test]
fn each_finger_stays_with_its_own_node_in_every_mode_and_in_a_replay() -> Result<()> {
    use TouchPhase::{Began, Cancelled, Ended, Moved};

    let at = |x: f32| Vec2::new(32.0 + 16.0 * x, 32.0);
    let pen = Touch::pen(9, Began, at(1.0), 0.5).tilt(Tilt { angle: 0.75, azimuth: None });
    let fingers = [(7, Began, -1.0), (8, Began, 0.0), (7, Moved, 0.5), (8, Cancelled, 0.0), (7, Ended, 0.5)]
        .map(|(id, phase, x)| Touch::finger(id, phase, at(x)));
    let found = in_each_mode_and_replayed(keyboard, |runtime| {
        runtime.screenshot()?;
        [&fingers[..2], &[pen], &fingers[2..]]
            .concat()
            .into_iter()
            .try_for_each(|touch| runtime.input(InputEvent::Touch(touch)))?;
        runtime.step(1)?;
        runtime.query(|world| (logged(world), world.input().touches().collect::<Vec<_>>()))
    })?;
    for (heard, down) in found {
        assert_eq!(heard, ["a down 7 0", "b down 8 0", "c down 9 0.75", "a to 0.5", "b up true", "a up false"]);
        assert_eq!(down, [(9, at(1.0))]);
    }
    Ok(())
}
