//! The pipelines that draw a terrain, and the meshes and textures that all terrains share.

use fourfold::gpu::{Pipeline, PipelineDescriptor, ViewDevice};
use fourfold::wgpu_30::wgpu::{self, BufferUsages, TextureFormat, VertexAttribute, VertexStepMode, vertex_attr_array};
use fourfold::{Result, Shading};

use super::cards::CARDS;
use super::forest::GpuTree;
use super::leaves::LEAVES;
use super::noise_maps::RIPPLES;
use super::species::{TREES, TreeVertex};
use super::textures::{Texels, fixed_buffer, sampler, texture_bytes};
use super::tiles::{Tile, blade_indices, grid_indices};
use super::water_meshes::sea_indices;
use super::wgsl;

/// What a pipeline draws.
#[derive(Clone, Copy)]
pub(super) enum Part {
    Ground,
    GroundShadow,
    Grass,
    Trees,
    Cards,
    River,
    Sea,
}

const fn stream<T>(step_mode: VertexStepMode, attributes: &[VertexAttribute]) -> wgpu::VertexBufferLayout<'_> {
    wgpu::VertexBufferLayout { array_stride: size_of::<T>() as u64, step_mode, attributes }
}

const TILES: wgpu::VertexBufferLayout<'static> =
    stream::<Tile>(VertexStepMode::Instance, &vertex_attr_array![0 => Float32x4]);
const INSTANCES: wgpu::VertexBufferLayout<'static> =
    stream::<GpuTree>(VertexStepMode::Instance, &vertex_attr_array![0 => Float32x4, 1 => Float32x4]);
const VERTICES: wgpu::VertexBufferLayout<'static> = stream::<TreeVertex>(
    VertexStepMode::Vertex,
    &vertex_attr_array![2 => Float32x3, 3 => Float32x3, 4 => Float32x3, 5 => Float32x4],
);
const RIVER: wgpu::VertexBufferLayout<'static> =
    stream::<[f32; 5]>(VertexStepMode::Vertex, &vertex_attr_array![0 => Float32x3, 1 => Float32x2]);

impl Part {
    const ALL: [Self; 7] =
        [Self::Ground, Self::GroundShadow, Self::Grass, Self::Trees, Self::Cards, Self::River, Self::Sea];

    fn descriptor(self) -> PipelineDescriptor<'static> {
        let lit = |wgsl, shading| PipelineDescriptor::new(wgsl).lit(shading);
        let (trees, water) = (wgsl!("air", "land", "trees"), wgsl!("air", "land", "water"));
        let (ground, strip) = (wgsl!("air", "land", "ground", "terrain"), wgpu::PrimitiveTopology::TriangleStrip);
        let mut it = match self {
            Self::Ground | Self::GroundShadow => lit(ground, Shading::Lambert).buffer(TILES),
            Self::Grass => lit(wgsl!("air", "land", "ground", "grass"), Shading::Lambert).buffer(TILES),
            Self::Trees => lit(trees, Shading::Lambert).buffer(INSTANCES).buffer(VERTICES),
            Self::Cards => lit(trees, Shading::Lambert).buffer(INSTANCES).topology(strip),
            Self::River => lit(water, Shading::Physical).buffer(RIVER).topology(strip),
            Self::Sea => lit(water, Shading::Physical),
        };
        match self {
            Self::GroundShadow => it.vertex = "shadow_vertex",
            Self::Cards => {
                (it.vertex, it.fragment, it.shadow, it.prepass) =
                    ("card_vertex", "card_fragment", "card_shadow", "card_prepass")
            }
            Self::River => it.vertex = "river_vertex",
            _ => {}
        }
        it.alpha_to_coverage = matches!(self, Self::Trees | Self::Cards);
        // Water is drawn with what is opaque, so that spray and glass above it come after it.
        it.blend = matches!(self, Self::River | Self::Sea).then_some(wgpu::BlendState::PREMULTIPLIED_ALPHA_BLENDING);
        it
    }
}

pub(super) struct Shared {
    /// In the order of [`Part`].
    pub(super) pipelines: Vec<Pipeline>,
    pub(super) clamping: wgpu::Sampler,
    /// The ripples, the leaves, and the cards.
    pub(super) textures: [wgpu::TextureView; 3],
    pub(super) grid: wgpu::Buffer,
    pub(super) blades: wgpu::Buffer,
    pub(super) sea: wgpu::Buffer,
    pub(super) tree_vertices: wgpu::Buffer,
    pub(super) tree_indices: wgpu::Buffer,
}

impl Shared {
    pub(super) fn new(device: &ViewDevice) -> Result<Self> {
        let leaves = Texels::new(&*LEAVES, TextureFormat::Rg8Unorm);
        Ok(Self {
            pipelines: Part::ALL.into_iter().map(|part| device.pipeline(part.descriptor())).collect::<Result<_>>()?,
            clamping: sampler(device, wgpu::AddressMode::ClampToEdge),
            textures: [&RIPPLES, &leaves, &CARDS].map(|texels| texels.upload(device)),
            grid: fixed_buffer(device, BufferUsages::INDEX, &grid_indices()),
            blades: fixed_buffer(device, BufferUsages::INDEX, &blade_indices()),
            sea: fixed_buffer(device, BufferUsages::INDEX, &sea_indices()),
            tree_vertices: fixed_buffer(device, BufferUsages::VERTEX, &TREES.vertices),
            tree_indices: fixed_buffer(device, BufferUsages::INDEX, &TREES.indices),
        })
    }

    pub(super) fn bytes(&self) -> u64 {
        let buffers = [&self.grid, &self.blades, &self.sea, &self.tree_vertices, &self.tree_indices];
        buffers.iter().map(|buffer| buffer.size()).chain(self.textures.iter().map(texture_bytes)).sum()
    }
}
