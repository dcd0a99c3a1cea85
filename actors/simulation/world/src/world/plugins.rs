//! Plugins: values that add to a world, with declared dependencies and typed capabilities.

mod manifest;

use std::any::{Any, TypeId};
use std::fmt;
use std::sync::Arc;

use fourfold_core::{Error, ErrorCode, Result};
use rustc_hash::FxHashMap;

use super::World;
use super::scope::Scope;
use manifest::Declared;
pub use manifest::{Manifest, PLUGIN_API_VERSION};

/// Something that adds systems, handlers, nodes or capabilities to a world. It is a value that the application
/// supplies, and runs with the application's authority: no file can name one.
pub trait Plugin: Send + Sync + 'static {
    /// Its name and version, and what it needs.
    fn manifest(&self) -> Manifest;

    /// Adds its things. Whatever it gives to `scope` is released when it is uninstalled.
    fn install(&self, world: &mut World, scope: &mut Scope, capabilities: &mut Grants) -> Result<()>;
}

/// A service that the application or a plugin provides, and that plugins ask for by its type.
pub trait Capability: Send + Sync + 'static {
    /// The name that messages know it by.
    const NAME: &'static str;
    /// Whether what is done through it can be undone. A plugin that takes one that cannot is there for good.
    const REVOCABLE: bool = true;

    /// The one that every world provides, if it is the engine's own.
    #[doc(hidden)]
    fn built_in() -> Option<Self>
    where
        Self: Sized,
    {
        None
    }
}

#[derive(Clone)]
struct Offer {
    name: &'static str,
    revocable: bool,
    value: Arc<dyn Any + Send + Sync>,
}

impl Offer {
    fn of<C: Capability>(capability: C) -> Self {
        Self { name: C::NAME, revocable: C::REVOCABLE, value: Arc::new(capability) }
    }
}

type Offers = FxHashMap<TypeId, Offer>;

fn refused(message: String) -> Error {
    Error::new(ErrorCode::PluginRefused, message)
}

fn offer<C: Capability>(offers: &mut Offers, capability: C) -> Result<()> {
    if offers.contains_key(&TypeId::of::<C>()) {
        return Err(refused(format!("the capability {} is already provided", C::NAME)));
    }
    offers.insert(TypeId::of::<C>(), Offer::of(capability));
    Ok(())
}

/// The capabilities as a plugin sees them while it installs. What it takes and gives is remembered.
pub struct Grants {
    offers: Offers,
    taken: Vec<TypeId>,
    given: Vec<TypeId>,
}

impl Grants {
    /// A capability, or an error that names it.
    pub fn require<C: Capability>(&mut self) -> Result<Arc<C>> {
        if let Some(built_in) = C::built_in() {
            self.offers.entry(TypeId::of::<C>()).or_insert(Offer::of(built_in));
        }
        let found = self.offers.get(&TypeId::of::<C>()).and_then(|offer| offer.value.clone().downcast().ok());
        let found = found.ok_or_else(|| refused(format!("nothing provides the capability {}", C::NAME)))?;
        self.taken.push(TypeId::of::<C>());
        Ok(found)
    }

    /// Offers a capability to the plugins that install later, for as long as this one is installed.
    pub fn provide<C: Capability>(&mut self, capability: C) -> Result<()> {
        offer(&mut self.offers, capability)?;
        self.given.push(TypeId::of::<C>());
        Ok(())
    }
}

impl fmt::Debug for Grants {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_set().entries(self.offers.values().map(|offer| offer.name)).finish()
    }
}

struct Installed {
    declared: Declared,
    scope: Scope,
    taken: Vec<TypeId>,
    given: Vec<TypeId>,
}

#[derive(Default)]
pub(crate) struct Plugins {
    installed: Vec<Installed>,
    offers: Offers,
}

impl Plugins {
    /// A copy for a snapshot.
    pub(crate) fn share(&self) -> Self {
        let share = |Installed { declared, scope, taken, given }: &Installed| Installed {
            declared: declared.clone(),
            scope: scope.share(),
            taken: taken.clone(),
            given: given.clone(),
        };
        Self { installed: self.installed.iter().map(share).collect(), offers: self.offers.clone() }
    }
}

impl World {
    /// Offers a capability to plugins.
    pub fn provide<C: Capability>(&mut self, capability: C) -> Result<()> {
        self.note_unlogged_change();
        offer(&mut self.plugins.offers, capability)
    }

    /// Installs plugins, each after those that it depends on, and otherwise in the order given. That fixes the
    /// order of their systems, and so the result of a step.
    ///
    /// # Errors
    ///
    /// A dependency is missing, out of range or circular, a name is taken, or a plugin fails. The scopes of those
    /// that this call had installed are then released, last first.
    pub fn install_plugins(&mut self, plugins: &[&dyn Plugin]) -> Result<()> {
        let present: Vec<_> = self.plugins.installed.iter().map(|plugin| &plugin.declared).collect();
        let order = manifest::order(&present, plugins.iter().map(|plugin| plugin.manifest()))?;
        let before = self.plugins.installed.len();
        self.note_unlogged_change();
        for (index, declared) in order {
            let context = format!("the plugin {:?}", declared.name);
            let (mut scope, offers) = (Scope::new(), self.plugins.offers.clone());
            let mut grants = Grants { offers, taken: Vec::new(), given: Vec::new() };
            let outcome = plugins[index].install(self, &mut scope, &mut grants);
            let Grants { offers, taken, given } = grants;
            self.plugins
                .offers
                .extend(offers.into_iter().filter(|(kind, _)| given.contains(kind) || taken.contains(kind)));
            self.plugins.installed.push(Installed { declared, scope, taken, given });
            if let Err(error) = outcome {
                // Releasing one may uninstall others.
                while self.plugins.installed.len() > before {
                    self.release_plugin(self.plugins.installed.len() - 1);
                }
                return Err(error.context(context));
            }
        }
        Ok(())
    }

    /// The names of the installed plugins, in the order in which they were installed.
    pub fn plugins(&self) -> impl Iterator<Item = &str> {
        self.plugins.installed.iter().map(|plugin| plugin.declared.name.as_str())
    }

    /// Releases a plugin's scope and withdraws its capabilities.
    ///
    /// # Errors
    ///
    /// Another plugin depends on it or holds one of its capabilities, or it holds one that is not revocable.
    pub fn uninstall_plugin(&mut self, name: &str) -> Result<()> {
        let Plugins { installed, offers } = &self.plugins;
        let place = self.plugins().position(|known| known == name);
        let place = place.ok_or_else(|| Error::new(ErrorCode::NotFound, format!("no plugin {name:?} is installed")))?;
        let plugin = &installed[place];
        if let Some(pin) = plugin.taken.iter().filter_map(|taken| offers.get(taken)).find(|offer| !offer.revocable) {
            return Err(refused(format!(
                "the plugin {name:?} took the capability {}, which is not revocable",
                pin.name
            )));
        }
        let needs_it = |other: &&Installed| {
            other.declared.depends_on(name) || other.taken.iter().any(|taken| plugin.given.contains(taken))
        };
        if let Some(other) = installed[place + 1..].iter().find(needs_it) {
            return Err(refused(format!("the plugin {name:?} is needed by {:?}", other.declared.name)));
        }
        self.release_plugin(place);
        Ok(())
    }

    fn release_plugin(&mut self, place: usize) {
        let plugin = self.plugins.installed.remove(place);
        self.note_unlogged_change();
        self.plugins.offers.retain(|kind, _| !plugin.given.contains(kind));
        plugin.scope.release(self);
    }
}
