//! The section of a scene that holds running state. It is a snapshot without code, which shares the scene's assets.

use std::collections::{BTreeMap, BTreeSet};

use base64::prelude::{BASE64_STANDARD, Engine};
use fourfold_core::{Result, require};
use fourfold_graph::damaged;
use fourfold_import::refusal;
use fourfold_notation::{from_value, parse};
use fourfold_protocol::ResolvedInput;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use xxhash_rust::xxh3::xxh3_64;

use super::Scene;
use super::manifest::Entry;
use crate::world::archive::{Code, Kind, Writer};
use crate::world::data::defaults;
use crate::world::snapshot::Snapshot;
use crate::world::{World, archive};

#[derive(Serialize, Deserialize)]
pub(super) struct Running {
    /// For the reader's eye.
    step: u64,
    /// A digest of the scene that it goes with.
    scene: String,
    /// The digest by which the snapshot knows each asset.
    assets: BTreeMap<String, String>,
    /// The names of the systems that it ran with, and how many closures listened on its nodes.
    systems: BTreeSet<String>,
    closures: usize,
    snapshot: String,
}

fn digest(definition: &str) -> String {
    format!("{:016x}", xxh3_64(definition.as_bytes()))
}

impl World {
    /// A copy in which the user holds nothing.
    pub(super) fn released(&self) -> Result<Self> {
        let mut copy = self.copy();
        let listeners = std::mem::take(&mut copy.graph.events).listeners;
        copy.apply_input(&ResolvedInput::ReleaseAll)?;
        copy.input.forget_gamepads();
        copy.input.end_step();
        (copy.input.pointing, copy.graph.events.listeners) = (Default::default(), listeners);
        Ok(copy)
    }
}

pub(super) fn capture(mut world: World, definition: &str, assets: &BTreeMap<String, Entry>) -> Result<Value> {
    let (systems, closures) =
        (world.schedule.names().map(String::from).collect(), world.graph.events.listeners.closures_on_nodes());
    (world.graph.events, world.schedule, world.stage) = Default::default();
    let ids: BTreeMap<_, _> = assets.iter().filter_map(|(key, entry)| Some((key, entry.content.id()?))).collect();
    let mut writer = Writer::new(Kind::Snapshot, &world);
    ids.values().for_each(|&id| writer.content_store.exempt(id));
    writer.snapshot(&world)?;
    Ok(json!(Running {
        step: world.graph.time.step(),
        scene: digest(definition),
        assets: ids.into_iter().map(|(key, id)| (key.clone(), format!("{id:016x}"))).collect(),
        systems,
        closures,
        snapshot: BASE64_STANDARD.encode(writer.take())
    }))
}

fn decode(text: &str) -> Result<(Running, Vec<u8>)> {
    let (running, _): (Running, _) =
        from_value(&parse(text).map_err(refusal)?, defaults::table()).map_err(|flaw| refusal(flaw.to_string()))?;
    BASE64_STANDARD.decode(&running.snapshot).map(|bytes| (running, bytes)).map_err(damaged)
}

/// How many bytes the state in a section's text unpacks to. One that is damaged is never unpacked.
pub(super) fn size(text: &str) -> u64 {
    decode(text).and_then(|(_, bytes)| archive::unpacked_size(&bytes)).unwrap_or(0)
}

/// The state in a section's text, with the systems of `program` and no listeners, and what of its code that lacks.
pub(super) fn read(scene: &Scene, text: &str, program: &World) -> Result<(Snapshot, Vec<String>)> {
    let (running, bytes) = decode(text)?;
    require!(running.scene == digest(&scene.definition()?), "the scene has been edited since");
    archive::unpacked_size(&bytes)?;
    let (mut content_store, packed) = archive::read_snapshot(&bytes)?;
    for (key, id) in &running.assets {
        let entry = scene.0.assets.get(key).filter(|entry| !entry.has_changed);
        let entry = entry.ok_or_else(|| refusal(format!("the asset {key:?} has changed since")))?;
        entry.content.supply(u64::from_str_radix(id, 16).map_err(damaged)?, &mut content_store);
    }
    let missing = running.systems.iter().filter(|name| !program.schedule.names().any(|known| known == *name));
    let mut lacks: Vec<_> =
        missing.map(|name| format!("it ran with the system {name:?}, which this world lacks")).collect();
    lacks.extend((running.closures > 0).then(|| {
        format!(
            "{} closures listened on its nodes, and are not in the file. Add them again, or use a `Handler`",
            running.closures
        )
    }));
    Ok((archive::unpack(&packed, &mut content_store, program, Code::Keep)?.snapshot, lacks))
}
