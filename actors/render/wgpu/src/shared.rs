//! Drawing on a host's device. A submit from another thread while the host configures its surface is a validation
//! error, so frames are encoded here and submitted inside the host's call.

use std::sync::Arc;

use fourfold_core::Size;
use fourfold_render::HostDispatcher;
use parking_lot::Mutex;
use wgpu::{TextureFormat, TextureUsages};

use crate::device::{Gpu, TextureShape};
use crate::target::offscreen_texture;

/// Frames that may wait for the host. With one, a frame would be skipped whenever the two clocks crossed.
const UNSUBMITTED_LIMIT: usize = 2;

/// Where the frames on a host's device appear.
#[derive(Clone, Debug, Default)]
pub struct SharedTexture(Arc<Mutex<Latest>>);

#[derive(Debug, Default)]
struct Latest {
    texture: Option<wgpu::Texture>,
    is_new: bool,
}

impl SharedTexture {
    /// The texture that holds the latest frame, once there is one. It is replaced when the size changes.
    ///
    /// Its format is `Rgba8Unorm` and its bytes are sRGB, as egui expects. It can be sampled and copied from.
    pub fn texture(&self) -> Option<wgpu::Texture> {
        self.0.lock().texture.clone()
    }

    /// The same, if it has had a new frame since the last call. That is when a host must paint it again.
    pub fn take_changed(&self) -> Option<wgpu::Texture> {
        let mut latest = self.0.lock();
        std::mem::take(&mut latest.is_new).then(|| latest.texture.clone()).flatten()
    }
}

#[derive(Debug)]
pub struct HostDevice {
    pub adapter: wgpu::Adapter,
    pub device: wgpu::Device,
    pub queue: wgpu::Queue,
    pub output: SharedTexture,
}

pub(crate) struct SharedTarget {
    pub(crate) drawn: wgpu::Texture,
    /// A copy, because GL cannot view one texture in two formats.
    shown: wgpu::Texture,
    output: SharedTexture,
    /// Each frame that waits for the host holds a clone.
    unsubmitted: Arc<()>,
}

fn textures(gpu: &Gpu, size: Size) -> (wgpu::Texture, wgpu::Texture) {
    let usage = TextureUsages::TEXTURE_BINDING | TextureUsages::COPY_DST | TextureUsages::COPY_SRC;
    let shown = gpu.texture("output", size, TextureShape::plain(TextureFormat::Rgba8Unorm, usage));
    (offscreen_texture(gpu, size, TextureFormat::Rgba8UnormSrgb), shown)
}

impl SharedTarget {
    pub(crate) fn new(gpu: &Gpu, output: SharedTexture) -> Self {
        let (drawn, shown) = textures(gpu, Size::new(1, 1));
        Self { drawn, shown, output, unsubmitted: Arc::default() }
    }

    pub(crate) fn acquire(&mut self, gpu: &Gpu, size: Size) -> bool {
        if Size::new(self.drawn.width(), self.drawn.height()) != size {
            (self.drawn, self.shown) = textures(gpu, size);
        }
        Arc::strong_count(&self.unsubmitted) <= UNSUBMITTED_LIMIT
    }

    pub(crate) fn submit(
        &self,
        gpu: &Gpu,
        mut encoder: wgpu::CommandEncoder,
        is_shown: bool,
        dispatcher: &HostDispatcher,
    ) {
        if is_shown {
            encoder.copy_texture_to_texture(self.drawn.as_image_copy(), self.shown.as_image_copy(), self.shown.size());
        }
        let (commands, gpu, waiting) = (encoder.finish(), gpu.clone(), self.unsubmitted.clone());
        let (output, shown) = (self.output.clone(), self.shown.clone());
        dispatcher.post(move || {
            gpu.submit_for_host(commands);
            if is_shown {
                *output.0.lock() = Latest { texture: Some(shown), is_new: true };
            }
            drop(waiting);
        });
    }
}
