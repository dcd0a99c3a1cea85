//! The choice of debug overlays.

use std::sync::Arc;

use fourfold_core::{Layers, NodeId};
use fourfold_protocol::{DebugLine, DebugTint, Overlays};
use glam::Vec3;
use rustc_hash::FxHashMap;

/// What to draw over the picture. It is no part of the world's state, so it can be changed during a replay.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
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
    /// How far each body's acceleration changes that in a quarter of a second, in lime.
    pub accelerations: bool,
    /// The force and the torque that the application and fields gave each body in the latest step, in magenta.
    pub forces: bool,
    /// The spheres by which meshes are culled, in teal.
    pub bounds: bool,
    /// The axes of each node that has a mesh, a camera or a light: X in red, Y in green and Z in blue.
    pub axes: bool,
    /// The pivot of each node that has one, as a cross at the end of a line from its origin, in amber.
    pub pivots: bool,
    /// What each other camera sees, in white.
    pub cameras: bool,
    /// Where each light reaches or points, in yellow.
    pub lights: bool,
    /// The boxes of widgets, in pink.
    pub layout: bool,
    /// The shadow atlas, in the bottom right corner.
    pub shadow_atlas: bool,
    /// Up to eight of the atlases that 2D content is drawn from, along the bottom.
    pub atlases: bool,
    /// The passes of the frame by name, with a line from each to those that read it, at the top right.
    pub render_graph: bool,
    /// Flat colours in place of the meshes' own.
    pub tint: DebugTint,
    /// The layers whose nodes get lines. The default is all. A contact gets them if either collider does.
    pub layers: Layers,
    /// If there is one, only this node and those below it get lines, with the joints and the contacts of their bodies.
    pub subtree: Option<NodeId>,
}

impl Default for DebugDraw {
    fn default() -> Self {
        Self::NONE
    }
}

impl DebugDraw {
    /// Nothing.
    pub const NONE: Self = Self::every(false, false);
    /// All that the solvers have, but for accelerations.
    pub const PHYSICS: Self = Self::every(true, false);
    /// Everything that is drawn as lines in the scene, and the boxes of widgets.
    pub const ALL: Self = Self::every(true, true);

    const fn every(physics: bool, scene: bool) -> Self {
        Self {
            colliders: physics,
            sleeping: physics,
            contacts: physics,
            joints: physics,
            centers_of_mass: physics,
            velocities: physics,
            accelerations: physics && scene,
            forces: physics,
            bounds: scene,
            axes: scene,
            pivots: scene,
            cameras: scene,
            lights: scene,
            layout: scene,
            shadow_atlas: false,
            atlases: false,
            render_graph: false,
            tint: DebugTint::None,
            layers: Layers::ALL,
            subtree: None,
        }
    }

    /// Limits it to a node and those below it.
    #[must_use]
    pub const fn within(self, subtree: NodeId) -> Self {
        Self { subtree: Some(subtree), ..self }
    }

    pub(crate) fn overlays(self) -> Overlays {
        let Self {
            bounds,
            axes,
            cameras,
            lights,
            layout,
            shadow_atlas,
            atlases,
            render_graph,
            tint,
            layers,
            subtree,
            ..
        } = self;
        Overlays { bounds, axes, cameras, lights, layout, shadow_atlas, atlases, render_graph, tint, layers, subtree }
    }
}

/// The debug lines that are wanted, and those that were last made.
#[derive(Default)]
pub(crate) struct DebugLines {
    pub(crate) wanted: DebugDraw,
    pub(crate) lines: Arc<[DebugLine]>,
    pub(crate) outdated: bool,
    pub(crate) accelerations: Accelerations,
}

/// Each body's velocity when lines were last made, and how fast it had changed since the time before.
#[derive(Default)]
pub(crate) struct Accelerations {
    step: u64,
    bodies: FxHashMap<NodeId, [Vec3; 2]>,
}

impl Accelerations {
    pub(crate) fn sample(&mut self, step: u64, fixed_step: f64, velocities: impl Iterator<Item = (NodeId, Vec3)>) {
        let seconds = ((step as f64 - self.step as f64) * fixed_step) as f32;
        let sample = |(node, velocity): (NodeId, Vec3)| {
            let acceleration = match self.bodies.get(&node) {
                Some(&[before, _]) if seconds > 0.0 => (velocity - before) / seconds,
                Some(&[_, known]) if seconds == 0.0 => known,
                _ => Vec3::ZERO,
            };
            (node, [velocity, acceleration])
        };
        *self = Self { step, bodies: velocities.map(sample).collect() };
    }

    pub(crate) fn of(&self, node: NodeId) -> Vec3 {
        self.bodies.get(&node).map_or(Vec3::ZERO, |known| known[1])
    }
}
