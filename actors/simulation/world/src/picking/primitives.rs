//! Where a ray meets shapes, sprites, text, wide lines and points.

use fourfold_graph::SceneGraph;
use fourfold_graphics::{Mask, Shape2d, Sprite, Text};
use fourfold_scene2d::{Form, PointList, Primitive2d, Stencil};
use fourfold_scene3d::Ray;
use glam::{Vec2, Vec3};

use super::HitTest;
use super::meshes::enters_box;
use super::node_ray::{NodeRay, inverse};
use crate::visuals;

/// However thin a line is drawn, it is hit from this many logical pixels away.
const LEAST_REACH: f32 = 3.0;

fn lets_through(stencil: &Stencil, point: Vec2, y_down: bool) -> bool {
    let cover = |primitive: &Primitive2d| {
        let (tint, alpha) = (primitive.paint.tint(), primitive.alpha_at(point, y_down)?);
        Some((alpha * tint.a, if stencil.by_luminance { tint.r.max(tint.g).max(tint.b) } else { 1.0 }))
    };
    let covers = stencil.art.primitives().iter().filter_map(cover);
    covers.fold(0.0, |below: f32, (alpha, value)| below + (value - below) * alpha) > 0.1
}

/// How far along the ray it passes nearest to the point list, if that is within a width on the screen.
fn hit_strand(strand: &PointList, width: f32, joined: bool, node_ray: &NodeRay) -> Option<f32> {
    let (placement, is_overlay) = (&node_ray.placement, node_ray.setting.overlay.is_some());
    let origin = placement.transform_point3(node_ray.ray.origin);
    let direction = placement.transform_vector3(node_ray.ray.direction);
    let across = |vector: Vec3| vector.reject_from(direction);
    let points = strand.points().map(|point| placement.transform_point3(point));
    let hit = |(from, to): (Vec3, Vec3)| {
        let (start, run) = (across(from - origin), across(to - from));
        let share = if run == Vec3::ZERO { 0.0 } else { (-start.dot(run) / run.length_squared()).clamp(0.0, 1.0) };
        let nearest = from.lerp(to, share);
        let pixel = if is_overlay { 1.0 } else { node_ray.eye.pixel_at(nearest.into()) };
        let distance = (nearest - origin).dot(direction) / direction.length_squared();
        (distance >= 0.0 && (start + run * share).length() <= (width / 2.0).max(LEAST_REACH) * pixel)
            .then_some(distance)
    };
    points.clone().zip(points.skip(joined.into())).filter_map(hit).reduce(f32::min)
}

/// Whether what a node draws lies in its XY plane.
pub(crate) fn is_flat(graph: &SceneGraph, slot: u32) -> bool {
    let node = graph.nodes.id(slot);
    graph.has::<Shape2d>(node) || graph.has::<Sprite>(node) || graph.has::<Text>(node)
}

pub(super) fn hit_primitives(graph: &SceneGraph, slot: u32, node_ray: &NodeRay, test: HitTest) -> Option<f32> {
    let (art, Ray { origin, direction }, y_down) =
        (visuals::shown_art(graph, slot)?, node_ray.ray, node_ray.is_y_down());
    let in_plane = -origin.z / direction.z;
    let point = (origin + direction * in_plane).truncate();
    let distance = if test == HitTest::Bounds || (test == HitTest::Auto && graph.has::<Text>(graph.nodes.id(slot))) {
        enters_box(node_ray.ray, art.bounds(y_down)?)?
    } else {
        let least = if let HitTest::Alpha(least) = test { least } else { 0.0 };
        let hit = |primitive: &Primitive2d| match &primitive.form {
            Form::PointList { strand, width, joined } => hit_strand(strand, *width, *joined, node_ray),
            _ => primitive.alpha_at(point, y_down).filter(|alpha| *alpha >= least).map(|_| in_plane),
        };
        art.primitives().iter().filter_map(hit).reduce(f32::min)?
    };
    let seen = node_ray.placement.transform_point3(origin + direction * distance);
    let is_open = |&(above, placement, y_down): &(u32, _, bool)| {
        let stencil = graph.stores.component(above).map(Mask::stencil);
        stencil
            .is_none_or(|stencil| lets_through(&stencil, inverse(placement).transform_point3(seen).truncate(), y_down))
    };
    node_ray.masks.iter().all(is_open).then_some(distance)
}
