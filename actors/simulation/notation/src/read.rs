//! From JSON's values to Rust's.

use std::cell::RefCell;
use std::iter::successors;

use glam::Quat;
use serde::de::value::StrDeserializer;
use serde::de::{self, DeserializeOwned, DeserializeSeed, Deserializer, Error as _, Visitor};
use serde::forward_to_deserialize_any;
use serde_json::Value;

use crate::error::MISSING;
use crate::marks::{self, EXACT, FLOAT, MAP, SOME};
use crate::{Defaults, JsonError, Route, Step, UnknownKey};

/// Returns the value, and the keys that it had no use for.
pub fn from_value<T: DeserializeOwned>(value: &Value, defaults: &Defaults) -> Result<(T, Vec<UnknownKey>), JsonError> {
    let (exact, link) = (marks::under(EXACT, value), Link(Ok(EXACT), None));
    let context = Context { defaults, is_exact: exact.is_some(), strays: RefCell::default() };
    let link = exact.map(|_| &link);
    let read = T::deserialize(Reader { value: exact.unwrap_or(value), context: &context, link, known: &[] });
    let strays = context.strays.into_inner();
    match read {
        Ok(read) => Ok((read, strays)),
        Err(error) => Err(with_misspelling(error, &strays)),
    }
}

/// A field that is missing has often been misspelt.
fn with_misspelling(mut error: JsonError, strays: &[UnknownKey]) -> JsonError {
    let object = error.route.as_ref().map_or(&[][..], |route| &route.0);
    let beside = strays.iter().find(|stray| stray.route.0.split_last().is_some_and(|(_, above)| above == object));
    if let Some(stray) = beside.filter(|_| error.message.starts_with(MISSING)) {
        error.message += &format!(", and has {:?}, which is not one of its fields", stray.route.last_key());
    }
    error
}

struct Context<'a> {
    defaults: &'a Defaults,
    /// Whether marks have their meaning.
    is_exact: bool,
    strays: RefCell<Vec<UnknownKey>>,
}

/// The last step of a route, which is a key or an index.
struct Link<'a>(Result<&'a str, usize>, Option<&'a Link<'a>>);

#[derive(Clone, Copy)]
struct Reader<'a> {
    value: &'a Value,
    context: &'a Context<'a>,
    link: Option<&'a Link<'a>>,
    /// The fields of the struct that it is in.
    known: &'static [&'static str],
}

impl<'a> Reader<'a> {
    fn route(self) -> Route {
        let step = |Link(step, _): &Link<'_>| step.map_or_else(Step::Index, |key| Step::Key(key.into()));
        let mut steps: Vec<_> = successors(self.link, |link| link.1).map(step).collect();
        steps.reverse();
        Route(steps)
    }

    #[inline(never)]
    fn under(self, mark: &str) -> Option<Self> {
        marks::under(mark, self.value).filter(|_| self.context.is_exact).map(|value| Self { value, ..self })
    }

    #[cold]
    fn locate_error(self, flaw: JsonError) -> JsonError {
        JsonError { route: flaw.route.or_else(|| Some(self.route())), ..flaw }
    }

    fn enter<R>(
        self,
        step: Result<&str, usize>,
        value: &Value,
        read: impl FnOnce(Reader<'_>) -> Result<R, JsonError>,
    ) -> Result<R, JsonError> {
        let link = Link(step, self.link);
        let inner = Reader { value, link: Some(&link), context: self.context, known: self.known };
        read(inner).map_err(|flaw| inner.locate_error(flaw))
    }

    #[cold]
    fn expected(self, what: &str) -> JsonError {
        let found = match self.value {
            Value::Array(_) => "a list".into(),
            Value::Object(_) => "an object".into(),
            Value::String(text) if text.len() > 40 => "a string".into(),
            other => other.to_string(),
        };
        JsonError::custom(format_args!("expected {what}, and found {found}"))
    }

    fn stray(self) {
        self.context.strays.borrow_mut().push(UnknownKey {
            route: self.route(),
            value: self.value.clone(),
            known: self.known,
        });
    }

    #[inline(never)]
    fn items(self, count: Option<usize>) -> Result<Items<'a>, JsonError> {
        match (self.value.as_array(), count) {
            (Some(items), Some(count)) if items.len() != count => {
                Err(JsonError::custom(format_args!("expected a list of {count}, and found one of {}", items.len())))
            }
            (Some(items), _) => Ok(Items { reader: self, rest: items.iter().enumerate() }),
            (None, Some(count)) => Err(self.expected(&format!("a list of {count}"))),
            (None, None) => Err(self.expected("a list")),
        }
    }

    /// An object's members, and the defaults of the fields that it lacks.
    #[inline(never)]
    fn members(self, name: &str, known: &'static [&'static str]) -> Result<Members<'a>, JsonError> {
        let (object, reader) =
            (self.value.as_object().ok_or_else(|| self.expected("an object"))?, Self { known, ..self });
        let mut rest: Vec<_> = object.iter().map(|(key, value)| (key.as_str(), value)).collect();
        if let Some(template) = self.context.defaults.of(name, known.iter().copied()) {
            for (key, value) in rest.extract_if(.., |(key, _)| template.is_running(key)) {
                self.enter(Ok(key), value, |inner| {
                    Reader { known: &[], ..inner }.stray();
                    Ok(())
                })?;
            }
            let lacking = known.iter().filter(|field| template.is_running(field) || !object.contains_key(**field));
            rest.extend(lacking.filter_map(|&field| Some((field, template.default(field)?))));
        }
        Ok(Members { reader, rest: rest.into_iter(), next: ("", self.value) })
    }

    /// JSON has no number for what is not finite, so that is a string.
    fn float(self) -> Result<f64, JsonError> {
        let value = self.under(FLOAT).unwrap_or(self).value;
        let odd = || value.as_str()?.parse().ok().filter(|value: &f64| !value.is_finite());
        value.as_f64().or_else(odd).ok_or_else(|| self.expected("a number"))
    }

    fn whole<T: TryFrom<i128>>(self, range: impl FnOnce() -> String) -> Result<T, JsonError> {
        // What a migration made has not been tidied.
        let float = || crate::number(self.value.as_f64()?).as_number()?.as_i128();
        let value = self.value.as_number().and_then(|number| number.as_i128().or_else(float)?.try_into().ok());
        value.ok_or_else(|| self.expected(&format!("a whole number from {}", range())))
    }

    fn wide<T: std::str::FromStr>(self) -> Result<T, JsonError> {
        let text = self.value.as_str().map_or_else(|| self.value.to_string(), String::from);
        text.parse().map_err(|_| self.expected("a whole number"))
    }

    /// A rotation that is given as degrees about X, Y and Z. It rolls about Z, pitches about X and then turns about Y.
    fn turn(self, degrees: &Value) -> Result<Value, JsonError> {
        let angles = self.enter(Ok("degrees"), degrees, |inner| <[f32; 3] as de::Deserialize>::deserialize(inner))?;
        let [x, y, z] = [0, 1, 2].map(|axis| {
            let mut parts = [0.0; 4];
            (parts[axis], parts[3]) = libm::sincosf(angles[axis].to_radians() / 2.0);
            Quat::from_array(parts)
        });
        Ok((y * x * z).to_array().into())
    }
}

macro_rules! integers {
    ($($method:ident $visit:ident $kind:ty),*) => {$(
        fn $method<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, JsonError> {
            visitor.$visit(self.whole(|| format!("{} to {}", <$kind>::MIN, <$kind>::MAX))?)
        }
    )*};
}

impl<'de> Deserializer<'de> for Reader<'_> {
    type Error = JsonError;

    forward_to_deserialize_any!(char bytes byte_buf unit identifier);
    integers!(deserialize_i8 visit_i8 i8, deserialize_i16 visit_i16 i16, deserialize_i32 visit_i32 i32);
    integers!(deserialize_u8 visit_u8 u8, deserialize_u16 visit_u16 u16, deserialize_u32 visit_u32 u32);
    integers!(deserialize_i64 visit_i64 i64, deserialize_u64 visit_u64 u64);

    fn deserialize_any<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, JsonError> {
        match self.value {
            Value::Null => visitor.visit_unit(),
            Value::Bool(value) => visitor.visit_bool(*value),
            Value::Number(number) => match (number.as_u64(), number.as_i64()) {
                (Some(value), _) => visitor.visit_u64(value),
                (_, Some(value)) => visitor.visit_i64(value),
                _ => visitor.visit_f64(self.float()?),
            },
            Value::String(text) => visitor.visit_str(text),
            Value::Array(_) => visitor.visit_seq(self.items(None)?),
            Value::Object(_) if self.under(FLOAT).is_some() => visitor.visit_f64(self.float()?),
            Value::Object(_) => match self.under(SOME) {
                Some(content) => visitor.visit_some(content),
                None => self.deserialize_map(visitor),
            },
        }
    }

    fn deserialize_bool<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, JsonError> {
        visitor.visit_bool(self.value.as_bool().ok_or_else(|| self.expected("true or false"))?)
    }

    fn deserialize_i128<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, JsonError> {
        visitor.visit_i128(self.wide()?)
    }

    fn deserialize_u128<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, JsonError> {
        visitor.visit_u128(self.wide()?)
    }

    fn deserialize_f32<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, JsonError> {
        visitor.visit_f32(self.float()? as f32)
    }

    fn deserialize_f64<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, JsonError> {
        visitor.visit_f64(self.float()?)
    }

    fn deserialize_str<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, JsonError> {
        visitor.visit_str(self.value.as_str().ok_or_else(|| self.expected("a string"))?)
    }

    fn deserialize_string<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, JsonError> {
        self.deserialize_str(visitor)
    }

    fn deserialize_option<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, JsonError> {
        if self.value.is_null() { visitor.visit_none() } else { visitor.visit_some(self.under(SOME).unwrap_or(self)) }
    }

    fn deserialize_unit_struct<V: Visitor<'de>>(self, _: &'static str, visitor: V) -> Result<V::Value, JsonError> {
        self.members("", &[])?.rest.try_for_each(|(key, value)| {
            self.enter(Ok(key), value, |inner| {
                inner.stray();
                Ok(())
            })
        })?;
        visitor.visit_unit()
    }

    fn deserialize_newtype_struct<V: Visitor<'de>>(self, _: &'static str, visitor: V) -> Result<V::Value, JsonError> {
        visitor.visit_newtype_struct(self)
    }

    fn deserialize_seq<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, JsonError> {
        visitor.visit_seq(self.items(None)?)
    }

    fn deserialize_tuple<V: Visitor<'de>>(self, count: usize, visitor: V) -> Result<V::Value, JsonError> {
        visitor.visit_seq(self.items(Some(count))?)
    }

    fn deserialize_tuple_struct<V: Visitor<'de>>(
        self,
        name: &str,
        count: usize,
        visitor: V,
    ) -> Result<V::Value, JsonError> {
        let is_rotation = matches!(name, "Quat" | "DQuat");
        let degrees = self.value.get("degrees").filter(|_| is_rotation);
        if is_rotation && degrees.is_none() && self.items(Some(count)).is_err() {
            return Err(JsonError::custom(r#"expected the four numbers of a quaternion, or {"degrees": [x, y, z]}"#));
        }
        let turn = degrees.map(|degrees| self.turn(degrees)).transpose()?;
        Reader { value: turn.as_ref().unwrap_or(self.value), ..self }.deserialize_tuple(count, visitor)
    }

    fn deserialize_map<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, JsonError> {
        match self.under(MAP) {
            Some(pairs) => visitor.visit_map(Pairs { pairs: pairs.items(None)?, value: None }),
            None => visitor.visit_map(self.members("", &[])?),
        }
    }

    fn deserialize_struct<V: Visitor<'de>>(
        self,
        name: &'static str,
        fields: &'static [&'static str],
        visitor: V,
    ) -> Result<V::Value, JsonError> {
        visitor.visit_map(self.members(name, fields)?)
    }

    fn deserialize_enum<V: Visitor<'de>>(self, _: &str, known: &[&str], visitor: V) -> Result<V::Value, JsonError> {
        let only = self.value.as_object().filter(|object| object.len() == 1).and_then(|object| object.iter().next());
        let choice = self.value.as_str().map(|name| (name, None)).or(only.map(|(name, value)| (&**name, Some(value))));
        let (name, value) = choice.ok_or_else(|| self.expected(&format!("one of {}", known.join(", "))))?;
        visitor.visit_enum(Variant { reader: self, name, value })
    }

    fn deserialize_ignored_any<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, JsonError> {
        self.stray();
        visitor.visit_unit()
    }
}

struct Items<'a> {
    reader: Reader<'a>,
    rest: std::iter::Enumerate<std::slice::Iter<'a, Value>>,
}

impl<'de> de::SeqAccess<'de> for Items<'_> {
    type Error = JsonError;

    #[inline(never)]
    fn next_element_seed<S: DeserializeSeed<'de>>(&mut self, seed: S) -> Result<Option<S::Value>, JsonError> {
        let Some((index, value)) = self.rest.next() else { return Ok(None) };
        self.reader.enter(Err(index), value, |inner| seed.deserialize(inner)).map(Some)
    }

    fn size_hint(&self) -> Option<usize> {
        Some(self.rest.len())
    }
}

struct Members<'a> {
    reader: Reader<'a>,
    rest: std::vec::IntoIter<(&'a str, &'a Value)>,
    next: (&'a str, &'a Value),
}

impl<'de> de::MapAccess<'de> for Members<'_> {
    type Error = JsonError;

    fn next_key_seed<S: DeserializeSeed<'de>>(&mut self, seed: S) -> Result<Option<S::Value>, JsonError> {
        let Some(next) = self.rest.next() else { return Ok(None) };
        self.next = next;
        seed.deserialize(Key { text: next.0, context: self.reader.context }).map(Some)
    }

    /// Out of line, so that the structs which have a field of one type share its code.
    #[inline(never)]
    fn next_value_seed<S: DeserializeSeed<'de>>(&mut self, seed: S) -> Result<S::Value, JsonError> {
        self.reader.enter(Ok(self.next.0), self.next.1, |inner| seed.deserialize(inner))
    }
}

/// The entries of a map that is marked as one.
struct Pairs<'a> {
    pairs: Items<'a>,
    value: Option<Items<'a>>,
}

impl<'de> de::MapAccess<'de> for Pairs<'_> {
    type Error = JsonError;

    fn next_key_seed<S: DeserializeSeed<'de>>(&mut self, seed: S) -> Result<Option<S::Value>, JsonError> {
        let Some((_, value)) = self.pairs.rest.next() else { return Ok(None) };
        de::SeqAccess::next_element_seed(self.value.insert(Reader { value, ..self.pairs.reader }.items(Some(2))?), seed)
    }

    fn next_value_seed<S: DeserializeSeed<'de>>(&mut self, seed: S) -> Result<S::Value, JsonError> {
        let value = self.value.as_mut().map(|pair| de::SeqAccess::next_element_seed(pair, seed)).transpose()?;
        value.flatten().ok_or_else(|| JsonError::custom("a value was asked for before its key"))
    }
}

/// A key is a string, or else the JSON of what is wanted.
struct Key<'a> {
    text: &'a str,
    context: &'a Context<'a>,
}

impl Key<'_> {
    fn parsed<R>(self, read: impl FnOnce(Reader<'_>) -> Result<R, JsonError>) -> Result<R, JsonError> {
        let value = serde_json::from_str(self.text).unwrap_or_else(|_| Value::from(self.text));
        let read = read(Reader { value: &value, context: self.context, link: None, known: &[] });
        read.map_err(|flaw| JsonError::custom(format_args!("the key {:?}: {flaw}", self.text)))
    }
}

macro_rules! parsed {
    ($($method:ident($($argument:ident: $kind:ty),*))*) => {$(
        fn $method<V: Visitor<'de>>(self, $($argument: $kind,)* visitor: V) -> Result<V::Value, JsonError> {
            self.parsed(|reader| reader.$method($($argument,)* visitor))
        }
    )*};
}

impl<'de> Deserializer<'de> for Key<'_> {
    type Error = JsonError;

    forward_to_deserialize_any!(char str string identifier ignored_any);
    parsed!(deserialize_bool() deserialize_f32() deserialize_f64() deserialize_bytes() deserialize_byte_buf());
    parsed!(deserialize_i8() deserialize_i16() deserialize_i32() deserialize_i64());
    parsed!(deserialize_u8() deserialize_u16() deserialize_u32() deserialize_u64());
    parsed!(deserialize_option() deserialize_unit() deserialize_seq() deserialize_map());
    parsed!(deserialize_unit_struct(name: &'static str) deserialize_tuple(count: usize));
    parsed!(deserialize_tuple_struct(name: &'static str, count: usize));
    parsed!(deserialize_struct(name: &'static str, fields: &'static [&'static str]));
    parsed!(deserialize_enum(name: &'static str, variants: &'static [&'static str]));

    fn deserialize_any<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, JsonError> {
        visitor.visit_str(self.text)
    }

    fn deserialize_i128<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, JsonError> {
        visitor.visit_i128(self.text.parse().map_err(JsonError::custom)?)
    }

    fn deserialize_u128<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, JsonError> {
        visitor.visit_u128(self.text.parse().map_err(JsonError::custom)?)
    }

    fn deserialize_newtype_struct<V: Visitor<'de>>(self, _: &'static str, visitor: V) -> Result<V::Value, JsonError> {
        visitor.visit_newtype_struct(self)
    }
}

/// A variant is its name, or an object with that as its one key.
struct Variant<'a> {
    reader: Reader<'a>,
    name: &'a str,
    value: Option<&'a Value>,
}

impl Variant<'_> {
    fn content<R>(self, read: impl FnOnce(Reader<'_>) -> Result<R, JsonError>) -> Result<R, JsonError> {
        let bare = || JsonError::custom(format_args!("{0} has a value, so write {{{0:?}: ...}}", self.name));
        self.reader.enter(Ok(self.name), self.value.ok_or_else(bare)?, read)
    }
}

impl<'de> de::EnumAccess<'de> for Variant<'_> {
    type Error = JsonError;
    type Variant = Self;

    fn variant_seed<S: DeserializeSeed<'de>>(self, seed: S) -> Result<(S::Value, Self), JsonError> {
        Ok((seed.deserialize(StrDeserializer::<JsonError>::new(self.name))?, self))
    }
}

impl<'de> de::VariantAccess<'de> for Variant<'_> {
    type Error = JsonError;

    fn unit_variant(self) -> Result<(), JsonError> {
        let full = |_| Err(JsonError::custom(format_args!("{0} has no value, so write just {0:?}", self.name)));
        self.value.map_or(Ok(()), full)
    }

    fn newtype_variant_seed<S: DeserializeSeed<'de>>(self, seed: S) -> Result<S::Value, JsonError> {
        self.content(|inner| seed.deserialize(inner))
    }

    fn tuple_variant<V: Visitor<'de>>(self, count: usize, visitor: V) -> Result<V::Value, JsonError> {
        self.content(|inner| inner.deserialize_tuple(count, visitor))
    }

    fn struct_variant<V: Visitor<'de>>(
        self,
        fields: &'static [&'static str],
        visitor: V,
    ) -> Result<V::Value, JsonError> {
        self.content(|inner| inner.deserialize_struct("", fields, visitor))
    }
}
