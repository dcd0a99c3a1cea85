//! The meshes that match the collider shapes.

use std::f32::consts::{PI, TAU};

use fourfold_core::{Result, require};
use glam::{Vec2, Vec3};

use super::deform::smooth_normals;
use super::{Mesh, Primitive, Vertex};

pub(super) const SEGMENTS: u32 = 32;
const RINGS_IN_A_CAP: u32 = 8;
pub(super) const WHITE: [u16; 4] = [u16::MAX; 4];

/// A negative length becomes one that the scene refuses.
pub(super) fn length(value: f32) -> f32 {
    if value >= 0.0 { value } else { f32::NAN }
}

/// The direction at a share of a turn about Y, from +Z.
pub(super) fn outwards(turn: f32) -> Vec3 {
    let (x, z) = libm::sincosf(turn * TAU);
    Vec3::new(x, 0.0, z)
}

impl Mesh {
    /// A cylinder along Y with flat ends, centred on its node.
    pub fn cylinder(radius: f32, height: f32) -> Self {
        Self::frustum(length(radius), length(radius), length(height)).made_as(Primitive::Cylinder { radius, height })
    }

    /// A cone along Y with its tip at the top, centred on its node.
    pub fn cone(radius: f32, height: f32) -> Self {
        Self::frustum(0.0, length(radius), length(height)).made_as(Primitive::Cone { radius, height })
    }

    fn frustum(top: f32, bottom: f32, height: f32) -> Self {
        let (half, slope) = (height / 2.0, Vec2::new(height, bottom - top).normalize_or_zero());
        // Each band runs from one radius and height down to another, and has a normal outwards and upwards.
        let bands = [
            ([0.0, half], [top, half], Vec2::Y),
            ([top, half], [bottom, -half], slope),
            ([bottom, -half], [0.0, -half], Vec2::NEG_Y),
        ];
        let (mut vertices, mut indices) = (Vec::new(), Vec::new());
        for (upper, lower, normal) in bands.into_iter().filter(|(upper, lower, _)| upper != lower) {
            for corner in (0..SEGMENTS).map(|segment| vertices.len() as u32 + 2 * segment) {
                indices.extend([corner, corner + 1, corner + 3].into_iter().filter(|_| lower[0] != 0.0));
                indices.extend([corner, corner + 3, corner + 2].into_iter().filter(|_| upper[0] != 0.0));
            }
            for u in (0..=SEGMENTS).map(|segment| segment as f32 / SEGMENTS as f32) {
                let (out, normal) = (outwards(u), outwards(u) * normal.x + Vec3::Y * normal.y);
                vertices.extend([(upper, 0.0), (lower, 1.0)].map(|([radius, y], v)| Vertex {
                    position: out * radius + Vec3::Y * y,
                    normal,
                    uv: Vec2::new(u, v),
                    color: WHITE,
                }));
            }
        }
        Self::from_parts(vertices, indices)
    }

    /// Ground that is `size` across in X and Z, centred on its node. The heights are in rows of `columns`, which run
    /// along +X and follow each other along +Z.
    ///
    /// # Errors
    ///
    /// The heights do not make a grid of at least two by two, or a number is out of range.
    pub fn height_field(size: Vec2, columns: usize, heights: &[f32]) -> Result<Self> {
        let rows = Self::check_height_field(size, columns, heights)?;
        let vertex = |(index, &height): (usize, &f32)| {
            let uv = Vec2::new(
                (index % columns) as f32 / (columns - 1) as f32,
                (index / columns) as f32 / (rows - 1) as f32,
            );
            let across = (uv - 0.5) * size;
            Vertex { position: Vec3::new(across.x, height, across.y), normal: Vec3::ZERO, uv, color: WHITE }
        };
        let (mut vertices, stride): (Vec<_>, _) = (heights.iter().enumerate().map(vertex).collect(), columns as u32);
        let cells = (0..stride * (rows as u32 - 1)).filter(|corner| corner % stride != stride - 1);
        let indices: Vec<_> =
            cells.flat_map(|at| [at, at + stride, at + 1, at + stride, at + stride + 1, at + 1]).collect();
        smooth_normals(&mut vertices, &indices);
        Ok(Self::from_parts(vertices, indices))
    }

    /// Returns the number of rows.
    #[doc(hidden)]
    pub fn check_height_field(size: Vec2, columns: usize, heights: &[f32]) -> Result<usize> {
        let count = heights.len();
        require!(
            columns >= 2 && count.is_multiple_of(columns) && count / columns >= 2,
            "{count} heights in rows of {columns} do not make a grid of at least two by two"
        );
        require!(size.is_finite() && size.min_element() > 0.0, "the height field's size {size} must be positive");
        require!(heights.iter().all(|height| height.is_finite()), "a height is not finite");
        Ok(count / columns)
    }

    /// A box of these full side lengths, centred on its node.
    pub fn cuboid(width: f32, height: f32, depth: f32) -> Self {
        let half = Vec3::new(width, height, depth).map(length) / 2.0;
        let (mut vertices, mut indices) = (Vec::with_capacity(24), Vec::with_capacity(36));
        for normal in [Vec3::X, Vec3::NEG_X, Vec3::Y, Vec3::NEG_Y, Vec3::Z, Vec3::NEG_Z] {
            let up = if normal.y == 0.0 { Vec3::Y } else { Vec3::NEG_Z * normal.y };
            let right = up.cross(normal);
            indices.extend([0, 1, 2, 0, 2, 3].map(|corner| vertices.len() as u32 + corner));
            for uv in [Vec2::ZERO, Vec2::Y, Vec2::ONE, Vec2::X] {
                let position = (normal + right * (uv.x * 2.0 - 1.0) + up * (1.0 - uv.y * 2.0)) * half;
                vertices.push(Vertex { position, normal, uv, color: WHITE });
            }
        }
        Self::from_parts(vertices, indices).made_as(Primitive::Cuboid { size: [width, height, depth] })
    }

    /// A ball, centred on its node.
    pub fn sphere(radius: f32) -> Self {
        Self::capsule(radius, 0.0)
    }

    /// A cylinder along Y with round ends. `length` is that of the straight part.
    pub fn capsule(radius: f32, length: f32) -> Self {
        let (radius, length) = (self::length(radius), self::length(length));
        let upper = (0..=RINGS_IN_A_CAP).map(|ring| (ring, 0.0));
        // A ball has one ring at its equator, and a capsule has two.
        let lower = (RINGS_IN_A_CAP + u32::from(length == 0.0)..=2 * RINGS_IN_A_CAP).map(|ring| (ring, length));
        let outline = (PI * radius + length).max(f32::MIN_POSITIVE);
        let mut vertices = Vec::new();
        for (ring, drop) in upper.chain(lower) {
            let angle = PI * ring as f32 / (2 * RINGS_IN_A_CAP) as f32;
            for segment in 0..=SEGMENTS {
                let u = segment as f32 / SEGMENTS as f32;
                let (across, up) = libm::sincosf(angle);
                let normal = outwards(u) * across + Vec3::Y * up;
                let position = normal * radius + Vec3::Y * (length / 2.0 - drop);
                vertices.push(Vertex {
                    position,
                    normal,
                    uv: Vec2::new(u, (angle * radius + drop) / outline),
                    color: WHITE,
                });
            }
        }
        let stride = SEGMENTS + 1;
        let bands = vertices.len() as u32 / stride - 1;
        let mut indices = Vec::new();
        for band in 0..bands {
            for corner in band * stride..band * stride + SEGMENTS {
                // One triangle of each quad at a pole would have no area.
                if band + 1 < bands {
                    indices.extend([corner, corner + stride, corner + stride + 1]);
                }
                if band > 0 {
                    indices.extend([corner, corner + stride + 1, corner + 1]);
                }
            }
        }
        let primitive =
            if length == 0.0 { Primitive::Sphere { radius } } else { Primitive::Capsule { radius, length } };
        Self::from_parts(vertices, indices).made_as(primitive)
    }
}
