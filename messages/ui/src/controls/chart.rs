//! The control that plots numbers.

mod points;

use std::ops::RangeInclusive;

use fourfold_core::{Color, Error, ErrorCode, Result, require, setters};
use glam::DVec2;
use serde::{Deserialize, Serialize};

pub use points::SeriesPoints;

const SERIES_LIMIT: usize = 16;
const POINT_LIMIT: usize = 100_000;
/// Differences and products of numbers up to this stay finite.
const NUMBER_LIMIT: f64 = 1e100;

/// Which values an [`Axis`] shows.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub enum AxisRange {
    /// Those of all the points.
    #[default]
    Fit,
    /// From the first to the second, and those of any points beyond.
    AtLeast(f64, f64),
    /// From the first to the second. Lines are cut off there.
    Fixed(f64, f64),
    /// A span that ends at the greatest value of any point.
    Latest(f64),
}

/// One of a [`Chart`]'s two scales.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
#[must_use]
pub struct Axis {
    /// What it measures, or in which unit.
    pub label: String,
    /// Which values it shows.
    pub range: AxisRange,
}

impl Axis {
    /// One that fits the points.
    pub fn new(label: impl Into<String>) -> Self {
        Self { label: label.into(), range: AxisRange::Fit }
    }

    /// Has it show these values, and grow to fit the points.
    pub fn at_least(self, range: RangeInclusive<f64>) -> Self {
        Self { range: AxisRange::AtLeast(*range.start(), *range.end()), ..self }
    }

    /// Has it show these values alone.
    pub fn fixed(self, range: RangeInclusive<f64>) -> Self {
        Self { range: AxisRange::Fixed(*range.start(), *range.end()), ..self }
    }

    /// Has it scroll, to show this much up to the greatest value.
    pub fn latest(self, span: f64) -> Self {
        Self { range: AxisRange::Latest(span), ..self }
    }

    fn check(&self) -> Result<()> {
        let (low, high) = match self.range {
            AxisRange::Fit => return Ok(()),
            AxisRange::AtLeast(low, high) | AxisRange::Fixed(low, high) => (low, high),
            AxisRange::Latest(span) => (0.0, span),
        };
        require!(
            -NUMBER_LIMIT <= low && low < high && high <= NUMBER_LIMIT,
            "the range {:?} of the axis {:?} is empty or not within 1e100 of zero",
            self.range,
            self.label
        );
        Ok(())
    }
}

/// One line of a [`Chart`]. Clones share its points.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
#[must_use]
pub struct Series {
    /// Its name in the legend. With none it is not listed.
    pub label: String,
    /// In place of the one that the theme gives it.
    pub color: Option<Color>,
    /// Whether its points are drawn as dots, and not joined.
    #[serde(default)]
    pub dots: bool,
    points: SeriesPoints,
}

impl Series {
    /// One with no points.
    pub fn new(label: impl Into<String>) -> Self {
        Self { label: label.into(), ..Self::default() }
    }

    setters! {
        /// Sets its colour.
        color: Color => Some;
        /// Sets whether its points are drawn as dots.
        dots: bool;
    }

    /// Sets its points, in the order in which they are joined. There may be 100,000.
    pub fn through(self, points: impl IntoIterator<Item = impl Into<DVec2>>) -> Self {
        Self { points: points.into_iter().map(Into::into).collect(), ..self }
    }

    /// Its points.
    pub fn points(&self) -> &SeriesPoints {
        &self.points
    }

    /// Its points, to change.
    pub fn points_mut(&mut self) -> &mut SeriesPoints {
        &mut self.points
    }
}

/// A control that plots lines against two axes, with a grid and a legend.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
#[must_use]
pub struct Chart {
    /// Its title.
    pub label: String,
    /// The scale along it.
    pub x: Axis,
    /// The scale up it.
    pub y: Axis,
    /// Up to 16 lines, of which later ones are on top.
    pub series: Vec<Series>,
}

impl Chart {
    /// An empty one.
    pub fn new(label: impl Into<String>) -> Self {
        Self { label: label.into(), ..Self::default() }
    }

    setters! {
        /// Sets the scale along it.
        x: Axis;
        /// Sets the scale up it.
        y: Axis;
    }

    /// Adds a line.
    pub fn series(mut self, series: Series) -> Self {
        self.series.push(series);
        self
    }

    /// Adds a point to each series in turn, and new series if there are too few. It drops the points that have scrolled
    /// off an X axis that shows the [latest](Axis::latest), and the oldest of a series that is full.
    pub fn push(&mut self, x: f64, ys: impl IntoIterator<Item = impl Into<f64>>) {
        let oldest = if let AxisRange::Latest(span) = self.x.range { x - span } else { f64::NEG_INFINITY };
        for (index, y) in ys.into_iter().take(SERIES_LIMIT + 1).enumerate() {
            self.series.resize_with(self.series.len().max(index + 1), Series::default);
            let points = self.series[index].points_mut();
            points.push_back(DVec2::new(x, y.into()));
            // One stays beyond the edge, so that the line reaches it.
            while points.len() > POINT_LIMIT || points.get(1).is_some_and(|next| next.x <= oldest) {
                points.pop_front();
            }
        }
    }

    pub(super) fn texts(&self) -> impl Iterator<Item = &String> {
        [&self.x.label, &self.y.label].into_iter().chain(self.series.iter().map(|series| &series.label))
    }

    pub(super) fn check(&self) -> Result<()> {
        self.x.check().and_then(|()| self.y.check())?;
        require!(self.series.len() <= SERIES_LIMIT, "the chart has over {SERIES_LIMIT} series");
        for (index, Series { color, points, .. }) in self.series.iter().enumerate() {
            require!(color.is_none_or(Color::is_valid), "the colour of series {index} is negative or not finite");
            require!(points.len() <= POINT_LIMIT, "series {index} has over {POINT_LIMIT} points");
            if let Some(point) = points.first_unsound() {
                let message = format!("the point {point} of series {index} is not finite, or is beyond 1e100");
                return Err(Error::new(ErrorCode::InvalidValue, message));
            }
        }
        Ok(())
    }
}
