//! The nodes of a scene that are instances of other scenes.

use fourfold_core::scene_names::NameLookup;
use fourfold_core::{Layers, NodeId, Result};
use fourfold_import::refusal;
use fourfold_notation::{parse, unmarked};

use super::{Opening, route};
use crate::migration::{migrate, version};
use crate::world::scene_file::Overrides;
use crate::world::scene_file::content::Content;
use crate::world::scene_file::overrides::Target;

impl Opening<'_> {
    /// A node's parent, which may be a part of the instance `holder`. The error is the id of a part that has not been spawned.
    pub(super) fn parent_of(&self, named: Option<&str>, holder: Option<u32>) -> Result<Option<NodeId>, String> {
        let Some(id) = named.filter(|id| self.scene.outline.find(id).is_none()) else { return Ok(self.node(holder)) };
        self.names.node(id).map(Some).map_err(|_| id.into())
    }

    /// Moves a node from below an instance to the node of its model whose name ends `id`. If there is none, it stays.
    pub(super) fn mount(&mut self, index: u32, id: &str, is_on_model: bool) -> Result<()> {
        let (node, world) = (self.node(Some(index)).expect("it has been spawned"), &*self.world);
        let is_named = |part: &NodeId| {
            let start = world.name(*part).ok().flatten().and_then(|name| id.strip_suffix(name));
            start.is_some_and(|start| start.ends_with('/'))
                && world.graph.nodes.hierarchy.lineage(part.slot()).all(|it| it != node.slot())
        };
        let instance = world.parent(node)?.filter(|_| is_on_model);
        let part = instance.and_then(|instance| world.traverse(instance).ok()?.skip(1).find(is_named));
        if part.is_some() {
            return self.world.set_parent(node, part);
        }
        let object = self.object(Some(index));
        self.warn(None, || {
            format!("{}: there is no part {id:?}, so it is below the instance", object.place(&route(&["parent"])))
        });
        Ok(())
    }

    /// Spawns the nodes below one whose `instance` is the key of a scene. Returns whether it is.
    pub(super) fn add_copy(&mut self, index: u32, key: Option<&str>) -> Result<bool> {
        let (object, at) = (self.object(Some(index)), route(&["overrides"]));
        let value = object.get("overrides").map(parse).transpose().map_err(|flaw| object.fault(&at, flaw))?;
        let Some(Content::Scene(prefab)) = key.and_then(|key| self.names.content(key).ok()) else {
            if let Some(value) = value {
                self.warn(Some(index), || {
                    format!("{}: the node is no instance of a scene, so it has no effect", object.place(&at))
                });
                self.keep(Some(index), at, value);
            }
            return Ok(false);
        };
        let overrides: Option<Overrides> =
            value.map(serde_json::from_value).transpose().map_err(|flaw| object.fault(&at, flaw))?;
        let overrides = self.migrated(index, overrides.unwrap_or_default())?;
        let template = prefab.0.template(self.world);
        let template =
            template.map_err(|error| error.context(&prefab.0.0.name).context(object.place(&route(&["instance"]))))?;
        if !template.warnings.is_empty() && !self.instances.iter().any(|(_, known)| std::ptr::eq(*known, prefab)) {
            template.warnings.iter().for_each(|warning| self.warn(Some(index), || warning.message.clone()));
        }
        let root = self.node(Some(index));
        self.copies.is_file = true;
        let added = self.copies.add(self.world, template, root, &overrides);
        added.map_err(|error| object.fault(&at, format_args!("{error:#}")))?;
        self.names.layers = self.world.layer_names(Layers::ALL).map(String::from).collect();
        self.names.parts.extend(self.copies.list.last().map(|copy| (index, copy.parts())));
        self.instances.push((index, prefab));
        Ok(true)
    }

    /// Brings the components among a node's overrides up to date.
    fn migrated(&mut self, index: u32, mut overrides: Overrides) -> Result<Overrides> {
        let place = self.object(Some(index));
        let place = || place.place(&route(&["overrides"]));
        for (path, value) in overrides.0.values_mut().flatten().flatten() {
            let types = &self.world.registry.components;
            let Target::Component(name, fields) = Target::of(path, |name| types.find(name).is_ok()) else { continue };
            let Ok(migrations) = types.find(name).map(|(_, kind)| kind.scene.migrations) else { continue };
            let from = self.versions.components.get(name).copied().unwrap_or(1);
            if from == version(migrations) {
                continue;
            }
            if !fields.is_empty() {
                let message =
                    format!("{path:?} is one field of version {from} of {name}, and a migration needs all of it");
                return Err(refusal(message).context(place()));
            }
            let losses = migrate(unmarked(value), from, migrations).map_err(|error| error.context(place()))?;
            losses
                .iter()
                .for_each(|loss| self.warn(Some(index), || format!("{}: in migrating {name}, {loss}", place())));
            self.has_migrated = true;
        }
        Ok(overrides)
    }

    /// Installs the copies' components of each type up to one, or with `None` of all.
    pub(super) fn install_copies(&mut self, last: Option<(i32, &str)>) -> Result<()> {
        self.copies.install(self.world, Some(&self.names), last).map_err(|(copy, error)| {
            self.object(Some(self.instances[copy].0)).fault(&route(&["overrides"]), format_args!("{error:#}"))
        })
    }

    pub(super) fn finish_copies(&mut self) -> Result<()> {
        self.install_copies(None)?;
        for flaw in std::mem::take(&mut self.copies.flaws) {
            let index = Some(self.instances[flaw.copy].0);
            let object = self.object(index);
            self.warn(index, || {
                format!("{}: it has no effect: {}", object.place(&route(&["overrides"])), flaw.message)
            });
        }
        for id in self.names.lost_parts.take() {
            self.warn(None, || format!("there is no part {id:?}, so what refers to it finds it despawned"));
        }
        for (copy, &(index, prefab)) in std::mem::take(&mut self.copies.list).into_iter().zip(&self.instances) {
            let root = self.names.nodes[index as usize].expect("it has been spawned");
            self.world.put(root, copy.into_instance(prefab.clone()));
        }
        Ok(())
    }
}
