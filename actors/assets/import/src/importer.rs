//! A source, its formats and its limits.

use std::any::{Any, TypeId};
use std::fmt;
use std::sync::Arc;

use fourfold_core::{FileLimits, Result};

use crate::import::Imported;
use crate::session::Session;
use crate::{Asset, Format, Import, Source, Tracker};

type Reader = dyn Fn(&Import<'_>) -> Result<Box<dyn Any>> + Send + Sync;

/// Reads assets from a source, on the calling thread. No file can reach outside the source.
#[derive(Clone)]
#[must_use]
pub struct Importer {
    pub(crate) source: Arc<dyn Source>,
    pub(crate) limits: FileLimits,
    formats: Vec<(TypeId, &'static [&'static str], Arc<Reader>)>,
}

impl Importer {
    /// With the default limits, and no added format.
    pub fn new(source: impl Source) -> Self {
        Self { source: Arc::new(source), limits: FileLimits::default(), formats: Vec::new() }
    }

    /// Changes how much a file may ask for.
    pub fn limits(mut self, change: impl FnOnce(&mut FileLimits)) -> Self {
        change(&mut self.limits);
        self
    }

    /// Adds a format. For its files, it takes the place of any other reader of its asset.
    pub fn format<F: Format>(mut self, format: F) -> Self {
        let read = move |import: &Import<'_>| Ok(Box::new(format.import(import)?) as Box<dyn Any>);
        self.formats.insert(0, (TypeId::of::<F::Asset>(), F::EXTENSIONS, Arc::new(read)));
        self
    }

    /// Reads an asset, by its path in the source.
    ///
    /// # Errors
    ///
    /// The file, or one that it names, is missing, damaged, outside the source or past a limit.
    pub fn load<A: Asset>(&self, path: &str) -> Result<A> {
        Ok(self.track(path, &Tracker::default())?.asset)
    }

    #[doc(hidden)]
    pub fn track<A: Asset>(&self, path: &str, tracker: &Tracker) -> Result<Imported<A>> {
        let loaded = Session::new(self, tracker).load(path);
        // An importer may have taken the stop for a file that it can do without.
        (tracker.check().and(loaded))
            .map_err(|error| error.context(format_args!("cannot load {}", self.source.describe(path))))
    }

    #[doc(hidden)]
    pub fn source(&self) -> &dyn Source {
        &*self.source
    }

    pub(crate) fn read<A: Asset>(&self, import: &Import<'_>) -> Result<A> {
        let suits = |kind, extensions: &[&str]| {
            kind == TypeId::of::<A>() && (extensions.is_empty() || extensions.iter().any(|it| import.has_extension(it)))
        };
        match self.formats.iter().find(|(kind, extensions, _)| suits(*kind, extensions)) {
            Some((.., read)) => Ok(*read(import)?.downcast().expect("it was found by its type")),
            None => A::import(import),
        }
    }
}

impl fmt::Debug for Importer {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Importer").field("limits", &self.limits).finish_non_exhaustive()
    }
}
