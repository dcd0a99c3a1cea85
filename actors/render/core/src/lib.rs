//! The render actor: it mirrors the scene from snapshots, plays them back smoothly, lays out its widgets, and culls
//! and batches what a [`Backend`] draws. Nothing here touches a GPU.

// Some helpers serve widgets alone.
#![cfg_attr(not(feature = "ui"), allow(dead_code))]

mod actor;
mod arena;
mod batches;
mod batches_2d;
mod blank;
mod camera_views;
mod capabilities;
mod culling;
mod dispatcher;
mod features;
mod frame;
mod graph;
mod groups;
#[cfg_attr(not(feature = "ui"), path = "no_interface.rs")]
mod interface;
mod lighting;
mod mirror;
mod morphs;
mod overlays;
mod own_passes;
mod picture;
mod picture_content;
mod plan;
mod playhead;
mod renderables;
mod requirements;
mod scene;
mod skins;
mod stale;

pub use actor::{Cadence, FrameViews, RenderActor, Settings};
pub use batches::{Appearance, BatchKey, Coverage, Instancer, PipelineState};
pub use batches_2d::{GpuPrimitive, IMAGE_LIMIT, Images};
pub use blank::Blank;
pub use capabilities::{
    Capabilities, GpuApi, GpuEvent, GpuSettings, PowerPreference, PresentMode, TextureCompression, TextureFormat,
    Window,
};
pub use culling::{CullingJob, DrawInstance};
pub use dispatcher::{HostDispatcher, HostTask, Urgency};
pub use features::{
    AddInstanced, FEATURE_LIMIT, FeatureInfo, FeatureSet, MeshPart, MeshScope, MeshVariant, Phase, ViewFeature,
};
pub use frame::Frame;
pub use graph::{Transient, Use};
pub use groups::{Canvas, GroupContent, GroupItem, GroupPainter};
pub use lighting::{GpuLight, Lighting, Tile};
pub use mirror::{Mirror, PlacingJob, ShownNode};
pub use morphs::MorphTerm;
pub use overlays::DebugLines;
pub use own_passes::{PassCode, PassId, PassInput, RenderGraph, RenderPass};
pub use picture::{
    Backend, Counts, Draw, Drawn, Layered, MissingPipelines, PassTime, Picture, PrimitiveDraw, PrimitiveStyle,
    TierDraws, Usage,
};
pub use picture_content::{MaskId, Placed2d, PlacedMask, PlacedMesh};
pub use plan::{Filter, Pass, Plan, SceneNeeds, Span, Work};
pub use playhead::Playhead;
pub use requirements::Requirement;
pub use stale::Stale;
