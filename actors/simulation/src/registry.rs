//! The types that a scene, a snapshot or a recording may name, and how to read each back.

use std::any::TypeId;
use std::collections::BTreeMap;

use fourfold_graphics::{Flipbook, Mask, PointCloud, Polyline, Shape2d, Sprite, Text};
use fourfold_messages::ui::{Accessible, Disabled, Layout, Tooltip};
use fourfold_messages::{
    Camera, Effects, Error, ErrorCode, FirstPerson, Fly, Highlight, Instances, LevelsOfDetail, Light, Material,
    Materials, Mesh, MorphWeights, Orbit, Result, Section, Skin, Space, Stacking, Trackball, require,
};
use fourfold_motion::ReferenceFrame;
use fourfold_solver::{Body, Collider, Joint, PhysicsWorld, SoftBody};

use crate::animation::{Accessor, Lent};
use crate::blending::Blend;
use crate::commands::{AnyCommand, ApplyImpulse, Despawn, Drive, OpenScene, Seek, SetModel, Teleport, load_command};
use crate::events::{Binder, bind_handler};
use crate::frames::Inertia;
use crate::particles::Brood;
use crate::physics::{JointRest, Sampler, sample_custom};
use crate::picking::Tester;
use crate::resources::{Resources, load_resource};
use crate::scene::load_store;
use crate::scene_file::{Reader, Unknown, component_reader, resource_reader};
use crate::{
    Agent, Animator, AnyComponent, Character, Command, Component, CustomField, Draggable, Emitter, Field, Follow,
    FollowPath, Handler, HitTest, Ik, JointCommand, LookAt, Motion, MoveTo, Resource, RotateTo, Shake, SpringArm,
    Surface, Timeline, World,
};

/// Readers by name. A name belongs to the first type that has it.
#[derive(Clone)]
pub(crate) struct Kinds<F> {
    what: &'static str,
    by_name: BTreeMap<&'static str, (TypeId, F)>,
}

impl<F: Copy> Kinds<F> {
    fn new(what: &'static str) -> Self {
        Self { what, by_name: BTreeMap::new() }
    }

    pub(crate) fn check<T: 'static>(&self, name: &str) -> Result<()> {
        let is_free = self.by_name.get(name).is_none_or(|(kind, _)| *kind == TypeId::of::<T>());
        require!(is_free, "another type of {} is named {name}", self.what);
        Ok(())
    }

    pub(crate) fn add<T: 'static>(&mut self, name: &'static str, reader: F) -> Result<()> {
        self.check::<T>(name)?;
        self.by_name.insert(name, (TypeId::of::<T>(), reader));
        Ok(())
    }

    pub(crate) fn each(&self) -> impl Iterator<Item = (&'static str, F)> {
        self.by_name.iter().map(|(name, (_, reader))| (*name, *reader))
    }

    pub(crate) fn find(&self, name: &str) -> Result<(&'static str, F)> {
        self.by_name.get_key_value(name).map(|(name, (_, reader))| (*name, *reader)).ok_or_else(|| {
            let what = self.what;
            Error::new(
                ErrorCode::InvalidData,
                format!("this world knows no {what} named {name}. Call `register_{what}` first"),
            )
        })
    }
}

#[derive(Clone, Copy)]
pub(crate) struct Readers<F> {
    pub(crate) snapshot: F,
    pub(crate) scene: Reader,
}

type ComponentReader = Readers<fn(&mut World, &[u8]) -> Result<()>>;
type ResourceReader = Readers<fn(&mut Resources, &[u8]) -> Result<()>>;
type CommandReader = fn(&[u8]) -> Result<Box<dyn AnyCommand>>;

/// It is the program's and not the state's, so a restore leaves it alone.
#[derive(Clone)]
pub(crate) struct Registry {
    pub(crate) components: Kinds<ComponentReader>,
    pub(crate) resources: Kinds<ResourceReader>,
    pub(crate) commands: Kinds<CommandReader>,
    pub(crate) handlers: Kinds<Binder>,
    pub(crate) fields: BTreeMap<String, Sampler>,
    pub(crate) testers: BTreeMap<&'static str, Tester>,
    /// By the digest of the name.
    pub(crate) properties: BTreeMap<u64, Accessor>,
}

impl Registry {
    pub(crate) fn add_component<T: AnyComponent>(&mut self) -> Result<()> {
        self.components.add::<T>(T::TYPE_NAME, Readers { snapshot: load_store::<T>, scene: component_reader::<T>() })
    }

    /// Of its components, resources and handlers.
    pub(crate) fn type_names(&self) -> impl Iterator<Item = &'static str> {
        self.components.by_name.keys().chain(self.resources.by_name.keys()).chain(self.handlers.by_name.keys()).copied()
    }

    pub(crate) fn type_count(&self) -> usize {
        self.components.by_name.len() + self.resources.by_name.len() + self.handlers.by_name.len()
    }

    /// About how much a copy holds.
    pub(crate) fn bytes(&self) -> usize {
        (self.components.by_name.len() + self.resources.by_name.len() + self.commands.by_name.len()) * 128
    }

    fn add_command<C: Command>(&mut self) -> Result<()> {
        self.commands.add::<C>(C::NAME, load_command::<C>)
    }
}

impl Default for Registry {
    fn default() -> Self {
        let mut registry = Self {
            components: Kinds::new("component"),
            resources: Kinds::new("resource"),
            commands: Kinds::new("command"),
            handlers: Kinds::new("handler"),
            fields: BTreeMap::new(),
            testers: BTreeMap::new(),
            properties: BTreeMap::new(),
        };
        macro_rules! add {
            ($how:ident: $($kind:ident)*) => {
                $(registry.$how::<$kind>().expect("built-in names differ");)*
            };
        }
        add!(add_component: Camera Instances LevelsOfDetail Light Material Materials Mesh MorphWeights Skin);
        add!(add_component: Brood Effects Emitter Highlight Section);
        add!(add_component: FirstPerson Fly Orbit Shake SpringArm Trackball);
        add!(add_component: Animator Blend Ik Lent Timeline);
        add!(add_component: Agent Follow FollowPath JointCommand LookAt Motion MoveTo RotateTo);
        add!(add_component: Body Character Collider Field Joint JointRest PhysicsWorld SoftBody);
        add!(add_component: Inertia ReferenceFrame Surface Unknown);
        add!(add_component: Flipbook Mask PointCloud Polyline Shape2d Space Sprite Stacking Text);
        add!(add_component: Accessible Disabled Draggable HitTest Layout Tooltip);
        registry.add_controls();
        add!(add_command: ApplyImpulse Despawn Drive OpenScene Seek SetModel Teleport);
        registry
    }
}

/// To read a scene, a snapshot or a recording, a world must know each of the application's types in it. Each call refuses a
/// name that another type has.
impl World {
    /// Makes a type of component known. One that has ever been on a node of this world already is.
    pub fn register_component<T: Component>(&mut self) -> Result<()> {
        self.registry.add_component::<T>()
    }

    /// Makes a type of resource known. One that has ever been in this world already is.
    pub fn register_resource<T: Resource>(&mut self) -> Result<()> {
        self.registry
            .resources
            .add::<T>(T::NAME, Readers { snapshot: load_resource::<T>, scene: resource_reader::<T>() })
    }

    /// Makes a type of command known, so that a recording which holds it can be replayed.
    pub fn register_command<C: Command>(&mut self) -> Result<()> {
        self.registry.add_command::<C>()
    }

    /// Makes a handler known. One that has ever listened in this world already is.
    pub fn register_handler<H: Handler>(&mut self) -> Result<()> {
        self.registry.handlers.add::<H>(H::NAME, bind_handler::<H>)
    }

    /// Makes a custom field, and its component, known. One that has ever been in this world already is.
    pub fn register_field<T: CustomField>(&mut self) -> Result<()> {
        self.register_component::<T>()?;
        self.registry.fields.insert(T::NAME.into(), sample_custom::<T>);
        Ok(())
    }
}
