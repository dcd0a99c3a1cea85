//! Where moving things will meet. Each offset and velocity is the target's, as seen from the one who asks.

use glam::Vec3;

/// The seconds from now at which a target at a steady velocity is nearest. It is zero for one that is moving away.
pub fn closest_approach(offset: Vec3, velocity: Vec3) -> f32 {
    let time = -offset.dot(velocity) / velocity.length_squared();
    if time.is_finite() { time.max(0.0) } else { 0.0 }
}

/// The first time at which something that sets off now, straight and at `speed`, can meet a target at a steady
/// velocity. The place to aim for is `offset + velocity * time`.
pub fn intercept(offset: Vec3, velocity: Vec3, speed: f32) -> Option<f32> {
    if offset == Vec3::ZERO {
        return Some(0.0);
    }
    let (offset, velocity, speed) = (offset.as_dvec3(), velocity.as_dvec3(), f64::from(speed));
    let (a, b, c) = (velocity.length_squared() - speed * speed, offset.dot(velocity), offset.length_squared());
    // This form of the lesser root also holds when the two speeds are equal.
    Some((c / ((b * b - a * c).sqrt() - b)) as f32).filter(|time| *time >= 0.0 && time.is_finite())
}

/// The two velocities of this speed at which a throw passes through a still target: the flat one, then the lob.
/// `None` if it is out of reach. Without gravity the two are the same.
pub fn throw(offset: Vec3, speed: f32, gravity: Vec3) -> Option<[Vec3; 2]> {
    let (offset, gravity, speed) = (offset.as_dvec3(), gravity.as_dvec3(), f64::from(speed));
    // The square of the time of flight is a root of a quadratic.
    let (a, b, c) = (gravity.length_squared() / 4.0, offset.dot(gravity) + speed * speed, offset.length_squared());
    let sum = b + (b * b - 4.0 * a * c).sqrt();
    let flat = 2.0 * c / sum;
    let velocities = [flat, if a > 0.0 { sum / (2.0 * a) } else { flat }]
        .map(|square| (offset / square.sqrt() - gravity * square.sqrt() / 2.0).as_vec3());
    velocities.iter().all(|velocity| velocity.is_finite()).then_some(velocities)
}
