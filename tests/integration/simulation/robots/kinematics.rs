//! Kinematics and dynamics, against the closed forms for an arm of two rods.

use fourfold::{ErrorCode, Up};

use super::*;
use crate::support::{assert_near, assert_refused};

#[test]
fn the_jacobian_the_mass_matrix_and_the_efforts_are_the_textbooks() -> Result<()> {
    let (model, [l1, l2], [m1, m2]) = (two_rods(), LENGTHS, MASSES);
    let ([q1, q2], [v1, v2], [a1, a2]) = ([0.4_f64, -1.1], [0.7, -1.3], [2.0, 0.5]);
    let posed = model.kinematics()?.at(angles(q1, q2))?;

    let (x, z) = (l2 * (q1 + q2).cos(), l2 * (q1 + q2).sin());
    let columns = [[-z - l1 * q1.sin(), 0.0, x + l1 * q1.cos(), 0.0, -1.0, 0.0], [-z, 0.0, x, 0.0, -1.0, 0.0]];
    assert_close(posed.jacobian("tip")?.concat(), columns.concat(), 1e-12);

    let (outer, coupling) = (m2 * l2 * l2 / 3.0, m2 * l1 * l2 / 2.0);
    let (m11, m12) = ((m1 / 3.0 + m2) * l1 * l1 + outer + 2.0 * coupling * q2.cos(), outer + coupling * q2.cos());
    assert_close(posed.mass_matrix().concat(), [m11, m12, m12, outer], 1e-12);

    let g2 = m2 * GRAVITY * x / 2.0;
    let (g1, h) = ((m1 / 2.0 + m2) * GRAVITY * l1 * q1.cos() + g2, coupling * q2.sin());
    assert_close(posed.holding_efforts().values(), [g1, g2], 1e-12);
    let efforts = [m11 * a1 + m12 * a2 - h * v2 * (2.0 * v1 + v2) + g1, m12 * a1 + outer * a2 + h * v1 * v1 + g2];
    assert_close(posed.inverse_dynamics(angles(v1, v2), angles(a1, a2))?.values(), efforts, 1e-12);
    Ok(())
}

#[test]
fn a_robot_stands_upright_whichever_axis_is_up_and_works_in_its_worlds_space() -> Result<()> {
    for up in [Up::Y, Up::Z] {
        let (mut world, place) = (World::new(), Vec3::new(300.0, -20.0, 7.0));
        world.set_up(up)?;
        let arm = world.spawn_model(&two_rods(), Transform::from(place))?;
        world.robot_mut(arm)?.set_positions(angles(0.5, 0.6))?;
        let (robot, tip) = (world.robot(arm)?, place + up.rotation() * tip_at(0.5, 0.6));
        assert_near(robot.link_pose("tip")?.position, tip, 1e-4);
        assert_near(link_position(&world, arm, "tip"), tip, 1e-4);
        let alone = two_rods().kinematics()?.at(angles(0.5, 0.6))?.holding_efforts();
        assert_close(robot.holding_efforts().values(), alone.values(), 1e-5);
    }
    Ok(())
}

#[test]
fn inverse_kinematics_keeps_its_branch_and_its_limits_and_says_how_near_it_came() -> Result<()> {
    let (stepper, arm) = spawned(&two_rods(), ())?;
    let robot = stepper.world().robot(arm)?;
    let bent = robot.with(angles(0.0, 0.5))?;
    assert_close(bent.inverse_kinematics("tip", tip_at(0.3, 1.2))?.values(), [0.3, 1.2], 1e-4);
    // Only the other branch is within the shoulder's limits.
    assert_close(bent.inverse_kinematics("tip", tip_at(-2.2, -1.5))?.values(), [-2.2, -1.5], 1e-4);

    let beyond = Vec3::new(0.0, 2.0, 0.0);
    assert_refused(bent.inverse_kinematics("tip", beyond), ErrorCode::InvalidValue, "within 0.30000 m");
    assert_close(bent.closest_reach("tip", beyond)?.values(), [std::f64::consts::FRAC_PI_2, 0.0], 0.01);
    assert_refused(bent.inverse_kinematics("tap", beyond), ErrorCode::NotFound, "tip");
    assert_refused(bent.inverse_kinematics("tip", Vec3::NAN), ErrorCode::InvalidValue, "not finite");
    Ok(())
}
