//! Choosing an adapter.

use std::fmt;
use std::sync::Arc;

use fourfold_messages::Result;
use fourfold_render::GpuApi;
use wgpu::rwh::{HasDisplayHandle, HasWindowHandle};
use wgpu::{Backend, Backends};

use crate::HostDevice;
use crate::device::failed_to_start;

const APIS: [(GpuApi, Backend); 4] = [
    (GpuApi::Vulkan, Backend::Vulkan),
    (GpuApi::Metal, Backend::Metal),
    (GpuApi::Dx12, Backend::Dx12),
    (GpuApi::Gl, Backend::Gl),
];

const WHAT_TO_INSTALL: &str = if cfg!(target_os = "linux") {
    "Install a Vulkan or OpenGL driver: on Debian and Ubuntu, the packages `mesa-vulkan-drivers` and `libvulkan1` also \
     work without a GPU"
} else {
    "Install or update the driver for this machine's graphics"
};

pub trait Window: HasWindowHandle + HasDisplayHandle + fmt::Debug + Send + Sync + 'static {}

impl<W: HasWindowHandle + HasDisplayHandle + fmt::Debug + Send + Sync + 'static> Window for W {}

/// Where frames go.
#[derive(Debug)]
pub enum Destination {
    /// To a texture, on an adapter of this instance or of one of our own.
    Offscreen(Option<wgpu::Instance>),
    Window(Arc<dyn Window>),
    /// To a texture on the host's device.
    Shared(HostDevice),
}

pub(crate) struct Choice {
    pub(crate) adapter: wgpu::Adapter,
    pub(crate) surface: Option<wgpu::Surface<'static>>,
    pub(crate) fallback: bool,
}

pub(crate) fn api_of(backend: Backend) -> Option<GpuApi> {
    APIS.into_iter().find(|(_, known)| *known == backend).map(|(api, _)| api)
}

/// Takes the API that `WGPU_BACKEND` or else `api` names, and no other. With neither, it tries the platform's own
/// and then OpenGL.
pub(crate) fn choose(destination: &Destination, api: Option<GpuApi>) -> Result<Choice> {
    let from_env = Backends::from_env().filter(|_| !matches!(destination, Destination::Offscreen(Some(_))));
    let wanted = APIS.into_iter().find(|(known, _)| Some(*known) == api).map(|(_, backend)| backend.into());
    let chosen = match (from_env.or(wanted), destination) {
        (Some(named), _) => attempt(destination, named),
        (None, Destination::Offscreen(Some(_))) => attempt(destination, Backends::all()),
        (None, _) => attempt(destination, Backends::PRIMARY)
            .or_else(|| attempt(destination, Backends::GL).map(|choice| Choice { fallback: true, ..choice })),
    };
    chosen.ok_or_else(|| {
        let named = from_env
            .map(|_| " for the API that WGPU_BACKEND names".to_owned())
            .or(api.map(|api| format!(" for {api}")));
        failed_to_start(&format!("no GPU adapter was found{}. {WHAT_TO_INSTALL}", named.unwrap_or_default()))
    })
}

fn attempt(destination: &Destination, backends: Backends) -> Option<Choice> {
    let make = |descriptor| wgpu::Instance::new(wgpu::InstanceDescriptor { backends, ..descriptor });
    let (instance, surface) = match destination {
        Destination::Offscreen(Some(instance)) => (instance.clone(), None),
        Destination::Shared(_) => return None,
        Destination::Offscreen(None) => (make(wgpu::InstanceDescriptor::new_without_display_handle_from_env()), None),
        Destination::Window(window) => {
            // GL cannot present unless it is given the display here.
            let instance = make(wgpu::InstanceDescriptor::new_with_display_handle_from_env(Box::new(window.clone())));
            let surface = instance.create_surface(window.clone()).ok()?;
            (instance, Some(surface))
        }
    };
    let options = wgpu::RequestAdapterOptions {
        power_preference: wgpu::PowerPreference::from_env().unwrap_or(wgpu::PowerPreference::HighPerformance),
        compatible_surface: surface.as_ref(),
        ..Default::default()
    };
    let adapter = pollster::block_on(instance.request_adapter(&options)).ok()?;
    backends.contains(adapter.get_info().backend.into()).then_some(Choice { adapter, surface, fallback: false })
}
