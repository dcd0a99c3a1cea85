//! A world's state as it is stored.

use std::sync::Arc;

use fourfold_animation::Channel;
use fourfold_messages::shelf::Shelf;
use fourfold_messages::{Error, ErrorCode, NodeId, Result, catching, codec, require};
use serde::{Deserialize, Serialize};
use serde_bytes::ByteBuf;

use super::{damaged, inflate};
use crate::events::StoredListeners;
use crate::input::Pointing;
use crate::physics::StoredPhysics;
use crate::scene::{Label, Presentation, StoredNodes};
use crate::schedule::StoredSchedule;
use crate::scope::StoredScope;
use crate::{Field, FieldKind, Input, Random, Snapshot, Time, World};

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
    require!(!world.events.has_waiting(), "events were waiting to be delivered. Take it in an edit of its own");
    let named =
        |name: &str, bytes: Result<Vec<u8>>| Ok((name.to_owned(), bytes.map_err(|error| error.context(name))?.into()));
    let stores = world.stores.all().filter(|store| store.has_persistent());
    let (input, label) = (world.input.persistent(), |node| Some((node, world.labels.of_node.get(&node)?.clone())));
    codec::encode(&State {
        hash: world.state_hash(),
        time: world.time,
        random: world.random.clone(),
        pointing: input.pointing.clone(),
        input,
        presentation: world.presentation.clone(),
        layers: world.labels.layer_names.clone(),
        nodes: StoredNodes::of(&world.nodes),
        labels: world.nodes.persistent_ids().filter_map(label).collect(),
        components: stores.map(|store| named(store.name(), store.encode())).collect::<Result<_>>()?,
        resources: world.resources.encoded().map(|(name, bytes)| named(name, bytes)).collect::<Result<_>>()?,
        properties: world.registry.properties.iter().map(|(&id, field)| (id, field.name.clone())).collect(),
        physics: StoredPhysics::of(world)?,
        systems: StoredSchedule::of(&world.schedule),
        listeners: StoredListeners::of(&world.events),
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
}

pub(crate) struct Loaded {
    pub(crate) snapshot: Snapshot,
    /// Whether the program's systems and listeners are just those that it names.
    pub(crate) same_code: bool,
}

pub(crate) fn unpack(packed: &[u8], shelf: &mut Shelf, program: &World, code: Code) -> Result<Loaded> {
    load(&inflate(packed)?, shelf, program, code)
}

pub(crate) fn load(state: &[u8], shelf: &mut Shelf, program: &World, code: Code) -> Result<Loaded> {
    shelf.lend(|| catching(|| build(codec::decode(state)?, program, code)))
}

fn build(state: State, program: &World, code: Code) -> Result<Loaded> {
    let (mut world, registry) = (World::new(), &program.registry);
    if !(1e-6..=10.0).contains(&state.time.delta) {
        return Err(damaged("its steps have no length"));
    }
    (world.time, world.random, world.presentation) = (state.time, state.random, state.presentation);
    (world.input, world.labels.layer_names) = (state.input, state.layers);
    (world.input.pointing, world.registry) = (state.pointing, registry.clone());
    world.history.clone_from(&program.history);
    world.nodes = state.nodes.build()?;
    world.nodes.step = state.time.step;
    state.labels.into_iter().for_each(|(node, label)| world.labels.adopt(node, label));
    for (name, bytes) in &state.components {
        (registry.components.find(name)?.1.snapshot)(&mut world, bytes)
            .map_err(|error| error.context(format_args!("the component {name}")))?;
    }
    for (name, bytes) in &state.resources {
        (registry.resources.find(name)?.1.snapshot)(&mut world.resources, bytes)
            .map_err(|error| error.context(format_args!("the resource {name}")))?;
    }
    for (_, field) in world.stores.each::<Field>() {
        if let FieldKind::Custom { name } = &field.kind
            && !registry.fields.contains_key(&**name)
        {
            let message = format!("this world knows no field named {name}. Call `register_field` first");
            return Err(Error::new(ErrorCode::InvalidData, message));
        }
    }
    for channel in world.rebuild_claims() {
        if let Channel::Field(id, _) = channel
            && !registry.properties.contains_key(&id)
        {
            let name = state.properties.iter().find(|(known, _)| *known == id).map_or("", |(_, name)| name);
            let message = format!("this world knows no property named {name}. Call `property` first");
            return Err(Error::new(ErrorCode::InvalidData, message));
        }
    }
    world.environment().check().and(world.theme().check()).map_err(damaged)?;
    let stranger = state
        .physics
        .install(&mut world, |world| world.stores.all().try_for_each(|store| store.check(world)).map_err(damaged))?;

    let same_code =
        state.systems == StoredSchedule::of(&program.schedule) && state.listeners.has_closures_of(&program.events);
    (world.plugins, world.heritage) = (program.plugins.share(), program.heritage.clone());
    if code == Code::Bind {
        (world.schedule, world.stage) = (state.systems.bind(&program.schedule)?, state.stage.bind(&program.stage));
        world.events.listeners = state.listeners.bind(&program.events, registry)?;
    } else {
        (world.schedule, world.stage) = (program.schedule.clone(), program.stage.share());
        world.events.listeners = state.listeners.with_closures_of(&program.events).bind(&program.events, registry)?;
    }
    let flaw = match stranger {
        Some(stranger) => Some(format!("it was saved by {stranger}, so the solver starts afresh and later steps may differ")),
        None => (world.state_hash() != state.hash).then(|| {
            "it does not have the hash that it was saved with. A component or a resource has changed, or loses something \
             when it is serialised"
                .to_owned()
        }),
    };
    Ok(Loaded { snapshot: Snapshot { world: Arc::new(world), flaw }, same_code })
}
