//! Between handles and content, and the ids and keys that a file has for them.

use std::any::Any;
use std::cell::{Cell, RefCell};
use std::collections::{BTreeMap, BTreeSet};
use std::path::PathBuf;

use fourfold_core::scene_names::{NameLookup, Naming};
use fourfold_core::{Layers, NodeId, Result, Size};
use fourfold_import::{refusal, rejection};
use fourfold_notation::nearest;
use fourfold_scene3d::Mesh;
use fourfold_texture::Texture;
use rustc_hash::{FxHashMap, FxHashSet};

use super::content::Content;
use super::instance::PartNodes;
use super::manifest::Entry;
use super::references::References;
use super::{Parts, Prefab};
use crate::world::World;
use crate::world::unknown::Unknown;

/// The id of any node that has been despawned.
pub(super) const GONE: &str = "#gone";

/// Names things as a world is written.
pub(super) struct NameWriter<'a> {
    world: &'a World,
    /// The ids that what is unknown still refers to, which no other node may be given.
    pub(super) mentioned: BTreeSet<&'a str>,
    pub(super) references: References,
    given: RefCell<Given>,
}

#[derive(Default)]
struct Given {
    ids: FxHashMap<NodeId, String>,
    taken: FxHashSet<String>,
    /// How many ids have been tried for each name.
    counts: FxHashMap<String, u32>,
    keys: FxHashMap<u64, String>,
    /// The keys of the scenes that came from files, by their digests and those files.
    scene_keys: FxHashMap<(u64, PathBuf), String>,
    assets: BTreeMap<String, Entry>,
}

impl<'a> NameWriter<'a> {
    pub(super) fn new(world: &'a World) -> Self {
        let (unknown_fields, mut given) = (&world.unknown_fields, Given::default());
        for (key, entry) in unknown_fields.assets.iter().rev() {
            given.keys.extend(entry.content.id().map(|id| (id, key.clone())));
            if let Content::Scene(prefab) = &entry.content {
                given.scene_keys.extend(prefab.with_file().map(|file| (file, key.clone())));
            }
            given.assets.extend(unknown_fields.spare.contains(key).then(|| (key.clone(), entry.clone())));
        }
        let unknown = world.graph.stores.each().map(|(_, unknown)| unknown).chain([&unknown_fields.settings]);
        let mentioned =
            unknown.flat_map(Unknown::words).filter(|word| unknown_fields.mentioned.contains(*word)).collect();
        Self { world, mentioned, references: References::of(world), given: given.into() }
    }

    pub(super) fn ids_given(&self) -> usize {
        self.given.borrow().ids.len()
    }

    /// A node has an id if it was given one, or has been referred to.
    pub(super) fn id(&self, node: NodeId) -> Option<String> {
        self.world.stable_id(node).ok()?.map(String::from).or_else(|| self.given.borrow().ids.get(&node).cloned())
    }

    /// The key of the picture that a live texture had when it was first met.
    fn live_picture(&self, id: u64, live: &Texture) -> String {
        if let Some(key) = self.given.borrow().keys.get(&id) {
            return key.clone();
        }
        let still = live.still().expect("one that has never been painted is written by its size");
        let key = self.asset(still.id(), &still);
        self.given.borrow_mut().keys.insert(id, key.clone());
        key
    }

    /// Two files keep their own keys even while they are equal, since one may yet be edited.
    pub(super) fn scene(&self, prefab: &Prefab) -> String {
        let Some(file) = prefab.with_file() else { return self.asset(prefab.id(), prefab) };
        let (Given { scene_keys, assets, .. }, content) =
            (&mut *self.given.borrow_mut(), Content::Scene(prefab.clone()));
        let inherited = &self.world.unknown_fields.assets;
        let key = scene_keys.entry(file).or_insert_with_key(|(_, path)| {
            let mut key = path.file_prefix().unwrap_or_default().to_string_lossy().into_owned();
            while inherited.contains_key(&key) || assets.contains_key(&key) {
                key.push('+');
            }
            key
        });
        assets.entry(key.clone()).or_insert_with(|| inherited.get(key).cloned().unwrap_or_else(|| content.into()));
        key.clone()
    }

    pub(super) fn into_assets(self) -> BTreeMap<String, Entry> {
        let assets = self.given.into_inner().assets.into_iter();
        assets.map(|(key, entry)| (key, Entry { has_changed: false, ..entry })).collect()
    }
}

impl Naming for NameWriter<'_> {
    fn node(&self, node: NodeId) -> String {
        let Some(name) = self.world.name(node).ok().filter(|_| !self.references.is_generated(node)) else {
            return GONE.into();
        };
        if let Some((root, key)) = self.references.part(node) {
            return format!("{}/{key}", self.node(root));
        }
        self.id(node).unwrap_or_else(|| {
            let Given { ids, taken, counts, .. } = &mut *self.given.borrow_mut();
            let name = name.filter(|name| !["", GONE].contains(name)).unwrap_or("node");
            // With a slash it could be taken for a part of an instance.
            let name = &*name.replace('/', "-");
            let count = counts.entry(name.into()).or_default();
            loop {
                *count += 1;
                let id = if *count == 1 { name.into() } else { format!("{name}-{count}") };
                if self.world.find_by_id(&id).is_none() && !self.mentioned.contains(&*id) && taken.insert(id.clone()) {
                    return ids.entry(node).or_insert(id).clone();
                }
            }
        })
    }

    fn layer(&self, index: u32) -> Option<String> {
        self.world.layer_names(Layers::nth(index as usize)?).next().map(String::from)
    }

    fn asset(&self, id: u64, content: &dyn Any) -> String {
        if let Some(live) = content.downcast_ref::<Texture>().filter(|texture| texture.live_pixels().is_some()) {
            return self.live_picture(id, live);
        }
        let Given { keys, assets, .. } = &mut *self.given.borrow_mut();
        let content = Content::of(content).expect("all that is stored is content");
        let inherited = &self.world.unknown_fields.assets;
        let key = keys.entry(id).or_insert_with(|| {
            let mut key = content.key(id);
            // The file under an inherited key may have been edited.
            while inherited.contains_key(&key) {
                key.push('+');
            }
            key
        });
        assets.entry(key.clone()).or_insert_with(|| inherited.get(key).cloned().unwrap_or_else(|| content.into()));
        key.clone()
    }
}

/// Finds things as a scene is read.
pub(super) struct NameResolver<'a> {
    scene: &'a Parts,
    pub(super) layers: Vec<String>,
    /// By their places in the file.
    pub(super) nodes: Vec<Option<NodeId>>,
    /// The parts below each of those that is an instance of a scene.
    pub(super) parts: FxHashMap<u32, PartNodes>,
    /// The id that the next spawn will get. It stands for each node that is gone.
    pub(super) placeholder: Option<NodeId>,
    /// The ids that stand for such nodes too.
    pub(super) gone: BTreeSet<String>,
    /// The ids that were asked for of parts that their scenes no longer have. They stand for such nodes as well.
    pub(super) lost_parts: RefCell<BTreeSet<String>>,
    pub(super) uses_placeholder: Cell<bool>,
    pub(super) used: RefCell<BTreeSet<&'a str>>,
    primitives: RefCell<FxHashMap<Vec<u8>, Mesh>>,
    /// How many more bytes of primitives and blank textures may be built.
    pub(super) room: Cell<u64>,
    /// Whether something has been past a limit. An error loses its code on its way through serde.
    pub(super) is_past_limit: Cell<bool>,
}

impl<'a> NameResolver<'a> {
    pub(super) fn new(scene: &'a Parts, world: &World) -> Self {
        let (gone, lost_parts, uses_placeholder, used, primitives) = Default::default();
        let (layers, nodes) =
            (world.layer_names(Layers::ALL).map(String::from).collect(), vec![None; scene.outline.node_count()]);
        Self {
            scene,
            layers,
            nodes,
            parts: FxHashMap::default(),
            placeholder: None,
            gone,
            lost_parts,
            uses_placeholder,
            used,
            primitives,
            room: scene.limits.unpacked_bytes.into(),
            is_past_limit: false.into(),
        }
    }

    fn past_limit(&self, message: String) -> fourfold_core::Error {
        self.is_past_limit.set(true);
        rejection(message)
    }

    fn take(&self, bytes: u64) -> Result<()> {
        let limit = self.scene.limits.unpacked_bytes;
        let past =
            || self.past_limit(format!("its blank textures and primitives take more than the limit of {limit} bytes"));
        self.room.get().checked_sub(bytes).map(|left| self.room.set(left)).ok_or_else(past)
    }

    pub(super) fn content(&self, key: &str) -> Result<&'a Content> {
        let assets = &self.scene.assets;
        let lacking =
            || refusal(format!("\"assets\" has no key {key:?}{}", nearest(key, assets.keys().map(String::as_str))));
        let (key, entry) = assets.get_key_value(key).ok_or_else(lacking)?;
        self.used.borrow_mut().insert(key);
        Ok(&entry.content)
    }
}

impl NameLookup for NameResolver<'_> {
    fn node(&self, id: &str) -> Result<NodeId> {
        let placeholder = || {
            self.placeholder
                .filter(|_| id == GONE || self.gone.contains(id))
                .inspect(|_| self.uses_placeholder.set(true))
        };
        let found = self.scene.outline.find(id).and_then(|node| self.nodes[node as usize]).or_else(placeholder);
        let part = || {
            let (node, key) = self.scene.outline.find_instance(id)?;
            let lost = || {
                self.placeholder.inspect(|_| {
                    self.uses_placeholder.set(true);
                    self.lost_parts.borrow_mut().insert(id.into());
                })
            };
            self.parts.get(&node)?.get(key).copied().or_else(lost)
        };
        found.or_else(part).ok_or_else(|| refusal(format!("no node has the id {id:?}")))
    }

    fn layer(&self, name: &str) -> Result<u32> {
        let lacking = || {
            refusal(format!(
                "the scene's \"layers\" has no {name:?}{}",
                nearest(name, self.layers.iter().map(String::as_str))
            ))
        };
        self.layers.iter().position(|known| known == name).map(|index| index as u32).ok_or_else(lacking)
    }

    fn asset(&self, key: &str, place: &mut dyn Any) -> Result<()> {
        let content = self.content(key)?;
        content
            .offer(place)
            .ok_or_else(|| refusal(format!("the asset {key:?} is a {}, which does not go here", content.kind())))
    }

    fn blank(&self, size: Size) -> Result<()> {
        let (pixels, limit) = (u64::from(size.width) * u64::from(size.height), self.scene.limits.pixels);
        if pixels > limit {
            return Err(self.past_limit(format!("a picture of {size} is over the limit of {limit} pixels")));
        }
        self.take(pixels.saturating_mul(4))
    }

    fn recall(&self, description: &[u8], place: &mut dyn Any) {
        if let Some(place) = place.downcast_mut::<Option<Mesh>>() {
            *place = self.primitives.borrow().get(description).cloned();
        }
    }

    fn remember(&self, description: Vec<u8>, content: Box<dyn Any>, bytes: u64) -> Result<()> {
        self.take(bytes)?;
        self.primitives.borrow_mut().extend(content.downcast().ok().map(|mesh| (description, *mesh)));
        Ok(())
    }
}
