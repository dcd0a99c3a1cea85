//! How a widget is sized and placed, and how it arranges its children.

use fourfold_core::{Result, require, setters};
use glam::Vec2;
use serde::{Deserialize, Serialize};

use crate::Constraint;

/// No length is beyond this many logical pixels, so that sums stay finite.
const REACH: f32 = 1e7;
const TRACK_LIMIT: usize = 1000;
const CONSTRAINT_LIMIT: usize = 32;

/// A distance in a layout. A number turns into logical pixels.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub enum Length {
    /// What the content and the parent make it. A grid's columns of this length share what the others leave.
    #[default]
    Auto,
    /// Logical pixels.
    Px(f32),
    /// Hundredths of the parent's size.
    Percent(f32),
}

impl From<f32> for Length {
    fn from(pixels: f32) -> Self {
        Self::Px(pixels)
    }
}

/// A length for each side. One length turns into the same for all four.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Edges {
    /// The side at which lines begin: the left, or from right to left the right.
    pub start: Length,
    /// The side at which they end.
    pub end: Length,
    /// The top.
    pub top: Length,
    /// The bottom.
    pub bottom: Length,
}

impl Edges {
    /// One length for the start and the end, and another for the top and the bottom.
    pub fn axes(across: impl Into<Length>, down: impl Into<Length>) -> Self {
        let (across, down) = (across.into(), down.into());
        Self { start: across, end: across, top: down, bottom: down }
    }

    fn all(self) -> [Length; 4] {
        [self.start, self.end, self.top, self.bottom]
    }
}

impl<L: Into<Length> + Copy> From<L> for Edges {
    fn from(length: L) -> Self {
        Self::axes(length, length)
    }
}

/// How a widget arranges its children.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub enum Arrangement {
    /// From top to bottom.
    #[default]
    Column,
    /// In the direction of reading.
    Row,
    /// Each over the one before.
    Stack,
    /// Row by row, in columns of these widths.
    Grid(Vec<Length>),
}

/// Where a widget goes in its parent, or a root on the screen.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub enum Position {
    /// Where its parent's arrangement puts it.
    #[default]
    Flow,
    /// With each side that is not `Auto` held at that distance from its parent's. Two opposite sides stretch it.
    Pinned(Edges),
    /// With a point of it on the same point of its parent, inside its margin. (0, 0) is the top at the start, and
    /// (1, 1) the bottom at the end.
    Anchored(Vec2),
}

/// How spare room is used.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[non_exhaustive]
pub enum Align {
    /// Across an arrangement, children fill it. Along one, they keep to the start.
    #[default]
    Stretch,
    /// They keep to the start.
    Start,
    /// They keep to the middle.
    Center,
    /// They keep to the end.
    End,
    /// Along an arrangement, it goes between them. Across one, they keep to the middle.
    Between,
}

/// The direction of reading.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[non_exhaustive]
pub enum Direction {
    /// Rows start on the left.
    #[default]
    LeftToRight,
    /// Rows start on the right, and controls are mirrored.
    RightToLeft,
}

/// A component that makes its node a box in a user interface. A node with a control and none of these has the default.
///
/// The node's origin is the middle of its box, with +Y down, and its transform acts about that point.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
#[must_use]
pub struct Layout {
    /// How it arranges its children.
    pub arrangement: Arrangement,
    /// Whether a row or a column that is full begins another.
    pub wrap: bool,
    /// Between its children. `Auto` is the theme's.
    pub gap: Length,
    /// Inside its edges. `Auto` is the theme's for a panel or a scroll view, and otherwise none.
    pub padding: Edges,
    /// How its children use spare room across the arrangement.
    pub align: Align,
    /// How they use it along the arrangement.
    pub justify: Align,
    /// Whether what is below it is cut off at its edges.
    pub clip: bool,
    /// Its direction and that of those below it, or `None` for its parent's.
    pub direction: Option<Direction>,
    /// Where it goes.
    pub position: Position,
    /// Outside its edges. `Auto` is none.
    pub margin: Edges,
    /// Its width.
    pub width: Length,
    /// Its height.
    pub height: Length,
    /// Its least width and height.
    pub min: [Length; 2],
    /// Its greatest width and height.
    pub max: [Length; 2],
    /// Its width over its height.
    pub aspect: Option<f32>,
    /// Its share of the room along its parent's row or column. At zero it takes what it needs.
    pub grow: f32,
    /// In place of its parent's `align`.
    pub align_self: Option<Align>,
    /// The rules that place and size it. If it has any, it is out of the flow.
    #[serde(default)]
    pub constraints: Vec<Constraint>,
    /// How many more columns and rows of a grid it covers than one.
    extra_cells: [u16; 2],
}

impl Layout {
    /// Children go from top to bottom. This is the default.
    pub fn column() -> Self {
        Self::default()
    }

    /// Children go in the direction of reading, each in the middle of the row's height.
    pub fn row() -> Self {
        Self { arrangement: Arrangement::Row, align: Align::Center, ..Self::default() }
    }

    /// Each child goes over the one before.
    pub fn stack() -> Self {
        Self { arrangement: Arrangement::Stack, ..Self::default() }
    }

    /// Children go row by row, in up to 1,000 columns of these widths.
    pub fn grid(columns: impl IntoIterator<Item = impl Into<Length>>) -> Self {
        Self { arrangement: Arrangement::Grid(columns.into_iter().map(Into::into).collect()), ..Self::default() }
    }

    setters! {
        /// Sets whether a row or a column that is full begins another.
        wrap: bool;
        /// Sets the room between its children.
        gap: impl Into<Length> => Into::into;
        /// Sets the room inside its edges.
        padding: impl Into<Edges> => Into::into;
        /// Sets the room outside its edges.
        margin: impl Into<Edges> => Into::into;
        /// Sets how its children use spare room across the arrangement.
        align: Align;
        /// Sets how they use it along the arrangement.
        justify: Align;
        /// Sets how it uses spare room across its parent's arrangement.
        align_self: Align => Some;
        /// Sets whether what is below it is cut off at its edges.
        clip: bool;
        /// Sets its direction and that of those below it.
        direction: Direction => Some;
        /// Sets its width.
        width: impl Into<Length> => Into::into;
        /// Sets its height.
        height: impl Into<Length> => Into::into;
        /// Sets its width over its height.
        aspect: f32 => Some;
        /// Sets its share of the room along its parent's row or column.
        grow: f32;
    }

    /// Sets its width and height.
    pub fn size(self, width: impl Into<Length>, height: impl Into<Length>) -> Self {
        self.width(width).height(height)
    }

    /// Sets its least width and height.
    pub fn min(self, width: impl Into<Length>, height: impl Into<Length>) -> Self {
        Self { min: [width.into(), height.into()], ..self }
    }

    /// Sets its greatest width and height.
    pub fn max(self, width: impl Into<Length>, height: impl Into<Length>) -> Self {
        Self { max: [width.into(), height.into()], ..self }
    }

    /// Puts it this far from its parent's start and top.
    pub fn at(self, start: impl Into<Length>, top: impl Into<Length>) -> Self {
        self.pinned(Edges { start: start.into(), top: top.into(), ..Edges::default() })
    }

    /// Holds each side that is not `Auto` at that distance from its parent's. `pinned(0.0)` fills the parent.
    pub fn pinned(self, edges: impl Into<Edges>) -> Self {
        Self { position: Position::Pinned(edges.into()), ..self }
    }

    /// Puts a point of it on the same point of its parent. (0, 0) is the top at the start, and (0.5, 0.5) the middle.
    pub fn anchored(self, x: f32, y: f32) -> Self {
        Self { position: Position::Anchored(Vec2::new(x, y)), ..self }
    }

    /// Adds a rule for one of its sides, up to 32. The rules of a widget's children are solved together. What they leave free keeps its
    /// natural size and its `position`, and `min` and `max` win over them. The widget takes no room in its parent's flow.
    pub fn constrain(mut self, constraint: Constraint) -> Self {
        self.constraints.push(constraint);
        self
    }

    /// Sets how many columns and rows of a grid it covers, from 1 to 1,000.
    pub fn span(self, columns: u16, rows: u16) -> Self {
        Self { extra_cells: [columns, rows].map(|cells| cells.saturating_sub(1)), ..self }
    }

    /// How many columns and rows of a grid it covers.
    pub fn cells(&self) -> [u16; 2] {
        self.extra_cells.map(|extra| extra.saturating_add(1))
    }

    #[doc(hidden)]
    pub fn check(&self) -> Result<()> {
        let columns = if let Arrangement::Grid(columns) = &self.arrangement { columns.as_slice() } else { &[] };
        require!(
            self.cells().into_iter().map(usize::from).chain([columns.len()]).all(|count| count <= TRACK_LIMIT),
            "a grid has at most {TRACK_LIMIT} columns, and a widget spans at most that many cells each way"
        );
        require!(self.constraints.len() <= CONSTRAINT_LIMIT, "a widget has at most {CONSTRAINT_LIMIT} constraints");
        let guides = self.constraints.iter().flat_map(|it| [it.guide.factor, it.guide.offset]).map(Length::Px);
        let (pins, anchor) = match self.position {
            Position::Flow => Default::default(),
            Position::Pinned(edges) => (edges, Vec2::ZERO),
            Position::Anchored(anchor) => (Edges::default(), anchor),
        };
        let sizes = [self.gap, self.width, self.height, self.grow.into()].into_iter().chain(self.min).chain(self.max);
        let sizes = sizes.chain(self.padding.all()).chain(columns.iter().copied()).map(|length| (length, 0.0));
        let offsets =
            self.margin.all().into_iter().chain(pins.all()).chain(anchor.to_array().map(Length::Px)).chain(guides);
        for (length, least) in sizes.chain(offsets.map(|length| (length, -REACH))) {
            if let Length::Px(number) | Length::Percent(number) = length {
                require!((least..=REACH).contains(&number), "the layout's {number} is not between {least} and {REACH}");
            }
        }
        let aspect = self.aspect.unwrap_or(1.0);
        require!((1e-3..=1e3).contains(&aspect), "the layout's aspect {aspect} is not between 0.001 and 1,000");
        Ok(())
    }
}
