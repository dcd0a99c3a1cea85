//! Whether anything in a world can change with time alone.

use fourfold_graphics::Flipbook;
use fourfold_motion::ReferenceFrame;
use fourfold_scene3d::FirstPerson;
use fourfold_solver::SoftBody;

use super::World;
use crate::cameras::Shake;
use crate::movers::{Agent, Follow, FollowPath, JointCommand, MoveTo, RotateTo};
use crate::particles::Emitter;
use crate::physics::{Character, Field};
use crate::playback::{Animator, Timeline};
use crate::sensors::{DepthCamera, Imu, Lidar};
use crate::targets::Blend;
use crate::velocity::Motion;

impl World {
    /// Whether steps that have been changing nothing are sure to go on so. A clip may hold a pose and then move on, and a slow
    /// mover may take many steps to change a number, so having been quiet is not enough.
    pub(crate) fn is_still(&self) -> bool {
        let stores = &self.graph.stores;
        macro_rules! has_any {
            ($($kind:ident)*) => { $(stores.each::<$kind>().next().is_some())||* };
        }
        self.schedule.is_passive()
            && self.frame_systems.is_empty()
            && self.after_step.is_empty()
            && !self.is_in_past()
            && !self.input.is_carrying()
            && !has_any!(Agent Blend Character Emitter Field FirstPerson Follow FollowPath JointCommand Motion MoveTo)
            && !has_any!(DepthCamera Imu Lidar ReferenceFrame RotateTo Shake SoftBody)
            && self.physics.is_still(&self.graph)
            && stores.each::<Flipbook>().all(|(_, book)| book.is_finished())
            && stores.each::<Timeline>().all(|(_, timeline)| !timeline.is_playing())
            && stores.each::<Animator>().all(|(_, animator)| animator.is_still())
    }
}
