//! The values that every draw of a picture shares. `globals.wgsl` declares the same struct.

use bytemuck::{Pod, Zeroable};
use fourfold_messages::{Light, Tier};
use fourfold_render::Picture;
use glam::{Mat4, Vec2, Vec4};

#[derive(Clone, Copy, Default, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct Globals {
    clip_from_world: Mat4,
    shadow_from_world: Mat4,
    eye: Vec4,
    depth_plane: Vec4,
    top: Vec4,
    bottom: Vec4,
    sky: Vec4,
    ground: Vec4,
    towards_light: [Vec4; Light::LIMIT],
    illuminance: [Vec4; Light::LIMIT],
    lamps: u32,
    shadow_lamp: u32,
    shadow_texel: f32,
    shadow_reach: f32,
    size: Vec2,
    scale_factor: f32,
    up: f32,
    /// To a multiple of 256 bytes, which is where a second may begin.
    padding: [Vec4; 8],
}

impl Globals {
    /// For the scene, and for what is on the screen. If `opaque`, so is the background.
    pub(crate) fn pair(picture: &Picture<'_>, opaque: bool) -> [Self; 2] {
        let mut scene = Self::of(picture);
        if opaque {
            (scene.top.w, scene.bottom.w) = (1.0, 1.0);
        }
        let clip_from_world = picture.extent.clip_from_overlay();
        [scene, Self { clip_from_world, eye: Vec4::Z, shadow_lamp: u32::MAX, up: -1.0, ..scene }]
    }

    /// Where in the pair a tier's are.
    pub(crate) fn offset(tier: Tier) -> u32 {
        u32::from(tier == Tier::Overlay) * size_of::<Self>() as u32
    }

    fn of(picture: &Picture<'_>) -> Self {
        let environment = picture.environment;
        let mut globals = Self {
            top: environment.top.into(),
            bottom: environment.bottom.into(),
            sky: environment.sky.into(),
            ground: environment.ground.into(),
            lamps: picture.lamps.len() as u32,
            shadow_lamp: u32::MAX,
            size: picture.extent.size.as_vec2(),
            scale_factor: picture.extent.scale_factor,
            up: 1.0,
            ..Self::default()
        };
        if let Some(view) = picture.view {
            let (position, back) = (view.pose.translation, view.pose.matrix3.z_axis);
            let parallel = view.eye().pixel[1] == 0.0;
            globals.up = if view.eye().y_down { -1.0 } else { 1.0 };
            globals.clip_from_world = view.clip_from_world();
            globals.eye = if parallel { back.extend(0.0) } else { position.extend(1.0) };
            globals.depth_plane = (-back).extend(back.dot(position));
        }
        for (index, lamp) in picture.lamps.iter().enumerate() {
            globals.towards_light[index] = lamp.towards_light.extend(0.0);
            globals.illuminance[index] = lamp.illuminance.extend(0.0);
        }
        if let Some(shadow) = picture.shadow {
            (globals.shadow_from_world, globals.shadow_lamp) = (shadow.clip_from_world, shadow.lamp as u32);
            (globals.shadow_texel, globals.shadow_reach) = (shadow.texel, shadow.reach);
        }
        globals
    }
}
