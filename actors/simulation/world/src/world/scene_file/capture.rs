//! From a world to a scene.

use std::collections::VecDeque;

use fourfold_core::scene_names::Naming;
use fourfold_core::{Error, ErrorCode, Layers, NodeId, Result, Transform, scene_names};
use fourfold_notation::{JsonError, Printer, Style};
use fourfold_scene3d::Camera;
use fourfold_solver::Body;
use serde::Serialize;
use serde_json::{Map, Value, json};
use smallvec::SmallVec;

use super::names::NameWriter;
use super::printed::{PrintedComponents, printed};
use super::records::{Record, Settings, Versions};
use super::references::References;
use super::save::{print_file, print_scene};
use super::{Scene, running};
use crate::component::{Descriptor, Exposure};
use crate::migration::version;
use crate::physics::JointRest;
use crate::targets::Blend;
use crate::world::World;
use crate::world::data::written;
use crate::world::unknown::Unknown;

/// Nodes are nested this deep. Those below name their parents, so that no scene is too deep to read.
const NESTING: usize = 24;

/// A node's id, and its parent's if the file must name that.
type Ids = (Option<String>, Option<String>);

pub(super) fn unwritable(what: impl std::fmt::Display) -> impl FnOnce(JsonError) -> Error {
    move |flaw| Error::new(ErrorCode::InvalidValue, format!("{what} cannot be serialised")).caused_by(flaw)
}

fn unless<T: PartialEq>(usual: T, value: T) -> Option<T> {
    (value != usual).then_some(value)
}

fn listed<T>(items: impl IntoIterator<Item = T>) -> Option<Vec<T>> {
    Some(Vec::from_iter(items)).filter(|items| !items.is_empty())
}

/// The fields that are not `None`.
fn given(record: &impl Serialize, style: Style) -> Result<Map<String, Value>> {
    let Value::Object(mut fields) = written(record, style).map_err(unwritable("it"))? else { return Ok(Map::new()) };
    fields.retain(|_, value| !value.is_null());
    Ok(fields)
}

impl World {
    /// The world as a scene: its nodes, components, resources and settings, and the names of its
    /// [handlers](crate::Handler). Systems and closures are the program's, and are left out.
    ///
    /// It has no running state. Nodes are where they now are, and bodies start with the velocities that they now have, but
    /// clips and timelines are back at their starts, and no particle has been born. What is [transient](crate::Transient) is
    /// left out, and so is what is [generated](crate::Generated). A live texture becomes its present picture. A
    /// [copy of a scene](Self::spawn_scene) becomes a reference to that scene, with whatever has changed in it.
    ///
    /// # Errors
    ///
    /// One of the application's values cannot be written so that it reads back the same.
    pub fn to_scene(&self) -> Result<Scene> {
        self.capture(false).map_err(|error| error.context("cannot make a scene of the world"))
    }

    /// The same with the running state, so that a world which opens it has this one's
    /// [`state_hash`](Self::state_hash) and, with the same systems and listeners, carries on exactly as this would.
    /// Closures that listen on nodes are not saved, and opening warns of them. Keys and buttons are let go.
    ///
    /// # Errors
    ///
    /// As well as those of [`to_scene`](Self::to_scene), a step is under way.
    pub fn to_scene_with_state(&self) -> Result<Scene> {
        self.check_between_steps("save running state")?;
        self.capture(true).map_err(|error| error.context("cannot make a scene of the world"))
    }

    fn capture(&self, with_state: bool) -> Result<Scene> {
        let released = with_state.then(|| self.released()).transpose()?;
        let needs_copy = !with_state && (self.has_transients() || self.input.is_carrying());
        let persistent = needs_copy.then(|| self.released()).transpose()?;
        let present = released.as_ref().or(persistent.as_ref()).unwrap_or(self);
        let rewound = present.rewound()?;
        let world = rewound.as_ref().unwrap_or(present);
        let names = NameWriter::new(world);
        let definition = scene_names::writing(&names, || world.print(&names))?;
        let (assets, mut head, versions) = (names.into_assets(), self.unknown_fields.head.clone(), self.versions());
        head.extend(unless(Versions::default(), versions).map(|versions| ("versions".into(), json!(versions))));
        if let Some(released) = released {
            head.insert("state".into(), running::capture(released, &definition, &assets)?);
        }
        Scene::of_text(print_file(head, &definition), assets, self.types())
    }

    fn versions(&self) -> Versions {
        let (mut versions, registry) = (self.unknown_fields.versions.clone(), &self.registry);
        let later =
            |(name, migrations): (&str, _)| unless(1, version(migrations)).map(|version| (name.to_owned(), version));
        versions
            .components
            .extend(registry.components.each().map(|(name, it)| (name, it.scene.migrations)).filter_map(later));
        versions
            .resources
            .extend(registry.resources.each().map(|(name, it)| (name, it.scene.migrations)).filter_map(later));
        versions
    }

    /// Each node as the file lists it, with the one in whose `children` it goes.
    fn nesting(&self, references: &References) -> Vec<(u32, Option<u32>)> {
        let (tree, mut nodes) = (&self.graph.nodes.hierarchy, Vec::with_capacity(self.node_count()));
        let mut tops = VecDeque::from(self.graph.roots());
        while let Some(top) = tops.pop_front() {
            let (mut walk, mut above) = (Some(top), Vec::new());
            while let Some(slot) = walk {
                let node = self.graph.nodes.id(slot);
                if references.is_generated(node) || references.part(node).is_some() {
                    // What has been put below a part names that as its parent.
                    tops.extend(tree.children(slot).take_while(|_| !references.is_generated(node)));
                    walk = tree.next_in(top, slot, false);
                    continue;
                }
                while above.pop_if(|above| Some(*above) != tree.parent(slot)).is_some() {}
                nodes.push((slot, above.last().copied()));
                above.push(slot);
                let is_deepest = above.len() == NESTING;
                tops.extend(tree.children(slot).take_while(|_| is_deepest));
                walk = tree.next_in(top, slot, !is_deepest);
            }
        }
        nodes
    }

    fn print(&self, names: &NameWriter<'_>) -> Result<String> {
        let (nesting, mut known) = (self.nesting(&names.references), PrintedComponents::default());
        let mut print_node = |printer: &mut Printer, slot: u32, holder: Option<u32>| {
            let (node, parent) =
                (self.graph.nodes.id(slot), self.graph.nodes.hierarchy.parent(slot).filter(|_| holder.is_none()));
            let ids = (names.id(node), parent.map(|slot| names.node(self.graph.nodes.id(slot))));
            let outcome = names.references.write(self, node, names).and_then(|reference| {
                let Some(unknown) = self.graph.stores.component::<Unknown>(slot) else {
                    return self.print_node(printer, node, ids, reference, &mut known);
                };
                let mut members =
                    unknown.merged(|style| self.write_node(node, ids.clone(), &unknown.handlers, style))?;
                members.extend(reference);
                printer.members(&members);
                Ok(())
            });
            outcome.map_err(|error| error.context(self.graph.describe(node)))
        };
        let mut settings = self.unknown_fields.settings.merged(|style| self.write_settings(names, style))?;
        settings.entry("type").or_insert("Scene".into());
        settings.entry("id").or_insert("scene-main".into());
        // A node gets an id when it is first referred to, which may be after it has been written.
        let (given, mut print) =
            (names.ids_given(), || print_scene(&settings, nesting.iter().copied(), &mut print_node));
        print().and_then(|text| if names.ids_given() == given { Ok(text) } else { print() })
    }

    fn write_settings(&self, names: &NameWriter<'_>, style: Style) -> Result<Value> {
        let (unknown_fields, handlers) =
            (&self.unknown_fields, self.graph.events.listeners.handlers(None).map(String::from));
        let mut settings = given(
            &Settings {
                camera: self
                    .chosen_camera()
                    .or_else(|| self.camera().filter(|&camera| Some(camera) != self.first_camera())),
                environment: Some(self.environment()),
                physics: Some(self.physics()),
                theme: Some(self.theme().clone()),
                reduced_motion: unless(Default::default(), self.presentation.reduced_motion),
                handlers: listed(handlers.chain(unknown_fields.settings.handlers.iter().cloned())),
                gone: listed(names.mentioned.iter().filter(|id| self.find_by_id(id).is_none()).map(|&id| id.into())),
            },
            style,
        )?;
        settings.retain(|_, value| *value != json!({}));
        settings.extend(listed(&self.graph.labels.layer_names).map(|names| ("layers".into(), json!(names))));
        let resources = self.resources.written().map(|(name, value)| Ok((name, value.map_err(unwritable(name))?)));
        settings.insert("resources".into(), resources.collect::<Result<_>>()?);
        Ok(settings.into())
    }

    /// The camera that a world which opened the scene would see through, if none were chosen.
    fn first_camera(&self) -> Option<NodeId> {
        let is_candidate = |&node: &NodeId| self.has::<Camera>(node) && self.is_free_camera(node);
        let cameras = self.graph.in_tree_order().filter(is_candidate);
        cameras.min_by_key(|&node| self.get::<Camera>(node).is_ok_and(|camera| camera.spare))
    }

    fn print_node(
        &self,
        printer: &mut Printer,
        node: NodeId,
        ids: Ids,
        mut keys: Map<String, Value>,
        known: &mut PrintedComponents,
    ) -> Result<()> {
        let (depth, mut parts) = (printer.inner_depth(), SmallVec::<[_; 8]>::new());
        self.visit_components(node, Style::Lean, |name, address, write| {
            let text = match address {
                Some(address) => known.get((name, address, depth), write)?,
                None => printed(&write()?, depth),
            };
            parts.push((name, text));
            Ok(())
        })?;
        keys.append(&mut self.write_record(node, ids, &[], Style::Lean)?);
        printer.members_and(&keys, "components", &mut parts);
        Ok(())
    }

    /// The same as one value, into which the keys that were not understood can be put back.
    fn write_node(&self, node: NodeId, ids: Ids, others: &[String], style: Style) -> Result<Value> {
        let components = self.write_components(node, style)?;
        let mut fields = self.write_record(node, ids, others, style)?;
        fields.insert("components".into(), components.into());
        Ok(fields.into())
    }

    pub(super) fn write_components(&self, node: NodeId, style: Style) -> Result<Map<String, Value>> {
        let mut components = Map::new();
        self.visit_components(node, style, |name, _, write| {
            write().map(|value| _ = components.insert(name.into(), value))
        })?;
        Ok(components)
    }

    /// Gives each component that a file has for a node: its name, its address if it is as its store has it, and what writes it.
    fn visit_components(
        &self,
        node: NodeId,
        style: Style,
        mut visit: impl FnMut(&'static str, Option<usize>, &dyn Fn() -> Result<Value>) -> Result<()>,
    ) -> Result<()> {
        let (slot, body, rest) =
            (node.slot(), self.physics.body_as_moving(&self.graph, node), self.physics.joint_rest(&self.graph, node));
        let is_left_out = |name| match name {
            Blend::TYPE_NAME => self.lasting_authority(node) != Some(crate::Authority::Blended),
            Body::TYPE_NAME => body.is_some(),
            JointRest::TYPE_NAME => rest.is_some(),
            _ => false,
        };
        for (store, address) in self.graph.stores.all().filter_map(|store| Some((store, store.address(slot)?))) {
            let (name, kind) = self.registry.components.find(store.name())?;
            if kind.exposure != Exposure::Derived && !is_left_out(name) {
                let write = || (kind.write)(&self.graph, slot, style).expect("the slot has one");
                visit(name, Some(address), &|| write().map_err(unwritable(format_args!("its {name}"))))?;
            }
        }
        if let Some(body) = body {
            visit(Body::TYPE_NAME, None, &|| written(&body, style).map_err(unwritable("its Body")))?;
        }
        if let Some(rest) = rest {
            visit(JointRest::TYPE_NAME, None, &|| written(&rest, style).map_err(unwritable("its joint")))?;
        }
        Ok(())
    }

    /// A node's keys, but for its components and its children.
    pub(super) fn write_record(
        &self,
        node: NodeId,
        (id, parent): Ids,
        others: &[String],
        style: Style,
    ) -> Result<Map<String, Value>> {
        let (slot, own) = (node.slot(), self.graph.nodes.get(node)?);
        let (Transform { position, rotation, scale, pivot, .. }, usual) =
            (self.graph.nodes.local(slot), Transform::IDENTITY);
        let handlers = self.graph.events.listeners.handlers(Some(node)).map(String::from);
        let record = Record {
            id,
            name: self.name(node)?.map(String::from),
            parent,
            position: unless(usual.position, position),
            rotation: unless(usual.rotation, rotation),
            scale: unless(usual.scale, scale),
            pivot: unless(usual.pivot, pivot),
            matrix: self.graph.nodes.matrix(slot).copied(),
            visible: unless(true, own.visible),
            enabled: unless(true, own.enabled),
            opacity: unless(1.0, own.opacity),
            layers: unless(Layers::DEFAULT, own.layers),
            authority: self.lasting_authority(node),
            tags: listed(self.tags(node)?.map(String::from)),
            handlers: listed(handlers.chain(others.iter().cloned())),
            ..Record::default()
        };
        let mut fields = given(&record, style)?;
        let metadata = self.graph.labels.of_node.get(&node).map(|label| &label.metadata).filter(|all| !all.is_empty());
        fields.extend(metadata.map(|all| ("metadata".into(), all.clone().into_iter().collect())));
        Ok(fields)
    }
}
