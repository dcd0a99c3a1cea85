//! Warnings about scenes that a solver handles badly. Each kind is given once.

use std::fmt;

use fourfold_messages::{NodeId, WarningCode};
use fourfold_solver::BodyKind;
use glam::Vec3;

use crate::World;

const MASS_RATIO: f32 = 1000.0;
/// In metres. The margin of a contact is about the smaller.
const SIZES: std::ops::RangeInclusive<f32> = 0.01..=1000.0;
/// Beyond this many units, neighbouring positions are about a hundredth of a unit apart.
const DISTANCE: f32 = 1e5;

#[derive(Clone, Copy)]
pub(super) enum Caution {
    MassRatio,
    Size,
    Distance,
    ShapelessCharacter,
}

/// The kinds that have been given, as bits.
#[derive(Clone, Copy, Default)]
pub(crate) struct Cautions(u8);

impl World {
    fn has_cautioned(&self, kind: Caution) -> bool {
        self.cautions.0 & 1 << kind as u8 != 0
    }

    #[cold]
    pub(super) fn caution(&mut self, kind: Caution, node: NodeId, message: impl fmt::Display) {
        if !self.has_cautioned(kind) {
            self.cautions.0 |= 1 << kind as u8;
            let code =
                if matches!(kind, Caution::ShapelessCharacter) { WarningCode::Ignored } else { WarningCode::Unstable };
            self.warn(code, Some(node), message);
        }
    }

    #[inline]
    pub(super) fn is_too_far(position: Vec3) -> bool {
        position.abs().max_element() > DISTANCE
    }

    pub(super) fn check_distance(&mut self, node: NodeId, position: Vec3) {
        if Self::is_too_far(position) {
            let message = "it is over 100,000 units from the origin of its physics world, where positions are coarse";
            self.caution(Caution::Distance, node, message);
        }
    }

    pub(super) fn check_size(&mut self, collider: NodeId, body: NodeId) {
        let Some(link) = self.physics.links.bodies.get(&body).filter(|link| link.body.kind == BodyKind::Dynamic) else {
            return;
        };
        let space = &self.physics.spaces[&link.space];
        let metres = space.solver().collider_size(collider).map(|size| size / space.settings.metre());
        if let Some(metres) = metres.filter(|metres| !SIZES.contains(metres)) {
            let message = format_args!(
                "a moving collider {metres} m across is outside the 0.01 to 1,000 m that the solver handles well. Check \
                 the physics world's units"
            );
            self.caution(Caution::Size, collider, message);
        }
    }

    pub(super) fn check_masses(&mut self, heavy: NodeId, light: NodeId, ratio: f32) {
        if ratio > MASS_RATIO && !self.has_cautioned(Caution::MassRatio) {
            let message = format!(
                "it is {ratio:.0} times as heavy as {}, which it touches in a large pile. Expect jitter or sinking, unless \
                 the masses are nearer or there are more iterations",
                self.describe(light)
            );
            self.caution(Caution::MassRatio, heavy, message);
        }
    }
}
