//! A square with a geometry pass of its own, whose corners a compute pass works out.

use std::collections::BTreeMap;

use fourfold::gpu::{
    DrawContext, GrowingBuffer, Phase, Pipeline, PipelineDescriptor, PrepareContext, RenderFeature, ViewDevice,
    drawn_by,
};
use fourfold::wgpu_30::wgpu;
use fourfold::{Color, Component, DrawnBy, NodeId, Result};

#[derive(Clone, serde::Serialize, serde::Deserialize)]
pub(crate) struct Patch {
    pub(crate) color: Color,
    pub(crate) side: f32,
}

impl Component for Patch {
    const NAME: &'static str = "Patch";
    const DRAWN_BY: Option<DrawnBy<Self>> = Some(drawn_by::<Patches>().animated_if(|_| false));
}

/// The first vector is the colour and the side, and the next four are the corners.
const CORNERS: &str = "
    @group(0) @binding(0) var<storage, read_write> vectors: array<vec4f, 5>;
    @compute @workgroup_size(4) fn main(@builtin(local_invocation_index) index: u32) {
        vectors[1u + index] = vec4f((vec2f(f32(index & 1u), f32(index >> 1u)) - 0.5) * vectors[0].w, 0.0, 1.0);
    }";
const DRAW: &str = "
    @group(1) @binding(0) var<uniform> vectors: array<vec4f, 5>;
    struct Fragment { @builtin(position) clip: vec4f, @location(0) at: vec3f, @location(1) @interpolate(flat, either) node: u32 }
    @vertex fn vertex(@builtin(vertex_index) index: u32, @builtin(instance_index) node: u32) -> Fragment {
        let at = node_matrix(node) * vectors[1u + index];
        return Fragment(clip_position(at), at, node);
    }
    @fragment fn fragment() -> @location(0) vec4f { return output_color(vec4f(vectors[0].rgb, 1.0)); }
    @fragment fn prepass(in: Fragment) -> @location(0) vec4u { return output_prepass(in.at, vec3f(0.0, 0.0, 1.0), in.node); }";

struct Patches {
    device: ViewDevice,
    corners: wgpu::ComputePipeline,
    pipeline: Pipeline,
    /// Each with the version of the component that it was made from.
    made: BTreeMap<NodeId, (u32, wgpu::BindGroup)>,
}

impl RenderFeature for Patches {
    type Component = Patch;

    const NAME: &'static str = "patches";
    const PHASES: &'static [Phase] = &[Phase::Shadow, Phase::Offscreen, Phase::Prepass, Phase::Opaque];

    fn new(device: &ViewDevice) -> Result<Self> {
        let pipeline =
            device.pipeline(PipelineDescriptor::new(DRAW).topology(wgpu::PrimitiveTopology::TriangleStrip))?;
        Ok(Self { device: device.clone(), corners: device.compute_pipeline(CORNERS)?, pipeline, made: BTreeMap::new() })
    }

    fn prepare(&mut self, context: &mut PrepareContext<'_, Self>) -> Result<()> {
        for node in context.nodes() {
            if self.made.get(&node.id).is_some_and(|(version, _)| *version == node.version) {
                continue;
            }
            let mut buffer: GrowingBuffer =
                self.device.buffer(wgpu::BufferUsages::STORAGE | wgpu::BufferUsages::UNIFORM);
            let &Patch { color, side } = node.component;
            context.upload(&mut buffer, &[color.r, color.g, color.b, side])?;
            let mut pass = context.compute_pass();
            pass.set_pipeline(&self.corners);
            pass.set_bind_group(
                0,
                &self.device.bind_group(&self.corners.get_bind_group_layout(0), [buffer.binding()]),
                &[],
            );
            pass.dispatch_workgroups(1, 1, 1);
            self.made
                .insert(node.id, (node.version, self.device.bind_group(self.pipeline.layout(), [buffer.binding()])));
        }
        Ok(())
    }

    fn draw(&self, context: &mut DrawContext<'_, Self>) {
        let nodes = context.nodes();
        let Some(pass) = context.begin(&self.pipeline) else { return };
        for node in nodes {
            pass.set_bind_group(1, &self.made[&node.id].1, &[]);
            pass.draw(0..4, node.index..node.index + 1);
        }
    }
}
