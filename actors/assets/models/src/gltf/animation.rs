//! Animations, as clips whose targets are the model's nodes.

use fourfold_animation::{Channel, Clip, Interpolation, Property, Track};
use fourfold_core::Result;
use fourfold_scene3d::animated::MaterialValue;
use glam::Vec4;
use gltf::json::animation::{Animation, Interpolation as Curve, Property as Path};

use super::document::{Document, known};
use super::pointer::Goal;
use super::scene::Scene;
use super::{Omissions, damaged, within};

struct Tracks<'a> {
    document: &'a Document<'a>,
    animation: &'a Animation,
    scene: &'a Scene,
    tracks: Vec<Track>,
    duration: f32,
}

impl Tracks<'_> {
    /// A channel with no target still counts towards the clip's length.
    fn add(&mut self, sampler: usize, goal: Goal, targets: &[usize], omissions: &mut Omissions) -> Result<()> {
        let (document, found) = (self.document, self.animation.samplers.get(sampler));
        let sampler = found.ok_or_else(|| damaged(format!("sampler {sampler} does not exist")))?;
        let times = document.floats(sampler.input, |[time]| time)?;
        self.duration = times.iter().copied().filter(|time| time.is_finite()).fold(self.duration, f32::max);
        for &target in targets {
            let interpolation = match known("interpolation", &sampler.interpolation)? {
                Curve::Step => Interpolation::Step,
                Curve::Linear => Interpolation::Linear,
                Curve::CubicSpline => Interpolation::Hermite,
            };
            let Goal::Value(channel, width, factor) = goal else {
                let count = self.scene.nodes[target].morph.as_ref().map_or(0, |morph| morph.weights().len());
                let weights = document.floats(sampler.output, |[weight]| weight)?;
                for which in 0..count {
                    document.spend(times.len())?;
                    let own: Vec<f32> = weights.iter().skip(which).step_by(count).copied().collect();
                    self.tracks.push(Track::new(
                        target,
                        Property::morph_weight(which as u32),
                        interpolation,
                        &times,
                        &own,
                    )?);
                }
                continue;
            };
            let mut values = document.vectors(sampler.output, width)?;
            for value in &mut values {
                *value = match channel {
                    Channel::Position | Channel::Scale => value.with_w(0.0),
                    Channel::Visible => Vec4::ZERO.with_x((value.x != 0.0).into()),
                    _ => *value * factor,
                };
            }
            if matches!(channel, Channel::Material(MaterialValue::MapScale(_))) && values.iter().any(|it| it.x < 0.0) {
                omissions.insert("an animated scale that mirrors a map across does not mirror it".into());
            }
            self.tracks.push(Track::new(target, Property::of(channel), interpolation, &times, &values)?);
        }
        Ok(())
    }
}

pub(super) fn import(document: &Document<'_>, index: usize, scene: &Scene, omissions: &mut Omissions) -> Result<Clip> {
    let animation = &document.root.animations[index];
    let mut tracks = Tracks { document, animation, scene, tracks: Vec::new(), duration: 0.0 };
    for (number, channel) in animation.channels.iter().enumerate() {
        document.get("node", channel.target.node)?;
        let goal = match known("target path", &channel.target.path)? {
            Path::Translation => Goal::Value(Channel::Position, 3, 1.0),
            Path::Scale => Goal::Value(Channel::Scale, 3, 1.0),
            Path::Rotation => Goal::Value(Channel::Rotation, 4, 1.0),
            Path::MorphTargetWeights => Goal::MorphWeights,
        };
        let targets = scene.places[channel.target.node.value()];
        within(
            format_args!("channel {number}"),
            tracks.add(channel.sampler.value(), goal, targets.as_slice(), omissions),
        )?;
    }
    for channel in &document.pointers[index] {
        let (goal, targets) = channel.resolve(scene).unwrap_or_else(|| {
            omissions.insert(format!("the animation of {:.200} is left out", channel.pointer));
            (Goal::MorphWeights, Vec::new())
        });
        within(format_args!("{:.200}", channel.pointer), tracks.add(channel.sampler, goal, &targets, omissions))?;
    }
    Ok(Clip::lasting(tracks.duration, animation.name.clone().unwrap_or_default(), tracks.tracks))
}
