//! The cards that stand for far trees. Each is a picture of a model's near level, from one of several heights.

use std::f32::consts::FRAC_PI_2;
use std::sync::LazyLock;

use fourfold::glam::{Mat3, UVec2, Vec2, Vec3, Vec3Swizzles, Vec4};
use fourfold::wgpu_30::wgpu::TextureFormat;

use super::leaves::LEAVES;
use super::species::{MODELS, TREES, TreeVertex};
use super::textures::{Picture, Texels};

const SIDE: u32 = 128;
/// From the side to straight above. `trees.wgsl` has this, the radius of the sphere that a card holds, and what its colours are
/// multiplied by to use a byte well.
const VIEWS: usize = 4;
const RADIUS: f32 = 0.56;
const GAIN: f32 = 3.0;

/// The colours for each model and view, and then the normals for each, in the card's axes and with the openness. All are multiplied by
/// alpha.
pub(super) static CARDS: LazyLock<Texels> = LazyLock::new(|| {
    let leaves = LEAVES.each_ref().map(Picture::halved);
    let (colors, normals): (Vec<_>, Vec<_>) =
        (0..MODELS * VIEWS).map(|layer| bake(layer / VIEWS, layer % VIEWS, &leaves)).unzip();
    Texels::new(&[colors, normals].concat(), TextureFormat::Rgba8Unorm)
});

fn bake(model: usize, view: usize, leaves: &[Picture]) -> (Picture, Picture) {
    let (turn, run) = (Mat3::from_rotation_x(view as f32 / (VIEWS - 1) as f32 * FRAC_PI_2), &TREES.meshes[model]);
    let blank = Picture::from_fn(UVec2::splat(SIDE), |_| Vec4::ZERO);
    let (mut colors, mut normals, mut depths) = (blank.clone(), blank, vec![f32::MIN; (SIDE * SIDE) as usize]);
    for triangle in TREES.indices[run.start as usize..run.end as usize].as_chunks::<3>().0 {
        let corners = triangle.map(|index| &TREES.vertices[index as usize]);
        let [a, b, c] = corners
            .map(|it| (turn * (it.position - Vec3::Y / 2.0) * Vec3::new(0.5, -0.5, 0.5) / RADIUS + 0.5) * SIDE as f32);
        let (area, low, high) =
            ((b - a).xy().perp_dot((c - a).xy()), a.min(b).min(c).xy().as_uvec2(), a.max(b).max(c).xy().as_uvec2());
        for at in
            (low.y..=high.y.min(SIDE - 1)).flat_map(|y| (low.x..=high.x.min(SIDE - 1)).map(move |x| UVec2::new(x, y)))
        {
            let (from_a, index) = (at.as_vec2() + 0.5 - a.xy(), (at.y * SIDE + at.x) as usize);
            let shares = Vec2::new(from_a.perp_dot((c - a).xy()), (b - a).xy().perp_dot(from_a)) / area;
            let weights = Vec3::new(1.0 - shares.element_sum(), shares.x, shares.y);
            let depth = weights.dot(Vec3::new(a.z, b.z, c.z));
            if weights.cmpge(Vec3::ZERO).all() && depth > depths[index] {
                let blend = |part: fn(&TreeVertex) -> Vec3| {
                    Mat3::from_cols(part(corners[0]), part(corners[1]), part(corners[2])) * weights
                };
                let leaf = &leaves[corners[0].uv.z as usize];
                let texel = leaf.get((blend(|it| it.uv).xy().fract_gl() * leaf.size.as_vec2()).as_uvec2());
                if texel.y > 0.4 {
                    let (normal, openness) =
                        (turn * blend(|it| it.normal).normalize_or_zero(), blend(|it| Vec3::splat(it.openness)).x);
                    colors.pixels[index] = (blend(|it| it.color) * texel.x / texel.y * GAIN).extend(1.0);
                    (normals.pixels[index], depths[index]) = ((normal / 2.0 + 0.5).extend(openness.min(1.0)), depth);
                }
            }
        }
    }
    (colors, normals)
}
