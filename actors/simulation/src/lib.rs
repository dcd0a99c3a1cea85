//! The simulation actor: the [`World`] that it owns, and the fixed step that changes it.

#![warn(missing_docs)]

mod actor;
mod animation;
mod archive;
mod commands;
mod digest;
mod events;
mod input;
mod motion;
mod physics;
mod plugins;
mod random;
mod registry;
mod resources;
mod scene;
mod schedule;
mod scope;
mod snapshot;
mod time;
mod world;

pub use actor::{Order, Pacing, Settings, Simulation, Tally};
pub use animation::{Animator, AnimatorMut, ClipFinished, ClipKey};
pub use archive::Recording;
pub use commands::{ApplyImpulse, Command, Despawn, Drive, Teleport};
pub use events::{Event, Handler, ListenerId};
pub use input::{Click, Input, KeyPressed, KeyReleased};
pub use motion::Motion;
pub use physics::{
    BodyMut, BodyStatus, Character, CollisionEnded, CollisionStarted, CollisionStayed, CustomField, DebugDraw, Falloff,
    Field, FieldKind, Hit, JointBroken, Probe, QueryOptions, TriggerEntered, TriggerExited, Volume,
};
pub use plugins::{Capability, Grants, Manifest, PLUGIN_API_VERSION, Plugin};
pub use random::Random;
pub use resources::Resource;
pub use scene::{
    AnyComponent, Attached, Authority, Bundle, Component, Detached, Name, Parent, Selector, StableId, Tag,
};
pub use schedule::{Priority, SystemId};
pub use scope::{Scope, StageQueue};
pub use snapshot::Snapshot;
pub use time::Time;
pub use world::World;
