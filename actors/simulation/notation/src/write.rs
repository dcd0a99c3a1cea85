//! From Rust's values to JSON's.

use serde::Serialize;
use serde::ser::{self, Serializer};
use serde_json::{Value, json};

use crate::marks::{self, EXACT, FLOAT, MAP, SOME};
use crate::{Defaults, JsonError, number};

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Style {
    /// Fields that have their defaults are left out.
    Lean,
    Full,
    /// Full, and marked wherever plain JSON could be read as something else.
    Exact,
}

pub fn to_value(value: &(impl Serialize + ?Sized), defaults: &Defaults, style: Style) -> Result<Value, JsonError> {
    value.serialize(Writer { defaults, style }).map(|value| tagged((style == Style::Exact).then_some(EXACT), value))
}

#[derive(Clone, Copy)]
struct Writer<'a> {
    defaults: &'a Defaults,
    style: Style,
}

/// A list or an object that is being filled.
struct Parts<'a> {
    writer: Writer<'a>,
    /// That of a struct.
    name: &'static str,
    variant: Option<&'static str>,
    keys: Vec<String>,
    /// The fields that a struct leaves out by itself.
    skipped: Vec<&'static str>,
    /// Those of a map, as they are, if it may have to be written as pairs.
    exact_keys: Vec<Value>,
    values: Vec<Value>,
}

impl<'a> Writer<'a> {
    #[inline(never)]
    fn parts(self, name: &'static str, variant: Option<&'static str>) -> Result<Parts<'a>, JsonError> {
        let (keys, skipped, exact_keys, values) = Default::default();
        Ok(Parts { writer: self, name, variant, keys, skipped, exact_keys, values })
    }
}

impl Parts<'_> {
    #[inline(never)]
    fn push(&mut self, value: &(impl Serialize + ?Sized)) -> Result<(), JsonError> {
        value.serialize(self.writer).map(|value| self.values.push(value))
    }

    fn list(self) -> Result<Value, JsonError> {
        Ok(tagged(self.variant, self.values.into()))
    }

    #[inline(never)]
    fn object(self) -> Result<Value, JsonError> {
        let Writer { defaults, style } = self.writer;
        let template = defaults.of(self.name, self.keys.iter().map(String::as_str).chain(self.skipped));
        let is_said = |(key, value): &(String, Value)| {
            template.is_none_or(|template| {
                !template.is_running(key) && (style != Style::Lean || template.default(key) != Some(value))
            })
        };
        Ok(tagged(self.variant, self.keys.into_iter().zip(self.values).filter(is_said).collect()))
    }
}

fn tagged(variant: Option<&'static str>, value: Value) -> Value {
    match variant {
        Some(variant) => [(variant, value)].into_iter().collect(),
        None => value,
    }
}

macro_rules! leaves {
    ($($method:ident $kind:ty),*) => {$(
        fn $method(self, value: $kind) -> Result<Value, JsonError> {
            Ok(value.into())
        }
    )*};
}

impl<'a> Serializer for Writer<'a> {
    type Ok = Value;
    type Error = JsonError;
    type SerializeSeq = Parts<'a>;
    type SerializeTuple = Parts<'a>;
    type SerializeTupleStruct = Parts<'a>;
    type SerializeTupleVariant = Parts<'a>;
    type SerializeMap = Parts<'a>;
    type SerializeStruct = Parts<'a>;
    type SerializeStructVariant = Parts<'a>;

    leaves!(serialize_bool bool, serialize_str &str, serialize_bytes &[u8]);
    leaves!(serialize_i8 i8, serialize_i16 i16, serialize_i32 i32, serialize_i64 i64);
    leaves!(serialize_u8 u8, serialize_u16 u16, serialize_u32 u32, serialize_u64 u64);

    fn serialize_i128(self, value: i128) -> Result<Value, JsonError> {
        Ok(value.to_string().into())
    }

    fn serialize_u128(self, value: u128) -> Result<Value, JsonError> {
        Ok(value.to_string().into())
    }

    fn serialize_char(self, value: char) -> Result<Value, JsonError> {
        Ok(value.to_string().into())
    }

    /// With as few digits as give it back.
    fn serialize_f32(self, value: f32) -> Result<Value, JsonError> {
        let is_small_and_whole = value.fract() == 0.0 && value.abs() < 1e7;
        let short = (!is_small_and_whole).then(|| format!("{value:e}").parse::<f64>().ok()).flatten();
        self.serialize_f64(short.filter(|&short| short as f32 == value).unwrap_or(value.into()))
    }

    fn serialize_f64(self, value: f64) -> Result<Value, JsonError> {
        let plain = if value.is_finite() { number(value) } else { value.to_string().into() };
        Ok(tagged((self.style == Style::Exact && !plain.is_f64()).then_some(FLOAT), plain))
    }

    fn serialize_none(self) -> Result<Value, JsonError> {
        Ok(Value::Null)
    }

    fn serialize_some<T: Serialize + ?Sized>(self, value: &T) -> Result<Value, JsonError> {
        let content = value.serialize(self)?;
        let is_unclear = self.style == Style::Exact && (content.is_null() || marks::under(SOME, &content).is_some());
        Ok(tagged(is_unclear.then_some(SOME), content))
    }

    fn serialize_unit(self) -> Result<Value, JsonError> {
        Ok(Value::Null)
    }

    fn serialize_unit_struct(self, _: &'static str) -> Result<Value, JsonError> {
        Ok(json!({}))
    }

    fn serialize_unit_variant(self, _: &'static str, _: u32, variant: &'static str) -> Result<Value, JsonError> {
        Ok(variant.into())
    }

    fn serialize_newtype_struct<T: Serialize + ?Sized>(self, _: &'static str, value: &T) -> Result<Value, JsonError> {
        value.serialize(self)
    }

    fn serialize_newtype_variant<T: Serialize + ?Sized>(
        self,
        _: &'static str,
        _: u32,
        variant: &'static str,
        value: &T,
    ) -> Result<Value, JsonError> {
        Ok(tagged(Some(variant), value.serialize(self)?))
    }

    fn serialize_seq(self, _: Option<usize>) -> Result<Parts<'a>, JsonError> {
        self.parts("", None)
    }

    fn serialize_tuple(self, _: usize) -> Result<Parts<'a>, JsonError> {
        self.parts("", None)
    }

    fn serialize_tuple_struct(self, _: &'static str, _: usize) -> Result<Parts<'a>, JsonError> {
        self.parts("", None)
    }

    fn serialize_tuple_variant(self, _: &str, _: u32, variant: &'static str, _: usize) -> Result<Parts<'a>, JsonError> {
        self.parts("", Some(variant))
    }

    fn serialize_map(self, _: Option<usize>) -> Result<Parts<'a>, JsonError> {
        self.parts("", None)
    }

    fn serialize_struct(self, name: &'static str, _: usize) -> Result<Parts<'a>, JsonError> {
        self.parts(name, None)
    }

    fn serialize_struct_variant(
        self,
        _: &str,
        _: u32,
        variant: &'static str,
        _: usize,
    ) -> Result<Parts<'a>, JsonError> {
        self.parts("", Some(variant))
    }
}

macro_rules! parts {
    ($($kind:ident $method:ident($($key:ident)?) $end:ident;)*) => {$(
        impl ser::$kind for Parts<'_> {
            type Ok = Value;
            type Error = JsonError;

            fn $method<T: Serialize + ?Sized>(&mut self, $($key: &'static str,)? value: &T) -> Result<(), JsonError> {
                $(self.keys.push($key.into());)?
                self.push(value)
            }

            $(fn skip_field(&mut self, $key: &'static str) -> Result<(), JsonError> {
                self.skipped.push($key);
                Ok(())
            })?

            fn end(self) -> Result<Value, JsonError> {
                self.$end()
            }
        }
    )*};
}

parts! {
    SerializeSeq serialize_element() list;
    SerializeTuple serialize_element() list;
    SerializeTupleStruct serialize_field() list;
    SerializeTupleVariant serialize_field() list;
    SerializeStruct serialize_field(key) object;
    SerializeStructVariant serialize_field(key) object;
}

impl ser::SerializeMap for Parts<'_> {
    type Ok = Value;
    type Error = JsonError;

    /// A key that is not a string is its JSON.
    fn serialize_key<T: Serialize + ?Sized>(&mut self, key: &T) -> Result<(), JsonError> {
        let key = key.serialize(self.writer)?;
        self.keys.push(key.as_str().map_or_else(|| key.to_string(), String::from));
        self.exact_keys.extend((self.writer.style == Style::Exact).then_some(key));
        Ok(())
    }

    fn serialize_value<T: Serialize + ?Sized>(&mut self, value: &T) -> Result<(), JsonError> {
        self.push(value)
    }

    fn end(self) -> Result<Value, JsonError> {
        if self.exact_keys.iter().all(|key| key.as_str().is_some_and(|key| !key.starts_with('$'))) {
            return self.object();
        }
        Ok(tagged(
            Some(MAP),
            self.exact_keys.into_iter().zip(self.values).map(|pair| Value::from(<[_; 2]>::from(pair))).collect(),
        ))
    }
}
