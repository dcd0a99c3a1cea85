//! A panel that shows what is in a running world, and edits it.

mod actors;
mod fields;
mod outline;
mod properties;

use super::shortened;
use crate::ui::{
    Accessible, Activated, Blurred, ColorChanged, Expanded, Label, Layout, NumberChanged, Panel, Role, Selected,
    Splitter, Tabs, TextChanged, Toggled,
};
use crate::{Event, NodeId, Parent, Result, ViewId, World};
use actors::Actors;
use outline::Outline;
use properties::{Entry, Properties};

const FRAME_SYSTEM: &str = "fourfold inspector";
/// The real seconds from one reading of the selected node's values to the next.
const INTERVAL: f32 = 0.1;

/// A panel with the tree of nodes and a search of it, the selected node's fields to read and edit, why that is not seen or does not
/// move, the warnings so far, and each actor's times and queues. A click in the picture selects. F12 opens and closes it.
///
/// While it is closed it has no nodes, and does nothing.
///
/// ```
/// let mut world = fourfold::World::new();
/// fourfold::tools::Inspector::new().install(&mut world)?;
/// # Ok::<(), fourfold::Error>(())
/// ```
#[derive(Clone, Copy, Debug, Default)]
#[must_use]
pub struct Inspector {
    open: bool,
    read_only: bool,
    view: Option<ViewId>,
}

/// It is among the world's program data.
#[derive(Default)]
struct State {
    settings: Option<Inspector>,
    /// While it is open, its root and its line of status.
    nodes: Option<[NodeId; 2]>,
    /// They are taken out while they work on the world.
    pages: Option<Box<Pages>>,
}

struct Pages {
    tabs: NodeId,
    outline: Outline,
    properties: Properties,
    actors: Actors,
    /// The real seconds since their values were read.
    waited: f32,
}

fn with_pages(world: &mut World, work: impl FnOnce(&mut World, &mut Pages) -> Result<()>) -> Result<()> {
    let taken = Inspector::is_open(world).then(|| world.program_data_mut::<State>().pages.take());
    let Some(mut pages) = taken.flatten() else { return Ok(()) };
    let outcome = work(world, &mut pages);
    // A listener of the application's may have closed it meanwhile.
    if !world.contains(pages.tabs) {
        return Ok(());
    }
    world.program_data_mut::<State>().pages = Some(pages);
    outcome
}

impl Pages {
    /// With no seconds, the user has just done something, and waits to see it.
    fn refresh(&mut self, world: &mut World, seconds: Option<f32>) -> Result<()> {
        self.waited += seconds.unwrap_or(INTERVAL);
        let selected = world.selection().last();
        if self.waited < INTERVAL && selected == self.properties.node() {
            return Ok(());
        }
        let waited = seconds.map(|_| self.waited);
        self.waited = 0.0;
        match world.get::<Tabs>(self.tabs)?.selected {
            0 => {
                self.outline.refresh(world, selected, waited).and_then(|()| self.properties.refresh(world, selected))?
            }
            _ => self.actors.refresh(world)?,
        }
        self.actors.refresh_warnings(world, self.tabs)
    }
}

/// Has the pages take each `E` of their widgets, and then show what came of it.
fn handle<E: Event>(world: &mut World, root: NodeId, take: fn(&mut World, &mut Pages, &E) -> Result<()>) -> Result<()> {
    let handler = move |world: &mut World, event: &E| {
        with_pages(world, |world, pages| take(world, pages, event).and_then(|()| pages.refresh(world, None)))
    };
    world.on(root, handler).map(drop)
}

impl Inspector {
    /// One that starts closed, in every view.
    pub fn new() -> Self {
        Self::default()
    }

    fourfold_core::setters! {
        /// Sets whether it starts open.
        open: bool;
        /// Sets whether it only shows values. During a replay it always does.
        read_only: bool;
    }

    /// Keeps it to one view.
    pub fn only_in(self, view: ViewId) -> Self {
        Self { view: Some(view), ..self }
    }

    /// Puts it in a world, in place of any other.
    pub fn install(self, world: &mut World) -> Result<()> {
        Self::set_open(world, false)?;
        world.program_data_mut::<State>().settings = Some(self);
        super::listen(world);
        Self::set_open(world, self.open)
    }

    pub(super) fn is_installed(world: &World) -> bool {
        world.program_data::<State>().is_some_and(|state| state.settings.is_some())
    }

    fn nodes(world: &World) -> Option<[NodeId; 2]> {
        world.program_data::<State>()?.nodes.filter(|&[root, _]| world.contains(root))
    }

    /// Whether a world has one that is open.
    pub fn is_open(world: &World) -> bool {
        Self::nodes(world).is_some()
    }

    /// Opens or closes a world's, as F12 does. Opening installs one if there is none.
    pub fn set_open(world: &mut World, is_open: bool) -> Result<()> {
        match (Self::nodes(world), world.program_data_mut::<State>().settings) {
            (None, Some(settings)) if is_open => settings.build(world),
            (None, None) if is_open => Self::new().open(true).install(world),
            (Some([root, _]), _) if !is_open => {
                world.remove_frame_system(FRAME_SYSTEM);
                world.program_data_mut::<State>().pages = None;
                world.despawn(root)?;
                if super::Editor::is_installed(world) { Ok(()) } else { world.set_selection([]) }
            }
            _ => Ok(()),
        }
    }

    pub(super) fn refresh(world: &mut World) -> Result<()> {
        with_pages(world, |world, pages| pages.refresh(world, None))
    }

    pub(super) fn set_status(world: &mut World, message: &str) -> Result<()> {
        let Some([_, status]) = Self::nodes(world) else { return Ok(()) };
        world.set(status, Label::new(shortened(message)).scale(0.9))?;
        world.set_visible(status, !message.is_empty() && !super::Editor::is_installed(world))
    }

    fn build(self, world: &mut World) -> Result<()> {
        let root = super::spawn_root(world, self.view)?;
        let width = Accessible::new().label("Inspector's width");
        let dock = Parent(world.spawn((Parent(root), Splitter::new(0.68), Layout::row().pinned(0.0), width))?);
        world.spawn((dock, Layout::column()))?;
        let named = Accessible::new().role(Role::Group).label("Inspector");
        let panel = Parent(world.spawn((dock, Panel::new(), Layout::column().padding(8.0).clip(true), named))?);
        let titles = (Tabs::new(Actors::titles(0)), Accessible::new().label("Pages"));
        let tabs = world.spawn((panel, titles, Layout::column().grow(1.0)))?;
        let status = world.spawn((panel, Label::new(""), Accessible::new().role(Role::Status)))?;
        world.set_visible(status, false)?;
        let height = Accessible::new().label("Tree's height");
        let scene = Parent(world.spawn((Parent(tabs), Splitter::new(0.34), Layout::column().grow(1.0), height))?);
        let (outline, properties) = (Outline::spawn(world, scene)?, Properties::spawn(world, scene, self.read_only)?);
        let pages = Pages { tabs, outline, properties, actors: Actors::spawn(world, Parent(tabs))?, waited: 0.0 };
        let state = world.program_data_mut::<State>();
        (state.nodes, state.pages) = (Some([root, status]), Some(Box::new(pages)));

        handle(world, root, |world, pages, it: &Selected| match pages.outline.node_at(it.node, it.index) {
            Some(node) => world.set_selection(Some(node).filter(|&node| world.contains(node))),
            None => pages.properties.enter(world, it.node, Entry::Choice(it.index)),
        })?;
        handle(world, root, |world, pages, it: &Activated| match pages.outline.is_tree(it.node) {
            true => world.zoom_to(Vec::from_iter(world.selection())),
            false => pages.properties.enter(world, it.node, Entry::Press),
        })?;
        handle(world, root, |_, pages, it: &Expanded| {
            pages.outline.note_expanded(it.index, it.is_expanded);
            Ok(())
        })?;
        handle(world, root, |_, _, _: &TextChanged| Ok(()))?;
        handle(world, root, |world, pages, it: &Blurred| pages.properties.enter(world, it.node, Entry::Blur))?;
        handle(world, root, |world, pages, it: &Toggled| pages.properties.enter(world, it.node, Entry::Flag(it.on)))?;
        handle(world, root, |world, pages, it: &NumberChanged| {
            pages.properties.enter(world, it.node, Entry::Number(it.value))
        })?;
        handle(world, root, |world, pages, it: &ColorChanged| {
            pages.properties.enter(world, it.node, Entry::Color(it.color))
        })?;
        world.add_frame_system(FRAME_SYSTEM, |world, seconds| {
            // The application may have despawned every node.
            if !Self::is_open(world) {
                world.remove_frame_system(FRAME_SYSTEM);
            }
            with_pages(world, |world, pages| pages.refresh(world, Some(seconds)))
        });
        Self::refresh(world)
    }
}
