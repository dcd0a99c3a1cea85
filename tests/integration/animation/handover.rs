//! Passing a node between animation, kinematics and physics, with bounds on what one step may change.

use fourfold::prelude::*;
use fourfold::{BoneLimit, ErrorCode, Ragdoll, Result};

use crate::rig::Rig;
use crate::support::*;

/// A place on the node away from its origin, so that a jump in its turning shows too.
fn corner(rig: &mut Rig, node: NodeId) -> NodeId {
    rig.edit(|world| world.spawn((Parent(node), Transform::at(0.5, 0.0, 0.0))))
}

/// A box with a mover for each authority, which its animation carries along +X at 3 and turns at 2 radians a second.
fn contested() -> (Rig, NodeId) {
    let body = (Body::dynamic(), Collider::cuboid(1.0, 1.0, 1.0).offset(Vec3::Z * 0.3));
    let (mut rig, node) = Rig::with((body, Motion::default().acceleration(Vec3::Z)));
    rig.edit(|world| {
        world.animate(Timeline::from(Tween::by(node, Property::X, 30.0, 10.0)).with(Tween::turn(
            node,
            Vec3::Y * 20.0,
            10.0,
        )))?;
        world.hand_over(node, Authority::Animation, 0.0)
    });
    (rig, node)
}

#[test]
fn every_handover_keeps_place_and_velocity_in_its_first_step_and_is_smooth_to_its_end() -> Result<()> {
    use Authority::{Animation, Kinematic, Physics};
    let (mut rig, node) = contested();
    let corner = corner(&mut rig, node);
    let mut film = rig.trace(corner, 20);
    let order = [
        (Physics, 0.0),
        (Kinematic, 0.0),
        (Animation, 2.0),
        (Kinematic, 0.5),
        (Physics, 0.5),
        (Animation, 2.0),
        (Physics, 0.0),
    ];
    for (to, seconds) in order {
        rig.edit(|world| world.hand_over(node, to, seconds));
        let at = film.len() - 1;
        assert_eq!(position(rig.world(), corner), film[at]);
        film.extend(&rig.trace(corner, (seconds / DT) as usize + 12)[1..]);
        let velocities = rates(&film[at - 1..]);
        // Gravity alone changes a velocity by 0.16 in a step, and the body goes at about 3.
        assert!(
            velocities[0].length() > 1.5 && velocities[0].distance(velocities[1]) < 0.3,
            "to {to:?}: {:?}",
            &velocities[..2]
        );
        assert!(
            fastest(&velocities) * DT < 0.4 && fastest(&film[at..]) * DT < 0.15,
            "to {to:?}: {}",
            fastest(&velocities) * DT
        );
        assert_eq!(rig.world().authority(node)?, to);
        if to == Animation {
            assert!((position(rig.world(), node).x - 3.0 * rig.world().time().elapsed() as f32).abs() < 1e-4);
        }
    }
    assert_eq!(rig.warnings(), []);
    Ok(())
}

#[test]
fn a_node_with_no_body_let_go_from_a_turning_arm_flies_off_along_the_tangent() -> Result<()> {
    let (mut rig, arm) = Rig::with(Motion::turning(Vec3::Y * 2.0));
    let stone = rig.edit(|world| world.spawn((Parent(arm), Transform::at(3.0, 0.0, 0.0))));
    let place = rig.trace(stone, 40)[40];
    rig.edit(|world| world.hand_over(stone, Authority::Physics, 0.0).and_then(|()| world.reparent(stone, None)));
    let body = rig.world().body(stone)?;
    assert_near(body.velocity, (Vec3::Y * 2.0).cross(place), 1e-4);
    assert_near(body.angular_velocity, Vec3::Y * 2.0, 1e-5);
    assert_near(position(rig.world(), stone), place, 1e-5);
    rig.edit(|world| {
        assert_refused(world.hand_over(stone, Authority::Blended, 0.0), ErrorCode::InvalidValue, "set_blend");
        assert_refused(world.set_blend(arm, 0.5, 0.0), ErrorCode::NotFound, "dynamic Body");
        assert_refused(world.set_blend(stone, 1.5, 0.0), ErrorCode::InvalidValue, "from 0 to 1");
        Ok(())
    });
    Ok(())
}

#[test]
fn one_call_sets_the_blend_between_the_pose_target_and_the_body() -> Result<()> {
    let (mut rig, node) = Rig::with((Body::dynamic(), Collider::sphere(0.5)));
    rig.edit(|world| {
        world.animate(Tween::by(node, Property::X, 10.0, 10.0)).and_then(|_| world.set_blend(node, 1.0, 0.0))
    });
    assert_near(rig.trace(node, 60)[60], Vec3::X, 1e-6);
    rig.edit(|world| world.set_blend(node, 0.65, 0.0));
    let (shown, world) = (rig.trace(node, 60)[60], rig.world());
    assert_near(world.pose_target(node)?.position, Vec3::X * 2.0, 1e-6);
    assert_near(world.body(node)?.center_of_mass, Vec3::new(2.0, -9.81 / 2.0, 0.0), 0.025);
    assert_near(shown, Vec3::new(2.0, 0.35 * world.body(node)?.center_of_mass.y, 0.0), 1e-3);
    assert_eq!((world.blend(node)?, world.authority(node)?), (0.65, Authority::Blended));
    assert_eq!(rig.warnings(), []);
    Ok(())
}

#[test]
fn a_stiff_pose_follows_its_animation_but_not_through_a_wall() -> Result<()> {
    let (mut rig, node) = Rig::with((Body::dynamic(), Collider::sphere(0.5).friction(0.0)));
    rig.edit(|world| {
        world.spawn((Transform::at(3.0, 0.0, 0.0), Collider::cuboid(1.0, 9.0, 9.0)))?;
        world.animate(Timeline::from(Tween::by(node, Property::X, 3.0, 1.5)).ping_pong(Repeat::Times(2)))?;
        world.set_blend(node, 0.0, 0.0).and_then(|()| world.set_pose_stiffness(node, 30.0))
    });
    let film = rig.trace(node, 170);
    for (step, x) in [(45, 1.5), (90, 2.0), (165, 0.5)] {
        assert_near(film[step], Vec3::X * x, 0.03);
    }
    Ok(())
}

/// A scaled figure on a floor that walks along +X and swings its limbs, and its bones, hips first.
pub(crate) fn walking_figure(world: &mut World) -> Result<(NodeId, Vec<NodeId>)> {
    world.spawn((Transform::at(0.0, -0.5, 0.0), Collider::cuboid(60.0, 1.0, 60.0)))?;
    let figure = world.spawn((Transform::at(0.0, 0.3, 0.0).scale(Vec3::splat(0.01)), Motion::moving(Vec3::X)))?;
    let mut bones = Vec::new();
    let mut bone = |parent, x: f32, y: f32| {
        world.spawn((Parent(parent), Transform::at(x, y, 0.0))).inspect(|&bone| bones.push(bone))
    };
    let hips = bone(figure, 0.0, 100.0)?;
    let chest = bone(hips, 0.0, 30.0)?;
    bone(chest, 0.0, 30.0)?;
    for side in [-1.0, 1.0] {
        let (shoulder, hip) = (bone(chest, side * 20.0, 20.0)?, bone(hips, side * 12.0, -8.0)?);
        let (elbow, knee) = (bone(shoulder, side * 28.0, 0.0)?, bone(hip, 0.0, -42.0)?);
        bone(elbow, side * 26.0, 0.0).and(bone(knee, 0.0, -42.0))?;
    }
    let knee = BoneLimit::Hinge { axis: Vec3::X, angles: [0.0, 2.2] };
    assert_eq!(world.add_ragdoll(&Ragdoll::below(hips).limit(bones[6], knee).limit(bones[12], knee))?.len(), 15);
    let swing =
        [0.0, 0.4, 0.0, -0.4, 0.0].map(|angle| Quat::from_rotation_x(angle) * Quat::from_rotation_y(angle / 2.0));
    let tracks =
        [3, 4, 9, 10].map(|bone| Track::rotation(bone, Interpolation::Cubic, &[0.0, 0.4, 0.8, 1.2, 1.6], &swing));
    world.insert(
        figure,
        Animator::new(bones.clone(), [Clip::new("walk", tracks.into_iter().collect::<Result<Vec<_>>>()?)]),
    )?;
    Ok((figure, bones))
}

#[test]
fn a_ragdoll_falls_with_its_velocity_holds_together_and_gets_back_to_its_animation() -> Result<()> {
    let [(mut rig, (figure, bones)), (mut twin, _)] = [(); 2].map(|()| {
        let mut world = World::new();
        let parts = walking_figure(&mut world).unwrap();
        (Rig::new(world), parts)
    });
    let mut films = vec![Vec::new(); bones.len()];
    let mut shoot = |rig: &mut Rig, steps| {
        for _ in 0..steps {
            rig.steps(1);
            films.iter_mut().zip(&bones).for_each(|(film, &bone)| film.push(position(rig.world(), bone)));
        }
    };
    shoot(&mut rig, 40);
    rig.edit(|world| world.set_blend(figure, 0.0, 0.0));
    shoot(&mut rig, 20);
    rig.edit(|world| world.body_mut(bones[1])?.apply_impulse(Vec3::Z * 30.0));
    shoot(&mut rig, 220);
    assert!((bones.iter().map(|&bone| rig.world().body(bone).unwrap().mass).sum::<f32>() - 70.0).abs() < 0.01);
    for &bone in &bones {
        assert!((0.0..0.45).contains(&position(rig.world(), bone).y), "it lies on the floor");
        let [now, built] = [&rig, &twin].map(|rig| rig.world().transform(bone).unwrap().position);
        assert!(bone == bones[0] || now.distance(built) < 1.0, "a joint has parted by {} cm", now.distance(built));
    }
    // Moving the figure to where it lies leaves the bodies alone.
    let lying = position(rig.world(), bones[0]);
    for rig in [&mut rig, &mut twin] {
        rig.steps(280 - rig.world().time().step() as usize);
        rig.edit(|world| {
            world.drive(figure, Authority::Kinematic, Transform::from(lying.with_y(0.3)).scale(Vec3::splat(0.01)))
        });
    }
    assert_near(position(rig.world(), bones[0]), lying, 1e-5);
    rig.edit(|world| world.set_blend(figure, 1.0, 1.5));
    shoot(&mut rig, 100);
    twin.steps(100);
    for (film, &bone) in films.iter().zip(&bones) {
        let velocities = rates(film);
        assert!(velocities[38].distance(velocities[39]) < 0.3, "as it is let go: {:?}", &velocities[38..40]);
        assert!(fastest(&velocities[278..]) * DT < 0.3 && fastest(&film[279..]) * DT < 0.08, "as it gets up");
        assert_eq!(film[379], position(twin.world(), bone));
    }
    assert_eq!(rig.warnings(), []);
    rig.edit(|world| {
        assert_refused(world.add_ragdoll(&Ragdoll::new(bones.clone())), ErrorCode::InvalidValue, "already");
        Ok(())
    });
    Ok(())
}

#[test]
fn a_handover_or_a_blend_that_interrupts_another_makes_no_jump_even_late_in_a_step() {
    use Authority::{Animation, Kinematic, Physics};
    let changes: [fn(&mut World, NodeId) -> Result<()>; 6] = [
        |world, node| world.hand_over(node, Animation, 1.0),
        |world, node| world.hand_over(node, Kinematic, 0.5),
        |world, node| world.hand_over(node, Physics, 0.5),
        |world, node| world.set_blend(node, 0.0, 0.0),
        |world, node| world.set_blend(node, 0.5, 0.5),
        |world, node| world.spawn(Transform::at(5.0, 0.0, 0.0)).and_then(|parent| world.reparent(node, parent)),
    ];
    for (first, second) in (0..5).flat_map(|first| (0..6).map(move |second| (first, second))) {
        // Animation is in the parent's space, so a new parent moves what that shows.
        if second == 5 && first != 1 {
            continue;
        }
        let (mut rig, node) = contested();
        rig.edit(|world| {
            world.remove::<Motion>(node)?;
            world.insert(node, MoveTo::new(Vec3::X * 90.0, 3.0).max_acceleration(2.0))?;
            world.hand_over(node, Animation, 0.0)?;
            Ok(world.add_system("change", Priority::LAST, move |world| match world.time().step() {
                10 => changes[first](world, node),
                25 => changes[second](world, node),
                _ => Ok(()),
            }))
        });
        let film = rig.trace(node, 100);
        assert!(fastest(&film[..40]) < 9.0, "{first} then {second}: {}", fastest(&film[..40]));
        assert!(first >= 4 || second == 4 || fastest(&rates(&film[23..29])) * DT < 0.5, "{first} then {second}");
    }
}

#[test]
fn neither_a_placement_nor_a_teleport_is_taken_for_a_velocity() -> Result<()> {
    let (mut rig, node) = Rig::with(());
    rig.edit(|world| {
        world
            .set_transform(node, Transform::at(5.0, 0.0, 0.0))
            .and(world.set_transform(node, Transform::at(10.0, 0.0, 0.0)))?;
        world.insert(node, MoveTo::new(Vec3::ZERO, 2.0).max_acceleration(4.0))
    });
    assert!(fastest(&rig.trace(node, 60)) < 2.001);

    let (mut rig, node) = Rig::with(Body::dynamic());
    rig.edit(|world| world.set_blend(node, 0.0, 0.0).and_then(|()| world.set_pose_stiffness(node, 20.0)));
    rig.steps(10);
    rig.edit(|world| world.teleport(node, Transform::at(50.0, 0.0, 0.0)));
    assert!(fastest(&rig.trace(node, 30)) < 0.5);
    Ok(())
}

#[test]
fn a_mover_that_comes_after_a_handover_is_warned_of_and_losing_its_body_frees_a_node() -> Result<()> {
    let (mut rig, node) = Rig::with(Body::dynamic());
    rig.edit(|world| {
        world.hand_over(node, Authority::Physics, 0.0).and_then(|()| world.insert(node, Motion::moving(Vec3::X)))
    });
    assert_eq!((rig.trace(node, 9)[9].x, rig.warnings().len()), (0.0, 1));
    rig.edit(|world| world.set_blend(node, 0.0, 0.0).and_then(|()| world.remove::<Body>(node)));
    assert!((rig.trace(node, 60)[60].x - 1.0).abs() < 1e-5);
    Ok(())
}

#[test]
fn a_character_and_its_own_ragdoll_do_not_push_each_other() -> Result<()> {
    let mut world = World::new();
    let (figure, bones) = walking_figure(&mut world)?;
    world.remove::<Motion>(figure)?;
    let player = world.spawn((Transform::at(0.0, 0.91, 0.0), Character::new(), Collider::capsule(0.3, 1.2)))?;
    world.reparent(figure, player)?;
    let mut rig = Rig::new(world);
    assert!(fastest(&rig.trace(player, 30)) < 0.2);
    rig.edit(|world| world.set_blend(figure, 0.0, 0.0).and_then(|()| world.set_pose_stiffness(figure, 30.0)));
    assert_near(rig.trace(bones[0], 60)[60], Vec3::Y * 1.3, 0.05);
    Ok(())
}

#[test]
fn a_cut_to_an_animation_that_is_elsewhere_does_not_fling_what_the_node_touches() {
    let (mut rig, node) = Rig::with((Body::dynamic().gravity_scale(0.0), Collider::cuboid(1.0, 1.0, 1.0)));
    let parts = (Transform::at(1.0, 0.0, 0.0), Body::dynamic().gravity_scale(0.0), Collider::cuboid(1.0, 1.0, 1.0));
    let neighbour = rig.edit(|world| world.animate(Tween::by(node, Property::X, 6.0, 1.0)).and(world.spawn(parts)));
    rig.steps(30);
    rig.edit(|world| world.hand_over(node, Authority::Animation, 0.0));
    assert!(fastest(&rig.trace(neighbour, 10)) < 1.0 && position(rig.world(), node).x > 3.9);
}
