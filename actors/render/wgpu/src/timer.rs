//! Times a frame's passes on the GPU, one frame at a time, and never waits for the answer.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use fourfold_profiling::GpuTrack;
use fourfold_render::PassTime;
use wgpu::BufferUsages;

use crate::device::Gpu;

/// A frame's later passes are not timed.
const PASS_LIMIT: usize = 256;
const PASS_BYTES: u64 = 2 * wgpu::QUERY_SIZE as u64;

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
    /// Of the passes that are being timed.
    names: Vec<&'static str>,
    track: GpuTrack,
    pub(crate) latest: Option<Duration>,
    /// Passes with one name are summed.
    pub(crate) passes: Vec<PassTime>,
}

/// A pass's start and end in nanoseconds. Metal leaves a zero or all ones where it took no sample, as in a pass with no
/// fragments.
fn span(ticks @ [start, end]: [u64; 2], nanoseconds_per_tick: f64) -> Option<[u64; 2]> {
    (0 < start && start <= end && end < u64::MAX)
        .then(|| ticks.map(|ticks| (ticks as f64 * nanoseconds_per_tick) as u64))
}

impl Timer {
    pub(crate) fn new(gpu: &Gpu) -> Option<Self> {
        let (label, bytes) = ("pass times", PASS_LIMIT as u64 * PASS_BYTES);
        let descriptor = wgpu::QuerySetDescriptor {
            label: Some(label),
            ty: wgpu::QueryType::Timestamp,
            count: 2 * PASS_LIMIT as u32,
        };
        gpu.device.features().contains(wgpu::Features::TIMESTAMP_QUERY).then(|| Self {
            queries: gpu.device.create_query_set(&descriptor),
            resolved: gpu.buffer(label, bytes, BufferUsages::QUERY_RESOLVE | BufferUsages::COPY_SRC),
            readable: gpu.buffer(label, bytes, BufferUsages::MAP_READ | BufferUsages::COPY_DST),
            mapped: Arc::default(),
            phase: Phase::Free,
            nanoseconds_per_tick: gpu.queue.get_timestamp_period().into(),
            names: Vec::new(),
            track: Default::default(),
            latest: None,
            passes: Vec::new(),
        })
    }

    fn read(&mut self) {
        let Ok(bytes) = self.readable.get_mapped_range(..) else { return };
        let (mut first, mut last) = (u64::MAX, 0);
        self.passes.clear();
        for (&name, pair) in self.names.iter().zip(bytes.chunks(PASS_BYTES as usize)) {
            let Some([start, end]) = span(bytemuck::pod_read_unaligned(pair), self.nanoseconds_per_tick) else {
                continue;
            };
            let time = Duration::from_nanos(end - start);
            (first, last) = (first.min(start), last.max(end));
            self.track.pass(name, [start, end]);
            match self.passes.iter_mut().find(|known| known.name == name) {
                Some(known) => known.time += time,
                None => self.passes.push(PassTime::new(name, time)),
            }
        }
        self.latest = last.checked_sub(first).map(Duration::from_nanos);
    }

    /// Starts on a frame, if the last answer has come.
    pub(crate) fn begin(&mut self) {
        if self.mapped.swap(false, Ordering::Acquire) {
            self.read();
            self.readable.unmap();
            self.phase = Phase::Free;
        }
        if self.phase != Phase::Waiting {
            self.phase = Phase::Recording;
            self.names.clear();
        }
    }

    /// The queries for the beginning and the end of the next pass, if it is timed.
    pub(crate) fn pass(&mut self, name: &'static str) -> Option<(&wgpu::QuerySet, [Option<u32>; 2])> {
        let first = 2 * self.names.len() as u32;
        (self.phase == Phase::Recording && self.names.len() < PASS_LIMIT).then(|| {
            self.names.push(name);
            (&self.queries, [first, first + 1].map(Some))
        })
    }

    pub(crate) fn end(&mut self, encoder: &mut wgpu::CommandEncoder) {
        if self.phase == Phase::Recording {
            self.phase = Phase::Waiting;
            encoder.resolve_query_set(&self.queries, 0..2 * self.names.len() as u32, &self.resolved, 0);
            encoder.copy_buffer_to_buffer(&self.resolved, 0, &self.readable, 0, self.names.len() as u64 * PASS_BYTES);
            let mapped = self.mapped.clone();
            let done = move |result: Result<(), _>| mapped.store(result.is_ok(), Ordering::Release);
            encoder.map_buffer_on_submit(&self.readable, wgpu::MapMode::Read, .., done);
        }
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_pass_with_a_missing_sample_is_not_timed() {
        let spans = [[0, 900], [900, 0], [0, 0], [900, u64::MAX], [900, 950]].map(|ticks| super::span(ticks, 2.0));
        assert_eq!(spans, [None, None, None, None, Some([1800, 1900])]);
    }
}
