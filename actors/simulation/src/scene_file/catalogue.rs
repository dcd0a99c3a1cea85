//! How each type of component and resource is read from a scene file, and in what order.

use fourfold_messages::{NodeId, Result};
use fourfold_notation::{Flaw, Stray, from_value};
use serde_json::Value;

use super::{Migration, defaults};
use crate::{AnyComponent, Resource, World};

/// Checks a value that has been read, and puts it in the world: on the node, if it is a component.
pub(super) type Installer = Box<dyn FnOnce(&mut World, Option<NodeId>) -> Result<()>>;
type Read = fn(&Value) -> Result<(Installer, Vec<Stray>), Flaw>;

#[derive(Clone, Copy)]
pub(crate) struct Reader {
    #[cfg(test)]
    pub(super) probe: super::schema::Root,
    pub(super) read: Read,
    pub(super) migrations: &'static [Migration],
}

pub(crate) fn component_reader<T: AnyComponent>() -> Reader {
    let read: Read = |value| {
        let (component, strays) = from_value::<T>(value, defaults::table())?;
        let install = |world: &mut World, node: Option<NodeId>| {
            world.check_component(&component, world.site(node, None))?;
            node.map(|node| world.put(node, component));
            Ok(())
        };
        Ok((Box::new(install), strays))
    };
    Reader {
        #[cfg(test)]
        probe: super::schema::root::<T>,
        read,
        migrations: T::UPGRADES,
    }
}

pub(crate) fn resource_reader<T: Resource>() -> Reader {
    let read: Read = |value| {
        let (resource, strays) = from_value::<T>(value, defaults::table())?;
        Ok((Box::new(|world: &mut World, _| world.insert_resource(resource)), strays))
    };
    Reader {
        #[cfg(test)]
        probe: super::schema::root::<T>,
        read,
        migrations: T::MIGRATIONS,
    }
}

/// These follow from other components, or are running state, so a scene's nodes never have them.
pub(super) const DERIVED: [&str; 3] = ["Brood", "Inertia", "Unknown"];

/// Components are put on their nodes a type at a time, by this and then by name. Each finds what it depends on, and
/// a body has the first claim on its node, then a mover, and then an animation.
pub(super) fn rank(component: &str) -> usize {
    const EARLY: [&str; 4] = ["PhysicsWorld", "ReferenceFrame", "Blend", "Body"];
    const LATE: [&str; 8] =
        ["Flipbook", "Viewport", "SoftBody", "Joint", "JointRest", "JointCommand", "Animator", "Timeline"];
    let late = || LATE.iter().position(|&name| name == component).map_or(0, |place| place + 1) + EARLY.len();
    EARLY.iter().position(|&name| name == component).unwrap_or_else(late)
}
