//! The pictures on the trees' leaf cards and on their bark. Each pixel is a brightness and an alpha, with the first multiplied by the
//! second.

use std::f32::consts::TAU;
use std::sync::LazyLock;

use fourfold::Random;
use fourfold::glam::{UVec2, Vec2, Vec4};

use super::textures::Picture;
use crate::noise::Noise;

const SIDE: u32 = 128;

/// A layer of the texture.
#[derive(Clone, Copy)]
pub(super) enum Foliage {
    Broad,
    Small,
    /// A branch of spruce, which grows along the picture's Y.
    Frond,
    Needles,
    Bark,
}

/// In the order of [`Foliage`].
pub(super) static LEAVES: LazyLock<[Picture; 5]> =
    LazyLock::new(|| [sprig(120, 0.105, 0.3), sprig(190, 0.066, 0.34), frond(), tufts(), bark()]);

fn blank() -> Picture {
    Picture::from_fn(UVec2::splat(SIDE), |_| Vec4::ZERO)
}

/// Paints a shape that is pointed at both ends. Its places and its greatest half-width are shares of the picture's side.
fn paint_leaf(picture: &mut Picture, [stem, tip]: [Vec2; 2], width: f32, brightness: f32) {
    let [stem, tip] = [stem, tip].map(|it| it * SIDE as f32);
    let (width, way) = (width * SIDE as f32, tip - stem);
    let (low, high) = (
        (stem.min(tip) - width - 1.0).as_uvec2(),
        (stem.max(tip) + width + 1.0).as_uvec2().min(UVec2::splat(SIDE - 1)),
    );
    for at in (low.y..=high.y).flat_map(|y| (low.x..=high.x).map(move |x| UVec2::new(x, y))) {
        let from_stem = at.as_vec2() + 0.5 - stem;
        let (along, across) = (from_stem.dot(way) / way.length_squared(), from_stem.perp_dot(way) / way.length());
        let coverage = (width * 4.0 * along * (1.0 - along) - across.abs() + 0.5).clamp(0.0, 1.0)
            * f32::from((0.0..1.0).contains(&along));
        let pixel = &mut picture.pixels[(at.y * SIDE + at.x) as usize];
        *pixel = pixel.lerp(Vec4::new(brightness * if across > 0.0 { 1.0 } else { 0.86 }, 1.0, 0.0, 0.0), coverage);
    }
}

fn sprig(count: u32, length: f32, breadth: f32) -> Picture {
    let (mut picture, mut random) = (blank(), Random::seeded(count.into()));
    for index in 0..count {
        let angle = random.range(0.0..TAU);
        let reach = (0.48 - length) * random.range(0.02..1.0).sqrt() * (0.86 + 0.14 * (5.0 * angle).sin());
        let stem = 0.5 + Vec2::from_angle(angle) * reach;
        let tip = stem + Vec2::from_angle(angle + random.range(-1.1..1.1)) * length * random.range(0.75..1.0);
        paint_leaf(
            &mut picture,
            [stem, tip],
            length * breadth,
            (0.5 + 0.4 * index as f32 / count as f32) * random.range(0.85..1.1),
        );
    }
    picture
}

fn frond() -> Picture {
    let (mut picture, mut random) = (blank(), Random::seeded(3));
    for index in 0..46 {
        let (along, side) = (index as f32 / 46.0, if index % 2 == 0 { 1.0 } else { -1.0 });
        let length = 0.56 * (1.02 - along) * (along * 4.0 + 0.35).min(1.0) * random.range(0.7..1.1) + 0.05;
        let (stem, way) = (Vec2::new(0.5, 0.02 + 0.88 * along), Vec2::new(side * 0.8, 0.6));
        paint_leaf(&mut picture, [stem, stem + way * length], 0.02, 0.55 + 0.25 * along);
        for _ in 0..(length * 50.0) as u32 {
            let share = random.range(0.1..0.95);
            let (from, needle) = (stem + way * length * share, Vec2::from_angle(random.range(-1.0..1.0)).rotate(way));
            paint_leaf(
                &mut picture,
                [from, from + needle * 0.055],
                0.006,
                (0.55 + 0.4 * share) * random.range(0.85..1.1),
            );
        }
    }
    paint_leaf(&mut picture, [Vec2::new(0.5, -0.3), Vec2::new(0.5, 0.99)], 0.014, 0.5);
    picture
}

fn tufts() -> Picture {
    let (mut picture, mut random) = (blank(), Random::seeded(4));
    for index in 0..34 {
        let middle = 0.5 + Vec2::from_angle(random.range(0.0..TAU)) * 0.37 * random.range(0.0..1.0).sqrt();
        for _ in 0..26 {
            let tip = middle + Vec2::from_angle(random.range(0.0..TAU)) * random.range(0.06..0.11);
            paint_leaf(&mut picture, [middle, tip], 0.005, (0.55 + index as f32 / 90.0) * random.range(0.85..1.1));
        }
    }
    picture
}

fn bark() -> Picture {
    let noise = Noise::new(6);
    Picture::from_fn(UVec2::splat(SIDE), |at| {
        let furrows = noise.wrapped(at.as_vec2() / SIDE as f32 * Vec2::new(16.0, 4.0), |cell| {
            cell & fourfold::glam::IVec2::new(15, 3)
        });
        Vec4::new(0.4 + furrows.abs().min(0.5), 1.0, 0.0, 0.0)
    })
}
