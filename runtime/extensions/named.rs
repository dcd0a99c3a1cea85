//! The extension points that other code looks up: formats by the ending of a file's name, and shader nodes by their own.

use std::any::Any;
use std::collections::BTreeMap;
use std::sync::Arc;

use super::refused;
use crate::shader::Expr;
use crate::{Error, ErrorCode, Format, Import, Importer, Result, Scope, Source, World};

capability! {
    /// Lets a plugin bring a file format.
    AssetFormats, revocable: true
}

type AddFormat = Arc<dyn Fn(Importer) -> Importer + Send + Sync>;

#[derive(Default)]
struct Formats(Vec<AddFormat>);

struct SharedFormat<F>(Arc<F>);

impl<F: Format> Format for SharedFormat<F> {
    type Asset = F::Asset;
    const EXTENSIONS: &'static [&'static str] = F::EXTENSIONS;

    fn import(&self, import: &Import<'_>) -> Result<F::Asset> {
        self.0.import(import)
    }
}

impl AssetFormats {
    /// Adds a format to each [`importer`](Self::importer) that is made from now on.
    pub fn add(&self, world: &mut World, scope: &mut Scope, format: impl Format) {
        let format = Arc::new(format);
        let add: AddFormat = Arc::new(move |importer| importer.format(SharedFormat(format.clone())));
        world.program_data_mut::<Formats>().0.push(add.clone());
        scope.defer(move |world| world.program_data_mut::<Formats>().0.retain(|known| !Arc::ptr_eq(known, &add)));
    }

    /// An importer that has the formats of a world's plugins.
    pub fn importer(world: &World, source: impl Source) -> Importer {
        let formats = world.program_data::<Formats>().into_iter().flat_map(|formats| &formats.0);
        formats.fold(Importer::new(source), |importer, add| add(importer))
    }
}

capability! {
    /// Lets a plugin bring a node for shader graphs. It is made of the built-in operations, so a file that has one opens without
    /// the plugin.
    ShaderNodes, revocable: true
}

#[derive(Default)]
struct Nodes(BTreeMap<&'static str, Box<dyn Any + Send + Sync>>);

type ShaderNode<I, O> = Box<dyn Fn(I) -> Expr<O> + Send + Sync>;

impl ShaderNodes {
    /// Adds a node, which takes an expression or a tuple of them.
    ///
    /// # Errors
    ///
    /// The name is taken.
    pub fn add<I: 'static, O: 'static>(
        &self,
        world: &mut World,
        scope: &mut Scope,
        name: &'static str,
        node: impl Fn(I) -> Expr<O> + Send + Sync + 'static,
    ) -> Result<()> {
        let known = &mut world.program_data_mut::<Nodes>().0;
        if known.contains_key(name) {
            return Err(refused(format!("there is already a shader node named {name:?}")));
        }
        known.insert(name, Box::new(Box::new(node) as ShaderNode<I, O>));
        scope.defer(move |world| _ = world.program_data_mut::<Nodes>().0.remove(name));
        Ok(())
    }

    /// The names of a world's nodes.
    pub fn names(world: &World) -> impl Iterator<Item = &'static str> {
        world.program_data::<Nodes>().into_iter().flat_map(|nodes| nodes.0.keys().copied())
    }

    /// What a node gives for some inputs.
    ///
    /// # Errors
    ///
    /// No plugin has brought it, or its types are others.
    pub fn call<I: 'static, O: 'static>(world: &World, name: &str, inputs: I) -> Result<Expr<O>> {
        let node = world.program_data::<Nodes>().and_then(|nodes| nodes.0.get(name));
        let node =
            node.ok_or_else(|| Error::new(ErrorCode::NotFound, format!("there is no shader node named {name:?}")))?;
        let other_types = || {
            Error::new(ErrorCode::InvalidValue, format!("the shader node {name:?} has other inputs or another output"))
        };
        Ok(node.downcast_ref::<ShaderNode<I, O>>().ok_or_else(other_types)?(inputs))
    }
}
