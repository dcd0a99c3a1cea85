//! What is wrong in a value, and where.

use std::fmt::{self, Display};

use serde::{Deserialize, Serialize, de, ser};
use serde_json::Value;

pub(crate) const MISSING: &str = "it lacks the field";

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Step {
    Key(String),
    Index(usize),
}

/// The way down to a part of a value.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Route(pub Vec<Step>);

impl Route {
    /// The same, from the object that has the value under `key`.
    #[must_use]
    pub fn under(mut self, key: &str) -> Self {
        self.0.insert(0, Step::Key(key.into()));
        self
    }

    /// The key at its end, or nothing if that is an index.
    pub fn last_key(&self) -> &str {
        if let Some(Step::Key(key)) = self.0.last() { key } else { "" }
    }

    /// Puts a value at its end, if the object that is to hold it is there.
    pub fn put(&self, root: &mut Value, value: &Value) -> bool {
        let Some((Step::Key(last), above)) = self.0.split_last() else { return false };
        let holder = above.iter().try_fold(root, |value, step| match step {
            Step::Key(key) => value.get_mut(key),
            Step::Index(index) => value.get_mut(index),
        });
        holder
            .and_then(Value::as_object_mut)
            .map(|holder| holder.entry(last).or_insert_with(|| value.clone()))
            .is_some()
    }
}

impl Display for Route {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.iter().enumerate().try_for_each(|(depth, step)| match step {
            Step::Key(key) => write!(f, "{}{}", if depth == 0 { "" } else { "." }, key.escape_debug()),
            Step::Index(index) => write!(f, "[{index}]"),
        })
    }
}

/// A key that its object does not have.
#[derive(Clone, Debug)]
pub struct UnknownKey {
    pub route: Route,
    pub value: Value,
    /// The keys that the object does have.
    pub known: &'static [&'static str],
}

#[derive(Debug)]
pub struct JsonError {
    pub message: String,
    /// `None` until the innermost reader that knows where it is has seen it.
    pub route: Option<Route>,
}

/// A question about the name that is most like a wrong one, or nothing.
pub fn nearest<'a>(wrong: &str, known: impl IntoIterator<Item = &'a str>) -> String {
    let wrong = wrong.chars().take(64).collect::<String>().to_lowercase();
    let similarity = |name: &'a str| (strsim::jaro(&wrong, &name.to_lowercase()), name);
    let best = known
        .into_iter()
        .map(similarity)
        .filter(|(similarity, _)| *similarity > 0.75)
        .max_by(|a, b| a.0.total_cmp(&b.0));
    best.map(|(_, name)| format!(". Did you mean {name:?}?")).unwrap_or_default()
}

impl Display for JsonError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.route.iter().filter(|route| !route.0.is_empty()).try_for_each(|route| write!(f, "{route}: "))?;
        f.write_str(&self.message)
    }
}

impl std::error::Error for JsonError {}

impl ser::Error for JsonError {
    fn custom<T: Display>(message: T) -> Self {
        Self { message: message.to_string(), route: None }
    }
}

impl de::Error for JsonError {
    fn custom<T: Display>(message: T) -> Self {
        Self { message: message.to_string(), route: None }
    }

    fn unknown_variant(found: &str, known: &'static [&'static str]) -> Self {
        let hint = nearest(found, known.iter().copied());
        de::Error::custom(format_args!("{found:?} is not one of {}{hint}", known.join(", ")))
    }

    fn missing_field(field: &'static str) -> Self {
        de::Error::custom(format_args!("{MISSING} {field:?}"))
    }
}
