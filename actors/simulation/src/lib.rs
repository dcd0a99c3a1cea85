//! The simulation actor: the [`World`] that it owns, and the fixed step that changes it.

#![warn(missing_docs)]

mod actor;
mod animation;
mod commands;
mod digest;
mod events;
mod input;
mod motion;
mod physics;
mod plugins;
mod random;
mod resources;
mod scene;
mod schedule;
mod scope;
mod time;
mod world;

pub use actor::{Order, Pacing, Settings, Simulation, Tally};
pub use animation::{Animator, AnimatorMut, ClipFinished, ClipKey};
pub use commands::{ApplyImpulse, Command, Despawn, Drive, Teleport};
pub use events::{Event, ListenerId};
pub use input::{Click, Input, KeyPressed, KeyReleased};
pub use motion::Motion;
pub use physics::{BodyMut, BodyStatus, CollisionEnded, CollisionStarted, RayHit, RayOptions};
pub use plugins::{Capability, Grants, Manifest, PLUGIN_API_VERSION, Plugin};
pub use random::Random;
pub use resources::Resource;
pub use scene::{
    AnyComponent, Attached, Authority, Bundle, Component, Detached, Name, Parent, Selector, StableId, Tag,
};
pub use schedule::{Priority, SystemId};
pub use scope::{Scope, StageQueue};
pub use time::Time;
pub use world::World;
