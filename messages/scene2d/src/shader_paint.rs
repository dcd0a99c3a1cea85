//! A paint that a shader graph works out.

use std::sync::Arc;

use fourfold_core::{Color, Rect, Result, require};
use fourfold_scene3d::shader::{GraphKind, Lanes, ShaderGraph, Uniform, Uniforms};
use glam::{Affine2, Vec2};
use serde::{Deserialize, Serialize};

use crate::{ImagePaint, Paint};

/// A paint from [`ShaderGraph::paint`], which is sharp at any zoom. It cannot be in a mask.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[must_use]
pub struct ShaderPaint {
    graph: ShaderGraph,
    uniforms: Uniforms,
    pub(crate) tint: Color,
}

impl ShaderPaint {
    /// With all its uniforms at zero.
    pub const fn new(graph: ShaderGraph) -> Self {
        Self { graph, uniforms: Uniforms::NONE, tint: Color::WHITE }
    }

    /// Sets a value that its graph reads.
    pub fn uniform<T: Lanes>(mut self, uniform: Uniform<T>, value: T) -> Self {
        self.uniforms.set(uniform, value);
        self
    }

    #[doc(hidden)]
    pub fn parts(&self) -> (&ShaderGraph, &Uniforms) {
        (&self.graph, &self.uniforms)
    }

    /// The texture that it samples, as a paint.
    #[doc(hidden)]
    pub fn image(&self) -> Option<ImagePaint> {
        self.graph.flat_textures().next().map(|texture| ImagePaint::new(texture.clone(), Rect::new(0.0, 0.0, 1.0, 1.0)))
    }

    /// From a form's coordinates to the graph's texture coordinates.
    #[doc(hidden)]
    pub fn uv_from_form(bounds: Rect) -> Affine2 {
        let scale = Vec2::new(1.0, -1.0) / bounds.size().max(Vec2::splat(f32::MIN_POSITIVE));
        Affine2::from_scale(scale) * Affine2::from_translation(-bounds.min.with_y(bounds.max.y))
    }

    pub(crate) fn check(&self) -> Result<()> {
        require!(self.graph.kind() == GraphKind::Paint, "a paint needs a graph from `ShaderGraph::paint`");
        self.uniforms.check()
    }
}

impl From<ShaderPaint> for Paint {
    fn from(shader: ShaderPaint) -> Self {
        Self::Shader(Arc::new(shader))
    }
}
