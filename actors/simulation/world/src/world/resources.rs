//! Resources: the application's state that belongs to no node.

use std::any::Any;
use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use fourfold_core::content_store::Fidelity;
use fourfold_core::measure::Measure;
use fourfold_core::{Error, ErrorCode, Result, codec, content_store};
use fourfold_graph::{ChangeLog, Digest, Footprint, Patch};
use fourfold_notation::{JsonError, from_value};
use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::Value;

use super::World;
use super::data::{Read, Reader, defaults, merge, written_exactly};
use crate::migration::Migration;

/// State of which a world has one. It is part of the state hash, as a [`Component`](crate::Component) is.
pub trait Resource: Clone + Serialize + DeserializeOwned + Send + Sync + 'static {
    /// The name that snapshots and messages know it by. No two types in a world may share one.
    const NAME: &'static str;

    /// What brings one from an older scene file up to date.
    const MIGRATIONS: &'static [Migration] = &[];

    /// Whether it is left out of every save, hash, history and recording, as a [`Transient`](crate::Transient) node is.
    const TRANSIENT: bool = false;
}

trait AnyResource: Any + Send + Sync {
    fn is_transient(&self) -> bool;
    fn digest(&self, digest: &mut Digest);
    fn measure(&self) -> Measure;
    fn duplicate(&self) -> Arc<dyn AnyResource>;
    fn encode(&self) -> Result<Vec<u8>>;
    fn check_stored(&self, fidelity: Fidelity) -> Result<()>;
    fn write(&self) -> Result<Value, JsonError>;
    /// Another of its type, from such data.
    fn read(&self, data: Value) -> Option<Arc<dyn AnyResource>>;
}

impl<T: Resource> AnyResource for T {
    fn is_transient(&self) -> bool {
        T::TRANSIENT
    }

    fn digest(&self, digest: &mut Digest) {
        digest.add(&T::NAME);
        digest.add_own(self);
    }

    fn measure(&self) -> Measure {
        let mut measure = Measure::default();
        measure.add_exactly(self);
        measure
    }

    fn duplicate(&self) -> Arc<dyn AnyResource> {
        Arc::new(self.clone())
    }

    fn encode(&self) -> Result<Vec<u8>> {
        codec::encode(self)
    }

    fn check_stored(&self, fidelity: Fidelity) -> Result<()> {
        content_store::check_stored(T::NAME, self, fidelity)
    }

    fn write(&self) -> Result<Value, JsonError> {
        written_exactly(self)
    }

    fn read(&self, data: Value) -> Option<Arc<dyn AnyResource>> {
        Some(Arc::new(serde_json::from_value::<T>(data).ok()?))
    }
}

fn digest_of(resource: &Arc<dyn AnyResource>) -> u64 {
    let mut digest = Digest::default();
    resource.digest(&mut digest);
    digest.finish()
}

fn add_footprint(resource: &Arc<dyn AnyResource>, footprint: &mut Footprint) {
    let Measure { heap_bytes, assets, .. } = resource.measure();
    footprint.add_shared(resource, size_of_val(&**resource) + heap_bytes);
    footprint.add_assets(assets);
}

pub(crate) fn load_resource<T: Resource>(resources: &mut Resources, bytes: &[u8]) -> Result<()> {
    let resource = codec::decode::<T>(bytes)?;
    // The type may have become transient since it was stored.
    if !T::TRANSIENT {
        resources.put(T::NAME, Some(Arc::new(resource)));
    }
    Ok(())
}

/// Snapshots share each resource until it is written.
#[derive(Clone, Default)]
pub(crate) struct Resources {
    all: BTreeMap<&'static str, Arc<dyn AnyResource>>,
    log: ChangeLog<&'static str>,
}

impl Resources {
    fn persistent(&self) -> impl Iterator<Item = (&'static str, &Arc<dyn AnyResource>)> {
        self.all.iter().filter(|(_, resource)| !resource.is_transient()).map(|(name, resource)| (*name, resource))
    }

    fn put(&mut self, name: &'static str, resource: Option<Arc<dyn AnyResource>>) {
        if resource.iter().chain(self.all.get(name)).any(|resource| !resource.is_transient()) {
            self.log.note(name);
        }
        match resource {
            Some(resource) => self.all.insert(name, resource),
            None => self.all.remove(name),
        };
    }

    fn get_mut<T: Resource>(&mut self) -> Option<&mut T> {
        let resource = self.all.get_mut(T::NAME)?;
        if !T::TRANSIENT {
            self.log.note(T::NAME);
        }
        if Arc::get_mut(resource).is_none() {
            *resource = resource.duplicate();
        }
        (Arc::get_mut(resource)? as &mut dyn Any).downcast_mut()
    }

    pub(crate) fn encoded(&self) -> impl Iterator<Item = (&'static str, Result<Vec<u8>>)> {
        self.persistent().map(|(name, resource)| (name, resource.encode()))
    }

    pub(crate) fn check_stored(&self, fidelity: Fidelity) -> Result<()> {
        self.persistent().try_for_each(|(_, resource)| resource.check_stored(fidelity))
    }

    pub(crate) fn written(&self) -> impl Iterator<Item = (&'static str, Result<Value, JsonError>)> {
        self.persistent().map(|(name, resource)| (name, resource.write()))
    }

    /// Takes each of the other's that it lacks.
    pub(crate) fn fill_from(&mut self, other: &Self) {
        other.all.iter().for_each(|(name, resource)| _ = self.all.entry(name).or_insert_with(|| resource.clone()));
    }

    /// The names of those that the other lacks, has besides, or has with another value.
    pub(crate) fn differing(&self, other: &Self) -> Vec<&'static str> {
        let differs = |name: &&str| match (self.all.get(name), other.all.get(name)) {
            (Some(ours), Some(theirs)) => !Arc::ptr_eq(ours, theirs) && digest_of(ours) != digest_of(theirs),
            _ => true,
        };
        let names = BTreeSet::from_iter(self.persistent().chain(other.persistent()).map(|(name, _)| name));
        names.into_iter().filter(differs).collect()
    }

    /// Has one as the other has it, or lacks it as that does.
    pub(crate) fn copy_one(&mut self, other: &Self, name: &'static str) {
        self.put(name, other.all.get(name).cloned());
    }

    /// Gives one the fields in which `to` differs from `from`. One that its data would not give back exactly is taken whole.
    pub(crate) fn merge_one(&mut self, from: &Self, to: &Self, name: &'static str) {
        let merged = || {
            let (own, from, to) = (self.all.get(name)?, from.all.get(name)?, to.all.get(name)?);
            let mut data = (digest_of(own) != digest_of(from)).then(|| own.write().ok())??;
            own.read(data.clone()).filter(|copy| digest_of(copy) == digest_of(own))?;
            merge(&mut data, &from.write().ok()?, &to.write().ok()?);
            own.read(data)
        };
        self.put(name, merged().or_else(|| to.all.get(name).cloned()));
    }

    pub(crate) fn discard(&mut self, name: &str) {
        if let Some((&name, _)) = self.all.get_key_value(name) {
            self.put(name, None);
        }
    }

    pub(crate) fn digest(&self, digest: &mut Digest) {
        self.persistent().for_each(|(_, resource)| resource.digest(digest));
    }

    pub(crate) fn has_transients(&self) -> bool {
        self.all.values().any(|resource| resource.is_transient())
    }

    pub(crate) fn take_transient(&mut self) -> Self {
        Self { all: self.all.extract_if(.., |_, resource| resource.is_transient()).collect(), ..Self::default() }
    }

    pub(crate) fn set_logging(&mut self, is_open: bool) {
        self.log.reset(is_open);
    }

    pub(crate) fn writes(&self) -> u64 {
        self.log.writes()
    }

    pub(crate) fn add_changes(&self, patch: &mut Patch<World>) {
        for name in self.log.sorted() {
            let resource = self.all.get(name).cloned();
            resource.iter().for_each(|resource| add_footprint(resource, &mut patch.footprint));
            patch.add(move |world, _| {
                if !world.history.as_ref().is_some_and(|history| history.spares(name)) {
                    world.resources.put(name, resource.clone());
                }
            });
        }
    }

    pub(crate) fn add_footprint(&self, footprint: &mut Footprint) {
        self.all.values().for_each(|resource| add_footprint(resource, footprint));
    }
}

fn missing<T: Resource>() -> Error {
    Error::new(ErrorCode::NotFound, format!("the world has no {} resource", T::NAME))
}

impl World {
    /// Adds a resource, or replaces the one of its type.
    pub fn insert_resource<T: Resource>(&mut self, resource: T) -> Result<()> {
        self.register_resource::<T>()?;
        self.note_use_of::<T>();
        self.resources.put(T::NAME, Some(Arc::new(resource)));
        Ok(())
    }

    /// A resource.
    pub fn resource<T: Resource>(&self) -> Result<&T> {
        self.note_use_of::<T>();
        self.resources.all.get(T::NAME).and_then(|found| (&**found as &dyn Any).downcast_ref()).ok_or_else(missing::<T>)
    }

    /// A resource, to change.
    pub fn resource_mut<T: Resource>(&mut self) -> Result<&mut T> {
        self.note_use_of::<T>();
        self.resources.get_mut().ok_or_else(missing::<T>)
    }

    /// Takes a resource out of the world.
    pub fn remove_resource<T: Resource>(&mut self) -> Result<T> {
        let resource = self.resource::<T>()?.clone();
        self.resources.put(T::NAME, None);
        Ok(resource)
    }

    fn note_use_of<T: Resource>(&self) {
        if T::TRANSIENT {
            self.graph.nodes.transient.note_use();
        }
    }
}

pub(super) fn resource_reader<T: Resource>() -> Reader {
    let read: Read = |value| {
        let (resource, strays) = from_value::<T>(value, defaults::table())?;
        Ok((Box::new(move |world: &mut World, _| world.insert_resource(resource.clone())), strays))
    };
    Reader { probe: None, read, migrations: T::MIGRATIONS, is_repeatable: false }
}
