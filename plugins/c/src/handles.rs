//! The numbers that stand for runtimes, views and nodes, and the ways from a thread to a world.

use std::cell::Cell;
use std::collections::BTreeMap;
use std::num::NonZeroU32;
use std::ptr::NonNull;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};
use std::thread::{self, ThreadId};

use fourfold::{Command, Error, ErrorCode, Handle, NodeId, Result, Runtime, World};
use parking_lot::Mutex;

use crate::events::Outbox;
use crate::views::View;

/// A running world and its threads.
pub type FourfoldRuntime = u64;
/// One picture of a world.
pub type FourfoldView = u64;
/// A node of one runtime's world. In another runtime the same number is another node.
pub type FourfoldNode = u64;

/// By the number of a runtime, and by that of each of its views. No number is given out twice.
static INSTANCES: Mutex<BTreeMap<u64, Arc<Instance>>> = Mutex::new(BTreeMap::new());
static LAST_NUMBER: AtomicU64 = AtomicU64::new(0);

thread_local! {
    /// The world whose `on_step` this thread is in, with its runtime.
    static STEPPING: Cell<Option<(FourfoldRuntime, NonNull<World>)>> = const { Cell::new(None) };
}

/// What only the host's thread uses.
pub(crate) struct Host {
    pub(crate) runtime: Runtime,
    pub(crate) views: BTreeMap<FourfoldView, View>,
}

/// All that belongs to one runtime.
pub(crate) struct Instance {
    number: FourfoldRuntime,
    thread: ThreadId,
    /// It is taken when the runtime is destroyed.
    host: Mutex<Option<Host>>,
    handle: Handle,
    is_replay: bool,
    pub(crate) outbox: Arc<Outbox>,
}

pub(crate) fn new_number() -> u64 {
    LAST_NUMBER.fetch_add(1, Ordering::Relaxed) + 1
}

pub(crate) fn stale(what: &str, number: u64) -> Error {
    let fault = if number == 0 { "is null" } else { "has gone, or never was one" };
    Error::new(ErrorCode::StaleHandle, format!("the {what} {number} {fault}"))
}

fn misuse(message: &str) -> Error {
    Error::new(ErrorCode::InvalidApplicationState, message)
}

pub(crate) fn node_id(node: FourfoldNode) -> Result<NodeId> {
    let generation = NonZeroU32::new((node >> 32) as u32).ok_or_else(|| stale("node", node))?;
    Ok(NodeId::from_parts(node as u32, generation))
}

pub(crate) fn optional_node_id(node: FourfoldNode) -> Result<Option<NodeId>> {
    (node != 0).then(|| node_id(node)).transpose()
}

pub(crate) fn node_number(node: impl Into<Option<NodeId>>) -> FourfoldNode {
    node.into().map_or(0, |node| u64::from(node.generation().get()) << 32 | u64::from(node.slot()))
}

/// Lets the world calls that `callback` makes reach this world directly.
pub(crate) fn lending(runtime: FourfoldRuntime, world: &mut World, callback: impl FnOnce()) {
    let outer = STEPPING.replace(Some((runtime, NonNull::from(world))));
    callback();
    STEPPING.set(outer);
}

impl Instance {
    pub(crate) fn add(number: FourfoldRuntime, runtime: Runtime, is_replay: bool, outbox: Arc<Outbox>) {
        let (thread, handle) = (thread::current().id(), runtime.handle());
        let host = Mutex::new(Some(Host { runtime, views: BTreeMap::new() }));
        INSTANCES.lock().insert(number, Arc::new(Self { number, thread, host, handle, is_replay, outbox }));
    }

    pub(crate) fn of(runtime: FourfoldRuntime) -> Result<Arc<Self>> {
        INSTANCES
            .lock()
            .get(&runtime)
            .filter(|it| it.number == runtime)
            .cloned()
            .ok_or_else(|| stale("runtime", runtime))
    }

    pub(crate) fn of_view(view: FourfoldView) -> Result<Arc<Self>> {
        INSTANCES.lock().get(&view).cloned().ok_or_else(|| stale("view", view))
    }

    pub(crate) fn add_view(self: &Arc<Self>) -> FourfoldView {
        let view = new_number();
        INSTANCES.lock().insert(view, self.clone());
        view
    }

    pub(crate) fn forget_view(view: FourfoldView) {
        INSTANCES.lock().remove(&view);
    }

    fn lock_host(&self) -> Result<parking_lot::MutexGuard<'_, Option<Host>>> {
        if thread::current().id() != self.thread {
            return Err(misuse("only the thread that created the runtime may make this call"));
        }
        self.host.try_lock().ok_or_else(|| misuse("this call cannot be made within a callback"))
    }

    pub(crate) fn on_host<R>(&self, call: impl FnOnce(&mut Host) -> Result<R>) -> Result<R> {
        call(self.lock_host()?.as_mut().ok_or_else(|| stale("runtime", self.number))?)
    }

    /// Makes its number and those of its views stale.
    pub(crate) fn remove(&self) -> Result<Host> {
        let host = self.lock_host()?.take().ok_or_else(|| stale("runtime", self.number))?;
        INSTANCES.lock().retain(|_, instance| instance.number != self.number);
        Ok(host)
    }

    /// Does a job by the road that suits this thread.
    fn reach<J, R>(
        &self,
        job: J,
        in_step: impl FnOnce(J, &mut World) -> Result<R>,
        on_host: impl FnOnce(J, &mut Runtime) -> Result<R>,
        elsewhere: impl FnOnce(J, &Handle) -> Result<R>,
    ) -> Result<R> {
        if let Some(lent @ (runtime, mut world)) = STEPPING.get() {
            // Two runtimes that waited for each other's steps would wait for ever.
            if runtime != self.number {
                return Err(misuse("`on_step` can reach only the world of its own runtime"));
            }
            STEPPING.set(None);
            // SAFETY: `lending` holds the only borrow of the world, and is waiting for the callback that has made this call.
            // The pointer is out of the cell meanwhile, so no call within this one can use it.
            let outcome = in_step(job, unsafe { world.as_mut() });
            STEPPING.set(Some(lent));
            outcome
        } else if thread::current().id() == self.thread {
            self.on_host(|host| on_host(job, &mut host.runtime))
        } else {
            elsewhere(job, &self.handle)
        }
    }

    pub(crate) fn query<R: Send + 'static>(
        &self,
        read: impl FnOnce(&World) -> Result<R> + Send + 'static,
    ) -> Result<R> {
        self.reach(read, |read, world| read(world), |read, host| host.try_query(read), |read, it| it.try_query(read))
    }

    fn check_changeable(&self) -> Result<()> {
        let is_refused = self.is_replay && STEPPING.get().is_none();
        if is_refused { Err(misuse("a replay cannot be changed, except as `on_step` changed the run")) } else { Ok(()) }
    }

    pub(crate) fn edit<R: Send + 'static>(
        &self,
        edit: impl FnOnce(&mut World) -> Result<R> + Send + 'static,
    ) -> Result<R> {
        self.check_changeable().and_then(|()| self.edit_display(edit))
    }

    /// For a change to what is shown, which is no part of the state.
    pub(crate) fn edit_display<R: Send + 'static>(
        &self,
        edit: impl FnOnce(&mut World) -> Result<R> + Send + 'static,
    ) -> Result<R> {
        self.reach(edit, |edit, world| edit(world), |edit, host| host.try_edit(edit), |edit, it| it.try_edit(edit))
    }

    pub(crate) fn send(&self, command: impl Command) -> Result<()> {
        self.check_changeable()?;
        self.reach(command, Command::apply, |command, host| host.send(command), |command, it| it.send(command))
    }
}
