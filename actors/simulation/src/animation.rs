//! The simulation's side of animation: the clocks and the control state, and applying what is sampled.

mod animator;
mod channels;
mod claims;
mod clock;
mod ik;
mod policy;
mod timeline;

use std::sync::Arc;

use fourfold_animation::SampleJob;
use fourfold_messages::NodeId;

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
use claims::Claims;

/// A clip or a timeline played forwards past a marker. It is emitted on the node of the animator or the timeline, in the
/// step that reaches it.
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
    ClipEnded(NodeId),
    TimelineEnded(NodeId),
}

/// All but the claims is empty between steps.
#[derive(Default)]
pub(crate) struct Animation {
    claims: Claims,
    /// What moves bodies or colliders, and so is sampled before the solve.
    early: SampleJob,
    /// The rest, which is sampled during it.
    late: SampleJob,
    changes: Vec<Change>,
    news: Vec<News>,
}

impl Animation {
    pub(crate) fn assume(&mut self, other: &Self) {
        self.claims.clone_from(&other.claims);
    }
}

impl World {
    /// Advances every clock, and gives `send` the job for the animators that physics does not need, if any. The others
    /// and the timelines are applied now.
    pub(crate) fn advance_animation(&mut self, send: impl FnOnce(SampleJob)) {
        self.advance_animators();
        if !self.animation.late.figures.is_empty() {
            send(std::mem::take(&mut self.animation.late));
        }
        if !self.animation.early.figures.is_empty() {
            let mut early = std::mem::take(&mut self.animation.early);
            early.run();
            self.animation.early = self.apply_samples(early);
        }
        self.advance_timelines();
    }

    pub(crate) fn join_animators(&mut self, job: Option<SampleJob>) {
        if let Some(job) = job {
            self.animation.late = self.apply_samples(job);
        }
    }

    /// Returns the job, emptied for reuse.
    fn apply_samples(&mut self, mut job: SampleJob) -> SampleJob {
        let mut first = 0;
        for rig in job.figures.iter().map(|figure| &figure.rig) {
            let samples = rig.held.iter().zip(rig.repertoire.channels()).zip(&job.samples[first..]);
            self.write_channels(samples.filter_map(|((&node, &(_, channel)), &sample)| Some((node?, channel, sample))));
            first += rig.held.len();
        }
        job.clear();
        job
    }

    /// Posts the step's events, and returns the nodes of the timelines that ended in it.
    pub(crate) fn post_animation_events(&mut self) -> Vec<NodeId> {
        let (mut news, mut ended) = (std::mem::take(&mut self.animation.news), Vec::new());
        for item in news.drain(..) {
            match item {
                News::Marker(event) => self.events.post(Some(event.node), || event),
                News::State(event) => self.events.post(Some(event.node), || event),
                News::ClipEnded(node) => self.finish_clip(node),
                News::TimelineEnded(node) => ended.extend(self.finish_timeline(node).then_some(node)),
            }
        }
        self.animation.news = news;
        ended
    }
}
