//! Nodes, and what can be put on them.

mod authority;
mod bundle;
mod component;
mod instance;
mod labels;
mod nodes;
mod placement;
mod selector;
mod store;
mod tree;
mod visuals;

pub use authority::Authority;
pub use bundle::Bundle;
pub(crate) use component::Behaviour;
pub use component::{AnyComponent, Attached, Component, Detached};
pub(crate) use labels::Labels;
pub use labels::{Name, StableId, Tag};
pub(crate) use nodes::{Marks, Nodes};
pub use selector::Selector;
pub(crate) use store::Stores;
pub use tree::Parent;
pub(crate) use visuals::Presentation;
