//! What a physics world has in place of a solver that the program was built without.

use fourfold_core::{NodeId, Result};

use glam::{Mat3, Vec3};

use crate::{
    Body, BodyState, Collider, ColliderOwner, ContactChange, ContactPoint, ContactReporting, Outcome, PhysicsWorld,
    Pose, Push, Solver, SolverStats,
};

/// It lacks every capability, so its world refuses whatever would be put in it, and it stays empty.
#[derive(Clone, Copy)]
pub(crate) struct Absent;

impl Solver for Absent {
    fn configure(&mut self, _: &PhysicsWorld) {}

    fn stats(&self) -> SolverStats {
        Default::default()
    }

    fn add_body(&mut self, _: NodeId, _: &Body, _: Pose) {}

    fn remove_body(&mut self, _: NodeId) {}

    fn configure_body(&mut self, _: NodeId, _: &Body, _: bool) {}

    fn place_body(&mut self, _: NodeId, _: Pose, _: bool) {}

    fn push_body(&mut self, _: NodeId, _: Push) {}

    fn body(&self, _: NodeId) -> Option<BodyState> {
        None
    }

    fn inertia(&self, _: NodeId) -> Option<Mat3> {
        None
    }

    fn displacement(&self, _: NodeId, _: Vec3, _: Vec3) -> (f32, Vec3) {
        Default::default()
    }

    fn add_collider(&mut self, _: NodeId, _: &Collider, _: Vec3, _: ColliderOwner, _: Pose) {}

    fn update_collider(&mut self, _: NodeId, _: &Collider, _: Option<Vec3>) {}

    fn remove_collider(&mut self, _: NodeId) {}

    fn place_collider(&mut self, _: NodeId, _: Pose) {}

    fn collider_size(&self, _: NodeId) -> Option<f32> {
        None
    }

    fn step(&mut self, _: f32, _: ContactReporting, outcome: &mut Outcome) {
        outcome.clear();
    }

    fn open_contacts(&self) -> Vec<ContactChange> {
        Vec::new()
    }

    fn contacts(&self, _: &mut dyn FnMut([NodeId; 2], ContactPoint)) {}

    fn digest_hidden_state(&self, _: NodeId, _: &mut dyn FnMut(u64)) {}

    fn duplicate(&self) -> Box<dyn Solver> {
        Box::new(*self)
    }

    fn save(&self) -> Result<Vec<u8>> {
        Ok(Vec::new())
    }
}
