//! The camera rigs that the user steers.

use std::f32::consts::FRAC_PI_2;
use std::time::Duration;

use fourfold_core::{Result, Transform, Up, require};
use glam::{EulerRot, Quat, Vec3};
use serde::{Deserialize, Serialize};

/// A component that lets the user swing a camera around a point: drag to turn, drag with another button to pan,
/// and scroll to zoom.
///
/// The rig is posed for each drawn frame, in the space of the node's parent, and takes the place of the node's
/// transform in the picture. The user's steering never reaches the scene, so it works during a pause or a slow step.
/// A change to the target alone keeps the steering. Any other setting of the component, even to the same value, puts
/// the camera where it says. To follow a node smoothly, make the camera its child.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Orbit {
    /// The point that the camera looks at.
    pub target: Vec3,
    /// The distance from the target.
    pub distance: f32,
    /// The angle about +Y. At zero the camera is on the target's +Z side.
    pub yaw: f32,
    /// The angle above the horizon.
    pub pitch: f32,
    /// Whether a drag turns it. Otherwise every drag pans.
    pub turns: bool,
    /// The world's, once it is on its way to a view.
    #[serde(skip)]
    up: Up,
}

impl Orbit {
    /// Ten units from `target`, a little above it and to one side.
    pub const fn around(target: Vec3) -> Self {
        Self { target, distance: 10.0, yaw: 0.5, pitch: 0.35, turns: true, up: Up::Y }
    }

    /// Round the middle of a box, given as its lowest and highest corners, and far enough for a default perspective camera
    /// to see it all from any side, in a view that is no taller than it is wide.
    pub fn framing((low, high): (Vec3, Vec3)) -> Self {
        let distance = low.distance(high) / 2.0 / libm::sinf(std::f32::consts::FRAC_PI_8);
        Self::around(low.midpoint(high)).distance(if distance == 0.0 { 1.0 } else { distance })
    }

    /// Facing the XY plane at `target`, for a 2D scene that the user may pan and zoom.
    pub const fn facing(target: Vec3) -> Self {
        Self { turns: false, ..Self::around(target).angles(0.0, 0.0) }
    }

    /// Sets the distance from the target.
    #[must_use]
    pub const fn distance(self, distance: f32) -> Self {
        Self { distance, ..self }
    }

    /// Sets the angle about +Y and the angle above the horizon.
    #[must_use]
    pub const fn angles(self, yaw: f32, pitch: f32) -> Self {
        Self { yaw, pitch, ..self }
    }

    /// Where it puts the camera.
    pub fn transform(&self) -> Transform {
        let rotation = self.up.rotation() * Quat::from_euler(EulerRot::YXZ, self.yaw, -self.pitch, 0.0);
        Transform::from(self.target + rotation * Vec3::Z * self.distance).rotation(rotation)
    }
}

/// A component like [`Orbit`] that has no up: a drag rolls the scene as if it were a ball, over its poles too.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
#[must_use]
pub struct Trackball {
    /// The point that the camera looks at.
    pub target: Vec3,
    /// The distance from the target.
    pub distance: f32,
    /// The camera's rotation.
    pub rotation: Quat,
}

impl Trackball {
    /// Ten units from `target`, on its +Z side.
    pub const fn around(target: Vec3) -> Self {
        Self { target, distance: 10.0, rotation: Quat::IDENTITY }
    }

    /// Sets the distance from the target.
    pub const fn distance(self, distance: f32) -> Self {
        Self { distance, ..self }
    }

    /// Sets the camera's rotation.
    pub const fn rotation(self, rotation: Quat) -> Self {
        Self { rotation, ..self }
    }

    /// Where it puts the camera.
    pub fn transform(&self) -> Transform {
        Transform::from(self.target + self.rotation * Vec3::Z * self.distance).rotation(self.rotation)
    }
}

/// A component that lets the user fly a camera: drag to look, W, A, S and D to move, Q and E to sink and rise, shift to
/// hurry, and scroll to change the speed.
///
/// As with [`Orbit`], it takes the place of the node's transform in the picture, and the steering never reaches the
/// scene.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
#[must_use]
pub struct Fly {
    /// Where the camera is, in the space of the node's parent.
    pub position: Vec3,
    /// The angle about +Y. At zero it looks along -Z.
    pub yaw: f32,
    /// The angle by which it looks up.
    pub pitch: f32,
    /// In units for each real second, 5 by default.
    pub speed: f32,
    /// The world's, once it is on its way to a view.
    #[doc(hidden)]
    #[serde(skip)]
    pub up: Up,
    /// Whether a click locks the pointer, so that the mouse looks around with no button down, until Escape.
    pub locks_pointer: bool,
}

impl Fly {
    /// At a position, looking along -Z.
    pub const fn at(position: Vec3) -> Self {
        Self { position, yaw: 0.0, pitch: 0.0, speed: 5.0, up: Up::Y, locks_pointer: false }
    }

    /// Sets the angle about +Y and the angle by which it looks up.
    pub const fn angles(self, yaw: f32, pitch: f32) -> Self {
        Self { yaw, pitch, ..self }
    }

    /// Has a click lock the pointer.
    pub const fn locking_pointer(self) -> Self {
        Self { locks_pointer: true, ..self }
    }

    /// Sets the speed.
    pub const fn speed(self, speed: f32) -> Self {
        Self { speed, ..self }
    }

    /// Where it puts the camera.
    pub fn transform(&self) -> Transform {
        let rotation = self.up.rotation() * Quat::from_euler(EulerRot::YXZ, self.yaw, self.pitch, 0.0);
        Transform::from(self.position).rotation(rotation)
    }
}

/// A component that lets the user drag to look around from its node's place. Put the node under a `Character`, and add
/// a `SpringArm` for a view from behind.
///
/// It takes the place of the node's rotation in the picture, and answers at once during a pause or a slow step. The
/// angles also reach this component as recorded input, so systems can read them.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
#[must_use]
pub struct FirstPerson {
    /// The angle about the +Y of the node's parent. At zero it looks along -Z.
    pub yaw: f32,
    /// The angle by which it looks up.
    pub pitch: f32,
    /// The speed at which W, A, S and D walk the nearest `Character` on or above the node.
    pub walk_speed: Option<f32>,
    /// Whether a click locks the pointer, so that the mouse looks around with no button down, until Escape.
    pub locks_pointer: bool,
}

impl FirstPerson {
    /// Looking along -Z, and walking nothing.
    pub fn new() -> Self {
        Self::default()
    }

    /// Sets the angle about +Y and the angle by which it looks up.
    pub const fn angles(self, yaw: f32, pitch: f32) -> Self {
        Self { yaw, pitch, ..self }
    }

    /// Has a click lock the pointer.
    pub const fn locking_pointer(self) -> Self {
        Self { locks_pointer: true, ..self }
    }

    /// Has the keys walk its character at this speed.
    pub const fn walking(self, speed: f32) -> Self {
        Self { walk_speed: Some(speed), ..self }
    }

    /// The camera's rotation, in the space of the node's parent.
    pub fn rotation(&self) -> Quat {
        Quat::from_euler(EulerRot::YXZ, self.yaw, self.pitch, 0.0)
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum CameraRig {
    Orbit(Orbit),
    Trackball(Trackball),
    Fly(Fly),
    FirstPerson(FirstPerson),
}

impl CameraRig {
    /// It as it works in a world with this axis up. One that only faces a plane goes on facing that.
    #[must_use]
    pub fn upright(self, up: Up) -> Self {
        match self {
            Self::Orbit(orbit) if orbit.turns => Self::Orbit(Orbit { up, ..orbit }),
            Self::Fly(fly) => Self::Fly(Fly { up, ..fly }),
            other => other,
        }
    }

    /// Swings one that circles a point until it is in a direction from that. From straight above or below, it has its back to -Z.
    pub fn look_from(&mut self, way: Vec3, up: Up) {
        let upright = up.rotation().inverse() * way;
        let level = libm::hypotf(upright.x, upright.z);
        let yaw = if level > 1e-3 { libm::atan2f(upright.x, upright.z) } else { 0.0 };
        let orbit = Orbit { up, ..Orbit::around(Vec3::ZERO).angles(yaw, libm::atan2f(upright.y, level)) };
        match self {
            Self::Orbit(own) if own.turns => (own.yaw, own.pitch) = (orbit.yaw, orbit.pitch),
            Self::Trackball(ball) => ball.rotation = orbit.transform().rotation,
            _ => {}
        }
    }

    pub fn locks_pointer(self) -> bool {
        matches!(
            self,
            Self::Fly(Fly { locks_pointer: true, .. }) | Self::FirstPerson(FirstPerson { locks_pointer: true, .. })
        )
    }

    /// The point that it circles, and its distance.
    pub fn focus(&mut self) -> Option<(&mut Vec3, &mut f32)> {
        match self {
            Self::Orbit(Orbit { target, distance, .. }) | Self::Trackball(Trackball { target, distance, .. }) => {
                Some((target, distance))
            }
            Self::Fly(_) | Self::FirstPerson(_) => None,
        }
    }

    /// Where it puts a camera whose node is at `position`.
    pub fn transform(&self, position: Vec3) -> Transform {
        match self {
            Self::Orbit(orbit) => orbit.transform(),
            Self::Trackball(ball) => ball.transform(),
            Self::Fly(fly) => fly.transform(),
            Self::FirstPerson(person) => Transform::from(position).rotation(person.rotation()),
        }
    }

    pub fn check(self) -> Result<()> {
        let (pitch, size) = match self {
            Self::Orbit(orbit) => (orbit.pitch, orbit.distance),
            Self::Trackball(ball) => (0.0, ball.distance),
            Self::Fly(fly) => (fly.pitch, fly.speed),
            Self::FirstPerson(person) => (person.pitch, person.walk_speed.unwrap_or(1.0)),
        };
        require!(size > 0.0 && size.is_finite(), "the rig's distance or speed must be positive, not {size}");
        require!(pitch.abs() <= FRAC_PI_2, "the rig's pitch {pitch} is beyond a quarter turn in radians");
        let Transform { position, rotation, .. } = self.transform(Vec3::ZERO);
        require!(position.is_finite(), "the rig {self:?} is not finite");
        require!(rotation.is_normalized(), "the rig's rotation {rotation} is not finite, or not of unit length");
        Ok(())
    }
}

/// Where the user has taken a rig.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Steering {
    /// The steering lapses when the view's count of rigs is no longer this.
    pub rig_count: u64,
    /// The scene's value.
    pub authored: CameraRig,
    pub steered: CameraRig,
    /// The velocity at which held keys fly it. The renderer carries it on, so no event or step need come.
    pub flight: Vec3,
    /// The moment that `steered` is true of.
    pub since: Duration,
}

impl Steering {
    #[must_use]
    pub fn at(mut self, now: Duration) -> Self {
        if let CameraRig::Fly(fly) = &mut self.steered {
            fly.position += self.flight * now.saturating_sub(self.since).as_secs_f32();
        }
        Self { since: now.max(self.since), ..self }
    }
}
