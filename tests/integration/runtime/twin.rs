//! The motor twin against theory, worked through its own controls.

#[path = "../../../examples/motor_twin/main.rs"]
#[allow(dead_code)]
mod app;

use std::f64::consts::TAU;
use std::time::Instant;

use app::charts::Charts;
use app::plant::*;
use fourfold::glam::DVec2;
use fourfold::prelude::*;
use fourfold::ui::{Chart, Toggle};
use fourfold::{AccessibilityAction, Builder, Harness, Recording, Result};

use crate::support::PATIENCE;

struct Bench {
    harness: Harness,
    charts: Charts,
}

fn program(mode: Mode) -> Result<(Builder, Charts)> {
    let mut world = World::new();
    let charts = app::build(&mut world)?;
    let builder = app::runtime(world).mode(mode).size(Size::new(1280, 720)).pacing(Pacing::Unpaced);
    Ok((builder.on_warning(|warning| panic!("{warning}")), charts))
}

impl Bench {
    fn new() -> Result<Self> {
        program(Mode::MainThread).and_then(Self::of)
    }

    fn of((builder, charts): (Builder, Charts)) -> Result<Self> {
        Ok(Self { harness: Harness::with(builder)?, charts })
    }

    fn run(&mut self, seconds: f64) -> Result<Readings> {
        self.harness.runtime().step((seconds * app::STEPS_A_SECOND as f64).round() as u64)?;
        self.harness.runtime().query(|world| world.resource().copied())?
    }

    fn slide(&mut self, label: &str, value: f32) -> Result<()> {
        self.harness.accessibility_action(label, AccessibilityAction::SetNumber(value))?;
        self.run(0.0).map(drop)
    }

    fn trace(&mut self, chart: NodeId, series: usize) -> Result<Vec<DVec2>> {
        Ok(self.harness.get::<Chart>(chart)?.series[series].points().iter().copied().collect())
    }
}

#[track_caller]
fn assert_within(found: impl Into<f64>, expected: impl Into<f64>, share: f64) {
    let (found, expected) = (found.into(), expected.into());
    assert!((found / expected - 1.0).abs() < share, "{found} is not within {share} of {expected}");
}

#[test]
fn it_holds_its_speed_on_the_current_and_voltage_that_balance_each_load() -> Result<()> {
    let (mut bench, mut braking) = (Bench::new()?, BEARING_TORQUE[0]);
    assert_within(bench.run(0.5)?.current, CURRENT_LIMIT, 0.01);
    for (fault, more) in
        [(None, 0.0), (Some("Load step"), LOAD_TORQUE[1]), (Some("Bearing friction"), BEARING_TORQUE[1] - braking)]
    {
        fault.map(|name| bench.harness.click(name)).transpose()?;
        braking += more;
        let (found, speed) = (bench.run(2.5)?, 3000.0 * RPM);
        let current = (WINDAGE * speed + braking) / MOTOR_CONSTANT;
        assert_within(found.speed, speed, 1e-4);
        assert_within(found.current, current, 0.02);
        assert_within(found.voltage, MOTOR_CONSTANT * speed + RESISTANCE * current, 0.005);
    }
    Ok(())
}

#[test]
fn a_small_step_of_the_set_speed_follows_the_loops_transfer_function() -> Result<()> {
    let mut bench = Bench::new()?;
    bench.slide("Set speed, rpm", 1000.0)?;
    bench.run(2.5)?;
    bench.slide("Set speed, rpm", 1200.0)?;

    // Without the inductance, w/w* = K (kp s + ki) / (a s^2 + b s + c).
    let ([kp, ki, kd], [k, r, j, windage]) =
        (GAINS.map(f64::from), [MOTOR_CONSTANT, RESISTANCE, ROTOR_INERTIA, WINDAGE].map(f64::from));
    let (a, b, c) = (j * r + k * kd, windage * r + k * k + k * kp, k * ki);
    let decay = b / (2.0 * a);
    let ringing = (c / a - decay * decay).sqrt();
    for sample in 1..=30 {
        let t = f64::from(sample) * 0.05;
        let unsettled = (ringing * t).cos() + (decay - k * kp / a) / ringing * (ringing * t).sin();
        let expected = 1.0 - (-decay * t).exp() * unsettled;
        let found = f64::from(bench.run(0.05)?.speed / RPM - 1000.0) / 200.0;
        assert!((found - expected).abs() < 0.03, "after {t} s it is {found} of the way, not {expected}");
    }
    Ok(())
}

#[test]
fn imbalance_shakes_it_at_the_shafts_frequency_by_as_much_as_a_rotating_mass_would() -> Result<()> {
    let mut bench = Bench::new()?;
    bench.harness.click("Imbalance")?;
    // Each has a whole number of turns in the chart. The second is near resonance.
    for rpm in [3000.0, 900.0, 300.0] {
        bench.slide("Set speed, rpm", rpm)?;
        bench.run(3.0)?;
        let trace = bench.trace(bench.charts.vibration, 0)?;
        let wave = &trace[trace.len() - 240..];
        let amplitude = |hertz: f64| {
            wave.iter().map(|it| DVec2::from_angle(TAU * hertz * it.x) * it.y).sum::<DVec2>().length() / 120.0
        };
        let [mass, unbalance, k, c, w] =
            [HOUSING_MASS + ROTOR_MASS, ROTOR_MASS * ECCENTRICITY[1], STIFFNESS, DAMPING, rpm * RPM].map(f64::from);
        let (shaft, expected) = (w / TAU, 1e6 * unbalance * w * w / (k - mass * w * w).hypot(c * w));
        assert_within(amplitude(shaft), expected, 0.03);
        for other in (1..120).map(|bin| f64::from(bin) * 5.0).filter(|hertz| (hertz - shaft).abs() > 1.0) {
            assert!(amplitude(other) < 0.03 * expected, "at {rpm} rpm it shakes by {} at {other} Hz", amplitude(other));
        }
    }
    Ok(())
}

#[test]
fn a_rubbing_bearing_warms_as_a_first_order_lag_of_its_losses() -> Result<()> {
    let mut bench = Bench::new()?;
    let before = bench.run(2.0)?.bearing_temperature;
    bench.harness.click("Bearing friction")?;
    let [rise, lag] = BEARING_HEAT;
    let last = AMBIENT + BEARING_TORQUE[1] * 3000.0 * RPM * rise;
    assert_within(bench.run(f64::from(lag) / 4.0)?.bearing_temperature - before, (last - before) * 0.2212, 0.01);
    Ok(())
}

/// Injects faults, scrubs back, plays part of it again, and takes another course from there.
fn session(bench: &mut Bench) -> Result<u64> {
    bench.run(0.3)?;
    bench.harness.click("Imbalance")?;
    let midway = bench.run(0.35)?;
    bench.harness.click("Load step")?;
    bench.run(0.4)?;
    bench.slide("History, s", -0.9)?;
    bench.harness.click("Section")?;
    assert_eq!(bench.run(0.5)?.bearing_force, midway.bearing_force);
    let section = bench.harness.find("Section")?;
    assert!(!bench.harness.get::<Toggle>(section)?.on);

    bench.harness.click("Bearing friction")?;
    bench.run(0.5)?;
    let settings = bench.harness.runtime().query(|world| world.resource::<Settings>().copied())??;
    assert_eq!(settings, Settings { rpm: 3000.0, imbalance: true, friction: true, load: false });
    bench.harness.runtime().query(World::state_hash)
}

#[test]
fn a_session_with_scrubbing_ends_in_one_state_in_every_mode_and_in_its_replay() -> Result<()> {
    let folder = tempfile::tempdir()?;
    let (path, mut hashes) = (folder.path().join("twin.rec"), Vec::new());
    for &mode in Mode::ALL {
        let mut bench = program(mode)
            .and_then(|(builder, charts)| Bench::of((builder.record(&path).replace_recording(true), charts)))?;
        hashes.push(session(&mut bench)?);
        bench.harness.into_runtime().finish()?;
    }
    let recording = Recording::load(&path)?;
    let mut replay = program(Mode::Actors)?.0.replay(recording.clone()).build()?;
    replay.pause()?;
    replay.start()?;
    for step in [recording.steps(), 1300, recording.steps()] {
        replay.seek(step)?;
    }
    hashes.push(replay.query(World::state_hash)?);
    assert_eq!(hashes, [hashes[0]; 5]);
    Ok(())
}

#[test]
fn export_writes_each_trace_with_its_units_and_says_when_it_cannot() -> Result<()> {
    let (mut bench, scratch) = (Bench::new()?, tempfile::tempdir()?);
    let folder = scratch.path().join("traces");
    app::export::serve(bench.harness.runtime().handle(), folder.clone());
    bench.run(0.2)?;
    let export = |bench: &mut Bench, words: &'static str| {
        bench.harness.click("Export CSV")?;
        let runtime = bench.harness.runtime();
        let says = move |world: &World| world.iter::<fourfold::ui::Label>().any(|(_, it)| it.text.starts_with(words));
        let began = Instant::now();
        while !runtime.query(says)? {
            assert!(began.elapsed() < PATIENCE, "it never said {words:?}");
        }
        Ok::<_, fourfold::Error>(())
    };
    std::fs::write(&folder, "in the way")?;
    export(&mut bench, "Cannot save in")?;
    std::fs::remove_file(&folder)?;
    export(&mut bench, "Saved in")?;

    let read = |name| std::fs::read_to_string(folder.join(name));
    assert!(read("speed.csv")?.starts_with("Time (s),Set (rpm),Measured (rpm)\n0.000833,3000,"));
    assert_eq!(read("current.csv")?.lines().count(), 1 + 10);
    let (text, trace) = (read("vibration.csv")?, bench.trace(bench.charts.vibration, 0)?);
    let values = text.lines().skip(1).map(|row| row.split_once(',').unwrap().1.parse::<f32>().unwrap());
    assert_eq!(values.collect::<Vec<_>>(), trace.iter().map(|it| it.y as f32).collect::<Vec<_>>());
    Ok(())
}
