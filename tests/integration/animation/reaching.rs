//! Inverse kinematics.

use fourfold::prelude::*;
use fourfold::{BoneLimit, ErrorCode, Ik, Result};

use crate::rig::Rig;
use crate::support::*;

/// A straight chain along +X with bones of these lengths, its joints from the root to the tip, and a target.
fn chain(lengths: &[f32], target: Vec3) -> (Rig, Vec<NodeId>, NodeId) {
    let (mut rig, base) = Rig::with(Transform::IDENTITY.scale(Vec3::splat(0.5)));
    let mut joints = vec![rig.edit(|world| world.spawn(Parent(base)))];
    for &length in lengths {
        joints.push(
            rig.edit(|world| world.spawn((Parent(joints[joints.len() - 1]), Transform::at(length * 2.0, 0.0, 0.0)))),
        );
    }
    let target = rig.edit(|world| world.spawn(Transform::from(target)));
    (rig, joints, target)
}

fn angle(rig: &Rig, joint: NodeId) -> Vec3 {
    rig.world().transform(joint).unwrap().rotation.to_scaled_axis()
}

#[test]
fn two_bones_make_the_triangle_on_their_poles_side_and_stretch_towards_what_is_too_far() -> Result<()> {
    let (mut rig, joints, target) = chain(&[3.0, 4.0], Vec3::Y * 5.0);
    let pole = rig.edit(|world| world.spawn(Transform::at(0.0, 1.0, 9.0)));
    rig.edit(|world| world.insert(joints[2], Ik::two_bone(target).pole(pole).aligned()));
    rig.steps(1);
    assert_near(position(rig.world(), joints[1]), Vec3::new(0.0, 1.8, 2.4), 1e-4);
    assert_near(position(rig.world(), joints[2]), Vec3::Y * 5.0, 1e-4);
    assert_near(rig.world().relative(joints[2], None)?.rotation.as_quat() * Vec3::ONE, Vec3::ONE, 1e-4);
    rig.edit(|world| world.teleport(target, Transform::at(0.0, 0.0, -20.0)));
    assert_near(rig.trace(joints[2], 1)[1], Vec3::NEG_Z * 7.0, 1e-3);
    Ok(())
}

#[test]
fn a_hinge_bends_only_its_own_way_and_no_further_than_its_limit() {
    for (reach, bend) in [(2_f32.sqrt(), -std::f32::consts::FRAC_PI_2), (0.2, -2.0)] {
        let (mut rig, joints, target) = chain(&[1.0, 1.0], Vec3::X * reach);
        let knee = BoneLimit::Hinge { axis: Vec3::Z, angles: [-2.0, 0.0] };
        rig.edit(|world| world.insert(joints[2], Ik::two_bone(target).limit(joints[1], knee)));
        rig.steps(2);
        assert_near(angle(&rig, joints[1]), Vec3::Z * bend, 1e-4);
        assert_near(position(rig.world(), joints[2]), Vec3::X * 2.0 * (bend / 2.0).cos(), 1e-4);
    }
}

#[test]
fn a_long_chain_reaches_within_its_cones_even_from_dead_straight() {
    for goal in [Vec3::new(2.0, 3.0, 1.0), Vec3::X * 4.5] {
        let (mut rig, joints, target) = chain(&[1.0; 6], goal);
        let limited = joints[..6].iter().fold(Ik::chain(target, 6), |ik, &joint| ik.limit(joint, BoneLimit::Cone(0.8)));
        rig.edit(|world| world.insert(joints[6], limited));
        assert_near(rig.trace(joints[6], 1)[1], goal, 5e-3);
        assert!(joints.iter().all(|&joint| angle(&rig, joint).length() < 0.8001));
    }
}

#[test]
fn half_a_weight_stays_half_way_over_an_animation_or_none_and_a_bad_chain_is_refused() {
    let (mut rig, joints, target) = chain(&[1.0], Vec3::Y);
    rig.edit(|world| world.insert(joints[1], Ik::chain(target, 1).weight(0.5)));
    rig.steps(30);
    assert_near(angle(&rig, joints[0]), Vec3::Z * std::f32::consts::FRAC_PI_4, 1e-4);
    rig.edit(|world| {
        world.animate(Tween::to(joints[0], Property::ROTATION, Quat::from_rotation_z(1.0), 1.0).from(Quat::IDENTITY))
    });
    rig.steps(30);
    assert_near(angle(&rig, joints[0]), Vec3::Z * (0.25 + std::f32::consts::FRAC_PI_4), 1e-4);
    assert!(rig.warnings().is_empty());
    rig.edit(|world| {
        assert_refused(world.insert(joints[0], Ik::two_bone(target)), ErrorCode::InvalidSceneGraph, "it has 1");
        assert_refused(
            world.insert(joints[1], Ik::chain(joints[1], 1)),
            ErrorCode::InvalidSceneGraph,
            "moves with the chain",
        );
        Ok(())
    });
}

#[test]
fn two_chains_that_share_a_bone_do_not_build_up() {
    let (mut rig, joints, target) = chain(&[1.0], Vec3::Y);
    rig.edit(|world| world.insert(joints[1], Ik::chain(target, 1).weight(0.5)));
    rig.edit(|world| world.spawn((Parent(joints[0]), Transform::at(1.0, 0.0, 0.0), Ik::chain(target, 1).weight(0.5))));
    rig.steps(30);
    assert_near(angle(&rig, joints[0]), Vec3::Z * 0.75 * std::f32::consts::FRAC_PI_2, 1e-4);
}
