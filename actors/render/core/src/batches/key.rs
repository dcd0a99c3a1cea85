//! What must be equal for one draw call to serve several nodes, and the pieces that a node is drawn in.

use std::hash::{Hash, Hasher};
use std::ops::Range;
use std::sync::{Arc, LazyLock};

use fourfold_scene2d::{Depth, Tier};
use fourfold_scene3d::particle_buffer::TRAIL_SAMPLES;
use fourfold_scene3d::shader::ShaderGraph;
use fourfold_scene3d::{
    AlphaMode, BlendMode, Instances, Maps, Material, Mesh, Shading, Sphere, StencilState, Topology,
};
use glam::{Affine3A, Vec2, Vec3, Vec4};

use super::{Band, InheritedStyle, place_sphere};
use crate::mirror::Look;

/// A strip whose U says which of a trail's points each pair of vertices is at.
static RIBBON: LazyLock<Mesh> = LazyLock::new(|| {
    let uvs: Vec<_> = (0..2 * TRAIL_SAMPLES + 2)
        .map(|it| Vec2::new((it / 2) as f32 / TRAIL_SAMPLES as f32, (it % 2) as f32))
        .collect();
    let indices =
        (0..TRAIL_SAMPLES as u32).flat_map(|quad| [0, 1, 2, 2, 1, 3].map(|corner| 2 * quad + corner)).collect();
    let mesh = Mesh::builder(uvs.iter().map(|uv| Vec3::Y * (0.5 - uv.y)).collect()).normals(vec![Vec3::Z; uvs.len()]);
    mesh.uvs(uvs).indices(indices).build().expect("a strip is a sound mesh")
});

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
    pub blend_mode: BlendMode,
    pub double_sided: bool,
    pub skinned: bool,
    /// Whether what is nearer hides it.
    pub tested: bool,
    pub writes_depth: bool,
    pub writes_color: bool,
    pub stencil: Option<StencilState>,
    pub receives_shadows: bool,
    pub sectioned: bool,
    /// Whether the whole mesh is drawn again, to close the cut.
    pub capped: bool,
}

impl PipelineState {
    /// Whether it prepares the depth or the stencil buffer for the others.
    pub(crate) fn goes_first(&self) -> bool {
        !self.writes_color || self.stencil.is_some_and(|stencil| stencil.writes())
    }
}

/// What each of an emitter's particles is drawn as.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum ParticleShape {
    Solid,
    Card,
    Ribbon,
}

#[derive(Clone, Debug, PartialEq)]
pub struct BatchKey {
    pub mesh: Mesh,
    /// A run of the mesh's indices.
    pub corners: Range<u32>,
    pub maps: Option<Arc<Maps>>,
    /// Each node draws all of these.
    pub copies: Option<Instances>,
    /// The slot whose particles it draws the mesh for.
    pub particle_buffer: Option<(u32, ParticleShape)>,
    pub band: Option<Band>,
    pub pipeline_state: PipelineState,
    pub tier: Tier,
    pub(crate) casts_shadows: bool,
    pub(crate) highlighted: bool,
    pub(crate) on_screen: bool,
}

impl Eq for BatchKey {}

impl Hash for BatchKey {
    fn hash<H: Hasher>(&self, state: &mut H) {
        (self.mesh.id(), &self.corners, &self.maps, self.copies.as_ref().map(Instances::id)).hash(state);
        (self.particle_buffer, self.pipeline_state, self.tier, self.casts_shadows, self.on_screen).hash(state);
    }
}

impl BatchKey {
    /// Whether it is drawn into shadow maps.
    pub fn is_shadow_caster(&self) -> bool {
        self.casts_shadows && self.pipeline_state.coverage != Coverage::Blended
    }

    pub fn graph(&self) -> Option<&ShaderGraph> {
        self.maps.as_ref()?.graph.as_ref()
    }

    /// In the node's space.
    pub(super) fn bounds(&self) -> Sphere {
        if self.particle_buffer.is_some() {
            return Sphere { radius: f32::INFINITY, ..Sphere::default() };
        }
        let mut one = self.band.map_or(self.mesh.bounds(), |band| band.bounds);
        one.radius += self.graph().map_or(0.0, |graph| graph.wiring().reach);
        let Some(copies) = &self.copies else { return one };
        let each = copies.as_slice().iter().map(|copy| place_sphere(one, &copy.matrix()));
        let (low, high) = each.clone().fold((Vec4::MAX, Vec4::MIN), |(low, high), it| (low.min(it), high.max(it)));
        let center = low.midpoint(high).truncate();
        Sphere { center, radius: each.map(|it| it.truncate().distance(center) + it.w).fold(0.0, f32::max) }
    }

    #[inline]
    pub(super) fn is_mirrored_by(&self, placement: &Affine3A) -> bool {
        placement.matrix3.determinant() < 0.0 && self.particle_buffer.is_none()
    }

    pub(crate) fn triangles(&self) -> u64 {
        if self.mesh.topology() == Topology::Triangles { self.corners.len() as u64 / 3 } else { 0 }
    }
}

/// A part of a node that is drawn in one call.
pub(super) struct Piece<'a> {
    pub(super) key: BatchKey,
    pub(super) material: &'a Material,
    pub(super) color: Vec4,
}

impl<'a> Look<'a> {
    pub(super) fn each_piece(&self, slot: u32, inherited: InheritedStyle, mut visit: impl FnMut(Piece<'a>)) {
        let mut visit = |mut piece: Piece<'a>| {
            let BatchKey { mesh, corners, pipeline_state, highlighted, particle_buffer, .. } = &mut piece.key;
            (*highlighted, pipeline_state.sectioned) = (inherited.highlight.is_some(), inherited.section.is_some());
            let is_solid =
                || pipeline_state.coverage == Coverage::Opaque && pipeline_state.writes_color && mesh.is_closed();
            pipeline_state.capped = inherited.section.is_some_and(|(_, caps)| caps)
                && corners.start == 0
                && particle_buffer.is_none()
                && is_solid();
            visit(piece);
        };
        let (own, whole) = (&self.drawable.material, |mesh: &Mesh| 0..mesh.indices().len() as u32);
        let Some(fittings) = self.fittings else { return visit(self.piece(&self.mesh, whole(&self.mesh), own, None)) };
        if let Some(particle_buffer) = &fittings.particle_buffer {
            let body = (&self.mesh, if particle_buffer.is_flat { ParticleShape::Card } else { ParticleShape::Solid });
            for (mesh, particle_shape) in
                particle_buffer.has_trails().then_some((&*RIBBON, ParticleShape::Ribbon)).into_iter().chain([body])
            {
                let mut piece = self.piece(mesh, whole(mesh), own, None);
                (piece.key.particle_buffer, piece.key.copies) = (Some((slot, particle_shape)), None);
                let pipeline_state = &mut piece.key.pipeline_state;
                pipeline_state.double_sided |= particle_shape != ParticleShape::Solid;
                if particle_shape == ParticleShape::Ribbon && pipeline_state.coverage == Coverage::Opaque {
                    (pipeline_state.coverage, pipeline_state.writes_depth) = (Coverage::Blended, false);
                }
                visit(piece);
            }
            return;
        }
        if fittings.instances.as_ref().is_some_and(Instances::is_empty) {
            return;
        }
        let mut level = |mesh: &Mesh, band| match &fittings.materials {
            None => visit(self.piece(mesh, whole(mesh), own, band)),
            Some(materials) => {
                for (group, corners) in mesh.groups().enumerate() {
                    let material = materials.as_slice().get(group);
                    // The groups that have no material of their own are drawn as one.
                    let corners = if material.is_some() { corners } else { corners.start..whole(mesh).end };
                    visit(self.piece(mesh, corners, material.unwrap_or(own), band));
                    if material.is_none() {
                        break;
                    }
                }
            }
        };
        match &fittings.levels {
            Some(levels) => Band::of(levels, &self.mesh).for_each(|(mesh, band)| level(mesh, Some(band))),
            None => level(&self.mesh, None),
        }
    }

    fn piece(&self, mesh: &Mesh, corners: Range<u32>, material: &'a Material, band: Option<Band>) -> Piece<'a> {
        let tested = material.depth_test && self.setting.stacking.depth != Depth::Ignored;
        let blends = self.opacity < 1.0 || !tested || material.blend_mode != BlendMode::Normal;
        let coverage = match material.alpha_mode {
            _ if blends => Coverage::Blended,
            AlphaMode::Blend => Coverage::Blended,
            AlphaMode::Mask(_) => Coverage::Masked,
            _ => Coverage::Opaque,
        };
        let (is_thin, joints) = (mesh.topology() != Topology::Triangles, mesh.joint_bounds().len());
        let pipeline_state = PipelineState {
            coverage,
            shading: if is_thin { Shading::Unlit } else { material.shading },
            blend_mode: material.blend_mode,
            double_sided: material.double_sided,
            // The node's share of the palette is as long as its own mesh needs.
            skinned: self.drawable.skin.is_some() && (1..=self.mesh.joint_bounds().len()).contains(&joints),
            tested,
            writes_depth: material.depth_write.unwrap_or(coverage != Coverage::Blended),
            writes_color: material.color_write,
            stencil: material.stencil,
            receives_shadows: material.receives_shadows,
            sectioned: false,
            capped: false,
        };
        let key = BatchKey {
            mesh: mesh.clone(),
            corners,
            maps: material.maps().cloned(),
            copies: self.fittings.and_then(|fittings| fittings.instances.clone()).filter(|_| !pipeline_state.skinned),
            particle_buffer: None,
            band,
            pipeline_state,
            tier: self.setting.tier(),
            casts_shadows: material.casts_shadows && !is_thin && self.setting.tier() != Tier::Overlay,
            highlighted: false,
            on_screen: self.setting.is_on_screen(),
        };
        let is_own = std::ptr::eq(material, &self.drawable.material);
        Piece { key, material, color: if is_own { self.color } else { material.color.into() } }
    }
}
