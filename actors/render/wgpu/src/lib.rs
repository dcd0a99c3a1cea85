//! The wgpu back end: it carries out a frame's plan of passes, to a window or offscreen.

mod adapter;
mod alpha;
mod assets;
mod device;
mod globals;
mod layouts;
mod passes;
mod pipelines;
mod scene;
mod shared;
mod target;
mod textures;
mod timer;
mod transients;

use fourfold_messages::{Error, ErrorCode, Result, Size, catching};
use fourfold_profiling::Zone;
use fourfold_render::{Backend, Capabilities, Courier, Film, GpuApi, Pass, Usage};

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
use transients::Transients;

pub struct WgpuBackend {
    target: Target,
    scene: SceneBuffers,
    assets: Assets,
    pipelines: Pipelines,
    transients: Transients,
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
        let (scene, assets) = (SceneBuffers::new(&gpu, &pipelines), Assets::new(&gpu, &pipelines));
        let (transients, timer) = (Transients::new(&gpu, &pipelines), Timer::new(&gpu));
        gpu.check()?;
        Ok(Self { target, scene, assets, pipelines, transients, timer, courier: Courier::default(), gpu })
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

    /// If `opaque`, nothing is to show through the view's own picture.
    fn encode(
        &mut self,
        film: &mut Film<'_>,
        output: &wgpu::TextureView,
        opaque: bool,
    ) -> Result<wgpu::CommandEncoder> {
        let _zone = Zone::new("encode");
        let Self { gpu, scene, assets, pipelines, transients, timer, .. } = self;
        let (plan, mut encoder) = (film.plan(), gpu.device.create_command_encoder(&Default::default()));
        transients.update(gpu, pipelines, &plan.textures)?;
        let (queries, mut begun) = (timer.as_mut().and_then(Timer::begin), 0);
        for run in plan.passes.chunk_by(|a, b| a.0 == b.0) {
            let (picture, is_own) = (film.picture(run[0].0), run[0].0 + 1 == plan.shot_count());
            assets.update(gpu, pipelines, &picture, scene, &mut encoder)?;
            scene.update(gpu, pipelines, &picture, opaque && is_own, &mut encoder)?;
            for (_, pass) in run {
                begun += 1;
                let ends = [(begun == 1).then_some(0), (begun == plan.passes.len()).then_some(1)];
                let timestamps =
                    queries.filter(|_| ends != [None; 2]).map(|query_set| wgpu::RenderPassTimestampWrites {
                        query_set,
                        beginning_of_pass_write_index: ends[0],
                        end_of_pass_write_index: ends[1],
                    });
                let feed = match pass {
                    Pass::Forward { feed, encoded: None, .. } | Pass::Decode { feed, .. } => feed.as_ref(),
                    _ => None,
                };
                let feed = feed.map(|feed| assets.feed(gpu, feed, &mut encoder)).transpose()?;
                let mut passes = Passes { gpu, picture: &picture, scene, assets, pipelines };
                let output = feed.as_ref().unwrap_or(output);
                match *pass {
                    Pass::Decode { encoded, .. } => {
                        passes.decode(&mut encoder, transients.group(encoded), output, timestamps)
                    }
                    Pass::Shadow { map } => passes.shadow(&mut encoder, transients.view(map), timestamps),
                    Pass::Forward { depth, samples, shadow_map, encoded, .. } => {
                        let output = encoded.and_then(|number| transients.view(number)).unwrap_or(output);
                        let shadows = transients.shadow_group(shadow_map);
                        let [depth, samples] = [depth, samples].map(|number| transients.view(number));
                        passes.forward(&mut encoder, &Attachments { output, samples, depth, shadows }, timestamps);
                    }
                }
            }
        }
        scene.finish(&mut encoder);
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

    fn draw(&mut self, film: &mut Film<'_>) -> Result<()> {
        self.on_device(|this| {
            let encoder = this.encode(film, &this.target.view(), matches!(this.target, Target::Window { .. }))?;
            let _zone = Zone::new("submit");
            this.target.present(&this.gpu, encoder, &this.courier);
            Ok(())
        })
    }

    fn capture(&mut self, film: &mut Film<'_>) -> Result<Vec<u8>> {
        self.on_device(|this| {
            let texture = target::offscreen_texture(&this.gpu, film.size(), this.target.format());
            let encoder = this.encode(film, &texture.create_view(&Default::default()), false)?;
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
            texture_bytes: self.assets.texture_bytes() + self.transients.bytes(),
            buffer_bytes: self.assets.buffer_bytes() + self.scene.bytes(),
            gpu_time: self.timer.as_ref().and_then(Timer::latest),
        }
    }
}
