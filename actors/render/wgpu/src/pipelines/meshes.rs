//! The pipelines that draw meshes.

use fourfold_messages::{
    BlendMode, DebugTint, Detail, Influence, Instance, Shading, StencilOp, StencilState, StencilTest, Tier, Topology,
    Vertex,
};
use fourfold_render::{BatchKey, Coverage, Grain, Treatment};
use wgpu::{
    BlendComponent, BlendFactor, BlendOperation, BlendState, CompareFunction, PrimitiveTopology, StencilFaceState,
    StencilOperation, VertexBufferLayout, VertexStepMode, vertex_attr_array,
};

use super::Glare;
use super::recipe::{INSTANCES, Recipe, stream};
use crate::shaders::{Module, Streams};

const VERTICES: VertexBufferLayout<'static> = stream::<Vertex>(
    VertexStepMode::Vertex,
    &vertex_attr_array![1 => Float32x3, 2 => Float32x3, 3 => Float32x2, 4 => Unorm16x4],
);
const INFLUENCES: VertexBufferLayout<'static> =
    stream::<Influence>(VertexStepMode::Vertex, &vertex_attr_array![5 => Uint16x4, 6 => Float32x4]);
const DETAILS: VertexBufferLayout<'static> = stream::<Detail>(
    VertexStepMode::Vertex,
    &vertex_attr_array![7 => Float32x4, 8 => Float32x2, 9 => Float32x4, 10 => Float32x4],
);
/// A particle is four vectors too.
const COPIES: VertexBufferLayout<'static> = stream::<Instance>(
    VertexStepMode::Instance,
    &vertex_attr_array![11 => Float32x4, 12 => Float32x4, 13 => Float32x4, 14 => Float32x4],
);

/// What a mesh is drawn for.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) enum Purpose {
    Shade,
    Shadow,
    Survey,
    Mask,
    Weigh,
    Tint(DebugTint),
    Winding,
    Cap,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) struct MeshStyle {
    pub(crate) purpose: Purpose,
    pub(crate) treatment: Treatment,
    pub(crate) streams: Streams,
    tier: Tier,
    mirrored: bool,
    textured: bool,
    dissolves: bool,
    topology: Topology,
    /// For particles, with whether they fade towards their edges.
    grain: Option<(Grain, bool)>,
}

const fn component(src_factor: BlendFactor, dst_factor: BlendFactor) -> BlendComponent {
    BlendComponent { src_factor, dst_factor, operation: BlendOperation::Add }
}

const SUM: BlendComponent = component(BlendFactor::One, BlendFactor::One);

/// For colours that are multiplied by their alpha.
pub(super) fn blend_of(mode: BlendMode) -> BlendState {
    let kept = component(BlendFactor::Zero, BlendFactor::One);
    let (color, alpha) = match mode {
        BlendMode::Add => (SUM, BlendComponent::OVER),
        BlendMode::Subtract => (BlendComponent { operation: BlendOperation::ReverseSubtract, ..SUM }, kept),
        BlendMode::Multiply => (component(BlendFactor::Dst, BlendFactor::OneMinusSrcAlpha), kept),
        BlendMode::Screen => (component(BlendFactor::One, BlendFactor::OneMinusSrc), BlendComponent::OVER),
        _ => (BlendComponent::OVER, BlendComponent::OVER),
    };
    BlendState { color, alpha }
}

fn stencil_of(state: StencilState) -> wgpu::StencilState {
    let compare = match state.test {
        StencilTest::Never => CompareFunction::Never,
        StencilTest::Equal => CompareFunction::Equal,
        StencilTest::NotEqual => CompareFunction::NotEqual,
        StencilTest::Less => CompareFunction::Less,
        StencilTest::LessOrEqual => CompareFunction::LessEqual,
        StencilTest::Greater => CompareFunction::Greater,
        StencilTest::GreaterOrEqual => CompareFunction::GreaterEqual,
        _ => CompareFunction::Always,
    };
    let [pass_op, fail_op, depth_fail_op] = [state.on_pass, state.on_fail, state.on_hidden].map(|op| match op {
        StencilOp::Zero => StencilOperation::Zero,
        StencilOp::Replace => StencilOperation::Replace,
        StencilOp::Invert => StencilOperation::Invert,
        StencilOp::Increment => StencilOperation::IncrementWrap,
        StencilOp::Decrement => StencilOperation::DecrementWrap,
        _ => StencilOperation::Keep,
    });
    let face = StencilFaceState { compare, fail_op, depth_fail_op, pass_op };
    wgpu::StencilState {
        front: face,
        back: face,
        read_mask: state.read_mask.into(),
        write_mask: state.write_mask.into(),
    }
}

impl MeshStyle {
    pub(crate) fn of(key: &BatchKey, purpose: Purpose, mirrored: bool) -> Self {
        let BatchKey { mesh, maps, treatment, .. } = key;
        let streams = Streams {
            morphed: mesh.morph_target_count() > 0 && key.swarm.is_none(),
            skinned: treatment.skinned,
            detailed: maps.is_some() && !mesh.details().is_empty(),
            copied: key.copies.is_some(),
            scattered: key.swarm.is_some(),
        };
        let textured = maps.as_ref().is_some_and(|maps| maps.all().iter().any(Option::is_some));
        let (dissolves, topology) = (key.band.is_some(), mesh.topology());
        let is_bare = maps.as_ref().is_none_or(|maps| maps.color.is_none());
        let grain = key.swarm.map(|(_, grain)| (grain, is_bare && grain != Grain::Solid));
        let tier = if purpose == Purpose::Survey { key.tier } else { Tier::World };
        Self { purpose, treatment: *treatment, streams, tier, mirrored, textured, dissolves, topology, grain }
    }

    fn switches(self, glare: Glare) -> Vec<(&'static str, u8)> {
        let Treatment { coverage, shading, sectioned, receives_shadows, .. } = self.treatment;
        let own = [
            ("TEXTURED", self.textured),
            ("CUT_OUT", coverage != Coverage::Opaque),
            ("DISSOLVES", self.dissolves),
            ("SECTIONED", sectioned),
            ("UNLIT", shading == Shading::Unlit),
            ("GLOSSY", shading == Shading::Physical),
            // The inside of a cut would be in the shadow of its own cap.
            ("SHADOWED", glare.shadowed && receives_shadows && self.purpose != Purpose::Cap),
            ("LOCAL_LAMPS", glare.local_lamps),
            ("RECTANGLES", glare.rectangles),
            ("OCCLUDED", glare.occluded && coverage != Coverage::Blended && self.purpose != Purpose::Cap),
            ("BY_NODE", self.purpose == Purpose::Tint(DebugTint::Nodes)),
            ("BEHIND", self.tier < Tier::World),
            ("IN_FRONT", self.tier > Tier::World),
        ];
        let grain =
            self.grain.into_iter().flat_map(|(grain, is_soft)| [("GRAIN", grain as u8), ("SOFT", is_soft.into())]);
        own.into_iter().map(|(name, on)| (name, on.into())).chain(glare.switches()).chain(grain).collect()
    }

    fn base(self, glare: Glare) -> Recipe {
        let Self { purpose, treatment, streams, topology, .. } = self;
        // The far side of what is capped stands in for the cap where that is not drawn.
        let culls = match purpose {
            Purpose::Shade | Purpose::Weigh => true,
            Purpose::Survey | Purpose::Mask | Purpose::Tint(_) => !treatment.capped,
            Purpose::Shadow | Purpose::Winding | Purpose::Cap => false,
        };
        // Copies or particles are the instances, and all have the one appearance.
        let is_repeated = streams.copied || streams.scattered;
        let array_stride = if is_repeated { 0 } else { INSTANCES.array_stride };
        let optional = [(streams.skinned, INFLUENCES), (streams.detailed, DETAILS), (is_repeated, COPIES)];
        let always = [VertexBufferLayout { array_stride, ..INSTANCES }, VERTICES].map(Some);
        Recipe {
            switches: self.switches(glare),
            buffers: always.into_iter().chain(optional.map(|(wanted, layout)| wanted.then_some(layout))).collect(),
            primitive: wgpu::PrimitiveState {
                topology: match topology {
                    Topology::Triangles => PrimitiveTopology::TriangleList,
                    Topology::Lines => PrimitiveTopology::LineList,
                    Topology::Points => PrimitiveTopology::PointList,
                },
                front_face: if self.mirrored { wgpu::FrontFace::Cw } else { wgpu::FrontFace::Ccw },
                cull_mode: (culls && !treatment.double_sided && topology == Topology::Triangles)
                    .then_some(wgpu::Face::Back),
                ..Default::default()
            },
            tests_depth: treatment.tested,
            writes_depth: true,
            ..Recipe::plain(Module::Meshes(streams), "mesh_vertex", "forward_fragment")
        }
    }

    pub(super) fn recipe(self, glare: Glare) -> Recipe {
        let (treatment, base) = (self.treatment, self.base(glare));
        let counting = |op| stencil_of(StencilState::only(StencilTest::Always, 0).on_pass(op));
        match self.purpose {
            Purpose::Shade => Recipe {
                blend: (treatment.coverage == Coverage::Blended).then(|| blend_of(treatment.blend_mode)),
                writes_color: treatment.writes_color,
                writes_depth: treatment.writes_depth,
                stencil: treatment.stencil.map(stencil_of).unwrap_or_default(),
                ..base
            },
            Purpose::Shadow => Recipe {
                fragment: (treatment.coverage != Coverage::Opaque || treatment.sectioned).then_some("shadow_fragment"),
                bias: wgpu::DepthBiasState { slope_scale: -1.5, ..Default::default() },
                ..base
            },
            Purpose::Survey => Recipe {
                fragment: Some("survey_fragment"),
                writes_color: treatment.writes_color,
                writes_depth: treatment.writes_depth || treatment.writes_color,
                ..base
            },
            Purpose::Mask => Recipe { fragment: Some("mask_fragment"), ..base },
            Purpose::Weigh => {
                Recipe { fragment: Some("weigh_fragment"), blend: Some(BlendState { color: SUM, alpha: SUM }), ..base }
            }
            Purpose::Tint(tint) => {
                let sums = tint == DebugTint::Overdraw;
                let color = component(BlendFactor::Constant, if sums { BlendFactor::One } else { BlendFactor::Zero });
                let blend = Some(BlendState { color, alpha: BlendComponent::REPLACE });
                Recipe { fragment: Some("tint_fragment"), blend, tests_depth: base.tests_depth && !sums, ..base }
            }
            Purpose::Winding => Recipe {
                fragment: Some("winding_fragment"),
                writes_color: false,
                tests_depth: false,
                writes_depth: false,
                stencil: wgpu::StencilState {
                    back: counting(StencilOp::Increment).back,
                    ..counting(StencilOp::Decrement)
                },
                ..base
            },
            Purpose::Cap => {
                let once =
                    StencilState::only(StencilTest::NotEqual, 0).on_pass(StencilOp::Zero).on_hidden(StencilOp::Zero);
                Recipe { fragment: Some("cap_fragment"), stencil: stencil_of(once), ..base }
            }
        }
    }
}
