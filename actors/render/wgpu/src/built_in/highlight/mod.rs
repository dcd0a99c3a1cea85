//! Draws a `Highlight`: its meshes go into a mask, and the mask's outline goes over the scene.

use fourfold_core::Result;
use fourfold_render::Phase;
use fourfold_scene3d::Highlight;
use glam::{Affine3A, Vec4};

use crate::{DrawContext, MeshPass, MeshShader, Pipeline, PipelineDescriptor, RenderFeature, ViewDevice};

pub(crate) const OUTLINE: &str = include_str!("outline.wgsl");
const MASK: MeshPass = MeshPass { tests_depth: false, ..MeshPass::new("highlight_fragment") };

pub(super) struct Highlights {
    outline: Pipeline,
}

impl RenderFeature for Highlights {
    type Component = Highlight;

    const NAME: &'static str = "highlights";
    const PHASES: &'static [Phase] = &[Phase::Offscreen, Phase::Overlay];
    const MESH_SHADER: Option<MeshShader> = Some(MeshShader::subtree(include_str!("mask.wgsl")).data(1));

    fn new(device: &ViewDevice) -> Result<Self> {
        Ok(Self { outline: device.pipeline(PipelineDescriptor::new(OUTLINE))? })
    }

    fn mesh_data(highlight: &Highlight, _: &Affine3A, data: &mut [Vec4]) {
        data[0] = Vec4::from(highlight.color.to_srgb_bytes().map(f32::from)) / 255.0;
    }

    fn draw(&self, context: &mut DrawContext<'_, Self>) {
        if context.phase() == Phase::Offscreen {
            context.meshes().for_each(|meshes| context.draw_meshes(&meshes, &MASK));
        } else if let Some(pass) = context.begin(&self.outline) {
            pass.draw(0..3, 0..1);
        }
    }
}
