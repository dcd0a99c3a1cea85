//! One of an impostor's pictures, drawn with a depth buffer at twice its size.

use std::f32::consts::{PI, TAU};

use fourfold_core::Color;
use fourfold_texture::{ColorSpace, Wrap};
use glam::{Mat3, Vec2, Vec3, Vec4};

use super::VIEWS;
use crate::{AlphaMode, Material, Mesh, TextureMap};

/// What is nearest at a point of the picture.
#[derive(Clone, Copy)]
struct Sample {
    depth: f32,
    color: Vec3,
    normal: Vec3,
}

pub(super) struct View {
    /// In samples.
    side: usize,
    samples: Vec<Option<Sample>>,
}

/// The light and the alpha of the nearest texel.
fn texel(TextureMap { texture, transform, strength, .. }: &TextureMap, uv: Vec2) -> Vec4 {
    let (size, uv) = (texture.size().as_vec2(), transform.transform_point2(uv));
    let [x, y] = [0, 1].map(|axis| {
        let share = match texture.sampling().wrap[axis] {
            Wrap::Repeat => uv[axis] - uv[axis].floor(),
            Wrap::Mirror => (uv[axis] - 2.0 * (uv[axis] / 2.0).round()).abs(),
            _ => uv[axis],
        };
        (share * size[axis]).min(size[axis] - 1.0) as usize
    });
    let [r, g, b, a] = texture.rgba().as_chunks::<4>().0[y * size.x as usize + x].map(|byte| f32::from(byte) / 255.0);
    let color = if texture.declared_space() == Some(ColorSpace::Linear) {
        Color::linear(r, g, b)
    } else {
        Color::srgb(r, g, b)
    };
    Vec4::ONE.lerp(color.alpha(a).into(), *strength)
}

/// From the mesh's space to that of a view, which looks along its own -Z.
fn inwards([column, row]: [usize; 2]) -> Mat3 {
    let (sin, cos) = libm::sincosf(column as f32 * TAU / VIEWS[0] as f32);
    let (rise, level) = libm::sincosf((row as f32 / (VIEWS[1] - 1) as f32 - 0.5) * PI);
    let (right, back) = (Vec3::new(cos, 0.0, -sin), Vec3::new(sin * level, rise, cos * level));
    Mat3::from_cols(right, back.cross(right), back).transpose()
}

impl View {
    pub(super) fn of(
        mesh: &Mesh,
        (materials, is_tinted): (&[Material], bool),
        place: [usize; 2],
        pixels: usize,
    ) -> Self {
        let mut view = Self { side: 2 * pixels, samples: vec![None; 4 * pixels * pixels] };
        let turn = inwards(place);
        for (group, run) in mesh.groups().enumerate() {
            let material = &materials[group.min(materials.len() - 1)];
            let tint = if is_tinted { Color::WHITE.alpha(material.color.a) } else { material.color };
            for corners in mesh.indices()[run.start as usize..run.end as usize].as_chunks::<3>().0 {
                view.draw(mesh, corners.map(|corner| corner as usize), turn, (material, tint.into()));
            }
        }
        view
    }

    fn draw(&mut self, mesh: &Mesh, corners: [usize; 3], turn: Mat3, (material, tint): (&Material, Vec4)) {
        let (bounds, vertices, half) = (mesh.bounds(), corners.map(|it| mesh.vertices()[it]), self.side as f32 / 2.0);
        let seen = vertices.map(|vertex| turn * (vertex.position - bounds.center) / bounds.radius);
        let [a, b, c] = seen.map(|at| Vec2::new(1.0 + at.x, 1.0 - at.y) * half);
        let (facet, area) = ((seen[1] - seen[0]).cross(seen[2] - seen[0]), (b - a).perp_dot(c - a));
        if area == 0.0 || (facet.z < 0.0 && !material.double_sided) {
            return;
        }
        let cutoff = match material.alpha_mode {
            AlphaMode::Opaque => f32::NEG_INFINITY,
            AlphaMode::Mask(cutoff) => cutoff,
            AlphaMode::Blend => 0.5,
        };
        let map = material.maps().and_then(|maps| maps.color.as_ref());
        let (low, high) =
            ((a.min(b).min(c) - 0.5).ceil(), (a.max(b).max(c) + 0.5).floor().min(Vec2::splat(2.0 * half)));
        for (x, y) in
            (low.y as usize..high.y as usize).flat_map(|y| (low.x as usize..high.x as usize).map(move |x| (x, y)))
        {
            let at = Vec2::new(x as f32, y as f32) + 0.5;
            let shares = Vec3::from([(b, c), (c, a), (a, b)].map(|(from, to)| (from - at).perp_dot(to - at) / area));
            let (depth, sample) = (shares.dot(seen.map(|it| it.z).into()), &mut self.samples[y * self.side + x]);
            if shares.min_element() < 0.0 || sample.is_some_and(|nearest| nearest.depth > depth) {
                continue;
            }
            let mixed =
                |value: &dyn Fn(usize) -> Vec4| -> Vec4 { (0..3).map(|corner| value(corner) * shares[corner]).sum() };
            let mapped = map.map_or(Vec4::ONE, |map| {
                let uv = mixed(&|it| (mesh.uv(corners[it], map.uv_set), 0.0, 0.0).into());
                texel(map, Vec2::new(uv.x, uv.y))
            });
            let color = tint * mapped * mixed(&|it| Vec4::from(vertices[it].color.map(f32::from)) / 65535.0);
            if color.w >= cutoff {
                let normal = (turn * mixed(&|it| vertices[it].normal.extend(0.0)).truncate())
                    .normalize_or(facet.normalize_or_zero());
                *sample = Some(Sample { depth, color: color.truncate(), normal: normal * facet.z.signum() });
            }
        }
    }

    /// Row by row, the bytes of each texel's colour and of its normal. An empty one has the picture's mean colour, so that filtering
    /// leaves no dark rim.
    pub(super) fn texels(&self) -> impl Iterator<Item = [[u8; 4]; 2]> {
        let weighed = |sample: &Sample| sample.color.extend(1.0);
        let whole: Vec4 = self.samples.iter().flatten().map(weighed).sum();
        let corners =
            (0..self.side).step_by(2).flat_map(move |y| (0..self.side).step_by(2).map(move |x| y * self.side + x));
        corners.map(move |first| {
            let samples = [0, 1, self.side, self.side + 1].map(|offset| self.samples[first + offset]);
            let own: Vec4 = samples.iter().flatten().map(weighed).sum();
            let sum = if own.w > 0.0 { own } else { whole };
            let color = Color::from((sum / sum.w.max(1.0)).with_w(own.w / 4.0).to_array());
            let normal = samples.iter().flatten().map(|sample| sample.normal).sum::<Vec3>().normalize_or(Vec3::Z);
            [color.to_srgb_bytes(), (normal.extend(1.0) * 127.5 + 128.0).to_array().map(|part| part as u8)]
        })
    }
}
