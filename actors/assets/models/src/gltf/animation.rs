//! Animations, as clips whose targets are the model's nodes.

use fourfold_animation::{Clip, Interpolation, Property, Track};
use fourfold_core::Result;
use glam::{Quat, Vec3};
use gltf::json::animation::{Animation, Interpolation as Curve, Property as Path};

use super::document::{Document, known};
use super::scene::Scene;
use super::{damaged, within};

pub(super) fn import(document: &Document<'_>, animation: &Animation, scene: &Scene) -> Result<Clip> {
    let (mut tracks, mut duration) = (Vec::new(), 0.0_f32);
    for (index, channel) in animation.channels.iter().enumerate() {
        let sampler = animation.samplers.get(channel.sampler.value());
        let sampler = sampler.ok_or_else(|| damaged(format!("sampler {} does not exist", channel.sampler)))?;
        let times = document.floats(sampler.input, |[time]| time)?;
        duration = times.iter().copied().filter(|time| time.is_finite()).fold(duration, f32::max);

        document.get("node", channel.target.node)?;
        let Some(target) = scene.places[channel.target.node.value()] else { continue };
        let interpolation = match known("interpolation", &sampler.interpolation)? {
            Curve::Step => Interpolation::Step,
            Curve::Linear => Interpolation::Linear,
            Curve::CubicSpline => Interpolation::Hermite,
        };
        let vectors = || document.floats(sampler.output, Vec3::from_array);
        let track = match known("target path", &channel.target.path)? {
            Path::Translation => Track::position(target, interpolation, &times, &vectors()?),
            Path::Scale => Track::scale(target, interpolation, &times, &vectors()?),
            Path::Rotation => {
                Track::rotation(target, interpolation, &times, &document.floats(sampler.output, Quat::from_array)?)
            }
            Path::MorphTargetWeights => {
                let count = scene.nodes[target].morph.as_ref().map_or(0, |morph| morph.weights().len());
                let weights = document.floats(sampler.output, |[weight]| weight)?;
                for which in 0..count {
                    document.spend(times.len())?;
                    let own: Vec<f32> = weights.iter().skip(which).step_by(count).copied().collect();
                    let track = Track::new(target, Property::morph_weight(which as u32), interpolation, &times, &own);
                    tracks.push(within(format_args!("channel {index}"), track)?);
                }
                continue;
            }
        };
        tracks.push(within(format_args!("channel {index}"), track)?);
    }
    Ok(Clip::lasting(duration, animation.name.clone().unwrap_or_default(), tracks))
}
