//! Paints stripes across the meshes on and below a node, and leaves out what is low.

use fourfold::glam::{Affine3A, Mat4, Vec4};
use fourfold::gpu::{MeshShader, Phase, RenderFeature, ViewDevice, drawn_by};
use fourfold::{Color, Component, DrawnBy, Result};

#[derive(Clone, serde::Serialize, serde::Deserialize)]
pub(super) struct Stripes(pub(super) Color);

impl Component for Stripes {
    const NAME: &'static str = "Stripes";
    const DRAWN_BY: Option<DrawnBy<Self>> = Some(drawn_by::<Painter>());
}

const WGSL: &str = "
    fn stripes_paint(in: Fragment, feature: Feature, material: ptr<function, Material>) {
        if fract(dot(feature_data(feature, 1u), vec4f(in.position, 1.0))) < 0.5 {
            (*material).color = feature_data(feature, 0u);
        }
    }
    fn stripes_cut(in: Fragment, feature: Feature) -> bool {
        return in.position.y < -1.5;
    }";

struct Painter;

impl RenderFeature for Painter {
    type Component = Stripes;

    const NAME: &'static str = "stripes";
    const PHASES: &'static [Phase] = &[];
    const MESH_SHADER: Option<MeshShader> =
        Some(MeshShader::subtree(WGSL).data(2).surface("stripes_paint").discard("stripes_cut"));

    fn new(_: &ViewDevice) -> Result<Self> {
        Ok(Self)
    }

    fn mesh_data(stripes: &Stripes, matrix: &Affine3A, data: &mut [Vec4]) {
        data.copy_from_slice(&[stripes.0.into(), Mat4::from(matrix.inverse()).row(0)]);
    }
}
