//! One step's sampling and blending, as a value that can be sent to another thread and back.

use std::ops::Range;
use std::sync::Arc;

use fourfold_messages::NodeId;
use fourfold_profiling::Zone;
use glam::{Quat, Vec4};
use serde::{Deserialize, Serialize};

use crate::{Repertoire, Root, Track, ValueKind};

/// What one animator's clips move.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Rig {
    pub repertoire: Repertoire,
    pub targets: Arc<[NodeId]>,
    /// For each channel, the value that stands in where a blend has no track for it.
    pub rest: Vec<Vec4>,
    /// For each channel, its node, if the animator holds it.
    pub held: Vec<Option<NodeId>>,
    pub root: Option<Root>,
}

/// A clip to sample, and how it came to its time.
#[derive(Clone, Copy, Debug)]
pub struct Play {
    pub clip: usize,
    pub time: f32,
    /// The time in the step before.
    pub previous: f32,
    /// How many times a loop passed its end on the way, negative if backwards.
    pub laps: i32,
    /// Whether the time was set and not reached, by a seek or a new clip.
    pub cut: bool,
    /// Its share of its pass. Those of a pass add up to at most one.
    pub weight: f32,
}

/// One layer: plays that are blended, then laid over the passes before.
#[derive(Clone, Debug)]
pub struct Pass {
    pub plays: Range<usize>,
    pub weight: f32,
    /// Whether each clip adds how far it is from its own first keys.
    pub additive: bool,
    /// By target, whether it is moved.
    pub mask: Option<Arc<[bool]>>,
}

#[derive(Debug)]
pub struct Figure {
    pub rig: Arc<Rig>,
    pub passes: Range<usize>,
}

/// A channel's value.
#[derive(Clone, Copy, Debug)]
pub struct Sample {
    pub value: Vec4,
    /// Whether the value jumped since the step before.
    pub snap: bool,
}

/// A channel in the pass that is being blended.
#[derive(Clone, Copy, Debug, Default)]
struct Share {
    value: Vec4,
    total: f32,
    heaviest: f32,
}

/// Figures in, and a sample for each channel of each out, in the same order. The buffers are reused.
#[derive(Debug, Default)]
pub struct SampleJob {
    pub figures: Vec<Figure>,
    pub passes: Vec<Pass>,
    pub plays: Vec<Play>,
    pub samples: Vec<Sample>,
    shares: Vec<Share>,
}

impl SampleJob {
    pub fn clear(&mut self) {
        self.figures.clear();
        self.passes.clear();
        self.plays.clear();
    }

    pub fn run(&mut self) {
        let _zone = Zone::new("animation_sample");
        self.samples.clear();
        for Figure { rig, passes } in &self.figures {
            let first = self.samples.len();
            self.samples.extend(rig.rest.iter().map(|&value| Sample { value, snap: false }));
            let pose = &mut self.samples[first..];
            for pass in self.passes[passes.clone()].iter().filter(|pass| pass.weight > 0.0) {
                match &self.plays[pass.plays.clone()] {
                    plays if pass.additive => plays.iter().for_each(|play| add(rig, pass, play, pose)),
                    [only] => lay(rig, pass, only, pose),
                    plays => blend(rig, pass, plays, pose, &mut self.shares),
                }
            }
        }
    }
}

/// Visits each track that a pass lets through, with its channel's place and its sample.
#[inline]
fn sample(rig: &Rig, pass: &Pass, play: &Play, mut visit: impl FnMut(usize, &Track, Sample)) {
    let clip = &rig.repertoire.clips()[play.clip];
    for (track, &place) in clip.tracks().iter().zip(rig.repertoire.places(play.clip)) {
        if pass.mask.as_ref().is_some_and(|mask| !mask[track.channel().0]) {
            continue;
        }
        let mut value = track.sample(play.time);
        let mut jumped = match track.is_stepped() {
            true => track.sample(play.previous) != value,
            false => play.laps != 0 && track.jumps_at_wrap(),
        };
        if let Some(pinned) = rig.root.as_ref().and_then(|root| root.pin(track, value)) {
            (value, jumped) = (pinned, false);
        }
        visit(place as usize, track, Sample { value, snap: play.cut || jumped });
    }
}

fn lay(rig: &Rig, pass: &Pass, play: &Play, pose: &mut [Sample]) {
    sample(rig, pass, play, |place, track, Sample { value, snap }| {
        let below = &mut pose[place];
        below.value = track.channel().1.kind().mix(below.value, value, play.weight * pass.weight);
        below.snap |= snap;
    });
}

fn blend(rig: &Rig, pass: &Pass, plays: &[Play], pose: &mut [Sample], shares: &mut Vec<Share>) {
    shares.clear();
    shares.resize(pose.len(), Share::default());
    for play in plays.iter().filter(|play| play.weight > 0.0) {
        sample(rig, pass, play, |place, track, Sample { value, snap }| {
            let share = &mut shares[place];
            share.total += play.weight;
            share.value = match track.channel().1.kind() {
                ValueKind::Discrete if play.weight >= share.heaviest => value,
                ValueKind::Discrete => share.value,
                kind => kind.mix(share.value, value, play.weight / share.total),
            };
            share.heaviest = share.heaviest.max(play.weight);
            pose[place].snap |= snap;
        });
    }
    for ((below, share), (_, channel)) in pose.iter_mut().zip(&*shares).zip(rig.repertoire.channels()) {
        if share.total > 0.0 {
            below.value = channel.kind().mix(below.value, share.value, share.total * pass.weight);
        }
    }
}

fn add(rig: &Rig, pass: &Pass, play: &Play, pose: &mut [Sample]) {
    sample(rig, pass, play, |place, track, Sample { value, snap }| {
        let (below, weight, first) = (&mut pose[place], play.weight * pass.weight, track.key(0));
        below.value = match track.channel().1.kind() {
            ValueKind::Continuous => below.value + (value - first) * weight,
            ValueKind::Discrete => below.value + ((value - first) * weight).round(),
            ValueKind::Rotation => {
                let turn = Quat::from_vec4(first).conjugate() * Quat::from_vec4(value);
                (Quat::from_vec4(below.value) * Quat::IDENTITY.slerp(turn, weight)).normalize().into()
            }
        };
        below.snap |= snap;
    });
}
