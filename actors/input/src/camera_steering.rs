//! Where the user has taken the cameras of one view.

use std::collections::BTreeSet;
use std::time::Duration;

use fourfold_protocol::{Key, ShownFrame, View};
use fourfold_scene3d::Steering;
use glam::Vec3;

use crate::rigs;

#[derive(Default)]
pub(crate) struct CameraSteering {
    pub(crate) steerings: Vec<Steering>,
    /// The count of the rig that was last steered, which is the one that keys fly.
    active: Option<u64>,
    pub(crate) has_changed: bool,
}

impl CameraSteering {
    /// Steering lapses when the scene changes a camera or its rig.
    pub(crate) fn see(&mut self, seen: &ShownFrame) {
        let views = || seen.view.iter().chain(&seen.insets);
        self.steerings.retain(|steering| views().any(|view| view.rig_count == steering.rig_count));
        for &View { rig, rig_count, .. } in views() {
            if let Some(rig) = rig.filter(|_| self.steerings.iter().all(|known| known.rig_count != rig_count)) {
                let (flight, since) = (Vec3::ZERO, Duration::ZERO);
                self.steerings.push(Steering { rig_count, authored: rig, steered: rig, flight, since });
            }
        }
        self.active = self.active.filter(|&active| self.steerings.iter().any(|known| known.rig_count == active));
    }

    pub(crate) fn of(&self, view: &View) -> Option<&Steering> {
        self.steerings.iter().find(|steering| steering.rig_count == view.rig_count)
    }

    pub(crate) fn steer(
        &mut self,
        view: &View,
        stamp: Duration,
        keys: &BTreeSet<Key>,
        change: impl FnOnce(&mut Steering),
    ) {
        if let Some(steering) = self.steerings.iter_mut().find(|steering| steering.rig_count == view.rig_count) {
            let before = steering.at(stamp);
            *steering = before;
            change(steering);
            self.has_changed |= *steering != before;
            self.active = Some(view.rig_count);
        }
        self.fly(stamp, keys);
    }

    pub(crate) fn fly(&mut self, stamp: Duration, keys: &BTreeSet<Key>) {
        let active = self.active.or(self.steerings.first().map(|steering| steering.rig_count));
        for steering in &mut self.steerings {
            let flight =
                if Some(steering.rig_count) == active { rigs::flight(steering.steered, keys) } else { Vec3::ZERO };
            self.has_changed |= flight != steering.flight;
            *steering = Steering { flight, ..steering.at(stamp) };
        }
    }
}
