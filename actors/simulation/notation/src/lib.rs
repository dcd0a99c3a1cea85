//! The JSON of scene files. serde_json parses it. Going between its values and Rust's is done here, since a scene leaves
//! out defaults, holds numbers that are not finite, keeps the keys that it does not know, and names the place of a flaw.

mod defaults;
mod error;
mod marks;
mod print;
mod read;
mod text;
mod write;

pub use defaults::{Defaults, Template};
pub use error::{JsonError, Route, Step, UnknownKey, nearest};
pub use marks::unmarked;
pub use print::{Printer, print};
pub use read::from_value;
pub use text::{Place, depth, locate, members, parse, parse_as_written, too_deep};
pub use write::{Style, to_value};

use serde_json::Value;

/// A finite number. A whole one is an integer, so that `1` and `1.0` are the same.
fn number(value: f64) -> Value {
    let is_whole = value.fract() == 0.0 && value.abs() < i64::MAX as f64 && (value != 0.0 || value.is_sign_positive());
    if is_whole { (value as i64).into() } else { value.into() }
}
