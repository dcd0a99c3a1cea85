//! The `Galaxy` component, and the render feature that draws it.

use std::collections::BTreeMap;

use fourfold::glam::Mat4;
use fourfold::gpu::{
    DrawContext, GrowingBuffer, Phase, Pipeline, PipelineDescriptor, PrepareContext, RenderFeature, ViewDevice,
    drawn_by,
};
use fourfold::wgpu_30::wgpu;
use fourfold::{Component, DrawnBy, NodeId, Result};

/// The state is these three numbers, so snapshots, replay and scene files have it. The stars are only a picture.
#[derive(Clone, serde::Serialize, serde::Deserialize)]
pub(crate) struct Galaxy {
    pub(crate) stars: u32,
    pub(crate) arms: u32,
    pub(crate) radius: f32,
}

impl Component for Galaxy {
    const NAME: &'static str = "Galaxy";
    const DRAWN_BY: Option<DrawnBy<Self>> = Some(drawn_by::<Galaxies>());
}

/// A star is a position with a size, and a colour.
const STAR: wgpu::VertexBufferLayout<'static> = wgpu::VertexBufferLayout {
    array_stride: 32,
    step_mode: wgpu::VertexStepMode::Instance,
    attributes: &wgpu::vertex_attr_array![0 => Float32x4, 1 => Float32x4],
};

/// Each view makes one of these, on its own device.
struct Galaxies {
    device: ViewDevice,
    place: wgpu::ComputePipeline,
    draw: Pipeline,
    settings: GrowingBuffer,
    stars: BTreeMap<NodeId, GrowingBuffer>,
}

impl RenderFeature for Galaxies {
    type Component = Galaxy;

    const NAME: &'static str = "galaxies";
    const PHASES: &'static [Phase] = &[Phase::Transparent];

    fn new(device: &ViewDevice) -> Result<Self> {
        let draw = PipelineDescriptor::new(include_str!("draw.wgsl"))
            .buffer(STAR)
            .topology(wgpu::PrimitiveTopology::TriangleStrip);
        Ok(Self {
            device: device.clone(),
            place: device.compute_pipeline(include_str!("place.wgsl"))?,
            draw: device.pipeline(draw)?,
            settings: device.buffer(wgpu::BufferUsages::UNIFORM),
            stars: BTreeMap::new(),
        })
    }

    fn prepare(&mut self, context: &mut PrepareContext<'_, Self>) -> Result<()> {
        // What is left in `old` belongs to galaxies that have gone.
        let mut old = std::mem::take(&mut self.stars);
        for node in context.nodes() {
            let &Galaxy { stars: count, arms, radius } = node.component;
            let mut stars = old
                .remove(&node.id)
                .unwrap_or_else(|| self.device.buffer(wgpu::BufferUsages::STORAGE | wgpu::BufferUsages::VERTEX));
            context.reserve(&mut stars, count as usize * STAR.array_stride as usize)?;
            let numbers = [count as f32, arms as f32, radius, context.time() as f32];
            context.upload(
                &mut self.settings,
                &[Mat4::from(node.matrix).to_cols_array_2d().as_slice(), &[numbers]].concat(),
            )?;

            let group = self
                .device
                .bind_group(&self.place.get_bind_group_layout(0), [self.settings.binding(), stars.binding()]);
            let mut pass = context.compute_pass();
            pass.set_pipeline(&self.place);
            pass.set_bind_group(0, &group, &[]);
            pass.dispatch_workgroups(count.div_ceil(64), 1, 1);
            self.stars.insert(node.id, stars);
        }
        Ok(())
    }

    fn draw(&self, context: &mut DrawContext<'_, Self>) {
        let nodes = context.nodes();
        let Some(pass) = context.begin(&self.draw) else { return };
        for node in nodes {
            pass.set_vertex_buffer(0, self.stars[&node.id].buffer().slice(..));
            pass.draw(0..4, 0..node.component.stars);
        }
    }
}
