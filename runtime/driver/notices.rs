//! What the input actor has for the host of one view.

use std::sync::Arc;

use fourfold_input::ViewInput;
use fourfold_protocol::PlatformOutput;
use fourfold_ui::{Feedback, WidgetMap};
use parking_lot::{Mutex, MutexGuard};

use super::Waker;

#[derive(Default)]
pub(crate) struct HostOutput {
    pub(crate) wishes: PlatformOutput,
    pub(crate) copied: Option<String>,
    pub(crate) widgets: (Arc<WidgetMap>, Arc<Feedback>),
    /// Whether the host is to be woken when the widgets next change.
    pub(crate) watched: bool,
}

#[derive(Clone)]
pub(crate) struct HostOutputs {
    notices: Arc<Mutex<HostOutput>>,
    pub(crate) host: Arc<Waker>,
}

impl HostOutputs {
    pub(super) fn new(host: Arc<Waker>) -> Self {
        Self { notices: Arc::default(), host }
    }

    pub(crate) fn read(&self) -> MutexGuard<'_, HostOutput> {
        self.notices.lock()
    }

    pub(super) fn post(&self, view_input: &mut ViewInput) {
        let (mut notices, wishes, copied) = (self.read(), view_input.wishes(), view_input.take_copied());
        let (map, feedback) = view_input.widgets();
        let is_same = Arc::ptr_eq(map, &notices.widgets.0) && Arc::ptr_eq(feedback, &notices.widgets.1);
        let is_news =
            (!is_same && std::mem::take(&mut notices.watched)) || wishes != notices.wishes || copied.is_some();
        (notices.wishes, notices.widgets) = (wishes, (map.clone(), feedback.clone()));
        notices.copied = copied.or(notices.copied.take());
        drop(notices);
        if is_news {
            self.host.wake();
        }
    }
}
