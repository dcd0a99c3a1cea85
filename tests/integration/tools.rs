//! Seeing inside a running scene, editing it, and going through its recordings.

mod command;
mod explain;
mod gizmo;
mod inspector;
mod recordings;
mod undo;
mod views;

use fourfold::{Result, Stepper, World};

fn step(world: &mut World, count: u64) -> Result<()> {
    let mut stepper = Stepper::new(std::mem::take(world));
    stepper.step(count).map(|()| *world = stepper.into_world())
}
