//! Colliders under a negative scale.

use std::f32::consts::PI;

use fourfold::Random;

use super::*;
use crate::support::*;

cases! {
    a_mirrored_collider_is_solid_just_where_it_is_drawn: RayCasts Compound ConvexHull TriangleMesh,
    a_mirrored_or_flipped_body_falls_as_its_twin_does_in_a_mirror: Compound,
}

fn a_mirrored_collider_is_solid_just_where_it_is_drawn(subject: Subject) -> Result<()> {
    subject.with_world(|world| {
        let (flat, mut random) = (is_flat(&world), Random::seeded(17));
        let (size, middle, tilt) =
            (Vec3::new(3.0, 1.0, 2.0), Vec3::new(2.0, 1.0, if flat { 0.0 } else { 0.5 }), Quat::from_rotation_z(0.5));
        let placed = Transform::from(middle).rotation(tilt);
        let (mesh, cuboid) =
            (Mesh::merged([(Mesh::cuboid(size.x, size.y, size.z), placed)])?, Shape::cuboid(size.x, size.y, size.z));
        let colliders = [
            Collider::convex_hull(&mesh),
            Collider::triangle_mesh(&mesh),
            Collider::new(cuboid.clone()).offset(middle).rotation(tilt),
            Collider::new(Shape::compound([cuboid.at(middle).rotation(tilt)])),
        ];
        for (collider, signs) in colliders.iter().flat_map(|collider| (0..64).map(move |signs| (collider, signs))) {
            let mut scene = subject.world()?;
            scene.set_physics(world.physics())?;
            let mut mirrored = |bits: u32| {
                let scale = Vec3::from_array([0, 1, 2].map(|axis| if bits >> axis & 1 == 1 { -1.0 } else { 1.0 }));
                let flip = Quat::from_rotation_y(PI * random.index(2) as f32);
                let turn = if flat { Quat::from_rotation_z(random.range(-3.0..3.0)) * flip } else { random.rotation() };
                Transform::from(at(1.0, -2.0)).rotation(turn).scale(scale)
            };
            let parent = scene.spawn((mirrored(signs), (signs % 3 == 0).then_some(Body::dynamic())))?;
            let node = scene.spawn((Parent(parent), mirrored(signs >> 3), collider.clone()))?;
            let drawn = scene.world_matrix(node)? * placed.matrix();
            for (from, direction) in [(at(1.4, 3.0), Vec3::NEG_Y), (at(-4.0, 0.4), Vec3::X)] {
                let ray = Ray::new(drawn.transform_point3(from), drawn.transform_vector3(direction));
                let hit = scene.cast_ray(ray, QueryOptions::new())?;
                assert!(hit.is_some_and(|hit| (hit.distance - 2.5).abs() < 1e-3), "{signs:b} {collider:?}: {hit:?}");
            }
            if signs % 3 == 0 {
                assert_near(scene.body(parent)?.center_of_mass, drawn.translation.into(), 1e-3);
            }
        }
        Ok(())
    })
}

fn a_mirrored_or_flipped_body_falls_as_its_twin_does_in_a_mirror(subject: Subject) -> Result<()> {
    subject.with_world(|mut world| {
        floor(&mut world)?;
        let hook = Shape::compound([
            Shape::cuboid(0.2, 2.0, 1.0).at(Vec3::ZERO),
            Shape::cuboid(2.0, 0.2, 1.0).at(at(1.1, 0.9)),
        ]);
        let forms = [
            Transform::IDENTITY,
            Transform::IDENTITY.scale(Vec3::new(-1.0, 1.0, 1.0)),
            Transform::IDENTITY.rotation(Quat::from_rotation_y(PI)),
        ];
        let mut tips = Vec::new();
        for (index, mut form) in forms.into_iter().enumerate() {
            form.position = at(index as f32 * 10.0, 1.0);
            let body = world.spawn((form, Body::dynamic(), Collider::new(hook.clone())))?;
            tips.push(world.spawn((Parent(body), Transform::from(at(2.1, 0.8))))?);
        }
        let mut rig = Rig::new(world);
        rig.steps(240);
        let tip = position(rig.world(), tips[0]);
        assert!(tip.y.abs() < 0.01, "{tip}");
        (1..3).for_each(|index| {
            assert_near(position(rig.world(), tips[index]), at(index as f32 * 10.0 - tip.x, tip.y), 0.02)
        });
        Ok(())
    })
}
