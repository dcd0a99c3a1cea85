//! Cross-fades, blend trees, layers, state machines and root motion.

use std::f32::consts::{FRAC_PI_2, PI};

use fourfold::prelude::*;
use fourfold::{
    AnimationLayer, BlendTree, ErrorCode, LayerId, Parameter, Result, RootMotion, State, StateEntered, StateMachine,
    Transition, Trigger,
};

use crate::rig::Rig;
use crate::support::*;

const SPEED: Parameter<f32> = Parameter::new("speed");
const TURN: Parameter<f32> = Parameter::new("turn");
const ARMED: Parameter<bool> = Parameter::new("armed");
const JUMP: Trigger = Trigger::new("jump");

fn line(name: &str, seconds: f32, from: Vec3, to: Vec3) -> Clip {
    Clip::new(name, [Track::position(0, Interpolation::Linear, &[0.0, seconds], &[from, to]).unwrap()])
}

/// A node with clips that hold it at the tips of the axes, and logs of what its animator emits.
fn posed(more: impl IntoIterator<Item = Clip>) -> (Rig, NodeId) {
    let (mut rig, node) = Rig::with(());
    let held = [("x", Vec3::X), ("y", Vec3::Y), ("z", Vec3::Z)].map(|(name, at)| line(name, 1.0, at, at));
    rig.edit(|world| {
        world.on(node, |world, entered: &StateEntered| stamp(world, &entered.state))?;
        world.on(node, |world, marker: &MarkerReached| stamp(world, &marker.name))?;
        world.insert(node, Animator::new([node], held.into_iter().chain(more)))
    });
    (rig, node)
}

#[test]
fn tracks_of_every_kind_play_and_a_cubic_one_is_catmull_roms() -> Result<()> {
    let (mut rig, node) = Rig::with((Health(0), Material::new(Color::BLACK)));
    rig.edit(|world| {
        let (health, times) = (world.property("health", |health: &mut Health| &mut health.0), [0.0, 1.0, 2.0, 3.0]);
        assert_refused(
            Track::new(0, health, Interpolation::Linear, &[0.0], &[1]),
            ErrorCode::InvalidValue,
            "Step keys",
        );
        let tracks = [
            Track::new(0, Property::Y, Interpolation::Cubic, &times, &[0.0, 2.0, 7.0, 1.0])?,
            Track::new(0, Property::EMISSIVE, Interpolation::Linear, &[1.0, 2.0], &[Color::BLACK, Color::WHITE])?,
            Track::new(0, Property::VISIBLE, Interpolation::Step, &[0.0, 1.5], &[true, false])?,
            Track::new(0, health, Interpolation::Step, &times, &[4, -5, 6, 7])?,
        ];
        world.insert(node, Animator::new([node], [Clip::new("", tracks)]))
    });
    assert_near(rig.trace(node, 90)[90], Vec3::Y * (9.0 * (2.0 + 7.0) - 1.0) / 16.0, 1e-5);
    let world = rig.world();
    assert_eq!(
        (world.get::<Material>(node)?.emissive.g, world.is_visible(node)?, world.get(node)?),
        (0.5, false, &Health(-5))
    );
    Ok(())
}

#[test]
fn a_cross_fade_is_smooth_from_rest_and_when_it_is_interrupted() {
    let (mut rig, node) = posed([]);
    rig.edit(|world| world.animator_mut(node)?.stop()?.cross_fade("x", 1.0).map(drop));
    let mut film = rig.trace(node, 60);
    assert_near(film[30], Vec3::X / 2.0, 1e-6);
    for clip in ["y", "z", "x", "y"] {
        rig.edit(|world| world.animator_mut(node)?.cross_fade(clip, 1.0).map(drop));
        film.extend(&rig.trace(node, 20)[1..]);
    }
    film.extend(&rig.trace(node, 45)[1..]);
    assert_eq!(film.last(), Some(&Vec3::Y));
    // One fade between two tips reaches a speed of 2.1 and an acceleration of 8.5, and up to three overlap. A cut would
    // be 85 and 5,000.
    assert!(fastest(&film) < 3.0 && fastest(&rates(&film)) < 15.0, "{}", fastest(&rates(&film)));
}

#[test]
fn blend_trees_mix_by_their_parameters_and_keep_their_clips_in_step() -> Result<()> {
    let walk = line("walk", 1.0, Vec3::ZERO, Vec3::X).marker(0.5, "step")?;
    let (mut rig, node) = posed([walk, line("run", 3.0, Vec3::ZERO, Vec3::Y).marker(1.5, "step")?]);
    let mut at = |tree: &BlendTree, speed, turn, steps| {
        rig.edit(|world| {
            let mut animator = world.animator_mut(node)?;
            _ = animator.cross_fade(tree.clone(), 0.0)?.set(SPEED, speed)?.set(TURN, turn);
            Ok(())
        });
        (rig.trace(node, steps)[steps], logged(rig.world()))
    };
    let (halfway, heard) = at(&BlendTree::line(SPEED, [(1.0, "walk"), (3.0, "run")]), 2.0, 0.0, 90);
    assert_near(halfway, Vec3::new(0.375, 0.375, 0.0), 1e-6);
    assert_eq!(heard, ["60 step"], "the blend lasts two seconds, and only one clip's marker fires");

    let along = BlendTree::line(SPEED, [(0.0, "x"), (4.0, "z"), (1.0, "y")]);
    for (speed, expected) in
        [(-1.0, Vec3::X), (0.25, Vec3::new(0.75, 0.25, 0.0)), (3.0, Vec3::new(0.0, 1.0, 2.0) / 3.0), (9.0, Vec3::Z)]
    {
        assert_near(at(&along, speed, 0.0, 1).0, expected, 1e-6);
    }
    let plane = BlendTree::plane(SPEED, TURN, [(Vec2::ZERO, "z"), (Vec2::X, "x"), (Vec2::Y, "y")]);
    for (place, expected) in
        [(Vec2::Y, Vec3::Y), (Vec2::X / 2.0, Vec3::new(0.5, 0.0, 0.5)), (Vec2::splat(0.5), Vec3::ONE / 3.0)]
    {
        assert_near(at(&plane, place.x, place.y, 1).0, expected, 1e-6);
    }
    let nested = BlendTree::line(TURN, [(0.0, along), (1.0, "z".into())]);
    assert_near(at(&nested, 0.5, 0.5, 1).0, Vec3::new(0.25, 0.25, 0.5), 1e-6);
    Ok(())
}

#[test]
fn a_masked_layer_moves_only_its_nodes_and_an_additive_one_adds_without_building_up() -> Result<()> {
    let (mut rig, leg) = Rig::with(());
    let arm = rig.edit(|world| world.spawn(()));
    let turns = |name, from, to| {
        let track = |target| {
            Track::rotation(target, Interpolation::Linear, &[0.0, 1.0], &[from, to].map(Quat::from_rotation_z))
        };
        Clip::new(name, [track(0).unwrap(), track(1).unwrap()])
    };
    let wave = rig.edit(|world| {
        world.insert(
            leg,
            Animator::new([leg, arm], [turns("walk", 0.2, 0.2), turns("wave", 1.0, 1.0), turns("sway", 2.0, 2.4)]),
        )?;
        let wave = world.animator_mut(leg)?.add_layer(AnimationLayer::looping("wave").only([arm]).weight(0.5))?;
        world.animator_mut(leg)?.add_layer(AnimationLayer::looping("sway").additive().weight(0.5)).map(|_| wave)
    });
    let angles = |rig: &Rig| {
        Vec2::from([leg, arm].map(|node| rig.world().transform(node).unwrap().rotation.to_scaled_axis().z)).extend(0.0)
    };
    rig.steps(210);
    assert_near(angles(&rig), Vec3::new(0.3, 0.7, 0.0), 1e-4);
    rig.edit(|world| world.animator_mut(leg)?.set_weight(wave, 0.0).map(drop));
    rig.steps(60);
    assert_near(angles(&rig), Vec3::new(0.3, 0.3, 0.0), 1e-4);
    Ok(())
}

fn machine() -> Result<StateMachine> {
    StateMachine::new(
        [State::new("idle", "x"), State::new("walk", "y"), State::new("jump", "z").once().speed(2.0)],
        [
            Transition::from_any("jump").when(JUMP).when(ARMED.is(true)).fade(0.1),
            Transition::new("idle", "walk").when(SPEED.above(0.1)).fade(0.5),
            Transition::new("walk", "idle").when(SPEED.below(0.1)).after(1.0).fade(0.5).uninterruptible(),
            Transition::new("jump", "idle").at_end(),
        ],
    )
}

#[test]
fn a_machine_follows_its_conditions_triggers_exit_times_and_interruption_rules() -> Result<()> {
    let (mut rig, node) = posed([]);
    let mut then = |steps, control: &dyn Fn(&mut fourfold::AnimatorMut<'_>) -> Result<()>| {
        rig.edit(|world| control(&mut world.animator_mut(node)?));
        rig.trace(node, steps)[steps]
    };
    assert_eq!(then(10, &|it| it.run(&machine()?, 0.0)?.trigger(JUMP).map(drop)), Vec3::X);
    assert_near(then(15, &|it| it.set(SPEED, 1.0).map(drop)), Vec3::new(0.5, 0.5, 0.0), 1e-6);
    assert_eq!(
        then(10, &|it| it.switch(ARMED, true).map(drop)),
        Vec3::Z,
        "the trigger waited, and interrupts the fade"
    );
    then(25, &|_| Ok(()));
    then(60, &|it| it.set(SPEED, 0.0).map(drop));
    then(40, &|it| it.trigger(JUMP).map(drop));
    assert_eq!(logged(rig.world()), ["11 walk", "26 jump", "56 idle", "57 walk", "117 idle", "147 jump"]);
    assert_eq!(rig.world().get::<Animator>(node)?.state(LayerId::BASE), Some("jump"));
    Ok(())
}

#[test]
fn a_bad_machine_or_blend_is_refused_with_the_cause_and_changes_nothing() -> Result<()> {
    let with = |transition| StateMachine::new([State::new("idle", "x"), State::new("lost", "w")], [transition]);
    assert_refused(
        with(Transition::new("idle", "fly")),
        ErrorCode::NotFound,
        "no state \"fly\", only [\"idle\", \"lost\"]",
    );
    assert_refused(with(Transition::from_any("idle").fade(f32::NAN)), ErrorCode::InvalidValue, "not finite");
    let twice = Transition::from_any("idle").when(SPEED.above(0.0)).when(Trigger::new("speed"));
    assert_refused(with(twice), ErrorCode::InvalidValue, "\"speed\" is a Number");
    assert_refused(
        StateMachine::new([State::new("a", 0), State::new("a", 1)], []),
        ErrorCode::InvalidValue,
        "two states",
    );
    assert_refused(slide().marker(2.0, "late"), ErrorCode::InvalidValue, "outside the clip");

    let (mut rig, node) = posed([]);
    let before = rig.world().state_hash();
    rig.edit(|world| {
        let mut animator = world.animator_mut(node)?;
        let lacking = with(Transition::from_any("idle").when(JUMP))?;
        assert_refused(animator.run(&lacking, 0.0), ErrorCode::NotFound, "the state \"lost\"");
        assert_refused(animator.trigger(JUMP), ErrorCode::NotFound, "uses \"jump\"");
        let doubled = BlendTree::line(SPEED, [(1.0, "x"), (1.0, "y")]);
        assert_refused(animator.cross_fade(doubled, 0.0), ErrorCode::InvalidValue, "two clips at");
        assert_refused(animator.set_root_motion(RootMotion::of(node)), ErrorCode::InvalidValue, "not below");
        Ok(())
    });
    assert_eq!(rig.world().state_hash(), before);
    Ok(())
}

/// A figure whose skeleton has +Z up and is in centimetres, with a clip for its hips.
fn figure(own: impl fourfold::Bundle, tracks: Vec<Track>, turning: bool) -> (Rig, NodeId, NodeId) {
    let (mut rig, figure) = Rig::with(own);
    let hips = rig.edit(|world| {
        let upright = Transform::IDENTITY.rotation(Quat::from_rotation_x(-FRAC_PI_2)).scale(Vec3::splat(0.01));
        let armature = world.spawn((Parent(figure), upright))?;
        let hips = world.spawn(Parent(armature))?;
        world.insert(figure, Animator::new([hips], [Clip::new("walk", tracks)]))?;
        let motion = RootMotion::of(hips);
        world.animator_mut(figure)?.set_root_motion(if turning { motion.turning() } else { motion }).map(|_| hips)
    });
    (rig, figure, hips)
}

#[test]
fn root_motion_carries_a_figure_on_through_its_loops_round_a_circle_and_up_to_a_wall() -> Result<()> {
    let places = [Vec3::Z * 100.0, Vec3::new(100.0, 0.0, 120.0), Vec3::new(200.0, 0.0, 100.0)];
    let straight = || vec![Track::position(0, Interpolation::Linear, &[0.0, 0.5, 1.0], &places).unwrap()];
    let (mut rig, node, hips) = figure((), straight(), false);
    assert!(rates(&rig.trace(node, 150)).iter().all(|velocity| velocity.abs_diff_eq(Vec3::X * 2.0, 1e-3)));
    assert_near(position(rig.world(), hips), Vec3::new(5.0, 1.2, 0.0), 1e-4);

    let (times, angles): (Vec<f32>, Vec<f32>) = (0..=10).map(|key| (key as f32 / 10.0, key as f32 * PI / 20.0)).unzip();
    let arc: Vec<_> =
        angles.iter().map(|&angle| (Vec2::from_angle(angle) * 300.0).extend(100.0) - Vec3::X * 250.0).collect();
    let turns: Vec<_> = angles.into_iter().map(Quat::from_rotation_z).collect();
    let quarter = vec![
        Track::position(0, Interpolation::Linear, &times, &arc)?,
        Track::rotation(0, Interpolation::Linear, &times, &turns)?,
    ];
    let (mut rig, node, hips) = figure((), quarter, true);
    assert_near(rig.trace(hips, 180)[180], Vec3::new(-2.5, 1.0, 3.0), 1e-3);
    assert_near(rig.world().transform(node)?.rotation * Vec3::X, Vec3::Z, 1e-3);

    let (mut rig, node, _) = figure((Character::new().gravity_scale(0.0), Collider::sphere(0.5)), straight(), false);
    rig.edit(|world| world.spawn((Transform::at(4.0, 0.0, 0.0), Collider::cuboid(1.0, 9.0, 9.0))));
    let film = rig.trace(node, 200);
    assert_near(film[60], Vec3::X * 2.0, 1e-3);
    assert_near(film[200], Vec3::X * 3.0, 0.05);
    assert!(rig.warnings().is_empty());
    Ok(())
}

#[test]
fn a_clip_that_ends_under_a_layer_keeps_its_pose_and_removing_the_layer_frees_the_node() -> Result<()> {
    let (mut rig, node) = posed([slide().marker(1.0, "end")?]);
    let layer =
        rig.edit(|world| world.animator_mut(node)?.play("slide")?.add_layer(AnimationLayer::looping("y").weight(0.5)));
    rig.steps(30);
    rig.edit(|world| world.animator_mut(node)?.set_looping(false).map(drop));
    assert_near(rig.trace(node, 90)[90], Vec3::new(0.5, 0.5, 0.0), 1e-6);
    assert_eq!((logged(rig.world()), rig.world().get::<Animator>(node)?.playing()), (vec!["60 end".to_owned()], None));
    rig.edit(|world| world.animator_mut(node)?.cross_fade_layer(layer, "z", 0.1).map(drop));
    assert_near(rig.trace(node, 9)[9], Vec3::new(0.5, 0.0, 0.5), 1e-6);
    rig.edit(|world| world.animator_mut(node)?.remove_layer(layer).map(drop));
    assert_eq!((fastest(&rig.trace(node, 5)), rig.world().authority(node)?), (0.0, Authority::Manual));
    Ok(())
}

#[test]
fn an_animator_that_is_stopped_while_it_is_being_sampled_writes_and_holds_nothing() -> Result<()> {
    let (mut rig, node) = posed([]);
    rig.edit(|world| {
        Ok(world.add_system("stop", Priority::FORCES, move |world| world.animator_mut(node)?.stop().map(drop)))
    });
    assert_eq!((rig.trace(node, 2)[2], rig.world().authority(node)?), (Vec3::ZERO, Authority::Manual));
    Ok(())
}

/// A clip that turns a node about an axis through these degrees, in two seconds.
fn swing(name: &str, axis: Vec3, [from, to]: [f32; 2]) -> Clip {
    let times: Vec<_> = (0..=16).map(|key| key as f32 / 8.0).collect();
    let turn = |time: &f32| Quat::from_axis_angle(axis.normalize(), (from + (to - from) * time / 2.0).to_radians());
    Clip::new(
        name,
        [Track::rotation(0, Interpolation::Linear, &times, &times.iter().map(turn).collect::<Vec<_>>()).unwrap()],
    )
}

#[test]
fn a_mix_never_flips_as_its_poses_pass_half_a_turn_apart_and_a_snapshot_carries_that_on() -> Result<()> {
    type Start = fn(&mut fourfold::AnimatorMut<'_>) -> Result<()>;
    let starts: [Start; 5] = [
        |animator| animator.cross_fade("forward", 1.0).map(drop),
        |animator| animator.cross_fade("somersault", 1.5).map(drop),
        |animator| animator.cross_fade("somersault", 0.8)?.cross_fade("forward", 1.2).map(drop),
        |animator| animator.add_layer(AnimationLayer::looping("somersault").weight(0.5)).map(drop),
        |animator| animator.add_layer(AnimationLayer::looping("somersault").weight(0.4).additive()).map(drop),
    ];
    for (index, start) in starts.into_iter().enumerate() {
        let (mut rig, node) = Rig::with(());
        let clips = [
            swing("back", Vec3::Y, [-80.0; 2]),
            swing("forward", Vec3::Y, [90.0, 130.0]),
            swing("somersault", Vec3::new(1.0, 2.0, 0.0), [0.0, 360.0]),
        ];
        rig.edit(|world| world.insert(node, Animator::new([node], clips)));
        rig.steps(5);
        rig.edit(|world| start(&mut world.animator_mut(node)?));
        rig.steps(1);
        let (rotation, mut copy) = (|rig: &Rig| rig.world().transform(node).unwrap().rotation, None);
        for step in 0..100 {
            let before = rotation(&rig);
            rig.steps(1);
            let turn = before.angle_between(rotation(&rig)).to_degrees();
            assert!(turn < 10.0, "mix {index} turns by {turn} degrees in step {step}");
            if step == 49 {
                copy = Some(World::new().load_snapshot(&rig.world().snapshot()?.to_bytes()?)?);
            }
        }
        if index == 0 {
            assert!(rotation(&rig).abs_diff_eq(Quat::from_rotation_y((90.0 + 20.0 * 101.0 * DT).to_radians()), 1e-5));
        }
        let mut resumed = Rig::new(World::new());
        resumed.edit(|world| world.restore(&copy.unwrap()));
        resumed.steps(50);
        assert_eq!(resumed.world().state_hash(), rig.world().state_hash());
    }
    Ok(())
}
