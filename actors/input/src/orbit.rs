//! What drags and the wheel do to an orbit rig.

use std::f32::consts::{FRAC_PI_2, PI, TAU};

use fourfold_messages::{Steering, View};
use glam::{Vec2, Vec3};

/// The distance is multiplied by this for each notch of the wheel.
const ZOOM_STEP: f32 = 0.9;
/// How many times nearer or farther than the scene's distance the user may go.
const ZOOM_RANGE: f32 = 50.0;

/// A drag as long as the view is high makes half a turn.
pub(crate) fn turn(steering: &mut Steering, view: &View, drag: Vec2) {
    let angles = drag * (PI / view.size.height as f32);
    let orbit = &mut steering.steered;
    orbit.yaw = (orbit.yaw - angles.x) % TAU;
    orbit.pitch = (orbit.pitch + angles.y).clamp(-FRAC_PI_2, FRAC_PI_2);
}

/// Whatever is as far away as the target stays under the pointer.
pub(crate) fn pan(steering: &mut Steering, view: &View, drag: Vec2) {
    let orbit = &mut steering.steered;
    let half_height = view.camera.half_height_at(orbit.distance);
    let shift = Vec3::new(-drag.x, drag.y, 0.0) * (2.0 * half_height / view.size.height as f32);
    orbit.target += orbit.transform().rotation * shift;
}

pub(crate) fn zoom(steering: &mut Steering, notches: f32) {
    let authored = steering.authored.distance;
    let distance = steering.steered.distance * ZOOM_STEP.powf(notches);
    steering.steered.distance = distance.clamp(authored / ZOOM_RANGE, authored * ZOOM_RANGE);
}
