//! The way in to a runtime from any thread or task.

use std::fmt;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use flume::TrySendError;
use fourfold_profiling::Zone;
use fourfold_world::{QueuedCommand, StageQueue};

use crate::builder::without_nul;
use crate::driver::{Intent, Reply, Request, Shared, Waker, blocking};
use crate::{Command, Error, ErrorCode, Event, Result, Stats, Subscription, Watch, World};

/// How many commands may wait for their steps.
const SCHEDULE_LIMIT: usize = 65_536;

/// A place among the commands that wait for their steps.
struct Ticket(Arc<AtomicUsize>);

impl Drop for Ticket {
    fn drop(&mut self) {
        self.0.fetch_sub(1, Ordering::Relaxed);
    }
}

/// Reads and changes a running world from any thread, in any mode. It does not keep the runtime alive.
///
/// The calls of one thread reach the world in order, between steps, and during a pause too. They share a queue of
/// 1,024, and wait when it is full. Each has an `async` twin that works on any executor and never blocks.
///
/// A blocking call that would wait on the thread that runs the simulation gives an error, since the wait would never
/// end. In [`Mode::MainThread`](crate::Mode::MainThread) that is the host's thread, which has
/// [`Runtime::edit`](crate::Runtime::edit), and which must not block on a thread that waits for a handle.
#[derive(Clone)]
pub struct Handle {
    pub(crate) shared: Arc<Shared>,
    pub(crate) stages: StageQueue,
    queue: flume::Sender<Request>,
    waker: Arc<Waker>,
    scheduled: Arc<AtomicUsize>,
}

impl Handle {
    pub(crate) fn new(
        shared: Arc<Shared>,
        queue: flume::Sender<Request>,
        waker: Arc<Waker>,
        stages: StageQueue,
    ) -> Self {
        Self { shared, stages, queue, waker, scheduled: Arc::default() }
    }

    /// The latest figures. This never waits for a step or a frame.
    pub fn stats(&self) -> Stats {
        self.shared.stats()
    }

    /// Sets the title of the main view's winit window, such as the one that [`Builder::run`](crate::Builder::run) opens. It
    /// does not wait, so a handler may call it.
    pub fn set_title(&self, title: impl Into<String>) {
        self.shared.change_window(|change| change.title = Some(without_nul(title.into())));
    }

    /// Sets whether that window fills its monitor. It does not wait.
    pub fn set_fullscreen(&self, fullscreen: bool) {
        self.shared.change_window(|change| change.fullscreen = Some(fullscreen));
    }

    /// Whether the runtime has neither failed nor been stopped for good.
    pub fn is_alive(&self) -> bool {
        !self.shared.is_stopped()
    }

    /// Sends a command, to be applied before the next step, or if the world is in its past when it is back in the present. It
    /// waits only for room in the queue.
    pub fn send(&self, command: impl Command) -> Result<()> {
        self.post(Request::QueuedCommand(QueuedCommand::new(command, None, ())))
    }

    /// Sends a command if there is room, and otherwise drops it and gives [`ErrorCode::QueueFull`].
    pub fn try_send(&self, command: impl Command) -> Result<()> {
        let refused = self.try_post(Request::QueuedCommand(QueuedCommand::new(command, None, ())))?;
        refused.map_or(Ok(()), |_| Err(Error::new(ErrorCode::QueueFull, "the simulation's queue is full")))
    }

    /// Sends a command for the moment when `step` steps have finished and the next begins. One that comes later
    /// than that is applied at once, with a warning.
    ///
    /// # Errors
    ///
    /// [`ErrorCode::QueueFull`] if 65,536 commands already wait for their steps.
    pub fn send_at(&self, step: u64, command: impl Command) -> Result<()> {
        self.post(self.schedule(step, command)?)
    }

    /// Has the simulation call `read` after each step, and after changes during a pause, and keep the latest answer. Reading
    /// that never waits, so it suits a host's panels. A [`SceneCopy`](crate::SceneCopy) has the tree, the poses and chosen
    /// components. `read` adds to the time of every step, and a panic in it ends the run.
    ///
    /// The host is woken when an answer that has been read is replaced, so a panel that reads it is repainted.
    pub fn watch<T: Send + Sync + 'static>(&self, read: impl FnMut(&World) -> T + Send + 'static) -> Result<Watch<T>> {
        self.watch_with(read, self.shared.host_waker())
    }

    pub(crate) fn watch_with<T: Send + Sync + 'static>(
        &self,
        read: impl FnMut(&World) -> T + Send + 'static,
        wake: impl Fn() + Send + 'static,
    ) -> Result<Watch<T>> {
        let (watch, request) = Watch::new(read, wake);
        self.post(request).map(|()| watch)
    }

    /// Reads the world, and waits for the answer, through any step that is under way. [`World::time`] says which step it is
    /// from.
    pub fn query<R: Send + 'static>(&self, read: impl FnOnce(&World) -> R + Send + 'static) -> Result<R> {
        self.call(Intent::Control, |world| read(world))
    }

    /// Changes the world, and waits until that is done. A recording holds the state that it leaves, which costs far more
    /// than a command.
    pub fn edit<R: Send + 'static>(&self, change: impl FnOnce(&mut World) -> R + Send + 'static) -> Result<R> {
        self.call(Intent::Edit, change)
    }

    /// [`query`](Self::query), for a question that can fail. Its error is the call's.
    pub fn try_query<R: Send + 'static>(&self, read: impl FnOnce(&World) -> Result<R> + Send + 'static) -> Result<R> {
        self.query(read)?
    }

    /// [`edit`](Self::edit), for a change that can fail. Its error is the call's, and what it did before that stays done.
    pub fn try_edit<R: Send + 'static>(
        &self,
        change: impl FnOnce(&mut World) -> Result<R> + Send + 'static,
    ) -> Result<R> {
        self.edit(change)?
    }

    fn call<R: Send + 'static>(
        &self,
        intent: Intent,
        call: impl FnOnce(&mut World) -> R + Send + 'static,
    ) -> Result<R> {
        self.shared.check_may_wait()?;
        let (reply, answer) = Reply::new(None);
        self.post(Request::answered(intent, call, reply))?;
        let _zone = Zone::new("wait_reply");
        // A request that arrives after the simulation has emptied its queue for the last time gets no answer.
        self.answered(if self.is_alive() { blocking::receive(&answer) } else { answer.try_recv().ok() })
    }

    /// Follows every `E` that is emitted after this call reaches the world. At most `capacity` wait to be read.
    pub fn subscribe<E: Event + Clone>(&self, capacity: usize) -> Result<Subscription<E>> {
        let (subscription, listen) = Subscription::new(self.clone(), capacity)?;
        self.post(listen).map(|()| subscription)
    }

    /// [`send`](Self::send), for a task.
    pub async fn send_async(&self, command: impl Command) -> Result<()> {
        self.post_async(Request::QueuedCommand(QueuedCommand::new(command, None, ()))).await
    }

    /// [`send_at`](Self::send_at), for a task.
    pub async fn send_at_async(&self, step: u64, command: impl Command) -> Result<()> {
        self.post_async(self.schedule(step, command)?).await
    }

    /// [`query`](Self::query), for a task.
    pub async fn query_async<R: Send + 'static>(&self, read: impl FnOnce(&World) -> R + Send + 'static) -> Result<R> {
        self.call_async(Intent::Control, |world| read(world)).await
    }

    /// [`edit`](Self::edit), for a task. Once the request is queued, dropping the future does not cancel it.
    pub async fn edit_async<R: Send + 'static>(
        &self,
        change: impl FnOnce(&mut World) -> R + Send + 'static,
    ) -> Result<R> {
        self.call_async(Intent::Edit, change).await
    }

    async fn call_async<R: Send + 'static>(
        &self,
        intent: Intent,
        call: impl FnOnce(&mut World) -> R + Send + 'static,
    ) -> Result<R> {
        let (reply, answer) = Reply::new(None);
        self.post_async(Request::answered(intent, call, reply)).await?;
        self.answered(if self.is_alive() { answer.recv_async().await.ok() } else { answer.try_recv().ok() })
    }

    /// [`watch`](Self::watch), for a task.
    pub async fn watch_async<T: Send + Sync + 'static>(
        &self,
        read: impl FnMut(&World) -> T + Send + 'static,
    ) -> Result<Watch<T>> {
        let (watch, request) = Watch::new(read, self.shared.host_waker());
        self.post_async(request).await.map(|()| watch)
    }

    /// [`subscribe`](Self::subscribe), for a task.
    pub async fn subscribe_async<E: Event + Clone>(&self, capacity: usize) -> Result<Subscription<E>> {
        let (subscription, listen) = Subscription::new(self.clone(), capacity)?;
        self.post_async(listen).await.map(|()| subscription)
    }

    fn schedule(&self, step: u64, command: impl Command) -> Result<Request> {
        let waiting = self.scheduled.fetch_add(1, Ordering::Relaxed);
        let ticket = Ticket(self.scheduled.clone());
        if waiting >= SCHEDULE_LIMIT {
            return Err(Error::new(
                ErrorCode::QueueFull,
                format!("{SCHEDULE_LIMIT} commands already wait for their steps"),
            ));
        }
        Ok(Request::QueuedCommand(QueuedCommand::new(command, Some(step), ticket)))
    }

    fn answered<R>(&self, answer: Option<Result<R>>) -> Result<R> {
        answer.unwrap_or_else(|| Err(self.shared.cause_of_stop()))
    }

    /// Gives the request back if there is no room.
    pub(crate) fn try_post(&self, request: Request) -> Result<Option<Request>> {
        self.shared.check()?;
        match self.queue.try_send(request) {
            Err(TrySendError::Full(request)) => Ok(Some(request)),
            sent => self.posted(sent.is_ok()).map(|()| None),
        }
    }

    fn post(&self, request: Request) -> Result<()> {
        let Some(request) = self.try_post(request)? else { return Ok(()) };
        self.shared.check_may_wait()?;
        let _zone = Zone::new("wait_room");
        self.posted(blocking::send(&self.queue, request))
    }

    async fn post_async(&self, request: Request) -> Result<()> {
        self.shared.check()?;
        self.posted(self.queue.send_async(request).await.is_ok())
    }

    fn posted(&self, sent: bool) -> Result<()> {
        self.waker.wake();
        if sent { Ok(()) } else { Err(self.shared.cause_of_stop()) }
    }
}

impl fmt::Debug for Handle {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Handle").field("alive", &self.is_alive()).finish_non_exhaustive()
    }
}
