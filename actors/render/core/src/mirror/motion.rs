//! How each node moved in the latest step, for motion blur.

use glam::Affine3A;

use super::Mirror;

impl Mirror {
    /// By slot, what takes a point of the node from where it is shown to where it was a step's motion before. Returns the
    /// seconds that this stands for.
    pub(crate) fn drift(&mut self, drifts: &mut Vec<Affine3A>) -> f32 {
        drifts.clear();
        drifts.resize(self.records.slot_count(), Affine3A::IDENTITY);
        let mut waiting = self.swept.clone();
        self.hierarchy.propagate(&mut waiting, |slot, parent| {
            let index = slot as usize;
            let mut drift = parent.map_or(Affine3A::IDENTITY, |parent| drifts[parent as usize]);
            if self.swept.contains(slot) && !self.records.with_matrix.contains(slot) {
                let (world, back) = (
                    self.placement_at(slot),
                    self.poses.current(slot).matrix().inverse() * self.poses.previous(slot).matrix(),
                );
                drift = Some(drift * world * back * world.inverse()).filter(Affine3A::is_finite).unwrap_or(drift);
            }
            drifts[index] = drift;
        });
        self.sweep_time
    }
}
