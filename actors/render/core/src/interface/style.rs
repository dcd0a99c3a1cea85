//! A widget's layout in taffy's terms. It is always from left to right, and placing mirrors it.

use fourfold_ui::{Align, Arrangement, Control, Edges, Length, Metrics, Position};
use taffy::style_helpers::{FromLength, FromPercent, auto, flex, length, line, minmax, percent, span};
use taffy::{AlignItems, Display, FlexDirection, FlexWrap, JustifyContent, Line, Overflow, Point, Size, Style};

use super::boxes::{Boxes, Solved};

fn convert<T: FromLength + FromPercent>(given: Length, otherwise: T) -> T {
    match given {
        Length::Px(pixels) => length(pixels),
        Length::Percent(hundredths) => percent(hundredths / 100.0),
        _ => otherwise,
    }
}

fn sides<T: FromLength + FromPercent + Copy>(edges: Edges, otherwise: T) -> taffy::Rect<T> {
    let [left, right, top, bottom] = [edges.start, edges.end, edges.top, edges.bottom].map(|it| convert(it, otherwise));
    taffy::Rect { left, right, top, bottom }
}

fn pair<T: FromLength + FromPercent>([width, height]: [Length; 2], otherwise: Size<T>) -> Size<T> {
    Size { width: convert(width, otherwise.width), height: convert(height, otherwise.height) }
}

fn across(align: Align) -> AlignItems {
    match align {
        Align::Start => AlignItems::START,
        Align::Center | Align::Between => AlignItems::CENTER,
        Align::End => AlignItems::END,
        _ => AlignItems::STRETCH,
    }
}

fn along(align: Align) -> JustifyContent {
    match align {
        Align::Center => JustifyContent::CENTER,
        Align::End => JustifyContent::END,
        Align::Between => JustifyContent::SPACE_BETWEEN,
        _ => JustifyContent::START,
    }
}

impl Boxes {
    pub(super) fn style(&self, slot: u32) -> Style {
        let Some(item) = self.get(slot) else {
            let size = Size { width: length(self.screen_size.x), height: length(self.screen_size.y) };
            return Style {
                size,
                position: taffy::Position::Relative,
                align_items: AlignItems::START,
                ..Style::DEFAULT
            };
        };
        let (layout, control, metrics) = (&item.widget.layout, &item.widget.control, self.metrics);
        let parent = item.inherited.parent.and_then(|parent| self.get(parent)).map(|parent| &*parent.widget);
        let (position, inset) = match layout.position {
            _ if parent.is_none() && !item.inherited.on_screen => (taffy::Position::Relative, Edges::default()),

            Position::Pinned(edges) => (taffy::Position::Absolute, edges),
            Position::Flow if parent.is_some() && !item.is_constrained() => {
                (taffy::Position::Relative, Edges::default())
            }
            _ => (taffy::Position::Absolute, Edges::default()),
        };
        let (padding, scrolls) = match control {
            Some(Control::Panel(_)) => (metrics.gap * 1.5, false),
            Some(Control::ScrollView(_)) => (metrics.gap / 2.0, true),
            _ => (0.0, false),
        };
        let hides = if item.widget.clips() { Overflow::Hidden } else { Overflow::Visible };
        let least = Some(item.content.least).filter(|least| !item.frame.children.is_empty() && least.y > 0.0);
        let is_scrolled = parent.is_some_and(|parent| matches!(parent.control, Some(Control::ScrollView(_))));
        let is_stacked = parent.is_some_and(|parent| parent.layout.arrangement == Arrangement::Stack);
        let cells = |count| if is_stacked { line(1) } else { Line { start: auto(), end: span(count) } };
        let is_grid = matches!(layout.arrangement, Arrangement::Stack | Arrangement::Grid(_));
        let gap = convert(layout.gap, length(metrics.gap));
        let style = Style {
            display: if is_grid { Display::Grid } else { Display::Flex },
            flex_direction: if layout.arrangement == Arrangement::Row {
                FlexDirection::Row
            } else {
                FlexDirection::Column
            },
            flex_wrap: if layout.wrap { FlexWrap::Wrap } else { FlexWrap::NoWrap },
            gap: Size { width: gap, height: gap },
            padding: sides(layout.padding, length(padding)),
            overflow: Point { x: hides, y: if scrolls { Overflow::Scroll } else { hides } },
            scrollbar_width: metrics.lane,
            align_items: across(layout.align),
            justify_items: across(layout.justify),
            justify_content: if is_grid { JustifyContent::STRETCH } else { along(layout.justify) },
            align_content: if layout.arrangement == Arrangement::Stack {
                JustifyContent::STRETCH
            } else {
                JustifyContent::START
            },
            position,
            inset: sides(inset, auto()),
            margin: sides(layout.margin, length(0.0)),
            size: pair([layout.width, layout.height], auto()),
            min_size: pair(layout.min, least.map_or(auto(), |it| Size { width: length(it.x), height: length(it.y) })),
            max_size: pair(layout.max, auto()),
            aspect_ratio: layout.aspect,
            flex_grow: layout.grow,
            flex_shrink: if is_scrolled { 0.0 } else { 1.0 },
            flex_basis: if layout.grow > 0.0 { percent(0.0) } else { auto() },
            align_self: layout.align_self.map(across),
            grid_column: cells(layout.cells()[0]),
            grid_row: cells(layout.cells()[1]),
            ..Style::DEFAULT
        };
        let style = self.shared_out(style, slot, (control.as_ref(), item.inherited.parent));
        let solved = match item.solved {
            None => return style,
            Some(Solved::Width(width)) => return Style { size: Size { width: length(width), ..style.size }, ..style },
            Some(Solved::Whole(solved)) => solved,
        };
        let (size, inset) = (
            solved.size(),
            taffy::Rect { left: length(solved.min.x), top: length(solved.min.y), right: auto(), bottom: auto() },
        );
        let (size, margin) = (Size { width: length(size.x), height: length(size.y) }, taffy::Rect::zero());
        Style { inset, margin, size, min_size: auto(), max_size: auto(), aspect_ratio: None, ..style }
    }

    /// What tabs and splitters change in their own styles, and in those of their children.
    fn shared_out(&self, mut style: Style, slot: u32, (control, parent): (Option<&Control>, Option<u32>)) -> Style {
        let Metrics { control: tall, gap, .. } = self.metrics;
        match control {
            Some(Control::Tabs(_)) => style.padding.top = length(tall + gap),
            Some(Control::Splitter(_)) => {
                (style.padding, style.gap) = (taffy::Rect::zero(), length(gap));
                (style.align_items, style.flex_wrap) = (AlignItems::STRETCH, FlexWrap::NoWrap);
            }
            _ => {}
        }
        let Some(parent) = parent.and_then(|parent| self.get(parent)) else { return style };
        match (&parent.widget.control, &parent.frame.children[..]) {
            (Some(Control::Tabs(_)), _) => (style.flex_grow, style.min_size) = (1.0, length(0.0)),
            (Some(Control::Splitter(splitter)), &[first, _, ..]) => {
                // Both overflow by the bar, and shrink in proportion.
                style.flex_basis = percent(if slot == first { splitter.share } else { 1.0 - splitter.share });
                (style.flex_grow, style.flex_shrink, style.min_size) = (0.0, 1.0, length(0.0));
            }
            _ => {}
        }
        style
    }

    /// With its tracks, which only a grid's own layout needs.
    pub(super) fn grid_style(&self, slot: u32) -> Style {
        let mut style = self.style(slot);
        match self.get(slot).map(|item| &item.widget.layout.arrangement) {
            Some(Arrangement::Grid(columns)) => {
                style.grid_template_columns.extend(columns.iter().map(|&column| convert(column, flex(1.0))));
            }
            _ => {
                let whole = || minmax(length(0.0), taffy::style_helpers::fr(1.0));
                (style.grid_template_columns, style.grid_template_rows) = (vec![whole()], vec![whole()]);
            }
        }
        style
    }
}
