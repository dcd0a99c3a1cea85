//! Commands: changes to a world as plain data, which any thread can send.

use fourfold_core::content_store::Fidelity;
use fourfold_core::measure::Measure;
use fourfold_core::{NodeId, Result, Transform, codec, content_store};
use fourfold_graph::{Authority, Event};
use fourfold_kinematics::JointValues;
use fourfold_models::Model;
use glam::Vec3;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use super::World;
use super::scene_file::Scene;
use super::tree::Parent;

/// A change that is applied between two steps.
///
/// Its sender does not wait for it, so an error from it becomes a warning and the run goes on. A panic ends the run.
/// To be replayed from a recording, its type must be [registered](World::register_command). One that arrives while the
/// world is [in its past](World::is_in_past) waits, and is applied in the present.
pub trait Command: Serialize + DeserializeOwned + Send + 'static {
    /// The name that recordings and messages know it by.
    const NAME: &'static str;

    /// Whether it is applied at once in the past too, as one that seeks, pauses or forgets the future must be.
    const ACTS_IN_PAST: bool = false;

    /// Whether it brings the world back from its past, and does not wait for that.
    #[doc(hidden)]
    const ENDS_STAY: bool = false;

    /// Makes the change.
    fn apply(self, world: &mut World) -> Result<()>;
}

/// A command of a type that the caller does not know.
pub(crate) trait AnyCommand: Send {
    fn name(&self) -> &'static str;
    fn acts_in_past(&self) -> bool;
    /// About how much memory it holds.
    fn bytes(&self) -> usize;
    fn encode(&self) -> Result<Vec<u8>>;
    /// Refuses one that its bytes would not give back. One with meshes or textures is checked only if `with_assets`.
    fn check_stored(&self, with_assets: bool) -> Result<()>;
    fn run(self: Box<Self>, world: &mut World) -> Result<()>;
}

impl<C: Command> AnyCommand for C {
    fn name(&self) -> &'static str {
        C::NAME
    }

    fn acts_in_past(&self) -> bool {
        C::ACTS_IN_PAST
    }

    fn bytes(&self) -> usize {
        let mut measure = Measure::default();
        measure.add_exactly(self);
        size_of::<C>() + measure.heap_bytes + measure.assets.iter().map(|&(_, bytes)| bytes).sum::<usize>()
    }

    fn check_stored(&self, with_assets: bool) -> Result<()> {
        let is_checked = with_assets || Measure::of(self).assets.is_empty();
        if is_checked { content_store::check_stored(C::NAME, self, Fidelity::Equal) } else { Ok(()) }
    }

    fn encode(&self) -> Result<Vec<u8>> {
        codec::encode(self)
    }

    fn run(self: Box<Self>, world: &mut World) -> Result<()> {
        self.apply(world)
    }
}

pub(crate) fn load_command<C: Command>(bytes: &[u8]) -> Result<Box<dyn AnyCommand>> {
    Ok(Box::new(codec::decode::<C>(bytes)?))
}

macro_rules! command {
    ($(#[$doc:meta])* $name:ident $($mark:ident)? { $($field:ident: $kind:ty),* } |$world:ident| $apply:expr) => {
        $(#[$doc])*
        #[derive(Clone, Debug, Serialize, Deserialize)]
        pub struct $name {
            $($field: $kind),*
        }

        impl $name {
            /// The command, with these arguments.
            pub const fn new($($field: $kind),*) -> Self {
                Self { $($field),* }
            }
        }

        impl Command for $name {
            const NAME: &'static str = stringify!($name);
            $(const $mark: bool = true;)?

            fn apply(self, $world: &mut World) -> Result<()> {
                let Self { $($field),* } = self;
                $apply
            }
        }
    };
}

command! {
    /// [`World::drive`], as a command.
    #[derive(Copy, PartialEq)]
    Drive { node: NodeId, authority: Authority, transform: Transform } |world| world.drive(node, authority, transform).map(drop)
}
command! {
    /// [`World::set_transform`] for each of many nodes, as a command. If it fails for some, the rest are still set.
    #[derive(PartialEq)]
    SetTransforms { transforms: Vec<(NodeId, Transform)> } |world| {
        let mut outcome = Ok(());
        for (node, transform) in transforms {
            outcome = outcome.and(world.set_transform(node, transform));
        }
        outcome
    }
}
command! {
    /// [`World::teleport`], as a command.
    #[derive(Copy, PartialEq)]
    Teleport { node: NodeId, transform: Transform } |world| world.teleport(node, transform)
}
command! {
    /// [`BodyMut::apply_impulse`](crate::BodyMut::apply_impulse), as a command.
    #[derive(Copy, PartialEq)]
    ApplyImpulse { node: NodeId, impulse: Vec3 } |world| world.body_mut(node)?.apply_impulse(impulse)
}
command! {
    /// [`RobotMut::set_positions`](crate::RobotMut::set_positions), as a command. It suits the readings of a real robot's encoders, and
    /// passes over joints that the robot lacks, with one warning.
    #[derive(PartialEq)]
    SetJointPositions { robot: NodeId, positions: JointValues } |world| world.take_encoder_readings(robot, &positions)
}
command! {
    /// [`World::despawn`], as a command.
    #[derive(Copy, PartialEq)]
    Despawn { node: NodeId } |world| world.despawn(node)
}
command! {
    /// [`World::seek`], as a command. If it is sent for a given step, one step runs after it.
    #[derive(Copy, PartialEq, Eq)]
    Seek ACTS_IN_PAST { step: u64 } |world| world.seek(step)
}
command! {
    /// [`World::open_scene`], as a command. Its warnings become the runtime's. A world that is
    /// [in its past](World::is_in_past) first returns to the present.
    OpenScene ENDS_STAY { scene: Scene } |world| world.open_scene(&scene).map(|warnings| world.graph.warnings.extend(warnings))
}
command! {
    /// Puts a copy of a model below a node, in place of the node's children, as [`World::spawn_model`] makes it,
    /// and emits [`ModelSet`]. A world that is [in its past](World::is_in_past) first returns to the present.
    SetModel ENDS_STAY { node: NodeId, model: Model } |world| {
        world.return_to_present()?;
        let old: Vec<_> = world.children(node)?.collect();
        let root = world.spawn_model(&model, Parent(node))?;
        old.into_iter().try_for_each(|child| world.despawn(child))?;
        world.graph.events.post(Some(node), || ModelSet { node, root });
        Ok(())
    }
}

/// A [`SetModel`](crate::SetModel) command put a model below a node. It is emitted on that node.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct ModelSet {
    /// The node that the command named.
    pub node: NodeId,
    /// Its new child, which has the model below it, and the animator if that has clips.
    pub root: NodeId,
}

impl Event for ModelSet {}
