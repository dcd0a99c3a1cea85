//! Animations, as clips whose targets are the model's nodes.

use fourfold_animation::{Clip, Interpolation, Track};
use fourfold_messages::Result;
use glam::{Quat, Vec3};
use gltf::json::animation::{Animation, Interpolation as Curve, Property};

use super::document::{Document, known};
use super::{Omissions, damaged, within};

/// `places` gives, for each node of the file, its index in the model.
pub(super) fn import(
    document: &Document,
    animation: &Animation,
    places: &[Option<usize>],
    omissions: &mut Omissions,
) -> Result<Clip> {
    let (mut tracks, mut duration) = (Vec::new(), 0.0_f32);
    for (index, channel) in animation.channels.iter().enumerate() {
        let sampler = animation.samplers.get(channel.sampler.value());
        let sampler = sampler.ok_or_else(|| damaged(format!("sampler {} does not exist", channel.sampler)))?;
        let times = document.floats(sampler.input, |[time]| time)?;
        duration = times.iter().copied().filter(|time| time.is_finite()).fold(duration, f32::max);

        document.get("node", channel.target.node)?;
        let Some(target) = places[channel.target.node.value()] else { continue };
        let interpolation = match known("interpolation", &sampler.interpolation)? {
            Curve::Step => Interpolation::Step,
            Curve::Linear => Interpolation::Linear,
            Curve::CubicSpline => Interpolation::Cubic,
        };
        let vectors = || document.floats(sampler.output, Vec3::from_array);
        let track = match known("target path", &channel.target.path)? {
            Property::Translation => Track::position(target, interpolation, &times, &vectors()?),
            Property::Scale => Track::scale(target, interpolation, &times, &vectors()?),
            Property::Rotation => {
                Track::rotation(target, interpolation, &times, &document.floats(sampler.output, Quat::from_array)?)
            }
            Property::MorphTargetWeights => {
                omissions.insert("morph weights are not animated".into());
                continue;
            }
        };
        tracks.push(within(format_args!("channel {index}"), track)?);
    }
    Ok(Clip::lasting(duration, animation.name.clone().unwrap_or_default(), tracks))
}
