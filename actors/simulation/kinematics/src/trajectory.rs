//! Timed waypoints, and the curve that each joint takes through them.

use std::collections::BTreeMap;
use std::sync::Arc;

use fourfold_core::{Result, require};
use serde::{Deserialize, Serialize};

use crate::{JointValues, Kinematics};

/// The seconds in which a joint stops, if its speed does not suit the trajectory that it is given.
const BRAKING: f64 = 0.25;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
struct Waypoint {
    time: f64,
    positions: JointValues,
    velocities: JointValues,
}

/// Positions that joints pass through, at times that count from when a robot begins to follow it.
///
/// Each joint goes from where it is through the waypoints that name it, with no jump in its acceleration. Unless velocities are
/// given, it stops where it turns back, waits between equal positions, and ends at rest.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[must_use]
pub struct JointTrajectory {
    waypoints: Vec<Waypoint>,
}

impl JointTrajectory {
    /// One with no waypoints.
    pub fn new() -> Self {
        Self::default()
    }

    /// Adds positions at a time in seconds, which is later than any that those joints have so far.
    pub fn waypoint(self, time: f64, positions: impl Into<JointValues>) -> Self {
        self.waypoint_with_velocities(time, positions, JointValues::default())
    }

    /// The same, with the velocities that the joints have there.
    pub fn waypoint_with_velocities(
        mut self,
        time: f64,
        positions: impl Into<JointValues>,
        velocities: impl Into<JointValues>,
    ) -> Self {
        self.waypoints.push(Waypoint { time, positions: positions.into(), velocities: velocities.into() });
        self
    }

    /// The time of its latest waypoint.
    pub fn duration(&self) -> f64 {
        self.waypoints.iter().map(|waypoint| waypoint.time).fold(0.0, f64::max)
    }

    /// The curve of each joint that it names, by its link. `start` gives a joint's present position and velocity.
    #[doc(hidden)]
    pub fn splines(&self, tree: &Kinematics, start: impl Fn(usize) -> [f64; 2]) -> Result<Vec<(usize, JointSpline)>> {
        let mut points = BTreeMap::<usize, Vec<Point>>::new();
        for Waypoint { time, positions, velocities } in &self.waypoints {
            require!((0.0..1e12).contains(time), "a waypoint's time {time} is negative or not finite");
            for (_, joint, _) in tree.resolve(velocities)? {
                require!(
                    positions.get(&joint.name).is_some(),
                    "at {time} s the joint {:?} has a velocity and no position",
                    joint.name
                );
            }
            for (link, joint, position) in tree.resolve(positions)? {
                let (name, [now, speed]) = (&joint.name, start(link));
                let own = points.entry(link).or_default();
                // A joint that mimics another is held to that one's limits.
                if joint.mimic.is_some() {
                    continue;
                }
                joint.check_within_limits(position).map_err(|error| error.context(format_args!("at {time} s")))?;
                if own.is_empty() && *time > 0.0 {
                    own.push(Point { time: 0.0, position: now, velocity: Some(speed) });
                }
                if let Some(last) = own.last() {
                    require!(
                        *time >= last.time + 1e-9,
                        "the joint {name:?} has a waypoint at {time} s after one at {} s",
                        last.time
                    );
                    let (mean, most) =
                        ((position - last.position).abs() / (time - last.time), joint.max_speed.unwrap_or(f64::MAX));
                    require!(
                        mean / 1.01 <= most,
                        "the joint {name:?} needs a speed of {mean:.3} before {time} s, and its limit is {most}"
                    );
                }
                // Spread over a long time, the speed that it has now would carry it far past the waypoint, or away from it.
                let is_first = matches!(own[..], [first] if first.position == now && first.velocity == Some(speed));
                if is_first && speed != 0.0 && *time > 2.0 * BRAKING && (position - now) / speed < time / 2.5 {
                    own.push(Point {
                        time: BRAKING,
                        position: joint.clamp(now + speed * BRAKING / 2.0),
                        velocity: Some(0.0),
                    });
                }
                own.push(Point { time: *time, position, velocity: velocities.get(name) });
            }
        }
        Ok(points.into_iter().map(|(link, points)| (link, JointSpline::through(&points))).collect())
    }
}

/// A waypoint of one joint.
#[derive(Clone, Copy)]
struct Point {
    time: f64,
    position: f64,
    velocity: Option<f64>,
}

/// The one that is nearer to zero, or zero if their signs differ.
fn least(a: f64, b: f64) -> f64 {
    a.clamp(b.min(0.0), b.max(0.0))
}

/// A joint's position over time, in pieces of the fifth degree.
#[doc(hidden)]
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct JointSpline {
    /// A time, a position, a velocity and an acceleration.
    knots: Arc<[[f64; 4]]>,
}

impl JointSpline {
    fn through(points: &[Point]) -> Self {
        let span = |piece: usize| points[piece + 1].time - points[piece].time;
        let slope = |piece: usize| (points[piece + 1].position - points[piece].position) / span(piece);
        let is_inner = |index: usize| index > 0 && index + 1 < points.len();
        // That of the parabola through three points, held low enough that the curve does not overshoot.
        let estimate = |index: usize| {
            let (before, after) = (index - 1, index);
            let middle = (slope(before) * span(after) + slope(after) * span(before)) / (span(before) + span(after));
            least(middle, 2.0 * least(slope(before), slope(after)))
        };
        let velocity =
            |index: usize| points[index].velocity.or_else(|| is_inner(index).then(|| estimate(index))).unwrap_or(0.0);
        // The lesser of those that cubics would have on each side.
        let acceleration = |index: usize| {
            let before = (2.0 * velocity(index - 1) + 4.0 * velocity(index) - 6.0 * slope(index - 1)) / span(index - 1);
            least(before, (6.0 * slope(index) - 4.0 * velocity(index) - 2.0 * velocity(index + 1)) / span(index))
        };
        let knot = |(index, point): (usize, &Point)| {
            [point.time, point.position, velocity(index), if is_inner(index) { acceleration(index) } else { 0.0 }]
        };
        Self { knots: points.iter().enumerate().map(knot).collect() }
    }

    pub fn duration(&self) -> f64 {
        self.knots.last().map_or(0.0, |knot| knot[0])
    }

    /// The position and the velocity at a time.
    pub fn sample(&self, time: f64) -> [f64; 2] {
        let next = self.knots.partition_point(|knot| knot[0] <= time).max(1);
        let Some(&[[start, p0, v0, a0], [end, p1, v1, a1]]) = self.knots.get(next - 1..=next) else {
            return [self.knots.last().map_or(0.0, |knot| knot[1]), 0.0];
        };
        let (span, x) = (end - start, (time - start) / (end - start));
        let (c1, c2) = (v0 * span, a0 * span * span / 2.0);
        // What the first three terms leave undone at the end.
        let (p, v, a) = (p1 - p0 - c1 - c2, v1 * span - c1 - 2.0 * c2, a1 * span * span - 2.0 * c2);
        let (c3, c4, c5) = (10.0 * p - 4.0 * v + a / 2.0, 7.0 * v - 15.0 * p - a, 6.0 * p - 3.0 * v + a / 2.0);
        let position = p0 + x * (c1 + x * (c2 + x * (c3 + x * (c4 + x * c5))));
        [position, (c1 + x * (2.0 * c2 + x * (3.0 * c3 + x * (4.0 * c4 + x * 5.0 * c5)))) / span]
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn spline(points: &[[f64; 2]]) -> JointSpline {
        JointSpline::through(&Vec::from_iter(points.iter().map(|&[time, position]| Point {
            time,
            position,
            velocity: None,
        })))
    }

    #[test]
    fn one_piece_is_the_curve_of_least_jerk() {
        let spline = spline(&[[0.0, 1.0], [2.0, 3.0]]);
        assert_eq!(spline.sample(1.0), [2.0, 15.0 / 8.0]);
        assert_eq!(spline.sample(0.5)[0], 1.0 + 2.0 * (10.0 / 64.0 - 15.0 / 256.0 + 6.0 / 1024.0));
        assert_eq!(spline.sample(9.0), [3.0, 0.0]);
    }

    #[test]
    fn a_curve_stays_between_each_two_waypoints() {
        let points =
            [[0.0, 0.0], [1.0, 1.0], [2.0, 0.9], [2.5, 0.9], [2.7, 0.0], [4.0, -0.1], [4.5, -2.0], [9.0, -2.1]];
        let spline = spline(&points);
        for &[[start, from], [end, to]] in points.array_windows() {
            for part in 0..=100 {
                let [position, _] = spline.sample(start + (end - start) * f64::from(part) / 100.0);
                assert!(position > from.min(to) - 1e-9 && position < from.max(to) + 1e-9, "{position} after {start} s");
            }
        }
    }
}
