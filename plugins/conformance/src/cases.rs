//! The cases, by subject, and the scenery that they share.

/// Lists a module's cases, each with the one dimension that it suits, if it has one, and the features that it needs.
macro_rules! cases {
    ($($case:ident $(in $dimension:ident)? $(: $($needs:ident)*)?,)*) => {
        pub(super) const CASES: &[crate::Case] = &[$(crate::Case {
            name: stringify!($case),
            run: $case,
            dimension: cases!(@only $($dimension)?),
            needs: &[$($(fourfold::PhysicsFeature::$needs),*)?],
        }),*];
    };
    (@only) => { None };
    (@only $dimension:ident) => { Some(fourfold::Dimension::$dimension) };
}

mod arms;
mod bodies;
mod changes;
mod contacts;
mod crowds;
mod edits;
mod energy;
mod extremes;
mod fields;
mod joints;
mod mechanisms;
mod mirrors;
mod queries;
mod reports;
mod slow;
mod small;
mod soft;
mod state;
mod surfaces;
mod walking;

use fourfold::prelude::*;
use fourfold::{Dimension, PhysicsFeature, Result};

use crate::rig::Rig;
use crate::{Case, Subject};

const G: f32 = 9.81;

pub(crate) const ALL: &[&[Case]] = &[
    arms::CASES,
    bodies::CASES,
    changes::CASES,
    contacts::CASES,
    crowds::CASES,
    edits::CASES,
    energy::CASES,
    extremes::CASES,
    fields::CASES,
    joints::CASES,
    mechanisms::CASES,
    mirrors::CASES,
    queries::CASES,
    reports::CASES,
    slow::CASES,
    small::CASES,
    soft::CASES,
    state::CASES,
    surfaces::CASES,
    walking::CASES,
];

fn is_flat(world: &World) -> bool {
    world.physics().dimension == Dimension::Two
}

/// A point of the XY plane.
fn at(x: f32, y: f32) -> Vec3 {
    Vec3::new(x, y, 0.0)
}

/// Its top is at y = 0.
fn floor(world: &mut World) -> Result<NodeId> {
    world.spawn((Transform::at(0.0, -0.5, 0.0), Collider::cuboid(200.0, 1.0, 200.0)))
}

/// Keeps so many bodies awake, far from everything.
fn crowd(world: &mut World, count: usize) -> Result<()> {
    let (body, ball) = (Body::dynamic().can_sleep(false).gravity_scale(0.0), Collider::sphere(0.5));
    (0..count).try_for_each(|index| {
        world.spawn((Transform::from(at(3.0 * index as f32, 300.0)), body, ball.clone())).map(drop)
    })
}

/// A unit cube of 1 kg.
fn block(world: &mut World, x: f32, y: f32) -> Result<NodeId> {
    world.spawn((Transform::at(x, y, 0.0), Body::dynamic(), Collider::cuboid(1.0, 1.0, 1.0)))
}

#[track_caller]
fn assert_within(found: f32, expected: f32, share: f32) {
    assert!((found - expected).abs() <= share * expected.abs(), "{found} is not within {share} of {expected}");
}

/// The mean time between the upward zero crossings of a reading, over some steps.
fn period(rig: &mut Rig, steps: usize, read: impl Fn(&World) -> f32) -> f32 {
    let (mut before, mut crossings) = (read(rig.world()), Vec::new());
    for step in 0..steps {
        rig.steps(1);
        let now = read(rig.world());
        if before < 0.0 && now >= 0.0 {
            crossings.push(step as f32 + before / (before - now));
        }
        before = now;
    }
    assert!(crossings.len() > 2, "it crossed zero only at {crossings:?}");
    (crossings[crossings.len() - 1] - crossings[0]) / (crossings.len() - 1) as f32 * crate::support::DT
}
