//! The one way in which a scene is laid out, so that equal scenes are equal files and a small change is a small diff.

use std::fmt::Write;

use serde_json::{Map, Value};

/// A value that fits in this many bytes stays on its line.
const SHORT: usize = 80;
/// These keys come first, and the rest are in alphabetical order.
const FIRST: [&str; 12] =
    ["$schema", "format", "version", "type", "id", "name", "parent", "position", "rotation", "scale", "kind", "shape"];

fn rank(key: &str) -> (usize, &str) {
    (FIRST.iter().position(|first| *first == key).unwrap_or(FIRST.len()), key)
}

fn write_key(text: &mut String, key: &str) {
    if key.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'_') {
        text.extend(["\"", key, "\": "]);
    } else {
        _ = write!(text, "{}: ", Value::from(key));
    }
}

fn ordered(object: &Map<String, Value>) -> Vec<(&String, &Value)> {
    let mut members: Vec<_> = object.iter().collect();
    members.sort_by_key(|&(key, _)| rank(key));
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
                text.push_str(if index > 0 { ", " } else { "" });
                write_key(text, key);
                inline(item, text, end)
            });
            text.push('}');
            fits
        }
        Value::Number(number) => write!(text, "{number}").is_ok(),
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
        write_key(&mut self.item().text, key);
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

    /// As [`members`](Self::members), with one more: an object whose values have been printed already, each as it would be at
    /// [`inner_depth`](Self::inner_depth). It is left out if it has none.
    pub fn members_and(
        &mut self,
        object: &Map<String, Value>,
        key: &str,
        parts: &mut [(&str, impl AsRef<str>)],
    ) -> &mut Self {
        let members = ordered(object);
        let (before, after) = members.split_at(members.partition_point(|(other, _)| rank(other) < rank(key)));
        before.iter().for_each(|(key, value)| _ = self.key(key).value(value));
        if !parts.is_empty() {
            parts.sort_by_key(|&(key, _)| rank(key));
            self.key(key).printed_object(parts);
        }
        after.iter().for_each(|(key, value)| _ = self.key(key).value(value));
        self
    }

    /// How deep the members of a member of the open object are.
    pub fn inner_depth(&self) -> usize {
        self.open.len() + 1
    }

    fn printed_object(&mut self, parts: &[(&str, impl AsRef<str>)]) {
        let start = self.text.len();
        let fits = parts.iter().enumerate().all(|(index, (key, part))| {
            self.text.push_str(if index > 0 { ", " } else { "{" });
            write_key(&mut self.text, key);
            self.text.push_str(part.as_ref());
            self.text.len() < start + SHORT && !part.as_ref().contains('\n')
        });
        if fits {
            return self.text.push('}');
        }
        self.text.truncate(start);
        self.open_object();
        parts.iter().for_each(|(key, part)| _ = self.key(key).printed(part.as_ref()));
        self.close();
    }

    /// Adds a value that has been printed already.
    pub fn printed(&mut self, text: &str) -> &mut Self {
        self.text.push_str(text);
        self
    }

    /// How many bytes it has so far.
    pub fn written(&self) -> usize {
        self.text.len()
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
