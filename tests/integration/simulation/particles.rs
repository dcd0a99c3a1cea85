//! Particles on the CPU against closed forms, and those on the GPU against those on the CPU.

use std::f32::consts::PI;

use fourfold::glam::Vec4;
use fourfold::prelude::*;
use fourfold::shader::{Attribute, ShaderGraph};
use fourfold::{EmitterShape, ErrorCode, Falloff, Particle, ParticleCollisions, ParticleTrail, Result, Spray, Volume};

use crate::render::page_2d::share_unlike;
use crate::render::pictures::{assert_sees, seen};
use crate::render::rendering::{BLUE, RED, Studio, assert_grey, reds};
use crate::rig::Rig;
use crate::support::*;

/// Particles that stay as they are born, for ten seconds.
fn still(count: u32) -> Emitter {
    Emitter::new(0.0).burst(count).speed(0.0..0.0).gravity_scale(0.0).lifetime(10.0..10.0).color_over_life([])
}

fn thrown(velocity: Vec3) -> Emitter {
    still(1).spray(Spray::Cone { direction: velocity, angle: 0.0 }).speed(velocity.length()..velocity.length())
}

fn after(steps: usize, build: impl FnOnce(&mut World) -> Result<NodeId>) -> Vec<Particle> {
    let mut rig = Rig::new(World::new());
    let emitter = rig.edit(build);
    rig.steps(steps);
    rig.world().particles(emitter).unwrap().to_vec()
}

fn mean(particles: &[Particle], measure: impl Fn(&Particle) -> f32) -> f32 {
    particles.iter().map(measure).sum::<f32>() / particles.len() as f32
}

#[test]
fn the_count_follows_the_rate_the_lifetime_and_the_capacity() {
    let count = |steps, emitter: Emitter| after(steps, |world| world.spawn(emitter)).len();
    assert_eq!(count(60, Emitter::new(7.0).lifetime(5.0..5.0)), 7);
    assert_eq!(count(200, Emitter::new(600.0).lifetime(0.5..0.5)), 300);
    assert_eq!([1, 590, 610].map(|steps| count(steps, still(50))), [50, 50, 0]);
    let full = after(60, |world| world.spawn(Emitter::new(600.0).capacity(100).burst(u32::MAX)));
    assert!(full.len() == 100 && full.iter().all(|particle| particle.age < 0.17));
}

#[test]
fn births_are_spread_evenly_over_each_shape_spray_and_range() {
    let born = |emitter: Emitter| after(1, |world| world.spawn(emitter.burst(10_000)));
    // The mean squares of distance from the middle.
    for (shape, expected) in [
        (EmitterShape::Cuboid(Vec3::new(6.0, 0.0, 0.0)), 3.0),
        (EmitterShape::Ball(2.0), 2.4),
        (EmitterShape::Sphere(2.0), 4.0),
        (EmitterShape::Disc(2.0), 2.0),
        (EmitterShape::Ring(2.0), 4.0),
    ] {
        let all = born(still(0).shape(shape).spray(Spray::Outwards).speed(1.0..1.0));
        assert!((mean(&all, |it| it.position.length_squared()) / expected - 1.0).abs() < 0.03, "{shape:?}");
        assert!(
            mean(&all, |it| it.position.x).abs() < 0.05
                && all.iter().all(|it| it.velocity.dot(it.position.normalize()) > 0.999)
        );
    }
    let cone = born(
        still(0)
            .spray(Spray::Cone { direction: Vec3::Z * 3.0, angle: PI / 3.0 })
            .speed(1.0..3.0)
            .data(Vec4::ZERO..Vec4::ONE),
    );
    assert!(
        (mean(&cone, |it| it.velocity.normalize().z) - 0.75).abs() < 0.01
            && (mean(&cone, |it| it.velocity.length()) - 2.0).abs() < 0.02
    );
    assert!((mean(&cone, |it| it.data.x * it.data.w) - 0.25).abs() < 0.01);
    let fan = born(still(0).spray(Spray::Fan { direction: Vec3::X, angle: PI / 2.0 }).speed(1.0..1.0));
    assert!(fan.iter().all(|it| it.velocity.z == 0.0) && (mean(&fan, |it| it.velocity.x) - 2.0 / PI).abs() < 0.01);
}

#[test]
fn a_moving_emitter_leaves_an_even_line_and_a_burst_comes_where_it_now_is() {
    let mut rig = Rig::new(World::new());
    let mut emitter = still(0);
    emitter.rate = 600.0;
    let node = rig.edit(|world| world.spawn((emitter, Motion::moving(Vec3::X * 6.0))));
    rig.steps(30);
    let line = &rig.world().particles(node).unwrap()[10..];
    assert!(line.windows(2).all(|pair| (pair[1].position.x - pair[0].position.x - 0.01).abs() < 1e-4));
    let cannon = rig.edit(|world| world.spawn(still(0)));
    rig.steps(2);
    rig.edit(|world| {
        world
            .teleport(cannon, Transform::at(50.0, 0.0, 0.0))
            .and_then(|()| world.modify(cannon, |it: &mut Emitter| it.burst = 3))
    });
    rig.steps(2);
    assert_eq!(rig.world().particles(cannon).unwrap().iter().map(|it| it.position.x).collect::<Vec<_>>(), [50.0; 3]);
}

#[test]
fn gravity_and_the_fields_of_physics_move_them() {
    let flown = |emitter: Emitter, field: Option<Field>| {
        after(61, |world| world.spawn(field).and_then(|_| world.spawn(emitter)))[0]
    };
    assert_near(flown(thrown(Vec3::X).gravity_scale(1.0), None).position, Vec3::new(1.0, -9.81 / 2.0, 0.0), 0.1);
    assert_near(
        flown(thrown(Vec3::X * 2.0).mass(2.0), Some(Field::drag(2.0, 0.0))).velocity,
        Vec3::X * 2.0 / 1f32.exp(),
        0.01,
    );
    assert_near(flown(thrown(Vec3::X), Some(Field::magnetic(Vec3::Z * PI))).position, Vec3::NEG_Y * 2.0 / PI, 0.02);
    assert_near(flown(thrown(Vec3::X * 5.0), Some(Field::attractor(4.0))).velocity, Vec3::X, 0.1);
    let bounded = Field::gravity(Vec3::Y * 6.0).volume(Volume::Sphere(0.5));
    assert!(flown(thrown(Vec3::X * 60.0), Some(bounded)).velocity.y < 0.11);
    assert_eq!(flown(still(1), Some(Field::gravity(Vec3::Y).layers(Layers::NONE))).position, Vec3::ZERO);
}

#[test]
fn they_bounce_slide_to_rest_or_die_at_a_collider_however_thin_in_3d_and_2d() {
    for physics in [PhysicsWorld::new_3d(), PhysicsWorld::new_2d()] {
        let dropped = |steps, emitter: Emitter| {
            after(steps, |world| {
                world.set_physics(physics)?;
                world.spawn(Collider::cuboid(100.0, 0.001, 100.0))?;
                world.spawn((emitter, Transform::at(0.0, 0.1, 0.0)))
            })
        };
        let elastic = ParticleCollisions::bounce(0.5).friction(0.0);
        assert_near(
            dropped(9, thrown(Vec3::new(3.0, -90.0, 0.0)).collisions(elastic))[0].velocity,
            Vec3::new(3.0, 45.0, 0.0),
            1e-3,
        );
        assert!(
            dropped(9, thrown(Vec3::NEG_Y).collisions(ParticleCollisions::kill()).trail(ParticleTrail::new(1.0)))
                .is_empty()
        );
        assert!(dropped(30, thrown(Vec3::NEG_Y).collisions(elastic.mask(Layers::NONE)))[0].position.y < 0.0);
        // A slide from a speed v ends after v² / 2µg.
        let slid = dropped(
            180,
            thrown(Vec3::X * 5.0).gravity_scale(1.0).collisions(ParticleCollisions::bounce(0.0).friction(0.5)),
        )[0];
        assert_near(slid.position, Vec3::X * 25.0 / 9.81, 0.1);
    }
}

#[test]
fn a_restore_goes_on_to_the_same_particles_and_edits_to_them_are_state() -> Result<()> {
    let (mut rig, node) = Rig::with(Emitter::new(500.0).trail(ParticleTrail::new(0.3)));
    rig.edit(|world| world.spawn(Field::turbulence(5.0, 1.0, 2.0)));
    rig.steps(40);
    let saved = rig.world().load_snapshot(&rig.world().snapshot()?.to_bytes()?)?;
    rig.steps(40);
    let (hash, particles) = (rig.world().state_hash(), rig.world().particles(node)?.to_vec());
    rig.edit(|world| world.restore(&saved));
    rig.steps(40);
    assert!(rig.world().state_hash() == hash && rig.world().particles(node)? == particles);
    rig.edit(|world| world.particles_mut(node).map(|all| all.iter_mut().for_each(|it| it.position.x = f32::NAN)));
    assert_ne!(rig.world().state_hash(), hash);
    rig.steps(1);
    assert!(rig.world().particles(node)?.len() < 10);
    rig.edit(|world| world.remove::<Emitter>(node).map(drop));
    assert_refused(rig.world().particles(node), ErrorCode::NotFound, "Emitter");
    Ok(())
}

#[test]
fn a_faulty_emitter_is_refused_with_its_cause() {
    let mut world = World::new();
    for (emitter, words) in [
        (Emitter::new(f32::NAN), "rate"),
        (still(1).lifetime(0.0..1.0), "lifetime"),
        (still(1).speed(2.0..1.0), "backwards"),
        (still(1).capacity(0), "capacity"),
        (still(1).capacity(600_000).trail(ParticleTrail::new(1.0)), "to 500000"),
        (still(1).spray(Spray::Cone { direction: Vec3::ZERO, angle: 0.0 }), "direction"),
        (still(1).size_over_life([(0.5, 1.0), (0.2, 1.0)]), "must rise"),
        (still(1).size_over_life([(0.5, 1.0); 9]), "limit of 8"),
    ] {
        assert_refused(world.spawn(emitter), ErrorCode::InvalidValue, words);
    }
    let remote = world.spawn(still(1).on_gpu(true)).unwrap();
    assert_refused(world.particles(remote), ErrorCode::InvalidValue, "on the GPU");
}

#[test]
fn they_are_drawn_by_their_curves_channels_mesh_and_trail() -> Result<()> {
    let mut studio = Studio::new()?;
    let graph = ShaderGraph::surface().color(Attribute::<Vec3>::FIRST.expr()).build()?;
    studio.shoot(|world| {
        let curved = still(1)
            .lifetime(2.0..2.0)
            .size(0.5..0.5)
            .color_over_life([(0.0, RED), (1.0, BLUE)])
            .size_over_life([(0.0, 0.0), (0.25, 4.0), (0.75, 0.0)]);
        world.spawn((
            curved,
            Mesh::cuboid(1.0, 1.0, 1.0),
            Material::unlit(Color::WHITE),
            Transform::at(-1.0, 1.0, 0.0),
        ))?;
        let data = Vec4::new(0.2, 0.4, 0.6, 0.0);
        world.spawn((
            still(1).size(1.5..1.5).data(data..data),
            Material::unlit(Color::WHITE).graph(graph),
            Transform::at(1.0, 1.0, 0.0),
        ))?;
        world
            .spawn((
                thrown(Vec3::X * 3.0).size(0.8..0.8).trail(ParticleTrail::new(0.8)),
                Transform::at(-1.5, -1.0, 0.0),
            ))
            .map(drop)
    })?;
    studio.runtime.step(61)?;
    let picture = studio.runtime.screenshot()?;
    assert_sees(&picture, [-1.45, 1.0], [0.5, 0.0, 0.5]);
    assert_grey(&picture, [-1.55, 1.0], 0.0);
    assert_sees(&picture, [1.0, 1.0], [0.2, 0.4, 0.6]);
    assert_grey(&picture, [1.6, 1.6], 0.0);
    for x in [-1.2, -0.5, 0.3, 1.0] {
        assert!(
            (seen(&picture, x, -1.0).x - (1.0 - (1.5 - x) / 2.4).max(0.0)).abs() < 0.04,
            "{x}: {}",
            seen(&picture, x, -1.0)
        );
    }
    Ok(())
}

#[test]
fn the_gpu_moves_them_as_the_cpu_does() -> Result<()> {
    let mut studio = Studio::new()?;
    let (start, turned) =
        (studio.runtime.query(World::snapshot)??, Transform::at(0.3, 0.2, 0.0).rotation(Quat::from_rotation_z(0.5)));
    let base = Emitter::new(150.0)
        .size(0.15..0.25)
        .speed(0.5..1.5)
        .gravity_scale(0.1)
        .color(RED..Color::WHITE)
        .spin(-2.0..2.0);
    let (fan, every_way) =
        (Spray::Fan { direction: Vec3::X, angle: 2.0 }, Spray::Cone { direction: Vec3::ONE, angle: PI });
    let bouncing = base.clone().gravity_scale(0.8).spray(fan);
    let cases = [
        (
            base.clone().shape(EmitterShape::Ball(0.5)).spray(Spray::Outwards),
            vec![Field::vortex(Vec3::Z, 3.0), Field::drag(0.5, 0.5)],
        ),
        (
            base.clone().shape(EmitterShape::Disc(1.0)).capacity(40),
            vec![Field::turbulence(9.0, 0.7, 2.0), Field::spring(3.0, 0.5)],
        ),
        (
            base.clone().shape(EmitterShape::Cuboid(Vec3::ONE)).spray(every_way),
            vec![Field::magnetic(Vec3::Z * 4.0), Field::attractor(3.0).falloff(Falloff::InverseSquare(0.5))],
        ),
        (
            base.shape(EmitterShape::Ring(0.5)).inherit_velocity(1.0).burst(30),
            vec![Field::gravity(Vec3::X * 9.0).volume(Volume::Cuboid(Vec3::ONE)).falloff(Falloff::Linear(2.0))],
        ),
        (bouncing.clone().collisions(ParticleCollisions::bounce(0.6)).trail(ParticleTrail::new(0.3)), vec![]),
        (bouncing.collisions(ParticleCollisions::kill()), vec![]),
    ];
    for (index, (emitter, fields)) in cases.into_iter().enumerate() {
        let mut pictures = Vec::new();
        for on_gpu in [false, true] {
            let (start, emitter, fields) = (start.clone(), emitter.clone().on_gpu(on_gpu), fields.clone());
            studio.change(move |world| {
                world.restore(&start)?;
                world.spawn((
                    Collider::cuboid(9.0, 0.2, 9.0),
                    Transform::at(0.0, -1.4, 0.0).rotation(Quat::from_rotation_z(0.2)),
                ))?;
                world.spawn((Collider::sphere(0.5), Transform::at(0.5, -0.8, 0.0)))?;
                fields.into_iter().try_for_each(|field| world.spawn((field, turned)).map(drop))?;
                world.spawn((emitter, Motion::moving(Vec3::NEG_X * 0.5))).map(drop)
            })?;
            studio.runtime.step(80)?;
            pictures.push(studio.runtime.screenshot()?);
        }
        assert!(reds(&pictures[0]).filter(|red| *red > 0.2).count() > 80, "case {index}");
        let unlike = share_unlike(pictures[0].rgba(), pictures[1].rgba(), 16);
        assert!(unlike < 0.003, "case {index}: {unlike}");
    }
    Ok(())
}

#[test]
fn a_stream_that_is_born_just_above_a_floor_never_gets_under_it() {
    let stream = Emitter::new(600.0).spray(Spray::Cone { direction: Vec3::NEG_Y, angle: 0.2 }).speed(9.0..9.0);
    let all = after(20, |world| {
        world.spawn(Collider::cuboid(100.0, 0.001, 100.0))?;
        world.spawn((stream.collisions(ParticleCollisions::bounce(0.5)), Transform::at(0.0, 0.02, 0.0)))
    });
    assert!(all.len() == 200 && all.iter().all(|particle| particle.position.y > 0.0));
}

#[test]
fn a_teleport_of_an_emitters_parent_neither_smears_nor_launches_them() {
    let (mut rig, carrier) = Rig::with(Transform::IDENTITY);
    let mut emitter = still(0).inherit_velocity(1.0);
    emitter.rate = 600.0;
    let node = rig.edit(|world| world.spawn((Parent(carrier), emitter)));
    rig.steps(2);
    rig.edit(|world| world.teleport(carrier, Transform::at(100.0, 0.0, 0.0)));
    rig.steps(2);
    let places: Vec<_> = rig.world().particles(node).unwrap().iter().map(|particle| particle.position.x).collect();
    assert_eq!(places, [[0.0; 20], [100.0; 20]].concat());
}

#[test]
fn on_the_gpu_neither_the_dead_nor_those_of_an_abandoned_course_come_back() -> Result<()> {
    let mut studio = Studio::new()?;
    let emitter = still(1).lifetime(0.5..0.5).size(1.0..1.0).on_gpu(true);
    let node = studio.runtime.edit(|world| world.spawn(emitter))??;
    let fire_at = move |world: &mut World, x: f32| {
        world.teleport(node, Transform::at(x, 0.0, 0.0))?;
        world.modify(node, |emitter: &mut Emitter| emitter.burst = 1)
    };
    let shown = |studio: &mut Studio, steps| {
        studio.runtime.step(steps)?;
        studio.runtime.screenshot().map(|picture| [-1.0, 0.0, 1.0].map(|x| seen(&picture, x, 0.0).x > 0.5))
    };
    assert_eq!(shown(&mut studio, 10)?, [false, true, false]);
    assert_eq!(shown(&mut studio, 50)?, [false; 3]);
    let saved = studio.runtime.query(World::snapshot)??;
    studio.runtime.edit(move |world| fire_at(world, 1.0))??;
    assert_eq!(shown(&mut studio, 2)?, [false, false, true]);
    studio.runtime.edit(move |world| world.restore(&saved).and_then(|()| fire_at(world, -1.0)))??;
    assert_eq!(shown(&mut studio, 4)?, [true, false, false]);
    Ok(())
}
