//! Custom fields, liquids and many colliders, on particles of the CPU and of the GPU.

use fourfold::glam::Vec4;
use fourfold::prelude::*;
use fourfold::{CustomField, FieldSample, ParticleCollisions, Result, Stepper};

use crate::render::rendering::{RED, Studio, reds};

#[derive(Clone, serde::Serialize, serde::Deserialize)]
struct Fan(f32);

impl Component for Fan {
    const NAME: &str = "Fan";
}

impl CustomField for Fan {
    const WGSL: Option<&str> = Some("return vec3f(parameters.x * mass, 0.0, 0.0);");

    fn parameters(&self) -> Vec4 {
        Vec4::X * self.0
    }

    fn force(&self, probe: &FieldSample) -> Vec3 {
        Vec3::X * self.0 * probe.mass
    }
}

fn one_particle() -> Emitter {
    let mut emitter = Emitter::new(0.0).speed(0.0..0.0).lifetime(99.0..99.0).size(0.25..0.25).capacity(4);
    emitter.burst = 1;
    emitter
}

#[test]
fn a_particle_ends_where_a_closed_form_says_on_the_cpu_and_on_the_gpu() -> Result<()> {
    type Build = fn(&mut World) -> Result<()>;
    let fan: Build = |world| world.spawn((Field::custom::<Fan>(), Fan(0.5))).map(drop);
    let liquid: Build = |world| world.spawn((Field::buoyancy(1000.0, 8.0), Transform::at(0.0, 1.0, 0.0))).map(drop);
    // By x = v t - ln(1 + k v t) / k, with k = 1.225 * 0.47 * pi / 8 * 0.25 * 0.25 / 0.01.
    let air: Build = |world| world.spawn(Field::air(Vec3::X)).map(drop);
    // The one that it lands on is farther from it than 1,000 others.
    let crowd: Build = |world| {
        for index in 0..1000 {
            let at = Quat::from_rotation_y(index as f32) * Vec3::new(0.6, index as f32 / 2000.0 - 0.25, 0.0);
            world.spawn((Collider::sphere(0.05), Transform::from(at)))?;
        }
        world.spawn((Collider::cuboid(1.0, 0.2, 1.0), Transform::at(0.0, -1.6, 0.0))).map(drop)
    };
    let mut studio = Studio::new()?;
    for (build, emitter, expected) in [
        (fan, one_particle().gravity_scale(0.0).mass(3.0), Vec2::new(1.0, 0.0)),
        (air, one_particle().gravity_scale(0.0).mass(0.01), Vec2::new(1.05, 0.0)),
        (liquid, one_particle().density(500.0), Vec2::new(0.0, 1.0)),
        (crowd, one_particle().collisions(ParticleCollisions::bounce(0.0)), Vec2::new(0.0, -1.5)),
    ] {
        for on_gpu in [false, true] {
            let looks = (emitter.clone().on_gpu(on_gpu), Material::unlit(RED));
            studio.shoot(move |world| build(world).and_then(|()| world.spawn(looks).map(drop)))?;
            studio.runtime.step(120)?;
            let picture = studio.runtime.screenshot()?;
            let places =
                (0..64 * 64).map(|pixel| Vec2::new((pixel % 64) as f32 - 31.5, 31.5 - (pixel / 64) as f32) / 16.0);
            let found =
                places.zip(reds(&picture)).map(|(at, red)| at * red).sum::<Vec2>() / reds(&picture).sum::<f32>();
            assert!(found.distance(expected) < 0.08, "{found} is not {expected}, with on_gpu({on_gpu})");
        }
    }
    Ok(())
}

#[test]
fn a_shape_that_the_gpu_does_not_know_is_warned_of() -> Result<()> {
    let mut world = World::new();
    world.spawn((Name::new("post"), Collider::capsule(0.2, 1.0)))?;
    world.spawn(one_particle().on_gpu(true).collisions(ParticleCollisions::bounce(0.5)))?;
    let told = Stepper::new(world).take_warnings();
    assert!(
        matches!(&*told, [only] if only.message.contains("boxes and spheres") && only.message.contains("post")),
        "{told:?}"
    );
    Ok(())
}
