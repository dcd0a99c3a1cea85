//! The weather as the shaders of both features read it.

use bytemuck::{Pod, Zeroable};
use fourfold::glam::{DVec2, Vec2, Vec3, Vec4};
use fourfold::gpu::{DrawnCamera, PrepareContext, RenderFeature, ViewDevice};
use fourfold::wgpu_30::wgpu::{self, BindingResource};

use super::noise_maps::NOISE;
use super::textures::{sampler, texture_bytes, uniform_buffer};
use crate::Weather;
use crate::weather::Daylight;

/// The seconds after which the shaders' clock starts again. All that they animate repeats in that time.
const CLOCK_PERIOD: f64 = 600.0;
/// The width after which the clouds repeat, and how much faster than the wind at the ground they go.
const CLOUD_PERIOD: f64 = 14_000.0;
const CLOUD_SPEED: f64 = 2.5;
/// The side of the box of rain round the camera.
const RAIN_BOX: f64 = 36.0;

/// As `air.wgsl` has it.
#[derive(Clone, Copy, Default, Pod, Zeroable)]
#[repr(C)]
pub(super) struct Air {
    sun: Vec3,
    time: f32,
    pub(super) source: Vec3,
    pub(super) clouds: f32,
    direct: Vec3,
    storm: f32,
    zenith: Vec3,
    pub(super) rain: f32,
    horizon: Vec3,
    night: f32,
    glow: Vec3,
    pixel: f32,
    moon: Vec3,
    far: f32,
    pub(super) wind: Vec3,
    cloud_base: f32,
    ambient: Vec3,
    is_reflection: f32,
    cloud_drift: Vec2,
    rain_drift: Vec2,
    origin: Vec3,
    has_weather: f32,
    eye: Vec3,
    padding: f32,
    forward: Vec4,
    stars: [Vec4; 3],
}

impl Air {
    /// With the weather that it is of, if the camera's layers have one.
    pub(super) fn new<F: RenderFeature>(
        context: &PrepareContext<'_, F>,
        camera: &DrawnCamera,
    ) -> (Self, Option<Weather>) {
        let still = Self {
            time: context.time().rem_euclid(CLOCK_PERIOD) as f32,
            pixel: camera.pixel[1],
            far: camera.camera.far,
            is_reflection: f32::from(camera.mirror.is_some()),
            eye: camera.matrix.translation.into(),
            forward: (-camera.matrix.z_axis).extend(0.0),
            source: Vec3::Y,
            ..Self::default()
        };
        let Some(node) = context.nodes_with::<Weather>().find(|node| node.layers.intersects(camera.camera.layers))
        else {
            return (still, None);
        };
        let weather = node.component.since(node.previous.unwrap_or(node.component), context.alpha());
        let (daylight, conditions) = (Daylight::of(&weather), weather.conditions);
        let Daylight { sun, moon, source, direct, zenith, horizon, glow, night, .. } = daylight;
        let air = Self {
            sun,
            source,
            clouds: conditions.clouds,
            direct,
            storm: conditions.storm,
            zenith,
            rain: conditions.rain,
            horizon,
            night,
            glow,
            moon,
            wind: weather.wind(),
            cloud_base: 1500.0 - 600.0 * conditions.storm,
            ambient: daylight.ambient(),
            cloud_drift: ((weather.drift * CLOUD_SPEED).rem_euclid(DVec2::splat(CLOUD_PERIOD)) / CLOUD_PERIOD)
                .as_vec2(),
            rain_drift: weather.drift.rem_euclid(DVec2::splat(RAIN_BOX)).as_vec2(),
            origin: Vec3::from(node.matrix.translation) + Vec3::Y * weather.floor,
            has_weather: 1.0,
            stars: [0, 1, 2].map(|column| daylight.stars.col(column).extend(0.0)),
            ..still
        };
        (air, Some(weather))
    }

    /// Whether the camera is high enough for cloud to be in front of the ground.
    pub(super) fn is_among_clouds(&self) -> bool {
        self.clouds > 0.0 && self.is_reflection == 0.0 && self.eye.y - self.origin.y > self.cloud_base
    }
}

/// The first three bindings of every shader.
pub(super) struct AirBindings {
    pub(super) uniforms: wgpu::Buffer,
    noise: wgpu::TextureView,
    tiling: wgpu::Sampler,
}

impl AirBindings {
    pub(super) fn new(device: &ViewDevice) -> Self {
        Self {
            uniforms: uniform_buffer::<Air>(device),
            noise: NOISE.upload(device),
            tiling: sampler(device, wgpu::AddressMode::Repeat),
        }
    }

    pub(super) fn resources(&self) -> [BindingResource<'_>; 3] {
        [
            self.uniforms.as_entire_binding(),
            BindingResource::TextureView(&self.noise),
            BindingResource::Sampler(&self.tiling),
        ]
    }

    pub(super) fn bytes(&self) -> u64 {
        self.uniforms.size() + texture_bytes(&self.noise)
    }
}
