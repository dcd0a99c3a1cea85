//! The list of what a picture draws. It is written over the last one, so that what has stayed the same costs no upload, and a run
//! that has stayed the same is not even written.

use std::ops::Range;

use bytemuck::{Pod, Zeroable};

/// Writing fewer instances than this is as quick as looking their run up.
const SHORTEST_RUN: u32 = 4;

/// One piece of a mesh or one primitive, at one node.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Pod, Zeroable)]
#[repr(C)]
pub struct DrawInstance {
    pub slot: u32,
    /// The number of a primitive, or that of an appearance under a byte that says how far it has dissolved.
    pub item: u32,
}

/// What a run of instances is made from.
#[derive(Clone, PartialEq)]
pub(super) enum RunSource {
    /// One piece of each of some nodes of a cluster.
    Pieces { cluster: u32, bits: u64, piece: u16 },
    /// The primitives of the nodes at some places in the order of 2D content.
    Places(Range<u32>),
}

#[derive(Default)]
pub(crate) struct InstanceList {
    items: Vec<DrawInstance>,
    /// How many of them are this picture's so far.
    len: u32,
    runs: Vec<(RunSource, Range<u32>)>,
    next_run: usize,
    changed: Option<Range<u32>>,
}

impl InstanceList {
    pub(crate) fn as_slice(&self) -> &[DrawInstance] {
        &self.items
    }

    #[inline]
    pub(super) fn len(&self) -> u32 {
        self.len
    }

    /// For when equal sources may no longer give equal runs.
    pub(crate) fn forget_runs(&mut self) {
        self.runs.clear();
    }

    pub(super) fn begin(&mut self) {
        (self.len, self.next_run) = (0, 0);
    }

    /// Returns a run that covers those that have changed.
    pub(super) fn finish(&mut self) -> Option<Range<u32>> {
        self.items.truncate(self.len as usize);
        self.runs.truncate(self.next_run);
        self.changed.take()
    }

    #[inline]
    pub(super) fn extend(&mut self, instances: impl IntoIterator<Item = DrawInstance>) {
        let (start, mut end, mut has_changed) = (self.len, self.len, false);
        instances.into_iter().for_each(|instance| {
            match self.items.get_mut(end as usize) {
                Some(old) => has_changed |= std::mem::replace(old, instance) != instance,
                None => {
                    self.items.push(instance);
                    has_changed = true;
                }
            }
            end += 1;
        });
        self.len = end;
        if has_changed {
            self.changed.get_or_insert(start..end).end = end;
        }
    }

    #[inline]
    pub(super) fn extend_by_run(&mut self, source: RunSource, instances: impl Iterator<Item = DrawInstance>) {
        let (start, nodes) = (
            self.len,
            match &source {
                RunSource::Pieces { bits, .. } => bits.count_ones(),
                RunSource::Places(places) => places.end - places.start,
            },
        );
        if nodes < SHORTEST_RUN {
            return self.extend(instances);
        }
        match self.runs.get(self.next_run) {
            Some((known, run)) if *known == source && run.start == start => self.len = run.end,
            _ => {
                self.extend(instances);
                match self.runs.get_mut(self.next_run) {
                    Some(old) => *old = (source, start..self.len),
                    None => self.runs.push((source, start..self.len)),
                }
            }
        }
        self.next_run += 1;
    }
}
