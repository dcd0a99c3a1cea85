//! The scene graph: nodes, their hierarchy and transforms, component stores, events and change logs.
//!
//! It knows no feature. Physics, playback and the other subsystems read its dirty flags, and it never calls them.

mod authority;
mod changes;
mod digest;
mod events;
mod graph;
mod labels;
mod nodes;
mod random;
mod remainder;
mod slot_state;
mod store;
mod stored;
mod stores;
mod time;
mod trail;
mod transient;

pub use authority::{Authority, Ownership};
pub use changes::{ChangeLog, Fit, Footprint, HashTable, Patch, SortedTable, mix};
pub use digest::Digest;
pub use events::{
    Attached, Detached, Event, Events, Listener, ListenerId, Listeners, Posted, Replaced, StoredListeners,
};
pub use graph::SceneGraph;
pub use labels::Label;
pub use nodes::{DirtyFlags, MoveScratch, Node, Nodes, Slots, StaleBounds, Unpublished};
pub use random::Random;
pub use slot_state::SlotState;
pub use store::{AnyStore, ComponentInfo, Data, Store, StoreIndex};
pub use stored::{StoredNodes, damaged};
pub use stores::{OtherStores, Stores};
pub use time::Time;
pub use transient::TransientSlots;
