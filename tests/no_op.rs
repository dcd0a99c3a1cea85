//! A target that runs the whole renderer and draws nothing, for the tests and the benchmarks.

use fourfold::Target;
use fourfold::wgpu_30::{self, wgpu};

/// Those of one thread have one instance, so that the views of a runtime share a device, as offscreen ones do.
pub(crate) fn no_op_target() -> Target {
    thread_local!(static INSTANCE: wgpu::Instance = no_op_instance());
    wgpu_30::offscreen(INSTANCE.with(Clone::clone))
}

fn no_op_instance() -> wgpu::Instance {
    let mut descriptor = wgpu::InstanceDescriptor::new_without_display_handle();
    descriptor.backends = wgpu::Backends::NOOP;
    descriptor.backend_options.noop.enable = true;
    // Its own limits have an alignment of one byte, at which wgpu's check of an indirect draw panics.
    let (max_buffer_size, max_storage_buffer_binding_size) = (1 << 31, 1 << 31);
    descriptor.backend_options.noop.limits = Some(wgpu::Limits {
        max_buffer_size,
        max_storage_buffer_binding_size,
        max_texture_dimension_2d: 16_384,
        ..Default::default()
    });
    wgpu::Instance::new(descriptor)
}
