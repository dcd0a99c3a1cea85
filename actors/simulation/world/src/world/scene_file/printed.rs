//! The text of components that have just been printed, so that a value which many nodes share is written once.

use std::rc::Rc;

use fourfold_core::{Recent, Result};
use fourfold_notation::Printer;
use serde_json::Value;

/// A value's type, its address in its store, and the depth that it is printed at.
type Key = (&'static str, usize, usize);

#[derive(Default)]
pub(super) struct PrintedComponents(Box<Recent<(Key, Rc<str>)>>);

pub(super) fn printed(value: &Value, depth: usize) -> Rc<str> {
    let mut printer = Printer::inside(depth);
    printer.value(value);
    printer.finish().into()
}

impl PrintedComponents {
    pub(super) fn get(&mut self, key @ (.., depth): Key, write: impl FnOnce() -> Result<Value>) -> Result<Rc<str>> {
        match self.0.entry(key) {
            Some((known, text)) if *known == key => Ok(text.clone()),
            entry => Ok(entry.insert((key, printed(&write()?, depth))).1.clone()),
        }
    }
}
