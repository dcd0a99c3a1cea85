//! Typed events, and their listeners.

use std::any::{Any, TypeId, type_name};
use std::collections::VecDeque;
use std::panic::Location;
use std::sync::Arc;

use fourfold_messages::{Error, ErrorCode, NodeId, Result, catching};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use crate::World;

/// How many events the handlers of one delivery may set off, in all, before it is taken to be a loop.
const CASCADE_LIMIT: usize = 1_000_000;

/// Something that can be listened for.
///
/// An event on a node goes to that node's listeners, then to the world's, each in the order in which they were
/// added. Adding or removing a listener takes effect from the next event. An event that a handler emits waits until
/// the present one has been delivered. An error or a panic in a handler stops the delivery and ends the
/// run, unless a caller of [`World::emit`] takes it.
pub trait Event: Send + Sync + 'static {
    /// Whether the listeners of the node's ancestors hear it too, nearest first.
    const BUBBLES: bool = false;
}

/// A handle to a listener, for removing it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct ListenerId {
    node: Option<NodeId>,
    serial: u64,
}

type Handler = dyn Fn(&mut World, &dyn Any) -> Result<()> + Send + Sync;

#[derive(Clone)]
struct Listener {
    id: ListenerId,
    kind: TypeId,
    once: bool,
    /// Where it was added, which is all the name that it has.
    origin: &'static Location<'static>,
    handler: Arc<Handler>,
}

struct Posted {
    node: Option<NodeId>,
    bubbles: bool,
    name: &'static str,
    event: Box<dyn Any + Send + Sync>,
}

#[derive(Default)]
pub(crate) struct Events {
    /// By node, with the world's under `None`.
    listeners: FxHashMap<Option<NodeId>, Vec<Listener>>,
    counts: FxHashMap<TypeId, usize>,
    queue: VecDeque<Posted>,
    delivering: bool,
    next_serial: u64,
}

impl Events {
    pub(crate) fn is_heard<E: Event>(&self) -> bool {
        self.counts.get(&TypeId::of::<E>()).is_some_and(|&count| count > 0)
    }

    /// Queues an event for [`World::deliver_events`]. It is not even made if nothing listens for its type.
    pub(crate) fn post<E: Event>(&mut self, node: Option<NodeId>, event: impl FnOnce() -> E) {
        if self.is_heard::<E>() {
            self.queue.push_back(Posted {
                node,
                bubbles: E::BUBBLES,
                name: type_name::<E>(),
                event: Box::new(event()),
            });
        }
    }

    #[track_caller]
    fn listen<E: Event>(
        &mut self,
        node: Option<NodeId>,
        once: bool,
        handler: impl Fn(&mut World, &E) -> Result<()> + Send + Sync + 'static,
    ) -> ListenerId {
        let (id, kind) = (ListenerId { node, serial: self.next_serial }, TypeId::of::<E>());
        self.next_serial += 1;
        *self.counts.entry(kind).or_default() += 1;
        let handler =
            move |world: &mut World, event: &dyn Any| event.downcast_ref().map_or(Ok(()), |e| handler(world, e));
        self.listeners.entry(node).or_default().push(Listener {
            id,
            kind,
            once,
            origin: Location::caller(),
            handler: Arc::new(handler),
        });
        id
    }

    fn unlisten(&mut self, id: ListenerId) -> Option<()> {
        let listeners = self.listeners.get_mut(&id.node)?;
        let removed = listeners.remove(listeners.iter().position(|listener| listener.id == id)?);
        self.counts.get_mut(&removed.kind).map(|count| *count -= 1)
    }

    pub(crate) fn forget(&mut self, node: NodeId) {
        for listener in self.listeners.remove(&Some(node)).unwrap_or_default() {
            self.counts.entry(listener.kind).and_modify(|count| *count -= 1);
        }
    }
}

impl World {
    /// Calls `handler` with each `E` that is emitted on a node.
    #[track_caller]
    pub fn on<E: Event>(
        &mut self,
        node: NodeId,
        handler: impl Fn(&mut World, &E) -> Result<()> + Send + Sync + 'static,
    ) -> Result<ListenerId> {
        self.nodes.slot(node)?;
        Ok(self.events.listen(Some(node), false, handler))
    }

    /// Calls `handler` with the next `E` that is emitted on a node.
    #[track_caller]
    pub fn once<E: Event>(
        &mut self,
        node: NodeId,
        handler: impl Fn(&mut World, &E) -> Result<()> + Send + Sync + 'static,
    ) -> Result<ListenerId> {
        self.nodes.slot(node)?;
        Ok(self.events.listen(Some(node), true, handler))
    }

    /// Calls `handler` with each `E`, whether it is emitted on a node or on the world.
    #[track_caller]
    pub fn on_any<E: Event>(
        &mut self,
        handler: impl Fn(&mut World, &E) -> Result<()> + Send + Sync + 'static,
    ) -> ListenerId {
        self.events.listen(None, false, handler)
    }

    /// Calls `handler` with the next `E`, whether it is emitted on a node or on the world.
    #[track_caller]
    pub fn once_any<E: Event>(
        &mut self,
        handler: impl Fn(&mut World, &E) -> Result<()> + Send + Sync + 'static,
    ) -> ListenerId {
        self.events.listen(None, true, handler)
    }

    /// Removes a listener, and returns whether it was still there.
    pub fn off(&mut self, listener: ListenerId) -> bool {
        self.events.unlisten(listener).is_some()
    }

    /// Emits an event on a node, or with `None` on the world, and returns the first error of a handler.
    pub fn emit<E: Event>(&mut self, node: impl Into<Option<NodeId>>, event: E) -> Result<()> {
        let node = node.into();
        node.map(|node| self.nodes.slot(node)).transpose()?;
        self.events.post(node, || event);
        self.deliver_events()
    }

    /// Delivers what has been posted, unless a delivery is under way, which will.
    pub(crate) fn deliver_events(&mut self) -> Result<()> {
        if self.events.delivering || self.events.queue.is_empty() {
            return Ok(());
        }
        self.events.delivering = true;
        let delivered = self.drain_events();
        self.events.delivering = false;
        self.events.queue.clear();
        delivered
    }

    fn drain_events(&mut self) -> Result<()> {
        let mut allowance = self.events.queue.len() + CASCADE_LIMIT;
        while let Some(posted) = self.events.queue.pop_front() {
            allowance -= 1;
            self.dispatch(&posted)?;
            if self.events.queue.len() > allowance {
                let message =
                    format!("handlers of {} keep emitting events: there were over {CASCADE_LIMIT}", posted.name);
                return Err(Error::new(ErrorCode::InvalidApplicationState, message));
            }
        }
        Ok(())
    }

    fn dispatch(&mut self, posted: &Posted) -> Result<()> {
        let event: &dyn Any = &*posted.event;
        let lineage =
            posted.node.filter(|&node| self.contains(node)).map(|node| self.nodes.hierarchy.lineage(node.slot()));
        let nodes = lineage.into_iter().flatten().take(if posted.bubbles { usize::MAX } else { 1 });
        let audience: SmallVec<[Listener; 4]> = (nodes.map(|slot| Some(self.nodes.id(slot))).chain([None]))
            .filter_map(|node| self.events.listeners.get(&node))
            .flatten()
            .filter(|listener| listener.kind == event.type_id())
            .cloned()
            .collect();
        for listener in audience {
            if listener.once {
                self.events.unlisten(listener.id);
            }
            let handled = catching(|| (listener.handler)(self, event));
            handled.map_err(|error| {
                error.context(format_args!("the handler of {} from {}", posted.name, listener.origin))
            })?;
        }
        Ok(())
    }
}
