//! Stages that are built in the background and then mounted.

use std::fmt;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, OnceLock};

use fourfold_core::catching;

use crate::{Error, Handle, Result, Scope, Warning, WarningCode, World};

/// How the mounting of a stage ended.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub enum MountOutcome {
    /// It became the world's stage.
    Mounted,
    /// It was cancelled, a newer stage was asked for, or the runtime stopped.
    Cancelled,
    /// Building or installing it failed. This is also given as a warning.
    Failed(Error),
}

/// A stage on its way into the world. Dropping this does not cancel it.
#[derive(Clone)]
pub struct Mount(Arc<Progress>);

struct Progress {
    handle: Handle,
    number: u64,
    cancelled: AtomicBool,
    outcome: OnceLock<MountOutcome>,
}

impl Mount {
    /// Keeps the stage from being mounted, unless it already is.
    pub fn cancel(&self) {
        self.0.cancelled.store(true, Ordering::Release);
    }

    /// Whether the stage is no longer wanted. A long build should check this, and return early.
    pub fn is_cancelled(&self) -> bool {
        let Progress { handle, number, cancelled, .. } = &*self.0;
        cancelled.load(Ordering::Acquire) || !handle.stages.is_newest(*number) || !handle.is_alive()
    }

    /// How it ended, once it has.
    pub fn outcome(&self) -> Option<&MountOutcome> {
        self.0.outcome.get()
    }

    fn complete<I>(&self, build: impl FnOnce(&Self) -> Result<I>) -> MountOutcome
    where
        I: FnOnce(&mut World, &mut Scope) -> Result<()> + Send + 'static,
    {
        let built = catching(|| build(self));
        let this = self.clone();
        // The last look is on the simulation's thread, where a newer stage would also be mounted.
        let mounted = built.and_then(|install| {
            self.0.handle.edit(move |world| (!this.is_cancelled()).then(|| world.mount_queued(install)).transpose())?
        });
        match mounted {
            Ok(Some(())) => MountOutcome::Mounted,
            Err(error) if !self.is_cancelled() => {
                self.0.handle.shared.warn(&Warning::new(
                    WarningCode::StageFailed,
                    None,
                    format!("a stage failed: {error:#}"),
                ));
                MountOutcome::Failed(error)
            }
            _ => MountOutcome::Cancelled,
        }
    }
}

impl fmt::Debug for Mount {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Mount").field("outcome", &self.outcome()).finish_non_exhaustive()
    }
}

impl Handle {
    /// Runs `build` on a thread of its own, and then gives what it returns to [`World::mount`], between two steps.
    ///
    /// The present stage runs on meanwhile, and stays if `build` fails. Asking for a stage cancels all that were
    /// asked for before, so an older one never replaces a newer.
    pub fn mount<I>(&self, build: impl FnOnce(&Mount) -> Result<I> + Send + 'static) -> Result<Mount>
    where
        I: FnOnce(&mut World, &mut Scope) -> Result<()> + Send + 'static,
    {
        let (number, (cancelled, outcome)) = (self.stages.join(), Default::default());
        let mount = Mount(Arc::new(Progress { handle: self.clone(), number, cancelled, outcome }));
        let worker = mount.clone();
        self.shared.spawn("fourfold-stage", move || _ = worker.0.outcome.set(worker.complete(build)))?;
        Ok(mount)
    }
}
