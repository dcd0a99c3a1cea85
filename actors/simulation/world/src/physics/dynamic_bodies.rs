//! The dynamic bodies of one step, ordered so that a field or a frame finds its own without looking at the rest.

use fourfold_core::NodeId;
use fourfold_graph::SceneGraph;
use fourfold_solver::{Body, BodyKind};
use glam::Vec3;

use super::{Physics, SpaceId};

/// A run of this many bodies is not split.
const LEAF: usize = 8;

#[derive(Clone, Copy)]
struct Entry {
    space: SpaceId,
    node: NodeId,
    center: Vec3,
    /// In the middle of a run, the axis along which the run is split.
    axis: usize,
}

/// They are sorted by their physics world, and those of each world may then be arranged as a k-d tree.
#[derive(Default)]
pub(crate) struct DynamicBodies {
    entries: Vec<Entry>,
    is_tree: bool,
}

impl DynamicBodies {
    /// A tree pays only if there are several boxes to search.
    pub(super) fn gather(&mut self, graph: &SceneGraph, physics: &Physics, is_tree: bool) {
        self.entries.clear();
        self.entries.extend(graph.find_by_component::<Body>().filter_map(|node| {
            let link =
                physics.links.bodies.get(&node).filter(|link| link.body.kind == BodyKind::Dynamic && link.enabled)?;
            let center = if is_tree { physics.body(node)?.center_of_mass } else { Vec3::ZERO };
            Some(Entry { space: link.space, node, center, axis: 0 })
        }));
        if physics.spaces.len() > 1 {
            self.entries.sort_unstable_by_key(|entry| (entry.space, entry.node));
        }
        if is_tree {
            self.entries.chunk_by_mut(|a, b| a.space == b.space).for_each(arrange);
        }
        self.is_tree = is_tree;
    }

    /// Calls `visit` with each body of a world whose centre of mass is in a box, and perhaps with others of that world.
    pub(super) fn visit(&self, space: SpaceId, bounds: Option<[Vec3; 2]>, visit: &mut impl FnMut(NodeId)) {
        let own = &self.entries[self.entries.partition_point(|entry| entry.space < space)..];
        let own = &own[..own.partition_point(|entry| entry.space == space)];
        match bounds.filter(|_| self.is_tree) {
            Some(bounds) => search(own, bounds, visit),
            None => own.iter().for_each(|entry| visit(entry.node)),
        }
    }
}

fn arrange(entries: &mut [Entry]) {
    if entries.len() > LEAF {
        let centers = entries.iter().map(|entry| entry.center);
        let axis = (centers.clone().fold(Vec3::MIN, Vec3::max) - centers.fold(Vec3::MAX, Vec3::min)).max_position();
        let order = |a: &Entry, b: &Entry| a.center[axis].total_cmp(&b.center[axis]).then(a.node.cmp(&b.node));
        let (below, middle, above) = entries.select_nth_unstable_by(entries.len() / 2, order);
        middle.axis = axis;
        [below, above].into_iter().for_each(arrange);
    }
}

fn search(entries: &[Entry], [low, high]: [Vec3; 2], visit: &mut impl FnMut(NodeId)) {
    let middle = entries.len() / 2;
    let here = if entries.len() > LEAF { &entries[middle..=middle] } else { entries };
    here.iter().filter(|it| it.center.cmpge(low).all() && it.center.cmple(high).all()).for_each(|it| visit(it.node));
    if entries.len() > LEAF {
        let Entry { center, axis, .. } = entries[middle];
        let halves =
            [(&entries[..middle], low[axis] <= center[axis]), (&entries[middle + 1..], high[axis] >= center[axis])];
        halves.into_iter().filter(|half| half.1).for_each(|(half, _)| search(half, [low, high], visit));
    }
}
