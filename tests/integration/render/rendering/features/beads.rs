//! Draws a node's mesh at each of some points.

use std::collections::BTreeMap;

use fourfold::glam::{Vec3, Vec4};
use fourfold::gpu::{
    GrowingBuffer, InstanceBuffers, MeshShader, Phase, PrepareContext, RenderFeature, ViewDevice, drawn_by,
};
use fourfold::wgpu_30::wgpu;
use fourfold::{Component, DrawnBy, NodeId, Result};

#[derive(Clone, serde::Serialize, serde::Deserialize)]
pub(super) struct Beads(pub(super) Vec<Vec3>);

impl Component for Beads {
    const NAME: &'static str = "Beads";
    const DRAWN_BY: Option<DrawnBy<Self>> = Some(drawn_by::<Instancer>());
}

const WGSL: &str = "
    fn bead_instance(vertex: Vertex, feature: Feature) -> Instance {
        var matrix = vertex_node_matrix(vertex);
        matrix[3] = matrix * vertex.instance_a;
        return Instance(matrix, vec4f(1.0), vec4f(0.0));
    }";

struct Instancer(ViewDevice, BTreeMap<NodeId, GrowingBuffer>);

impl RenderFeature for Instancer {
    type Component = Beads;

    const NAME: &'static str = "beads";
    const PHASES: &'static [Phase] = &[];
    const MESH_SHADER: Option<MeshShader> = Some(MeshShader::instanced(WGSL, "bead_instance"));

    fn new(device: &ViewDevice) -> Result<Self> {
        Ok(Self(device.clone(), BTreeMap::new()))
    }

    fn instance_count(beads: &Beads) -> u32 {
        beads.0.len() as u32
    }

    fn prepare(&mut self, context: &mut PrepareContext<'_, Self>) -> Result<()> {
        for node in context.nodes() {
            let instances: Vec<[Vec4; 4]> = node.component.0.iter().map(|point| [point.extend(1.0); 4]).collect();
            // Its size is not a multiple of four.
            context.upload(&mut self.0.buffer(wgpu::BufferUsages::INDEX), &[0_u16, 1, 2])?;
            context.upload(
                self.1.entry(node.id).or_insert_with(|| self.0.buffer(wgpu::BufferUsages::VERTEX)),
                &instances,
            )?;
        }
        Ok(())
    }

    fn instances(&self, node: NodeId) -> Option<InstanceBuffers<'_>> {
        Some(InstanceBuffers { instances: self.1.get(&node)?.buffer(), bind_group: None })
    }
}
