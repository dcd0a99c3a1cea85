//! Textures of noise that tile.

use std::f32::consts::TAU;
use std::sync::LazyLock;

use fourfold::Random;
use fourfold::glam::{IVec2, UVec2, Vec2, Vec4};
use fourfold::wgpu_30::wgpu::TextureFormat;

use super::textures::{Picture, Texels};
use crate::noise::Noise;

/// `air.wgsl` has the same.
const SIDE: u32 = 256;

/// Cloudy noise and puffy noise, each about 0.5, and the slope of a rocky surface.
pub(super) static NOISE: LazyLock<Texels> = LazyLock::new(|| {
    let noise = Noise::new(11);
    let layers = Picture::from_fn(UVec2::splat(SIDE), |at| {
        let at = at.as_vec2() / SIDE as f32;
        let octave = |field: u32, cells: i32| {
            noise.other(field + cells as u32).wrapped(at * cells as f32, |cell| cell & (cells - 1))
        };
        let cloudy: f32 = [(4, 0.5), (8, 0.32), (16, 0.2), (32, 0.12), (64, 0.07), (128, 0.04)]
            .map(|(cells, height)| octave(0, cells) * height)
            .iter()
            .sum();
        let rocky: f32 = [(4, 1.0), (8, 0.5), (16, 0.26), (32, 0.13), (64, 0.06)]
            .map(|(cells, height)| octave(200, cells).abs() * height)
            .iter()
            .sum();
        let puffy: f32 = [(4, 0.55), (8, 0.3), (16, 0.17), (32, 0.09)]
            .map(|(cells, height)| (0.43 - nearest(noise, at, cells)) * height)
            .iter()
            .sum();
        Vec4::new(0.5 + 0.68 * cloudy, 0.5 + 1.45 * puffy, -rocky, 0.0)
    });
    let with_slopes = Picture::from_fn(layers.size, |at| {
        let rise = |way: UVec2| (layers.get((at + way) % SIDE).z - layers.get((at + SIDE - way) % SIDE).z) * 6.0;
        layers.get(at).with_z(rise(UVec2::X)).with_w(rise(UVec2::Y))
    });
    Texels::new(&[with_slopes], TextureFormat::Rgba16Float)
});

/// The slope of ripples, and a net of foam.
pub(super) static RIPPLES: LazyLock<Texels> = LazyLock::new(|| {
    let (mut random, noise) = (Random::seeded(5), Noise::new(12));
    let cosines: Vec<_> = (0..SIDE).map(|index| (index as f32 / SIDE as f32 * TAU).cos()).collect();
    let wave = |index: u32| {
        let vector = (Vec2::from_angle(random.range(0.0..TAU)) * 3.0 * 1.036_f32.powi(index as i32)).round();
        (vector.as_ivec2(), vector.normalize() * 0.16, random.index(SIDE as usize) as i32)
    };
    let waves: Vec<_> = (0..64).map(wave).collect();
    let ripples = Picture::from_fn(UVec2::splat(SIDE), |at| {
        let slope: Vec2 = waves
            .iter()
            .map(|(vector, slope, phase)| slope * cosines[(vector.dot(at.as_ivec2()) + phase) as usize % SIDE as usize])
            .sum();
        let foam =
            [(8, 0.7), (32, 0.5)].map(|(cells, share)| nearest(noise, at.as_vec2() / SIDE as f32, cells) * share);
        Vec4::new(slope.x, slope.y, foam[0] + foam[1], 0.0)
    });
    Texels::new(&[ripples], TextureFormat::Rgba16Float)
});

/// Worley's noise: the distance in cells to the nearest of some scattered points.
fn nearest(noise: Noise, at: Vec2, cells: i32) -> f32 {
    let (at, noise) = (at * cells as f32, noise.other(cells as u32));
    let distance = |index: i32| {
        let cell = at.as_ivec2() + IVec2::new(index % 3, index / 3) - 1;
        let [x, y, ..] = noise.shares(cell & (cells - 1));
        at.distance_squared(cell.as_vec2() + Vec2::new(x, y))
    };
    (0..9).map(distance).fold(f32::MAX, f32::min).sqrt()
}
