//! Typed events, their listeners, and the queue of those that wait. Listeners take the world as `dyn Any`, since the graph
//! does not know its type.

mod listeners;

use std::any::{Any, TypeId, type_name};
use std::collections::VecDeque;
use std::marker::PhantomData;
use std::sync::{Arc, Weak};

use fourfold_core::NodeId;
use smallvec::SmallVec;

use crate::graph::SceneGraph;
use crate::store::Data;
pub use listeners::{Listener, ListenerId, Listeners, StoredListeners};

/// Something that can be listened for.
///
/// An event on a node goes to that node's listeners, then to the world's, each in the order in which they were
/// added. Adding or removing a listener takes effect from the next event. An event that a handler emits waits until
/// the present one has been delivered. An error or a panic in a handler stops the delivery and ends the
/// run, unless a caller of `World::emit` takes it.
pub trait Event: Send + Sync + 'static {
    /// Whether the listeners of the node's ancestors hear it too, nearest first.
    const BUBBLES: bool = false;
}

/// An event that waits to be delivered.
#[derive(Clone)]
pub struct Posted {
    pub node: Option<NodeId>,
    bubbles: bool,
    pub name: &'static str,
    pub event: Arc<dyn Any + Send + Sync>,
}

/// A type's name without the modules that it is in, which users do not know it by.
fn short_name(name: &'static str) -> &'static str {
    &name[name.split('<').next().and_then(|path| path.rfind("::")).map_or(0, |at| at + 2)..]
}

type Watch = dyn Fn(&dyn Any, &dyn Any) + Send + Sync;

/// It hears events and can change nothing, so it is no part of the state. It lasts as long as its token.
struct Observer {
    kind: TypeId,
    token: Weak<()>,
    watch: Box<Watch>,
}

/// The listeners of a scene, and the events that wait for them.
#[derive(Default)]
pub struct Events {
    pub listeners: Listeners,
    observers: Vec<Observer>,
    pub queue: VecDeque<Posted>,
    pub delivering: bool,
    /// Whether the event in hand is to go no further than its present node.
    pub stopped: bool,
    /// How many times a listener or an observer has had an event.
    pub calls: u64,
}

/// Events that wait to be delivered.
pub struct Queue(VecDeque<Posted>);

impl Events {
    pub fn is_heard<E: Event>(&self) -> bool {
        self.is_kind_heard(TypeId::of::<E>())
    }

    pub fn is_kind_heard(&self, kind: TypeId) -> bool {
        self.listeners.hear(kind) || self.is_observed(kind)
    }

    fn is_observed(&self, kind: TypeId) -> bool {
        self.observers.iter().any(|each| each.kind == kind && each.token.strong_count() > 0)
    }

    /// Shows `watch` each `E` before any listener has it, for as long as `token` lasts.
    pub fn observe<W: 'static, E: Event>(&mut self, token: Weak<()>, watch: impl Fn(&W, &E) + Send + Sync + 'static) {
        let watch = Box::new(move |world: &dyn Any, event: &dyn Any| {
            if let Some((event, world)) = event.downcast_ref().zip(world.downcast_ref()) {
                watch(world, event);
            }
        });
        self.observers.retain(|observer| observer.token.strong_count() > 0);
        self.observers.push(Observer { kind: TypeId::of::<E>(), token, watch });
    }

    /// Shows an event to the observers, and returns whether any is of its kind.
    pub fn show_observers(&self, world: &dyn Any, event: &dyn Any) -> bool {
        self.observers.iter().for_each(|observer| (observer.watch)(world, event));
        self.is_observed(event.type_id())
    }

    pub fn has_waiting(&self) -> bool {
        self.queue.iter().any(|posted| self.listeners.hear((*posted.event).type_id()))
    }

    /// Queues an event for `World::deliver_events`. It is not even made if nothing listens for its type.
    pub fn post<E: Event>(&mut self, node: Option<NodeId>, event: impl FnOnce() -> E) {
        if self.is_heard::<E>() {
            self.push(node, E::BUBBLES, type_name::<E>(), Arc::new(event()));
        }
    }

    fn push(
        &mut self,
        node: Option<NodeId>,
        bubbles: bool,
        type_name: &'static str,
        event: Arc<dyn Any + Send + Sync>,
    ) {
        self.queue.push_back(Posted { node, bubbles, name: short_name(type_name), event });
    }

    pub fn take_queue(&mut self) -> Queue {
        Queue(std::mem::take(&mut self.queue))
    }

    pub fn set_queue(&mut self, queue: Queue) {
        self.queue = queue.0;
    }

    pub fn restore_from(&mut self, other: &Self) {
        (self.listeners, self.queue) = (other.listeners.clone(), other.queue.clone());
    }
}

/// A node gained a `T`. It is delivered when the system, handler or edit that added it returns. The built-in
/// components of transient nodes give neither this nor [`Detached`].
#[derive(Debug)]
pub struct Attached<T> {
    /// The node, which may have been despawned since.
    pub node: NodeId,
    kind: PhantomData<T>,
}

impl<T> Attached<T> {
    #[doc(hidden)]
    pub fn new(node: NodeId) -> Self {
        Self { node, kind: PhantomData }
    }
}

impl<T: Data> Event for Attached<T> {}

/// A node's `T`, of a type of the application's, was modified or replaced.
pub struct Replaced<T>(pub NodeId, pub PhantomData<T>);

impl<T: Data> Event for Replaced<T> {}

/// A node lost a `T`, or was despawned with one. It is delivered when the system, handler or edit that did so returns.
#[derive(Debug)]
#[non_exhaustive]
pub struct Detached<T> {
    /// The node, which may have been despawned.
    pub node: NodeId,
    /// The component that it had.
    pub component: T,
}

impl<T> Detached<T> {
    #[doc(hidden)]
    pub fn new(node: NodeId, component: T) -> Self {
        Self { node, component }
    }
}

impl<T: Data> Event for Detached<T> {}

impl SceneGraph {
    /// The listeners that are to have an event, in order: those that capture it on its way down, then its node's and, if it
    /// bubbles, its ancestors', and last the world's.
    pub fn listeners_for(&self, posted: &Posted) -> SmallVec<[Listener; 4]> {
        let lineage =
            posted.node.filter(|&node| self.contains(node)).map(|node| self.nodes.hierarchy.lineage(node.slot()));
        let nodes = lineage.into_iter().flatten().take(if posted.bubbles { usize::MAX } else { 1 });
        let all: SmallVec<[Listener; 4]> = (nodes.map(|slot| Some(self.nodes.id(slot))).chain([None]))
            .flat_map(|node| self.events.listeners.of(node))
            .filter(|listener| listener.kind == (*posted.event).type_id())
            .cloned()
            .collect();
        if !all.iter().any(|listener| listener.captures) {
            return all;
        }
        let by_node = all.chunk_by(|a, b| a.id.node() == b.id.node());
        let down = by_node.rev().flatten().filter(|listener| listener.captures);
        down.chain(all.iter().filter(|listener| !listener.captures)).cloned().collect()
    }
}
