//! Warnings about scenes that a solver handles badly. Each kind is given once.

use std::fmt;

use fourfold_core::{NodeId, WarningCode};
use fourfold_graph::SceneGraph;
use fourfold_solver::BodyKind;
use glam::Vec3;

use super::Physics;

const MASS_RATIO: f32 = 1000.0;
/// In metres. The margin of a contact is about the smaller.
const SIZES: std::ops::RangeInclusive<f32> = 0.01..=1000.0;
/// Beyond this many units, neighbouring positions are about a hundredth of a unit apart.
const DISTANCE: f32 = 1e5;

#[derive(Clone, Copy)]
pub(crate) enum StabilityWarning {
    MassRatio,
    Size,
    Distance,
    ShapelessCharacter,
    UnknownJoint,
}

/// The kinds that have been given, as bits.
#[derive(Clone, Copy, Default)]
pub(crate) struct StabilityWarnings(u8);

impl Physics {
    fn has_warned(&self, kind: StabilityWarning) -> bool {
        self.stability_warnings.0 & 1 << kind as u8 != 0
    }

    #[cold]
    pub(crate) fn warn_once(
        &mut self,
        graph: &mut SceneGraph,
        kind: StabilityWarning,
        node: NodeId,
        message: impl fmt::Display,
    ) {
        if !self.has_warned(kind) {
            self.stability_warnings.0 |= 1 << kind as u8;
            let code = if matches!(kind, StabilityWarning::ShapelessCharacter | StabilityWarning::UnknownJoint) {
                WarningCode::Ignored
            } else {
                WarningCode::Unstable
            };
            graph.warn(code, Some(node), message);
        }
    }

    pub(super) fn check_distance(&mut self, graph: &mut SceneGraph, node: NodeId, position: Vec3) {
        if is_too_far(position) {
            let message = "it is over 100,000 units from the origin of its physics world, where positions are coarse";
            self.warn_once(graph, StabilityWarning::Distance, node, message);
        }
    }

    pub(super) fn check_size(&mut self, graph: &mut SceneGraph, collider: NodeId, body: NodeId) {
        let Some(link) = self.links.bodies.get(&body).filter(|link| link.body.kind == BodyKind::Dynamic) else {
            return;
        };
        let space = &self.spaces[&link.space];
        let metres = space.solver().collider_size(collider).map(|size| size / space.settings.metre());
        // A body whose inertia is given has been measured, so a small part of it is no mistake of units.
        let is_meant = |metres: &f32| SIZES.contains(metres) || (metres < SIZES.start() && link.body.inertia.is_some());
        if let Some(metres) = metres.filter(|metres| !is_meant(metres)) {
            let message = format_args!(
                "a moving collider {metres} m across is outside the 0.01 to 1,000 m that the solver handles well. Check \
                 the physics world's units"
            );
            self.warn_once(graph, StabilityWarning::Size, collider, message);
        }
    }

    pub(super) fn check_masses(&mut self, graph: &mut SceneGraph, heavy: NodeId, light: NodeId, ratio: f32) {
        if ratio > MASS_RATIO && !self.has_warned(StabilityWarning::MassRatio) {
            let message = format!(
                "it is {ratio:.0} times as heavy as {}, which it touches. Expect jitter or sinking, unless \
                 the masses are nearer or there are more iterations",
                graph.describe(light)
            );
            self.warn_once(graph, StabilityWarning::MassRatio, heavy, message);
        }
    }
}

#[inline]
pub(super) fn is_too_far(position: Vec3) -> bool {
    position.abs().max_element() > DISTANCE
}
