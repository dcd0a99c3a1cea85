//! `fourfold view`.

use std::path::Path;

use fourfold::prelude::*;
use fourfold::{Blending, Drawing, LightKind, Result, Shadows, ToneMapping};

use crate::Content;

pub(crate) const CONTROLS: &str = "Drag to orbit, drag with the right button to pan, and scroll to zoom. A drawing only pans and zooms.\n\
    Space pauses, the full stop takes one step, N plays the next clip, C looks through the next camera, and Escape quits.";

/// The half-angle of the camera's view, across its shorter side.
const HALF_ANGLE: f32 = 0.32;

pub(crate) fn run(content: &Content, file: &Path, options: Options) -> Result<()> {
    let mut world = World::new();
    match content {
        Content::Model(model) => {
            stage(&mut world, model, options.size.map_or(1.0, |size| size.width as f32 / size.height as f32))?
        }
        Content::Drawing(drawing) => hang(&mut world, drawing)?,
    }
    world.on_any(|world, pressed: &KeyPressed| {
        match pressed.key {
            Key::Space => world.set_paused(!world.is_paused()),
            Key::Period => world.request_steps(1),
            Key::Escape => world.exit(),
            _ => {}
        }
        Ok(())
    });
    let name = file.file_name().unwrap_or_default().display();
    Runtime::builder(world).title(format!("{name} - fourfold")).options(options).run()
}

/// The background is white in a window, and transparent in a screenshot.
fn hang(world: &mut World, drawing: &Drawing) -> Result<()> {
    let (size, clear) = (drawing.size(), Color::WHITE.alpha(0.0));
    world.set_environment(Environment::default().background(clear, clear).blending(Blending::Srgb))?;
    world.spawn((Camera::fit(size.x, size.y), Orbit::facing(Vec3::ZERO)))?;
    world.spawn_drawing(drawing, ()).map(drop)
}

fn stage(world: &mut World, model: &Model, aspect: f32) -> Result<()> {
    let (root, clips) = (world.spawn_model(model, ())?, model.clips().len());
    if clips > 0 {
        world.animator_mut(root)?.play(0)?;
    }
    world.on_any(move |world, pressed: &KeyPressed| match pressed.key {
        Key::N if clips > 0 => {
            let next = world.get::<Animator>(root)?.playing().map_or(0, |clip| (clip + 1) % clips);
            world.animator_mut(root)?.play(next).map(drop)
        }
        Key::C => next_camera(world),
        _ => Ok(()),
    });
    frame(world, model, aspect)
}

fn next_camera(world: &mut World) -> Result<()> {
    let current = world.camera();
    let cameras = || world.iter::<Camera>().map(|(node, _)| node);
    let next = cameras().filter(|&node| Some(node) > current).min().or_else(|| cameras().min());
    next.map_or(Ok(()), |next| world.set_camera(next))
}

/// Whether something is near a place on every side, as a bulb is to its light. Its shadow would put the light out.
fn is_shut_in(world: &World, place: Vec3, near: f32) -> bool {
    Vec3::AXES.into_iter().flat_map(|axis| [axis, -axis]).all(|way| {
        let seen = world.pick(Ray::new(place + way * near, -way));
        seen.is_some_and(|seen| (seen.point - place).dot(way) > 0.0)
    })
}

/// Adds a camera that has the whole model in view, and lights that suit its size.
fn frame(world: &mut World, model: &Model, aspect: f32) -> Result<()> {
    let (low, high) = model.bounds().unwrap_or((Vec3::NEG_ONE, Vec3::ONE));
    let radius = Some(low.distance(high) / 2.0).filter(|radius| radius.is_normal()).unwrap_or(1.0);
    let distance = radius / HALF_ANGLE.sin();
    let fov = 2.0 * (HALF_ANGLE.tan() / aspect.min(1.0)).atan();
    let camera = Camera::perspective().fov(fov).clip(radius / 200.0, distance * 100.0);
    let (middle, shadows) = (low.midpoint(high), Shadows::new().reach(distance * 50.0));
    let lights: Vec<_> = world.iter::<Light>().map(|(node, light)| (node, *light)).collect();
    let mut brightest: f32 = 0.0;
    for (node, light) in lights {
        let place = Vec3::from(world.world_matrix(node)?.translation);
        if light.kind == LightKind::Directional || !is_shut_in(world, place, radius / 8.0) {
            world.modify(node, |light: &mut Light| light.shadows = Some(shadows))?;
        }
        let gap = place.distance(middle).max(radius / 4.0);
        brightest = brightest.max(light.intensity / if light.kind == LightKind::Directional { 1.0 } else { gap * gap });
    }
    // A model's own lights are the ones to see by. The brightest is exposed as a sun is, and the room is dimmed.
    let exposure = Some(Light::sun().intensity / brightest).filter(|exposure| exposure.is_normal());
    match exposure {
        Some(exposure) => world.set_environment(Environment::default().intensity(0.15 / exposure))?,
        None => {
            _ = world.spawn(Light::sun().direction(Vec3::new(-0.25, -0.8, -0.6)).intensity(1.8).shadows(shadows))?
        }
    }
    world.spawn((camera, Orbit::around(middle).distance(distance).angles(0.65, 0.3)))?;
    for node in world.iter::<Camera>().map(|(node, _)| node).collect::<Vec<_>>() {
        world.modify(node, |camera: &mut Camera| {
            *camera = camera.exposure(exposure.unwrap_or(1.0)).tone_mapping(ToneMapping::Neutral);
        })?;
    }
    Ok(())
}
