//! The one way in which a scene is laid out, so that equal scenes are equal files and a small change is a small diff.

use std::fmt::Write;

use serde_json::{Map, Value};

/// A value that fits in this many bytes stays on its line.
const SHORT: usize = 80;
/// These keys come first, and the rest are in alphabetical order.
const FIRST: [&str; 12] =
    ["$schema", "format", "version", "type", "id", "name", "parent", "position", "rotation", "scale", "kind", "shape"];

fn ordered(object: &Map<String, Value>) -> Vec<(&String, &Value)> {
    let mut members: Vec<_> = object.iter().collect();
    members.sort_by_key(|&(key, _)| (FIRST.iter().position(|first| first == key).unwrap_or(FIRST.len()), key));
    members
}

/// Writes a value on one line, unless that would take the text past `end`.
fn inline(value: &Value, text: &mut String, end: usize) -> bool {
    let fits = match value {
        Value::Array(items) => {
            text.push('[');
            let fits = items.iter().enumerate().all(|(index, item)| {
                text.push_str(if index > 0 { ", " } else { "" });
                inline(item, text, end)
            });
            text.push(']');
            fits
        }
        Value::Object(object) => {
            text.push('{');
            let fits = ordered(object).into_iter().enumerate().all(|(index, (key, item))| {
                _ = write!(text, "{}{}: ", if index > 0 { ", " } else { "" }, Value::from(&**key));
                inline(item, text, end)
            });
            text.push('}');
            fits
        }
        leaf => write!(text, "{leaf}").is_ok(),
    };
    fits && text.len() <= end
}

/// Text that is written from the outside in.
#[derive(Default)]
pub struct Printer {
    text: String,
    /// The bracket that will close each object or list that is open.
    open: Vec<char>,
    is_first: bool,
}

impl Printer {
    /// For a value that will be put this many objects and lists deep.
    pub fn inside(depth: usize) -> Self {
        Self { open: vec![' '; depth], ..Self::default() }
    }

    fn line(&mut self) {
        self.text.push('\n');
        self.open.iter().for_each(|_| self.text.push_str("  "));
    }

    /// Begins the next item of a list.
    pub fn item(&mut self) -> &mut Self {
        self.text.extend((!std::mem::take(&mut self.is_first)).then_some(','));
        self.line();
        self
    }

    /// Begins the next member of an object.
    pub fn key(&mut self, key: &str) -> &mut Self {
        _ = write!(self.item().text, "{}: ", Value::from(key));
        self
    }

    pub fn open_object(&mut self) -> &mut Self {
        self.text.push('{');
        self.open.push('}');
        self.is_first = true;
        self
    }

    pub fn open_list(&mut self) -> &mut Self {
        self.text.push('[');
        self.open.push(']');
        self.is_first = true;
        self
    }

    pub fn close(&mut self) -> &mut Self {
        let bracket = self.open.pop();
        if !std::mem::take(&mut self.is_first) {
            self.line();
        }
        self.text.extend(bracket);
        self
    }

    pub fn members(&mut self, object: &Map<String, Value>) -> &mut Self {
        ordered(object).into_iter().for_each(|(key, value)| _ = self.key(key).value(value));
        self
    }

    pub fn value(&mut self, value: &Value) -> &mut Self {
        let start = self.text.len();
        let is_flat = match value {
            Value::Array(items) => items.len() <= 16 && items.iter().all(Value::is_number),
            other => !other.is_object(),
        };
        if inline(value, &mut self.text, if is_flat { usize::MAX } else { start + SHORT }) {
            return self;
        }
        self.text.truncate(start);
        match value {
            Value::Object(object) => self.open_object().members(object).close(),
            items => {
                self.open_list();
                items.as_array().into_iter().flatten().for_each(|item| _ = self.item().value(item));
                self.close()
            }
        }
    }

    /// Adds a value that has been printed already.
    pub fn printed(&mut self, text: &str) -> &mut Self {
        self.text.push_str(text);
        self
    }

    pub fn finish(self) -> String {
        self.text
    }
}

pub fn print(value: &Value) -> String {
    let mut printer = Printer::default();
    printer.value(value);
    printer.finish() + "\n"
}
