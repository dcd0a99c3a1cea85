//! What a plugin declares, and the order of installation that follows from it.

use fourfold_core::Result;
use semver::{Version, VersionReq};

use super::refused;

/// The version of the interface that plugins are written to. It moves apart from the crate's.
pub const PLUGIN_API_VERSION: &str = "1.1.0";

/// A plugin's name and version, and what it needs. Versions and ranges are written as in Cargo.
#[derive(Clone, Debug, PartialEq, Eq)]
#[must_use]
pub struct Manifest {
    name: String,
    version: String,
    dependencies: Vec<(String, String)>,
    engine: String,
}

impl Manifest {
    /// A plugin that needs nothing.
    pub fn new(name: impl Into<String>, version: impl Into<String>) -> Self {
        Self { name: name.into(), version: version.into(), dependencies: Vec::new(), engine: "*".into() }
    }

    /// Needs another plugin, with a version in a range.
    pub fn requires(mut self, plugin: impl Into<String>, range: impl Into<String>) -> Self {
        self.dependencies.push((plugin.into(), range.into()));
        self
    }

    /// Needs [`PLUGIN_API_VERSION`](crate::PLUGIN_API_VERSION) to be in a range.
    pub fn engine(self, range: impl Into<String>) -> Self {
        Self { engine: range.into(), ..self }
    }

    fn parse(self) -> Result<Declared> {
        let name = &self.name;
        let bad = |text: &str, error| {
            refused(format!("the plugin {name:?} has a bad version or range {text:?}")).caused_by(error)
        };
        let version = |text: &str| Version::parse(text).map_err(|error| bad(text, error));
        let range = |text: &str| VersionReq::parse(text).map_err(|error| bad(text, error));
        if !range(&self.engine)?.matches(&version(PLUGIN_API_VERSION)?) {
            return Err(refused(format!(
                "the plugin {name:?} needs plugin API {}, and this is {PLUGIN_API_VERSION}",
                self.engine
            )));
        }
        let dependencies = self.dependencies.iter().map(|(plugin, text)| Ok((plugin.clone(), range(text)?)));
        Ok(Declared {
            name: name.clone(),
            version: version(&self.version)?,
            dependencies: dependencies.collect::<Result<_>>()?,
        })
    }
}

#[derive(Clone)]
pub(super) struct Declared {
    pub(super) name: String,
    version: Version,
    dependencies: Vec<(String, VersionReq)>,
}

impl Declared {
    pub(super) fn depends_on(&self, plugin: &str) -> bool {
        self.dependencies.iter().any(|(name, _)| name == plugin)
    }
}

/// The new plugins in their order of installation, each with its index among `manifests`.
pub(super) fn order(
    present: &[&Declared],
    manifests: impl Iterator<Item = Manifest>,
) -> Result<Vec<(usize, Declared)>> {
    let mut waiting: Vec<(usize, Declared)> =
        manifests.map(Manifest::parse).collect::<Result<Vec<_>>>()?.into_iter().enumerate().collect();
    let all = || present.iter().copied().chain(waiting.iter().map(|(_, plugin)| plugin));
    for (_, Declared { name, dependencies, .. }) in &waiting {
        if all().filter(|other| other.name == *name).count() > 1 {
            return Err(refused(format!("there are two plugins named {name:?}")));
        }
        for (needed, range) in dependencies {
            let found = all().find(|other| other.name == *needed).map(|other| &other.version);
            if !found.is_some_and(|version| range.matches(version)) {
                let found = found.map_or("missing".to_owned(), Version::to_string);
                return Err(refused(format!("the plugin {name:?} needs {needed:?} {range}, which is {found}")));
            }
        }
    }
    let mut ordered = Vec::new();
    while !waiting.is_empty() {
        let ready =
            waiting.iter().position(|(_, plugin)| !waiting.iter().any(|(_, other)| plugin.depends_on(&other.name)));
        let Some(ready) = ready else {
            let names: Vec<_> = waiting.iter().map(|(_, plugin)| &plugin.name).collect();
            return Err(refused(format!("there is a cycle of dependencies among the plugins {names:?}")));
        };
        ordered.push(waiting.remove(ready));
    }
    Ok(ordered)
}
