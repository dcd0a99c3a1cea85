//! The binary chunk, and the views and accessors into it.

use bytemuck::{Pod, cast_slice};
use serde_json::json;

use super::Writer;

/// What a GPU binds a view as.
pub(super) const VERTICES: Option<u32> = Some(34962);
pub(super) const INDICES: Option<u32> = Some(34963);

/// A type of number, with glTF's code for it.
pub(super) trait Component: Pod {
    const CODE: u32;
}

impl Component for u8 {
    const CODE: u32 = 5121;
}

impl Component for u16 {
    const CODE: u32 = 5123;
}

impl Component for u32 {
    const CODE: u32 = 5125;
}

impl Component for f32 {
    const CODE: u32 = 5126;
}

impl Writer<'_> {
    pub(super) fn view(&mut self, bytes: &[u8], target: Option<u32>) -> usize {
        self.binary.resize(self.binary.len().next_multiple_of(4), 0);
        let mut view = json!({ "buffer": 0, "byteOffset": self.binary.len(), "byteLength": bytes.len() });
        target.into_iter().for_each(|target| view["target"] = target.into());
        self.binary.extend_from_slice(bytes);
        self.add("/bufferViews", view)
    }

    /// An accessor whose elements have `width` numbers each.
    pub(super) fn accessor<T: Component>(&mut self, numbers: &[T], width: usize, target: Option<u32>) -> usize {
        let kind = ["SCALAR", "VEC2", "VEC3", "VEC4"].get(width - 1).copied().unwrap_or("MAT4");
        let view = self.view(cast_slice(numbers), target);
        self.add(
            "/accessors",
            json!({ "bufferView": view, "componentType": T::CODE, "count": numbers.len() / width, "type": kind }),
        )
    }

    pub(super) fn floats<const N: usize>(
        &mut self,
        values: impl IntoIterator<Item = [f32; N]>,
        target: Option<u32>,
    ) -> usize {
        self.accessor(Vec::from_iter(values).as_flattened(), N, target)
    }

    /// The same with the least and greatest of each number, which positions and times need.
    pub(super) fn bounded<const N: usize>(
        &mut self,
        values: impl Iterator<Item = [f32; N]> + Clone,
        target: Option<u32>,
    ) -> usize {
        let bound =
            |pick: fn(f32, f32) -> f32| values.clone().reduce(|a, b| std::array::from_fn(|it| pick(a[it], b[it])));
        let (least, greatest) = (bound(f32::min), bound(f32::max));
        let index = self.floats(values, target);
        for (key, bound) in [("min", least), ("max", greatest)] {
            self.describe(index, key, bound.into_iter().flatten().collect());
        }
        index
    }

    pub(super) fn describe(&mut self, accessor: usize, key: &str, value: serde_json::Value) {
        self.lists.entry("/accessors").or_default()[accessor][key] = value;
    }
}
