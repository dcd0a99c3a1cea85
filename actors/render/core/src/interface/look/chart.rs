//! How a chart looks.

mod scale;

use fourfold_core::{Color, Rect};
use fourfold_graphics::{Paragraph, Text};
use fourfold_scene2d::{DrawList2d, Form, PointList, Primitive2d};
use fourfold_ui::{Chart, Series};
use glam::Vec2;

use crate::interface::painter::{Painter, tone};
use scale::Scale;

/// For the series after the first, which has the theme's colour.
const PALETTE: [u32; 7] = [0xf08c1e, 0x1fb58a, 0xe5508c, 0x9a6cf0, 0x22aed1, 0xb5a21c, 0xe0503c];

/// Of each run of points in one column of pixels, keeps those that show: the first, the last, the top and the bottom. All
/// that is well off one side of the plot counts as one column.
fn thinned(points: &[Vec2], plot: Rect, density: f32) -> impl Iterator<Item = Vec2> {
    let column = move |point: &Vec2| (point.x.clamp(plot.min.x - 8.0, plot.max.x + 8.0) * density).floor();
    points.chunk_by(move |a, b| column(a) == column(b)).flat_map(|run| {
        let by_height = |a: &usize, b: &usize| run[*a].y.total_cmp(&run[*b].y);
        let extremes = [(0..run.len()).min_by(by_height), (0..run.len()).max_by(by_height)];
        let kept = move |index: &usize| *index == 0 || index + 1 == run.len() || extremes.contains(&Some(*index));
        (0..run.len()).filter(kept).map(|index| run[index])
    })
}

impl Painter<'_> {
    fn small(&self, text: &str) -> Paragraph {
        let mut text = Text::themed(text, self.theme);
        text.size *= 0.82;
        Paragraph::new(&text)
    }

    fn series_color(&self, index: usize, series: &Series) -> Color {
        let standard = || index.checked_sub(1).map_or(self.theme.focus, |it| Color::hex(PALETTE[it % PALETTE.len()]));
        series.color.unwrap_or_else(standard)
    }

    /// Returns the area of its lines, and them, which are to be clipped.
    pub(super) fn chart(&mut self, chart: &Chart, title: Option<&Paragraph>) -> (Rect, DrawList2d) {
        // Graphs rise to the right in every script.
        self.mirrored = false;
        let (theme, rect, line, gap) = (self.theme, self.rect, self.metrics.line, self.metrics.gap);
        let values = |axis: usize| chart.series.iter().flat_map(Series::points).map(move |point| point[axis]);
        let (top, bottom) = (rect.min.y + line + gap, rect.max.y - line);
        let up = Scale::new(chart.y.range, values(1), (bottom - top) / (1.1 * line));
        let heights: Vec<_> = up.ticks().map(|(share, text)| (share, self.small(&text))).collect();
        // The least width keeps stacked charts in line, and still as their numbers change.
        let gutter = heights.iter().map(|(_, text)| text.size().x.ceil()).fold(1.6 * line, f32::max) + 0.75 * gap;
        let plot = Rect { min: Vec2::new(rect.min.x + gutter, top), max: Vec2::new(rect.max.x, bottom) };
        if plot.size().min_element() < gap {
            return (rect, DrawList2d::default());
        }
        let along = Scale::new(chart.x.range, values(0), plot.size().x / (2.75 * line));
        let place = |x: f32, y: f32| Vec2::new(plot.min.x, plot.max.y) + Vec2::new(x, -y) * plot.size();

        self.plate(plot, theme.radius.min(3.0), theme.sunken, theme.border);
        let (grid, hair) = (tone(theme.sunken, theme.border, 0.5), 1.0 / self.density);
        let is_inside = |share: f32| share > 0.005 && share < 0.995;
        for (share, text) in heights {
            let y = place(0.0, share).y;
            if is_inside(share) {
                self.fill(Rect::new(plot.min.x + 1.0, y, plot.size().x - 2.0, hair), 0.0, grid);
            }
            self.text_from(&text, plot.min.x - 0.75 * gap - text.size().x, y, theme.muted);
        }
        let (unit, under) = (self.small(&chart.x.label), bottom + 0.6 * line);
        let end = rect.max.x - unit.size().x;
        self.text_from(&unit, end, under, theme.muted);
        let mut free = rect.min.x;
        for (share, text) in along.ticks() {
            let (x, text) = (place(share, 0.0).x, self.small(&text));
            if is_inside(share) {
                self.fill(Rect::new(x, top + 1.0, hair, plot.size().y - 2.0), 0.0, grid);
            }
            let left = (x - text.size().x / 2.0).min(rect.max.x - text.size().x);
            if left >= free && (chart.x.label.is_empty() || left + text.size().x + gap <= end) {
                self.text_from(&text, left, under, theme.muted);
                free = left + text.size().x + gap;
            }
        }
        self.chart_heading(chart, title);

        let trace = |(index, series): (usize, &Series)| {
            let points: Vec<_> = series.points().iter().map(|it| place(along.share(it.x), up.share(it.y))).collect();
            let strand =
                PointList::new(thinned(&points, plot, self.density).map(|it| (it.extend(0.0), Color::WHITE))).ok()?;
            let joined = points.len() > 1 && !series.dots;
            let width = if joined { 1.5 } else { 4.0 } * theme.scale;
            let color = self.ink(self.series_color(index, series));
            (!points.is_empty()).then(|| Primitive2d::new(Form::PointList { strand, width, joined }, color))
        };
        (plot.grown(1.0), chart.series.iter().enumerate().filter_map(trace).collect())
    }

    /// The title and the unit, and the legend after them. Its names are shortened to fit.
    fn chart_heading(&mut self, chart: &Chart, title: Option<&Paragraph>) {
        let (theme, rect, gap) = (self.theme, self.rect, self.metrics.gap);
        let (middle, mut left) = (rect.min.y + self.metrics.line / 2.0, rect.min.x);
        if let Some(title) = title {
            self.text_from(title, left, middle, theme.text);
            left += title.size().x + gap;
        }
        let unit = self.small(&chart.y.label);
        self.text_from(&unit, left, middle + 1.0, theme.muted);
        let listed = || chart.series.iter().enumerate().rev().filter(|(_, series)| !series.label.is_empty());
        let (mut right, left) = (rect.max.x, left + unit.size().x + gap);
        let room = right - left - 3.5 * gap * (listed().count() as f32 - 0.5);
        let names = |share| Vec::from_iter(listed().map(|(_, it)| self.small(&super::shortened(&it.label, share))));
        let fits = |names: &Vec<Paragraph>| names.iter().map(|name| name.size().x).sum::<f32>() <= room;
        let names = [1.0, 0.8, 0.6, 0.45, 0.3].into_iter().map(names).find(fits).unwrap_or_else(|| names(0.0));
        for ((index, series), name) in listed().zip(names) {
            right -= name.size().x + 2.0 * gap;
            if right > left - gap {
                self.fill(Rect::new(right, middle, 1.5 * gap, 2.0), 1.0, self.series_color(index, series));
                self.text_from(&name, right + 2.0 * gap, middle + 1.0, theme.muted);
            }
            right -= 1.5 * gap;
        }
    }
}
