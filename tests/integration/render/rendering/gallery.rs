//! Scenes that use many features at once, against small reference pictures, and across APIs, modes, losses and replays.

use std::path::Path;

use fourfold::prelude::*;
use fourfold::shader::{Expr, ShaderGraph};
use fourfold::{
    AmbientOcclusion, BlendMode, Bloom, Builder, DepthOfField, Effects, ErrorCode, GpuApi, Grading, Highlight,
    Instances, LevelsOfDetail, ParticleCollisions, ParticleTrail, Recording, Result, Section, Shadows, Target, Texture,
    TextureStack,
};

use super::*;
use crate::render::page_2d::{quarters, share_unlike};
use crate::support::until;

fn still_life(with_effects: bool) -> Result<World> {
    let mut world = World::new();
    let lens = DepthOfField::at(8.0).blur(0.03);
    let effects =
        Effects::default().bloom(Bloom::default()).ambient_occlusion(AmbientOcclusion::default()).depth_of_field(lens);
    let effects =
        effects.grading(Grading::default().vignette(0.4)).motion_blur(0.05).weighted_transparency(true).fxaa(true);
    let orbit = Orbit::around(Vec3::Y * 0.5).distance(8.0).angles(0.3, 0.5);
    world.spawn((Camera::perspective(), orbit, with_effects.then_some(effects)))?;
    let shadows = Shadows::new().resolution(512);
    world.spawn(Light::sun().intensity(1.2).shadows(shadows))?;
    world.spawn((Light::point(9.0).color(Color::hex(0xff8040)).shadows(shadows), Transform::at(0.0, 1.8, 1.5)))?;
    world.spawn((
        Light::rectangle(6.0, 2.0, 1.0).color(Color::hex(0x4080ff)).direction(Vec3::Z),
        Transform::at(-2.0, 0.7, -2.0),
    ))?;
    world.spawn((Mesh::cuboid(8.0, 0.1, 6.0), Collider::cuboid(8.0, 0.1, 6.0), Material::default().roughness(0.3)))?;

    let (at, ball) = (|x, z| Transform::at(x, 0.75, z), Mesh::sphere(0.7));
    let levels = LevelsOfDetail::new().below(4.0, Mesh::cuboid(1.0, 1.0, 1.0));
    world.spawn((
        at(-2.4, 0.0),
        ball.clone(),
        Material::new(Color::hex(0xffd37a)).metallic(1.0).roughness(0.2),
        levels,
    ))?;
    world.spawn((
        at(-0.8, 0.0),
        ball.clone(),
        Material::default().color_map(quarters()),
        Motion::turning(Vec3::Y),
        Highlight::new(Color::WHITE),
    ))?;
    world.spawn((at(0.8, 0.0), ball.clone(), Material::new(GREEN), Section::plane(Vec3::ZERO, Vec3::ONE)))?;
    let swirl =
        Expr::sample_stack(&TextureStack::volume([quarters(), quarters()])?, Expr::position() + Expr::time()).xyz();
    world.spawn((
        at(2.4, 0.0),
        ball.clone(),
        Material::new(Color::BLACK).graph(ShaderGraph::surface().emissive(swirl * 3.0).build()?),
    ))?;
    world.spawn((at(-1.5, 1.6), ball, Material::new(BLUE.alpha(0.4)).roughness(0.1)))?;
    let posts = Instances::new((0..8).map(|post| Transform::at(post as f32 - 3.5, 0.5, -2.6)))?;
    world.spawn((Mesh::cylinder(0.15, 1.0), Material::lambert(RED), posts))?;
    for (x, on_gpu) in [(1.0, false), (2.5, true)] {
        let emitter = Emitter::new(40.0)
            .speed(1.5..2.5)
            .trail(ParticleTrail::new(0.1))
            .collisions(ParticleCollisions::bounce(0.5));
        world.spawn((
            at(x, 2.0),
            emitter.capacity(64).on_gpu(on_gpu),
            Material::unlit(Color::hex(0xffc060)).blend_mode(BlendMode::Add),
        ))?;
    }
    Ok(world)
}

fn staged(with_effects: bool) -> Result<Builder> {
    let builder = Runtime::builder(still_life(with_effects)?).target(Target::offscreen()).size(Size::new(192, 128));
    Ok(builder.pacing(Pacing::Unpaced).step_limit(45))
}

fn last_picture(builder: Builder) -> Result<(Runtime, Screenshot)> {
    let mut runtime = builder.start()?;
    runtime.wait()?;
    let picture = runtime.screenshot()?;
    Ok((runtime, picture))
}

pub(super) fn after_a_loss(runtime: &mut Runtime) -> Result<Screenshot> {
    runtime.main_view()?.simulate_device_loss();
    loop {
        match runtime.screenshot() {
            Err(error) if error.code() == ErrorCode::DeviceLost => {
                runtime.wait_until(std::time::Instant::now()).map(drop)?
            }
            outcome => return outcome,
        }
    }
}

/// Set `FOURFOLD_BLESS` to write the references afresh.
#[test]
fn vulkan_and_gl_both_give_the_reference_pictures_and_again_after_a_lost_device() -> Result<()> {
    for (name, with_effects) in [("still_life.png", false), ("still_life_effects.png", true)] {
        let path = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/references").join(name);
        for api in [GpuApi::Vulkan, GpuApi::Gl] {
            let (mut runtime, picture) =
                last_picture(staged(with_effects)?.pacing(Pacing::Lockstep).step_limit(30).gpu_api(api))?;
            if api == GpuApi::Vulkan && std::env::var_os("FOURFOLD_BLESS").is_some() {
                picture.save_png(&path)?;
            }
            let reference = Texture::load(&path)?;
            let [slightly, plainly] = [8, 48].map(|slack| share_unlike(picture.rgba(), reference.rgba(), slack));
            assert!(slightly < 0.03 && plainly < 0.003, "{name} on {api}: {slightly} and {plainly}");
            assert!(after_a_loss(&mut runtime)? == picture, "{name} on {api}");
        }
    }
    Ok(())
}

#[test]
fn the_scene_is_the_same_in_every_mode_in_a_replay_and_from_a_stored_snapshot() -> Result<()> {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("still life");
    let (mut runtime, expected) = last_picture(staged(false)?.record(&path))?;
    let (hash, bytes) = runtime.query(|world| (world.state_hash(), world.snapshot().and_then(|it| it.to_bytes())))?;
    runtime.finish()?;
    for &mode in Mode::ALL {
        let (mut runtime, picture) = last_picture(staged(false)?.mode(mode).replay(Recording::load(&path)?))?;
        assert!(picture == expected && runtime.query(World::state_hash)? == hash, "{mode}");
    }
    let mut world = World::new();
    world.restore(&world.load_snapshot(&bytes?)?)?;
    world.set_paused(true);
    let mut runtime = Runtime::builder(world).target(Target::offscreen()).size(expected.size()).start()?;
    until(&mut runtime, |runtime| (runtime.stats().frames > 0).then_some(()))?;
    assert!(runtime.screenshot()? == expected);
    Ok(())
}
