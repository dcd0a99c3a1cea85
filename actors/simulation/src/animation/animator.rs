//! The animator component, and what it holds of the scene.

mod controls;
mod layer;
mod machine;
mod parameter;
mod root_motion;
mod tree;
mod voice;

use std::sync::Arc;

use fourfold_animation::{Channel, Clip, HalfTurns, Repertoire, Rig, SampleJob};
use fourfold_messages::{NodeId, Result, WarningCode, require};
use glam::Vec4;
use serde::{Deserialize, Serialize};
use smallvec::{SmallVec, smallvec};

pub use controls::{AnimatorMut, ClipKey};
pub use layer::{AnimationLayer, LayerId};
pub use machine::{State, StateEntered, StateMachine, Transition};
pub use parameter::{Condition, Parameter, Trigger};
pub use root_motion::RootMotion;
pub use tree::BlendTree;

use super::News;
use super::claims::Holder;
use crate::scene::{Behaviour, Site};
use crate::{AnyComponent, Event, World};
use layer::Layer;
use parameter::Parameters;
use voice::{Source, Tick, Voice};

/// A job with fewer animators than this is not worth a wake-up of its own.
const LEAST_IN_A_PART: usize = 128;

/// A component that plays and blends clips on a list of nodes. [`World::animator_mut`] has its controls.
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

    pub(crate) fn of(targets: Arc<[NodeId]>, repertoire: Repertoire) -> Self {
        let (count, mut base) = (repertoire.channels().len(), Layer::new(1.0));
        base.voices.extend(repertoire.clips().first().map(|_| Voice::new(Source::Clip(0), true, 1.0, 0.0)));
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

    /// The index of the clip that it plays or is fading to, unless that is a blend.
    pub fn playing(&self) -> Option<usize> {
        self.layers[0].leader()?.source.only_clip()
    }

    /// The seconds into that clip, or that blend.
    pub fn time(&self) -> f32 {
        self.layers[0].leader().map_or(0.0, Voice::time)
    }

    /// The state that a layer's machine is in or is fading to.
    pub fn state(&self, layer: LayerId) -> Option<&str> {
        self.layers.get(layer.0)?.state()
    }

    /// Whether a layer is in the middle of a cross-fade.
    pub fn is_fading(&self, layer: LayerId) -> bool {
        self.layers.get(layer.0).is_some_and(Layer::is_fading)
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
        let held = self.rig.held.iter().zip(self.channels()).zip(&self.rig.rest);
        held.filter_map(|((&node, channel), &rest)| Some((node?, channel, rest)))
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
    fn ended(&self) -> Option<usize> {
        let base = Some(&self.layers[0]).filter(|base| base.state().is_none() && !base.is_fading())?;
        base.leader().filter(|voice| voice.is_over(self.speed))?.source.only_clip()
    }

    /// Advances every layer, and adds its figure to a job, unless it has nothing to play.
    #[inline]
    fn advance(&mut self, node: NodeId, delta: f64, reduced: bool, job: &mut SampleJob, news: &mut Vec<News>) {
        let speed = if reduced && self.decorative { 0.0 } else { self.speed };
        let first = job.passes.len();
        let mut tick = Tick { node, delta, speed, rig: &self.rig, parameters: &mut self.parameters, job, news };
        for (index, layer) in self.layers.iter_mut().enumerate() {
            self.unsettled |= layer.advance(LayerId(index), &mut tick);
        }
        self.parameters.spend_triggers();
        job.delta = delta as f32;
        job.add(node, &self.rig, first..job.passes.len(), &self.half_turns);
    }
}

impl AnyComponent for Animator {}

impl Behaviour for Animator {
    const TYPE_NAME: &'static str = "Animator";

    fn acts_on_state(&self) -> bool {
        self.rig.targets.iter().any(|node| !node.is_transient())
    }

    fn validate(&self, world: &World, site: Site) -> Result<()> {
        require!(self.speed.is_finite(), "the animator's speed {} is not finite", self.speed);
        let (targets, present) = (&self.rig.targets, site.node.and_then(|node| world.get::<Self>(node).ok()));
        if present.is_some_and(|present| Arc::ptr_eq(&present.rig, &self.rig)) {
            return Ok(());
        }
        self.check_indices()?;
        for (index, clip) in self.clips().iter().enumerate() {
            for &place in self.rig.repertoire.places(index) {
                let ((target, channel), name, given) =
                    (self.rig.repertoire.channels()[place as usize], clip.name(), targets.len());
                require!(target < given, "the clip {name:?} moves target {target}, and the animator has {given}");
                let checked = world.check_channel(targets[target], channel, site.node);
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

    fn changed(world: &mut World, node: NodeId, old: Option<&Self>) {
        let new = world.stores.component_mut::<Self>(node.slot());
        if !old.zip(new.as_deref()).is_some_and(|(old, new)| Arc::ptr_eq(&old.rig, &new.rig)) {
            new.into_iter().for_each(Self::hold_nothing);
            old.into_iter().flat_map(Self::held).for_each(|(target, channel)| world.free_channel(target, channel));
            old.iter().for_each(|old| world.end_root_motion(node, &old.rig));
        }
        world.bind_animator(node, true);
    }
}

impl World {
    /// Claims what an animator needs and can have, and gives up the rest.
    fn bind_animator(&mut self, node: NodeId, aloud: bool) {
        let Some(animator) = self.stores.component::<Animator>(node.slot()) else { return };
        let (needs, mut rig, mut refused) = (animator.needs(), animator.rig.clone(), None);
        for (place, needed) in needs.into_iter().enumerate() {
            let (target, channel) = rig.repertoire.channels()[place];
            let target = rig.targets[target];
            match (rig.held[place], needed && self.contains(target)) {
                (Some(_), false) => {
                    Arc::make_mut(&mut rig).held[place] = None;
                    self.free_channel(target, channel);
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
                            (Some(target), self.read_channel(target, channel).unwrap_or(Vec4::W));
                        self.take_channel(target, channel, Holder::Animator(node));
                    }
                },
                _ => {}
            }
        }
        self.animation.settled &= refused.is_none();
        let mut was_refused = false;
        self.stores.edit(node, |animator: &mut Animator| {
            (animator.rig, was_refused) = (rig, std::mem::replace(&mut animator.unsettled, refused.is_some()));
        });
        if let Some((target, channel, holder)) = refused.filter(|_| aloud && !was_refused) {
            let (holder, channel) = (self.describe_holder(holder), self.describe_channel(channel));
            let message = format!("{holder} holds its {channel}, so the animator of {node} is refused");
            self.warn(WarningCode::AuthorityConflict, Some(target), message);
        }
    }

    pub(super) fn advance_animators(&mut self, mut send: impl FnMut(SampleJob)) {
        let (delta, reduced, has_physics) = (self.time.delta, self.is_motion_reduced(), !self.physics.is_empty());
        if !std::mem::replace(&mut self.animation.settled, true) {
            let unsettled =
                self.stores.each::<Animator>().filter(|(_, animator)| animator.unsettled).map(|(node, _)| node);
            unsettled.collect::<Vec<_>>().into_iter().for_each(|node| self.bind_animator(node, false));
        }

        self.animation.revised = false;

        let Some(store) = self.stores.get_mut::<Animator>() else { return };
        let (animation, nodes, mut strides) =
            (&mut self.animation, &self.nodes, std::mem::take(&mut self.scratch.strides));
        let mut animators = store.iter_mut();
        let size = animators.len().div_ceil(SampleJob::PARTS).next_multiple_of(LEAST_IN_A_PART);
        for (part, late) in animation.late.iter_mut().enumerate() {
            for (node, animator) in animators.by_ref().take(size) {
                if !nodes.is_active(node.slot()) || animator.layers.iter().all(|layer| layer.leader().is_none()) {
                    continue;
                }
                let physical = |&target: &NodeId| nodes.live(target).is_some_and(|node| node.physical > 0);
                let feeds_physics = has_physics && animator.rig.held.iter().flatten().any(physical);
                let job = if feeds_physics { &mut animation.early } else { &mut *late };
                animator.advance(node, delta, reduced, job, &mut animation.news);
                animation.settled &= !animator.unsettled;
                animation.ended.extend(animator.ended().map(|_| node));
                if animator.strides && animator.layers[0].leader().is_some() {
                    strides.extend(root_motion::stride(nodes, node, job).map(|stride| (node, stride)));
                }
            }
            late.forget_the_rest();
            if !late.figures().is_empty() {
                animation.sent.push(part);
                send(std::mem::take(late));
            }
        }
        drop(animators);
        strides.drain(..).for_each(|(node, stride)| self.take_stride(node, stride));
        self.scratch.strides = strides;
    }

    /// Poses an animator's nodes as it stands. A copy is sampled, so that the next step is as it would have been.
    fn show_animator(&mut self, node: NodeId) {
        let animator = self.get::<Animator>(node).ok().filter(|it| it.layers[0].leader().is_some());
        if let Some(mut animator) = animator.filter(|_| self.nodes.is_active(node.slot())).cloned() {
            let mut job = SampleJob::default();
            animator.advance(node, 0.0, false, &mut job, &mut Vec::new());
            job.run();
            self.apply_samples(job);
            self.sync_physics();
        }
    }

    /// Stops an animator whose clip ran out in this step, and says so.
    pub(super) fn finish_clip(&mut self, node: NodeId) {
        if let Some(clip) = self.get::<Animator>(node).ok().and_then(Animator::ended)
            && self.animator_mut(node).and_then(|mut animator| animator.stop().map(drop)).is_ok()
        {
            self.events.post(Some(node), || ClipFinished { node, clip });
        }
    }
}
