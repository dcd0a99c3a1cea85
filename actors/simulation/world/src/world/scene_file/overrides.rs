//! How one copy of a scene differs from it.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

/// The keys of a node that a copy may change.
const NODE_KEYS: &[&str] = &[
    "authority",
    "enabled",
    HANDLERS,
    "id",
    "layers",
    "matrix",
    "metadata",
    "name",
    "opacity",
    "pivot",
    "position",
    "rotation",
    "scale",
    "tags",
    "visible",
];
pub(super) const HANDLERS: &str = "handlers";
/// The key that lists the components which a part is without.
const REMOVE: &str = "remove";
/// What comes before a component whose name is one of those keys.
const COMPONENT: &str = "components.";

/// How one copy of a scene differs from it, for [`World::spawn_scene_with`](crate::World::spawn_scene_with).
///
/// A part is named by its key, as [`find_part`](crate::World::find_part) takes it. A value is as a scene file has it. In one,
/// `"./lid"` is the copy's own part `lid`.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[must_use]
pub struct Overrides(pub(super) BTreeMap<String, Option<Map<String, Value>>>);

impl Overrides {
    /// None.
    pub fn new() -> Self {
        Self::default()
    }

    /// Sets a key of a part's node, such as `"position"`, a whole component, such as `"Body"`, or a field within one, such as
    /// `"Material.color"`.
    pub fn set(mut self, part: &str, path: &str, value: impl Into<Value>) -> Self {
        self.of_part(part).insert(path.into(), value.into());
        self
    }

    /// Leaves out one of a part's components.
    pub fn remove_component(mut self, part: &str, name: &str) -> Self {
        match self.of_part(part).entry(REMOVE).or_insert(Value::Null) {
            Value::Array(names) => names.push(name.into()),
            other => *other = vec![name].into(),
        }
        self
    }

    /// Leaves out a part, with all below it.
    pub fn remove(mut self, part: &str) -> Self {
        self.0.insert(part.into(), None);
        self
    }

    pub(super) fn of_part(&mut self, part: &str) -> &mut Map<String, Value> {
        self.0.entry(part.into()).or_default().get_or_insert_default()
    }
}

/// What the path of an override leads to.
pub(super) enum Target<'a> {
    NodeKey(&'a str),
    Removals,
    /// A component, and the fields within it.
    Component(&'a str, Vec<&'a str>),
}

impl<'a> Target<'a> {
    /// A component's own name may have dots, so it is the longest one that `is_component`.
    pub(super) fn of(path: &'a str, is_component: impl Fn(&str) -> bool) -> Self {
        if NODE_KEYS.contains(&path) {
            return Self::NodeKey(path);
        } else if path == REMOVE {
            return Self::Removals;
        }
        let path = path.strip_prefix(COMPONENT).unwrap_or(path);
        let ends = || path.match_indices('.').map(|(at, _)| at).chain([path.len()]);
        let end = ends().filter(|&end| is_component(&path[..end])).last().or(ends().next()).unwrap_or(path.len());
        Self::Component(&path[..end], path[end..].split('.').skip(1).collect())
    }

    pub(super) fn node_keys() -> impl Iterator<Item = &'static str> {
        NODE_KEYS.iter().copied()
    }
}

/// Whether a key of a node moves it.
pub(super) fn is_pose(key: &str) -> bool {
    matches!(key, "position" | "rotation" | "matrix")
}

/// Puts a value at the end of some fields, and makes the objects on the way. A number is a place in a list.
pub(super) fn set_at(root: &mut Value, fields: &[String], value: Value) {
    let place = fields.iter().fold(root, |holder, field| {
        match field.parse::<usize>().ok().filter(|&index| holder.as_array().is_some_and(|list| index < list.len())) {
            Some(index) => &mut holder[index],
            None => {
                if !holder.is_object() {
                    *holder = Map::new().into();
                }
                &mut holder[field]
            }
        }
    });
    *place = value;
}

/// The overrides that make one node of another. Each is given as its keys and its components. An application's component is written
/// whole, since its migrations take it whole.
pub(super) fn differences(
    [record, components]: [&Map<String, Value>; 2],
    now: [Map<String, Value>; 2],
    is_built_in: impl Fn(&str) -> bool,
) -> Map<String, Value> {
    let [new_record, new_components] = now;
    let mut changes: Map<_, _> =
        record.keys().filter(|key| !new_record.contains_key(*key)).map(|key| (key.clone(), Value::Null)).collect();
    changes.extend(new_record.into_iter().filter(|(key, value)| record.get(key) != Some(value)));
    let removed: Vec<_> = components.keys().filter(|name| !new_components.contains_key(*name)).cloned().collect();
    changes.extend((!removed.is_empty()).then(|| (REMOVE.into(), removed.into())));
    for (name, value) in new_components.into_iter().filter(|(name, value)| components.get(name) != Some(value)) {
        let is_taken = NODE_KEYS.contains(&&*name) || name == REMOVE || name.starts_with(COMPONENT);
        let path = if is_taken { format!("{COMPONENT}{name}") } else { name.clone() };
        // A field that has gone back to its default is not written, so only the whole component can say that.
        let is_by_field = |old: &Map<_, _>, new: &Map<String, _>| {
            old.keys().all(|field| new.contains_key(field)) && new.keys().all(|field| !field.contains('.'))
        };
        match (components.get(&name), value) {
            (Some(Value::Object(old)), Value::Object(new)) if is_built_in(&name) && is_by_field(old, &new) => {
                let changed = new.into_iter().filter(|(field, value)| old.get(field) != Some(value));
                changes.extend(changed.map(|(field, value)| (format!("{path}.{field}"), value)));
            }
            (_, value) => _ = changes.insert(path, value),
        }
    }
    changes
}
