//! 2D content, masks and spaces on nodes.

use std::hash::Hash;

use fourfold_core::{Color, NodeId, Recent, Rect, Result, Sharing};
use fourfold_graph::{Footprint, SceneGraph};
use fourfold_graphics::{Flipbook, Graphic, Mask, PointCloud, Polyline, Shape2d, Span, Sprite, Text};
use fourfold_protocol::ColumnInfo;
use fourfold_scene2d::{DrawList2d, Group2d, ImagePaint, Space, SpaceOverride, Stacking, Stencil};
use glam::{Affine2, Vec3};
use serde_json::json;
use smallvec::SmallVec;

use crate::columns::ColumnSource;
use crate::component::{Descriptor, Site, defaults, drawn, own_column, sample_texture};
use crate::widgets;

const STENCILS: Option<ColumnSource<()>> = ColumnSource::new::<Stencil>(|graph, _, writer| {
    writer.write(ColumnInfo::PLAIN, |slot| graph.stores.component(slot).map(Mask::stencil));
});

/// Each node's list is made afresh, and a view keeps it. Most nodes that look alike share one.
const DRAW_LISTS: Option<ColumnSource<()>> = ColumnSource::new::<DrawList2d>(|graph, _, writer| {
    let mut recent = Recent::default();
    let sharing = Some(Sharing::by(|it: &DrawList2d, hasher| it.primitives().as_ptr().hash(hasher)));
    writer.write(
        ColumnInfo {
            interpolates: DrawList2d::recolors,
            is_animated: DrawList2d::is_animated,
            sharing,
            ..ColumnInfo::PLAIN
        },
        |slot| {
            let art = stored_art(graph, slot)?;
            let known = recent.entry(art.rough_key());
            known.take_if(|known| *known != art);
            Some(known.get_or_insert(art).clone())
        },
    );
});

drawn! {
    is_2d: true, column: STENCILS;
    Mask => |it, _, _| it.check(), { defaults! { Mask = Mask::default(); } };
}

drawn! {
    is_2d: true, column: own_column::<Self>();
    Group2d => |it, _, _| it.check(), { defaults! { Group2d = Group2d::default(); } };
    Space => |_, _, _| Ok(());
    Stacking => |_, _, _| Ok(()), { defaults! { Stacking = Stacking::default(); } };
}

drawn! {
    is_2d: true, column: DRAW_LISTS;
    Shape2d => |it, _, _| it.check(), {
        defaults! {
            Gradient = json!({"form": null, "stops": null, "spread": "Clamp", "transform": Affine2::IDENTITY}), needs form stops;
            ImagePaint = ImagePaint::new(sample_texture()?, Rect::default()), needs texture transform;
            Stroke = Shape2d::stroked(Default::default(), 1.0, Color::WHITE), at "/stroke/0" needs width;
            Shape2d = json!({"path": null, "fill": null, "stroke": null}), needs path;
        }
    };
    Sprite => |it, _, _| it.check(), {
        const SHARING: Option<Sharing<Self>> = Some(Sharing::by(Self::hash_bits));

        defaults! {
            Atlas = Sprite::new(sample_texture()?), at "/atlas" needs texture;
            Sprite = Sprite::new(sample_texture()?), needs atlas;
        }
    };
    Polyline => |it, _, _| it.check(), {
        defaults! { Polyline = Polyline::new([Vec3::ZERO, Vec3::X])?, needs points; }
    };
    PointCloud => |it, _, _| it.check(), {
        defaults! { PointCloud = PointCloud::new([Vec3::ZERO, Vec3::X])?, needs points; }
    };
    Text => |it, _, _| it.check(), {
        fn add_derived(&self, footprint: &mut Footprint) {
            footprint.add_bytes(self.shaped_bytes());
        }
        defaults! {
            Span = Span::default();
            Text = Text::new("", 1.0), needs size;
        }
    };
}

macro_rules! graphics {
    ($($kind:ident)*) => {
        /// The primitives of all of a node's graphics but live ones.
        pub(super) fn stored_art(graph: &SceneGraph, slot: u32) -> Option<DrawList2d> {
            let all = [$(graph.stores.component::<$kind>(slot).map(Graphic::art)),*];
            match all.into_iter().flatten().collect::<SmallVec<[DrawList2d; 2]>>().as_slice() {
                [] => None,
                [only] => Some(only.clone()),
                several => Some(several.iter().flat_map(DrawList2d::primitives).cloned().collect()),
            }
        }

        /// The colour of the first of a node's graphics that has one.
        pub(crate) fn graphic_color(graph: &SceneGraph, slot: u32) -> Option<Color> {
            None$(.or_else(|| graph.stores.component::<$kind>(slot)?.clone().color_mut().copied()))*
        }

        /// Sets that colour.
        pub(crate) fn recolor_graphic(graph: &mut SceneGraph, slot: u32, color: Color) {
            $(if let Some(old) = graph.stores.component_mut::<$kind>(slot).and_then(Graphic::color_mut) {
                if std::mem::replace(old, color) != color {
                    graph.stores.mark_unpublished::<$kind>(slot);
                }
                return;
            })*
        }
    };
}

graphics!(Sprite Shape2d Polyline PointCloud Text);

impl Descriptor for Flipbook {
    type Subsystem = ();

    const TYPE_NAME: &'static str = "Flipbook";
    const REPLACEABLE: bool = true;
    const RANK: i32 = 1;

    defaults! { Flipbook = Flipbook::new(0..1, 1.0), needs frames rate; }

    fn validate(&self, _: &SceneGraph, _: &(), _: Site) -> Result<()> {
        self.check()
    }

    fn changed(graph: &mut SceneGraph, _: &mut (), node: NodeId, _: Option<&Self>) {
        if let Some(frame) = graph.stores.component(node.slot()).map(Flipbook::frame) {
            show_frame(graph, node.slot(), frame);
        }
    }
}

fn show_frame(graph: &mut SceneGraph, slot: u32, frame: u32) {
    if let Some(sprite) = graph.stores.component_mut::<Sprite>(slot).filter(|sprite| sprite.frame != frame) {
        let before = std::mem::replace(&mut sprite.frame, frame);
        match sprite.check() {
            Ok(()) => {
                graph.stores.mark_unpublished::<Sprite>(slot);
                graph.nodes.mark_bounds(slot);
            }
            Err(_) => sprite.frame = before,
        }
    }
}

pub(crate) fn advance_flipbooks(graph: &mut SceneGraph) {
    for index in 0.. {
        let Some((node, book)) = graph.stores.nth_mut::<Flipbook>(index) else { break };
        if graph.nodes.is_active(node.slot()) && !book.is_finished() {
            book.position += f64::from(book.rate) * graph.time.fixed_step();
            let frame = book.frame();
            show_frame(graph, node.slot(), frame);
        }
    }
}

pub(crate) fn space_override(graph: &SceneGraph, slot: u32) -> SpaceOverride {
    if !graph.nodes.slots[slot as usize].has_2d {
        return SpaceOverride::default();
    }
    let (space, stacking) = (graph.stores.component(slot).copied(), graph.stores.component(slot).copied());
    SpaceOverride { space, stacking, is_widget: widgets::is_widget(graph, slot) }
}
