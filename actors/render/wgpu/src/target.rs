//! Where a frame ends up: a window's surface, a texture, or bytes.

use std::sync::Arc;

use fourfold_messages::{Error, ErrorCode, Result, Size};
use fourfold_profiling::Zone;
use fourfold_render::Courier;
use wgpu::{CurrentSurfaceTexture, TextureFormat};

use crate::device::{Gpu, TextureShape, failed_to_start};
use crate::shared::SharedTarget;

/// Configuring a surface from another thread is not documented as safe there.
const CONFIGURE_ON_HOST: bool = cfg!(target_os = "macos");

pub(crate) enum Target {
    Window {
        // Before the surface, so that it is dropped first.
        frame: Option<wgpu::SurfaceTexture>,
        surface: Arc<wgpu::Surface<'static>>,
        config: wgpu::SurfaceConfiguration,
        configured: bool,
        /// An errand that is to configure the surface holds a clone.
        configuring: Arc<()>,
    },
    Shared(SharedTarget),
    Offscreen {
        texture: wgpu::Texture,
        /// The frames that the GPU may still be working on, oldest first.
        in_flight: [Option<wgpu::SubmissionIndex>; 2],
    },
}

pub(crate) fn offscreen_texture(gpu: &Gpu, size: Size, format: TextureFormat) -> wgpu::Texture {
    gpu.texture("picture", size, TextureShape::plain(format, wgpu::TextureUsages::COPY_SRC))
}

fn lost(message: &str) -> Error {
    Error::new(ErrorCode::DeviceLost, message)
}

impl Target {
    pub(crate) fn new(gpu: &Gpu, surface: Option<wgpu::Surface<'static>>) -> Result<Self> {
        let Some(surface) = surface else {
            let texture = offscreen_texture(gpu, Size::new(1, 1), TextureFormat::Rgba8UnormSrgb);
            return Ok(Self::Offscreen { texture, in_flight: [None, None] });
        };
        let offered = surface.get_capabilities(&gpu.adapter).formats;
        let format =
            [TextureFormat::Bgra8UnormSrgb, TextureFormat::Rgba8UnormSrgb].into_iter().find(|f| offered.contains(f));
        let (config, format) = (surface.get_default_config(&gpu.adapter, 1, 1).zip(format))
            .ok_or_else(|| failed_to_start("the window's surface has no 8-bit sRGB format"))?;
        let config = wgpu::SurfaceConfiguration { format, present_mode: wgpu::PresentMode::Fifo, ..config };
        Ok(Self::Window {
            frame: None,
            surface: Arc::new(surface),
            config,
            configured: false,
            configuring: Arc::default(),
        })
    }

    pub(crate) fn format(&self) -> TextureFormat {
        match self {
            Self::Window { config, .. } => config.format,
            Self::Offscreen { texture, .. } | Self::Shared(SharedTarget { drawn: texture, .. }) => texture.format(),
        }
    }

    pub(crate) fn acquire(&mut self, gpu: &Gpu, size: Size, courier: &Courier) -> Result<bool> {
        match self {
            Self::Shared(shared) => Ok(shared.acquire(gpu, size)),
            Self::Offscreen { texture, in_flight } => {
                if Size::new(texture.width(), texture.height()) != size {
                    *texture = offscreen_texture(gpu, size, texture.format());
                }
                in_flight[0].take().map_or(Ok(()), |submission| gpu.wait(submission))?;
                Ok(true)
            }
            Self::Window { frame, surface, config, configured, configuring } => {
                let _zone = Zone::new("wait_surface");
                *frame = None;
                let waits = |configuring: &Arc<()>| Arc::strong_count(configuring) > 1;
                if !waits(configuring) && (!*configured || Size::new(config.width, config.height) != size) {
                    (config.width, config.height, *configured) = (size.width, size.height, true);
                    let (surface, device, config) = (surface.clone(), gpu.device.clone(), config.clone());
                    let under_way = configuring.clone();
                    let configure = move || {
                        surface.configure(&device, &config);
                        drop((surface, under_way));
                    };
                    // It is not waited for, since the simulation may be on this thread and the host waiting for that.
                    if CONFIGURE_ON_HOST { courier.post(configure) } else { configure() }
                }
                gpu.check()?;
                if waits(configuring) {
                    return Ok(false);
                }
                match surface.get_current_texture() {
                    CurrentSurfaceTexture::Success(texture) => *frame = Some(texture),
                    CurrentSurfaceTexture::Suboptimal(texture) => (*frame, *configured) = (Some(texture), false),
                    CurrentSurfaceTexture::Outdated => *configured = false,
                    CurrentSurfaceTexture::Timeout | CurrentSurfaceTexture::Occluded => {}
                    CurrentSurfaceTexture::Lost => return Err(lost("the window's surface was lost")),
                    CurrentSurfaceTexture::Validation => gpu.check()?,
                }
                Ok(frame.is_some())
            }
        }
    }

    pub(crate) fn view(&self) -> wgpu::TextureView {
        let texture = match self {
            Self::Window { frame, .. } => &frame.as_ref().expect("a frame is drawn only once it is acquired").texture,
            Self::Offscreen { texture, .. } | Self::Shared(SharedTarget { drawn: texture, .. }) => texture,
        };
        texture.create_view(&Default::default())
    }

    pub(crate) fn present(&mut self, gpu: &Gpu, encoder: wgpu::CommandEncoder, courier: &Courier) {
        match self {
            Self::Window { frame, .. } => {
                gpu.queue.submit([encoder.finish()]);
                frame.take().into_iter().for_each(|frame| gpu.queue.present(frame));
            }
            Self::Shared(shared) => shared.present(gpu, encoder, courier),
            Self::Offscreen { in_flight, .. } => {
                *in_flight = [in_flight[1].take(), Some(gpu.queue.submit([encoder.finish()]))]
            }
        }
    }
}

/// Submits what `encoder` draws to `texture`, and returns its rows.
pub(crate) fn read_back(gpu: &Gpu, texture: &wgpu::Texture, mut encoder: wgpu::CommandEncoder) -> Result<Vec<u8>> {
    let row = texture.width() * texture.format().block_copy_size(None).unwrap_or(4);
    let stride = row.next_multiple_of(wgpu::COPY_BYTES_PER_ROW_ALIGNMENT);
    let (bytes, usage) =
        (u64::from(stride) * u64::from(texture.height()), wgpu::BufferUsages::COPY_DST | wgpu::BufferUsages::MAP_READ);
    gpu.check_buffer("the captured picture", bytes, usage)?;
    let buffer = gpu.buffer("capture", bytes, usage);
    let layout = wgpu::TexelCopyBufferLayout { offset: 0, bytes_per_row: Some(stride), rows_per_image: None };
    encoder.copy_texture_to_buffer(
        texture.as_image_copy(),
        wgpu::TexelCopyBufferInfo { buffer: &buffer, layout },
        texture.size(),
    );
    gpu.read_back(encoder, &buffer, |bytes| {
        bytes.chunks(stride as usize).map(|line| &line[..row as usize]).collect::<Vec<_>>().concat()
    })
}
