//! Sharing work among threads that the runtime owns.

use std::sync::Arc;

use parking_lot::Mutex;

/// Calls a job on at least one thread and at most so many, and returns when every call has.
type Run = dyn Fn(usize, &(dyn Fn() + Sync)) + Send + Sync;

/// A way to have several threads work on one job. With the default, the caller works alone.
#[derive(Clone, Default)]
pub struct Workers(Option<Arc<Run>>);

impl Workers {
    /// Work on fewer nodes than this is done before another thread would have woken to help.
    pub const LEAST_NODES: usize = 16_384;

    pub fn new(run: impl Fn(usize, &(dyn Fn() + Sync)) + Send + Sync + 'static) -> Self {
        Self(Some(Arc::new(run)))
    }

    /// Does each task once. A thread takes the next as it finishes one, so no result may depend on their order.
    pub fn for_each<T>(&self, tasks: impl Iterator<Item = T> + Send, work: impl Fn(T) + Sync) {
        let (count, tasks) = (tasks.size_hint().0, Mutex::new(tasks));
        let job = || std::iter::from_fn(|| tasks.lock().next()).for_each(&work);
        match &self.0 {
            Some(run) if count > 1 => run(count, &job),
            _ => job(),
        }
    }
}
