//! Bodies: falling, mass, forces, damping, locks, sleep and continuous detection.

use std::f32::consts::PI;

use fourfold::glam::Mat3;
use fourfold::{Axes, Ccd, ErrorCode, Sleep, Units, WarningCode};

use super::*;
use crate::support::*;

cases! {
    free_fall_follows_half_g_t_squared_times_the_gravity_scale,
    mass_centre_and_inertia_are_derived_or_given,
    every_shape_has_its_mass_and_rests_on_the_floor_or_is_refused_by_name,
    ground_of_every_kind_holds_a_sliding_block_without_catching_it,
    a_force_lasts_one_step_and_damping_and_locks_do_as_they_say,
    a_body_sleeps_just_under_each_threshold_after_the_delay_and_not_just_over,
    among_many_bodies_a_bullet_passes_through_a_moving_plate_only_without_continuous_detection: SweptCcd,
    a_scene_in_millimetres_behaves_like_its_twin_in_metres: Characters DistanceJoint Capsule,
    extreme_ratios_sizes_and_distances_each_give_one_warning,
    impossible_masses_and_degenerate_shapes_are_refused_and_change_nothing,
    inertia_is_right_for_turned_small_and_symmetrical_shapes_as_boxes_hulls_and_parts in Three: ConvexHull,
}

fn free_fall_follows_half_g_t_squared_times_the_gravity_scale(subject: Subject) -> Result<()> {
    subject.with_world(|mut world| {
        let nodes = [1.0, 0.25, -1.0].map(|scale| (world.spawn(Body::dynamic().gravity_scale(scale)).unwrap(), scale));
        let mut rig = Rig::new(world);
        rig.steps(120);
        for (node, scale) in nodes {
            assert_within(position(rig.world(), node).y, -2.0 * G * scale, 0.003);
            assert_within(rig.world().body(node)?.velocity.y, -2.0 * G * scale, 1e-4);
        }
        Ok(())
    })
}

fn mass_centre_and_inertia_are_derived_or_given(subject: Subject) -> Result<()> {
    subject.with_world(|mut world| {
        let body = world.spawn((Body::dynamic(), Collider::cuboid(2.0, 1.0, 1.0).density(3.0)))?;
        let heavy = fourfold::PhysicsMaterial::default().density(100.0);
        world.spawn((
            Parent(body),
            Collider::cuboid(1.0, 1.0, 1.0).offset(Vec3::X * 4.0).material(heavy).density(2.0),
        ))?;
        world.spawn((Parent(body), Collider::sphere(9.0).sensor()))?;
        let derived = world.body(body)?;
        // Each part's own moment, and its mass times the square of its distance from x = 1.
        let moment = (6.0 * 5.0 / 12.0 + 6.0) + (2.0 * 2.0 / 12.0 + 2.0 * 9.0);
        assert_near(
            Vec3::new(derived.mass, derived.center_of_mass.x, derived.inertia.z_axis.z),
            Vec3::new(8.0, 1.0, moment),
            1e-3,
        );

        world.modify(body, |body: &mut Body| body.mass = Some(2.0))?;
        assert_within(world.body(body)?.inertia.z_axis.z, moment / 4.0, 1e-4);
        world.modify(body, |body: &mut Body| *body = body.center_of_mass(Vec3::NEG_X).inertia(Mat3::IDENTITY * 5.0))?;
        world.body_mut(body)?.apply_impulse_at(Vec3::Y * 10.0, Vec3::ZERO)?;
        let pushed = world.body(body)?;
        assert_near(pushed.velocity + pushed.angular_velocity, Vec3::new(0.0, 5.0, 2.0), 1e-4);
        assert_near(pushed.velocity_at(Vec3::ZERO), Vec3::Y * 7.0, 1e-4);
        Ok(())
    })
}

fn every_shape_has_its_mass_and_rests_on_the_floor_or_is_refused_by_name(subject: Subject) -> Result<()> {
    let corners = |points: &[[f32; 2]]| points.iter().copied().map(Vec2::from).collect::<Vec<_>>();
    let (ell, cube) = (
        corners(&[[-1.0, -1.0], [1.0, -1.0], [1.0, 0.0], [0.0, 0.0], [0.0, 1.0], [-1.0, 1.0]]),
        Mesh::cuboid(2.0, 2.0, 2.0),
    );
    let dumbbell = Shape::compound([-1.0, 1.0].map(|x| Shape::cuboid(1.0, 2.0, 1.0).at(Vec3::X * x)));
    subject.with_world(|mut world| {
        let flat = is_flat(&world);
        floor(&mut world)?;
        // Each has its lowest point one below its node, and a mass in 2D and in 3D.
        let shapes = [
            (Shape::cuboid(1.0, 2.0, 3.0), 2.0, 6.0),
            (Shape::sphere(1.0), PI, PI * 4.0 / 3.0),
            (Shape::capsule(0.5, 1.0), 1.0 + PI / 4.0, PI / 4.0 + PI / 6.0),
            (Shape::cylinder(1.0, 2.0), 0.0, 2.0 * PI),
            (Shape::cone(1.0, 2.0), 0.0, 2.0 * PI / 3.0),
            (Shape::convex_hull(cube.positions()), 4.0, 8.0),
            (Shape::triangle_mesh(&if flat { Mesh::polygon(&ell)? } else { cube.clone() }), 3.0, 8.0),
            (Shape::polygon(&ell), 3.0, 0.0),
            (dumbbell.clone(), 4.0, 4.0),
        ];
        let mut nodes = Vec::new();
        for (index, (shape, area, volume)) in shapes.into_iter().enumerate() {
            let (feature, mass) = (shape.feature(), if flat { area } else { volume });
            let upright =
                Body::dynamic().lock_rotation(if feature == PhysicsFeature::Capsule { Axes::ALL } else { Axes::NONE });
            let spawned = world.spawn((Transform::at(index as f32 * 5.0, 1.5, 0.0), upright, Collider::new(shape)));
            if !subject.has(feature) {
                assert_refused(spawned, ErrorCode::UnsupportedPhysicsFeature, &format!("has no {feature}"));
                continue;
            }
            nodes.push((spawned?, feature));
            assert_within(world.body(nodes[nodes.len() - 1].0)?.mass, mass, 1e-3);
        }
        let mut rig = Rig::new(world);
        rig.steps(180);
        for (node, feature) in nodes {
            assert!(
                (position(rig.world(), node).y - 1.0).abs() < 0.01 && rig.world().body(node)?.sleeping,
                "{feature}"
            );
        }
        Ok(())
    })
}

fn ground_of_every_kind_holds_a_sliding_block_without_catching_it(subject: Subject) -> Result<()> {
    let line: Vec<_> = (-20..=20).map(|x| Vec2::X * x as f32).collect();
    let (size, heights) = (Vec2::splat(40.0), [0.0; 41 * 41]);
    let mesh = Shape::triangle_mesh(&Mesh::height_field(size, 41, &heights)?);
    let grounds = match subject.settings().dimension {
        Dimension::Two => [Shape::chain(&line), Shape::polyline(&[line[0], line[40]])],
        Dimension::Three => [Shape::height_field(size, 41, &heights), mesh],
    };
    for shape in grounds.into_iter().filter(|shape| subject.has(shape.feature())) {
        let mut world = subject.world()?;
        world.spawn(Collider::new(shape).friction(0.0))?;
        let sled = (Transform::at(-5.0, 0.5, 0.0), Collider::cuboid(1.0, 1.0, 1.0).friction(0.0));
        let sled = world.spawn((sled, Body::dynamic().velocity(Vec3::X * 4.0)))?;
        let mut rig = Rig::new(world);
        rig.steps(120);
        assert_near(position(rig.world(), sled), Vec3::new(3.0, 0.5, 0.0), 0.02);
    }
    Ok(())
}

fn a_force_lasts_one_step_and_damping_and_locks_do_as_they_say(subject: Subject) -> Result<()> {
    subject.with_world(|mut world| {
        world.set_gravity(Vec3::ZERO)?;
        let unit = Body::dynamic().mass(2.0).inertia(Mat3::IDENTITY * 4.0);
        let [once, always, locked] =
            [unit, unit, unit.lock_translation(Axes::X).lock_rotation(Axes::Z)].map(|body| world.spawn(body).unwrap());
        let damped = world.spawn(unit.velocity(Vec3::X).angular_velocity(Vec3::Z).damping(1.0).angular_damping(2.0))?;
        world.body_mut(once)?.apply_force_at(Vec3::Y * 120.0, Vec3::X * 2.0)?;
        world.add_system("push", Priority::FORCES, move |world| {
            [always, locked].into_iter().try_for_each(|node| {
                world.body_mut(node)?.apply_force(Vec3::new(2.0, 4.0, 0.0))?;
                world.body_mut(node)?.apply_torque(Vec3::Z * 12.0)
            })
        });
        let mut rig = Rig::new(world);
        rig.steps(60);
        let motion = |node| rig.world().body(node).map(|body| body.velocity + body.angular_velocity);
        assert_near(motion(once)?, Vec3::new(0.0, 1.0, 1.0), 1e-4);
        assert_near(motion(always)?, Vec3::new(1.0, 2.0, 3.0), 1e-3);
        assert_near(motion(locked)?, Vec3::new(0.0, 2.0, 0.0), 1e-3);
        assert_near(motion(damped)?, Vec3::new((-1.0f32).exp(), 0.0, (-2.0f32).exp()), 0.006);
        Ok(())
    })
}

fn a_body_sleeps_just_under_each_threshold_after_the_delay_and_not_just_over(subject: Subject) -> Result<()> {
    subject.with_world(|mut world| {
        world.set_physics(world.physics().gravity(Vec3::ZERO).sleep(Sleep::new(0.2, 0.5, 1.0)))?;
        let cases = [(0.19, 0.0, true), (0.21, 0.0, false), (0.0, 0.48, true), (0.0, 0.52, false), (0.19, 0.48, true)];
        let mut nodes = Vec::new();
        for (index, (speed, spin, _)) in cases.into_iter().enumerate() {
            let body = Body::dynamic().velocity(Vec3::Y * speed).angular_velocity(Vec3::Z * spin);
            nodes.push(world.spawn((
                Transform::at(index as f32 * 9.0, 0.0, 0.0),
                body,
                Collider::cuboid(4.0, 4.0, 4.0),
            ))?);
        }
        let mut rig = Rig::new(world);
        let asleep = |rig: &Rig| nodes.iter().map(|&node| rig.world().body(node).unwrap().sleeping).collect::<Vec<_>>();
        rig.steps(55);
        assert_eq!(asleep(&rig), [false; 5]);
        rig.steps(12);
        assert_eq!(asleep(&rig), cases.map(|case| case.2));

        rig.edit(|world| Ok((world.body_mut(nodes[0])?.wake(), world.body_mut(nodes[1])?.sleep())));
        let stopped = position(rig.world(), nodes[1]);
        rig.steps(5);
        assert_eq!((&asleep(&rig)[..2], position(rig.world(), nodes[1])), (&[false, true][..], stopped));
        rig.edit(|world| world.set_physics(world.physics().sleep(None)));
        rig.steps(90);
        assert_eq!(asleep(&rig), [false; 5]);
        Ok(())
    })
}

fn among_many_bodies_a_bullet_passes_through_a_moving_plate_only_without_continuous_detection(
    subject: Subject,
) -> Result<()> {
    subject.with_world(|mut world| {
        world.set_gravity(Vec3::ZERO)?;
        (0..40).try_for_each(|index| block(&mut world, index as f32 * 2.0, -50.0).map(drop))?;
        let mut bullets = Vec::new();
        let last = if subject.has(PhysicsFeature::SpeculativeCcd) { Ccd::Speculative } else { Ccd::Swept };
        for (index, ccd) in [Ccd::Off, Ccd::Swept, last].into_iter().enumerate() {
            let y = index as f32 * 20.0;
            let plate = Body::dynamic().mass(50.0).velocity(Vec3::NEG_X * 0.5);
            world.spawn((Transform::at(21.0, y, 0.0), plate, Collider::cuboid(0.05, 4.0, 4.0)))?;
            let bullet = Body::dynamic().mass(0.1).velocity(Vec3::X * 800.0).ccd(ccd);
            bullets.push(world.spawn((Transform::at(0.0, y, 0.0), bullet, Collider::sphere(0.05)))?);
        }
        let mut rig = Rig::new(world);
        rig.steps(6);
        let [through, swept, speculative] = [0, 1, 2].map(|index| position(rig.world(), bullets[index]).x);
        assert_within(through, 80.0, 1e-3);
        assert!((20.0..21.2).contains(&swept) && (20.0..21.2).contains(&speculative), "{swept} {speculative}");
        Ok(())
    })
}

fn a_scene_in_millimetres_behaves_like_its_twin_in_metres(subject: Subject) -> Result<()> {
    subject.with_world(|world| {
        let run = |units: Units| {
            let (mut twin, k) = (subject.world()?, units.length.from_si(1.0));
            twin.set_physics(world.physics().units(units))?;
            let at = |x: f32, y: f32| Vec3::new(x, y, 0.0) * k;
            twin.spawn((Transform::from(at(0.0, -0.5)), Collider::cuboid(50.0 * k, k, 50.0 * k)))?;
            let mut nodes = Vec::new();
            for (x, y, speed) in [(0.0, 0.6, 0.0), (0.1, 1.8, 0.0), (4.0, 0.5, 3.0), (-3.0, 5.0, 0.0)] {
                let body = Body::dynamic().velocity(at(speed, 0.0));
                nodes.push(twin.spawn((Transform::from(at(x, y)), body, Collider::cuboid(k, k, k)))?);
            }
            twin.spawn(Joint::distance(None, nodes[3], at(-5.0, 6.0), at(-3.0, 5.0)))?;
            nodes.push(twin.spawn((
                Transform::from(at(9.0, 3.0)),
                Body::dynamic(),
                Collider::sphere(k / 2.0).restitution(0.7),
            ))?);
            nodes.push(twin.spawn((
                Transform::from(at(12.0, 2.0)),
                Character::new().walk(at(1.0, 0.0)),
                Collider::capsule(0.3 * k, k),
            ))?);
            let mut rig = Rig::new(twin);
            rig.steps(150);
            assert_eq!(rig.warnings(), []);
            let state = |&node: &NodeId| (position(rig.world(), node) / k, rig.world().body(node).unwrap());
            Ok::<_, fourfold::Error>(nodes.iter().map(state).collect::<Vec<_>>())
        };
        for (metres, millimetres) in run(Units::SI)?.into_iter().zip(run(Units::MILLIMETRES)?) {
            assert_near(millimetres.0, metres.0, 0.005);
            assert_within(millimetres.1.mass, metres.1.mass, 1e-4);
            assert_eq!(millimetres.1.sleeping, metres.1.sleeping);
        }
        Ok(())
    })
}

fn extreme_ratios_sizes_and_distances_each_give_one_warning(subject: Subject) -> Result<()> {
    subject.with_world(|mut world| {
        floor(&mut world)?;
        for x in [0.0, 5.0] {
            // Only a pile is too large to be solved exactly.
            (0..40).try_for_each(|index| block(&mut world, x * 10.0 - index as f32, 0.5).map(drop))?;
            world.spawn((
                Transform::at(x * 10.0, 1.5, 0.0),
                Body::dynamic().mass(5000.0),
                Collider::cuboid(1.0, 1.0, 1.0),
            ))?;
            world.spawn((Transform::at(x, 9.0, 0.0), Body::dynamic(), Collider::sphere(0.001)))?;
            block(&mut world, 2e5, x)?;
        }
        let mut rig = Rig::new(world);
        rig.steps(5);
        let warnings = rig.warnings();
        assert_eq!(warnings.len(), 3, "{warnings:?}");
        for (warning, words) in warnings.iter().zip(["0.002 m across", "100,000 units", "5000 times as heavy"]) {
            assert!(warning.code == WarningCode::Unstable && warning.message.contains(words), "{warning}");
        }
        Ok(())
    })
}

fn impossible_masses_and_degenerate_shapes_are_refused_and_change_nothing(subject: Subject) -> Result<()> {
    subject.with_world(|mut world| {
        let node = block(&mut world, 0.0, 0.0)?;
        let (before, flat) = (world.state_hash(), is_flat(&world));
        let lopsided = Mat3::from_diagonal(Vec3::new(1.0, 1.0, if flat { -1.0 } else { 5.0 }));
        for (body, words) in [
            (Body::dynamic().mass(0.0), "mass must be positive"),
            (Body::dynamic().mass(f32::INFINITY), "mass must be positive"),
            (Body::dynamic().inertia(lopsided), "inertia tensor"),
            (Body::dynamic().center_of_mass(Vec3::NAN), "centre of mass"),
            (Body::dynamic().damping(-1.0), "damping"),
        ] {
            assert_refused(world.modify(node, |held: &mut Body| *held = body), ErrorCode::InvalidValue, words);
        }
        let bow_tie = [Vec2::ZERO, Vec2::new(3.0, 2.0), Vec2::X * 3.0, Vec2::Y];
        let mut shapes = vec![
            (Shape::sphere(0.0), "must be positive"),
            (Shape::convex_hull([Vec3::ZERO, Vec3::X, Vec3::X * 2.0, Vec3::Z]), "enclose nothing"),
            (Shape::convex_hull([]), "enclose nothing"),
            (Shape::triangle_mesh(&Mesh::builder(vec![Vec3::ZERO, Vec3::X, Vec3::X]).build()?), "no triangle"),
            (Shape::compound([]), "no parts"),
            (Shape::compound([Shape::compound([Shape::sphere(1.0).at(Vec3::X)]).at(Vec3::X)]), "cannot be parts"),
        ];
        shapes.extend(if flat {
            [(Shape::polygon(&bow_tie), "sides cross"), (Shape::chain(&[Vec2::X, Vec2::X]), "two different points")]
        } else {
            [
                (Shape::height_field(Vec2::ONE, 2, &[0.0; 5]), "do not make a grid"),
                (Shape::rectangle(1.0, 1.0), "must be positive"),
            ]
        });
        for (shape, words) in shapes {
            assert_refused(world.spawn((Body::dynamic(), Collider::new(shape))), ErrorCode::InvalidValue, words);
        }
        assert_eq!(world.state_hash(), before);
        Ok(())
    })
}

fn inertia_is_right_for_turned_small_and_symmetrical_shapes_as_boxes_hulls_and_parts(subject: Subject) -> Result<()> {
    use fourfold::glam::Mat3;

    let turns = [Quat::from_rotation_z(std::f32::consts::FRAC_PI_2), Quat::from_scaled_axis(Vec3::new(0.4, -1.1, 0.7))];
    for (turn, scale) in turns.into_iter().flat_map(|turn| [0.002, 0.1, 500.0].map(|scale| (turn, scale))) {
        for size in [Vec3::new(1.0, 0.1, 1.0), Vec3::new(0.1, 1.0, 0.1), Vec3::new(1.0, 0.5, 0.2)].map(|it| it * scale)
        {
            let (mut world, axes, squares) = (subject.world()?, Mat3::from_quat(turn), size * size);
            let exact = axes * Mat3::from_diagonal((squares.element_sum() - squares) / 12.0) * axes.transpose();
            let body = Body::dynamic().mass(1.0);
            let mesh = Mesh::merged([(Mesh::cuboid(size.x, size.y, size.z), Transform::IDENTITY.rotation(turn))])?;
            let bodies = [
                world.spawn((body, Collider::cuboid(size.x, size.y, size.z).rotation(turn)))?,
                world.spawn((body, Collider::convex_hull(&mesh)))?,
                world.spawn(body.inertia(exact))?,
                world.spawn(body)?,
            ];
            for side in [-0.25, 0.25] {
                let half = Collider::cuboid(size.x / 2.0, size.y, size.z).rotation(turn);
                world.spawn((Parent(bodies[3]), half.offset(turn * Vec3::X * size.x * side)))?;
            }
            let mut rig = Rig::new(world);
            rig.steps(1);
            for body in bodies {
                let inertia = rig.world().body(body)?.inertia;
                assert!(inertia.abs_diff_eq(exact, 1e-6 * scale * scale), "{inertia} is not {exact}");
            }
        }
    }
    Ok(())
}
