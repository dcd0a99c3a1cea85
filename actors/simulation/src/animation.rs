//! The simulation's side of animation: the clocks and the control state, and applying what is sampled.

mod animator;
mod channels;
mod claims;
mod clock;
mod ik;
mod policy;
mod timeline;

use std::sync::Arc;

use fourfold_animation::{Figure, Sample, SampleJob};
use fourfold_messages::{NodeId, Result};

pub use animator::{
    AnimationLayer, Animator, AnimatorMut, BlendTree, ClipFinished, ClipKey, Condition, LayerId, Parameter, RootMotion,
    State, StateEntered, StateMachine, Transition, Trigger,
};
pub(crate) use channels::Accessor;
pub use clock::Repeat;
pub use ik::Ik;
pub use policy::ReducedMotion;
pub use timeline::{Moment, Timeline, TimelineFinished, TimelineMut, Tween};

use crate::{Event, World};
use channels::Change;
pub(crate) use claims::TransientClaims;
use claims::{Claims, Holder};
pub(crate) use timeline::Lent;

/// A clip or a timeline played forwards past a marker. It is emitted on the node of the animator or the timeline, in
/// the step that reaches it.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct MarkerReached {
    /// The node of the animator or the timeline.
    pub node: NodeId,
    /// The marker's name.
    pub name: Arc<str>,
}

impl Event for MarkerReached {}

/// What is to be told at the step's end.
enum News {
    Marker(MarkerReached),
    State(StateEntered),
}

/// Only the claims are state.
#[derive(Default)]
pub(crate) struct Animation {
    claims: Claims,
    /// What moves bodies or colliders, and so is sampled before the solve.
    early: SampleJob,
    /// The rest, which is sampled during it. With many animators it is in several parts, so that one is sampled while
    /// the next is made and the one before is applied.
    late: [SampleJob; SampleJob::PARTS],
    /// Which of those are away.
    sent: Vec<usize>,
    changes: Vec<Change>,
    news: Vec<News>,
    /// The nodes whose clip or timeline has run out.
    ended: Vec<NodeId>,
    /// Whether any claim has ended since the step's sampling began.
    revised: bool,
    /// Whether it is known that every animator holds what it needs.
    settled: bool,
}

impl Animation {
    pub(crate) fn assume(&mut self, other: &Self) {
        self.claims.clone_from(&other.claims);
        self.unsettle();
    }

    /// Has the next step check that every animator holds what it needs.
    pub(crate) fn unsettle(&mut self) {
        self.settled = false;
    }
}

impl World {
    /// Advances every clock, and gives `send` the jobs for the animators that physics does not need. The others
    /// and the timelines are applied now.
    pub(crate) fn advance_animation(&mut self, send: impl FnMut(SampleJob)) {
        self.advance_animators(send);
        self.animation.early.forget_the_rest();
        if !self.animation.early.figures().is_empty() {
            let mut early = std::mem::take(&mut self.animation.early);
            early.run();
            self.keep_half_turns(&early);
            self.animation.early = self.apply_samples(early);
        }
        self.advance_timelines();
    }

    pub(crate) fn join_animators(&mut self, mut receive: impl FnMut() -> Result<SampleJob>) -> Result<()> {
        for index in 0..self.animation.sent.len() {
            let part = self.animation.sent[index];
            let job = receive()?;
            self.keep_half_turns(&job);
            self.animation.late[part] = self.apply_samples(job);
        }
        self.animation.sent.clear();
        Ok(())
    }

    fn keep_half_turns(&mut self, job: &SampleJob) {
        for figure in job.figures().iter().filter(|figure| figure.had_half_turns || !figure.half_turns.is_empty()) {
            self.stores.edit(figure.node, |animator: &mut Animator| animator.half_turns.clone_from(&figure.half_turns));
        }
    }

    /// Returns the job, emptied for reuse.
    fn apply_samples(&mut self, mut job: SampleJob) -> SampleJob {
        for Figure { node, channels, .. } in job.figures() {
            let samples = job.outputs[channels.clone()].iter().zip(&job.samples[channels.clone()]);
            let changes = samples.filter_map(|(&(target, channel), &sample)| Some((target?, channel, sample)));
            if self.animation.revised {
                let is_held =
                    |&(target, channel, _): &Change| self.holder(target, channel) == Some(Holder::Animator(*node));
                self.write_channels(changes.filter(is_held).collect::<Vec<_>>().into_iter(), false);
            } else {
                self.write_channels(changes, false);
            }
        }
        job.clear();
        job
    }

    /// A copy in which each animator is at its start, and all that is animated is as it was before, if that differs.
    pub(crate) fn rewound(&self) -> Option<Self> {
        self.stores.each::<Animator>().map(drop).chain(self.stores.each::<Timeline>().map(drop)).next()?;
        let mut copy = self.copy();
        let mut values: Vec<_> = self.stores.each::<Timeline>().flat_map(|(_, timeline)| timeline.bases()).collect();
        for (_, animator) in copy.stores.get_mut::<Animator>().into_iter().flat_map(|store| store.iter_mut()) {
            values.extend(animator.rewind());
        }
        values.retain(|&(node, channel, value)| self.read_channel(node, channel).is_ok_and(|now| now != value));
        let changes = values.into_iter().map(|(node, channel, value)| (node, channel, Sample { value, snap: true }));
        copy.write_channels(changes, true);
        Some(copy)
    }

    pub(crate) fn post_animation_events(&mut self) {
        for news in self.animation.news.drain(..) {
            match news {
                News::Marker(event) => self.events.post(Some(event.node), || event),
                News::State(event) => self.events.post(Some(event.node), || event),
            }
        }
    }

    /// Ends the clips and timelines that ran out. The handlers of their last markers have had the chance to send them
    /// on.
    pub(crate) fn finish_animations(&mut self) -> Result<()> {
        let ended = std::mem::take(&mut self.animation.ended);
        for &node in &ended {
            self.finish_clip(node);
            self.finish_timeline(node);
        }
        self.deliver_events()?;
        ended.into_iter().for_each(|node| self.sweep_timeline(node));
        self.deliver_events()
    }
}
