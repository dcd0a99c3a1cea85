//! Ready-made parts for an application's own tools: an [`Inspector`], and an [`Editor`].
//!
//! Both are made of the public widgets, on [transient](crate::Transient) nodes, so they change no hash, save or snapshot. What the user
//! edits with them can be [undone](crate::World::undo).

mod editor;
mod inspector;

pub use editor::Editor;
pub use inspector::Inspector;

use crate::ui::OnlyIn;
use crate::{Body, EditCommand, Key, Modifiers, NodeId, Result, Skin, Transient, UserInput, ViewId, World};

/// The node that all of one tool's others are below.
fn spawn_root(world: &mut World, view: Option<ViewId>) -> Result<NodeId> {
    let root = world.spawn(Transient)?;
    view.map(|view| world.insert(root, OnlyIn(view))).transpose()?;
    world.isolate_events(root)?;
    Ok(root)
}

fn listen(world: &mut World) {
    world.add_input_system("fourfold tools", |world, input| {
        if *input == UserInput::Key(Key::F12, Modifiers::default()) && Inspector::is_installed(world) {
            return Inspector::set_open(world, !Inspector::is_open(world));
        }
        if !(Inspector::is_open(world) || Editor::is_installed(world)) || Editor::take_input(world, input)? {
            return Inspector::refresh(world);
        }
        match *input {
            UserInput::Click(pick, modifiers) => {
                select(world, pick.map(|pick| movable(world, pick.node)), modifiers.shift || modifiers.command)?;
            }
            UserInput::Edit(EditCommand::Undo) => undo(world, false)?,
            UserInput::Edit(EditCommand::Redo) => undo(world, true)?,
            _ => return Ok(()),
        }
        Inspector::refresh(world)
    });
}

/// The node to select for one that was pointed at. A part of a body goes with that, and a skinned mesh with its joints.
fn movable(world: &World, node: NodeId) -> NodeId {
    let bone = world.get::<Skin>(node).ok().and_then(|skin| skin.joints().first().copied());
    let above_bone = std::collections::BTreeSet::from_iter(bone.into_iter().flat_map(|it| world.lineage(it)));
    let rig = world.lineage(node).find(|above| above_bone.contains(above));
    world.lineage(node).find(|&above| world.has::<Body>(above)).or(rig).unwrap_or(node)
}

/// If it `adds`, a node that was selected no longer is.
fn select(world: &mut World, node: Option<NodeId>, adds: bool) -> Result<()> {
    let mut nodes: Vec<_> = world.selection().filter(|_| adds).collect();
    match nodes.iter().position(|&known| Some(known) == node) {
        Some(place) => _ = nodes.remove(place),
        None => nodes.extend(node),
    }
    world.set_selection(nodes)
}

fn undo(world: &mut World, redoes: bool) -> Result<()> {
    let next = if redoes { world.redo_names().next() } else { world.undo_names().next() }.map(String::from);
    let outcome = if redoes { world.redo() } else { world.undo() };
    let verb = if redoes { "redo" } else { "undo" };
    tell(
        world,
        outcome.map(|_| next.map_or(format!("There is nothing to {verb}."), |name| format!("{name}: {verb}ne"))),
    )
}

/// Shows how an edit went. A refusal is the user's to read, and must not end the run.
fn tell(world: &mut World, outcome: Result<String>) -> Result<()> {
    let message = outcome.unwrap_or_else(|error| format!("{error:#}"));
    Editor::set_status(world, &message)?;
    Inspector::set_status(world, &message)
}

/// As much of a scene's text as a label should have.
fn shortened(text: &str) -> String {
    const LIMIT: usize = 400;
    text.chars().take(LIMIT).chain(text.chars().nth(LIMIT).map(|_| '…')).collect()
}
