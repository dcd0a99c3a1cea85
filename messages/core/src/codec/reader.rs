//! Reads MessagePack. `rmp_serde` compiles a case for every marker into every type that is read, which would be over a third
//! of the simulation's code. Here one function knows the markers, and a type gets only the form that it asks for.

use rmp::Marker;
use serde::de::value::Error;
use serde::de::{self, DeserializeSeed, Deserializer, Error as _, Unexpected, Visitor};
use serde::forward_to_deserialize_any;

use super::{DEPTH_LIMIT, SOME};

type Result<T> = std::result::Result<T, Error>;

/// A value, or the count of those that follow.
enum Token<'de> {
    Nil,
    Bool(bool),
    Unsigned(u64),
    Signed(i64),
    Single(f32),
    Double(f64),
    Text(&'de str),
    Bytes(&'de [u8]),
    List(usize),
    Map(usize),
}

impl Token<'_> {
    fn instead_of(&self, expected: &dyn de::Expected) -> Error {
        let found = match *self {
            Self::Nil => Unexpected::Unit,
            Self::Bool(value) => Unexpected::Bool(value),
            Self::Unsigned(value) => Unexpected::Unsigned(value),
            Self::Signed(value) => Unexpected::Signed(value),
            Self::Single(value) => Unexpected::Float(value.into()),
            Self::Double(value) => Unexpected::Float(value),
            Self::Text(text) => Unexpected::Str(text),
            Self::Bytes(bytes) => Unexpected::Bytes(bytes),
            Self::List(_) => Unexpected::Seq,
            Self::Map(_) => Unexpected::Map,
        };
        Error::invalid_type(found, expected)
    }
}

pub(super) struct Reader<'de> {
    rest: &'de [u8],
    depth: u32,
    /// Whether it tells `measure` the size of each type in a list or a map.
    pub(super) notes_sizes: bool,
}

impl<'de> Reader<'de> {
    pub(super) fn new(bytes: &'de [u8]) -> Self {
        Self { rest: bytes, depth: 0, notes_sizes: false }
    }

    /// Out of line, so that the structs which have a field of one type share its code.
    #[inline(never)]
    fn part<T: DeserializeSeed<'de>>(&mut self, seed: T) -> Result<T::Value> {
        if self.notes_sizes {
            crate::measure::note_size(std::any::type_name::<T::Value>(), size_of::<T::Value>());
        }
        seed.deserialize(self)
    }

    fn take(&mut self, count: usize) -> Result<&'de [u8]> {
        self.rest.split_off(..count).ok_or_else(|| Error::custom("it ends too soon"))
    }

    fn number(&mut self, bytes: usize) -> Result<u64> {
        Ok(self.take(bytes)?.iter().fold(0, |number, &byte| number << 8 | u64::from(byte)))
    }

    #[inline(never)]
    fn token(&mut self) -> Result<Token<'de>> {
        use Marker::*;
        let marker = Marker::from_u8(self.take(1)?[0]);
        let number = match marker {
            FixPos(number) | FixStr(number) | FixArray(number) | FixMap(number) => number.into(),
            U8 | I8 | Str8 | Bin8 => self.number(1)?,
            U16 | I16 | Str16 | Bin16 | Array16 | Map16 => self.number(2)?,
            U32 | I32 | F32 | Str32 | Bin32 | Array32 | Map32 => self.number(4)?,
            U64 | I64 | F64 => self.number(8)?,
            _ => 0,
        };
        Ok(match marker {
            Null => Token::Nil,
            True | False => Token::Bool(marker == True),
            FixPos(_) | U8 | U16 | U32 | U64 => Token::Unsigned(number),
            FixNeg(number) => Token::Signed(number.into()),
            I8 => Token::Signed((number as i8).into()),
            I16 => Token::Signed((number as i16).into()),
            I32 => Token::Signed((number as i32).into()),
            I64 => Token::Signed(number as i64),
            F32 => Token::Single(f32::from_bits(number as u32)),
            F64 => Token::Double(f64::from_bits(number)),
            FixStr(_) | Str8 | Str16 | Str32 => {
                Token::Text(str::from_utf8(self.take(number as usize)?).map_err(Error::custom)?)
            }
            Bin8 | Bin16 | Bin32 => Token::Bytes(self.take(number as usize)?),
            FixArray(_) | Array16 | Array32 => Token::List(number as usize),
            FixMap(_) | Map16 | Map32 => Token::Map(number as usize),
            other => return Err(Error::custom(format_args!("nothing is stored as {other:?}"))),
        })
    }

    fn enter(&mut self, count: usize) -> Result<Parts<'_, 'de>> {
        self.depth += 1;
        if self.depth > DEPTH_LIMIT {
            return Err(Error::custom(format_args!("it is nested over {DEPTH_LIMIT} deep")));
        }
        Ok(Parts { reader: self, left: count })
    }

    #[inline(never)]
    fn list(&mut self, expected: &dyn de::Expected) -> Result<Parts<'_, 'de>> {
        match self.token()? {
            Token::List(count) => self.enter(count),
            other => Err(other.instead_of(expected)),
        }
    }

    #[inline(never)]
    fn map(&mut self, expected: &dyn de::Expected) -> Result<Parts<'_, 'de>> {
        match self.token()? {
            Token::Map(count) => self.enter(count),
            // A unit struct, which may since have gained fields.
            Token::List(0) => self.enter(0),
            other => Err(other.instead_of(expected)),
        }
    }

    /// A 128-bit number is written as bytes, and may once have been a narrower one.
    fn wide(&mut self) -> Result<i128> {
        match self.token()? {
            Token::Bytes(bytes) if let Ok(bytes) = bytes.try_into() => Ok(i128::from_be_bytes(bytes)),
            Token::Unsigned(value) => Ok(value.into()),
            Token::Signed(value) => Ok(value.into()),
            other => Err(other.instead_of(&"a whole number")),
        }
    }

    fn skip_some(&mut self) -> bool {
        self.rest.strip_prefix(&SOME).map(|rest| self.rest = rest).is_some()
    }

    /// Passes a marker if it is next.
    fn skip(&mut self, marker: Marker) -> bool {
        self.rest.strip_prefix(&[marker.to_u8()]).map(|rest| self.rest = rest).is_some()
    }
}

/// What is left of a list or a map. A variant with content is a map of one.
struct Parts<'a, 'de> {
    reader: &'a mut Reader<'de>,
    left: usize,
}

impl Parts<'_, '_> {
    #[inline(never)]
    fn leave(self) -> Result<()> {
        self.reader.depth -= 1;
        if self.left == 0 { Ok(()) } else { Err(Error::custom(format_args!("it has {} parts too many", self.left))) }
    }

    fn read<T>(mut self, visit: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        let value = visit(&mut self)?;
        self.leave()?;
        Ok(value)
    }
}

impl<'de> de::SeqAccess<'de> for Parts<'_, 'de> {
    type Error = Error;

    fn next_element_seed<T: DeserializeSeed<'de>>(&mut self, seed: T) -> Result<Option<T::Value>> {
        let Some(left) = self.left.checked_sub(1) else { return Ok(None) };
        self.left = left;
        Ok(Some(self.reader.part(seed)?))
    }

    fn size_hint(&self) -> Option<usize> {
        Some(self.left.min(self.reader.rest.len()))
    }
}

impl<'de> de::MapAccess<'de> for Parts<'_, 'de> {
    type Error = Error;

    fn next_key_seed<T: DeserializeSeed<'de>>(&mut self, seed: T) -> Result<Option<T::Value>> {
        de::SeqAccess::next_element_seed(self, seed)
    }

    fn next_value_seed<T: DeserializeSeed<'de>>(&mut self, seed: T) -> Result<T::Value> {
        self.reader.part(seed)
    }

    fn size_hint(&self) -> Option<usize> {
        de::SeqAccess::size_hint(self)
    }
}

/// A variant's name, and its content if it has any.
struct Variant<'a, 'de>(&'a mut Reader<'de>, bool);

impl<'a, 'de> Variant<'a, 'de> {
    fn content(self) -> Result<&'a mut Reader<'de>> {
        if self.1 { Ok(self.0) } else { Err(Error::invalid_type(Unexpected::UnitVariant, &"a variant with content")) }
    }
}

impl<'de> de::EnumAccess<'de> for Variant<'_, 'de> {
    type Error = Error;
    type Variant = Self;

    fn variant_seed<T: DeserializeSeed<'de>>(self, seed: T) -> Result<(T::Value, Self)> {
        Ok((seed.deserialize(&mut *self.0)?, self))
    }
}

impl<'de> de::VariantAccess<'de> for Variant<'_, 'de> {
    type Error = Error;

    fn unit_variant(self) -> Result<()> {
        if self.1 { de::Deserialize::deserialize(self.0) } else { Ok(()) }
    }

    fn newtype_variant_seed<T: DeserializeSeed<'de>>(self, seed: T) -> Result<T::Value> {
        seed.deserialize(self.content()?)
    }

    fn tuple_variant<V: Visitor<'de>>(self, _: usize, visitor: V) -> Result<V::Value> {
        self.content()?.deserialize_seq(visitor)
    }

    fn struct_variant<V: Visitor<'de>>(self, _: &'static [&'static str], visitor: V) -> Result<V::Value> {
        self.content()?.deserialize_map(visitor)
    }
}

macro_rules! narrow {
    ($($method:ident $visit:ident),*) => {$(
        fn $method<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value> {
            visitor.$visit(self.wide()?.try_into().map_err(Error::custom)?)
        }
    )*};
}

impl<'de> Deserializer<'de> for &mut Reader<'de> {
    type Error = Error;

    forward_to_deserialize_any!(bool u64 i64 f32 f64 char str string bytes byte_buf unit ignored_any);

    narrow!(deserialize_u8 visit_u8, deserialize_u16 visit_u16, deserialize_u32 visit_u32);
    narrow!(deserialize_i8 visit_i8, deserialize_i16 visit_i16, deserialize_i32 visit_i32);

    fn is_human_readable(&self) -> bool {
        false
    }

    fn deserialize_any<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value> {
        if self.skip_some() {
            return self.enter(0)?.read(|parts| visitor.visit_some(&mut *parts.reader));
        }
        match self.token()? {
            Token::Nil => visitor.visit_unit(),
            Token::Bool(value) => visitor.visit_bool(value),
            Token::Unsigned(value) => visitor.visit_u64(value),
            Token::Signed(value) => visitor.visit_i64(value),
            Token::Single(value) => visitor.visit_f32(value),
            Token::Double(value) => visitor.visit_f64(value),
            Token::Text(text) => visitor.visit_borrowed_str(text),
            Token::Bytes(bytes) => visitor.visit_borrowed_bytes(bytes),
            Token::List(count) => self.enter(count)?.read(|parts| visitor.visit_seq(parts)),
            Token::Map(count) => self.enter(count)?.read(|parts| visitor.visit_map(parts)),
        }
    }

    fn deserialize_i128<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value> {
        visitor.visit_i128(self.wide()?)
    }

    fn deserialize_u128<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value> {
        visitor.visit_u128(self.wide()? as u128)
    }

    fn deserialize_identifier<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value> {
        match self.token()? {
            Token::Text(name) => visitor.visit_borrowed_str(name),
            // A key of a flattened map.
            Token::Unsigned(key) => visitor.visit_u64(key),
            Token::Signed(key) => visitor.visit_i64(key),
            other => Err(other.instead_of(&"a name")),
        }
    }

    fn deserialize_option<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value> {
        if self.skip(Marker::Null) {
            return visitor.visit_none();
        }
        self.skip_some();
        visitor.visit_some(self)
    }

    fn deserialize_unit_struct<V: Visitor<'de>>(self, _: &'static str, visitor: V) -> Result<V::Value> {
        self.list(&visitor)?.leave()?;
        visitor.visit_unit()
    }

    fn deserialize_newtype_struct<V: Visitor<'de>>(self, _: &'static str, visitor: V) -> Result<V::Value> {
        visitor.visit_newtype_struct(self)
    }

    fn deserialize_seq<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value> {
        self.list(&visitor)?.read(|parts| visitor.visit_seq(parts))
    }

    fn deserialize_tuple<V: Visitor<'de>>(self, _: usize, visitor: V) -> Result<V::Value> {
        self.deserialize_seq(visitor)
    }

    fn deserialize_tuple_struct<V: Visitor<'de>>(self, _: &'static str, _: usize, visitor: V) -> Result<V::Value> {
        self.deserialize_seq(visitor)
    }

    fn deserialize_map<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value> {
        self.map(&visitor)?.read(|parts| visitor.visit_map(parts))
    }

    fn deserialize_struct<V: Visitor<'de>>(
        self,
        _: &'static str,
        _: &'static [&'static str],
        visitor: V,
    ) -> Result<V::Value> {
        self.deserialize_map(visitor)
    }

    fn deserialize_enum<V: Visitor<'de>>(
        self,
        _: &'static str,
        _: &'static [&'static str],
        visitor: V,
    ) -> Result<V::Value> {
        if !self.skip(Marker::FixMap(1)) {
            return visitor.visit_enum(Variant(self, false));
        }
        self.enter(0)?.read(|parts| visitor.visit_enum(Variant(parts.reader, true)))
    }
}
