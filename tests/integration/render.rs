//! The mirror, the playhead, and pictures in 2D and 3D.

pub(crate) mod backends;
mod culling;
pub(crate) mod flat;
pub(crate) mod gpu_placing;
pub(crate) mod live;
pub(crate) mod mirror;
pub(crate) mod page_2d;
pub(crate) mod paths;
pub(crate) mod pictures;
pub(crate) mod playback;
pub(crate) mod rendering;
pub(crate) mod spaces;
