//! Where a ray meets shapes, sprites, text, wide lines and points.

use fourfold_graphics::{Mask, Shape2d, Sprite, Text};
use fourfold_messages::{Form, Mark, Ray, Stencil, Strand};
use glam::{Vec2, Vec3};

use super::HitTest;
use super::meshes::enters_box;
use super::sighting::{Sighting, inverse};
use crate::World;

/// However thin a line is drawn, it is hit from this many logical pixels away.
const LEAST_REACH: f32 = 3.0;

fn lets_through(stencil: &Stencil, point: Vec2, y_down: bool) -> bool {
    let cover = |mark: &Mark| {
        let (tint, alpha) = (mark.paint.tint(), mark.alpha_at(point, y_down)?);
        Some((alpha * tint.a, if stencil.by_luminance { tint.r.max(tint.g).max(tint.b) } else { 1.0 }))
    };
    let covers = stencil.art.marks().iter().filter_map(cover);
    covers.fold(0.0, |below: f32, (alpha, value)| below + (value - below) * alpha) > 0.1
}

/// How far along the ray it passes nearest to the strand, if that is within a width on the screen.
fn hit_strand(strand: &Strand, width: f32, joined: bool, sighting: &Sighting) -> Option<f32> {
    let (placement, is_overlay) = (&sighting.placement, sighting.setting.overlay.is_some());
    let origin = placement.transform_point3(sighting.ray.origin);
    let direction = placement.transform_vector3(sighting.ray.direction);
    let across = |vector: Vec3| vector.reject_from(direction);
    let points = strand.points().map(|point| placement.transform_point3(point));
    let hit = |(from, to): (Vec3, Vec3)| {
        let (start, run) = (across(from - origin), across(to - from));
        let share = if run == Vec3::ZERO { 0.0 } else { (-start.dot(run) / run.length_squared()).clamp(0.0, 1.0) };
        let nearest = from.lerp(to, share);
        let pixel = if is_overlay { 1.0 } else { sighting.eye.pixel_at(nearest.into()) };
        let distance = (nearest - origin).dot(direction) / direction.length_squared();
        (distance >= 0.0 && (start + run * share).length() <= (width / 2.0).max(LEAST_REACH) * pixel)
            .then_some(distance)
    };
    points.clone().zip(points.skip(joined.into())).filter_map(hit).reduce(f32::min)
}

impl World {
    /// Whether what a node draws lies in its XY plane.
    pub(crate) fn is_flat(&self, slot: u32) -> bool {
        let node = self.nodes.id(slot);
        self.has::<Shape2d>(node) || self.has::<Sprite>(node) || self.has::<Text>(node)
    }

    pub(super) fn hit_marks(&self, slot: u32, sighting: &Sighting, test: HitTest) -> Option<f32> {
        let (art, Ray { origin, direction }, y_down) = (self.art(slot)?, sighting.ray, sighting.is_y_down());
        let in_plane = -origin.z / direction.z;
        let point = (origin + direction * in_plane).truncate();
        let distance = if test == HitTest::Bounds || (test == HitTest::Auto && self.has::<Text>(self.nodes.id(slot))) {
            enters_box(sighting.ray, art.bounds(y_down)?)?
        } else {
            let least = if let HitTest::Alpha(least) = test { least } else { 0.0 };
            let hit = |mark: &Mark| match &mark.form {
                Form::Strand { strand, width, joined } => hit_strand(strand, *width, *joined, sighting),
                _ => mark.alpha_at(point, y_down).filter(|alpha| *alpha >= least).map(|_| in_plane),
            };
            art.marks().iter().filter_map(hit).reduce(f32::min)?
        };
        let seen = sighting.placement.transform_point3(origin + direction * distance);
        let is_open = |&(above, placement, y_down): &(u32, _, bool)| {
            let stencil = self.stores.component(above).map(Mask::stencil);
            stencil.is_none_or(|stencil| {
                lets_through(&stencil, inverse(placement).transform_point3(seen).truncate(), y_down)
            })
        };
        sighting.masks.iter().all(is_open).then_some(distance)
    }
}
