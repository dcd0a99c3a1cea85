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
//! let height = runtime.try_query(move |world| world.transform(ball))?.position.y;
//! assert!((height - 0.6).abs() < 0.01);
//! # Ok::<(), fourfold::Error>(())
//! ```
//!
//! Lengths are metres, masses kilograms, angles radians and simulated times seconds. Wall time is a `Duration`.
//!
//! The manual is in the package's `docs` folder. Each module below is one subject, and its items can also be
//! named from the root. Most are components, to give to [`World::spawn`].
//!
//! | For | Start at |
//! | --- | --- |
//! | The scene | [`Transform`], [`Parent`], [`Component`], [`Resource`], [`Event`], [`Authority`] |
//! | 3D | [`Camera`], [`Mesh`], [`Material`], [`Light`], [`Model`], [`Effects`], [`Emitter`], [`shader`] |
//! | 2D | [`Shape2d`], [`Path`], [`Sprite`], [`Text`], [`Space`] |
//! | Movement | [`Tween`], [`Timeline`], [`Animator`], [`Motion`], [`MoveTo`], [`Agent`], [`Orbit`] |
//! | Physics | [`Body`], [`Collider`], [`Joint`], [`PhysicsWorld`], [`Character`], [`Field`] |
//! | Robots | [`World::robot`], [`World::robot_mut`], [`Configuration`], [`JointTrajectory`], [`Lidar`] |
//! | The user | [`ui`], [`Input`], [`Click`], [`KeyPressed`], [`Draggable`], [`Harness`] |
//! | Tools | [`tools`], [`World::explain`], [`World::undoable`], [`ui::Gizmo`] |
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
mod extensions;
mod handle;
mod harness;
mod id_buffer;
mod loader;
mod mode;
mod options;
#[cfg(feature = "cross-platform-determinism")]
mod portable_math;
pub mod reflect;
mod run;
mod runtime;
mod screenshot;
mod stage;
mod stats;
mod stepper;
mod subscription;
mod target;
pub mod tools;
mod view;
mod watch;
#[cfg(feature = "winit")]
mod window;
#[cfg(feature = "winit")]
pub mod winit_030;

#[doc(no_inline)]
pub use self::{
    animation::*, assets::*, host::*, input::*, motion::*, physics::*, plugins::*, replay::*, robots::*, scene::*,
    scene2d::*, scene3d::*,
};
pub use glam;
pub use serde_json;

pub use target::rwh_06;
#[cfg(feature = "render")]
pub use target::wgpu_30;

/// The world, its nodes and components, its systems and events, and errors.
pub mod scene {
    pub use fourfold_core::{Color, Error, ErrorCode, Layers, NodeId, Result, Transform, Up, Warning, WarningCode};
    pub use fourfold_protocol::DrawnBy;
    pub use fourfold_world::{
        AnyComponent, Attached, Authority, Bundle, Component, Detached, Event, Explanation, Generated, Handler, Hook,
        ListenerId, Name, Parent, PauseChanged, Priority, Random, Reason, Resource, Scope, SelectionChanged, Selector,
        StableId, SystemId, Tag, Time, Transient, Why, With, World,
    };
}

/// Meshes, materials, lights, cameras, effects and particles.
pub mod scene3d {
    pub use fourfold_core::Size;
    pub use fourfold_graphics::{LivePoints, PointCloud, Polyline};
    pub use fourfold_protocol::DebugTint;
    pub use fourfold_scene3d::particle_buffer::Particle;
    pub use fourfold_scene3d::{
        AlphaMode, AmbientOcclusion, BlendMode, Blending, Bloom, Camera, DepthOfField, Distortion, Effects,
        Environment, EnvironmentLight, Fog, Grading, Grid, Highlight, Impostor, Instances, LevelsOfDetail, Light,
        LightKind, LiveMesh, MapKind, Material, MaterialExtensions, MaterialVariants, Materials, Mesh, MeshBuilder,
        MorphWeights, Occluder, Panorama, Projection, ScreenEffect, ScreenOrigin, Section, SectionCap, Shading,
        Shadows, Skin, StencilOp, StencilState, StencilTest, TextureMap, ToneMapping, UvSet,
    };
    pub use fourfold_texture::{ColorSpace, Filter, LiveTexture, Mipmaps, Texture, TextureStack, Wrap};
    pub use fourfold_world::{DebugDraw, Emitter, EmitterShape, ParticleCollisions, ParticleTrail, Spray};
}

/// Paths, shapes, sprites, text and masks, and the spaces that they are drawn in.
pub mod scene2d {
    pub use fourfold_core::Rect;
    pub use fourfold_graphics::{Atlas, Flipbook, Mask, Shape2d, Span, Sprite, Text, TextAlign};
    pub use fourfold_path::{
        Cap, FillRule, Join, Path, PathBuilder, PathOperation, PathPoint, Segment, Stroke, StrokeAlign,
    };
    pub use fourfold_scene2d::{
        Depth, DropShadow, Font, Gradient, GradientForm, Group2d, GroupBlend, ImagePaint, Paint, ShaderPaint, Space,
        Stacking,
    };
}

/// Tweens, timelines, clips, blending, state machines and inverse kinematics.
pub mod animation {
    pub use fourfold_animation::{Animatable, BoneLimit, Clip, Easing, Interpolation, Property, Track, ValueKind};
    pub use fourfold_world::{
        AnimationLayer, Animator, AnimatorMut, BlendTree, ClipFinished, ClipKey, Condition, Ik, LayerId, MarkerReached,
        Parameter, Ragdoll, ReducedMotion, Repeat, RootMotion, State, StateEntered, StateMachine, Timeline,
        TimelineFinished, TimelineMut, TimelinePosition, Transition, Trigger, Tween,
    };
}

/// Movers, steering, camera rigs and reference frames.
pub mod motion {
    pub use fourfold_motion::{
        GridPlanner, Integrator, PathPlanner, Pid, ReferenceFrame, SpringDamper, Trajectory, predict,
    };
    pub use fourfold_scene3d::{FirstPerson, Fly, Orbit, Trackball};
    pub use fourfold_world::{
        Agent, ApparentForces, Arrived, Follow, FollowPath, Goal, LookAt, Motion, MoveTo, RotateTo, Shake, SpringArm,
        Steer, Surface, SurfaceHit,
    };
}

/// Bodies, colliders, joints, soft bodies, fields and queries.
pub mod physics {
    pub use fourfold_solver::{
        AngleUnit, Axes, Body, BodyKind, Ccd, Collider, Combine, ContactPoint, Determinism, Dimension, Joint,
        JointKind, JointStatus, LengthUnit, MassUnit, Measurement, Motor, PhysicsFeature, PhysicsFeatures,
        PhysicsMaterial, PhysicsWorld, Pin, Quantity, Shape, ShapePart, Sleep, SoftBody, SoftShape, SolverCapabilities,
        SolverName, Spring, TimeUnit, Units,
    };
    pub use fourfold_world::{
        BodyMut, BodySlept, BodyStatus, BodyWoke, Character, CollisionEnded, CollisionStarted, CollisionStayed,
        CustomField, Falloff, Field, FieldKind, FieldSample, Hit, JointBroken, JointCommand, Liquid, QueryOptions,
        SensorEntered, SensorExited, Volume,
    };
}

/// Robots, their kinematics and dynamics, and sensors.
pub mod robots {
    pub use fourfold_kinematics::{
        Configuration, IkTarget, Inertial, JointTrajectory, JointValues, Kinematics, Mimic, RobotJoint, RobotJointKind,
        RobotLink,
    };
    pub use fourfold_world::{
        DepthCamera, ForceSensor, Imu, Lidar, RangeScan, Robot, RobotMut, RobotPhysics, RobotRef, Scanned,
        TrajectoryFinished,
    };
}

/// Keys, the pointer, gamepads, picking and dragging.
pub mod input {
    pub use fourfold_protocol::{
        AccessibilityAction, EditCommand, GamepadAxis, GamepadButton, GamepadChange, InputEvent, Key, Modifiers,
        PickRay, PointerButton, PointerKind, Tilt, Touch, TouchPhase,
    };
    pub use fourfold_scene3d::Ray;
    pub use fourfold_world::{
        Click, CustomHitTest, DoubleClick, Drag, DragEnd, DragStart, Draggable, FileDropped, GamepadPressed,
        GamepadReleased, HitTest, Input, KeyPressed, KeyReleased, Pick, Pinch, PointerDown, PointerEnter, PointerLeave,
        PointerMove, PointerUp, Rotate, TouchBegan, TouchEnded, TouchMoved, Typed, UserInput, Wheel,
    };

    pub use crate::harness::Harness;
    pub use crate::id_buffer::IdBuffer;
}

/// Snapshots, histories and recordings.
pub mod replay {
    pub use fourfold_world::{
        Accuracy, Difference, History, Pairing, Recording, RecordingReader, Snapshot, StepTiming,
    };
}

/// Loading models, pictures and drawings, and reading and writing scene files.
pub mod assets {
    pub use fourfold_core::FileLimits;
    pub use fourfold_import::{
        Asset, ContentHash, Folder, Format, Import, Importer, Json, LoadProgress, Source, Stream,
    };
    pub use fourfold_models::{GlbExport, Model, ModelNode, Obj};
    pub use fourfold_svg::{Drawing, SvgExport};
    pub use fourfold_world::{Migration, MigrationWarnings, ModelSet, Overrides, Scene};

    pub use crate::loader::{Loader, Loading};
}

/// Starting a runtime, drawing its views, and reaching its world from other threads.
pub mod host {
    pub use fourfold_core::{ViewId, catching};
    pub use fourfold_profiling::Zone;
    pub use fourfold_protocol::PlatformOutput;
    pub use fourfold_render::{
        Capabilities, Frame, GpuApi, GpuEvent, PassTime, PowerPreference, PresentMode, Requirement, TextureCompression,
        TextureFormat,
    };
    pub use fourfold_world::{Command, Pacing, SceneCopy};

    pub use crate::builder::Builder;
    pub use crate::handle::Handle;
    pub use crate::mode::Mode;
    pub use crate::options::Options;
    pub use crate::runtime::Runtime;
    pub use crate::screenshot::{Screenshot, ScreenshotRequest};
    pub use crate::stage::{Mount, MountOutcome};
    pub use crate::stats::{Report, Stats};
    pub use crate::stepper::Stepper;
    pub use crate::subscription::{Delivery, Subscription};
    pub use crate::target::{Pixels, Target};
    pub use crate::view::ViewMut;
    pub use crate::watch::Watch;
}

/// Plugins, and the capabilities that they provide and need.
pub mod plugins {
    pub use fourfold_world::{Capability, Grants, Manifest, PLUGIN_API_VERSION, Plugin};

    pub use crate::extensions::{
        AnimationSystems, AssetFormats, Backends, Controls, CustomControl, Diagnostics, ShaderNodes, Solvers,
        StoredTypes, Tools,
    };
    #[cfg(feature = "render")]
    pub use crate::extensions::{ComputeJobs, RenderPasses};
}

/// What a physics engine implements, to be the solver of a physics world.
pub mod solver {
    pub use fourfold_solver::{
        BodyState, CharacterMove, ColliderOwner, ContactChange, ContactReporting, Detail, Impact, JointLoad, JointSpec,
        MoveRequest, Moved, Outcome, Particle, Phase, Pose, Push, QueryFilter, SPEED_LIMIT, SoftForm, Solver,
        SolverAdapter, SolverStats, Touch, character,
    };
}

/// The built-in commands, for [`Handle::send`].
pub mod commands {
    pub use fourfold_world::{
        ApplyImpulse, Despawn, Drive, OpenScene, Seek, SetJointPositions, SetModel, SetTransforms, Teleport,
    };
}

/// The application's own WGSL: render features, passes over a camera's picture, and compute shaders.
#[cfg(feature = "render")]
pub mod gpu {
    pub use bytemuck;
    pub use fourfold_render::{AddInstanced, MeshPart, MeshVariant, PassId, PassInput, Phase, RenderGraph, RenderPass};
    pub use fourfold_wgpu::{
        Compute, ComputeBinding, ComputeBuffer, ComputePass, DrawContext, DrawnCamera, DrawnNode, GrowingBuffer,
        InstanceBuffers, MeshDraw, MeshPass, MeshShader, Pipeline, PipelineDescriptor, PrepareContext, ReflectionPlane,
        RenderFeature, ViewDevice, drawn_by,
    };
}

/// What a back end of the application's own implements and reads.
pub mod backend {
    pub use fourfold_core::Workers;
    pub use fourfold_render::{
        Backend, Drawn, FrameViews, HostDispatcher, MaskId, MissingPipelines, Picture, Placed2d, PlacedMask,
        PlacedMesh, Usage, Window,
    };
    pub use fourfold_scene2d::{Form, Outline, PointList, Primitive2d, Region};
}

/// Shaders as graphs, for materials, screen effects and paints.
pub mod shader {
    pub use fourfold_scene3d::shader::{
        Attribute, Condition, DataBuffer, Expr, GraphKind, Lanes, Operand, Reflection, ShaderGraph, SurfaceGraph,
        Uniform,
    };
}

/// Widgets: their controls, their layout, their theme and their events.
pub mod ui {
    pub use fourfold_ui::{
        Accessible, Align, Arrangement, Axis, AxisRange, Button, Canvas, Chart, Checkbox, ColorPicker, Column,
        Constraint, Direction, Disabled, Edges, Gizmo, GizmoMode, Guide, Image, Label, Layout, Length, List, Menu,
        NumberField, OnlyIn, Panel, Position, Progress, Radio, Relation, Role, Ruler, ScrollView, SelectionBox, Series,
        SeriesPoints, Side, Slider, Splitter, Table, Tabs, TextArea, TextInput, Theme, Toggle, Tooltip, Tree, ViewCube,
        Viewport,
    };
    pub use fourfold_world::{
        Activated, Blurred, BoxSelected, ColorChanged, Expanded, Focused, GizmoMoved, GizmoReleased, NumberChanged,
        Resized, Selected, TextChanged, Toggled, ValueChanged,
    };
}

/// Runs the examples in the manual as tests.
#[cfg(doctest)]
#[doc = include_str!("../README.md")]
#[doc = include_str!("../docs/first-scenes.md")]
#[doc = include_str!("../docs/nodes.md")]
#[doc = include_str!("../docs/components.md")]
#[doc = include_str!("../docs/time.md")]
#[doc = include_str!("../docs/plugins.md")]
#[doc = include_str!("../docs/models.md")]
#[doc = include_str!("../docs/animation.md")]
#[doc = include_str!("../docs/motion.md")]
#[doc = include_str!("../docs/2d.md")]
#[doc = include_str!("../docs/rendering.md")]
#[doc = include_str!("../docs/shaders.md")]
#[doc = include_str!("../docs/render-features.md")]
#[doc = include_str!("../docs/particles.md")]
#[doc = include_str!("../docs/input.md")]
#[doc = include_str!("../docs/ui.md")]
#[doc = include_str!("../docs/inspecting.md")]
#[doc = include_str!("../docs/editing.md")]
#[doc = include_str!("../docs/profiling.md")]
#[doc = include_str!("../docs/paths.md")]
#[doc = include_str!("../docs/physics.md")]
#[doc = include_str!("../docs/joints.md")]
#[doc = include_str!("../docs/robots.md")]
#[doc = include_str!("../docs/frames.md")]
#[doc = include_str!("../docs/replay.md")]
#[doc = include_str!("../docs/live-data.md")]
#[doc = include_str!("../docs/embedding.md")]
#[doc = include_str!("../docs/toolkits.md")]
#[doc = include_str!("../docs/windows.md")]
#[doc = include_str!("../docs/backends.md")]
#[doc = include_str!("../docs/coordinates.md")]
#[doc = include_str!("../docs/dashboards.md")]
#[doc = include_str!("../docs/scenes.md")]
#[doc = include_str!("../docs/prefabs.md")]
#[doc = include_str!("../docs/outdoors.md")]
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
