//! A node's data as a list of fields, and writing one of them back.

use glam::{EulerRot, Quat, Vec3};
use serde_json::{Value, json};

use crate::{Color, Error, ErrorCode, Layers, Name, NodeId, Quantity, Result, StableId, Tag, Up, World};

/// No more fields of one component are listed, and no longer text is offered to edit.
const FIELD_LIMIT: usize = 64;
pub(super) const TEXT_LIMIT: usize = 2000;

/// The label of the field that has all of a component or a resource.
pub(super) const WHOLE: &str = "as JSON";

/// How a field is shown.
#[derive(Clone, Debug, PartialEq)]
pub(super) enum Kind {
    /// With the name of its component, if that can be removed.
    Heading(Option<String>),
    Flag,
    /// One number, or a row of so many, with their unit.
    Numbers(Option<usize>, String),
    Color,
    Text,
    /// Any other value, which is edited as JSON.
    Json,
    /// It cannot be edited.
    Fixed,
}

#[derive(Clone, Debug, PartialEq)]
pub(super) struct Field {
    /// The way to it in the node's data.
    pub(super) keys: Vec<String>,
    pub(super) label: String,
    pub(super) kind: Kind,
}

impl Field {
    pub(super) fn value<'a>(&self, data: &'a Value) -> &'a Value {
        self.keys.iter().fold(data, |value, key| step(value, key).unwrap_or(&Value::Null))
    }

    /// What a screen reader calls it, such as "Body gravity_scale".
    pub(super) fn name(&self) -> String {
        if self.label == WHOLE {
            return format!("{} {WHOLE}", self.keys[1]);
        }
        self.keys[usize::from(matches!(&*self.keys[0], "components" | "resources" | "transform"))..].join(" ")
    }
}

fn step<'a>(value: &'a Value, key: &str) -> Option<&'a Value> {
    value.get(key).or_else(|| value.get(key.parse::<usize>().ok()?))
}

/// A turn about the axis that is up comes last, so it can be any angle.
fn euler_order(world: &World) -> (EulerRot, [usize; 3]) {
    if world.up() == Up::Z { (EulerRot::ZYX, [2, 1, 0]) } else { (EulerRot::YXZ, [1, 0, 2]) }
}

/// A node's data as the inspector shows it, with its rotation in degrees and its lists of names as text.
pub(super) fn read(world: &World, node: NodeId) -> Result<Value> {
    let (mut data, (order, axes), mut degrees) = (world.node_data(node)?, euler_order(world), [0.0; 3]);
    let angles: [f32; 3] = world.transform(node)?.rotation.to_euler(order).into();
    axes.into_iter().zip(angles).for_each(|(axis, angle)| degrees[axis] = angle.to_degrees());
    data["transform"]["rotation"] = json!(degrees);
    for key in ["tags", "layers", "name", "id"] {
        let names = data[key].as_array().map_or(std::slice::from_ref(&data[key]), Vec::as_slice);
        data[key] = Vec::from_iter(names.iter().filter_map(Value::as_str)).join(", ").into();
    }
    Ok(data)
}

pub(super) fn color_of(value: &Value) -> Option<Color> {
    let parts = || {
        Some(
            <[f32; 4]>::try_from(Vec::from_iter(value.as_array()?.iter().filter_map(|it| Some(it.as_f64()? as f32))))
                .ok()?
                .into(),
        )
    };
    value.as_str().map_or_else(parts, |css| css.parse().ok()).filter(|color: &Color| color.is_valid())
}

fn add_fields(fields: &mut Vec<Field>, keys: Vec<String>, value: &Value) {
    let label = match &keys[2..] {
        [] => "value".into(),
        within => within.join("."),
    };
    let is_color = ["color", "emissive", "tint"].iter().any(|word| label.ends_with(word));
    let kind = match value {
        Value::Object(parts) if keys.len() < 6 => {
            return parts
                .iter()
                .for_each(|(key, part)| add_fields(fields, [&keys[..], std::slice::from_ref(key)].concat(), part));
        }
        Value::String(text) if text.starts_with('#') && is_color && color_of(value).is_some() => Kind::Color,
        Value::Array(_) if is_color && color_of(value).is_some() => Kind::Color,
        Value::Array(parts) if (1..=4).contains(&parts.len()) && parts.iter().all(Value::is_number) => {
            Kind::Numbers(Some(parts.len()), String::new())
        }
        Value::Bool(_) => Kind::Flag,
        Value::Number(number) if number.as_f64().is_some_and(|it| it.abs() < 9e15 || number.is_f64()) => {
            Kind::Numbers(None, String::new())
        }
        _ if value.to_string().len() > TEXT_LIMIT => Kind::Fixed,
        Value::String(text) if !text.contains(char::is_control) => Kind::Text,
        _ => Kind::Json,
    };
    fields.push(Field { keys, label, kind });
}

/// The unit of a built-in component's number, where its name tells.
fn unit_of(world: &World, data: &Value, keys: &[String]) -> String {
    let (units, joint) = (world.physics().units, &data["components"]["Joint"]["kind"]);
    let (length, last) = (units.symbol(Quantity::Length), &*keys[keys.len() - 1]);
    let travel = if joint["Hinge"].is_object() { "rad" } else { &length };
    match (&*keys[1], last) {
        ("Body" | "Collider", "mass" | "Mass") => units.symbol(Quantity::Mass),
        (
            "Mesh" | "Collider" | "Camera" | "Orbit" | "Joint",
            "radius" | "height" | "size" | "near" | "far" | "distance" | "target" | "anchor",
        ) => length,
        ("Camera" | "Orbit", "fov" | "yaw" | "pitch") => "rad".into(),
        ("Joint", "limits" | "initial_position") | ("JointCommand", "Position") => travel.into(),
        ("JointCommand", "Speed") => format!("{travel}/s"),
        _ => String::new(),
    }
}

/// A heading and the fields of a component or a resource.
fn group(keys: [&str; 2], value: &Value) -> Vec<Field> {
    let field = |label: &str, kind| Field { keys: keys.map(String::from).into(), label: label.into(), kind };
    let mut own = vec![field(keys[1], Kind::Heading((keys[0] == "components").then(|| keys[1].into())))];
    add_fields(&mut own, keys.map(String::from).into(), value);
    if own.len() > FIELD_LIMIT {
        own.truncate(FIELD_LIMIT);
    }
    // With this, an option can be cleared, and another variant chosen.
    if value.as_object().is_some_and(|parts| !parts.is_empty()) && value.to_string().len() <= TEXT_LIMIT {
        own.push(field(WHOLE, Kind::Json));
    } else if own.len() == FIELD_LIMIT {
        own.push(field("whole", Kind::Fixed));
    }
    own
}

/// The fields of the resources in a world's data.
pub(super) fn list_resources(data: &Value) -> Vec<Field> {
    data["resources"]
        .as_object()
        .into_iter()
        .flatten()
        .flat_map(|(name, value)| group(["resources", name], value))
        .collect()
}

/// The fields of what [`read`] gave.
pub(super) fn list(world: &World, data: &Value) -> Vec<Field> {
    let field = |keys: &[&str], kind| Field {
        keys: keys.iter().map(|&key| key.into()).collect(),
        label: keys[keys.len() - 1].into(),
        kind,
    };
    let (length, vector) =
        (world.physics().units.symbol(Quantity::Length), |unit: &str| Kind::Numbers(Some(3), unit.into()));
    let mut fields = vec![
        field(&["name"], Kind::Text),
        field(&["transform", "position"], vector(&length)),
        field(&["transform", "rotation"], vector("°")),
        field(&["transform", "scale"], vector("")),
        field(&["visible"], Kind::Flag),
        field(&["enabled"], Kind::Flag),
    ];
    for (name, value) in data["components"].as_object().into_iter().flatten() {
        for mut field in group(["components", name], value) {
            if let Kind::Numbers(_, unit) = &mut field.kind {
                *unit = unit_of(world, data, &field.keys);
            }
            fields.push(field);
        }
    }
    for (key, title) in [("body", "Motion"), ("joint", "Joint's status"), ("metadata", "Metadata")] {
        let names = data[key].as_object().into_iter().flat_map(|all| all.keys()).take(FIELD_LIMIT);
        let heading = names.clone().next().map(|_| Field { label: title.into(), ..field(&[key], Kind::Heading(None)) });
        fields.extend(heading.into_iter().chain(names.map(|name| field(&[key, name], Kind::Fixed))));
    }
    fields.extend([
        Field { label: "Node".into(), ..field(&["id"], Kind::Heading(None)) },
        field(&["id"], Kind::Text),
        field(&["tags"], Kind::Text),
        field(&["layers"], Kind::Text),
        field(&["opacity"], Kind::Numbers(None, String::new())),
        field(&["transform", "pivot"], vector(&length)),
        field(&["authority"], Kind::Fixed),
    ]);
    // A text input would give back less than it was given.
    let is_too_much = |text: &str| text.len() > TEXT_LIMIT || text.contains(char::is_control);
    for field in
        fields.iter_mut().filter(|it| it.kind == Kind::Text && it.value(data).as_str().is_some_and(is_too_much))
    {
        field.kind = Kind::Fixed;
    }
    fields
}

/// Adds the schemas that a schema stands for: itself, what it refers to, and its alternatives.
fn add_alternatives<'a>(schema: &'a Value, root: &'a Value, depth: usize, found: &mut Vec<&'a Value>) {
    let referred = schema["$ref"].as_str().and_then(|to| root.pointer(to.strip_prefix('#')?));
    let others = ["anyOf", "oneOf", "allOf"].into_iter().filter_map(|key| schema[key].as_array()).flatten();
    found.push(schema);
    referred
        .into_iter()
        .chain(others)
        .filter(|_| depth < 6)
        .for_each(|it| add_alternatives(it, root, depth + 1, found));
}

/// The words that a field of a component may be, if it is one of a few.
pub(super) fn choices(world: &World, field: &Field) -> Option<Vec<String>> {
    let ([section, name], within) = field.keys.split_first_chunk()?;
    let root = crate::reflect::schema(world, name).ok().filter(|_| section == "components")?;
    let mut schemas = Vec::new();
    add_alternatives(&root, &root, 0, &mut schemas);
    for key in within {
        let parts: Vec<_> = schemas.drain(..).filter_map(|schema| schema["properties"].get(key)).collect();
        parts.into_iter().for_each(|part| add_alternatives(part, &root, 0, &mut schemas));
    }
    let words =
        schemas.iter().flat_map(|schema| schema["enum"].as_array().into_iter().flatten().chain([&schema["const"]]));
    Some(words.filter_map(Value::as_str).map(String::from).collect::<Vec<_>>()).filter(|words| words.len() > 1)
}

/// A component's or a resource's data, with one value replaced.
fn with_value(mut data: Value, within: &[impl AsRef<str>], value: Value) -> Result<Value> {
    let place = within.iter().try_fold(&mut data, |value, key| match value {
        Value::Array(parts) => parts.get_mut(key.as_ref().parse::<usize>().ok()?),
        other => other.get_mut(key.as_ref()),
    });
    *place.ok_or_else(|| Error::new(ErrorCode::NotFound, "it no longer has that field"))? = value;
    Ok(data)
}

pub(super) fn write_resource(world: &mut World, keys: &[String], value: Value) -> Result<()> {
    let data = with_value(world.world_data()["resources"][&keys[1]].take(), &keys[2..], value)?;
    world.set_resource_data(&keys[1], &data)
}

/// Sets one value of what [`read`] gives, and no other.
pub(super) fn write(world: &mut World, node: NodeId, keys: &[String], value: Value) -> Result<()> {
    let (text, number) = (value.as_str().unwrap_or_default().trim(), value.as_f64().unwrap_or_default() as f32);
    let names = || text.split(',').map(str::trim).filter(|name| !name.is_empty());
    match Vec::from_iter(keys.iter().map(String::as_str))[..] {
        ["name"] => world.insert(node, Name::new(text)),
        ["id"] => world.insert(node, StableId::new(text)),
        ["visible"] => world.set_visible(node, value == true),
        ["enabled"] => world.set_enabled(node, value == true),
        ["opacity"] => world.set_opacity(node, number),
        ["tags"] => {
            let before: Vec<_> = world.tags(node)?.map(String::from).collect();
            before.iter().try_for_each(|old| world.remove_tag(node, old).map(drop))?;
            names().try_for_each(|name| world.insert(node, Tag::new(name)))
        }
        ["layers"] => {
            let layers = names().try_fold(Layers::NONE, |all, name| world.layer(name).map(|layer| all | layer))?;
            world.insert(node, layers)
        }
        ["transform", part, axis] => {
            let (mut transform, axis) = (world.transform(node)?, axis.parse::<usize>().unwrap_or(0));
            let (order, axes) = euler_order(world);
            match part {
                "position" => transform.position[axis] = number,
                "scale" => transform.scale[axis] = number,
                "pivot" => transform.pivot[axis] = number,
                _ => {
                    let mut angles = Vec3::from(transform.rotation.to_euler(order));
                    angles[axes.iter().position(|&it| it == axis).unwrap_or(0)] = number.to_radians();
                    transform.rotation = Quat::from_euler(order, angles.x, angles.y, angles.z);
                }
            }
            world.teleport(node, transform)
        }
        ["components", name, ref within @ ..] => {
            let data = with_value(world.component_data(node, name)?, within, value.clone())?;
            world.set_component_data(node, name, &data)
        }
        _ => Err(Error::new(ErrorCode::InvalidValue, "that cannot be edited")),
    }
}
