//! Writing a copy of a scene as a reference to that scene, with what has changed in it.

use std::cell::RefCell;
use std::sync::Arc;

use fourfold_core::scene_names::Naming;
use fourfold_core::{NodeId, Result, SlotSet};
use rustc_hash::FxHashMap;
use serde_json::{Map, Value, json};

use super::content::Content;
use super::names::NameWriter;
use super::overrides::{HANDLERS, differences, is_pose};
use super::template::{PartNames, Template};
use super::{Instance, Overrides};
use crate::world::World;

/// The nodes of a world that its scene does not list.
pub(super) struct References {
    generated: SlotSet,
    /// The nodes that are written as instances.
    roots: FxHashMap<NodeId, Reference>,
    /// The parts of those, each with its root and its key.
    parts: FxHashMap<NodeId, (NodeId, Arc<str>)>,
}

struct Reference {
    template: Arc<Template>,
    /// By part, its node, if that is still where the template has it in the tree. Any other is written as a node of its own.
    nodes: Vec<Option<NodeId>>,
}

impl Reference {
    fn of(world: &World, root: NodeId, instance: &Instance, generated: &SlotSet) -> Option<Self> {
        let template = Some(&instance.prefab.0).filter(|scene| scene.is_writable())?.template(world).ok()?;
        let indices: FxHashMap<_, _> =
            instance.parts.iter().filter_map(|(key, &node)| Some((node, *template.indices.get(key)?))).collect();
        let (mut nodes, mut holders) = (vec![None; template.parts.len()], vec![(root, None)]);
        while let Some((holder, own)) = holders.pop() {
            let mut last = None;
            // Opening puts the parts first and in order, so they end at the first child that is not the next of them.
            for child in world.children(holder).ok()?.filter(|child| !generated.contains(child.slot())) {
                let is_next = |&index: &u32| template.parts[index as usize].parent == own && Some(index) > last;
                let Some(index) = indices.get(&child).copied().filter(is_next) else { break };
                (nodes[index as usize], last) = (Some(child), Some(index));
                holders.push((child, last));
            }
        }
        Some(Self { template, nodes })
    }
}

/// Gives each asset that a value names its key in the file.
fn name_assets(value: &mut Value, assets: &FxHashMap<String, Content>, names: &NameWriter<'_>) {
    match value {
        Value::String(key) => {
            let content = assets.get(key).and_then(|content| content.id().zip(content.as_any()));
            content.into_iter().for_each(|(id, content)| *key = names.asset(id, content));
        }
        Value::Array(items) => items.iter_mut().for_each(|item| name_assets(item, assets, names)),
        Value::Object(members) => members.values_mut().for_each(|member| name_assets(member, assets, names)),
        _ => {}
    }
}

impl References {
    pub(super) fn of(world: &World) -> Self {
        let generated = world.generated_slots();
        let instances = world.graph.stores.each::<Instance>().filter(|(root, _)| !generated.contains(root.slot()));
        let roots: FxHashMap<_, _> =
            instances.filter_map(|(root, it)| Some((root, Reference::of(world, root, it, &generated)?))).collect();
        let parts = roots.iter().flat_map(|(&root, Reference { template, nodes })| {
            template.parts.iter().zip(nodes).filter_map(move |(part, &node)| Some((node?, (root, part.key.clone()))))
        });
        Self { generated, parts: parts.collect(), roots }
    }

    pub(super) fn is_generated(&self, node: NodeId) -> bool {
        self.generated.contains(node.slot())
    }

    /// The root of the instance that a node is a part of, and its key there.
    pub(super) fn part(&self, node: NodeId) -> Option<(NodeId, &str)> {
        self.parts.get(&node).map(|(root, key)| (*root, &**key))
    }

    /// The keys `instance` and `overrides` of a node, if it has them.
    pub(super) fn write(&self, world: &World, root: NodeId, outer: &NameWriter<'_>) -> Result<Map<String, Value>> {
        let Some(Reference { template, nodes }) = self.roots.get(&root) else { return Ok(Map::new()) };
        let Instance { prefab, kept, .. } = world.get(root)?;
        let keys =
            template.parts.iter().zip(nodes).filter_map(|(part, &node)| Some((node?, part.key.clone()))).collect();
        let (assets, layers, outside) = (RefCell::default(), RefCell::default(), |node| outer.node(node));
        let names = PartNames { world, keys: &keys, outside: &outside, keeps_live_content: false, assets, layers };
        let mut overrides = kept.clone();
        for (part, &node) in template.parts.iter().zip(nodes) {
            let Some(node) = node else {
                let is_highest = part.parent.is_none_or(|above| nodes[above as usize].is_some());
                overrides.0.extend(is_highest.then(|| (part.key.to_string(), None)));
                continue;
            };
            let components = part.placed(&world.copy_placement(Some(root), None, node))?;
            let mut now = names.write(node, world.stable_id(node)?.map(String::from))?;
            if let Some(Value::Array(unknown)) = kept.0.get(&*part.key).and_then(|paths| paths.as_ref()?.get(HANDLERS))
            {
                let known = now[0].get(HANDLERS).and_then(Value::as_array).into_iter().flatten();
                let all = known.chain(unknown).cloned().collect();
                now[0].insert(HANDLERS.into(), all);
            }
            let is_built_in = |name: &str| world.registry.components.find(name).is_ok_and(|it| it.1.is_built_in);
            for (path, mut value) in differences([&part.record, &components], now, is_built_in) {
                name_assets(&mut value, &names.assets.borrow(), outer);
                overrides.of_part(&part.key).insert(path, value);
            }
        }
        // On opening, a body with no pose of its own follows those that have one. So if one has, all must.
        let has_pose = |overrides: &Overrides, key: &str| {
            overrides.0.get(key).into_iter().flatten().flatten().any(|it| is_pose(it.0))
        };
        let ends = template.joints().flat_map(|(_, ends)| ends).filter(|&end| nodes[end as usize].is_some());
        let joined: Vec<_> = ends.map(|end| &template.parts[end as usize]).collect();
        if joined.iter().any(|part| has_pose(&overrides, &part.key)) {
            for part in joined {
                if !has_pose(&overrides, &part.key) {
                    let position = part.record.get("position").cloned().unwrap_or(json!([0, 0, 0]));
                    overrides.of_part(&part.key).insert("position".into(), position);
                }
            }
        }
        let overrides = (!overrides.0.is_empty()).then(|| ("overrides".into(), json!(overrides)));
        Ok([("instance".into(), outer.scene(prefab).into())].into_iter().chain(overrides).collect())
    }
}
