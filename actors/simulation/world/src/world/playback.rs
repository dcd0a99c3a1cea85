//! The world's calls for animation.

use std::any::Any;
use std::sync::Arc;

use fourfold_animation::{Animatable, Channel, Property};
use fourfold_core::{NodeId, Result};
use fourfold_graph::SceneGraph;
use xxhash_rust::xxh3::xxh3_64;

use super::World;
use super::components::AnyComponent;
use crate::component::Components;
use crate::physics::Physics;
use crate::playback::{
    Accessor, Animation, Animator, AnimatorMut, ClipFinished, Host, TemporaryNode, Timeline, TimelineMut,
};

impl World {
    /// Ends the clips and timelines that ran out. The handlers of their last markers have had the chance to send them
    /// on.
    pub(crate) fn finish_animations(&mut self) -> Result<()> {
        let ended = std::mem::take(&mut self.animation.ended);
        for &node in &ended {
            self.finish_clip(node);
            self.animation.finish_timeline(&mut self.graph, node);
            self.sync();
        }
        self.deliver_events()?;
        ended.into_iter().for_each(|node| self.sweep_timeline(node));
        self.deliver_events()
    }

    /// Stops an animator whose clip ran out in this step, and says so.
    fn finish_clip(&mut self, node: NodeId) {
        if let Some(clip) = self.get::<Animator>(node).ok().and_then(Animator::ended)
            && self.animator_mut(node).and_then(|mut animator| animator.stop().map(drop)).is_ok()
        {
            self.graph.events.post(Some(node), || ClipFinished { node, clip });
        }
    }

    /// Plays a tween or a timeline on a new node, which is despawned when it ends. One that has nothing left to animate
    /// goes at once, without [`TimelineFinished`](crate::TimelineFinished), unless it has markers to fire and an end. Despawn that node to stop
    /// it sooner.
    ///
    /// # Errors
    ///
    /// A value or a time is not finite, a label is unknown, or a node or a component that it animates is not there.
    pub fn animate(&mut self, timeline: impl Into<Timeline>) -> Result<NodeId> {
        let timeline = timeline.into();
        let transient = timeline.bindings().any(|(node, _)| node.is_transient()).then_some(crate::Transient);
        self.spawn((timeline, TemporaryNode, transient))
    }

    /// Despawns the node of a timeline that was only lent one, unless a handler has started it again.
    fn sweep_timeline(&mut self, node: NodeId) {
        if self.has::<TemporaryNode>(node) && self.get(node).is_ok_and(Timeline::is_finished) {
            _ = self.despawn(node);
        }
    }

    /// Makes a field of a component, the application's own or a built-in one, a property that can be animated.
    ///
    /// It is known by the component and `name`, so a world that loads a snapshot must have made it too. Each change is
    /// checked as by [`modify`](Self::modify), and one that is refused leaves the value as it was.
    ///
    /// ```
    /// # use {fourfold_scene3d::Light, fourfold_world::{Tween, World}};
    /// # let mut world = World::new();
    /// let sun = world.spawn(Light::sun())?;
    /// let intensity = world.property("intensity", |light: &mut Light| &mut light.intensity);
    /// world.animate(Tween::to(sun, intensity, 0.0, 3.0))?;
    /// # Ok::<(), fourfold_core::Error>(())
    /// ```
    pub fn property<C: AnyComponent, T: Animatable>(&mut self, name: &str, field: fn(&mut C) -> &mut T) -> Property<T> {
        let name = format!("{}.{name}", C::TYPE_NAME);
        let id = xxh3_64(name.as_bytes());
        let read = move |graph: &SceneGraph, node| Ok(field(&mut graph.get::<C>(node)?.clone()).to_parts());
        let write = move |world: &mut dyn Any, node, parts| {
            if let Some(world) =
                world.downcast_mut::<Self>().filter(|world| read(&world.graph, node).is_ok_and(|now| now != parts))
            {
                _ = world.modify(node, |component| *field(component) = T::from_parts(parts));
            }
        };
        self.animation.properties.insert(id, Accessor { name, read: Arc::new(read), write: Arc::new(write) });
        Property::of(Channel::Field(id, T::KIND))
    }

    /// The controls of a node's animator.
    pub fn animator_mut(&mut self, node: NodeId) -> Result<AnimatorMut<'_>> {
        self.get::<Animator>(node)?;
        Ok(AnimatorMut { host: self, node })
    }

    /// The controls of a node's timeline.
    pub fn timeline_mut(&mut self, node: NodeId) -> Result<TimelineMut<'_>> {
        self.get::<Timeline>(node)?;
        Ok(TimelineMut { host: self, node })
    }

    /// Makes the writes to fields that playback has left for it.
    #[cold]
    pub(crate) fn write_fields(&mut self) {
        let mut writes = self.animation.take_field_writes();
        writes.drain(..).for_each(|(write, node, value)| write(self, node, value));
        self.animation.recycle_field_writes(writes);
    }

    /// A copy in which each animator is at its start, and all that is animated is as it was before, if that differs.
    pub(crate) fn rewound(&self) -> Result<Option<Self>> {
        if self.graph.stores.each::<Animator>().next().is_none()
            && self.graph.stores.each::<Timeline>().next().is_none()
        {
            return Ok(None);
        }
        let mut copy = self.copy();
        copy.animation.rewind(&mut copy.graph);
        // What a hook makes of an animated field must go back with it.
        copy.hooks.is_muted = false;
        copy.write_fields();
        copy.hooks.take_failure().map(|()| Some(copy))
    }
}

impl Host for World {
    fn graph(&self) -> &SceneGraph {
        &self.graph
    }

    fn split(&mut self) -> (&mut SceneGraph, &mut Physics, &mut Animation) {
        (&mut self.graph, &mut self.physics, &mut self.animation)
    }

    fn is_stepping(&self) -> bool {
        self.stepping
    }

    fn end_edit(&mut self) {
        self.sync();
    }
}
