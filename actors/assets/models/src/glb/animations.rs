//! Clips, as animations.

use std::collections::{BTreeMap, BTreeSet};

use fourfold_animation::{Channel, Clip, Interpolation, Property, Track};
use fourfold_scene3d::animated::{CameraValue, MaterialValue};
use glam::Vec4;
use serde_json::{Value, json};

use super::{Writer, meshes, put};
use crate::Model;
use crate::material_paths::{self, OTHER_CHANNELS};

/// How many keys a second a curve gets where it must be written as straight lines.
const SAMPLE_RATE: f32 = 60.0;

fn is_of_material(channel: Channel) -> bool {
    matches!(
        channel,
        Channel::Color | Channel::Emissive | Channel::Metallic | Channel::Roughness | Channel::Material(_)
    )
}

pub(super) fn animated_materials(model: &Model) -> BTreeSet<usize> {
    let channels = model.clips().iter().flat_map(Clip::tracks).map(Track::channel);
    channels.filter(|&(_, channel)| is_of_material(channel)).map(|(target, _)| target).collect()
}

fn parts(track: &Track) -> Property<Vec4> {
    Property::of(track.channel().1)
}

/// The keys of one of glTF's channels.
struct Keys {
    interpolation: Interpolation,
    times: Vec<f32>,
    numbers: Vec<f32>,
}

impl Keys {
    /// Several tracks may make up one channel. Each comes with where its numbers go among `rest`, and how many it has.
    fn joined(tracks: &[(&Track, usize, usize)], rest: &[f32]) -> Self {
        let first = tracks[0].0;
        let is_alike =
            tracks.iter().all(|(it, ..)| (it.times(), it.interpolation()) == (first.times(), first.interpolation()));
        let (mut interpolation, mut times) = (first.interpolation(), first.times().to_vec());
        let is_kept = is_alike && (times.len() > 1 || interpolation != Interpolation::Hermite);
        if !is_kept {
            times = tracks.iter().flat_map(|(track, ..)| track.times()).copied().collect();
            let is_stepped = tracks.iter().all(|(track, ..)| track.interpolation() == Interpolation::Step);
            if !is_stepped && tracks.iter().any(|(track, ..)| track.interpolation() != Interpolation::Linear) {
                let end = times.iter().copied().fold(0.0, f32::max).min(3600.0);
                times.extend((0..(end * SAMPLE_RATE) as u32).map(|key| key as f32 / SAMPLE_RATE));
            }
            times.sort_by(f32::total_cmp);
            times.dedup();
            interpolation = if is_stepped { Interpolation::Step } else { Interpolation::Linear };
        }
        let still = vec![0.0; rest.len()];
        let key = if interpolation == Interpolation::Hermite { [&still, rest, &still].concat() } else { rest.to_vec() };
        let mut numbers = key.repeat(times.len());
        for &(track, start, width) in tracks {
            let sampled = || times.iter().map(|&time| track.value_at(parts(track), time)).collect();
            let values = if is_kept { track.values(parts(track)) } else { sampled() };
            for (key, value) in numbers.chunks_mut(rest.len()).zip(values.into_iter().flatten()) {
                key[start..start + width].copy_from_slice(&value.to_array()[..width]);
            }
        }
        // Two keys at one time are a jump, and glTF's times must rise.
        (1..times.len()).for_each(|key| times[key] = times[key].max(times[key - 1].next_up()));
        Self { interpolation, times, numbers }
    }
}

/// What one of glTF's channels animates on a target.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Goal {
    Weights,
    Whole(Channel),
}

impl Writer<'_> {
    /// The pointer to something of a material, a light or a camera that has been written, and how many numbers it has. It writes an
    /// extension that is not yet there.
    fn pointer(&mut self, target: usize, channel: Channel) -> Option<(String, usize)> {
        let kind = match channel {
            Channel::Light(_) => "light",
            Channel::Camera(_) => "camera",
            _ => "material",
        };
        let owner = self.pointers.get(&(target, kind))?.clone();
        let (list, index) = owner.rsplit_once('/')?;
        let object = self.lists.get_mut(list)?.get_mut(index.parse::<usize>().ok()?)?;
        let others = OTHER_CHANNELS.into_iter().map(|(channel, path, width)| (channel, path.to_owned(), width));
        let found = material_paths::channels().chain(others).filter(|it| it.0 == channel).find(|(_, path, _)| {
            let holder = &path[..path.rfind('/').unwrap_or(0)];
            let may_be_added = holder
                .rsplit_once("/extensions/")
                .is_some_and(|(above, name)| !name.contains('/') && object.pointer(above).is_some());
            if object.pointer(holder).is_none() && may_be_added {
                put(object, holder, json!({}));
            }
            object.pointer(holder).is_some()
        });
        found.map(|(_, path, width)| (format!("{owner}{path}"), width))
    }

    /// A channel's target, its keys, and how many numbers each element of its accessor has.
    fn channel(&mut self, target: usize, goal: Goal, tracks: &[&Track]) -> Option<(Value, Keys, usize)> {
        let (node, of_node) = (self.model.nodes().get(target), |path| json!({ "node": target, "path": path }));
        let by_pointer =
            |pointer| json!({ "path": "pointer", "extensions": { "KHR_animation_pointer": { "pointer": pointer } } });
        let (written, rest, width) = match goal {
            Goal::Weights => {
                let mut rest = node?.morph.as_ref()?.weights().to_vec();
                rest.resize(meshes::target_count(node?), 0.0);
                (of_node("weights"), rest, 1)
            }
            Goal::Whole(Channel::Position) => (of_node("translation"), node?.transform.position.to_array().into(), 3),
            Goal::Whole(Channel::Rotation) => (of_node("rotation"), vec![0.0; 4], 4),
            Goal::Whole(Channel::Scale) => (of_node("scale"), vec![0.0; 3], 3),
            Goal::Whole(Channel::Visible) => {
                let is_visible = !node?.is_hidden;
                put(&mut self.lists.get_mut("/nodes")?[target], "/extensions/KHR_node_visibility/visible", is_visible);
                (by_pointer(format!("/nodes/{target}/extensions/KHR_node_visibility/visible")), vec![0.0], 1)
            }
            Goal::Whole(channel) => {
                self.pointer(target, channel).map(|(pointer, width)| (by_pointer(pointer), vec![0.0; width], width))?
            }
        };
        let placed = tracks.iter().map(|&track| match track.channel().1 {
            Channel::MorphWeight(index) => (track, index as usize, 1),
            Channel::X => (track, 0, 1),
            Channel::Y => (track, 1, 1),
            Channel::Z => (track, 2, 1),
            _ => (track, 0, width),
        });
        let placed: Vec<_> = placed.filter(|(_, start, _)| *start < rest.len()).collect();
        let mut keys = (!placed.is_empty()).then(|| Keys::joined(&placed, &rest))?;
        match goal {
            Goal::Whole(Channel::Camera(CameraValue::Width | CameraValue::Height)) => {
                keys.numbers.iter_mut().for_each(|it| *it /= 2.0)
            }
            Goal::Whole(Channel::Emissive | Channel::Material(MaterialValue::EmissiveStrength)) => {
                let brightest = node
                    .and_then(|node| node.parts.first())
                    .map(|(_, it)| Vec4::from(it.emissive).max_element().max(1.0));
                let factor =
                    brightest.map_or(1.0, |it| if goal == Goal::Whole(Channel::Emissive) { it.recip() } else { it });
                keys.numbers.iter_mut().for_each(|it| *it *= factor);
            }
            _ => {}
        }
        Some((written, keys, width))
    }

    pub(super) fn animation(&mut self, clip: &Clip) {
        let mut goals = BTreeMap::<_, Vec<&Track>>::new();
        for track in clip.tracks() {
            let goal = match track.channel().1 {
                Channel::MorphWeight(_) => Goal::Weights,
                Channel::X | Channel::Y | Channel::Z => Goal::Whole(Channel::Position),
                channel => Goal::Whole(channel),
            };
            goals.entry((track.target(), goal)).or_default().push(track);
        }
        let (mut channels, mut samplers) = (Vec::new(), Vec::new());
        for ((target, goal), tracks) in goals {
            let Some((target, Keys { interpolation, times, numbers }, width)) = self.channel(target, goal, &tracks)
            else {
                self.omit("the tracks of what glTF cannot animate are left out");
                continue;
            };
            let interpolation = match interpolation {
                Interpolation::Step => "STEP",
                Interpolation::Hermite => "CUBICSPLINE",
                _ => "LINEAR",
            };
            let input = self.bounded(times.iter().map(|&time| [time]), None);
            let output = match goal {
                Goal::Whole(Channel::Visible) => {
                    self.accessor(&Vec::from_iter(numbers.iter().map(|&it| u8::from(it >= 0.5))), 1, None)
                }
                _ => self.accessor(&numbers, width, None),
            };
            channels.push(json!({ "sampler": samplers.len(), "target": target }));
            samplers.push(json!({ "input": input, "output": output, "interpolation": interpolation }));
        }
        if !channels.is_empty() {
            self.add("/animations", json!({ "name": clip.name(), "channels": channels, "samplers": samplers }));
        }
    }
}
