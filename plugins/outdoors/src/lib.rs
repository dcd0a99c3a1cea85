//! An outdoor world for fourfold: land with woods, grass and water, under a sky with a time of day and weather.
//!
//! Spawn a [`Terrain`] and a [`Weather`]. Each works without the other. The manual's page `outdoors.md` is the guide.
//!
//! ```
//! use fourfold::prelude::*;
//! use fourfold_outdoors::{Conditions, Outdoors, Terrain, Weather};
//!
//! let mut world = World::new();
//! world.spawn(Terrain::region(7))?;
//! world.spawn(Weather::new(Conditions::FAIR).hour(17.5))?;
//!
//! let ground = world.ground_at(Vec3::new(1440.0, 0.0, 1440.0)).unwrap();
//! world.spawn((Camera::perspective().clip(0.2, 40_000.0), Transform::from(ground + Vec3::Y * 1.7)))?;
//! # Ok::<(), fourfold::Error>(())
//! ```

#![warn(missing_docs)]

/// Returns an error with a message unless a condition holds.
macro_rules! require {
    ($condition:expr, $($message:tt)+) => {{
        let holds: bool = $condition;
        if !holds {
            return Err(fourfold::Error::new(fourfold::ErrorCode::InvalidValue, format!($($message)+)));
        }
    }};
}

#[cfg(feature = "render")]
mod draw;
mod land;
mod noise;
mod queries;
mod terrain;
mod water;
mod weather;

use fourfold::{Grants, Manifest, Plugin, Priority, Result, Scope, World};

pub use land::{Cover, Land, Landmarks, RiverPoint, Species, Tree};
pub use queries::Outdoors;
pub use terrain::{HeightSource, Patch, PatchShape, Terrain, Woods};
pub use water::{Water, WaterSurface};
pub use weather::{Conditions, Weather};

const NAME: &str = "outdoors";

/// Makes [`Terrain`] and [`Weather`] known, and adds the systems that move the weather on and float bodies.
///
/// Spawning either component installs it. Install it yourself before opening a file that has them.
#[derive(Clone, Copy, Debug, Default)]
pub struct OutdoorsPlugin;

impl Plugin for OutdoorsPlugin {
    fn manifest(&self) -> Manifest {
        Manifest::new(NAME, env!("CARGO_PKG_VERSION"))
    }

    fn install(&self, world: &mut World, scope: &mut Scope, _: &mut Grants) -> Result<()> {
        world.register_component::<Terrain>()?;
        world.register_component::<Weather>()?;
        scope.own_system(world.add_system("weather", Priority::INPUT, weather::advance));
        scope.own_system(world.add_system("terrain layers", Priority::INPUT, terrain::follow_layers));
        scope.own_system(world.add_system("floating", Priority::FORCES, water::float_bodies));
        Ok(())
    }
}

fn install_if_absent(world: &mut World) -> Result<()> {
    if world.plugins().any(|name| name == NAME) { Ok(()) } else { world.install_plugins(&[&OutdoorsPlugin]) }
}

/// From 0 at `start` to 1 at `end`, with no slope at either. `end` may be the lesser.
fn smoothstep(start: f32, end: f32, at: f32) -> f32 {
    let share = ((at - start) / (end - start)).clamp(0.0, 1.0);
    share * share * (3.0 - 2.0 * share)
}

fn mix(from: f32, to: f32, share: f32) -> f32 {
    from + (to - from) * share
}
