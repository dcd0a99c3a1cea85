//! Nodes, and what can be put on them.

mod authority;
mod bundle;
mod component;
mod drawings;
mod graphics;
mod instance;
mod labels;
mod live;
mod nodes;
mod placement;
mod remainder;
mod selector;
mod slot_state;
mod store;
mod stored;
mod trail;
mod transient;
mod tree;
mod visuals;

pub use authority::Authority;
pub(crate) use authority::Ownership;
pub use bundle::Bundle;
pub use component::{AnyComponent, Attached, Component, Detached};
pub(crate) use component::{Behaviour, Site};
pub(crate) use graphics::dressing;
pub(crate) use labels::{Label, Labels};
pub use labels::{Name, StableId, Tag};
pub(crate) use nodes::{Marks, Nodes};
pub use selector::Selector;
pub(crate) use store::{Stores, load_store};
pub(crate) use stored::StoredNodes;
pub use transient::Transient;
pub use tree::Parent;
pub(crate) use visuals::Presentation;
