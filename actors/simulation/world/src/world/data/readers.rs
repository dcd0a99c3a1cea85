//! How a type is read from its data.

use fourfold_core::{NodeId, Result};
use fourfold_notation::{JsonError, UnknownKey, from_value};
use serde_json::Value;

use super::defaults;
use super::schema::{Root, root};
use crate::component::Components;
use crate::migration::Migration;
use crate::world::World;
use crate::world::components::AnyComponent;

/// Checks a value that has been read, and puts it in the world: on the node, if it is a component.
pub(crate) type Installer = Box<dyn Fn(&mut World, Option<NodeId>) -> Result<()>>;
pub(crate) type Read = fn(&Value) -> Result<(Installer, Vec<UnknownKey>), JsonError>;

#[derive(Clone, Copy)]
pub(crate) struct Reader {
    /// What its schema is worked out from. Only tests need a built-in type's, since the published schema has it.
    pub(crate) probe: Option<Root>,
    pub(crate) read: Read,
    pub(crate) migrations: &'static [Migration],
    /// Whether a clone of a value is sure to be what reading its text again would give. The application's may make anything as they are read.
    pub(crate) is_repeatable: bool,
}

pub(crate) fn component_reader<T: AnyComponent>() -> Reader {
    let read: Read = |value| {
        let (component, strays) = from_value::<T>(value, defaults::table())?;
        let install = move |world: &mut World, node: Option<NodeId>| {
            world.check_component(&component, world.graph.site(node, None))?;
            node.map(|node| world.put(node, component.clone()));
            Ok(())
        };
        Ok((Box::new(install), strays))
    };
    Reader {
        probe: if cfg!(test) || !T::IS_BUILT_IN { Some(root::<T>) } else { None },
        read,
        migrations: T::UPGRADES,
        is_repeatable: T::IS_BUILT_IN || size_of::<T>() == 0,
    }
}
