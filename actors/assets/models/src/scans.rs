//! What scanners do alike in OBJ and PLY files.

use fourfold_core::{Color, Transform};
use glam::{DVec3, Vec3};

/// From here on an `f32` has steps of 4 mm.
const FAR: f64 = 32_768.0;

/// What a file's positions are measured from. A survey is in map coordinates, where an `f32` has steps of half a metre.
#[derive(Default)]
pub(crate) struct Origin(Option<Vec3>);

impl Origin {
    /// The first position that is finite chooses it.
    pub(crate) fn offset_of(&mut self, position: DVec3) -> Vec3 {
        if self.0.is_none() && position.as_vec3().is_finite() {
            self.0 = Some(if position.abs().max_element() < FAR { Vec3::ZERO } else { position.as_vec3() });
        }
        (position - self.0.unwrap_or_default().as_dvec3()).as_vec3()
    }

    pub(crate) fn transform(&self) -> Transform {
        self.0.unwrap_or_default().into()
    }
}

/// What white is in a file, which may write 0 to 255 where 0 to 1 is due.
#[derive(Clone, Copy, Default)]
pub(crate) struct ColorScale {
    is_bytes: bool,
}

impl ColorScale {
    pub(crate) fn note(&mut self, parts: Vec3) -> Vec3 {
        self.is_bytes |= parts.max_element() > 1.5;
        parts
    }

    pub(crate) fn color(self, parts: Vec3) -> Color {
        let Vec3 { x, y, z } = (parts / if self.is_bytes { 255.0 } else { 1.0 }).max(Vec3::ZERO).min(Vec3::ONE);
        Color::srgb(x, y, z)
    }
}
