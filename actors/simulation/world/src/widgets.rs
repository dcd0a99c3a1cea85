//! Widgets in the scene: their values, and the events that they emit.

use std::sync::Arc;

use fourfold_core::{NodeId, Result, Size, require};
use fourfold_graph::{Event, SceneGraph};
use fourfold_protocol::ColumnInfo;
use fourfold_scene3d::Camera;
use fourfold_ui::{
    Accessible, Axis, Button, Canvas, Chart, Checkbox, Control, Disabled, Edges, Image, Label, Layout, List, Menu,
    Panel, Progress, Radio, ScrollView, Series, Slider, TextInput, Toggle, Tooltip, Value, Viewport, Widget,
};
use glam::Vec2;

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
    /// The user pressed a button, by any means, or Enter in a text input or a list.
    Activated {}
    /// The user turned a toggle, a checkbox or a radio on or off.
    Toggled {
        /// Whether it is now on.
        on: bool,
    }
    /// The user moved a slider.
    ValueChanged {
        /// Its new value.
        value: f32,
    }
    /// The user edited a text input.
    TextChanged {
        /// Its new text.
        text: String,
    }
    /// The user picked an item of a list or a menu.
    Selected {
        /// The item's place among the others.
        index: usize,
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
        (_, &Value::Flag(on)) => graph.events.post(at, || Toggled { node, on }),
        (_, &Value::Choice(index)) => graph.events.post(at, || Selected { node, index }),
        (_, Value::Text(text)) => graph.events.post(at, || TextChanged { node, text: text.clone() }),
        _ => {}
    }
    put_control(graph, node, control);
}
