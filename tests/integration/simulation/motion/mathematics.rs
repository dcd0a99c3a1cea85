//! Integrators, trajectories, controllers and planners, against closed forms.

use std::f32::consts::{PI, TAU};

use fourfold::glam::DVec3;
use fourfold::prelude::*;
use fourfold::{ErrorCode, GridPlanner, Integrator, PathPlanner, Pid, Result, SpringDamper, predict};

use crate::support::*;

const ORDERS: [(Integrator, f64); 5] = [
    (Integrator::ExplicitEuler, 1.0),
    (Integrator::SemiImplicitEuler, 1.0),
    (Integrator::VelocityVerlet, 2.0),
    (Integrator::Rk2, 2.0),
    (Integrator::Rk4, 4.0),
];

#[test]
fn each_integrator_converges_at_its_order_when_force_depends_on_time_position_and_velocity() {
    // x = sin t solves x'' = -x - x' + cos t.
    for (integrator, order) in ORDERS {
        let error = |steps: u32| {
            let delta = 2.0 / f64::from(steps);
            let step = |state, step| {
                integrator.step(state, f64::from(step) * delta, delta, |t: f64, x: f64, v| t.cos() - x - v)
            };
            let (x, v) = (0..steps).fold((0.0, 1.0), step);
            (x - 2_f64.sin()).hypot(v - 2_f64.cos())
        };
        let measured = (error(100) / error(200)).log2();
        assert!((measured - order).abs() < 0.05, "{integrator:?} is of order {measured}");
    }
}

#[test]
fn verlet_keeps_an_orbits_energy_where_explicit_euler_gains_it() {
    let energy = |integrator: Integrator| {
        let pull = |_, x: DVec3, _| -x / x.length().powi(3);
        let (x, v) = (0..20_000).fold((DVec3::X, DVec3::Y), |state, _| integrator.step(state, 0.0, 0.01, pull));
        v.length_squared() / 2.0 - 1.0 / x.length()
    };
    assert!((energy(Integrator::VelocityVerlet) + 0.5).abs() < 1e-6);
    assert!(energy(Integrator::ExplicitEuler) > -0.3);
}

const POINTS: [Vec3; 5] = [
    Vec3::ZERO,
    Vec3::new(1.0, 2.0, 0.0),
    Vec3::new(3.0, -1.0, 1.0),
    Vec3::new(4.0, 0.0, -2.0),
    Vec3::new(0.0, 3.0, 1.0),
];

fn every_trajectory() -> Result<Vec<Trajectory>> {
    let [a, b, c, ..] = POINTS;
    let spring = |ratio| Trajectory::spring(a, b, c, SpringDamper::new(3.0, ratio)?, 4.0);
    Ok(vec![
        Trajectory::line(a, b, 4.0)?,
        Trajectory::parabola(a, c, b, 4.0)?,
        Trajectory::circle(b, 2.0, c, 4.0)?,
        Trajectory::ellipse(a, b, c, 4.0)?,
        Trajectory::bezier(&POINTS, 4.0)?,
        Trajectory::spline(&POINTS, 4.0)?,
        Trajectory::closed_spline(&POINTS[..4], 4.0)?,
        Trajectory::ballistic(a, c, Vec3::NEG_Y, 4.0)?,
        spring(0.2)?,
        spring(1.0)?,
        spring(2.5)?,
        Trajectory::parametric(4.0, 64, |t| DVec3::new(t.cos(), t, t.sin()))?,
    ])
}

#[test]
fn every_trajectorys_derivatives_match_finite_differences() -> Result<()> {
    const SPAN: f32 = 1.0 / 256.0;
    for path in every_trajectory()? {
        for time in [0.28, 1.4, 2.53, 3.9] {
            let slope =
                |of: fn(&Trajectory, f32) -> Vec3| (of(&path, time + SPAN) - of(&path, time - SPAN)) / (2.0 * SPAN);
            assert_near(path.velocity(time), slope(Trajectory::position), 2e-3);
            assert_near(path.acceleration(time), slope(Trajectory::velocity), 5e-3);
        }
    }
    Ok(())
}

#[test]
fn trajectories_pass_where_their_formulas_say() -> Result<()> {
    let [a, b, c, d, _] = POINTS;
    assert_near(Trajectory::parabola(a, c, Vec3::Y, 2.0)?.position(1.0), c / 2.0 + Vec3::Y, 1e-6);
    assert_near(Trajectory::ballistic(b, c, d, 3.0)?.position(2.0), b + c * 2.0 + d * 2.0, 1e-5);
    assert_near(Trajectory::circle(a, 2.0, Vec3::Y, 4.0)?.position(1.0), Vec3::NEG_Z * 2.0, 1e-6);
    assert_near(Trajectory::bezier(&POINTS[..4], 1.0)?.position(0.5), (a + b * 3.0 + c * 3.0 + d) / 8.0, 1e-6);
    let spline = Trajectory::spline(&POINTS, 4.0)?;
    assert_near(spline.position(2.0), c, 1e-6);
    assert_near(spline.position(1.5), ((b + c) * 9.0 - a - d) / 16.0, 1e-6);
    assert_eq!([spline.position(-1.0), spline.position(9.0)], [a, POINTS[4]]);
    let critical = Trajectory::spring(Vec3::X, a, a, SpringDamper::new(2.0, 1.0)?, 9.0)?;
    assert_near(critical.position(1.0), Vec3::X * 3.0 * (-2_f32).exp(), 1e-6);
    let wave = Trajectory::parametric(TAU, 32, |t| DVec3::X * t.sin())?;
    (0..600).map(|n| n as f32 / 100.0).for_each(|t| assert_near(wave.position(t), Vec3::X * t.sin(), 5e-6));
    assert!((Trajectory::circle(a, 2.0, Vec3::Z, 1.0)?.length() - 4.0 * PI).abs() < 1e-5);

    assert_refused(Trajectory::line(a, Vec3::NAN, 1.0), ErrorCode::InvalidValue, "not finite");
    assert_refused(Trajectory::line(a, b, 0.0), ErrorCode::InvalidValue, "duration");
    assert_refused(Trajectory::spline(&[a], 1.0), ErrorCode::InvalidValue, "needs 2 points");
    assert_refused(Trajectory::bezier(&[a; 33], 1.0), ErrorCode::InvalidValue, "limit of 32");
    Ok(())
}

#[test]
fn a_spring_damper_gives_the_same_answer_in_one_step_as_in_many_and_overshoots_as_theory_says() -> Result<()> {
    let spring = SpringDamper::new(10.0, 0.3)?;
    let peak_time = PI / (10.0 * 0.91_f32.sqrt());
    let (once, _) = spring.step((0.0, 0.0), 1.0, peak_time);
    let (in_many, _) = (0..100).fold((0.0, 0.0), |state, _| spring.step(state, 1.0, peak_time / 100.0));
    assert!((once - 1.0 - (-PI * 0.3 / 0.91_f32.sqrt()).exp()).abs() < 1e-5 && (once - in_many).abs() < 1e-5);
    assert_eq!(spring.step((Vec3::X, Vec3::Y), Vec3::ZERO, 0.0), (Vec3::X, Vec3::Y));
    assert_eq!(SpringDamper::new(1e9, 5.0)?.step((0.0, 0.0), 1.0, 1.0).0, 1.0);
    Ok(())
}

#[test]
fn a_pid_differentiates_its_measurement_and_holds_its_integral_while_saturated() -> Result<()> {
    let mut pid = Pid::new(2.0, 0.5, 0.1);
    assert_eq!(pid.update(1.0, 0.0, 0.5)?, 2.0 + 0.25);
    assert_eq!(pid.update(5.0, 0.0, 0.5)?, 10.0 + 1.5, "a new setpoint gives no kick");
    assert!((pid.update(5.0, 1.0, 0.5)? - (8.0 + 2.5 - 0.2)).abs() < 1e-6);
    assert_refused(pid.update(f32::NAN, 0.0, 0.5), ErrorCode::InvalidValue, "not finite");
    assert_eq!(pid.update(5.0, 3.0, 0.0)?, 4.0 + 2.5);

    let mut on_error = Pid::new(0.0, 0.0, 1.0).derivative_on_error();
    assert_eq!([on_error.update(1.0, 0.0, 0.5)?, on_error.update(2.0, 0.0, 0.5)?], [0.0, 2.0]);

    let mut limited = Pid::new(2.0, 1.0, 0.0).output_limits(-1.0, 1.0);
    for _ in 0..100 {
        assert_eq!(limited.update(10.0, 0.0, 0.1)?, 1.0);
    }
    assert_eq!(limited.integral(), 0.0);
    let (mut pid, mut speed) = (Pid::new(2.0, 4.0, 0.0).output_limits(-10.0, 10.0), 0.0);
    for _ in 0..600 {
        speed += (pid.update(3.0, speed, DT)? - speed - 2.0) * DT;
    }
    assert!((speed - 3.0).abs() < 1e-3 && (pid.integral() - 5.0).abs() < 1e-2, "the integral carries the load");
    Ok(())
}

#[test]
fn predictions_meet_their_targets() {
    assert_eq!(predict::intercept(Vec3::X * 4.0, Vec3::Y * 3.0, 5.0), Some(1.0));
    assert_eq!(predict::intercept(Vec3::X * 4.0, Vec3::NEG_X, 1.0), Some(2.0));
    assert_eq!(predict::intercept(Vec3::X, Vec3::X * 2.0, 1.0), None);
    assert_eq!(predict::closest_approach(Vec3::new(6.0, 1.0, 0.0), Vec3::X * -2.0), 3.0);
    // The range on the level is v² sin 2a / g.
    let [flat, lob] = predict::throw(Vec3::X * 5.0, 10.0, Vec3::Y * -10.0).unwrap();
    assert_near(flat, Vec2::from_angle(PI / 12.0).extend(0.0) * 10.0, 1e-5);
    assert_near(lob, Vec2::from_angle(5.0 * PI / 12.0).extend(0.0) * 10.0, 1e-5);
    assert_eq!(predict::throw(Vec3::X * 10.1, 10.0, Vec3::Y * -10.0), None);
}

#[test]
fn a_grid_route_goes_round_a_wall_by_nearly_the_shortest_way_and_says_when_there_is_none() -> Result<()> {
    for across in [Vec3::Z, Vec3::Y] {
        let at = |x: f32, y: f32| Vec3::X * x + across * y;
        let mut grid = GridPlanner::new(at(0.0, 0.0), at(10.0, 10.0), 0.25)?;
        assert_eq!(grid.plan(at(1.0, 1.0), at(9.0, 2.3))?, Some(vec![at(1.0, 1.0), at(9.0, 2.3)]));
        grid.survey(|point| (point.x - 5.0).abs() < 0.5 && point.dot(across) < 8.0);
        let route = Trajectory::polyline(&grid.plan(at(1.0, 1.0), at(9.0, 1.0))?.unwrap(), 1.0)?;
        let shortest = 2.0 * 3.5_f32.hypot(7.0) + 1.0;
        assert!((shortest..shortest * 1.04).contains(&route.length()), "{}", route.length());
        assert!(route.points(2000).into_iter().all(|point| !grid.is_blocked(point)));
        grid.survey(|point| (point.x - point.dot(across)).abs() < 0.1);
        assert_eq!(grid.plan(at(1.0, 8.0), at(8.0, 1.0))?, None, "a diagonal wall has no gaps at its corners");
        assert_refused(grid.plan(at(1.0, 1.0), at(11.0, 1.0)), ErrorCode::InvalidValue, "off the grid");
    }
    assert_refused(GridPlanner::new(Vec3::ZERO, Vec3::new(1e5, 0.0, 1e5), 1.0), ErrorCode::InvalidValue, "limit");
    Ok(())
}
