//! What ties a copy of a scene to that scene.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use fourfold_core::{FileLimits, NodeId, Result, codec, content_store};
use fourfold_import::{ContentHash, rejection};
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

    /// Its digest and its file, if it was loaded from one.
    pub(super) fn with_file(&self) -> Option<(u64, PathBuf)> {
        self.0.0.source.as_ref().map(|source| (self.id(), source.path.clone()))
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

    /// How many nodes it opens as, and how much text they come from, with those of what it instances.
    fn whole_size(&self) -> [usize; 2] {
        *self.0.derived.size.get_or_init(|| {
            let (outline, assets) = (&self.0.outline, &self.0.assets);
            let instanced = |node| match &assets.get(&*unquote(outline.node(node).get("instance")?)?)?.content {
                Content::Scene(Prefab(scene)) => Some(scene.whole_size()),
                Content::Model(model) => Some([model.node_count(), 0]),
                Content::Drawing(drawing) => Some([drawing.node_count(), 0]),
                _ => None,
            };
            let own = [outline.node_count(), outline.text().len() - outline.head().get("state").map_or(0, str::len)];
            let nodes = (0..outline.node_count() as u32).take_while(|_| !assets.is_empty());
            nodes.filter_map(instanced).fold(own, |sum, it| [0, 1].map(|part| sum[part].saturating_add(it[part])))
        })
    }

    /// Scenes that hold each other can make very much of very little text. So with its copies written out, it must be within the
    /// limits on one file.
    pub(super) fn check_copies(&self, limits: &FileLimits) -> Result<()> {
        let [nodes, text] = if self.inner_scenes().next().is_some() { self.whole_size() } else { [0; 2] };
        let past =
            |limit| Err(rejection(format!("with the scenes that it holds, it has more than the limit of {limit}")));
        if nodes > limits.nodes {
            past(format!("{} nodes", limits.nodes))
        } else if text as u64 > limits.file_bytes {
            past(format!("{} bytes", limits.file_bytes))
        } else {
            Ok(())
        }
    }
}
