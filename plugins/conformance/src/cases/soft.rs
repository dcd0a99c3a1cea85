//! Ropes, cloth and soft volumes.

use fourfold::ErrorCode;

use super::*;
use crate::support::*;

cases! {
    a_rope_hangs_its_length_from_a_pin_that_follows_its_node_and_holds_a_body: SoftRope,
    a_soft_volume_lands_squashes_and_keeps_its_shape_where_queries_find_it: SoftVolume RayCasts,
    cloth_drapes_over_a_ball_and_a_flag_flies_in_the_wind_but_not_in_2d,
}

fn lowest(world: &World, node: NodeId) -> f32 {
    world.soft_body_points(node).unwrap().iter().map(|point| point.y).fold(f32::MAX, f32::min)
}

fn a_rope_hangs_its_length_from_a_pin_that_follows_its_node_and_holds_a_body(subject: Subject) -> Result<()> {
    subject.with_world(|mut world| {
        let weight = world.spawn((Transform::at(3.3, 5.0, 0.0), Body::dynamic().mass(0.5).damping(2.0)))?;
        let rope =
            SoftBody::rope(Vec3::ZERO, Vec3::X * 3.0, 0.03).damping(2.0).pin(Vec3::ZERO).tie(Vec3::X * 3.0, weight);
        let rope = world.spawn((Transform::at(0.0, 5.0, 0.0), rope))?;
        let mut rig = Rig::new(world);
        rig.steps(400);
        rig.edit(|world| world.set_transform(rope, Transform::at(0.2, 5.0, 0.0)));
        rig.steps(400);
        let points = rig.world().soft_body_points(rope)?;
        assert_near(points[0], Vec3::new(0.2, 5.0, 0.0), 1e-4);
        assert_near(points[20], Vec3::new(0.2, 2.0, 0.0), 0.06);
        assert_near(position(rig.world(), weight), Vec3::new(0.2, 1.7, 0.0), 0.08);

        rig.edit(|world| world.despawn(rope));
        rig.steps(60);
        assert!(position(rig.world(), weight).y < 0.0);
        Ok(())
    })
}

fn a_soft_volume_lands_squashes_and_keeps_its_shape_where_queries_find_it(subject: Subject) -> Result<()> {
    for soft in [SoftBody::cuboid(1.0, 1.0, 1.0), SoftBody::sphere(0.5)] {
        subject.with_world(|mut world| {
            let ground = floor(&mut world)?;
            let node = world.spawn((Transform::at(0.0, 2.0, 0.0), soft.clone()))?;
            world.once(ground, |world, hit: &CollisionStarted| log(world, hit.other))?;
            let mut rig = Rig::new(world);
            let top = |world: &World| {
                let hit = world.cast_ray(Ray::new(Vec3::new(0.01, 9.0, 0.02), Vec3::NEG_Y), QueryOptions::new());
                hit.unwrap().filter(|hit| hit.node == node).map_or(f32::MAX, |hit| hit.point.y)
            };
            let least = (0..240).map(|_| (rig.steps(1), top(rig.world())).1).fold(f32::MAX, f32::min);
            let (settled, bottom) = (top(rig.world()), lowest(rig.world(), node));
            assert!(
                least < settled - 0.02 && (0.75..1.05).contains(&settled) && bottom.abs() < 0.04,
                "{least} {settled} {bottom}"
            );
            assert_eq!(logged(rig.world()), [node.to_string()]);
            rig.edit(|world| world.kick_soft_body(node, |_| Vec3::Y * 5.0));
            rig.steps(30);
            assert!(lowest(rig.world(), node) > 0.9);
            Ok(())
        })?;
    }
    Ok(())
}

fn cloth_drapes_over_a_ball_and_a_flag_flies_in_the_wind_but_not_in_2d(subject: Subject) -> Result<()> {
    subject.with_world(|mut world| {
        let level = Transform::at(0.0, 1.5, 0.0).rotation(Quat::from_rotation_x(-std::f32::consts::FRAC_PI_2));
        let sheet = world.spawn((level, SoftBody::cloth(3.0, 3.0).segments(12).friction(1.0)));
        if is_flat(&world) {
            assert_refused(sheet, ErrorCode::UnsupportedPhysicsFeature, "has no cloth");
            return Ok(());
        }
        world.spawn(Collider::sphere(1.0))?;
        let flag =
            SoftBody::cloth(2.0, 1.0).segments(8).pin_along(Vec3::new(-1.0, -0.5, 0.0), Vec3::new(-1.0, 0.5, 0.0));
        let flag = world.spawn((Transform::at(21.0, 0.0, 0.0), flag))?;
        world.spawn((
            Transform::at(20.0, 0.0, 0.0),
            Field::wind(Vec3::Z * 20.0, 4.0).volume(fourfold::Volume::Sphere(5.0)),
        ))?;
        assert_refused(
            world.spawn(SoftBody::cloth(1.0, 1.0).segments(9999)),
            ErrorCode::InvalidValue,
            "100000 particles",
        );
        let mut rig = Rig::new(world);
        rig.steps(120);
        let (draped, flying) = (rig.world().soft_body_points(sheet?)?, rig.world().soft_body_points(flag)?);
        assert_near(draped[draped.len() / 2], Vec3::Y * 1.05, 0.1);
        assert!(draped.iter().all(|point| point.length() > 0.98) && draped[0].y < 0.3, "{}", draped[0]);
        assert_eq!(flying.iter().filter(|point| point.x == 20.0 && point.z == 0.0).count(), 5);
        assert!(flying.iter().any(|point| point.z > 1.8));
        Ok(())
    })
}
