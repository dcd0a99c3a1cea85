//! Scene files: `.four.json`, and the `.four` package.

mod capture;
mod cleaning;
mod content;
mod copies;
mod followers;
mod instance;
mod manifest;
mod names;
mod open;
mod outline;
mod overrides;
mod prefabs;
mod printed;
#[cfg(test)]
mod published_schema;
mod records;
mod references;
mod reflect;
mod running;
mod save;
mod template;
mod unknown;

use std::collections::BTreeMap;
use std::fmt;
use std::ops::Range;
use std::sync::{Arc, Mutex, OnceLock};

use fourfold_core::scene_names::refusal as unreadable;
use fourfold_core::{FileLimits, Result};
use fourfold_import::{Asset, ContentHash, Import, refusal};
use serde::{Deserialize, Deserializer, Serialize, Serializer};

use super::archive;
use super::registry::Types;
use content::Content;
use instance::SourceFile;
use manifest::Entry;
use outline::Outline;
use template::Template;

pub(crate) use instance::{Instance, Prefab};
pub use overrides::Overrides;
pub(in crate::world) use reflect::Assets;
pub(crate) use unknown::UnknownFields;

const FORMAT: &str = "four-scene";
const VERSION: &str = "1.1";
/// The most nesting that the runtime's threads are sure to have the stack for.
const DEEPEST: u32 = 1024;

/// A scene file in memory, with its assets. It is immutable, and clones share it.
///
/// It comes from [`Asset::load`] or [`World::to_scene`](crate::World::to_scene), and goes to [`save`](Self::save),
/// [`World::open_scene`](crate::World::open_scene) or [`World::spawn_scene`](crate::World::spawn_scene). It belongs to no
/// world, so loading and saving can be done on any thread.
#[derive(Clone)]
pub struct Scene(Arc<Parts>);

struct Parts {
    /// What messages call it.
    name: String,
    outline: Outline,
    assets: BTreeMap<String, Entry>,
    limits: FileLimits,
    made: Option<Made>,
    source: Option<SourceFile>,
    derived: Derived,
}

/// What is worked out from a scene when it is first needed.
#[derive(Default)]
struct Derived {
    id: OnceLock<u64>,
    size: OnceLock<[usize; 2]>,
    /// With the names of the types that it was made for.
    template: Mutex<Option<(Vec<&'static str>, Arc<Template>)>>,
}

/// What a scene that was made from a world has besides.
struct Made {
    /// That world's types. The scene is opened with them before it is saved.
    types: Types,
    /// Where in the text the value of `scene` is, which is as it will be saved.
    definition: Range<usize>,
}

/// From a `.four.json` or a `.four` file. Its components are checked when a world opens it.
impl Asset for Scene {
    fn import(import: &Import<'_>) -> Result<Self> {
        let bytes = import.bytes()?;
        let parts = if bytes.starts_with(archive::SIGNATURE_STEM) {
            let (text, files) = archive::read_package(&bytes, import)?;
            import.among(files, |inside| Parts::parse(&text, inside))?
        } else {
            Parts::parse(&bytes, import)?
        };
        let source = import.file().map(|path| SourceFile { path, hash: ContentHash::of(&bytes) });
        let scene = Self(Arc::new(Parts { name: import.describe(), source, ..parts }));
        scene.check_copies(&scene.0.limits).map(|()| scene)
    }
}

impl Parts {
    fn new(name: String, outline: Outline, assets: BTreeMap<String, Entry>, limits: FileLimits) -> Self {
        Self { name, outline, assets, limits, made: None, source: None, derived: Derived::default() }
    }

    fn parse(bytes: &[u8], import: &Import<'_>) -> Result<Self> {
        let text = str::from_utf8(bytes).map_err(|error| refusal("it is not text in UTF-8").caused_by(error))?;
        let limits = *import.limits();
        let outline = Outline::new(text.trim_start_matches('\u{feff}').into(), &limits)?;
        import.expand(outline.head().get("state").map_or(0, running::size))?;
        import.advance(0.3)?;
        let assets = manifest::import(&outline, import)?;
        Ok(Self::new(import.describe(), outline, assets, limits))
    }
}

impl Scene {
    /// For text of our own writing, which is held to no limit on size.
    fn of_text(
        (text, definition): (String, Range<usize>),
        assets: BTreeMap<String, Entry>,
        types: Types,
    ) -> Result<Self> {
        let mut limits = FileLimits::default();
        (limits.nodes, limits.unpacked_bytes, limits.pixels, limits.nesting) =
            (usize::MAX, u64::MAX, u64::MAX, DEEPEST);
        let (name, outline) = ("the scene".into(), Outline::of_printed(text, &limits)?);
        Ok(Self(Arc::new(Parts {
            made: Some(Made { types, definition }),
            ..Parts::new(name, outline, assets, limits)
        })))
    }

    /// How many nodes it lists. Those of a scene, a model or a drawing that it names are not counted.
    pub fn node_count(&self) -> usize {
        self.0.outline.node_count()
    }

    /// Whether it holds running state.
    pub fn has_state(&self) -> bool {
        self.0.outline.head().get("state").is_some()
    }
}

/// A scene in a recording. Its assets are as they were decoded, so a replay needs neither their files nor their formats.
#[derive(Serialize, Deserialize)]
struct Recorded {
    name: String,
    text: String,
    limits: FileLimits,
    assets: BTreeMap<String, (Content, bool)>,
}

impl Serialize for Scene {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let assets = self.0.assets.iter().map(|(key, entry)| (key.clone(), (entry.content.clone(), entry.has_changed)));
        let (name, text) = (self.0.name.clone(), self.0.outline.text().into());
        Recorded { name, text, limits: self.0.limits, assets: assets.collect() }.serialize(serializer)
    }
}

impl<'de> Deserialize<'de> for Scene {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let Recorded { name, text, mut limits, assets } = Recorded::deserialize(deserializer)?;
        let assets =
            assets.into_iter().map(|(key, (content, has_changed))| (key, Entry { has_changed, ..content.into() }));
        limits.nesting = limits.nesting.min(DEEPEST);
        let outline = Outline::new(text, &limits).map_err(unreadable)?;
        let scene = Self(Arc::new(Parts::new(name, outline, assets.collect(), limits)));
        scene.check_copies(&scene.0.limits).map(|()| scene).map_err(unreadable)
    }
}

impl fmt::Debug for Scene {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Scene").field("name", &self.0.name).field("nodes", &self.node_count()).finish_non_exhaustive()
    }
}
