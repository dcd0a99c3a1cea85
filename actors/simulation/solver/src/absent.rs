//! What a physics world has in place of a solver that the program was built without.

use fourfold_core::{NodeId, Result};
use fourfold_scene3d::Ray;
use glam::{Mat3, Vec3};

use crate::{
    Body, BodyState, CharacterMove, Collider, ColliderOwner, ContactChange, ContactPoint, ContactReporting, Dimension,
    Impact, JointLoad, JointSpec, JointStatus, MoveRequest, Outcome, Particle, PhysicsWorld, Pose, Push, QueryFilter,
    Shape, SoftBody, SoftForm, Solver, SolverCapabilities, SolverStats,
};

/// It lacks every capability, so its world refuses whatever would be put in it, and it stays empty.
#[derive(Clone, Copy)]
pub(crate) struct Absent(pub(crate) Dimension);

impl Solver for Absent {
    fn capabilities(&self) -> SolverCapabilities {
        crate::capabilities(self.0)
    }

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

    fn set_joint(&mut self, _: NodeId, _: &JointSpec, _: f32) {}

    fn remove_joint(&mut self, _: NodeId) {}

    fn joint(&self, _: NodeId) -> Option<JointStatus> {
        None
    }

    fn joint_load(&self, _: NodeId) -> JointLoad {
        Default::default()
    }

    fn place_joint(&mut self, _: NodeId, _: f32) -> Option<Vec<NodeId>> {
        None
    }

    fn soft_form(&self, _: &SoftBody, _: Vec3) -> SoftForm {
        unreachable!("its world refuses soft bodies")
    }

    fn add_soft(&mut self, _: NodeId, _: &SoftBody, _: Vec3, _: Pose, _: Option<Vec<Particle>>) {}

    fn remove_soft(&mut self, _: NodeId) {}

    fn place_soft(&mut self, _: NodeId, _: Pose, _: bool) {}

    fn particles(&self, _: NodeId) -> Vec<Particle> {
        Vec::new()
    }

    fn is_soft_asleep(&self, _: NodeId) -> bool {
        true
    }

    fn kick_soft(&mut self, _: NodeId, _: &[Vec3], _: bool) {}

    fn move_character(&mut self, _: NodeId, _: &MoveRequest) -> CharacterMove {
        unreachable!("its world refuses characters")
    }

    fn step(&mut self, _: f32, _: ContactReporting, outcome: &mut Outcome) {
        outcome.clear();
    }

    fn open_contacts(&self) -> Vec<ContactChange> {
        Vec::new()
    }

    fn contacts(&self, _: &mut dyn FnMut(ContactPoint)) {}

    fn cast_ray(&self, _: Ray, _: f32, _: QueryFilter<'_>) -> Option<Impact> {
        None
    }

    fn cast_ray_through(&self, _: Ray, _: f32, _: QueryFilter<'_>) -> Vec<Impact> {
        Vec::new()
    }

    fn cast_shape(&self, _: &Shape, _: Vec3, _: Pose, _: Vec3, _: f32, _: QueryFilter<'_>) -> Option<Impact> {
        None
    }

    fn overlap(&self, _: &Shape, _: Vec3, _: Pose, _: QueryFilter<'_>) -> Vec<NodeId> {
        Vec::new()
    }

    fn contain_point(&self, _: Vec3, _: QueryFilter<'_>) -> Vec<NodeId> {
        Vec::new()
    }

    fn nearest(&self, _: Vec3, _: f32, _: QueryFilter<'_>) -> Option<Impact> {
        None
    }

    fn digest_hidden_state(&self, _: NodeId, _: &mut dyn FnMut(u64)) {}

    fn duplicate(&self) -> Box<dyn Solver> {
        Box::new(*self)
    }

    fn save(&self) -> Result<Vec<u8>> {
        Ok(Vec::new())
    }
}
