//! The render actor: it mirrors the scene from snapshots, plays them back smoothly, lays out its widgets, and culls
//! and batches what a [`Backend`] draws. Nothing here touches a GPU.

mod actor;
mod batches;
mod blank;
mod capabilities;
mod courier;
mod culling;
mod flats;
mod frame;
mod graph;
mod interface;
mod mirror;
mod morphs;
mod picture;
mod playhead;
mod shadow;
mod shots;
mod skins;

pub use actor::{Cadence, Film, RenderActor, Settings};
pub use batches::{Appearance, BatchKey, Coverage};
pub use blank::Blank;
pub use capabilities::{Capabilities, GpuApi, GpuEvent};
pub use courier::{Courier, Errand};
pub use flats::{GpuMark, IMAGE_LIMIT, Images};
pub use frame::Frame;
pub use graph::{Transient, Use};
pub use mirror::Mirror;
pub use morphs::MorphTerm;
pub use picture::{Backend, Counts, Draw, Lamp, Layered, MarkDraw, MarkStyle, Picture, Stale, TierDraws, Usage};
pub use playhead::Playhead;
pub use shadow::{SHADOW_MAP_SIZE, Shadow};
pub use shots::{Pass, Plan};
