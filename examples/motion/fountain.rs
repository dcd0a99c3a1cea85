//! One timeline that sends a wave round a ring of pillars, each with its own easing, and morphs the ball between them.

use std::f32::consts::TAU;

use fourfold::prelude::*;
use fourfold::{MorphWeights, Result};

use crate::paint;

/// A ball whose one morph target pushes out lobes.
fn bud() -> Result<Mesh> {
    const SIDES: u32 = 48;
    let direction = |index: u32| {
        let [around, down] = [index % (SIDES + 1), index / (SIDES + 1)].map(|count| TAU * count as f32 / SIDES as f32);
        Quat::from_rotation_y(around) * Quat::from_rotation_x(down / 2.0) * Vec3::Y
    };
    let lobed = |out: Vec3| out * (0.7 + 1.1 * (out * out * out).length_squared());
    let normal = |out: Vec3| {
        let (across, along) = out.any_orthonormal_pair();
        let slope = |side: Vec3| lobed((out + side * 0.01).normalize()) - lobed(out);
        slope(across).cross(slope(along)).normalize()
    };
    let round: Vec<Vec3> = (0..(SIDES + 1) * (SIDES + 1)).map(direction).collect();
    let corners = (0..SIDES * SIDES).map(|cell| cell + cell / SIDES);
    let indices = corners.flat_map(|a| [a, a + SIDES + 1, a + 1, a + 1, a + SIDES + 1, a + SIDES + 2]).collect();
    let [shifts, turns] =
        [&lobed as &dyn Fn(_) -> _, &normal].map(|to| round.iter().map(|&out| to(out) - out).collect());
    Mesh::builder(round.clone()).normals(round).indices(indices).morph_target(shifts, Some(turns)).build()
}

/// Returns the timeline's node.
pub(crate) fn spawn(world: &mut World, place: Vec3) -> Result<NodeId> {
    let root = world.spawn(Transform::from(place))?;
    let ball =
        world.spawn((Parent(root), Transform::at(0.0, 2.6, 0.0), bud()?, paint(0xff5a76), MorphWeights::new([0.0])))?;
    let mut wave = Timeline::from(Tween::turn(ball, Vec3::ONE.normalize() * TAU, 4.0))
        .at(0.2, Tween::to(ball, Property::morph_weight(0), 1.0, 1.6).ease(Easing::ElasticOut))
        .at(3.0, Tween::to(ball, Property::morph_weight(0), 0.0, 1.0).ease(Easing::CubicInOut));

    for (index, &easing) in Easing::ALL.iter().enumerate() {
        let share = index as f32 / Easing::ALL.len() as f32;
        let foot = Transform::from(Quat::from_rotation_y(TAU * share) * Vec3::Z * 3.7 + Vec3::Y * 0.5);
        let squat = foot.pivot(Vec3::Y * -0.5).scale(Vec3::new(1.0, 0.3, 1.0));
        let pillar = world.spawn((Parent(root), squat, Mesh::cylinder(0.27, 1.0), paint(0x35508f)))?;
        let rise = Timeline::from(Tween::to(pillar, Property::SCALE, Vec3::new(1.0, 2.2, 1.0), 0.8).ease(easing))
            .with(Tween::to(pillar, Property::COLOR, Color::hex(0x3fe0d0), 0.8));
        wave = wave.at(2.4 * share, rise.ping_pong(Repeat::Times(2)));
    }
    world.insert(root, wave.repeat(Repeat::Forever).decorative())?;
    Ok(root)
}
