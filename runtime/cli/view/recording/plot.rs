//! Reading one number at each step of a recording.

use std::sync::mpsc::{self, Receiver, Sender};
use std::time::{Duration, Instant};

use fourfold::glam::DVec2;
use fourfold::ui::Series;
use fourfold::{Accuracy, Handle, NodeId, Recording, RecordingReader, Result, World};
use serde_json::Value;

use super::bar::Bar;

/// A longer run is read at even intervals.
const POINTS: u64 = 20_000;
/// No more of a node's fields are offered.
const FIELDS: usize = 500;
const INTERVAL: Duration = Duration::from_millis(300);
/// The parts of a node's data that have numbers to plot, in the menu's order. All but the last move with its body.
const PARTS: [&str; 4] = ["transform", "body", "joint", "components"];

/// A number of a node's, or with no node of a resource's.
#[derive(Clone)]
pub(super) struct Field {
    node: Option<NodeId>,
    pub(super) name: String,
    /// The JSON pointer to it.
    pointer: String,
}

fn data(world: &World, node: Option<NodeId>) -> Value {
    node.map_or_else(|| world.world_data(), |node| world.node_data(node).unwrap_or_default())
}

impl Field {
    pub(super) fn all(world: &World, node: Option<NodeId>) -> Vec<Self> {
        let (data, mut all) = (data(world, node), Vec::new());
        for part in PARTS.into_iter().chain(["resources"]) {
            let name = if ["components", "resources"].contains(&part) { "" } else { part };
            Self { node, name: name.into(), pointer: format!("/{part}") }.gather(&data[part], &mut all);
        }
        all
    }

    fn gather(self, value: &Value, all: &mut Vec<Self>) {
        let below = |name: &str, key: &str| Self {
            name: format!("{}{}{name}", self.name, if self.name.is_empty() { "" } else { "." }),
            pointer: format!("{}/{}", self.pointer, key.replace('~', "~0").replace('/', "~1")),
            ..self
        };
        match value {
            _ if all.len() >= FIELDS => {}
            Value::Number(_) => all.push(self),
            Value::Object(parts) => {
                parts.iter().for_each(|(key, part)| below(&key[..key.floor_char_boundary(100)], key).gather(part, all))
            }
            Value::Array(parts) => {
                for (index, part) in parts.iter().enumerate().take(FIELDS) {
                    let (key, is_vector) = (
                        index.to_string(),
                        parts.len() <= 4 && !self.pointer.starts_with("/components") && self.node.is_some(),
                    );
                    below(if is_vector { &"xyzw"[index..=index] } else { &key }, &key).gather(part, all);
                }
            }
            _ => {}
        }
    }

    /// It gives nothing for a value that may not be what the run had.
    fn read(&self, world: &World, accuracy: Accuracy) -> Option<f64> {
        let data = data(world, self.node);
        let moves_with_body = || {
            (data["body"].is_object() || data["joint"].is_object())
                && PARTS[..3].iter().any(|part| self.pointer[1..].starts_with(part))
        };
        let is_known =
            accuracy == Accuracy::Exact || (matches!(accuracy, Accuracy::Bodies { .. }) && moves_with_body());
        data.pointer(&self.pointer)?.as_f64().filter(|number| is_known && number.abs() < 1e100)
    }
}

/// A thread with a reader of its own. It ends when this is dropped.
pub(super) struct Plotter(Sender<Field>);

impl Plotter {
    pub(super) fn start(recording: Recording, bar: Bar, handle: Handle) -> Self {
        let (sender, fields) = mpsc::channel();
        std::thread::spawn(move || {
            let mut next = fields.recv().ok();
            while let Some(field) = next {
                let newer = trace(&recording, &field, bar, &handle, &fields).unwrap_or_else(|error| {
                    _ = handle.edit(move |world| bar.plot(world, &format!("{error:#}"), Series::default()));
                    None
                });
                next = newer.or_else(|| fields.recv().ok());
            }
        });
        Self(sender)
    }

    pub(super) fn plot(&self, field: Field) {
        _ = self.0.send(field);
    }
}

/// Draws the field as it reads it. It stops for another that has been asked for, and returns that.
fn trace(
    recording: &Recording,
    field: &Field,
    bar: Bar,
    handle: &Handle,
    fields: &Receiver<Field>,
) -> Result<Option<Field>> {
    let (mut reader, steps) = (RecordingReader::new(recording.clone(), &World::new())?, recording.steps());
    let (delta, stride, node) = (reader.world().time().fixed_step(), steps.div_ceil(POINTS).max(1), field.node);
    let owner = handle.query(move |world| Some(world.name(node?).ok()??.chars().take(100).collect::<String>()))?;
    let title = owner.map_or(field.name.clone(), |owner| format!("{owner}: {}", field.name));
    let (mut points, mut drawn, mut has_gaps) = (Vec::new(), Instant::now(), false);
    let wanted =
        (0..steps).step_by(stride as usize).chain(recording.stored_steps().take(POINTS as usize)).chain([steps]);
    let mut unknown_until = 0;
    for step in std::collections::BTreeSet::from_iter(wanted) {
        if let Ok(newer) = fields.try_recv() {
            return Ok(Some(newer));
        }
        if step < unknown_until {
            continue;
        }
        let accuracy = reader.seek(step)?;
        let value = field.read(reader.world(), accuracy);
        points.extend(value.map(|value| DVec2::new(step as f64 * delta, value)));
        if value.is_none() && accuracy != Accuracy::Exact {
            (has_gaps, unknown_until) = (true, recording.stored_steps().find(|&stored| stored > step).unwrap_or(steps));
        }
        if drawn.elapsed() > INTERVAL {
            let (title, series) =
                (format!("{title}, so far"), Series::default().dots(has_gaps).through(points.clone()));
            handle.try_edit(move |world| bar.plot(world, &title, series))?;
            drawn = Instant::now();
        }
    }
    let title = if has_gaps { format!("{title}, where it is known without the program") } else { title };
    handle
        .try_edit(move |world| bar.plot(world, &title, Series::default().dots(has_gaps).through(points)))
        .map(|()| None)
}
