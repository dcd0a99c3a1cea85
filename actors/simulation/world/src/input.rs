//! Input as steps and handlers see it.

mod carrying;
mod dragging;
mod events;
mod focus;
mod pointer;
mod touches;

use std::collections::{BTreeMap, BTreeSet};

use fourfold_core::NodeId;
use fourfold_graph::SceneGraph;
use fourfold_protocol::{
    GamepadAxis, GamepadButton, GamepadChange, Key, Modifiers, PickRay, PointerButton, ResolvedInput,
};
use fourfold_scene3d::Ray;
use glam::Vec2;
use serde::{Deserialize, Serialize};

use crate::cameras;
use crate::physics::Physics;
use crate::picking::Picking;
use carrying::Carried;
pub use dragging::Draggable;
use dragging::Grab;
pub use events::{
    Click, DoubleClick, Drag, DragEnd, DragStart, FileDropped, GamepadPressed, GamepadReleased, KeyPressed,
    KeyReleased, Pinch, PointerDown, PointerEnter, PointerLeave, PointerMove, PointerUp, Rotate, TouchBegan,
    TouchEnded, TouchMoved, Typed, Wheel,
};
pub(crate) use pointer::Pointing;
use pointer::click;

#[derive(Clone, Debug, Serialize, Deserialize)]
struct Switches<T: Ord> {
    held: BTreeSet<T>,
    pressed: BTreeSet<T>,
    released: BTreeSet<T>,
}

impl<T: Ord> Default for Switches<T> {
    fn default() -> Self {
        Self { held: BTreeSet::new(), pressed: BTreeSet::new(), released: BTreeSet::new() }
    }
}

impl<T: Copy + Ord> Switches<T> {
    /// Returns whether it changed.
    fn set(&mut self, switch: T, down: bool) -> bool {
        let changed = if down { self.held.insert(switch) } else { self.held.remove(&switch) };
        if changed {
            if down { &mut self.pressed } else { &mut self.released }.insert(switch);
        }
        changed
    }

    fn end_step(&mut self) {
        self.pressed.clear();
        self.released.clear();
    }
}

/// The keys and buttons, as of this step. Each press and each release is seen by exactly one step, and a tap
/// between two steps shows as both.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Input {
    keys: Switches<Key>,
    buttons: Switches<PointerButton>,
    pub(crate) prefers_reduced_motion: bool,
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub(crate) prefers_high_contrast: bool,
    gamepad_buttons: Switches<(u32, GamepadButton)>,
    gamepad_axes: BTreeMap<u32, BTreeMap<GamepadAxis, f32>>,
    scrolled: Vec2,
    /// The logarithm of the pinch since the step before, and the angle.
    gesture: Vec2,
    pub(crate) focus: Option<NodeId>,
    grab: Option<Grab>,
    #[serde(default, skip_serializing_if = "Carried::is_empty")]
    carried: Carried,
    #[serde(skip)]
    pub(crate) pointing: Pointing,
}

impl Input {
    /// Whether a key is down.
    pub fn key_held(&self, key: Key) -> bool {
        self.keys.held.contains(&key)
    }

    /// Whether a key went down since the step before.
    pub fn key_pressed(&self, key: Key) -> bool {
        self.keys.pressed.contains(&key)
    }

    /// Whether a key came up since the step before.
    pub fn key_released(&self, key: Key) -> bool {
        self.keys.released.contains(&key)
    }

    /// Whether a button is down.
    pub fn button_held(&self, button: PointerButton) -> bool {
        self.buttons.held.contains(&button)
    }

    /// Whether a button went down since the step before.
    pub fn button_pressed(&self, button: PointerButton) -> bool {
        self.buttons.pressed.contains(&button)
    }

    /// Whether a button came up since the step before.
    pub fn button_released(&self, button: PointerButton) -> bool {
        self.buttons.released.contains(&button)
    }

    /// The ray under the pointer when it last moved, unless it has left the view.
    pub fn pointer(&self) -> Option<Ray> {
        self.pointing.ray
    }

    /// Where the pointer is, in logical pixels from the view's top left corner, unless it has left the view.
    pub fn pointer_position(&self) -> Option<Vec2> {
        self.sight()?.on_screen
    }

    /// What the pointer is aimed at, for [`World::pick`](crate::World::pick).
    pub fn sight(&self) -> Option<PickRay> {
        self.pointing.aim.map(|aim| aim.sight)
    }

    /// The notches that the wheel turned since the step before, to the right and away from the user, but for those that
    /// widgets used.
    pub fn scrolled(&self) -> Vec2 {
        self.scrolled
    }

    /// How many times as far apart two fingers are as at the step before.
    pub fn pinched(&self) -> f32 {
        libm::expf(self.gesture.x)
    }

    /// How far two fingers have turned anticlockwise since the step before.
    pub fn rotated(&self) -> f32 {
        self.gesture.y
    }

    /// Whether a button of the gamepad with this number is down. The first is 0.
    pub fn gamepad_held(&self, gamepad: u32, button: GamepadButton) -> bool {
        self.gamepad_buttons.held.contains(&(gamepad, button))
    }

    /// Whether it went down since the step before.
    pub fn gamepad_pressed(&self, gamepad: u32, button: GamepadButton) -> bool {
        self.gamepad_buttons.pressed.contains(&(gamepad, button))
    }

    /// Whether it came up since the step before.
    pub fn gamepad_released(&self, gamepad: u32, button: GamepadButton) -> bool {
        self.gamepad_buttons.released.contains(&(gamepad, button))
    }

    /// Where a stick or a trigger is. It is zero for a gamepad that is not there.
    pub fn gamepad_axis(&self, gamepad: u32, axis: GamepadAxis) -> f32 {
        self.gamepad_axes.get(&gamepad).and_then(|axes| axes.get(&axis)).copied().unwrap_or(0.0)
    }

    pub(crate) fn forget_gamepads(&mut self) {
        (self.gamepad_buttons, self.gamepad_axes) = Default::default();
    }

    /// It without the transient nodes that it names.
    pub(crate) fn persistent(&self) -> Self {
        let (focus, grab) =
            (self.focus.filter(|it| !it.is_transient()), self.grab.filter(|it| !it.node.is_transient()));
        Self { focus, grab, carried: self.carried.persistent(), pointing: self.pointing.persistent(), ..self.clone() }
    }

    /// Takes on the other's hold on transient nodes.
    pub(crate) fn restore_transient(&mut self, other: Self) {
        self.focus = other.focus.filter(|it| it.is_transient()).or(self.focus);
        self.grab = self.grab.or(other.grab.filter(|it| it.node.is_transient()));
        self.carried.restore_transient(other.carried);
        if other.pointing.is_on_transient() {
            self.pointing = other.pointing;
        }
    }

    pub(crate) fn is_carrying(&self) -> bool {
        self.grab.is_some() || !self.carried.is_empty()
    }

    pub(crate) fn without_grab(&self) -> Self {
        Self { grab: None, carried: Carried::default(), ..self.clone() }
    }

    pub(crate) fn end_step(&mut self) {
        self.keys.end_step();
        self.buttons.end_step();
        self.gamepad_buttons.end_step();
        (self.scrolled, self.gesture) = Default::default();
    }

    /// Posts an input's events, and leaves its traces in `held` and not in the world's own. It grabs nothing.
    pub(crate) fn note_in(
        &mut self,
        graph: &mut SceneGraph,
        physics: &mut Physics,
        picking: &Picking,
        held: &mut Input,
        event: &ResolvedInput,
    ) {
        held.focus = self.focus;
        std::mem::swap(held, self);
        self.note(graph, physics, picking, event);
        self.end_grab(graph, physics);
        std::mem::swap(held, self);
        self.focus = held.focus;
    }

    /// Makes that the world's own.
    pub(crate) fn take_up(&mut self, graph: &mut SceneGraph, physics: &mut Physics, held: Input) {
        self.end_grab(graph, physics);
        *self = Input { focus: self.focus, ..held };
    }

    /// Takes on the keys, buttons and sticks of another, and lets go of a node that the other does not hold.
    pub(crate) fn take_up_switches(&mut self, graph: &mut SceneGraph, physics: &mut Physics, held: Input) {
        (self.keys, self.buttons) = (held.keys, held.buttons);
        (self.gamepad_buttons, self.gamepad_axes) = (held.gamepad_buttons, held.gamepad_axes);
        if self.grab.is_some_and(|grab| held.grab.is_none_or(|held| held.node != grab.node)) {
            self.end_grab(graph, physics);
        }
    }

    /// Its events wait to be delivered.
    pub(crate) fn note(
        &mut self,
        graph: &mut SceneGraph,
        physics: &mut Physics,
        picking: &Picking,
        event: &ResolvedInput,
    ) {
        match *event {
            ResolvedInput::Key { key, down, modifiers } => self.set_key(graph, key, down, modifiers),
            ResolvedInput::Text(ref text) => graph.events.post(self.focused(graph), || Typed { text: text.clone() }),
            ResolvedInput::Gamepad(gamepad, change) => self.change_gamepad(graph, gamepad, change),
            ResolvedInput::Button { button, down, aim } => {
                // A press on a widget is the widget's alone.
                self.buttons.set(button, down && aim.is_none_or(|aim| aim.widget.is_none() || aim.sees_through));
                match (down, aim) {
                    (true, Some(aim)) => self.press_pointer(graph, physics, picking, button, aim),
                    (true, None) => {}
                    (false, _) => self.lift_pointer(graph, physics, picking, Some(button), aim),
                }
            }
            ResolvedInput::Pointer(aim) => self.move_pointer(graph, physics, picking, aim),
            ResolvedInput::DragBegan => self.begin_drag(graph, physics),
            ResolvedInput::Click { button, aim, double } => click(graph, physics, picking, button, &aim, double),
            ResolvedInput::Wheel { notches, aim } => self.turn_wheel(graph, physics, picking, notches, &aim),
            ResolvedInput::Gesture { scale, angle, aim } => {
                self.note_gesture(graph, physics, picking, scale, angle, &aim)
            }
            ResolvedInput::Look { camera, yaw, pitch } => cameras::turn_look(graph, physics, camera, yaw, pitch),
            ResolvedInput::PrefersReducedMotion(prefers) => self.prefers_reduced_motion = prefers,
            ResolvedInput::PrefersHighContrast(prefers) => self.prefers_high_contrast = prefers,
            ResolvedInput::Touch { id, phase, aim } => self.touch(graph, physics, picking, (id, phase), aim),
            ResolvedInput::FileDropped(ref path) => graph.events.post(None, || FileDropped { path: path.clone() }),
            ResolvedInput::Widget { ref action, .. } => self.act(graph, physics, action),
            ResolvedInput::Edit(_) => {}
            ResolvedInput::ReleaseAll => {
                let buttons = &mut self.buttons;
                buttons.released.append(&mut buttons.held);
                self.keys
                    .held
                    .clone()
                    .into_iter()
                    .for_each(|key| self.set_key(graph, key, false, Modifiers::default()));
                self.lift_pointer(graph, physics, picking, None, None);
                self.cancel_touches(graph, physics);
            }
        }
    }

    fn change_gamepad(&mut self, graph: &mut SceneGraph, gamepad: u32, change: GamepadChange) {
        let focus = self.focused(graph);
        match change {
            GamepadChange::Pressed(button) if self.gamepad_buttons.set((gamepad, button), true) => {
                graph.events.post(focus, || GamepadPressed { gamepad, button });
            }
            GamepadChange::Released(button) if self.gamepad_buttons.set((gamepad, button), false) => {
                graph.events.post(focus, || GamepadReleased { gamepad, button });
            }
            GamepadChange::Moved(axis, value) if value.is_finite() => {
                self.gamepad_axes.entry(gamepad).or_default().insert(axis, value.clamp(-1.0, 1.0));
            }
            GamepadChange::Disconnected => {
                self.gamepad_axes.remove(&gamepad);
                for (_, button) in self.gamepad_buttons.held.clone().into_iter().filter(|held| held.0 == gamepad) {
                    self.change_gamepad(graph, gamepad, GamepadChange::Released(button));
                }
            }
            _ => {}
        }
    }

    fn set_key(&mut self, graph: &mut SceneGraph, key: Key, down: bool, modifiers: Modifiers) {
        let position = self.pointer_position();
        match (self.keys.set(key, down), down) {
            (true, true) => graph.events.post(self.focused(graph), || KeyPressed { key, modifiers, position }),
            (true, false) => graph.events.post(self.focused(graph), || KeyReleased { key, modifiers, position }),
            (false, _) => {}
        }
    }
}
