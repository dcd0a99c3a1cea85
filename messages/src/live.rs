//! Geometry that any thread replaces as the scene runs. Views read it directly, so it waits for no step.

use std::fmt;
use std::sync::{Arc, Weak};

use parking_lot::Mutex;
use serde::{Deserialize, Deserializer, Serialize, Serializer};

use crate::{Art, Mesh};

/// Asks a view for a frame.
pub type Alarm = dyn Fn() + Send + Sync;

/// The views to wake when something live changes.
#[derive(Default)]
pub(crate) struct Alarms(Mutex<Vec<Weak<Alarm>>>);

impl Alarms {
    /// Keeps an alarm for as long as it lives.
    pub(crate) fn add(&self, alarm: &Arc<Alarm>) {
        let mut alarms = self.0.lock();
        alarms.retain(|old| old.upgrade().is_some_and(|old| !Arc::ptr_eq(&old, alarm)));
        alarms.push(Arc::downgrade(alarm));
    }

    pub(crate) fn ring(&self) {
        let alarms: Vec<_> = self.0.lock().iter().filter_map(Weak::upgrade).collect();
        alarms.iter().for_each(|ring| ring());
    }
}

/// The latest of a stream of values. Clones share it, and are equal.
pub struct Live<T>(Arc<(Mutex<Option<T>>, Alarms)>);

impl<T: Clone> Live<T> {
    pub fn set(&self, value: Option<T>) {
        let old = std::mem::replace(&mut *self.0.0.lock(), value);
        self.0.1.ring();
        drop(old);
    }

    pub fn get(&self) -> Option<T> {
        self.0.0.lock().clone()
    }

    /// Has `alarm` rung at each new value, for as long as it lives.
    pub fn watch(&self, alarm: &Arc<Alarm>) {
        self.0.1.add(alarm);
    }
}

impl<T> Default for Live<T> {
    fn default() -> Self {
        Self(Arc::default())
    }
}

impl<T> Clone for Live<T> {
    fn clone(&self) -> Self {
        Self(self.0.clone())
    }
}

impl<T> PartialEq for Live<T> {
    fn eq(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.0, &other.0)
    }
}

impl<T> fmt::Debug for Live<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("Live")
    }
}

/// Its value is no part of the state, so nothing is written.
impl<T> Serialize for Live<T> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_unit()
    }
}

impl<'de, T> Deserialize<'de> for Live<T> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        <()>::deserialize(deserializer).map(|()| Self::default())
    }
}

/// A component that draws whichever mesh any thread last gave it, in its node's material. Clones share it.
///
/// A new mesh asks for a frame, also during a pause or a slow step. Its node is transient, and is picked by the latest mesh.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct LiveMesh(#[doc(hidden)] pub Live<Mesh>);

impl LiveMesh {
    /// One that draws nothing yet.
    pub fn new() -> Self {
        Self::default()
    }

    /// Replaces the mesh, or with `None` draws nothing. It never waits for a step or a frame.
    pub fn set(&self, mesh: impl Into<Option<Mesh>>) {
        self.0.set(mesh.into());
    }
}

/// What a renderer needs to draw a node's live geometry.
#[derive(Clone, Debug, PartialEq)]
pub struct LiveContent {
    pub mesh: Option<(Live<Mesh>, crate::Material)>,
    /// With the rest of the node's art.
    pub points: Option<(Live<Art>, Option<Art>)>,
}
