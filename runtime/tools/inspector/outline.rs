//! The inspector's tree of nodes, and its search.

use std::collections::BTreeSet;
use std::fmt;

use crate::ui::{Accessible, Layout, TextInput, Tree};
use crate::{Body, Camera, Collider, Joint, Light, Mesh, NodeId, Parent, Result, World};

/// A tree that keeps changing is listed again after this many seconds for each of its nodes, so that listing takes a small share of the time.
const WAIT_FOR_A_NODE: f32 = 2e-5;

pub(super) struct Outline {
    search: NodeId,
    tree: NodeId,
    /// The node of each row.
    rows: Vec<NodeId>,
    expanded: BTreeSet<NodeId>,
    /// The version of the world's tree and the search that the rows are for, and the real seconds since they were made.
    listed: Option<(u64, String)>,
    waited: f32,
    selected: Option<NodeId>,
}

/// What a node's row says.
pub(super) struct Title<'a>(pub(super) &'a World, pub(super) NodeId);

impl fmt::Display for Title<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self(world, node) = *self;
        let name = world.name(node).ok().flatten().filter(|name| !name.trim().is_empty());
        let kind = match name.or_else(|| world.stable_id(node).ok()?) {
            Some(name) => return f.write_str(&name[..name.floor_char_boundary(200)]),
            None if world.has::<Body>(node) => "Body",
            None if world.has::<Mesh>(node) => "Mesh",
            None if world.has::<Camera>(node) => "Camera",
            None if world.has::<Light>(node) => "Light",
            None if world.has::<Collider>(node) => "Collider",
            None if world.has::<Joint>(node) => "Joint",
            None => world.components(node).ok().and_then(|all| all.first().copied()).unwrap_or("Node"),
        };
        write!(f, "{kind} {}", node.slot())
    }
}

/// The nodes whose rows, ids, tags or components have some text, in either case, and those above them.
fn matching(world: &World, search: &str) -> Vec<(usize, NodeId)> {
    let has = |text: &str| text.to_lowercase().contains(search);
    let kinds: Vec<_> = world.component_types().filter(|name| has(name)).collect();
    let is_found = |node: NodeId| {
        has(&Title(world, node).to_string())
            || world.stable_id(node).is_ok_and(|id| id.is_some_and(has))
            || world.tags(node).is_ok_and(|mut tags| tags.any(has))
            || (!kinds.is_empty()
                && world.components(node).is_ok_and(|all| all.iter().any(|name| kinds.contains(name))))
    };
    let (mut rows, mut unlisted) = (Vec::new(), Vec::<(usize, NodeId)>::new());
    for (depth, node) in world.tree() {
        while unlisted.pop_if(|(above, _)| *above >= depth).is_some() {}
        unlisted.push((depth, node));
        if is_found(node) {
            rows.append(&mut unlisted);
        }
    }
    rows
}

impl Outline {
    pub(super) fn spawn(world: &mut World, parent: Parent) -> Result<Self> {
        let column = Parent(world.spawn((parent, Layout::column().gap(6.0)))?);
        let search = world.spawn((column, TextInput::new("Search")))?;
        let tree =
            world.spawn((column, Tree::default(), Layout::column().grow(1.0), Accessible::new().label("Nodes")))?;
        let (rows, expanded, listed, waited, selected) = Default::default();
        Ok(Self { search, tree, rows, expanded, listed, waited, selected })
    }

    pub(super) fn is_tree(&self, widget: NodeId) -> bool {
        widget == self.tree
    }

    /// The node that the user has chosen, if the widget is the tree. That row is in view already.
    pub(super) fn node_at(&mut self, widget: NodeId, row: usize) -> Option<NodeId> {
        let node = self.rows.get(row).copied().filter(|_| self.is_tree(widget))?;
        self.selected = Some(node);
        self.selected
    }

    pub(super) fn note_expanded(&mut self, row: usize, is_expanded: bool) {
        if let Some(&node) = self.rows.get(row) {
            _ = if is_expanded { self.expanded.insert(node) } else { self.expanded.remove(&node) };
        }
    }

    /// With no seconds, it does not wait to list the nodes again.
    pub(super) fn refresh(&mut self, world: &mut World, selected: Option<NodeId>, seconds: Option<f32>) -> Result<()> {
        self.waited += seconds.unwrap_or(f32::INFINITY);
        let wanted = (world.tree_version(), world.get::<TextInput>(self.search)?.text.trim().to_lowercase());
        let is_new_search = self.listed.as_ref().is_none_or(|listed| listed.1 != wanted.1);
        let is_due = self.listed.as_ref() != Some(&wanted) && self.waited >= self.rows.len() as f32 * WAIT_FOR_A_NODE;
        let is_new_choice = std::mem::replace(&mut self.selected, selected) != selected;
        if !(is_due || is_new_choice) {
            return Ok(());
        }
        let mut tree = world.get::<Tree>(self.tree)?.clone();
        if is_due {
            let offset = if is_new_search { 0.0 } else { tree.offset };
            tree = self.list(world, &wanted.1);
            (tree.offset, self.listed, self.waited) = (offset, Some(wanted), 0.0);
        }
        tree.selected = selected.and_then(|node| self.rows.iter().position(|&row| row == node));
        if let Some((row, node)) = tree.selected.zip(selected).filter(|_| is_new_choice || is_new_search) {
            tree.reveal(row, world.theme());
            self.expanded.extend(world.lineage(node).skip(1));
        }
        world.modify(self.tree, |own| *own = tree)
    }

    fn list(&mut self, world: &World, search: &str) -> Tree {
        let rows = if search.is_empty() { world.tree().collect() } else { matching(world, search) };
        self.rows = rows.iter().map(|&(_, node)| node).collect();
        self.expanded.retain(|&node| world.contains(node));
        let tree = Tree::new(rows.into_iter().map(|(depth, node)| (depth, Title(world, node))));
        let parents: Vec<_> = (0..tree.len()).filter(|&row| tree.has_children(row)).collect();
        tree.expanded(parents.into_iter().filter(|&row| !search.is_empty() || self.expanded.contains(&self.rows[row])))
    }
}
