//! The motion component, against closed forms.

mod mathematics;
mod movers;
mod steering;

use std::f32::consts::FRAC_PI_2;

use fourfold::prelude::*;
use fourfold::{Result, WarningCode};

use crate::rig::Rig;
use crate::support::*;

fn after(steps: usize, start: Transform, motion: Motion) -> (Transform, Motion) {
    let mut rig = Rig::new(World::new());
    let node = rig.edit(|world| world.spawn((start, motion)));
    rig.steps(steps);
    (rig.world().transform(node).unwrap(), *rig.world().get(node).unwrap())
}

#[test]
fn velocity_changes_before_position_does() {
    let (transform, _) = after(60, Transform::IDENTITY, Motion::default().acceleration(Vec3::X * 2.0));
    assert_near(transform.position, Vec3::X * 2.0 * DT * DT * (60.0 * 61.0 / 2.0), 1e-5);
}

#[test]
fn damping_divides_and_limits_hold() {
    let damped = Motion::moving(Vec3::X).damping(3.0).angular_velocity(Vec3::Y).angular_damping(6.0);
    let (_, motion) = after(10, Transform::IDENTITY, damped);
    assert_near(motion.velocity, Vec3::X / 1.05_f32.powi(10), 1e-6);
    assert_near(motion.angular_velocity, Vec3::Y / 1.1_f32.powi(10), 1e-6);

    let pushed = Motion::default().acceleration(Vec3::X * 50.0).angular_acceleration(Vec3::Z * 50.0);
    let (_, motion) = after(60, Transform::IDENTITY, pushed.max_speed(2.0).max_angular_speed(3.0));
    assert_near(motion.velocity + motion.angular_velocity, Vec3::new(2.0, 0.0, 3.0), 1e-5);
}

#[test]
fn angular_velocity_is_in_the_parents_axes() {
    let tipped = Transform::IDENTITY.rotation(Quat::from_rotation_x(FRAC_PI_2));
    let (transform, _) = after(60, tipped, Motion::turning(Vec3::Y * FRAC_PI_2));
    assert_near(transform.rotation * Vec3::Y, Vec3::X, 1e-5);
}

#[test]
fn a_motion_that_overflows_is_stopped_with_a_warning() -> Result<()> {
    let mut rig = Rig::new(World::new());
    let node = rig.edit(|world| world.spawn(Motion::moving(Vec3::X * f32::MAX)));
    rig.steps(100);
    assert!(rig.world().transform(node)?.position.is_finite());
    assert_eq!(rig.warnings().iter().map(|warning| warning.code).collect::<Vec<_>>(), [WarningCode::NonFinite]);
    Ok(())
}
