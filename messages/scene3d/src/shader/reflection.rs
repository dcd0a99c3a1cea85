//! What a graph is for and what it reads, for editors and for checks.

use std::collections::BTreeMap;

use super::{Node, Output, ShaderGraph, Wiring};

/// What a graph is for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum GraphKind {
    /// A material.
    Surface,
    /// A screen effect.
    Screen,
    /// A paint.
    Paint,
}

/// What a graph reads and sets.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Reflection {
    /// By slot, how many numbers it reads of each uniform.
    pub uniforms: BTreeMap<u8, u8>,
    /// The same for a mesh's two attributes.
    pub attributes: BTreeMap<u8, u8>,
    /// How many textures and data buffers it has.
    pub textures: usize,
    /// The names of the built-in values that it reads, such as `Time` and `Uv`, in alphabetical order.
    pub inputs: Vec<String>,
    /// The names of what it sets, such as `Color` and `Offset`.
    pub outputs: Vec<String>,
    /// How many operations it has.
    pub operations: usize,
}

impl Wiring {
    pub(super) fn kind(&self) -> GraphKind {
        match self.outputs.keys().next_back() {
            Some(Output::Pixel) => GraphKind::Screen,
            Some(Output::Paint) => GraphKind::Paint,
            _ => GraphKind::Surface,
        }
    }
}

impl ShaderGraph {
    /// What it is for.
    pub fn kind(&self) -> GraphKind {
        self.wiring().kind()
    }

    /// What it reads and sets.
    pub fn reflect(&self) -> Reflection {
        let Wiring { nodes, outputs, textures, .. } = self.wiring();
        let (mut uniforms, mut attributes, mut inputs) = (BTreeMap::new(), BTreeMap::new(), Vec::new());
        let widen = |known: &mut BTreeMap<u8, u8>, slot, width: u8| {
            _ = known.insert(slot, width.max(known.get(&slot).map_or(0, |it| *it)))
        };
        for node in nodes {
            match *node {
                Node::Uniform { slot, width } => widen(&mut uniforms, slot, width),
                Node::Attribute { slot, width } => widen(&mut attributes, slot, width),
                Node::Input(input) => inputs.push(format!("{input:?}")),
                Node::Picture(_) => inputs.push("Picture".into()),
                Node::Distance(_) => inputs.push("Distance".into()),
                _ => {}
            }
        }
        inputs.sort();
        inputs.dedup();
        let outputs = outputs.keys().map(|output| format!("{output:?}")).collect();
        Reflection { uniforms, attributes, textures: textures.len(), inputs, outputs, operations: nodes.len() }
    }
}
