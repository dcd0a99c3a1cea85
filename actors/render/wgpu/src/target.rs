//! Where a frame ends up: a window's surface, a texture, or bytes.

use fourfold_core::{Result, Size};
use fourfold_render::HostDispatcher;
use wgpu::TextureFormat;

use crate::device::{Gpu, TextureShape};
use crate::shared::SharedTarget;
use crate::window::WindowTarget;

pub(crate) enum Target {
    Window(WindowTarget),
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

impl Target {
    pub(crate) fn offscreen(gpu: &Gpu) -> Self {
        let texture = offscreen_texture(gpu, Size::new(1, 1), TextureFormat::Rgba8UnormSrgb);
        Self::Offscreen { texture, in_flight: [None, None] }
    }

    pub(crate) fn format(&self) -> TextureFormat {
        match self {
            Self::Window(window) => window.format(),
            Self::Offscreen { texture, .. } | Self::Shared(SharedTarget { drawn: texture, .. }) => texture.format(),
        }
    }

    /// Whether nothing can show through it.
    pub(crate) fn is_opaque(&self) -> bool {
        matches!(self, Self::Window(window) if window.is_opaque())
    }

    pub(crate) fn acquire(&mut self, gpu: &Gpu, size: Size, dispatcher: &HostDispatcher) -> Result<Option<Size>> {
        match self {
            Self::Window(window) => window.acquire(gpu, size, dispatcher),
            Self::Shared(shared) => Ok(shared.acquire(gpu, size).then_some(size)),
            Self::Offscreen { texture, in_flight } => {
                if Size::new(texture.width(), texture.height()) != size {
                    *texture = offscreen_texture(gpu, size, texture.format());
                }
                in_flight[0].take().map_or(Ok(()), |submission| gpu.wait(submission))?;
                Ok(Some(size))
            }
        }
    }

    pub(crate) fn view(&self) -> wgpu::TextureView {
        let texture = match self {
            Self::Window(window) => window.texture(),
            Self::Offscreen { texture, .. } | Self::Shared(SharedTarget { drawn: texture, .. }) => texture,
        };
        texture.create_view(&Default::default())
    }

    /// A frame that is not shown is submitted all the same, since it has uploads and the steps of particles.
    pub(crate) fn submit(
        &mut self,
        gpu: &Gpu,
        encoder: wgpu::CommandEncoder,
        is_shown: bool,
        dispatcher: &HostDispatcher,
    ) {
        match self {
            Self::Window(window) if is_shown => window.present(gpu, encoder),
            Self::Window(_) => _ = gpu.queue.submit([encoder.finish()]),
            Self::Shared(shared) => shared.submit(gpu, encoder, is_shown, dispatcher),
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
