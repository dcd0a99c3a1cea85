//! The pointer, the steering of cameras, and widgets.

pub(crate) mod cameras;
pub(crate) mod pointing;
pub(crate) mod widgets;
