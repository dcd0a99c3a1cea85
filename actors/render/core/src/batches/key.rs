//! What must be equal for one draw call to serve several nodes.

use std::hash::{Hash, Hasher};
use std::ops::Range;
use std::sync::Arc;

use fourfold_core::Affine3x4;
use fourfold_scene2d::Tier;
use fourfold_scene3d::shader::ShaderGraph;
use fourfold_scene3d::{BlendMode, Instances, Lobes, Maps, Mesh, Shading, Sphere, StencilState, Topology};
use glam::Vec4;

use super::{Band, place_sphere};
use crate::FeatureSet;

/// How a batch's fragments cover what is behind them.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Coverage {
    Opaque,
    Masked,
    Blended,
}

/// What a batch asks of its pipeline.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct PipelineState {
    pub coverage: Coverage,
    pub shading: Shading,
    pub lobes: Lobes,
    pub blend_mode: BlendMode,
    pub double_sided: bool,
    pub skinned: bool,
    /// Whether what is nearer hides it.
    pub tested: bool,
    pub writes_depth: bool,
    pub writes_color: bool,
    pub stencil: Option<StencilState>,
    pub receives_shadows: bool,
    /// Whether its back faces count in the passes that do not shade it.
    pub shows_inside: bool,
    /// Whether the edges of its holes cover a share of each pixel's samples.
    pub alpha_to_coverage: bool,
    pub is_impostor: bool,
}

impl PipelineState {
    /// Whether it prepares the depth or the stencil buffer for the others.
    pub(crate) fn goes_first(&self) -> bool {
        !self.writes_color || self.stencil.is_some_and(|stencil| stencil.writes())
    }
}

/// The render feature that gives a batch its instances, and the slot whose component they are for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Instancer {
    pub feature: usize,
    pub slot: u32,
    pub(super) follows_node: bool,
}

/// What the pieces of one batch share.
#[derive(Clone, Debug, PartialEq)]
pub struct BatchKey {
    pub mesh: Mesh,
    /// A run of the mesh's indices.
    pub corners: Range<u32>,
    pub maps: Option<Arc<Maps>>,
    /// Each node draws all of these.
    pub copies: Option<Instances>,
    pub instancer: Option<Instancer>,
    pub features: FeatureSet,
    pub band: Option<Band>,
    pub pipeline_state: PipelineState,
    pub tier: Tier,
    pub(crate) casts_shadows: bool,
    pub(crate) uses_stencil: bool,
    pub(crate) on_screen: bool,
}

impl Eq for BatchKey {}

impl Hash for BatchKey {
    fn hash<H: Hasher>(&self, state: &mut H) {
        (self.mesh.id(), &self.corners, &self.maps, self.copies.as_ref().map(Instances::id)).hash(state);
        (self.instancer, self.features.bits(), self.pipeline_state, self.tier, self.casts_shadows, self.on_screen)
            .hash(state);
    }
}

impl BatchKey {
    /// Whether it is among a tier's opaque draws, and so in the prepass.
    pub fn is_opaque(&self) -> bool {
        self.pipeline_state.coverage != Coverage::Blended
    }

    /// Whether it is drawn into shadow maps.
    pub fn is_shadow_caster(&self) -> bool {
        self.casts_shadows
    }

    pub fn graph(&self) -> Option<&ShaderGraph> {
        self.maps.as_ref()?.graph.as_ref()
    }

    /// Whether an occluder may leave it out. A feature may show it through walls, and the stencil buffer counts hidden faces.
    pub(crate) fn can_be_occluded(&self) -> bool {
        self.tier == Tier::World && self.pipeline_state.tested && !self.uses_stencil && self.features.bits() == 0
    }

    /// In the node's space.
    pub(super) fn bounds(&self) -> Sphere {
        if self.instancer.is_some() {
            return Sphere { radius: f32::INFINITY, ..Sphere::default() };
        }
        let mut one = self.band.map_or(self.mesh.bounds(), |band| band.bounds);
        one.radius += self.graph().map_or(0.0, |graph| graph.wiring().reach);
        let Some(copies) = &self.copies else { return one };
        let each = copies.as_slice().iter().map(|copy| place_sphere(one, &copy.matrix().into()));
        let (low, high) = each.clone().fold((Vec4::MAX, Vec4::MIN), |(low, high), it| (low.min(it), high.max(it)));
        let center = low.midpoint(high).truncate();
        Sphere { center, radius: each.map(|it| it.truncate().distance(center) + it.w).fold(0.0, f32::max) }
    }

    #[inline]
    pub(super) fn is_mirrored_by(&self, placement: &Affine3x4) -> bool {
        placement.determinant() < 0.0 && self.instancer.is_none_or(|it| it.follows_node)
    }

    pub(crate) fn triangles(&self) -> u64 {
        if self.mesh.topology() == Topology::Triangles { self.corners.len() as u64 / 3 } else { 0 }
    }
}
