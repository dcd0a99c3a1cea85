//! A world in which every kind of motion and animation is under way, and its snapshots, recordings and modes.

use fourfold::glam::DVec3;
use fourfold::prelude::*;
use fourfold::{
    Agent, AnimationLayer, BlendTree, ErrorCode, Ik, JointCommand, MorphWeights, Parameter, ReferenceFrame, Result,
    RootMotion, Shake, SpringArm, SpringDamper, State, StateEntered, StateMachine, Steer, Transition, Trigger,
};

use crate::animation::handover::walking_figure;
use crate::rig::Rig;
use crate::support::*;

const SPEED: Parameter<f32> = Parameter::new("speed");
const HOP: Trigger = Trigger::new("hop");
const STEPS: usize = 150;

fn animated(world: &mut World) -> Result<NodeId> {
    let mesh = Mesh::builder(vec![Vec3::ZERO, Vec3::X, Vec3::Y]).morph_target(vec![Vec3::Z; 3], None).build()?;
    let lamp = world.spawn((mesh, Material::default(), MorphWeights::new([0.0]), Health(0)))?;
    let health = world.property("health", |health: &mut Health| &mut health.0);
    let pulse = Timeline::from(Tween::to(lamp, Property::morph_weight(0), 1.0, 0.2))
        .marker(0.1, "pulse")
        .ping_pong(Repeat::Times(9));
    let glow = Tween::to(lamp, Property::COLOR, Color::WHITE, 1.0).ease(Easing::ElasticOut);
    world.animate(Timeline::from(glow).with(pulse).at(0.5, Tween::to(lamp, health, 90, 1.0)).marker(1.0, "second"))?;

    let figure = world.spawn(Transform::at(0.0, 0.0, -9.0))?;
    let hips = world.spawn(Parent(figure))?;
    let spin = Track::rotation(0, Interpolation::Linear, &[0.0, 0.7], &[Quat::IDENTITY, Quat::from_rotation_y(1.0)])?;
    world.insert(figure, Animator::new([hips], [slide().marker(0.5, "foot")?, Clip::new("spin", [spin])]))?;
    let states =
        [State::new("go", BlendTree::line(SPEED, [(0.0, "slide"), (1.0, "spin")])), State::new("hop", "spin").once()];
    let machine = StateMachine::new(
        states,
        [Transition::from_any("hop").when(HOP).fade(0.4), Transition::new("hop", "go").after(0.2).fade(0.4)],
    )?;
    let mut animator = world.animator_mut(figure)?;
    animator.run(&machine, 0.3)?.set_root_motion(RootMotion::of(hips).turning())?;
    animator.add_layer(AnimationLayer::looping("spin").additive().weight(0.3))?;
    let elbow = world.spawn((Parent(hips), Transform::at(1.0, 0.0, 0.0)))?;
    world.spawn((Parent(elbow), Transform::at(1.0, 0.0, 0.0), Ik::two_bone(lamp).weight(0.7)))?;
    Ok(figure)
}

pub(crate) fn all_motion() -> Result<World> {
    let mut world = World::new();
    let ((doll, bones), figure) = (walking_figure(&mut world)?, animated(&mut world)?);
    let ship = world.spawn((ReferenceFrame::at(DVec3::X * 1e6).spin(DVec3::Y * 0.3), PhysicsWorld::new_3d()))?;
    world.spawn((Parent(ship), Collider::cuboid(20.0, 0.2, 20.0)))?;
    let cargo = world.spawn((Parent(ship), Transform::at(3.0, 0.6, 0.0), Body::dynamic(), Collider::sphere(0.5)))?;
    for _ in 0..12 {
        let place = Transform::from(world.random().point(Vec3::ONE, Vec3::ONE * 4.0));
        world.spawn((
            place,
            Agent::new(3.0, 5.0).flocking(3.0).steer(Steer::Wander(1.0), 1.0).facing(Vec3::Z, Vec3::Y),
        ))?;
    }
    let path =
        FollowPath::new(Trajectory::closed_spline(&[Vec3::Y * 5.0, Vec3::ONE * 6.0, Vec3::new(-4.0, 5.0, 2.0)], 1.0)?);
    let kite = world.spawn((
        path.speed(4.0).looping(),
        Collider::sphere(0.2),
        RotateTo::new(Quat::from_rotation_x(3.0), 1.0).max_acceleration(1.0),
    ))?;
    let chase = (Follow::new(bones[0]).spring(SpringDamper::trailing(0.3)?), LookAt::new(kite).max_speed(2.0));
    let camera = world.spawn((Camera::perspective(), chase, SpringArm::new(4.0), Shake::new(0.1, 2.0)))?;
    let door = world.spawn((Transform::at(-8.0, 2.0, 0.0), Body::dynamic(), Collider::cuboid(2.0, 2.0, 0.1)))?;
    world.insert(door, Joint::hinge(None, door, Vec3::new(-9.0, 2.0, 0.0), Vec3::Y))?;
    world.insert(door, JointCommand::position(1.5, 1.0).max_acceleration(2.0))?;

    world.on_any(|world, marker: &MarkerReached| stamp(world, &marker.name));
    world.on_any(|world, entered: &StateEntered| stamp(world, &entered.state));
    world.add_system("direct", Priority::UPDATE, move |world| {
        let step = world.time().step();
        world.animator_mut(figure)?.set(SPEED, step as f32 / 400.0)?;
        world.modify(ship, |frame: &mut ReferenceFrame| frame.velocity.z += 0.02)?;
        match step {
            20 => world.set_blend(doll, 0.0, 0.2).and_then(|()| world.set_pose_stiffness(doll, 3.0)),
            30 => world.hand_over(kite, Authority::Physics, 0.2),
            40 => world.animator_mut(figure)?.trigger(HOP).map(drop),
            50 => world.insert(camera, MoveTo::new(Vec3::ONE, 3.0).max_acceleration(9.0)),
            70 => world.hand_over(kite, Authority::Kinematic, 0.7),
            80 => world.set_blend(doll, 1.0, 0.8),
            90 => world.hand_over(cargo, Authority::Network, 0.5),
            _ => Ok(()),
        }
    });
    Ok(world)
}

fn hashes(rig: &mut Rig) -> Vec<u64> {
    let step = |_| {
        rig.steps(1);
        rig.world().state_hash()
    };
    (0..STEPS).map(step).collect()
}

#[test]
fn a_restore_in_the_middle_of_any_timeline_fade_or_blend_continues_identically_and_fires_no_marker_twice() -> Result<()>
{
    let (mut original, mut other) = (Rig::new(all_motion()?), Rig::new(all_motion()?));
    let expected = hashes(&mut Rig::new(all_motion()?));
    for step in 0..STEPS {
        if step % 7 == 5 {
            let snapshot = original.world().snapshot()?;
            let loaded = other.world().load_snapshot(&snapshot.to_bytes()?)?;
            other.edit(|world| world.restore(if step % 14 == 5 { &loaded } else { &snapshot }));
            for (later, hash) in expected.iter().enumerate().skip(step).take(40) {
                other.steps(1);
                assert_eq!(other.world().state_hash(), *hash, "restored at {step}, it parted at {later}");
            }
        }
        original.steps(1);
    }
    assert!(other.warnings().iter().all(|warning| warning.code != fourfold::WarningCode::NotReplayable));
    let heard = logged(other.world());
    assert_eq!(heard, logged(original.world()));
    assert_eq!(
        ["pulse", "second", "hop", "go"].map(|name| heard.iter().filter(|entry| entry.ends_with(name)).count()),
        [5, 1, 1, 1]
    );
    Ok(())
}

#[test]
fn a_snapshot_that_animates_a_field_is_refused_by_name_in_a_world_that_lacks_it() -> Result<()> {
    let mut world = World::new();
    animated(&mut world)?;
    let mut stranger = World::new();
    stranger.register_component::<Health>()?;
    assert_refused(
        stranger.load_snapshot(&world.snapshot()?.to_bytes()?),
        ErrorCode::InvalidData,
        "property named Health.health",
    );
    Ok(())
}

#[test]
fn it_ends_alike_in_every_mode_and_its_recording_replays() -> Result<()> {
    let (expected, folder) = (hashes(&mut Rig::new(all_motion()?))[STEPS - 1], tempfile::tempdir().unwrap());
    let path = folder.path().join("circus");
    for &mode in Mode::ALL {
        let run = |builder: fourfold::Builder| {
            let mut runtime = builder.pacing(Pacing::Unpaced).step_limit(STEPS as u64).start()?;
            until(&mut runtime, |runtime| runtime.is_finished().then_some(()))?;
            runtime.finish().map(|report| report.state_hash)
        };
        assert_eq!(run(drawn(all_motion()?, mode).record(&path))?, expected, "{mode}");
        assert_eq!(run(drawn(all_motion()?, mode).replay(fourfold::Recording::load(&path)?))?, expected, "{mode}");
    }
    Ok(())
}
