//! Many small things that each move by themselves.

use fourfold::prelude::*;
use fourfold::{Agent, Animatable, Result, Steer};

const KEYS: usize = 8;

/// One player's own keys, for its position, rotation, scale and colour. No two players share any.
struct Keys {
    times: [f32; KEYS],
    positions: [Vec3; KEYS],
    rotations: [Quat; KEYS],
    scales: [Vec3; KEYS],
    colors: [Color; KEYS],
}

fn players(count: usize, mut add: impl FnMut(&mut World, NodeId, Keys) -> Result<()>) -> Result<World> {
    let mut world = World::new();
    for _ in 0..count {
        let random = world.random();
        let span = random.range(0.2..0.4);
        let keys = Keys {
            times: std::array::from_fn(|key| key as f32 * span),
            positions: [(); KEYS].map(|()| random.point(Vec3::splat(-50.0), Vec3::splat(50.0))),
            rotations: [(); KEYS].map(|()| random.rotation()),
            scales: [(); KEYS].map(|()| random.point(Vec3::splat(0.5), Vec3::splat(2.0))),
            colors: [(); KEYS].map(|()| random.point(Vec3::ZERO, Vec3::ONE).extend(1.0).to_array().into()),
        };
        let node = world.spawn(Material::default())?;
        add(&mut world, node, keys)?;
    }
    Ok(world)
}

/// Each player is an animator that loops a clip of four tracks.
pub(crate) fn clips(count: usize) -> Result<World> {
    players(count, |world, node, Keys { times, positions, rotations, scales, colors }| {
        let tracks = [
            Track::position(0, Interpolation::Linear, &times, &positions)?,
            Track::rotation(0, Interpolation::Linear, &times, &rotations)?,
            Track::scale(0, Interpolation::Linear, &times, &scales)?,
            Track::new(0, Property::COLOR, Interpolation::Linear, &times, &colors)?,
        ];
        world.insert(node, Animator::new([node], [Clip::new("", tracks)]))
    })
}

/// Each player is a timeline that loops through the same keys, with an eased tween between each two.
pub(crate) fn timelines(count: usize) -> Result<World> {
    fn through<T: Animatable>(node: NodeId, property: Property<T>, span: f32, keys: [T; KEYS]) -> Timeline {
        let tween = |pair: &[T]| Tween::to(node, property, pair[1], span).from(pair[0]).ease(Easing::CubicInOut);
        keys.windows(2).map(tween).fold(Timeline::new(), Timeline::then)
    }
    players(count, |world, node, Keys { times: [_, span, ..], positions, rotations, scales, colors }| {
        let all = through(node, Property::POSITION, span, positions)
            .at(0.0, through(node, Property::ROTATION, span, rotations))
            .at(0.0, through(node, Property::SCALE, span, scales))
            .at(0.0, through(node, Property::COLOR, span, colors));
        world.insert(node, all.repeat(Repeat::Forever))
    })
}

/// Agents that flock in a box, with about ten in sight of each at the start.
pub(crate) fn flock(count: usize) -> Result<World> {
    let (mut world, half) = (World::new(), Vec3::splat((count as f32 * 3.35).cbrt() / 2.0));
    let bird =
        Agent::new(3.0, 6.0).flocking(2.0).steer(Steer::Wander(1.0), 0.5).steer(Steer::Contain(-half, half), 3.0);
    for _ in 0..count {
        let place = Transform::from(world.random().point(-half, half));
        world.spawn((place, bird.clone().facing(Vec3::Z, Vec3::Y)))?;
    }
    Ok(world)
}
