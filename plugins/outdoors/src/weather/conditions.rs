//! The state of the weather, its presets, and the way from one to another.

use fourfold::Result;
use fourfold::glam::Vec3;
use serde::{Deserialize, Serialize};

use crate::{mix, smoothstep};

/// The weather at one time. All but the wind are shares from 0 to 1.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default)]
#[non_exhaustive]
#[must_use]
pub struct Conditions {
    /// How much of the sky has cloud.
    pub clouds: f32,
    /// How dark and low that cloud is.
    pub storm: f32,
    /// How hard it rains.
    pub rain: f32,
    /// How thick the fog on the ground is. At 1, one sees about 200 m.
    pub fog: f32,
    /// The mean velocity of the air, of up to 100 m/s.
    pub wind: Vec3,
    /// By what share of that the gusts raise and lower it.
    pub gusts: f32,
}

impl Default for Conditions {
    fn default() -> Self {
        Self::FAIR
    }
}

impl Conditions {
    /// No cloud, and a light air.
    pub const CLEAR: Self =
        Self { clouds: 0.0, storm: 0.0, rain: 0.0, fog: 0.0, wind: Vec3::new(1.6, 0.0, -1.2), gusts: 0.2 };
    /// Scattered cloud, and a gentle breeze.
    pub const FAIR: Self = Self { clouds: 0.36, wind: Vec3::new(3.6, 0.0, -2.7), gusts: 0.3, ..Self::CLEAR };
    /// A grey sky.
    pub const OVERCAST: Self = Self { clouds: 0.92, storm: 0.1, wind: Vec3::new(5.6, 0.0, -4.2), ..Self::FAIR };
    /// Fog on the low ground, in still air.
    pub const FOG: Self = Self { clouds: 0.2, fog: 0.7, wind: Vec3::new(0.8, 0.0, -0.6), ..Self::CLEAR };
    /// Steady rain.
    pub const RAIN: Self = Self { clouds: 1.0, storm: 0.35, rain: 0.5, gusts: 0.35, ..Self::OVERCAST };
    /// Heavy rain under dark cloud, in a gale.
    pub const STORM: Self =
        Self { clouds: 1.0, storm: 1.0, rain: 1.0, fog: 0.0, wind: Vec3::new(14.4, 0.0, -10.8), gusts: 0.45 };
    /// The presets, with their names.
    pub const PRESETS: [(&str, Self); 6] = [
        ("clear", Self::CLEAR),
        ("fair", Self::FAIR),
        ("overcast", Self::OVERCAST),
        ("fog", Self::FOG),
        ("rain", Self::RAIN),
        ("storm", Self::STORM),
    ];

    /// Sets how much of the sky has cloud.
    pub const fn clouds(self, clouds: f32) -> Self {
        Self { clouds, ..self }
    }

    /// Sets how hard it rains.
    pub const fn rain(self, rain: f32) -> Self {
        Self { rain, ..self }
    }

    /// Sets how thick the fog is.
    pub const fn fog(self, fog: f32) -> Self {
        Self { fog, ..self }
    }

    /// Sets the mean velocity of the air, and the share of it that gusts add and take away.
    pub const fn wind(self, wind: Vec3, gusts: f32) -> Self {
        Self { wind, gusts, ..self }
    }

    /// The conditions at a share of the way to others.
    pub(super) fn towards(self, to: Self, share: f32) -> Self {
        if share >= 1.0 {
            return to;
        }
        let [early, even, late] =
            [(0.0, 0.6), (0.0, 1.0), (0.6, 1.0)].map(|(start, end)| smoothstep(start, end, share));
        let (cloud, rain) = match to.rain - self.rain {
            0.0 => (even, even),
            more if more > 0.0 => (early, late),
            _ => (smoothstep(0.4, 1.0, share), smoothstep(0.0, 0.4, share)),
        };
        let between = |from: f32, to: f32, share: f32| mix(from, to, share).clamp(0.0, 1.0);
        Self {
            clouds: between(self.clouds, to.clouds, cloud),
            storm: between(self.storm, to.storm, even),
            rain: between(self.rain, to.rain, rain),
            fog: between(self.fog, to.fog, even),
            wind: self.wind.lerp(to.wind, even),
            gusts: between(self.gusts, to.gusts, even),
        }
    }

    pub(super) fn check(self) -> Result<()> {
        let Self { clouds, storm, rain, fog, wind, gusts } = self;
        for (name, share) in [("clouds", clouds), ("storm", storm), ("rain", rain), ("fog", fog), ("gusts", gusts)] {
            require!((0.0..=1.0).contains(&share), "the weather's {name} must be from 0 to 1, not {share}");
        }
        require!(wind.length() <= 100.001, "the wind {wind} is over the limit of 100 m/s, or is not finite");
        Ok(())
    }
}
