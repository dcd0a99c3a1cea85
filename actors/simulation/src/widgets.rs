//! Widgets in the scene: their values, the keyboard's focus, and the events that they emit.

use std::sync::Arc;

use fourfold_messages::ui::{
    Accessible, Action, Button, Canvas, Chart, Checkbox, Control, Disabled, Image, Label, Layout, List, Menu, Panel,
    Progress, Radio, ScrollView, Slider, TextInput, Theme, Toggle, Tooltip, Value, Viewport, Widget,
};
use fourfold_messages::{Camera, NodeId, Result, Size, require, with_controls};
use glam::Vec2;

use crate::registry::Registry;
use crate::scene::{Behaviour, Site, dressing};
use crate::{Event, World};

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

dressing! {
    Layout => |layout, _, _| layout.check();
    Accessible => |_, _, _| Ok(());
    Disabled => |_, _, _| Ok(());
    Tooltip => |tooltip, _, _| Control::Label(Label::new(&tooltip.text)).check();
}

macro_rules! controls {
    ($($kind:ident)*) => {
        dressing!($($kind IS_CONTROL => |it, world, site| world.check_control($kind::TYPE_NAME, &Control::$kind(Clone::clone(it)), site);)*);

        impl World {
            pub(crate) fn is_widget(&self, slot: u32) -> bool {
                self.nodes.slots[slot as usize].dressed
                    && (self.stores.component::<Layout>(slot).is_some() $(|| self.stores.component::<$kind>(slot).is_some())*)
            }

            fn control(&self, slot: u32) -> Option<Control> {
                None$(.or_else(|| self.stores.component::<$kind>(slot).cloned().map(Control::$kind)))*
            }

            fn control_name(&self, slot: u32) -> Option<&'static str> {
                None$(.or_else(|| self.stores.component::<$kind>(slot).map(|_| $kind::TYPE_NAME)))*
            }

            fn put_control(&mut self, node: NodeId, control: Control) {
                match control {
                    $(Control::$kind(control) => self.put(node, control),)*
                };
            }
        }

        impl Registry {
            pub(crate) fn add_controls(&mut self) {
                $(self.add_component::<$kind>().expect("built-in names differ");)*
            }
        }
    };
}
with_controls!(controls);

impl World {
    /// Sets how all widgets look.
    pub fn set_theme(&mut self, theme: Theme) -> Result<()> {
        theme.check()?;
        self.presentation.theme = Arc::new(theme);
        Ok(())
    }

    /// How all widgets look.
    pub fn theme(&self) -> &Theme {
        &self.presentation.theme
    }

    /// Gives the keyboard to a node, which need not be a widget, or with `None` to the world. Key events are emitted
    /// on that node, and bubble.
    pub fn set_focus(&mut self, node: impl Into<Option<NodeId>>) -> Result<()> {
        let (before, node) = (self.focus(), node.into());
        node.map(|node| self.nodes.slot(node)).transpose()?;
        self.input.focus = node;
        if before != node {
            before.into_iter().for_each(|node| self.events.post(Some(node), || Blurred { node }));
            node.into_iter().for_each(|node| self.events.post(Some(node), || Focused { node }));
        }
        Ok(())
    }

    /// The node that has the keyboard.
    pub fn focus(&self) -> Option<NodeId> {
        self.input.focus.filter(|&node| self.contains(node))
    }

    fn check_control(&self, name: &str, control: &Control, site: Site) -> Result<()> {
        let present = site.node.and_then(|node| self.control_name(node.slot()));
        require!(
            present.is_none_or(|present| present == name),
            "it has another control. Remove that, or put this on a child"
        );
        if let Control::Viewport(viewport) = control {
            self.get::<Camera>(viewport.camera)?;
        }
        control.check()
    }

    pub(crate) fn widget(&self, slot: u32) -> Widget {
        Widget {
            control: self.control(slot),
            layout: self.stores.component(slot).cloned().unwrap_or_default(),
            tooltip: self.stores.component(slot).cloned(),
            accessible: self.stores.component(slot).cloned().unwrap_or_default(),
        }
    }

    /// Whether the user may work a node. An action can cross with the edit that forbids it.
    pub(crate) fn is_workable(&self, node: NodeId) -> bool {
        let is_disabled = |slot| self.stores.component::<Disabled>(slot).is_some();
        self.contains(node)
            && self.nodes.is_shown(node.slot())
            && !self.nodes.hierarchy.lineage(node.slot()).any(is_disabled)
    }

    pub(crate) fn act(&mut self, action: &Action) {
        match *action {
            Action::Focus(node) => _ = self.set_focus(node),
            Action::Resize(node, size, pixels) if self.contains(node) => {
                self.events.post(Some(node), || Resized { node, size, pixels });
            }
            Action::Activate(node) if self.is_workable(node) => self.events.post(Some(node), || Activated { node }),
            Action::Set(node, ref value) if self.is_workable(node) => self.set_control(node, value),
            _ => {}
        }
    }

    fn set_control(&mut self, node: NodeId, value: &Value) {
        let Some(before) = self.control(node.slot()) else { return };
        let (mut control, at) = (before.clone(), Some(node));
        control.set(value);
        if let (Control::Radio(_), Value::Flag(true)) = (&control, value) {
            let parent = self.nodes.hierarchy.parent(node.slot());
            let others = self.stores.each::<Radio>().filter(|(other, radio)| radio.selected && *other != node);
            let siblings =
                others.map(|(other, _)| other).filter(|other| self.nodes.hierarchy.parent(other.slot()) == parent);
            siblings.collect::<Vec<_>>().into_iter().for_each(|other| self.set_control(other, &Value::Flag(false)));
        }
        match (&control, value) {
            (Control::Menu(menu), &Value::Choice(index)) if index < menu.items.len() => {
                self.events.post(at, || Selected { node, index });
            }
            _ if control == before => return,
            (Control::Slider(slider), _) => self.events.post(at, || ValueChanged { node, value: slider.value }),
            (_, &Value::Flag(on)) => self.events.post(at, || Toggled { node, on }),
            (_, &Value::Choice(index)) => self.events.post(at, || Selected { node, index }),
            (_, Value::Text(text)) => self.events.post(at, || TextChanged { node, text: text.clone() }),
            _ => {}
        }
        self.put_control(node, control);
    }
}
