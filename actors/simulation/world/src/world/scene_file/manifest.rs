//! A scene's assets: what each key names, and the files that hold it.

use std::collections::BTreeMap;

use fourfold_core::scene_names::TextOr;
use fourfold_core::{Result, content_store};
use fourfold_import::{Asset, ContentHash, Files, Import, Imported};
use fourfold_notation::{Route, from_value, parse};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use super::Prefab;
use super::content::Content;
use super::outline::Outline;
use crate::world::data::defaults;

/// An entry as the file has it.
#[derive(Serialize, Deserialize)]
pub(super) struct Listing {
    #[serde(rename = "type")]
    pub(super) kind: Option<String>,
    pub(super) path: String,
    pub(super) sha256: Option<String>,
}

#[derive(Clone)]
pub(super) struct Entry {
    pub(super) content: Content,
    pub(super) origin: Option<Origin>,
    /// Whether its file is not the one whose hash the scene gives.
    pub(super) has_changed: bool,
    pub(super) strays: Map<String, Value>,
}

#[derive(Clone)]
pub(crate) struct Origin {
    /// As the scene gave it.
    pub(super) named: String,
    /// From the asset root, which is `depth` folders above the scene.
    pub(super) path: String,
    pub(super) depth: usize,
    /// None are kept for what can be written again from its content.
    pub(super) files: Files,
}

impl From<Content> for Entry {
    fn from(content: Content) -> Self {
        Self { content, origin: None, has_changed: false, strays: Map::new() }
    }
}

/// What has no common format, in ours.
#[derive(Clone)]
struct Own<T>(T);

impl<T: DeserializeOwned + Clone + Send + Sync + 'static> Asset for Own<T> {
    fn import(import: &Import<'_>) -> Result<Self> {
        content_store::from_content(&import.bytes()?).map(Self)
    }
}

#[derive(Clone)]
struct Unread;

impl Asset for Unread {
    fn import(import: &Import<'_>) -> Result<Self> {
        import.bytes().map(|_| Self)
    }
}

pub(super) fn extension(path: &str) -> String {
    path.rsplit_once('.').map_or("", |(_, ending)| ending).to_ascii_lowercase()
}

fn kind_by_name(path: &str) -> &'static str {
    match &*extension(path) {
        "png" | "jpg" | "jpeg" | "webp" | "gif" | "bmp" | "tga" | "exr" | "ktx2" | "avif" => "Texture",
        "hdr" | "panorama" => "Panorama",
        "ttf" | "otf" | "ttc" | "woff" | "woff2" => "Font",
        "svg" | "svgz" => "Drawing",
        "four" | "json" => "Scene",
        "mesh" => "Mesh",
        "clip" => "Clip",
        "instances" => "Instances",
        "points" => "Points",
        _ => "Model",
    }
}

fn load(import: &Import<'_>, kind: &str, name: &str) -> Result<(Imported<Content>, bool)> {
    fn as_content<A: Asset>(
        import: &Import<'_>,
        name: &str,
        wrap: impl FnOnce(A) -> Content,
    ) -> Result<Imported<Content>> {
        import.load_with_files(name).map(|Imported { asset, path, files }| Imported { asset: wrap(asset), path, files })
    }
    let own = match kind {
        "Mesh" => Some(as_content(import, name, |Own(mesh)| Content::Mesh(mesh))),
        "Clip" => Some(as_content(import, name, |Own(clip)| Content::Clip(clip))),
        "Instances" => Some(as_content(import, name, |Own(instances)| Content::Instances(instances))),
        "Points" => Some(as_content(import, name, |Own(points)| Content::Points(points))),
        "Panorama" if extension(name) == "panorama" => Some(as_content(import, name, |Own(it)| Content::Panorama(it))),
        _ => None,
    };
    let is_own = own.is_some();
    let loaded = own.unwrap_or_else(|| match kind {
        "Texture" => as_content(import, name, Content::Texture),
        "Panorama" => as_content(import, name, Content::Panorama),
        "Font" => as_content(import, name, Content::Font),
        "Scene" => as_content(import, name, |scene| Content::Scene(Prefab(scene))),
        "Model" => as_content(import, name, Content::Model),
        "Drawing" => as_content(import, name, Content::Drawing),
        _ => as_content(import, name, |Unread| Content::Other(kind.into())),
    });
    Ok((loaded?, is_own))
}

pub(super) fn import(outline: &Outline, import: &Import<'_>) -> Result<BTreeMap<String, Entry>> {
    let (head, mut assets, mut hashes) = (outline.head(), BTreeMap::new(), BTreeMap::new());
    let (listed, depth) = (head.parts("assets")?, import.path().matches('/').count());
    for (index, (key, text)) in listed.iter().enumerate() {
        let route = |inner: Route| inner.under(key).under("assets");
        let mut value = parse(text).map_err(|flaw| head.fault(&route(Route::default()), flaw))?;
        let (listing, strays) = from_value(&value, defaults::table())
            .map_err(|flaw| head.fault(&route(flaw.route.unwrap_or_default()), flaw.message))?;
        let Listing { kind, path: named, sha256 } = match listing {
            TextOr::Text(path) => Listing { kind: None, path, sha256: None },
            TextOr::Or(listing) => listing,
        };
        let loaded = load(import, kind.as_deref().unwrap_or_else(|| kind_by_name(&named)), &named);
        let (Imported { asset: content, path, mut files }, is_own) =
            loaded.map_err(|error| error.context(head.place(&route(Route::default()))))?;
        let has_changed = sha256.zip(files.get(&path)).is_some_and(|(given, bytes)| {
            !given
                .eq_ignore_ascii_case(hashes.entry(path.clone()).or_insert_with(|| ContentHash::of(bytes).to_string()))
        });
        files.retain(|_, _| !is_own);
        let mut extra = value.as_object_mut().map(std::mem::take).filter(|_| !strays.is_empty()).unwrap_or_default();
        extra.retain(|key, _| !matches!(&**key, "type" | "path" | "sha256"));
        let origin = Some(Origin { named, path, depth, files });
        assets.insert(key.clone(), Entry { content, origin, has_changed, strays: extra });
        import.advance(0.3 + 0.7 * (index + 1) as f32 / listed.len() as f32)?;
    }
    Ok(assets)
}
