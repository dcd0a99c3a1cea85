//! Works out from how a value serialises about how much memory it holds, and what it shares with other values.

use std::cell::RefCell;

use serde::ser::{self, Serialize, Serializer};

/// What the allocator adds to each block, with the handle to it.
const BLOCK_OVERHEAD: usize = 40;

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
        let (outer, mut counter) = (MEASURE.replace(Some(std::mem::take(self))), Counter { bytes: 0, depth: 0 });
        // What cannot be serialised is measured as far as it goes.
        _ = value.serialize(&mut counter);
        *self = MEASURE.replace(outer).unwrap_or_default();
        self.heap_bytes += counter.bytes;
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

#[cold]
pub(crate) fn note_transient_node() {
    MEASURE.with_borrow_mut(|measure| measure.iter_mut().for_each(|measure| measure.names_transient_node = true));
}

struct Counter {
    bytes: usize,
    /// How many lists and maps it is inside. What is outside all of them is part of the value's own size.
    depth: usize,
}

type Outcome<T = ()> = Result<T, std::fmt::Error>;

impl Counter {
    #[inline]
    fn inline(&mut self, bytes: usize) -> Outcome {
        self.bytes += if self.depth > 0 { bytes } else { 0 };
        Ok(())
    }

    fn block(&mut self, bytes: usize) -> Outcome {
        self.bytes += bytes + BLOCK_OVERHEAD;
        Ok(())
    }

    fn enter(&mut self) -> Outcome<&mut Self> {
        self.depth += 1;
        self.block(0).map(|()| self)
    }

    fn leave(&mut self) -> Outcome {
        self.depth -= 1;
        Ok(())
    }

    fn stay(&mut self) -> Outcome {
        Ok(())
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

impl Serializer for &mut Counter {
    type Ok = ();
    type Error = std::fmt::Error;
    type SerializeSeq = Self;
    type SerializeTuple = Self;
    type SerializeTupleStruct = Self;
    type SerializeTupleVariant = Self;
    type SerializeMap = Self;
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

    fn serialize_seq(self, _: Option<usize>) -> Outcome<Self> {
        self.enter()
    }

    fn serialize_map(self, _: Option<usize>) -> Outcome<Self> {
        self.enter()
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
    ($($kind:ident $($method:ident($($key:ty)?))+ => $end:ident;)*) => {$(
        impl ser::$kind for &mut Counter {
            type Ok = ();
            type Error = std::fmt::Error;

            $(#[inline]
            fn $method<T: Serialize + ?Sized>(&mut self, $(_: $key,)? value: &T) -> Outcome {
                value.serialize(&mut **self)
            })+

            fn end(self) -> Outcome {
                self.$end()
            }
        }
    )*};
}

parts! {
    SerializeSeq serialize_element() => leave;
    SerializeMap serialize_key() serialize_value() => leave;
    SerializeTuple serialize_element() => stay;
    SerializeTupleStruct serialize_field() => stay;
    SerializeTupleVariant serialize_field() => stay;
    SerializeStruct serialize_field(&'static str) => stay;
    SerializeStructVariant serialize_field(&'static str) => stay;
}
