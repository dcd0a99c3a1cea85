//! Tools: ways of working on the scene, of which one is in use at a time.

use std::collections::BTreeMap;
use std::sync::Arc;

use super::refused;
use crate::{Error, ErrorCode, Result, Scope, World};

capability! {
    /// Lets a plugin bring an editing tool, such as a ruler or a brush.
    Tools, revocable: true
}

type Begin = Arc<dyn Fn(&mut World, &mut Scope) -> Result<()> + Send + Sync>;

#[derive(Default)]
struct Toolbox {
    tools: BTreeMap<&'static str, Begin>,
    active: Option<(&'static str, Scope)>,
}

impl Tools {
    /// Adds a tool. `begin` is called each time that it is taken up, and gives its listeners and its transient nodes to the scope,
    /// which is released when it is put down.
    ///
    /// # Errors
    ///
    /// The name is taken.
    pub fn add(
        &self,
        world: &mut World,
        scope: &mut Scope,
        name: &'static str,
        begin: impl Fn(&mut World, &mut Scope) -> Result<()> + Send + Sync + 'static,
    ) -> Result<()> {
        if Self::names(world).any(|known| known == name) {
            return Err(refused(format!("there is already a tool named {name:?}")));
        }
        world.program_data_mut::<Toolbox>().tools.insert(name, Arc::new(begin));
        scope.defer(move |world| {
            if Self::active(world) == Some(name) {
                Self::deactivate(world);
            }
            world.program_data_mut::<Toolbox>().tools.remove(name);
        });
        Ok(())
    }

    /// The names of a world's tools, for a toolbar.
    pub fn names(world: &World) -> impl Iterator<Item = &'static str> {
        world.program_data::<Toolbox>().into_iter().flat_map(|toolbox| toolbox.tools.keys().copied())
    }

    /// The one that is in use. That is the user's choice, and is in no snapshot.
    pub fn active(world: &World) -> Option<&'static str> {
        Some(world.program_data::<Toolbox>()?.active.as_ref()?.0)
    }

    /// Puts down the tool that is in use, and takes up another.
    ///
    /// # Errors
    ///
    /// There is no such tool, which changes nothing. Or it fails to begin, which leaves none in use.
    pub fn activate(world: &mut World, name: &str) -> Result<()> {
        let found =
            world.program_data_mut::<Toolbox>().tools.get_key_value(name).map(|(name, begin)| (*name, begin.clone()));
        let (name, begin) =
            found.ok_or_else(|| Error::new(ErrorCode::NotFound, format!("there is no tool named {name:?}")))?;
        Self::deactivate(world);
        let mut scope = Scope::new();
        let begun = begin(world, &mut scope);
        world.program_data_mut::<Toolbox>().active = Some((name, scope));
        begun.inspect_err(|_| Self::deactivate(world))
    }

    /// Puts down the tool that is in use, if one is.
    pub fn deactivate(world: &mut World) {
        if let Some((_, scope)) = world.program_data_mut::<Toolbox>().active.take() {
            scope.release(world);
        }
    }
}
