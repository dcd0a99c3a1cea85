//! What the fields of a struct are when a file leaves them out.

use rustc_hash::FxHashMap;
use serde::Serialize;
use serde_json::{Map, Value};

use crate::{Style, to_value};

#[derive(Debug)]
pub struct Template {
    /// Every field, as a sample has it.
    values: Map<String, Value>,
    required: &'static [&'static str],
    /// These are running state. They are never written or read, and so are always the sample's.
    running: &'static [&'static str],
}

impl Template {
    pub fn default(&self, field: &str) -> Option<&Value> {
        self.values.get(field).filter(|_| !self.required.contains(&field))
    }

    pub fn is_running(&self, field: &str) -> bool {
        self.running.contains(&field)
    }
}

/// By the struct's name.
#[derive(Debug, Default)]
pub struct Defaults(FxHashMap<&'static str, Template>);

impl Defaults {
    /// Takes a struct's defaults from a sample. Those of the structs inside it must have been added already.
    ///
    /// # Panics
    ///
    /// The sample is not a struct with the fields that are named.
    pub fn add(
        &mut self,
        name: &'static str,
        sample: &impl Serialize,
        required: &'static [&'static str],
        running: &'static [&'static str],
    ) {
        let Ok(Value::Object(values)) = to_value(sample, self, Style::Lean) else { panic!("{name} is not a struct") };
        required.iter().chain(running).for_each(|field| assert!(values.contains_key(*field), "{name} has no {field}"));
        self.0.insert(name, Template { values, required, running });
    }

    /// A part of a sample, for a struct that is private to it.
    ///
    /// # Panics
    ///
    /// The sample has no such part.
    pub fn part(&self, whole: &impl Serialize, pointer: &str) -> Value {
        let whole = to_value(whole, self, Style::Lean).expect("the samples are sound");
        whole.pointer(pointer).expect("the sample has the part").clone()
    }

    /// The fields tell it from another struct with the same name.
    pub fn of<'a>(&self, name: &str, mut fields: impl Iterator<Item = &'a str> + Clone) -> Option<&Template> {
        let template = self.0.get(name).filter(|template| template.values.len() == fields.clone().count())?;
        fields.all(|field| template.values.contains_key(field)).then_some(template)
    }
}
