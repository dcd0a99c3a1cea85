//! The render actor: it mirrors the scene from snapshots, plays them back smoothly, and culls and batches what a
//! [`Backend`] draws. Nothing here touches a GPU.

mod actor;
mod batches;
mod capabilities;
mod courier;
mod culling;
mod frame;
mod mirror;
mod morphs;
mod picture;
mod playhead;
mod shadow;
mod skins;

pub use actor::{Cadence, RenderActor, Settings};
pub use batches::{Appearance, BatchKey, Coverage};
pub use capabilities::{Capabilities, GpuApi, GpuEvent};
pub use courier::{Courier, Errand};
pub use frame::Frame;
pub use mirror::Mirror;
pub use morphs::MorphTerm;
pub use picture::{Backend, Draw, Lamp, Picture, Stale, Usage};
pub use playhead::Playhead;
pub use shadow::{SHADOW_MAP_SIZE, Shadow};
