//! Finding nodes with selectors.

mod parse;

use std::collections::BTreeSet;

use fourfold_core::{NodeId, Result};
use fourfold_graph::Authority;
use serde_json::Value;

use super::World;

/// A parsed query over nodes, written as in CSS.
///
/// | Written | Matches a node that |
/// | --- | --- |
/// | `*` | exists |
/// | `Mesh` | has the component of that name |
/// | `.sensor` | has that tag |
/// | `#motor-01` | has that stable id |
/// | `[name="left arm"]` | has that name; also `visible`, `enabled`, `layer` and `authority` |
/// | `[part]`, `[part=7]` | has that key in its metadata, or that value for it |
/// | `A B`, `A > B` | matches `B` and is below, or directly below, an `A` |
/// | `A, B` | matches either |
///
/// Terms with no space between them must all hold, as in `Mesh.dynamic[visible=true]`. Any word may be quoted.
/// A selector is at most 1,024 bytes long.
#[derive(Clone, Debug, PartialEq)]
pub struct Selector(Vec<Vec<Step>>);

#[derive(Clone, Debug, PartialEq)]
struct Step {
    /// Whether the node must be a child of one that the step before matched, and not just a descendant.
    direct: bool,
    terms: Vec<Term>,
}

#[derive(Clone, Debug, PartialEq)]
enum Term {
    Component(String),
    Tag(String),
    Id(String),
    Name(String),
    Layer(String),
    Visible(bool),
    Enabled(bool),
    Authority(Authority),
    Metadata { key: String, value: Option<String> },
}

impl Term {
    /// The nodes that may match, if an index knows them.
    fn candidates(&self, world: &World) -> Option<Vec<NodeId>> {
        Some(match self {
            Self::Component(name) => {
                let nodes = world.graph.stores.named(name).map(|store| store.nodes()).unwrap_or_default();
                nodes.iter().map(|&node| world.graph.nodes.note_listed(node)).collect()
            }
            Self::Tag(tag) => world.find_by_tag(tag).collect(),
            Self::Id(id) => world.find_by_id(id).into_iter().collect(),
            Self::Name(name) => world.find_by_name(name).collect(),
            _ => return None,
        })
    }

    fn holds(&self, world: &World, node: NodeId) -> Result<bool> {
        Ok(match self {
            Self::Component(name) => world.graph.stores.named(name).is_some_and(|store| store.contains(node.slot())),
            Self::Tag(tag) => world.has_tag(node, tag),
            Self::Id(id) => world.stable_id(node)? == Some(id),
            Self::Name(name) => world.name(node)? == Some(name),
            Self::Layer(name) => world.layer_names(world.layers(node)?).any(|layer| layer == name),
            Self::Visible(visible) => world.is_visible(node)? == *visible,
            Self::Enabled(enabled) => world.is_enabled(node)? == *enabled,
            Self::Authority(authority) => world.authority(node)? == *authority,
            Self::Metadata { key, value } => match (world.metadata(node, key)?, value) {
                (found, None) => found.is_some(),
                (None, _) => false,
                (Some(Value::String(found)), Some(value)) => found == value,
                (Some(Value::Number(found)), Some(value)) => found.as_f64() == value.parse().ok(),
                (Some(found), Some(value)) => value.parse().is_ok_and(|value: Value| value == *found),
            },
        })
    }
}

impl Selector {
    /// The nodes that match, in the order of their ids.
    pub fn find(&self, world: &World) -> Vec<NodeId> {
        let mut found = BTreeSet::new();
        for chain in &self.0 {
            found.extend(chain.iter().fold(None, |above, step| Some(step.find(world, above))).into_iter().flatten());
        }
        found.into_iter().map(|slot| world.graph.nodes.id(slot)).collect()
    }
}

impl Step {
    fn find(&self, world: &World, above: Option<BTreeSet<u32>>) -> BTreeSet<u32> {
        // The first term is the component if there is one, and a later one is usually rarer.
        let indexed = self.terms.iter().rev().find_map(|term| term.candidates(world));
        let reach = if self.direct { 1 } else { usize::MAX };
        let is_below = |slot: u32, above: &BTreeSet<u32>| {
            world.graph.nodes.hierarchy.lineage(slot).skip(1).take(reach).any(|ancestor| above.contains(&ancestor))
        };
        (indexed.unwrap_or_else(|| world.nodes().collect()).into_iter())
            .filter(|&node| self.terms.iter().all(|term| term.holds(world, node).unwrap_or(false)))
            .map(NodeId::slot)
            .filter(|&slot| above.as_ref().is_none_or(|above| is_below(slot, above)))
            .collect()
    }
}

impl World {
    /// The nodes that match a [`Selector`], in the order of their ids.
    pub fn select(&self, selector: &str) -> Result<Vec<NodeId>> {
        Ok(selector.parse::<Selector>()?.find(self))
    }
}
