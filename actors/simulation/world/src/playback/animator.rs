//! The animator component, and what it holds of the scene.

mod active_clip;
mod controls;
mod layer;
mod machine;
mod parameter;
mod root_motion;
mod tree;

use std::sync::Arc;

use fourfold_animation::{Channel, Clip, ClipSet, HalfTurns, Rig, SampleJob};
use fourfold_core::{NodeId, Result, WarningCode, require};
use fourfold_graph::{Event, SceneGraph};
use glam::Vec4;
use serde::{Deserialize, Serialize};
use smallvec::{SmallVec, smallvec};

use super::claims::{Holder, describe_holder};
use super::{Animation, PendingEvent};
use crate::component::{Components, Descriptor, SAMPLE_NODE, Site, defaults};
use crate::physics::Physics;
use active_clip::{ActiveClip, Source, Tick};
pub use controls::{AnimatorMut, ClipKey};
pub(crate) use layer::Layer;
pub use layer::{AnimationLayer, LayerId};
pub use machine::{State, StateEntered, StateMachine, Transition};
use parameter::Parameters;
pub use parameter::{Condition, Parameter, Trigger};
pub use root_motion::RootMotion;
use root_motion::take_stride;
pub use tree::BlendTree;

/// A job with fewer animators than this is not worth a wake-up of its own.
const LEAST_IN_A_PART: usize = 128;

/// A component that plays and blends clips on a list of nodes. [`World::animator_mut`](crate::World::animator_mut) has its controls.
///
/// It holds each property that it animates. One that another animator holds is refused, with one warning, until that
/// lets go.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Animator {
    rig: Arc<Rig>,
    /// The first is the base.
    layers: SmallVec<[Layer; 1]>,
    parameters: Parameters,
    speed: f32,
    looping: bool,
    decorative: bool,
    /// Whether what it holds may not be what it needs.
    unsettled: bool,
    /// Whether its rig has a root, so that a step need not fetch the rig to know.
    strides: bool,
    #[serde(default)]
    pub(super) half_turns: HalfTurns,
}

/// How many of each an animator has.
#[derive(Clone, Copy)]
struct Bounds {
    clips: usize,
    parameters: usize,
    targets: usize,
}

/// A clip that does not loop reached its end. It is emitted on the animator's node, and the pose stays.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct ClipFinished {
    /// The animator's node.
    pub node: NodeId,
    /// The clip's index.
    pub clip: usize,
}

impl Event for ClipFinished {}

impl Animator {
    /// An animator that plays its first clip in a loop. A track's target is an index into `targets`.
    pub fn new(targets: impl Into<Arc<[NodeId]>>, clips: impl IntoIterator<Item = Clip>) -> Self {
        Self::of(targets.into(), Vec::from_iter(clips).into())
    }

    pub(crate) fn of(targets: Arc<[NodeId]>, repertoire: ClipSet) -> Self {
        let (count, mut base) = (repertoire.channels().len(), Layer::new(1.0));
        base.voices.extend(repertoire.clips().first().map(|_| ActiveClip::new(Source::Clip(0), true, 1.0, 0.0)));
        let rig =
            Arc::new(Rig { repertoire, targets, rest: vec![Vec4::W; count], held: vec![None; count], root: None });
        let (layers, parameters) = (smallvec![base], Parameters::default());
        Self {
            rig,
            layers,
            parameters,
            speed: 1.0,
            looping: true,
            decorative: false,
            unsettled: false,
            strides: false,
            half_turns: Vec::new(),
        }
    }

    /// The sample that the defaults of scene files come from.
    fn sample() -> Self {
        Self::new([SAMPLE_NODE], [Clip::new("", [])])
    }

    /// Plays nothing until it is told to.
    #[must_use]
    pub fn stopped(mut self) -> Self {
        self.layers[0].silence();
        self
    }

    /// Its clips.
    pub fn clips(&self) -> &[Clip] {
        self.rig.repertoire.clips()
    }

    /// The nodes that its clips' tracks name by their places.
    pub fn targets(&self) -> &[NodeId] {
        &self.rig.targets
    }

    /// The index of the clip that it plays or is fading to, unless that is a blend.
    pub fn playing(&self) -> Option<usize> {
        self.layers[0].leader()?.source.only_clip()
    }

    /// The seconds into that clip, or that blend.
    pub fn time(&self) -> f32 {
        self.layers[0].leader().map_or(0.0, ActiveClip::time)
    }

    /// The state that a layer's machine is in or is fading to.
    pub fn state(&self, layer: LayerId) -> Option<&str> {
        self.layers.get(layer.0)?.state()
    }

    /// Whether a layer is in the middle of a cross-fade.
    pub fn is_fading(&self, layer: LayerId) -> bool {
        self.layers.get(layer.0).is_some_and(Layer::is_fading)
    }

    /// Whether it plays nothing, or has no speed and nothing else that runs by the clock.
    pub(crate) fn is_still(&self) -> bool {
        self.layers.iter().all(|layer| {
            layer.leader().is_none() || (self.speed == 0.0 && !layer.is_fading() && layer.state().is_none())
        })
    }

    /// How many seconds of its clips pass in each simulated one.
    pub fn speed(&self) -> f32 {
        self.speed
    }

    /// Whether a clip that it is told to play starts again at its end.
    pub fn is_looping(&self) -> bool {
        self.looping
    }

    pub(super) fn channels(&self) -> impl Iterator<Item = Channel> {
        self.rig.repertoire.channels().iter().map(|&(_, channel)| channel)
    }

    pub(super) fn held(&self) -> impl Iterator<Item = (NodeId, Channel)> {
        self.rig.held.iter().zip(self.channels()).filter_map(|(&node, channel)| Some((node?, channel)))
    }

    pub(super) fn lose(&mut self, node: NodeId, channel: Channel) {
        let Rig { held, repertoire, .. } = Arc::make_mut(&mut self.rig);
        for (held, _) in held.iter_mut().zip(repertoire.channels()).filter(|(_, (_, own))| *own == channel) {
            held.take_if(|held| *held == node);
        }
        self.unsettled = true;
    }

    /// One from a scene file has no lists of what it holds.
    fn hold_nothing(&mut self) {
        let Rig { repertoire, rest, held, root, .. } = Arc::make_mut(&mut self.rig);
        rest.resize(repertoire.channels().len(), Vec4::W);
        (*held, self.strides) = (vec![None; rest.len()], root.is_some());
    }

    /// The controls keep these right, and a file may not have.
    fn check_indices(&self) -> Result<()> {
        let Rig { targets, root, .. } = &*self.rig;
        require!(!self.layers.is_empty(), "an animator needs a layer");
        require!(
            root.is_none_or(|root| root.target < targets.len() && root.up.is_normalized()),
            "its root is not sound"
        );
        self.parameters.check()?;
        let bounds = Bounds { clips: self.clips().len(), parameters: self.parameters.count(), targets: targets.len() };
        self.layers.iter().try_for_each(|layer| layer.check(bounds))
    }

    /// Goes back to its start, and gives the values that it found.
    pub(super) fn rewind(&mut self) -> impl Iterator<Item = (NodeId, Channel, Vec4)> {
        self.layers.iter_mut().for_each(Layer::rewind);
        self.half_turns.clear();
        self.rest_values()
    }

    /// The value that it found in each property that it holds.
    pub(super) fn rest_values(&self) -> impl Iterator<Item = (NodeId, Channel, Vec4)> {
        let held = self.rig.held.iter().zip(self.channels()).zip(&self.rig.rest);
        held.filter_map(|((&node, channel), &rest)| Some((node?, channel, rest)))
    }

    /// Takes the values that the animator which it is a copy of found.
    pub(super) fn copy_rest_values(&mut self, original: &Self) {
        let rest = Arc::make_mut(&mut self.rig).rest.iter_mut();
        for (own, (held, &found)) in rest.zip(original.rig.held.iter().zip(&original.rig.rest)) {
            *own = held.map_or(*own, |_| found);
        }
    }

    /// For each channel, whether any layer may animate it.
    fn needs(&self) -> Vec<bool> {
        let repertoire = &self.rig.repertoire;
        let mut needs = vec![false; repertoire.channels().len()];
        for layer in &self.layers {
            for &place in layer.clips().flat_map(|clip| repertoire.places(clip)) {
                needs[place as usize] |= layer.moves(repertoire.channels()[place as usize].0);
            }
        }
        needs
    }

    /// The base layer's clip, if that has run out.
    pub(crate) fn ended(&self) -> Option<usize> {
        let base = Some(&self.layers[0]).filter(|base| base.state().is_none() && !base.is_fading())?;
        base.leader().filter(|voice| voice.is_over(self.speed))?.source.only_clip()
    }

    /// Advances every layer, and adds its figure to a job, unless it has nothing to play.
    #[inline]
    fn advance(
        &mut self,
        node: NodeId,
        delta: f64,
        reduced: bool,
        job: &mut SampleJob,
        pending_events: &mut Vec<PendingEvent>,
    ) {
        let speed = if reduced && self.decorative { 0.0 } else { self.speed };
        let first = job.passes.len();
        let mut tick =
            Tick { node, delta, speed, rig: &self.rig, parameters: &mut self.parameters, job, pending_events };
        for (index, layer) in self.layers.iter_mut().enumerate() {
            self.unsettled |= layer.advance(LayerId(index), &mut tick);
        }
        self.parameters.spend_triggers();
        job.delta = delta as f32;
        job.add(node, &self.rig, first..job.passes.len(), &self.half_turns);
    }
}

impl Descriptor for Animator {
    type Subsystem = Animation;

    const TYPE_NAME: &'static str = "Animator";
    const RANK: i32 = 7;

    defaults! {
        ActiveClip = Self::sample(), at "/layers/0/voices/0" needs source => runs clock cut age fade faded is_plain;
        Layer = Self::sample(), at "/layers/0";
        Rig = Self::sample(), at "/rig" needs repertoire targets => runs rest held;
        Animator = Self::sample(), needs rig => runs unsettled strides half_turns;
    }

    fn acts_on_state(&self) -> bool {
        self.rig.targets.iter().any(|node| !node.is_transient())
    }

    fn validate(&self, graph: &SceneGraph, animation: &Animation, site: Site) -> Result<()> {
        require!(self.speed.is_finite(), "the animator's speed {} is not finite", self.speed);
        let (targets, present) = (&self.rig.targets, site.node.and_then(|node| graph.get::<Self>(node).ok()));
        if present.is_some_and(|present| Arc::ptr_eq(&present.rig, &self.rig)) {
            return Ok(());
        }
        self.check_indices()?;
        for (index, clip) in self.clips().iter().enumerate() {
            for &place in self.rig.repertoire.places(index) {
                let ((target, channel), name, given) =
                    (self.rig.repertoire.channels()[place as usize], clip.name(), targets.len());
                require!(target < given, "the clip {name:?} moves target {target}, and the animator has {given}");
                let checked = animation.check_channel(graph, targets[target], channel, site.node);
                checked.map_err(|error| error.context(format_args!("the clip {name:?}")))?;
            }
        }
        Ok(())
    }

    fn check_stored(&self) -> Result<()> {
        let (Rig { repertoire, targets, rest, held, .. }, count) = (&*self.rig, self.channels().count());
        let fits =
            [rest.len(), held.len()] == [count; 2] && repertoire.channels().iter().all(|it| it.0 < targets.len());
        require!(fits, "its clips do not fit its targets");
        self.check_indices()
    }

    fn changed(graph: &mut SceneGraph, animation: &mut Animation, node: NodeId, old: Option<&Self>) {
        let new = graph.stores.component_mut::<Self>(node.slot());
        if !old.zip(new.as_deref()).is_some_and(|(old, new)| Arc::ptr_eq(&old.rig, &new.rig)) {
            new.into_iter().for_each(Self::hold_nothing);
            old.into_iter()
                .flat_map(Self::held)
                .for_each(|(target, channel)| animation.free_channel(graph, target, channel));
            old.iter().for_each(|old| animation.end_root_motion(graph, node, &old.rig));
        }
        animation.bind_animator(graph, node, true);
    }
}

impl Animation {
    /// Claims what an animator needs and can have, and gives up the rest.
    fn bind_animator(&mut self, graph: &mut SceneGraph, node: NodeId, aloud: bool) {
        let Some(animator) = graph.stores.component::<Animator>(node.slot()) else { return };
        let (needs, mut rig, mut refused) = (animator.needs(), animator.rig.clone(), None);
        for (place, needed) in needs.into_iter().enumerate() {
            let (target, channel) = rig.repertoire.channels()[place];
            let target = rig.targets[target];
            match (rig.held[place], needed && graph.contains(target)) {
                (Some(_), false) => {
                    Arc::make_mut(&mut rig).held[place] = None;
                    self.free_channel(graph, target, channel);
                }
                (None, true) => match self
                    .rival(target, channel, Holder::Animator(node))
                    .map(|(_, holder)| holder)
                    .or(self.holder(target, channel))
                {
                    Some(holder) => refused = Some((target, channel, holder)),
                    None => {
                        let Rig { held, rest, .. } = Arc::make_mut(&mut rig);
                        (held[place], rest[place]) =
                            (Some(target), self.read_channel(graph, target, channel).unwrap_or(Vec4::W));
                        self.take_channel(graph, target, channel, Holder::Animator(node));
                    }
                },
                _ => {}
            }
        }
        self.settled &= refused.is_none();
        let mut was_refused = false;
        graph.stores.edit(node, |animator: &mut Animator| {
            (animator.rig, was_refused) = (rig, std::mem::replace(&mut animator.unsettled, refused.is_some()));
        });
        if let Some((target, channel, holder)) = refused.filter(|_| aloud && !was_refused) {
            let (holder, channel) = (describe_holder(graph, holder), self.describe_channel(channel));
            let message = format!("{holder} holds its {channel}, so the animator of {node} is refused");
            graph.warn(WarningCode::AuthorityConflict, Some(target), message);
        }
    }

    pub(super) fn advance_animators(
        &mut self,
        graph: &mut SceneGraph,
        physics: &Physics,
        reduced: bool,
        mut send: impl FnMut(SampleJob),
    ) {
        let (delta, has_physics) = (graph.time.fixed_step(), !physics.is_empty());
        if !std::mem::replace(&mut self.settled, true) {
            let unsettled =
                graph.stores.each::<Animator>().filter(|(_, animator)| animator.unsettled).map(|(node, _)| node);
            unsettled.collect::<Vec<_>>().into_iter().for_each(|node| self.bind_animator(graph, node, false));
        }

        self.revised = false;

        let Some(store) = graph.stores.get_mut::<Animator>() else { return };
        let (nodes, mut strides) = (&graph.nodes, std::mem::take(&mut self.strides));
        let mut animators = store.iter_mut();
        let size = animators.len().div_ceil(SampleJob::PARTS).next_multiple_of(LEAST_IN_A_PART);
        for (part, late) in self.late.iter_mut().enumerate() {
            for (node, animator) in animators.by_ref().take(size) {
                if !nodes.is_active(node.slot()) || animator.layers.iter().all(|layer| layer.leader().is_none()) {
                    continue;
                }
                let physical = |&target: &NodeId| nodes.live(target).is_some_and(|node| node.physical > 0);
                let feeds_physics = has_physics && animator.rig.held.iter().flatten().any(physical);
                let job = if feeds_physics { &mut self.early } else { &mut *late };
                animator.advance(node, delta, reduced, job, &mut self.pending_events);
                self.settled &= !animator.unsettled;
                self.ended.extend(animator.ended().map(|_| node));
                if animator.strides && animator.layers[0].leader().is_some() {
                    strides.extend(root_motion::stride(nodes, node, job).map(|stride| (node, stride)));
                }
            }
            late.forget_the_rest();
            if !late.figures().is_empty() {
                self.sent.push(part);
                send(std::mem::take(late));
            }
        }
        drop(animators);
        strides.drain(..).for_each(|(node, stride)| take_stride(graph, physics, node, stride));
        self.strides = strides;
    }

    /// Poses an animator's nodes as it stands. A copy is sampled, so that the next step is as it would have been.
    fn show_animator(&mut self, graph: &mut SceneGraph, node: NodeId) {
        let animator = graph.get::<Animator>(node).ok().filter(|it| it.layers[0].leader().is_some());
        if let Some(mut animator) = animator.filter(|_| graph.nodes.is_active(node.slot())).cloned() {
            let mut job = SampleJob::default();
            animator.advance(node, 0.0, false, &mut job, &mut Vec::new());
            job.run();
            self.apply_samples(graph, job);
        }
    }
}
