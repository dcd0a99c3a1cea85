//! Finds what a type asks for at one place within it. It leads the type's reader there, and then fails.

use std::any::type_name;
use std::cell::Cell;

use fourfold_core::Result;
use serde::de;
use serde::de::value::StrDeserializer;
use serde::de::{DeserializeOwned, DeserializeSeed, Deserializer, Error as _, Visitor};
use serde_json::{Error, Value, json};

pub(super) enum Asked {
    /// With its schema and an example. A variant with no value has the schema `false`.
    Leaf(Value, Value),
    Newtype,
    Option,
    TextOr,
    List,
    Map,
    Tuple(usize),
    Struct(&'static str, &'static [&'static str]),
    Enum(&'static [&'static str]),
}

pub(crate) type Root = fn(Probe<'_>);

pub(crate) fn root<T: DeserializeOwned>(probe: Probe<'_>) {
    _ = T::deserialize(probe);
}

pub(super) fn ask(root: Root, path: &[(usize, Vec<Value>)]) -> (&'static str, Asked) {
    let answer = Cell::default();
    root(Probe { path, answer: &answer });
    // A type that refuses the example for one of its fields cannot be asked about the later ones, which may then be anything.
    answer.take().unwrap_or_else(|| ("", Asked::Leaf(json!({}), Value::Null)))
}

#[derive(Clone, Copy)]
pub(crate) struct Probe<'a> {
    path: &'a [(usize, Vec<Value>)],
    answer: &'a Cell<Option<(&'static str, Asked)>>,
}

/// One level: the examples that are still to be given, and then the probe.
struct Level<'a> {
    name: &'static str,
    before: std::slice::Iter<'a, Value>,
    inner: Probe<'a>,
}

impl<'a> Probe<'a> {
    /// Goes down a level, or answers if this is the place.
    fn descend<T>(self, asked: Asked) -> Result<Level<'a>, Error> {
        let Some(((index, before), path)) = self.path.split_first() else {
            self.answer.set(Some((type_name::<T>(), asked)));
            return Err(Error::custom("found"));
        };
        let name = if let Asked::Struct(_, names) | Asked::Enum(names) = asked { names[*index] } else { "" };
        Ok(Level { name, before: before.iter(), inner: Self { path, ..self } })
    }

    fn leaf<T>(self, schema: Value, example: Value) -> Result<T, Error> {
        self.descend::<T>(Asked::Leaf(schema, example)).map(|_| unreachable!("a leaf has no parts"))
    }
}

macro_rules! leaves {
    ($($($method:ident)* => $schema:expr, $example:expr;)*) => {$($(
        fn $method<V: Visitor<'de>>(self, _: V) -> Result<V::Value, Error> {
            self.leaf($schema, $example.into())
        }
    )*)*};
}

impl<'de> Deserializer<'de> for Probe<'_> {
    type Error = Error;

    serde::forward_to_deserialize_any!(char bytes byte_buf unit identifier ignored_any);
    leaves! {
        deserialize_bool => json!({ "type": "boolean" }), false;
        deserialize_i8 deserialize_i16 deserialize_i32 deserialize_i64 => json!({ "type": "integer" }), 0;
        deserialize_u8 deserialize_u16 deserialize_u32 deserialize_u64 => json!({ "type": "integer", "minimum": 0 }), 0;
        deserialize_f32 deserialize_f64 => super::reference("Number"), 0;
        deserialize_str deserialize_string => json!({ "type": "string" }), "0";
    }

    fn deserialize_any<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Error> {
        if !type_name::<V::Value>().contains("TextOr") {
            return self.leaf(json!({}), Value::Null);
        }
        visitor.visit_newtype_struct(self.descend::<V::Value>(Asked::TextOr)?.inner)
    }

    fn deserialize_option<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Error> {
        visitor.visit_some(self.descend::<V::Value>(Asked::Option)?.inner)
    }

    fn deserialize_unit_struct<V: Visitor<'de>>(self, _: &'static str, _: V) -> Result<V::Value, Error> {
        self.leaf(json!({ "type": "object" }), Value::Null)
    }

    fn deserialize_newtype_struct<V: Visitor<'de>>(self, _: &'static str, visitor: V) -> Result<V::Value, Error> {
        visitor.visit_newtype_struct(self.descend::<V::Value>(Asked::Newtype)?.inner)
    }

    fn deserialize_seq<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Error> {
        visitor.visit_seq(self.descend::<V::Value>(Asked::List)?)
    }

    fn deserialize_tuple<V: Visitor<'de>>(self, count: usize, visitor: V) -> Result<V::Value, Error> {
        visitor.visit_seq(self.descend::<V::Value>(Asked::Tuple(count))?)
    }

    fn deserialize_tuple_struct<V: Visitor<'de>>(self, _: &str, count: usize, visitor: V) -> Result<V::Value, Error> {
        self.deserialize_tuple(count, visitor)
    }

    fn deserialize_map<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Error> {
        visitor.visit_map(self.descend::<V::Value>(Asked::Map)?)
    }

    fn deserialize_struct<V: Visitor<'de>>(
        self,
        name: &'static str,
        fields: &'static [&'static str],
        visitor: V,
    ) -> Result<V::Value, Error> {
        visitor.visit_map(self.descend::<V::Value>(Asked::Struct(name, fields))?)
    }

    fn deserialize_enum<V: Visitor<'de>>(
        self,
        _: &str,
        variants: &'static [&'static str],
        visitor: V,
    ) -> Result<V::Value, Error> {
        visitor.visit_enum(self.descend::<V::Value>(Asked::Enum(variants))?)
    }
}

impl Level<'_> {
    fn next<'de, S: DeserializeSeed<'de>>(&mut self, seed: S) -> Result<S::Value, Error> {
        match (std::mem::take(&mut self.name), self.before.next()) {
            ("", Some(example)) => seed.deserialize(example.clone()),
            ("", None) => seed.deserialize(self.inner),
            (name, _) => seed.deserialize(StrDeserializer::new(name)),
        }
    }
}

impl<'de> de::SeqAccess<'de> for Level<'_> {
    type Error = Error;

    fn next_element_seed<S: DeserializeSeed<'de>>(&mut self, seed: S) -> Result<Option<S::Value>, Error> {
        self.next(seed).map(Some)
    }
}

impl<'de> de::MapAccess<'de> for Level<'_> {
    type Error = Error;

    fn next_key_seed<S: DeserializeSeed<'de>>(&mut self, seed: S) -> Result<Option<S::Value>, Error> {
        self.next(seed).map(Some)
    }

    fn next_value_seed<S: DeserializeSeed<'de>>(&mut self, seed: S) -> Result<S::Value, Error> {
        self.next(seed)
    }
}

impl<'de> de::EnumAccess<'de> for Level<'_> {
    type Error = Error;
    type Variant = Self;

    fn variant_seed<S: DeserializeSeed<'de>>(mut self, seed: S) -> Result<(S::Value, Self), Error> {
        Ok((self.next(seed)?, self))
    }
}

impl<'de> de::VariantAccess<'de> for Level<'_> {
    type Error = Error;

    fn unit_variant(self) -> Result<(), Error> {
        self.inner.leaf(false.into(), Value::Null)
    }

    fn newtype_variant_seed<S: DeserializeSeed<'de>>(self, seed: S) -> Result<S::Value, Error> {
        seed.deserialize(self.inner)
    }

    fn tuple_variant<V: Visitor<'de>>(self, count: usize, visitor: V) -> Result<V::Value, Error> {
        self.inner.deserialize_tuple(count, visitor)
    }

    fn struct_variant<V: Visitor<'de>>(self, fields: &'static [&'static str], visitor: V) -> Result<V::Value, Error> {
        self.inner.deserialize_struct("", fields, visitor)
    }
}
