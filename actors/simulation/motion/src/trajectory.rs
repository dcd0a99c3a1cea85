//! Curves through space and time.

mod form;
mod ruler;

use std::f64::consts::TAU;
use std::sync::{Arc, OnceLock};

use fourfold_core::{Result, require};
use glam::{DVec3, Vec3};
use serde::{Deserialize, Serialize};

use crate::SpringDamper;
use form::{Form, MAX_DEGREE};
use ruler::ArcLengthTable;

/// Into how many cubic pieces a function may be cut.
const PIECE_LIMIT: usize = 1 << 16;

#[derive(Debug, Serialize, Deserialize)]
struct Content {
    form: Form,
    duration: f64,
    #[serde(skip)]
    ruler: OnceLock<ArcLengthTable>,
}

/// A position for each time from zero to a duration, with its exact velocity and acceleration. A time outside
/// that range counts as the nearer end. It is immutable, and clones share it.
///
/// Each way to make one refuses a duration that is not positive, and a number that is not finite.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(try_from = "Content")]
pub struct Trajectory(Arc<Content>);

#[doc(hidden)]
impl TryFrom<Content> for Trajectory {
    type Error = fourfold_core::Error;

    fn try_from(content: Content) -> Result<Self> {
        content.form.check().and_then(|()| Self::new(content.form, content.duration as f32))
    }
}

fn widen(points: &[Vec3], least: usize) -> Result<Vec<DVec3>> {
    require!(points.len() >= least, "the trajectory needs {least} points, and has {}", points.len());
    Ok(points.iter().copied().map(Vec3::as_dvec3).collect())
}

impl Trajectory {
    fn new(form: Form, duration: f32) -> Result<Self> {
        require!(duration > 0.0 && duration.is_finite(), "a trajectory's duration must be positive, not {duration}");
        require!(form.is_finite(), "a point or a vector of the trajectory is not finite");
        Ok(Self(Arc::new(Content { form, duration: duration.into(), ruler: OnceLock::new() })))
    }

    /// A straight line at a steady speed.
    pub fn line(from: Vec3, to: Vec3, duration: f32) -> Result<Self> {
        Self::polyline(&[from, to], duration)
    }

    /// Straight lines through the points, each in the same time.
    pub fn polyline(points: &[Vec3], duration: f32) -> Result<Self> {
        Self::new(Form::Bezier { degree: 1, points: widen(points, 2)? }, duration)
    }

    /// An arc whose middle is `rise` from that of the straight line.
    pub fn parabola(from: Vec3, to: Vec3, rise: Vec3, duration: f32) -> Result<Self> {
        Self::bezier(&[from, from.midpoint(to) + rise * 2.0, to], duration)
    }

    /// The flight of something thrown, without drag.
    pub fn ballistic(from: Vec3, velocity: Vec3, gravity: Vec3, duration: f32) -> Result<Self> {
        let (from, time) = (from.as_dvec3(), f64::from(duration));
        let (coasted, fallen) = (velocity.as_dvec3() * time, gravity.as_dvec3() * time * time / 2.0);
        Self::new(
            Form::Bezier { degree: 2, points: vec![from, from + coasted / 2.0, from + coasted + fallen] },
            duration,
        )
    }

    /// One turn about an axis through `center`, anticlockwise as seen from the axis's tip. It starts as near to
    /// the +X side as it can, or about X on the +Y side.
    pub fn circle(center: Vec3, radius: f32, axis: Vec3, duration: f32) -> Result<Self> {
        let unit = axis.normalize_or_zero();
        require!(unit != Vec3::ZERO, "the circle's axis {axis} has no direction");
        let first = unit.cross(Vec3::X).cross(unit).normalize_or(Vec3::Y);
        Self::ellipse(center, first * radius, unit.cross(first) * radius, duration)
    }

    /// One turn that starts at `center + first`, and is at `center + second` after a quarter of the time.
    pub fn ellipse(center: Vec3, first: Vec3, second: Vec3, duration: f32) -> Result<Self> {
        let [center, first, second] = [center, first, second].map(|vector| vector.as_dvec3());
        Self::new(Form::Ellipse { center, first, second, rate: TAU / f64::from(duration) }, duration)
    }

    /// One Bézier curve of 2 to 32 control points.
    pub fn bezier(points: &[Vec3], duration: f32) -> Result<Self> {
        let points = widen(points, 2)?;
        let degree = points.len() - 1;
        require!(degree <= MAX_DEGREE, "{} control points is over the limit of {}", degree + 1, MAX_DEGREE + 1);
        Self::new(Form::Bezier { degree, points }, duration)
    }

    /// A Catmull-Rom spline, which passes through the points at even times.
    pub fn spline(points: &[Vec3], duration: f32) -> Result<Self> {
        let points = widen(points, 2)?;
        let knots = (0..points.len()).map(|index| {
            let (before, after) = (index.saturating_sub(1), (index + 1).min(points.len() - 1));
            (points[index], (points[after] - points[before]) / (after - before) as f64)
        });
        Self::new(Form::hermite(knots), duration)
    }

    /// A Catmull-Rom spline that comes smoothly back to its first point.
    pub fn closed_spline(points: &[Vec3], duration: f32) -> Result<Self> {
        let points = widen(points, 3)?;
        let at = |index: usize| points[index % points.len()];
        let knots = (points.len()..=2 * points.len()).map(|index| (at(index), (at(index + 1) - at(index - 1)) / 2.0));
        Self::new(Form::hermite(knots), duration)
    }

    /// The motion of something that a spring pulls to `target`.
    pub fn spring(from: Vec3, velocity: Vec3, target: Vec3, spring: SpringDamper, duration: f32) -> Result<Self> {
        let [from, velocity, target] = [from, velocity, target].map(|vector| vector.as_dvec3());
        Self::new(Form::Spring { offset: from - target, velocity, target, spring }, duration)
    }

    /// The application's own function of time, as 1 to 65,536 cubic pieces, so that a snapshot can hold it. With 32
    /// pieces to each of its waves, positions are within five millionths of the wave's size.
    pub fn parametric(duration: f32, pieces: usize, position: impl Fn(f64) -> DVec3) -> Result<Self> {
        require!((1..=PIECE_LIMIT).contains(&pieces), "{pieces} pieces is not from 1 to {PIECE_LIMIT}");
        let span = f64::from(duration) / pieces as f64;
        let knots = (0..=pieces).map(|knot| {
            // The differences look into the range, since the function may have no value outside it.
            let (time, share) = (knot as f64 * span, if knot == pieces { -1e-3 } else { 1e-3 });
            let [here, near, far] = [0.0, 1.0, 2.0].map(|count| position(time + count * share * span));
            (here, (near * 4.0 - here * 3.0 - far) / (2.0 * share))
        });
        Self::new(Form::hermite(knots), duration)
    }

    /// How many seconds it lasts.
    pub fn duration(&self) -> f32 {
        self.0.duration as f32
    }

    fn sample(&self, time: f64) -> [DVec3; 3] {
        self.0.form.sample(time.clamp(0.0, self.0.duration), self.0.duration)
    }

    /// Where it is at a time.
    pub fn position(&self, time: f32) -> Vec3 {
        self.sample(time.into())[0].as_vec3()
    }

    /// Its velocity at a time.
    pub fn velocity(&self, time: f32) -> Vec3 {
        self.sample(time.into())[1].as_vec3()
    }

    /// Its acceleration at a time.
    pub fn acceleration(&self, time: f32) -> Vec3 {
        self.sample(time.into())[2].as_vec3()
    }

    fn speed(&self, time: f64) -> f64 {
        self.sample(time)[1].length()
    }

    fn ruler(&self) -> &ArcLengthTable {
        self.0.ruler.get_or_init(|| ArcLengthTable::new(self.0.duration, self.0.form.pieces(), |time| self.speed(time)))
    }

    /// The distance along it from end to end.
    pub fn length(&self) -> f32 {
        self.ruler().length() as f32
    }

    /// The distance that it has covered by a time.
    pub fn distance_at(&self, time: f32) -> f32 {
        self.ruler().distance_at(f64::from(time).clamp(0.0, self.0.duration), |time| self.speed(time)) as f32
    }

    /// The time by which it has covered a distance.
    pub fn time_at(&self, distance: f32) -> f32 {
        self.ruler().time_at(distance.into(), |time| self.speed(time)) as f32
    }

    /// Its positions at even times, with both ends, as for drawing it with `Mesh::polyline`.
    pub fn points(&self, segments: usize) -> Vec<Vec3> {
        let segments = segments.max(1);
        (0..=segments).map(|point| self.position(self.duration() * point as f32 / segments as f32)).collect()
    }
}
