//! What the views of one runtime share when they draw on one device: the scene's buffers, its meshes and its textures.

use std::sync::{Arc, Weak};

use parking_lot::Mutex;
use wgpu::util::StagingBelt;

use crate::Destination;
use crate::assets::Assets;
use crate::buffers;
use crate::device::Gpu;
use crate::scene::NodeBuffers;

/// The GPU's copy of the scene.
pub(crate) struct GpuScene {
    pub(crate) belt: StagingBelt,
    pub(crate) nodes: NodeBuffers,
    pub(crate) assets: Assets,
}

/// How a device was come by, which says whether another view may have it too.
enum Origin {
    /// It was chosen for a window's surface.
    Window,
    Offscreen(Option<wgpu::Instance>),
    Host,
}

/// A device, with its copy of the scene. Views take turns, so its lock is never waited for.
pub(crate) struct DeviceScene {
    /// No other device of the runtime has had it.
    pub(crate) id: usize,
    pub(crate) gpu: Gpu,
    pub(crate) scene: Mutex<GpuScene>,
    origin: Origin,
}

/// The devices that one runtime's views have open, and how many they have ever had.
#[derive(Clone, Default)]
pub struct Devices(Arc<Mutex<(Vec<Weak<DeviceScene>>, usize)>>);

impl Devices {
    /// One that works and that draws to such a destination already.
    pub(crate) fn find(&self, destination: &Destination) -> Option<Arc<DeviceScene>> {
        let mut open = self.0.lock().0.iter().filter_map(Weak::upgrade).collect::<Vec<_>>().into_iter();
        open.find(|it| {
            it.gpu.check().is_ok()
                && match (&it.origin, destination) {
                    (Origin::Offscreen(own), Destination::Offscreen(wanted)) => own == wanted,
                    (Origin::Host, Destination::Shared(host)) => it.gpu.is_on(&host.device),
                    _ => false,
                }
        })
    }

    /// `format` is that of the views' pictures.
    pub(crate) fn add(&self, destination: &Destination, gpu: Gpu, format: wgpu::TextureFormat) -> Arc<DeviceScene> {
        let origin = match destination {
            Destination::Window(_) => Origin::Window,
            Destination::Offscreen(instance) => Origin::Offscreen(instance.clone()),
            Destination::Shared(_) => Origin::Host,
        };
        let scene = GpuScene { belt: buffers::belt(&gpu), nodes: NodeBuffers::new(&gpu), assets: Assets::new(format) };
        let (open, count) = &mut *self.0.lock();
        *count += 1;
        let added = Arc::new(DeviceScene { id: *count, gpu, scene: Mutex::new(scene), origin });
        open.retain(|it| it.strong_count() > 0);
        open.push(Arc::downgrade(&added));
        added
    }
}
