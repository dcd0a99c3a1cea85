//! Works out the schema of whole scene files, and checks the published one against it.

use fourfold_core::scene_names;
use fourfold_core::scene_names::TextOr;
use serde_json::{Value, json};

use super::manifest::Listing;
use super::records::{LABELS, Record, Settings, Versions};
use super::running::Running;
use super::{FORMAT, VERSION};
use crate::component::Exposure;
use crate::world::World;
use crate::world::data::schema::{Anything, Explorer, Root, object, reference, root};

fn schema() -> Value {
    let (mut explorer, registry) = (Explorer::default(), World::new().registry);
    let components = registry.components.each().filter(|(_, kind)| kind.exposure != Exposure::Derived);
    let components: Value =
        components.map(|(name, kind)| (name, explorer.explore(kind.scene.probe.unwrap(), "").0)).collect();
    let (mut node, mut scene) =
        (explorer.properties(root::<Record>, "Record"), explorer.properties(root::<Settings>, "Settings"));
    let children = json!({ "type": "array", "items": reference("Node") });
    (node["components"], node["children"], scene["children"]) = (object(components, &[]), children.clone(), children);
    node["overrides"] = json!({ "type": "object", "additionalProperties": { "type": ["object", "null"] } });
    (scene["layers"], scene["resources"]) =
        (json!({ "type": "array", "items": { "type": "string" } }), json!({ "type": "object" }));
    LABELS.iter().for_each(|&label| scene[label] = json!({}));
    let head = json!({
        "format": { "const": FORMAT },
        "version": { "enum": ["1.0", VERSION] },
        "versions": explorer.explore(root::<Versions>, "").0,
        "assets": { "type": "object", "additionalProperties": explorer.explore(root::<TextOr<Listing>>, "").0 },
        "scene": object(scene, &[]),
        "state": explorer.explore(root::<Running>, "").0,
    });
    explorer.definitions.insert("Node".into(), object(node, &[]));
    explorer.define_number();
    let mut schema = object(head, &["format", "version", "scene"]);
    schema["$schema"] = "https://json-schema.org/draft/2020-12/schema".into();
    (schema["title"], schema["$defs"]) = ("A fourfold scene".into(), explorer.definitions.into());
    schema
}

#[test]
fn the_published_schema_is_that_of_the_reader() {
    let path = concat!(env!("CARGO_MANIFEST_DIR"), "/../../../docs/scene.schema.json");
    let text = fourfold_notation::print(&scene_names::reading(&Anything, schema));
    if std::env::var_os("FOURFOLD_BLESS").is_some() {
        std::fs::write(path, &text).unwrap();
    }
    assert!(
        std::fs::read_to_string(path).unwrap() == text,
        "the format has changed. FOURFOLD_BLESS=1 writes the schema"
    );
}

impl Explorer {
    /// The members of a struct's own schema.
    fn properties(&mut self, root: Root, name: &str) -> Value {
        self.explore(root, "");
        self.definitions.remove(name).expect("it has just been explored")["properties"].take()
    }
}
