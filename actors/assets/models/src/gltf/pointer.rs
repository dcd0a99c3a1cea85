//! What an animation's pointer names in a scene.

use std::collections::HashMap;
use std::sync::LazyLock;

use fourfold_animation::Channel;
use fourfold_scene3d::animated::{Animated, CameraValue};
use serde_json::Value;

use super::scene::{Scene, Shared, User};
use crate::material_paths::{self, OTHER_CHANNELS};

static MATERIAL_CHANNELS: LazyLock<HashMap<String, (Channel, usize)>> =
    LazyLock::new(|| material_paths::channels().map(|(channel, path, width)| (path, (channel, width))).collect());

pub(super) struct PointerChannel {
    pub(super) sampler: usize,
    pub(super) pointer: String,
}

/// What a channel animates.
#[derive(Clone, Copy)]
pub(super) enum Goal {
    /// With how many numbers each key has, and what they are multiplied by.
    Value(Channel, usize, f32),
    MorphWeights,
}

impl PointerChannel {
    pub(super) fn of(channel: &Value) -> Option<Self> {
        let pointer = channel.pointer("/target/extensions/KHR_animation_pointer/pointer")?.as_str()?.into();
        Some(Self { sampler: channel["sampler"].as_u64()? as usize, pointer })
    }

    /// The index in a list that it names, and the rest of it.
    pub(super) fn target(&self, list: &str) -> Option<(usize, &str)> {
        let rest = self.pointer.strip_prefix(list)?;
        let (index, path) = rest.split_at(rest.find('/')?);
        Some((index.parse().ok()?, path))
    }

    /// What it animates and on which targets, unless that is not supported.
    pub(super) fn resolve(&self, scene: &Scene) -> Option<(Goal, Vec<usize>)> {
        let users = |shared| scene.users.get(&shared).into_iter().flatten().copied();
        if let Some((index, path)) = self.target("/nodes/") {
            let place = (*scene.places.get(index)?).into_iter();
            let weights = |&place: &usize| scene.nodes[place].morph.as_ref().map_or(0, |morph| morph.weights().len());
            let goal = match path {
                "/translation" => Goal::Value(Channel::Position, 3, 1.0),
                "/rotation" => Goal::Value(Channel::Rotation, 4, 1.0),
                "/scale" => Goal::Value(Channel::Scale, 3, 1.0),
                "/weights" => Goal::MorphWeights,
                "/extensions/KHR_node_visibility/visible" => Goal::Value(Channel::Visible, 1, 1.0),
                _ => {
                    let which: u32 = path.strip_prefix("/weights/")?.parse().ok()?;
                    let targets = place.filter(|place| (which as usize) < weights(place)).collect();
                    return Some((Goal::Value(Channel::MorphWeight(which), 1, 1.0), targets));
                }
            };
            return Some((goal, place.collect()));
        }
        if let Some((index, "/weights")) = self.target("/meshes/") {
            return Some((Goal::MorphWeights, users(Shared::Mesh(index)).map(|user| user.target).collect()));
        }
        let other =
            |path: &str| OTHER_CHANNELS.iter().find(|it| it.1 == path).map(|&(channel, _, width)| (channel, width));
        let (shared, (channel, width)) = if let Some((index, path)) = self.target("/materials/") {
            (Shared::Material(index), *MATERIAL_CHANNELS.get(path)?)
        } else if let Some((index, path)) = self.target("/cameras/") {
            (Shared::Camera(index), other(path)?)
        } else {
            let (index, path) = self.target("/extensions/KHR_lights_punctual/lights/")?;
            (Shared::Light(index), other(path)?)
        };
        // A map that is missing has nothing to animate.
        let has_it = |&User { node, part, .. }: &User| match (channel, &scene.nodes[node]) {
            (Channel::Material(value), node) => value.get(&node.parts[part].1).is_some(),
            (Channel::Light(value), node) => node.light.is_some_and(|light| value.get(&light).is_some()),
            (Channel::Camera(value), node) => node.camera.is_some_and(|camera| value.get(&camera).is_some()),
            _ => true,
        };
        let factor =
            if matches!(channel, Channel::Camera(CameraValue::Width | CameraValue::Height)) { 2.0 } else { 1.0 };
        Some((Goal::Value(channel, width, factor), users(shared).filter(has_it).map(|user| user.target).collect()))
    }
}
