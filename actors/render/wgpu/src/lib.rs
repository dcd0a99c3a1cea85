//! The wgpu back end: a shadow pass and a forward pass, to a window or offscreen.

mod adapter;
mod assets;
mod device;
mod globals;
mod passes;
mod pipelines;
mod scene;
mod target;
mod textures;
mod timer;

use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};

use fourfold_messages::{Result, Size};
use fourfold_profiling::Zone;
use fourfold_render::{Backend, Capabilities, GpuApi, Picture, Usage};

pub use adapter::{Destination, Window};
use assets::Assets;
use device::Gpu;
use passes::{Attachments, Passes};
use pipelines::Pipelines;
use scene::SceneBuffers;
use target::Target;
use timer::Timer;

pub struct WgpuBackend {
    target: Target,
    scene: SceneBuffers,
    assets: Assets,
    pipelines: Pipelines,
    attachments: Attachments,
    timer: Option<Timer>,
    gpu: Gpu,
}

impl WgpuBackend {
    /// For a window, call this on the thread of its event loop. The result may then move to another.
    pub fn new(destination: &Destination, api: Option<GpuApi>, size: Size, antialias: bool) -> Result<Self> {
        let (gpu, surface) = Gpu::open(destination, api)?;
        gpu.check_picture(size)?;
        let target = Target::new(&gpu, surface)?;
        let pipelines = Pipelines::new(&gpu, target.format(), if antialias { 4 } else { 1 });
        let (scene, assets) = (SceneBuffers::new(&gpu, &pipelines), Assets::new(&gpu));
        let (attachments, timer) = (Attachments::new(&gpu, &pipelines), Timer::new(&gpu));
        gpu.check()?;
        Ok(Self { target, scene, assets, pipelines, attachments, timer, gpu })
    }

    /// Some of wgpu's calls panic if the device is lost under them, and that must come out as the loss that it is.
    fn on_device<T>(&mut self, work: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        self.gpu.check()?;
        let outcome = catch_unwind(AssertUnwindSafe(|| work(self)));
        self.gpu.check()?;
        outcome.unwrap_or_else(|panic| resume_unwind(panic))
    }

    fn encode(&mut self, picture: &Picture<'_>, output: &wgpu::TextureView) -> Result<wgpu::CommandEncoder> {
        let _zone = Zone::new("encode");
        let Self { gpu, scene, assets, pipelines, attachments, timer, .. } = self;
        let mut encoder = gpu.device.create_command_encoder(&Default::default());
        assets.update(gpu, pipelines, picture, &mut encoder)?;
        scene.update(gpu, pipelines, picture, &mut encoder)?;
        attachments.update(gpu, pipelines, picture);
        let queries = timer.as_mut().and_then(Timer::begin);
        Passes { gpu, picture, scene, assets, pipelines, attachments, queries }.encode(output, &mut encoder);
        if let Some(timer) = timer {
            timer.end(&mut encoder);
        }
        Ok(encoder)
    }
}

impl Backend for WgpuBackend {
    fn check_size(&self, size: Size) -> Result<()> {
        self.gpu.check_picture(size)
    }

    fn capabilities(&self) -> Capabilities {
        self.gpu.capabilities()
    }

    fn break_device(&mut self) {
        self.gpu.device.destroy();
        _ = self.gpu.device.poll(wgpu::PollType::wait_indefinitely());
    }

    fn acquire(&mut self, size: Size) -> Result<bool> {
        self.on_device(|this| this.target.acquire(&this.gpu, size))
    }

    fn draw(&mut self, picture: &Picture<'_>) -> Result<()> {
        self.on_device(|this| {
            let encoder = this.encode(picture, &this.target.view())?;
            let _zone = Zone::new("submit");
            this.target.present(&this.gpu, this.gpu.queue.submit([encoder.finish()]));
            Ok(())
        })
    }

    fn capture(&mut self, picture: &Picture<'_>) -> Result<Vec<u8>> {
        self.on_device(|this| {
            let texture = target::offscreen_texture(&this.gpu, picture.size, this.target.format());
            let encoder = this.encode(picture, &texture.create_view(&Default::default()))?;
            target::read_back(&this.gpu, &texture, encoder)
        })
    }

    fn usage(&self) -> Usage {
        Usage {
            texture_bytes: self.assets.texture_bytes() + self.attachments.bytes(),
            buffer_bytes: self.assets.buffer_bytes() + self.scene.bytes(),
            gpu_time: self.timer.as_ref().and_then(Timer::latest),
        }
    }
}
