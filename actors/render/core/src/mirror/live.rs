//! Live meshes and point clouds, which the mirror reads for itself and puts in their nodes' records.

use std::sync::Arc;

use fourfold_core::WakeFn;
use fourfold_protocol::{Drawable, Husks, LiveContent, NodeChange, NodeRecord};
use fourfold_scene2d::DrawList2d;

use super::Mirror;

/// Gives a record its node's latest geometry, and returns whether that changed it.
fn fill(record: &mut NodeRecord, LiveContent { mesh, points }: &LiveContent) -> bool {
    let mut has_changed = false;
    if let Some((mesh, material)) = mesh {
        let drawable = |mesh| Box::new(Drawable { mesh, material: material.clone(), skin: None, morph: None });
        let drawable = mesh.get().map(drawable);
        has_changed |= std::mem::replace(&mut record.drawable, drawable) != record.drawable;
    }
    if let Some(((points, others), dressing)) = points.as_ref().zip(record.dressing.as_mut()) {
        has_changed |=
            std::mem::replace(&mut dressing.art, DrawList2d::joined(others.clone(), points.get())) != dressing.art;
    }
    has_changed
}

fn content(record: &NodeRecord) -> Option<Box<LiveContent>> {
    record.fittings()?.live.clone()
}

impl Mirror {
    /// Has `alarm` rung when live geometry changes.
    pub fn set_alarm(&mut self, alarm: Arc<WakeFn>) {
        self.alarm = Some(alarm);
    }

    /// For a record that has just arrived.
    pub(super) fn note_live(&mut self, slot: u32, record: Option<&mut NodeRecord>) {
        let live = record.and_then(|record| Some((content(record)?, record)));
        self.live.set(slot, live.is_some());
        let Some((content, record)) = live else { return };
        if let Some(alarm) = &self.alarm {
            content.mesh.iter().for_each(|(mesh, _)| mesh.watch(alarm));
            content.points.iter().for_each(|(points, _)| points.watch(alarm));
        }
        fill(record, &content);
    }

    /// Takes in whatever geometry has been given since the last call.
    pub fn refresh_live(&mut self) {
        let mut changes = Vec::new();
        self.live.for_each(|slot| {
            let mut record = self.records[slot as usize].clone();
            let has_changed = record.as_mut().and_then(|record| content(record).map(|content| fill(record, &content)));
            changes.extend((has_changed == Some(true)).then_some(NodeChange { slot, record }));
        });
        if !changes.is_empty() {
            self.restructure(&mut changes, &mut Husks::default(), false);
        }
    }
}
