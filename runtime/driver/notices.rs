//! What the input actor has for the host of one view.

use std::sync::Arc;

use fourfold_input::Seat;
use fourfold_messages::Wishes;
use fourfold_messages::ui::{Feedback, WidgetMap};
use parking_lot::{Mutex, MutexGuard};

use super::Bell;

#[derive(Default)]
pub(crate) struct Notices {
    pub(crate) wishes: Wishes,
    pub(crate) copied: Option<String>,
    pub(crate) widgets: (Arc<WidgetMap>, Arc<Feedback>),
    /// Whether the host is to be woken when the widgets next change.
    pub(crate) watched: bool,
}

#[derive(Clone)]
pub(crate) struct Noticeboard {
    notices: Arc<Mutex<Notices>>,
    pub(crate) host: Arc<Bell>,
}

impl Noticeboard {
    pub(super) fn new(host: Arc<Bell>) -> Self {
        Self { notices: Arc::default(), host }
    }

    pub(crate) fn read(&self) -> MutexGuard<'_, Notices> {
        self.notices.lock()
    }

    pub(super) fn post(&self, seat: &mut Seat) {
        let (mut notices, wishes, copied) = (self.read(), seat.wishes(), seat.take_copied());
        let (map, feedback) = seat.widgets();
        let is_same = Arc::ptr_eq(map, &notices.widgets.0) && Arc::ptr_eq(feedback, &notices.widgets.1);
        let is_news =
            (!is_same && std::mem::take(&mut notices.watched)) || wishes != notices.wishes || copied.is_some();
        (notices.wishes, notices.widgets) = (wishes, (map.clone(), feedback.clone()));
        notices.copied = copied.or(notices.copied.take());
        drop(notices);
        if is_news {
            self.host.ring();
        }
    }
}
