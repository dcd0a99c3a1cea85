//! The character controller.

use std::f32::consts::{FRAC_PI_2, FRAC_PI_4};

use fourfold_core::{NodeId, Result, require};
use fourfold_graph::{Authority, SceneGraph};
use fourfold_solver::{MoveRequest, PhysicsFeature, Pose};
use glam::Vec3;
use serde::{Deserialize, Serialize};

use super::stability_warnings::StabilityWarning;
use super::{Physics, rigid};
use crate::component::{Descriptor, Site, defaults};

/// A component that walks its node's collider through the scene. It falls, slides along walls, climbs steps and
/// slopes, and pushes dynamic bodies, which cannot push it back. It moves and turns with what it stands on, and keeps that
/// velocity when it leaves.
///
/// It needs no [`Body`](fourfold_solver::Body). Up is against the gravity of its physics world, or +Y if there is none.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Character {
    /// The velocity at which it tries to walk over its floor, as seen from above, until this is changed.
    pub walk: Vec3,
    /// The steepest slope that it climbs and does not slide down, 45 degrees by default.
    pub max_slope: f32,
    /// The highest step that it climbs, and the deepest that it follows down. `None` is a sixth of its size.
    pub step_height: Option<f32>,
    /// The mass with which it pushes bodies. `None` is that of its collider.
    pub mass: Option<f32>,
    /// What gravity is multiplied by, 1 by default.
    pub gravity_scale: f32,
    rise: f32,
    /// What root motion, an agent or the keys add to its walk in this step.
    driven: Vec3,
    /// What it keeps of a deck's or a mover's velocity, until it lands.
    drift: Vec3,
    velocity: Vec3,
    /// The part of that which its floor gave it.
    #[serde(default)]
    carried: Vec3,
    grounded: bool,
}

impl Default for Character {
    fn default() -> Self {
        Self::new()
    }
}

impl Character {
    /// A character that stands still.
    pub const fn new() -> Self {
        Self {
            walk: Vec3::ZERO,
            max_slope: FRAC_PI_4,
            step_height: None,
            mass: None,
            gravity_scale: 1.0,
            rise: 0.0,
            driven: Vec3::ZERO,
            drift: Vec3::ZERO,
            velocity: Vec3::ZERO,
            carried: Vec3::ZERO,
            grounded: false,
        }
    }

    /// Sets the velocity at which it tries to walk.
    #[must_use]
    pub const fn walk(self, walk: Vec3) -> Self {
        Self { walk, ..self }
    }

    /// Sets the steepest slope that it climbs.
    #[must_use]
    pub const fn max_slope(self, max_slope: f32) -> Self {
        Self { max_slope, ..self }
    }

    /// Sets the highest step that it climbs.
    #[must_use]
    pub const fn step_height(self, height: f32) -> Self {
        Self { step_height: Some(height), ..self }
    }

    /// Sets the mass with which it pushes bodies.
    #[must_use]
    pub const fn mass(self, mass: f32) -> Self {
        Self { mass: Some(mass), ..self }
    }

    /// Sets what gravity is multiplied by.
    #[must_use]
    pub const fn gravity_scale(self, gravity_scale: f32) -> Self {
        Self { gravity_scale, ..self }
    }

    /// Sends it upwards at a speed, whether or not it [is on the ground](Self::is_grounded).
    pub fn jump(&mut self, speed: f32) {
        (self.rise, self.grounded) = (speed, false);
    }

    /// Whether it stood on something after its latest move.
    pub fn is_grounded(&self) -> bool {
        self.grounded
    }

    /// The velocity of its latest move.
    pub fn velocity(&self) -> Vec3 {
        self.velocity
    }

    /// The part of that which is its own doing.
    pub(crate) fn own_velocity(&self) -> Vec3 {
        self.velocity - self.drift
    }

    pub(crate) fn drive(&mut self, velocity: Vec3) {
        self.driven += if velocity.is_finite() { velocity } else { Vec3::ZERO };
    }
}

/// Holds each part of a velocity to the speed that a body may have.
fn within_speed_limit(velocity: Vec3, settings: &fourfold_solver::PhysicsWorld) -> Vec3 {
    let limit = Vec3::splat(fourfold_solver::SPEED_LIMIT * settings.metre());
    Vec3::select(velocity.is_nan_mask(), Vec3::ZERO, velocity).clamp(-limit, limit)
}

impl Descriptor for Character {
    type Subsystem = Physics;

    const TYPE_NAME: &'static str = "Character";
    const PHYSICAL: bool = true;
    const CLAIM: Option<Authority> = Some(Authority::Kinematic);

    defaults! { Character = Character::default() => runs rise driven drift velocity carried grounded; }

    fn validate(&self, graph: &SceneGraph, physics: &Physics, site: Site) -> Result<()> {
        physics.settings_at(graph, site).capabilities().require(PhysicsFeature::Characters)?;
        let motion = self.walk.length_squared() + self.rise * self.rise + self.gravity_scale;
        require!(motion.is_finite(), "the character's walk, jump or gravity scale is too large or not finite");
        require!(
            (0.0..=FRAC_PI_2).contains(&self.max_slope),
            "the slope {} is not from 0 to pi/2 radians",
            self.max_slope
        );
        for value in self.step_height.into_iter().chain(self.mass) {
            require!(
                value >= 0.0 && value.is_finite(),
                "the character's step height or mass {value} is negative or not finite"
            );
        }
        Ok(())
    }

    fn changed(graph: &mut SceneGraph, physics: &mut Physics, node: NodeId, old: Option<&Self>) {
        match (old.is_some(), graph.has::<Self>(node)) {
            (true, true) => return,
            (_, true) => {}
            (_, false) => physics.forget_body(node),
        }
        graph.nodes.unsynced.insert(node.slot());
    }
}

impl Physics {
    /// Has a node's character, if it has one, add a velocity in its parent's space to its walk, in this step.
    pub(crate) fn walk_character(&self, graph: &mut SceneGraph, node: NodeId, velocity: Vec3) {
        let walk = self.parent_in_space(graph, node.slot()).transform_vector3(velocity);
        graph.stores.edit(node, |character: &mut Character| character.drive(walk));
    }

    /// Has a node's character, if it has one, go on from a place at a velocity in its physics world, of which `own`,
    /// or else its walk, is its own doing.
    pub(crate) fn launch_character(
        &self,
        graph: &mut SceneGraph,
        node: NodeId,
        place: Vec3,
        velocity: Vec3,
        own: Option<Vec3>,
    ) {
        let (up, _) = self.up_and_gravity(graph, self.space_of(graph, node.slot()), place, 1.0);
        if velocity.is_finite() {
            let velocity = within_speed_limit(velocity, self.settings_of(graph, node.slot()));
            graph.stores.edit(node, |character: &mut Character| {
                character.drift = (velocity - own.unwrap_or(character.walk)).reject_from_normalized(up);
                (character.rise, character.velocity, character.carried) = (velocity.dot(up), velocity, Vec3::ZERO);
            });
        }
    }

    pub(crate) fn move_characters(&mut self, graph: &mut SceneGraph) {
        self.sync(graph);
        for index in 0.. {
            let Some((node, &mut character)) = graph.stores.nth_mut::<Character>(index) else { break };
            if !graph.nodes.is_active(node.slot()) {
                continue;
            }
            if let Some(moved) = graph
                .may_write(node.slot(), Authority::Kinematic)
                .then(|| self.stride(graph, node, character))
                .flatten()
            {
                graph
                    .stores
                    .get_mut()
                    .and_then(|store| store.get_mut(node.slot()))
                    .into_iter()
                    .for_each(|held| *held = moved);
            }
            graph.stores.edit(node, |character: &mut Character| character.driven = Vec3::ZERO);
        }
    }

    fn stride(&mut self, graph: &mut SceneGraph, node: NodeId, mut character: Character) -> Option<Character> {
        let Some(link) = self.links.colliders.get(&node) else {
            self.warn_once(
                graph,
                StabilityWarning::ShapelessCharacter,
                node,
                "a character needs a collider on its own node, and stays put",
            );
            return None;
        };
        let (id, space, delta) = (link.space, &self.spaces[&link.space], graph.time.delta());
        let (settings, solver) = (space.settings, space.solver());
        let pose = rigid::seen_in(settings.dimension, rigid::pose(&graph.nodes, node.slot(), id)?);
        let (up, gravity) = self.up_and_gravity(graph, id, pose.position, character.gravity_scale);
        let pull = within_speed_limit(gravity * delta, &settings);
        let fall = -pull.dot(up);
        if !character.grounded {
            let carried = std::mem::take(&mut character.carried);
            character.drift += (pull + carried).reject_from_normalized(up);
            character.rise += carried.dot(up).max(0.0);
            let deflection =
                self.deflection_in(graph, id, character.walk + character.drift + up * character.rise) * delta;
            character.drift = within_speed_limit(character.drift + deflection.reject_from_normalized(up), &settings);
            character.rise += deflection.dot(up);
        }
        let step_height = character.step_height.unwrap_or(solver.collider_size(node)? / 6.0);
        let stride = MoveRequest {
            pose: pose * link.pose,
            translation: (character.walk + character.driven + character.drift + up * (character.rise - fall / 2.0))
                * delta,
            drift: character.drift * delta,
            up,
            max_slope: character.max_slope,
            step_height,
            snaps: character.rise <= 0.0 && fall > 0.0,
            was_grounded: character.grounded,
            mass: character.mass.unwrap_or(solver.body(node)?.mass),
            delta,
        };
        let moved = self.tell(id, move |solver| solver.move_character(node, &stride));
        (character.velocity, character.grounded) = (moved.translation / delta, moved.grounded && character.rise <= 0.0);
        if character.grounded {
            (character.drift, character.carried) = (Vec3::ZERO, moved.floor_velocity);
        }
        let stopped = character.grounded || (moved.hit_ceiling && character.rise > 0.0);
        character.rise = if stopped { 0.0 } else { within_speed_limit(Vec3::Y * (character.rise - fall), &settings).y };

        let before = graph.nodes.version(node.slot());
        let position = graph.nodes.shifted(node.slot(), pose.position, moved.translation);
        let (next_up, _) = self.up_and_gravity(graph, id, position, character.gravity_scale);
        if !stopped && next_up != up {
            // In a turning frame up depends on the place, and a flight does not turn with it.
            let flight = character.drift + up * character.rise;
            (character.rise, character.drift) = (flight.dot(next_up), flight.reject_from_normalized(next_up));
        }
        let rotation = graph.nodes.turned(node.slot(), pose.rotation, moved.turn);
        graph.nodes.leave_trail(node.slot());
        rigid::write_pose(
            &mut graph.nodes,
            node.slot(),
            (id, settings.dimension),
            Pose { position, rotation },
            moved.turn,
        );
        if graph.nodes.version(node.slot()) != before {
            graph.nodes.unsynced.insert(node.slot());
        }
        Some(character)
    }
}
