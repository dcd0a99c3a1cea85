//! The stream of snapshots from the simulation to the renderer, and of their buffers back. There is one while any view is open.

use std::sync::Arc;

use crossbeam_channel::Receiver;
use fourfold_protocol::PoseSnapshot;
use fourfold_render::RenderActor;

use super::{Latest, Mailbox, Waker};

/// Where one side sends snapshots, and where it gets them.
pub(super) struct StreamEnd {
    pub(super) outgoing: Mailbox<PoseSnapshot>,
    pub(super) incoming: Receiver<PoseSnapshot>,
}

/// The simulation's side. Each stream has channels of its own, so that nothing of an old one is left in them.
pub(super) struct Streams {
    pub(super) open: Option<StreamEnd>,
    /// The renderer's end of a new stream, or `None` if the last has ended.
    pub(super) to_renderer: Latest<Option<StreamEnd>>,
    pub(super) buffer_limit: usize,
    pub(super) simulation_waker: Arc<Waker>,
    pub(super) render_waker: Arc<Waker>,
}

impl Streams {
    /// Begins a stream or ends it, unless it is so already.
    pub(super) fn set_open(&mut self, is_open: bool) {
        if is_open == self.open.is_some() {
            return;
        }
        let (own, other) = is_open
            .then(|| {
                let (to_renderer, snapshots) = Mailbox::new(self.buffer_limit, &self.render_waker);
                let (to_simulation, spent) = Mailbox::new(self.buffer_limit, &self.simulation_waker);
                (
                    StreamEnd { outgoing: to_renderer, incoming: spent },
                    StreamEnd { outgoing: to_simulation, incoming: snapshots },
                )
            })
            .unzip();
        self.open = own;
        self.to_renderer.update(|pending| *pending = Some(other));
    }
}

/// The render actor, with its end of the stream.
pub(super) struct Renderer {
    pub(super) actor: RenderActor,
    pub(super) streams: Latest<Option<StreamEnd>>,
    pub(super) stream: Option<StreamEnd>,
}

impl Renderer {
    /// Follows the end of a stream and the beginning of another. No frame may be in hand.
    pub(super) fn follow_streams(&mut self) {
        if let Some(stream) = self.streams.take() {
            self.actor.end_stream();
            self.stream = stream;
        }
        self.collect();
    }

    pub(super) fn collect(&mut self) {
        self.stream
            .iter()
            .flat_map(|stream| stream.incoming.try_iter())
            .for_each(|snapshot| self.actor.receive(snapshot));
    }

    pub(super) fn return_buffers(&mut self) {
        while let Some((buffer, stream)) = self.actor.take_spent().zip(self.stream.as_ref()) {
            stream.outgoing.send(buffer);
        }
    }
}
