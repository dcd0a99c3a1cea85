//! A land as the GPU has it: its heights, its maps, and the numbers that say how to read them.

use bytemuck::{Pod, Zeroable};
use fourfold::glam::{IVec2, Mat4, UVec2, UVec4, Vec2, Vec3, Vec3Swizzles, Vec4};
use fourfold::gpu::{DrawnNode, ViewDevice};
use fourfold::wgpu_30::wgpu::{self, TextureFormat};

use super::air::Air;
use super::textures::{Picture, Texels};
use super::view::Detail;
use crate::land::Grid;
use crate::water::{Waters, Waves};
use crate::{Land, Patch, Terrain, smoothstep};

/// The width of the texture that holds the heights one after another. `land.wgsl` has the same.
const ROW: usize = 4096;
/// The most cells that a side of the map of slopes has.
const RELIEF_CELLS: u32 = 2048;
/// The steepest slope that a patch can add.
const STEEPEST: f32 = 8.0;

/// As `land.wgsl` has it.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(super) struct LandUniforms {
    matrix: Mat4,
    corner: Vec2,
    cells: Vec2,
    /// The scale and the offset from a place to the coordinates of the relief, the cover and the hills' shadows.
    mappings: [Vec4; 3],
    /// The shore, the beach's height, the tree line and the snow line.
    levels: Vec4,
    runway: Vec4,
    eye: Vec3,
    perspective: f32,
    /// The flat distance, the altitude, the plants' scale and the grass's height.
    detail: Vec4,
    wind: Vec3,
    cell: f32,
    light: Vec3,
    shadow_cell: f32,
    /// The water's level, whether it is endless, and the amplitude and the phase of the shore's waves.
    water: Vec4,
    swells: [[f32; 4]; 8],
    layers: UVec2,
    patch_count: u32,
    ripples: f32,
    /// The index of its node, and whether the camera is under its water.
    node: UVec4,
    patches: [GpuPatch; Patch::LIMIT + 1],
}

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct GpuPatch {
    /// Its least and greatest cells.
    area: Vec4,
    /// Its split, how many heights a row has, and where its heights and its slopes begin.
    layout: UVec4,
}

fn mapping(grid: &Grid) -> Vec4 {
    let scale = (grid.samples.as_vec2() * grid.cell).recip();
    Vec4::from((scale, (grid.cell / 2.0 - grid.min) * scale))
}

/// The textures of a land, in the order of their bindings, and those of its uniforms that never change.
pub(super) struct LandMaps {
    pub(super) textures: [wgpu::TextureView; 4],
    fixed: LandUniforms,
}

/// The slope, and how open the ground is to the sky.
fn relief(heights: &Grid) -> Picture {
    let reach = (45.0 / heights.cell).ceil().min(16.0) as i32;
    let near = heights.blurred((reach + 1) / 2).blurred(reach);
    let wide = near.blurred(2 * reach).blurred(4 * reach);
    Picture::from_fn(heights.samples, |at| {
        let (at, span) = (at.as_ivec2(), heights.cell * reach as f32);
        let hollow = |mean: &Grid, span: f32| (mean.get(at) - heights.get(at)) / span;
        Vec4::from((
            heights.slope(at),
            (1.0 - 1.1 * hollow(&near, span) - hollow(&wide, 4.0 * span)).clamp(0.45, 1.1),
            0.0,
        ))
    })
}

/// How much of the sky the trees' crowns hide.
fn canopy(land: &Land) -> Texels {
    let size = (land.size() / 6.0).clamp(Vec2::splat(64.0), Vec2::splat(1280.0)).as_uvec2();
    let (mut picture, texel) = (Picture::from_fn(size, |_| Vec4::ZERO), land.size() / size.as_vec2());
    for tree in land.trees() {
        let (middle, reach) = (
            (tree.position.xz() - land.base.min) / texel - 0.5,
            (Vec2::splat(0.4 * tree.height) / texel).max(Vec2::ONE),
        );
        let (low, high) =
            ((middle - reach).ceil().as_ivec2().max(IVec2::ZERO), (middle + reach).as_ivec2().min(size.as_ivec2() - 1));
        let most = (0.4 * tree.height / texel.x).min(1.0).powi(2);
        for at in (low.y..=high.y).flat_map(|z| (low.x..=high.x).map(move |x| IVec2::new(x, z))) {
            let hidden = &mut picture.pixels[(at.y * size.x as i32 + at.x) as usize].x;
            *hidden += (1.0 - *hidden) * most * smoothstep(1.0, 0.2, ((at.as_vec2() - middle) / reach).length());
        }
    }
    Texels::new(&[picture], TextureFormat::R8Unorm)
}

impl LandMaps {
    pub(super) fn new(device: &ViewDevice, land: &Land, shadows: &Grid) -> Self {
        let (base, cover, coarse) = (&land.base, &land.cover, land.base.coarsened(RELIEF_CELLS));
        let mut fixed = LandUniforms {
            corner: base.min,
            cells: (base.samples - 1).as_vec2(),
            mappings: [&coarse, &cover.forest, shadows].map(mapping),
            levels: Vec4::new(cover.shore, cover.beach_height, cover.tree_line, cover.snow_line),
            runway: land.landmarks().map_or(Vec4::ZERO, |it| Vec4::from((it.runway.center(), it.runway.size() / 2.0))),
            cell: base.cell,
            shadow_cell: shadows.cell,
            patch_count: land.patches.len() as u32,
            ..Zeroable::zeroed()
        };
        let slopes = [0, 1].map(|axis| coarse.map(|at, _| coarse.slope(at)[axis]));
        let mut words: Vec<u32> = base.values.iter().map(|height| height.to_bits()).collect();
        for (patch, uniform) in land.patches.iter().zip(&mut fixed.patches) {
            let (grid, own, first) = (&patch.grid, patch.footprint, words.len() as u32);
            let layout = UVec4::new(own.split, grid.samples.x, first, first + grid.values.len() as u32);
            *uniform = GpuPatch { area: Vec4::from((own.min.as_vec2(), own.max.as_vec2())), layout };
            words.extend(grid.values.iter().map(|height| height.to_bits()));
            // What it adds to the relief's slope. That is nothing where it has blended into the base, whose facets are not to show.
            let change = grid.map(|at, place| grid.get(at) - base.triangle_at(place).0);
            let size =
                change.map(|at, _| change.get(at).abs() + change.slope(at).length() * grid.cell).blurred(1).blurred(2);
            for at in (0..grid.samples.y as i32).flat_map(|z| (0..grid.samples.x as i32).map(move |x| IVec2::new(x, z)))
            {
                let place = grid.min + at.as_vec2() * grid.cell;
                let added = grid.slope(at) - Vec2::new(slopes[0].bilinear(place), slopes[1].bilinear(place));
                let packed = (added * smoothstep(0.0, 0.02 * grid.cell, size.get(at)) / STEEPEST * 32_767.0)
                    .to_array()
                    .map(|it| it as i16);
                words.push(bytemuck::cast(packed));
            }
        }
        words.resize(words.len().next_multiple_of(ROW), 0);
        let size = UVec2::new(ROW as u32, (words.len() / ROW) as u32);
        let shares = |at: UVec2| {
            [&cover.forest, &cover.farmland, &cover.moisture, &cover.exposure].map(|it| it.get(at.as_ivec2())).into()
        };
        let textures = [
            Texels::plain(size, TextureFormat::R32Uint, bytemuck::cast_slice(&words).to_vec()).upload(device),
            Texels::new(&[relief(&coarse)], TextureFormat::Rgba16Float).upload(device),
            Texels::new(&[Picture::from_fn(cover.forest.samples, shares)], TextureFormat::Rgba8Unorm).upload(device),
            canopy(land).upload(device),
        ];
        Self { textures, fixed }
    }

    /// For one picture. `mean_wind` is without gusts.
    pub(super) fn uniforms(
        &self,
        node: &DrawnNode<'_, Terrain>,
        detail: &Detail,
        (air, mean_wind): (&Air, Vec3),
        time: f64,
    ) -> LandUniforms {
        let (terrain, inverse) = (node.component, node.matrix.inverse());
        let turned = |vector: Vec3| inverse.transform_vector3(vector).normalize_or_zero() * vector.length();
        let water = terrain.water.unwrap_or_default();
        let Waves { swells, shore } = Waves::new(&water, turned(mean_wind), time);
        let surface = Waters::new(terrain, turned(mean_wind), time).and_then(|waters| waters.at(detail.eye.xz()));
        let is_under = surface.is_some_and(|it| detail.perspective > 0.0 && detail.eye.y < it.position.y);
        LandUniforms {
            matrix: node.matrix.into(),
            eye: detail.eye,
            perspective: detail.perspective,
            detail: Vec4::new(detail.flat_distance, detail.altitude, detail.plant_scale, terrain.grass),
            wind: turned(air.wind),
            light: turned(air.source),
            water: Vec4::new(water.level + water.tide, f32::from(water.endless), shore[0], shore[1]),
            swells,
            node: UVec4::new(node.index, is_under.into(), 0, 0),
            layers: bytemuck::cast(node.layers.bits()),
            ripples: (0.035 + 0.013 * mean_wind.length().min(25.0)) * water.waves.sqrt().min(1.0),
            ..self.fixed
        }
    }
}

impl LandUniforms {
    /// The direction to the sun or the moon, in the terrain's space.
    pub(super) fn light(&self) -> Vec3 {
        self.light
    }
}
