//! Where the widgets are on screen.

use std::sync::Arc;

use fourfold_core::{NodeId, Rect};
use fourfold_scene2d::Tier;
use glam::{DVec2, Mat3, Vec2};

use super::{Arrangement, Control, Metrics, PlacedGizmo, Projector, Theme, Widget};

/// A widget that is shown. Its space has its middle for an origin, and +Y down.
#[derive(Clone, Debug)]
pub struct WidgetBox {
    pub node: NodeId,
    /// An earlier spot.
    pub parent: Option<usize>,
    pub widget: Arc<Widget>,
    pub size: Vec2,
    /// How far a scroll view's children reach beyond it.
    pub overflow: Vec2,
    /// How far they were moved in this frame.
    pub scroll: Vec2,
    pub right_to_left: bool,
    /// By its own component or an ancestor's.
    pub disabled: bool,
    /// Whether the pointer passes through it.
    pub intangible: bool,
    /// The slot of its node's parent, which need not be a widget.
    pub holder: Option<u32>,
    /// From its space to physical pixels, with perspective.
    pub to_screen: Mat3,
    /// Tier, layer, nearness and order. Of two that tie, the later is on top.
    pub height: (Tier, i16, f32, i32),
    pub gizmo: Option<Arc<PlacedGizmo>>,
}

impl WidgetBox {
    pub fn rect(&self) -> Rect {
        Rect::around(Vec2::ZERO, self.size)
    }

    /// Where in its space a pixel is, unless that is behind the camera.
    pub fn locate(&self, pixel: Vec2) -> Option<Vec2> {
        let point = self.to_screen.inverse() * pixel.extend(1.0);
        Some(point.truncate() / point.z).filter(|found| point.z > 0.0 && found.is_finite())
    }

    pub fn pixel(&self, point: Vec2) -> Vec2 {
        let pixel = self.to_screen * point.extend(1.0);
        pixel.truncate() / pixel.z
    }

    /// The pixels that a part of it covers.
    pub fn pixels(&self, Rect { min, max }: Rect) -> Rect {
        let corners = [min, max, min.with_x(max.x), max.with_x(min.x)];
        Rect::enclosing(corners.map(|corner| self.pixel(corner))).unwrap_or_default()
    }

    /// The place of a part, which is given for left to right.
    pub fn mirrored(&self, rect: Rect) -> Rect {
        if self.right_to_left { Rect::around(rect.center() * Vec2::new(-1.0, 1.0), rect.size()) } else { rect }
    }

    /// How far it can scroll, given its control as the user has left it.
    pub fn range(&self, metrics: Metrics, control: Option<&Control>) -> DVec2 {
        match control.and_then(Control::rows) {
            Some(rows) => DVec2::Y * metrics.list_range(self.size, &rows),
            None => self.overflow.as_dvec2(),
        }
    }

    /// The axis along which a splitter's children lie.
    pub fn main_axis(&self) -> usize {
        usize::from(self.widget.layout.arrangement != Arrangement::Row)
    }

    fn covers(&self, pixel: Vec2) -> bool {
        self.locate(pixel).is_some_and(|point| self.rect().contains(point))
    }

    /// A box that only arranges others is not there to be hit.
    fn is_hit(&self, pixel: Vec2, metrics: Metrics) -> bool {
        match &self.widget.control {
            Some(Control::Gizmo(_)) => self.gizmo.as_ref().is_some_and(|gizmo| gizmo.handle_at(pixel).is_some()),
            Some(Control::Ruler(_) | Control::SelectionBox(_)) => false,
            Some(Control::Splitter(splitter)) => {
                let bar = self.mirrored(metrics.split_bar(self.size, self.main_axis(), splitter.share));
                self.locate(pixel).is_some_and(|point| bar.contains(point))
            }
            Some(_) => self.covers(pixel),
            None => (self.widget.tooltip.is_some() || self.widget.takes_focus()) && self.covers(pixel),
        }
    }
}

/// The widgets that a frame showed, parents first.
#[derive(Clone, Debug, Default)]
pub struct WidgetMap {
    pub spots: Vec<WidgetBox>,
    pub theme: Arc<Theme>,
    pub focus: Option<NodeId>,
    /// The serial of the last action that these widgets reflect.
    pub acknowledged: u64,
    /// The view's physical pixels.
    pub screen: Rect,
    pub scale_factor: f32,
    /// The view's, while any widget follows it.
    pub camera: Option<Projector>,
}

impl WidgetMap {
    pub fn metrics(&self) -> Metrics {
        Metrics::of(&self.theme)
    }

    pub fn find(&self, node: NodeId) -> Option<&WidgetBox> {
        self.spots.iter().find(|spot| spot.node == node)
    }

    /// A spot, its parent, and so on.
    pub fn lineage<'a>(&'a self, spot: &'a WidgetBox) -> impl Iterator<Item = &'a WidgetBox> {
        std::iter::successors(Some(spot), |spot| spot.parent.map(|parent| &self.spots[parent]))
    }

    /// The topmost widget at a pixel.
    pub fn at(&self, pixel: Vec2) -> Option<&WidgetBox> {
        let metrics = self.metrics();
        let hit = self.spots.iter().filter(|spot| !spot.intangible && spot.is_hit(pixel, metrics));
        hit.filter(|spot| self.lineage(spot).all(|above| !above.widget.clips() || above.covers(pixel)))
            .max_by(|a, b| a.height.partial_cmp(&b.height).unwrap_or(std::cmp::Ordering::Equal))
    }
}
