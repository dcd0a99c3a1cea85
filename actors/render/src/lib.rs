//! The render actor: it mirrors the scene from snapshots, plays them back smoothly, lays out its widgets, and culls
//! and batches what a [`Backend`] draws. Nothing here touches a GPU.

mod actor;
mod arena;
mod batches;
mod blank;
mod capabilities;
mod courier;
mod culling;
mod flats;
mod frame;
mod graph;
mod interface;
mod lighting;
mod mirror;
mod morphs;
mod overlays;
mod own_passes;
mod picture;
mod plan;
mod playhead;
mod shots;
mod skins;
mod stale;

pub use actor::{Cadence, Film, RenderActor, Settings};
pub use batches::{Appearance, BatchKey, Coverage, Grain, Treatment};
pub use blank::Blank;
pub use capabilities::{Capabilities, GpuApi, GpuEvent, GpuSettings, PowerPreference, PresentMode};
pub use courier::{Courier, Errand, Urgency};
pub use flats::{GpuMark, IMAGE_LIMIT, Images};
pub use frame::Frame;
pub use graph::{Transient, Use};
pub use lighting::{Lamp, Lighting, Tile};
pub use mirror::Mirror;
pub use morphs::MorphTerm;
pub use overlays::Guides;
pub use own_passes::{PassCode, PassId, PassInput, RenderGraph, RenderPass};
pub use picture::{
    Backend, Counts, Draw, Drawn, Layered, MarkDraw, MarkStyle, MissingPipelines, PassTime, Picture, TierDraws, Usage,
};
pub use plan::{Filter, Finish, Pass, Plan, Span, Work};
pub use playhead::Playhead;
pub use stale::Stale;
