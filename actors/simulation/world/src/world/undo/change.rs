//! What one edit changed, and setting either side of that again.

use std::collections::{BTreeMap, BTreeSet};

use fourfold_core::{Layers, NodeId, Result, SlotSet, Transform, WarningCode};
use fourfold_graph::{Digest, Label, Listener, Ownership};
use fourfold_solver::{Joint, PhysicsWorld};
use glam::Affine3A;
use serde_json::Value;

use crate::component::{Components, Exposure};
use crate::physics::JointRest;
use crate::world::data::merge;
use crate::world::presentation::Presentation;
use crate::world::resources::Resources;
use crate::world::scene_file::{Assets, Instance};
use crate::world::unknown::Unknown;
use crate::world::{Generated, World};

/// A node on one side of an edit.
struct NodeState {
    parent: Option<NodeId>,
    arrival: u64,
    transform: Transform,
    matrix: Option<Affine3A>,
    visible: bool,
    enabled: bool,
    opacity: f32,
    layers: Layers,
    owner: Ownership,
    label: Label,
    /// Those that differ on the other side.
    components: BTreeMap<&'static str, Value>,
    listeners: Vec<Listener>,
    /// What a node has that is in no component's data.
    extras: (Option<Generated>, Option<Instance>, Option<Unknown>),
}

/// Each pair has the side before the edit first.
pub(super) struct Change {
    nodes: Vec<(NodeId, [Option<NodeState>; 2])>,
    /// The joints that stand otherwise on their bodies, which is in no component's data.
    joints: Vec<(NodeId, [Option<JointRest>; 2])>,
    assets: Assets,
    resources: (Vec<&'static str>, [Resources; 2]),
    presentation: Option<[Presentation; 2]>,
    physics: Option<[PhysicsWorld; 2]>,
}

/// What an edit is compared with.
pub(super) struct Before(World, PhysicsWorld, BTreeMap<NodeId, JointRest>);

impl World {
    pub(super) fn copy_for_undo(&self) -> Before {
        let (registry, resources, presentation) =
            (self.registry.clone(), self.resources.clone(), self.presentation.clone());
        let mut copy = World { registry, resources, presentation, ..World::new() };
        copy.graph.restore_from(&self.graph);
        Before(copy, self.physics(), self.physics.joint_rests(&self.graph))
    }
}

impl NodeState {
    fn of(world: &World, other: &World, node: NodeId, assets: &mut Assets) -> Option<Self> {
        let (graph, slot, own) = (&world.graph, node.slot(), *world.graph.nodes.live(node)?);
        let theirs =
            |name| other.graph.stores.named(name).filter(|_| other.contains(node)).map_or(0, |it| it.digest(slot));
        let is_stored =
            |name| world.registry.components.find(name).is_ok_and(|(_, kind)| kind.exposure != Exposure::Derived);
        let changed = graph.stores.all().filter(|it| it.contains(slot) && it.digest(slot) != theirs(it.name()));
        let names = changed.map(|store| store.name()).filter(|name| is_stored(name));
        Some(Self {
            parent: world.parent(node).ok()?,
            arrival: own.arrival,
            transform: graph.nodes.local(slot),
            matrix: graph.nodes.matrix(slot).copied(),
            visible: own.visible,
            enabled: own.enabled,
            opacity: own.opacity,
            layers: own.layers,
            owner: own.owner,
            label: graph.labels.of_node.get(&node).cloned().unwrap_or_default(),
            components: names.filter_map(|name| Some((name, world.stored_data(node, name, assets).ok()?))).collect(),
            listeners: graph.events.listeners.of(Some(node)).cloned().collect(),
            extras: (graph.get(node).ok().cloned(), graph.get(node).ok().cloned(), graph.get(node).ok().cloned()),
        })
    }

    fn is_like(&self, other: &Self) -> bool {
        let plain =
            |it: &Self| (it.arrival, it.transform, it.matrix, it.visible, it.enabled, it.opacity, it.layers, it.owner);
        plain(self) == plain(other)
            && Digest::of(&self.label) == Digest::of(&other.label)
            && self.components == other.components
    }

    /// Sets what differs from the other side, but for the components. With no other side, it sets everything.
    fn put(&self, world: &mut World, node: NodeId, from: Option<&Self>) -> Result<()> {
        let slot = world.graph.nodes.slot(node)?;
        macro_rules! changed {
            ($($field:tt).+) => { Some(self.$($field).+).filter(|&new| from.is_none_or(|from| from.$($field).+ != new)) };
        }
        if from.is_none_or(|from| Digest::of(&from.label) != Digest::of(&self.label)) {
            let mut label = world.graph.labels.of_node.get(&node).cloned().unwrap_or_default();
            label.merge(from.map_or(&Label::default(), |from| &from.label), &self.label);
            world.graph.labels.forget(node);
            label.forget_id_if(|id| world.find_by_id(id).is_some());
            world.graph.labels.adopt(node, label);
            world.graph.labels.renames += 1;
        }
        if let Some(arrival) = changed!(arrival) {
            world.set_parent(node, self.parent)?;
            world.graph.nodes.set_arrival(slot, arrival);
        }
        if changed!(transform).is_some() {
            let mut transform = world.transform(node)?;
            transform.position = changed!(transform.position).unwrap_or(transform.position);
            transform.rotation = changed!(transform.rotation).unwrap_or(transform.rotation);
            transform.scale = changed!(transform.scale).unwrap_or(transform.scale);
            transform.pivot = changed!(transform.pivot).unwrap_or(transform.pivot);
            // A reference frame is placed by its component.
            _ = world.teleport(node, transform);
        }
        changed!(matrix).into_iter().for_each(|matrix| world.graph.nodes.set_matrix(slot, matrix));
        changed!(visible).map(|visible| world.set_visible(node, visible)).transpose()?;
        changed!(enabled).map(|enabled| world.set_enabled(node, enabled)).transpose()?;
        changed!(opacity).map(|opacity| world.set_opacity(node, opacity)).transpose()?;
        changed!(layers).map(|layers| world.insert(node, layers)).transpose()?;
        if from.is_none() {
            let (generated, instance, unknown) = self.extras.clone();
            generated.map(|it| world.graph.put(node, it));
            instance.map(|it| world.graph.put(node, it));
            unknown.map(|it| world.graph.put(node, it));
            self.listeners.iter().for_each(|listener| world.graph.events.listeners.put_if_absent(listener));
        }
        Ok(())
    }
}

/// Moves the nodes that have been put below one since the edit up to the nearest ancestor that stays. Nothing could bring them back.
fn spare_children(world: &mut World, node: NodeId, going: &SlotSet) {
    let is_spared =
        |child: &NodeId| !(going.contains(child.slot()) || child.is_transient() || world.has::<Generated>(*child));
    for child in Vec::from_iter(world.children(node).into_iter().flatten().filter(is_spared)) {
        let nodes = &world.graph.nodes;
        let above = nodes.hierarchy.lineage(node.slot()).find(|&slot| !going.contains(slot)).map(|slot| nodes.id(slot));
        _ = world.reparent(child, above).or_else(|_| world.set_parent(child, above));
    }
}

impl Change {
    /// `None` if nothing differs.
    pub(super) fn between(Before(before, physics, rests): &Before, after: &World) -> Option<Self> {
        let (mut assets, mut nodes) = (Assets::default(), Vec::new());
        for slot in after.graph.written_slots() {
            for node in BTreeSet::from_iter([before, after].into_iter().filter_map(|it| it.graph.nodes.occupant(slot)))
            {
                match [(before, after), (after, before)]
                    .map(|(own, other)| NodeState::of(own, other, node, &mut assets))
                {
                    [Some(before), Some(after)] if before.is_like(&after) => {}
                    sides => nodes.push((node, sides)),
                }
            }
        }
        let rests = [rests, &after.physics.joint_rests(&after.graph)];
        let jointed = BTreeSet::from_iter(rests.into_iter().flat_map(BTreeMap::keys)).into_iter();
        let joints = jointed.map(|&node| (node, rests.map(|side| side.get(&node).copied())));
        let joints = Vec::from_iter(joints.filter(|(_, [before, after])| before != after));
        let names = before.resources.differing(&after.resources);
        let resources = [before, after].map(|world| {
            let mut kept = Resources::default();
            names.iter().for_each(|name| kept.copy_one(&world.resources, name));
            kept
        });
        let presentation =
            Some([before, after].map(|it| it.presentation.clone())).filter(|[a, b]| Digest::of(a) != Digest::of(b));
        let physics = Some([*physics, after.physics()]).filter(|[before, after]| before != after);
        let is_empty = nodes.is_empty() && names.is_empty() && presentation.is_none() && physics.is_none();
        (!is_empty).then_some(Self { nodes, joints, assets, resources: (names, resources), presentation, physics })
    }

    pub(super) fn spawned_or_despawned(&self) -> impl Iterator<Item = NodeId> {
        self.nodes.iter().filter(|(_, sides)| sides.iter().any(Option::is_none)).map(|&(node, _)| node)
    }

    /// The hooks do not run, since it has what they did.
    pub(super) fn apply(&self, world: &mut World, is_forwards: bool) {
        let side = usize::from(is_forwards);
        let mut failures = Vec::new();
        world.without_hooks(|world| self.apply_nodes(world, side, &mut |outcome| failures.extend(outcome.err())));
        let (names, sides) = &self.resources;
        names.iter().for_each(|name| world.resources.merge_one(&sides[1 - side], &sides[side], name));
        self.presentation.iter().for_each(|sides| world.presentation.merge(&sides[1 - side], &sides[side]));
        failures.extend(self.physics.and_then(|sides| world.set_physics(sides[side]).err()));
        world.sync();
        if let Some(failure) = failures.first() {
            let verb = if is_forwards { "redone" } else { "undone" };
            world.graph.warn(
                WarningCode::Ignored,
                None,
                format_args!("a part of the edit cannot be {verb}: {failure:#}"),
            );
        }
    }

    fn apply_nodes(&self, world: &mut World, side: usize, note: &mut dyn FnMut(Result<()>)) {
        let sides = || self.nodes.iter().map(|(node, sides)| (*node, sides[1 - side].as_ref(), sides[side].as_ref()));
        // What stays must not go with a parent that does not, and two nodes may have exchanged places.
        for (node, ..) in
            sides().filter(|(_, from, to)| from.zip(*to).is_some_and(|(from, to)| from.parent != to.parent))
        {
            _ = world.set_parent(node, None);
        }
        let mut slots = SlotSet::default();
        self.spawned_or_despawned().for_each(|node| slots.insert(node.slot()));
        let mut gone = SlotSet::default();
        let going: Vec<_> =
            sides().filter(|(node, _, to)| to.is_none() && world.contains(*node)).map(|it| it.0).collect();
        going.iter().for_each(|node| gone.insert(node.slot()));
        going.iter().for_each(|&node| spare_children(world, node, &gone));
        going.into_iter().for_each(|node| _ = world.despawn(node));
        world.graph.nodes.reserve(&gone);
        let reserved = world.graph.nodes.reserved_among(slots);
        sides()
            .filter(|(node, from, _)| from.is_none() && reserved.contains(node.slot()))
            .for_each(|it| world.graph.nodes.revive(it.0));

        let kept = || sides().filter_map(|(node, from, to)| Some((node, from, to?)));
        kept().for_each(|(node, from, to)| note(to.put(world, node, from)));
        let moved = kept().filter(|(_, from, to)| from.is_none_or(|from| from.arrival != to.arrival));
        for parent in
            BTreeSet::from_iter(moved.filter_map(|(.., to)| to.parent).filter(|&parent| world.contains(parent)))
        {
            world.graph.nodes.sort_children(parent.slot());
        }
        let (mut removed, mut set) = (Vec::new(), Vec::new());
        let kind = |name| world.registry.components.find(name).ok().map(|(_, kind)| kind);
        for (node, from, to) in kept() {
            let names =
                from.into_iter().flat_map(|from| from.components.keys()).filter(|it| !to.components.contains_key(*it));
            removed.extend(names.filter_map(|&name| Some((kind(name)?, node))));
            let old = |name| from.and_then(|from| from.components.get(name));
            set.extend(
                to.components.iter().filter_map(|(&name, new)| Some((kind(name)?.rank, name, node, old(name), new))),
            );
        }
        removed.sort_by_key(|(kind, _)| std::cmp::Reverse(kind.rank));
        removed.into_iter().for_each(|(kind, node)| note((kind.remove)(world, node)));
        set.sort_by_key(|&(rank, name, ..)| (rank, name));
        for (_, name, node, old, new) in set {
            let mut data = new.clone();
            if let Some((old, mut present)) = old.zip(world.stored_data(node, name, &mut Assets::default()).ok()) {
                merge(&mut present, old, new);
                data = present;
            }
            note(world.install_data(node, name, &data, &self.assets));
        }
        for (node, rest) in self.joints.iter().filter_map(|(node, sides)| Some((*node, sides[side]?))) {
            if world.has::<Joint>(node) {
                world.put(node, rest);
            }
        }
        for (node, _, to) in kept().filter(|(_, from, to)| from.is_none_or(|from| from.owner != to.owner)) {
            if world.contains(node) {
                world.graph.nodes.set_ownership(node.slot(), to.owner);
            }
        }
    }
}
