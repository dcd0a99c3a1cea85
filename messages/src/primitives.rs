//! The meshes that match the collider shapes.

use std::f32::consts::{PI, TAU};

use glam::{Vec2, Vec3};

use crate::{Mesh, Vertex};

const SEGMENTS: u32 = 32;
const RINGS_IN_A_CAP: u32 = 8;
const WHITE: [u16; 4] = [u16::MAX; 4];

/// A negative length becomes one that the scene refuses.
fn length(value: f32) -> f32 {
    if value >= 0.0 { value } else { f32::NAN }
}

impl Mesh {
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
        Self::from_parts(vertices, Vec::new(), indices)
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
                let normal = Vec3::new(angle.sin() * (u * TAU).sin(), angle.cos(), angle.sin() * (u * TAU).cos());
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
        Self::from_parts(vertices, Vec::new(), indices)
    }
}
