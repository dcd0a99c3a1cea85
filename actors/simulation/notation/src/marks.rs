//! The marked form of a value, for one that plain JSON would change.
//!
//! Serde reads a tagged, untagged or flattened value before it knows its type, so `"inf"` stays a string there, `1.0` becomes a
//! whole number, and a key stays text. Within `{"$exact": ...}`, an object of one of the keys below says what is meant.

use serde_json::Value;

pub(crate) const EXACT: &str = "$exact";
/// A number with a fraction, though it is whole or not finite.
pub(crate) const FLOAT: &str = "$float";
/// A `Some`, though its content is `null`.
pub(crate) const SOME: &str = "$some";
/// A map, as a list of pairs.
pub(crate) const MAP: &str = "$map";

/// What is under a mark, if the value is that mark.
pub(crate) fn under<'a>(mark: &str, value: &'a Value) -> Option<&'a Value> {
    value.as_object().filter(|object| object.len() == 1)?.get(mark)
}

/// A value without its outermost mark, if it has that.
pub fn unmarked(value: &mut Value) -> &mut Value {
    if under(EXACT, value).is_some() { &mut value[EXACT] } else { value }
}
