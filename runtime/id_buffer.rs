//! Which node each pixel of a view shows.

use std::collections::BTreeSet;
use std::fmt;

use crate::{NodeId, Rect, Size};

/// The mesh that each pixel of a view shows, as the GPU draws it: with offsets, holes and levels of detail. It comes from
/// [`ViewMut::id_buffer`](crate::ViewMut::id_buffer).
#[derive(Clone, PartialEq, Eq)]
pub struct IdBuffer {
    pub(crate) size: Size,
    pub(crate) nodes: Vec<Option<NodeId>>,
}

impl IdBuffer {
    /// Its size in physical pixels.
    pub fn size(&self) -> Size {
        self.size
    }

    /// The node at a pixel, counting from the top left.
    pub fn node_at(&self, x: u32, y: u32) -> Option<NodeId> {
        let Size { width, height } = self.size;
        (x < width && y < height).then(|| self.nodes[y as usize * width as usize + x as usize])?
    }

    /// The nodes that show in any pixel which a rectangle touches, as for a box selection.
    pub fn nodes_in(&self, pixels: Rect) -> BTreeSet<NodeId> {
        let corners = [pixels.min.floor(), pixels.max.ceil().min(self.size.as_vec2())];
        let [low, high] = corners.map(|corner| corner.to_array().map(|part| part as u32));
        (low[1]..high[1]).flat_map(|y| (low[0]..high[0]).filter_map(move |x| self.node_at(x, y))).collect()
    }
}

impl fmt::Debug for IdBuffer {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "IdBuffer({})", self.size)
    }
}
