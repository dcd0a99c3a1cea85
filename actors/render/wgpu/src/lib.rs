//! The wgpu back end: a shadow pass and a forward pass, to a window or offscreen.

mod adapter;
mod assets;
mod device;
mod globals;
mod passes;
mod pipelines;
mod scene;
mod shared;
mod target;
mod textures;
mod timer;

use fourfold_messages::{Error, ErrorCode, Result, Size, catching};
use fourfold_profiling::Zone;
use fourfold_render::{Backend, Capabilities, Courier, GpuApi, Picture, Usage};

pub use adapter::{Destination, Window};
use assets::Assets;
use device::Gpu;
pub use device::required_limits;
use passes::{Attachments, Passes};
use pipelines::Pipelines;
use scene::SceneBuffers;
use shared::SharedTarget;
pub use shared::{Canvas, HostDevice};
use target::Target;
use timer::Timer;

pub struct WgpuBackend {
    target: Target,
    scene: SceneBuffers,
    assets: Assets,
    pipelines: Pipelines,
    attachments: Attachments,
    timer: Option<Timer>,
    courier: Courier,
    gpu: Gpu,
}

impl WgpuBackend {
    /// For a window, call this on the thread of its event loop. The result may then move to another.
    pub fn new(destination: &Destination, api: Option<GpuApi>, size: Size, antialias: bool) -> Result<Self> {
        let (gpu, surface) = Gpu::open(destination, api)?;
        gpu.check_picture(size)?;
        let target = match destination {
            Destination::Shared(host) => Target::Shared(SharedTarget::new(&gpu, host.canvas.clone())),
            _ => Target::new(&gpu, surface)?,
        };
        let pipelines = Pipelines::new(&gpu, target.format(), if antialias { 4 } else { 1 });
        let (scene, assets) = (SceneBuffers::new(&gpu, &pipelines), Assets::new(&gpu));
        let (attachments, timer) = (Attachments::new(&gpu, &pipelines), Timer::new(&gpu));
        gpu.check()?;
        Ok(Self { target, scene, assets, pipelines, attachments, timer, courier: Courier::default(), gpu })
    }

    /// Some of wgpu's calls panic if the device is lost under them, and that must come out as the loss that it is.
    fn on_device<T>(&mut self, work: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        self.gpu.check()?;
        let outcome = catching(|| work(self));
        self.gpu.check()?;
        // On a host's device the loss callback is the host's, so the panic is the only sign.
        let unexplained =
            |error: &Error| error.code() == ErrorCode::Panicked && matches!(self.target, Target::Shared(_));
        outcome.map_err(|error| {
            if unexplained(&error) {
                Error::new(ErrorCode::DeviceLost, "the host's device failed").caused_by(error)
            } else {
                error
            }
        })
    }

    fn encode(&mut self, picture: &Picture<'_>, output: &wgpu::TextureView) -> Result<wgpu::CommandEncoder> {
        let _zone = Zone::new("encode");
        let Self { gpu, scene, assets, pipelines, attachments, timer, .. } = self;
        let mut encoder = gpu.device.create_command_encoder(&Default::default());
        assets.update(gpu, pipelines, picture, scene, &mut encoder)?;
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

    fn set_courier(&mut self, courier: Courier) {
        self.courier = courier;
    }

    fn break_device(&mut self) {
        self.gpu.device.destroy();
        _ = self.gpu.device.poll(wgpu::PollType::wait_indefinitely());
    }

    fn acquire(&mut self, size: Size) -> Result<bool> {
        self.on_device(|this| this.target.acquire(&this.gpu, size, &this.courier))
    }

    fn draw(&mut self, picture: &Picture<'_>) -> Result<()> {
        self.on_device(|this| {
            let encoder = this.encode(picture, &this.target.view())?;
            let _zone = Zone::new("submit");
            this.target.present(&this.gpu, encoder, &this.courier);
            Ok(())
        })
    }

    fn capture(&mut self, picture: &Picture<'_>) -> Result<Vec<u8>> {
        self.on_device(|this| {
            let texture = target::offscreen_texture(&this.gpu, picture.size, this.target.format());
            let encoder = this.encode(picture, &texture.create_view(&Default::default()))?;
            let gpu = this.gpu.clone();
            let read = move || catching(|| target::read_back(&gpu, &texture, encoder));
            let stopped = || Err(Error::new(ErrorCode::InvalidApplicationState, "the runtime has stopped"));
            if matches!(this.target, Target::Shared(_)) {
                this.courier.fetch(read).unwrap_or_else(stopped)
            } else {
                read()
            }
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
