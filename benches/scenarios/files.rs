//! Times saving and opening a scene.

use fourfold::prelude::*;
use fourfold::{Error, ErrorCode, Result};
use serde_json::{Value, json};

use crate::measure::rounded;
use crate::rollback::timed;

pub(crate) fn save_and_open(world: &World) -> Result<Value> {
    let failed = |error| Error::new(ErrorCode::Io, "there is no folder to save in").caused_by(error);
    let (folder, mut other) = (tempfile::tempdir().map_err(failed)?, World::new());
    let file = folder.path().join("scene.four.json");
    let ((), save) = timed(|| world.to_scene()?.save(&file))?;
    let (scene, load) = timed(|| Scene::load(&file))?;
    let (_, open) = timed(|| other.open_scene(&scene))?;
    assert_eq!(other.node_count(), world.node_count());
    let [save, load, open] = [save, load, open].map(|time| rounded(time.as_secs_f64() * 1e3));
    Ok(json!({ "save_ms": save, "load_ms": load, "open_ms": open, "bytes": file.metadata().map_err(failed)?.len() }))
}
