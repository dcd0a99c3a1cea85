//! Resources: the application's state that belongs to no node.

use std::any::Any;
use std::collections::BTreeMap;

use fourfold_messages::{Error, ErrorCode, Result, codec};
use fourfold_notation::{Flaw, Style};
use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::Value;

use crate::digest::Digest;
use crate::scene_file::written;
use crate::{Migration, World};

/// State of which a world has one. It is part of the state hash, as a [`Component`](crate::Component) is.
pub trait Resource: Clone + Serialize + DeserializeOwned + Send + Sync + 'static {
    /// The name that snapshots and messages know it by. No two types in a world may share one.
    const NAME: &'static str;

    /// What brings one from an older scene file up to date.
    const MIGRATIONS: &'static [Migration] = &[];
}

trait AnyResource: Any + Send + Sync {
    fn digest(&self, digest: &mut Digest);
    fn duplicate(&self) -> Box<dyn AnyResource>;
    fn encode(&self) -> Result<Vec<u8>>;
    fn write(&self) -> Result<Value, Flaw>;
}

impl<T: Resource> AnyResource for T {
    fn digest(&self, digest: &mut Digest) {
        digest.add(&(T::NAME, self));
    }

    fn duplicate(&self) -> Box<dyn AnyResource> {
        Box::new(self.clone())
    }

    fn encode(&self) -> Result<Vec<u8>> {
        codec::encode(self)
    }

    fn write(&self) -> Result<Value, Flaw> {
        written(self, Style::Full)
    }
}

impl Clone for Box<dyn AnyResource> {
    fn clone(&self) -> Self {
        self.duplicate()
    }
}

pub(crate) fn load_resource<T: Resource>(resources: &mut Resources, bytes: &[u8]) -> Result<()> {
    resources.0.insert(T::NAME, Box::new(codec::decode::<T>(bytes)?));
    Ok(())
}

#[derive(Clone, Default)]
pub(crate) struct Resources(BTreeMap<&'static str, Box<dyn AnyResource>>);

impl Resources {
    pub(crate) fn encoded(&self) -> impl Iterator<Item = (&'static str, Result<Vec<u8>>)> {
        self.0.iter().map(|(name, resource)| (*name, resource.encode()))
    }

    pub(crate) fn written(&self) -> impl Iterator<Item = (&'static str, Result<Value, Flaw>)> {
        self.0.iter().map(|(name, resource)| (*name, resource.write()))
    }

    /// Takes a copy of each of the other's that it lacks.
    pub(crate) fn fill_from(&mut self, other: &Self) {
        other.0.iter().for_each(|(name, resource)| _ = self.0.entry(name).or_insert_with(|| resource.clone()));
    }

    /// Has one as the other has it, or lacks it as that does.
    pub(crate) fn copy_one(&mut self, other: &Self, name: &str) {
        self.discard(name);
        self.0.extend(other.0.get_key_value(name).map(|(name, resource)| (*name, resource.clone())));
    }

    pub(crate) fn discard(&mut self, name: &str) {
        self.0.remove(name);
    }

    pub(crate) fn digest(&self, digest: &mut Digest) {
        self.0.values().for_each(|resource| resource.digest(digest));
    }
}

fn missing<T: Resource>() -> Error {
    Error::new(ErrorCode::NotFound, format!("the world has no {} resource", T::NAME))
}

impl World {
    /// Adds a resource, or replaces the one of its type.
    pub fn insert_resource<T: Resource>(&mut self, resource: T) -> Result<()> {
        self.register_resource::<T>()?;
        self.resources.0.insert(T::NAME, Box::new(resource));
        Ok(())
    }

    /// A resource.
    pub fn resource<T: Resource>(&self) -> Result<&T> {
        self.resources.0.get(T::NAME).and_then(|found| (&**found as &dyn Any).downcast_ref()).ok_or_else(missing::<T>)
    }

    /// A resource, to change.
    pub fn resource_mut<T: Resource>(&mut self) -> Result<&mut T> {
        let found = self.resources.0.get_mut(T::NAME);
        found.and_then(|found| (&mut **found as &mut dyn Any).downcast_mut()).ok_or_else(missing::<T>)
    }

    /// Takes a resource out of the world.
    pub fn remove_resource<T: Resource>(&mut self) -> Result<T> {
        let resource = self.resource::<T>()?.clone();
        self.resources.0.remove(T::NAME);
        Ok(resource)
    }
}
