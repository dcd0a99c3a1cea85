//! The choice of debug overlays.

use std::sync::Arc;

use fourfold_protocol::{DebugLine, DebugTint, Overlays};

/// What to draw over the picture. It is no part of the world's state, so it can be changed during a replay.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct DebugDraw {
    /// Colliders: green if dynamic, blue if kinematic, grey if static and yellow if a sensor.
    pub colliders: bool,
    /// The colliders of sleeping bodies, in violet.
    pub sleeping: bool,
    /// Contact points and their normals, in red.
    pub contacts: bool,
    /// Joints in orange, with their axes and limits.
    pub joints: bool,
    /// Centres of mass, as white crosses.
    pub centers_of_mass: bool,
    /// How far each body goes in a quarter of a second, in cyan, and its spin as an arc.
    pub velocities: bool,
    /// The force and the torque that the application and fields gave each body in the latest step, in magenta.
    pub forces: bool,
    /// The spheres by which meshes are culled, in teal.
    pub bounds: bool,
    /// The axes of each node that has a mesh, a camera or a light: X in red, Y in green and Z in blue.
    pub axes: bool,
    /// What each other camera sees, in white.
    pub cameras: bool,
    /// Where each light reaches or points, in yellow.
    pub lights: bool,
    /// The boxes of widgets, in pink.
    pub layout: bool,
    /// The shadow atlas, in the bottom right corner.
    pub shadow_atlas: bool,
    /// Flat colours in place of the meshes' own.
    pub tint: DebugTint,
}

impl DebugDraw {
    /// Nothing.
    pub const NONE: Self = Self::every(false, false);
    /// All that the solvers have.
    pub const PHYSICS: Self = Self::every(true, false);
    /// Everything that is drawn as lines.
    pub const ALL: Self = Self::every(true, true);

    const fn every(physics: bool, scene: bool) -> Self {
        Self {
            colliders: physics,
            sleeping: physics,
            contacts: physics,
            joints: physics,
            centers_of_mass: physics,
            velocities: physics,
            forces: physics,
            bounds: scene,
            axes: scene,
            cameras: scene,
            lights: scene,
            layout: scene,
            shadow_atlas: false,
            tint: DebugTint::None,
        }
    }

    pub(crate) fn overlays(self) -> Overlays {
        let Self { bounds, axes, cameras, lights, layout, shadow_atlas, tint, .. } = self;
        Overlays { bounds, axes, cameras, lights, layout, shadow_atlas, tint }
    }
}

/// The debug lines that are wanted, and those that were last made.
#[derive(Default)]
pub(crate) struct DebugLines {
    pub(crate) wanted: DebugDraw,
    pub(crate) lines: Arc<[DebugLine]>,
    pub(crate) outdated: bool,
}
