//! The animator component, and its controls.

use std::sync::Arc;

use fourfold_animation::{Clip, Play, Property};
use fourfold_messages::{Error, ErrorCode, NodeId, Result, require};
use serde::{Deserialize, Serialize};

use crate::scene::{Behaviour, Site};
use crate::{AnyComponent, Event, World};

/// A component that plays one of its clips on a list of nodes.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Animator {
    targets: Arc<[NodeId]>,
    clips: Arc<[Clip]>,
    playing: Option<usize>,
    speed: f32,
    looping: bool,
    /// The clock is `origin + steps * dt * speed`, so that error does not build up.
    origin: f64,
    steps: u64,
    clock: f64,
    /// Whether the clock was set since the last step.
    cut: bool,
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

/// Picks one of an animator's clips. It is made from an index or a name.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum ClipKey<'a> {
    /// By its place in the list.
    Index(usize),
    /// By its name.
    Name(&'a str),
}

impl From<usize> for ClipKey<'_> {
    fn from(index: usize) -> Self {
        Self::Index(index)
    }
}

impl<'a> From<&'a str> for ClipKey<'a> {
    fn from(name: &'a str) -> Self {
        Self::Name(name)
    }
}

impl Animator {
    /// An animator that plays its first clip in a loop. A track's target is an index into `targets`.
    pub fn new(targets: impl Into<Arc<[NodeId]>>, clips: impl Into<Arc<[Clip]>>) -> Self {
        let (targets, clips) = (targets.into(), clips.into());
        let playing = (!clips.is_empty()).then_some(0);
        Self { targets, clips, playing, speed: 1.0, looping: true, origin: 0.0, steps: 0, clock: 0.0, cut: true }
    }

    /// Plays nothing until it is told to.
    #[must_use]
    pub fn stopped(self) -> Self {
        Self { playing: None, ..self }
    }

    /// Its clips.
    pub fn clips(&self) -> &[Clip] {
        &self.clips
    }

    /// The index of the clip that it plays.
    pub fn playing(&self) -> Option<usize> {
        self.playing
    }

    /// The seconds into that clip.
    pub fn time(&self) -> f32 {
        let duration = self.duration();
        let looped = self.looping && duration > 0.0;
        (if looped { self.clock.rem_euclid(duration) } else { self.clock.clamp(0.0, duration) }) as f32
    }

    /// How many seconds of the clip pass in each simulated one.
    pub fn speed(&self) -> f32 {
        self.speed
    }

    /// Whether the clip starts again at its end.
    pub fn is_looping(&self) -> bool {
        self.looping
    }

    fn duration(&self) -> f64 {
        self.playing.map_or(0.0, |clip| self.clips[clip].duration().into())
    }

    fn set_clock(&mut self, time: f32) {
        (self.origin, self.clock, self.steps) = (time.into(), time.into(), 0);
    }

    pub(super) fn channels(&self) -> Option<impl Iterator<Item = (NodeId, Property)>> {
        let channels = self.clips[self.playing?].tracks().iter().map(|track| track.channel());
        Some(channels.map(|(target, property)| (self.targets[target], property)))
    }

    pub(super) fn advance(&mut self, dt: f64) -> Option<Play> {
        let clip = self.clips[self.playing?].clone();
        let (previous, lap) = (self.time(), (self.clock / self.duration()).floor());
        self.steps += 1;
        self.clock = self.origin + self.steps as f64 * dt * f64::from(self.speed);
        let wrapped = self.looping && lap != (self.clock / self.duration()).floor();
        Some(Play { clip, time: self.time(), previous, wrapped, cut: std::mem::take(&mut self.cut) })
    }

    pub(super) fn has_ended(&self) -> bool {
        // A duration is an f32, so a clip of whole steps is compared as one.
        let past = if self.speed < 0.0 { self.clock <= 1e-6 } else { self.clock as f32 >= self.duration() as f32 };
        past && !self.looping && !self.cut
    }
}

impl AnyComponent for Animator {}

impl Behaviour for Animator {
    const TYPE_NAME: &'static str = "Animator";

    fn validate(&self, _: &World, _: Site) -> Result<()> {
        require!(self.speed.is_finite(), "the animator's speed {} is not finite", self.speed);
        require!(self.clock.is_finite(), "the animator's time {} is not finite", self.clock);
        for clip in self.clips.iter() {
            let (needed, given) = (clip.tracks().iter().map(|track| track.channel().0).max(), self.targets.len());
            if let Some(target) = needed {
                require!(
                    target < given,
                    "the clip {:?} moves target {target}, and the animator has {given}",
                    clip.name()
                );
            }
        }
        Ok(())
    }

    fn changed(world: &mut World, node: NodeId, old: Option<&Self>) {
        let same = old.zip(world.stores.component::<Self>(node.slot())).is_some_and(|(old, new)| {
            Arc::ptr_eq(&old.targets, &new.targets) && Arc::ptr_eq(&old.clips, &new.clips) && old.playing == new.playing
        });
        if !same {
            world.bind_animator(node);
        }
    }
}

/// The controls of a node's [`Animator`]. The pose follows in the next step.
#[derive(Debug)]
pub struct AnimatorMut<'a> {
    world: &'a mut World,
    node: NodeId,
}

impl AnimatorMut<'_> {
    fn change(&mut self, change: impl FnOnce(&mut Animator)) -> Result<&mut Self> {
        self.world.modify(self.node, change).map(|()| self)
    }

    /// Plays a clip, by index or by name, from its start, or from its end if the speed is negative.
    pub fn play<'k>(&mut self, clip: impl Into<ClipKey<'k>>) -> Result<&mut Self> {
        let clips = self.world.get::<Animator>(self.node)?.clips();
        let (found, wanted) = match clip.into() {
            ClipKey::Index(index) => ((index < clips.len()).then_some(index), index.to_string()),
            ClipKey::Name(name) => (clips.iter().position(|clip| clip.name() == name), format!("{name:?}")),
        };
        let index = found.ok_or_else(|| {
            let names: Vec<&str> = clips.iter().map(Clip::name).collect();
            Error::new(
                ErrorCode::NotFound,
                format!("{} has no clip {wanted}, only {names:?}", self.world.describe(self.node)),
            )
        })?;
        self.change(|animator| {
            (animator.playing, animator.cut) = (Some(index), true);
            animator.set_clock(if animator.speed < 0.0 { animator.duration() as f32 } else { 0.0 });
        })
    }

    /// Leaves the nodes as they are, and gives them up.
    pub fn stop(&mut self) -> Result<&mut Self> {
        self.change(|animator| animator.playing = None)
    }

    /// Jumps to a time in the clip that is playing, in seconds.
    pub fn seek(&mut self, time: f32) -> Result<&mut Self> {
        self.change(|animator| {
            animator.set_clock(time);
            animator.cut = true;
        })
    }

    /// Sets how many seconds of the clip pass in each simulated one. Zero holds it, and less plays it backwards.
    pub fn set_speed(&mut self, speed: f32) -> Result<&mut Self> {
        self.change(|animator| {
            // A clip that has yet to begin begins at its end if it is to play backwards.
            let reversed = animator.cut && animator.clock == 0.0 && speed < 0.0;
            animator.set_clock(if reversed { animator.duration() as f32 } else { animator.time() });
            animator.speed = speed;
        })
    }

    /// Sets whether the clip starts again at its end. If not, the animator stops there and emits [`ClipFinished`].
    pub fn set_looping(&mut self, looping: bool) -> Result<&mut Self> {
        self.change(|animator| {
            // A loop's end and its start are one time, so a clock that was just set is left as it is.
            if !animator.cut {
                animator.set_clock(animator.time());
            }
            animator.looping = looping;
        })
    }
}

impl World {
    /// The controls of a node's animator.
    pub fn animator_mut(&mut self, node: NodeId) -> Result<AnimatorMut<'_>> {
        self.get::<Animator>(node)?;
        Ok(AnimatorMut { world: self, node })
    }
}
