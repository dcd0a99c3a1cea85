//! Opening a device, its limits, and its errors, which wgpu would otherwise raise as panics.

use std::borrow::Cow;
use std::sync::{Arc, OnceLock};

use fourfold_core::{Error, ErrorCode, Result, Size, catching};
use fourfold_render::{Capabilities, TextureCompression, TextureFormat as Readable};
use fourfold_scene3d::Skin;

use wgpu::util::{BufferInitDescriptor, DeviceExt};
use wgpu::{Features, TextureFormat};

use crate::HostDevice;
use crate::adapter;
use crate::shaders::uniform_branches;

const MAX_TEXTURE_SIDE: u32 = 16_384;
const MAX_BUFFER_BYTES: u64 = 1 << 30;

/// A device is opened with those that its adapter has. Most are there for the application's own render features.
const OPTIONAL_FEATURES: Features = Features::TIMESTAMP_QUERY
    .union(Features::DEPTH32FLOAT_STENCIL8)
    .union(Features::FLOAT32_FILTERABLE)
    .union(Features::SHADER_F16)
    .union(Features::SHADER_F64)
    .union(Features::TEXTURE_COMPRESSION_BC)
    .union(Features::TEXTURE_COMPRESSION_ETC2)
    .union(Features::TEXTURE_COMPRESSION_ASTC);
pub(crate) const DEPTH: TextureFormat = TextureFormat::Depth32Float;
pub(crate) const LIGHT: TextureFormat = TextureFormat::Rgba16Float;
pub(crate) const PREPASS: TextureFormat = TextureFormat::Rgba32Uint;

/// What the device's callbacks have reported.
#[derive(Default)]
struct DeviceErrors {
    loss: OnceLock<String>,
    first_error: OnceLock<String>,
}

#[derive(Clone)]
pub(crate) struct Gpu {
    pub(crate) adapter: wgpu::Adapter,
    pub(crate) device: wgpu::Device,
    pub(crate) queue: wgpu::Queue,
    limits: wgpu::Limits,
    fallback: bool,
    errors: Arc<DeviceErrors>,
}

pub(crate) fn failed_to_start(message: &str) -> Error {
    Error::new(ErrorCode::RendererInitializationFailed, message)
}

/// A host's limits, raised where they must be: WebGL 2's, six storage buffers of 128 MiB for each stage, and textures
/// of 4,096 pixels a side, or 1,024 for a volume.
pub fn required_limits(host: wgpu::Limits) -> wgpu::Limits {
    let storage = wgpu::Limits {
        max_storage_buffers_per_shader_stage: 6,
        max_texture_dimension_2d: 4096,
        max_texture_dimension_3d: 1024,
        max_storage_buffer_binding_size: 128 << 20,
        ..wgpu::Limits::downlevel_webgl2_defaults()
    };
    host.or_better_values_from(&storage)
}

fn has_compute(adapter: &wgpu::Adapter) -> bool {
    adapter
        .get_downlevel_capabilities()
        .flags
        .contains(wgpu::DownlevelFlags::COMPUTE_SHADERS | wgpu::DownlevelFlags::INDIRECT_EXECUTION)
}

/// Names all that drawing needs and `whose` lacks, so that nothing is found missing in mid-frame.
fn check_adapter(adapter: &wgpu::Adapter, limits: &wgpu::Limits, whose: &str, advice: &str) -> Result<()> {
    let mut lacking = Vec::new();
    required_limits(limits.clone())
        .check_limits_with_fail_fn(limits, false, |name, needed, _| lacking.push(format!("{name} of {needed}")));
    if !adapter.get_downlevel_capabilities().flags.contains(wgpu::DownlevelFlags::VERTEX_STORAGE) {
        lacking.push("storage buffers in vertex shaders".into());
    }
    // The adapter that draws nothing lists no such format, and takes any.
    for format in [LIGHT, PREPASS].into_iter().filter(|_| adapter.get_info().backend != wgpu::Backend::Noop) {
        if !adapter.get_texture_format_features(format).allowed_usages.contains(wgpu::TextureUsages::RENDER_ATTACHMENT)
        {
            lacking.push(format!("drawing to {format:?}"));
        }
    }
    if lacking.is_empty() {
        return Ok(());
    }
    Err(Error::new(ErrorCode::UnsupportedGpuFeature, format!("{whose} lacks {}{advice}", lacking.join(", "))))
}

impl Gpu {
    pub(crate) fn open(adapter: wgpu::Adapter, fallback: bool) -> Result<Self> {
        let offered = adapter.limits();
        check_adapter(&adapter, &offered, "it", "")?;
        let limits = wgpu::Limits {
            max_texture_dimension_2d: offered.max_texture_dimension_2d.min(MAX_TEXTURE_SIDE),
            max_buffer_size: offered.max_buffer_size.min(MAX_BUFFER_BYTES),
            max_storage_buffer_binding_size: offered.max_storage_buffer_binding_size.min(MAX_BUFFER_BYTES),
            max_storage_buffers_per_shader_stage: offered.max_storage_buffers_per_shader_stage,
            max_uniform_buffer_binding_size: offered.max_uniform_buffer_binding_size.min(MAX_BUFFER_BYTES),
            ..required_limits(if has_compute(&adapter) {
                wgpu::Limits::downlevel_defaults()
            } else {
                wgpu::Limits::downlevel_webgl2_defaults()
            })
        };
        let descriptor = wgpu::DeviceDescriptor {
            label: Some("fourfold"),
            required_features: adapter.features() & OPTIONAL_FEATURES,
            required_limits: limits.clone(),
            ..Default::default()
        };
        let (device, queue) = pollster::block_on(adapter.request_device(&descriptor))
            .map_err(|error| failed_to_start("it gave no device").caused_by(error))?;

        let errors = Arc::new(DeviceErrors::default());
        let (on_error, on_loss) = (errors.clone(), errors.clone());
        device.on_uncaptured_error(Arc::new(move |error: wgpu::Error| _ = on_error.first_error.set(error.to_string())));
        device.set_device_lost_callback(move |reason, message| {
            _ = on_loss.loss.set(if message.is_empty() { format!("{reason:?}") } else { message });
        });
        Ok(Self { adapter, device, queue, limits, fallback, errors })
    }

    /// The host keeps its own callbacks, so trouble shows only as a panic.
    pub(crate) fn borrow(host: &HostDevice) -> Result<Self> {
        let limits = host.device.limits();
        check_adapter(&host.adapter, &limits, "the host's device", ". Request it with `wgpu_30::required_limits`")?;
        let (adapter, device, queue) = (host.adapter.clone(), host.device.clone(), host.queue.clone());
        Ok(Self { adapter, device, queue, limits, fallback: false, errors: Arc::default() })
    }

    pub(crate) fn capabilities(&self) -> Capabilities {
        let (info, mut found) = (self.adapter.get_info(), Capabilities::default());
        (found.api, found.adapter, found.fallback) = (adapter::api_of(info.backend), info.name, self.fallback);
        found.software = info.device_type == wgpu::DeviceType::Cpu;
        found.max_texture_side = self.limits.max_texture_dimension_2d;
        found.compute = self.computes();
        let has = |feature| self.device.features().contains(feature);
        found.gpu_timing = has(Features::TIMESTAMP_QUERY);
        (found.meshes, found.float_targets, found.max_joints) = (true, true, Skin::JOINT_LIMIT as u32);
        found.texture_formats = vec![Readable::R8, Readable::Rgba8, Readable::Rgba8Srgb, Readable::Rgba16Float];
        found.texture_formats.extend(has(Features::FLOAT32_FILTERABLE).then_some(Readable::Rgba32Float));
        let compressions = [
            (Features::TEXTURE_COMPRESSION_BC, TextureCompression::Bc),
            (Features::TEXTURE_COMPRESSION_ETC2, TextureCompression::Etc2),
            (Features::TEXTURE_COMPRESSION_ASTC, TextureCompression::Astc),
        ];
        found.compressed_textures = compressions.into_iter().filter(|it| has(it.0)).map(|it| it.1).collect();
        let floats = [(Features::SHADER_F16, 16), (Features::empty(), 32), (Features::SHADER_F64, 64)];
        found.shader_float_bits = floats.into_iter().filter(|it| has(it.0)).map(|it| it.1).collect();
        let samples = TextureFormat::Rgba8UnormSrgb.guaranteed_format_features(self.device.features()).flags;
        found.max_samples = samples.supported_sample_counts().into_iter().max().unwrap_or(1);
        found.indirect_draw =
            self.adapter.get_downlevel_capabilities().flags.contains(wgpu::DownlevelFlags::INDIRECT_EXECUTION);
        found.storage_buffers = self.limits.max_storage_buffers_per_shader_stage;
        found.max_uniform_bytes = self.limits.max_uniform_buffer_binding_size;
        found.max_bindings = self.limits.max_bindings_per_bind_group;
        found
    }

    /// Whether the device has been lost, which explains any other error, or has had an error.
    pub(crate) fn check(&self) -> Result<()> {
        match (self.errors.loss.get(), self.errors.first_error.get()) {
            (Some(loss), _) => Err(Error::new(ErrorCode::DeviceLost, format!("the GPU's device was lost ({loss})"))),
            (None, Some(error)) => Err(Error::new(ErrorCode::RenderFailed, format!("the GPU failed: {error}"))),
            (None, None) => Ok(()),
        }
    }

    /// Submits to a host's device, where a panic is the only sign that it is lost.
    pub(crate) fn submit_for_host(&self, commands: wgpu::CommandBuffer) {
        if let Err(error) = catching(|| Ok(self.queue.submit([commands]))) {
            _ = self.errors.loss.set(error.to_string());
        }
    }

    /// Whether its device is this one. wgpu compares devices by numbers that each instance hands out afresh, so equal ones are then
    /// told apart by whose scope catches an error.
    pub(crate) fn is_on(&self, device: &wgpu::Device) -> bool {
        if self.device != *device {
            return false;
        }
        let outer = device.push_error_scope(wgpu::ErrorFilter::Validation);
        let inner = self.device.push_error_scope(wgpu::ErrorFilter::Validation);
        drop(device.create_sampler(&wgpu::SamplerDescriptor { lod_min_clamp: -1.0, ..Default::default() }));
        let is_same = pollster::block_on(inner.pop()).is_some();
        drop(outer.pop());
        is_same
    }

    pub(crate) fn side_limit(&self) -> u32 {
        self.limits.max_texture_dimension_2d
    }

    pub(crate) fn depth_format(&self, stencil: bool) -> TextureFormat {
        match (stencil, self.device.features().contains(Features::DEPTH32FLOAT_STENCIL8)) {
            (false, _) => DEPTH,
            (true, true) => TextureFormat::Depth32FloatStencil8,
            (true, false) => TextureFormat::Depth24PlusStencil8,
        }
    }

    pub(crate) fn check_picture(&self, size: Size) -> Result<()> {
        self.check_texture("a picture", size)
    }

    pub(crate) fn check_texture(&self, what: &str, size: Size) -> Result<()> {
        let limit = self.limits.max_texture_dimension_2d;
        if size.width.max(size.height) > limit {
            let message = format!("{what} of {size} is beyond this GPU's limit of {limit} pixels a side");
            return Err(Error::new(ErrorCode::UnsupportedGpuFeature, message));
        }
        Ok(())
    }

    /// The most bytes that a buffer for this usage may have, or an error if `bytes` is more.
    pub(crate) fn check_buffer(&self, what: &str, bytes: u64, usage: wgpu::BufferUsages) -> Result<u64> {
        let mut limit = self.limits.max_buffer_size;
        if usage.contains(wgpu::BufferUsages::STORAGE) {
            limit = limit.min(self.limits.max_storage_buffer_binding_size);
        }
        if bytes > limit {
            let message = format!("{what} would take {bytes} bytes, beyond this GPU's limit of {limit}");
            return Err(Error::new(ErrorCode::UnsupportedGpuFeature, message));
        }
        Ok(limit)
    }

    /// Waits for a submission.
    pub(crate) fn wait(&self, submission: wgpu::SubmissionIndex) -> Result<()> {
        let _zone = fourfold_profiling::Zone::new("wait_gpu");
        let waited = self.device.poll(wgpu::PollType::Wait { submission_index: Some(submission), timeout: None });
        waited.map_err(|error| Error::new(ErrorCode::DeviceLost, "the GPU did not finish a frame").caused_by(error))?;
        self.check()
    }

    /// Submits what fills a buffer that can be mapped, waits, and reads it.
    pub(crate) fn read_back<T>(
        &self,
        encoder: wgpu::CommandEncoder,
        buffer: &wgpu::Buffer,
        read: impl FnOnce(&[u8]) -> T,
    ) -> Result<T> {
        let (done, mapped) = std::sync::mpsc::channel();
        encoder.map_buffer_on_submit(buffer, wgpu::MapMode::Read, .., move |_| _ = done.send(()));
        self.wait(self.queue.submit([encoder.finish()]))?;
        // Another thread's wait may be the one that maps it.
        _ = mapped.recv_timeout(std::time::Duration::from_secs(1));
        let unreadable =
            |error| Error::new(ErrorCode::DeviceLost, "the GPU's result cannot be read back").caused_by(error);
        Ok(read(&buffer.get_mapped_range(..).map_err(unreadable)?))
    }

    pub(crate) fn computes(&self) -> bool {
        has_compute(&self.adapter) && self.limits.max_compute_invocations_per_workgroup >= 64
    }

    pub(crate) fn compute_pipeline(
        &self,
        label: &str,
        (source, entry_point): (&str, Option<&str>),
        group: Option<&wgpu::BindGroupLayout>,
    ) -> wgpu::ComputePipeline {
        let layout = wgpu::PipelineLayoutDescriptor { bind_group_layouts: &[group], ..Default::default() };
        self.device.create_compute_pipeline(&wgpu::ComputePipelineDescriptor {
            label: Some(label),
            layout: group.map(|_| self.device.create_pipeline_layout(&layout)).as_ref(),
            module: &self.module(source),
            entry_point,
            compilation_options: Default::default(),
            cache: None,
        })
    }

    /// For a module with one entry point of each stage, which draws one triangle over its target.
    pub(crate) fn full_screen_pipeline(
        &self,
        label: &str,
        source: &str,
        format: TextureFormat,
    ) -> wgpu::RenderPipeline {
        let (module, targets, options) = (&self.module(source), &[Some(format.into())], Default::default);
        self.device.create_render_pipeline(&wgpu::RenderPipelineDescriptor {
            label: Some(label),
            layout: None,
            vertex: wgpu::VertexState { module, entry_point: None, compilation_options: options(), buffers: &[] },
            fragment: Some(wgpu::FragmentState { module, entry_point: None, compilation_options: options(), targets }),
            primitive: Default::default(),
            depth_stencil: None,
            multisample: Default::default(),
            multiview_mask: None,
            cache: None,
        })
    }

    /// Draws with such a pipeline.
    pub(crate) fn full_screen<'a>(
        &self,
        encoder: &mut wgpu::CommandEncoder,
        pipeline: &wgpu::RenderPipeline,
        resources: impl IntoIterator<Item = wgpu::BindingResource<'a>>,
        view: &wgpu::TextureView,
    ) {
        let group = self.bind_group(&pipeline.get_bind_group_layout(0), resources);
        let onto =
            wgpu::RenderPassColorAttachment { view, depth_slice: None, resolve_target: None, ops: Default::default() };
        let mut pass = encoder
            .begin_render_pass(&wgpu::RenderPassDescriptor { color_attachments: &[Some(onto)], ..Default::default() });
        pass.set_pipeline(pipeline);
        pass.set_bind_group(0, &group, &[]);
        pass.draw(0..3, 0..1);
    }

    pub(crate) fn texture(&self, label: &str, size: Size, shape: TextureShape) -> wgpu::Texture {
        self.device.create_texture(&wgpu::TextureDescriptor {
            label: Some(label),
            size: wgpu::Extent3d { width: size.width, height: size.height, depth_or_array_layers: 1 },
            mip_level_count: shape.mips,
            sample_count: shape.samples,
            dimension: wgpu::TextureDimension::D2,
            format: shape.format,
            usage: wgpu::TextureUsages::RENDER_ATTACHMENT | shape.usage,
            view_formats: &[],
        })
    }

    pub(crate) fn buffer(&self, label: &str, size: u64, usage: wgpu::BufferUsages) -> wgpu::Buffer {
        self.device.create_buffer(&wgpu::BufferDescriptor {
            label: Some(label),
            size,
            usage,
            mapped_at_creation: false,
        })
    }

    pub(crate) fn filled(&self, label: &str, contents: &[u8], usage: wgpu::BufferUsages) -> Result<wgpu::Buffer> {
        self.check_buffer(label, contents.len() as u64, usage)?;
        Ok(self.device.create_buffer_init(&BufferInitDescriptor { label: Some(label), contents, usage }))
    }

    pub(crate) fn module(&self, source: &str) -> wgpu::ShaderModule {
        let rewritten = uniform_branches::is_needed(&self.adapter.get_info()).then(|| uniform_branches::hidden(source));
        let source = match rewritten.flatten() {
            Some(module) => wgpu::ShaderSource::Naga(Cow::Owned(module)),
            None => wgpu::ShaderSource::Wgsl(source.into()),
        };
        self.device.create_shader_module(wgpu::ShaderModuleDescriptor { label: Some("fourfold"), source })
    }

    /// A bind group whose bindings are numbered in order.
    pub(crate) fn bind_group<'a>(
        &self,
        layout: &wgpu::BindGroupLayout,
        resources: impl IntoIterator<Item = wgpu::BindingResource<'a>>,
    ) -> wgpu::BindGroup {
        let entries: Vec<_> =
            (0..).zip(resources).map(|(binding, resource)| wgpu::BindGroupEntry { binding, resource }).collect();
        self.device.create_bind_group(&wgpu::BindGroupDescriptor { label: None, layout, entries: &entries })
    }
}

/// A 2D texture that can be drawn to, less its size.
#[derive(Clone, Copy)]
pub(crate) struct TextureShape {
    pub(crate) format: wgpu::TextureFormat,
    pub(crate) usage: wgpu::TextureUsages,
    pub(crate) samples: u32,
    pub(crate) mips: u32,
}

impl TextureShape {
    pub(crate) fn plain(format: wgpu::TextureFormat, usage: wgpu::TextureUsages) -> Self {
        Self { format, usage, samples: 1, mips: 1 }
    }
}

pub(crate) fn texture_bytes(texture: &wgpu::Texture) -> u64 {
    let (format, size) = (texture.format(), texture.size());
    let bytes = |level: u32| {
        let size = size.mip_level_size(level, texture.dimension()).physical_size(format);
        let row = format.theoretical_memory_footprint(wgpu::Extent3d {
            height: format.block_dimensions().1,
            depth_or_array_layers: 1,
            ..size
        });
        row * u64::from(size.height / format.block_dimensions().1) * u64::from(size.depth_or_array_layers)
    };
    (0..texture.mip_level_count()).map(bytes).sum::<u64>() * u64::from(texture.sample_count())
}
