//! The numbers that are the same throughout a pass, as `globals.wgsl`, `inputs.wgsl` and `filters.wgsl` read them.

use bytemuck::{Pod, Zeroable};
use fourfold_render::{GpuLight, Picture};
use fourfold_scene2d::Tier;
use fourfold_scene3d::shader::Uniforms;
use fourfold_scene3d::{Effects, EnvironmentLight, Light, Shadows};
use glam::{Mat4, Vec2, Vec3, Vec4};

/// Blocks that share a buffer begin at multiples of this.
pub(crate) const BLOCK_BYTES: u32 = 256;

#[derive(Clone, Copy, Default, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct Globals {
    clip_from_world: Mat4,
    eye: Vec4,
    depth_plane: Vec4,
    rays: [[Vec4; 3]; 2],
    origin: Vec3,
    time: f32,
    size: Vec2,
    scale_factor: f32,
    up: f32,
    exposure: f32,
    fog_falloff: f32,
    z_up: f32,
    padding: f32,
    viewer: Vec4,
    mirror: Vec4,
    /// Its colour and its density, its glow and its layer's density, and the way to the glow and the layer's level.
    fog: [Vec4; 3],
    unused: [Vec4; 12],
}

// `own.wgsl` finds these by their places.
const _: () =
    assert!(std::mem::offset_of!(Globals, time) == 12 * 16 + 12 && std::mem::offset_of!(Globals, size) == 13 * 16);
const _: () = assert!(Globals::BYTES.is_multiple_of(BLOCK_BYTES) && size_of::<Settings>() == BLOCK_BYTES as usize);

impl Globals {
    pub(crate) const BYTES: u32 = size_of::<Self>() as u32;

    /// For the scene, for what is on the screen, and then for each shadow map.
    pub(crate) fn all<'a>(picture: &Picture<'a>) -> impl Iterator<Item = Self> + 'a {
        let scene = Self::of(picture);
        let rays = [[Vec4::ZERO; 3], [Vec4::ZERO, Vec4::ZERO, Vec4::NEG_Z]];
        let screen =
            Self { clip_from_world: picture.extent.clip_from_overlay(), eye: Vec4::Z, rays, up: -1.0, ..scene };
        let tiles =
            picture.lighting.tiles.iter().map(move |tile| Self { clip_from_world: tile.clip_from_world, ..scene });
        [scene, screen].into_iter().chain(tiles).map(|it| Self { viewer: it.clip_from_world.inverse().z_axis, ..it })
    }

    pub(crate) fn offset(tier: Tier) -> u32 {
        u32::from(tier == Tier::Overlay) * Self::BYTES
    }

    pub(crate) fn tile_offset(tile: usize) -> u32 {
        (2 + tile as u32) * Self::BYTES
    }

    pub(crate) fn tile_at(offset: u32) -> usize {
        (offset / Self::BYTES - 2) as usize
    }

    fn of(picture: &Picture<'_>) -> Self {
        let mut globals = Self {
            origin: picture.origin,
            time: picture.time as f32,
            size: picture.extent.size.as_vec2(),
            scale_factor: picture.extent.scale_factor,
            up: 1.0,
            exposure: 1.0,
            z_up: picture.environment.up.axis().z,
            ..Self::default()
        };
        if let Some(view) = picture.view {
            let (position, back) = (view.pose.translation, view.pose.matrix3.z_axis);
            let parallel = view.eye().pixel[1] == 0.0;
            globals.up = if view.eye().y_down { -1.0 } else { 1.0 };
            globals.clip_from_world = view.clip_from_world();
            globals.eye = if parallel { back.extend(0.0) } else { position.extend(1.0) };
            globals.depth_plane = (-back).extend(back.dot(position));
            globals.rays = view.rays().map(|matrix| [0, 1, 2].map(|column| matrix.col(column).extend(0.0)));
            globals.exposure = view.camera.exposure;
            globals.mirror = view.mirror.unwrap_or_default();
        }
        if let Some(fog) = picture.environment.fog {
            globals.fog_falloff = fog.ground_falloff;
            globals.fog = [
                Vec4::from(fog.color).with_w(fog.density),
                Vec4::from(fog.glow).with_w(fog.ground_density),
                fog.glow_direction
                    .normalize()
                    .extend(fog.ground_level + picture.origin.dot(picture.environment.up.axis())),
            ];
        }
        globals
    }
}

/// The start of the shaders' `Lighting`. The distant lights and the tiles follow.
#[derive(Clone, Copy, Default, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct LightingUniforms {
    top: Vec4,
    bottom: Vec4,
    surroundings: [Vec4; 9],
    turn: Vec2,
    panorama_scale: f32,
    last_level: f32,
    directional: u32,
    distant: u32,
    cluster_words: u32,
    backdrop_blur: f32,
    cluster_depths: [f32; 2],
    shutter: f32,
    contact_length: f32,
    earlier_clip: Mat4,
}

impl LightingUniforms {
    pub(crate) const LAMPS_AT: usize = size_of::<Self>();
    pub(crate) const TILES_AT: usize = Self::LAMPS_AT + Light::DISTANT_LIMIT * size_of::<GpuLight>();
    pub(crate) const WHOLE_BYTES: usize = Self::TILES_AT + 6 * Shadows::LIMIT * size_of::<GpuTile>();

    /// If `opaque`, so is the background. A panorama that is not `shown` need not be worked out.
    pub(crate) fn of(picture: &Picture<'_>, opaque: bool, shown: bool) -> Self {
        let (environment, lighting) = (&picture.environment, picture.lighting);
        let [top, bottom] =
            [environment.top, environment.bottom].map(|color| if opaque { color.alpha(1.0) } else { color }.into());
        let mut ambience = Self {
            top,
            bottom,
            turn: Vec2::from_angle(environment.rotation),
            directional: lighting.directional as u32,
            distant: lighting.distant().len() as u32,
            cluster_words: lighting.clusters.words as u32,
            backdrop_blur: environment.backdrop.unwrap_or(0.0),
            contact_length: picture.effects.and_then(|effects| effects.contact_shadows).unwrap_or(0.0),
            cluster_depths: lighting.clusters.depths,
            ..Self::default()
        };
        let strength = environment.intensity * picture.view.map_or(1.0, |view| view.camera.exposure);
        match &environment.surroundings {
            EnvironmentLight::Horizon { sky, ground } => {
                ambience.surroundings[..2].copy_from_slice(&[*sky, *ground].map(|color| Vec4::from(color) * strength));
            }
            EnvironmentLight::Panorama(panorama) if shown => {
                let radiance = panorama.radiance();
                ambience.surroundings = radiance.diffuse.map(|term| term * strength);
                ambience.panorama_scale = radiance.scale * strength;
                ambience.last_level = radiance.levels.len() as f32 - 1.0;
            }
            _ => {}
        }
        let (drifts, seconds) = picture.drifts;
        if let Some((view, open)) = picture.view.zip(picture.effects.and_then(|effects| effects.motion_blur))
            && let Some(drift) = drifts.get(view.node.slot() as usize).filter(|_| seconds > 0.0)
        {
            (ambience.shutter, ambience.earlier_clip) = (open / seconds, view.clip_from_world() * drift.inverse());
        }
        ambience
    }
}

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct GpuTile {
    clip_from_world: Mat4,
    rect: [Vec2; 2],
    texel: f32,
    biases: [f32; 2],
    softness: f32,
}

impl GpuTile {
    pub(crate) fn all<'a>(picture: &Picture<'a>, atlas_side: u32) -> impl Iterator<Item = Self> + 'a {
        picture.lighting.tiles.iter().map(move |tile| Self {
            clip_from_world: tile.clip_from_world,
            rect: [tile.share.corner, tile.share.size]
                .map(|it| Vec2::new(it.x as f32, it.y as f32) / atlas_side as f32),
            texel: tile.texel,
            biases: [tile.shadows.bias, tile.shadows.normal_bias],
            softness: tile.shadows.softness,
        })
    }
}

#[derive(Clone, Copy, Default, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct Settings([Vec4; Uniforms::LIMIT]);

impl Settings {
    pub(crate) fn of(values: &[Vec4]) -> Self {
        Self(std::array::from_fn(|slot| values.get(slot).copied().unwrap_or_default()))
    }

    /// Those of the built-in effects, and then of each custom one.
    pub(crate) fn all(effects: &Effects) -> impl Iterator<Item = Self> {
        let grading = effects.grading.unwrap_or_default();
        let bloom = effects.bloom.map_or(Vec3::ZERO, |it| Vec3::new(it.strength, it.threshold, it.spread));
        let occlusion = effects.ambient_occlusion.unwrap_or_default();
        let [focus, blur] = effects.depth_of_field.map_or([0.0; 2], |lens| [lens.focus, lens.blur]);
        let built_in = Self::of(&[
            bloom.extend(grading.vignette),
            Vec4::from(grading.gain).with_w(grading.contrast),
            Vec4::from(grading.lift).with_w(grading.saturation),
            Vec4::new(occlusion.radius, occlusion.strength, focus, blur),
            effects.distortion.map_or(Vec4::ZERO, |it| Vec4::new(it.amount, it.fringe, 0.0, 0.0)),
        ]);
        [built_in].into_iter().chain(effects.custom.iter().map(|effect| Self::of(effect.parts().1.values())))
    }

    pub(crate) fn custom_offset(effect: usize) -> u32 {
        (1 + effect as u32) * BLOCK_BYTES
    }
}
