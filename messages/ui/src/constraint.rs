//! Constraints between the boxes of widgets.

use fourfold_core::NodeId;
use serde::{Deserialize, Serialize};

/// A line or a size of a widget's box.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[non_exhaustive]
pub enum Side {
    /// The side at which lines begin.
    Start,
    /// The side at which they end.
    End,
    /// The top.
    Top,
    /// The bottom.
    Bottom,
    /// Half-way from the start to the end.
    CenterX,
    /// Half-way from the top to the bottom.
    CenterY,
    /// The width.
    Width,
    /// The height.
    Height,
}

/// What a [`Constraint`] holds a side to. A number turns into so many logical pixels, from the parent's start or top.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
#[must_use]
pub struct Guide {
    /// The widget whose side it is, or `None` for the parent.
    pub node: Option<NodeId>,
    /// The side.
    pub side: Side,
    /// What that is multiplied by.
    pub factor: f32,
    /// The logical pixels that are then added.
    pub offset: f32,
}

impl From<f32> for Guide {
    fn from(pixels: f32) -> Self {
        Side::Start.of_parent().plus(pixels)
    }
}

impl Guide {
    /// It, multiplied.
    pub fn times(self, factor: f32) -> Self {
        Self { factor: self.factor * factor, offset: self.offset * factor, ..self }
    }

    /// It, and so many logical pixels more.
    pub fn plus(self, pixels: f32) -> Self {
        Self { offset: self.offset + pixels, ..self }
    }
}

/// How a side stands to its guide.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[non_exhaustive]
pub enum Relation {
    /// They are equal.
    Equal,
    /// The side is no less.
    AtLeast,
    /// The side is no greater.
    AtMost,
}

/// A rule for one side of a widget, for [`Layout::constrain`](crate::Layout::constrain).
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
#[must_use]
pub struct Constraint {
    /// The widget's own side.
    pub side: Side,
    /// How that stands to the guide.
    pub relation: Relation,
    /// The guide.
    pub guide: Guide,
    /// Whether it gives way to the others.
    pub is_weak: bool,
}

impl Constraint {
    /// Has it give way to the others.
    pub const fn weak(self) -> Self {
        Self { is_weak: true, ..self }
    }
}

impl Side {
    /// This side of a widget that has the same parent, or of the widget itself.
    pub const fn of(self, node: NodeId) -> Guide {
        Guide { node: Some(node), ..self.of_parent() }
    }

    /// This side of the parent, or for a root of the screen.
    pub const fn of_parent(self) -> Guide {
        Guide { node: None, side: self, factor: 1.0, offset: 0.0 }
    }

    fn held(self, relation: Relation, guide: impl Into<Guide>) -> Constraint {
        Constraint { side: self, relation, guide: guide.into(), is_weak: false }
    }

    /// Holds it to a guide.
    pub fn equals(self, guide: impl Into<Guide>) -> Constraint {
        self.held(Relation::Equal, guide)
    }

    /// Keeps it from being less than a guide.
    pub fn at_least(self, guide: impl Into<Guide>) -> Constraint {
        self.held(Relation::AtLeast, guide)
    }

    /// Keeps it from being greater than a guide.
    pub fn at_most(self, guide: impl Into<Guide>) -> Constraint {
        self.held(Relation::AtMost, guide)
    }
}
