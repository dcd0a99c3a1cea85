//! A panorama as surfaces of each roughness reflect it.

use std::f32::consts::{PI, TAU};

use glam::{Vec3A, Vec4};
use half::f16;

use super::cube::{Cube, locate, middles};

/// The side of the cube for the roughest surfaces.
const LEAST_SIDE: usize = 8;

pub struct Radiance {
    /// That of the first level, which is what a mirror shows. Each other has half the side of the one before.
    pub side: u32,
    /// Six faces of half-precision texels each. Of `n` after the first, level `n * r * (2 - r)` is for the roughness `r`.
    pub levels: Vec<Vec<[u16; 4]>>,
    /// What they are to be multiplied by, since a sun is brighter than half precision holds.
    pub scale: f32,
    /// What a matt white surface shows, as factors of `terms` of its normal.
    pub diffuse: [Vec4; 9],
}

/// The spherical harmonics of the first three bands, without their constants. `surroundings.wgsl` has the same.
fn terms(way: Vec3A) -> [f32; 9] {
    let [x, y, z] = way.to_array();
    [1.0, x, y, z, x * y, y * z, z * x, x * x - y * y, 3.0 * z * z - 1.0]
}

/// For each term, the square of its constant, times its band's share of a cosine lobe, times the sphere's 4 pi.
const WEIGHTS: [f32; 9] = [1.0, 2.0, 2.0, 2.0, 3.75, 3.75, 3.75, 0.9375, 0.3125];

fn harmonics(cube: &Cube) -> [Vec4; 9] {
    let (mut sums, mut total) = ([Vec3A::ZERO; 9], 0.0);
    for (middle, light) in middles(cube.side).zip(&cube.texels) {
        let solid_angle = middle.length_recip() / middle.length_squared();
        total += solid_angle;
        sums.iter_mut().zip(terms(middle.normalize())).for_each(|(sum, term)| *sum += light * term * solid_angle);
    }
    std::array::from_fn(|term| (sums[term] * WEIGHTS[term] / total).extend(0.0))
}

/// Samples the GGX lobe, each sample from the level of the pyramid whose texels are as large as its share of the lobe.
fn blurred(pyramid: &[Cube], side: usize, roughness: f32) -> Cube {
    let (count, a2) = ((2048 / side).clamp(32, 256) as u32, roughness * roughness * roughness * roughness);
    let texel_angle = 4.0 * PI / pyramid[0].texels.len() as f32;
    let sample = |index: u32| {
        let (share, (sin, cos)) =
            ((index as f32 + 0.5) / count as f32, libm::sincosf(TAU * index.reverse_bits() as f32 / u32::MAX as f32));
        let cos2 = (1.0 - share) / (1.0 + (a2 - 1.0) * share);
        let (spread, peak) = (2.0 * (cos2 * (1.0 - cos2)).sqrt(), cos2 * (a2 - 1.0) + 1.0);
        let angle = 4.0 * PI * peak * peak / (a2 * count as f32);
        let level = (0.5 * libm::log2f(angle / texel_angle) + 0.5).clamp(0.0, pyramid.len() as f32 - 1.001);
        (Vec3A::new(cos * spread, sin * spread, 2.0 * cos2 - 1.0), level as usize, level.fract())
    };
    let samples: Vec<_> = (0..count).map(sample).filter(|(way, ..)| way.z > 0.0).collect();
    let total: f32 = samples.iter().map(|(way, ..)| way.z).sum();
    Cube::from_fn(side, |normal| {
        let ((right, up), mut sum) = (normal.any_orthonormal_pair(), Vec3A::ZERO);
        for &(local, level, share) in &samples {
            let place = locate(right * local.x + up * local.y + normal * local.z);
            sum += pyramid[level].at(place).lerp(pyramid[level + 1].at(place), share) * local.z;
        }
        sum / total
    })
}

impl Radiance {
    pub(super) fn new(sharp: Cube) -> Self {
        let brightest = sharp.texels.iter().map(|texel| texel.max_element()).fold(0.0, f32::max);
        let (side, scale) = (sharp.side, (brightest / 60_000.0).max(1.0));
        let pyramid: Vec<Cube> = std::iter::successors(Some(sharp), |it| (it.side > 2).then(|| it.halved())).collect();
        let pack = |cube: &Cube| {
            let half = |texel: &Vec3A| (texel / scale).extend(1.0).to_array().map(|part| f16::from_f32(part).to_bits());
            cube.texels.iter().map(half).collect()
        };
        let last = (side / LEAST_SIDE).ilog2();
        let rougher = (1..=last)
            .map(|level| pack(&blurred(&pyramid, side >> level, 1.0 - (1.0 - level as f32 / last as f32).sqrt())));
        let diffuse = harmonics(&pyramid[(side / 32).ilog2() as usize]);
        Self { side: side as u32, levels: [pack(&pyramid[0])].into_iter().chain(rougher).collect(), scale, diffuse }
    }
}
