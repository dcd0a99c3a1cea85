//! Figures that walk by a state machine and root motion, fall as ragdolls when they are hit, and get back up.

mod figure;

use std::f32::consts::TAU;

use fourfold::prelude::*;
use fourfold::{
    AnimationLayer, BlendTree, Parameter, Result, RootMotion, Shake, State, StateMachine, Transition, Trigger,
};
use serde::{Deserialize, Serialize};

const CONTROLS: &str = "click: knock down   up and down: pace   W: wave   S: slow   space: pause";
const TRACK_RADIUS: f32 = 3.4;
const PACE: Parameter<f32> = Parameter::new("pace");
const DOWN: Parameter<bool> = Parameter::new("down");
const WAVE: Trigger = Trigger::new("wave");

#[derive(Clone, Serialize, Deserialize)]
struct Walker {
    hips: NodeId,
    /// From 0 for a walk to 1 for a run.
    pace: f32,
}

impl Component for Walker {
    const NAME: &'static str = "Walker";
}

fn paint(color: u32) -> Material {
    Material::new(Color::hex(color)).roughness(0.5)
}

fn add_walker(world: &mut World, angle: f32, color: u32, pace: f32) -> Result<NodeId> {
    let around = Quat::from_rotation_y(angle);
    let figure = figure::spawn(world, Transform::from(around * Vec3::NEG_X * TRACK_RADIUS).rotation(around), color)?;
    let legs = StateMachine::new(
        [State::new("going", BlendTree::line(PACE, [(0.0, "walk"), (1.0, "run")])), State::new("down", "stand")],
        [
            Transition::new("going", "down").when(DOWN.is(true)).fade(0.2),
            Transition::new("down", "going").when(DOWN.is(false)).fade(0.7),
        ],
    )?;
    let arm = StateMachine::new(
        [State::new("idle", BlendTree::rest()), State::new("waving", "wave")],
        [
            Transition::new("idle", "waving").when(WAVE).fade(0.3),
            Transition::new("waving", "idle").after(1.6).fade(0.4),
        ],
    )?;
    let arm = AnimationLayer::running(&arm).only(world.traverse(figure.waving_arm)?);
    world.animator_mut(figure.root)?.run(&legs, 0.0)?.set_root_motion(RootMotion::of(figure.hips))?.add_layer(arm)?;
    world.insert(figure.root, Walker { hips: figure.hips, pace })?;

    let root = figure.root;
    world.on(root, move |world, click: &Click| {
        knock_down(world, root)?;
        world.body_mut(figure.chest)?.apply_impulse((click.ray.direction.with_y(0.0) + Vec3::Y * 0.4) * 170.0)
    })?;
    Ok(root)
}

/// Lets a figure fall, and leaves the rest to a timeline's markers.
fn knock_down(world: &mut World, figure: NodeId) -> Result<()> {
    world.set_blend(figure, 0.0, 0.0)?;
    world.animator_mut(figure)?.switch(DOWN, true)?;
    _ = world.remove::<Timeline>(figure);
    world.insert(figure, Timeline::new().marker(2.6, "rise").marker(3.8, "go"))?;
    world.camera().map_or(Ok(()), |camera| world.insert(camera, Shake::new(0.05, 0.4)))
}

fn recover(world: &mut World, marker: &MarkerReached) -> Result<()> {
    if &*marker.name == "go" {
        return world.animator_mut(marker.node)?.switch(DOWN, false).map(drop);
    }
    // It stands up where it lies. Moving its root does not move the bodies that the solver has.
    let lying = world.relative(world.get::<Walker>(marker.node)?.hips, None)?.origin.as_vec3();
    let mut place = world.transform(marker.node)?;
    place.position = lying.with_y(0.0).clamp_length_max(6.0);
    world.drive(marker.node, Authority::Animation, place)?;
    world.set_blend(marker.node, 1.0, 1.2)
}

/// Turns each figure that is on its feet towards the track. Its clips do the walking.
fn steer(world: &mut World) -> Result<()> {
    for (figure, Walker { hips, pace }) in
        world.iter::<Walker>().map(|(node, walker)| (node, walker.clone())).collect::<Vec<_>>()
    {
        world.animator_mut(figure)?.set(PACE, pace)?;
        if world.blend(hips)? == 1.0 {
            let place = world.transform(figure)?;
            let ahead =
                Quat::from_rotation_y(0.4) * place.position.normalize_or(Vec3::X) * TRACK_RADIUS - place.position;
            let rotation = place
                .rotation
                .rotate_towards(Quat::from_rotation_y(ahead.x.atan2(ahead.z)), 2.5 * world.time().delta());
            world.drive(figure, Authority::Animation, place.rotation(rotation))?;
        }
    }
    Ok(())
}

/// A ball that swings across the track, and knocks down whoever it meets.
fn add_wrecking_ball(world: &mut World) -> Result<()> {
    let pivot = Vec3::new(0.0, 4.3, TRACK_RADIUS);
    for side in [-1.7, 1.7] {
        world.spawn((Transform::at(0.0, 2.2, TRACK_RADIUS + side), Mesh::cylinder(0.05, 4.4), paint(0x2b3247)))?;
    }
    world.spawn((Transform::from(pivot + Vec3::Y * 0.1), Mesh::cuboid(0.12, 0.12, 3.6), paint(0x2b3247)))?;
    let arm = world.spawn(Transform::from(pivot).rotation(Quat::from_rotation_z(-1.1)))?;
    world.spawn((Parent(arm), Transform::at(0.0, -1.5, 0.0), Mesh::cylinder(0.02, 3.0), paint(0x2b3247)))?;
    let parts = (Mesh::sphere(0.4), paint(0xff5a76).metallic(0.3), Body::kinematic_position(), Collider::sphere(0.4));
    let ball = world.spawn((Parent(arm), Transform::at(0.0, -3.1, 0.0), parts))?;
    world.animate(
        Timeline::from(Tween::turn(arm, Vec3::Z * 2.2, 2.0).ease(Easing::SineInOut)).ping_pong(Repeat::Forever),
    )?;
    world.add_system("strike", Priority::UPDATE, move |world| {
        let place = Transform::from(Vec3::from(world.world_matrix(ball)?.translation));
        for bone in world.overlap(&Shape::sphere(0.55), place, QueryOptions::new())? {
            let figure = world.lineage(bone).find(|&node| world.has::<Walker>(node));
            if let Some(figure) = figure.filter(|_| world.blend(bone).is_ok_and(|share| share == 1.0)) {
                knock_down(world, figure)?;
            }
        }
        Ok(())
    });
    Ok(())
}

fn main() -> Result<()> {
    let mut world = World::new();
    world.spawn((
        Camera::perspective().fov(0.6),
        Orbit::around(Vec3::new(0.0, 1.1, 0.6)).distance(13.5).angles(0.45, 0.3),
    ))?;
    world.spawn(Light::sun())?;
    world.spawn(
        Light::sun().color(Color::hex(0x8fb4ff)).intensity(0.8).direction(Vec3::new(-0.6, -0.3, -0.7)).no_shadows(),
    )?;
    world.spawn((
        Transform::at(0.0, -0.2, 0.0),
        Mesh::cylinder(7.0, 0.4),
        Collider::cuboid(60.0, 0.4, 60.0).friction(0.9),
        paint(0xdfe4ee),
    ))?;
    for (radius, height, color) in [(TRACK_RADIUS + 0.6, 0.004, 0x9fb6e0), (TRACK_RADIUS - 0.6, 0.012, 0xdfe4ee)] {
        world.spawn((Mesh::cylinder(radius, height), paint(color)))?;
    }
    for (index, color) in [0xffb82e, 0x3fc9b8, 0x9a6bff, 0xff7a4a, 0x4a90ff].into_iter().enumerate() {
        let figure = add_walker(&mut world, TAU * index as f32 / 5.0 + 0.9, color, 0.1)?;
        if index % 2 == 1 {
            world.animate(Timeline::new().wait(2.5)).and_then(|delay| {
                world.on(delay, move |world, _: &fourfold::TimelineFinished| {
                    world.animator_mut(figure)?.trigger(WAVE).map(drop)
                })
            })?;
        }
    }
    add_wrecking_ball(&mut world)?;

    world.add_system("steer", Priority::UPDATE, steer);
    world.on_any(recover);
    world.on_any(|world, pressed: &KeyPressed| {
        match pressed.key {
            Key::ArrowUp | Key::ArrowDown => {
                let pace = world.property("pace", |walker: &mut Walker| &mut walker.pace);
                let goal = if pressed.key == Key::ArrowUp { 1.0 } else { 0.0 };
                let all = world.find_by_component::<Walker>().map(|figure| Tween::to(figure, pace, goal, 0.6));
                world.animate(all.fold(Timeline::new(), Timeline::with))?;
            }
            Key::W => {
                for figure in world.find_by_component::<Walker>().collect::<Vec<_>>() {
                    world.animator_mut(figure)?.trigger(WAVE)?;
                }
            }
            Key::S => world.set_time_scale(if world.time_scale() == 1.0 { 0.15 } else { 1.0 })?,
            Key::Space => world.set_paused(!world.is_paused()),
            Key::Escape => world.exit(),
            _ => {}
        }
        Ok(())
    });

    Runtime::builder(world).title(format!("Ragdoll   |   {CONTROLS}")).options(Options::from_args()).run()
}
