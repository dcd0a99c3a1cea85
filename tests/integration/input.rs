//! The pointer, the steering of cameras, and widgets.

pub(crate) mod cameras;
pub(crate) mod pointing;
mod touches;
pub(crate) mod widgets;
