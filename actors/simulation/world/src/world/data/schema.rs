//! Works out a type's JSON Schema from the way that it reads itself.

mod probe;

use std::any::Any;
use std::num::NonZeroU32;

use fourfold_core::scene_names::NameLookup;
use fourfold_core::{NodeId, Result, scene_names};
use serde_json::{Map, Value, json};

use super::defaults;
use probe::{Asked, ask};
pub(crate) use probe::{Root, root};

/// Fields that serde itself fills in.
const OPTIONAL: [(&str, &str); 5] = [
    ("Wiring", "textures"),
    ("Wiring", "reach"),
    ("Path", "radius"),
    ("Versions", "components"),
    ("Versions", "resources"),
];

pub(crate) struct Anything;

impl NameLookup for Anything {
    fn node(&self, _: &str) -> Result<NodeId> {
        Ok(NodeId::from_parts(0, NonZeroU32::MIN))
    }

    fn layer(&self, _: &str) -> Result<u32> {
        Ok(0)
    }

    fn asset(&self, _: &str, _: &mut dyn Any) -> Result<()> {
        Ok(())
    }

    fn blank(&self, _: fourfold_core::Size) -> Result<()> {
        Ok(())
    }
}

/// A schema, and a value that fits it.
pub(crate) type Found = (Value, Value);

#[derive(Default)]
pub(crate) struct Explorer {
    pub(crate) definitions: Map<String, Value>,
    /// Each named type's name here, and its example.
    known: Vec<(&'static str, String, Value)>,
    /// Which part is taken at each level, with examples of those that must come before it.
    path: Vec<(usize, Vec<Value>)>,
}

pub(crate) fn reference(name: &str) -> Value {
    json!({ "$ref": format!("#/$defs/{name}") })
}

/// The schema of one type, and the definitions that it refers to.
pub(crate) fn schema_of(root: Root) -> (Value, Value) {
    let mut explorer = Explorer::default();
    let (schema, _) = scene_names::reading(&Anything, || explorer.explore(root, ""));
    explorer.define_number();
    (schema, explorer.definitions.into())
}

impl Explorer {
    pub(crate) fn define_number(&mut self) {
        let number = json!({ "anyOf": [{ "type": "number" }, { "enum": ["inf", "-inf", "NaN"] }] });
        self.definitions.insert("Number".into(), number);
    }

    fn part(&mut self, root: Root, index: usize, before: &[Value]) -> Found {
        self.path.push((index, before.into()));
        let found = self.explore(root, "");
        self.path.pop();
        found
    }

    pub(crate) fn explore(&mut self, root: Root, owner: &str) -> Found {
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
        let unique = if words[0] == "filtra_types" {
            format!("svg.{name}")
        } else if is_taken {
            format!("{}.{name}", words[words.len() - 2])
        } else {
            name.into()
        };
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
}

pub(crate) fn object(properties: Value, required: &[&str]) -> Value {
    let mut schema = json!({ "type": "object", "properties": properties });
    required.first().into_iter().for_each(|_| schema["required"] = required.into());
    schema
}
