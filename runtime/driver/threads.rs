//! Starts named threads, and joins them with a deadline.

use std::io;
use std::thread::{self, JoinHandle};
use std::time::Instant;

use crossbeam_channel::{Receiver, RecvTimeoutError, bounded};
use fourfold_profiling::Zone;

use super::blocking;
use crate::{Error, ErrorCode, Result};

/// What a process's first thread has on Linux, so that a system has the same room in every mode.
const STACK_BYTES: usize = 8 << 20;

#[derive(Default)]
pub(super) struct Threads {
    /// Each channel disconnects when its thread ends.
    running: Vec<(JoinHandle<()>, Receiver<()>)>,
}

fn cannot_start(error: impl std::error::Error + Send + Sync + 'static) -> Error {
    Error::new(ErrorCode::Io, "a thread could not be started").caused_by(error)
}

impl Threads {
    fn try_spawn(&mut self, name: String, work: impl FnOnce() + Send + 'static) -> io::Result<()> {
        self.running.retain(|(thread, _)| !thread.is_finished());
        let (alive, ended) = bounded(0);
        let thread = thread::Builder::new().name(name.clone()).stack_size(STACK_BYTES).spawn(move || {
            let _alive = alive;
            fourfold_profiling::name_thread(&name);
            work();
        })?;
        self.running.push((thread, ended));
        Ok(())
    }

    pub(super) fn spawn(&mut self, name: &str, work: impl FnOnce() + Send + 'static) -> Result<()> {
        self.try_spawn(name.to_owned(), work).map_err(cannot_start)
    }

    /// Its threads are numbered after `name`.
    pub(super) fn pool(&mut self, name: &str, size: usize) -> Result<rayon::ThreadPool> {
        let spawn = |worker: rayon::ThreadBuilder| self.try_spawn(format!("{name}{}", worker.index()), || worker.run());
        rayon::ThreadPoolBuilder::new().num_threads(size).spawn_handler(spawn).build().map_err(cannot_start)
    }

    /// A thread that has not ended by the deadline is left behind.
    pub(super) fn join(&mut self, deadline: Instant) -> Result<()> {
        let _zone = Zone::new("wait_threads");
        let mut stuck = Vec::new();
        for (thread, ended) in self.running.drain(..) {
            let has_ended = |until: Option<Instant>| {
                (ended.recv_deadline(until.unwrap_or(deadline)) != Err(RecvTimeoutError::Timeout)).then_some(())
            };
            if blocking::wait(Some(deadline), has_ended).is_none() {
                stuck.extend(thread.thread().name().map(str::to_owned));
            } else {
                _ = thread.join();
            }
        }
        if stuck.is_empty() {
            return Ok(());
        }
        Err(Error::new(ErrorCode::InvalidApplicationState, format!("{} did not stop in time", stuck.join(", "))))
    }
}
