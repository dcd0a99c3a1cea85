//! What the host and handles ask of the simulation.

use fourfold_protocol::ResolvedInput;
use fourfold_world::{QueuedCommand, Simulation};

use super::simulation::Feed;
use super::{Reply, Settle, Watcher};
use crate::{Result, ViewId, World};

/// Sends a reply. It waits until the figures are up to date, so that the caller sees its own edit in them.
pub(super) type Answer = Box<dyn FnOnce() + Send>;
type Call = Box<dyn FnOnce(&mut Simulation) -> Result<Option<Answer>> + Send>;

/// What is served between steps.
pub(crate) enum Request {
    Input(ResolvedInput),
    SetRunning(bool),
    QueuedCommand(QueuedCommand),
    Call(Call),
    Watch(Watcher),
    /// Answered when the steps have run.
    Step(u64, Reply<()>),
    /// Lets only so many more steps run, with no pause. It is answered when they have, or when no more can.
    Allow(u64, Reply<()>),
    /// Answered when the world is there.
    Seek(u64, Reply<()>),
    /// Answered with the hash and the checksum of the last state, which a later command cannot then change.
    EndRecording(Reply<(u64, u32)>),
    /// Passed to the renderer once it has been sent every change.
    Settle(ViewId, Settle),
    OpenView(ViewId, Box<Feed>),
    CloseView(ViewId),
}

/// Whether a call may change the state, which a recording must then hold.
#[derive(Clone, Copy)]
pub(crate) enum Intent {
    Edit,
    Control,
}

impl Request {
    pub(crate) fn control(call: impl FnOnce(&mut World) + Send + 'static) -> Self {
        Self::Call(Box::new(|simulation| simulation.control(call).map(|()| None)))
    }

    pub(crate) fn answered<R: Send + 'static>(
        intent: Intent,
        call: impl FnOnce(&mut World) -> R + Send + 'static,
        reply: Reply<R>,
    ) -> Self {
        Self::Call(Box::new(move |simulation| {
            let outcome = match intent {
                Intent::Edit => simulation.edit(call),
                Intent::Control => simulation.control(call),
            };
            match outcome {
                Ok(answer) => Ok(Some(Box::new(|| reply.send(Ok(answer))))),
                Err(error) => {
                    reply.send(Err(error.clone()));
                    Err(error)
                }
            }
        }))
    }
}
