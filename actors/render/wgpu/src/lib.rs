//! The wgpu back end: it carries out a frame's plan of passes, to a window or offscreen.

mod adapter;
mod alpha;
mod assets;
mod buffers;
mod built_in;
mod compute;
mod culling;
mod device;
mod device_scene;
mod draws;
mod feature;
mod graph_code;
mod inputs;
mod layouts;
mod own_code;
mod painter;

mod passes;
mod pipelines;
mod placing;
mod scatter;
mod scene;
mod shaders;
mod shared;
mod target;
mod textures;
mod timer;
mod transients;
mod uniforms;
mod view_assets;
mod window;
mod words;

use fourfold_core::{Error, ErrorCode, Result, Size, catching, require};
use fourfold_profiling::Zone;
use fourfold_render::{
    Backend, Capabilities, Drawn, FrameViews, GpuSettings, HostDispatcher, MissingPipelines, PassTime, Requirement,
    Usage,
};

pub use adapter::Destination;
use adapter::{Candidate, Rejection};
pub use buffers::GrowingBuffer;
pub use built_in::BUILT_IN_FEATURES;
pub use compute::{Compute, ComputeBinding, ComputeBuffer, ComputePass};
use device::Gpu;
pub use device::required_limits;
pub use device_scene::Devices;
pub use feature::{
    DrawContext, DrawnCamera, DrawnNode, InstanceBuffers, MeshDraw, MeshPass, MeshShader, Pipeline, PipelineDescriptor,
    PrepareContext, ReflectionPlane, RenderFeature, ViewDevice, drawn_by,
};
pub use own_code::check_graph;
use painter::Painter;
use shared::SharedTarget;
pub use shared::{HostDevice, SharedTexture};
use target::Target;
use window::WindowTarget;

/// Draws one view's pictures with wgpu.
pub struct WgpuBackend {
    target: Target,
    painter: Painter,
    dispatcher: HostDispatcher,
    gpu: Gpu,
    /// Why each better adapter was not taken.
    pub passed_over: Vec<Error>,
}

fn open_on_host(host: &HostDevice, settings: &GpuSettings, known: Option<&Gpu>) -> Result<(Gpu, Target)> {
    let GpuSettings { api, power_preference, present_mode, frame_latency, .. } = *settings;
    require!(
        power_preference.is_none() && present_mode.is_none() && frame_latency.is_none(),
        "on the host's device, the power preference, the present mode and the frame latency are the host's to set"
    );
    let gpu = known.cloned().map_or_else(|| Gpu::borrow(host), Ok)?;
    if let Some(api) = api.filter(|&api| wgpu::Backends::from_env().is_none() && gpu.capabilities().api != Some(api)) {
        return Err(device::failed_to_start(&format!("the host's device does not draw with {api}")));
    }
    let target = Target::Shared(SharedTarget::new(&gpu, host.output.clone()));
    Ok((gpu, target))
}

fn open_on(
    candidate: Candidate,
    destination: &Destination,
    (settings, required): (&GpuSettings, &[Requirement]),
) -> Result<(Gpu, Target), Rejection> {
    let gpu = Gpu::open(candidate.adapter, candidate.fallback).map_err(Rejection::Unusable)?;
    gpu.capabilities().check(required).map_err(Rejection::Unusable)?;
    let target = match (destination, candidate.surface) {
        (Destination::Window(window), Some(surface)) => {
            Target::Window(WindowTarget::new(&gpu, window, surface, settings)?)
        }
        _ => Target::offscreen(&gpu),
    };
    gpu.check().map_err(Rejection::Unusable).map(|()| (gpu, target))
}

impl WgpuBackend {
    /// For a window, call this on the thread of its event loop. The result may then move to another.
    pub fn new(
        destination: &Destination,
        (settings, required): (&GpuSettings, &[Requirement]),
        devices: &Devices,
    ) -> Result<Self> {
        let known = devices.find(destination);
        let ((gpu, target), passed_over) = match (destination, known.as_ref().map(|known| &known.gpu)) {
            (Destination::Shared(host), known) => {
                open_on_host(host, settings, known).map(|opened| (opened, Vec::new()))
            }
            (_, Some(gpu)) => Ok(((gpu.clone(), Target::offscreen(gpu)), Vec::new())),
            _ => adapter::open_first(destination, settings, |candidate| {
                open_on(candidate, destination, (settings, required))
            }),
        }?;
        let device = known.unwrap_or_else(|| devices.add(destination, gpu.clone(), target.format()));
        let painter = Painter::new(device, target.format(), if settings.antialias { 4 } else { 1 });
        gpu.check()?;
        Ok(Self { target, painter, dispatcher: HostDispatcher::default(), gpu, passed_over })
    }

    /// Some of wgpu's calls panic if the device is lost under them, and that must come out as the loss that it is.
    fn on_device<T>(&mut self, work: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        self.gpu.check()?;
        let outcome = catching(|| work(self));
        if outcome.is_err() {
            self.painter.device.scene.lock().assets.forget_meshes();
        }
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

    /// Submits what `encoder` draws to `texture`, and returns its rows.
    fn read_back(&self, texture: wgpu::Texture, encoder: wgpu::CommandEncoder) -> Result<Vec<u8>> {
        let gpu = self.gpu.clone();
        let read = move || catching(|| target::read_back(&gpu, &texture, encoder));
        let stopped = || Err(Error::new(ErrorCode::InvalidApplicationState, "the runtime has stopped"));
        if matches!(self.target, Target::Shared(_)) {
            self.dispatcher.fetch(read).unwrap_or_else(stopped)
        } else {
            read()
        }
    }
}

impl Backend for WgpuBackend {
    fn check_size(&self, size: Size) -> Result<()> {
        self.gpu.check_picture(size)
    }

    fn capabilities(&self) -> Capabilities {
        self.gpu.capabilities()
    }

    fn places_nodes(&self) -> bool {
        self.gpu.computes()
    }

    fn scene_id(&self) -> Option<usize> {
        Some(self.painter.device.id)
    }

    fn set_dispatcher(&mut self, dispatcher: HostDispatcher) {
        self.painter.device.scene.lock().assets.textures.alarm = dispatcher.alarm.clone();
        // Nobody sees an offscreen frame but in a screenshot. OpenGL does one thing at a time, so it would gain nothing.
        if !matches!(self.target, Target::Offscreen { .. }) && self.gpu.adapter.get_info().backend != wgpu::Backend::Gl
        {
            self.painter.pipelines.build_in_background(dispatcher.clone());
        }
        self.dispatcher = dispatcher;
    }

    fn break_device(&mut self) {
        self.gpu.device.destroy();
        _ = self.gpu.device.poll(wgpu::PollType::wait_indefinitely());
    }

    fn acquire(&mut self, size: Size) -> Result<Option<Size>> {
        self.on_device(|this| this.target.acquire(&this.gpu, size, &this.dispatcher))
    }

    fn draw(&mut self, frame_views: &mut FrameViews<'_>, missing: MissingPipelines) -> Result<Drawn> {
        self.on_device(|this| {
            this.painter.pipelines.begin_frame(missing);
            let encoder = this.painter.encode(&this.gpu, frame_views, &this.target.view(), this.target.is_opaque());
            let drawn = this.painter.pipelines.end_frame();
            let _zone = Zone::new("submit");
            this.target.submit(&this.gpu, encoder?, drawn != Drawn::Held, &this.dispatcher);
            Ok(drawn)
        })
    }

    fn capture(&mut self, frame_views: &mut FrameViews<'_>) -> Result<Vec<u8>> {
        self.on_device(|this| {
            let texture = target::offscreen_texture(&this.gpu, frame_views.size(), this.target.format());
            let encoder =
                this.painter.encode(&this.gpu, frame_views, &texture.create_view(&Default::default()), false)?;
            let mut pixels = this.read_back(texture, encoder)?;
            if this.target.format() == wgpu::TextureFormat::Bgra8UnormSrgb {
                pixels.chunks_exact_mut(4).for_each(|pixel| pixel.swap(0, 2));
            }
            Ok(alpha::straightened(pixels))
        })
    }

    fn capture_slots(&mut self, frame_views: &mut FrameViews<'_>) -> Result<Vec<u32>> {
        self.on_device(|this| {
            let (encoder, texture) = this.painter.encode_ids(&this.gpu, frame_views)?;
            Ok(this
                .read_back(texture, encoder)?
                .chunks(16)
                .map(|texel| bytemuck::pod_read_unaligned(&texel[12..]))
                .collect())
        })
    }

    fn usage(&self) -> Usage {
        self.painter.usage()
    }

    fn pass_times(&self) -> &[PassTime] {
        self.painter.timer.as_ref().map_or(&[], |timer| &timer.passes)
    }
}
