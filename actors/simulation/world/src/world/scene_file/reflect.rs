//! Reflection: a node's components by name, as the JSON that a scene file would hold.

use std::any::Any;
use std::cell::RefCell;

use fourfold_core::scene_names::{NameLookup, Naming};
use fourfold_core::{Error, ErrorCode, FileLimits, Layers, NodeId, Result, Size, catching, require, scene_names};
use fourfold_import::refusal;
use fourfold_notation::{Style, nearest};
use rustc_hash::FxHashMap;
use serde_json::{Map, Value};

use super::capture::unwritable;
use super::content::Content;
use crate::component::Exposure;
use crate::world::data::Reader;
use crate::world::data::schema::schema_of;
use crate::world::registry::ComponentType;
use crate::world::{Bundle, World};

/// The data of a component names a node that has no stable id by this, its slot and its generation.
const HANDLE: char = '#';

/// Names nodes, layers and assets for reflection, and finds them again.
pub(super) struct Names<'a> {
    world: &'a World,
    /// The assets that have been written, by their keys.
    assets: RefCell<FxHashMap<String, Content>>,
    /// The bytes of primitives and blank textures that have been built.
    spent: std::cell::Cell<u64>,
    kept: Option<&'a Assets>,
}

/// By key, the assets that some data names. They are kept for when no node has them.
#[derive(Default)]
pub(in crate::world) struct Assets(FxHashMap<String, Content>);

impl Naming for Names<'_> {
    fn node(&self, node: NodeId) -> String {
        let id = self.world.stable_id(node).ok().flatten();
        id.map_or_else(|| format!("{HANDLE}{}.{}", node.slot(), node.generation()), String::from)
    }

    fn layer(&self, index: u32) -> Option<String> {
        self.world.layer_names(Layers::nth(index as usize)?).next().map(String::from)
    }

    fn asset(&self, id: u64, content: &dyn Any) -> String {
        Content::add_to(&mut self.assets.borrow_mut(), id, content)
    }

    fn keeps_live_content(&self) -> bool {
        true
    }
}

impl NameLookup for Names<'_> {
    fn node(&self, id: &str) -> Result<NodeId> {
        let by_handle = || {
            let (slot, generation) = id.strip_prefix(HANDLE)?.split_once('.')?;
            let (node, nodes) =
                (NodeId::from_parts(slot.parse().ok()?, generation.parse().ok()?), &self.world.graph.nodes);
            // A node that has been despawned may still be named. One that is yet to be spawned may not.
            nodes.slots.get(node.slot() as usize)?;
            Some(node)
                .filter(|&node| self.world.contains(node) || node.generation() < nodes.id(node.slot()).generation())
        };
        self.world.find_by_id(id).or_else(by_handle).ok_or_else(|| refusal(format!("no node has the id {id:?}")))
    }

    fn layer(&self, name: &str) -> Result<u32> {
        let index = self.world.layer_names(Layers::ALL).position(|known| known == name);
        index.map(|index| index as u32).ok_or_else(|| refusal(format!("there is no layer {name:?}")))
    }

    fn asset(&self, key: &str, place: &mut dyn Any) -> Result<()> {
        let kept = self.kept.and_then(|kept| kept.0.get(key));
        if kept.is_none() && !self.assets.borrow().contains_key(key) {
            self.note_assets_beside(key);
        }
        let assets = self.assets.borrow();
        let content =
            kept.or(assets.get(key)).ok_or_else(|| refusal(format!("no node has an asset with the key {key:?}")))?;
        content
            .offer(place)
            .ok_or_else(|| refusal(format!("the asset {key:?} is a {}, which does not go here", content.kind())))
    }

    fn remember(&self, _: Vec<u8>, _: Box<dyn Any>, bytes: u64) -> Result<()> {
        self.spend(bytes)
    }

    fn blank(&self, size: Size) -> Result<()> {
        self.spend((u64::from(size.width) * u64::from(size.height)).saturating_mul(4))
    }
}

impl<'a> Names<'a> {
    pub(super) fn new(world: &'a World) -> Self {
        Self { world, assets: RefCell::default(), spent: 0.into(), kept: None }
    }

    fn spend(&self, bytes: u64) -> Result<()> {
        let limit = FileLimits::default().unpacked_bytes;
        self.spent.set(self.spent.get().saturating_add(bytes));
        require!(
            self.spent.get() <= limit,
            "its blank textures and primitives take more than the limit of {limit} bytes"
        );
        Ok(())
    }

    /// Finds a component that holds the asset with a key, and writes it, which notes that asset.
    fn note_assets_beside(&self, key: &str) -> Option<()> {
        let id = u64::from_str_radix(key.rsplit_once('-')?.1, 16).ok()?;
        let kinds = self.world.registry.components.each().filter(|(_, kind)| kind.exposure == Exposure::Public);
        kinds
            .flat_map(|(name, kind)| (kind.find_asset)(&self.world.graph, id).map(move |node| (node, name)))
            .find(|&(node, name)| self.write(node, name).is_ok() && self.assets.borrow().contains_key(key))
            .map(drop)
    }

    fn write(&self, node: NodeId, name: &str) -> Result<Value> {
        let (graph, kind) = (&self.world.graph, self.world.registry.components.find(name)?.1);
        let slot = graph.nodes.slot(node)?;
        let written = scene_names::writing(self, || (kind.write)(graph, slot, Style::Full))
            .ok_or_else(|| graph.lacks(node, name))?;
        written.map_err(unwritable(format_args!("the {name} of {}", graph.describe(node))))
    }
}

pub(super) fn is_within(value: &Value, depth: u32) -> bool {
    let mut parts =
        value.as_object().into_iter().flat_map(|all| all.values()).chain(value.as_array().into_iter().flatten());
    parts.all(|part| depth > 0 && is_within(part, depth - 1))
}

/// Reflection, for inspectors, scripts and hosts in other languages. A component's data is as a scene file has it, with every
/// field. A node in it is its stable id, or else a handle such as `"#3.1"`, and a mesh or a texture is a key that holds for as
/// long as some node has that content.
impl World {
    /// The names of the types of component that the world knows, in alphabetical order.
    pub fn component_types(&self) -> impl Iterator<Item = &'static str> {
        self.registry.components.each().filter(|(_, kind)| kind.exposure == Exposure::Public).map(|(name, _)| name)
    }

    /// The names of a node's components, in alphabetical order.
    pub fn components(&self, node: NodeId) -> Result<Vec<&'static str>> {
        let slot = self.graph.nodes.slot(node)?;
        let names = self.graph.stores.all().filter(move |store| store.contains(slot)).map(|store| store.name());
        Ok(names.filter(|name| self.reflected(name).is_ok()).collect())
    }

    /// A node's component as data.
    pub fn component_data(&self, node: NodeId, name: &str) -> Result<Value> {
        self.reflected(name).and_then(|_| Names::new(self).write(node, name))
    }

    /// Gives a node a component from data, in place of any that it has. Fields that have defaults may be left out.
    ///
    /// It is checked as by [`insert`](Self::insert). The present data changes nothing. Other data starts the component's running
    /// state afresh, such as an animator's clock.
    ///
    /// # Errors
    ///
    /// The type is unknown, or the data has a field that the type lacks or a value that is refused.
    pub fn set_component_data(&mut self, node: NodeId, name: &str, data: &Value) -> Result<()> {
        self.reflected(name)?;
        self.install_data(node, name, data, &Assets::default())
    }

    /// Spawns a node from `bundle`, with more components from data, by their names. They are added in the order that a scene file's are.
    ///
    /// # Errors
    ///
    /// Those of [`set_component_data`](Self::set_component_data). No node is then left.
    pub fn spawn_with_data(&mut self, bundle: impl Bundle, components: &Map<String, Value>) -> Result<NodeId> {
        let ranked = components.iter().map(|(name, data)| Ok((self.reflected(name)?.rank, name, data)));
        let mut ranked = ranked.collect::<Result<Vec<_>>>()?;
        ranked.sort_by_key(|&(rank, name, _)| (rank, name));
        self.as_one_attempt(|world| {
            let node = world.spawn(bundle)?;
            let added = ranked.into_iter().try_for_each(|(_, name, data)| world.set_component_data(node, name, data));
            added.map(|()| node).inspect_err(|_| _ = world.despawn(node))
        })
    }

    /// Replaces a resource by its name, with data such as [`world_data`](Self::world_data) has of it.
    pub fn set_resource_data(&mut self, name: &str, data: &Value) -> Result<()> {
        let reader = self.registry.resources.find(name)?.1.scene;
        self.install_with(reader, None, data, &Assets::default(), format!("the resource {name}"))
    }

    /// The data of any component that a scene file would hold. `assets` gets what it names.
    pub(in crate::world) fn stored_data(&self, node: NodeId, name: &str, assets: &mut Assets) -> Result<Value> {
        let names = Names { assets: std::mem::take(&mut assets.0).into(), ..Names::new(self) };
        let data = names.write(node, name);
        assets.0 = names.assets.into_inner();
        data
    }

    /// Has what `write` serialises name nodes and assets as reflection does.
    pub(in crate::world) fn with_asset_keys<R>(&self, write: impl FnOnce() -> R) -> R {
        scene_names::writing(&Names::new(self), write)
    }

    pub(in crate::world) fn install_data(
        &mut self,
        node: NodeId,
        name: &str,
        data: &Value,
        assets: &Assets,
    ) -> Result<()> {
        let (kind, names) = (self.registry.components.find(name)?.1, Names { kept: Some(assets), ..Names::new(self) });
        self.graph.nodes.slot(node)?;
        if names.write(node, name).is_ok_and(|present| present == *data) {
            return Ok(());
        }
        self.install_with(kind.scene, Some(node), data, assets, format!("the {name} of {}", self.graph.describe(node)))
    }

    fn install_with(
        &mut self,
        reader: Reader,
        node: Option<NodeId>,
        data: &Value,
        assets: &Assets,
        subject: String,
    ) -> Result<()> {
        let (names, limit) = (Names { kept: Some(assets), ..Names::new(self) }, FileLimits::default().nesting);
        require!(is_within(data, limit), "the data of {subject} nests more than the limit of {limit} deep");
        let refused = |cause: String| Error::new(ErrorCode::InvalidValue, format!("{subject}: {cause}"));
        let read = catching(|| Ok(scene_names::reading(&names, || (reader.read)(data))))?;
        let (install, strays) = read.map_err(|flaw| refused(flaw.to_string()))?;
        if let Some(stray) = strays.first() {
            let key = stray.route.last_key();
            return Err(refused(format!("there is no field {key:?}{}", nearest(key, stray.known.iter().copied()))));
        }
        install(self, node).map_err(|error| error.context(subject))?;
        self.sync();
        Ok(())
    }

    /// Takes a component off a node by its name, as [`remove`](Self::remove) would.
    pub fn remove_component(&mut self, node: NodeId, name: &str) -> Result<()> {
        (self.reflected(name)?.remove)(self, node)
    }

    /// The schema of one of the application's types with its definitions, or `None` for a built-in one.
    #[doc(hidden)]
    pub fn own_component_schema(&self, name: &str) -> Result<Option<(Value, Value)>> {
        let schema = |root| {
            catching(|| Ok(schema_of(root))).map_err(|error| error.context(format_args!("the schema of {name}")))
        };
        self.reflected(name)?.scene.probe.map(schema).transpose()
    }

    fn reflected(&self, name: &str) -> Result<ComponentType> {
        let found = self.registry.components.find(name).ok().filter(|(_, kind)| kind.exposure == Exposure::Public);
        found.map(|(_, kind)| kind).ok_or_else(|| {
            Error::new(
                ErrorCode::NotFound,
                format!("there is no type of component {name:?}{}", nearest(name, self.component_types())),
            )
        })
    }
}
