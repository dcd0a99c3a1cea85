//! Layers: what each plays, how it cross-fades, and how it is laid over those before it.

use std::hash::Hash;
use std::sync::Arc;

use fourfold_animation::Pass;
use fourfold_core::{NodeId, Result, require};
use serde::{Deserialize, Serialize};
use smallvec::SmallVec;

use super::Bounds;
use super::active_clip::{ActiveClip, Tick};
use super::machine::{Machine, StateEntered, StateMachine};
use super::tree::BlendTree;
use crate::playback::PendingEvent;

/// With more cross-fades than this under way at once, the oldest is cut short.
const VOICE_LIMIT: usize = 16;

/// One of an animator's layers.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct LayerId(pub(super) usize);

impl LayerId {
    /// The layer that every animator has, under all the others.
    pub const BASE: Self = Self(0);
}

#[derive(Clone, Debug)]
pub(super) enum LayerSource {
    Loop(BlendTree),
    Machine(StateMachine),
}

/// Animation to lay over what an animator plays, such as a wave over a walk.
#[derive(Clone, Debug)]
#[must_use]
pub struct AnimationLayer {
    pub(super) source: LayerSource,
    pub(super) weight: f32,
    pub(super) additive: bool,
    pub(super) mask: Option<Vec<NodeId>>,
}

impl AnimationLayer {
    /// A layer that loops a clip or a blend.
    pub fn looping(tree: impl Into<BlendTree>) -> Self {
        Self { source: LayerSource::Loop(tree.into()), weight: 1.0, additive: false, mask: None }
    }

    /// A layer that runs a state machine. In a state of [`BlendTree::rest`], it leaves the pose alone.
    pub fn running(machine: &StateMachine) -> Self {
        Self { source: LayerSource::Machine(machine.clone()), ..Self::looping(BlendTree::rest()) }
    }

    /// Sets how much of it shows, from 0 to 1, which is the default.
    pub fn weight(self, weight: f32) -> Self {
        Self { weight, ..self }
    }

    /// Has each clip add how far it is from its own first keys, in place of replacing what is under it.
    pub fn additive(self) -> Self {
        Self { additive: true, ..self }
    }

    /// Has it move only these nodes. [`World::traverse`](crate::World::traverse) gives a whole limb.
    pub fn only(self, nodes: impl IntoIterator<Item = NodeId>) -> Self {
        Self { mask: Some(nodes.into_iter().collect()), ..self }
    }
}

#[derive(Clone, Debug, Serialize, Deserialize)]
struct Running {
    machine: Arc<Machine>,
    state: usize,
    /// Whether the present cross-fade must end before another transition.
    locked: bool,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Layer {
    /// Oldest first. Each fades in over the mix of those before it, so a fade that is interrupted makes no jump.
    pub(super) voices: SmallVec<[ActiveClip; 1]>,
    running: Option<Running>,
    /// Whether it has stopped, and its voices only keep their last pose under the other layers.
    frozen: bool,
    pub(super) weight: f32,
    pub(super) additive: bool,
    pub(super) mask: Option<Arc<[bool]>>,
}

impl Layer {
    pub(super) fn new(weight: f32) -> Self {
        Self { voices: SmallVec::new(), running: None, frozen: false, weight, additive: false, mask: None }
    }

    pub(super) fn check(&self, bounds: Bounds) -> Result<()> {
        require!((0.0..=1.0).contains(&self.weight), "a layer's weight {} is not from 0 to 1", self.weight);
        require!(
            self.mask.as_ref().is_none_or(|mask| mask.len() == bounds.targets),
            "a layer's mask does not fit the targets"
        );
        require!(self.voices.len() <= VOICE_LIMIT, "a layer plays more than {VOICE_LIMIT} things at once");
        self.running.iter().try_for_each(|running| running.machine.check(running.state, bounds))?;
        self.voices.iter().try_for_each(|voice| voice.check(bounds))
    }

    pub(super) fn rewind(&mut self) {
        let first = self.running.as_mut().map(|running| {
            (running.state, running.locked) = (0, false);
            running.machine.active_clip(0, 0.0)
        });
        self.voices = first.or(self.voices.last().map(ActiveClip::afresh)).into_iter().collect();
    }

    pub(super) fn silence(&mut self) {
        self.voices.clear();
        self.running = None;
    }

    pub(super) fn freeze(&mut self) {
        self.voices.iter_mut().for_each(ActiveClip::freeze);
        (self.running, self.frozen) = (None, true);
    }

    /// What it plays or is fading to.
    #[inline]
    pub(super) fn leader(&self) -> Option<&ActiveClip> {
        self.voices.last().filter(|_| !self.frozen)
    }

    fn push(&mut self, voice: ActiveClip) {
        self.frozen = false;
        if voice.presence() == 1.0 {
            self.voices.clear();
        } else if self.voices.len() == VOICE_LIMIT {
            self.voices.remove(0);
            self.voices[0].fade_in(f64::INFINITY);
        }
        self.voices.push(voice);
    }

    pub(super) fn play(&mut self, voice: ActiveClip) {
        self.running = None;
        self.push(voice);
    }

    pub(super) fn run(&mut self, machine: Machine, fade: f32) {
        self.push(machine.active_clip(0, fade));
        self.running = Some(Running { machine: Arc::new(machine), state: 0, locked: false });
    }

    #[inline]
    pub(super) fn state(&self) -> Option<&str> {
        self.running.as_ref().map(|running| &**running.machine.name(running.state))
    }

    #[inline]
    pub(super) fn is_fading(&self) -> bool {
        self.leader().is_some_and(|voice| voice.presence() < 1.0)
    }

    /// Every clip that it plays, or that its machine may.
    pub(super) fn clips(&self) -> impl Iterator<Item = usize> {
        let possible = self.running.iter().flat_map(|running| running.machine.clips());
        self.voices.iter().filter(|_| !self.frozen).flat_map(|voice| voice.source.clips()).chain(possible)
    }

    pub(super) fn moves(&self, target: usize) -> bool {
        self.mask.as_ref().is_none_or(|mask| mask[target])
    }

    fn take_transition(&mut self, layer: LayerId, tick: &mut Tick<'_>) {
        let is_fading = self.is_fading();
        let Some((running, voice)) = self.running.as_mut().zip(self.voices.last()) else { return };
        let Some(route) =
            running.machine.route(running.state, voice, tick.parameters).filter(|_| !(running.locked && is_fading))
        else {
            return;
        };
        route.use_triggers(tick.parameters);
        let (voice, state) =
            (running.machine.active_clip(route.to, route.fade), running.machine.name(route.to).clone());
        (running.state, running.locked) = (route.to, !route.interruptible);
        self.push(voice);
        tick.pending_events.push(PendingEvent::State(StateEntered { node: tick.node, layer, state }));
    }

    /// Takes a step, and adds its pass to the job. Returns whether it now has fewer clips to play.
    #[inline]
    pub(super) fn advance(&mut self, id: LayerId, tick: &mut Tick<'_>) -> bool {
        if self.running.is_some() {
            self.take_transition(id, tick);
        }
        let (first, mut left, mut hidden) = (tick.job.plays.len(), 1.0, 0);
        for (index, voice) in self.voices.iter_mut().enumerate().rev() {
            voice.fade_in(if self.frozen { 0.0 } else { tick.delta });
            let presence = voice.presence();
            voice.advance(left * presence, self.weight > 0.0, tick);
            left *= 1.0 - presence;
            if presence == 1.0 {
                hidden = index;
                break;
            }
        }
        if hidden > 0 {
            self.voices.drain(..hidden);
        }
        let (plays, mask) = (first..tick.job.plays.len(), self.mask.clone());
        tick.job.passes.push(Pass { plays, weight: self.weight, additive: self.additive, mask });
        hidden > 0
    }
}
