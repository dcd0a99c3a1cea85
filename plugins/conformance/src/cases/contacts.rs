//! Contacts: bounce, friction, momentum, groups, sensors and events.

use fourfold::{CollisionStayed, Combine, PhysicsMaterial};

use super::*;
use crate::support::*;

cases! {
    a_ball_bounces_to_the_square_of_its_combined_restitution,
    a_box_slides_only_past_the_angle_whose_tangent_is_its_friction,
    a_collision_keeps_momentum_and_reports_its_impulse_and_approach,
    a_contact_starts_stays_with_the_weight_as_its_impulse_and_ends: FixedJoint,
    two_colliders_touch_only_if_each_admits_the_other_in_any_of_the_64_layers,
    a_collider_passes_through_those_that_it_ignores_and_rests_on_others: CollisionExceptions,
    a_sensor_lets_things_through_and_says_when_they_enter_and_leave,
    rolling_friction_slows_a_ball_at_the_rate_of_its_torque: RollingFriction,
}

fn a_ball_bounces_to_the_square_of_its_combined_restitution(subject: Subject) -> Result<()> {
    subject.with_world(|mut world| {
        world.spawn((Transform::at(0.0, -0.5, 0.0), Collider::cuboid(200.0, 1.0, 9.0).restitution(0.6)))?;
        let rules = [
            (None, 0.9),
            (Some(Combine::Minimum), 0.6),
            (Some(Combine::Average), 0.75),
            (Some(Combine::Multiply), 0.54),
        ];
        let mut balls = Vec::new();
        for (index, (rule, _)) in rules.into_iter().enumerate() {
            let mut rubber = PhysicsMaterial::new(0.0, 0.9);
            rubber.restitution_combine = rule;
            balls.push(world.spawn((
                Transform::at(index as f32 * 3.0, 5.5, 0.0),
                Body::dynamic(),
                Collider::sphere(0.5).material(rubber),
            ))?);
        }
        let (mut rig, mut peaks) = (Rig::new(world), [0.0f32; 4]);
        rig.steps(66);
        for _ in 0..70 {
            rig.steps(1);
            peaks = std::array::from_fn(|index| peaks[index].max(position(rig.world(), balls[index]).y - 0.5));
        }
        peaks.into_iter().zip(rules).for_each(|(peak, (_, kept))| assert_within(peak, 5.0 * kept * kept, 0.05));
        Ok(())
    })
}

fn a_box_slides_only_past_the_angle_whose_tangent_is_its_friction(subject: Subject) -> Result<()> {
    subject.with_world(|mut world| {
        let mut cases = Vec::new();
        for (rule, friction) in
            [(Combine::Average, 0.6f32), (Combine::Minimum, 0.4), (Combine::Maximum, 0.8), (Combine::Multiply, 0.32)]
        {
            for excess in [-0.015, 0.015] {
                let angle = friction.atan() + excess;
                let slope = Transform::at(0.0, cases.len() as f32 * 30.0, 0.0).rotation(Quat::from_rotation_z(angle));
                let slope = world.spawn((slope, Collider::cuboid(20.0, 1.0, 5.0).friction(0.8)))?;
                let slab =
                    Collider::cuboid(2.0, 0.2, 2.0).material(PhysicsMaterial::new(0.4, 0.0).friction_combine(rule));
                let slab = world.spawn((Parent(slope), Transform::at(0.0, 0.6, 0.0), Body::dynamic(), slab))?;
                cases.push((slab, (G * (angle.sin() - friction * angle.cos())).max(0.0)));
            }
        }
        let mut rig = Rig::new(world);
        rig.steps(180);
        for (slab, acceleration) in cases {
            let speed = rig.world().body(slab)?.velocity.length();
            assert!((speed - 3.0 * acceleration).abs() < 0.02 + 0.3 * acceleration, "{speed} for {acceleration} m/s²");
        }
        Ok(())
    })
}

fn a_collision_keeps_momentum_and_reports_its_impulse_and_approach(subject: Subject) -> Result<()> {
    subject.with_world(|mut world| {
        world.set_gravity(Vec3::ZERO)?;
        let [light, heavy] = [(1.0, -2.0, 4.0), (3.0, 2.0, -2.0)].map(|(mass, x, speed)| {
            let body = Body::dynamic().mass(mass).velocity(Vec3::X * speed);
            world.spawn((Transform::at(x, 0.0, 0.0), body, Collider::sphere(0.5).restitution(0.5))).unwrap()
        });
        world.on(heavy, |world, hit: &CollisionStarted| {
            assert_near(hit.relative_velocity, Vec3::NEG_X * 6.0, 1e-3);
            assert_near(hit.normal + hit.contacts[0].normal, Vec3::X * 2.0, 1e-3);
            // The reduced mass, times the speed of approach, times one more than the restitution.
            assert_near(hit.impulse, Vec3::X * 0.75 * 6.0 * 1.5, 0.1);
            log(world, "hit")
        })?;
        let mut rig = Rig::new(world);
        rig.steps(60);
        let [a, b] = [light, heavy].map(|node| rig.world().body(node).unwrap().velocity.x);
        assert_within(a + 3.0 * b, -2.0, 1e-4);
        assert_within(b - a, 3.0, 0.01);
        assert_eq!(logged(rig.world()), ["hit"]);
        Ok(())
    })
}

fn a_contact_starts_stays_with_the_weight_as_its_impulse_and_ends(subject: Subject) -> Result<()> {
    for breakable in [false, true] {
        subject.with_world(|mut world| {
            floor(&mut world)?;
            let node = world.spawn((
                Transform::at(0.0, 0.5, 0.0),
                Body::dynamic().can_sleep(false),
                Collider::cuboid(1.0, 1.0, 1.0),
            ))?;
            // Such a joint makes the solver take each substep on its own.
            let bystander = block(&mut world, 9.0, 9.0)?;
            world.spawn(breakable.then(|| Joint::fixed(None, bystander, Vec3::ZERO).break_force(1e6)))?;
            world.on(node, |world, _: &CollisionStarted| log(world, "start"))?;
            world.on(node, |world, _: &CollisionEnded| log(world, "end"))?;
            world.on(node, |world, stay: &CollisionStayed| {
                if world.time().step() == 29 {
                    assert_near(stay.impulse, Vec3::Y * G * DT, 1e-3);
                    assert_eq!(stay.contacts.len(), if is_flat(world) { 2 } else { 4 });
                    assert!(stay.contacts.iter().all(|at| at.point.x.abs() > 0.49 && at.depth.abs() < 0.005));
                }
                log(world, "stay")
            })?;
            let mut rig = Rig::new(world);
            rig.steps(30);
            rig.edit(|world| world.teleport(node, Transform::at(0.0, 5.0, 0.0)));
            rig.steps(2);
            assert_eq!(logged(rig.world()), [&["start"][..], &["stay"; 29], &["end"]].concat());
            Ok(())
        })?;
    }
    Ok(())
}

fn two_colliders_touch_only_if_each_admits_the_other_in_any_of_the_64_layers(subject: Subject) -> Result<()> {
    subject.with_world(|mut world| {
        let layers: Vec<_> = (1..64).map(|index| world.layer(&format!("layer {index}"))).collect::<Result<_>>()?;
        let mut cases = Vec::new();
        for (a, b) in
            [(layers[0], layers[1]), (layers[40], layers[41]), (layers[8], layers[40]), (layers[62], layers[30])]
        {
            let all = Layers::ALL;
            for (floor_mask, block_mask, rests) in
                [(b, a, true), (all.without(b), all, false), (all, all.without(a), false)]
            {
                let x = cases.len() as f32 * 5.0;
                world
                    .spawn((Transform::at(x, -0.5, 0.0), Collider::cuboid(2.0, 1.0, 2.0).groups(a).mask(floor_mask)))?;
                let cube = Collider::cuboid(1.0, 1.0, 1.0).groups(b).mask(block_mask);
                cases.push((world.spawn((Transform::at(x, 0.6, 0.0), Body::dynamic(), cube))?, rests));
            }
        }
        let mut rig = Rig::new(world);
        rig.steps(60);
        let found: Vec<_> = cases.iter().map(|&(node, _)| (node, position(rig.world(), node).y > 0.0)).collect();
        assert_eq!(found, cases);
        Ok(())
    })
}

fn a_collider_passes_through_those_that_it_ignores_and_rests_on_others(subject: Subject) -> Result<()> {
    subject.with_world(|mut world| {
        let slab = || Collider::cuboid(4.0, 1.0, 4.0);
        let [top, shelf] = [world.spawn((Transform::at(0.0, -0.5, 0.0), slab()))?, world.spawn(Body::fixed())?];
        world.spawn((Parent(shelf), Transform::at(0.0, -2.5, 0.0), slab()))?;
        world.spawn((Transform::at(0.0, -4.5, 0.0), slab()))?;
        let cube = world.spawn((Transform::at(0.0, 0.25, 0.0), Body::dynamic(), Collider::cuboid(0.5, 0.5, 0.5)))?;
        let mut rig = Rig::new(world);
        for (ignored, height) in [(&[shelf][..], 0.25), (&[top], -1.75), (&[top, shelf], -3.75)] {
            rig.edit(|world| world.modify(cube, |it: &mut Collider| it.ignored = ignored.into()));
            rig.steps(150);
            assert!((position(rig.world(), cube).y - height).abs() < 0.01, "{}", position(rig.world(), cube));
        }
        Ok(())
    })
}

fn a_sensor_lets_things_through_and_says_when_they_enter_and_leave(subject: Subject) -> Result<()> {
    subject.with_world(|mut world| {
        let gate = world.spawn((Transform::at(0.0, -3.0, 0.0), Collider::cuboid(20.0, 2.0, 2.0).sensor()))?;
        let falls = world.spawn((Name::new("falls"), Body::dynamic()))?;
        world.spawn((Parent(falls), Collider::sphere(0.5)))?;
        let lift =
            (Name::new("lift"), Transform::at(5.0, -3.0, 0.0), Body::kinematic_position(), Collider::sphere(0.5));
        let lift = world.spawn(lift)?;
        world.on(gate, |world, event: &SensorEntered| {
            log(world, format!("{} in at {}", world.name(event.other)?.unwrap(), world.time().step()))
        })?;
        world.on(gate, |world, event: &SensorExited| {
            log(world, format!("out, alive: {}", world.contains(event.other)))
        })?;
        world.on_any(|world, _: &CollisionStarted| log(world, "collision"));
        let mut rig = Rig::new(world);
        rig.steps(70);
        rig.edit(|world| world.despawn(lift));
        rig.steps(1);
        // It has fallen 1.5 m after 33.2 steps. That step finds it there, or the next does.
        let expected = |step| {
            ["lift in at 0", &format!("falls in at {step}"), "out, alive: true", "out, alive: false"].map(String::from)
        };
        assert!(
            [33, 34].map(expected).iter().any(|expected| logged(rig.world()) == expected),
            "{:?}",
            logged(rig.world())
        );
        assert_within(rig.world().body(falls)?.velocity.y, -G * 71.0 * DT, 1e-4);
        Ok(())
    })
}

fn rolling_friction_slows_a_ball_at_the_rate_of_its_torque(subject: Subject) -> Result<()> {
    subject.with_world(|mut world| {
        floor(&mut world)?;
        let ball = Collider::sphere(0.5).material(PhysicsMaterial::new(1.0, 0.0).rolling_friction(0.02));
        let body = Body::dynamic().velocity(Vec3::X * 2.0).angular_velocity(Vec3::NEG_Z * 4.0);
        let ball = world.spawn((Transform::at(0.0, 0.5, 0.0), body, ball))?;
        let mut rig = Rig::new(world);
        rig.steps(120);
        let inertia = if is_flat(rig.world()) { 1.5 } else { 1.4 };
        assert_within(2.0 - rig.world().body(ball)?.velocity.x, 2.0 * 0.02 * G / (0.5 * inertia), 0.05);
        rig.steps(600);
        assert!(rig.world().body(ball)?.sleeping);
        Ok(())
    })
}
