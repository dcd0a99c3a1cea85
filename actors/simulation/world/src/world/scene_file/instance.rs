//! What ties a copy of a scene to that scene.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use fourfold_core::{NodeId, codec, content_store};
use fourfold_import::ContentHash;
use serde::{Deserialize, Deserializer, Serialize, Serializer};
use xxhash_rust::xxh3::Xxh3;

use super::content::Content;
use super::outline::unquote;
use super::{Overrides, Scene};
use crate::component::{Descriptor, Exposure};

/// The nodes of a copy, by their keys.
pub(super) type PartNodes = Arc<BTreeMap<Arc<str>, NodeId>>;

/// The component of a node that has a copy of a scene below it.
#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct Instance {
    pub(super) prefab: Prefab,
    pub(super) parts: PartNodes,
    /// The overrides that had no effect, which the next save writes again.
    pub(super) kept: Overrides,
}

impl Descriptor for Instance {
    type Subsystem = ();

    const TYPE_NAME: &'static str = "fourfold.Instance";
    const EXPOSURE: Exposure = Exposure::Derived;
}

/// A scene as content, which a snapshot holds once however many copies it has.
#[derive(Clone)]
pub(crate) struct Prefab(pub(crate) Scene);

impl Prefab {
    /// A digest of its nodes and its assets, which saving and loading it do not change.
    pub(crate) fn id(&self) -> u64 {
        let Self(scene) = self;
        *scene.0.derived.id.get_or_init(|| {
            let mut digest = Xxh3::new();
            digest.update(scene.definition().as_deref().unwrap_or(scene.0.outline.text()).as_bytes());
            for (key, entry) in &scene.0.assets {
                digest.update(&content_store::without(|| codec::encode(&(key, &entry.content))).unwrap_or_default());
            }
            digest.digest()
        })
    }
}

impl Serialize for Prefab {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        content_store::store_content(self, self.id(), || self.0.0.outline.text().len(), || &self.0, serializer)
    }
}

impl<'de> Deserialize<'de> for Prefab {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        content_store::fetch(deserializer, |scene| Ok(Self(scene)))
    }
}

/// The file on disk that a scene was loaded from.
pub(super) struct SourceFile {
    /// With no link in it.
    pub(super) path: PathBuf,
    pub(super) hash: ContentHash,
}

impl Scene {
    /// The scenes among its assets.
    pub(super) fn inner_scenes(&self) -> impl Iterator<Item = &Self> {
        self.0
            .assets
            .values()
            .filter_map(|it| if let Content::Scene(Prefab(scene)) = &it.content { Some(scene) } else { None })
    }

    /// Whether it, or any scene within it, passes a test. One that is there many times is tested once.
    fn any_within(&self, test: impl Fn(&Self) -> bool) -> bool {
        let (mut waiting, mut seen) = (vec![self], std::collections::BTreeSet::new());
        while let Some(scene) = waiting.pop() {
            if test(scene) {
                return true;
            }
            waiting.extend(scene.inner_scenes().filter(|inner| seen.insert(Arc::as_ptr(&inner.0))));
        }
        false
    }

    /// Whether it, or a scene within it, was loaded from a file.
    pub(super) fn comes_from(&self, file: &Path) -> bool {
        self.any_within(|scene| scene.0.source.as_ref().is_some_and(|source| source.path == file))
    }

    /// Whether its assets can be written. A snapshot holds a model, and not the model's file.
    pub(super) fn is_writable(&self) -> bool {
        let lacks_file = |it: &super::Entry| it.origin.is_none() && it.content.id().is_none();
        !self.any_within(|scene| scene.0.assets.values().any(lacks_file))
    }

    /// How many nodes it opens as, with those of what it instances.
    pub(super) fn whole_node_count(&self) -> usize {
        *self.0.derived.node_count.get_or_init(|| {
            let (outline, assets) = (&self.0.outline, &self.0.assets);
            let instanced = |node| match &assets.get(&*unquote(outline.node(node).get("instance")?)?)?.content {
                Content::Scene(Prefab(scene)) => Some(scene.whole_node_count()),
                Content::Model(model) => Some(model.node_count()),
                Content::Drawing(drawing) => Some(drawing.node_count()),
                _ => None,
            };
            let nodes = (0..outline.node_count() as u32).take_while(|_| !assets.is_empty());
            nodes.filter_map(instanced).fold(outline.node_count(), usize::saturating_add)
        })
    }
}
