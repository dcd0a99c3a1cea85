//! The simulation's side of animation: the clocks and the control state, and applying what is sampled.

mod animator;
mod channels;
mod claims;
mod clock;
mod ik;

mod timeline;

use std::fmt;
use std::sync::Arc;

use fourfold_animation::{AnimatorJob, RootDelta, Sample, SampleJob};
use fourfold_core::{NodeId, Result, Workers};
use fourfold_graph::{Event, SceneGraph};
use glam::Quat;
use rustc_hash::FxHashMap;

use crate::component::Components;
use crate::physics::Physics;
pub use animator::{
    AnimationLayer, Animator, AnimatorMut, BlendTree, ClipFinished, ClipKey, Condition, LayerId, Parameter, RootMotion,
    State, StateEntered, StateMachine, Transition, Trigger,
};
pub(crate) use channels::{Accessor, Accessors};
use channels::{Change, FieldWrite};
pub(crate) use claims::TransientClaims;
use claims::{Claims, Holder};
pub use clock::Repeat;
pub use ik::Ik;
pub(crate) use timeline::TemporaryNode;
use timeline::TimelineChunk;
pub use timeline::{Timeline, TimelineFinished, TimelineMut, TimelinePosition, Tween};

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
enum PendingEvent {
    Marker(MarkerReached),
    State(StateEntered),
}

/// What the controls of animators and timelines need of the world that they were got from.
pub(crate) trait Host: fmt::Debug + Send + Sync {
    fn graph(&self) -> &SceneGraph;
    fn split(&mut self) -> (&mut SceneGraph, &mut Physics, &mut Animation);
    fn is_stepping(&self) -> bool;
    /// Ends an edit.
    fn end_edit(&mut self);
}

/// The playback subsystem: which clip or timeline holds which property, and the sampling of the present step. Only the claims
/// are state.
#[derive(Default)]
pub struct Animation {
    claims: Claims,
    pub(crate) properties: Accessors,
    /// Values for the fields of components. The world writes them, since any component's check and hooks may have to run.
    field_writes: Vec<FieldWrite>,
    rotations: FxHashMap<u32, Quat>,
    strides: Vec<(NodeId, RootDelta)>,
    /// What moves bodies or colliders, and so is sampled before the solve.
    early: SampleJob,
    /// The rest, which is sampled during it. With many animators it is in several parts, so that one is sampled while
    /// the next is made and the one before is applied.
    late: [SampleJob; SampleJob::PARTS],
    /// Which of those are away.
    sent: Vec<usize>,
    changes: Vec<Change>,
    timeline_chunks: Vec<TimelineChunk>,
    pending_events: Vec<PendingEvent>,
    /// The nodes whose clip or timeline has run out.
    pub(crate) ended: Vec<NodeId>,
    /// Whether any claim has ended since the step's sampling began.
    revised: bool,
    /// Whether it is known that every animator holds what it needs.
    settled: bool,
    /// If not, no timeline plays in real time.
    may_have_real_time: bool,
}

impl Animation {
    pub(crate) fn restore_from(&mut self, other: &Self) {
        self.claims.clone_from(&other.claims);
        self.unsettle();
    }

    /// Has the next step check that every animator holds what it needs.
    pub(crate) fn unsettle(&mut self) {
        (self.settled, self.may_have_real_time) = (false, true);
    }

    /// Advances every clock, and gives `send` the jobs for the animators that physics does not need. The others
    /// and the timelines are applied now.
    pub(crate) fn advance(
        &mut self,
        graph: &mut SceneGraph,
        physics: &Physics,
        workers: &Workers,
        reduced: bool,
        send: impl FnMut(SampleJob),
    ) {
        self.advance_animators(graph, physics, reduced, send);
        self.early.forget_the_rest();
        if !self.early.figures().is_empty() {
            let mut early = std::mem::take(&mut self.early);
            early.run();
            keep_half_turns(graph, &early);
            self.early = self.apply_samples(graph, early);
        }
        self.advance_timelines(graph, workers, reduced);
    }

    pub(crate) fn join_animators(
        &mut self,
        graph: &mut SceneGraph,
        mut receive: impl FnMut() -> Result<SampleJob>,
    ) -> Result<()> {
        for index in 0..self.sent.len() {
            let part = self.sent[index];
            let job = receive()?;
            keep_half_turns(graph, &job);
            self.late[part] = self.apply_samples(graph, job);
        }
        self.sent.clear();
        Ok(())
    }

    /// Returns the job, emptied for reuse.
    fn apply_samples(&mut self, graph: &mut SceneGraph, mut job: SampleJob) -> SampleJob {
        for AnimatorJob { node, channels, .. } in job.figures() {
            let samples = job.outputs[channels.clone()].iter().zip(&job.samples[channels.clone()]);
            let changes = samples.filter_map(|(&(target, channel), &sample)| Some((target?, channel, sample)));
            if self.revised {
                let is_held =
                    |&(target, channel, _): &Change| self.holder(target, channel) == Some(Holder::Animator(*node));
                self.write_channels(graph, changes.filter(is_held).collect::<Vec<_>>().into_iter(), false);
            } else {
                self.write_channels(graph, changes, false);
            }
        }
        job.clear();
        job
    }

    /// Puts each animator back at its start, and all that is animated as it was before.
    pub(crate) fn rewind(&mut self, graph: &mut SceneGraph) {
        let mut values: Vec<_> = graph.stores.each::<Timeline>().flat_map(|(_, timeline)| timeline.bases()).collect();
        for (_, animator) in graph.stores.get_mut::<Animator>().into_iter().flat_map(|store| store.iter_mut()) {
            values.extend(animator.rewind());
        }
        values.retain(|&(node, channel, value)| self.read_channel(graph, node, channel).is_ok_and(|now| now != value));
        let changes = values.into_iter().map(|(node, channel, value)| (node, channel, Sample { value, snap: true }));
        self.write_channels(graph, changes, true);
    }

    /// Gives the copies of some nodes the values that the animators and timelines among those found.
    pub(crate) fn rewind_copies(&mut self, graph: &mut SceneGraph, pairs: &[(NodeId, NodeId)]) {
        let mut values = Vec::new();
        for &(original, copy) in pairs {
            values.extend(graph.get::<Timeline>(original).into_iter().flat_map(Timeline::bases));
            if let Ok(animator) = graph.get::<Animator>(original).cloned() {
                values.extend(animator.rest_values());
                graph.stores.edit(copy, |own: &mut Animator| own.copy_rest_values(&animator));
            }
        }
        let copies: FxHashMap<_, _> = pairs.iter().copied().collect();
        let change = |(node, channel, value)| Some((*copies.get(&node)?, channel, Sample { value, snap: true }));
        self.write_channels(graph, values.into_iter().filter_map(change), true);
    }

    pub(crate) fn post_events(&mut self, graph: &mut SceneGraph) {
        for event in self.pending_events.drain(..) {
            match event {
                PendingEvent::Marker(event) => graph.events.post(Some(event.node), || event),
                PendingEvent::State(event) => graph.events.post(Some(event.node), || event),
            }
        }
    }
}

fn keep_half_turns(graph: &mut SceneGraph, job: &SampleJob) {
    for figure in job.figures().iter().filter(|figure| figure.had_half_turns || !figure.half_turns.is_empty()) {
        graph.stores.edit(figure.node, |animator: &mut Animator| animator.half_turns.clone_from(&figure.half_turns));
    }
}
