//! The viewer's widgets: its panel, its statistics and its notices.

use fourfold::prelude::*;
use fourfold::ui::{self, Align, Checkbox, Edges, Label, Layout, Length, Menu, Progress, Selected, Toggled};
use fourfold::{DebugTint, Result};
use serde::{Deserialize, Serialize};

use super::{clips, robot};

const MARGIN: f32 = 12.0;
type Choose = fn(&mut DebugDraw);
const OVERLAYS: [(&str, Choose); 6] = [
    ("No overlay", |_| {}),
    ("Physics", |draw| *draw = DebugDraw::PHYSICS),
    ("Bounds and axes", |draw| (draw.bounds, draw.axes) = (true, true)),
    ("Lights and cameras", |draw| (draw.lights, draw.cameras) = (true, true)),
    ("Overdraw", |draw| draw.tint = DebugTint::Overdraw),
    ("Batches", |draw| draw.tint = DebugTint::Batches),
];

/// A world has this only when somebody is at the window.
#[derive(Clone, Default, Serialize, Deserialize)]
pub(super) struct Panel {
    pub(super) file: String,
    /// The viewer's own, if the file has none.
    pub(super) camera: Option<NodeId>,
    /// Why the latest file could not be opened.
    pub(super) refusal: Option<String>,
    pub(super) shows_figures: bool,
    pub(super) overlay: usize,
    pub(super) is_hidden: bool,
    pub(super) widgets: Option<Widgets>,
}

#[derive(Clone, Copy, Serialize, Deserialize)]
pub(super) struct Widgets {
    panel: NodeId,
    checkbox: NodeId,
    menu: NodeId,
    figures: NodeId,
    notice: NodeId,
}

impl Resource for Panel {
    const NAME: &'static str = "viewer.Panel";
}

fn widgets(world: &World) -> Option<Widgets> {
    world.resource::<Panel>().ok()?.widgets
}

fn empty(world: &mut World, node: NodeId) -> Result<Parent> {
    world.despawn_children(node).map(|()| Parent(node))
}

impl Panel {
    pub(super) fn build(self, world: &mut World) -> Result<()> {
        self.widgets.iter().flat_map(|old| [old.panel, old.figures, old.notice]).for_each(|old| _ = world.despawn(old));
        let card = |layout: Layout| (ui::Panel::new(), layout.padding(MARGIN).gap(8.0));
        let corner = |change: fn(&mut Edges)| {
            let mut edges = Edges::from(Length::Auto);
            change(&mut edges);
            edges
        };
        let panel = world.spawn(card(Layout::column().at(MARGIN, MARGIN).width(230.0)))?;
        let name = std::path::Path::new(&self.file).file_name().unwrap_or("fourfold".as_ref()).to_string_lossy();
        world.spawn((Parent(panel), Label::new(name).weight(620.0)))?;
        clips::build(world, Parent(panel))?;
        robot::build(world, Parent(panel))?;
        let checkbox = world.spawn((Parent(panel), Checkbox::new("Statistics")))?;
        let menu = world.spawn((Parent(panel), Menu::new("Overlay", OVERLAYS.map(|(name, _)| name))))?;
        world.spawn((Parent(panel), Label::new("H hides this. F12 inspects").muted(true)))?;
        let figures = world.spawn(card(
            Layout::column().pinned(corner(|at| (at.top, at.end) = (MARGIN.into(), MARGIN.into()))).width(240.0),
        ))?;
        let foot = corner(|at| (at.start, at.end, at.bottom) = (MARGIN.into(), MARGIN.into(), MARGIN.into()));
        let notice = world.spawn(card(Layout::column().pinned(foot)))?;
        world.set_visible(notice, false)?;
        world.insert_resource(Self { widgets: Some(Widgets { panel, checkbox, menu, figures, notice }), ..self })?;
        change(world, |_| {})
    }
}

/// Changes what the user has chosen, and shows that.
fn change(world: &mut World, change: impl FnOnce(&mut Panel)) -> Result<()> {
    let Some(widgets) = widgets(world) else { return Ok(()) };
    let panel = world.resource_mut::<Panel>()?;
    change(panel);
    let (shows_figures, overlay, is_hidden, mut draw) =
        (panel.shows_figures, panel.overlay % OVERLAYS.len(), panel.is_hidden, DebugDraw::NONE);
    OVERLAYS[overlay].1(&mut draw);
    world.set_debug_draw(draw);
    world.modify(widgets.checkbox, |checkbox: &mut Checkbox| checkbox.checked = shows_figures)?;
    world.modify(widgets.menu, |menu: &mut Menu| menu.selected = Some(overlay))?;
    let has_figures = world.children(widgets.figures)?.next().is_some();
    world.set_visible(widgets.figures, shows_figures && has_figures)?;
    world.set_visible(widgets.panel, !is_hidden)
}

pub(super) fn press(world: &mut World, key: Key) -> Result<()> {
    match key {
        Key::I => change(world, |panel| panel.shows_figures ^= true),
        Key::O => change(world, |panel| panel.overlay += 1),
        Key::H => change(world, |panel| panel.is_hidden ^= true),
        _ => Ok(()),
    }
}

pub(super) fn install(world: &mut World) -> Result<()> {
    world.register_resource::<Panel>()?;
    world.register_command::<Notice>()?;
    world.register_command::<Figures>()?;
    world.register_command::<Quit>()?;
    world.on_any(|world, toggled: &Toggled| match widgets(world) {
        Some(widgets) if widgets.checkbox == toggled.node => change(world, |panel| panel.shows_figures = toggled.on),
        _ => Ok(()),
    });
    world.on_any(|world, selected: &Selected| match widgets(world) {
        Some(widgets) if widgets.menu == selected.node => change(world, |panel| panel.overlay = selected.index),
        _ => Ok(()),
    });
    robot::install(world)?;
    clips::install(world)
}

#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub(super) enum Notice {
    None,
    /// With the percentage.
    Loading(String, u8),
    Failed(String),
}

impl Command for Notice {
    const NAME: &'static str = "viewer.Notice";

    fn apply(self, world: &mut World) -> Result<()> {
        let Some(Widgets { notice, .. }) = widgets(world) else { return Ok(()) };
        let card = empty(world, notice)?;
        match &self {
            Self::None => {}
            Self::Loading(name, percent) => {
                world.spawn((card, Label::new(format!("Loading {name}"))))?;
                world.spawn((card, Progress::new(f32::from(*percent) / 100.0)))?;
            }
            Self::Failed(message) => {
                let message: String = message.chars().take(1000).collect();
                world.spawn((card, Label::new(message).color(Color::hex(0xff6b6b))))?;
            }
        }
        world.set_visible(notice, self != Self::None)
    }
}

/// Names and values.
#[derive(Serialize, Deserialize)]
pub(super) struct Figures(pub(super) Vec<[String; 2]>);

impl Command for Figures {
    const NAME: &'static str = "viewer.Figures";

    fn apply(self, world: &mut World) -> Result<()> {
        let Some(Widgets { figures, .. }) = widgets(world) else { return Ok(()) };
        let card = empty(world, figures)?;
        for [name, value] in self.0 {
            let row = Parent(world.spawn((card, Layout::row().justify(Align::Between)))?);
            world.spawn((row, Label::new(name).muted(true)))?;
            world.spawn((row, Label::new(value)))?;
        }
        change(world, |_| {})
    }
}

#[derive(Serialize, Deserialize)]
pub(super) struct Quit;

impl Command for Quit {
    const NAME: &'static str = "viewer.Quit";

    fn apply(self, world: &mut World) -> Result<()> {
        world.exit();
        Ok(())
    }
}
