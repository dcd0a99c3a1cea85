//! The values that every draw of a frame shares. `scene.wgsl` declares the same struct.

use bytemuck::{Pod, Zeroable};
use fourfold_messages::{Light, Projection};
use fourfold_render::Picture;
use glam::{Mat4, Vec4};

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
}

impl Globals {
    pub(crate) fn of(picture: &Picture<'_>) -> Self {
        let environment = picture.environment;
        let mut globals = Self {
            top: environment.top.into(),
            bottom: environment.bottom.into(),
            sky: environment.sky.into(),
            ground: environment.ground.into(),
            lamps: picture.lamps.len() as u32,
            shadow_lamp: u32::MAX,
            ..Self::default()
        };
        if let Some(view) = picture.view {
            let (position, back) = (view.pose.translation, view.pose.matrix3.z_axis);
            let parallel = matches!(view.camera.projection, Projection::Orthographic { .. });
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
