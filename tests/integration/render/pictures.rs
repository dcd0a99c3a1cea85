//! Pictures from a real adapter, checked against what the lighting model and the geometry predict.

use std::f32::consts::PI;

use fourfold::glam::Affine3A;
use fourfold::prelude::*;
use fourfold::{AlphaMode, Builder, Bundle, Filter, GpuEvent, Result, Screenshot, Stats, Target, Texture};

use crate::support::next;

const RED: Color = Color::linear(0.5, 0.0, 0.0);
const BLUE: Color = Color::linear(0.0, 0.0, 0.5);

/// A black world, seen down -Z by a camera with 16 pixels to a unit and the origin at pixel (32, 32).
pub(crate) fn dark_world() -> World {
    let mut world = World::new();
    let black = Color::BLACK;
    world.set_environment(Environment::default().background(black, black).ambient(black, black)).unwrap();
    world.spawn((Camera::orthographic(4.0), Transform::at(0.0, 0.0, 10.0))).unwrap();
    world.set_paused(true);
    world
}

/// Shows exactly this colour, whatever the light.
fn glowing(color: Color) -> Material {
    Material::new(Color::BLACK).emissive(color)
}

pub(crate) fn tile(side: f32, x: f32, y: f32, z: f32) -> impl Bundle {
    (Mesh::cuboid(side, side, 0.01), Transform::at(x, y, z))
}

pub(crate) fn builder(world: World) -> Builder {
    let backend = std::env::var("FOURFOLD_BACKEND").unwrap_or("gpu".into());
    Runtime::builder(world).backend(backend).target(Target::offscreen()).size(Size::new(64, 64))
}

pub(crate) fn draw(world: World) -> Result<(Screenshot, Stats)> {
    let mut runtime = builder(world).start()?;
    Ok((runtime.screenshot()?, runtime.finish()?.stats))
}

/// The linear colour at a place in the plane z = 0.
pub(crate) fn seen(picture: &Screenshot, x: f32, y: f32) -> Vec3 {
    let [r, g, b, _] =
        picture.pixel((32.0 + x * 16.0) as u32, (32.0 - y * 16.0) as u32).unwrap().map(|byte| f32::from(byte) / 255.0);
    let color = Color::srgb(r, g, b);
    Vec3::new(color.r, color.g, color.b)
}

#[track_caller]
pub(crate) fn assert_sees(picture: &Screenshot, [x, y]: [f32; 2], expected: [f32; 3]) {
    crate::support::assert_near(seen(picture, x, y), expected.into(), 0.012);
}

#[test]
fn a_rough_surface_is_lit_as_gltfs_model_says_in_linear_light() -> Result<()> {
    let mut world = dark_world();
    world.spawn(Light::sun().color(Color::WHITE).intensity(PI).direction(Vec3::NEG_Z).no_shadows())?;
    let paint = Material::new(Color::linear(0.6, 0.3, 0.0)).roughness(1.0);
    world.spawn((tile(1.0, -1.0, 0.0, 0.0), paint.clone()))?;
    world.spawn((tile(1.0, 1.0, 0.0, 0.0), paint.metallic(1.0)))?;
    let (picture, _) = draw(world)?;
    // Head on and fully rough, the lobe reflects a quarter of f0, and the diffuse layer gets what Fresnel leaves.
    assert_sees(&picture, [-1.0, 0.0], [0.96 * 0.6 + 0.01, 0.96 * 0.3 + 0.01, 0.01]);
    assert_sees(&picture, [1.0, 0.0], [0.15, 0.075, 0.0]);
    Ok(())
}

#[test]
fn a_sun_casts_a_shadow_where_geometry_puts_it_and_a_mask_leaves_a_hole_in_it() -> Result<()> {
    for (alpha, reach, shaded) in
        [(1.0, Some(50.0), true), (0.2, Some(50.0), false), (1.0, None, false), (1.0, Some(5.0), false)]
    {
        let mut world = dark_world();
        let mut sun = Light::sun().direction(Vec3::new(1.0, -0.5, -1.0));
        sun.shadows = reach.map(|reach| fourfold::Shadows::new().reach(reach));
        world.spawn(sun)?;
        world.spawn(tile(4.0, 0.0, 0.0, 0.0))?;
        // Out of view, so only its shadow can be seen.
        world.spawn((tile(1.0, -3.0, 1.5, 4.0), Material::new(RED.alpha(alpha)).alpha_mode(AlphaMode::Mask(0.5))))?;
        let (picture, _) = draw(world)?;
        assert_eq!(seen(&picture, 1.0, -0.5) == Vec3::ZERO, shaded);
        for [x, y] in [[0.3, -0.5], [1.7, -0.5], [1.0, 0.2], [1.0, -1.2]] {
            assert!(seen(&picture, x, y).x > 0.3);
        }
    }
    Ok(())
}

#[test]
fn textures_are_upright_colours_are_decoded_and_normal_maps_tilt_the_right_way() -> Result<()> {
    let texture = |texels: [[u8; 4]; 4]| {
        Ok::<_, fourfold::Error>(Texture::from_rgba(Size::new(2, 2), texels.concat())?.filter(Filter::Nearest))
    };
    let mut world = dark_world();
    let colors = texture([[188, 0, 0, 255], [0, 188, 0, 255], [0, 0, 188, 255], [0, 0, 0, 255]])?;
    world.spawn((tile(2.0, 0.0, 0.0, 0.0), glowing(Color::WHITE).emissive_map(colors)))?;
    let (picture, _) = draw(world)?;
    assert_sees(&picture, [-0.5, 0.5], [0.503, 0.0, 0.0]);
    assert_sees(&picture, [0.5, 0.5], [0.0, 0.503, 0.0]);
    assert_sees(&picture, [-0.5, -0.5], [0.0, 0.0, 0.503]);

    // Texels that lean right, left, up and down, under a red light from the right and a green one from above.
    let leaning = texture([[218, 128, 218, 255], [37, 128, 218, 255], [128, 218, 218, 255], [128, 37, 218, 255]])?;
    let mut world = dark_world();
    for (color, direction) in [(Color::linear(1.0, 0.0, 0.0), Vec3::NEG_X), (Color::linear(0.0, 1.0, 0.0), Vec3::NEG_Y)]
    {
        world.spawn(Light::sun().color(color).direction(direction).no_shadows())?;
    }
    world.spawn((tile(2.0, 0.0, 0.0, 0.0), Material::default().normal_map(leaning)))?;
    let (picture, _) = draw(world)?;
    let lit = [[-0.5, 0.5], [0.5, 0.5], [-0.5, -0.5], [0.5, -0.5]]
        .map(|[x, y]| seen(&picture, x, y).cmpgt(Vec3::splat(0.2)).bitmask());
    assert_eq!(lit, [0b01, 0, 0b10, 0]);
    Ok(())
}

#[test]
fn equal_meshes_share_one_draw_whatever_their_colours_and_what_is_out_of_view_is_culled() -> Result<()> {
    let mut world = dark_world();
    for x in -50..=50 {
        world.spawn((tile(0.5, x as f32, 0.0, 0.0), glowing(if x < 0 { RED } else { BLUE })))?;
    }
    world.spawn(tile(0.5, 0.0, 0.0, 20.0))?;
    world.spawn(tile(0.5, 0.0, 0.0, -2000.0))?;
    let (picture, stats) = draw(world)?;
    assert_eq!((stats.draw_calls, stats.instances, stats.triangles), (1, 5, 60));
    assert_sees(&picture, [-1.9, 0.0], [0.5, 0.0, 0.0]);
    assert_sees(&picture, [1.0, 0.0], [0.0, 0.0, 0.5]);
    Ok(())
}

#[test]
fn hidden_nodes_and_other_layers_are_not_drawn_and_fades_blend_from_far_to_near() -> Result<()> {
    let mut world = dark_world();
    let (camera, gizmos) = (world.camera().unwrap(), world.layer("gizmos")?);
    world.modify(camera, |camera: &mut Camera| camera.layers = Layers::ALL.without(gizmos))?;
    world.spawn((tile(0.8, -1.0, 1.0, 0.0), glowing(RED), gizmos))?;
    let group = world.spawn(())?;
    world.spawn((tile(0.8, 1.0, 1.0, 0.0), glowing(RED), Parent(group)))?;
    world.set_visible(group, false)?;
    let near = world.spawn((tile(0.8, 0.0, -1.0, 1.0), glowing(RED)))?;
    world.set_opacity(near, 0.5)?;
    world.spawn((tile(0.8, 0.0, -1.0, 0.0), Material::new(Color::BLACK.alpha(0.5)).emissive(BLUE)))?;
    let (picture, _) = draw(world)?;
    assert_sees(&picture, [-1.0, 1.0], [0.0; 3]);
    assert_sees(&picture, [1.0, 1.0], [0.0; 3]);
    assert_sees(&picture, [0.0, -1.0], [0.25, 0.0, 0.125]);
    Ok(())
}

#[test]
fn back_faces_are_culled_unless_double_sided_and_a_mirror_keeps_the_front() -> Result<()> {
    let mut world = dark_world();
    let triangle = Mesh::builder(vec![Vec3::new(-0.5, -0.4, 0.0), Vec3::new(0.5, -0.4, 0.0), Vec3::Y * 0.6]).build()?;
    let turned = |x| Transform::at(x, 0.0, 0.0).rotation(Quat::from_rotation_y(PI));
    world.spawn((triangle.clone(), glowing(RED), turned(-1.2)))?;
    world.spawn((triangle.clone(), glowing(RED).double_sided(true), turned(0.0)))?;
    world.spawn((triangle, glowing(RED), Transform::at(1.2, 0.0, 0.0).scale(Vec3::new(-1.0, 1.0, 1.0))))?;
    let (picture, _) = draw(world)?;
    assert_eq!([-1.2, 0.0, 1.2].map(|x| seen(&picture, x, 0.0).x > 0.4), [false, true, true]);
    Ok(())
}

#[test]
fn perspective_shrinks_with_distance_and_antialiasing_softens_edges() -> Result<()> {
    for antialias in [false, true] {
        let mut world = dark_world();
        world.modify(world.camera().unwrap(), |camera: &mut Camera| *camera = Camera::perspective().fov(PI / 2.0))?;
        world.spawn((Mesh::sphere(10.0), Transform::at(0.0, 0.0, -10.0), glowing(RED)))?;
        let picture = builder(world).antialias(antialias).start()?.screenshot()?;
        let reds: Vec<u8> = picture.rgba().chunks(4).map(|pixel| pixel[0]).filter(|&red| red > 0).collect();
        // The ball fills 60 degrees of the 90.
        let expected = PI * (32.0 * (PI / 6.0).tan()).powi(2);
        assert!((reds.len() as f32 / expected - 1.0).abs() < 0.06, "{} pixels for {expected}", reds.len());
        assert_eq!(reds.iter().any(|&red| red < 170), antialias);
    }
    Ok(())
}

#[test]
fn a_skinned_mesh_goes_where_its_joints_take_it_and_is_culled_by_where_that_is() -> Result<()> {
    let mut world = dark_world();
    let joints = [world.spawn(())?, world.spawn(())?];
    let corners = vec![Vec3::new(99.5, -0.4, 0.0), Vec3::new(100.5, -0.4, 0.0), Vec3::new(100.0, 0.6, 0.0)];
    let mesh = Mesh::builder(corners).skinning(vec![[0, 1, 0, 0]; 3], vec![[3.0, 1.0, 0.0, 0.0]; 3]).build()?;
    let skin = Skin::new(joints, [Affine3A::from_translation(Vec3::X * -100.0); 2]);
    world.spawn((mesh, skin, glowing(RED), Transform::at(0.0, 500.0, 0.0)))?;
    let mut runtime = builder(world).start()?;
    assert_sees(&runtime.screenshot()?, [0.0, 0.0], [0.5, 0.0, 0.0]);
    runtime.edit(move |world| world.set_transform(joints[1], Transform::at(4.0, 4.0, 0.0)))??;
    let picture = runtime.screenshot()?;
    assert_sees(&picture, [1.0, 1.0], [0.5, 0.0, 0.0]);
    assert_sees(&picture, [0.0, 0.0], [0.0; 3]);
    Ok(())
}

#[test]
fn the_first_screenshot_is_the_last_steps_state_and_the_same_in_every_mode() -> Result<()> {
    let mut pictures = Vec::new();
    for &mode in Mode::ALL {
        let mut world = dark_world();
        world.spawn((tile(0.5, 0.0, 0.0, 0.0), glowing(RED), Motion::moving(Vec3::X * 30.0)))?;
        let mut runtime = builder(world).mode(mode).start()?;
        runtime.step(3)?;
        pictures.push(runtime.screenshot()?);
    }
    assert_sees(&pictures[0], [1.7, 0.0], [0.5, 0.0, 0.0]);
    assert_sees(&pictures[0], [1.2, 0.0], [0.0; 3]);
    assert!(pictures.iter().all(|picture| *picture == pictures[0]));
    Ok(())
}

#[test]
fn gpu_memory_is_freed_with_the_last_node_that_uses_it() -> Result<()> {
    type Edit = Box<dyn FnOnce(&mut World) -> Result<()> + Send>;
    let mut runtime = builder(dark_world()).pacing(Pacing::Lockstep).start()?;
    let mut memory_after = |edit: Edit| {
        runtime.edit(edit)??;
        runtime.step(1)?;
        runtime.screenshot().map(|_| (runtime.stats().texture_memory, runtime.stats().buffer_memory))
    };
    let texture = Texture::from_rgba(Size::new(256, 256), vec![9; 256 * 256 * 4])?;
    // A view's first mesh gives it a depth buffer, which it keeps.
    memory_after(Box::new(|world| world.spawn(Mesh::sphere(1.0)).map(drop)))?;
    let empty = memory_after(Box::new(|world| world.despawn(world.select("Mesh")?[0])))?;
    let full = memory_after(Box::new(|world| {
        world.spawn((Mesh::sphere(1.0), Material::default().color_map(texture))).map(drop)
    }))?;
    assert!(full.0 > empty.0 + 256 * 256 * 4 && full.1 > empty.1);
    assert_eq!(memory_after(Box::new(|world| world.despawn(world.select("Mesh")?[0])))?, empty);
    Ok(())
}

#[test]
fn the_picture_returns_after_the_device_is_lost_and_the_simulation_never_notices() -> Result<()> {
    let scene = || {
        let mut world = dark_world();
        let texture = Texture::from_rgba(Size::new(1, 1), vec![255, 0, 0, 255])?;
        world.spawn((tile(1.0, -1.0, 0.0, 0.0), glowing(Color::WHITE).emissive_map(texture)))?;
        world.spawn((tile(1.0, 1.0, 0.0, 0.0), glowing(BLUE), Body::dynamic()))?;
        Ok::<_, fourfold::Error>(builder(world))
    };
    let mut undisturbed = scene()?.start()?;
    undisturbed.step(12)?;
    let (picture, hash) = (undisturbed.screenshot()?, undisturbed.finish()?.state_hash);
    for &mode in Mode::ALL {
        let (tell, told) = std::sync::mpsc::channel();
        let mut runtime = scene()?
            .mode(mode)
            .on_warning(|_| {})
            .on_gpu_event(move |_, event| _ = tell.send(event.clone()))
            .start()?;
        let capabilities = runtime.main_view()?.capabilities().unwrap();
        for _ in 0..2 {
            runtime.screenshot()?;
            runtime.main_view()?.simulate_device_loss();
            runtime.step(6)?;
            assert!(matches!(next(&mut runtime, &told)?, GpuEvent::Lost(reason) if reason.contains("device was lost")));
            assert_eq!(next(&mut runtime, &told)?, GpuEvent::Restored(capabilities.clone()));
        }
        assert_eq!((runtime.screenshot()?, runtime.finish()?.state_hash), (picture.clone(), hash), "{mode}");
    }
    Ok(())
}

#[cfg(target_os = "linux")]
#[test]
fn a_named_api_is_used_or_fails_at_once_and_two_runtimes_share_nothing() -> Result<()> {
    use fourfold::{ErrorCode, GpuApi};

    let mut runtimes = Vec::new();
    for (api, color) in [(GpuApi::Vulkan, RED), (GpuApi::Gl, BLUE)] {
        let mut world = dark_world();
        world.spawn((tile(1.0, 0.0, 0.0, 0.0), glowing(color)))?;
        runtimes.push((builder(world).gpu_api(api).start()?, api, color));
    }
    while let Some((mut runtime, api, color)) = runtimes.pop() {
        assert!(runtime.main_view()?.capabilities().is_some_and(|found| found.api == Some(api) && !found.fallback));
        assert_sees(&runtime.screenshot()?, [0.0, 0.0], [color.r, color.g, color.b]);
    }
    let refused = builder(dark_world()).gpu_api(GpuApi::Metal).build();
    crate::support::assert_refused(refused, ErrorCode::RendererInitializationFailed, "for Metal");
    Ok(())
}

#[test]
fn flat_meshes_and_lines_show_their_own_colour_in_the_dark() -> Result<()> {
    let mut world = dark_world();
    let ell = [[0.0, 0.0], [1.5, 0.0], [1.5, 0.5], [0.5, 0.5], [0.5, 1.5], [0.0, 1.5]].map(Vec2::from);
    world.spawn((Mesh::polygon(&ell)?, Material::unlit(RED)))?;
    world.spawn((Mesh::circle(0.5), Material::unlit(BLUE), Transform::at(-1.0, 1.0, 0.0)))?;
    let level = -1.0 - 0.5 / 16.0;
    let line = Mesh::polyline(vec![Vec3::new(-1.5, level, 0.0), Vec3::new(1.5, level, 0.0)])?;
    world.spawn((line, Material::unlit(BLUE)))?;
    let mut runtime = builder(world).antialias(false).start()?;
    let picture = runtime.screenshot()?;
    [[1.25, 0.25], [0.25, 1.25]].into_iter().for_each(|at| assert_sees(&picture, at, [0.5, 0.0, 0.0]));
    [[-1.3, 1.0], [0.0, level], [1.4, level]].into_iter().for_each(|at| assert_sees(&picture, at, [0.0, 0.0, 0.5]));
    let empty = [[0.8, 0.8], [-1.45, 1.45], [0.0, level + 0.1], [1.7, level]];
    empty.into_iter().for_each(|at| assert_sees(&picture, at, [0.0; 3]));
    Ok(())
}

#[test]
fn a_deformed_mesh_is_drawn_where_it_now_is_and_takes_no_more_memory() -> Result<()> {
    let (mut world, rest) = (dark_world(), Mesh::rectangle(0.5, 0.5));
    let node = world.spawn((rest.clone(), Material::unlit(RED)))?;
    let (mut runtime, mut memory) = (builder(world).start()?, Vec::new());
    for x in [-1.5, -0.5, 0.5, 1.5] {
        let moved = rest.deformed(rest.positions().map(|point| point + Vec3::X * x))?;
        runtime.edit(move |world| world.modify(node, |mesh: &mut Mesh| *mesh = moved))??;
        runtime.step(1)?;
        let picture = runtime.screenshot()?;
        assert_sees(&picture, [x, 0.0], [0.5, 0.0, 0.0]);
        assert_sees(&picture, [x - 0.45, 0.0], [0.0; 3]);
        memory.push(runtime.stats().buffer_memory);
    }
    assert_eq!(memory[1], memory[3]);
    Ok(())
}

#[test]
fn debug_drawing_outlines_a_collider_over_what_hides_it_in_every_mode_and_goes_again() -> Result<()> {
    for &mode in Mode::ALL {
        let mut world = dark_world();
        world.spawn((Body::dynamic(), Collider::cuboid(2.06, 2.06, 2.0)))?;
        world.spawn((tile(4.0, 0.0, 0.0, 3.0), glowing(BLUE)))?;
        let mut runtime = builder(world).mode(mode).antialias(false).start()?;
        let hash = runtime.query(World::state_hash)?;
        runtime.set_debug_draw(DebugDraw::PHYSICS)?;
        let picture = runtime.screenshot()?;
        let edge = seen(&picture, 1.03, 0.5);
        assert!(edge.y > 0.3 && edge.y > edge.x && edge.y > edge.z, "{edge} in {mode}");
        assert_sees(&picture, [0.6, 0.6], [0.0, 0.0, 0.5]);
        assert_eq!(runtime.query(World::state_hash)?, hash);
        runtime.set_debug_draw(DebugDraw::NONE)?;
        assert_sees(&runtime.screenshot()?, [1.03, 0.5], [0.0, 0.0, 0.5]);
    }
    Ok(())
}
