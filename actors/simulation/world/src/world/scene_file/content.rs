//! An asset of any type that a scene can hold.

use std::any::Any;
use std::sync::Arc;

use fourfold_core::content_store::ContentStore;
use fourfold_core::{Result, content_store};
use fourfold_import::{Bytes, refusal};
use fourfold_models::Model;
use fourfold_svg::Drawing;
use fourfold_texture::PictureFile;
use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};

use super::Prefab;
use crate::world::data::with_content_types;

macro_rules! contents {
    ($($kind:ident($type:ty))*) => {
        #[derive(Clone, Serialize, Deserialize)]
        pub(crate) enum Content {
            $($kind($type),)*
            Model(Model),
            Drawing(Drawing),
            /// Of a type that this version does not know.
            Other(String),
        }

        impl Content {
            pub(crate) fn of(value: &dyn Any) -> Option<Self> {
                None$(.or_else(|| value.downcast_ref().cloned().map(Self::$kind)))*
            }

            pub(crate) fn kind(&self) -> &str {
                match self {
                    $(Self::$kind(_) => stringify!($kind),)*
                    Self::Model(_) => "Model",
                    Self::Drawing(_) => "Drawing",
                    Self::Other(kind) => kind,
                }
            }

            /// The digest of what a component can hold.
            pub(crate) fn id(&self) -> Option<u64> {
                match self {
                    $(Self::$kind(content) => Some(content.id()),)*
                    _ => None,
                }
            }

            /// What [`of`](Self::of) takes.
            pub(crate) fn as_any(&self) -> Option<&dyn Any> {
                match self {
                    $(Self::$kind(content) => Some(content),)*
                    _ => None,
                }
            }

            /// Puts it in `place`, if that is an `Option` of its type.
            pub(crate) fn offer(&self, place: &mut dyn Any) -> Option<()> {
                match self {
                    $(Self::$kind(content) => place.downcast_mut().map(|place| *place = Some(content.clone())),)*
                    _ => None,
                }
            }

            pub(crate) fn supply(&self, id: u64, content_store: &mut ContentStore) {
                match self {
                    $(Self::$kind(content) => content_store.supply(id, content.clone()),)*
                    _ => {}
                }
            }
        }
    };
}
with_content_types!(contents Scene(Prefab));

impl Content {
    /// Its name where no file gives it one.
    pub(crate) fn key(&self, id: u64) -> String {
        format!("{}-{id:016x}", self.kind().to_lowercase())
    }

    /// Keeps a stored value under its key, and returns that.
    pub(crate) fn add_to(assets: &mut FxHashMap<String, Self>, id: u64, content: &dyn Any) -> String {
        let content = Self::of(content).expect("all that is stored is content");
        let key = content.key(id);
        assets.insert(key.clone(), content);
        key
    }

    /// A file that holds it, and the ending for that file's name.
    pub(crate) fn file(&self) -> Result<(Bytes, String)> {
        let own = |bytes: Result<Vec<u8>>| bytes.map(Arc::new);
        let bytes = match self {
            Self::Texture(texture) => texture.file(),
            Self::Panorama(panorama) => panorama.file(),
            Self::Font(font) => return Ok((font.bytes().clone(), "ttf".into())),
            Self::Scene(Prefab(scene)) => return Ok((Arc::new(scene.package()?), "four".into())),
            Self::Mesh(mesh) => own(content_store::content_of(mesh)),
            Self::Clip(clip) => own(content_store::content_of(clip)),
            Self::Instances(instances) => own(content_store::content_of(instances)),
            Self::Points(points) => own(content_store::content_of(points)),
            Self::Model(_) | Self::Drawing(_) | Self::Other(_) => Err(refusal("a recording does not hold its file")),
        }?;
        let picture = PictureFile::extension(&bytes).filter(|_| matches!(self, Self::Texture(_) | Self::Panorama(_)));
        Ok((bytes, picture.map_or_else(|| self.kind().to_lowercase(), String::from)))
    }

    pub(crate) fn omissions(&self) -> &[String] {
        match self {
            Self::Model(model) => model.omissions(),
            Self::Drawing(drawing) => drawing.omissions(),
            _ => &[],
        }
    }
}
