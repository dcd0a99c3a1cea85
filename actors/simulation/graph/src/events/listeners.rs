//! Who listens for what, and how a stored snapshot finds them again.

use std::any::{Any, TypeId, type_name};
use std::hash::Hash;
use std::panic::Location;
use std::sync::Arc;

use fourfold_core::{Error, ErrorCode, NodeId, Result};
use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};

use super::{Event, Events};
use crate::changes::{Footprint, Patch, SortedTable};
use crate::graph::SceneGraph;

/// A handle to a listener, for removing it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct ListenerId {
    serial: u64,
    node: Option<NodeId>,
}

type Call = dyn Fn(&mut dyn Any, &dyn Any) -> Result<()> + Send + Sync;

/// A closure or a handler, and the event and the node that it listens for.
#[derive(Clone)]
pub struct Listener {
    pub id: ListenerId,
    pub kind: TypeId,
    pub once: bool,
    /// Whether it hears an event on its way down.
    pub captures: bool,
    event: &'static str,
    /// That of a `Handler`.
    name: Option<&'static str>,
    /// Where it was added, which is all the name that a closure has.
    pub origin: &'static Location<'static>,
    pub call: Arc<Call>,
}

impl Listener {
    #[track_caller]
    pub fn new<W: 'static, E: Event>(
        once: bool,
        call: impl Fn(&mut W, &E) -> Result<()> + Send + Sync + 'static,
    ) -> Self {
        let call = Arc::new(move |world: &mut dyn Any, event: &dyn Any| {
            world.downcast_mut().zip(event.downcast_ref()).map_or(Ok(()), |(world, event)| call(world, event))
        });
        let (id, kind, event) = (ListenerId { serial: 0, node: None }, TypeId::of::<E>(), type_name::<E>());
        Self { id, kind, once, captures: false, event, name: None, origin: Location::caller(), call }
    }

    pub fn named(self, name: &'static str) -> Self {
        Self { name: Some(name), ..self }
    }

    /// The node that it listens on, or `None` for the world.
    pub fn node(&self) -> Option<NodeId> {
        self.id.node
    }

    pub fn capturing(self) -> Self {
        Self { captures: true, ..self }
    }
}

impl ListenerId {
    pub fn node(self) -> Option<NodeId> {
        self.node
    }

    fn is_transient(self) -> bool {
        self.node.is_some_and(NodeId::is_transient)
    }

    fn key(self) -> (Option<NodeId>, u64) {
        (self.node, self.serial)
    }
}

#[derive(Clone, Default)]
pub struct Listeners {
    /// By node, with the world's under `None`, and then by serial number.
    all: SortedTable<(Option<NodeId>, u64), Listener>,
    counts: FxHashMap<TypeId, usize>,
    next_serial: u64,
    /// Those on transient nodes are counted apart, so that they change no other's id.
    next_transient_serial: u64,
}

impl Listeners {
    pub fn take_transient(&mut self) -> Self {
        let mut lifted = Self { next_transient_serial: self.next_transient_serial, ..Self::default() };
        let transient = self.all.values().filter(|listener| listener.id.is_transient());
        transient.for_each(|listener| lifted.put(listener.clone()));
        lifted.all.values().for_each(|listener| _ = self.remove(listener.id));
        lifted
    }

    pub fn restore_transient(&mut self, lifted: Self) {
        self.next_transient_serial = lifted.next_transient_serial;
        lifted.all.values().for_each(|listener| self.put(listener.clone()));
    }

    /// Those that have no name, but for those on transient nodes.
    pub fn closures(&self) -> impl Iterator<Item = (ListenerId, &Listener)> {
        self.all.values().filter(|it| it.name.is_none() && !it.id.is_transient()).map(|it| (it.id, it))
    }

    pub fn put_if_absent(&mut self, listener: &Listener) {
        if !self.all.contains_key(&listener.id.key()) {
            self.put(listener.clone());
        }
    }

    pub fn set_logging(&mut self, is_open: bool) {
        self.all.log.reset(is_open);
    }

    pub fn writes(&self) -> u64 {
        self.all.log.writes()
    }

    pub fn add_changes(&self, patch: &mut Patch<SceneGraph>) {
        let (changes, next_serial) = (self.all.changes(), self.next_serial);
        if !changes.is_empty() {
            patch.footprint.add_bytes(size_of_val(&*changes));
            patch.add(move |graph, _| {
                let listeners = &mut graph.events.listeners;
                listeners.next_serial = listeners.next_serial.max(next_serial);
                for &((node, serial), ref listener) in &changes {
                    listeners.remove(ListenerId { node, serial });
                    listener.iter().for_each(|listener| listeners.put(listener.clone()));
                }
            });
        }
    }

    pub fn add_footprint(&self, footprint: &mut Footprint) {
        self.all.add_footprint(footprint, 0);
    }

    pub fn hear(&self, kind: TypeId) -> bool {
        self.counts.get(&kind).is_some_and(|&count| count > 0)
    }

    pub fn of(&self, node: Option<NodeId>) -> impl Iterator<Item = &Listener> {
        self.all.range((node, 0)..=(node, u64::MAX)).map(|(_, listener)| listener)
    }

    pub fn add(&mut self, node: Option<NodeId>, listener: Listener) -> ListenerId {
        let is_transient = node.is_some_and(NodeId::is_transient);
        let next = if is_transient { &mut self.next_transient_serial } else { &mut self.next_serial };
        let id = ListenerId { node, serial: *next };
        *next += 1;
        self.put(Listener { id, ..listener });
        id
    }

    fn put(&mut self, listener: Listener) {
        *self.counts.entry(listener.kind).or_default() += 1;
        self.all.insert(listener.id.key(), listener);
    }

    pub fn remove(&mut self, id: ListenerId) -> Option<()> {
        let removed = self.all.remove(&id.key())?;
        self.counts.get_mut(&removed.kind).map(|count| *count -= 1)
    }

    /// The names of the handlers that listen on a node, or on the world.
    pub fn handlers(&self, node: Option<NodeId>) -> impl Iterator<Item = &'static str> {
        self.of(node).filter_map(|listener| listener.name)
    }

    /// How many that are on nodes are closures.
    pub fn closures_on_nodes(&self) -> usize {
        self.all.values().filter(|it| it.id.node.is_some() && it.name.is_none()).count()
    }

    /// Those that are on no node.
    pub fn of_the_world(&self) -> Self {
        let mut kept = Self { next_serial: self.next_serial, ..Self::default() };
        self.of(None).for_each(|listener| kept.put(listener.clone()));
        kept
    }

    pub fn forget(&mut self, node: NodeId) {
        let ids: Vec<_> = self.of(Some(node)).map(|listener| listener.id).collect();
        ids.into_iter().for_each(|id| _ = self.remove(id));
    }
}

#[derive(Serialize, Deserialize)]
struct StoredListener {
    id: ListenerId,
    handler: Option<String>,
    /// Only for messages, since a type's name may change with the compiler.
    event: String,
}

#[derive(Serialize, Deserialize)]
pub struct StoredListeners {
    listeners: Vec<StoredListener>,
    next_serial: u64,
}

impl StoredListeners {
    pub fn of(events: &Events) -> Self {
        let stored = |each: &Listener| StoredListener {
            id: each.id,
            handler: each.name.map(String::from),
            event: each.event.into(),
        };
        let mut listeners: Vec<_> =
            events.listeners.all.values().filter(|it| !it.id.is_transient()).map(stored).collect();
        listeners.sort_unstable_by_key(|listener| listener.id);
        Self { listeners, next_serial: events.listeners.next_serial }
    }

    fn closures(&self) -> impl Iterator<Item = ListenerId> {
        self.listeners.iter().filter(|listener| listener.handler.is_none()).map(|listener| listener.id)
    }

    pub fn is_empty(&self) -> bool {
        self.listeners.is_empty()
    }

    pub fn has_closures_of(&self, program: &Events) -> bool {
        self.closures().eq(Self::of(program).closures())
    }

    /// Its handlers, and the program's closures in place of its own.
    pub fn with_closures_of(mut self, program: &Events) -> Self {
        let theirs = Self::of(program);
        self.listeners.retain(|listener| listener.handler.is_some());
        self.listeners.extend(theirs.listeners.into_iter().filter(|listener| listener.handler.is_none()));
        self.listeners.sort_by_key(|listener| listener.id);
        Self { next_serial: self.next_serial.max(self.closures().last().map_or(0, |id| id.serial + 1)), ..self }
    }

    pub fn bind(self, program: &Events, find_handler: impl Fn(&str) -> Result<Listener>) -> Result<Listeners> {
        let mut bound = Listeners { next_serial: self.next_serial, ..Listeners::default() };
        for StoredListener { id, handler, event } in self.listeners {
            let lacking = || {
                let on = id.node.map_or("the world".into(), |node| node.to_string());
                let message = format!(
                    "this world lacks its listener for {event} on {on}. One that is added or removed as the program runs \
                     must be a `Handler`"
                );
                Error::new(ErrorCode::InvalidData, message)
            };
            bound.put(match handler {
                Some(name) => Listener { id, ..find_handler(&name)? },
                None => program.listeners.all.get(&id.key()).cloned().ok_or_else(lacking)?,
            });
        }
        Ok(bound)
    }
}
