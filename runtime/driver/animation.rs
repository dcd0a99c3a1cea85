//! The animation actor's runner, and the simulation's way to it.

use std::collections::VecDeque;
use std::time::Duration;

use crossbeam_channel::{Receiver, Sender};
use fourfold_animation::SampleJob;
use fourfold_core::Workers;
use fourfold_profiling::Zone;

use super::thread_group::Runner;
use super::{Mailbox, Shared};
use crate::Result;

pub(super) struct AnimationRunner {
    pub(super) jobs: Receiver<SampleJob>,
    pub(super) results: Sender<SampleJob>,
    pub(super) workers: Workers,
    /// How many jobs it runs at once, and the room in which it holds them.
    pub(super) width: usize,
    pub(super) taken: Vec<SampleJob>,
}

impl Runner for AnimationRunner {
    fn name(&self) -> &'static str {
        "animation"
    }

    fn poll(&mut self, shared: &Shared) -> Result<Option<Duration>> {
        while !self.jobs.is_empty() {
            self.taken.extend(self.jobs.try_iter().take(self.width));
            let (began, step) = (shared.now(), self.taken[0].step);
            self.workers.for_each(self.taken.iter_mut(), SampleJob::run);
            shared.add_animation_time(step, shared.now() - began);
            self.taken.drain(..).for_each(|job| _ = self.results.send(job));
        }
        Ok(None)
    }
}

/// Where a step's sampling is done.
pub(super) enum Sampler {
    InPlace(VecDeque<SampleJob>),
    Remote { jobs: Mailbox<SampleJob>, results: Receiver<SampleJob> },
}

impl Sampler {
    pub(super) fn send(&mut self, mut job: SampleJob, shared: &Shared) {
        match self {
            Self::InPlace(done) => {
                let began = shared.now();
                job.run();
                shared.add_animation_time(job.step, shared.now() - began);
                done.push_back(job);
            }
            Self::Remote { jobs, .. } => jobs.send(job),
        }
    }

    /// Waits for the oldest job that was sent.
    pub(super) fn receive(&mut self, shared: &Shared) -> Result<SampleJob> {
        let job = match self {
            Self::InPlace(done) => done.pop_front(),
            Self::Remote { results, .. } => {
                let _zone = Zone::new("wait_animation");
                results.recv().ok()
            }
        };
        job.ok_or_else(|| shared.cause_of_stop())
    }
}
