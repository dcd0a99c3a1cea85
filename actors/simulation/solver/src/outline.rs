//! Shapes as lines, for debug drawing.

use std::f32::consts::{PI, TAU};
use std::ops::Range;

use fourfold_scene3d::Mesh;
use glam::{Vec2, Vec3};

use crate::shape::{scaled_pose, triangles};
use crate::{Dimension, Shape};

type Pen<'a> = &'a mut dyn FnMut(Vec3, Vec3);

/// Draws the points `center + x cos(angle) + y sin(angle)`.
pub fn arc(center: Vec3, x: Vec3, y: Vec3, angles: Range<f32>, pen: Pen<'_>) {
    let pieces = ((angles.end - angles.start).abs() * 24.0 / TAU).ceil().clamp(1.0, 48.0);
    let point = |piece: u32| {
        let (sin, cos) = libm::sincosf(angles.start + (angles.end - angles.start) * piece as f32 / pieces);
        center + x * cos + y * sin
    };
    (0..pieces as u32).for_each(|piece| pen(point(piece), point(piece + 1)));
}

fn path(points: &[Vec2], closed: bool, scale: Vec3, pen: Pen<'_>) {
    let ends = points.iter().zip(points.iter().cycle().skip(1)).take(points.len() - usize::from(!closed));
    ends.for_each(|(from, to)| pen(from.extend(0.0) * scale, to.extend(0.0) * scale));
}

fn edges(triangles: impl Iterator<Item = [Vec3; 3]>, scale: Vec3, pen: Pen<'_>) {
    for [a, b, c] in triangles {
        [(a, b), (b, c), (c, a)].into_iter().for_each(|(from, to)| pen(from * scale, to * scale));
    }
}

impl Shape {
    /// For a solver: the radius of a round shape at a scale. `axial` says whether the scale along Y counts, as for a sphere.
    pub fn scaled_radius(radius: f32, scale: Vec3, axial: bool, dimension: Dimension) -> f32 {
        let scale = scale.abs();
        let depth = if dimension == Dimension::Three { scale.z } else { 0.0 };
        radius * scale.x.max(depth).max(if axial { scale.y } else { 0.0 })
    }

    /// Draws it as a solver of that dimension has it.
    #[doc(hidden)]
    pub fn outline(&self, scale: Vec3, dimension: Dimension, pen: Pen<'_>) {
        let solid = dimension == Dimension::Three;
        let sides = [Vec3::X, Vec3::Z].into_iter().take(1 + usize::from(solid));
        let round = |radius, axial| Self::scaled_radius(radius, scale, axial, dimension);
        let ring =
            |y: f32, radius: f32, pen: Pen<'_>| arc(Vec3::Y * y, Vec3::X * radius, Vec3::Z * radius, 0.0..TAU, pen);
        match self {
            Self::Cuboid { size } => {
                let half = if solid { *size } else { size.with_z(0.0) } * scale / 2.0;
                let corner = |bits: usize| {
                    half * Vec3::from_array([1, 2, 4].map(|bit| [-1.0, 1.0][usize::from(bits & bit != 0)]))
                };
                let corners = if solid { 8 } else { 4 };
                for (bits, bit) in (0..corners).flat_map(|bits| [1, 2, 4].map(|bit| (bits, bit))) {
                    if bits & bit == 0 && bit < corners {
                        pen(corner(bits), corner(bits | bit));
                    }
                }
            }
            Self::Sphere { radius } => {
                let radius = round(*radius, true);
                sides.for_each(|side| arc(Vec3::ZERO, side * radius, Vec3::Y * radius, 0.0..TAU, pen));
                if solid { ring(0.0, radius, pen) } else { pen(Vec3::ZERO, Vec3::X * radius) }
            }
            Self::Capsule { radius, length } => {
                let (radius, top) = (round(*radius, false), Vec3::Y * length * scale.y / 2.0);
                for (side, sign) in sides.flat_map(|side| [(side * radius, 1.0), (side * radius, -1.0)]) {
                    arc(top * sign, side, Vec3::Y * radius * sign, 0.0..PI, pen);
                    pen(side * sign - top, side * sign + top);
                }
                [top.y, -top.y].into_iter().filter(|_| solid).for_each(|y| ring(y, radius, pen));
            }
            Self::Cylinder { radius, height } | Self::Cone { radius, height } => {
                let (radius, top) = (round(*radius, false), Vec3::Y * height * scale.y / 2.0);
                let upper = if matches!(self, Self::Cone { .. }) { 0.0 } else { radius };
                ring(-top.y, radius, pen);
                ring(top.y, upper, pen);
                sides.flat_map(|side| [side, -side]).for_each(|side| pen(side * radius - top, side * upper + top));
            }
            #[cfg(feature = "physics-3d")]
            Self::ConvexHull { points } if solid => edges(crate::rapier::three::hull(points).into_iter(), scale, pen),
            #[cfg(feature = "physics-2d")]
            Self::ConvexHull { points } => path(&crate::rapier::two::flat_hull(points), true, scale, pen),
            #[cfg(not(feature = "physics-2d"))]
            Self::ConvexHull { .. } => {}
            Self::TriangleMesh { mesh } => edges(triangles(mesh), scale, pen),
            Self::HeightField { size, columns, heights } => {
                Mesh::height_field(*size, *columns, heights).iter().for_each(|mesh| edges(triangles(mesh), scale, pen));
            }
            Self::Polygon { corners } => path(corners, true, scale, pen),
            Self::Polyline { points } => path(points, false, scale, pen),
            Self::Chain { points, closed } => path(points, *closed, scale, pen),
            Self::Compound { parts } => {
                for part in parts.iter() {
                    let (pose, scale) = scaled_pose(part.offset, part.rotation, scale);
                    part.shape.outline(scale, dimension, &mut |from, to| pen(pose * from, pose * to));
                }
            }
        }
    }
}
