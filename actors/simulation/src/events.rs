//! Typed events, and their delivery.

mod listeners;

use std::any::{Any, TypeId, type_name};
use std::collections::VecDeque;
use std::sync::{Arc, Weak};

use fourfold_messages::{Error, ErrorCode, NodeId, Result, catching};
use smallvec::SmallVec;

pub use listeners::ListenerId;
pub(crate) use listeners::{Binder, Listener, Listeners, StoredListeners, bind_handler};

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

/// A listener that is a type with a name, and captures nothing. Unlike a closure, it can be found again for a stored
/// snapshot in which it listens on a node that the loading world does not have.
pub trait Handler: 'static {
    /// The name that snapshots know it by. No two types in a world may share one.
    const NAME: &'static str;
    /// What it listens for.
    type Event: Event;

    /// Takes one event.
    fn handle(world: &mut World, event: &Self::Event) -> Result<()>;
}

#[derive(Clone)]
struct Posted {
    node: Option<NodeId>,
    bubbles: bool,
    name: &'static str,
    event: Arc<dyn Any + Send + Sync>,
}

/// A type's name without the modules that it is in, which users do not know it by.
fn short_name<E>() -> &'static str {
    let name = type_name::<E>();
    &name[name.split('<').next().and_then(|path| path.rfind("::")).map_or(0, |at| at + 2)..]
}

type Watch = dyn Fn(&World, &dyn Any) + Send + Sync;

/// It hears events and can change nothing, so it is no part of the state. It lasts as long as its token.
struct Observer {
    kind: TypeId,
    token: Weak<()>,
    watch: Box<Watch>,
}

#[derive(Default)]
pub(crate) struct Events {
    pub(crate) listeners: Listeners,
    observers: Vec<Observer>,
    queue: VecDeque<Posted>,
    delivering: bool,
    /// Whether the event in hand is to go no further than its present node.
    stopped: bool,
    /// How many times a listener or an observer has had an event.
    pub(crate) calls: u64,
}

/// Events that wait to be delivered.
pub(crate) struct Queue(VecDeque<Posted>);

impl Events {
    pub(crate) fn is_heard<E: Event>(&self) -> bool {
        self.is_kind_heard(TypeId::of::<E>())
    }

    pub(crate) fn is_kind_heard(&self, kind: TypeId) -> bool {
        self.listeners.hear(kind) || self.is_observed(kind)
    }

    fn is_observed(&self, kind: TypeId) -> bool {
        self.observers.iter().any(|each| each.kind == kind && each.token.strong_count() > 0)
    }

    pub(crate) fn has_waiting(&self) -> bool {
        self.queue.iter().any(|posted| self.listeners.hear((*posted.event).type_id()))
    }

    /// Queues an event for [`World::deliver_events`]. It is not even made if nothing listens for its type.
    pub(crate) fn post<E: Event>(&mut self, node: Option<NodeId>, event: impl FnOnce() -> E) {
        if self.is_heard::<E>() {
            self.queue.push_back(Posted {
                node,
                bubbles: E::BUBBLES,
                name: short_name::<E>(),
                event: Arc::new(event()),
            });
        }
    }

    pub(crate) fn take_queue(&mut self) -> Queue {
        Queue(std::mem::take(&mut self.queue))
    }

    pub(crate) fn set_queue(&mut self, queue: Queue) {
        self.queue = queue.0;
    }

    pub(crate) fn assume(&mut self, other: &Self) {
        (self.listeners, self.queue) = (other.listeners.clone(), other.queue.clone());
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
        Ok(self.add_closure(Some(node), Listener::new(false, handler)))
    }

    /// Calls `handler` with each `E` on its way down to a node at or below this one, before any listener from
    /// [`on`](Self::on) has it. The highest node is first. An event that does not bubble has no way down but its own node.
    #[track_caller]
    pub fn on_capture<E: Event>(
        &mut self,
        node: NodeId,
        handler: impl Fn(&mut World, &E) -> Result<()> + Send + Sync + 'static,
    ) -> Result<ListenerId> {
        self.nodes.slot(node)?;
        Ok(self.add_closure(Some(node), Listener::new(false, handler).capturing()))
    }

    /// In a handler, keeps the event from every later node and from the world. The other listeners of this node still
    /// have it.
    pub fn stop_propagation(&mut self) {
        self.events.stopped = true;
    }

    /// Calls `handler` with the next `E` that is emitted on a node.
    #[track_caller]
    pub fn once<E: Event>(
        &mut self,
        node: NodeId,
        handler: impl Fn(&mut World, &E) -> Result<()> + Send + Sync + 'static,
    ) -> Result<ListenerId> {
        self.nodes.slot(node)?;
        Ok(self.add_closure(Some(node), Listener::new(true, handler)))
    }

    /// Calls `handler` with each `E`, whether it is emitted on a node or on the world.
    #[track_caller]
    pub fn on_any<E: Event>(
        &mut self,
        handler: impl Fn(&mut World, &E) -> Result<()> + Send + Sync + 'static,
    ) -> ListenerId {
        self.add_closure(None, Listener::new(false, handler))
    }

    /// Calls `handler` with the next `E`, whether it is emitted on a node or on the world.
    #[track_caller]
    pub fn once_any<E: Event>(
        &mut self,
        handler: impl Fn(&mut World, &E) -> Result<()> + Send + Sync + 'static,
    ) -> ListenerId {
        self.add_closure(None, Listener::new(true, handler))
    }

    /// Has a [`Handler`] take each of its events on a node, or with `None` wherever they are emitted.
    #[track_caller]
    pub fn add_handler<H: Handler>(&mut self, node: impl Into<Option<NodeId>>) -> Result<ListenerId> {
        let node = node.into();
        node.map(|node| self.nodes.slot(node)).transpose()?;
        self.register_handler::<H>()?;
        Ok(self.events.listeners.add(node, bind_handler::<H>()))
    }

    /// Shows `watch` each `E` before any listener has it, for as long as `token` lasts.
    #[doc(hidden)]
    pub fn observe<E: Event>(&mut self, token: Weak<()>, watch: impl Fn(&World, &E) + Send + Sync + 'static) {
        let watch = Box::new(move |world: &World, event: &dyn Any| {
            event.downcast_ref().into_iter().for_each(|e| watch(world, e))
        });
        self.events.observers.retain(|observer| observer.token.strong_count() > 0);
        self.events.observers.push(Observer { kind: TypeId::of::<E>(), token, watch });
    }

    /// Removes a listener, and returns whether it was still there.
    pub fn off(&mut self, listener: ListenerId) -> bool {
        self.events.listeners.remove(listener).is_some()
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
            allowance = allowance.saturating_sub(1);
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
        let mut audience: SmallVec<[Listener; 4]> = (nodes.map(|slot| Some(self.nodes.id(slot))).chain([None]))
            .flat_map(|node| self.events.listeners.of(node))
            .filter(|listener| listener.kind == event.type_id())
            .cloned()
            .collect();
        self.events.observers.iter().for_each(|observer| (observer.watch)(self, event));
        self.events.calls += u64::from(self.events.is_observed(event.type_id()));
        if audience.iter().any(|listener| listener.captures) {
            let by_node = audience.chunk_by(|a, b| a.id.node() == b.id.node());
            let down = by_node.rev().flatten().filter(|listener| listener.captures);
            audience = down.chain(audience.iter().filter(|listener| !listener.captures)).cloned().collect();
        }
        let mut place = None;
        self.events.stopped = false;
        for listener in audience {
            let here = Some((listener.id.node(), listener.captures));
            if std::mem::replace(&mut place, here) != here && self.events.stopped {
                break;
            }
            if listener.once {
                self.events.listeners.remove(listener.id);
            }
            self.events.calls += 1;
            let handled = catching(|| (listener.call)(self, event));
            handled.map_err(|error| {
                error.context(format_args!("the handler of {} from {}", posted.name, listener.origin))
            })?;
        }
        Ok(())
    }
}
