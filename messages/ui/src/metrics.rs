//! The sizes and places of the parts of controls, on which drawing and pointing must agree. A part is given in its
//! widget's space, for left to right.

use fourfold_core::Rect;
use glam::{DVec2, Vec2};

use super::{Theme, WidgetBox};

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

    /// Where the rows of a list or an open menu are.
    pub fn list_body(self, size: Vec2) -> Rect {
        Rect::around(Vec2::ZERO, size).grown(-self.gap / 2.0)
    }

    /// How far a list of this many rows can scroll.
    pub fn list_range(self, size: Vec2, rows: usize) -> f64 {
        (rows as f64 * f64::from(self.row) - f64::from(self.list_body(size).size().y)).max(0.0)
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
