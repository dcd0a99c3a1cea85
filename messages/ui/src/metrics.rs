//! The sizes and places of the parts of controls, on which drawing and pointing must agree. A part is given in its
//! widget's space, for left to right.

use fourfold_core::Rect;
use glam::{DVec2, Vec2};

use super::{Rows, Theme, WidgetBox};

/// The most items that an open menu shows at once.
const POPUP_ROWS: usize = 12;

#[derive(Clone, Copy, Debug, Default)]
pub struct Metrics {
    /// The height of a line of text.
    pub line: f32,
    /// The height of a button.
    pub control: f32,
    /// The height of a row of a list or a menu.
    pub row: f32,
    /// The side of a checkbox, and of a slider's knob.
    pub knob: f32,
    pub gap: f32,
    /// Between the side of a control and its text.
    pub inset: f32,
    /// The width of the lane that a scroll bar runs in.
    pub lane: f32,
}

/// The part of a scroll bar that moves.
#[derive(Clone, Copy, Debug)]
pub struct Thumb {
    pub axis: usize,
    pub lane: Rect,
    pub rect: Rect,
    /// How far the content moves for each unit that it does.
    pub gearing: f64,
}

impl Metrics {
    pub fn of(theme: &Theme) -> Self {
        let [line, control, row, knob, gap, inset, lane] =
            [20.0, 32.0, 28.0, 18.0, 8.0, 10.0, 12.0].map(|at_14: f32| (at_14 * theme.text_size / 14.0).round());
        Self { line, control, row, knob, gap, inset, lane }
    }

    /// The line that the middle of a slider's knob runs along.
    pub fn track(self, size: Vec2, is_labelled: bool) -> Rect {
        let middle = Vec2::new(0.0, if is_labelled { (self.line / 2.0).round() + 1.0 } else { 0.0 });
        Rect::around(middle, Vec2::new((size.x - self.knob).max(1.0), 0.0))
    }

    /// Where a text input's text is.
    pub fn field(self, size: Vec2) -> Rect {
        Rect::around(Vec2::ZERO, Vec2::new((size.x - 2.0 * self.inset).max(1.0), self.line))
    }

    /// Where a text area's text is.
    pub fn page(self, size: Vec2) -> Rect {
        let corner = Vec2::new(self.inset, (self.control - self.line) / 2.0);
        Rect { min: corner - size / 2.0, max: (size / 2.0 - corner.with_x(self.lane)).max(corner + 1.0 - size / 2.0) }
    }

    /// Where the rows of a list, a tree or a table are.
    pub fn list_body(self, size: Vec2, rows: &Rows<'_>) -> Rect {
        let mut body = Rect::around(Vec2::ZERO, size).grown(-self.gap / 2.0);
        body.min.y += if rows.has_heading { self.row } else { 0.0 };
        body
    }

    /// How far they can scroll.
    pub fn list_range(self, size: Vec2, rows: &Rows<'_>) -> f64 {
        (rows.count() as f64 * f64::from(self.row) - f64::from(self.list_body(size, rows).size().y)).max(0.0)
    }

    /// How far a tree's row starts from the side. Its arrow has the first `knob` of it.
    pub fn indent(self, body: Rect, depth: usize) -> f32 {
        (depth as f32 * 0.75 * self.knob).min(body.size().x * 0.6)
    }

    /// Where the titles of tabs are.
    pub fn tab_bar(self, size: Vec2) -> Rect {
        Rect { min: -size / 2.0, max: Vec2::new(size.x / 2.0, self.control - size.y / 2.0) }
    }

    /// Where a splitter's bar is.
    pub fn split_bar(self, size: Vec2, axis: usize, share: f32) -> Rect {
        let mut bar = Rect::around(Vec2::ZERO, size);
        bar.min[axis] += (size[axis] - self.gap) * share;
        bar.max[axis] = bar.min[axis] + self.gap;
        bar
    }

    /// A colour picker's square, its bar of hue, and its bar of opacity if it has one.
    pub fn picker_parts(self, size: Vec2, has_alpha: bool) -> impl Iterator<Item = Rect> {
        let (Rect { min, max }, bars) = (Rect::around(Vec2::ZERO, size), 1 + usize::from(has_alpha));
        let (height, pitch) = (self.knob * 0.75, self.knob * 0.75 + self.gap);
        let foot = (max.y - bars as f32 * pitch).max(min.y + 1.0);
        let bar = move |index: usize| Rect::new(min.x, foot + self.gap + index as f32 * pitch, size.x, height);
        [Rect { min, max: max.with_y(foot) }].into_iter().chain((0..bars).map(bar))
    }

    pub fn thumbs(self, size: Vec2, range: DVec2, offset: DVec2) -> impl Iterator<Item = Thumb> {
        (0..2).filter(move |&axis| range[axis] > 0.5).map(move |axis| {
            let mut lane = Rect::around(Vec2::ZERO, size);
            lane.min[1 - axis] = lane.max[1 - axis] - self.lane;
            let whole = f64::from(size[axis]);
            let length = ((whole * whole / (whole + range[axis])) as f32).max(2.0 * self.lane).min(size[axis] * 0.9);
            let (gearing, mut rect) = (range[axis] / f64::from(size[axis] - length).max(1e-3), lane);
            rect.min[axis] += (offset[axis].clamp(0.0, range[axis]) / gearing) as f32;
            rect.max[axis] = rect.min[axis] + length;
            Thumb { axis, lane, rect, gearing }
        })
    }

    /// Where a menu's items drop down to, or up if there is more room there, and how many are in view.
    pub fn popup(self, spot: &WidgetBox, screen: Rect) -> (Rect, usize) {
        let edge = |pixel: Vec2, unseen: f32| spot.locate(pixel).map_or(unseen, |point| point.y);
        let middle = spot.pixel(Vec2::ZERO);
        let (above, below) = (-edge(middle.with_y(screen.min.y), 0.0), edge(middle.with_y(screen.max.y), 1e6));
        let (start, count) =
            ((spot.size.y + self.gap) / 2.0, spot.widget.control.as_ref().map_or(0, |it| it.items().len()));
        let [over, under] = [above, below].map(|room| ((room - start - self.gap) / self.row) as usize);
        let rises = under < count.min(POPUP_ROWS) && over > under;
        let rows = count.min(POPUP_ROWS).min(if rises { over } else { under }.max(1));
        let height = rows as f32 * self.row + self.gap;
        (Rect::new(-spot.size.x / 2.0, if rises { -start - height } else { start }, spot.size.x, height), rows)
    }
}
