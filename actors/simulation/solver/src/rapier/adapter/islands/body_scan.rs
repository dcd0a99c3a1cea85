//! What one pass over the awake dynamic bodies finds, as they were when the step began.

use super::super::motion::Motion;
use super::super::{Rapier, rp};

/// Rapier follows a contact's points as if they were fixed to the body, so one that turns by more radians than this in a
/// step sinks and leaps.
const FAST_TURN: f64 = 0.1;
/// Rapier's sweep stops a body at a seam if it goes further than this share of its thickness in a step.
const FAST_TRAVEL: f64 = 0.2;
/// Slower than this many metres a second, nothing bounces.
const SLOWEST_BOUNCE: f64 = 1e-3;
/// How many of the fastest bodies are listed.
const FASTEST: usize = 16;

#[derive(Default)]
pub(in super::super) struct BodyScan {
    delta: f64,
    /// The speed under which nothing bounces, and how many bodies are faster.
    pub(super) slowest: f64,
    pub(super) movers: usize,
    /// With their speeds, the fastest first.
    fastest: [(f64, Option<rp::RigidBodyHandle>); FASTEST],
    /// The least and the greatest.
    pub(super) masses: [f32; 2],
    pub(super) jointed: Vec<rp::RigidBodyHandle>,
    /// Those that turn fast, or go far for their thickness.
    pub(super) fast: Vec<rp::RigidBodyHandle>,
}

impl BodyScan {
    pub(in super::super) fn begin(&mut self, delta: f32, metre: f32) {
        (self.delta, self.slowest) = (delta.into(), SLOWEST_BOUNCE * f64::from(metre));
        (self.movers, self.fastest, self.masses) = (0, Default::default(), [f32::MAX, 0.0]);
        self.jointed.clear();
        self.fast.clear();
    }

    pub(in super::super) fn add(&mut self, handle: rp::RigidBodyHandle, motion: &Motion) {
        let speed = motion.velocity.speed_within(motion.reach.into());
        if speed > self.fastest[FASTEST - 1].0 {
            let place = self.fastest.partition_point(|(other, _)| *other >= speed);
            self.fastest[place..].rotate_right(1);
            self.fastest[place] = (speed, Some(handle));
        }
        self.movers += usize::from(speed > self.slowest);
        self.masses = [self.masses[0].min(motion.mass), self.masses[1].max(motion.mass)];
        if motion.joints > 0 {
            self.jointed.push(handle);
        } else if turns_fast(motion, self.delta) || speed * self.delta > FAST_TRAVEL * f64::from(motion.thickness) {
            self.fast.push(handle);
        }
    }
}

pub(super) fn turns_fast(motion: &Motion, delta: f64) -> bool {
    motion.velocity.angular().length_squared() * delta * delta > FAST_TURN * FAST_TURN
}

impl Rapier {
    /// The furthest that anything near a body goes in this step, up to a metre. One bullet must not make every body look so far.
    pub(super) fn travel_around(&self, body_scan: &BodyScan, body: Option<rp::RigidBodyHandle>) -> f32 {
        let (metre, own) = (f64::from(self.book.settings.metre()), f64::from(self.travel(body)));
        let centre = |body| self.motion(body).centred(&self.world.bodies[body]).position;
        let here = body.map(|body| (centre(body), f64::from(self.motion(body).reach) + own));
        let is_near = |&&(speed, other): &&(f64, Option<rp::RigidBodyHandle>)| {
            here.zip(other).is_none_or(|((here, reach), other)| {
                let reach = reach + f64::from(self.motion(other).reach) + speed * body_scan.delta + 0.1 * metre;
                speed * body_scan.delta < 0.02 * metre || here.distance_squared(centre(other)) < reach * reach
            })
        };
        let (speed, _) = body_scan.fastest.iter().find(is_near).unwrap_or(&body_scan.fastest[FASTEST - 1]);
        (speed * body_scan.delta).min(metre) as f32
    }
}
