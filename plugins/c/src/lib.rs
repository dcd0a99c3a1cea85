//! fourfold's C interface. `include/fourfold.h` is generated from it, and begins with the rules on memory and threads.

// Every function takes pointers from C. Their safety rests on the header's rules, which each would only repeat.
#![allow(unsafe_code, clippy::missing_safety_doc)]

mod boundary;
mod handles;

mod events;
mod files;
mod input;
mod nodes;
mod robots;
mod runtime;
mod spatial;
mod views;
mod window;

pub use boundary::*;
pub use events::*;
pub use files::*;
pub use handles::*;
pub use input::*;
pub use nodes::*;
pub use robots::*;
pub use runtime::*;
pub use spatial::*;
pub use views::*;
pub use window::*;
