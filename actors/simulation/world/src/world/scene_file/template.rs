//! Nodes as values from which copies are made. A scene's template has its instances, its models and its migrations worked in.

use std::any::Any;
use std::borrow::Cow;
use std::cell::RefCell;
use std::collections::BTreeSet;
use std::sync::{Arc, Mutex, PoisonError};

use fourfold_core::scene_names::Naming;
use fourfold_core::{Layers, NodeId, Result, Warning, scene_names};
use fourfold_notation::Style;
use fourfold_scene3d::Mesh;
use fourfold_solver::{Body, Joint};
use glam::Affine3A;
use rustc_hash::{FxHashMap, FxHashSet};
use serde_json::{Map, Value};

use super::capture::unwritable;
use super::content::Content;
use super::names::GONE;
use super::{Instance, Scene};
use crate::component::Descriptor;
use crate::physics::{Anchored, JointRest};
use crate::world::World;
use crate::world::data::defaults::NoNames;
use crate::world::data::written;
use crate::world::generated::Generated;
use crate::world::unknown::Unknown;

/// In a template's values, what comes before the key of one of its own parts.
pub(super) const OWN: &str = "./";

/// One node of a template.
pub(super) struct Part {
    pub(super) key: Arc<str>,
    pub(super) parent: Option<u32>,
    /// The node's own keys.
    pub(super) record: Map<String, Value>,
    pub(super) components: Map<String, Value>,
    pub(super) unknown: Option<Unknown>,
    /// Where it is in the world that the template was made of.
    pub(super) matrix: Affine3A,
    anchored: Anchored,
}

impl Part {
    /// Its components, once it has been moved by a matrix in its physics world.
    pub(super) fn placed(&self, matrix: &Affine3A) -> Result<Cow<'_, Map<String, Value>>> {
        if *matrix == Affine3A::IDENTITY || (self.anchored.body.is_none() && self.anchored.joint.is_none()) {
            return Ok(Cow::Borrowed(&self.components));
        }
        self.with(self.anchored.placed(matrix)).map(Cow::Owned)
    }

    fn with(&self, Anchored { body, joint, rest }: Anchored) -> Result<Map<String, Value>> {
        let mut components = self.components.clone();
        let values = scene_names::writing(&NoNames, || {
            [
                (Body::TYPE_NAME, body.map(|it| written(&it, Style::Lean))),
                (Joint::TYPE_NAME, joint.map(|it| written(&it, Style::Lean))),
                (JointRest::TYPE_NAME, rest.map(|it| written(&it, Style::Lean))),
            ]
        });
        for (name, value) in values.into_iter().filter_map(|(name, value)| Some((name, value?))) {
            let mut value = value.map_err(unwritable(name))?;
            for end in ["base", "body"] {
                value.get_mut(end).into_iter().for_each(|node| *node = self.components[name][end].clone());
            }
            components.insert(name.into(), value);
        }
        Ok(components)
    }
}

/// Parts, with parents before their children, and what their values name.
pub(super) struct Template {
    pub(super) parts: Vec<Part>,
    pub(super) indices: FxHashMap<Arc<str>, u32>,
    pub(super) assets: FxHashMap<String, Content>,
    pub(super) layers: BTreeSet<String>,
    /// Those of opening its scene.
    pub(super) warnings: Vec<Warning>,
    /// The meshes that a few numbers describe, so that copies share them.
    pub(super) primitives: Mutex<FxHashMap<Vec<u8>, Mesh>>,
}

/// Names things as parts are written. An asset goes by its digest, so two worlds give it one name.
pub(super) struct PartNames<'a> {
    pub(super) world: &'a World,
    pub(super) keys: &'a FxHashMap<NodeId, Arc<str>>,
    /// Names a node that is not a part.
    pub(super) outside: &'a dyn Fn(NodeId) -> String,
    pub(super) keeps_live_content: bool,
    pub(super) assets: RefCell<FxHashMap<String, Content>>,
    pub(super) layers: RefCell<BTreeSet<String>>,
}

impl Naming for PartNames<'_> {
    fn node(&self, node: NodeId) -> String {
        self.keys.get(&node).map_or_else(|| (self.outside)(node), |key| format!("{OWN}{key}"))
    }

    fn layer(&self, index: u32) -> Option<String> {
        let name = self.world.layer_names(Layers::nth(index as usize)?).next()?;
        self.layers.borrow_mut().insert(name.into());
        Some(name.into())
    }

    fn asset(&self, id: u64, content: &dyn Any) -> String {
        Content::add_to(&mut self.assets.borrow_mut(), id, content)
    }

    fn keeps_live_content(&self) -> bool {
        self.keeps_live_content
    }
}

impl PartNames<'_> {
    /// A node's keys and its components.
    pub(super) fn write(&self, node: NodeId, id: Option<String>) -> Result<[Map<String, Value>; 2]> {
        let written = scene_names::writing(self, || {
            let record = self.world.write_record(node, (id, None), &[], Style::Lean)?;
            Ok([record, self.world.write_components(node, Style::Lean)?])
        });
        written.map_err(|error: fourfold_core::Error| error.context(self.world.graph.describe(node)))
    }
}

/// Where a template's copies will be.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Destination {
    /// In its own world, so they can still name what is outside it.
    SameWorld,
    /// In a scene that is made now.
    NewScene,
    AnyWorld,
}

impl World {
    /// The subtrees of some slots, less what is generated or transient.
    pub(super) fn copied_nodes(&self, roots: &[u32]) -> Vec<NodeId> {
        let (tree, mut nodes) = (&self.graph.nodes.hierarchy, Vec::new());
        for &root in roots {
            let mut walk = Some(root);
            while let Some(slot) = walk {
                let node = self.graph.nodes.id(slot);
                let is_copied = slot == root || !(node.is_transient() || self.has::<Generated>(node));
                nodes.extend(is_copied.then_some(node));
                walk = tree.next_in(root, slot, is_copied);
            }
        }
        nodes
    }

    /// A node's key is its stable id, or its path in an instance, or else its name, made unlike the others.
    /// The parts of an instance that is `unpacked` keep their own keys.
    fn part_keys(&self, nodes: &[NodeId], unpacked: Option<&Instance>) -> FxHashMap<NodeId, Arc<str>> {
        let own: FxHashMap<_, _> =
            unpacked.iter().flat_map(|it| it.parts.iter()).map(|(key, &node)| (node, &**key)).collect();
        let is_free = |id: &&str| unpacked.is_none_or(|it| !it.parts.contains_key(*id));
        let id = |node| own.get(&node).copied().or_else(|| self.stable_id(node).ok().flatten().filter(is_free));
        let mut taken: FxHashSet<Arc<str>> = nodes.iter().filter_map(|&node| id(node)).map(Arc::from).collect();
        let (mut keys, mut paths, mut counts) = (FxHashMap::default(), FxHashMap::default(), FxHashMap::default());
        for &node in nodes {
            let key = id(node).map(Arc::from).unwrap_or_else(|| {
                let name = || {
                    self.name(node)
                        .ok()
                        .flatten()
                        .filter(|name| !["", GONE].contains(name))
                        .unwrap_or("node")
                        .to_owned()
                };
                let stem: String = paths.remove(&node).unwrap_or_else(name);
                let count: &mut u32 = counts.entry(stem.clone()).or_default();
                loop {
                    *count += 1;
                    let key: Arc<str> =
                        if *count == 1 { stem.as_str().into() } else { format!("{stem}-{count}").into() };
                    if taken.insert(key.clone()) {
                        return key;
                    }
                }
            });
            if let Ok(instance) = self.get::<Instance>(node) {
                paths.extend(instance.parts.iter().map(|(part, &node)| (node, format!("{key}/{part}"))));
            }
            keys.insert(node, key);
        }
        keys
    }
}

impl Template {
    /// Each part that has a joint between two parts, with those.
    pub(super) fn joints(&self) -> impl Iterator<Item = (u32, [u32; 2])> {
        (0..).zip(&self.parts).filter_map(|(index, part)| {
            let joint = part.components.get(Joint::TYPE_NAME)?;
            let end = |name: &str| self.indices.get(joint[name].as_str()?.strip_prefix(OWN)?).copied();
            Some((index, [end("base")?, end("body")?]))
        })
    }

    /// Of some nodes, which have their parents before them.
    pub(super) fn of(world: &World, nodes: &[NodeId], destination: Destination) -> Result<Self> {
        let root = nodes.first().filter(|_| destination == Destination::NewScene);
        let unpacked = root.and_then(|&root| world.get::<Instance>(root).ok());
        let (keys, reflected) = (world.part_keys(nodes, unpacked), super::reflect::Names::new(world));
        let outside =
            |node| if destination == Destination::SameWorld { Naming::node(&reflected, node) } else { GONE.into() };
        let (assets, layers, keeps_live_content) =
            (RefCell::default(), RefCell::default(), destination != Destination::AnyWorld);
        let names = PartNames { world, keys: &keys, outside: &outside, keeps_live_content, assets, layers };
        let indices: FxHashMap<_, _> = nodes.iter().map(|node| keys[node].clone()).zip(0..).collect();
        let part = |&node: &NodeId| {
            let [record, components] = names.write(node, None)?;
            let parent = world.parent(node)?.and_then(|parent| Some(indices[keys.get(&parent)?]));
            let (unknown, anchored) =
                (world.get::<Unknown>(node).ok().cloned(), Anchored::of(&world.graph, &world.physics, node));
            let (key, matrix) = (keys[&node].clone(), world.world_matrix(node)?);
            let mut part = Part { key, parent, record, components, unknown, matrix, anchored };
            let is_left_behind = |base: NodeId| world.contains(base) && !keys.contains_key(&base);
            if destination == Destination::NewScene
                && anchored.joint.and_then(|joint| joint.base).is_some_and(is_left_behind)
            {
                part.anchored.cut_from_base(&world.graph, &world.physics);
                part.components = part.with(part.anchored)?;
            }
            Ok(part)
        };
        let parts = nodes.iter().map(part).collect::<Result<_>>()?;
        let (assets, layers) = (names.assets.into_inner(), names.layers.into_inner());
        Ok(Self { parts, indices, assets, layers, warnings: Vec::new(), primitives: Mutex::default() })
    }
}

impl Scene {
    /// Its template, for a world's types. It is kept until one with other types asks.
    pub(super) fn template(&self, program: &World) -> Result<Arc<Template>> {
        let mut known = self.0.derived.template.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some((_, template)) =
            known.as_ref().filter(|(names, _)| program.registry.type_names().eq(names.iter().copied()))
        {
            return Ok(template.clone());
        }
        let mut world = World::new();
        world.set_types(program.types());
        let warnings =
            world.open_nodes(self)?.into_iter().map(|warning| Warning::new(warning.code, None, warning.message));
        let nodes = world.copied_nodes(&world.graph.roots());
        let template =
            Arc::new(Template { warnings: warnings.collect(), ..Template::of(&world, &nodes, Destination::AnyWorld)? });
        *known = Some((program.registry.type_names().collect(), template.clone()));
        Ok(template)
    }
}
