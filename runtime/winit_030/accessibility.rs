//! Joins a window's widgets to the platform's screen readers.

use std::fmt;
use std::sync::Arc;

use accesskit::{ActionHandler, ActionRequest, ActivationHandler, DeactivationHandler, TreeUpdate};
use accesskit_winit::{Adapter, WindowEvent as Call};
use fourfold_core::require;
use parking_lot::Mutex;
use winit::event::WindowEvent;
use winit::event_loop::ActiveEventLoop;
use winit::window::Window;

use crate::accesskit_025::Tree;
use crate::driver::Waker;
use crate::{Error, ErrorCode, Result, Runtime, ViewId};

/// The platform calls from threads of its own.
#[derive(Clone)]
struct Inbox {
    calls: Arc<Mutex<Vec<Call>>>,
    host: Arc<Waker>,
}

impl Inbox {
    fn post(&self, call: Call) {
        self.calls.lock().push(call);
        self.host.wake();
    }
}

impl ActivationHandler for Inbox {
    fn request_initial_tree(&mut self) -> Option<TreeUpdate> {
        self.post(Call::InitialTreeRequested);
        None
    }
}

impl ActionHandler for Inbox {
    fn do_action(&mut self, request: ActionRequest) {
        self.post(Call::ActionRequested(request));
    }
}

impl DeactivationHandler for Inbox {
    fn deactivate_accessibility(&mut self) {
        self.post(Call::AccessibilityDeactivated);
    }
}

/// Tells screen readers of the widgets in one window. It does nothing until one asks.
pub struct Accessibility {
    adapter: Adapter,
    inbox: Inbox,
    view: ViewId,
    /// While an aid is listening.
    tree: Option<Tree>,
    window: Arc<Window>,
}

impl Accessibility {
    /// For a window that has a view. Make the window invisible, and show it after this.
    ///
    /// # Errors
    ///
    /// The window has no view, or is visible already.
    pub fn new(runtime: &Runtime, event_loop: &ActiveEventLoop, window: Arc<Window>) -> Result<Self> {
        let view = super::view_of(runtime, window.id());
        let view = view.ok_or_else(|| Error::new(ErrorCode::InvalidValue, "the window has no view of this runtime"))?;
        require!(window.is_visible() != Some(true), "accessibility must be set up before its window is first shown");
        let inbox = Inbox { calls: Arc::default(), host: runtime.driver.notices(view).host.clone() };
        let adapter = Adapter::with_direct_handlers(event_loop, &window, inbox.clone(), inbox.clone(), inbox.clone());
        Ok(Self { adapter, inbox, view, tree: None, window })
    }

    /// Takes each of its window's events.
    pub fn forward(&mut self, event: &WindowEvent) {
        self.adapter.process_event(&self.window, event);
    }

    /// For `about_to_wait`, after the runtime has advanced.
    pub fn update(&mut self, runtime: &mut Runtime) -> Result<()> {
        let (mut view, calls) = (runtime.view(self.view)?, std::mem::take(&mut *self.inbox.calls.lock()));
        for call in calls {
            match call {
                Call::InitialTreeRequested => self.tree = Some(Tree::new()),
                Call::ActionRequested(request) => {
                    self.tree.iter().try_for_each(|tree| tree.perform(&mut view, &request))?
                }
                Call::AccessibilityDeactivated => self.tree = None,
            }
        }
        if let Some(mut update) = self.tree.as_mut().and_then(|tree| tree.update(&mut view)) {
            update.nodes[0]
                .1
                .set_label(view.driver.services(self.view).map(|services| services.title()).unwrap_or_default());
            self.adapter.update_if_active(|| update);
        }
        Ok(())
    }
}

impl fmt::Debug for Accessibility {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Accessibility").field(&self.view).finish()
    }
}
