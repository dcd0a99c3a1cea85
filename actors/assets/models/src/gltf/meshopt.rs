//! Buffer views that are compressed with meshopt. Each is replaced by a plain view before anything reads it.

use std::collections::BTreeSet;

use bytemuck::cast_slice_mut;
use fourfold_core::Result;
use gltf::json;
use optimesh::{indexcodec, vertexcodec, vertexfilter};
use serde::Deserialize;

use super::document::Document;
use super::extensions::{self, MESHOPT};
use super::{damaged, within};

#[derive(Clone, Copy, Deserialize)]
#[serde(rename_all = "UPPERCASE")]
enum Mode {
    Attributes,
    Triangles,
    Indices,
}

#[derive(Clone, Copy, Default, Deserialize)]
#[serde(rename_all = "UPPERCASE")]
enum Filter {
    #[default]
    None,
    Octahedral,
    Quaternion,
    Exponential,
    Color,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Packed {
    buffer: usize,
    #[serde(default)]
    byte_offset: usize,
    byte_length: usize,
    byte_stride: usize,
    count: usize,
    mode: Mode,
    #[serde(default)]
    filter: Filter,
}

/// For each buffer, whether it is only for readers without meshopt. Such a one need not exist, nor be marked as a fallback.
pub(super) fn stand_ins(root: &json::Root) -> Vec<bool> {
    let (mut replaced, mut read) = (BTreeSet::new(), BTreeSet::new());
    for view in &root.buffer_views {
        let packed = view.extensions.iter().find_map(|all| MESHOPT.iter().find_map(|&name| all.others.get(name)));
        replaced.extend(packed.map(|_| view.buffer.value() as u64));
        read.extend(packed.map_or(Some(view.buffer.value() as u64), |packed| packed["buffer"].as_u64()));
    }
    (0..root.buffers.len() as u64).map(|index| replaced.contains(&index) && !read.contains(&index)).collect()
}

pub(super) fn unpack(document: &mut Document<'_>) -> Result<()> {
    (0..document.root.buffer_views.len())
        .try_for_each(|index| within(format_args!("buffer view {index}"), unpack_view(document, index)))
}

fn unpack_view(document: &mut Document<'_>, index: usize) -> Result<()> {
    let view = &document.root.buffer_views[index];
    let (own, byte_stride) = (view.extensions.as_ref().map(|all| &all.others), view.byte_stride);
    let packed = MESHOPT.iter().find_map(|name| extensions::read::<Packed>(own, name).transpose());
    let Some(packed) = packed.transpose()? else { return Ok(()) };
    document.make_room(packed.count.saturating_mul(packed.byte_stride))?;
    let source = document.range(packed.buffer, packed.byte_offset, packed.byte_length);
    let bytes = packed.decode(source.ok_or_else(|| damaged("its meshopt data lies outside its buffer"))?)?;
    document.root.buffer_views[index] = json::buffer::View { byte_stride, ..document.adopt(bytes) };
    Ok(())
}

impl Packed {
    fn decode(&self, source: &[u8]) -> Result<Vec<u8>> {
        let Self { count, byte_stride: stride, .. } = *self;
        let length = count * stride;
        // Words, so that the bytes are aligned for every decoder.
        let mut words = vec![0_u32; length.div_ceil(4)];
        let bytes = &mut cast_slice_mut(&mut words)[..length];
        let is_sound = match (self.mode, stride) {
            (Mode::Attributes, 4..=256) if stride.is_multiple_of(4) => {
                vertexcodec::decode_vertex_buffer(bytes, count, stride, source).is_ok()
            }
            (Mode::Triangles, _) if !count.is_multiple_of(3) => false,
            (Mode::Triangles, 2) => indexcodec::decode_index_buffer::<u16>(cast_slice_mut(bytes), source).is_ok(),
            (Mode::Triangles, 4) => indexcodec::decode_index_buffer::<u32>(cast_slice_mut(bytes), source).is_ok(),
            (Mode::Indices, 2) => indexcodec::decode_index_sequence::<u16>(cast_slice_mut(bytes), source).is_ok(),
            (Mode::Indices, 4) => indexcodec::decode_index_sequence::<u32>(cast_slice_mut(bytes), source).is_ok(),
            _ => return Err(damaged(format!("its meshopt mode does not allow a stride of {stride}"))),
        };
        if !is_sound {
            return Err(damaged(format!("its meshopt data is damaged, or does not hold {count} elements")));
        }
        match (self.filter, stride) {
            (Filter::None, _) => {}
            (Filter::Octahedral, 4) => vertexfilter::decode_filter_oct8(cast_slice_mut(bytes)),
            (Filter::Octahedral, 8) => vertexfilter::decode_filter_oct16(cast_slice_mut(bytes)),
            (Filter::Quaternion, 8) => vertexfilter::decode_filter_quat(cast_slice_mut(bytes)),
            (Filter::Exponential, 4..) => vertexfilter::decode_filter_exp(cast_slice_mut(bytes)),
            (Filter::Color, 4) => vertexfilter::decode_filter_color8(cast_slice_mut(bytes)),
            (Filter::Color, 8) => vertexfilter::decode_filter_color16(cast_slice_mut(bytes)),
            _ => return Err(damaged(format!("its meshopt filter does not allow a stride of {stride}"))),
        }
        Ok(bytes.to_vec())
    }
}
