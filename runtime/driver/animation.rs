//! The animation actor's station, and the simulation's way to it.

use std::time::Duration;

use crossbeam_channel::{Receiver, Sender};
use fourfold_animation::SampleJob;
use fourfold_profiling::Zone;

use super::crew::Station;
use super::{Mailbox, Shared};
use crate::Result;

pub(super) struct AnimationStation {
    pub(super) jobs: Receiver<SampleJob>,
    pub(super) results: Sender<SampleJob>,
}

impl Station for AnimationStation {
    fn name(&self) -> &'static str {
        "animation"
    }

    fn poll(&mut self, _: &Shared) -> Result<Option<Duration>> {
        if let Ok(mut job) = self.jobs.try_recv() {
            job.run();
            _ = self.results.send(job);
        }
        Ok(None)
    }
}

/// Where a step's sampling is done.
pub(super) enum Sampler {
    InPlace(Option<SampleJob>),
    Remote { jobs: Mailbox<SampleJob>, results: Receiver<SampleJob>, busy: bool },
}

impl Sampler {
    pub(super) fn send(&mut self, mut job: SampleJob) {
        match self {
            Self::InPlace(done) => {
                job.run();
                *done = Some(job);
            }
            Self::Remote { jobs, busy, .. } => {
                jobs.send(job);
                *busy = true;
            }
        }
    }

    /// Waits for the job that was sent, if one was.
    pub(super) fn receive(&mut self, shared: &Shared) -> Result<Option<SampleJob>> {
        match self {
            Self::InPlace(done) => Ok(done.take()),
            Self::Remote { busy: false, .. } => Ok(None),
            Self::Remote { results, busy, .. } => {
                let _zone = Zone::new("wait_animation");
                *busy = false;
                results.recv().map(Some).map_err(|_| shared.cause_of_stop())
            }
        }
    }
}
