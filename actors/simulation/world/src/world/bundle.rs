//! What `spawn` and `insert` take. All of a bundle is checked before any of it is attached.

use fourfold_core::{Layers, NodeId, Result, Transform, WarningCode, require};
use fourfold_graph::Authority;

use super::World;
use super::components::AnyComponent;
use super::labels::{Name, StableId, Tag};
use super::transient::Transient;
use super::tree::Parent;
use crate::component::Site;
use crate::{frames, particles, targets};

/// Something to put on a node: a component, a `Transform`, `Layers`, a [`Parent`], a [`Name`], a [`Tag`], a
/// [`StableId`], an [`Authority`] or [`Transient`], or an `Option` or a tuple of up to twelve bundles.
#[diagnostic::on_unimplemented(
    message = "`{Self}` cannot be put on a node",
    note = "a bundle is a component, a `Transform`, a label such as `Name`, or an `Option` or a tuple of up to twelve bundles",
    note = "for a type of your own, implement `Component`. A builder's `Result` needs a `?` first"
)]
pub trait Bundle: Part {}

#[diagnostic::do_not_recommend]
impl<T: Part> Bundle for T {}

/// Nothing outside the crate can name it, which seals [`Bundle`].
#[allow(unreachable_pub)]
pub trait Part {
    /// The parent that it gives its node.
    fn parent(&self) -> Option<NodeId> {
        None
    }

    /// Whether a node that is spawned with it is transient.
    fn is_transient(&self) -> bool {
        false
    }

    /// How many controls it has.
    fn controls(&self) -> usize {
        0
    }

    /// Whether its joint, if it has one, takes a motor.
    fn joint_takes_motor(&self) -> Option<bool> {
        None
    }

    fn check(&self, _world: &World, _site: Site) -> Result<()> {
        Ok(())
    }

    fn attach(self, world: &mut World, node: NodeId);
}

impl<T: AnyComponent> Part for T {
    fn controls(&self) -> usize {
        T::IS_CONTROL.into()
    }

    fn is_transient(&self) -> bool {
        T::IS_LIVE
    }

    fn joint_takes_motor(&self) -> Option<bool> {
        self.takes_motor()
    }

    fn check(&self, world: &World, site: Site) -> Result<()> {
        world.check_component(self, site)
    }

    fn attach(self, world: &mut World, node: NodeId) {
        if world.put(node, self) && !T::REPLACEABLE {
            let message = format_args!("its {} was replaced. Use `modify` to change one", T::TYPE_NAME);
            world.graph.warn(WarningCode::ComponentReplaced, Some(node), message);
        }
    }
}

impl Part for Transform {
    fn check(&self, world: &World, site: Site) -> Result<()> {
        site.node.map_or(Ok(()), |node| frames::check_not_frame(&world.graph, node.slot()))?;
        self.checked().map(drop)
    }

    fn attach(self, world: &mut World, node: NodeId) {
        world.graph.nodes.write(node.slot(), self.checked().unwrap_or_default());
        world.graph.nodes.snap(node.slot());
        particles::reset_emitter_motion(&mut world.graph, node.slot());
        targets::rebase_blend(&mut world.graph, node.slot(), None);
    }
}

impl Part for Parent {
    fn parent(&self) -> Option<NodeId> {
        Some(self.0)
    }

    fn check(&self, world: &World, site: Site) -> Result<()> {
        world.check_parent(site.node, self.0)
    }

    fn attach(self, world: &mut World, node: NodeId) {
        world.graph.nodes.set_parent(node.slot(), Some(self.0.slot()));
        particles::reset_emitter_motion(&mut world.graph, node.slot());
        frames::settle_frames(&mut world.graph, &world.physics, node.slot());
    }
}

impl Part for Transient {
    fn is_transient(&self) -> bool {
        true
    }

    fn check(&self, _: &World, site: Site) -> Result<()> {
        require!(site.is_transient, "a node is transient or not from when it is spawned");
        Ok(())
    }

    fn attach(self, _: &mut World, _: NodeId) {}
}

impl Part for Layers {
    fn attach(self, world: &mut World, node: NodeId) {
        world.graph.nodes.slots[node.slot() as usize].layers = self;
        world.graph.nodes.mark_record(node.slot());
    }
}

impl Part for Authority {
    fn attach(self, world: &mut World, node: NodeId) {
        world.graph.nodes.name_owner(node.slot(), Some(self));
    }
}

impl Part for Name {
    fn attach(self, world: &mut World, node: NodeId) {
        world.graph.labels.set_name(node, Some(self.0));
    }
}

impl Part for Tag {
    fn attach(self, world: &mut World, node: NodeId) {
        world.graph.labels.add_tag(node, self.0);
    }
}

impl Part for StableId {
    fn check(&self, world: &World, site: Site) -> Result<()> {
        require!(!site.is_transient, "stable ids are saved, so a transient node cannot have one. Give it a `Name`");
        world.check_stable_id(site.node, &self.0)
    }

    fn attach(self, world: &mut World, node: NodeId) {
        world.graph.labels.set_id(node, Some(self.0));
    }
}

impl<B: Part> Part for Option<B> {
    fn parent(&self) -> Option<NodeId> {
        self.as_ref()?.parent()
    }

    fn controls(&self) -> usize {
        self.as_ref().map_or(0, B::controls)
    }

    fn is_transient(&self) -> bool {
        self.as_ref().is_some_and(B::is_transient)
    }

    fn joint_takes_motor(&self) -> Option<bool> {
        self.as_ref()?.joint_takes_motor()
    }

    fn check(&self, world: &World, site: Site) -> Result<()> {
        self.as_ref().map_or(Ok(()), |part| part.check(world, site))
    }

    fn attach(self, world: &mut World, node: NodeId) {
        if let Some(part) = self {
            part.attach(world, node);
        }
    }
}

impl Part for () {
    fn attach(self, _: &mut World, _: NodeId) {}
}

macro_rules! tuples {
    () => {};
    ($first:ident $($rest:ident)*) => {
        #[allow(non_snake_case)]
        impl<$first: Part, $($rest: Part),*> Part for ($first, $($rest,)*) {
            fn parent(&self) -> Option<NodeId> {
                let ($first, $($rest,)*) = self;
                [$first.parent(), $($rest.parent()),*].into_iter().flatten().last()
            }

            fn controls(&self) -> usize {
                let ($first, $($rest,)*) = self;
                $first.controls() $(+ $rest.controls())*
            }

            fn is_transient(&self) -> bool {
                let ($first, $($rest,)*) = self;
                $first.is_transient() $(|| $rest.is_transient())*
            }

            fn joint_takes_motor(&self) -> Option<bool> {
                let ($first, $($rest,)*) = self;
                [$first.joint_takes_motor(), $($rest.joint_takes_motor()),*].into_iter().flatten().last()
            }

            fn check(&self, world: &World, site: Site) -> Result<()> {
                require!(self.controls() <= 1, "a node has one control. Put another control on a child");
                let site = Site { takes_motor: site.takes_motor.or(self.joint_takes_motor()), ..site };
                let ($first, $($rest,)*) = self;
                $first.check(world, site)?;
                $($rest.check(world, site)?;)*
                Ok(())
            }

            fn attach(self, world: &mut World, node: NodeId) {
                let ($first, $($rest,)*) = self;
                $first.attach(world, node);
                $($rest.attach(world, node);)*
            }
        }
        tuples!($($rest)*);
    };
}
tuples!(A B C D E F G H I J K L);
