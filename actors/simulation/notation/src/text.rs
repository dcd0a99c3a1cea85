//! Reading JSON text a part at a time, so that a large scene is never in memory as one tree.

use std::fmt;

use serde::Deserialize;
use serde::de::{Deserializer, Error, MapAccess, SeqAccess, Visitor};
use serde_json::value::RawValue;
use serde_json::{Map, Value};

use crate::{Route, Step, number};

/// A line and a column, each from 1.
#[derive(Clone, Copy, Debug)]
pub struct Place(pub usize, pub usize);

impl Place {
    /// Where a slice of the text begins.
    pub fn of(text: &str, part: &str) -> Self {
        let before = &text[..part.as_ptr().addr() - text.as_ptr().addr()];
        let line = &before[before.rfind('\n').map_or(0, |end| end + 1)..];
        Self(before.matches('\n').count() + 1, line.chars().count() + 1)
    }
}

impl fmt::Display for Place {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "line {}, column {}", self.0, self.1)
    }
}

/// Where the text first nests more than `limit` deep. Nothing else here checks that.
pub fn too_deep(text: &str, limit: u32) -> Option<Place> {
    depth(text, limit).err()
}

/// How deep the text nests, or where it first nests more than `limit` deep.
pub fn depth(text: &str, limit: u32) -> Result<u32, Place> {
    let (mut depth, mut deepest, mut in_string, mut escaped) = (0_u32, 0, false, false);
    let at = text.bytes().position(|byte| {
        match byte {
            _ if escaped => escaped = false,
            b'"' => in_string = !in_string,
            _ if in_string => escaped = byte == b'\\',
            b'[' | b'{' => (depth, deepest) = (depth + 1, deepest.max(depth + 1)),
            b']' | b'}' => depth = depth.saturating_sub(1),
            _ => {}
        }
        depth > limit
    });
    at.map_or(Ok(deepest), |at| Err(Place::of(text, &text[at..])))
}

fn read<'a, T: Deserialize<'a>>(text: &'a str) -> serde_json::Result<T> {
    let mut parser = serde_json::Deserializer::from_str(text);
    parser.disable_recursion_limit();
    T::deserialize(&mut parser)
}

/// The value of text that has been found to be JSON, unless it has a key twice or a number that is out of range.
pub fn parse(text: &str) -> Result<Value, String> {
    read(text).map(|Tidy(value)| value).map_err(without_place)
}

/// As [`parse`], for free-form data, in which `1.0` is not `1`.
pub fn parse_as_written(text: &str) -> Result<Value, String> {
    parse(text).and_then(|_| read(text).map_err(without_place))
}

/// The keys of an object, with the text of each value.
pub fn members(text: &str) -> Result<Vec<(String, &str)>, String> {
    let Members(mut members) = read(text).map_err(without_place)?;
    members.sort_by(|a, b| a.0.cmp(&b.0));
    match members.windows(2).find(|pair| pair[0].0 == pair[1].0) {
        Some(pair) => Err(format!("it has the key {:?} twice", pair[0].0)),
        None => Ok(members),
    }
}

/// The parser counts from the start of the part, and not of the file.
fn without_place(error: serde_json::Error) -> String {
    let message = error.to_string();
    message.rsplit_once(" at line ").map_or(&*message, |(message, _)| message).into()
}

/// The text at the end of a route, or as far along it as there is any.
pub fn locate<'a>(mut text: &'a str, route: &Route) -> &'a str {
    for step in &route.0 {
        let inner = match step {
            Step::Key(key) => members(text).ok().and_then(|all| Some(all.iter().find(|(own, _)| own == key)?.1)),
            Step::Index(index) => read::<Vec<&RawValue>>(text).ok().and_then(|all| Some(all.get(*index)?.get())),
        };
        let Some(inner) = inner else { break };
        text = inner;
    }
    text
}

struct Members<'a>(Vec<(String, &'a str)>);

impl<'de> Deserialize<'de> for Members<'de> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_map(Self(Vec::new()))
    }
}

impl<'de> Visitor<'de> for Members<'de> {
    type Value = Self;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("an object")
    }

    fn visit_map<A: MapAccess<'de>>(mut self, mut members: A) -> Result<Self, A::Error> {
        while let Some((key, value)) = members.next_entry::<_, &RawValue>()? {
            self.0.push((key, value.get()));
        }
        Ok(self)
    }
}

/// A value with whole numbers as integers, and no key twice.
struct Tidy(Value);

impl<'de> Deserialize<'de> for Tidy {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_any(Self(Value::Null)).map(Self)
    }
}

macro_rules! leaves {
    ($($visit:ident $kind:ty),*) => {$(
        fn $visit<E>(self, value: $kind) -> Result<Value, E> {
            Ok(value.into())
        }
    )*};
}

impl<'de> Visitor<'de> for Tidy {
    type Value = Value;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("JSON")
    }

    leaves!(visit_bool bool, visit_i64 i64, visit_u64 u64, visit_str &str);

    fn visit_f64<E>(self, value: f64) -> Result<Value, E> {
        Ok(number(value))
    }

    fn visit_unit<E>(self) -> Result<Value, E> {
        Ok(Value::Null)
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut items: A) -> Result<Value, A::Error> {
        std::iter::from_fn(|| items.next_element().transpose()).map(|item| item.map(|Self(item)| item)).collect()
    }

    fn visit_map<A: MapAccess<'de>>(self, mut members: A) -> Result<Value, A::Error> {
        let mut object = Map::new();
        while let Some((key, Self(value))) = members.next_entry::<String, _>()? {
            if object.contains_key(&key) {
                return Err(A::Error::custom(format_args!("it has the key {key:?} twice")));
            }
            object.insert(key, value);
        }
        Ok(object.into())
    }
}
