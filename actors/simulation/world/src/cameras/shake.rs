//! Camera shake.

use std::f64::consts::TAU;

use fourfold_core::{Result, Transform, require};
use fourfold_graph::SceneGraph;
use glam::{Quat, Vec3};
use serde::{Deserialize, Serialize};

use crate::component::{Components, Descriptor, Site, defaults};

/// A component that shakes the picture of its node's camera, on top of any rig, and leaves the node alone. It dies away
/// and is then removed. A new one replaces it without a warning. While [motion is reduced](crate::World::is_motion_reduced) it
/// does nothing.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[must_use]
pub struct Shake {
    /// The farthest that it moves the camera along each axis.
    pub distance: f32,
    /// The most radians by which it turns the camera about each axis.
    pub angle: f32,
    frequency: f32,
    seconds: Option<f32>,
    age: f64,
}

impl Shake {
    /// A jolt that dies away over this many seconds, or with `None` a rumble that goes on.
    pub fn new(distance: f32, seconds: impl Into<Option<f32>>) -> Self {
        Self { distance, angle: 0.0, frequency: 9.0, seconds: seconds.into(), age: 0.0 }
    }

    /// Has it turn the camera too.
    pub const fn angle(self, angle: f32) -> Self {
        Self { angle, ..self }
    }

    /// Sets about how many times it swings in a second. The default is 9.
    pub const fn frequency(self, frequency: f32) -> Self {
        Self { frequency, ..self }
    }

    pub(super) fn offset(&self) -> Transform {
        let left = self.seconds.map_or(1.0, |seconds| (1.0 - self.age as f32 / seconds).max(0.0));
        // Two waves for each axis, at rates that never fall into step.
        let wave = |rate: f64| libm::sin(TAU * self.age * f64::from(self.frequency) * rate) as f32;
        let noise = |rates: [f64; 3]| {
            Vec3::from_array(rates.map(|rate| 0.65 * wave(rate) + 0.35 * wave(rate * 1.618))) * left * left
        };
        Transform::from(noise([0.93, 1.07, 0.71]) * self.distance)
            .rotation(Quat::from_scaled_axis(noise([1.13, 0.83, 0.61]) * self.angle))
    }
}

impl Descriptor for Shake {
    type Subsystem = ();

    const TYPE_NAME: &'static str = "Shake";
    const REPLACEABLE: bool = true;

    defaults! { Shake = Shake::new(0.0, None), needs distance => runs age; }

    fn validate(&self, _: &SceneGraph, _: &(), _: Site) -> Result<()> {
        for size in [self.distance, self.angle] {
            require!(
                size >= 0.0 && (size * size).is_finite(),
                "the shake's distance or angle {size} is negative or not finite"
            );
        }
        for value in self.seconds.into_iter().chain([self.frequency]) {
            require!(value > 0.0 && value.is_finite(), "a shake's seconds and frequency must be positive, not {value}");
        }
        Ok(())
    }
}

pub(super) fn advance_shakes(graph: &mut SceneGraph) {
    let (Some(store), mut ended) = (graph.stores.get_mut::<Shake>(), Vec::new()) else { return };
    for (node, shake) in store.iter_mut().filter(|(node, _)| graph.nodes.is_active(node.slot())) {
        shake.age += graph.time.fixed_step();
        ended.extend(shake.seconds.filter(|&seconds| shake.age as f32 >= seconds).map(|_| node));
    }
    ended.into_iter().for_each(|node| _ = graph.take_with::<Shake>(&mut (), node));
}
