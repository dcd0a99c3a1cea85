//! Paths in the plane. Nothing here knows of a scene or a GPU.

#![warn(missing_docs)]

mod builder;
mod edit;
mod fill;
mod measure;
mod outline;
mod path;
mod polygons;
mod shapes;
mod stored;
mod stroke;

pub use builder::PathBuilder;
pub use measure::PathPoint;
pub use path::{FillRule, Path, Segment};
pub use polygons::PathOperation;
pub use stroke::{Cap, Join, Stroke, StrokeAlign};
