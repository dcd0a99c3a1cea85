//! Opening a device, its limits, and its errors, which wgpu would otherwise raise as panics.

use std::sync::{Arc, OnceLock};

use fourfold_messages::{Error, ErrorCode, Result, Size, catching};
use fourfold_render::{Capabilities, GpuApi};

use crate::HostDevice;
use crate::adapter::{self, Choice, Destination};

const MAX_TEXTURE_SIDE: u32 = 16_384;
const MAX_BUFFER_BYTES: u64 = 1 << 30;

/// What the device's callbacks have reported.
#[derive(Default)]
struct Trouble {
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
    trouble: Arc<Trouble>,
}

pub(crate) fn failed_to_start(message: &str) -> Error {
    Error::new(ErrorCode::RendererInitializationFailed, message)
}

/// A host's limits, raised where they must be: WebGL 2's, and five storage buffers of 128 MiB for each stage.
pub fn required_limits(host: wgpu::Limits) -> wgpu::Limits {
    let storage = wgpu::Limits {
        max_storage_buffers_per_shader_stage: 5,
        max_storage_buffer_binding_size: 128 << 20,
        ..wgpu::Limits::downlevel_webgl2_defaults()
    };
    host.or_better_values_from(&storage)
}

impl Gpu {
    pub(crate) fn open(
        destination: &Destination,
        api: Option<GpuApi>,
    ) -> Result<(Self, Option<wgpu::Surface<'static>>)> {
        if let Destination::Shared(host) = destination {
            return Ok((Self::borrow(host)?, None));
        }
        let Choice { adapter, surface, fallback } = adapter::choose(destination, api)?;
        if !adapter.get_downlevel_capabilities().flags.contains(wgpu::DownlevelFlags::VERTEX_STORAGE) {
            let message = format!("{} has no storage buffers in vertex shaders", adapter.get_info().name);
            return Err(Error::new(ErrorCode::UnsupportedGpuFeature, message));
        }

        let offered = adapter.limits();
        let limits = wgpu::Limits {
            max_texture_dimension_2d: offered.max_texture_dimension_2d.min(MAX_TEXTURE_SIDE),
            max_buffer_size: offered.max_buffer_size.min(MAX_BUFFER_BYTES),
            max_storage_buffer_binding_size: offered.max_storage_buffer_binding_size.min(MAX_BUFFER_BYTES),
            ..required_limits(wgpu::Limits::downlevel_defaults())
        };
        let descriptor = wgpu::DeviceDescriptor {
            label: Some("fourfold"),
            required_features: adapter.features() & wgpu::Features::TIMESTAMP_QUERY,
            required_limits: limits.clone(),
            ..Default::default()
        };
        let (device, queue) = pollster::block_on(adapter.request_device(&descriptor))
            .map_err(|error| failed_to_start("the GPU adapter gave no device").caused_by(error))?;

        let trouble = Arc::new(Trouble::default());
        let (on_error, on_loss) = (trouble.clone(), trouble.clone());
        device.on_uncaptured_error(Arc::new(move |error: wgpu::Error| _ = on_error.first_error.set(error.to_string())));
        device.set_device_lost_callback(move |reason, message| {
            _ = on_loss.loss.set(if message.is_empty() { format!("{reason:?}") } else { message });
        });
        Ok((Self { adapter, device, queue, limits, fallback, trouble }, surface))
    }

    /// The host keeps its own callbacks, so trouble shows only as a panic.
    fn borrow(host: &HostDevice) -> Result<Self> {
        let (limits, mut lacking) = (host.device.limits(), Vec::new());
        required_limits(limits.clone())
            .check_limits_with_fail_fn(&limits, false, |name, needed, _| lacking.push(format!("{name} of {needed}")));
        if !lacking.is_empty() {
            let message =
                format!("the host's device lacks {}. Request it with `wgpu_30::required_limits`", lacking.join(", "));
            return Err(Error::new(ErrorCode::UnsupportedGpuFeature, message));
        }
        let (adapter, device, queue) = (host.adapter.clone(), host.device.clone(), host.queue.clone());
        Ok(Self { adapter, device, queue, limits, fallback: false, trouble: Arc::default() })
    }

    pub(crate) fn capabilities(&self) -> Capabilities {
        let (info, mut found) = (self.adapter.get_info(), Capabilities::default());
        (found.api, found.adapter, found.fallback) = (adapter::api_of(info.backend), info.name, self.fallback);
        found.software = info.device_type == wgpu::DeviceType::Cpu;
        found.max_texture_side = self.limits.max_texture_dimension_2d;
        found.gpu_timing = self.device.features().contains(wgpu::Features::TIMESTAMP_QUERY);
        found
    }

    /// Whether the device has been lost, which explains any other error, or has had an error.
    pub(crate) fn check(&self) -> Result<()> {
        match (self.trouble.loss.get(), self.trouble.first_error.get()) {
            (Some(loss), _) => Err(Error::new(ErrorCode::DeviceLost, format!("the GPU's device was lost ({loss})"))),
            (None, Some(error)) => Err(Error::new(ErrorCode::RenderFailed, format!("the GPU failed: {error}"))),
            (None, None) => Ok(()),
        }
    }

    /// Submits to a host's device, where a panic is the only sign that it is lost.
    pub(crate) fn submit_for_host(&self, commands: wgpu::CommandBuffer) {
        if let Err(error) = catching(|| Ok(self.queue.submit([commands]))) {
            _ = self.trouble.loss.set(error.to_string());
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

/// A 2D texture that can be drawn to, less its size. Every format in use has four bytes to a sample.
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
    let level =
        |level: u32| u64::from((texture.width() >> level).max(1)) * u64::from((texture.height() >> level).max(1));
    (0..texture.mip_level_count()).map(level).sum::<u64>() * 4 * u64::from(texture.sample_count())
}
