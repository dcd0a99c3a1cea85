//! In a scene file, nodes, layers and assets go by their names, and a few types have a form that a person can write.
//! Serde has no way to pass the names along, so they are lent to the thread for the length of a call.

use std::any::Any;
use std::fmt;
use std::marker::PhantomData;

use scoped_tls_hkt::scoped_thread_local;
use serde::de::value::{MapAccessDeserializer, SeqAccessDeserializer};
use serde::de::{self, MapAccess, SeqAccess, Visitor};
use serde::{Deserialize, Deserializer, Serialize, Serializer};

use crate::{NodeId, Result, Size};

/// What a scene that is being written calls things.
pub trait Naming {
    fn node(&self, node: NodeId) -> String;
    fn layer(&self, index: u32) -> Option<String>;
    /// The key of the content with this digest.
    fn asset(&self, id: u64, content: &dyn Any) -> String;
    /// Whether a key can stand for live content that has yet to be painted.
    fn keeps_live_content(&self) -> bool {
        false
    }
}

/// What the names mean in a scene that is being read.
pub trait NameLookup {
    fn node(&self, id: &str) -> Result<NodeId>;
    fn layer(&self, name: &str) -> Result<u32>;
    /// Puts the asset in `place`, which is an `Option` of the type that is wanted.
    fn asset(&self, key: &str, place: &mut dyn Any) -> Result<()>;
    /// Puts content that a few numbers describe in `place`, which is an `Option` of its type, if it has been made already.
    fn recall(&self, _description: &[u8], _place: &mut dyn Any) {}
    /// Accounts for such content, which has just been made.
    fn remember(&self, _description: Vec<u8>, _content: Box<dyn Any>, _bytes: u64) -> Result<()> {
        Ok(())
    }
    /// Accounts for a picture that is no file.
    fn blank(&self, size: Size) -> Result<()>;
}

scoped_thread_local!(static NAMING: for<'a> &'a dyn Naming);
scoped_thread_local!(static MEANING: for<'a> &'a dyn NameLookup);

pub fn writing<R>(naming: &dyn Naming, work: impl FnOnce() -> R) -> R {
    NAMING.set(naming, work)
}

pub fn reading<R>(meaning: &dyn NameLookup, work: impl FnOnce() -> R) -> R {
    MEANING.set(meaning, work)
}

/// Whether it writes a scene file.
#[inline]
pub fn writes(serializer: &impl Serializer) -> bool {
    serializer.is_human_readable() && NAMING.is_set()
}

/// Whether it reads a scene file.
#[inline]
pub fn reads<'de>(deserializer: &impl Deserializer<'de>) -> bool {
    deserializer.is_human_readable() && MEANING.is_set()
}

/// For when [`writes`] holds.
pub fn name<R>(ask: impl FnOnce(&dyn Naming) -> R) -> R {
    NAMING.with(|naming| ask(naming))
}

/// For when [`reads`] holds.
pub fn look_up<R, E: de::Error>(ask: impl FnOnce(&dyn NameLookup) -> Result<R>) -> Result<R, E> {
    MEANING.with(|meaning| ask(meaning)).map_err(refusal)
}

pub fn asset<T: Any, E: de::Error>(key: &str) -> Result<T, E> {
    let mut found = None;
    look_up(|meaning| meaning.asset(key, &mut found))?;
    found.ok_or_else(|| E::custom(format_args!("the asset {key:?} is of another type")))
}

pub fn refusal<E: de::Error>(error: crate::Error) -> E {
    E::custom(format_args!("{error:#}"))
}

/// A short form, or a long one that is a list or an object.
#[derive(Serialize)]
#[serde(untagged)]
pub enum TextOr<T> {
    Text(String),
    Or(T),
}

impl<'de, T: Deserialize<'de>> Deserialize<'de> for TextOr<T> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        struct Either<T>(PhantomData<T>);

        impl<'de, T: Deserialize<'de>> Visitor<'de> for Either<T> {
            type Value = TextOr<T>;

            fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                f.write_str("a string, or the long form")
            }

            fn visit_str<E>(self, text: &str) -> Result<Self::Value, E> {
                Ok(TextOr::Text(text.into()))
            }

            fn visit_newtype_struct<D: Deserializer<'de>>(self, long: D) -> Result<Self::Value, D::Error> {
                T::deserialize(long).map(TextOr::Or)
            }

            fn visit_seq<A: SeqAccess<'de>>(self, items: A) -> Result<Self::Value, A::Error> {
                T::deserialize(SeqAccessDeserializer::new(items)).map(TextOr::Or)
            }

            fn visit_map<A: MapAccess<'de>>(self, members: A) -> Result<Self::Value, A::Error> {
                T::deserialize(MapAccessDeserializer::new(members)).map(TextOr::Or)
            }
        }
        deserializer.deserialize_any(Either(PhantomData))
    }
}

/// Serialises a type by way of `$plain`, a remote derive of it, except in a scene file. There it is what `$write` gives,
/// and is made by `$read`.
#[macro_export]
#[doc(hidden)]
macro_rules! two_forms {
    ($kind:ty, $plain:ty, $write:expr, $read:expr) => {
        impl serde::Serialize for $kind {
            #[inline]
            fn serialize<S: serde::Serializer>(&self, serializer: S) -> std::result::Result<S::Ok, S::Error> {
                if $crate::scene_names::writes(&serializer) {
                    $write(self).serialize(serializer)
                } else {
                    <$plain>::serialize(self, serializer)
                }
            }
        }

        impl<'de> serde::Deserialize<'de> for $kind {
            fn deserialize<D: serde::Deserializer<'de>>(deserializer: D) -> std::result::Result<Self, D::Error> {
                if $crate::scene_names::reads(&deserializer) {
                    $read(serde::Deserialize::deserialize(deserializer)?)
                } else {
                    <$plain>::deserialize(deserializer)
                }
            }
        }
    };
}

/// A digest, which in a scene file is text, since editors round large numbers.
pub mod digest {
    use serde::{Deserialize, Deserializer, Serialize, Serializer, de};

    pub fn serialize<S: Serializer>(digest: &u64, serializer: S) -> Result<S::Ok, S::Error> {
        if super::writes(&serializer) {
            format!("{digest:016x}").serialize(serializer)
        } else {
            digest.serialize(serializer)
        }
    }

    pub fn deserialize<'de, D: Deserializer<'de>>(deserializer: D) -> Result<u64, D::Error> {
        if !super::reads(&deserializer) {
            return u64::deserialize(deserializer);
        }
        u64::from_str_radix(&String::deserialize(deserializer)?, 16).map_err(de::Error::custom)
    }
}
