//! Ray, shape, overlap and point queries.

use fourfold::ErrorCode;

use super::*;
use crate::support::*;

cases! {
    each_query_finds_what_its_options_admit_nearest_first: RayCasts ShapeCasts Overlaps PointQueries,
    a_swept_sphere_meets_the_faces_edges_and_corners_of_a_mesh_and_a_height_field_from_any_thread in Three: ShapeCasts TriangleMesh,
}

fn each_query_finds_what_its_options_admit_nearest_first(subject: Subject) -> Result<()> {
    subject.with_world(|mut world| {
        let (red, blue) = (world.layer("red")?, world.layer("blue")?);
        let ball = || Collider::sphere(0.5);
        let far = world.spawn((Transform::at(8.0, 0.0, 0.0), ball().mask(red), blue))?;
        let sensor = world.spawn((Transform::at(6.0, 0.0, 0.0), ball().sensor()))?;
        let middle = world.spawn((Transform::at(4.0, 0.0, 0.0), ball().groups(red)))?;
        let body = world.spawn((Transform::at(2.0, 0.0, 0.0), Body::dynamic()))?;
        let near = world.spawn((Parent(body), ball()))?;

        let (all, ignored, not_middle) = (QueryOptions::new(), [body], |node| node != middle);
        let (ray, probe) = (Ray::new(Vec3::ZERO, Vec3::X * 7.0), Shape::sphere(0.25));
        for (options, expected) in [
            (all, vec![near, middle, far]),
            (all.with_sensors(), vec![near, middle, sensor, far]),
            (all.mask(red), vec![middle]),
            (all.groups(blue), vec![near, middle]),
            (all.layers(blue), vec![far]),
            (all.ignore(&ignored), vec![middle, far]),
            (all.filter(&not_middle), vec![near, far]),
        ] {
            let nodes = |hits: Vec<fourfold::Hit>| hits.iter().map(|hit| hit.node).collect::<Vec<_>>();
            assert_eq!(nodes(world.cast_ray_all(ray, options)?), expected);
            assert_eq!(nodes(world.cast_shape_all(&probe, Transform::IDENTITY, Vec3::X, options)?), expected);
            assert_eq!(world.cast_ray(ray, options)?.map(|hit| hit.node), Some(expected[0]));
            assert_eq!(world.nearest_collider(Vec3::ZERO, options)?.map(|hit| hit.node), Some(expected[0]));
            let mut by_id = expected;
            by_id.sort();
            assert_eq!(world.overlap(&Shape::cuboid(30.0, 1.0, 1.0), Transform::IDENTITY, options)?, by_id);
        }

        let swept = world.cast_shape(&probe, Transform::at(0.0, 0.45, 0.0), Vec3::X, all)?.unwrap();
        assert_eq!((swept.node, swept.body), (near, Some(body)));
        assert_near(Vec3::X * swept.distance + swept.normal, Vec3::new(1.4 - 0.8, 0.6, 0.0), 2e-3);
        assert_near(swept.point, Vec3::new(1.6, 0.3, 0.0), 2e-3);
        let closest = world.nearest_collider(Vec3::new(4.0, 3.0, 0.0), all)?.unwrap();
        assert_eq!((closest.distance, closest.point, closest.normal), (2.5, Vec3::new(4.0, 0.5, 0.0), Vec3::Y));

        assert_eq!(
            (world.cast_ray_all(ray, all.reach(3.4))?.len(), world.nearest_collider(Vec3::ZERO, all.reach(1.4))?),
            (1, None)
        );
        assert_eq!([4.4, 4.6].map(|x| world.colliders_at(Vec3::X * x, all).unwrap()), [vec![middle], vec![]]);
        let upright = Transform::at(4.0, 2.0, 0.0).rotation(Quat::from_rotation_z(1.57));
        assert_eq!(world.overlap(&Shape::cuboid(4.0, 0.1, 1.0), upright, all)?, [middle]);
        assert_refused(world.overlap(&Shape::sphere(-1.0), upright, all), ErrorCode::InvalidValue, "must be positive");
        assert_refused(world.colliders_at(Vec3::NAN, all), ErrorCode::InvalidValue, "not finite");
        assert_refused(world.cast_ray(ray, all.within(near)), ErrorCode::NotFound, "has no PhysicsWorld");
        Ok(())
    })
}

fn a_swept_sphere_meets_the_faces_edges_and_corners_of_a_mesh_and_a_height_field_from_any_thread(
    subject: Subject,
) -> Result<()> {
    // A pyramid 1 high and 2 across, on ground that reaches twice as far along X.
    let (size, heights) = (Vec2::new(4.0, 2.0), [[0.0; 5], [0.0, 1.0, 0.0, 0.0, 0.0], [0.0; 5]].concat());
    let mesh = Mesh::height_field(size, 5, &heights)?;
    for (shape, &mode) in
        [Shape::height_field(size, 5, &heights), Shape::triangle_mesh(&mesh)].iter().cycle().zip(Mode::ALL)
    {
        let mut world = subject.world()?;
        world.spawn(Collider::new(shape.clone()))?;
        let mut runtime = Runtime::builder(world).mode(mode).start()?;
        let handle = runtime.handle();
        let drop_at = |world: &World, x, z| {
            world
                .cast_shape(&Shape::sphere(0.1), Transform::at(x, 5.0, z), Vec3::NEG_Y, QueryOptions::new())
                .unwrap()
                .unwrap()
        };
        let places = [(-1.0, 0.0), (-0.5, 0.0), (-0.7, 0.3), (1.2, 0.4)];
        let guest = std::thread::spawn(move || handle.query(move |world| places.map(|(x, z)| drop_at(world, x, z))));
        while !guest.is_finished() {
            runtime.wait_until(std::time::Instant::now() + std::time::Duration::from_millis(2))?;
        }
        let [tip, ridge, face, flat] = guest.join().unwrap()?;
        let expected = [1.1, 0.5 + 0.1 * 2f32.sqrt(), 0.4 + 0.1 * 3f32.sqrt(), 0.1];
        [tip, ridge, face, flat]
            .iter()
            .zip(expected)
            .for_each(|(hit, height)| assert_within(5.0 - hit.distance, height, 0.01));
        assert_near(face.normal, Vec3::ONE.normalize(), 0.01);
    }
    Ok(())
}
