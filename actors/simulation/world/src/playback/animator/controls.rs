//! An animator's controls.

use std::sync::Arc;

use fourfold_animation::Clip;
use fourfold_core::{Error, ErrorCode, NodeId, Result, require};

use super::Animator;
use super::active_clip::{ActiveClip, Source};
use super::layer::{AnimationLayer, Layer, LayerId, LayerSource};
use super::machine::StateMachine;
use super::parameter::{Kind, Parameter, Trigger};
use super::root_motion::RootMotion;
use super::tree::BlendTree;
use crate::component::Components;
use crate::playback::Host;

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

impl ClipKey<'_> {
    pub(super) fn find(self, clips: &[Clip]) -> Result<usize> {
        let (found, wanted) = match self {
            Self::Index(index) => ((index < clips.len()).then_some(index), index.to_string()),
            Self::Name(name) => (clips.iter().position(|clip| clip.name() == name), format!("{name:?}")),
        };
        found.ok_or_else(|| {
            let names: Vec<&str> = clips.iter().map(Clip::name).collect();
            Error::new(ErrorCode::NotFound, format!("its animator has no clip {wanted}, only {names:?}"))
        })
    }
}

fn check_fade(seconds: f32) -> Result<()> {
    require!(seconds >= 0.0 && seconds.is_finite(), "the fade's {seconds} s are negative or not finite");
    Ok(())
}

fn check_weight(weight: f32) -> Result<()> {
    require!((0.0..=1.0).contains(&weight), "the layer's weight {weight} is not from 0 to 1");
    Ok(())
}

impl Animator {
    fn layer_mut(&mut self, id: LayerId) -> Result<&mut Layer> {
        let layer = self.layers.get_mut(id.0).filter(|layer| id == LayerId::BASE || !layer.voices.is_empty());
        layer.ok_or_else(|| Error::new(ErrorCode::NotFound, format!("its animator has no layer {}", id.0)))
    }
}

/// The controls of a node's [`Animator`]. The pose follows in the next step, but for a [`seek`](Self::seek).
#[derive(Debug)]
pub struct AnimatorMut<'a> {
    pub(crate) host: &'a mut dyn Host,
    pub(crate) node: NodeId,
}

impl AnimatorMut<'_> {
    /// For a change that checks all that it needs before it writes anything, and needs no other properties.
    fn adjust(&mut self, change: impl FnOnce(&mut Animator) -> Result<()>) -> Result<&mut Self> {
        let outcome = self.host.split().0.stores.component_mut(self.node.slot()).map_or(Ok(()), change);
        outcome.map_err(|error| error.context(self.host.graph().describe(self.node))).map(|()| self)
    }

    /// For a change to what it plays.
    fn change_playback(&mut self, change: impl FnOnce(&mut Animator) -> Result<()>) -> Result<&mut Self> {
        self.adjust(|animator| {
            let mut changed = animator.clone();
            change(&mut changed).map(|()| *animator = changed)
        })?;
        let (graph, _, animation) = self.host.split();
        animation.bind_animator(graph, self.node, true);
        self.host.end_edit();
        Ok(self)
    }

    /// Cuts to a clip, by index or by name, from its start, or from its end if the speed is negative.
    pub fn play<'k>(&mut self, clip: impl Into<ClipKey<'k>>) -> Result<&mut Self> {
        self.change_playback(|animator| {
            let source = Source::Clip(clip.into().find(animator.clips())?);
            animator.layers[0].play(ActiveClip::new(source, animator.looping, 1.0, 0.0));
            Ok(())
        })
    }

    /// Fades to a clip or a blend, from whatever it plays, or from the pose that the nodes have if that is nothing.
    pub fn cross_fade(&mut self, to: impl Into<BlendTree>, seconds: f32) -> Result<&mut Self> {
        self.change_playback(|animator| {
            check_fade(seconds)?;
            let source = to.into().resolve(animator.rig.repertoire.clips(), &mut animator.parameters)?;
            animator.layers[0].play(ActiveClip::new(source, animator.looping, 1.0, seconds));
            Ok(())
        })
    }

    /// Fades to a state machine's first state over this many seconds, and leaves the base layer to the machine.
    pub fn run(&mut self, machine: &StateMachine, seconds: f32) -> Result<&mut Self> {
        self.change_playback(|animator| {
            check_fade(seconds)?;
            let machine = machine.resolve(animator.rig.repertoire.clips(), &mut animator.parameters)?;
            animator.layers[0].run(machine, seconds);
            Ok(())
        })
    }

    /// Stops the base layer. The nodes that no other layer moves stay as they are, and it gives them up.
    pub fn stop(&mut self) -> Result<&mut Self> {
        let rig = self.host.graph().get::<Animator>(self.node)?.rig.clone();
        let (graph, _, animation) = self.host.split();
        animation.end_root_motion(graph, self.node, &rig);
        self.change_playback(|animator| {
            match &mut animator.layers[..] {
                [base] => base.silence(),
                layers => layers[0].freeze(),
            }
            Ok(())
        })
    }

    /// Jumps to a time in what the base layer plays, in seconds. No marker fires on the way. Between steps the nodes take the
    /// pose at once, so a clip can be scrubbed during a pause. A loop's duration is its last pose, and later times go round.
    pub fn seek(&mut self, time: f32) -> Result<&mut Self> {
        self.adjust(|animator| {
            require!(time.is_finite(), "the animator's time {time} is not finite");
            animator.layers[0].voices.last_mut().into_iter().for_each(|voice| voice.seek(time));
            Ok(())
        })?;
        if !self.host.is_stepping() {
            let (graph, _, animation) = self.host.split();
            animation.show_animator(graph, self.node);
            self.host.end_edit();
        }
        Ok(self)
    }

    /// Sets how many seconds of its clips pass in each simulated one. Zero holds them, and less plays them backwards.
    pub fn set_speed(&mut self, speed: f32) -> Result<&mut Self> {
        self.adjust(|animator| {
            require!(speed.is_finite(), "the animator's speed {speed} is not finite");
            animator.speed = speed;
            Ok(())
        })
    }

    /// Sets whether a clip that it is told to play starts again at its end. If not, it stops there and emits
    /// [`ClipFinished`](super::ClipFinished). A machine's states say for themselves.
    pub fn set_looping(&mut self, looping: bool) -> Result<&mut Self> {
        self.adjust(|animator| {
            let base = Some(&mut animator.layers[0]).filter(|base| base.state().is_none());
            base.and_then(|base| base.voices.last_mut()).into_iter().for_each(|voice| voice.set_looping(looping));
            animator.looping = looping;
            Ok(())
        })
    }

    /// Marks it as only for show, so that it stands still while [motion is reduced](crate::World::is_motion_reduced).
    pub fn set_decorative(&mut self, decorative: bool) -> Result<&mut Self> {
        self.adjust(|animator| {
            animator.decorative = decorative;
            Ok(())
        })
    }

    /// Sets a number that one of its blends or machines uses.
    pub fn set(&mut self, parameter: Parameter<f32>, value: f32) -> Result<&mut Self> {
        self.adjust(|animator| animator.parameters.set(parameter.0, Kind::Number, value))
    }

    /// Sets a Boolean that one of its machines uses.
    pub fn switch(&mut self, parameter: Parameter<bool>, on: bool) -> Result<&mut Self> {
        self.adjust(|animator| animator.parameters.set(parameter.0, Kind::Switch, on.into()))
    }

    /// Sets a trigger that one of its machines waits for.
    pub fn trigger(&mut self, trigger: Trigger) -> Result<&mut Self> {
        self.adjust(|animator| animator.parameters.set(trigger.0, Kind::Trigger, 1.0))
    }

    /// Takes back a trigger that no transition has used.
    pub fn reset_trigger(&mut self, trigger: Trigger) -> Result<&mut Self> {
        self.adjust(|animator| animator.parameters.set(trigger.0, Kind::Trigger, 0.0))
    }

    /// Lays a layer over those that it has.
    pub fn add_layer(&mut self, layer: AnimationLayer) -> Result<LayerId> {
        let id = LayerId(self.host.graph().get::<Animator>(self.node)?.layers.len());
        layer.mask.iter().flatten().try_for_each(|&node| self.host.graph().nodes.slot(node).map(drop))?;
        self.change_playback(|animator| {
            check_weight(layer.weight)?;
            let (rig, parameters, mut added) = (&animator.rig, &mut animator.parameters, Layer::new(layer.weight));
            match &layer.source {
                LayerSource::Loop(tree) => {
                    added.play(ActiveClip::new(tree.resolve(rig.repertoire.clips(), parameters)?, true, 1.0, 0.0))
                }
                LayerSource::Machine(machine) => added.run(machine.resolve(rig.repertoire.clips(), parameters)?, 0.0),
            }
            added.mask =
                layer.mask.map(|mask| rig.targets.iter().map(|target| mask.contains(target)).collect::<Arc<_>>());
            added.additive = layer.additive;
            animator.layers.push(added);
            Ok(())
        })?;
        Ok(id)
    }

    /// Fades a layer to a clip or a blend that loops, from whatever it plays.
    pub fn cross_fade_layer(&mut self, layer: LayerId, to: impl Into<BlendTree>, seconds: f32) -> Result<&mut Self> {
        self.change_playback(|animator| {
            check_fade(seconds)?;
            let source = to.into().resolve(animator.rig.repertoire.clips(), &mut animator.parameters)?;
            animator.layer_mut(layer).map(|layer| layer.play(ActiveClip::new(source, true, 1.0, seconds)))
        })
    }

    /// Takes away a layer that was added. The nodes that no other layer moves stay as they are, and it gives them up. A
    /// later layer may get its id.
    pub fn remove_layer(&mut self, layer: LayerId) -> Result<&mut Self> {
        self.change_playback(|animator| {
            require!(layer != LayerId::BASE, "the base layer cannot be removed. Use `stop`");
            animator.layer_mut(layer)?.silence();
            while animator.layers[1..].last().is_some_and(|layer| layer.voices.is_empty()) {
                animator.layers.pop();
            }
            Ok(())
        })
    }

    /// Sets how much of a layer shows, from 0 to 1. At 0 its markers do not fire.
    pub fn set_weight(&mut self, layer: LayerId, weight: f32) -> Result<&mut Self> {
        self.adjust(|animator| {
            check_weight(weight)?;
            animator.layer_mut(layer).map(|layer| layer.weight = weight)
        })
    }

    /// Has the base layer's travel move the animator's own node, or with `None` stay in the pose.
    pub fn set_root_motion(&mut self, motion: impl Into<Option<RootMotion>>) -> Result<&mut Self> {
        let rig = self.host.graph().get::<Animator>(self.node)?.rig.clone();
        let root = motion.into().map(|motion| motion.resolve(self.host.graph(), self.node, &rig)).transpose()?;
        let (graph, _, animation) = self.host.split();
        animation.end_root_motion(graph, self.node, &rig);
        self.adjust(|animator| {
            (Arc::make_mut(&mut animator.rig).root, animator.strides) = (root, root.is_some());
            Ok(())
        })
    }
}
