//! Controls that are drawn over the scene, and follow each view's camera.

use std::sync::Arc;

use fourfold_core::{NodeId, Result, require, setters};
use glam::Vec3;
use serde::{Deserialize, Serialize};

/// What a [`Gizmo`] does to its nodes.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[non_exhaustive]
pub enum GizmoMode {
    /// Moves them along an axis, in a plane, or across the view.
    #[default]
    Move,
    /// Turns them about an axis, or about the line of sight.
    Turn,
    /// Scales them along one of their own axes, or evenly.
    Scale,
}

/// A control with handles that move, turn or scale nodes. The picture follows the pointer at once, even during a slow step. It emits
/// `GizmoMoved`, and then `GizmoReleased`.
///
/// For the drag each node's authority is `Manual`, so its movers and its body wait. Escape gives the drag up. Nodes with a local matrix or
/// a reference frame are left out.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
#[must_use]
pub struct Gizmo {
    /// The nodes, or `None` for the world's selection. It is at the middle of their pivots.
    pub targets: Option<Arc<[NodeId]>>,
    /// What it does.
    pub mode: GizmoMode,
    /// Whether it has the axes of the last node, and not the world's. Scaling always does.
    pub local: bool,
    /// Whether a drag goes in whole steps. Holding Control does the opposite.
    pub snaps: bool,
    /// A step of a move, in the world's units. The default is 0.1.
    pub distance_step: f32,
    /// A step of a turn. The default is 15 degrees.
    pub angle_step: f32,
    /// A step of a scale's factor. The default is 0.1.
    pub scale_step: f32,
}

impl Gizmo {
    /// One that moves whatever is selected.
    pub fn of_selection() -> Self {
        let (targets, mode, local, snaps) = Default::default();
        Self { targets, mode, local, snaps, distance_step: 0.1, angle_step: 15_f32.to_radians(), scale_step: 0.1 }
    }

    /// One that moves these nodes.
    pub fn of(targets: impl IntoIterator<Item = NodeId>) -> Self {
        Self { targets: Some(targets.into_iter().collect()), ..Self::of_selection() }
    }

    setters! {
        /// Sets what it does.
        mode: GizmoMode;
        /// Sets whether it has the axes of the last node.
        local: bool;
        /// Sets whether a drag goes in whole steps.
        snaps: bool;
        /// Sets a step of a move.
        distance_step: f32;
        /// Sets a step of a turn.
        angle_step: f32;
        /// Sets a step of a scale's factor.
        scale_step: f32;
    }

    pub(super) fn check(&self) -> Result<()> {
        for step in [self.distance_step, self.angle_step, self.scale_step] {
            require!(step > 0.0 && step.is_normal(), "the gizmo's step {step} is not positive and finite");
        }
        Ok(())
    }
}

/// A control that shows which way the camera looks. A click on a face, an edge or a corner swings an `Orbit` or a `Trackball` there.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct ViewCube;

/// A control that draws a line between two points of the world, with its length.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
#[must_use]
pub struct Ruler {
    /// One end.
    pub from: Vec3,
    /// The other.
    pub to: Vec3,
    /// What is shown after the length, `m` by default.
    pub unit: String,
}

impl Ruler {
    /// Between two points.
    pub fn new(from: Vec3, to: Vec3) -> Self {
        Self { from, to, unit: "m".into() }
    }

    setters! {
        /// Sets what is shown after the length.
        unit: impl Into<String> => Into::into;
    }

    /// Its length to four figures, with its unit.
    pub fn text(&self) -> String {
        let length = self.from.as_dvec3().distance(self.to.as_dvec3());
        let decimals = [1e3, 1e2, 10.0, 1.0, 0.1, 0.01, 0.001].iter().take_while(|&&least| length < least).count();
        super::NumberField::new("").value(length).unit(&self.unit).decimals(decimals as u8).text()
    }
}

/// A control that lets the user drag a box over the scene with Shift held. It emits `BoxSelected`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
#[must_use]
pub struct SelectionBox {
    /// Whether it needs Shift. If not, the primary button steers no camera.
    pub needs_shift: bool,
}

impl Default for SelectionBox {
    fn default() -> Self {
        Self { needs_shift: true }
    }
}

impl SelectionBox {
    /// One that needs Shift.
    pub fn new() -> Self {
        Self::default()
    }

    setters! {
        /// Sets whether it needs Shift.
        needs_shift: bool;
    }
}
