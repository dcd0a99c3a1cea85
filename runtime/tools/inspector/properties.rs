//! The inspector's widgets for the fields of the selected node.

use std::sync::LazyLock;

use serde_json::{Value, json};

use super::fields::{self, Field, Kind, TEXT_LIMIT};
use super::outline::Title;
use crate::tools::{shortened, tell};
use crate::ui::{
    Accessible, Align, Button, Checkbox, ColorPicker, Label, Layout, Length, Menu, NumberField, Role, ScrollView,
    TextInput,
};
use crate::{Color, Error, ErrorCode, NodeId, Parent, Result, World};

const NAME_WIDTH: Length = Length::Percent(27.0);
const AXES: [&str; 4] = ["x", "y", "z", "w"];

/// The built-in components that [`add`] has no value for.
static NEED_VALUES: LazyLock<Vec<&str>> = LazyLock::new(|| {
    let mut world = World::new();
    let names: Vec<_> = world.component_types().collect();
    names.into_iter().filter(|name| world.spawn(()).and_then(|node| add(&mut world, node, name)).is_err()).collect()
});

/// What the user has done to a widget.
pub(super) enum Entry {
    Press,
    Blur,
    Flag(bool),
    Number(f64),
    Choice(usize),
    Color(Color),
}

struct Row {
    field: Field,
    /// For a colour: its text, the button that opens its picker, and that.
    widgets: Vec<NodeId>,
    /// What they were last given.
    value: Option<Value>,
}

pub(super) struct Properties {
    title: NodeId,
    explanation: NodeId,
    list: NodeId,
    is_read_only: bool,
    node: Option<NodeId>,
    /// The fields that the rows were made for, and whether they can be edited.
    made_for: (Vec<Field>, bool),
    rows: Vec<Row>,
    /// The menu of components to add.
    adder: Option<NodeId>,
}

/// A value as text to read, with its numbers rounded.
fn reading(value: &Value) -> String {
    match value {
        Value::String(text) => shortened(text),
        Value::Number(number) if number.is_f64() => number_field("", number.as_f64().unwrap_or_default()).text(),
        Value::Array(parts) if parts.len() <= 4 => Vec::from_iter(parts.iter().map(reading)).join(", "),
        _ => shortened(&value.to_string()),
    }
}

/// One that shows a small value too, though not what is only rounding.
fn number_field(name: &str, value: f64) -> NumberField {
    NumberField::new(name).value(value).step(0.1).decimals(if (1e-6..0.01).contains(&value.abs()) { 7 } else { 3 })
}

fn text_of(kind: &Kind, value: &Value) -> String {
    value.as_str().filter(|_| *kind != Kind::Json).map_or_else(|| value.to_string(), String::from)
}

impl Row {
    fn spawn(world: &mut World, list: Parent, mut field: Field, value: &Value, is_editable: bool) -> Result<Self> {
        let (name, label) = (shortened(&field.name()), shortened(&field.label));
        let (named, wide) = (Accessible::new().label(&name), Layout::row().grow(1.0));
        let row = Parent(world.spawn((list, Layout::row().gap(4.0)))?);
        let mut widgets = Vec::new();
        if let Kind::Heading(component) = &field.kind {
            world.spawn((
                row,
                Label::new(label).weight(640.0),
                wide.margin(crate::ui::Edges::axes(0.0, 6.0)),
                Accessible::new().role(Role::Heading),
            ))?;
            let remover = (row, Button::new("Remove"), Accessible::new().label(format!("Remove {name}")));
            widgets.extend((is_editable && component.is_some()).then(|| world.spawn(remover)).transpose()?);
            return Ok(Self { field, widgets, value: None });
        }
        let caption = Label::new(label.replace(['_', '.'], " ")).muted(true).scale(0.9);
        world.spawn((row, caption, Layout::row().width(NAME_WIDTH).min(NAME_WIDTH, Length::Auto).clip(true)))?;
        field.kind = if is_editable { field.kind } else { Kind::Fixed };
        let text = TextInput::new("").limit(TEXT_LIMIT);
        match &field.kind {
            Kind::Flag => widgets.push(world.spawn((row, Checkbox::new(""), named))?),
            Kind::Numbers(count, _) => {
                for axis in &AXES[..count.unwrap_or(1)] {
                    let name = if count.is_some() { format!("{name} {axis}") } else { name.clone() };
                    widgets.push(world.spawn((row, NumberField::new(name), wide.clone().min(0.0, Length::Auto)))?);
                }
            }
            Kind::Color => {
                widgets.push(world.spawn((row, text, wide, named))?);
                widgets.push(world.spawn((
                    row,
                    Button::new("Pick"),
                    Accessible::new().label(format!("Pick {name}")),
                ))?);
                let picker = ColorPicker::new(format!("{name} picker"), Color::WHITE).has_alpha(true);
                widgets.push(world.spawn((list, picker, Layout::column().margin(8.0)))?);
                world.set_visible(widgets[2], false)?;
            }
            Kind::Text | Kind::Json => {
                let words = (field.kind == Kind::Text).then(|| fields::choices(world, &field)).flatten();
                widgets.push(match words.filter(|words| words.iter().any(|word| value == word)) {
                    Some(words) => world.spawn((row, Menu::new("", words).selected(0), wide, named))?,
                    None => world.spawn((row, text, wide, named))?,
                });
            }
            _ => widgets.push(world.spawn((row, Label::new("").scale(0.9), wide))?),
        }
        Ok(Self { field, widgets, value: None })
    }

    fn show(&mut self, world: &mut World, value: &Value) -> Result<()> {
        if matches!(self.field.kind, Kind::Heading(_)) || self.value.as_ref() == Some(value) {
            return Ok(());
        }
        self.value = Some(value.clone());
        for (index, &widget) in self.widgets.iter().enumerate() {
            match &self.field.kind {
                Kind::Flag => world.modify(widget, |checkbox: &mut Checkbox| checkbox.checked = value == true),
                Kind::Numbers(count, unit) => world.modify(widget, |field: &mut NumberField| {
                    let number = if count.is_some() { &value[index] } else { value }.as_f64().unwrap_or_default();
                    let shown = number_field(&field.label, number).unit(unit);
                    *field = match &**unit {
                        "" => shown,
                        "°" => shown.step(5.0).decimals(2),
                        _ => shown.decimals(if (1e-5..0.01).contains(&number.abs()) { 5 } else { 3 }),
                    };
                }),
                Kind::Fixed => world.modify(widget, |label: &mut Label| label.text = shortened(&reading(value))),
                _ if world.has::<Menu>(widget) => world.modify(widget, |menu: &mut Menu| {
                    menu.selected = menu.items.iter().position(|word| value == word).or(Some(0));
                }),
                _ if world.has::<ColorPicker>(widget) => world.modify(widget, |picker: &mut ColorPicker| {
                    picker.color = fields::color_of(value).unwrap_or(picker.color)
                }),
                _ if world.has::<Button>(widget) => Ok(()),
                kind => world.modify(widget, |input: &mut TextInput| {
                    input.text = text_of(kind, value).chars().take(TEXT_LIMIT).collect()
                }),
            }?;
        }
        Ok(())
    }

    /// The keys and the value that the user has entered, if that is a new one.
    fn entered(&self, world: &World, index: usize, entry: Entry) -> Option<(Vec<String>, Result<Value>)> {
        let (mut keys, widget, kind) = (self.field.keys.clone(), self.widgets[index], &self.field.kind);
        let value = match entry {
            Entry::Flag(flag) => flag.into(),
            Entry::Number(number) => {
                keys.extend(matches!(kind, Kind::Numbers(Some(_), _)).then(|| index.to_string()));
                if number.fract() == 0.0 && number.abs() < 9e15 { (number as i64).into() } else { number.into() }
            }
            Entry::Choice(item) => world.get::<Menu>(widget).ok()?.items.get(item)?.as_str().into(),
            Entry::Color(color) => {
                let bytes = u32::from_be_bytes(color.to_srgb_bytes());
                json!(format!("#{bytes:08x}"))
            }
            Entry::Press | Entry::Blur => {
                let text = &world.get::<TextInput>(widget).ok()?.text;
                self.value.as_ref().filter(|shown| text_of(kind, shown) != *text)?;
                match (kind, serde_json::from_str(text)) {
                    (Kind::Text, _) | (Kind::Color, Err(_)) => text.as_str().into(),
                    (_, Ok(value)) => value,
                    (_, Err(error)) => {
                        return Some((
                            keys,
                            Err(Error::new(ErrorCode::InvalidValue, "that is not JSON").caused_by(error)),
                        ));
                    }
                }
            }
        };
        Some((keys, Ok(value)))
    }
}

impl Properties {
    pub(super) fn spawn(world: &mut World, parent: Parent, is_read_only: bool) -> Result<Self> {
        let page = Parent(world.spawn((parent, ScrollView::new(), Layout::column().gap(4.0)))?);
        let title = world.spawn((page, Label::new(""), Accessible::new().role(Role::Heading)))?;
        let explanation = world.spawn((page, Label::new("")))?;
        let list = world.spawn((page, Layout::column().gap(4.0)))?;
        let (node, made_for, rows, adder) = Default::default();
        Ok(Self { title, explanation, list, is_read_only, node, made_for, rows, adder })
    }

    /// The one that it shows.
    pub(super) fn node(&self) -> Option<NodeId> {
        self.node
    }

    pub(super) fn refresh(&mut self, world: &mut World, node: Option<NodeId>) -> Result<()> {
        let others = world.selection().count().saturating_sub(1);
        let (data, title, explanation) = match node {
            Some(node) => {
                let title = Title(world, node).to_string()
                    + &if others > 0 { format!(", and {others} more") } else { String::new() };
                (fields::read(world, node)?, title, world.explain(node)?.to_string())
            }
            None => {
                (world.world_data(), "Nothing is selected".into(), "Click a node in the tree or in the picture.".into())
            }
        };
        world.set(self.title, Label::heading(title))?;
        let lines = Vec::from_iter(explanation.lines().map(shortened)).join("\n");
        world.set(self.explanation, Label::new(lines).muted(true).scale(0.9))?;
        let is_editable = !(self.is_read_only || world.is_replaying());
        let mut fields = if node.is_some() { fields::list(world, &data) } else { fields::list_resources(&data) };
        fields.retain(|field| is_editable || field.label != fields::WHOLE);
        let wanted = (fields, is_editable);
        if std::mem::replace(&mut self.node, node) != node || wanted != self.made_for {
            world.despawn_children(self.list)?;
            let list = Parent(self.list);
            let rows =
                wanted.0.iter().map(|field| Row::spawn(world, list, field.clone(), field.value(&data), is_editable));
            self.rows = rows.collect::<Result<_>>()?;
            let menu = (
                list,
                Menu::new("Add a component", world.component_types().filter(|name| !NEED_VALUES.contains(name))),
                Layout::row().align_self(Align::Start).margin(4.0),
            );
            self.adder = node.filter(|_| is_editable).map(|_| world.spawn(menu)).transpose()?;
            self.made_for = wanted;
        }
        self.rows.iter_mut().try_for_each(|row| row.show(world, row.field.value(&data)))
    }

    /// Makes the edit that the user has asked for, if the widget is one of its own.
    pub(super) fn enter(&mut self, world: &mut World, widget: NodeId, entry: Entry) -> Result<()> {
        if self.node.is_some_and(|node| !world.contains(node)) {
            return Ok(());
        }
        if let (Some(node), Entry::Choice(item), true) = (self.node, &entry, self.adder == Some(widget)) {
            let name = world.get::<Menu>(widget)?.items[*item].clone();
            let outcome = world.undoable(&format!("Add {name}"), |world| add(world, node, &name));
            return tell(world, outcome.map(|()| String::new()));
        }
        let found = self.rows.iter_mut().find_map(|row| Some((row.widgets.iter().position(|&it| it == widget)?, row)));
        let Some((index, row)) = found else { return Ok(()) };
        let outcome = match (&row.field.kind, &entry, self.node) {
            (Kind::Heading(Some(name)), Entry::Press, Some(node)) => {
                world.undoable(&format!("Remove {name}"), |it| it.remove_component(node, name))
            }
            (Kind::Color, Entry::Press, _) if index == 1 => {
                return world.set_visible(row.widgets[2], !world.is_visible(row.widgets[2])?);
            }
            _ => {
                let is_dragged = matches!(entry, Entry::Color(_));
                let Some((keys, value)) = row.entered(world, index, entry) else { return Ok(()) };
                let owner = self.node.map(|node| format!(" of {}", Title(world, node))).unwrap_or_default();
                let name = format!("Set {}{owner}", row.field.name());
                let edit = |world: &mut World| match self.node {
                    Some(node) => fields::write(world, node, &keys, value?),
                    None => fields::write_resource(world, &keys, value?),
                };
                // The widget shows what was typed, which may have been refused.
                row.value = None;
                if is_dragged { world.amend_undoable(&name, edit) } else { world.undoable(&name, edit) }
            }
        };
        tell(world, outcome.map(|()| String::new()))
    }
}

/// With its defaults. Some that have none get a plain value.
fn add(world: &mut World, node: NodeId, name: &str) -> Result<()> {
    fourfold_core::require!(!world.components(node)?.contains(&name), "it has a {name} already");
    match name {
        "Mesh" => world.insert(node, crate::Mesh::cuboid(1.0, 1.0, 1.0)),
        "Collider" => world.insert(node, crate::Collider::cuboid(1.0, 1.0, 1.0)),
        "Light" => world.insert(node, crate::Light::point(100.0)),
        "Highlight" => world.insert(node, crate::Highlight::new(Color::WHITE)),
        "Text" => world.insert(node, crate::Text::new("Text", 0.25)),
        _ => world
            .set_component_data(node, name, &json!({}))
            .or_else(|error| world.set_component_data(node, name, &Value::Null).or(Err(error))),
    }
}
