//! Choosing an adapter.

use std::sync::{Arc, OnceLock};

use fourfold_core::{Error, Result};
use fourfold_render::{GpuApi, GpuSettings, PowerPreference, Window};

use wgpu::{Backend, Backends, DeviceType, InstanceDescriptor};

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

/// Where frames go.
#[derive(Debug)]
pub enum Destination {
    /// To a texture, on an adapter of this instance or of one of our own.
    Offscreen(Option<wgpu::Instance>),
    Window(Arc<dyn Window>),
    /// To a texture on the host's device.
    Shared(HostDevice),
}

/// An adapter that can draw to the destination.
pub(crate) struct Candidate {
    pub(crate) adapter: wgpu::Adapter,
    pub(crate) surface: Option<Arc<wgpu::Surface<'static>>>,
    pub(crate) fallback: bool,
}

/// Why a candidate was passed over.
pub(crate) enum Rejection {
    Unusable(Error),
    /// It works, but not with the settings. Drawing on the CPU would be a poor way to honour them.
    Unsuited(Error),
}

pub(crate) fn api_of(backend: Backend) -> Option<GpuApi> {
    APIS.into_iter().find(|(_, known)| *known == backend).map(|(api, _)| api)
}

/// Lower is better.
fn rank(kind: DeviceType, preference: PowerPreference) -> u8 {
    match (kind, preference) {
        (DeviceType::IntegratedGpu, PowerPreference::LowPower) => 0,
        (DeviceType::DiscreteGpu, _) => 1,
        (DeviceType::IntegratedGpu, _) => 2,
        (DeviceType::Other, _) => 3,
        (DeviceType::VirtualGpu, _) => 4,
        (DeviceType::Cpu, _) => 5,
    }
}

fn is_software(adapter: &wgpu::Adapter) -> bool {
    adapter.get_info().device_type == DeviceType::Cpu
}

/// The platform's GPUs, then OpenGL's, then what draws on the CPU. OpenGL is slow to start, so it is listed only when it is
/// reached, and ahead of the platform's software only if `gl_has_gpu`.
fn in_order<T>(
    own: Vec<T>,
    is_software: impl Fn(&T) -> bool,
    gl_has_gpu: impl FnOnce() -> bool,
    gl: impl FnOnce() -> Vec<T>,
) -> impl Iterator<Item = T> {
    let (mut software, gpus): (Vec<_>, Vec<_>) = own.into_iter().partition(is_software);
    let rest = std::iter::once_with(move || {
        let later = if !software.is_empty() && gl_has_gpu() { std::mem::take(&mut software) } else { Vec::new() };
        software.into_iter().chain(std::iter::once_with(gl).flatten()).chain(later)
    });
    gpus.into_iter().chain(rest.flatten())
}

fn instance(backends: Backends, mut descriptor: InstanceDescriptor, transparent: bool) -> wgpu::Instance {
    if transparent {
        // A swapchain that is made straight on a window is opaque.
        descriptor.backend_options.dx12.presentation_system = wgpu::Dx12SwapchainKind::DxgiFromVisual;
    }
    wgpu::Instance::new(InstanceDescriptor { backends, ..descriptor })
}

/// It is asked without the host's display, which OpenGL would close when it was done.
fn gl_has_gpu() -> bool {
    static ANSWER: OnceLock<bool> = OnceLock::new();
    *ANSWER.get_or_init(|| {
        let instance = instance(Backends::GL, InstanceDescriptor::new_without_display_handle_from_env(), false);
        !pollster::block_on(instance.enumerate_adapters(Backends::GL)).iter().all(is_software)
    })
}

/// Those of some back ends, best first.
fn candidates(destination: &Destination, backends: Backends, settings: &GpuSettings) -> Vec<Candidate> {
    let instance = match destination {
        _ if backends.is_empty() => return Vec::new(),
        Destination::Offscreen(Some(instance)) => instance.clone(),
        // GL cannot present unless it is given the display here.
        Destination::Window(window) if backends == Backends::GL => {
            instance(backends, InstanceDescriptor::new_with_display_handle_from_env(Box::new(window.clone())), false)
        }
        _ => instance(backends, InstanceDescriptor::new_without_display_handle_from_env(), settings.transparent),
    };
    let window = if let Destination::Window(window) = destination { Some(window.clone()) } else { None };
    let Ok(surface) = window.map(|window| instance.create_surface(window).map(Arc::new)).transpose() else {
        return Vec::new();
    };
    let preference = match wgpu::PowerPreference::from_env() {
        Some(wgpu::PowerPreference::LowPower) => PowerPreference::LowPower,
        Some(_) => PowerPreference::HighPerformance,
        None => settings.power_preference.unwrap_or_default(),
    };
    let mut adapters = pollster::block_on(instance.enumerate_adapters(backends));
    adapters.retain(|adapter| surface.as_ref().is_none_or(|surface| adapter.is_surface_supported(surface)));
    adapters.sort_by_key(|adapter| rank(adapter.get_info().device_type, preference));
    adapters.into_iter().map(|adapter| Candidate { adapter, surface: surface.clone(), fallback: false }).collect()
}

/// Tries each adapter in turn until one opens. They are those of the API that `WGPU_BACKEND` or else the settings name, or
/// with neither, of all. It gives the faults of those that it passed over too.
pub(crate) fn open_first<T>(
    destination: &Destination,
    settings: &GpuSettings,
    mut open: impl FnMut(Candidate) -> Result<T, Rejection>,
) -> Result<(T, Vec<Error>)> {
    let is_hosts = matches!(destination, Destination::Offscreen(Some(_)));
    let from_env = Backends::from_env().filter(|_| !is_hosts);
    let wanted = APIS.into_iter().find(|(known, _)| Some(*known) == settings.api).map(|(_, backend)| backend.into());
    let allowed = from_env.or(wanted).unwrap_or(Backends::all());
    let fallback = from_env.or(wanted).is_none() && !is_hosts;
    let gl =
        || candidates(destination, allowed & Backends::GL, settings).into_iter().map(|it| Candidate { fallback, ..it });
    let all = in_order(
        candidates(destination, allowed - Backends::GL, settings),
        |candidate| is_software(&candidate.adapter),
        || match is_hosts {
            true => gl().any(|candidate| !is_software(&candidate.adapter)),
            false => allowed.contains(Backends::GL) && gl_has_gpu(),
        },
        || gl().collect(),
    );
    let (mut failures, mut has_gpu) = (Vec::new(), false);
    for candidate in all {
        let (info, is_software) = (candidate.adapter.get_info(), is_software(&candidate.adapter));
        if is_software && has_gpu {
            continue;
        }
        let error = match open(candidate) {
            Ok(opened) => return Ok((opened, failures)),
            Err(Rejection::Unusable(error)) => error,
            Err(Rejection::Unsuited(error)) => {
                has_gpu |= !is_software;
                error
            }
        };
        failures.push(error.context(format_args!("{} on {}", info.name, info.backend)));
    }
    let Some(first) = failures.first() else {
        let named = from_env.map(|_| " for the API that WGPU_BACKEND names".to_owned());
        let named = named.or(settings.api.map(|api| format!(" for {api}"))).unwrap_or_default();
        return Err(failed_to_start(&format!("no GPU adapter was found{named}. {WHAT_TO_INSTALL}")));
    };
    let causes: Vec<_> = failures.iter().map(|error| format!("{error:#}")).collect();
    Err(Error::new(first.code(), format!("no GPU adapter could be used. {}", causes.join(". "))))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn order(own: &[&'static str], gl: &'static str) -> Vec<&'static str> {
        let is_software = |name: &&str| name.ends_with("cpu");
        in_order(own.to_vec(), is_software, || !is_software(&gl), || vec![gl]).collect()
    }

    #[test]
    fn a_gpu_on_opengl_comes_before_software_and_after_the_platforms_own_gpus() {
        assert_eq!(order(&["dx12 gpu", "vulkan cpu"], "gl gpu"), ["dx12 gpu", "gl gpu", "vulkan cpu"]);
        assert_eq!(order(&["dx12 gpu", "vulkan cpu"], "gl cpu"), ["dx12 gpu", "vulkan cpu", "gl cpu"]);
        assert_eq!(order(&[], "gl cpu"), ["gl cpu"]);
    }

    #[test]
    fn opengl_is_not_started_if_the_first_gpu_opens() {
        let mut all = in_order(vec![0, 1], |&number| number == 1, || unreachable!(), || unreachable!());
        assert_eq!(all.next(), Some(0));
    }

    #[test]
    #[cfg(target_os = "linux")]
    fn opengl_is_not_started_beside_a_hosts_instance_that_leaves_it_out() {
        let mut descriptor = InstanceDescriptor::new_without_display_handle();
        (descriptor.backends, descriptor.backend_options.noop.enable) = (Backends::NOOP, true);
        let destination = Destination::Offscreen(Some(wgpu::Instance::new(descriptor)));
        let (candidate, _) = open_first(&destination, &GpuSettings::default(), Ok).unwrap();
        assert!(is_software(&candidate.adapter));
        assert!(!std::fs::read_to_string("/proc/self/maps").unwrap().contains("libEGL"));
    }

    #[test]
    fn the_power_preference_chooses_between_two_gpus() {
        let kinds = [DeviceType::Cpu, DeviceType::DiscreteGpu, DeviceType::IntegratedGpu];
        let best = |preference| kinds.into_iter().min_by_key(|&kind| rank(kind, preference));
        assert_eq!(best(PowerPreference::HighPerformance), Some(DeviceType::DiscreteGpu));
        assert_eq!(best(PowerPreference::LowPower), Some(DeviceType::IntegratedGpu));
    }
}
