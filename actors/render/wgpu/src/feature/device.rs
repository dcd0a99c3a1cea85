//! A view's device as a feature sees it, and the pipelines that a feature makes on it.

use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

use fourfold_core::{Error, ErrorCode, Result, require};
use fourfold_scene3d::Shading;
use wgpu::naga::ShaderStage;

use super::reflect::Declared;
use crate::device::Gpu;
use crate::{GrowingBuffer, own_code, shaders};

const PREPASS: &str = "prepass";
const SHADOW: &str = "shadow";

/// What [`ViewDevice::pipeline`] makes a [`Pipeline`] from.
///
/// Positions are in the picture's space, which has the world's axes and an origin that may follow the camera. The WGSL's own
/// bindings go in group 1, numbered from 0. It may call:
///
/// | Function | Gives |
/// | --- | --- |
/// | `node_matrix(index)` | A `mat4x3f` from a node's space to the picture's, by [`DrawnNode::index`](crate::DrawnNode::index) |
/// | `clip_position(position)` | What a vertex stage returns for a point |
/// | `towards_camera(position)` | The direction from a point to the camera |
/// | `picture_size()`, `scale_factor()` | The size in physical pixels, and how many of them a logical one is |
/// | `world_up()` | The world's axis that is up |
/// | `scene_time()` | The simulated seconds that the picture shows |
/// | `exposed(light)` | The colour of light that is given in nits, by the camera's exposure and tone mapping |
/// | `line_of_sight(uv)` | A `mat2x3f` of where the ray through a place in the picture starts, and its direction |
/// | `fogged(color, position)` | Such a colour, multiplied by its alpha, as it is seen through the environment's fog |
/// | `output_color(color)` | What a fragment stage returns for a linear colour that is multiplied by its alpha |
/// | `output_prepass(position, normal, index)` | The `vec4u` that the prepass's fragment stage returns |
/// | `offscreen_at(uv)`, `offscreen_texel(pixel)` | What the feature drew in [`Phase::Offscreen`](fourfold_render::Phase::Offscreen) |
/// | `reflection_at(uv)` | The light in nits of the feature's [`REFLECTION`](crate::RenderFeature::REFLECTION), with an alpha of 0 if there is none |
///
/// If it is [`lit`](Self::lit), it has the names of the meshes' lighting too, and may call these in a fragment stage:
///
/// | Function | Gives |
/// | --- | --- |
/// | `lit_surface(position, normal, color)` | A `LitSurface`, whose `roughness`, `metallic` and `layers` can then be set. Its `ambient` and `sunlight` are the shares that reach it of the light from all sides and of directional lights. |
/// | `shade_surface(surface, pixel)` | The light in nits that it sends to the camera, under the scene's lights and shadows |
/// | `dither(pixel)` | A threshold from 0 to 1, for dissolving |
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct PipelineDescriptor<'a> {
    /// The source.
    pub wgsl: &'a str,
    /// The vertex stage. The default is `vertex`.
    pub vertex: &'static str,
    /// The fragment stage. The default is `fragment`.
    pub fragment: &'static str,
    /// The fragment stage for shadow maps, which returns nothing and may discard. The default is `shadow`. It need not exist.
    pub shadow: &'static str,
    /// The fragment stage for the prepass. The default is `prepass`. Without one it draws nothing there.
    pub prepass: &'static str,
    /// The layouts of its vertex buffers. The default is none.
    pub buffers: Vec<wgpu::VertexBufferLayout<'static>>,
    /// The default is triangles, seen from both sides.
    pub primitive: wgpu::PrimitiveState,
    /// With `None`, which is the default, the transparent and overlay phases blend by alpha and the others do not blend.
    pub blend: Option<wgpu::BlendState>,
    /// How `shade_surface` shades. The default is `Unlit`, which has no such function.
    pub shading: Shading,
    /// Whether, in the opaque phase, a fragment's alpha chooses the samples that it covers. That smooths the edges of leaves.
    pub alpha_to_coverage: bool,
}

impl<'a> PipelineDescriptor<'a> {
    /// One with the defaults.
    pub fn new(wgsl: &'a str) -> Self {
        let (buffers, primitive, blend) = Default::default();
        let (vertex, fragment, shading) = ("vertex", "fragment", Shading::Unlit);
        Self {
            wgsl,
            vertex,
            fragment,
            shadow: SHADOW,
            prepass: PREPASS,
            buffers,
            primitive,
            blend,
            shading,
            alpha_to_coverage: false,
        }
    }

    /// Lets it shade with the scene's lights.
    #[must_use]
    pub fn lit(self, shading: Shading) -> Self {
        Self { shading, ..self }
    }

    /// Adds a vertex buffer.
    #[must_use]
    pub fn buffer(mut self, layout: wgpu::VertexBufferLayout<'static>) -> Self {
        self.buffers.push(layout);
        self
    }

    /// Sets what its vertices make.
    #[must_use]
    pub fn topology(mut self, topology: wgpu::PrimitiveTopology) -> Self {
        self.primitive.topology = topology;
        self
    }

    /// Sets how it blends.
    #[must_use]
    pub fn blend(self, blend: wgpu::BlendState) -> Self {
        Self { blend: Some(blend), ..self }
    }
}

/// A feature's shader and its fixed state. The view builds a wgpu pipeline from it for each phase and target that it is used in,
/// with their formats, samples and depth test. In a window that is done in the background.
#[derive(Clone, Debug)]
pub struct Pipeline {
    pub(crate) id: u64,
    pub(crate) feature: &'static str,
    /// With fourfold's own functions.
    pub(crate) source: Arc<str>,
    pub(crate) state: PipelineDescriptor<'static>,
    pub(crate) has_prepass: bool,
    pub(crate) has_shadow_stage: bool,
    layout: wgpu::BindGroupLayout,
}

impl Pipeline {
    pub(crate) fn is_lit(&self) -> bool {
        self.state.shading != Shading::Unlit
    }

    /// The layout of group 1, as its WGSL declares it.
    pub fn layout(&self) -> &wgpu::BindGroupLayout {
        &self.layout
    }
}

/// wgpu has 16 texture units on OpenGL, and the view's own groups take the rest.
const GL_TEXTURES: usize = 9;

/// The device of the view that a feature draws for. Clones are cheap, and a feature may keep one.
#[derive(Clone)]
pub struct ViewDevice {
    pub(super) gpu: Gpu,
    pub(super) feature: &'static str,
    pub(super) instance_layout: wgpu::BindGroupLayout,
}

impl ViewDevice {
    /// The device itself, for whatever else the feature needs to make.
    pub fn wgpu(&self) -> &wgpu::Device {
        &self.gpu.device
    }

    /// Its queue. What is written through that lands before the whole frame, so prefer [`PrepareContext`](crate::PrepareContext).
    pub fn queue(&self) -> &wgpu::Queue {
        &self.gpu.queue
    }

    /// Whether it runs compute shaders.
    pub fn has_compute(&self) -> bool {
        self.gpu.computes()
    }

    /// Checks a shader, and makes a pipeline of it. An error shows the line, and what is wrong there.
    pub fn pipeline(&self, descriptor: PipelineDescriptor<'_>) -> Result<Pipeline> {
        static NEXT_ID: AtomicU64 = AtomicU64::new(0);
        let wgsl = own_code::without_bom(descriptor.wgsl);
        let source = shaders::feature_source(wgsl, descriptor.shading != Shading::Unlit);
        let declared = Declared::in_source(&source, wgsl.len(), self.feature, Some(1))?;
        let textures =
            declared.bindings.iter().filter(|(_, it)| matches!(it, wgpu::BindingType::Texture { .. })).count();
        require!(
            textures <= GL_TEXTURES || self.gpu.adapter.get_info().backend != wgpu::Backend::Gl,
            "its WGSL has {textures} textures, and on OpenGL it may have {GL_TEXTURES}"
        );
        let optional = [(descriptor.prepass, PREPASS), (descriptor.shadow, SHADOW)];
        let named =
            optional.into_iter().filter(|(name, usual)| name != usual).map(|(name, _)| (ShaderStage::Fragment, name));
        let needed = [(ShaderStage::Vertex, descriptor.vertex), (ShaderStage::Fragment, descriptor.fragment)];
        for (stage, name) in needed.into_iter().chain(named) {
            require!(
                declared.has_stage(stage, name),
                "its WGSL has no {} stage named `{name}`",
                format!("{stage:?}").to_lowercase()
            );
        }
        let PipelineDescriptor {
            vertex,
            fragment,
            shadow,
            prepass,
            buffers,
            primitive,
            blend,
            shading,
            alpha_to_coverage,
            ..
        } = descriptor;
        Ok(Pipeline {
            id: NEXT_ID.fetch_add(1, Ordering::Relaxed),
            feature: self.feature,
            has_prepass: declared.has_stage(ShaderStage::Fragment, prepass),
            has_shadow_stage: declared.has_stage(ShaderStage::Fragment, shadow),
            layout: declared.layout(&self.gpu, self.feature),
            state: PipelineDescriptor {
                wgsl: "",
                vertex,
                fragment,
                shadow,
                prepass,
                buffers,
                primitive,
                blend,
                shading,
                alpha_to_coverage,
            },
            source: source.into(),
        })
    }

    /// Checks a shader that has one compute stage, and builds its pipeline. The layouts of its groups are those of the bindings that
    /// it uses.
    pub fn compute_pipeline(&self, wgsl: &str) -> Result<wgpu::ComputePipeline> {
        if !self.has_compute() {
            return Err(Error::new(ErrorCode::UnsupportedGpuFeature, "the GPU lacks compute shaders"));
        }
        let wgsl = own_code::without_bom(wgsl);
        let (module, _) = own_code::parse(wgsl, self.feature)?;
        let stages = module.entry_points.iter().filter(|entry| entry.stage == ShaderStage::Compute).count();
        require!(stages == 1, "its WGSL has {stages} compute stages, and must have one");
        Ok(self.gpu.compute_pipeline(self.feature, (wgsl, None), None))
    }

    /// A buffer of zeros, for [`PrepareContext::upload`](crate::PrepareContext::upload) to fill. It has a kibibyte to begin with.
    pub fn buffer(&self, usage: wgpu::BufferUsages) -> GrowingBuffer {
        GrowingBuffer::new(&self.gpu, self.feature, usage)
    }

    /// A bind group whose bindings are numbered in order, from 0.
    pub fn bind_group<'a>(
        &self,
        layout: &wgpu::BindGroupLayout,
        resources: impl IntoIterator<Item = wgpu::BindingResource<'a>>,
    ) -> wgpu::BindGroup {
        self.gpu.bind_group(layout, resources)
    }

    /// The layout of group 3, as the feature's [`MeshShader::instanced`](crate::MeshShader::instanced) declares it.
    pub fn instance_layout(&self) -> &wgpu::BindGroupLayout {
        &self.instance_layout
    }
}

impl std::fmt::Debug for ViewDevice {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("ViewDevice").field("feature", &self.feature).finish_non_exhaustive()
    }
}
