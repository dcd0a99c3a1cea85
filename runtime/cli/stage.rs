//! A camera and lights for content that has no camera of its own.

use fourfold::glam::Vec4;
use fourfold::prelude::*;
use fourfold::{Instances, LightKind, MorphWeights, PointCloud, Result, Shadows, ToneMapping};

/// The half-angle of the camera's view, across its shorter side.
const HALF_ANGLE: f32 = 0.32;
/// The share of the picture's width or height that a model fills, if it is still, if it has clips, and if it is a robot.
const FILLED: [f32; 3] = [0.92, 0.8, 0.65];
/// About how many of a large model's vertices are looked at.
const OUTLINE_POINTS: usize = 1 << 20;
const DOTTED_POINTS: usize = 300_000;

/// Whether something is near a place on every side, as a bulb is to its light. Its shadow would put the light out.
fn is_shut_in(world: &World, place: Vec3, near: f32) -> bool {
    Vec3::AXES.into_iter().flat_map(|axis| [axis, -axis]).all(|way| {
        let seen = world.pick(Ray::new(place + way * near, -way));
        seen.is_some_and(|seen| (seen.point - place).dot(way) > 0.0)
    })
}

/// Points that lie on the outline of what is shown. A mesh that bends counts by its box.
fn outline(world: &World) -> Result<Vec<Vec3>> {
    let copies = |node| world.get::<Instances>(node).map_or(1, Instances::len);
    let total: usize = world.iter::<Mesh>().map(|(node, mesh)| mesh.positions().len() * copies(node)).sum();
    let mut points = Vec::new();
    for (node, mesh) in world.iter::<Mesh>() {
        let Some((low, high)) = world.bounds_of(node)? else { continue };
        let is_plain = !(world.has::<Skin>(node) || world.has::<MorphWeights>(node));
        if is_plain && total / OUTLINE_POINTS < 256 && mesh.morph_target_count() == 0 {
            let (matrix, stride) =
                (world.world_matrix(node)?, (total / OUTLINE_POINTS).min(mesh.positions().len() / 256) | 1);
            let placed = |copies: &Instances| copies.as_slice().iter().map(|copy| matrix * copy.matrix()).collect();
            for matrix in world.get(node).map_or(vec![matrix], placed) {
                points.extend(mesh.positions().step_by(stride).map(|point| matrix.transform_point3(point)));
            }
        } else {
            points.extend((0..8).map(|bits| Vec3::select([1, 2, 4].map(|bit| bits & bit != 0).into(), high, low)));
        }
    }
    Ok(points)
}

/// Moves an orbit until the points just fit in a view. `slopes` are the tangents of its half-angles, across and up.
fn fitted(orbit: Orbit, points: &[Vec3], slopes: Vec2) -> Orbit {
    let rotation = orbit.transform().rotation;
    let (mut right, mut left, mut nearest) = (Vec2::MIN, Vec2::MIN, f32::MIN);
    for seen in points.iter().map(|&point| rotation.inverse() * (point - orbit.target)) {
        (right, left) = (right.max(slopes * seen.z + seen.truncate()), left.max(slopes * seen.z - seen.truncate()));
        nearest = nearest.max(seen.z);
    }
    let distance = ((right + left) / (2.0 * slopes)).max_element().max(1.2 * nearest);
    let mut fitted = orbit.distance(distance);
    fitted.target += rotation * ((right - left) / 2.0).extend(0.0);
    if distance.is_normal() && distance > 0.0 { fitted } else { orbit }
}

/// A mesh's points are one pixel wide, which is too small to see where there are few. So those get dots.
fn add_dots(world: &mut World) -> Result<()> {
    let is_sparse = |mesh: &Mesh| mesh.is_points() && mesh.indices().len() < DOTTED_POINTS;
    for (node, mesh) in
        Vec::from_iter(world.iter::<Mesh>().filter(|(_, it)| is_sparse(it)).map(|(node, it)| (node, it.clone())))
    {
        let tint = Vec4::from(world.get::<Material>(node).map_or(Color::WHITE, |it| it.color));
        let all: Vec<_> =
            mesh.positions().zip(mesh.colors().map(|it| Color::from((Vec4::from(it) * tint).to_array()))).collect();
        let dots = PointCloud::colored(mesh.indices().iter().map(|&index| all[index as usize]))?;
        world.spawn((Parent(node), dots.size(if all.len() < DOTTED_POINTS / 100 { 5.0 } else { 2.5 })))?;
    }
    Ok(())
}

/// Moves a survey in map coordinates to the origin, where an `f32` can tell its points apart.
fn bring_near(world: &mut World) -> Result<()> {
    let is_far = |&(low, high): &(Vec3, Vec3)| low.length() > 1000.0 * low.distance(high).max(10.0);
    let Some((low, _)) = world.bounds().filter(is_far).filter(|_| world.iter::<Body>().next().is_none()) else {
        return Ok(());
    };
    let is_moved =
        |&node: &NodeId| !node.is_transient() && matches!(world.parent(node), Ok(None)) && !world.has::<Orbit>(node);
    for node in Vec::from_iter(world.nodes().filter(is_moved)) {
        let mut place = world.transform(node)?;
        place.position -= low;
        world.set_transform(node, place)?;
    }
    Ok(())
}

/// Adds a camera that has everything in view, and lights that suit its size. Returns that camera.
///
/// `kept` is the one from before a reload, which stays where the user has put it.
pub(crate) fn frame(world: &mut World, aspect: f32, kept: Option<NodeId>) -> Result<Option<NodeId>> {
    if world.iter::<Camera>().any(|(node, camera)| !camera.spare && Some(node) != kept) {
        return Ok(None);
    }
    bring_near(world)?;
    let (low, high) = world.bounds().unwrap_or((Vec3::NEG_ONE, Vec3::ONE));
    let radius = Some(low.distance(high) / 2.0).filter(|radius| radius.is_normal()).unwrap_or(1.0);
    let (middle, distance) = (low.midpoint(high), radius / HALF_ANGLE.sin());
    let fov = 2.0 * (HALF_ANGLE.tan() / aspect.min(1.0)).atan();
    let camera = Camera::perspective().fov(fov).clip(radius / 200.0, distance * 100.0);
    let is_flat = world.iter::<Mesh>().next().is_none();
    let mut orbit =
        if is_flat { Orbit::facing(middle) } else { Orbit::around(middle).angles(0.65, 0.45) }.distance(distance);
    if !is_flat && world.iter::<Shape2d>().count() + world.iter::<Sprite>().count() + world.iter::<Text>().count() == 0
    {
        let is_robot = world.iter::<fourfold::Robot>().next().is_some();
        let filled = FILLED[if is_robot { 2 } else { usize::from(world.iter::<Animator>().next().is_some()) }];
        orbit = fitted(orbit, &outline(world)?, Vec2::new(aspect, 1.0) * (fov / 2.0).tan() * filled);
    }
    add_dots(world)?;
    let exposure = light(world, middle, radius, Shadows::new().reach(distance * 50.0))?;
    let own = match kept {
        Some(node) => world.modify(node, |old: &mut Camera| *old = camera).map(|()| node)?,
        None => world.spawn((camera, orbit))?,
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
    let has_lamps = lights.iter().any(|(_, light)| light.kind != LightKind::Directional);
    let mut brightest: f32 = 0.0;
    for (node, light) in lights {
        let place = Vec3::from(world.world_matrix(node)?.translation);
        if light.kind == LightKind::Directional || !is_shut_in(world, place, radius / 8.0) {
            world.modify(node, |light: &mut Light| _ = light.shadows.get_or_insert(shadows))?;
        }
        let gap = place.distance(middle).max(radius / 4.0);
        brightest = brightest.max(light.intensity / if light.kind == LightKind::Directional { 1.0 } else { gap * gap });
    }
    // Its own lights are the ones to see by. The brightest is exposed as a sun is, and for lamps the room is dimmed.
    let Some(exposure) = Some(Light::sun().intensity / brightest).filter(|exposure| exposure.is_normal()) else {
        return world
            .spawn(Light::sun().direction(Vec3::new(-0.25, -0.8, -0.6)).intensity(1.8).shadows(shadows))
            .map(|_| 1.0);
    };
    if world.environment() == Environment::default() {
        world.set_environment(Environment::default().intensity(if has_lamps { 0.15 } else { 1.0 } / exposure))?;
    }
    Ok(exposure)
}
