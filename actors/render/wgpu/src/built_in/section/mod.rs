//! Draws a `Section`: it discards what is cut away in every pass, and caps each solid after it is shaded.

use fourfold_core::Result;
use fourfold_render::{MeshPart, MeshVariant, Phase};
use fourfold_scene3d::{Section, SectionCap, StencilOp, StencilState, StencilTest};
use glam::{Affine3A, Mat4, Vec4};

use crate::{DrawContext, MeshDraw, MeshPass, MeshShader, RenderFeature, ViewDevice};

const CAPPED: u8 = 1;

pub(super) struct Sections {
    /// Counts a solid's back faces less its front faces, beyond the cut.
    winding: MeshPass,
    /// Draws the cap once wherever that count is not zero.
    cap: MeshPass,
}

impl RenderFeature for Sections {
    type Component = Section;

    const NAME: &'static str = "sections";
    const PHASES: &'static [Phase] = &[];
    const MESH_SHADER: Option<MeshShader> =
        Some(MeshShader::subtree(include_str!("section.wgsl")).data(2 + Section::PLANE_LIMIT).discard("section_cuts"));

    fn new(_: &ViewDevice) -> Result<Self> {
        let counting = [StencilOp::Decrement, StencilOp::Increment]
            .map(|op| StencilState::only(StencilTest::Always, 0).on_pass(op));
        let once = StencilState::only(StencilTest::NotEqual, 0).on_pass(StencilOp::Zero).on_hidden(StencilOp::Zero);
        let whole =
            |fragment, stencil| MeshPass { stencil: Some(stencil), is_whole_mesh: true, ..MeshPass::new(fragment) };
        Ok(Self {
            winding: MeshPass {
                writes_color: false,
                tests_depth: false,
                ..whole("section_winding_fragment", counting)
            },
            cap: MeshPass { is_lit: true, writes_depth: true, ..whole("section_cap_fragment", [once; 2]) },
        })
    }

    fn mesh_variant(section: &Section, part: MeshPart<'_>) -> Option<MeshVariant> {
        let mut variant = MeshVariant::default();
        if section.cap != SectionCap::None && part.is_solid() {
            (variant.number, variant.uses_stencil, variant.shows_inside) = (CAPPED, true, true);
        }
        (!section.planes.is_empty()).then_some(variant)
    }

    /// The count of planes and whether it is a wedge, the cap's colour, and the planes in the picture's space.
    fn mesh_data(section: &Section, matrix: &Affine3A, data: &mut [Vec4]) {
        data[0] = Vec4::new(section.planes.len() as f32, u8::from(section.is_wedge).into(), 0.0, 0.0);
        if let SectionCap::Color(color) = section.cap {
            data[1] = color.alpha(1.0).into();
        }
        let outwards = Mat4::from(matrix.inverse()).transpose();
        data[2..].iter_mut().zip(section.equations()).for_each(|(word, plane)| *word = outwards * plane);
    }

    fn after_meshes(&self, context: &mut DrawContext<'_, Self>, meshes: &MeshDraw) {
        for solid in meshes.each().take_while(|_| meshes.variant() == CAPPED) {
            context.draw_meshes(&solid, &self.winding);
            context.draw_meshes(&solid, &self.cap);
        }
    }
}
