//! A scene runtime that desktop applications embed. One scene holds 2D, 3D, animation, physics and widgets, and input,
//! simulation, animation and rendering run as four actors, on whichever threads the [`Mode`] says.
//!
//! Build a [`World`], then give it to a [`Runtime`]. [`Builder::run`] opens a window for it; a host that has its own
//! event loop calls [`Builder::start`] and drives the runtime itself.
//!
//! ```
//! use fourfold::prelude::*;
//!
//! let mut world = World::new();
//! world.spawn(Collider::cuboid(20.0, 0.2, 20.0))?;
//! let ball = world.spawn((Transform::at(0.0, 4.0, 0.0), Body::dynamic(), Collider::sphere(0.5)))?;
//! world.set_paused(true);
//!
//! let mut runtime = Runtime::builder(world).mode(Mode::Actors).start()?;
//! runtime.step(120)?;
//! let height = runtime.query(move |world| world.transform(ball))??.position.y;
//! assert!((height - 0.6).abs() < 0.01);
//! # Ok::<(), fourfold::Error>(())
//! ```
//!
//! Lengths are metres, masses kilograms, angles radians and simulated times seconds. Wall time is a `Duration`.
//!
//! The manual is in the package's `docs` folder. Most of what is listed here is a component, to give to [`World::spawn`].
//!
//! | For | Start at |
//! | --- | --- |
//! | The scene | [`Transform`], [`Parent`], [`Component`], [`Resource`], [`Event`], [`Authority`] |
//! | 3D | [`Camera`], [`Mesh`], [`Material`], [`Light`], [`Model`], [`Effects`], [`Emitter`], [`shader`] |
//! | 2D | [`Shape2d`], [`Path`], [`Sprite`], [`Text`], [`Space`] |
//! | Movement | [`Tween`], [`Timeline`], [`Animator`], [`Motion`], [`MoveTo`], [`Agent`], [`Orbit`] |
//! | Physics | [`Body`], [`Collider`], [`Joint`], [`PhysicsWorld`], [`Character`], [`Field`] |
//! | The user | [`ui`], [`Input`], [`Click`], [`KeyPressed`], [`Draggable`], [`Harness`] |
//! | Going back | [`Snapshot`], [`History`], [`Recording`] |
//! | Live data | [`Transient`], [`LivePoints`], [`LiveMesh`], [`LiveTexture`], [`Watch`] |
//! | Files | [`Asset`], [`Loader`], [`Scene`] |
//! | Hosts | [`Builder`], [`Handle`], [`Command`], [`Target`], [`ViewMut`], [`Plugin`] |

#![warn(missing_docs)]

pub mod accesskit_025;
mod builder;
mod driver;
#[cfg(feature = "egui")]
pub mod egui_038;
mod handle;
mod harness;
mod id_buffer;
mod loader;
mod mode;
mod options;
#[cfg(feature = "cross-platform-determinism")]
mod portable_math;
mod run;
mod runtime;
mod screenshot;
mod stage;
mod stats;
mod subscription;
mod target;
mod view;
mod watch;
#[cfg(feature = "window")]
mod window;
#[cfg(feature = "window")]
pub mod winit_030;

pub use fourfold_animation::{Animatable, BoneLimit, Clip, Easing, Interpolation, Property, Track, ValueKind};
pub use fourfold_assets::{Model, Obj};
pub use fourfold_graphics::{
    Atlas, Flipbook, LivePoints, Mask, PointCloud, Polyline, Shape2d, Span, Sprite, Text, TextAlign,
};
pub use fourfold_import::{Asset, ContentHash, Folder, Format, Import, Importer, LoadProgress, Source, Stream};
pub use fourfold_messages::swarm::Particle;
pub use fourfold_messages::{
    AlphaMode, AmbientOcclusion, Assist, BlendMode, Blending, Bloom, Camera, Color, ColorSpace, DebugTint, Depth,
    DepthOfField, EditCommand, Effects, Environment, Error, ErrorCode, FileLimits, Filter, FirstPerson, Fly, Font,
    GamepadAxis, GamepadButton, GamepadChange, Gradient, GradientForm, Grading, Highlight, ImagePaint, InputEvent,
    Instances, Key, Layers, LevelsOfDetail, Light, LightKind, LiveMesh, LiveTexture, Material, Materials, Mesh,
    MeshBuilder, Modifiers, MorphWeights, NodeId, Orbit, Paint, Panorama, PointerButton, PointerKind, Projection, Ray,
    Rect, Result, ScreenEffect, ScreenOrigin, Section, SectionCap, Shading, Shadows, Sight, Size, Skin, Space,
    Stacking, StencilOp, StencilState, StencilTest, Surroundings, Texture, TextureMap, TextureStack, ToneMapping,
    Touch, TouchPhase, Trackball, Transform, UvSet, ViewId, Warning, WarningCode, Wishes, Wrap,
};
pub use fourfold_motion::{
    GridPlanner, Integrator, PathPlanner, Pid, ReferenceFrame, SpringDamper, Trajectory, predict,
};
pub use fourfold_path::{
    Cap, FillRule, Join, Path, PathBuilder, PathOperation, PathPoint, Segment, Stroke, StrokeAlign,
};
pub use fourfold_render::{Capabilities, Frame, GpuApi, GpuEvent, PassTime, PowerPreference, PresentMode};
pub use fourfold_simulation::{
    Agent, AnimationLayer, Animator, AnimatorMut, AnyComponent, Arrived, Attached, Authority, BlendTree, BodyMut,
    BodyStatus, Bundle, Capability, Character, Click, ClipFinished, ClipKey, CollisionEnded, CollisionStarted,
    CollisionStayed, Command, Component, Condition, CustomField, CustomHitTest, DebugDraw, Detached, DoubleClick, Drag,
    DragEnd, DragStart, Draggable, Emitter, EmitterShape, Event, Falloff, Felt, Field, FieldKind, FileDropped, Follow,
    FollowPath, GamepadPressed, GamepadReleased, Goal, Grants, Handler, History, Hit, HitTest, Ik, Input, JointBroken,
    JointCommand, KeyPressed, KeyReleased, LayerId, ListenerId, LookAt, Losses, Manifest, MarkerReached, Migration,
    ModelSet, Moment, Motion, MoveTo, Name, PLUGIN_API_VERSION, Pacing, Parameter, Parent, ParticleCollisions,
    ParticleTrail, Pick, Pinch, Plugin, PointerDown, PointerEnter, PointerLeave, PointerMove, PointerUp, Priority,
    Probe, QueryOptions, Ragdoll, Random, Recording, ReducedMotion, Repeat, Resource, RootMotion, Rotate, RotateTo,
    Scene, SceneCopy, Scope, Selector, SensorEntered, SensorExited, Shake, Snapshot, Spray, SpringArm, StableId, State,
    StateEntered, StateMachine, Steer, Surface, SurfaceHit, SystemId, Tag, Time, Timeline, TimelineFinished,
    TimelineMut, Transient, Transition, Trigger, Tween, Typed, Volume, Wheel, World,
};
pub use fourfold_solver::{
    AngleUnit, Axes, Body, BodyKind, Ccd, Collider, Combine, ContactPoint, Determinism, Dimension, Joint, JointKind,
    JointStatus, LengthUnit, MassUnit, Motor, PhysicsFeature, PhysicsMaterial, PhysicsWorld, Pin, Shape, ShapePart,
    Sleep, SoftBody, SoftShape, SolverCapabilities, Spring, TimeUnit, Units,
};
pub use fourfold_svg::{Drawing, SvgExport};
pub use glam;
pub use serde_json;

pub use builder::Builder;
pub use handle::Handle;
pub use harness::Harness;
pub use id_buffer::IdBuffer;
pub use loader::{Loader, Loading};
pub use mode::Mode;
pub use options::Options;
pub use runtime::Runtime;
pub use screenshot::{Screenshot, ScreenshotRequest};
pub use stage::{Mount, MountOutcome};
pub use stats::{Report, Stats};
pub use subscription::{Delivery, Subscription};
pub use target::Target;
#[cfg(feature = "render")]
pub use target::{rwh_06, wgpu_30};
pub use view::ViewMut;
pub use watch::Watch;

/// The built-in commands, for [`Handle::send`].
pub mod commands {
    pub use fourfold_simulation::{ApplyImpulse, Despawn, Drive, OpenScene, Seek, SetModel, Teleport};
}

/// The application's own WGSL: passes over a camera's picture, and compute shaders.
#[cfg(feature = "render")]
pub mod gpu {
    pub use bytemuck;
    pub use fourfold_render::{PassId, PassInput, RenderGraph, RenderPass};
    pub use fourfold_wgpu::{Compute, ComputeBinding, ComputeBuffer, ComputePass};
}

/// Node materials and screen effects: graphs that the GPU works out.
pub mod shader {
    pub use fourfold_messages::shader::{Attribute, Expr, Lanes, Operand, ShaderGraph, SurfaceGraph, Uniform};
}

/// Widgets: their controls, their layout, their theme and their events.
pub mod ui {
    pub use fourfold_messages::ui::{
        Accessible, Align, Arrangement, Axis, AxisRange, Button, Canvas, Chart, Checkbox, Direction, Disabled, Edges,
        Image, Label, Layout, Length, List, Menu, Panel, Position, Progress, Radio, Role, ScrollView, Series, Slider,
        TextInput, Theme, Toggle, Tooltip, Viewport,
    };
    pub use fourfold_simulation::{Activated, Blurred, Focused, Resized, Selected, TextChanged, Toggled, ValueChanged};
}

/// Runs the examples in the manual as tests.
#[cfg(doctest)]
#[doc = include_str!("../README.md")]
#[doc = include_str!("../docs/first-scenes.md")]
#[doc = include_str!("../docs/nodes.md")]
#[doc = include_str!("../docs/time.md")]
#[doc = include_str!("../docs/plugins.md")]
#[doc = include_str!("../docs/models.md")]
#[doc = include_str!("../docs/animation.md")]
#[doc = include_str!("../docs/motion.md")]
#[doc = include_str!("../docs/2d.md")]
#[doc = include_str!("../docs/rendering.md")]
#[doc = include_str!("../docs/shaders.md")]
#[doc = include_str!("../docs/particles.md")]
#[doc = include_str!("../docs/input.md")]
#[doc = include_str!("../docs/ui.md")]
#[doc = include_str!("../docs/paths.md")]
#[doc = include_str!("../docs/physics.md")]
#[doc = include_str!("../docs/joints.md")]
#[doc = include_str!("../docs/frames.md")]
#[doc = include_str!("../docs/replay.md")]
#[doc = include_str!("../docs/live-data.md")]
#[doc = include_str!("../docs/embedding.md")]
#[doc = include_str!("../docs/windows.md")]
#[doc = include_str!("../docs/scenes.md")]
#[doc = include_str!("../docs/assets.md")]
struct Manual;

/// What most programs need.
pub mod prelude {
    pub use glam::{Quat, Vec2, Vec3};

    pub use crate::{
        Animator, Asset, Authority, Body, Camera, Character, Click, Clip, Collider, CollisionEnded, CollisionStarted,
        Color, Command, Component, DebugDraw, Draggable, Easing, Emitter, Environment, Event, Field, FirstPerson, Fly,
        Follow, FollowPath, Interpolation, Joint, Key, KeyPressed, KeyReleased, Layers, Light, LookAt, MarkerReached,
        Material, Mesh, Mode, Model, Motion, MoveTo, Name, NodeId, Options, Orbit, Pacing, Parent, PhysicsWorld,
        Priority, Property, QueryOptions, Ray, Repeat, Resource, RotateTo, Runtime, Scene, SensorEntered, SensorExited,
        Shape, Shape2d, Size, Skin, SoftBody, Space, Sprite, StableId, Tag, Text, Texture, Timeline, Track, Trajectory,
        Transform, Tween, World,
    };
}
