//! Works out from how a value serialises about how much memory it holds, and what it shares with other values.

use std::any::type_name;
use std::cell::RefCell;
use std::collections::BTreeMap;
use std::sync::Arc;

use parking_lot::RwLock;
use serde::de::DeserializeOwned;
use serde::ser::{self, Serialize, Serializer};

use crate::codec;
use crate::content_store::ContentStore;

/// What the allocator adds to each block, and the size of the handle to it.
const BLOCK_OVERHEAD: usize = 16;
const HANDLE: usize = 24;
/// A node of a `BTreeMap` has room for this many entries, however few it holds.
const NODE_CAPACITY: usize = 11;

/// The size of each type that has been met in a list or a map, by its name. Serde shows a serializer only references to
/// those, and an empty `Option` says nothing of its size, so they are learnt from reading a value back.
static SIZES: RwLock<BTreeMap<&str, usize>> = RwLock::new(BTreeMap::new());

pub(crate) fn note_size(name: &'static str, size: usize) {
    SIZES.write().insert(name, size);
}

/// What a value holds beyond its own size.
#[derive(Debug, Default)]
pub struct Measure {
    pub heap_bytes: usize,
    /// The digest and the size of each mesh, texture and clip that it refers to. One may be listed many times.
    pub assets: Vec<(u64, usize)>,
    pub names_transient_node: bool,
}

thread_local! {
    static MEASURE: RefCell<Option<Measure>> = const { RefCell::new(None) };
}

impl Measure {
    pub fn of(value: &(impl Serialize + ?Sized)) -> Self {
        let mut measure = Self::default();
        measure.add(value);
        measure
    }

    pub fn add(&mut self, value: &(impl Serialize + ?Sized)) {
        self.heap_bytes += self.count(value).bytes;
    }

    /// As [`Self::add`], with the true sizes of what its lists and maps hold.
    pub fn add_exactly<T: Serialize + DeserializeOwned>(&mut self, value: &T) {
        let Counter { bytes, unknown, .. } = self.count(value);
        if unknown.is_empty() {
            return self.heap_bytes += bytes;
        }
        ContentStore::default().lend(|| codec::note_sizes(value));
        // What reading did not show is not tried again.
        unknown.into_iter().for_each(|name| _ = SIZES.write().entry(name).or_default());
        self.add(value);
    }

    fn count(&mut self, value: &(impl Serialize + ?Sized)) -> Counter {
        let (outer, mut counter) = (MEASURE.replace(Some(std::mem::take(self))), Counter::default());
        // What cannot be serialised is measured as far as it goes.
        _ = value.serialize(&mut counter);
        *self = MEASURE.replace(outer).unwrap_or_default();
        counter
    }
}

/// Returns whether a value is being measured.
pub(crate) fn note_asset(id: u64, bytes: impl FnOnce() -> usize) -> bool {
    MEASURE.with_borrow_mut(|measure| {
        let Some(Measure { assets, .. }) = measure else { return false };
        if assets.last().is_none_or(|&(last, _)| last != id) {
            assets.push((id, bytes()));
        }
        true
    })
}

/// Counts a part that copies of a value share as if it were an asset, so that it counts once. Returns whether a value is being
/// measured, in which case the part should not be serialised.
pub fn note_shared<T>(part: &Arc<T>, bytes: usize) -> bool {
    note_asset(Arc::as_ptr(part).addr() as u64, || bytes)
}

#[cold]
pub(crate) fn note_transient_node() {
    MEASURE.with_borrow_mut(|measure| measure.iter_mut().for_each(|measure| measure.names_transient_node = true));
}

#[derive(Default)]
struct Counter {
    bytes: usize,
    /// What the parts of the innermost list or map come to. Outside all of them, it is the value's own size.
    inline: usize,
    /// The types whose sizes it lacked.
    unknown: Vec<&'static str>,
}

/// A list or a map that is being counted.
struct Collection<'a> {
    counter: &'a mut Counter,
    outer_inline: usize,
    /// Whether it is a map with a stated length. Another map may be a flattened struct.
    is_table: bool,
    count: usize,
    entry_size: usize,
}

type Outcome<T = ()> = Result<T, std::fmt::Error>;

impl Counter {
    #[inline]
    fn inline(&mut self, bytes: usize) -> Outcome {
        self.inline += bytes;
        Ok(())
    }

    fn block(&mut self, bytes: usize) -> Outcome {
        self.bytes += bytes + BLOCK_OVERHEAD;
        self.inline(HANDLE)
    }

    fn enter(&mut self, is_table: bool) -> Outcome<Collection<'_>> {
        let outer_inline = std::mem::take(&mut self.inline);
        Ok(Collection { counter: self, outer_inline, is_table, count: 0, entry_size: 0 })
    }

    fn size_of(&mut self, name: &'static str, size: usize) -> usize {
        let Some(name) = name.strip_prefix('&') else { return size };
        let known = SIZES.read().get(name).copied();
        if known.is_none() && !self.unknown.contains(&name) {
            self.unknown.push(name);
        }
        known.unwrap_or(0)
    }
}

impl Collection<'_> {
    #[inline]
    fn add<T: Serialize + ?Sized>(&mut self, part: &T) -> Outcome {
        if self.count == 1 {
            self.entry_size += self.counter.size_of(type_name::<T>(), size_of_val(part));
        }
        part.serialize(&mut *self.counter)
    }

    fn close(self) -> Outcome {
        let capacity = if self.is_table { (self.count * 3 / 2).max(NODE_CAPACITY) } else { self.count };
        let parts = std::mem::replace(&mut self.counter.inline, self.outer_inline);
        self.counter.block(parts.max(capacity * self.entry_size))
    }
}

impl ser::SerializeSeq for Collection<'_> {
    type Ok = ();
    type Error = std::fmt::Error;

    #[inline]
    fn serialize_element<T: Serialize + ?Sized>(&mut self, element: &T) -> Outcome {
        self.count += 1;
        self.add(element)
    }

    fn end(self) -> Outcome {
        self.close()
    }
}

impl ser::SerializeMap for Collection<'_> {
    type Ok = ();
    type Error = std::fmt::Error;

    fn serialize_key<T: Serialize + ?Sized>(&mut self, key: &T) -> Outcome {
        ser::SerializeSeq::serialize_element(self, key)
    }

    fn serialize_value<T: Serialize + ?Sized>(&mut self, value: &T) -> Outcome {
        self.add(value)
    }

    fn end(self) -> Outcome {
        self.close()
    }
}

macro_rules! leaves {
    ($($method:ident $kind:ty),*) => {$(
        #[inline]
        fn $method(self, _: $kind) -> Outcome {
            self.inline(size_of::<$kind>())
        }
    )*};
}

impl<'a> Serializer for &'a mut Counter {
    type Ok = ();
    type Error = std::fmt::Error;
    type SerializeSeq = Collection<'a>;
    type SerializeTuple = Self;
    type SerializeTupleStruct = Self;
    type SerializeTupleVariant = Self;
    type SerializeMap = Collection<'a>;
    type SerializeStruct = Self;
    type SerializeStructVariant = Self;

    leaves!(serialize_bool bool, serialize_char char, serialize_f32 f32, serialize_f64 f64);
    leaves!(serialize_i8 i8, serialize_i16 i16, serialize_i32 i32, serialize_i64 i64, serialize_i128 i128);
    leaves!(serialize_u8 u8, serialize_u16 u16, serialize_u32 u32, serialize_u64 u64, serialize_u128 u128);

    fn is_human_readable(&self) -> bool {
        false
    }

    fn serialize_str(self, text: &str) -> Outcome {
        self.block(text.len())
    }

    fn serialize_bytes(self, bytes: &[u8]) -> Outcome {
        self.block(bytes.len())
    }

    fn serialize_none(self) -> Outcome {
        self.inline(8)
    }

    fn serialize_some<T: Serialize + ?Sized>(self, value: &T) -> Outcome {
        self.inline(4).and_then(|()| value.serialize(self))
    }

    fn serialize_unit(self) -> Outcome {
        Ok(())
    }

    fn serialize_unit_struct(self, _: &str) -> Outcome {
        Ok(())
    }

    fn serialize_unit_variant(self, _: &str, _: u32, _: &str) -> Outcome {
        self.inline(4)
    }

    fn serialize_newtype_struct<T: Serialize + ?Sized>(self, _: &str, value: &T) -> Outcome {
        value.serialize(self)
    }

    fn serialize_newtype_variant<T: Serialize + ?Sized>(self, _: &str, _: u32, _: &str, value: &T) -> Outcome {
        self.serialize_some(value)
    }

    fn serialize_seq(self, _: Option<usize>) -> Outcome<Collection<'a>> {
        self.enter(false)
    }

    fn serialize_map(self, count: Option<usize>) -> Outcome<Collection<'a>> {
        self.enter(count.is_some())
    }

    fn serialize_tuple(self, _: usize) -> Outcome<Self> {
        Ok(self)
    }

    fn serialize_tuple_struct(self, _: &str, _: usize) -> Outcome<Self> {
        Ok(self)
    }

    fn serialize_struct(self, _: &str, _: usize) -> Outcome<Self> {
        Ok(self)
    }

    fn serialize_tuple_variant(self, _: &str, _: u32, _: &str, _: usize) -> Outcome<Self> {
        self.inline(4).map(|()| self)
    }

    fn serialize_struct_variant(self, _: &str, _: u32, _: &str, _: usize) -> Outcome<Self> {
        self.inline(4).map(|()| self)
    }
}

macro_rules! parts {
    ($($kind:ident $method:ident($($key:ty)?);)*) => {$(
        impl ser::$kind for &mut Counter {
            type Ok = ();
            type Error = std::fmt::Error;

            #[inline]
            fn $method<T: Serialize + ?Sized>(&mut self, $(_: $key,)? value: &T) -> Outcome {
                value.serialize(&mut **self)
            }

            fn end(self) -> Outcome {
                Ok(())
            }
        }
    )*};
}

parts! {
    SerializeTuple serialize_element();
    SerializeTupleStruct serialize_field();
    SerializeTupleVariant serialize_field();
    SerializeStruct serialize_field(&'static str);
    SerializeStructVariant serialize_field(&'static str);
}
