//! The situations that have only loose bodies.

use fourfold::glam::{DQuat, DVec3, dvec3};

use crate::scene::{Form, G, Part, Scene};
use crate::{Situation, last, most};

fn cube(size: f64, position: DVec3, mass: f64) -> Part {
    Part::new(Form::Cuboid(DVec3::splat(size)), position, mass)
}

/// A part on the ground, which slopes down along X by this many degrees.
fn on_slope(seconds: usize, degrees: f64, part: Part) -> Scene {
    Scene::new(seconds, [part, Part::ground()], [])
        .gravity(DQuat::from_rotation_z(degrees.to_radians()) * DVec3::NEG_Y * G)
}

fn cradle() -> Scene {
    let ball = |index: usize| {
        let (x, speed) = if index == 0 { (-0.33, 2.0) } else { (index as f64 * 0.201 - 0.2, 0.0) };
        Part {
            velocity: DVec3::X * speed,
            friction: 0.0,
            is_elastic: true,
            ..Part::new(Form::Sphere(0.1), DVec3::X * x, 1.0)
        }
    };
    Scene::new(1, (0..5).map(ball).collect::<Vec<_>>(), []).gravity(DVec3::ZERO)
}

fn tiles() -> Scene {
    let tile = |index: i32| Part::new(Form::Cuboid(dvec3(1.0, 1.0, 4.0)), dvec3(index.into(), -0.5, 0.0), 0.0);
    let sled = Part { velocity: DVec3::X * 5.0, ..cube(0.5, DVec3::Y * 0.25, 1.0) };
    let parts = [sled].into_iter().chain((0..30).map(tile)).map(|part| Part { friction: 0.0, ..part });
    Scene::new(4, parts.collect::<Vec<_>>(), [])
}

pub(crate) fn all() -> Vec<Situation> {
    let slab = Part::new(Form::Cuboid(dvec3(1.0, 0.2, 1.0)), DVec3::Y * 0.1, 1.0);
    let brick = Part { spin: dvec3(1.0, 1.0, 10.0), ..Part::bar(dvec3(1.0, 0.5, 0.2), DVec3::ZERO, 1.0) };
    let wheel = Part::new(Form::Wheel(0.3, 0.2), dvec3(-90.0, 0.3, 0.0), 10.0);
    let belt = Part { surface_velocity: DVec3::X * 2.0, ..Part::ground() };
    vec![
        Situation {
            name: "Free fall for 2 s: the drop",
            unit: "m",
            decimals: 4,
            exact: 2.0 * G,
            scene: Scene::new(2, [cube(1.0, DVec3::ZERO, 1.0)], []),
            measure: |_, frames| -last(frames).parts[0].position.y,
        },
        Situation {
            name: "A brick tumbles for 60 s: the energy that is left",
            unit: "%",
            decimals: 2,
            exact: 100.0,
            scene: Scene::new(60, [brick], []).gravity(DVec3::ZERO),
            measure: |scene, frames| {
                let [first, end] =
                    [&frames[0], last(frames)].map(|frame| scene.parts[0].energy(&frame.parts[0], DVec3::ZERO));
                100.0 * end / first
            },
        },
        Situation {
            name: "An elastic ball is dropped from 2 m: its height after 30 s",
            unit: "m",
            decimals: 3,
            exact: 2.0,
            scene: on_slope(32, 0.0, Part { is_elastic: true, ..Part::new(Form::Sphere(0.25), DVec3::Y * 2.25, 1.0) }),
            measure: |_, frames| most(&frames[1800..], |frame| frame.parts[0].position.y - 0.25),
        },
        Situation {
            name: "A ball at 2 m/s strikes a row of four: the last one's speed",
            unit: "m/s",
            decimals: 3,
            exact: 2.0,
            scene: cradle(),
            measure: |_, frames| last(frames).parts[4].velocity.x,
        },
        Situation {
            name: "A box slides from 5 m/s, at 30° to the axes: the distance",
            unit: "m",
            decimals: 3,
            exact: 25.0 / G,
            scene: on_slope(2, 0.0, Part { velocity: dvec3(0.75f64.sqrt(), 0.0, 0.5) * 5.0, ..slab }),
            measure: |_, frames| last(frames).parts[0].position.with_y(0.0).length(),
        },
        Situation {
            name: "A box rests on a 20° slope for 60 s: the creep",
            unit: "mm",
            decimals: 3,
            exact: 0.0,
            scene: on_slope(60, 20.0, slab),
            measure: |_, frames| last(frames).parts[0].position.x.abs() * 1e3,
        },
        Situation {
            name: "A ball rolls down a 20° slope for 3 s: the distance",
            unit: "m",
            decimals: 3,
            exact: 5.0 / 7.0 * G * 20f64.to_radians().sin() * 4.5,
            scene: on_slope(3, 20.0, Part::new(Form::Sphere(0.1), DVec3::Y * 0.1, 1.0)),
            measure: |_, frames| last(frames).parts[0].position.x,
        },
        Situation {
            name: "A box with no friction crosses 20 flush tiles: its speed",
            unit: "m/s",
            decimals: 3,
            exact: 5.0,
            scene: tiles(),
            measure: |_, frames| last(frames).parts[0].velocity.x,
        },
        Situation {
            name: "A wheel rolls at 30 m/s for 5 s: its worst hop",
            unit: "mm",
            decimals: 3,
            exact: 0.0,
            scene: on_slope(5, 0.0, Part { velocity: DVec3::X * 30.0, spin: DVec3::Z * -100.0, ..wheel }),
            measure: |_, frames| most(frames, |frame| (frame.parts[0].position.y - 0.3).abs() * 1e3),
        },
        Situation {
            name: "A 1 kg box bears one of a tonne: how far that sinks",
            unit: "mm",
            decimals: 3,
            exact: 0.0,
            scene: Scene::new(3, [cube(1.0, DVec3::Y * 1.5, 1e3), cube(1.0, DVec3::Y * 0.5, 1.0), Part::ground()], []),
            measure: |_, frames| (1.5 - last(frames).parts[0].position.y) * 1e3,
        },
        Situation {
            name: "A box is put on a conveyor at 2 m/s: its travel in 3 s",
            unit: "m",
            decimals: 3,
            exact: 6.0 - 4.0 / G,
            scene: Scene::new(3, [slab, belt], []),
            measure: |_, frames| last(frames).parts[0].position.x,
        },
    ]
}
