//! What drags, the wheel and keys do to a camera rig.

use std::collections::BTreeSet;
use std::f32::consts::{FRAC_PI_2, PI, TAU};

use fourfold_protocol::{Key, PointerButton, View};
use fourfold_scene3d::{CameraRig, FirstPerson, Fly, Orbit, Steering};
use glam::{Affine3A, Quat, Vec2, Vec3};

/// The distance is multiplied by this for each notch of the wheel, and the speed of flight divided.
const ZOOM_STEP: f32 = 0.9;
/// How many times less or more than the scene's distance or speed the user may have.
const ZOOM_RANGE: f32 = 50.0;
/// How many times as large as what is zoomed to the picture is.
const MARGIN: f32 = 1.15;
const HURRY: f32 = 4.0;

/// A drag as long as the view is high makes half a turn. A pan keeps whatever is as far away as the target under the
/// pointer.
pub(crate) fn drag(rig: &mut CameraRig, view: &View, button: PointerButton, drag: Vec2) {
    let (height, rotation) = (view.extent.size.height as f32, rig.transform(Vec3::ZERO).rotation);
    let pans = button != PointerButton::Primary || matches!(rig, CameraRig::Orbit(Orbit { turns: false, .. }));
    let drag = if view.eye().y_down { drag.with_y(-drag.y) } else { drag };
    if let Some((target, distance)) = rig.focus().filter(|_| pans) {
        *target += rotation * Vec3::new(-drag.x, drag.y, 0.0) * (2.0 * view.half_height_at(*distance) / height);
        return;
    }
    let angles = drag * (PI / height);
    let (yaw, pitch, rise) = match rig {
        CameraRig::Orbit(orbit) => (&mut orbit.yaw, &mut orbit.pitch, angles.y),
        CameraRig::Fly(Fly { yaw, pitch, .. }) | CameraRig::FirstPerson(FirstPerson { yaw, pitch, .. }) => {
            (yaw, pitch, -angles.y)
        }
        CameraRig::Trackball(ball) => {
            ball.rotation = (rotation * Quat::from_scaled_axis(Vec3::new(-angles.y, -angles.x, 0.0))).normalize();
            return;
        }
    };
    (*yaw, *pitch) = ((*yaw - angles.x) % TAU, (*pitch + rise).clamp(-FRAC_PI_2, FRAC_PI_2));
}

/// The notches of the wheel that zoom as a pinch by this factor does.
pub(crate) fn notches_of(pinch: f32) -> f32 {
    -pinch.log(ZOOM_STEP)
}

pub(crate) fn scroll(steering: &mut Steering, notches: f32) {
    let zoom = |value: &mut f32, authored: f32, notches: f32| {
        // Zooming to something may have gone beyond the range.
        let (least, most) = (value.min(authored / ZOOM_RANGE), value.max(authored * ZOOM_RANGE));
        *value = (*value * ZOOM_STEP.powf(notches)).clamp(least, most);
    };
    if let (CameraRig::Fly(steered), CameraRig::Fly(authored)) = (&mut steering.steered, steering.authored) {
        zoom(&mut steered.speed, authored.speed, -notches);
    } else if let Some(((_, distance), (_, authored))) = steering.steered.focus().zip(steering.authored.focus()) {
        zoom(distance, *authored, notches);
    }
}

/// Has a sphere fill the picture, as seen from the side that the camera is on. `parent` places the rig's space in the sphere's.
pub(crate) fn zoom_to(steering: &mut Steering, view: &View, parent: Affine3A, center: Vec3, radius: f32) {
    let (inwards, narrowness) = (parent.inverse(), view.aspect().min(1.0));
    let [at_camera, slope] = view.eye().pixel.map(|it| it * view.extent.logical().y / 2.0 * narrowness);
    let (center, scale) = (inwards.transform_point3(center), inwards.x_axis.length());
    let far_enough = (MARGIN * radius * slope.hypot(1.0) / slope).max(radius + 1.5 * view.camera.near) * scale;
    let back = steering.steered.transform(Vec3::ZERO).rotation * Vec3::Z;
    if let CameraRig::Fly(fly) = &mut steering.steered {
        fly.position = center + back * if slope > 0.0 { far_enough } else { 2.0 * radius * scale };
    }
    let followed = view.rig.and_then(|mut now| Some(*now.focus()?.0 - *steering.authored.focus()?.0));
    if let Some((target, distance)) = steering.steered.focus().filter(|_| center.is_finite()) {
        *target = center - followed.unwrap_or_default();
        // A parallel projection's size goes with the distance.
        *distance = if slope > 0.0 { far_enough } else { *distance * MARGIN * radius / at_camera };
    }
}

pub(crate) fn flight(rig: CameraRig, held: &BTreeSet<Key>) -> Vec3 {
    let CameraRig::Fly(fly) = rig else { return Vec3::ZERO };
    let axis = |less, more| f32::from(i8::from(held.contains(&more)) - i8::from(held.contains(&less)));
    let level = fly.transform().rotation * Vec3::new(axis(Key::A, Key::D), 0.0, axis(Key::W, Key::S));
    let hurry = if held.contains(&Key::ShiftLeft) || held.contains(&Key::ShiftRight) { HURRY } else { 1.0 };
    (level + fly.up.axis() * axis(Key::Q, Key::E)).clamp_length_max(1.0) * fly.speed * hurry
}
