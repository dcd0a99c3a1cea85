//! Changes to a scene that is already running.

use fourfold::prelude::*;
use fourfold::{CustomField, ErrorCode, FieldSample, Result, SensorExited, WarningCode};

use super::*;
use crate::support::{assert_near, assert_refused, position};

cases! {
    a_geared_hinge_that_is_made_again_does_not_jolt_its_train: GearJoint HingeJoint,
    a_node_in_the_slot_of_a_despawned_body_does_not_jump_on_its_first_move,
    a_body_that_left_the_finite_numbers_is_revived_by_a_teleport,
    a_tie_keeps_its_anchor_through_edits_and_lets_go_of_a_disabled_body: SoftRope,
    a_soft_body_starts_again_when_teleported_and_only_waits_when_disabled: SoftVolume RayCasts,
    a_sensor_that_is_switched_off_says_that_what_was_in_it_has_left,
}

fn a_geared_hinge_that_is_made_again_does_not_jolt_its_train(subject: Subject) -> Result<()> {
    subject.with_world(|mut world| {
        world.set_gravity(Vec3::ZERO)?;
        let (first, second) = (block(&mut world, 0.0, 0.0)?, block(&mut world, 3.0, 0.0)?);
        let hinge = Joint::hinge(None, first, Vec3::ZERO, Vec3::Z).motor(5.0, 100.0);
        let (driver, driven) = (world.spawn(hinge)?, world.spawn(Joint::hinge(None, second, Vec3::X * 3.0, Vec3::Z))?);
        world.spawn(Joint::gear(driver, driven, 1.0))?;
        let mut rig = Rig::new(world);
        rig.steps(120);
        rig.edit(|world| world.remove::<Joint>(driver).and_then(|_| world.insert(driver, hinge)));
        rig.steps(1);
        assert_within(rig.world().joint(driven)?.speed.abs(), 5.0, 0.05);
        Ok(())
    })
}

fn a_node_in_the_slot_of_a_despawned_body_does_not_jump_on_its_first_move(subject: Subject) -> Result<()> {
    subject.with_world(|mut world| {
        let gone = block(&mut world, 0.0, 0.0)?;
        world.despawn(gone)?;
        let group = world.spawn(Transform::IDENTITY)?;
        let platform = world.spawn((Parent(group), Body::kinematic_position(), Collider::cuboid(1.0, 1.0, 1.0)))?;
        let mut rig = Rig::new(world);
        rig.steps(1);
        rig.edit(|world| world.set_transform(group, Transform::at(0.1, 0.0, 0.0)));
        rig.steps(1);
        assert_within(rig.world().body(platform)?.velocity.x, 6.0, 0.01);
        Ok(())
    })
}

#[derive(Clone, serde::Serialize, serde::Deserialize)]
struct Singular;

impl Component for Singular {
    const NAME: &'static str = "Singular";
}

impl CustomField for Singular {
    fn force(&self, probe: &FieldSample) -> Vec3 {
        probe.position / probe.position.length()
    }
}

fn a_body_that_left_the_finite_numbers_is_revived_by_a_teleport(subject: Subject) -> Result<()> {
    subject.with_world(|mut world| {
        let body = block(&mut world, 0.0, 0.0)?;
        world.spawn((Singular, Field::custom::<Singular>()))?;
        let mut rig = Rig::new(world);
        rig.steps(2);
        assert!(rig.warnings().iter().any(|warning| warning.code == WarningCode::NonFinite));
        rig.edit(|world| world.teleport(body, Transform::at(5.0, 0.0, 0.0)));
        rig.steps(30);
        assert!(position(rig.world(), body).y < -1.0);
        Ok(())
    })
}

fn a_tie_keeps_its_anchor_through_edits_and_lets_go_of_a_disabled_body(subject: Subject) -> Result<()> {
    subject.with_world(|mut world| {
        let heavy = Body::dynamic().mass(0.5).damping(2.0);
        let weight = world.spawn((Transform::at(3.0, 5.0, 0.0), heavy))?;
        let rope =
            SoftBody::rope(Vec3::ZERO, Vec3::X * 3.0, 0.03).damping(2.0).pin(Vec3::ZERO).tie(Vec3::X * 3.0, weight);
        let rope = world.spawn((Transform::at(0.0, 5.0, 0.0), rope))?;
        let elsewhere = world.spawn(PhysicsWorld::new_3d())?;
        assert_refused(world.set_parent(weight, Some(elsewhere)), ErrorCode::InvalidValue, "tie would cross");
        let mut rig = Rig::new(world);
        rig.steps(40);
        rig.edit(|world| world.modify(rope, |rope: &mut SoftBody| rope.damping = 3.0));
        rig.steps(20);
        rig.edit(|world| world.remove::<Body>(weight).map(drop));
        rig.steps(1);
        rig.edit(|world| world.insert(weight, heavy));
        rig.steps(500);
        assert_near(position(rig.world(), weight), Vec3::Y * 2.0, 0.1);

        rig.edit(|world| {
            world.set_enabled(weight, false).and_then(|()| world.set_transform(rope, Transform::at(1.0, 5.0, 0.0)))
        });
        rig.steps(400);
        assert_near(rig.world().soft_body_points(rope)?[20], Vec3::new(1.0, 2.0, 0.0), 0.1);
        Ok(())
    })
}

fn a_soft_body_starts_again_when_teleported_and_only_waits_when_disabled(subject: Subject) -> Result<()> {
    subject.with_world(|mut world| {
        let start = Transform::at(0.0, 5.0, 0.0);
        let jelly = world.spawn((start, SoftBody::cuboid(1.0, 1.0, 1.0).segments(2)))?;
        let (rest, mut rig) = (world.soft_body_points(jelly)?, Rig::new(world));
        rig.steps(40);
        let fallen = rig.world().soft_body_points(jelly)?;
        let below = Ray::new(Vec3::new(-5.0, 2.8, 0.0), Vec3::X);
        let is_found = |rig: &Rig| rig.world().cast_ray(below, QueryOptions::new()).unwrap().is_some();
        assert!(is_found(&rig));
        rig.edit(|world| world.set_enabled(jelly, false));
        assert!(!is_found(&rig));
        rig.edit(|world| world.set_enabled(jelly, true));
        assert_eq!(rig.world().soft_body_points(jelly)?, fallen);
        rig.edit(|world| world.teleport(jelly, start));
        assert!(rig.world().soft_body_points(jelly)? == rest && !is_found(&rig));
        Ok(())
    })
}

fn a_sensor_that_is_switched_off_says_that_what_was_in_it_has_left(subject: Subject) -> Result<()> {
    subject.with_world(|mut world| {
        let (tell, told) = std::sync::mpsc::channel();
        let (sensor, inside) = (world.spawn(Collider::cuboid(9.0, 9.0, 9.0).sensor())?, block(&mut world, 0.0, 0.0)?);
        world.on_any(move |_, left: &SensorExited| {
            _ = tell.send((left.node, left.other));
            Ok(())
        });
        let mut rig = Rig::new(world);
        rig.steps(2);
        rig.edit(|world| world.set_enabled(sensor, false));
        rig.steps(2);
        assert_eq!(told.try_iter().collect::<Vec<_>>(), [(sensor, inside)]);
        Ok(())
    })
}
