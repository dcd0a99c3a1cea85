//! A target that runs the whole renderer and draws nothing, for the tests and the benchmarks.

use fourfold::Target;
use fourfold::wgpu_30::{self, wgpu};

pub(crate) fn no_op_target() -> Target {
    let mut descriptor = wgpu::InstanceDescriptor::new_without_display_handle();
    descriptor.backends = wgpu::Backends::NOOP;
    descriptor.backend_options.noop.enable = true;
    wgpu_30::offscreen(wgpu::Instance::new(descriptor))
}
