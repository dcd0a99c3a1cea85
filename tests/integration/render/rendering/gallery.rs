//! Scenes that use many features at once, against small reference pictures, and across APIs, modes, losses and replays.

use std::path::Path;

use fourfold::prelude::*;
use fourfold::shader::{DataBuffer, Expr, ShaderGraph};
use fourfold::ui::{Button, Layout, Panel, Side, Slider};
use fourfold::{AlphaMode, Distortion, Gradient, Impostor, Mask, Occluder, ShaderPaint};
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

/// Trees that become impostors, a wall that hides some, glass, a fence with holes, and a sign that the effects leave alone.
fn grove() -> Result<World> {
    let mut world = World::new();
    let signs = world.layer("signs")?;
    let effects = Effects::default()
        .contact_shadows(0.4)
        .distortion(Distortion::new(0.2).fringe(0.01))
        .layers(Layers::ALL.without(signs));
    world.spawn((
        Camera::perspective().depth_prepass(true),
        Orbit::around(Vec3::Y).distance(8.0).angles(0.2, 0.3),
        effects,
    ))?;
    world.spawn(Light::sun().shadows(Shadows::new().resolution(512)))?;
    let heights = DataBuffer::new(&[0.1, 0.3, 0.2, 0.4])?.at(Expr::position().x().abs() / 3.0);
    let lawn = ShaderGraph::surface().color(Expr::from(Vec3::new(0.5, 1.0, 0.3)) * heights).build()?;
    world.spawn((Mesh::plane(24.0, 24.0), Material::default().graph(lawn)))?;
    let (tree, leaves) = (Mesh::cone(0.6, 2.0), Material::lambert(Color::hex(0x2f7d4f)));
    let levels = LevelsOfDetail::new().impostor(28.0, Impostor::bake(&tree, std::slice::from_ref(&leaves), 16)?);
    for index in 0..24 {
        let at = Transform::at((index % 6) as f32 * 2.0 - 6.0, 1.0, (index / 6) as f32 * -2.5 - 1.0);
        world.spawn((tree.clone(), leaves.clone(), levels.clone(), at))?;
    }
    world.spawn((Mesh::cuboid(3.0, 3.0, 0.3), Occluder::cuboid(3.0, 3.0, 0.3), Transform::at(-3.0, 1.5, 0.5)))?;
    world.spawn((
        Mesh::sphere(0.7),
        Transform::at(0.0, 0.9, 2.0),
        Material::new(BLUE.alpha(0.5)).blended_shadows(true),
    ))?;
    world.spawn((Collider::cuboid(2.0, 0.2, 2.0), Transform::at(0.0, -0.1, 4.0)))?;
    world.spawn((SoftBody::mesh(&Mesh::cuboid(0.5, 0.5, 0.5)), Transform::at(0.3, 0.6, 3.6), Material::new(GREEN)))?;
    let bars = ShaderGraph::surface().alpha((Expr::uv().x() * 5.0 + Expr::uv().y()).fract()).build()?;
    let fence = Material::new(RED).graph(bars).alpha_mode(AlphaMode::Mask(0.5)).alpha_to_coverage(true);
    let mirrored = Transform::at(1.2, 0.0, 0.0).scale(Vec3::new(-1.0, 1.0, 1.0));
    world.spawn((card(1.2, [1.8, 0.6, 1.5], fence), Instances::new([Transform::IDENTITY, mirrored])?))?;
    let bumps = Texture::from_rgba(Size::new(2, 2), [[218, 128, 218, 255], [37, 128, 218, 255]].concat().repeat(2))?;
    world.spawn((Sprite::new(quarters()).normal_map(bumps).size(1.0, 1.0), Transform::at(-1.8, 0.5, 2.5)))?;
    world.spawn((
        Shape2d::filled(fourfold::Path::star(5, 0.7, 0.3)?, rings()?),
        Transform::at(2.0, 2.5, 1.0),
        signs,
    ))?;
    Ok(world)
}

fn rings() -> Result<ShaderPaint> {
    let wave = ((Expr::uv() - 0.5).length() * 30.0 - Expr::time()).sin();
    Ok(ShaderPaint::new(ShaderGraph::paint(wave.less_than(0.0).select(Vec3::new(1.0, 0.6, 0.0), Vec3::X).extend(1.0))?))
}

/// Shapes, text, a mask and widgets that constraints place.
fn poster() -> Result<World> {
    let mut world = World::new();
    world.spawn(Camera::fit(192.0, 128.0))?;
    let dusk = Gradient::radial(Vec2::ZERO, 40.0, [(0.0, Color::hex(0xffc145)), (1.0, Color::hex(0x6b2a8a))]);
    let disc = Shape2d::filled(fourfold::Path::circle(40.0)?, dusk).stroke(3.0, Color::WHITE);
    let disc =
        Parent(world.spawn((disc, Transform::at(-50.0, 10.0, 0.0), Mask::path(fourfold::Path::circle(43.0)?)))?);
    world.spawn((
        disc,
        Shape2d::filled(fourfold::Path::star(5, 30.0, 12.0)?, rings()?),
        Transform::at(25.0, 0.0, 0.0),
        Motion::turning(Vec3::Z),
    ))?;
    world.spawn((Text::new("Fourfold", 20.0), Transform::at(-50.0, -48.0, 0.0)))?;
    let corner = Layout::column()
        .constrain(Side::End.equals(Side::End.of_parent().plus(-4.0)))
        .constrain(Side::CenterY.equals(Side::CenterY.of_parent()));
    let panel =
        Parent(world.spawn((Panel::new(), corner.constrain(Side::Width.equals(Side::Width.of_parent().times(0.48)))))?);
    world.spawn((panel, Button::new("Go")))?;
    world.spawn((panel, Slider::new("", 0.0..=1.0).value(0.6)))?;
    Ok(world)
}

type Build = fn() -> Result<World>;

const SCENES: [(&str, Build); 4] = [
    ("still_life.png", || still_life(false)),
    ("still_life_effects.png", || still_life(true)),
    ("grove.png", grove),
    ("poster.png", poster),
];

fn staged(world: World) -> Builder {
    Runtime::builder(world).target(Target::offscreen()).size(Size::new(192, 128)).pacing(Pacing::Unpaced).step_limit(45)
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
    for (name, build) in SCENES {
        let path = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/references").join(name);
        for api in [GpuApi::Vulkan, GpuApi::Gl] {
            let (mut runtime, picture) =
                last_picture(staged(build()?).pacing(Pacing::Lockstep).step_limit(30).gpu_api(api))?;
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
fn each_scene_is_the_same_in_every_mode_in_a_replay_and_from_a_stored_snapshot() -> Result<()> {
    [SCENES[0].1, grove, poster].into_iter().try_for_each(is_the_same_everywhere)
}

#[test]
fn a_scene_file_of_each_scene_opens_to_the_same_picture() -> Result<()> {
    let folder = tempfile::tempdir().unwrap();
    for build in [grove, poster] {
        let (path, mut opened) = (folder.path().join("scene.four.json"), World::new());
        build()?.to_scene()?.save(&path)?;
        assert!(opened.open_scene(&Scene::load(&path)?)?.is_empty());
        assert!(last_picture(staged(opened))?.1 == last_picture(staged(build()?))?.1);
    }
    Ok(())
}

fn is_the_same_everywhere(build: Build) -> Result<()> {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("still life");
    let (mut runtime, expected) = last_picture(staged(build()?).record(&path))?;
    let (hash, bytes) = runtime.query(|world| (world.state_hash(), world.snapshot().and_then(|it| it.to_bytes())))?;
    runtime.finish()?;
    for &mode in Mode::ALL {
        let (mut runtime, picture) = last_picture(staged(build()?).mode(mode).replay(Recording::load(&path)?))?;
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
