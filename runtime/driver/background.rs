//! Threads that build pipelines. They start when there is work, and end when there is none.

use std::collections::VecDeque;
use std::sync::Arc;

use fourfold_render::{HostTask, Urgency};
use parking_lot::Mutex;

use super::Shared;

#[derive(Default)]
struct Queue {
    urgent: VecDeque<HostTask>,
    eventual: VecDeque<HostTask>,
    threads: usize,
}

#[derive(Clone)]
pub(super) struct Background {
    queue: Arc<Mutex<Queue>>,
    thread_limit: usize,
    shared: Arc<Shared>,
}

impl Background {
    pub(super) fn new(shared: Arc<Shared>) -> Self {
        let cores = std::thread::available_parallelism().map_or(1, usize::from);
        Self { queue: Arc::default(), thread_limit: (cores / 2).clamp(1, 4), shared }
    }

    pub(super) fn post(&self, urgency: Urgency, task: HostTask) {
        let mut queue = self.queue.lock();
        if urgency == Urgency::Now {
            queue.urgent.push_back(task)
        } else {
            queue.eventual.push_back(task)
        }
        if queue.threads < self.thread_limit {
            queue.threads += 1;
            drop(queue);
            let worker = self.clone();
            if self.shared.spawn("fourfold-build", move || worker.work()).is_err() {
                self.work();
            }
        }
    }

    fn work(&self) {
        while let Some(task) = self.next() {
            task();
        }
    }

    /// A thread that is given none has ended.
    fn next(&self) -> Option<HostTask> {
        let mut queue = self.queue.lock();
        let next =
            queue.urgent.pop_front().or_else(|| queue.eventual.pop_front()).filter(|_| !self.shared.is_stopped());
        queue.threads -= usize::from(next.is_none());
        next
    }
}
