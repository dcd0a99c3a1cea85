//! Accessors: plain, interleaved and sparse, of any component type.

use fourfold_core::Result;
use gltf::json::accessor::ComponentType;
use gltf::json::{Accessor, Index};

use super::document::{Document, known};
use super::{damaged, within};

/// One number. `f64` holds every component type exactly.
fn decode(bytes: &[u8], component: ComponentType, normalized: bool) -> f64 {
    let (value, full): (f64, f64) = match component {
        ComponentType::I8 => ((bytes[0] as i8).into(), 127.0),
        ComponentType::U8 => (bytes[0].into(), 255.0),
        ComponentType::I16 => (i16::from_le_bytes([bytes[0], bytes[1]]).into(), 32767.0),
        ComponentType::U16 => (u16::from_le_bytes([bytes[0], bytes[1]]).into(), 65535.0),
        ComponentType::U32 => return u32::from_le_bytes([bytes[0], bytes[1], bytes[2], bytes[3]]).into(),
        ComponentType::F32 => return f32::from_le_bytes([bytes[0], bytes[1], bytes[2], bytes[3]]).into(),
    };
    if normalized { (value / full).max(-1.0) } else { value }
}

/// `count` elements of `size` bytes each, from `offset` into a view.
fn elements(
    (bytes, stride): (&[u8], Option<usize>),
    offset: u64,
    size: usize,
    count: usize,
) -> Result<impl Iterator<Item = &[u8]>> {
    let stride = stride.filter(|&stride| stride > 0).unwrap_or(size);
    let bytes = bytes.get(offset as usize..).unwrap_or_default();
    let room = bytes.len().checked_sub(size).map_or(0, |rest| rest / stride + 1);
    if stride < size || count > room {
        return Err(damaged(format!("its {count} elements do not fit in its buffer view")));
    }
    Ok((0..count).map(move |index| &bytes[index * stride..][..size]))
}

impl Document<'_> {
    /// An accessor whose elements have `N` components, each made into a `T`.
    pub(super) fn read<const N: usize, T: Clone>(
        &self,
        index: Index<Accessor>,
        make: impl Fn([f64; N]) -> T,
    ) -> Result<Vec<T>> {
        within(format_args!("accessor {index}"), self.read_elements(self.get("accessor", index)?, make))
    }

    /// An accessor whose elements are `N` floats, each made into a `T`.
    pub(super) fn floats<const N: usize, T: Clone>(
        &self,
        index: Index<Accessor>,
        make: impl Fn([f32; N]) -> T,
    ) -> Result<Vec<T>> {
        self.read(index, |parts| make(parts.map(|part| part as f32)))
    }

    fn read_elements<const N: usize, T: Clone>(
        &self,
        accessor: &Accessor,
        make: impl Fn([f64; N]) -> T,
    ) -> Result<Vec<T>> {
        let component = known("component type", &accessor.component_type)?.0;
        let width = known("type", &accessor.type_)?.multiplicity();
        if width != N {
            return Err(damaged(format!("its elements have {width} components where {N} are needed")));
        }
        let (count, size) = (accessor.count.0 as usize, component.size() * N);
        self.spend(count)?;
        let element = |bytes: &[u8]| {
            make(std::array::from_fn(|part| decode(&bytes[part * component.size()..], component, accessor.normalized)))
        };
        let mut values: Vec<T> = match accessor.buffer_view {
            Some(view) => elements(self.view(view)?, accessor.byte_offset.unwrap_or_default().0, size, count)?
                .map(element)
                .collect(),
            None => vec![make([0.0; N]); count],
        };
        if let Some(sparse) = &accessor.sparse {
            let (places, changes, changed) = (&sparse.indices, &sparse.values, sparse.count.0 as usize);
            let place_type = known("sparse index type", &places.component_type)?.0;
            let places = elements(self.view(places.buffer_view)?, places.byte_offset.0, place_type.size(), changed)?;
            let changes = elements(self.view(changes.buffer_view)?, changes.byte_offset.0, size, changed)?;
            for (place, change) in places.zip(changes) {
                let place = decode(place, place_type, false) as usize;
                let beyond = || damaged(format!("sparse index {place} is beyond its {count} elements"));
                *values.get_mut(place).ok_or_else(beyond)? = element(change);
            }
        }
        Ok(values)
    }
}
