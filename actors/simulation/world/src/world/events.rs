//! Listening for events, and delivering them.

use std::any::Any;
use std::sync::Weak;

use fourfold_core::{Error, ErrorCode, NodeId, Result, catching};
use fourfold_graph::{Event, Listener, ListenerId, Posted};

use super::World;

/// How many events the handlers of one delivery may set off, in all, before it is taken to be a loop.
const CASCADE_LIMIT: usize = 1_000_000;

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

impl World {
    /// Calls `handler` with each `E` that is emitted on a node.
    #[track_caller]
    pub fn on<E: Event>(
        &mut self,
        node: NodeId,
        handler: impl Fn(&mut World, &E) -> Result<()> + Send + Sync + 'static,
    ) -> Result<ListenerId> {
        self.graph.nodes.slot(node)?;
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
        self.graph.nodes.slot(node)?;
        Ok(self.add_closure(Some(node), Listener::new(false, handler).capturing()))
    }

    /// In a handler, keeps the event from every later node and from the world. The other listeners of this node still
    /// have it.
    pub fn stop_propagation(&mut self) {
        self.graph.events.stopped = true;
    }

    /// Calls `handler` with the next `E` that is emitted on a node.
    #[track_caller]
    pub fn once<E: Event>(
        &mut self,
        node: NodeId,
        handler: impl Fn(&mut World, &E) -> Result<()> + Send + Sync + 'static,
    ) -> Result<ListenerId> {
        self.graph.nodes.slot(node)?;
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
        node.map(|node| self.graph.nodes.slot(node)).transpose()?;
        self.register_handler::<H>()?;
        Ok(self.graph.events.listeners.add(node, bind_handler::<H>()))
    }

    /// Shows `watch` each `E` before any listener has it, for as long as `token` lasts. Unlike a listener it is no part of the state,
    /// so it outlasts a restore and the opening of a scene, and changes no hash.
    pub fn observe<E: Event>(&mut self, token: Weak<()>, watch: impl Fn(&World, &E) + Send + Sync + 'static) {
        self.graph.events.observe(token, watch);
    }

    /// Removes a listener, and returns whether it was still there.
    pub fn off(&mut self, listener: ListenerId) -> bool {
        self.graph.events.listeners.remove(listener).is_some()
    }

    /// Emits an event on a node, or with `None` on the world, and returns the first error of a handler.
    pub fn emit<E: Event>(&mut self, node: impl Into<Option<NodeId>>, event: E) -> Result<()> {
        let node = node.into();
        node.map(|node| self.graph.nodes.slot(node)).transpose()?;
        self.graph.events.post(node, || event);
        self.deliver_events()
    }

    /// Delivers what has been posted, unless a delivery is under way, which will.
    pub(crate) fn deliver_events(&mut self) -> Result<()> {
        self.hooks.take_failure()?;
        if self.graph.events.delivering || self.graph.events.queue.is_empty() {
            return Ok(());
        }
        self.graph.events.delivering = true;
        let delivered = self.drain_events();
        self.graph.events.delivering = false;
        self.graph.events.queue.clear();
        delivered
    }

    fn drain_events(&mut self) -> Result<()> {
        let mut allowance = self.graph.events.queue.len() + CASCADE_LIMIT;
        while let Some(posted) = self.graph.events.queue.pop_front() {
            allowance = allowance.saturating_sub(1);
            self.dispatch(&posted)?;
            if self.graph.events.queue.len() > allowance {
                let message =
                    format!("handlers of {} keep emitting events: there were over {CASCADE_LIMIT}", posted.name);
                return Err(Error::new(ErrorCode::InvalidApplicationState, message));
            }
        }
        Ok(())
    }

    fn dispatch(&mut self, posted: &Posted) -> Result<()> {
        let event: &dyn Any = &*posted.event;
        let (listeners, is_isolated) = (self.graph.listeners_for(posted), self.is_isolated(posted.node, event));
        let is_observed = !is_isolated && self.graph.events.show_observers(self, event);
        self.graph.events.calls += u64::from(is_observed);
        let mut place = None;
        self.graph.events.stopped = false;
        for listener in listeners.into_iter().filter(|it| !is_isolated || it.node().is_some_and(NodeId::is_transient)) {
            let here = Some((listener.node(), listener.captures));
            if std::mem::replace(&mut place, here) != here && self.graph.events.stopped {
                break;
            }
            if listener.once {
                self.graph.events.listeners.remove(listener.id);
            }
            self.graph.events.calls += 1;
            let handled = catching(|| (listener.call)(self, event)).and_then(|()| self.hooks.take_failure());
            handled.map_err(|error| {
                error.context(format_args!("the handler of {} from {}", posted.name, listener.origin))
            })?;
        }
        Ok(())
    }

    pub(super) fn add_closure(&mut self, node: Option<NodeId>, listener: Listener) -> ListenerId {
        self.changes.code_added += u64::from(!node.is_some_and(NodeId::is_transient));
        self.graph.events.listeners.add(node, listener)
    }

    pub(crate) fn add_named_handler(&mut self, node: Option<NodeId>, name: &str) -> Result<ListenerId> {
        Ok(self.graph.events.listeners.add(node, self.registry.handlers.find(name)?.1()))
    }
}

pub(crate) type Binder = fn() -> Listener;

#[track_caller]
pub(crate) fn bind_handler<H: Handler>() -> Listener {
    Listener::new(false, H::handle).named(H::NAME)
}
