//! The hooks of the application's components. Each waits until the edit that caused it is complete, so that it finds the world
//! whole.

use std::collections::VecDeque;

use fourfold_core::{Error, ErrorCode, NodeId, Result, catching};

use super::World;
use crate::component::Descriptor;

/// How many hooks one edit may set off, in all, before they are taken to be a loop.
const CASCADE_LIMIT: usize = 1_000_000;

/// What a [`Component`](crate::Component) does when it is attached, replaced or detached. It is given the node and the value.
pub type Hook<T> = fn(&mut World, NodeId, &T) -> Result<()>;

/// The hooks of one type of component.
pub struct HookSet<T> {
    pub(super) attach: Option<Hook<T>>,
    pub(super) replace: Option<Hook<T>>,
    pub(super) detach: Option<Hook<T>>,
    pub(super) open: Option<Hook<T>>,
}

type Call = Box<dyn FnOnce(&mut World) -> Result<()> + Send + Sync>;

/// The hooks that wait to run.
#[derive(Default)]
pub(crate) struct HookQueue {
    waiting: VecDeque<Call>,
    is_running: bool,
    /// While this is set, no hook is queued.
    pub(super) is_muted: bool,
    failure: Option<Error>,
}

impl HookQueue {
    #[inline]
    pub(super) fn queue<T: Descriptor>(&mut self, hook: Option<Hook<T>>, node: NodeId, value: &T) {
        if let Some(hook) = hook.filter(|_| !self.is_muted) {
            let value = value.clone();
            self.waiting.push_back(Box::new(move |world| {
                let outcome = catching(|| hook(world, node, &value));
                // An earlier hook may have despawned the node.
                if outcome.as_ref().is_err_and(|error| error.code() == ErrorCode::StaleHandle) && !world.contains(node)
                {
                    return Ok(());
                }
                outcome.map_err(|error| error.context(format_args!("a hook of the {} of {node}", T::TYPE_NAME)))
            }));
        }
    }

    #[inline]
    pub(super) fn is_due(&self) -> bool {
        !self.waiting.is_empty() && !self.is_running
    }

    /// Drops the hooks that wait, whose nodes belong to a state that has been replaced.
    pub(super) fn clear(&mut self) {
        self.waiting.clear();
    }

    /// Gives the first error of a hook since the last call.
    pub(super) fn take_failure(&mut self) -> Result<()> {
        self.failure.take().map_or(Ok(()), Err)
    }
}

impl World {
    /// Makes several changes as one edit, so that no hook runs until all are made.
    pub(super) fn as_one_edit<R>(&mut self, change: impl FnOnce(&mut Self) -> R) -> R {
        let was_running = std::mem::replace(&mut self.hooks.is_running, true);
        let outcome = change(self);
        self.hooks.is_running = was_running;
        self.sync();
        outcome
    }

    /// The same for changes that are undone if they fail. No hook then runs for them.
    pub(super) fn as_one_attempt<R>(&mut self, change: impl FnOnce(&mut Self) -> Result<R>) -> Result<R> {
        self.as_one_edit(|world| {
            let waiting = world.hooks.waiting.len();
            change(world).inspect_err(|_| world.hooks.waiting.truncate(waiting))
        })
    }

    /// Makes a change that puts back a state, which already holds what the hooks did.
    pub(super) fn without_hooks<R>(&mut self, change: impl FnOnce(&mut Self) -> R) -> R {
        let was_muted = std::mem::replace(&mut self.hooks.is_muted, true);
        let outcome = change(self);
        self.hooks.is_muted = was_muted;
        outcome
    }

    #[cold]
    pub(super) fn run_hooks(&mut self) {
        self.hooks.is_running = true;
        let mut allowance = self.hooks.waiting.len() + CASCADE_LIMIT;
        while let Some(call) = self.hooks.waiting.pop_front() {
            allowance -= 1;
            let mut outcome = call(self);
            if self.hooks.waiting.len() > allowance {
                let message = format!("hooks keep setting each other off: there were over {CASCADE_LIMIT}");
                outcome = Err(Error::new(ErrorCode::InvalidApplicationState, message));
            }
            if let Err(error) = outcome {
                self.hooks.failure.get_or_insert(error);
                self.hooks.waiting.clear();
            }
        }
        self.hooks.is_running = false;
    }
}
