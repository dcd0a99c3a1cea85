//! Where the sun and the moon are, and the colours that they and the weather give the sky. The sun's path is the real one. The
//! colours are chosen by eye.

use std::f32::consts::{PI, TAU};

use fourfold::glam::{Mat3, Vec3};
use fourfold::{Color, Environment, Fog, Light};

use super::{Conditions, Weather};
use crate::{mix, smoothstep};

/// The tilt of the Earth's axis.
const TILT: f32 = 0.409_1;
/// How far behind the sun the moon is on its way round, which makes it gibbous.
const MOON_LAG: f32 = 2.35;
const MOONLIGHT: Vec3 = Vec3::new(0.3, 0.42, 0.7);

/// By the sine of the sun's elevation: the light in nits at the zenith, at the horizon and round the sun, and the sun's own in lux.
const PALETTE: [(f32, [[f32; 3]; 4]); 7] = [
    (-0.28, [[0.0025, 0.005, 0.016], [0.014, 0.024, 0.052], [0.0; 3], [0.0; 3]]),
    (-0.12, [[0.008, 0.018, 0.06], [0.05, 0.06, 0.125], [0.16, 0.055, 0.025], [0.0; 3]]),
    (-0.03, [[0.014, 0.04, 0.13], [0.17, 0.14, 0.21], [0.85, 0.22, 0.0], [1.3, 0.25, 0.1]]),
    (0.05, [[0.02, 0.075, 0.22], [0.3, 0.26, 0.3], [1.0, 0.36, 0.0], [5.0, 2.0, 0.55]]),
    (0.16, [[0.03, 0.125, 0.36], [0.42, 0.46, 0.53], [0.75, 0.38, 0.03], [5.0, 3.2, 1.55]]),
    (0.34, [[0.04, 0.17, 0.48], [0.44, 0.59, 0.75], [0.32, 0.24, 0.12], [4.4, 3.8, 2.9]]),
    (0.7, [[0.035, 0.17, 0.52], [0.4, 0.59, 0.8], [0.2, 0.17, 0.1], [4.1, 3.8, 3.3]]),
];

/// The sky of one weather.
#[derive(Clone, Copy)]
#[cfg_attr(not(feature = "render"), expect(dead_code, reason = "some of it is only drawn"))]
pub(crate) struct Daylight {
    pub(crate) sun: Vec3,
    pub(crate) moon: Vec3,
    /// From the world's axes to those of the stars.
    pub(crate) stars: Mat3,
    /// The direction to whichever lights the scene.
    pub(crate) source: Vec3,
    /// The lux from that above the clouds, and the share of it that reaches the ground.
    pub(crate) direct: Vec3,
    pub(crate) unclouded: f32,
    pub(crate) zenith: Vec3,
    pub(crate) horizon: Vec3,
    pub(crate) glow: Vec3,
    /// From 0 by day to 1 once the stars are out.
    pub(crate) night: f32,
    conditions: Conditions,
}

fn color(light: Vec3) -> Color {
    Color::linear(light.x, light.y, light.z)
}

fn palette(height: f32) -> [Vec3; 4] {
    let next = PALETTE.partition_point(|(at, _)| *at < height).clamp(1, PALETTE.len() - 1);
    let ((start, from), (end, to)) = (PALETTE[next - 1], PALETTE[next]);
    [0, 1, 2, 3]
        .map(|part| Vec3::from(from[part]).lerp(to[part].into(), ((height - start) / (end - start)).clamp(0.0, 1.0)))
}

impl Daylight {
    pub(crate) fn of(weather: &Weather) -> Self {
        let Conditions { clouds, storm, fog, .. } = weather.conditions;
        let (rise, run) = libm::sincosf(weather.latitude);
        let (pole, noon) = (Vec3::new(0.0, rise, -run), Vec3::new(0.0, run, rise));
        let on_equator = |angle: f32| noon * libm::cosf(angle) - Vec3::X * libm::sinf(angle);
        let body =
            |angle: f32, declination: f32| on_equator(angle) * libm::cosf(declination) + pole * libm::sinf(declination);
        let angle = (weather.hour as f32 - 12.0) * PI / 12.0;
        let sun = body(angle, -TILT * libm::cosf(TAU * (f32::from(weather.day) + 10.0) / 365.0));
        let moon = body(angle - MOON_LAG, -0.2 * rise);

        let [zenith, horizon, glow, sunlight] = palette(sun.y);
        // Both are dark at the height at which one takes over from the other.
        let moonlight = MOONLIGHT * smoothstep(-0.12, -0.22, sun.y) * smoothstep(-0.02, 0.12, moon.y);
        let (source, direct) = if sun.y > -0.12 { (sun, sunlight) } else { (moon, moonlight) };
        let overcast = smoothstep(0.5, 1.0, clouds);
        let grey = |light: Vec3, share: f32| {
            let dull = Vec3::new(0.9, 0.98, 1.1).lerp(Vec3::new(0.72, 0.98, 1.25), storm)
                * horizon.dot(Vec3::new(0.3, 0.55, 0.15))
                * share
                * mix(1.0, 0.3, storm);
            light.lerp(dull, overcast)
        };
        let mist = Vec3::splat(horizon.max_element()) * Vec3::new(0.86, 0.9, 0.95);
        Self {
            sun,
            moon,
            stars: Mat3::from_cols(on_equator(angle), pole, on_equator(angle).cross(pole)).transpose(),
            source,
            direct,
            unclouded: mix(1.0, 0.03, overcast) * smoothstep(-0.03, 0.02, source.y),
            zenith: grey(zenith, 0.8),
            horizon: grey(horizon.lerp(mist, 0.8 * smoothstep(0.0, 0.5, fog)), 0.95),
            glow: glow * mix(1.0, 0.12, overcast),
            night: smoothstep(-0.08, -0.25, sun.y),
            conditions: weather.conditions,
        }
    }

    /// The light of the sun or the moon on the ground.
    pub(super) fn light(&self) -> Light {
        let lux = self.direct * self.unclouded * mix(1.0, 0.45, self.conditions.fog);
        Light::directional(lux.max_element()).color(color(lux / lux.max_element().max(1e-6)))
    }

    /// The light of the whole sky on level ground, in nits.
    pub(crate) fn ambient(&self) -> Vec3 {
        let diffused = 0.62 + 1.1 * smoothstep(0.5, 1.0, self.conditions.clouds) + 0.6 * self.conditions.fog;
        (self.zenith.lerp(self.horizon, 0.68) + self.glow * 0.2)
            * (diffused + 0.5 * smoothstep(0.25, 0.0, self.sun.y) + 1.8 * self.night)
    }

    /// An environment with this sky's light and fog, for ground at some level.
    pub(super) fn environment(&self, old: Environment, level: f32, exposure: f32) -> Environment {
        let Conditions { rain, fog, .. } = self.conditions;
        let (sky, sunlit) = (self.ambient(), self.direct * self.unclouded * self.source.y.max(0.0) / PI);
        let mut haze =
            Fog::new(color(self.horizon * exposure), f32::INFINITY).glow(color(self.glow * exposure), self.sun);
        haze.density = 2.6e-5 + 2.2e-4 * rain;
        (haze.ground_density, haze.ground_level) = (3.5e-5 + 0.015 * fog * fog, level + 20.0);
        haze.ground_falloff = 1.0 / mix(1.0 / 500.0, 1.0 / 42.0, smoothstep(0.0, 0.35, fog));
        let lit = old.ambient(color(sky), color((sky + sunlit) * Vec3::new(0.17, 0.17, 0.11))).intensity(1.0);
        lit.background(color(self.zenith * exposure), color(self.horizon * exposure)).fog(haze)
    }
}
