//! Writes MessagePack with named fields. Unlike `rmp_serde`, it tells `Some(None)` from `None`, and refuses what is nested
//! too deep to be read.

use rmp::Marker;
use rmp::encode as pack;
use serde::de::value::Error;
use serde::ser::{self, Error as _, Serialize, Serializer};

use super::{DEPTH_LIMIT, SOME};

type Result<T = ()> = std::result::Result<T, Error>;

#[derive(Default)]
pub(super) struct Writer {
    pub(super) bytes: Vec<u8>,
    depth: u32,
}

/// A list or a map that is being written.
pub(super) struct Parts<'a> {
    writer: &'a mut Writer,
    /// Where its count goes, if that was not known at the start.
    count_at: Option<usize>,
    count: u32,
    outer_depth: u32,
}

impl Writer {
    fn text(&mut self, text: &str) -> Result {
        pack::write_str(&mut self.bytes, text).map_err(Error::custom)
    }

    fn descend(&mut self) -> Result {
        self.depth += 1;
        if self.depth > DEPTH_LIMIT {
            return Err(Error::custom(format_args!("it is nested over {DEPTH_LIMIT} deep")));
        }
        Ok(())
    }

    /// A variant with content is a map of one.
    fn variant(&mut self, name: &str) -> Result {
        self.bytes.push(Marker::FixMap(1).to_u8());
        self.text(name).and_then(|()| self.descend())
    }

    #[inline(never)]
    fn open(&mut self, variant: Option<&str>, is_map: bool, count: Option<usize>) -> Result<Parts<'_>> {
        let outer_depth = self.depth;
        variant.map(|name| self.variant(name)).transpose()?;
        self.descend()?;
        let stated = count.map_or(Ok(u32::MAX), u32::try_from).map_err(Error::custom)?;
        let write = if is_map { pack::write_map_len } else { pack::write_array_len };
        write(&mut self.bytes, stated).map_err(Error::custom)?;
        let count_at = count.is_none().then(|| self.bytes.len() - 4);
        Ok(Parts { writer: self, count_at, count: 0, outer_depth })
    }
}

impl Parts<'_> {
    fn close(self) -> Result {
        if let Some(at) = self.count_at {
            self.writer.bytes[at..at + 4].copy_from_slice(&self.count.to_be_bytes());
        }
        self.writer.depth = self.outer_depth;
        Ok(())
    }
}

macro_rules! leaves {
    ($write:ident: $($method:ident $kind:ty),*) => {$(
        fn $method(self, value: $kind) -> Result {
            pack::$write(&mut self.bytes, value.into()).map(drop).map_err(Error::custom)
        }
    )*};
}

impl<'a> Serializer for &'a mut Writer {
    type Ok = ();
    type Error = Error;
    type SerializeSeq = Parts<'a>;
    type SerializeTuple = Parts<'a>;
    type SerializeTupleStruct = Parts<'a>;
    type SerializeTupleVariant = Parts<'a>;
    type SerializeMap = Parts<'a>;
    type SerializeStruct = Parts<'a>;
    type SerializeStructVariant = Parts<'a>;

    leaves!(write_bool: serialize_bool bool);
    leaves!(write_sint: serialize_i8 i8, serialize_i16 i16, serialize_i32 i32, serialize_i64 i64);
    leaves!(write_uint: serialize_u8 u8, serialize_u16 u16, serialize_u32 u32, serialize_u64 u64);
    leaves!(write_f32: serialize_f32 f32);
    leaves!(write_f64: serialize_f64 f64);
    leaves!(write_str: serialize_str &str);
    leaves!(write_bin: serialize_bytes &[u8]);

    fn is_human_readable(&self) -> bool {
        false
    }

    fn serialize_i128(self, value: i128) -> Result {
        self.serialize_bytes(&value.to_be_bytes())
    }

    fn serialize_u128(self, value: u128) -> Result {
        self.serialize_bytes(&value.to_be_bytes())
    }

    fn serialize_char(self, value: char) -> Result {
        self.text(value.encode_utf8(&mut [0; 4]))
    }

    fn serialize_none(self) -> Result {
        self.serialize_unit()
    }

    fn serialize_some<T: Serialize + ?Sized>(self, value: &T) -> Result {
        let start = self.bytes.len();
        value.serialize(&mut *self)?;
        if self.bytes.get(start).is_some_and(|&first| first == Marker::Null.to_u8() || first == SOME[0]) {
            self.bytes.splice(start..start, SOME);
        }
        Ok(())
    }

    fn serialize_unit(self) -> Result {
        self.bytes.push(Marker::Null.to_u8());
        Ok(())
    }

    fn serialize_unit_struct(self, _: &str) -> Result {
        self.open(None, false, Some(0))?.close()
    }

    fn serialize_unit_variant(self, _: &str, _: u32, variant: &str) -> Result {
        self.text(variant)
    }

    fn serialize_newtype_struct<T: Serialize + ?Sized>(self, _: &str, value: &T) -> Result {
        value.serialize(self)
    }

    fn serialize_newtype_variant<T: Serialize + ?Sized>(self, _: &str, _: u32, variant: &str, value: &T) -> Result {
        self.variant(variant)?;
        value.serialize(&mut *self).map(|()| self.depth -= 1)
    }

    fn serialize_seq(self, count: Option<usize>) -> Result<Parts<'a>> {
        self.open(None, false, count)
    }

    fn serialize_tuple(self, count: usize) -> Result<Parts<'a>> {
        self.open(None, false, Some(count))
    }

    fn serialize_tuple_struct(self, _: &str, count: usize) -> Result<Parts<'a>> {
        self.open(None, false, Some(count))
    }

    fn serialize_tuple_variant(self, _: &str, _: u32, variant: &str, count: usize) -> Result<Parts<'a>> {
        self.open(Some(variant), false, Some(count))
    }

    fn serialize_map(self, count: Option<usize>) -> Result<Parts<'a>> {
        self.open(None, true, count)
    }

    fn serialize_struct(self, _: &str, count: usize) -> Result<Parts<'a>> {
        self.open(None, true, Some(count))
    }

    fn serialize_struct_variant(self, _: &str, _: u32, variant: &str, count: usize) -> Result<Parts<'a>> {
        self.open(Some(variant), true, Some(count))
    }
}

impl Parts<'_> {
    #[inline(never)]
    fn key(&mut self, key: &str) -> Result {
        self.writer.text(key)
    }

    #[inline(never)]
    fn add(&mut self, value: &(impl Serialize + ?Sized)) -> Result {
        self.count += 1;
        value.serialize(&mut *self.writer)
    }
}

super::compound!(Parts);

impl ser::SerializeMap for Parts<'_> {
    type Ok = ();
    type Error = Error;

    fn serialize_key<T: Serialize + ?Sized>(&mut self, key: &T) -> Result {
        self.count += 1;
        key.serialize(&mut *self.writer)
    }

    fn serialize_value<T: Serialize + ?Sized>(&mut self, value: &T) -> Result {
        value.serialize(&mut *self.writer)
    }

    fn end(self) -> Result {
        self.close()
    }
}
