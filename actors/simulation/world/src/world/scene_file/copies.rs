//! Making copies of templates. Their nodes come first, and then their components a type at a time, as a scene's own do.

use std::any::Any;
use std::cell::{Cell, RefCell};
use std::collections::{BTreeMap, BTreeSet};
use std::sync::{Arc, PoisonError};

use fourfold_core::scene_names::NameLookup;
use fourfold_core::{Error, ErrorCode, NodeId, Result, Size, catching, scene_names};
use fourfold_import::refusal;
use fourfold_notation::{from_value, nearest};
use fourfold_scene3d::Mesh;
use glam::Affine3A;
use rustc_hash::FxHashMap;
use serde_json::{Map, Value};

use super::instance::PartNodes;
use super::names::GONE;
use super::open::lacks_something;
use super::overrides::{HANDLERS, Target, is_pose, set_at};
use super::records::Record;
use super::reflect::Names;
use super::template::{OWN, Template};
use super::{Instance, Overrides, Prefab};
use crate::component::Exposure;
use crate::world::World;
use crate::world::data::defaults;

/// How many flaws get a hint, each of which is a search.
const HINTS: usize = 16;

/// What the overrides do to one part.
#[derive(Default)]
struct PartChanges {
    is_removed: bool,
    record: Vec<(String, Value)>,
    /// By component, the fields that lead to each value.
    components: BTreeMap<String, Vec<(Vec<String>, Value)>>,
    removed: BTreeSet<String>,
}

/// Something that has no effect.
pub(super) struct Flaw {
    pub(super) copy: usize,
    pub(super) message: String,
    /// Whether an override names what there is not.
    pub(super) is_misnamed: bool,
}

/// One copy that is being made.
pub(super) struct NewCopy {
    template: Arc<Template>,
    /// What it goes below.
    parent: Option<NodeId>,
    /// How it is moved in its physics world. With `None`, that is to where its parent is.
    pub(super) placement: Option<Affine3A>,
    /// By part. One that is removed has none.
    pub(super) nodes: Vec<Option<NodeId>>,
    changes: BTreeMap<u32, PartChanges>,
    /// How the joints of the bodies that have followed others have been moved, in the space of the parent.
    motions: FxHashMap<u32, Affine3A>,
    kept: Overrides,
}

impl NewCopy {
    pub(super) fn parts(&self) -> PartNodes {
        Arc::new(
            self.template
                .parts
                .iter()
                .zip(&self.nodes)
                .filter_map(|(part, &node)| Some((part.key.clone(), node?)))
                .collect(),
        )
    }

    pub(super) fn into_instance(self, prefab: Prefab) -> Instance {
        Instance { prefab, parts: self.parts(), kept: self.kept }
    }

    /// Sorts the overrides by part and by component. It keeps those that name nothing, and says why.
    fn take_in(&mut self, world: &World, overrides: &Overrides, is_file: bool, hints: usize) -> Result<Vec<String>> {
        let (template, mut misnamed) = (self.template.clone(), Vec::new());
        let is_component =
            |name: &str| world.registry.components.find(name).is_ok_and(|it| it.1.exposure != Exposure::Derived);
        for (key, paths) in &overrides.0 {
            let Some(&index) = template.indices.get(key.as_str()) else {
                let known = template.parts.iter().map(|it| &*it.key).take_while(|_| misnamed.len() < hints);
                misnamed.push(format!("the scene has no part {key:?}{}", nearest(key, known)));
                self.kept.0.insert(key.clone(), paths.clone());
                continue;
            };
            let changes = self.changes.entry(index).or_default();
            changes.is_removed = paths.is_none();
            for (path, value) in paths.iter().flatten() {
                match Target::of(path, is_component) {
                    Target::NodeKey(name) => changes.record.push((name.into(), value.clone())),
                    Target::Removals => {
                        let names = serde_json::from_value(value.clone());
                        changes.removed = names
                            .map_err(|_| refusal(format!("the part {key:?}: {path}: expected a list of names")))?;
                        let had = &template.parts[index as usize].components;
                        let lacked = changes.removed.iter().filter(|name| !had.contains_key(*name));
                        misnamed.extend(lacked.map(|name| format!("the part {key:?} has no {name} to remove")));
                    }
                    // A save writes an added component whole, so this is one that the scene has since lost.
                    Target::Component(name, fields)
                        if is_file
                            && is_component(name)
                            && !fields.is_empty()
                            && !template.parts[index as usize].components.contains_key(name)
                            && !changes.components.contains_key(name) =>
                    {
                        misnamed.push(format!("the part {key:?} has no {name}. To add one, give all of it"));
                        self.kept.of_part(key).insert(path.clone(), value.clone());
                    }
                    Target::Component(name, fields) if is_component(name) => {
                        let fields = fields.into_iter().map(String::from).collect();
                        changes.components.entry(name.into()).or_default().push((fields, value.clone()));
                    }
                    Target::Component(name, _) => {
                        let hint = nearest(name, world.component_types().chain(Target::node_keys()));
                        misnamed.push(format!("the part {key:?}: there is no key or type of component {name:?}{hint}"));
                        self.kept.of_part(key).insert(path.clone(), value.clone());
                    }
                }
            }
        }
        Ok(misnamed)
    }

    /// Keeps the overrides of a component that could not be installed.
    fn keep_changes(&mut self, index: u32, name: &str) {
        let changes = self.changes.get(&index).and_then(|it| it.components.get(name)).into_iter().flatten();
        for (fields, value) in changes {
            let path = fields.iter().fold(name.to_owned(), |path, field| path + "." + field);
            self.kept.of_part(&self.template.parts[index as usize].key).insert(path, value.clone());
        }
    }

    /// A part's component, as this copy has it.
    fn value(&self, world: &World, (index, node): (u32, NodeId), name: &str) -> Result<Value> {
        let matrix = world.copy_placement(self.parent, self.placement, node);
        let matrix = self.motions.get(&index).map_or(matrix, |motion| matrix * *motion);
        let mut value = self.template.parts[index as usize].placed(&matrix)?.get(name).cloned().unwrap_or_default();
        let changes = self.changes.get(&index).and_then(|it| it.components.get(name));
        changes.into_iter().flatten().for_each(|(fields, new)| set_at(&mut value, fields, new.clone()));
        Ok(value)
    }
}

impl World {
    /// How a part of a copy has been moved in its physics world. One in a physics world of the copy's own has not.
    pub(super) fn copy_placement(&self, parent: Option<NodeId>, given: Option<Affine3A>, part: NodeId) -> Affine3A {
        let (graph, physics) = (&self.graph, &self.physics);
        let space = physics.space_of(graph, part.slot());
        match (given, parent) {
            (Some(matrix), _) if space == physics.space_under(graph, parent.map(NodeId::slot)) => matrix,
            (None, Some(root)) if space == physics.space_of(graph, root.slot()) => {
                physics.placement_in_space(graph, root.slot())
            }
            _ => Affine3A::IDENTITY,
        }
    }
}

/// Finds a copy's own parts and assets, and leaves the rest to what holds it.
struct PartLookup<'a> {
    copy: &'a NewCopy,
    outer: &'a dyn NameLookup,
    /// It stands for each node that is gone.
    placeholder: NodeId,
    uses_placeholder: Cell<bool>,
    /// The keys that were asked for of parts that the scene does not have.
    lost: RefCell<Vec<String>>,
}

impl NameLookup for PartLookup<'_> {
    fn node(&self, id: &str) -> Result<NodeId> {
        let own = id.strip_prefix(OWN).and_then(|key| self.copy.template.indices.get(key));
        match id.strip_prefix(OWN) {
            None if id != GONE => return self.outer.node(id),
            key => self.lost.borrow_mut().extend(key.filter(|_| own.is_none()).map(String::from)),
        }
        Ok(own.and_then(|&index| self.copy.nodes[index as usize]).unwrap_or_else(|| {
            self.uses_placeholder.set(true);
            self.placeholder
        }))
    }

    fn layer(&self, name: &str) -> Result<u32> {
        self.outer.layer(name)
    }

    fn asset(&self, key: &str, place: &mut dyn Any) -> Result<()> {
        self.copy
            .template
            .assets
            .get(key)
            .and_then(|it| it.offer(place))
            .map_or_else(|| self.outer.asset(key, place), Ok)
    }

    fn recall(&self, description: &[u8], place: &mut dyn Any) {
        if let Some(place) = place.downcast_mut::<Option<Mesh>>() {
            *place =
                self.copy.template.primitives.lock().unwrap_or_else(PoisonError::into_inner).get(description).cloned();
        }
        if place.downcast_ref::<Option<Mesh>>().is_some_and(Option::is_none) {
            self.outer.recall(description, place);
        }
    }

    fn remember(&self, description: Vec<u8>, content: Box<dyn Any>, bytes: u64) -> Result<()> {
        // Overrides could describe any number of meshes, and the template outlasts its copies.
        if let Some(mesh) = content.downcast_ref::<Mesh>().filter(|_| self.copy.changes.is_empty()) {
            self.copy
                .template
                .primitives
                .lock()
                .unwrap_or_else(PoisonError::into_inner)
                .insert(description.clone(), mesh.clone());
        }
        self.outer.remember(description, content, bytes)
    }

    fn blank(&self, size: Size) -> Result<()> {
        self.outer.blank(size)
    }
}

/// What overrides name things by: a file's names, or with `None` those of reflection.
type Outer<'a> = Option<&'a dyn NameLookup>;
/// The number of a copy, and of one of its parts.
type Place = (usize, u32);

/// The copies that one call makes.
#[derive(Default)]
pub(super) struct Copies {
    pub(super) list: Vec<NewCopy>,
    /// By rank and name, the components that have yet to be installed.
    queue: BTreeMap<(i32, &'static str), Vec<Place>>,
    /// Those that lacked something, and are tried once more after all of their type.
    waiting: Vec<(&'static str, Place)>,
    pub(super) flaws: Vec<Flaw>,
    /// Whether the overrides come from a file, which may be older than its scenes.
    pub(super) is_file: bool,
}

impl Copies {
    /// Spawns the nodes of a copy. If it fails, they are in the last of the list.
    pub(super) fn add(
        &mut self,
        world: &mut World,
        template: Arc<Template>,
        parent: Option<NodeId>,
        overrides: &Overrides,
    ) -> Result<()> {
        let (number, (placement, nodes, changes, motions, kept)) = (self.list.len(), Default::default());
        self.list.push(NewCopy { template: template.clone(), parent, placement, nodes, changes, motions, kept });
        let copy = &mut self.list[number];
        let misnamed = copy.take_in(world, overrides, self.is_file, HINTS.saturating_sub(self.flaws.len()))?;
        self.flaws.extend(misnamed.into_iter().map(|message| Flaw { copy: number, message, is_misnamed: true }));
        template.layers.iter().try_for_each(|name| world.layer(name).map(drop))?;
        let unchanged = PartChanges::default();
        for (index, part) in (0..).zip(&template.parts) {
            let changes = copy.changes.get(&index).unwrap_or(&unchanged);
            let above = part.parent.map(|above| copy.nodes[above as usize]);
            if changes.is_removed || above == Some(None) {
                copy.nodes.push(None);
                continue;
            }
            let mut keys: Map<_, _> = part.record.clone();
            keys.extend(changes.record.iter().cloned());
            keys.retain(|_, value| !value.is_null());
            let at_fault = |error: Error| error.context(format_args!("the part {:?}", part.key));
            let read =
                scene_names::reading(&Names::new(world), || from_value::<Record>(&keys.into(), defaults::table()));
            let (mut record, _) = read.map_err(|flaw| at_fault(refusal(flaw.to_string())))?;
            let handlers = record.handlers.take();
            let node = world.spawn_record(record, above.unwrap_or(parent)).map_err(|(_, error)| at_fault(error))?;
            copy.nodes.push(Some(node));
            let is_unknown = |name: &String| world.add_named_handler(Some(node), name).is_err();
            let unknown: Vec<_> = handlers.into_iter().flatten().filter(is_unknown).collect();
            if !unknown.is_empty() {
                copy.kept.of_part(&part.key).insert(HANDLERS.into(), unknown.clone().into());
            }
            for name in unknown {
                let message = format!("the part {:?}: there is no handler {name:?} here", part.key);
                self.flaws.push(Flaw { copy: number, message, is_misnamed: true });
            }
            part.unknown.clone().map(|unknown| world.put(node, unknown));
            let added = changes.components.keys().filter(|name| !part.components.contains_key(*name));
            for name in part.components.keys().chain(added).filter(|name| !changes.removed.contains(*name)) {
                let (name, kind) = world.registry.components.find(name)?;
                self.queue.entry((kind.rank, name)).or_default().push((number, index));
            }
        }
        let has_pose = |index| copy.changes.get(&index).is_some_and(|it| it.record.iter().any(|(key, _)| is_pose(key)));
        if let Some(root) = parent.filter(|_| self.is_file && copy.changes.keys().any(|&index| has_pose(index))) {
            copy.motions = world.move_followers(root, (&template, &copy.nodes), has_pose)?;
        }
        Ok(())
    }

    /// Installs the components of each type up to one, or with `None` of all. An error comes with the number of its copy.
    pub(super) fn install(
        &mut self,
        world: &mut World,
        outer: Outer<'_>,
        last: Option<(i32, &str)>,
    ) -> Result<(), (usize, Error)> {
        loop {
            for (name, place) in std::mem::take(&mut self.waiting) {
                if let Some(lack) = self.install_one(world, outer, name, place).map_err(|error| (place.0, error))? {
                    self.flaws.push(Flaw { copy: place.0, message: format!("{lack:#}"), is_misnamed: false });
                    self.list[place.0].keep_changes(place.1, name);
                }
            }
            let Some(next) = self.queue.first_entry().filter(|it| last.is_none_or(|last| *it.key() <= last)) else {
                return Ok(());
            };
            let (kind @ (_, name), places) = next.remove_entry();
            for place in places {
                // One that is refused is tried again after the scene's own of its type, which it may rest on.
                if !matches!(self.install_one(world, outer, name, place), Ok(None)) {
                    self.waiting.push((name, place));
                }
            }
            if Some(kind) == last {
                return Ok(());
            }
        }
    }

    /// It gives back an error that says something is missing.
    fn install_one(
        &mut self,
        world: &mut World,
        outer: Outer<'_>,
        name: &str,
        (number, index): Place,
    ) -> Result<Option<Error>> {
        let copy = &self.list[number];
        let (key, node) =
            (copy.template.parts[index as usize].key.clone(), copy.nodes[index as usize].expect("it was spawned"));
        let at_fault = |error: Error| error.context(format_args!("the {name} of the part {key:?}"));
        let (value, read) = (
            copy.value(world, (index, node), name).map_err(at_fault)?,
            world.registry.components.find(name)?.1.scene.read,
        );
        let (reflected, placeholder) =
            (Names::new(world), world.graph.placeholder.unwrap_or(world.graph.nodes.next_id()));
        let (uses_placeholder, lost) = Default::default();
        let names = PartLookup { copy, outer: outer.unwrap_or(&reflected), placeholder, uses_placeholder, lost };
        let outcome = catching(|| Ok(scene_names::reading(&names, || read(&value))))?;
        let (install, strays) =
            outcome.map_err(|flaw| at_fault(Error::new(ErrorCode::InvalidValue, flaw.to_string())))?;
        let lost = names.lost.take();
        if names.uses_placeholder.get() && world.graph.placeholder.is_none() {
            world.graph.placeholder = Some(world.spawn(())?);
        }
        match install(world, Some(node)).map_err(at_fault) {
            Err(error) if lacks_something(&error) => return Ok(Some(error)),
            installed => installed?,
        }
        for lost in lost {
            let message = format!("the {name} of the part {key:?} refers to {lost:?}, and the scene has no such part");
            self.flaws.push(Flaw { copy: number, message, is_misnamed: true });
        }
        for stray in strays {
            let (field, route) = (stray.route.last_key(), &stray.route);
            let message = format!(
                "the {name} of the part {key:?} has no field {field:?}{}",
                nearest(field, stray.known.iter().copied())
            );
            self.flaws.push(Flaw { copy: number, message, is_misnamed: true });
            self.list[number].kept.of_part(&key).insert(format!("{name}.{route}"), stray.value);
        }
        Ok(None)
    }
}
