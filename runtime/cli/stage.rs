//! A camera and lights for content that has no camera of its own.

use fourfold::prelude::*;
use fourfold::{LightKind, Result, Shadows, ToneMapping};

/// The half-angle of the camera's view, across its shorter side.
const HALF_ANGLE: f32 = 0.32;

/// Whether something is near a place on every side, as a bulb is to its light. Its shadow would put the light out.
fn is_shut_in(world: &World, place: Vec3, near: f32) -> bool {
    Vec3::AXES.into_iter().flat_map(|axis| [axis, -axis]).all(|way| {
        let seen = world.pick(Ray::new(place + way * near, -way));
        seen.is_some_and(|seen| (seen.point - place).dot(way) > 0.0)
    })
}

/// Adds a camera that has everything in view, and lights that suit its size. Returns that camera.
///
/// `kept` is the one from before a reload, which stays where the user has put it.
pub(crate) fn frame(world: &mut World, aspect: f32, kept: Option<NodeId>) -> Result<Option<NodeId>> {
    if world.iter::<Camera>().any(|(node, camera)| !camera.spare && Some(node) != kept) {
        return Ok(None);
    }
    let (low, high) = world.bounds().unwrap_or((Vec3::NEG_ONE, Vec3::ONE));
    let radius = Some(low.distance(high) / 2.0).filter(|radius| radius.is_normal()).unwrap_or(1.0);
    let (middle, distance) = (low.midpoint(high), radius / HALF_ANGLE.sin());
    let fov = 2.0 * (HALF_ANGLE.tan() / aspect.min(1.0)).atan();
    let camera = Camera::perspective().fov(fov).clip(radius / 200.0, distance * 100.0);
    let is_flat = world.iter::<Mesh>().next().is_none();
    let orbit = if is_flat { Orbit::facing(middle) } else { Orbit::around(middle).angles(0.65, 0.3) };
    let exposure = light(world, middle, radius, Shadows::new().reach(distance * 50.0))?;
    let own = match kept {
        Some(node) => world.modify(node, |old: &mut Camera| *old = camera).map(|()| node)?,
        None => world.spawn((camera, orbit.distance(distance)))?,
    };
    for node in world.iter::<Camera>().map(|(node, _)| node).collect::<Vec<_>>() {
        world.modify(node, |camera: &mut Camera| {
            *camera = camera.exposure(exposure).tone_mapping(ToneMapping::Neutral)
        })?;
    }
    Ok(Some(own))
}

/// Returns the exposure.
fn light(world: &mut World, middle: Vec3, radius: f32, shadows: Shadows) -> Result<f32> {
    let casts =
        |light: &Light| matches!(light.kind, LightKind::Directional | LightKind::Point | LightKind::Spot { .. });
    let lights: Vec<_> =
        world.iter::<Light>().filter(|(_, light)| casts(light)).map(|(node, light)| (node, *light)).collect();
    let mut brightest: f32 = 0.0;
    for (node, light) in lights {
        let place = Vec3::from(world.world_matrix(node)?.translation);
        if light.kind == LightKind::Directional || !is_shut_in(world, place, radius / 8.0) {
            world.modify(node, |light: &mut Light| _ = light.shadows.get_or_insert(shadows))?;
        }
        let gap = place.distance(middle).max(radius / 4.0);
        brightest = brightest.max(light.intensity / if light.kind == LightKind::Directional { 1.0 } else { gap * gap });
    }
    // Its own lights are the ones to see by. The brightest is exposed as a sun is, and the room is dimmed.
    let Some(exposure) = Some(Light::sun().intensity / brightest).filter(|exposure| exposure.is_normal()) else {
        return world
            .spawn(Light::sun().direction(Vec3::new(-0.25, -0.8, -0.6)).intensity(1.8).shadows(shadows))
            .map(|_| 1.0);
    };
    if world.environment() == Environment::default() {
        world.set_environment(Environment::default().intensity(0.15 / exposure))?;
    }
    Ok(exposure)
}
