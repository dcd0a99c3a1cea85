//! Reading and writing the properties that are animated.

use std::sync::Arc;

use fourfold_animation::{Animatable, Channel, Property, Sample};
use fourfold_messages::{Color, Error, ErrorCode, Material, MorphWeights, NodeId, Result};
use glam::Vec4;
use xxhash_rust::xxh3::xxh3_64;

use crate::{AnyComponent, Authority, World};

pub(super) type Change = (NodeId, Channel, Sample);

type Read = dyn Fn(&World, NodeId) -> Result<Vec4> + Send + Sync;
type Write = dyn Fn(&mut World, NodeId, Vec4) -> Result<()> + Send + Sync;

/// The way to one field of a component.
#[derive(Clone)]
pub(crate) struct Accessor {
    pub(crate) name: String,
    read: Arc<Read>,
    write: Arc<Write>,
}

impl World {
    /// Makes a field of a component, the application's own or a built-in one, a property that can be animated.
    ///
    /// It is known by the component and `name`, so a world that loads a snapshot must have made it too. Each change is
    /// checked as by [`modify`](Self::modify), and one that is refused leaves the value as it was.
    ///
    /// ```
    /// # use {fourfold_messages::Light, fourfold_simulation::{Tween, World}};
    /// # let mut world = World::new();
    /// let sun = world.spawn(Light::sun())?;
    /// let intensity = world.property("intensity", |light: &mut Light| &mut light.intensity);
    /// world.animate(Tween::to(sun, intensity, 0.0, 3.0))?;
    /// # Ok::<(), fourfold_messages::Error>(())
    /// ```
    pub fn property<C: AnyComponent, T: Animatable>(&mut self, name: &str, field: fn(&mut C) -> &mut T) -> Property<T> {
        let name = format!("{}.{name}", C::TYPE_NAME);
        let id = xxh3_64(name.as_bytes());
        let read = move |world: &Self, node| Ok(field(&mut world.get::<C>(node)?.clone()).to_parts());
        let write = move |world: &mut Self, node, parts| match read(world, node)? == parts {
            true => Ok(()),
            false => world.modify(node, |component| *field(component) = T::from_parts(parts)),
        };
        self.registry.properties.insert(id, Accessor { name, read: Arc::new(read), write: Arc::new(write) });
        Property::of(Channel::Field(id, T::KIND))
    }

    pub(super) fn describe_channel(&self, channel: Channel) -> String {
        let field = if let Channel::Field(id, _) = channel { self.registry.properties.get(&id) } else { None };
        field.map_or_else(|| format!("{channel:?}"), |field| field.name.clone())
    }

    /// Refuses a binding to a node or a component that is not there. The node that is being built may yet get it.
    pub(super) fn check_channel(&self, node: NodeId, channel: Channel, being_built: Option<NodeId>) -> Result<()> {
        let is_pending = |error: &Error| {
            [being_built, self.scratch.ghost].contains(&Some(node)) && error.code() == ErrorCode::NotFound
        };
        match self.read_channel(node, channel) {
            Err(error) if !is_pending(&error) => {
                Err(error.context(format_args!("cannot animate {}", self.describe_channel(channel))))
            }
            _ => Ok(()),
        }
    }

    pub(super) fn read_channel(&self, node: NodeId, channel: Channel) -> Result<Vec4> {
        let (slot, material) = (self.nodes.slot(node)?, || self.get::<Material>(node));
        Ok(match channel {
            Channel::Opacity => self.opacity(node)?.to_parts(),
            Channel::Visible => self.is_visible(node)?.to_parts(),
            Channel::Color => {
                material().map(|it| it.color).or_else(|lack| self.graphic_color(slot).ok_or(lack))?.into()
            }
            Channel::Emissive => material()?.emissive.into(),
            Channel::Metallic => material()?.metallic.to_parts(),
            Channel::Roughness => material()?.roughness.to_parts(),
            Channel::MorphWeight(index) => {
                let weight = self.get::<MorphWeights>(node)?.weights().get(index as usize);
                weight.ok_or_else(|| self.lacks(node, &format!("morph weight {index}")))?.to_parts()
            }
            Channel::Field(id, _) => {
                let unknown = || Error::new(ErrorCode::InvalidData, "the property was made by another world");
                (self.registry.properties.get(&id).ok_or_else(unknown)?.read)(self, node)?
            }
            _ => channel.read(&self.aimed(slot)).unwrap_or_default(),
        })
    }

    /// Applies changes, of which those to one node are together.
    #[inline]
    pub(super) fn write_channels(&mut self, mut changes: impl Iterator<Item = Change>, disabled_too: bool) {
        let mut next = changes.next();
        while let Some((node, mut channel, mut sample)) = next {
            next = changes.next();
            if !self.nodes.live(node).is_some_and(|node| node.active || disabled_too) {
                continue;
            }
            if !channel.places() {
                self.write_value(node, channel, sample.value);
                continue;
            }
            let Some(mut transform) = self.grip(node.slot(), Authority::Animation) else { continue };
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
            self.put_down(node.slot(), transform, snap);
        }
    }

    /// A curve may overshoot, so each value is held to its range.
    fn write_value(&mut self, node: NodeId, channel: Channel, value: Vec4) {
        fn set<T: PartialEq>(place: &mut T, value: T) -> bool {
            let changed = *place != value;
            *place = value;
            changed
        }
        let (slot, share) = (node.slot(), value.x.clamp(0.0, 1.0));
        let changed = match channel {
            _ if !value.is_finite() => false,
            Channel::Opacity => set(&mut self.nodes.slots[slot as usize].opacity, share),
            Channel::Visible => set(&mut self.nodes.slots[slot as usize].visible, bool::from_parts(value)),
            Channel::MorphWeight(index) => {
                let (morph, index) = (self.stores.component_mut::<MorphWeights>(slot), index as usize);
                if let Some(morph) = morph.filter(|morph| morph.weights().get(index).is_some_and(|old| *old != value.x))
                {
                    morph.weights_mut()[index] = value.x;
                    self.nodes.restyle_family(slot);
                }
                false
            }
            Channel::Field(id, _) => {
                let write = self.registry.properties.get(&id).map(|field| field.write.clone());
                write.into_iter().for_each(|write| _ = write(self, node, value));
                false
            }
            Channel::Color if !self.has::<Material>(node) => self.recolor_graphic(slot, Color::from_parts(value)),
            _ => self.stores.component_mut::<Material>(slot).is_some_and(|material| match channel {
                Channel::Color => set(&mut material.color, Color::from_parts(value)),
                Channel::Emissive => set(&mut material.emissive, Color::from_parts(value)),
                Channel::Metallic => set(&mut material.metallic, share),
                _ => set(&mut material.roughness, share),
            }),
        };
        if changed {
            self.nodes.unpublished.marks.records.insert(slot);
        }
    }
}
