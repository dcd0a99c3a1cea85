//! Nodes that the GPU interpolates, composes and culls, against the same nodes left to the CPU.

use fourfold::Result;
use fourfold::prelude::*;
use fourfold_render::{Backend, GpuSettings};
use fourfold_wgpu::{Destination, Devices, WgpuBackend};

use super::page_2d::share_unlike;
use crate::rig::{Rig, ms};
use crate::support::Health;

const SIZE: Size = Size::new(320, 200);
const COUNT: i32 = 8192;

/// Four fields of turning meshes, partly out of view: roots, and children of a turning, a stretched and a mirrored parent.
fn fields(middle: Vec3) -> Result<World> {
    let mut world = World::new();
    let camera = world.spawn((Camera::orthographic(60.0), Transform::from(middle + Vec3::Z * 50.0)))?;
    world.spawn(Light::sun().direction(Vec3::new(1.0, -1.0, -1.0)).no_shadows())?;
    let at = |x, y| Transform::from(middle + Vec3::new(x, y, 0.0));
    let parents = [
        None,
        Some(world.spawn((at(0.0, 0.0), Motion::turning(Vec3::Z)))?),
        Some(world.spawn(at(-64.0, -35.0).scale(Vec3::new(1.0, 1.1, 2.0)))?),
        Some(world.spawn(at(64.0, -35.0).scale(Vec3::new(-1.0, 1.0, 1.0)))?),
    ];
    let cube = Mesh::cuboid(0.9, 0.5, 0.7);
    let off_centre = cube.deformed(cube.positions().map(|point| point + Vec3::X * 0.5))?;
    for index in 0..COUNT {
        let parent = parents[index as usize / 2048];
        let place = Vec3::new((index % 64) as f32, (index / 64 % 32) as f32, 0.0);
        let place = if parent.is_some() { place } else { place + middle - Vec3::X * 64.0 };
        let scale = if index / 256 % 2 == 0 { Vec3::ONE } else { Vec3::new(0.5, 1.5, 1.0) };
        let mesh = if index % 7 == 0 { off_centre.clone() } else { cube.clone() };
        let paint = Material::new(Color::linear((index % 3) as f32 / 2.0, (index % 5) as f32 / 4.0, 0.2));
        world.spawn((Transform::from(place).scale(scale), mesh, paint, parent.map(Parent), Health(index)))?;
    }
    world.add_system("stir", Priority::UPDATE, move |world| {
        let step = world.time().step();
        world.par_move_each(|_, &mut Health(index), transform| match step {
            4 | 5 if index % 100 > 0 => {}
            8 if index % 900 == 0 => transform.scale.y *= -3.0,
            9 if index % 3 == 0 => {}
            _ => {
                transform.rotation *= Quat::from_axis_angle(Vec3::new(0.6, 0.0, 0.8), 0.3 * (index % 10) as f32);
                transform.position.x += (index / 64 % 3 - 1) as f32 * 0.9;
            }
        })?;
        let nodes = Vec::from_iter(world.iter::<Health>().map(|(node, _)| node).step_by(333));
        match step {
            7 => nodes.into_iter().try_for_each(|node| world.despawn(node)),
            10 => world.teleport(camera, Transform::from(middle + Vec3::new(20.0, 5.0, 900.0))),
            11 => nodes.into_iter().try_for_each(|node| world.set_parent(node, parents[1])),
            13 => nodes.into_iter().try_for_each(|node| world.set_opacity(node, 0.5)),
            _ => Ok(()),
        }
    });
    Ok(world)
}

/// The share of pixels that are unlike the one below.
fn inked(pixels: &[u8]) -> f32 {
    let row = SIZE.width as usize * 4;
    share_unlike(&pixels[row..], &pixels[..pixels.len() - row], 30)
}

fn open_backend() -> Result<WgpuBackend> {
    let settings = GpuSettings { antialias: false, ..GpuSettings::default() };
    WgpuBackend::new(&Destination::Offscreen(None), (&settings, &[]), &Devices::default())
}

#[test]
fn between_steps_the_gpu_puts_nodes_where_the_cpu_would_near_the_origin_and_far_from_it() -> Result<()> {
    for middle in [Vec3::ZERO, Vec3::new(20_000.0, 0.0, -3_000.0)] {
        // Only a renderer that knows its back end leaves work to it. The last is there to say how much.
        let mut rigs = [Rig::new(fields(middle)?), Rig::new(fields(middle)?), Rig::new(fields(middle)?)];
        let (mut backends, mut jobs) = ([open_backend()?, open_backend()?], Vec::new());
        for frame in 0..24 {
            if frame % 20 == 0 {
                backends[1] = open_backend()?;
                rigs[1..].iter_mut().for_each(|rig| rig.render.set_backend(&backends[1]));
            }
            for rig in &mut rigs {
                rig.now += ms(11.0);
                rig.simulate();
                rig.render.resize(SIZE);
                rig.render.advance(rig.now, rig.now);
            }
            let by_cpu = backends[0].capture(&mut rigs[0].render.frame_views()?)?;
            let by_gpu = backends[1].capture(&mut rigs[1].render.frame_views()?)?;
            jobs.push(rigs[2].render.frame_views()?.own_picture().placing_jobs.len());
            rigs.iter_mut().for_each(|rig| rig.render.drawn(rig.now, rig.now, |_| {}));
            let (unlike, inked) = (share_unlike(&by_cpu, &by_gpu, 4), inked(&by_cpu));
            assert!(unlike < 0.002 && inked > 0.1, "frame {frame} at {middle}: {unlike} unlike, and {inked} inked");
        }
        assert!(
            jobs.iter().filter(|&&count| count > 64).count() > 12 && jobs.iter().any(|&count| count < 64),
            "{jobs:?}"
        );
    }
    Ok(())
}

/// Triangles that overlap in one plane, so that their order shows, spread at random far beyond the view.
fn confetti() -> Result<World> {
    let mut world = World::new();
    world.spawn((Camera::perspective(), Transform::at(0.0, 0.0, 30.0), Motion::moving(Vec3::X * 200.0)))?;
    world.spawn(Light::sun().direction(Vec3::new(1.0, -1.0, -1.0)))?;
    world.spawn((Mesh::rectangle(400.0, 400.0), Transform::at(0.0, 0.0, -2.0)))?;
    let triangle = Mesh::builder(vec![Vec3::X, Vec3::new(2.0, 0.0, 0.0), Vec3::new(1.0, 1.0, 0.0)]).build()?;
    for index in 0..24_011_u32 {
        let [x, y] =
            [0x9e37_79b9_u32, 0xc2b2_ae35].map(|factor| (index.wrapping_mul(factor) >> 16) as f32 / 400.0 - 80.0);
        let scale =
            Vec3::new(if index % 5000 == 0 { -3.0 } else { 1.0 }, if index % 199 == 0 { 12.0 } else { 1.0 }, 1.0);
        let paint = Material::new(Color::linear((index % 3) as f32 / 2.0, (index % 5) as f32 / 4.0, 0.2));
        world.spawn((Transform::at(x, y, 0.0).scale(scale), triangle.clone(), paint))?;
    }
    Ok(world)
}

#[test]
fn the_gpu_keeps_what_the_cpu_would_in_the_same_order_for_the_camera_and_for_shadows() -> Result<()> {
    let mut rigs = [Rig::new(confetti()?), Rig::new(confetti()?)];
    let mut backends = [open_backend()?, open_backend()?];
    rigs[1].render.set_backend(&backends[1]);
    for _ in 0..3 {
        let mut shown = Vec::new();
        for (rig, backend) in rigs.iter_mut().zip(&mut backends) {
            rig.steps(1);
            rig.publish(true);
            rig.render.resize(SIZE);
            rig.render.drain();
            let mut views = rig.render.frame_views()?;
            shown.push((backend.capture(&mut views)?, views.own_picture().culling_jobs.len()));
        }
        assert!(shown[0].1 == 0 && shown[1].1 > 1, "{} and {} jobs", shown[0].1, shown[1].1);
        assert!(share_unlike(&shown[0].0, &shown[1].0, 2) < 1e-4 && inked(&shown[0].0) > 0.1);
    }
    Ok(())
}
