//! Force fields.

use std::f32::consts::{PI, TAU};

use fourfold::{CustomField, ErrorCode, Falloff, FieldSample, Volume};
use serde::{Deserialize, Serialize};

use super::*;
use crate::support::*;

cases! {
    each_field_gives_the_velocity_that_its_law_does,
    a_spring_field_has_its_period_and_an_attractor_holds_a_circular_orbit,
    a_raft_floats_level_as_deep_as_its_density_says_and_sinks_when_the_water_goes,
    turbulence_differs_from_place_to_place_within_its_bound_and_bad_numbers_are_refused,
}

#[derive(Clone, Serialize, Deserialize)]
struct Thrust(f32);

impl Component for Thrust {
    const NAME: &'static str = "Thrust";
}

impl CustomField for Thrust {
    fn force(&self, probe: &FieldSample) -> Vec3 {
        Vec3::X * self.0 * probe.time as f32
    }
}

fn each_field_gives_the_velocity_that_its_law_does(subject: Subject) -> Result<()> {
    let (x, y, fade) = (Vec3::X, Vec3::Y, (-0.5f32).exp());
    // Each acts for a second on 2 kg that starts at x = 100, with a velocity.
    for (field, start, expected) in [
        (Field::gravity(y * 3.0), Vec3::ZERO, y * 3.0),
        (Field::attractor(2.0), Vec3::ZERO, x * -2.0),
        (Field::repulsor(2.0).falloff(Falloff::InverseSquare(50.0)), Vec3::ZERO, x * 0.5),
        (Field::attractor(2.0).falloff(Falloff::Linear(400.0)), Vec3::ZERO, x * -1.5),
        (Field::vortex(Vec3::Z, 1.0), Vec3::ZERO, y),
        (Field::wind(y * 4.0, 1.0), Vec3::ZERO, y * 4.0 * (1.0 - fade)),
        (Field::drag(0.0, 1.0), y * 2.0, y),
        (Field::drag(1e9, 0.0), y * 2.0, Vec3::ZERO),
        (Field::magnetic(Vec3::Z * PI / 2.0), y * 3.0, x * 3.0),
        (Field::custom::<Thrust>(), Vec3::ZERO, x * 0.5),
        (Field::gravity(y).volume(Volume::Sphere(99.0)), Vec3::ZERO, Vec3::ZERO),
        (Field::gravity(y).volume(Volume::Cuboid(Vec3::new(202.0, 0.25, 1.0))), Vec3::ZERO, y * 0.5),
        (Field::gravity(y).layers(Layers::ALL.without(Layers::DEFAULT)), Vec3::ZERO, Vec3::ZERO),
    ] {
        subject.with_world(|mut world| {
            world.set_gravity(Vec3::ZERO)?;
            world.spawn((field.clone(), Thrust(2.0)))?;
            let body = world.spawn((Transform::at(100.0, 0.0, 0.0), Body::dynamic().mass(2.0).velocity(start)))?;
            let mut rig = Rig::new(world);
            rig.steps(60);
            println!("{field:?}");
            assert_near(rig.world().body(body)?.velocity, expected, 0.02);
            Ok(())
        })?;
    }
    Ok(())
}

fn a_spring_field_has_its_period_and_an_attractor_holds_a_circular_orbit(subject: Subject) -> Result<()> {
    for (field, speed, expected) in [
        (Field::spring(8.0, 0.0), 0.0, TAU / 2.0),
        (Field::attractor(32.0).falloff(Falloff::InverseSquare(1.0)), 4.0, TAU / 2.0),
    ] {
        subject.with_world(|mut world| {
            world.set_gravity(Vec3::ZERO)?;
            world.spawn((Transform::at(5.0, 0.0, 0.0), field.clone()))?;
            let body =
                world.spawn((Transform::at(7.0, 0.0, 0.0), Body::dynamic().mass(2.0).velocity(Vec3::Y * speed)))?;
            let mut rig = Rig::new(world);
            assert_within(period(&mut rig, 720, |world| position(world, body).x - 5.0), expected, 0.01);
            Ok(())
        })?;
    }
    Ok(())
}

fn a_raft_floats_level_as_deep_as_its_density_says_and_sinks_when_the_water_goes(subject: Subject) -> Result<()> {
    subject.with_world(|mut world| {
        let pool = Field::buoyancy(1000.0, 3.0).volume(Volume::Cuboid(Vec3::new(20.0, 10.0, 20.0)));
        let pool = world.spawn((Transform::at(0.0, -5.0, 0.0), pool))?;
        let tilted = Transform::at(0.0, 1.0, 0.0).rotation(Quat::from_rotation_z(0.4));
        let raft = world.spawn((tilted, Body::dynamic(), Collider::cuboid(4.0, 1.0, 4.0).density(300.0)))?;
        let mut rig = Rig::new(world);
        rig.steps(600);
        assert_near(position(rig.world(), raft).with_x(0.0), Vec3::Y * 0.2, 0.005);
        assert!(rig.world().transform(raft)?.rotation.z.abs() < 0.005 && rig.world().body(raft)?.sleeping);
        rig.edit(|world| world.teleport(pool, Transform::at(90.0, 0.0, 0.0)));
        rig.steps(60);
        assert_within(rig.world().body(raft)?.velocity.y, -G, 0.02);
        Ok(())
    })
}

fn turbulence_differs_from_place_to_place_within_its_bound_and_bad_numbers_are_refused(subject: Subject) -> Result<()> {
    subject.with_world(|mut world| {
        world.set_gravity(Vec3::ZERO)?;
        world.spawn(Field::turbulence(2.0, 1.0, 1.0))?;
        let motes: Vec<_> = (0..200)
            .map(|n| world.spawn((Transform::at(n as f32 * 3.3, 0.0, 0.0), Body::dynamic())).unwrap())
            .collect();
        assert_refused(world.spawn(Field::turbulence(1.0, 0.0, 1.0)), ErrorCode::InvalidValue, "out of range");
        assert_refused(
            world.spawn(Field::attractor(1.0).volume(Volume::Sphere(-1.0))),
            ErrorCode::InvalidValue,
            "volume",
        );
        let mut rig = Rig::new(world);
        rig.steps(1);
        let pushes: Vec<_> = motes.iter().map(|&mote| rig.world().body(mote).unwrap().velocity.y / DT).collect();
        let (mean, most) =
            (pushes.iter().sum::<f32>() / 200.0, pushes.iter().fold(0.0, |most: f32, push| most.max(push.abs())));
        assert!(mean.abs() < 0.2 && (1.5..=2.0).contains(&most), "{mean} {most}");
        Ok(())
    })
}
