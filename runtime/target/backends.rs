//! Choosing what draws a target: a GPU, the CPU, or a back end of the application's.

use std::sync::Arc;

use fourfold_render::{Backend, GpuSettings, Requirement, Window};

use crate::driver::Opener;
use crate::{Error, ErrorCode, Result, Warning, WarningCode};

/// Opens a back end of the application's, for a window or with `None` for an offscreen target. It is called again if that one is lost.
pub(crate) type BackendFactory = Arc<dyn Fn(Option<Arc<dyn Window>>) -> Result<Box<dyn Backend>> + Send + Sync>;

pub(crate) const BUILT_IN: [&str; 3] = ["auto", "gpu", "cpu"];

/// A back end, and the way to another like it.
pub(super) type Chosen = (Box<dyn Backend>, Opener);

/// How to draw, whatever the target.
#[derive(Clone, Default)]
pub(crate) struct Quality {
    #[cfg(feature = "render")]
    pub(crate) devices: fourfold_wgpu::Devices,
    pub(crate) gpu: GpuSettings,
    pub(crate) frame_rate: Option<f64>,
    /// The name of the back end, unless it is chosen automatically.
    pub(crate) backend: Option<String>,
    pub(crate) backends: Vec<(String, BackendFactory)>,
    pub(crate) required: Vec<Requirement>,
    pub(crate) preferred: Vec<Requirement>,
}

fn not_started(message: String) -> Error {
    Error::new(ErrorCode::RendererInitializationFailed, message)
}

#[cfg(not(feature = "render"))]
fn not_built(feature: &str) -> Error {
    not_started(format!("this program was built without fourfold's `{feature}` feature"))
}

impl Quality {
    pub(super) fn backend_name(&self) -> &str {
        self.backend.as_deref().unwrap_or("auto")
    }

    pub(crate) fn check_backend_name(&self) -> Result<()> {
        let known: Vec<_> = BUILT_IN.into_iter().chain(self.backends.iter().map(|(name, _)| name.as_str())).collect();
        match self.backend_name() {
            name if known.contains(&name) => Ok(()),
            name => Err(not_started(format!("there is no back end named {name:?}, only {known:?}"))),
        }
    }

    pub(super) fn choose(&self, window: Option<Arc<dyn Window>>, warn: &dyn Fn(&Warning)) -> Result<Chosen> {
        if let Some((_, factory)) = self.backends.iter().find(|(name, _)| name == self.backend_name()) {
            let factory = factory.clone();
            return Ok((factory(window.clone())?, Arc::new(move || factory(window.clone()))));
        }
        match self.backend_name() {
            "gpu" => self.on_any_gpu(window, warn),
            "auto" if cfg!(feature = "render") => self.on_any_gpu(window.clone(), warn).or_else(|error| {
                let is_api_named = std::env::var_os("WGPU_BACKEND").is_some();
                let fallback = self.on_cpu(window, Some(&error)).ok().filter(|_| !is_api_named);
                fallback.filter(|(backend, _)| backend.capabilities().check(&self.required).is_ok()).ok_or(error)
            }),
            _ => self.on_cpu(window, None),
        }
    }

    #[cfg(feature = "raster")]
    fn on_cpu(&self, window: Option<Arc<dyn Window>>, in_place_of: Option<&Error>) -> Result<Chosen> {
        use fourfold_raster::RasterBackend;
        let (first, settings) = (RasterBackend::new(window.clone(), &self.gpu, in_place_of)?, self.gpu);
        Ok((Box::new(first), Arc::new(move || Ok(Box::new(RasterBackend::new(window.clone(), &settings, None)?)))))
    }

    #[cfg(not(feature = "raster"))]
    fn on_cpu(&self, _: Option<Arc<dyn Window>>, _: Option<&Error>) -> Result<Chosen> {
        Err(not_built("raster"))
    }

    #[cfg(not(feature = "render"))]
    fn on_any_gpu(&self, _: Option<Arc<dyn Window>>, _: &dyn Fn(&Warning)) -> Result<Chosen> {
        Err(not_built("render"))
    }

    #[cfg(feature = "render")]
    fn on_any_gpu(&self, window: Option<Arc<dyn Window>>, warn: &dyn Fn(&Warning)) -> Result<Chosen> {
        use fourfold_wgpu::Destination;
        self.on_gpu(window.map_or(Destination::Offscreen(None), Destination::Window), warn)
    }

    #[cfg(feature = "render")]
    pub(super) fn on_gpu(&self, destination: fourfold_wgpu::Destination, warn: &dyn Fn(&Warning)) -> Result<Chosen> {
        use std::sync::atomic::{AtomicU32, Ordering};

        use fourfold_wgpu::{Destination, WgpuBackend};

        /// A GPU that is being reset is asked for this many times, twice a second, before software takes its place.
        const SOFTWARE_REFUSALS: u32 = 60;

        let first = WgpuBackend::new(&destination, (&self.gpu, &self.required), &self.devices)?;
        let crate::Capabilities { adapter, fallback, software: was_software, .. } = first.capabilities();
        let passed_over = first.passed_over.iter().map(|error| format!("drawing on {adapter} in place of {error:#}"));
        let on_gl =
            fallback.then(|| format!("no GPU works with Vulkan, Metal or DirectX 12, so {adapter} draws with OpenGL"));
        passed_over.chain(on_gl).for_each(|message| warn(&Warning::new(WarningCode::Degraded, None, message)));

        let (quality, refusals) = (self.clone(), AtomicU32::new(0));
        let opener: Opener = Arc::new(move || {
            if let Destination::Shared(_) = destination {
                return Err(Error::new(ErrorCode::DeviceLost, "only the host can replace its device"));
            }
            let backend = WgpuBackend::new(&destination, (&quality.gpu, &quality.required), &quality.devices)?;
            let is_worse = backend.capabilities().software && !was_software;
            if is_worse && refusals.fetch_add(1, Ordering::Relaxed) < SOFTWARE_REFUSALS {
                return Err(Error::new(ErrorCode::DeviceLost, "the GPU is not back yet"));
            }
            refusals.store(0, Ordering::Relaxed);
            Ok(Box::new(backend))
        });
        Ok((Box::new(first), opener))
    }

    /// Refuses a back end that lacks what is required, and warns of one that lacks what is preferred.
    pub(super) fn check(&self, backend: &dyn Backend, warn: &dyn Fn(&Warning)) -> Result<()> {
        let found = backend.capabilities();
        found.check(&self.required)?;
        if let Err(error) = found.check(&self.preferred) {
            warn(&Warning::new(WarningCode::Degraded, None, format!("{error}, which the program would prefer")));
        }
        Ok(())
    }
}
