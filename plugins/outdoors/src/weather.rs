//! The weather component, and what it does to its world in each step.

mod conditions;
mod daylight;

use std::f64::consts::TAU;

use fourfold::glam::{DVec2, Quat, Vec3, Vec3Swizzles};
use fourfold::{Camera, Component, Environment, Field, Hook, Light, NodeId, Result, Shadows, World};
use serde::{Deserialize, Serialize};

use crate::{Terrain, smoothstep};
pub use conditions::Conditions;
pub(crate) use daylight::Daylight;

/// A change of weather that is under way.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
struct Change<T> {
    from: T,
    to: T,
    seconds: f64,
    passed: f64,
}

impl<T: Copy> Change<T> {
    /// Moves a change on, and gives its ends and how far it has come.
    fn advance(change: &mut Option<Self>, delta: f64) -> Option<(T, T, f32)> {
        let Self { from, to, seconds, passed } = change.as_mut().map(|it| Self { passed: it.passed + delta, ..*it })?;
        *change = (passed < seconds).then_some(Self { from, to, seconds, passed });
        Some((from, to, if passed < seconds { (passed / seconds) as f32 } else { 1.0 }))
    }
}

/// A component for the sky, the time of day and the weather of its world, which may have one. North is -Z. The heights of its
/// clouds and its fog count from the lowest ground or water of the world's terrains, or with no terrain from its node.
///
/// It gives its node a `Light` and a `Field` of air, and sets the light and the fog of the world's `Environment`. The lights suit a
/// camera's default exposure at every hour.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default)]
#[non_exhaustive]
#[must_use]
pub struct Weather {
    /// The time of day by the sun, from 0 to 24. The default is 10.
    pub hour: f64,
    /// How many seconds a day takes. With `None`, which is the default, the time of day stands still.
    pub day_length: Option<f64>,
    /// The day of the year, from 1 to 366. The default is 110.
    pub day: u16,
    /// How far north of the equator it is, in radians. The default is 45 degrees.
    pub latitude: f32,
    /// The weather as it now is.
    pub conditions: Conditions,
    /// The shadows of the sun and the moon. By default they reach 500 m. A terrain's hills shade it at any distance.
    pub shadows: Option<Shadows>,
    change: Option<Change<Conditions>>,
    hour_change: Option<Change<f64>>,
    /// The seconds for which it has blown, and how far the air has gone in X and Z.
    age: f64,
    pub(crate) drift: DVec2,
    /// How far above its node those heights count from.
    pub(crate) floor: f32,
}

impl Default for Weather {
    fn default() -> Self {
        Self::new(Conditions::FAIR)
    }
}

impl Weather {
    /// A spring morning with these conditions.
    pub fn new(conditions: Conditions) -> Self {
        let (day_length, change, hour_change, age, drift, floor) = Default::default();
        let (shadows, latitude) = (Some(Shadows::new().reach(500.0).resolution(4096)), std::f32::consts::FRAC_PI_4);
        Self { hour: 10.0, day_length, day: 110, latitude, conditions, shadows, change, hour_change, age, drift, floor }
    }

    /// Sets the time of day.
    pub fn hour(self, hour: f64) -> Self {
        Self { hour, ..self }
    }

    /// Has the time of day go on, with a day in so many seconds.
    pub fn day_length(self, seconds: f64) -> Self {
        Self { day_length: Some(seconds), ..self }
    }

    /// Sets the latitude and the day of the year, which give the sun its path.
    pub fn located(self, latitude: f32, day: u16) -> Self {
        Self { latitude, day, ..self }
    }

    /// Sets its shadows.
    pub fn shadows(self, shadows: impl Into<Option<Shadows>>) -> Self {
        Self { shadows: shadows.into(), ..self }
    }

    /// Blends to other conditions over some seconds, or with 0 at once. A front brings its cloud before its rain, and the rain
    /// stops before the sky clears.
    pub fn change_to(&mut self, to: Conditions, seconds: f64) {
        self.change = (seconds != 0.0).then_some(Change { from: self.conditions, to, seconds, passed: 0.0 });
        self.conditions = if seconds == 0.0 { to } else { self.conditions };
    }

    /// Moves the time of day to an hour over some seconds, the shorter way round.
    pub fn change_hour_to(&mut self, hour: f64, seconds: f64) {
        let to = self.hour + (hour - self.hour + 12.0).rem_euclid(24.0) - 12.0;
        self.hour_change = (seconds != 0.0).then_some(Change { from: self.hour, to, seconds, passed: 0.0 });
        self.hour = if seconds == 0.0 { hour } else { self.hour };
    }

    /// The conditions that it is changing to, or else the present ones.
    pub fn forecast(&self) -> Conditions {
        self.change.map_or(self.conditions, |change| change.to)
    }

    /// The velocity of the air, with its gusts.
    pub fn wind(&self) -> Vec3 {
        let Conditions { wind, gusts, .. } = self.conditions;
        let wave = |period: f64| libm::sin(self.age / period * TAU) as f32;
        let (surge, veer) = (0.5 * wave(11.3) + 0.3 * wave(4.7) + 0.2 * wave(1.9), 0.6 * wave(17.9) + 0.4 * wave(6.1));
        let (sine, cosine) = libm::sincosf(0.2 * gusts * veer);
        Quat::from_xyzw(0.0, sine, 0.0, cosine) * wind * (1.0 + gusts * surge)
    }

    /// The direction to the sun.
    pub fn sun(&self) -> Vec3 {
        Daylight::of(self).sun
    }

    /// It at a share of the way from what it was a step before. A jump in the time of day is not shown on the way.
    #[cfg(feature = "render")]
    pub(crate) fn since(&self, before: &Self, share: f32) -> Self {
        let between = |from: f64, to: f64| from + (to - from) * f64::from(share);
        let hour = if (self.hour - before.hour).abs() < 0.5 { between(before.hour, self.hour) } else { self.hour };
        Self {
            hour,
            age: between(before.age, self.age),
            drift: before.drift.lerp(self.drift, share.into()),
            ..self.clone()
        }
    }

    fn advance(&mut self, delta: f64) {
        self.drift += self.wind().xz().as_dvec2() * delta;
        self.age += delta;
        self.hour += self.day_length.map_or(0.0, |length| 24.0 * delta / length);
        if let Some((from, to, share)) = Change::advance(&mut self.hour_change, delta) {
            self.hour = from + (to - from) * f64::from(smoothstep(0.0, 1.0, share));
        }
        self.hour = self.hour.rem_euclid(24.0);
        if let Some((from, to, share)) = Change::advance(&mut self.change, delta) {
            self.conditions = from.towards(to, share);
        }
    }
}

/// Gives the node its light and its air, and the world its surroundings.
fn apply(world: &mut World, node: NodeId) -> Result<()> {
    let Ok(weather) = world.get::<Weather>(node) else { return Ok(()) };
    let (daylight, wind, shadows) = (Daylight::of(weather), weather.wind(), weather.shadows);
    let (_, turn, place) = world.world_matrix(node)?.to_scale_rotation_translation();
    let floors = world.iter::<Terrain>().filter(|(own, _)| !own.is_transient() || node.is_transient());
    let floors = floors.filter_map(|(own, it)| {
        Some(world.world_matrix(own).ok()?.transform_point3(Vec3::Y * it.land().ok()?.floor).y)
    });
    let floor = floors.min_by(f32::total_cmp).unwrap_or(place.y);
    if weather.floor != floor - place.y {
        world.get_mut::<Weather>(node)?.floor = floor - place.y;
    }
    let back = if turn.is_finite() { turn.normalize().inverse() } else { Quat::IDENTITY };
    let mut light = daylight.light().direction(back * -daylight.source);
    light.shadows = shadows;
    world.set::<Light>(node, light)?;
    let air = Field::air(back * wind);
    match world.get::<Field>(node) {
        Ok(field) if field.kind == air.kind => {}
        Ok(_) => world.modify(node, |field: &mut Field| field.kind = air.kind)?,
        Err(_) => world.insert(node, air)?,
    }
    let exposure =
        world.camera().and_then(|camera| world.get::<Camera>(camera).ok()).map_or(1.0, |camera| camera.exposure);
    let (old, new) = (world.environment(), daylight.environment(world.environment(), floor, exposure));
    if new == old { Ok(()) } else { world.set_environment(new) }
}

/// Applies the world's weather again, if it has one.
pub(crate) fn refresh(world: &mut World) -> Result<()> {
    let node = world.find_by_component::<Weather>().next();
    node.map_or(Ok(()), |node| apply(world, node))
}

pub(crate) fn advance(world: &mut World) -> Result<()> {
    let delta = world.time().fixed_step();
    let Some((node, weather)) = world.iter_mut::<Weather>().next() else { return Ok(()) };
    weather.advance(delta);
    apply(world, node)
}

fn attach(world: &mut World, node: NodeId, _: &Weather) -> Result<()> {
    crate::install_if_absent(world).and_then(|()| apply(world, node))
}

fn detach(world: &mut World, node: NodeId, _: &Weather) -> Result<()> {
    // Another may have taken its place in the same edit.
    if world.contains(node) && !world.has::<Weather>(node) {
        _ = (world.remove::<Light>(node), world.remove::<Field>(node));
    }
    if world.find_by_component::<Weather>().next().is_some() {
        return Ok(());
    }
    world.set_environment(Environment::default().blending(world.environment().blending))
}

impl Component for Weather {
    const NAME: &str = "Weather";
    const ON_ATTACH: Option<Hook<Self>> = Some(attach);
    const ON_OPEN: Option<Hook<Self>> = Some(attach);
    const ON_REPLACE: Option<Hook<Self>> = Some(|world, node, _| apply(world, node));
    const ON_DETACH: Option<Hook<Self>> = Some(detach);
    #[cfg(feature = "render")]
    const DRAWN_BY: Option<fourfold::DrawnBy<Self>> = Some(fourfold::gpu::drawn_by::<crate::draw::SkyFeature>());

    fn check(&self, world: &World, node: Option<NodeId>) -> Result<()> {
        let Self { hour, day, latitude, day_length, .. } = *self;
        let other = world.find_by_component::<Self>().find(|&other| Some(other) != node);
        require!(other.is_none(), "a world has one weather, and this one has it already");
        require!((0.0..=24.0).contains(&hour), "the hour must be from 0 to 24, not {hour}");
        require!((1..=366).contains(&day), "the day of the year must be from 1 to 366, not {day}");
        require!(
            latitude.abs() <= std::f32::consts::FRAC_PI_2,
            "the latitude {latitude} is more than a right angle. It is in radians"
        );
        require!(day_length.is_none_or(|length| length >= 1.0), "a day must take at least a second");
        let times = self
            .change
            .iter()
            .map(|it| [it.seconds, it.passed])
            .chain(self.hour_change.iter().map(|it| [it.seconds, it.passed]));
        require!(
            times.flatten().all(|it| it >= 0.0 && it.is_finite()),
            "the seconds of a change are negative or not finite"
        );
        require!(
            self.hour_change.is_none_or(|it| (it.to - it.from).is_finite()),
            "the hour to change to is not finite"
        );
        require!(
            self.age.is_finite() && self.drift.is_finite() && self.floor.is_finite(),
            "its age, its drift or its floor is not finite"
        );
        self.shadows.iter().try_for_each(Shadows::check)?;
        self.change.iter().flat_map(|it| [it.from, it.to]).chain([self.conditions]).try_for_each(Conditions::check)
    }
}
