//! One step's sampling and blending, as a value that can be sent to another thread and back.

use std::ops::Range;
use std::sync::Arc;

use fourfold_messages::NodeId;
use fourfold_profiling::Zone;
use glam::{Quat, Vec4};
use serde::{Deserialize, Serialize};

use crate::track::Segment;
use crate::{Channel, Repertoire, Root, Track, ValueKind};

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
    /// The animator's node.
    pub node: NodeId,
    pub rig: Arc<Rig>,
    pub passes: Range<usize>,
    /// Its run of the job's outputs and samples.
    pub channels: Range<usize>,
    /// Its run of the job's cursors, which has room for its longest clip, and the clip that they are in.
    cursors: Range<usize>,
    /// With the number of its tracks.
    clip: Option<(usize, usize)>,
}

/// Where a track last was.
#[derive(Clone, Copy, Debug, Default)]
struct Cursor {
    segment: Segment,
    place: u32,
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

/// Figures in, and a sample for each channel of each out, in the same order.
///
/// With many figures, the time goes in fetching their rigs and keys from all over memory. So from one step to the next
/// the job keeps, side by side, what it needs of each figure that is still in its place. No result depends on what it
/// has kept.
#[derive(Debug, Default)]
pub struct SampleJob {
    figures: Vec<Figure>,
    /// How many of them have been given for this step.
    count: usize,
    pub passes: Vec<Pass>,
    pub plays: Vec<Play>,
    /// For each sample, the node that it is for, if the animator holds it, and the channel.
    pub outputs: Vec<(Option<NodeId>, Channel)>,
    pub samples: Vec<Sample>,
    cursors: Vec<Cursor>,
    shares: Vec<Share>,
}

impl SampleJob {
    /// The most jobs that one step's sampling is cut into.
    pub const PARTS: usize = 8;

    /// Begins a step.
    pub fn clear(&mut self) {
        self.count = 0;
        self.passes.clear();
        self.plays.clear();
    }

    #[inline]
    pub fn figures(&self) -> &[Figure] {
        &self.figures[..self.count]
    }

    #[inline]
    pub fn add(&mut self, node: NodeId, rig: &Arc<Rig>, passes: Range<usize>) {
        match self.figures.get_mut(self.count).filter(|kept| Arc::ptr_eq(&kept.rig, rig)) {
            Some(kept) => (kept.node, kept.passes) = (node, passes),
            None => {
                self.forget_the_rest();
                let (outputs, cursors) = (self.outputs.len(), self.cursors.len());
                self.outputs.extend(
                    rig.held.iter().zip(rig.repertoire.channels()).map(|(&node, &(_, channel))| (node, channel)),
                );
                let longest = rig.repertoire.clips().iter().map(|clip| clip.tracks().len()).max().unwrap_or(0);
                self.cursors.resize(cursors + longest, Cursor::default());
                let (channels, cursors) = (outputs..self.outputs.len(), cursors..self.cursors.len());
                self.figures.push(Figure { node, rig: rig.clone(), passes, channels, cursors, clip: None });
            }
        }
        self.count += 1;
    }

    /// Lets go of the figures that have not been given for this step.
    pub fn forget_the_rest(&mut self) {
        if let Some(first) = self.figures.get(self.count) {
            self.outputs.truncate(first.channels.start);
            self.cursors.truncate(first.cursors.start);
            self.figures.truncate(self.count);
        }
    }

    pub fn run(&mut self) {
        let _zone = Zone::new("animation_sample");
        self.samples.resize(self.outputs.len(), Sample { value: Vec4::ZERO, snap: false });
        for figure in &mut self.figures[..self.count] {
            let (pose, passes) = (&mut self.samples[figure.channels.clone()], &self.passes[figure.passes.clone()]);
            if let [pass @ Pass { weight: 1.0, additive: false, mask: None, .. }] = passes
                && let [play @ Play { weight: 1.0, .. }] = &self.plays[pass.plays.clone()]
            {
                play_alone(figure, play, pose, &mut self.cursors[figure.cursors.clone()]);
                continue;
            }
            let rig = &figure.rig;
            figure.clip = None;
            rest(rig, pose);
            for pass in passes.iter().filter(|pass| pass.weight > 0.0) {
                match &self.plays[pass.plays.clone()] {
                    plays if pass.additive => plays.iter().for_each(|play| add(rig, pass, play, pose)),
                    plays => blend(rig, pass, plays, pose, &mut self.shares),
                }
            }
        }
    }
}

fn rest(rig: &Rig, pose: &mut [Sample]) {
    pose.iter_mut().zip(&rig.rest).for_each(|(sample, &value)| *sample = Sample { value, snap: false });
}

/// One clip with nothing over or under it. What it has no track for stays at rest from the step before.
#[inline]
fn play_alone(figure: &mut Figure, play: &Play, pose: &mut [Sample], cursors: &mut [Cursor]) {
    let rig = &*figure.rig;
    let count = figure.clip.filter(|&(clip, _)| clip == play.clip).map(|(_, count)| count).unwrap_or_else(|| {
        let places = rig.repertoire.places(play.clip);
        cursors.iter_mut().zip(places).for_each(|(cursor, &place)| *cursor = Cursor { place, ..Cursor::default() });
        rest(rig, pose);
        places.len()
    });
    figure.clip = Some((play.clip, count));
    for (index, Cursor { segment, place }) in cursors[..count].iter_mut().enumerate() {
        pose[*place as usize] = if segment.holds(play.time) && segment.holds(play.previous) && play.laps == 0 {
            Sample { value: segment.value(play.time), snap: play.cut }
        } else {
            let track = &rig.repertoire.clips()[play.clip].tracks()[index];
            let (found, curve) = track.segment(play.time);
            let is_plain = curve.is_none() && rig.root.is_none_or(|root| root.target != track.channel().0);
            *segment = if is_plain { found } else { Segment::default() };
            match is_plain && !track.is_stepped() && play.laps == 0 {
                true => Sample { value: found.value(play.time), snap: play.cut },
                false => sample_track(rig, play, track),
            }
        };
    }
}

fn sample_track(rig: &Rig, play: &Play, track: &Track) -> Sample {
    let value = track.sample(play.time);
    if let Some(value) = rig.root.as_ref().and_then(|root| root.pin(track, value)) {
        return Sample { value, snap: play.cut };
    }
    let jumped =
        if track.is_stepped() { track.sample(play.previous) != value } else { play.laps != 0 && track.jumps_at_wrap() };
    Sample { value, snap: play.cut || jumped }
}

/// Visits each track that a pass lets through, with its channel's place and its sample.
#[inline]
fn sample(rig: &Rig, pass: &Pass, play: &Play, mut visit: impl FnMut(usize, &Track, Sample)) {
    let clip = &rig.repertoire.clips()[play.clip];
    for (track, &place) in clip.tracks().iter().zip(rig.repertoire.places(play.clip)) {
        if pass.mask.as_ref().is_none_or(|mask| mask[track.channel().0]) {
            visit(place as usize, track, sample_track(rig, play, track));
        }
    }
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
