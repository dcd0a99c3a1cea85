//! The input actor. It follows the pointer, tells clicks from drags, and steers cameras. The simulation gets
//! resolved events, and the renderer an overlay that does not wait for a step.

mod outbox;
mod pointer;
mod rigs;

use std::collections::BTreeMap;
use std::time::Duration;

use fourfold_messages::{InputEvent, Overlay, ResolvedInput, View, ViewId};

pub use outbox::Outbox;
use pointer::Pointer;

/// The world has one keyboard and one pointer, whichever view they come through. `None` stands for no view, as when
/// a script drives a runtime that draws nothing.
#[derive(Debug, Default)]
pub struct InputActor {
    pointers: BTreeMap<Option<ViewId>, Pointer>,
    /// The view that the pointer last moved over, and the one that last had a press. Toolkits may tell the view that
    /// lost either only after the one that gained it.
    hovered: Option<ViewId>,
    focused: Option<ViewId>,
    /// What waits for the simulation.
    pub outbox: Outbox,
}

impl InputActor {
    /// Learns what a view shows.
    pub fn see(&mut self, id: ViewId, view: Option<View>) {
        self.pointers.entry(Some(id)).or_default().see(view);
    }

    /// Lets go of whatever was held through a view that has been removed.
    pub fn forget(&mut self, id: ViewId) {
        for event in [InputEvent::PointerLeft, InputEvent::FocusLost] {
            self.handle(Some(id), event, Duration::ZERO);
        }
        self.pointers.remove(&Some(id));
    }

    /// Takes an event that arrived at `stamp`.
    pub fn handle(&mut self, view: Option<ViewId>, event: InputEvent, stamp: Duration) {
        if matches!(event, InputEvent::PointerPressed(_) | InputEvent::KeyPressed(_))
            && std::mem::replace(&mut self.focused, view).is_some_and(|before| Some(before) != view)
        {
            self.outbox.push(ResolvedInput::ReleaseAll);
        }
        let pointer = self.pointers.entry(view).or_default();
        let resolved = match event {
            InputEvent::PointerMoved(position) if position.is_finite() => {
                self.hovered = view;
                return pointer.move_to(position, stamp, &mut self.outbox);
            }
            InputEvent::PointerPressed(button) => {
                pointer.press(button);
                Some(ResolvedInput::Button { button, down: true })
            }
            InputEvent::PointerReleased(button) => {
                self.outbox.push(ResolvedInput::Button { button, down: false });
                pointer.release(button)
            }
            InputEvent::PointerLeft => (self.hovered == view).then_some(ResolvedInput::Pointer(None)),
            InputEvent::Scrolled(notches) if notches.is_finite() => return pointer.scroll(notches, stamp),
            InputEvent::KeyPressed(key) | InputEvent::KeyReleased(key) => {
                let down = event == InputEvent::KeyPressed(key);
                pointer.set_key(key, down, stamp);
                Some(ResolvedInput::Key { key, down })
            }
            InputEvent::PrefersReducedMotion(prefers) => Some(ResolvedInput::PrefersReducedMotion(prefers)),
            InputEvent::FocusLost => {
                pointer.cancel(stamp);
                self.focused.is_none_or(|focused| Some(focused) == view).then_some(ResolvedInput::ReleaseAll)
            }
            _ => None,
        };
        resolved.into_iter().for_each(|resolved| self.outbox.push(resolved));
    }

    /// A view's overlay, if it changed since the last call.
    pub fn take_overlay(&mut self, id: ViewId) -> Option<Overlay> {
        self.pointers.get_mut(&Some(id))?.overlay.take()
    }
}
