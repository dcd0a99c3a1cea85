//! Reading and writing the properties that are animated.

use std::any::Any;
use std::collections::BTreeMap;
use std::fmt::Debug;
use std::sync::Arc;

use fourfold_animation::{Animatable, Channel, Sample};
use fourfold_core::{Color, Error, ErrorCode, NodeId, Result};
use fourfold_graph::{Authority, SceneGraph};
use fourfold_scene3d::animated::Animated;
use fourfold_scene3d::{Material, MorphWeights};
use glam::Vec4;

use super::Animation;
use crate::component::{Components, Descriptor};
use crate::{targets, visuals};

pub(super) type Change = (NodeId, Channel, Sample);

pub(crate) type Read = dyn Fn(&SceneGraph, NodeId) -> Result<Vec4> + Send + Sync;
/// It is given the world.
pub(crate) type Write = dyn Fn(&mut dyn Any, NodeId, Vec4) + Send + Sync;
pub(crate) type FieldWrite = (Arc<Write>, NodeId, Vec4);

/// The fields that may be animated, by the digests of their names.
pub(crate) type Accessors = BTreeMap<u64, Accessor>;

/// The way to one field of a component.
#[derive(Clone)]
pub(crate) struct Accessor {
    pub(crate) name: String,
    pub(crate) read: Arc<Read>,
    pub(crate) write: Arc<Write>,
}

fn read_part<A: Animated<Component: Descriptor> + Debug>(graph: &SceneGraph, node: NodeId, part: A) -> Result<Vec4> {
    part.get(graph.get(node)?).ok_or_else(|| graph.lacks(node, &format!("{part:?}")))
}

fn write_part<A: Animated<Component: Descriptor>>(graph: &mut SceneGraph, slot: u32, part: A, value: Vec4) {
    if graph.stores.component(slot).and_then(|component| part.get(component)).is_some_and(|old| old != value) {
        graph.stores.component_mut(slot).into_iter().for_each(|component| part.set(component, value));
        graph.stores.mark_unpublished::<A::Component>(slot);
    }
}

impl Animation {
    #[inline]
    pub(crate) fn has_field_writes(&self) -> bool {
        !self.field_writes.is_empty()
    }

    pub(crate) fn take_field_writes(&mut self) -> Vec<FieldWrite> {
        std::mem::take(&mut self.field_writes)
    }

    /// Keeps an emptied list for its room.
    pub(crate) fn recycle_field_writes(&mut self, mut writes: Vec<FieldWrite>) {
        writes.append(&mut self.field_writes);
        self.field_writes = writes;
    }

    pub(super) fn describe_channel(&self, channel: Channel) -> String {
        let field = if let Channel::Field(id, _) = channel { self.properties.get(&id) } else { None };
        field.map_or_else(|| format!("{channel:?}"), |field| field.name.clone())
    }

    /// Refuses a binding to a node or a component that is not there. The node that is being built may yet get it.
    pub(super) fn check_channel(
        &self,
        graph: &SceneGraph,
        node: NodeId,
        channel: Channel,
        being_built: Option<NodeId>,
    ) -> Result<()> {
        let is_pending = |error: &Error| {
            [being_built, graph.placeholder].contains(&Some(node)) && error.code() == ErrorCode::NotFound
        };
        match self.read_channel(graph, node, channel) {
            Err(error) if !is_pending(&error) => {
                Err(error.context(format_args!("cannot animate {}", self.describe_channel(channel))))
            }
            _ => Ok(()),
        }
    }

    pub(super) fn read_channel(&self, graph: &SceneGraph, node: NodeId, channel: Channel) -> Result<Vec4> {
        let (slot, material) = (graph.nodes.slot(node)?, || graph.get::<Material>(node));
        Ok(match channel {
            Channel::Opacity => graph.nodes.get(node)?.opacity.to_parts(),
            Channel::Visible => graph.nodes.get(node)?.visible.to_parts(),
            Channel::Color => {
                material().map(|it| it.color).or_else(|lack| visuals::graphic_color(graph, slot).ok_or(lack))?.into()
            }
            Channel::Emissive => material()?.emissive.into(),
            Channel::Metallic => material()?.metallic.to_parts(),
            Channel::Roughness => material()?.roughness.to_parts(),
            Channel::MorphWeight(index) => {
                let weight = graph.get::<MorphWeights>(node)?.weights().get(index as usize);
                weight.ok_or_else(|| graph.lacks(node, &format!("morph weight {index}")))?.to_parts()
            }
            Channel::Material(value) => read_part(graph, node, value)?,
            Channel::Light(value) => read_part(graph, node, value)?,
            Channel::Camera(value) => read_part(graph, node, value)?,
            Channel::Field(id, _) => {
                let unknown = || Error::new(ErrorCode::InvalidData, "the property was made by another world");
                (self.properties.get(&id).ok_or_else(unknown)?.read)(graph, node)?
            }
            _ => channel.read(&targets::target_transform(graph, slot)).unwrap_or_default(),
        })
    }

    /// Applies changes, of which those to one node are together.
    #[inline]
    pub(super) fn write_channels(
        &mut self,
        graph: &mut SceneGraph,
        mut changes: impl Iterator<Item = Change>,
        disabled_too: bool,
    ) {
        let mut next = changes.next();
        while let Some((node, mut channel, mut sample)) = next {
            next = changes.next();
            if !graph.nodes.live(node).is_some_and(|node| node.active || disabled_too) {
                continue;
            }
            if !channel.places() {
                self.write_value(graph, node, channel, sample.value);
                continue;
            }
            let Some(mut transform) = targets::begin_write(graph, node.slot(), Authority::Animation) else { continue };
            let mut snap = false;
            loop {
                // Keys are finite, but a spline between huge ones need not be.
                if sample.value.is_finite() {
                    channel.write(sample.value, &mut transform);
                    snap |= sample.snap;
                }
                let Some(more) = next.filter(|&(other, channel, _)| other == node && channel.places()) else { break };
                ((_, channel, sample), next) = (more, changes.next());
            }
            targets::end_write(graph, node.slot(), transform, snap);
        }
    }

    /// A curve may overshoot, so each value is held to its range.
    fn write_value(&mut self, graph: &mut SceneGraph, node: NodeId, channel: Channel, value: Vec4) {
        fn set<T: PartialEq>(place: &mut T, value: T) -> bool {
            let changed = *place != value;
            *place = value;
            changed
        }
        let (slot, share) = (node.slot(), value.x.clamp(0.0, 1.0));
        let (nodes, stores) = (&mut graph.nodes, &mut graph.stores);
        match channel {
            _ if !value.is_finite() => {}
            Channel::Opacity | Channel::Visible => {
                let node = &mut nodes.slots[slot as usize];
                let changed = match channel {
                    Channel::Opacity => set(&mut node.opacity, share),
                    _ => set(&mut node.visible, bool::from_parts(value)),
                };
                if changed {
                    nodes.mark_record(slot);
                }
            }
            Channel::MorphWeight(index) => {
                let (morph, index) = (stores.component_mut::<MorphWeights>(slot), index as usize);
                if let Some(morph) = morph.filter(|morph| morph.weights().get(index).is_some_and(|old| *old != value.x))
                {
                    morph.weights_mut()[index] = value.x;
                    stores.mark_unpublished::<MorphWeights>(slot);
                }
            }
            Channel::Material(part) => write_part(graph, slot, part, value),
            Channel::Light(part) => write_part(graph, slot, part, value),
            Channel::Camera(part) => write_part(graph, slot, part, value),
            Channel::Field(id, _) => {
                let write = self.properties.get(&id).map(|field| field.write.clone());
                self.field_writes.extend(write.map(|write| (write, node, value)));
            }
            _ => {
                let changed = match (stores.component_mut::<Material>(slot), channel) {
                    (None, Channel::Color) => return visuals::recolor_graphic(graph, slot, Color::from_parts(value)),
                    (None, _) => false,
                    (Some(material), Channel::Color) => set(&mut material.color, Color::from_parts(value)),
                    (Some(material), Channel::Emissive) => set(&mut material.emissive, Color::from_parts(value)),
                    (Some(material), Channel::Metallic) => set(&mut material.metallic, share),
                    (Some(material), _) => set(&mut material.roughness, share),
                };
                if changed {
                    stores.mark_unpublished::<Material>(slot);
                }
            }
        }
    }
}
