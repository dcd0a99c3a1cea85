//! A digest by which two of the application's values can be compared. Unlike their bytes, it tells an `i16` from an `i32`,
//! and does not depend on the order of a hash map or a hash set.

use std::any::type_name;
use std::fmt::Error;

use serde::ser::{self, Serialize, Serializer};
use xxhash_rust::xxh3::xxh3_64_with_seed;

use super::DEPTH_LIMIT;

type Result<T = ()> = std::result::Result<T, Error>;

/// The digest of a value, with a tally of its numbers.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Fingerprint {
    pub digest: u64,
    numbers: u64,
    /// The sum of a code for each number's type.
    number_types: u64,
    depth: u32,
}

/// A list, a map or a struct that is being digested.
pub struct Parts<'a> {
    whole: &'a mut Fingerprint,
    /// If the order does not count: the digest before the first part, and the sum of those of the parts.
    unordered: Option<(u64, u64)>,
}

impl Fingerprint {
    /// What cannot be serialised is digested as far as it goes.
    pub fn of(value: &impl Serialize) -> Self {
        let mut fingerprint = Self::default();
        _ = value.serialize(&mut fingerprint);
        fingerprint
    }

    /// Whether the two have as many numbers, but of other types, as an untagged enum may when it is read back.
    pub fn differs_in_number_types(&self, other: &Self) -> bool {
        self.numbers == other.numbers && self.number_types != other.number_types
    }

    #[inline]
    fn add(&mut self, kind: u8, bytes: &[u8]) -> Result {
        self.digest = xxh3_64_with_seed(bytes, self.digest.wrapping_add(kind.into()));
        Ok(())
    }

    fn open(&mut self, name: &str, is_ordered: bool) -> Result<Parts<'_>> {
        self.depth += 1;
        if self.depth > DEPTH_LIMIT {
            return Err(Error);
        }
        self.add(b'[', name.as_bytes())?;
        let unordered = (!is_ordered).then(|| (std::mem::take(&mut self.digest), 0));
        Ok(Parts { whole: self, unordered })
    }
}

impl Parts<'_> {
    #[inline]
    fn add(&mut self, part: &(impl Serialize + ?Sized)) -> Result {
        part.serialize(&mut *self.whole)?;
        if let Some((_, sum)) = &mut self.unordered {
            *sum = sum.wrapping_add(std::mem::take(&mut self.whole.digest));
        }
        Ok(())
    }

    fn close(self) -> Result {
        let (before, sum) = self.unordered.unwrap_or((self.whole.digest, 0));
        (self.whole.digest, self.whole.depth) = (before, self.whole.depth - 1);
        self.whole.add(b']', &sum.to_le_bytes())
    }
}

macro_rules! numbers {
    ($($code:literal $method:ident $kind:ty),*) => {$(
        #[inline]
        fn $method(self, value: $kind) -> Result {
            self.numbers += 1;
            self.number_types = self.number_types.wrapping_add(1 << (5 * $code));
            self.add($code, &value.to_le_bytes())
        }
    )*};
}

impl<'a> Serializer for &'a mut Fingerprint {
    type Ok = ();
    type Error = Error;
    type SerializeSeq = Parts<'a>;
    type SerializeTuple = Parts<'a>;
    type SerializeTupleStruct = Parts<'a>;
    type SerializeTupleVariant = Parts<'a>;
    type SerializeMap = Parts<'a>;
    type SerializeStruct = Parts<'a>;
    type SerializeStructVariant = Parts<'a>;

    numbers!(1 serialize_i8 i8, 2 serialize_i16 i16, 3 serialize_i32 i32, 4 serialize_i64 i64, 5 serialize_i128 i128);
    numbers!(6 serialize_u8 u8, 7 serialize_u16 u16, 8 serialize_u32 u32, 9 serialize_u64 u64, 10 serialize_u128 u128);
    numbers!(11 serialize_f32 f32, 12 serialize_f64 f64);

    fn is_human_readable(&self) -> bool {
        false
    }

    fn serialize_bool(self, value: bool) -> Result {
        self.add(b'?', &[value.into()])
    }

    fn serialize_char(self, value: char) -> Result {
        self.add(b'c', &u32::from(value).to_le_bytes())
    }

    fn serialize_str(self, text: &str) -> Result {
        self.add(b't', text.as_bytes())
    }

    fn serialize_bytes(self, bytes: &[u8]) -> Result {
        self.add(b'b', bytes)
    }

    fn serialize_none(self) -> Result {
        self.add(b'n', &[])
    }

    fn serialize_some<T: Serialize + ?Sized>(self, value: &T) -> Result {
        self.add(b's', &[]).and_then(|()| value.serialize(self))
    }

    fn serialize_unit(self) -> Result {
        self.add(b'u', &[])
    }

    fn serialize_unit_struct(self, _: &str) -> Result {
        self.serialize_unit()
    }

    fn serialize_unit_variant(self, _: &str, _: u32, variant: &str) -> Result {
        self.add(b'v', variant.as_bytes())
    }

    fn serialize_newtype_struct<T: Serialize + ?Sized>(self, _: &str, value: &T) -> Result {
        value.serialize(self)
    }

    fn serialize_newtype_variant<T: Serialize + ?Sized>(self, _: &str, _: u32, variant: &str, value: &T) -> Result {
        let mut parts = self.open(variant, true)?;
        parts.add(value).and_then(|()| parts.close())
    }

    /// Serde does not say that a list is a set, but the name of its type does.
    fn collect_seq<I: IntoIterator<Item: Serialize>>(self, items: I) -> Result {
        let outermost = type_name::<I>().split('<').next().unwrap_or_default();
        let mut parts = self.open("", !(outermost.contains("hash") || outermost.contains("binary_heap")))?;
        items.into_iter().try_for_each(|item| parts.add(&item)).and_then(|()| parts.close())
    }

    fn serialize_seq(self, _: Option<usize>) -> Result<Parts<'a>> {
        self.open("", true)
    }

    fn serialize_tuple(self, _: usize) -> Result<Parts<'a>> {
        self.open("", true)
    }

    fn serialize_tuple_struct(self, _: &str, _: usize) -> Result<Parts<'a>> {
        self.open("", true)
    }

    fn serialize_tuple_variant(self, _: &str, _: u32, variant: &str, _: usize) -> Result<Parts<'a>> {
        self.open(variant, true)
    }

    fn serialize_map(self, _: Option<usize>) -> Result<Parts<'a>> {
        self.open("", false)
    }

    fn serialize_struct(self, _: &str, _: usize) -> Result<Parts<'a>> {
        self.open("", true)
    }

    fn serialize_struct_variant(self, _: &str, _: u32, variant: &str, _: usize) -> Result<Parts<'a>> {
        self.open(variant, true)
    }
}

impl Parts<'_> {
    #[inline]
    fn key(&mut self, key: &str) -> Result {
        self.whole.add(b'k', key.as_bytes())
    }
}

super::compound!(Parts);

impl ser::SerializeMap for Parts<'_> {
    type Ok = ();
    type Error = Error;

    fn serialize_key<T: Serialize + ?Sized>(&mut self, key: &T) -> Result {
        key.serialize(&mut *self.whole)
    }

    fn serialize_value<T: Serialize + ?Sized>(&mut self, value: &T) -> Result {
        self.add(value)
    }

    fn end(self) -> Result {
        self.close()
    }
}
