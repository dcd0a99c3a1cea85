//! The way in to a runtime from any thread.

use std::fmt;
use std::sync::Arc;

use fourfold_profiling::Zone;

use crate::driver::{Mailbox, Reply, Request, Shared};
use crate::{Error, ErrorCode, Result, Stats, World};

/// Reads and changes a running world from any thread, in any mode. It does not keep the runtime alive.
///
/// In [`Mode::MainThread`](crate::Mode::MainThread) the answers come from the host's calls to the runtime, so a host
/// must not block on a thread that waits for one.
#[derive(Clone)]
pub struct Handle {
    pub(crate) shared: Arc<Shared>,
    pub(crate) simulation: Mailbox<Request>,
}

impl Handle {
    /// The latest figures. This never waits for a step or a frame.
    pub fn stats(&self) -> Stats {
        self.shared.stats()
    }

    /// Whether the runtime has neither failed nor been stopped for good.
    pub fn is_alive(&self) -> bool {
        self.shared.check().is_ok()
    }

    /// Reads the world between two steps, and waits for the answer. It fails as [`edit`](Self::edit) does.
    pub fn query<R: Send + 'static>(&self, read: impl FnOnce(&World) -> R + Send + 'static) -> Result<R> {
        self.edit(|world| read(world))
    }

    /// Changes the world between two steps, and waits until that is done.
    ///
    /// # Errors
    ///
    /// The runtime has stopped, or this is the thread that runs the simulation, where waiting would never end. A
    /// host in [`Mode::MainThread`](crate::Mode::MainThread) calls [`Runtime::edit`](crate::Runtime::edit).
    pub fn edit<R: Send + 'static>(&self, change: impl FnOnce(&mut World) -> R + Send + 'static) -> Result<R> {
        self.shared.check()?;
        if self.shared.simulates_here() {
            let message = "a handle cannot wait for the simulation on the thread that runs the simulation";
            return Err(Error::new(ErrorCode::InvalidApplicationState, message));
        }
        let _zone = Zone::new("wait_reply");
        let (reply, answer) = Reply::new(None);
        self.simulation.send(Request::answered(change, reply));
        // A request that arrives after the simulation has emptied its queue for the last time gets no answer.
        let answer = if self.is_alive() { answer.recv().ok() } else { answer.try_recv().ok() };
        answer.unwrap_or_else(|| Err(self.shared.cause_of_stop()))
    }
}

impl fmt::Debug for Handle {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Handle").field("alive", &self.is_alive()).finish_non_exhaustive()
    }
}
