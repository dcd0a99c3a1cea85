//! One step's sampling and blending, as a value that can be sent to another thread and back.

use std::ops::Range;
use std::sync::Arc;

use fourfold_core::NodeId;
use fourfold_profiling::Zone;
use glam::{Quat, Vec4};
use serde::{Deserialize, Serialize};

use crate::half_turn::{HalfTurn, HalfTurns, MixId};
use crate::track::Segment;
use crate::{Channel, ClipSet, Root, Track, ValueKind};

/// What one animator's clips move.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Rig {
    pub repertoire: ClipSet,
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
pub struct AnimatorJob {
    /// The animator's node.
    pub node: NodeId,
    pub rig: Arc<Rig>,
    pub passes: Range<usize>,
    /// Its run of the job's outputs and samples.
    pub channels: Range<usize>,
    /// Those of the step before, which running the job replaces.
    pub half_turns: HalfTurns,
    /// Whether it had any.
    pub had_half_turns: bool,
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
    figures: Vec<AnimatorJob>,
    /// How many of them have been given for this step.
    count: usize,
    /// The length of the step.
    pub delta: f32,
    /// Its number, for the profiler.
    pub step: u64,
    pub passes: Vec<Pass>,
    pub plays: Vec<Play>,
    /// For each sample, the node that it is for, if the animator holds it, and the channel.
    pub outputs: Vec<(Option<NodeId>, Channel)>,
    pub samples: Vec<Sample>,
    cursors: Vec<Cursor>,
    shares: Vec<Share>,
    spare_half_turns: HalfTurns,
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
    pub fn figures(&self) -> &[AnimatorJob] {
        &self.figures[..self.count]
    }

    #[inline]
    pub fn add(&mut self, node: NodeId, rig: &Arc<Rig>, passes: Range<usize>, half_turns: &HalfTurns) {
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
                let (rig, half_turns, had_half_turns) = (rig.clone(), Vec::new(), false);
                self.figures.push(AnimatorJob {
                    node,
                    rig,
                    passes,
                    channels,
                    half_turns,
                    had_half_turns,
                    cursors,
                    clip: None,
                });
            }
        }
        let figure = &mut self.figures[self.count];
        figure.half_turns.clone_from(half_turns);
        figure.had_half_turns = !half_turns.is_empty();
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
        let _zone = Zone::new("animation_sample").step(self.step);
        self.samples.resize(self.outputs.len(), Sample { value: Vec4::ZERO, snap: false });
        for figure in &mut self.figures[..self.count] {
            let (pose, passes) = (&mut self.samples[figure.channels.clone()], &self.passes[figure.passes.clone()]);
            if let [pass @ Pass { weight: 1.0, additive: false, mask: None, .. }] = passes
                && let [play @ Play { weight: 1.0, .. }] = &self.plays[pass.plays.clone()]
            {
                figure.half_turns.clear();
                play_alone(figure, play, pose, &mut self.cursors[figure.cursors.clone()]);
                continue;
            }
            let rig = &figure.rig;
            figure.clip = None;
            rest(rig, pose);
            self.spare_half_turns.clear();
            self.spare_half_turns.append(&mut figure.half_turns);
            let (last, next) = (&mut self.spare_half_turns, &mut figure.half_turns);
            let mut mixer = Mixer { last, next, pass: 0, delta: self.delta };
            for (index, pass) in passes.iter().enumerate().filter(|(_, pass)| pass.weight > 0.0) {
                mixer.pass = index;
                match &self.plays[pass.plays.clone()] {
                    plays if pass.additive => plays.iter().for_each(|play| add(rig, pass, play, pose, &mut mixer)),
                    plays => blend(rig, pass, plays, pose, (&mut self.shares, &mut mixer)),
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
fn play_alone(figure: &mut AnimatorJob, play: &Play, pose: &mut [Sample], cursors: &mut [Cursor]) {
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

/// Mixes one figure's values, and keeps its rotations from jumping.
struct Mixer<'a> {
    last: &'a mut HalfTurns,
    next: &'a mut HalfTurns,
    pass: usize,
    delta: f32,
}

impl Mixer<'_> {
    /// A value that has itself jumped starts afresh.
    #[inline]
    fn mix(
        &mut self,
        kind: ValueKind,
        (channel, clip): (usize, Option<usize>),
        from: Vec4,
        to: Sample,
        share: f32,
    ) -> Vec4 {
        let [first, second] = [from, to.value].map(Quat::from_vec4);
        if kind != ValueKind::Rotation || share >= 1.0 || (self.last.is_empty() && !HalfTurn::is_near(first, second)) {
            return kind.mix(from, to.value, share);
        }
        // A clip that is in a pass twice has two.
        let id = MixId { channel, pass: self.pass, clip };
        let similarity = |index: &usize| self.last[*index].1.similarity(first, second);
        let own = (0..self.last.len()).filter(|&index| self.last[index].0 == id);
        let found = own.max_by(|a, b| similarity(a).total_cmp(&similarity(b)));
        let mut memory = found.map(|index| self.last.swap_remove(index).1).filter(|_| !to.snap);
        let mixed = HalfTurn::mix(&mut memory, first, second, share, self.delta);
        self.next.extend(memory.map(|memory| (id, memory)));
        mixed.into()
    }
}

fn blend(
    rig: &Rig,
    pass: &Pass,
    plays: &[Play],
    pose: &mut [Sample],
    (shares, mixer): (&mut Vec<Share>, &mut Mixer<'_>),
) {
    shares.clear();
    shares.resize(pose.len(), Share::default());
    for play in plays.iter().filter(|play| play.weight > 0.0) {
        sample(rig, pass, play, |place, track, Sample { value, snap }| {
            let share = &mut shares[place];
            share.total += play.weight;
            share.value = match track.channel().1.kind() {
                ValueKind::Discrete if play.weight >= share.heaviest => value,
                ValueKind::Discrete => share.value,
                kind => mixer.mix(
                    kind,
                    (place, Some(play.clip)),
                    share.value,
                    Sample { value, snap },
                    play.weight / share.total,
                ),
            };
            share.heaviest = share.heaviest.max(play.weight);
            pose[place].snap |= snap;
        });
    }
    for (place, ((below, share), (_, channel))) in
        pose.iter_mut().zip(&*shares).zip(rig.repertoire.channels()).enumerate()
    {
        if share.total > 0.0 {
            let over = Sample { value: share.value, ..*below };
            below.value = mixer.mix(channel.kind(), (place, None), below.value, over, share.total * pass.weight);
        }
    }
}

fn add(rig: &Rig, pass: &Pass, play: &Play, pose: &mut [Sample], mixer: &mut Mixer<'_>) {
    sample(rig, pass, play, |place, track, Sample { value, snap }| {
        let (below, weight, first) = (&mut pose[place], play.weight * pass.weight, track.key(0));
        below.value = match track.channel().1.kind() {
            ValueKind::Continuous => below.value + (value - first) * weight,
            ValueKind::Discrete => below.value + ((value - first) * weight).round(),
            ValueKind::Rotation => {
                let turn = Quat::from_vec4(first).conjugate() * Quat::from_vec4(value);
                let turn = Sample { value: turn.into(), snap };
                let part = mixer.mix(ValueKind::Rotation, (place, Some(play.clip)), Vec4::W, turn, weight);
                (Quat::from_vec4(below.value) * Quat::from_vec4(part)).normalize().into()
            }
        };
        below.snap |= snap;
    });
}
