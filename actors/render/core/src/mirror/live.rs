//! Live meshes and point clouds, which the mirror reads for itself.

use std::sync::Arc;

use fourfold_core::{Live, WakeFn};
use fourfold_graphics::LivePoints;
use fourfold_protocol::{ColumnRef, Columns};
use fourfold_scene2d::DrawList2d;
use fourfold_scene3d::{LiveMesh, Mesh};
use rustc_hash::FxHashMap;

use super::Mirror;

/// By slot, a stream and the value of it that is shown.
type Streams<T> = FxHashMap<u32, (Live<T>, Option<T>)>;

/// The geometry that live nodes show, and what wakes the view when that changes.
#[derive(Default)]
pub(crate) struct LiveGeometry {
    pub(crate) meshes: Streams<Mesh>,
    pub(crate) points: Streams<DrawList2d>,
    pub(crate) alarm: Option<Arc<WakeFn>>,
}

fn follow<C, T: Clone>(
    streams: &mut Streams<T>,
    column: ColumnRef<'_, C>,
    stream: fn(&C) -> &Live<T>,
    alarm: Option<&Arc<WakeFn>>,
) {
    for slot in column.changed() {
        streams.remove(&slot);
        if let Some(live) = column.get(slot).map(stream) {
            alarm.into_iter().for_each(|alarm| live.watch(alarm));
            streams.insert(slot, (live.clone(), live.get()));
        }
    }
}

/// Takes each stream's latest value, and gives the slots whose values have changed.
fn refresh<T: Clone + PartialEq>(streams: &mut Streams<T>) -> impl Iterator<Item = u32> {
    streams
        .iter_mut()
        .filter_map(|(&slot, (live, shown))| (std::mem::replace(shown, live.get()) != *shown).then_some(slot))
}

impl LiveGeometry {
    /// Takes in the changes of the latest snapshot.
    pub(super) fn follow(&mut self, columns: &Columns) {
        follow(&mut self.meshes, columns.get(), |LiveMesh(mesh)| mesh, self.alarm.as_ref());
        follow(&mut self.points, columns.get(), |LivePoints(points)| points, self.alarm.as_ref());
    }
}

impl Mirror {
    /// Takes in whatever geometry has been given since the last call.
    pub fn refresh_live(&mut self) {
        refresh(&mut self.live.meshes)
            .chain(refresh(&mut self.live.points))
            .for_each(|slot| self.unstyled.insert(slot));
    }
}
