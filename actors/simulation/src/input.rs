//! Input as steps and handlers see it.

use std::collections::BTreeSet;

use fourfold_messages::{Button, Key, NodeId, Ray, ResolvedInput, Result, Sight};
use glam::Vec3;
use serde::{Deserialize, Serialize};

use crate::{Event, World};

/// A key went down. It is emitted on the world, before the next step, and also during a pause.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct KeyPressed {
    /// The key.
    pub key: Key,
}

impl Event for KeyPressed {}

/// A key came up, or the view lost the keyboard while it was down.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct KeyReleased {
    /// The key.
    pub key: Key,
}

impl Event for KeyReleased {}

/// A visible collider that is not a sensor was clicked. It is emitted on that node and bubbles, before the next step,
/// and also during a pause.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Click {
    /// The node with the collider.
    pub node: NodeId,
    /// The node with the body that the collider belongs to.
    pub body: Option<NodeId>,
    /// The button.
    pub button: Button,
    /// Where the collider was hit, in world space, whichever physics world it is in.
    pub point: Vec3,
    /// The same place in the space of the collider's physics world, where it is precise however far out that is.
    pub local_point: Vec3,
    /// The ray from the camera, with a direction of unit length.
    pub ray: Ray,
}

impl Event for Click {
    const BUBBLES: bool = true;
}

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
    buttons: Switches<Button>,
    pub(crate) prefers_reduced_motion: bool,
    /// It depends on the display, so it is outside the state hash.
    #[serde(skip)]
    pub(crate) pointer: Option<Ray>,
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
    pub fn button_held(&self, button: Button) -> bool {
        self.buttons.held.contains(&button)
    }

    /// Whether a button went down since the step before.
    pub fn button_pressed(&self, button: Button) -> bool {
        self.buttons.pressed.contains(&button)
    }

    /// Whether a button came up since the step before.
    pub fn button_released(&self, button: Button) -> bool {
        self.buttons.released.contains(&button)
    }

    /// The ray under the pointer when it last moved, unless it has left the view.
    pub fn pointer(&self) -> Option<Ray> {
        self.pointer
    }

    pub(crate) fn end_step(&mut self) {
        self.keys.end_step();
        self.buttons.end_step();
    }
}

impl World {
    /// The keys, the buttons and the pointer.
    pub fn input(&self) -> &Input {
        &self.input
    }

    pub(crate) fn apply_input(&mut self, input: ResolvedInput) -> Result<()> {
        match input {
            ResolvedInput::Key { key, down } => self.set_key(key, down),
            ResolvedInput::Button { button, down } => _ = self.input.buttons.set(button, down),
            ResolvedInput::Pointer(sight) => self.input.pointer = sight.and_then(|sight| self.ray_in(sight, None)),
            ResolvedInput::Look { camera, yaw, pitch } => self.look(camera, yaw, pitch),
            ResolvedInput::PrefersReducedMotion(prefers) => self.input.prefers_reduced_motion = prefers,
            ResolvedInput::Click { button, sight, layers } => {
                if let Some(((hit, space), ray)) = self.pick(sight, layers).zip(self.ray_in(sight, None)) {
                    let point = self.carry_point(hit.point.as_dvec3(), space.map(NodeId::slot), None).as_vec3();
                    let click = Click { node: hit.node, body: hit.body, button, point, local_point: hit.point, ray };
                    self.events.post(Some(hit.node), || click);
                }
            }
            ResolvedInput::ReleaseAll => {
                let buttons = &mut self.input.buttons;
                buttons.released.append(&mut buttons.held);
                self.input.keys.held.clone().into_iter().for_each(|key| self.set_key(key, false));
            }
        }
        self.deliver_events()
    }

    /// A ray from the camera in a node's space, or the world's, unless the frame that it was seen in has gone.
    pub(crate) fn ray_in(&self, Sight { ray, frame }: Sight, space: Option<NodeId>) -> Option<Ray> {
        let (from, to) = (frame.map(|frame| self.nodes.slot(frame)).transpose().ok()?, space.map(NodeId::slot));
        let [origin, ahead] =
            [0.0, 1.0].map(|far| self.carry_point(ray.origin.as_dvec3() + ray.direction.as_dvec3() * far, from, to));
        Some(Ray::new(origin.as_vec3(), (ahead - origin).as_vec3()))
    }

    fn set_key(&mut self, key: Key, down: bool) {
        match (self.input.keys.set(key, down), down) {
            (true, true) => self.events.post(None, || KeyPressed { key }),
            (true, false) => self.events.post(None, || KeyReleased { key }),
            (false, _) => {}
        }
    }
}
