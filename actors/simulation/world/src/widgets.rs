//! Widgets in the scene: their values, and the events that they emit.

use std::sync::Arc;

use fourfold_core::{Color, NodeId, Result, Size, Transform, require};
use fourfold_graph::{Event, SceneGraph};
use fourfold_protocol::ColumnInfo;
use fourfold_scene3d::Camera;
use fourfold_ui::{
    Accessible, Axis, Button, Canvas, Chart, Checkbox, ColorPicker, Column, Control, Disabled, Edges, Gizmo, Image,
    Label, Layout, List, Menu, NumberField, OnlyIn, Panel, Progress, Radio, Ruler, ScrollView, SelectionBox, Series,
    Slider, Splitter, Table, Tabs, TextArea, TextInput, Toggle, Tooltip, Tree, Value, ViewCube, Viewport, Widget,
};
use glam::{Vec2, Vec3};

use crate::columns::ColumnSource;
use crate::component::{Components, SAMPLE_NODE, Site, defaults, drawn, own_column};

macro_rules! events {
    ($($(#[$doc:meta])* $name:ident { $($(#[$about:meta])* $field:ident: $kind:ty,)* })*) => {$(
        $(#[$doc])*
        ///
        /// It is emitted on that node and bubbles, before the next step, and also during a pause.
        #[derive(Clone, Debug, PartialEq)]
        #[non_exhaustive]
        pub struct $name {
            /// The node.
            pub node: NodeId,
            $($(#[$about])* pub $field: $kind,)*
        }

        impl Event for $name {
            const BUBBLES: bool = true;
        }
    )*};
}
events! {
    /// The user pressed a button, by any means, or Enter in a text input, a list, a tree or a table.
    Activated {}
    /// The user turned a toggle, a checkbox or a radio on or off.
    Toggled {
        /// Whether it is now on.
        on: bool,
    }
    /// The user moved a slider or a splitter.
    ValueChanged {
        /// Its new value.
        value: f32,
    }
    /// The user edited a text input or a text area.
    TextChanged {
        /// Its new text.
        text: String,
    }
    /// The user picked an item of a list or a menu, a row of a tree or a table, or a tab.
    Selected {
        /// The item's place among the others.
        index: usize,
    }
    /// The user entered a number in a number field, or stepped it.
    NumberChanged {
        /// Its new value.
        value: f64,
    }
    /// The user changed the colour of a colour picker.
    ColorChanged {
        /// Its new colour.
        color: Color,
    }
    /// The user opened or closed a row of a tree.
    Expanded {
        /// The row.
        index: usize,
        /// Whether it is now open.
        is_expanded: bool,
    }
    /// A gizmo has given its targets new transforms.
    GizmoMoved {}
    /// A gizmo has let go of its targets, and some have moved.
    GizmoReleased {
        /// Each of those, with its transform from before the drag.
        before: Vec<(NodeId, Transform)>,
    }
    /// The user dragged a selection box.
    BoxSelected {
        /// The meshes and the 2D content of the world that are wholly within it, whether or not something is in front.
        nodes: Vec<NodeId>,
    }
    /// A canvas was first shown, or changed size. It depends on the view, and is recorded as input is.
    Resized {
        /// In logical pixels.
        size: Vec2,
        /// The size that a texture needs, to fill it sharply.
        pixels: Size,
    }
    /// A node got the keyboard.
    Focused {}
    /// A node lost the keyboard.
    Blurred {}
}

impl ValueChanged {
    #[doc(hidden)]
    pub const fn new(node: NodeId, value: f32) -> Self {
        Self { node, value }
    }
}

const WIDGETS: Option<ColumnSource<()>> = ColumnSource::new::<Arc<Widget>>(|graph, _, writer| {
    writer.write(ColumnInfo::PLAIN, |slot| is_widget(graph, slot).then(|| Arc::new(widget_of(graph, slot))));
});

drawn! {
    is_2d: true, column: own_column::<Self>();
    Disabled => |_, _, _| Ok(());
    OnlyIn => |_, _, _| Ok(());
}

drawn! {
    is_2d: true, column: WIDGETS;
    Layout => |it, _, _| require_widgets().and(it.check()), {
        defaults! {
            Edges = Edges::default();
            Layout = Layout::default();
        }
    };
    Accessible => |_, _, _| Ok(()), { defaults! { Accessible = Accessible::default(); } };
    Tooltip => |it, _, _| Control::Label(Label::new(&it.text)).check();
}

macro_rules! controls {
    ($($kind:ident { $($item:tt)* })*) => {
        drawn! {
            is_2d: true, column: WIDGETS;
            $($kind => |it, graph, site| check_control(graph, stringify!($kind), &Control::$kind(Clone::clone(it)), site), {
                const IS_CONTROL: bool = true;
                $($item)*
            };)*
        }

        pub(crate) fn is_widget(graph: &SceneGraph, slot: u32) -> bool {
            graph.nodes.slots[slot as usize].has_2d
                && (graph.stores.component::<Layout>(slot).is_some() $(|| graph.stores.component::<$kind>(slot).is_some())*)
        }

        fn control_of(graph: &SceneGraph, slot: u32) -> Option<Control> {
            None$(.or_else(|| graph.stores.component::<$kind>(slot).cloned().map(Control::$kind)))*
        }

        fn control_name(graph: &SceneGraph, slot: u32) -> Option<&'static str> {
            None$(.or_else(|| graph.stores.component::<$kind>(slot).map(|_| stringify!($kind))))*
        }

        fn put_control(graph: &mut SceneGraph, node: NodeId, control: Control) {
            match control {
                $(Control::$kind(control) => _ = graph.put(node, control),)*
            }
        }
    };
}
controls! {
    Button { defaults! { Button = Button::new(""); } }
    Canvas { defaults! { Canvas = Canvas::default(); } }
    Chart {
        defaults! {
            Axis = Axis::default();
            Series = Series::default();
            Chart = Chart::default();
        }
    }
    Checkbox { defaults! { Checkbox = Checkbox::new(""); } }
    ColorPicker { defaults! { ColorPicker = ColorPicker::new("", Color::WHITE); } }
    Gizmo {
        const RANK: i32 = 2;
        defaults! { Gizmo = Gizmo::of_selection(); }
    }
    NumberField { defaults! { NumberField = NumberField::new(""); } }
    Ruler { defaults! { Ruler = Ruler::new(Vec3::ZERO, Vec3::ZERO); } }
    SelectionBox { defaults! { SelectionBox = SelectionBox::new(); } }
    Splitter { defaults! { Splitter = Splitter::new(0.5); } }
    Table {
        defaults! {
            Column = Column::new("");
            Table = Table::default();
        }
    }
    Tabs { defaults! { Tabs = Tabs::new([""; 0]); } }
    TextArea { defaults! { TextArea = TextArea::new(""); } }
    Tree { defaults! { Tree = Tree::default(); } }
    ViewCube {}
    Image {}
    Label { defaults! { Label = Label::new(""); } }
    List { defaults! { List = List::new([""; 0]); } }
    Menu { defaults! { Menu = Menu::new("", [""; 0]); } }
    Panel { defaults! { Panel = Panel::default(); } }
    Progress { defaults! { Progress = Progress::default(); } }
    Radio { defaults! { Radio = Radio::new(""); } }
    ScrollView { defaults! { ScrollView = ScrollView::default(); } }
    Slider { defaults! { Slider = Slider::new("", 0.0..=1.0); } }
    TextInput { defaults! { TextInput = TextInput::new(""); } }
    Toggle { defaults! { Toggle = Toggle::new(""); } }
    Viewport {
        const RANK: i32 = 2;
        defaults! { Viewport = Viewport::new(SAMPLE_NODE), needs camera; }
    }
}

fn require_widgets() -> Result<()> {
    if cfg!(feature = "ui") { Ok(()) } else { Err(fourfold_core::Error::missing_feature("a widget", "ui")) }
}

fn check_control(graph: &SceneGraph, name: &str, control: &Control, site: Site) -> Result<()> {
    require_widgets()?;
    let present = site.node.and_then(|node| control_name(graph, node.slot()));
    require!(
        present.is_none_or(|present| present == name),
        "it has another control. Remove that, or put this on a child"
    );
    if let Control::Viewport(viewport) = control {
        graph.get::<Camera>(viewport.camera)?;
    }
    control.check()
}

fn widget_of(graph: &SceneGraph, slot: u32) -> Widget {
    Widget {
        control: control_of(graph, slot),
        layout: graph.stores.component(slot).cloned().unwrap_or_default(),
        tooltip: graph.stores.component(slot).cloned(),
        accessible: graph.stores.component(slot).cloned().unwrap_or_default(),
    }
}

/// Whether the user may work a node. An action can cross with the edit that forbids it.
pub(crate) fn is_workable(graph: &SceneGraph, node: NodeId) -> bool {
    let is_disabled = |slot| graph.stores.component::<Disabled>(slot).is_some();
    graph.contains(node)
        && graph.nodes.is_shown(node.slot())
        && !graph.nodes.hierarchy.lineage(node.slot()).any(is_disabled)
}

pub(crate) fn set_control(graph: &mut SceneGraph, node: NodeId, value: &Value) {
    let Some(before) = control_of(graph, node.slot()) else { return };
    let (mut control, at) = (before.clone(), Some(node));
    control.set(value);
    if let (Control::Radio(_), Value::Flag(true)) = (&control, value) {
        let parent = graph.nodes.hierarchy.parent(node.slot());
        let others = graph.stores.each::<Radio>().filter(|(other, radio)| radio.selected && *other != node);
        let siblings =
            others.map(|(other, _)| other).filter(|other| graph.nodes.hierarchy.parent(other.slot()) == parent);
        siblings.collect::<Vec<_>>().into_iter().for_each(|other| set_control(graph, other, &Value::Flag(false)));
    }
    match (&control, value) {
        (Control::Menu(menu), &Value::Choice(index)) if index < menu.items.len() => {
            graph.events.post(at, || Selected { node, index });
        }
        _ if control == before => return,
        (Control::Slider(slider), _) => graph.events.post(at, || ValueChanged { node, value: slider.value }),
        (Control::Splitter(splitter), _) => graph.events.post(at, || ValueChanged { node, value: splitter.share }),
        (Control::NumberField(field), _) => graph.events.post(at, || NumberChanged { node, value: field.value }),
        (Control::ColorPicker(picker), _) => graph.events.post(at, || ColorChanged { node, color: picker.color }),
        (_, &Value::Expanded(index, is_expanded)) => graph.events.post(at, || Expanded { node, index, is_expanded }),
        (_, &Value::Flag(on)) => graph.events.post(at, || Toggled { node, on }),
        (_, &Value::Choice(index)) => graph.events.post(at, || Selected { node, index }),
        (_, Value::Text(text)) => graph.events.post(at, || TextChanged { node, text: text.clone() }),
        _ => {}
    }
    put_control(graph, node, control);
}
