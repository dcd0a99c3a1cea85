//! The data of 2D drawing: outlines, paints, fonts, spaces and stacking.

mod art;
mod font;
mod group;
mod paint;
mod shader_paint;
mod space;

pub use art::{DrawList2d, Form, Outline, PointList, Primitive2d, Region, Stencil, Word};
pub use font::Font;
pub use group::{DropShadow, FilterGraph, Group2d, GroupBlend, GroupRole};
pub use paint::{Gradient, GradientForm, ImagePaint, Paint};
pub use shader_paint::ShaderPaint;
pub use space::{Depth, Eye, ResolvedSpace, Space, SpaceOverride, Stacking, Tier};
