//! What a world keeps of the scene that it last opened, apart from its nodes.

use std::collections::{BTreeMap, BTreeSet};

use serde_json::{Map, Value};

use super::manifest::Entry;
use super::records::Versions;
use crate::world::unknown::Unknown;

/// What the scene that a world last opened had beside its nodes. None of it can affect a step.
#[derive(Clone, Default)]
pub(crate) struct UnknownFields {
    pub(super) head: Map<String, Value>,
    pub(in crate::world) settings: Unknown,
    /// The ids of nodes that are among the text of what is unknown.
    pub(super) mentioned: BTreeSet<String>,
    /// Of the types that are not registered.
    pub(super) versions: Versions,
    /// An asset that is saved again keeps its key and its file.
    pub(super) assets: BTreeMap<String, Entry>,
    /// The keys of those that are saved even if no known component uses them.
    pub(super) spare: BTreeSet<String>,
}
