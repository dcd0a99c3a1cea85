//! The simulation actor: the [`World`] that it owns, and the fixed step that changes it.

#![warn(missing_docs)]

mod actor;
mod blending;
mod cameras;
mod columns;
mod component;
mod debug_draw;
mod frames;
mod input;
mod migration;
mod movers;
mod particles;
mod physics;
mod picking;
mod playback;
mod robots;
mod selection;
mod sensors;
mod targets;
mod velocity;
mod visuals;
mod widgets;
mod world;

pub use actor::{Accuracy, Pacing, QueuedCommand, RecordingReader, Rest, Settings, Simulation, SimulationStats};
pub use blending::Ragdoll;
pub use cameras::{Shake, SpringArm};
pub use debug_draw::DebugDraw;
pub use fourfold_graph::{Attached, Authority, Detached, Event, ListenerId, Random, Replaced, Time};
pub use frames::{ApparentForces, Surface, SurfaceHit};
pub use input::{
    Click, DoubleClick, Drag, DragEnd, DragStart, Draggable, FileDropped, GamepadPressed, GamepadReleased, Input,
    KeyPressed, KeyReleased, Pinch, PointerDown, PointerEnter, PointerLeave, PointerMove, PointerUp, Rotate,
    TouchBegan, TouchEnded, TouchMoved, Typed, Wheel,
};
pub use migration::{Migration, MigrationWarnings};
pub use movers::{Agent, Arrived, Follow, FollowPath, Goal, JointCommand, LookAt, MoveTo, RotateTo, Steer};
pub use particles::{Emitter, EmitterShape, ParticleCollisions, ParticleTrail, Spray};
pub use physics::{
    BodyMut, BodySlept, BodyStatus, BodyWoke, Character, CollisionEnded, CollisionStarted, CollisionStayed, Falloff,
    Field, FieldKind, FieldSample, Hit, JointBroken, Liquid, QueryOptions, SensorEntered, SensorExited, Volume,
};
pub use picking::{HitTest, Pick};
pub use playback::{
    AnimationLayer, Animator, AnimatorMut, BlendTree, ClipFinished, ClipKey, Condition, Ik, LayerId, MarkerReached,
    Parameter, Repeat, RootMotion, State, StateEntered, StateMachine, Timeline, TimelineFinished, TimelineMut,
    TimelinePosition, Transition, Trigger, Tween,
};
pub use robots::{Robot, RobotPhysics, TrajectoryFinished};
pub use selection::SelectionChanged;
pub use sensors::{DepthCamera, ForceSensor, Imu, Lidar, RangeScan, Scanned};
pub use velocity::Motion;
pub use widgets::{
    Activated, Blurred, BoxSelected, ColorChanged, Expanded, Focused, GizmoMoved, GizmoReleased, NumberChanged,
    Resized, Selected, TextChanged, Toggled, ValueChanged,
};
pub use world::{
    AnyComponent, ApplyImpulse, Bundle, Capability, Command, Component, CustomField, CustomHitTest, Despawn,
    Difference, Drive, Explanation, Generated, Grants, Handler, History, Hook, Manifest, ModelSet, Name, OpenScene,
    Overrides, PLUGIN_API_VERSION, Pairing, Parent, PauseChanged, Plugin, Priority, Reason, Recording, ReducedMotion,
    Resource, RobotMut, RobotRef, Scene, SceneCopy, Scope, Seek, Selector, SetJointPositions, SetModel, SetTransforms,
    ShownFrames, Snapshot, StableId, StageQueue, StepTiming, SystemId, Tag, Teleport, Transient, UserInput, Why, With,
    World,
};
