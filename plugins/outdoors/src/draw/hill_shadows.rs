//! The shadows that hills cast on each other, at any distance from the camera.

use fourfold::glam::{IVec2, UVec2, Vec3, Vec3Swizzles, Vec4};
use fourfold::gpu::ViewDevice;
use fourfold::wgpu_30::wgpu::{self, TextureFormat};

use super::textures::{Picture, Texels};
use crate::land::Grid;
use crate::{Land, mix};

/// The most cells that a side of the map has.
const CELLS: u32 = 384;
/// The light's direction is rounded to this, so that the map is seldom made again and depends on no earlier picture.
const STEP: f32 = 1.0 / 512.0;

/// A texture of how far above the ground the hills' shadow reaches, and of the ground's height.
pub(super) struct HillShadows {
    pub(super) heights: Grid,
    pub(super) texture: wgpu::TextureView,
    light: Option<Vec3>,
}

/// Goes through the rows from the light's side. Each sample's shadow is the higher of the ground and the shadow in the row before.
fn shadow_tops(heights: &Grid, light: Vec3) -> Grid {
    let (mut tops, across) = (heights.map(|_, _| f32::MIN), light.xz());
    let major = across.abs().max_position();
    let Some(step) = Some(across / across[major].abs()).filter(|it| it.is_finite()) else { return tops };
    let (drop, sideways) = (light.y / across[major].abs() * heights.cell, step[1 - major]);
    let (rows, columns) = (heights.samples[major] as i32, heights.samples[1 - major] as i32);
    let at = |row, column| if major == 0 { IVec2::new(row, column) } else { IVec2::new(column, row) };
    for row in (1..rows).map(|count| if step[major] > 0.0 { rows - 1 - count } else { count }) {
        for column in 0..columns {
            let top = |column| at(row + step[major] as i32, column);
            let [straight, aside] =
                [column, column + sideways.signum() as i32].map(|it| tops.get(top(it)).max(heights.get(top(it))));
            let index = tops.index(at(row, column));
            tops.values[index] = mix(straight, aside, sideways.abs()) - drop;
        }
    }
    tops
}

impl HillShadows {
    pub(super) fn new(device: &ViewDevice, land: &Land) -> Self {
        let heights = land.base.coarsened(CELLS);
        let blank = Texels::plain(heights.samples, TextureFormat::Rg16Float, vec![0; 4 * heights.values.len()]);
        Self { texture: blank.upload(device), heights, light: None }
    }

    /// `light` is the direction to it, in the terrain's space.
    pub(super) fn update(&mut self, device: &ViewDevice, light: Vec3) {
        let light = (light / STEP).round() * STEP;
        if self.light.replace(light) == Some(light) {
            return;
        }
        let (Self { heights, .. }, mut bytes) = (&*self, Vec::new());
        let tops = shadow_tops(heights, light);
        let texel = |at: UVec2| {
            let (top, height) = (tops.get(at.as_ivec2()), heights.get(at.as_ivec2()));
            Vec4::new((top - height).clamp(-heights.cell, 30_000.0), height, 0.0, 0.0)
        };
        Picture::from_fn(heights.samples, texel).encode(TextureFormat::Rg16Float, &mut bytes);
        let (texture, bytes_per_row) = (self.texture.texture(), Some(4 * heights.samples.x));
        let layout = wgpu::TexelCopyBufferLayout { bytes_per_row, ..Default::default() };
        device.queue().write_texture(texture.as_image_copy(), &bytes, layout, texture.size());
    }
}

#[cfg(test)]
mod tests {
    use fourfold::glam::Vec2;

    use super::*;

    #[test]
    fn a_walls_shadow_is_its_height_over_the_tangent_of_the_suns_elevation() {
        // A wall 30 high along X = 0, and a sun in the east whose tangent is a quarter.
        let heights =
            Grid::from_fn(
                Vec2::splat(-200.0),
                10.0,
                UVec2::splat(41),
                |_, place| if place.x == 0.0 { 30.0 } else { 0.0 },
            );
        let tops = shadow_tops(&heights, Vec3::new(4.0, 1.0, 0.0).normalize());
        for (x, top) in [(-40.0, 20.0), (-120.0, 0.0), (50.0, -2.5)] {
            assert!((tops.bilinear(Vec2::new(x, 0.0)) - top).abs() < 1e-3, "at {x}");
        }
    }
}
