//! The simulation actor: the [`World`] that it owns, and the fixed step that changes it.

#![warn(missing_docs)]

mod actor;
mod animation;
mod archive;
mod blending;
mod cameras;
mod changes;
mod commands;
mod debug_draw;
mod digest;
mod events;
mod frames;
mod history;
mod input;
mod motion;
mod particles;
mod physics;
mod picking;
mod plugins;
mod random;
mod registry;
mod resources;
mod scene;
mod scene_copy;
mod scene_file;
mod schedule;
mod scope;
mod snapshot;
mod time;
mod widgets;
mod world;

pub use actor::{Order, Pacing, Settings, Simulation, Tally};
pub use animation::{
    AnimationLayer, Animator, AnimatorMut, BlendTree, ClipFinished, ClipKey, Condition, Ik, LayerId, MarkerReached,
    Moment, Parameter, ReducedMotion, Repeat, RootMotion, State, StateEntered, StateMachine, Timeline,
    TimelineFinished, TimelineMut, Transition, Trigger, Tween,
};
pub use archive::Recording;
pub use blending::Ragdoll;
pub use cameras::{Shake, SpringArm};
pub use commands::{ApplyImpulse, Command, Despawn, Drive, ModelSet, OpenScene, Seek, SetModel, Teleport};
pub use debug_draw::DebugDraw;
pub use events::{Event, Handler, ListenerId};
pub use frames::{Felt, Surface, SurfaceHit};
pub use history::History;
pub use input::{
    Click, DoubleClick, Drag, DragEnd, DragStart, Draggable, FileDropped, GamepadPressed, GamepadReleased, Input,
    KeyPressed, KeyReleased, Pinch, PointerDown, PointerEnter, PointerLeave, PointerMove, PointerUp, Rotate, Typed,
    Wheel,
};
pub use motion::{Agent, Arrived, Follow, FollowPath, Goal, JointCommand, LookAt, Motion, MoveTo, RotateTo, Steer};
pub use particles::{Emitter, EmitterShape, ParticleCollisions, ParticleTrail, Spray};
pub use physics::{
    BodyMut, BodyStatus, Character, CollisionEnded, CollisionStarted, CollisionStayed, CustomField, Falloff, Field,
    FieldKind, Hit, JointBroken, Probe, QueryOptions, SensorEntered, SensorExited, Volume,
};
pub use picking::{CustomHitTest, HitTest, Pick};
pub use plugins::{Capability, Grants, Manifest, PLUGIN_API_VERSION, Plugin};
pub use random::Random;
pub use resources::Resource;
pub use scene::{
    AnyComponent, Attached, Authority, Bundle, Component, Detached, Name, Parent, Selector, StableId, Tag, Transient,
};
pub use scene_copy::SceneCopy;
pub use scene_file::{Losses, Migration, Scene};
pub use schedule::{Priority, SystemId};
pub use scope::{Scope, StageQueue};
pub use snapshot::Snapshot;
pub use time::Time;
pub use widgets::{Activated, Blurred, Focused, Resized, Selected, TextChanged, Toggled, ValueChanged};
pub use world::World;
