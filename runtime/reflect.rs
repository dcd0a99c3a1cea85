//! The schemas of components. [`World::components`] and [`World::component_data`] are the rest of reflection.

use std::sync::LazyLock;

use serde_json::{Map, Value, json};

use crate::{Result, World};

static PUBLISHED: LazyLock<Value> = LazyLock::new(|| {
    serde_json::from_str(include_str!("../docs/scene.schema.json")).expect("a test writes the published schema")
});

/// The JSON Schema of a component's data, with the definitions that it refers to under `$defs`. A built-in field has its default.
///
/// An application's type is described by the way that it deserialises, so an untagged enum or a flattened struct allows anything.
///
/// # Errors
///
/// The world knows no such type.
pub fn schema(world: &World, component: &str) -> Result<Value> {
    let (own, all) = (world.own_component_schema(component)?, &PUBLISHED["$defs"]);
    let (schema, all) = match &own {
        Some((schema, definitions)) => (schema, definitions),
        None => (&all["Node"]["properties"]["components"]["properties"][component], all),
    };
    let mut schema = referred(schema, all).map_or(schema, |(_, definition)| definition).clone();
    let mut definitions = Map::new();
    gather(&schema, all, &mut definitions);
    schema["$schema"] = json!("https://json-schema.org/draft/2020-12/schema");
    (schema["title"], schema["$defs"]) = (component.into(), definitions.into());
    Ok(schema)
}

/// The name and the definition that a schema refers to, if it is a reference.
fn referred<'a>(schema: &'a Value, all: &'a Value) -> Option<(&'a str, &'a Value)> {
    let name = schema.get("$ref")?.as_str()?.strip_prefix("#/$defs/")?;
    Some((name, all.get(name)?))
}

/// Adds the definitions that a schema refers to, however indirectly.
fn gather(schema: &Value, all: &Value, found: &mut Map<String, Value>) {
    if let Some((name, definition)) = referred(schema, all).filter(|(name, _)| !found.contains_key(*name)) {
        found.insert(name.into(), definition.clone());
        gather(definition, all, found);
    }
    let parts = schema.as_object().into_iter().flat_map(Map::values).chain(schema.as_array().into_iter().flatten());
    parts.for_each(|part| gather(part, all, found));
}
