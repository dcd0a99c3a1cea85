//! Sizes in pixels.

use std::fmt;

use glam::camera::rh::proj::directx;
use glam::{Mat4, Vec2};
use serde::{Deserialize, Serialize};

/// A size in physical pixels.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Size {
    /// The width.
    pub width: u32,
    /// The height.
    pub height: u32,
}

impl Size {
    /// A size of `width` by `height`.
    pub const fn new(width: u32, height: u32) -> Self {
        Self { width, height }
    }

    /// Whether it has no pixels, as a minimised window has.
    pub const fn is_empty(self) -> bool {
        self.width == 0 || self.height == 0
    }

    /// The width and the height as a vector.
    pub const fn as_vec2(self) -> Vec2 {
        Vec2::new(self.width as f32, self.height as f32)
    }
}

impl fmt::Display for Size {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}x{}", self.width, self.height)
    }
}

/// How far in front of the screen's plane, and behind it, things are drawn, in logical pixels.
pub const OVERLAY_DEPTH: f32 = 10_000.0;

/// A picture's size, and how many of its pixels make a logical one.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Extent {
    pub size: Size,
    pub scale_factor: f32,
}

impl Extent {
    pub fn logical(self) -> Vec2 {
        self.size.as_vec2() / self.scale_factor
    }

    pub fn clip_from_overlay(self) -> Mat4 {
        directx::orthographic(0.0, self.logical().x, self.logical().y, 0.0, OVERLAY_DEPTH, -OVERLAY_DEPTH)
    }
}
