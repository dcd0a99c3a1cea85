//! Planes that cut meshes away.

use fourfold_core::{Color, Result, require};
use glam::{Vec3, Vec4};
use serde::{Deserialize, Serialize};

/// What is drawn where a section cuts through a closed mesh.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub enum SectionCap {
    /// Nothing, so that it looks hollow.
    None,
    /// A face in the mesh's own colour.
    #[default]
    Own,
    /// A face in this colour.
    Color(Color),
}

/// A component that cuts the meshes on and below its node with planes in its node's space. Shadows and picking follow the
/// cut. A section lower down takes over from it.
///
/// Each plane is a point on it and a normal, which points at what is cut away.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
#[must_use]
pub struct Section {
    /// Each is a point and a normal.
    pub planes: Vec<(Vec3, Vec3)>,
    /// Whether only what is beyond all the planes is cut away, and not what is beyond any.
    pub is_wedge: bool,
    /// What closes the cut. Each opaque mesh that is capped takes three draw calls of its own.
    pub cap: SectionCap,
}

impl Section {
    /// The most planes that it may have.
    pub const PLANE_LIMIT: usize = 6;

    /// Cuts away what is beyond one plane.
    pub fn plane(point: Vec3, normal: Vec3) -> Self {
        Self::planes([(point, normal)])
    }

    /// Cuts away what is beyond any of the planes, so six can leave a box. With none, nothing is cut.
    pub fn planes(planes: impl IntoIterator<Item = (Vec3, Vec3)>) -> Self {
        Self { planes: planes.into_iter().collect(), is_wedge: false, cap: SectionCap::Own }
    }

    /// Cuts away what is beyond all of the planes, so two take out a quarter.
    pub fn wedge(planes: impl IntoIterator<Item = (Vec3, Vec3)>) -> Self {
        Self { is_wedge: true, ..Self::planes(planes) }
    }

    /// Sets what closes the cut.
    pub fn cap(self, cap: SectionCap) -> Self {
        Self { cap, ..self }
    }

    /// The dot product of each with a point is how far beyond it that is.
    #[doc(hidden)]
    pub fn equations(&self) -> impl Iterator<Item = Vec4> {
        self.planes.iter().map(|&(point, normal)| normal.extend(-normal.dot(point)))
    }

    /// Whether a point in its node's space is cut away.
    pub fn cuts(&self, point: Vec3) -> bool {
        let beyond = self.equations().filter(|plane| plane.dot(point.extend(1.0)) > 0.0).count();
        beyond > 0 && (!self.is_wedge || beyond == self.planes.len())
    }

    #[doc(hidden)]
    pub fn check(&self) -> Result<()> {
        let count = self.planes.len();
        require!(
            count <= Self::PLANE_LIMIT,
            "the section's {count} planes are over the limit of {}",
            Self::PLANE_LIMIT
        );
        require!(
            self.equations().all(|plane| plane.is_finite() && plane.truncate().try_normalize().is_some()),
            "a plane of the section has no normal or is not finite"
        );
        require!(!matches!(self.cap, SectionCap::Color(color) if !color.is_valid()), "the cap's colour is not valid");
        Ok(())
    }
}
