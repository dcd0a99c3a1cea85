//! Keeps the values of watches up to date with the world.

use fourfold_core::catching;
use fourfold_profiling::Zone;

use crate::{Result, World};

/// Reads the world for a watch, and returns whether that still exists.
pub(crate) type Watcher = Box<dyn FnMut(&World) -> bool + Send>;

#[derive(Default)]
pub(super) struct Watchers {
    all: Vec<Watcher>,
    /// Whether the world may have changed since they last read it.
    pub(super) are_stale: bool,
    /// Whether one has yet to get its first value.
    pub(super) has_new: bool,
}

impl Watchers {
    pub(super) fn is_empty(&self) -> bool {
        self.all.is_empty()
    }

    pub(super) fn add(&mut self, watcher: Watcher) {
        self.all.push(watcher);
        (self.are_stale, self.has_new) = (true, true);
    }

    pub(super) fn refresh(&mut self, world: &World) -> Result<()> {
        if !std::mem::take(&mut self.are_stale) || self.all.is_empty() {
            return Ok(());
        }
        let _zone = Zone::new("watches");
        self.has_new = false;
        let refreshed = catching(|| {
            self.all.retain_mut(|read| read(world));
            Ok(())
        });
        refreshed.map_err(|error| error.context("a watch"))
    }
}
