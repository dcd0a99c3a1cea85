//! Water: its level, its waves, and the floating of bodies.

use std::f64::consts::TAU;

use fourfold::glam::{Affine3A, Vec2, Vec3, Vec3Swizzles};
use fourfold::{Body, BodyKind, Liquid, NodeId, Result, World};
use serde::{Deserialize, Serialize};

use crate::terrain::check_height;
use crate::{Land, Terrain, Weather, mix, smoothstep};

/// Each wave's direction and length. The wind chooses their heights, so its turning moves no crest.
const SWELLS: [(Vec2, f32); 8] = [
    (Vec2::new(0.995, 0.100), 23.0),
    (Vec2::new(0.659, 0.752), 13.0),
    (Vec2::new(0.070, 0.998), 19.0),
    (Vec2::new(-0.743, 0.669), 10.5),
    (Vec2::new(-0.999, 0.052), 26.0),
    (Vec2::new(-0.669, -0.743), 15.0),
    (Vec2::new(0.122, -0.993), 21.0),
    (Vec2::new(0.766, -0.643), 11.7),
];
/// The seconds from one wave on the shore to the next.
const SHORE_PERIOD: f64 = 7.5;
/// The depth of the sea beyond the land's edge.
const OPEN_DEPTH: f32 = 45.0;
/// A body whose centre is farther above the surface than this is taken to be dry.
const HEADROOM: f32 = 100.0;

/// The water of a [`Terrain`]. It fills all that is below one level. The wind raises waves on it, and bodies float in it.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default)]
#[non_exhaustive]
#[must_use]
pub struct Water {
    /// The level that the shores and the woods have grown to suit.
    pub level: f32,
    /// How far above that it now is. Change this for a tide or a flood.
    pub tide: f32,
    /// What the height of its waves is multiplied by, from 0 to 4. The default is 1.
    pub waves: f32,
    /// Whether it goes on past the land's edge to the horizon.
    pub endless: bool,
}

impl Default for Water {
    fn default() -> Self {
        Self::sea()
    }
}

impl Water {
    /// A sea at the level of the terrain's node.
    pub const fn sea() -> Self {
        Self { level: 0.0, tide: 0.0, waves: 1.0, endless: true }
    }

    /// Calm water up to a level, which ends with the land.
    pub const fn lake(level: f32) -> Self {
        Self { level, tide: 0.0, waves: 0.15, endless: false }
    }

    /// Sets its level.
    pub const fn level(self, level: f32) -> Self {
        Self { level, ..self }
    }

    /// Sets what the height of its waves is multiplied by.
    pub const fn waves(self, waves: f32) -> Self {
        Self { waves, ..self }
    }

    pub(crate) fn check(&self) -> Result<()> {
        check_height("its water", self.level).and(check_height("its tide", self.tide))?;
        require!((0.0..=4.0).contains(&self.waves), "its waves must be from 0 to 4, not {}", self.waves);
        Ok(())
    }
}

/// The surface of the water over one place.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct WaterSurface {
    /// The point on it, with its waves.
    pub position: Vec3,
    /// Its normal there.
    pub normal: Vec3,
    /// The river's current, or the rise and fall of the waves.
    pub velocity: Vec3,
    /// How far below it the ground is.
    pub depth: f32,
}

impl WaterSurface {
    pub(crate) fn placed(self, matrix: &Affine3A) -> Self {
        Self {
            position: matrix.transform_point3(self.position),
            normal: matrix.matrix3.inverse().transpose().mul_vec3(self.normal).normalize_or(Vec3::Y),
            velocity: matrix.transform_vector3(self.velocity),
            depth: self.depth * matrix.y_axis.length(),
        }
    }
}

/// The waves at one moment. `water.wgsl` gives the same heights from these numbers.
#[derive(Clone, Copy)]
pub(crate) struct Waves {
    /// For each, its wave vector, its amplitude and its phase.
    pub(crate) swells: [[f32; 4]; 8],
    /// The amplitude and the phase of those on the shore.
    pub(crate) shore: [f32; 2],
}

impl Waves {
    /// `wind` is the mean one, in the terrain's space.
    pub(crate) fn new(water: &Water, wind: Vec3, time: f64) -> Self {
        let (speed, heading) = (wind.xz().length().min(25.0), wind.xz().normalize_or_zero());
        let phase = |period: f64| ((time / period).rem_euclid(1.0) * TAU) as f32;
        let swells = SWELLS.map(|(direction, length)| {
            let share = (1.0 + direction.dot(heading)) / 2.0;
            let amplitude = water.waves * (0.03 + 0.0016 * speed * speed) * share * share * share * length / 23.0;
            // Waves in deep water have this period for their length.
            let (vector, period) = (direction * TAU as f32 / length, (TAU * f64::from(length) / 9.81).sqrt());
            [vector.x, vector.y, amplitude, -phase(period)]
        });
        Self { swells, shore: [water.waves * (0.06 + 0.008 * speed), phase(SHORE_PERIOD)] }
    }

    /// How far they lift the surface at a place that has some depth and some exposure to them.
    fn height(&self, place: Vec2, depth: f32, exposure: f32) -> f32 {
        let swell: f32 = self
            .swells
            .iter()
            .map(|[x, z, amplitude, phase]| amplitude * libm::sinf(x * place.x + z * place.y + phase))
            .sum();
        // These follow the contours of the bed, and bunch up as it rises.
        let along = 1.3 * (libm::sinf(place.x / 37.0) + libm::sinf(place.y / 53.0));
        let shore = self.shore[0] * libm::sinf(13.0 * (depth.max(0.0) + 0.1).sqrt() + along + self.shore[1]);
        (swell * smoothstep(0.2, 9.0, depth) + shore * smoothstep(4.0, 1.0, depth)) * mix(0.08, 1.0, exposure)
    }
}

/// A terrain's water at one moment, in the terrain's space.
pub(crate) struct Waters {
    land: std::sync::Arc<Land>,
    water: Water,
    /// Now, and a little later.
    waves: [Waves; 2],
}

impl Waters {
    /// The time and the distance over which the waves' speed and slope are found.
    const MOMENT: f32 = 0.05;
    const SPAN: f32 = 0.25;

    pub(crate) fn of(world: &World, node: NodeId, terrain: &Terrain) -> Option<Self> {
        let matrix = world.world_matrix(node).ok()?;
        let wind = world.iter::<Weather>().next().map_or(Vec3::ZERO, |(_, weather)| weather.conditions.wind);
        let wind = matrix.inverse().transform_vector3(wind).normalize_or_zero() * wind.length();
        Self::new(terrain, wind, world.time().elapsed())
    }

    /// `wind` is the mean one, in the terrain's space.
    pub(crate) fn new(terrain: &Terrain, wind: Vec3, time: f64) -> Option<Self> {
        let water = terrain.water?;
        let waves = [0.0, Self::MOMENT].map(|later| Waves::new(&water, wind, time + f64::from(later)));
        Some(Self { land: terrain.land().ok()?, water, waves })
    }

    /// The ground, if water could be over it.
    fn bed(&self, place: Vec2) -> Option<f32> {
        self.land.height_at(place).or(self.water.endless.then_some(self.water.level - OPEN_DEPTH))
    }

    /// The surface over a place, unless the ground there is dry.
    pub(crate) fn at(&self, place: Vec2) -> Option<WaterSurface> {
        let (bed, level) = (self.bed(place)?, self.water.level + self.water.tide);
        let surface = |height: f32, slope: Vec2, velocity: Vec3| {
            let (position, normal) =
                (Vec3::new(place.x, height, place.y), Vec3::new(-slope.x, 1.0, -slope.y).normalize());
            (height > bed).then_some(WaterSurface { position, normal, velocity, depth: height - bed })
        };
        if let Some((point, slope)) =
            self.land.river.as_ref().and_then(|river| river.at(place)).filter(|it| it.0.position.y > level)
        {
            return surface(point.position.y, Vec2::Y * slope, point.velocity);
        }
        if bed > level + 2.0 {
            return None;
        }
        let exposure = self.land.cover.exposure.bilinear(place);
        let lift = |waves: &Waves, at: Vec2| waves.height(at, level - self.bed(at).unwrap_or(bed), exposure);
        let here = lift(&self.waves[0], place);
        let slope =
            Vec2::from_array([Vec2::X, Vec2::Y].map(|way| lift(&self.waves[0], place + way * Self::SPAN) - here))
                / Self::SPAN;
        surface(level + here, slope, Vec3::Y * (lift(&self.waves[1], place) - here) / Self::MOMENT)
    }
}

/// Has each terrain's water lift the dynamic bodies that are in it.
pub(crate) fn float_bodies(world: &mut World) -> Result<()> {
    let mut wet = Vec::new();
    // A transient terrain may not change the state.
    for (node, terrain) in world.iter::<Terrain>().filter(|(node, _)| !node.is_transient()) {
        let mut bodies = world.iter::<Body>().filter(|(_, body)| body.kind == BodyKind::Dynamic).peekable();
        let Some(waters) = bodies.peek().and_then(|_| Waters::of(world, node, terrain)) else { continue };
        let space = world.physics_world_of(node)?;
        let matrix = space.map_or(Ok(Affine3A::IDENTITY), |space| world.world_matrix(space))?.inverse()
            * world.world_matrix(node)?;
        let inverse = matrix.inverse();
        for (body, _) in bodies.filter(|(body, _)| world.physics_world_of(*body).is_ok_and(|own| own == space)) {
            let middle = inverse.transform_point3(world.body(body)?.center_of_mass);
            let surface = waters.at(middle.xz()).filter(|it| middle.y < it.position.y + HEADROOM);
            wet.extend(surface.map(|it| (body, it.placed(&matrix))));
        }
    }
    wet.into_iter().try_for_each(|(body, surface)| {
        let mut liquid = Liquid::water(surface.position, surface.normal);
        liquid.velocity = surface.velocity;
        world.body_mut(body)?.float(liquid)
    })
}
