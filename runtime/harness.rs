//! Works a world's widgets as a user would, with no window and no GPU.

use fourfold_core::require;
use fourfold_protocol::ShownFrame;
use fourfold_ui::{WidgetBox, WidgetMap};
use glam::Vec2;

use crate::{
    AccessibilityAction, Builder, EditCommand, InputEvent, Key, NodeId, PointerButton, Rect, Result, Runtime, Target,
    World,
};

/// How many labels an error lists.
const LISTED: usize = 20;

/// A paused runtime whose widgets are found by their labels, as a screen reader names them. Each call sends real input
/// through the real layout, and returns once the world has had it and has been laid out again.
///
/// ```
/// use fourfold::prelude::*;
/// use fourfold::{Harness, ui::Checkbox};
///
/// let mut world = World::new();
/// let sound = world.spawn(Checkbox::new("Sound"))?;
///
/// let mut harness = Harness::new(world)?;
/// harness.click("Sound")?;
/// assert!(harness.get::<Checkbox>(sound)?.checked);
/// # Ok::<(), fourfold::Error>(())
/// ```
#[derive(Debug)]
pub struct Harness {
    runtime: Runtime,
}

fn named<'a>(map: &'a WidgetMap, label: &str) -> Result<&'a WidgetBox> {
    let mut found: Vec<&WidgetBox> = map.spots.iter().filter(|spot| spot.widget.name() == label).collect();
    // A caption may repeat the name of its control.
    if found.iter().any(|spot| spot.widget.takes_focus()) {
        found.retain(|spot| spot.widget.takes_focus());
    }
    let labels = map.spots.iter().map(|spot| spot.widget.name()).filter(|name| !name.is_empty()).take(LISTED);
    require!(
        !found.is_empty(),
        "no widget that is shown is labelled {label:?}. There are {:?}",
        labels.collect::<Vec<_>>()
    );
    require!(
        found.len() == 1,
        "{} widgets are labelled {label:?}. Tell them apart with `Accessible::label`",
        found.len()
    );
    Ok(found[0])
}

impl Harness {
    /// For a world, in a view of 1280 by 720.
    pub fn new(world: World) -> Result<Self> {
        Self::with(Runtime::builder(world))
    }

    /// With a builder's mode, size and scale factor. Give that a target for screenshots.
    pub fn with(mut builder: Builder) -> Result<Self> {
        builder.world.set_paused(true);
        builder.target.get_or_insert_with(Target::blank);
        let mut harness = Self { runtime: builder.start()? };
        harness.settle().map(|_| harness)
    }

    /// The runtime, for steps, edits, queries and screenshots.
    pub fn runtime(&mut self) -> &mut Runtime {
        &mut self.runtime
    }

    /// Takes the runtime, so that it can be finished.
    pub fn into_runtime(self) -> Runtime {
        self.runtime
    }

    /// A copy of a node's component.
    pub fn get<C: crate::AnyComponent + Clone + Send>(&mut self, node: NodeId) -> Result<C> {
        self.runtime.query(move |world| world.get::<C>(node).cloned())?
    }

    /// Twice, since a layout may itself cause input, as when it resizes a canvas.
    fn settle(&mut self) -> Result<ShownFrame> {
        let mut view = self.runtime.main_view()?;
        view.settle().and_then(|_| view.settle())
    }

    /// Sends events, one after another.
    pub fn send(&mut self, events: impl IntoIterator<Item = InputEvent>) -> Result<()> {
        self.settle()?;
        events.into_iter().try_for_each(|event| self.runtime.input(event).and_then(|()| self.settle().map(drop)))
    }

    /// The widget with a label.
    ///
    /// # Errors
    ///
    /// None that is shown has it, or several do.
    pub fn find(&mut self, label: &str) -> Result<NodeId> {
        named(&self.settle()?.widgets, label).map(|spot| spot.node)
    }

    /// The physical pixels that a widget covers, unless it is not shown.
    pub fn bounds(&mut self, node: NodeId) -> Result<Option<Rect>> {
        Ok(self.settle()?.widgets.find(node).map(|spot| spot.pixels(spot.rect())))
    }

    /// The middle of a widget that a user could work, scrolled into view if need be.
    fn reach(&mut self, label: &str) -> Result<(NodeId, Vec2)> {
        let mut has_scrolled = false;
        loop {
            let map = self.settle()?.widgets;
            let spot = named(&map, label)?;
            let middle = spot.pixel(Vec2::ZERO);
            require!(!spot.disabled, "{label:?} is disabled");
            let is_hit = map.at(middle).is_some_and(|hit| map.lineage(hit).any(|above| above.node == spot.node));
            if is_hit && map.screen.contains(middle) {
                return Ok((spot.node, middle));
            }
            require!(
                !std::mem::replace(&mut has_scrolled, true),
                "{label:?} is off the screen, or under another widget"
            );
            self.send([InputEvent::Accessibility(spot.node, AccessibilityAction::Focus)])?;
        }
    }

    /// Moves the pointer to the middle of a widget.
    ///
    /// # Errors
    ///
    /// As for [`find`](Self::find), or it is disabled, off the screen or under another.
    pub fn hover(&mut self, label: &str) -> Result<()> {
        self.reach(label).and_then(|(_, middle)| self.send([InputEvent::PointerMoved(middle)]))
    }

    /// Clicks the middle of a widget. It fails as [`hover`](Self::hover) does.
    pub fn click(&mut self, label: &str) -> Result<()> {
        self.reach(label).and_then(|(_, middle)| self.click_at(middle))
    }

    /// Clicks a physical pixel. Two calls do not make a double click.
    pub fn click_at(&mut self, pixel: Vec2) -> Result<()> {
        self.drag(pixel, pixel)
    }

    /// Drags with the primary button, from one physical pixel to another.
    pub fn drag(&mut self, from: Vec2, to: Vec2) -> Result<()> {
        let [start, middle, end] = [from, from.midpoint(to), to].map(InputEvent::PointerMoved);
        let [press, release] =
            [InputEvent::PointerPressed, InputEvent::PointerReleased].map(|it| it(PointerButton::Primary));
        self.send([InputEvent::PointerLeft, start, press, middle, end, release])
    }

    /// Presses keys in turn, and lets them go in the opposite order. Control with A, C, X, Y or Z is that shortcut too, as in a window.
    pub fn press(&mut self, keys: &[Key]) -> Result<()> {
        let downs = keys.iter().copied().map(InputEvent::KeyPressed);
        let shortcut = match keys {
            [Key::ControlLeft | Key::ControlRight, rest @ ..] => match rest {
                [Key::A] => Some(EditCommand::SelectAll),
                [Key::C] => Some(EditCommand::Copy),
                [Key::X] => Some(EditCommand::Cut),
                [Key::Z] => Some(EditCommand::Undo),
                [Key::Y] | [Key::ShiftLeft | Key::ShiftRight, Key::Z] => Some(EditCommand::Redo),
                _ => None,
            },
            _ => None,
        };
        self.send(
            downs.chain(shortcut.map(InputEvent::Edit)).chain(keys.iter().rev().copied().map(InputEvent::KeyReleased)),
        )
    }

    /// Types into what has the keyboard.
    pub fn type_text(&mut self, text: &str) -> Result<()> {
        self.send([InputEvent::Text(text.to_owned())])
    }

    /// Asks something of a widget as a screen reader would, such as to set a slider or to choose an item. It fails as
    /// [`hover`](Self::hover) does.
    pub fn accessibility_action(&mut self, label: &str, request: AccessibilityAction) -> Result<()> {
        self.reach(label).and_then(|(node, _)| self.send([InputEvent::Accessibility(node, request)]))
    }
}
