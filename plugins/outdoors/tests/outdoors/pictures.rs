//! What is drawn, on a real adapter.

use fourfold::gpu::{RenderGraph, RenderPass};
use fourfold::{Builder, GpuApi, Screenshot, Target};
use fourfold_outdoors::{Conditions, Outdoors, Water, Weather};

use super::land::patched_region;
use super::*;

const SIDE: u32 = 128;
/// It writes the millimetres of each pixel's distance, seven bits to a channel, as the light that has those bytes.
const DISTANCES: &str = "fn pixel(uv: vec2f) -> vec4f {
    let millimetres = u32(min(scene_distance(uv), 2097.0) * 1000.0 + 0.5);
    let bytes = vec3f((vec3u(millimetres) >> vec3u(0u, 7u, 14u) & vec3u(127u)) * 2u) / 255.0;
    return vec4f(select(pow((bytes + 0.055) / 1.055, vec3f(2.4)), bytes / 12.92, bytes <= vec3f(0.04045)), 1.0);
}";

fn builder(mut world: World) -> Builder {
    world.set_paused(true);
    Runtime::builder(world).backend("gpu").target(Target::offscreen()).size(Size::new(SIDE, SIDE))
}

/// A camera that sees the distance to each pixel.
struct DepthCamera {
    runtime: Runtime,
    node: NodeId,
}

impl DepthCamera {
    const FOV: f32 = 1.0;

    fn new(mut world: World) -> Result<Self> {
        let (node, mut graph) =
            (world.spawn(Camera::perspective().fov(Self::FOV).clip(0.5, 20_000.0))?, RenderGraph::new());
        graph.add(RenderPass::new("distances", DISTANCES));
        Ok(Self { runtime: builder(world).render_graph(node, graph).start()?, node })
    }

    /// The point that each pixel shows, or `None` if it shows nothing within two kilometres.
    fn points(&mut self, pose: Transform) -> Result<Vec<Option<Vec3>>> {
        let node = self.node;
        self.runtime.try_edit(move |world| world.teleport(node, pose))?;
        let picture = self.runtime.screenshot()?;
        let point = |index: u32| {
            let [low, middle, high, _] =
                picture.pixel(index % SIDE, index / SIDE).unwrap().map(|byte| u32::from(byte).div_ceil(2));
            let across = (Vec2::new((index % SIDE) as f32, (index / SIDE) as f32) + 0.5) / SIDE as f32 * 2.0 - 1.0;
            let way = (across * Vec2::new(1.0, -1.0) * (Self::FOV / 2.0).tan()).extend(-1.0);
            Some((low | middle << 7 | high << 14) as f32 / 1000.0)
                .filter(|&distance| distance < 2096.0)
                .map(|it| pose.position + pose.rotation * way * it)
        };
        Ok((0..SIDE * SIDE).map(point).collect())
    }
}

fn looking_down(from: Vec3) -> Transform {
    Transform::from(from).looking_at(from - Vec3::Y, Vec3::new(0.3, 0.0, -1.0))
}

#[test]
fn the_drawn_depth_is_that_of_the_heights_on_patches_and_their_seams_and_has_no_crack_or_pop_at_any_distance()
-> Result<()> {
    let (land, mut world) = (patched_region().land()?, World::new());
    world.spawn(patched_region())?;
    let mut camera = DepthCamera::new(world)?;
    let above =
        |x: f32, z: f32, height: f32| looking_down(Vec3::new(x, land.height_at(Vec2::new(x, z)).unwrap() + height, z));
    let error =
        |point: &Option<Vec3>| point.map(|it| (it.y - land.height_at(flat(it)).unwrap()).abs()).expect("a crack");
    // The middles of two patches, their seams with the base and with each other, and the base from far above.
    for (x, z, height) in [
        (880.0, -510.0, 60.0),
        (960.0, -470.0, 15.0),
        (850.0, -425.0, 50.0),
        (900.0, -500.0, 15.0),
        (800.0, -500.0, 50.0),
        (1000.0, -425.0, 15.0),
        (-400.0, 1900.0, 900.0),
    ] {
        let worst = camera.points(above(x, z, height))?.iter().map(error).fold(0.0, f32::max);
        assert!(worst < 0.004 + height * 2e-4, "{worst} at {x}, {z}");
    }

    // As it climbs, the patches lose their levels, and no place jumps.
    let (lens, mut heights) = (Camera::orthographic(4.0).clip(0.5, 2000.0), Vec::new());
    let (node, pose) = (
        camera.node,
        Transform::at(930.0, 900.0, -480.0).rotation(Quat::from_rotation_x(-std::f32::consts::FRAC_PI_2)),
    );
    for step in 0..60 {
        camera.runtime.try_edit(move |world| {
            world.set(node, lens.projection(fourfold::Projection::Orthographic { height: 14.0 * 1.02_f32.powi(step) }))
        })?;
        let points = camera.points(pose)?;
        assert!(points.iter().all(Option::is_some), "a crack at step {step}");
        heights.push(
            [63 * 128 + 63, 63 * 128 + 64, 64 * 128 + 63, 64 * 128 + 64]
                .map(|pixel| points[pixel].unwrap().y)
                .iter()
                .sum::<f32>()
                / 4.0,
        );
    }
    let (whole, largest) = (
        heights.iter().fold(0.0, |most, it| (it - heights[0]).abs().max(most)),
        heights.windows(2).map(|it| (it[1] - it[0]).abs()).fold(0.0, f32::max),
    );
    assert!(whole > 0.02 && largest < whole / 3.0, "{heights:?}");

    // Across the slope, every level is in view at once. Below the first pixel of ground in a column, all is ground.
    camera
        .runtime
        .try_edit(move |world| world.set(node, Camera::perspective().fov(DepthCamera::FOV).clip(0.5, 20_000.0)))?;
    for step in 0..12 {
        let from = above(1150.0 - 9.3 * step as f32, -250.0 - 7.1 * step as f32, 30.0).position;
        let points = camera.points(Transform::from(from).looking_at(from + Vec3::new(-1.0, -0.45, -1.2), Vec3::Y))?;
        assert!(
            points[(SIDE * SIDE / 2) as usize..]
                .iter()
                .all(|point| point.is_some_and(|it| it.y > land.height_at(flat(it)).unwrap() - 4.0))
        );
    }
    Ok(())
}

#[test]
fn the_water_is_drawn_at_the_level_that_bodies_float_at() -> Result<()> {
    let (mut world, river) = (World::new(), region().land()?.river()[20].position);
    world.spawn(region().grass(0.0))?;
    world.spawn(Weather::new(Conditions::STORM))?;
    let mut camera = DepthCamera::new(world)?;
    camera.runtime.step(77)?;
    for (from, least_span) in
        [(Vec3::new(480.0, 20.0, 3500.0), 0.5), (Vec3::new(480.0, 14.0, 2985.0), 0.2), (river + Vec3::Y * 12.0, 0.3)]
    {
        let points: Vec<_> = camera.points(looking_down(from))?.into_iter().flatten().collect();
        let heights = points.iter().map(|point| point.y);
        assert!(
            heights.clone().fold(f32::MIN, f32::max) - heights.fold(f32::MAX, f32::min) > least_span,
            "it is flat at {from}"
        );
        let error = move |world: &World| {
            points.iter().filter_map(|&it| Some((world.water_at(it)?.position.y - it.y).abs())).reduce(f32::max)
        };
        let worst = camera.runtime.query(error)?.unwrap();
        assert!(worst < 0.02, "{worst} at {from}");
    }
    Ok(())
}

/// The mean sRGB of a square of pixels.
fn mean(picture: &Screenshot, [x, y]: [u32; 2], side: u32) -> Vec3 {
    let pixel = |index: u32| picture.pixel(x + index % side, y + index / side).unwrap().map(f32::from);
    (0..side * side).map(|index| Vec3::from_slice(&pixel(index))).sum::<Vec3>() / (side * side * 255) as f32
}

#[test]
fn the_sky_follows_the_weather_the_water_mirrors_a_mesh_and_a_picture_comes_back_after_a_restore_and_a_lost_device()
-> Result<()> {
    let mut world = World::new();
    world.spawn(plain(400.0, -30.0).water(Water::sea().waves(0.0)))?;
    let sky = world.spawn(Weather::new(Conditions::CLEAR).hour(12.0))?;
    world.spawn((Camera::perspective().clip(0.2, 40_000.0), Transform::at(0.0, 2.0, 0.0)))?;
    world.spawn((
        Transform::at(15.0, 5.0, -60.0),
        Mesh::cuboid(8.0, 10.0, 1.0),
        Material::unlit(Color::hex(0xff0000)),
    ))?;
    let mut runtime = builder(world).start()?;
    let (noon, saved) = (runtime.screenshot()?, runtime.query(World::snapshot)??);
    let [blue, tower, below_it, beside_it] =
        [[20, 4], [100, 52], [100, 72], [24, 72]].map(|corner| mean(&noon, corner, 4));
    assert!(blue.z > blue.y && blue.y > blue.x + 0.1 && tower.x > 0.95, "{blue}, {tower}");
    assert!(below_it.x > below_it.z + 0.2 && beside_it.z > beside_it.x, "{below_it}, {beside_it}");

    let mut under =
        |weather: Weather| runtime.try_edit(move |world| world.set(sky, weather)).and_then(|()| runtime.screenshot());
    let night = under(Weather::new(Conditions::CLEAR).hour(0.0))?;
    let storm = under(Weather::new(Conditions::STORM).hour(12.0))?;
    let fog = under(Weather::new(Conditions::FOG.fog(1.0)).hour(12.0))?;
    assert!(mean(&night, [0, 0], 40).max_element() < 0.3 && mean(&storm, [0, 0], 40).z < 0.7 * blue.z);
    assert!(mean(&fog, [100, 52], 4).y > 0.5 && tower.y < 0.1);

    runtime.try_edit(move |world| world.restore(&saved))?;
    assert!(runtime.screenshot()?.rgba() == noon.rgba());
    runtime.main_view()?.simulate_device_loss();
    assert!((0..3).any(|_| runtime.screenshot().is_ok_and(|picture| picture.rgba() == noon.rgba())));
    Ok(())
}

#[test]
fn a_tree_keeps_its_size_and_its_shadow_through_its_levels_on_both_apis() -> Result<()> {
    let apis = if cfg!(target_os = "linux") { vec![None, Some(GpuApi::Gl)] } else { vec![None] };
    for api in apis {
        let (terrain, mut world) = (plain(200.0, 0.0).woods(Woods::new(1)), World::new());
        let tree = terrain.land()?.trees()[0];
        world.spawn(terrain)?;
        world.set_environment(
            Environment::default().background(Color::WHITE, Color::WHITE).ambient(Color::BLACK, Color::BLACK),
        )?;
        // The light comes from the side, so the shadow lies on a wall beside the tree.
        world.spawn(
            Light::directional(9.0)
                .direction(Vec3::new(1.0, 0.0, -1.0))
                .shadows(fourfold::Shadows::new().reach(2500.0).resolution(4096)),
        )?;
        let middle = tree.position + Vec3::new(0.6, 0.55, 0.0) * tree.height;
        world.spawn((
            Transform::from(middle - Vec3::Z * 1.2 * tree.height),
            Mesh::rectangle(200.0, 200.0),
            Material::lambert(Color::WHITE),
        ))?;
        let camera = world.spawn(Camera::perspective())?;
        let mut runtime =
            api.into_iter().fold(builder(world).size(Size::new(2 * SIDE, 2 * SIDE)), Builder::gpu_api).start()?;
        // At this size of picture, these are in the near level, its fade, the middle level, its fade and the card.
        let areas = [18.0, 20.5, 140.0, 650.0, 800.0].map(|distance: f32| {
            let lens = Camera::perspective().fov(2.0 * (1.3 * tree.height / distance).atan()).clip(1.0, 5000.0);
            runtime.try_edit(move |world| {
                world
                    .set(camera, lens)
                    .and_then(|()| world.teleport(camera, Transform::from(middle + Vec3::Z * distance)))
            })?;
            let picture = runtime.screenshot()?;
            let scale = ((distance + 1.2 * tree.height) / distance).powi(2);
            let dark = |left: u32| {
                (0..SIDE * 148).filter(|it| picture.pixel(left + it % SIDE, it / SIDE).unwrap()[2] < 128).count() as f32
            };
            Ok([dark(0), dark(SIDE) * scale])
        });
        let areas = areas.into_iter().collect::<Result<Vec<_>>>()?;
        let is_alike =
            |part: usize| areas.iter().all(|it| it[part] > 500.0 && (it[part] / areas[2][part] - 1.0).abs() < 0.3);
        assert!(is_alike(0) && is_alike(1), "{areas:?} on {api:?}");
    }
    Ok(())
}
