//! Finding the nodes and the fields in which two worlds differ.

use std::fmt;

use fourfold_core::NodeId;
use rustc_hash::{FxHashMap, FxHashSet};
use serde_json::{Value, json};

use super::World;
use super::node_data::plain;

/// A node's parts in the order in which they are compared, which has causes before their effects.
const FIRST_PARTS: [&str; 4] = ["components", "transform", "body", "joint"];
/// No more characters of a value are printed.
const SHOWN: usize = 120;

/// How the nodes of two worlds are paired.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Pairing {
    /// By their `NodeId`s, which suits two runs of one program. Those that are left are paired by their places.
    Ids,
    /// By their stable ids, and those with none by their names and their order among their siblings. That suits two scene files.
    Places,
}

/// One thing in which two worlds differ. It prints as one line.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Difference {
    /// The node in each world, if it is there. Neither has one for what belongs to the whole world.
    pub nodes: [Option<NodeId>; 2],
    /// The node, or the world, in words.
    pub subject: String,
    /// The way to the value in [`World::node_data`], such as `transform.position[1]`. It is empty for a node that one world lacks.
    pub field: String,
    /// What each has there, if anything.
    pub values: [Option<Value>; 2],
}

impl fmt::Display for Difference {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let shown = |value: &Option<Value>| {
            let text = value.as_ref().map_or("absent".into(), Value::to_string);
            let letters = text.chars().take(SHOWN).chain((text.chars().count() > SHOWN).then_some('…'));
            letters
                .map(|it| if is_command(it) { it.escape_unicode().to_string() } else { it.into() })
                .collect::<String>()
        };
        let Self { subject, field, values: [first, second], nodes } = self;
        match (&**field, first.is_none() && second.is_none()) {
            ("", _) => write!(f, "{subject} is only in the {}", if nodes[0].is_some() { "first" } else { "second" }),
            (_, true) => write!(f, "{subject}: {field} differs"),
            _ => write!(f, "{subject}: {field} is {} and {}", shown(first), shown(second)),
        }
    }
}

/// Whether a terminal would act on a character, or turn the text after it round.
fn is_command(letter: char) -> bool {
    letter.is_control() || matches!(letter, '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}')
}

type Found = Vec<(String, [Option<Value>; 2])>;

fn compare(field: &str, values: [Option<&Value>; 2], found: &mut Found) {
    match values {
        [first, second] if first == second => {}
        [Some(Value::Object(first)), Some(Value::Object(second))] => {
            let mut keys: Vec<_> = first.keys().chain(second.keys().filter(|key| !first.contains_key(*key))).collect();
            keys.sort_by_key(|key| {
                FIRST_PARTS.iter().position(|part| field.is_empty() && part == key).unwrap_or(usize::MAX)
            });
            for key in keys {
                let below = format!("{field}{}{}", if field.is_empty() { "" } else { "." }, key.escape_debug());
                compare(&below, [first.get(key), second.get(key)], found);
            }
        }
        [Some(Value::Array(first)), Some(Value::Array(second))] if first.len() == second.len() => {
            let differing = first.iter().zip(second).enumerate().filter(|(_, (first, second))| first != second);
            differing.for_each(|(index, (first, second))| {
                compare(&format!("{field}[{index}]"), [Some(first), Some(second)], found)
            });
        }
        _ => found.push((field.into(), values.map(Option::<&Value>::cloned))),
    }
}

impl World {
    /// Each thing in which another world differs from this one: first in its nodes, in the order of the tree, and then in its settings
    /// and resources. What is transient is left out.
    pub fn differences<'a>(&'a self, other: &'a Self, pairing: Pairing) -> impl Iterator<Item = Difference> + 'a {
        let partners = self.partners(other, pairing);
        let taken: FxHashSet<NodeId> = partners.values().copied().collect();
        let added = other.tree().filter(move |(_, node)| !taken.contains(node)).map(|(_, node)| [None, Some(node)]);
        let pairs: Vec<_> =
            self.tree().map(|(_, node)| [Some(node), partners.get(&node).copied()]).chain(added).collect();
        pairs.into_iter().chain([[None; 2]]).flat_map(move |nodes| {
            let mut found = match nodes {
                [Some(first), Some(second)] => self.compare_nodes(other, [first, second], &partners, pairing),
                [None, None] => self.compare_settings(other, &partners, pairing),
                _ => vec![(String::new(), [None, None])],
            };
            if nodes[0].is_some() == nodes[1].is_some() && !self.has_same_order(other, nodes, &partners) {
                found.push((
                    format!("the order of its {}", if nodes[0].is_some() { "children" } else { "roots" }),
                    [None, None],
                ));
            }
            let subject = move || match nodes {
                [Some(node), _] => self.describe_fully(node),
                [_, Some(node)] => other.describe_fully(node),
                _ => "the world".into(),
            };
            found.into_iter().map(move |(field, values)| Difference { nodes, subject: subject(), field, values })
        })
    }

    fn describe_fully(&self, node: NodeId) -> String {
        match self.stable_id(node) {
            Ok(Some(id)) => format!("{} with the id {id:?}", self.graph.describe(node)),
            _ => self.graph.describe(node),
        }
    }

    /// Calls `visit` with each node that has no stable id, its parent, its name, and how many earlier siblings have that name too.
    fn places<'a>(&'a self, mut visit: impl FnMut(NodeId, Option<NodeId>, Option<&'a str>, usize)) {
        let mut counts = FxHashMap::default();
        for (_, node) in self.tree().filter(|&(_, node)| matches!(self.stable_id(node), Ok(None))) {
            let (parent, name) = (self.parent(node).ok().flatten(), self.name(node).ok().flatten());
            visit(node, parent, name, *counts.entry((parent, name)).and_modify(|count| *count += 1).or_insert(0));
        }
    }

    fn partners(&self, other: &Self, pairing: Pairing) -> FxHashMap<NodeId, NodeId> {
        let nodes = self.graph.nodes.persistent_ids();
        let is_shared = |node| pairing == Pairing::Ids && self.contains(node) && other.contains(node);
        let by_stable_id = |node| other.find_by_id(self.stable_id(node).ok()??).filter(|&partner| !is_shared(partner));
        let by_id = nodes.filter_map(|node| Some((node, if is_shared(node) { node } else { by_stable_id(node)? })));
        let (mut partners, mut theirs): (FxHashMap<_, _>, _) = (by_id.collect(), FxHashMap::default());
        other.places(|node, parent, name, count| _ = theirs.insert((parent, name, count), node));
        self.places(|node, parent, name, count| {
            let parent = parent.map_or(Some(None), |parent| partners.get(&parent).copied().map(Some));
            let partner = parent.and_then(|parent| theirs.get(&(parent, name, count)).copied());
            partners.extend(partner.filter(|&it| !is_shared(node) && !is_shared(it)).map(|partner| (node, partner)));
        });
        partners
    }

    fn compare_nodes(
        &self,
        other: &Self,
        nodes: [NodeId; 2],
        partners: &FxHashMap<NodeId, NodeId>,
        pairing: Pairing,
    ) -> Found {
        let ([first, second], mut found) = (nodes, Found::new());
        let is_same_id = pairing == Pairing::Ids && first == second;
        if is_same_id && self.node_hash(first).ok() == other.node_hash(second).ok() {
            return found;
        }
        compare("", [self.node_data(first).ok().as_ref(), other.node_data(second).ok().as_ref()], &mut found);
        let parents = [self.parent(first), other.parent(second)].map(|parent| parent.ok().flatten());
        if parents[0].map(|parent| partners.get(&parent).copied()) != parents[1].map(Some) {
            let named = |world: &Self, parent: Option<NodeId>| Some(json!(parent.map(|it| world.describe_fully(it))));
            found.push(("parent".into(), [named(self, parents[0]), named(other, parents[1])]));
        }
        if found.is_empty() && is_same_id {
            let theirs = |name| other.graph.stores.named(name).map_or(0, |store| store.digest(second.slot()));
            let store = self.graph.stores.all().find(|store| store.digest(first.slot()) != theirs(store.name()));
            found.push((
                store.map_or("its running state".into(), |it| format!("the running state of its {}", it.name())),
                [None, None],
            ));
        }
        found
    }

    /// Whether the children that two nodes have in common are in the same order. With no nodes, it is the roots.
    fn has_same_order(&self, other: &Self, nodes: [Option<NodeId>; 2], partners: &FxHashMap<NodeId, NodeId>) -> bool {
        let below = |world: &Self, node: Option<NodeId>| -> Vec<NodeId> {
            match node {
                Some(node) => world.children(node).into_iter().flatten().collect(),
                None => world.tree().filter(|&(depth, _)| depth == 0).map(|(_, root)| root).collect(),
            }
        };
        let places: FxHashMap<NodeId, usize> = below(other, nodes[1]).into_iter().zip(0..).collect();
        below(self, nodes[0]).iter().filter_map(|child| places.get(partners.get(child)?)).is_sorted()
    }

    fn settings_data(&self, pairing: Pairing) -> Value {
        let mut data = self.world_data();
        if pairing == Pairing::Ids {
            data["step"] = self.time().step().into();
            data["random"] = plain(&self.graph.random);
            data["input"] = plain(self.input.persistent());
        }
        data
    }

    fn compare_settings(&self, other: &Self, partners: &FxHashMap<NodeId, NodeId>, pairing: Pairing) -> Found {
        let mut found = Found::new();
        compare("", [Some(&self.settings_data(pairing)), Some(&other.settings_data(pairing))], &mut found);
        if pairing == Pairing::Ids && partners.iter().any(|(node, partner)| node != partner) {
            found.push(("the numbering of its nodes".into(), [None, None]));
        }
        found
    }
}
