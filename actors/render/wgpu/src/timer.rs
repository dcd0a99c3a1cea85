//! Times a frame on the GPU, one at a time, and never waits for the answer.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use wgpu::BufferUsages;

use crate::device::Gpu;

const BYTES: u64 = 2 * wgpu::QUERY_SIZE as u64;

#[derive(PartialEq)]
enum Phase {
    Free,
    Recording,
    Waiting,
}

pub(crate) struct Timer {
    queries: wgpu::QuerySet,
    resolved: wgpu::Buffer,
    readable: wgpu::Buffer,
    mapped: Arc<AtomicBool>,
    phase: Phase,
    nanoseconds_per_tick: f64,
    latest: Option<Duration>,
}

impl Timer {
    pub(crate) fn new(gpu: &Gpu) -> Option<Self> {
        let descriptor =
            wgpu::QuerySetDescriptor { label: Some("frame time"), ty: wgpu::QueryType::Timestamp, count: 2 };
        gpu.device.features().contains(wgpu::Features::TIMESTAMP_QUERY).then(|| Self {
            queries: gpu.device.create_query_set(&descriptor),
            resolved: gpu.buffer("frame time", BYTES, BufferUsages::QUERY_RESOLVE | BufferUsages::COPY_SRC),
            readable: gpu.buffer("frame time", BYTES, BufferUsages::MAP_READ | BufferUsages::COPY_DST),
            mapped: Arc::default(),
            phase: Phase::Free,
            nanoseconds_per_tick: gpu.queue.get_timestamp_period().into(),
            latest: None,
        })
    }

    /// The two queries for this frame to write, if the last answer has come.
    pub(crate) fn begin(&mut self) -> Option<&wgpu::QuerySet> {
        if self.mapped.swap(false, Ordering::Acquire) {
            if let Ok(bytes) = self.readable.get_mapped_range(..) {
                let [start, end]: [u64; 2] = bytemuck::pod_read_unaligned(&bytes);
                self.latest =
                    Some(Duration::from_nanos((end.saturating_sub(start) as f64 * self.nanoseconds_per_tick) as u64));
            }
            self.readable.unmap();
            self.phase = Phase::Free;
        }
        (self.phase == Phase::Free).then(|| {
            self.phase = Phase::Recording;
            &self.queries
        })
    }

    pub(crate) fn end(&mut self, encoder: &mut wgpu::CommandEncoder) {
        if self.phase == Phase::Recording {
            self.phase = Phase::Waiting;
            encoder.resolve_query_set(&self.queries, 0..2, &self.resolved, 0);
            encoder.copy_buffer_to_buffer(&self.resolved, 0, &self.readable, 0, BYTES);
            let mapped = self.mapped.clone();
            let done = move |result: Result<(), _>| mapped.store(result.is_ok(), Ordering::Release);
            encoder.map_buffer_on_submit(&self.readable, wgpu::MapMode::Read, .., done);
        }
    }

    pub(crate) fn latest(&self) -> Option<Duration> {
        self.latest
    }
}
