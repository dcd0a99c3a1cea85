//! 2D content, masks and spaces on nodes.

use std::sync::Arc;

use fourfold_graphics::{Flipbook, Graphic, Mask, PointCloud, Polyline, Shape2d, Sprite, Text};
use fourfold_messages::ui::Disabled;
use fourfold_messages::{Art, Color, Dressing, Footing, Husks, NodeId, Result, Space, Stacking};
use smallvec::SmallVec;

use super::{Behaviour, Site};
use crate::{AnyComponent, HitTest, World};

/// Makes components of types that go into a node's dressing, each with what checks it.
macro_rules! dressing {
    ($($kind:ident $($mark:ident)? => $check:expr;)*) => {$(
        impl $crate::AnyComponent for $kind {}

        impl $crate::scene::Behaviour for $kind {
            const TYPE_NAME: &'static str = stringify!($kind);
            const DRESSES: bool = true;
            $(const $mark: bool = true;)?

            fn validate(&self, world: &World, site: $crate::scene::Site) -> Result<()> {
                ($check as fn(&Self, &World, $crate::scene::Site) -> Result<()>)(self, world, site)
            }

            fn changed(world: &mut World, node: NodeId, _: Option<&Self>) {
                world.nodes.reshape(node.slot());
            }

            fn add_derived(&self, footprint: &mut $crate::changes::Footprint) {
                let text = (self as &dyn std::any::Any).downcast_ref::<fourfold_graphics::Text>();
                text.into_iter().for_each(|text| footprint.add_bytes(text.shaped_bytes()));
            }
        }
    )*};
}
pub(crate) use dressing;

dressing! {
    Mask => |mask, _, _| mask.check();
    Space => |_, _, _| Ok(());
    Stacking => |_, _, _| Ok(());
}

macro_rules! graphics {
    ($($kind:ident)*) => {
        dressing!($($kind => |graphic, _, _| graphic.check();)*);

        impl World {
            /// The marks of all of a node's graphics but live ones.
            pub(super) fn stored_art(&self, slot: u32) -> Option<Art> {
                let all = [$(self.stores.component::<$kind>(slot).map(Graphic::art)),*];
                match all.into_iter().flatten().collect::<SmallVec<[Art; 2]>>().as_slice() {
                    [] => None,
                    [only] => Some(only.clone()),
                    several => Some(several.iter().flat_map(Art::marks).cloned().collect()),
                }
            }

            /// The colour of the first of a node's graphics that has one.
            pub(crate) fn graphic_color(&self, slot: u32) -> Option<Color> {
                None$(.or_else(|| self.stores.component::<$kind>(slot)?.clone().color_mut().copied()))*
            }

            /// Sets that colour, and returns whether it changed.
            pub(crate) fn recolor_graphic(&mut self, slot: u32, color: Color) -> bool {
                let swap = |old: &mut Color| std::mem::replace(old, color) != color;
                None$(.or_else(|| self.stores.component_mut::<$kind>(slot)?.color_mut().map(swap)))*.unwrap_or(false)
            }
        }
    };
}
graphics!(Sprite Shape2d Polyline PointCloud Text);

impl AnyComponent for Flipbook {}

impl Behaviour for Flipbook {
    const TYPE_NAME: &'static str = "Flipbook";
    const REPLACEABLE: bool = true;

    fn validate(&self, _: &World, _: Site) -> Result<()> {
        self.check()
    }

    fn changed(world: &mut World, node: NodeId, _: Option<&Self>) {
        if let Some(frame) = world.stores.component(node.slot()).map(Flipbook::frame) {
            world.show_frame(node.slot(), frame);
        }
    }
}

impl World {
    fn show_frame(&mut self, slot: u32, frame: u32) {
        if let Some(sprite) = self.stores.component_mut::<Sprite>(slot).filter(|sprite| sprite.frame != frame) {
            let before = std::mem::replace(&mut sprite.frame, frame);
            match sprite.check() {
                Ok(()) => self.nodes.reshape(slot),
                Err(_) => sprite.frame = before,
            }
        }
    }

    pub(crate) fn advance_flipbooks(&mut self) {
        for index in 0.. {
            let Some((node, book)) = self.stores.nth_mut::<Flipbook>(index) else { break };
            if self.nodes.is_active(node.slot()) && !book.is_finished() {
                book.position += f64::from(book.rate) * self.time.delta;
                let frame = book.frame();
                self.show_frame(node.slot(), frame);
            }
        }
    }

    pub(crate) fn own_footing(&self, slot: u32) -> Footing {
        if !self.nodes.slots[slot as usize].dressed {
            return Footing::default();
        }
        let (space, stacking) = (self.stores.component(slot).copied(), self.stores.component(slot).copied());
        Footing { space, stacking, is_widget: self.is_widget(slot) }
    }

    pub(super) fn dressing(&self, slot: u32, husks: &mut Husks) -> Option<Box<Dressing>> {
        self.nodes.slots[slot as usize].dressed.then(|| {
            let (footing, mask) = (self.own_footing(slot), self.stores.component(slot).map(Mask::stencil));
            let widget = footing.is_widget.then(|| Arc::new(self.widget(slot)));
            let disabled = self.stores.component::<Disabled>(slot).is_some();
            let intangible = self.stores.component(slot).map(|test: &HitTest| *test == HitTest::None);
            let fittings = self.fittings(slot, husks);
            husks.dressings.fill(Dressing {
                footing,
                art: self.art(slot),
                mask,
                widget,
                disabled,
                intangible,
                fittings,
            })
        })
    }
}
