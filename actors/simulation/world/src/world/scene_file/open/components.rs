//! Installing a scene's components and resources. Text that has just been read is not read again.

use std::collections::BTreeMap;

use fourfold_core::{Recent, Result, scene_names};
use fourfold_notation::{Route, UnknownKey, nearest, parse, unmarked};
use serde_json::Value;

use super::{Opening, WARNING_LIMIT, lacks_something, route};
use crate::component::Exposure;
use crate::migration::{migrate, version};
use crate::world::data::{Installer, Reader};

/// What was done with a component.
pub(super) enum InstallOutcome {
    /// With what would install it on another node, if reading it had no other effect.
    Installed(Option<Installer>),
    /// It needs something that is not there.
    Wanting(fourfold_core::Error, Value),
}

/// Nodes by their places in the file, each with the text of its component.
type Holders<'a> = Vec<(u32, &'a str)>;

impl<'a> Opening<'a> {
    /// By rank and name, the nodes that have each type, with its text there.
    fn components_by_type(&self) -> Result<impl Iterator<Item = ((i32, String), Holders<'a>)> + use<'a>> {
        let (mut numbers, mut lists, mut recent) =
            (BTreeMap::new(), Vec::<Vec<_>>::new(), Recent::<(&str, Vec<_>)>::default());
        for (index, _) in self.scene.outline.in_order() {
            let object = self.object(Some(index));
            let Some(text) = object.get("components") else { continue };
            let parts = match recent.entry(text) {
                Some((known, parts)) if *known == text => parts,
                entry => {
                    let numbered = object.parts("components")?.into_iter().map(|(name, part)| {
                        let (rank, count) = (
                            self.world.registry.components.find(&name).map_or(0, |(_, kind)| kind.rank),
                            numbers.len(),
                        );
                        (*numbers.entry((rank, name)).or_insert(count), part)
                    });
                    &mut entry.insert((text, numbered.collect())).1
                }
            };
            lists.resize_with(numbers.len(), Vec::new);
            parts.iter().for_each(|&(number, part)| lists[number].push((index, part)));
        }
        Ok(numbers.into_iter().map(move |(kind, number)| (kind, std::mem::take(&mut lists[number]))))
    }

    pub(super) fn install_components(&mut self) -> Result<()> {
        for ((rank, name), all) in self.components_by_type()? {
            self.install_copies(Some((rank, &name)))?;
            let found =
                self.world.registry.components.find(&name).ok().filter(|(_, kind)| kind.exposure != Exposure::Derived);
            let (reader, mut wanting) = (found.map(|(_, kind)| kind.scene), Vec::new());
            let mut recent = Recent::<(&str, Installer)>::default();
            for (index, text) in all {
                let (entry, node) = (recent.entry(text), self.node(Some(index)));
                if entry.as_ref().is_some_and(|(known, install)| *known == text && install(self.world, node).is_ok()) {
                    continue;
                }
                match self.install(Some(index), (&name, text), reader)? {
                    InstallOutcome::Installed(install) => *entry = install.map(|install| (text, install)),
                    InstallOutcome::Wanting(..) => wanting.push((index, text)),
                }
            }
            // A gear may come before its joints.
            for (index, text) in wanting {
                if let InstallOutcome::Wanting(error, value) = self.install(Some(index), (&name, text), reader)? {
                    let (object, route) = (self.object(Some(index)), route(&["components", &name]));
                    self.warn(Some(index), || format!("{}: it has no effect: {error:#}", object.place(&route)));
                    self.keep(Some(index), route, value);
                }
            }
        }
        Ok(())
    }

    /// Installs a node's component, or with no node a resource.
    pub(super) fn install(
        &mut self,
        index: Option<u32>,
        (name, text): (&str, &str),
        reader: Option<Reader>,
    ) -> Result<InstallOutcome> {
        let (object, section) = (self.object(index), if index.is_some() { "components" } else { "resources" });
        let within = |inner: Route| inner.under(name).under(section);
        let place = || object.place(&within(Route::default()));
        let mut value = parse(text).map_err(|flaw| object.fault(&within(Route::default()), flaw))?;
        let Some(Reader { read, migrations, is_repeatable, .. }) = reader else {
            let registry = &self.world.registry;
            let is_heard = self.warnings.len() < WARNING_LIMIT;
            let hint = if is_heard && index.is_some() {
                nearest(name, registry.components.each().map(|it| it.0))
            } else {
                String::new()
            };
            self.warn(index, || {
                format!("{}: there is no such type here, so it has no effect. It may need a plugin{hint}", place())
            });
            self.keep(index, within(Route::default()), value);
            return Ok(InstallOutcome::Installed(None));
        };
        let versions = if index.is_some() { &self.versions.components } else { &self.versions.resources };
        let from = versions.get(name).copied().unwrap_or(1);
        let losses = migrate(unmarked(&mut value), from, migrations).map_err(|error| error.context(place()))?;
        self.has_migrated |= from != version(migrations);
        let room = self.names.room.get();
        let (install, strays) = scene_names::reading(&self.names, || read(&value))
            .map_err(|flaw| object.fault(&within(flaw.route.unwrap_or_default()), flaw.message))?;
        if self.names.uses_placeholder.take() && self.world.graph.placeholder.is_none() {
            self.world.graph.placeholder = Some(self.world.spawn(())?);
        }
        let node = self.node(index);
        match install(self.world, node) {
            Err(error) if lacks_something(&error) => return Ok(InstallOutcome::Wanting(error, value)),
            installed => {
                installed.map_err(|error| object.fault(&within(Route::default()), format_args!("{error:#}")))?
            }
        }
        // A blank texture is made anew each time that it is read, and counts against the limit.
        let is_repeatable = is_repeatable && losses.is_empty() && strays.is_empty() && room == self.names.room.get();
        losses.iter().for_each(|loss| self.warn(index, || format!("{}: in migrating it, {loss}", place())));
        self.keep_strays(
            index,
            strays.into_iter().map(|stray| UnknownKey { route: within(stray.route), ..stray }),
            &[],
        );
        Ok(InstallOutcome::Installed(is_repeatable.then_some(install)))
    }
}
