//! Selecting, moving and measuring in the picture.

use super::{Inspector, shortened, tell};
use crate::ui::{
    Accessible, Activated, BoxSelected, Button, Gizmo, GizmoMode, GizmoReleased, Label, Layout, Length, Panel, Role,
    Ruler, SelectionBox, Toggle, Toggled, Tooltip, ViewCube,
};
use crate::{Grid, Key, NodeId, Parent, Quantity, Result, Stacking, UserInput, ViewId, World};

const MARGIN: f32 = 12.0;
/// Each tool's name and key. The ruler has no mode of the gizmo.
const TOOLS: [(&str, Key, Option<GizmoMode>); 4] = [
    ("Move", Key::Digit1, Some(GizmoMode::Move)),
    ("Turn", Key::Digit2, Some(GizmoMode::Turn)),
    ("Scale", Key::Digit3, Some(GizmoMode::Scale)),
    ("Ruler", Key::Digit4, None),
];

/// The usual parts of a scene editor: selection by click and by box, a [`Gizmo`], a [`Grid`], a [`ViewCube`], a [`Ruler`], undo, and a
/// toolbar for those.
///
/// ```
/// use fourfold::prelude::*;
/// use fourfold::tools::Editor;
/// use fourfold::ui::{Activated, Button};
///
/// let mut world = World::new();
/// let toolbar = Editor::new().install(&mut world)?;
/// let add = world.spawn((Parent(toolbar), Button::new("Add a box")))?;
/// world.on(add, |world, _: &Activated| {
///     let node = world.undoable("Add a box", |world| world.spawn(Mesh::cuboid(1.0, 1.0, 1.0)))?;
///     world.set_selection([node])
/// })?;
/// # Ok::<(), fourfold::Error>(())
/// ```
#[derive(Clone, Debug)]
#[must_use]
pub struct Editor {
    gizmo: Gizmo,
    grid: bool,
    view: Option<ViewId>,
}

/// It is among the world's program data.
#[derive(Clone, Copy)]
struct Parts {
    root: NodeId,
    gizmo: NodeId,
    ruler: NodeId,
    status: NodeId,
    buttons: [NodeId; TOOLS.len()],
    tool: usize,
    /// Whether the next click gives the ruler its second end.
    is_measuring: bool,
}

impl Default for Editor {
    fn default() -> Self {
        Self { gizmo: Gizmo::of_selection(), grid: true, view: None }
    }
}

fn parts(world: &World) -> Option<Parts> {
    world.program_data::<Option<Parts>>().copied()?.filter(|parts| world.contains(parts.root))
}

impl Editor {
    /// One with a grid, in every view.
    pub fn new() -> Self {
        Self::default()
    }

    fourfold_core::setters! {
        /// Sets the gizmo that it starts with, as for other steps to snap by.
        gizmo: Gizmo;
        /// Sets whether it has a grid on the ground.
        grid: bool;
    }

    /// Keeps its widgets to one view.
    pub fn only_in(self, view: ViewId) -> Self {
        Self { view: Some(view), ..self }
    }

    /// Puts it in a world, in place of any other. It returns the toolbar, for the application to put widgets of its own below.
    pub fn install(self, world: &mut World) -> Result<NodeId> {
        Self::uninstall(world)?;
        let root = super::spawn_root(world, self.view)?;
        let (under, unit) = (Stacking::new().order(-1), world.physics().units.symbol(Quantity::Length));
        self.grid.then(|| world.spawn((Parent(root), Grid))).transpose()?;
        let selection_box = world.spawn((Parent(root), SelectionBox::new(), under))?;
        let (gizmo, ruler) = (
            world.spawn((Parent(root), self.gizmo.clone(), under))?,
            world.spawn((Parent(root), Ruler::new(Default::default(), Default::default()).unit(unit), under))?,
        );
        world.spawn((Parent(root), ViewCube, Layout::row().anchored(0.0, 1.0).margin(MARGIN)))?;
        let corner = Layout::column().at(MARGIN, MARGIN).max(Length::Percent(66.0), Length::Auto);
        let corner = Parent(world.spawn((Parent(root), corner.align(crate::ui::Align::Start)))?);
        let named = Accessible::new().role(Role::Toolbar).label("Tools");
        let toolbar = world.spawn((corner, Panel::new(), Layout::row().wrap(true).padding(8.0).gap(6.0), named))?;
        let note = world.spawn((
            corner,
            Panel::new(),
            Layout::column().padding(8.0).max(Length::Percent(100.0), Length::Auto),
        ))?;
        let status = world.spawn((Parent(note), Label::new(""), Accessible::new().role(Role::Status)))?;

        let mut buttons = [root; TOOLS.len()];
        for (tool, (name, ..)) in TOOLS.into_iter().enumerate() {
            buttons[tool] =
                add_button(world, toolbar, name, &format!("Key {}", tool + 1), move |world| choose(world, tool))?;
        }
        let local = world.spawn((Parent(toolbar), Toggle::new("Local").on(self.gizmo.local)))?;
        let snap = Toggle::new("Snap").on(self.gizmo.snaps);
        let snap = world.spawn((Parent(toolbar), snap, Tooltip::new("Holding Control does the opposite")))?;
        add_button(world, toolbar, "Zoom", "To the selection, or to everything. Key F", zoom)?;
        let modifier = if cfg!(target_os = "macos") { "Command" } else { "Control" };
        add_button(world, toolbar, "Undo", &format!("{modifier} and Z"), |world| super::undo(world, false))?;
        add_button(world, toolbar, "Redo", &format!("{modifier} and Y"), |world| super::undo(world, true))?;
        world.on(local, move |world, it: &Toggled| world.modify(gizmo, |gizmo: &mut Gizmo| gizmo.local = it.on))?;
        world.on(snap, move |world, it: &Toggled| world.modify(gizmo, |gizmo: &mut Gizmo| gizmo.snaps = it.on))?;
        world.on(gizmo, note_drag)?;
        world.on(selection_box, |world, it: &BoxSelected| {
            let nodes: Vec<_> = it.nodes.iter().map(|&node| super::movable(world, node)).collect();
            world.set_selection(nodes).and_then(|()| Inspector::refresh(world))
        })?;

        let tool = TOOLS.iter().position(|(.., mode)| *mode == Some(self.gizmo.mode)).unwrap_or(0);
        *world.program_data_mut() = Some(Parts { root, gizmo, ruler, status, buttons, tool, is_measuring: false });
        super::listen(world);
        choose(world, tool).map(|()| toolbar)
    }

    /// Takes it out of a world, if it is there.
    pub fn uninstall(world: &mut World) -> Result<()> {
        parts(world).map_or(Ok(()), |parts| world.despawn(parts.root))
    }

    /// Whether a world has one.
    pub fn is_installed(world: &World) -> bool {
        parts(world).is_some()
    }

    /// Shows a message under the toolbar, if the world has an editor. An empty one shows nothing.
    pub fn set_status(world: &mut World, message: &str) -> Result<()> {
        let Some(Parts { status, .. }) = parts(world) else { return Ok(()) };
        world.set(status, Label::new(shortened(message)))?;
        world.parent(status)?.map_or(Ok(()), |note| world.set_visible(note, !message.is_empty()))
    }

    /// Returns whether it has used the input.
    pub(super) fn take_input(world: &mut World, input: &UserInput) -> Result<bool> {
        let Some(parts) = parts(world) else { return Ok(false) };
        let tool = |key| TOOLS.iter().position(|&(_, own, _)| own == key);
        match *input {
            UserInput::Click(pick, _) if TOOLS[parts.tool].2.is_none() => {
                pick.map(|it| measure(world, parts, it.point)).transpose().map(drop)
            }
            UserInput::Key(Key::D, modifiers) if modifiers.command => duplicate(world),
            UserInput::Key(_, modifiers) if modifiers != Default::default() => return Ok(false),
            UserInput::Key(Key::F, _) => zoom(world),
            UserInput::Key(Key::Escape, _) => world.set_selection([]),
            UserInput::Key(Key::Delete | Key::Backspace, _) => delete(world),
            UserInput::Key(key, _) if tool(key).is_some() => choose(world, tool(key).unwrap_or(0)),
            _ => return Ok(false),
        }?;
        Ok(true)
    }
}

fn add_button(
    world: &mut World,
    toolbar: NodeId,
    name: &str,
    tip: &str,
    act: impl Fn(&mut World) -> Result<()> + Send + Sync + 'static,
) -> Result<NodeId> {
    let button = world.spawn((Parent(toolbar), Button::new(name), Tooltip::new(tip)))?;
    world.on(button, move |world, _: &Activated| act(world).and_then(|()| Inspector::refresh(world))).map(|_| button)
}

fn choose(world: &mut World, tool: usize) -> Result<()> {
    let (Some(parts), mode) = (parts(world), TOOLS[tool].2) else { return Ok(()) };
    *world.program_data_mut() = Some(Parts { tool, is_measuring: false, ..parts });
    for (index, button) in parts.buttons.into_iter().enumerate() {
        world.modify(button, |button: &mut Button| button.primary = index == tool)?;
    }
    world.modify(parts.gizmo, |gizmo: &mut Gizmo| gizmo.mode = mode.unwrap_or(gizmo.mode))?;
    world.set_visible(parts.gizmo, mode.is_some())?;
    world.set_visible(parts.ruler, false)?;
    Editor::set_status(world, if mode.is_some() { "" } else { "Click two points." })
}

fn measure(world: &mut World, parts: Parts, point: glam::Vec3) -> Result<()> {
    *world.program_data_mut() = Some(Parts { is_measuring: !parts.is_measuring, ..parts });
    let from = if parts.is_measuring { world.get::<Ruler>(parts.ruler)?.from } else { point };
    let ruler = Ruler::new(from, point).unit(world.physics().units.symbol(Quantity::Length));
    let ([x, y, z], length) = ((point - from).abs().to_array(), ruler.text());
    world.set(parts.ruler, ruler).and_then(|()| world.set_visible(parts.ruler, true))?;
    let said = format!("{length}: {x:.3} along X, {y:.3} along Y and {z:.3} along Z");
    Editor::set_status(world, if parts.is_measuring { &said } else { "Click the other end." })
}

fn zoom(world: &mut World) -> Result<()> {
    let selected: Vec<_> = world.selection().collect();
    let drawn = || world.tree().filter(|&(depth, root)| depth == 0 && matches!(world.bounds_of(root), Ok(Some(_))));
    let nodes = if selected.is_empty() { drawn().map(|(_, root)| root).collect() } else { selected };
    world.zoom_to(nodes)
}

/// The nodes have moved already. They go back, so that their move can be one edit.
fn note_drag(world: &mut World, drag: &GizmoReleased) -> Result<()> {
    let name = TOOLS[parts(world).map_or(0, |parts| parts.tool)].0;
    let after: Vec<_> = drag.before.iter().filter_map(|&(node, _)| Some((node, world.transform(node).ok()?))).collect();
    let put =
        |world: &mut World, all: &[_]| all.iter().for_each(|&(node, transform)| _ = world.teleport(node, transform));
    put(world, &drag.before);
    let outcome = world.undoable(name, |world| {
        put(world, &after);
        Ok(String::new())
    });
    tell(world, outcome).and_then(|()| Inspector::refresh(world))
}

/// The selected nodes that are part of the scene, and are not below others of them.
fn outermost(world: &World) -> Vec<NodeId> {
    let selected = std::collections::BTreeSet::from_iter(world.selection());
    let ancestors = |node| world.lineage(node).skip(1);
    world
        .selection()
        .filter(|&node| !node.is_transient() && !ancestors(node).any(|it| selected.contains(&it)))
        .collect()
}

fn delete(world: &mut World) -> Result<()> {
    let nodes = outermost(world);
    let outcome = world.undoable("Delete", |world| nodes.into_iter().try_for_each(|node| world.despawn(node)));
    tell(world, outcome.map(|()| String::new()))
}

fn duplicate(world: &mut World) -> Result<()> {
    let nodes = outermost(world);
    let copies: Result<Vec<_>> =
        world.undoable("Duplicate", |world| nodes.into_iter().map(|it| world.duplicate(it)).collect());
    let outcome = copies.and_then(|copies| world.set_selection(copies));
    tell(world, outcome.map(|()| String::new()))
}
