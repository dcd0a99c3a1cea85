//! What a feature is given within a pass: its own pipelines to draw with, and the meshes that it may draw again.

use std::marker::PhantomData;

use fourfold_render::{Draw, Phase};
use fourfold_scene2d::Tier;
use fourfold_scene3d::StencilState;

use super::prepare::drawn_nodes;
use super::{DrawnNode, Pipeline, RenderFeature};
use crate::draws::Draws;
use crate::pipelines::{LightingFeatures, Purpose, Variant};
use crate::shaders::Addition;
use crate::uniforms::Globals;

/// The buffers of one node's instances, for a [`MeshShader::instanced`](crate::MeshShader::instanced).
#[derive(Clone, Copy, Debug)]
pub struct InstanceBuffers<'a> {
    /// A vertex buffer with four `vec4f` for each instance.
    pub instances: &'a wgpu::Buffer,
    /// Group 3, if the shader has bindings.
    pub bind_group: Option<&'a wgpu::BindGroup>,
}

/// How a feature draws meshes again, with a fragment stage from its [`MeshShader`](crate::MeshShader).
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct MeshPass {
    /// The name of the fragment stage.
    pub fragment: &'static str,
    /// Whether it calls `shade`. That has the picture's lights, with no shadows and no ambient occlusion.
    pub is_lit: bool,
    /// How it blends.
    pub blend: Option<wgpu::BlendState>,
    /// Whether it writes colour.
    pub writes_color: bool,
    /// Whether what is nearer hides it, if that hides the mesh.
    pub tests_depth: bool,
    /// Whether it writes depth.
    pub writes_depth: bool,
    /// The stencil state of front faces and of back faces. Both have the first's reference and masks.
    pub stencil: Option<[StencilState; 2]>,
    /// Whether it draws all of each mesh, and not only the group that has one material.
    pub is_whole_mesh: bool,
}

impl MeshPass {
    /// One that tests depth and replaces colour, and does nothing else.
    pub const fn new(fragment: &'static str) -> Self {
        let (is_lit, writes_depth, is_whole_mesh) = (false, false, false);
        Self {
            fragment,
            is_lit,
            blend: None,
            writes_color: true,
            tests_depth: true,
            writes_depth,
            stencil: None,
            is_whole_mesh,
        }
    }
}

/// Meshes in view that a feature applies to, and that one call draws.
#[derive(Clone, Debug)]
pub struct MeshDraw {
    pub(super) draw: Draw,
    pub(super) variant: u8,
}

impl MeshDraw {
    /// The number of their variant.
    pub fn variant(&self) -> u8 {
        self.variant
    }

    /// Each of them alone.
    pub fn each(&self) -> impl Iterator<Item = Self> {
        let one =
            |instance| Self { draw: Draw { instances: instance..instance + 1, ..self.draw }, variant: self.variant };
        self.draw.instances.clone().map(one)
    }
}

/// The parts of a [`DrawContext`] that do not depend on the feature's type.
pub(crate) struct Drawing<'a> {
    pub(super) draws: Draws<'a>,
    pub(super) feature: usize,
    pub(super) phase: Phase,
    /// The offset of the globals that the pass looks through.
    pub(super) globals: u32,
}

/// What [`RenderFeature::draw`] works with: a pass that has begun.
pub struct DrawContext<'a, F>(pub(super) Drawing<'a>, pub(super) PhantomData<F>);

impl<'a, F: RenderFeature> DrawContext<'a, F> {
    /// The phase that is being drawn. In [`RenderFeature::after_meshes`] it is the opaque or the transparent one, as the meshes are.
    pub fn phase(&self) -> Phase {
        self.0.phase
    }

    /// In the shadow phase, which of [`PrepareContext::shadow_maps`](crate::PrepareContext::shadow_maps) is being drawn.
    pub fn shadow_map(&self) -> Option<usize> {
        (self.0.phase == Phase::Shadow).then(|| Globals::tile_at(self.0.globals))
    }

    /// The feature's nodes in the world that are on this camera's layers. They are not culled.
    pub fn nodes(&self) -> impl Iterator<Item = DrawnNode<'a, F::Component>> + use<'a, F> {
        let layers = self.0.draws.picture.view.map(|view| view.camera.layers);
        drawn_nodes(self.0.draws.picture, self.0.feature, move |node| {
            node.setting.tier() != Tier::Overlay && layers.is_some_and(|layers| node.layers.intersects(layers))
        })
    }

    /// Sets a pipeline, and gives the pass to draw with. The feature sets its vertex buffers and its group 1, and must leave the
    /// viewport and the other groups as they are.
    ///
    /// It gives `None` while the pipeline is being built, and in the prepass if the shader has no stage for that.
    pub fn begin(&mut self, pipeline: &Pipeline) -> Option<&mut wgpu::RenderPass<'static>> {
        self.0.begin(pipeline)
    }

    /// The meshes in view that the feature's [`MeshShader`](crate::MeshShader) applies to. The offscreen phase has all of them, the
    /// opaque, transparent and overlay phases have those of the world, and the others have none.
    pub fn meshes(&self) -> impl Iterator<Item = MeshDraw> + use<'a, F> {
        let Drawing { draws: Draws { picture, .. }, feature, phase, .. } = self.0;
        let tiers = Tier::ALL.into_iter().zip(picture.tiers).filter(move |(tier, _)| {
            phase == Phase::Offscreen || (*tier == Tier::World && !matches!(phase, Phase::Shadow | Phase::Prepass))
        });
        let draws = tiers.flat_map(|(_, draws)| draws.opaque.iter().chain(draws.blended()));
        draws.filter_map(move |draw| {
            Some(MeshDraw { variant: picture.key(draw).features.variant(feature)?, draw: draw.clone() })
        })
    }

    /// Draws some of those with a fragment stage of the feature's.
    pub fn draw_meshes(&mut self, meshes: &MeshDraw, pass: &MeshPass) {
        let Drawing { draws, feature, .. } = &mut self.0;
        draws.bind_scene(Globals::offset(draws.picture.key(&meshes.draw).tier));
        draws.meshes(&meshes.draw, Purpose::Feature(*feature as u8, *pass), pass.tests_depth);
    }
}

impl Drawing<'_> {
    fn begin(&mut self, pipeline: &Pipeline) -> Option<&mut wgpu::RenderPass<'static>> {
        let (all @ LightingFeatures { tone, fog, occluded, contact, .. }, draws) =
            (self.draws.lighting_features, &mut self.draws);
        // Both come from the prepass, and so suit only what is in that.
        let is_in_prepass = pipeline.has_prepass && self.phase == Phase::Opaque;
        let light = match self.phase {
            Phase::Shadow | Phase::Prepass => LightingFeatures::default(),
            _ if pipeline.is_lit() => {
                LightingFeatures { occluded: occluded && is_in_prepass, contact: contact && is_in_prepass, ..all }
            }
            _ => LightingFeatures { tone, fog, ..LightingFeatures::default() },
        };
        let variant = Variant::Feature(self.phase, light);
        if (self.phase == Phase::Prepass && !pipeline.has_prepass) || !draws.set(variant, Addition::Pipeline(pipeline))
        {
            return None;
        }
        draws.pass.set_bind_group(0, &draws.scene.bind_groups[2], &[self.globals]);
        draws.without_maps();
        match pipeline.is_lit() {
            true => draws.pass.set_bind_group(2, draws.inputs.group(draws.plan), &[0]),
            false => draws.pass.set_bind_group(2, &draws.pipelines.layouts.gap.1, &[]),
        }
        draws.pass.set_bind_group(3, draws.inputs.offscreen(draws.plan, self.feature), &[]);
        Some(draws.pass)
    }
}
