//! A world's state as it is stored.

use std::sync::Arc;

use fourfold_animation::Channel;
use fourfold_core::content_store::ContentStore;
use fourfold_core::{Error, ErrorCode, NodeId, Result, catching, codec, require};
use fourfold_graph::{Label, Random, StoredListeners, StoredNodes, Time, damaged};
use serde::{Deserialize, Serialize};
use serde_bytes::ByteBuf;

use super::inflate;
use super::stored_data::StoredData;
use crate::input::{Input, Pointing};
use crate::physics::{Field, FieldKind, StoredPhysics};
use crate::world::World;
use crate::world::presentation::Presentation;
use crate::world::schedule::StoredSchedule;
use crate::world::scope::StoredScope;
use crate::world::snapshot::Snapshot;

#[derive(Serialize, Deserialize)]
struct State {
    hash: u64,
    time: Time,
    random: Random,
    input: Input,
    pointing: Pointing,
    presentation: Presentation,
    layers: Vec<String>,
    nodes: StoredNodes,
    labels: Vec<(NodeId, Label)>,
    components: Vec<(String, ByteBuf)>,
    resources: Vec<(String, ByteBuf)>,
    /// The names of the fields that may be animated, by their digests.
    properties: Vec<(u64, String)>,
    physics: StoredPhysics,
    systems: StoredSchedule,
    listeners: StoredListeners,
    stage: StoredScope,
}

pub(super) fn encode(world: &World) -> Result<Vec<u8>> {
    require!(!world.graph.events.has_waiting(), "events were waiting to be delivered. Take it in an edit of its own");
    let named =
        |name: &str, bytes: Result<Vec<u8>>| Ok((name.to_owned(), bytes.map_err(|error| error.context(name))?.into()));
    let stores = world.graph.stores.all().filter(|store| store.has_persistent());
    let (input, label) =
        (world.input.persistent(), |node| Some((node, world.graph.labels.of_node.get(&node)?.clone())));
    codec::encode(&State {
        hash: world.state_hash(),
        time: world.graph.time,
        random: world.graph.random.clone(),
        pointing: input.pointing.clone(),
        input,
        presentation: world.presentation.clone(),
        layers: world.graph.labels.layer_names.clone(),
        nodes: StoredNodes::of(&world.graph.nodes),
        labels: world.graph.nodes.persistent_ids().filter_map(label).collect(),
        components: stores.map(|store| named(store.name(), store.encode())).collect::<Result<_>>()?,
        resources: world.resources.encoded().map(|(name, bytes)| named(name, bytes)).collect::<Result<_>>()?,
        properties: world.animation.properties.iter().map(|(&id, field)| (id, field.name.clone())).collect(),
        physics: StoredPhysics::of(&world.physics)?,
        systems: StoredSchedule::of(&world.schedule),
        listeners: StoredListeners::of(&world.graph.events),
        stage: StoredScope::of(&world.stage),
    })
}

/// Where the systems and listeners of a loaded snapshot come from.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Code {
    /// They are those that it names, each found in the program's world.
    Bind,
    /// Systems and closures are all of the program's, whatever it names.
    Keep,
    /// There are none. Components and resources that the program does not know are kept as data.
    Omit,
}

pub(crate) struct Loaded {
    pub(crate) snapshot: Snapshot,
    /// Whether the program's systems and listeners are just those that it names.
    pub(crate) same_code: bool,
    /// What it names that was left out, in words.
    pub(crate) omitted: Vec<String>,
}

pub(crate) fn unpack(packed: &[u8], content_store: &mut ContentStore, program: &World, code: Code) -> Result<Loaded> {
    load(&inflate(packed)?, content_store, program, code)
}

pub(crate) fn load(state: &[u8], content_store: &mut ContentStore, program: &World, code: Code) -> Result<Loaded> {
    content_store.lend(|| catching(|| build(codec::decode(state)?, program, code)))
}

fn build(mut state: State, program: &World, code: Code) -> Result<Loaded> {
    let (mut world, registry) = (World::new(), &program.registry);
    if !(1e-6..=10.0).contains(&state.time.fixed_step()) {
        return Err(damaged("its steps have no length"));
    }
    (world.graph.time, world.graph.random, world.presentation) = (state.time, state.random, state.presentation);
    (world.input, world.graph.labels.layer_names) = (state.input, state.layers);
    world.input.pointing = state.pointing;
    world.set_types(program.types());
    world.history.clone_from(&program.history);
    world.graph.nodes = state.nodes.build()?;
    world.graph.nodes.step = state.time.step();
    state.labels.into_iter().for_each(|(node, label)| world.graph.labels.adopt(node, label));
    let mut omitted = Vec::new();
    if code == Code::Omit {
        omitted.extend(state.systems.names().map(|name| format!("the system {name:?}")));
        omitted.extend((!state.listeners.is_empty()).then(|| "its listeners".into()));
        omitted.extend(
            state.physics.replace_unknown_solvers(&world.physics).iter().map(|name| format!("the solver {name:?}")),
        );
        for (name, bytes) in state.components.extract_if(.., |(name, _)| registry.components.find(name).is_err()) {
            let values = codec::decode::<Vec<(NodeId, StoredData)>>(&bytes)?;
            values.into_iter().for_each(|(node, StoredData(data))| world.keep_unknown(Some(node), &name, data));
        }
        for (name, bytes) in state.resources.extract_if(.., |(name, _)| registry.resources.find(name).is_err()) {
            world.keep_unknown(None, &name, codec::decode::<StoredData>(&bytes)?.0);
        }
    }
    for (name, bytes) in &state.components {
        (registry.components.find(name)?.1.load)(&mut world.graph, bytes)
            .map_err(|error| error.context(format_args!("the component {name}")))?;
    }
    for (name, bytes) in &state.resources {
        (registry.resources.find(name)?.1.load)(&mut world.resources, bytes)
            .map_err(|error| error.context(format_args!("the resource {name}")))?;
    }
    for (_, field) in world.graph.stores.each::<Field>() {
        if let FieldKind::Custom { name } = &field.kind
            && !program.physics.samplers.contains_key(&**name)
            && code != Code::Omit
        {
            let message = format!("this world knows no field named {name}. Call `register_field` first");
            return Err(Error::new(ErrorCode::InvalidData, message));
        }
    }
    for channel in world.animation.rebuild_claims(&mut world.graph) {
        if let Channel::Field(id, _) = channel
            && !program.animation.properties.contains_key(&id)
            && code != Code::Omit
        {
            let name = state.properties.iter().find(|(known, _)| *known == id).map_or("", |(_, name)| name);
            let message = format!("this world knows no property named {name}. Call `property` first");
            return Err(Error::new(ErrorCode::InvalidData, message));
        }
    }
    world.environment().check().and(world.theme().check()).map_err(damaged)?;
    state.physics.open_spaces(&mut world.graph, &mut world.physics)?;
    for store in world.graph.stores.all() {
        (registry.components.find(store.name())?.1.check_loaded)(&world)
            .map_err(|error| if error.code() == ErrorCode::MissingFeature { error } else { damaged(error) })?;
    }
    let other_writer = state.physics.install(&mut world.graph, &mut world.physics);

    let same_code = state.systems == StoredSchedule::of(&program.schedule)
        && state.listeners.has_closures_of(&program.graph.events);
    if code != Code::Omit {
        (world.plugins, world.unknown_fields) = (program.plugins.share(), program.unknown_fields.clone());
    }
    let handler = |name: &str| Ok(registry.handlers.find(name)?.1());
    if code == Code::Bind {
        (world.schedule, world.stage) = (state.systems.bind(&program.schedule)?, state.stage.bind(&program.stage));
        world.graph.events.listeners = state.listeners.bind(&program.graph.events, handler)?;
    } else if code == Code::Keep {
        (world.schedule, world.stage) = (program.schedule.clone(), program.stage.share());
        world.graph.events.listeners =
            state.listeners.with_closures_of(&program.graph.events).bind(&program.graph.events, handler)?;
    }
    let flaw = match other_writer {
        Some(other_writer) => Some(format!("it was saved by {other_writer}, so the solver starts afresh and later steps may differ")),
        None => (world.state_hash() != state.hash).then(|| {
            "it does not have the hash that it was saved with. A component or a resource has changed, or loses something \
             when it is serialised"
                .to_owned()
        }),
    };
    Ok(Loaded { snapshot: Snapshot { world: Arc::new(world), flaw, saved_hash: Some(state.hash) }, same_code, omitted })
}
