//! The application's own compute shaders, with buffers that it can write and read back.

use std::fmt;
use std::marker::PhantomData;
use std::sync::Arc;

use bytemuck::Pod;
use fourfold_core::{Error, ErrorCode, Result, catching, require};
use fourfold_render::{Capabilities, GpuApi, GpuSettings};
use wgpu::naga::{AddressSpace, ShaderStage, StorageAccess};
use wgpu::{BufferBindingType, BufferUsages, ShaderStages};

use crate::Destination;
use crate::adapter::{self, Candidate, Rejection};
use crate::device::Gpu;
use crate::{layouts, own_code};

/// A GPU device for the application's compute shaders. Clones share it, and any thread may use it.
///
/// It is apart from every view's, so long work holds up no frame and it needs no window. Results may differ between GPUs,
/// so in a run that must replay, send them to the world as a command.
#[derive(Clone)]
pub struct Compute(Arc<Gpu>);

/// An array on a [`Compute`] device, which a shader binds as a storage or a uniform buffer. Clones share it.
///
/// Its bytes are the values' own, so `T` must be laid out as WGSL expects: a `vec3f` in an array takes 16 bytes.
#[derive(Clone)]
pub struct ComputeBuffer<T>(ComputeBinding, PhantomData<fn() -> T>);

/// A buffer of any type, from [`ComputeBuffer::binding`].
#[derive(Clone, Debug)]
pub struct ComputeBinding {
    device: Compute,
    buffer: wgpu::Buffer,
}

/// A compiled compute shader. Clones share it.
#[derive(Clone, Debug)]
pub struct ComputePass {
    device: Compute,
    name: &'static str,
    bindings: usize,
    pipeline: wgpu::ComputePipeline,
}

impl Compute {
    /// Opens the platform's preferred adapter, or that of the API which `WGPU_BACKEND` names.
    ///
    /// # Errors
    ///
    /// There is no adapter, or it lacks compute shaders.
    pub fn new() -> Result<Self> {
        Self::open(None)
    }

    /// The same, with one API and no other.
    pub fn with_api(api: GpuApi) -> Result<Self> {
        Self::open(Some(api))
    }

    fn open(api: Option<GpuApi>) -> Result<Self> {
        let open = |found: Candidate| Gpu::open(found.adapter, found.fallback).map_err(Rejection::Unusable);
        let (gpu, _) =
            adapter::open_first(&Destination::Offscreen(None), &GpuSettings { api, ..Default::default() }, open)?;
        if !gpu.computes() {
            let message = format!("{} lacks compute shaders", gpu.capabilities().adapter);
            return Err(Error::new(ErrorCode::UnsupportedGpuFeature, message));
        }
        Ok(Self(Arc::new(gpu)))
    }

    /// What it runs on.
    pub fn capabilities(&self) -> Capabilities {
        self.0.capabilities()
    }

    /// A call that wgpu refuses gives an error, and leaves the device as it was.
    fn attempt<T>(&self, what: impl fmt::Display, work: impl FnOnce(&Gpu) -> Result<T>) -> Result<T> {
        self.0.check()?;
        let scopes = [wgpu::ErrorFilter::OutOfMemory, wgpu::ErrorFilter::Validation]
            .map(|it| self.0.device.push_error_scope(it));
        let outcome = catching(|| work(&self.0));
        let refusal = scopes.into_iter().rev().filter_map(|scope| pollster::block_on(scope.pop())).last();
        self.0.check()?;
        refusal.map_or(outcome, |error| {
            Err(Error::new(ErrorCode::InvalidValue, format!("cannot {what}: {}", error.to_string().trim_end())))
        })
    }

    /// A buffer that starts with these values.
    ///
    /// # Errors
    ///
    /// They do not come to a positive multiple of four bytes, or are more than the GPU takes.
    pub fn buffer<T: Pod>(&self, values: &[T]) -> Result<ComputeBuffer<T>> {
        let bytes: &[u8] = bytemuck::cast_slice(values);
        require!(
            !bytes.is_empty() && bytes.len().is_multiple_of(4),
            "a buffer of {} bytes is not a positive multiple of 4",
            bytes.len()
        );
        let usage = BufferUsages::STORAGE | BufferUsages::UNIFORM | BufferUsages::COPY_SRC | BufferUsages::COPY_DST;
        let buffer = self.attempt("make the buffer", |gpu| gpu.filled("a compute buffer", bytes, usage))?;
        Ok(ComputeBuffer(ComputeBinding { device: self.clone(), buffer }, PhantomData))
    }

    /// Compiles WGSL that has one compute entry point, and buffers in group 0 that are numbered from 0.
    ///
    /// # Errors
    ///
    /// The source is not such WGSL, or asks for more than the GPU has. The error shows the line.
    pub fn pass(&self, name: &'static str, wgsl: &str) -> Result<ComputePass> {
        let wgsl = wgsl.strip_prefix('\u{feff}').unwrap_or(wgsl);
        let (module, _) = own_code::parse(wgsl, name)?;
        let count = module.entry_points.iter().filter(|entry| entry.stage == ShaderStage::Compute).count();
        require!(count == 1, "the WGSL of `{name}` has {count} compute entry points, and needs one");
        let mut bound: Vec<_> =
            module.global_variables.iter().filter_map(|(_, it)| Some((it.binding?, it.space))).collect();
        bound.sort_by_key(|(place, _)| (place.group, place.binding));
        let mut entries = Vec::new();
        for (number, (place, space)) in (0..).zip(bound) {
            let kind = match space {
                AddressSpace::Storage { access } => {
                    BufferBindingType::Storage { read_only: !access.contains(StorageAccess::STORE) }
                }
                _ => BufferBindingType::Uniform,
            };
            require!(
                (place.group, place.binding) == (0, number) && space != AddressSpace::Handle,
                "binding {} of group {} in `{name}` should be a buffer at binding {number} of group 0",
                place.binding,
                place.group
            );
            entries.push((ShaderStages::COMPUTE, layouts::buffer(kind, false)));
        }
        let build = |gpu: &Gpu| Ok(gpu.compute_pipeline(name, (wgsl, None), Some(&layouts::layout(gpu, &entries))));
        let pipeline = self.attempt(format_args!("compile `{name}`"), build)?;
        Ok(ComputePass { device: self.clone(), name, bindings: entries.len(), pipeline })
    }
}

impl ComputePass {
    /// Queues a run over a grid of workgroups, with a buffer for each binding in order. It does not wait. Runs and writes
    /// take effect in the order in which they are made.
    ///
    /// # Errors
    ///
    /// The buffers do not suit the shader, or a side of the grid is over 65,535.
    pub fn dispatch(&self, workgroups: [u32; 3], bindings: &[&ComputeBinding]) -> Result<()> {
        let [x, y, z] = workgroups;
        let Self { device, name, pipeline, .. } = self;
        require!(
            bindings.len() == self.bindings,
            "`{name}` has {} bindings, and was given {}",
            self.bindings,
            bindings.len()
        );
        require!(
            bindings.iter().all(|it| Arc::ptr_eq(&it.device.0, &device.0)),
            "a buffer for `{name}` is another device's"
        );
        device.attempt(format_args!("run `{name}`"), |gpu| {
            let group = gpu.bind_group(
                &pipeline.get_bind_group_layout(0),
                bindings.iter().map(|it| it.buffer.as_entire_binding()),
            );
            let mut encoder = gpu.device.create_command_encoder(&Default::default());
            let mut pass = encoder.begin_compute_pass(&Default::default());
            pass.set_pipeline(pipeline);
            pass.set_bind_group(0, &group, &[]);
            pass.dispatch_workgroups(x, y, z);
            drop(pass);
            gpu.queue.submit([encoder.finish()]);
            Ok(())
        })
    }
}

impl<T: Pod> ComputeBuffer<T> {
    /// It, for [`ComputePass::dispatch`].
    pub fn binding(&self) -> &ComputeBinding {
        &self.0
    }

    /// Replaces the values from an index on.
    ///
    /// # Errors
    ///
    /// They would pass its end, or do not start and end on multiples of four bytes.
    pub fn write(&self, first: usize, values: &[T]) -> Result<()> {
        let (ComputeBinding { device, buffer }, count) = (&self.0, self.0.buffer.size() as usize / size_of::<T>());
        require!(
            first <= count && values.len() <= count - first,
            "{} values from index {first} pass the buffer's {count}",
            values.len()
        );
        device.attempt("write the buffer", |gpu| {
            gpu.queue.write_buffer(buffer, (first * size_of::<T>()) as u64, bytemuck::cast_slice(values));
            Ok(())
        })
    }

    /// Waits for all that has been queued, and returns its values.
    pub fn read(&self) -> Result<Vec<T>> {
        let ComputeBinding { device, buffer } = &self.0;
        device.attempt("read the buffer", |gpu| {
            let mut encoder = gpu.device.create_command_encoder(&Default::default());
            let readable = gpu.buffer("readback", buffer.size(), BufferUsages::COPY_DST | BufferUsages::MAP_READ);
            encoder.copy_buffer_to_buffer(buffer, 0, &readable, 0, None);
            gpu.read_back(encoder, &readable, bytemuck::pod_collect_to_vec)
        })
    }
}

impl fmt::Debug for Compute {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Compute").field(&self.capabilities().adapter).finish()
    }
}

impl<T> fmt::Debug for ComputeBuffer<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "ComputeBuffer({} bytes)", self.0.buffer.size())
    }
}
