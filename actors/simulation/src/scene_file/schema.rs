//! Works out the JSON Schema of scene files from the types that read them, and checks the published one against it.

mod probe;

use std::any::Any;
use std::num::NonZeroU32;

use fourfold_messages::lexicon::{self, Meaning, TextOr};
use fourfold_messages::{Mesh, NodeId, Primitive, Result};
use serde_json::{Map, Value, json};

use super::catalogue::DERIVED;
use super::manifest::Listing;
use super::records::{LABELS, Record, Settings, Versions};
use super::running::Running;
use super::{FORMAT, VERSION, defaults};
use crate::World;
use probe::{Asked, ask};
pub(super) use probe::{Root, root};

/// Fields that serde itself fills in.
const OPTIONAL: [(&str, &str); 5] = [
    ("Wiring", "textures"),
    ("Wiring", "reach"),
    ("Path", "radius"),
    ("Versions", "components"),
    ("Versions", "resources"),
];

struct Anything;

impl Meaning for Anything {
    fn node(&self, _: &str) -> Result<NodeId> {
        Ok(NodeId::from_parts(0, NonZeroU32::MIN))
    }

    fn layer(&self, _: &str) -> Result<u32> {
        Ok(0)
    }

    fn asset(&self, _: &str, _: &mut dyn Any) -> Result<()> {
        Ok(())
    }

    fn blank(&self, _: fourfold_messages::Size) -> Result<()> {
        Ok(())
    }

    fn primitive(&self, primitive: Primitive) -> Result<Mesh> {
        Ok(primitive.mesh())
    }
}

/// A schema, and a value that fits it.
type Found = (Value, Value);

#[derive(Default)]
struct Explorer {
    definitions: Map<String, Value>,
    /// Each named type's name here, and its example.
    known: Vec<(&'static str, String, Value)>,
    /// Which part is taken at each level, with examples of those that must come before it.
    path: Vec<(usize, Vec<Value>)>,
}

fn reference(name: &str) -> Value {
    json!({ "$ref": format!("#/$defs/{name}") })
}

impl Explorer {
    fn part(&mut self, root: Root, index: usize, before: &[Value]) -> Found {
        self.path.push((index, before.into()));
        let found = self.explore(root, "");
        self.path.pop();
        found
    }

    fn explore(&mut self, root: Root, owner: &str) -> Found {
        let (type_name, asked) = ask(root, &self.path);
        let words: Vec<_> = type_name.split("::").collect();
        let name = match (&asked, &words[..]) {
            (Asked::TextOr, _) => {
                let forms = [
                    ("Listed", "Layers"),
                    ("Primitive", "Mesh"),
                    ("path::", "Path"),
                    ("texture::stored::Written", "Texture"),
                ];
                let more = [
                    ("LongPaint", "Paint"),
                    ("Made", "Picture"),
                    ("BuiltIn", "Panorama"),
                    ("Listing", "Asset"),
                    ("f32", "Color"),
                ];
                forms.into_iter().chain(more).find(|(word, _)| type_name.contains(word)).map(|(_, name)| name)
            }
            (Asked::Struct(name, _), _) if !matches!(*name, "" | "Range" | "Written") => Some(*name),
            (Asked::Enum(_), [.., name]) if !matches!(*name, "Written" | "Paint") => Some(*name),
            (Asked::Tuple(_), ["glam", .., name]) => Some(*name),
            _ => None,
        };
        let Some(name) = name else { return self.describe(root, asked, owner) };
        if let Some((_, name, example)) = self.known.iter().find(|known| known.0 == type_name) {
            return (reference(name), example.clone());
        }
        // Where two modules use one name, the later has its module's before it.
        let is_taken = self.known.iter().any(|known| known.1 == name)
            || matches!(name, "Node" | "Stored" | "Content" | "Unchecked");
        let unique = if is_taken { format!("{}.{name}", words[words.len() - 2]) } else { name.into() };
        let place = self.known.len();
        self.known.push((type_name, unique.clone(), Value::Null));
        let (mut schema, example) = self.describe(root, asked, name);
        match name {
            "Quat" | "DQuat" => {
                let angles = json!({ "type": "array", "items": { "type": "number" }, "minItems": 3, "maxItems": 3 });
                schema = json!({ "anyOf": [schema, object(json!({ "degrees": angles }), &["degrees"])] });
            }
            "Layers" => {
                let list = json!({ "type": "array", "items": { "type": ["string", "integer"] } });
                schema =
                    json!({ "anyOf": [{ "type": "string" }, list, object(json!({ "except": list }), &["except"])] });
            }
            _ => {}
        }
        assert!(self.definitions.insert(unique.clone(), schema).is_none(), "two types are named {unique}");
        self.known[place].2 = example.clone();
        (reference(&unique), example)
    }

    fn inner(&mut self, root: Root, index: usize, owner: &str) -> Found {
        self.path.push((index, Vec::new()));
        let found = self.explore(root, owner);
        self.path.pop();
        found
    }

    fn describe(&mut self, root: Root, asked: Asked, owner: &str) -> Found {
        match asked {
            Asked::Leaf(schema, example) => (schema, example),
            Asked::Newtype => self.inner(root, 0, owner),
            Asked::Option => (json!({ "anyOf": [self.part(root, 0, &[]).0, { "type": "null" }] }), Value::Null),
            Asked::TextOr => (json!({ "anyOf": [{ "type": "string" }, self.inner(root, 0, owner).0] }), json!("")),
            Asked::List => (json!({ "type": "array", "items": self.part(root, 0, &[]).0 }), json!([])),
            Asked::Map => {
                let key = self.part(root, 0, &[]).1;
                (json!({ "type": "object", "additionalProperties": self.part(root, 1, &[key]).0 }), json!({}))
            }
            Asked::Tuple(count) => {
                let (mut schemas, mut examples) = (Vec::new(), Vec::new());
                for index in 0..count {
                    let (schema, example) = self.part(root, index, &examples);
                    schemas.push(schema);
                    examples.push(example);
                }
                let is_alike = schemas.iter().all(|schema| *schema == schemas[0]);
                let (key, items) =
                    if is_alike { ("items", schemas.swap_remove(0)) } else { ("prefixItems", schemas.into()) };
                (json!({ "type": "array", key: items, "minItems": count, "maxItems": count }), examples.into())
            }
            Asked::Struct(name, fields) => self.describe_struct(root, (name, fields), owner),
            Asked::Enum(variants) => {
                let (mut names, mut forms, mut examples) = (Vec::new(), Vec::new(), Vec::new());
                for (index, &variant) in variants.iter().enumerate() {
                    match self.inner(root, index, owner) {
                        (Value::Bool(false), _) => {
                            names.push(variant);
                            examples.push(json!(variant));
                        }
                        (schema, example) => {
                            let mut form = object(json!({ variant: schema }), &[variant]);
                            form["maxProperties"] = 1.into();
                            forms.push(form);
                            examples.push(json!({ variant: example }));
                        }
                    }
                }
                forms.extend((!names.is_empty()).then(|| json!({ "enum": names })));
                (
                    if forms.len() == 1 { forms.swap_remove(0) } else { json!({ "anyOf": forms }) },
                    examples.swap_remove(0),
                )
            }
        }
    }

    fn describe_struct(&mut self, root: Root, (name, fields): (&str, &[&'static str]), owner: &str) -> Found {
        let template = defaults::table().of(name, fields.iter().copied());
        let (mut properties, mut required, mut examples) = (Map::new(), Vec::new(), Map::new());
        for (index, &field) in
            fields.iter().enumerate().filter(|(_, field)| !template.is_some_and(|it| it.is_running(field)))
        {
            let (mut schema, example) = self.part(root, index, &[]);
            match template.and_then(|template| template.default(field)) {
                Some(default) => schema["default"] = default.clone(),
                None if schema["anyOf"][1]["type"] == "null" || OPTIONAL.contains(&(owner, field)) => {}
                None => required.push(field),
            }
            properties.insert(field.into(), schema);
            examples.insert(field.into(), example);
        }
        (object(properties.into(), &required), examples.into())
    }

    /// The members of a struct's own schema.
    fn properties(&mut self, root: Root, name: &str) -> Value {
        self.explore(root, "");
        self.definitions.remove(name).expect("it has just been explored")["properties"].take()
    }
}

fn object(properties: Value, required: &[&str]) -> Value {
    let mut schema = json!({ "type": "object", "properties": properties });
    required.first().into_iter().for_each(|_| schema["required"] = required.into());
    schema
}

fn schema() -> Value {
    let (mut explorer, registry) = (Explorer::default(), World::new().registry);
    let components = registry.components.each().filter(|(name, _)| !DERIVED.contains(name));
    let components: Value =
        components.map(|(name, readers)| (name, explorer.explore(readers.scene.probe, "").0)).collect();
    let (mut node, mut scene) =
        (explorer.properties(root::<Record>, "Record"), explorer.properties(root::<Settings>, "Settings"));
    let children = json!({ "type": "array", "items": reference("Node") });
    (node["components"], node["children"], scene["children"]) = (object(components, &[]), children.clone(), children);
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
    explorer
        .definitions
        .insert("Number".into(), json!({ "anyOf": [{ "type": "number" }, { "enum": ["inf", "-inf", "NaN"] }] }));
    let mut schema = object(head, &["format", "version", "scene"]);
    schema["$schema"] = "https://json-schema.org/draft/2020-12/schema".into();
    (schema["title"], schema["$defs"]) = ("A fourfold scene".into(), explorer.definitions.into());
    schema
}

#[test]
fn the_published_schema_is_that_of_the_reader() {
    let path = concat!(env!("CARGO_MANIFEST_DIR"), "/../../docs/scene.schema.json");
    let text = fourfold_notation::print(&lexicon::reading(&Anything, schema));
    if std::env::var_os("FOURFOLD_BLESS").is_some() {
        std::fs::write(path, &text).unwrap();
    }
    assert!(
        std::fs::read_to_string(path).unwrap() == text,
        "the format has changed. FOURFOLD_BLESS=1 writes the schema"
    );
}
