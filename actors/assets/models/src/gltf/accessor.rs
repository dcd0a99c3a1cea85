//! Accessors: plain, interleaved and sparse, of any component type.

use fourfold_core::Result;
use glam::Vec4;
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

/// Gives any of `count` elements of `size` bytes each, from `offset` into a view.
fn elements<'a>(
    (bytes, stride): (&'a [u8], Option<usize>),
    offset: u64,
    size: usize,
    count: usize,
) -> Result<impl Fn(usize) -> &'a [u8]> {
    let stride = stride.filter(|&stride| stride > 0).unwrap_or(size);
    let bytes = bytes.get(offset as usize..).unwrap_or_default();
    let room = bytes.len().checked_sub(size).map_or(0, |rest| rest / stride + 1);
    if stride < size || count > room {
        return Err(damaged(format!("its {count} elements do not fit in its buffer view")));
    }
    Ok(move |index: usize| &bytes[index * stride..][..size])
}

impl Document<'_> {
    /// An accessor whose elements have `N` components, each made into a `T`.
    pub(super) fn read<const N: usize, T: Clone>(
        &self,
        index: Index<Accessor>,
        make: impl Fn([f64; N]) -> T,
    ) -> Result<Vec<T>> {
        within(format_args!("accessor {index}"), self.read_elements(self.get("accessor", index)?, None, make))
    }

    /// An accessor whose elements are `N` floats, each made into a `T`.
    pub(super) fn floats<const N: usize, T: Clone>(
        &self,
        index: Index<Accessor>,
        make: impl Fn([f32; N]) -> T,
    ) -> Result<Vec<T>> {
        self.some_floats(index, None, make)
    }

    /// The same, of only the elements that are `used`, if that is given. It is in order.
    pub(super) fn some_floats<const N: usize, T: Clone>(
        &self,
        index: Index<Accessor>,
        used: Option<&[u32]>,
        make: impl Fn([f32; N]) -> T,
    ) -> Result<Vec<T>> {
        let read = self.read_elements(self.get("accessor", index)?, used, |parts| make(parts.map(|part| part as f32)));
        within(format_args!("accessor {index}"), read)
    }

    /// An accessor of up to four floats. What it lacks is zero, or for the fourth one.
    pub(super) fn vectors(&self, index: Index<Accessor>, width: usize) -> Result<Vec<Vec4>> {
        match width {
            1 => self.floats(index, |[x]| Vec4::ZERO.with_x(x)),
            2 => self.floats(index, |[x, y]| Vec4::new(x, y, 0.0, 0.0)),
            3 => self.floats(index, |[x, y, z]| Vec4::new(x, y, z, 1.0)),
            _ => self.floats(index, Vec4::from_array),
        }
    }

    fn read_elements<const N: usize, T: Clone>(
        &self,
        accessor: &Accessor,
        used: Option<&[u32]>,
        make: impl Fn([f64; N]) -> T,
    ) -> Result<Vec<T>> {
        let component = known("component type", &accessor.component_type)?.0;
        let width = known("type", &accessor.type_)?.multiplicity();
        if width != N {
            return Err(damaged(format!("its elements have {width} components where {N} are needed")));
        }
        let (count, size) = (accessor.count.0 as usize, component.size() * N);
        if let Some(&last) = used.and_then(<[u32]>::last).filter(|&&last| last as usize >= count) {
            return Err(damaged(format!("index {last} is beyond its {count} elements")));
        }
        let length = used.map_or(count, <[u32]>::len);
        self.spend(length.saturating_add(accessor.sparse.as_ref().map_or(0, |sparse| sparse.count.0 as usize)))?;
        let element = |bytes: &[u8]| {
            make(std::array::from_fn(|part| decode(&bytes[part * component.size()..], component, accessor.normalized)))
        };
        let mut values: Vec<T> = match accessor.buffer_view {
            Some(view) => {
                let at = elements(self.view(view)?, accessor.byte_offset.unwrap_or_default().0, size, count)?;
                (0..length).map(|place| element(at(used.map_or(place, |used| used[place] as usize)))).collect()
            }
            None => vec![make([0.0; N]); length],
        };
        if let Some(sparse) = &accessor.sparse {
            let (places, changes, changed) = (&sparse.indices, &sparse.values, sparse.count.0 as usize);
            let place_type = known("sparse index type", &places.component_type)?.0;
            let places = elements(self.view(places.buffer_view)?, places.byte_offset.0, place_type.size(), changed)?;
            let changes = elements(self.view(changes.buffer_view)?, changes.byte_offset.0, size, changed)?;
            for change in 0..changed {
                let place = decode(places(change), place_type, false) as usize;
                if place >= count {
                    return Err(damaged(format!("sparse index {place} is beyond its {count} elements")));
                }
                if let Ok(place) = used.map_or(Ok(place), |used| used.binary_search(&(place as u32))) {
                    values[place] = element(changes(change));
                }
            }
        }
        Ok(values)
    }
}
