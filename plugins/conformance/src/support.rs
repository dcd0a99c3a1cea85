//! What many cases share.

use std::fmt::Debug;

use fourfold::prelude::*;
use fourfold::{ErrorCode, Result};
use serde::{Deserialize, Serialize};

pub(crate) const DT: f32 = 1.0 / 60.0;

/// What systems and handlers saw, in order.
#[derive(Clone, Default, Serialize, Deserialize)]
pub(crate) struct Log(Vec<String>);

impl Resource for Log {
    const NAME: &'static str = "Log";
}

pub(crate) fn log(world: &mut World, entry: impl ToString) -> Result<()> {
    let mut entries = world.remove_resource::<Log>().unwrap_or_default();
    entries.0.push(entry.to_string());
    world.insert_resource(entries)
}

pub(crate) fn logged(world: &World) -> Vec<String> {
    world.resource::<Log>().map(|entries| entries.0.clone()).unwrap_or_default()
}

pub(crate) fn position(world: &World, node: NodeId) -> Vec3 {
    world.world_matrix(node).unwrap().translation.into()
}

#[track_caller]
pub(crate) fn assert_near(found: Vec3, expected: Vec3, tolerance: f32) {
    assert!(found.abs_diff_eq(expected, tolerance), "{found} is not within {tolerance} of {expected}");
}

#[track_caller]
pub(crate) fn assert_refused<T: Debug>(result: Result<T>, code: ErrorCode, words: &str) {
    let error = result.expect_err("it should be refused");
    assert_eq!(error.code(), code, "{error:#}");
    assert!(format!("{error:#}").contains(words), "{error:#} does not say {words:?}");
}
