//! The pipelines that draw meshes.

use fourfold_protocol::DebugTint;
use fourfold_render::{BatchKey, Coverage, FeatureSet, PipelineState};
use fourfold_scene2d::Tier;
use fourfold_scene3d::{
    BlendMode, Detail, Influence, Instance, Lobes, MapKind, MapSlots, Shading, StencilOp, StencilState, StencilTest,
    Topology, Vertex,
};
use wgpu::{
    BlendComponent, BlendFactor, BlendOperation, BlendState, CompareFunction, PrimitiveTopology, StencilFaceState,
    StencilOperation, VertexBufferLayout, VertexStepMode, vertex_attr_array,
};

use super::LightingFeatures;
use super::key::{INSTANCES, PipelineKey, SHADOW_BIAS, stream};
use crate::MeshPass;
use crate::shaders::{Module, Streams};

const VERTICES: VertexBufferLayout<'static> = stream::<Vertex>(
    VertexStepMode::Vertex,
    &vertex_attr_array![1 => Float32x3, 2 => Float32x3, 3 => Float32x2, 4 => Unorm16x4],
);
const INFLUENCES: VertexBufferLayout<'static> =
    stream::<Influence>(VertexStepMode::Vertex, &vertex_attr_array![5 => Uint16x4, 6 => Float32x4]);
const MORE_INFLUENCES: VertexBufferLayout<'static> =
    stream::<Influence>(VertexStepMode::Vertex, &vertex_attr_array![11 => Uint16x4, 12 => Float32x4]);
const DETAILS: VertexBufferLayout<'static> = stream::<Detail>(
    VertexStepMode::Vertex,
    &vertex_attr_array![7 => Float32x4, 8 => Float32x2, 9 => Float32x4, 10 => Float32x4],
);
/// A feature's instance is four vectors too.
const COPIES: VertexBufferLayout<'static> = stream::<Instance>(
    VertexStepMode::Instance,
    &vertex_attr_array![11 => Float32x4, 12 => Float32x4, 13 => Float32x4, 14 => Float32x4],
);

const SLOT_SWITCHES: [&str; 13] = [
    "FOURFOLD_SLOT_0",
    "FOURFOLD_SLOT_1",
    "FOURFOLD_SLOT_2",
    "FOURFOLD_SLOT_3",
    "FOURFOLD_SLOT_4",
    "FOURFOLD_SLOT_5",
    "FOURFOLD_SLOT_6",
    "FOURFOLD_SLOT_7",
    "FOURFOLD_SLOT_8",
    "FOURFOLD_SLOT_9",
    "FOURFOLD_SLOT_10",
    "FOURFOLD_SLOT_11",
    "FOURFOLD_SLOT_12",
];

/// What a mesh is drawn for.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) enum Purpose {
    Shade,
    /// Its depth alone, in a pass that shades.
    Depth,
    Shadow,
    Prepass,
    Weighted,
    Tint(DebugTint),
    /// A pass of the feature that has this place in the view's list.
    Feature(u8, MeshPass),
}

/// All that the pipelines of meshes differ in, but for the light.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) struct MeshStyle {
    pub(crate) purpose: Purpose,
    pub(crate) pipeline_state: PipelineState,
    pub(crate) streams: Streams,
    tier: Tier,
    mirrored: bool,
    textured: bool,
    /// Where the maps of its extensions are bound, as `MapSlots` has it.
    slots: u64,
    dissolves: bool,
    topology: Topology,
    /// The features that the pipeline calls, and whether any of them discards fragments.
    features: FeatureSet,
    discards: bool,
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
    let mut face = StencilFaceState { compare, fail_op, depth_fail_op, pass_op };
    // Vulkan needs the reference set for any stencil test, and wgpu sets it only for one that uses it. So an outcome that cannot
    // happen uses it.
    match compare {
        CompareFunction::Always if face != StencilFaceState::IGNORE => face.fail_op = wgpu::StencilOperation::Replace,
        CompareFunction::Never => face.pass_op = wgpu::StencilOperation::Replace,
        _ => {}
    }
    wgpu::StencilState {
        front: face,
        back: face,
        read_mask: state.read_mask.into(),
        write_mask: state.write_mask.into(),
    }
}

impl MeshStyle {
    pub(super) fn of(key: &BatchKey, purpose: Purpose, mirrored: bool, features: FeatureSet, discards: bool) -> Self {
        let (BatchKey { mesh, maps, .. }, mut pipeline_state) = (key, key.pipeline_state);
        let extended = match purpose {
            Purpose::Shade | Purpose::Weighted => pipeline_state.lobes != Lobes::NONE,
            purpose => purpose == Purpose::Shadow && pipeline_state.lobes.transmits(),
        };
        pipeline_state.lobes = if extended { pipeline_state.lobes } else { Lobes::NONE };
        let slots = maps.as_ref().filter(|maps| maps.extensions.is_some()).and_then(|maps| maps.slots());
        let streams = Streams {
            morphed: mesh.morph_target_count() > 0 && key.instancer.is_none(),
            skinned: pipeline_state.skinned,
            eight: pipeline_state.skinned && !mesh.more_influences().is_empty(),
            lines: mesh.topology() == Topology::Lines,
            extended,
            overflows: slots.as_ref().is_some_and(MapSlots::overflows),
            detailed: (maps.is_some() || extended) && !mesh.details().is_empty(),
            copied: key.copies.is_some(),
            instanced: key.instancer.is_some(),
            impostor: pipeline_state.is_impostor,
            mapped: maps.as_ref().is_some_and(|maps| !maps.has_only_color()),
        };
        let textured = maps.as_ref().is_some_and(|maps| maps.all().take(MapKind::BASIC).any(|map| map.is_some()));
        let (dissolves, topology) = (key.band.is_some(), mesh.topology());
        let tier = if purpose == Purpose::Prepass { key.tier } else { Tier::World };
        Self {
            purpose,
            pipeline_state,
            slots: slots.filter(|_| extended).map_or(0, |slots| slots.of_extensions),
            streams,
            tier,
            mirrored,
            textured,
            dissolves,
            topology,
            features,
            discards,
        }
    }

    fn switches(self, lighting_features: LightingFeatures) -> Vec<(&'static str, u8)> {
        let PipelineState { coverage, shading, receives_shadows, blend_mode, .. } = self.pipeline_state;
        let feature = if let Purpose::Feature(place, _) = self.purpose { Some(place) } else { None };
        // A feature's fragment need not be where the shadow maps and the prepass have the mesh.
        let is_shadowed = receives_shadows && feature.is_none();
        let lights = LightingFeatures {
            shadowed: lighting_features.shadowed && is_shadowed,
            contact: lighting_features.contact && is_shadowed,
            ..lighting_features
        };
        let own = [
            ("TEXTURED", self.textured),
            ("CUT_OUT", coverage != Coverage::Opaque),
            ("DISSOLVES", self.dissolves),
            ("UNLIT", shading == Shading::Unlit),
            ("GLOSSY", shading == Shading::Physical),
            ("FOURFOLD_ALPHA_TO_COVERAGE", self.pipeline_state.alpha_to_coverage),
            ("FOURFOLD_BLENDED", coverage == Coverage::Blended),
            ("FOURFOLD_FOG_FADES", coverage == Coverage::Blended && blend_mode != BlendMode::Normal),
            ("OCCLUDED", lighting_features.occluded && coverage != Coverage::Blended && feature.is_none()),
            ("BY_NODE", self.purpose == Purpose::Tint(DebugTint::Nodes)),
            ("BEHIND", self.tier < Tier::World),
            ("IN_FRONT", self.tier > Tier::World),
        ];
        let variant = feature.and_then(|place| self.features.variant(place.into()));
        let this = feature
            .zip(variant)
            .into_iter()
            .flat_map(|(place, variant)| [("THIS_FEATURE", place), ("THIS_VARIANT", variant)]);
        let slots =
            SLOT_SWITCHES.into_iter().zip(0..).map(|(name, number)| (name, (self.slots >> (4 * number) & 15) as u8));
        let layers = slots.chain([("FOURFOLD_LOBES", self.pipeline_state.lobes.0)]).filter(|_| self.streams.extended);
        own.into_iter()
            .map(|(name, on)| (name, on.into()))
            .chain(lights.switches())
            .chain(lights.light_switches())
            .chain(this)
            .chain(layers)
            .collect()
    }

    fn base(self, lighting_features: LightingFeatures) -> PipelineKey {
        let Self { purpose, pipeline_state, streams, topology, .. } = self;
        let culls = match purpose {
            Purpose::Shade | Purpose::Depth | Purpose::Weighted => true,
            Purpose::Prepass | Purpose::Tint(_) | Purpose::Feature(..) => !pipeline_state.shows_inside,
            Purpose::Shadow => false,
        };
        // The copies or a feature's own are the instances, and all have the one appearance.
        let is_repeated = streams.copied || streams.instanced;
        let array_stride = if is_repeated { 0 } else { INSTANCES.array_stride };
        // A skinned mesh is never repeated.
        let last = if streams.eight { (true, MORE_INFLUENCES) } else { (is_repeated, COPIES) };
        let optional = [(streams.skinned, INFLUENCES), (streams.detailed, DETAILS), last];
        let always = [VertexBufferLayout { array_stride, ..INSTANCES }, VERTICES].map(Some);
        PipelineKey {
            switches: self.switches(lighting_features),
            features: self.features,
            buffers: always.into_iter().chain(optional.map(|(wanted, layout)| wanted.then_some(layout))).collect(),
            primitive: wgpu::PrimitiveState {
                topology: match topology {
                    Topology::Triangles => PrimitiveTopology::TriangleList,
                    Topology::Lines => PrimitiveTopology::LineList,
                    Topology::Points => PrimitiveTopology::PointList,
                },
                front_face: if self.mirrored { wgpu::FrontFace::Cw } else { wgpu::FrontFace::Ccw },
                cull_mode: (culls && !pipeline_state.double_sided && topology == Topology::Triangles)
                    .then_some(wgpu::Face::Back),
                ..Default::default()
            },
            tests_depth: pipeline_state.tested,
            writes_depth: true,
            ..PipelineKey::plain(Module::Meshes(streams, self.features.bits()), "mesh_vertex", "forward_fragment")
        }
    }

    pub(super) fn key(self, lighting_features: LightingFeatures) -> PipelineKey {
        let (pipeline_state, base) = (self.pipeline_state, self.base(lighting_features));

        match self.purpose {
            Purpose::Shade => PipelineKey {
                blend: (pipeline_state.coverage == Coverage::Blended).then(|| blend_of(pipeline_state.blend_mode)),
                writes_color: pipeline_state.writes_color,
                writes_depth: pipeline_state.writes_depth,
                matches_depth: pipeline_state.alpha_to_coverage,
                stencil: pipeline_state.stencil.map(stencil_of).unwrap_or_default(),
                ..base
            },
            Purpose::Depth => PipelineKey {
                fragment: Some("fourfold_depth_fragment"),
                writes_color: false,
                alpha_to_coverage: pipeline_state.alpha_to_coverage,
                ..base
            },
            Purpose::Shadow => PipelineKey {
                fragment: (pipeline_state.coverage != Coverage::Opaque || self.discards || self.streams.extended)
                    .then_some("shadow_fragment"),
                bias: SHADOW_BIAS,
                ..base
            },
            Purpose::Prepass => PipelineKey {
                fragment: Some("prepass_fragment"),
                writes_color: pipeline_state.writes_color,
                writes_depth: pipeline_state.writes_depth || pipeline_state.writes_color,
                ..base
            },

            Purpose::Weighted => PipelineKey {
                fragment: Some("weighted_fragment"),
                blend: Some(BlendState { color: SUM, alpha: SUM }),
                ..base
            },
            Purpose::Tint(tint) => {
                let sums = tint == DebugTint::Overdraw;
                let color = component(BlendFactor::Constant, if sums { BlendFactor::One } else { BlendFactor::Zero });
                let blend = Some(BlendState { color, alpha: BlendComponent::REPLACE });
                PipelineKey { fragment: Some("tint_fragment"), blend, tests_depth: base.tests_depth && !sums, ..base }
            }
            Purpose::Feature(_, MeshPass { fragment, blend, writes_color, writes_depth, stencil, .. }) => {
                let stencil = stencil
                    .map(|[front, back]| wgpu::StencilState { back: stencil_of(back).back, ..stencil_of(front) });
                PipelineKey {
                    fragment: Some(fragment),
                    blend,
                    writes_color,
                    writes_depth,
                    stencil: stencil.unwrap_or_default(),
                    ..base
                }
            }
        }
    }
}
