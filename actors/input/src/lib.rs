//! The input actor. It follows the pointer, tells clicks from drags, works widgets and steers cameras. The simulation
//! gets resolved events, and the renderer an overlay that does not wait for a step.

mod camera_steering;
mod interaction;
mod outbox;
mod rigs;
mod view_input;

use std::collections::BTreeMap;
use std::time::Duration;

use fourfold_core::ViewId;
use fourfold_protocol::{InputEvent, ResolvedInput, ShownFrame, Touch, TouchPhase};

pub use outbox::Outbox;
pub use view_input::ViewInput;

/// The world has one keyboard and one pointer, whichever view they come through. `None` stands for no view, as when
/// a script drives a runtime that draws nothing.
#[derive(Default)]
pub struct InputActor {
    view_inputs: BTreeMap<Option<ViewId>, ViewInput>,
    /// The view that the pointer last moved over, and the one that last had a press. Toolkits may tell the view that
    /// lost either only after the one that gained it.
    hovered: Option<ViewId>,
    focused: Option<ViewId>,
    /// Whether keys pass the widgets by, because they work a recording's player.
    is_replaying: bool,
    /// What waits for the simulation.
    pub outbox: Outbox,
}

impl InputActor {
    pub fn new(is_replaying: bool) -> Self {
        Self { is_replaying, ..Self::default() }
    }

    /// Learns what a view shows.
    pub fn see(&mut self, id: ViewId, seen: ShownFrame, now: Duration) {
        // A canvas has one size, which is that in the oldest view.
        let is_oldest = self.view_inputs.keys().flatten().all(|other| *other >= id);
        self.view_inputs.entry(Some(id)).or_default().see(seen, is_oldest, now, &mut self.outbox);
    }

    /// Lets go of whatever was held through a view that has been removed.
    pub fn forget(&mut self, id: ViewId) {
        for event in [InputEvent::PointerLeft, InputEvent::FocusLost] {
            self.handle(Some(id), event, Duration::ZERO);
        }
        self.view_inputs.remove(&Some(id));
    }

    /// Takes an event that arrived at `stamp`.
    pub fn handle(&mut self, view: Option<ViewId>, event: InputEvent, stamp: Duration) {
        let is_press = matches!(
            event,
            InputEvent::PointerPressed(_)
                | InputEvent::KeyPressed(_)
                | InputEvent::Touch(Touch { phase: TouchPhase::Began, .. })
        );
        if is_press && std::mem::replace(&mut self.focused, view).is_some_and(|before| Some(before) != view) {
            self.outbox.push(ResolvedInput::ReleaseAll);
        }
        let own = match event {
            InputEvent::PointerMoved(_) | InputEvent::Touch(_) => {
                self.hovered = view;
                None
            }
            InputEvent::PointerLeft => (self.hovered == view).then_some(ResolvedInput::Pointer(None)),
            InputEvent::FocusLost => {
                self.focused.is_none_or(|it| Some(it) == view).then_some(ResolvedInput::ReleaseAll)
            }
            InputEvent::Gamepad(gamepad, change) => Some(ResolvedInput::Gamepad(gamepad, change)),
            InputEvent::PrefersReducedMotion(prefers) => Some(ResolvedInput::PrefersReducedMotion(prefers)),
            InputEvent::PrefersHighContrast(prefers) => Some(ResolvedInput::PrefersHighContrast(prefers)),
            InputEvent::FileDropped(ref path) => Some(ResolvedInput::FileDropped(path.clone())),
            _ => None,
        };
        let view_input = self.view_inputs.entry(view).or_default();
        let bypasses = self.is_replaying && !view_input.is_typing_in_transient();
        match event {
            InputEvent::KeyPressed(key) if bypasses => view_input.bypass_widgets(key, stamp, &mut self.outbox),
            InputEvent::KeyRepeated(_) | InputEvent::Text(_) if bypasses => {}
            event => view_input.handle(event, stamp, &mut self.outbox),
        }
        own.into_iter().for_each(|resolved| self.outbox.push(resolved));
    }

    /// What it has for a view's renderer and host.
    pub fn view_input(&mut self, id: ViewId) -> &mut ViewInput {
        self.view_inputs.entry(Some(id)).or_default()
    }
}
