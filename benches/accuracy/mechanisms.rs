//! The situations that have joints.

use std::f64::consts::{FRAC_PI_2, TAU};

use fourfold::glam::{DQuat, DVec3, dvec3};

use crate::scene::{Drive, Form, Frame, G, Kind, Link, Part, RATE, Scene};
use crate::{Situation, last, most};

/// Each link's length along X, its mass and its joint's axis.
const ARM: [(f64, f64, DVec3); 6] = [
    (0.1, 3.7, DVec3::Y),
    (0.425, 8.4, DVec3::Z),
    (0.39, 2.3, DVec3::Z),
    (0.1, 1.2, DVec3::Z),
    (0.1, 1.2, DVec3::Y),
    (0.1, 1.0, DVec3::X),
];
/// How far each joint goes in its cycle.
const SWINGS: [f64; 6] = [0.7, 0.9, -1.3, 0.6, -0.8, 2.0];

/// Links in a row along X, each with its length, its mass and its joint.
fn row(seconds: usize, width: f64, links: impl IntoIterator<Item = (f64, f64, Kind, DVec3)>) -> Scene {
    let (mut scene, mut x) = (Scene::new(seconds, [], []), 0.0);
    for (index, (length, mass, kind, axis)) in links.into_iter().enumerate() {
        scene.parts.push(Part::bar(dvec3(length, width, width), DVec3::X * (x + length / 2.0), mass));
        scene.links.push(Link::new(kind, index.checked_sub(1), index, DVec3::X * x, axis));
        x += length;
    }
    scene
}

/// The arm, with servos of 150 N m that make this share of the cycle.
fn arm(share: f64) -> Scene {
    let mut scene = row(8, 0.1, ARM.map(|(length, mass, axis)| (length, mass, Kind::Hinge, axis)));
    for (link, swing) in scene.links.iter_mut().zip(SWINGS) {
        let goal = |step: usize| share * swing * (1.0 - (TAU * step as f64 / (4 * RATE) as f64).cos()) / 2.0;
        link.drive = Drive::Servo { goals: (0..=scene.steps).map(goal).collect(), max_effort: 150.0 };
    }
    scene
}

/// The most millimetres by which the last link is from where the goals put it.
fn hand_error(scene: &Scene, frames: &[Frame]) -> f64 {
    let error = |(step, frame): (usize, &Frame)| {
        let (mut end, mut turn) = (DVec3::ZERO, DQuat::IDENTITY);
        for (link, (length, _, axis)) in scene.links.iter().zip(ARM) {
            let Drive::Servo { goals, .. } = &link.drive else { continue };
            turn *= DQuat::from_axis_angle(axis, goals[step]);
            end += turn * DVec3::X * length;
        }
        frame.parts[5].position.distance(end - turn * DVec3::X * ARM[5].0 / 2.0) * 1e3
    };
    frames.iter().enumerate().map(error).fold(0.0, f64::max)
}

fn slider_crank() -> Scene {
    let bar = |length: f64, x: f64, mass: f64| Part::bar(dvec3(length, 0.03, 0.03), DVec3::X * x, mass);
    let links = [
        Link::hinge(None, 0, DVec3::ZERO).driven(Drive::Motor { speed: 30.0, max_effort: 500.0 }),
        Link::hinge(Some(0), 1, DVec3::X * 0.1),
        Link::new(Kind::Slider, None, 2, DVec3::X * 0.5, DVec3::X),
        Link::hinge(Some(1), 2, DVec3::X * 0.5),
    ];
    Scene::new(5, [bar(0.1, 0.05, 1.0), bar(0.4, 0.3, 0.5), bar(0.1, 0.5, 5.0)], links)
}

fn grasp() -> Scene {
    let rough =
        |size: DVec3, place: DVec3, mass: f64| Part { friction: 0.8, ..Part::new(Form::Cuboid(size), place, mass) };
    let finger = |side: f64| rough(dvec3(0.012, 0.06, 0.02), dvec3(0.036 * side, 0.04, 0.0), 0.05);
    let parts = [
        Part::ground(),
        rough(DVec3::splat(0.06), DVec3::Y * 0.03, 1.0),
        Part::bar(DVec3::splat(0.02), DVec3::Y * 0.1, 1.0),
        finger(-1.0),
        finger(1.0),
    ];
    let press = |body: usize, side: f64| {
        Link::new(Kind::Slider, Some(2), body, DVec3::Y * 0.07, DVec3::X)
            .driven(Drive::Motor { speed: -side, max_effort: 40.0 })
    };
    let lift = Link::new(Kind::Slider, None, 2, DVec3::Y * 0.1, DVec3::Y)
        .driven(Drive::Motor { speed: 0.03, max_effort: 500.0 });
    Scene::new(10, parts, [lift, press(3, -1.0), press(4, 1.0)])
}

fn gyroscope() -> Scene {
    let rate = G * 0.1 / (0.005 * 300.0);
    let wheel = Part::new(Form::Wheel(0.1, 0.02), DVec3::Z * 0.1, 1.0);
    let wheel = Part { velocity: DVec3::X * rate * 0.1, spin: dvec3(0.0, rate, 300.0), ..wheel };
    Scene::new(2, [wheel], [Link::new(Kind::Ball, None, 0, DVec3::ZERO, DVec3::Z)])
}

pub(crate) fn all() -> Vec<Situation> {
    let hinged = |length: f64, mass: f64| (length, mass, Kind::Hinge, DVec3::Z);
    let shoulder = arm(0.0).parts[1..].iter().map(|part| part.mass * G * (part.position.x - 0.1)).sum();
    let rod = || row(60, 0.05, [hinged(1.0, 1.0)]);
    let rod_inertia = (4.0 + 0.05 * 0.05) / 12.0;
    // The arithmetic-geometric mean gives the period of a wide swing.
    let (mean, _) = (0..8).fold((1.0, 0.5f64.sqrt()), |(a, b): (f64, f64), _| ((a + b) / 2.0, (a * b).sqrt()));
    let tuned = |seconds: usize, tune: fn(Link) -> Link| Scene {
        steps: seconds * RATE,
        links: vec![tune(rod().links.remove(0))],
        ..rod()
    };
    let ball =
        Part { velocity: DVec3::Y * 5.0, spin: DVec3::Z * 2.5, ..Part::new(Form::Sphere(0.2), DVec3::X * 2.0, 1.0) };
    vec![
        Situation {
            name: "A six-joint arm holds itself level: the hand's worst error",
            unit: "mm",
            decimals: 3,
            exact: 0.0,
            scene: arm(0.0),
            measure: hand_error,
        },
        Situation {
            name: "It follows a smooth 4 s cycle: the hand's worst error",
            unit: "mm",
            decimals: 3,
            exact: 0.0,
            scene: arm(1.0),
            measure: hand_error,
        },
        Situation {
            name: "It holds itself level: the shoulder's torque",
            unit: "N m",
            decimals: 3,
            exact: shoulder,
            scene: arm(0.0),
            measure: |_, frames| frames[20].joints[1][1],
        },
        Situation {
            name: "Four welded blocks, the last of 100 kg: the sag",
            unit: "mm",
            decimals: 3,
            exact: 0.0,
            scene: row(5, 0.2, [1.0, 1.0, 1.0, 100.0].map(|mass| (0.5, mass, Kind::Weld, DVec3::Z))),
            measure: |_, frames| most(frames, |frame| frame.parts[3].position.y.abs() * 1e3),
        },
        Situation {
            name: "Twenty 1 kg links swing 100 kg from level for 3 s: the greatest reach",
            unit: "m",
            decimals: 4,
            exact: 1.95,
            scene: row(3, 0.03, (0..20).map(|index| hinged(0.1, if index == 19 { 100.0 } else { 1.0 }))),
            measure: |_, frames| most(frames, |frame| frame.parts[19].position.length()),
        },
        Situation {
            name: "A rod swings from level: its period",
            unit: "s",
            decimals: 4,
            exact: TAU * (rod_inertia / (G / 2.0)).sqrt() / mean,
            scene: rod(),
            measure: |_, frames| {
                let angles: Vec<_> = frames.iter().map(|frame| frame.joints[0][0] + FRAC_PI_2).collect();
                let crossing = |(step, pair): (usize, &[f64])| {
                    (pair[0] > 0.0 && pair[1] <= 0.0).then(|| step as f64 + pair[0] / (pair[0] - pair[1]))
                };
                let steps: Vec<_> = angles.windows(2).enumerate().filter_map(crossing).collect();
                (steps[steps.len() - 1] - steps[0]) / ((steps.len() - 1) * RATE) as f64
            },
        },
        Situation {
            name: "A double pendulum with 19.6 J swings for 60 s: the worst error of energy",
            unit: "J",
            decimals: 3,
            exact: 0.0,
            scene: row(60, 0.05, [hinged(1.0, 1.0); 2]),
            measure: |scene, frames| {
                most(frames, |frame| {
                    scene
                        .parts
                        .iter()
                        .zip(&frame.parts)
                        .map(|(part, state)| part.energy(state, scene.gravity))
                        .sum::<f64>()
                        .abs()
                })
            },
        },
        Situation {
            name: "A ball circles on a tether for 30 s: its speed",
            unit: "m/s",
            decimals: 3,
            exact: 5.0,
            scene: Scene::new(30, [ball], [Link::hinge(None, 0, DVec3::ZERO)]).gravity(DVec3::ZERO),
            measure: |_, frames| last(frames).parts[0].velocity.length(),
        },
        Situation {
            name: "A gyroscope at 300 rad/s: its precession in 2 s",
            unit: "rad",
            decimals: 3,
            exact: 2.0 * G * 0.1 / (0.005 * 300.0),
            scene: gyroscope(),
            measure: |_, frames| last(frames).parts[0].position.x.atan2(last(frames).parts[0].position.z),
        },
        Situation {
            name: "A slider-crank at 30 rad/s: the piston's worst error",
            unit: "mm",
            decimals: 3,
            exact: 0.0,
            scene: slider_crank(),
            measure: |_, frames| {
                let stroke = |angle: f64| 0.1 * angle.cos() + (0.16 - (0.1 * angle.sin()).powi(2)).sqrt();
                most(frames, |frame| (frame.parts[2].position.x - stroke(frame.joints[0][0])).abs() * 1e3)
            },
        },
        Situation {
            name: "Joint friction holds 98% of its limit for 60 s: the slip",
            unit: "mrad",
            decimals: 3,
            exact: 0.0,
            scene: tuned(60, |link| Link { friction: G / 2.0 / 0.98, ..link }),
            measure: |_, frames| last(frames).joints[0][0].abs() * 1e3,
        },
        Situation {
            name: "A torque turns a damped joint with rotor inertia: its speed after 1 s",
            unit: "rad/s",
            decimals: 4,
            exact: 3.0 * (1.0 - (-1.0 / (rod_inertia + 0.5)).exp()),
            scene: tuned(1, |link| Link { damping: 1.0, rotor_inertia: 0.5, ..link.driven(Drive::Effort(3.0)) })
                .gravity(DVec3::ZERO),
            measure: |_, frames| last(frames).parts[0].spin.z,
        },
        Situation {
            name: "Two fingers press a 1 kg box with 40 N and lift it for 10 s: the slip",
            unit: "mm",
            decimals: 3,
            exact: 0.0,
            scene: grasp(),
            measure: |_, frames| {
                (last(frames).parts[2].position.y - 0.07 - last(frames).parts[1].position.y).abs() * 1e3
            },
        },
    ]
}
