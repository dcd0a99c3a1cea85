//! What a world keeps of a node or a scene without understanding it, so that a save can put it back.

use std::sync::Arc;

use fourfold_core::{NodeId, Result};
use fourfold_notation::{Route, Style};
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use super::World;
use crate::component::{Components, Descriptor, Exposure};

/// The keys and handlers of one node, or of the scene, that this program does not know.
#[derive(Clone, Default, Serialize, Deserialize)]
pub(crate) struct Unknown {
    /// Components and resources are among these.
    pub(super) keys: Vec<(Route, Value)>,
    pub(super) handlers: Vec<String>,
}

impl Descriptor for Unknown {
    type Subsystem = ();

    const TYPE_NAME: &'static str = "Unknown";
    const EXPOSURE: Exposure = Exposure::Derived;
}

impl Unknown {
    /// Each string in it, and each key.
    pub(super) fn words(&self) -> Vec<&str> {
        let (mut words, mut waiting): (_, Vec<_>) = (Vec::new(), self.keys.iter().map(|(_, value)| value).collect());
        while let Some(value) = waiting.pop() {
            let members = || value.as_object().into_iter().flatten();
            words.extend(members().map(|(key, _)| key.as_str()).chain(value.as_str()));
            waiting.extend(members().map(|(_, inner)| inner).chain(value.as_array().into_iter().flatten()));
        }
        words
    }

    /// What `write` gives, with the keys put back. One that was in a part which has its defaults needs that written out.
    pub(super) fn merged(&self, write: impl Fn(Style) -> Result<Value>) -> Result<Map<String, Value>> {
        let attempt = |style| {
            let mut object = write(style)?;
            let count = self.keys.iter().filter(|(route, value)| route.put(&mut object, value)).count();
            Ok::<_, fourfold_core::Error>((count, object))
        };
        let (count, mut object) = attempt(Style::Lean)?;
        if count < self.keys.len() {
            object = Some(attempt(Style::Full)?).filter(|full| full.0 > count).map_or(object, |full| full.1);
        }
        let mut object = if let Value::Object(object) = object { object } else { Map::new() };
        object.retain(|key, value| {
            !matches!(&**key, "components" | "resources") || value.as_object().is_none_or(|all| !all.is_empty())
        });
        Ok(object)
    }
}

impl World {
    /// Keeps a node's component, or with `None` a resource, as data.
    pub(super) fn keep_unknown(&mut self, node: Option<NodeId>, name: &str, data: Value) {
        let entry = (Route::default().under(name).under(if node.is_some() { "components" } else { "resources" }), data);
        match node {
            None => Arc::make_mut(&mut self.unknown_fields).settings.keys.push(entry),
            Some(node) if self.contains(node) => {
                let mut unknown = self.graph.get::<Unknown>(node).cloned().unwrap_or_default();
                unknown.keys.push(entry);
                self.graph.put(node, unknown);
            }
            Some(_) => {}
        }
    }
}
