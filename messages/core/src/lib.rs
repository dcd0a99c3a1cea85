//! What every other crate of fourfold builds on: ids, errors, transforms, colour, bit sets and the codec.

pub mod codec;
mod color;
pub mod content_store;
mod error;
mod hierarchy;
mod id;
mod limits;
mod live;
pub mod measure;
mod rect;
pub mod scene_names;
mod setters;
mod shared;
mod size;
mod slot_set;
pub mod slots;
mod transform;

pub use color::Color;
pub use error::{Error, ErrorCode, Result, Warning, WarningCode, catching, panic_message, require};
pub use hierarchy::Hierarchy;
pub use id::{Layers, NodeId, ViewId};
pub use limits::FileLimits;
pub use live::{Live, WakeFn, Wakers};
pub use rect::Rect;
pub use shared::{Shared, sorted};
pub use size::{Extent, OVERLAY_DEPTH, Size};
pub use slot_set::{Cluster, SlotSet};
pub use transform::Transform;
