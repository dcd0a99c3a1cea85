//! The world's calls for physics.

use fourfold_core::{NodeId, Result, Transform};
use fourfold_scene3d::Ray;
use fourfold_solver::{Joint, JointStatus, PhysicsWorld, Shape, SolverAdapter, SolverCapabilities};
use glam::{Vec3, Vec4};

use super::World;
use super::components::Component;
use crate::debug_draw::{DebugDraw, DebugLines};
use crate::particles;
use crate::physics::{BodyMut, BodyStatus, Field, FieldSample, Hit, QueryOptions, Sampler};

impl World {
    /// A node's body, to push.
    pub fn body_mut(&mut self, node: NodeId) -> Result<BodyMut<'_>> {
        self.physics.body_mut(&self.graph, node)
    }

    /// Makes a solver known, so that a [`PhysicsWorld`] or a file can name it.
    ///
    /// # Errors
    ///
    /// Another solver has its name.
    pub fn register_solver(&mut self, adapter: &'static SolverAdapter) -> Result<()> {
        self.physics.solvers.add(adapter)
    }

    /// The solvers that a physics world can have here. One that names none gets the first that suits it.
    pub fn solvers(&self) -> impl Iterator<Item = SolverCapabilities> {
        self.physics
            .solvers
            .all()
            .map(SolverAdapter::capabilities)
            .filter(|solver| solver.version != SolverCapabilities::ABSENT)
    }

    /// Makes a custom field, and its component, known. One that has ever been in this world already is.
    pub fn register_field<T: CustomField>(&mut self) -> Result<()> {
        self.register_component::<T>()?;
        self.physics.samplers.insert(T::NAME.into(), sampler::<T>());
        Ok(())
    }
}

/// A component of the application's that says what [`Field::custom`] on the same node does.
pub trait CustomField: Component {
    /// The same force for particles on the GPU, as the body of a WGSL function that returns a `vec3f`. It has `position`,
    /// `velocity`, `mass` and `time`, as a [`FieldSample`] does, and the `vec4f` of [`parameters`](Self::parameters). Without it
    /// the field does not act on those particles, and there is a warning.
    const WGSL: Option<&'static str> = None;

    /// The numbers that its WGSL reads.
    fn parameters(&self) -> Vec4 {
        Vec4::ZERO
    }

    /// The force on what is probed, along the axes of the field's node.
    fn force(&self, probe: &FieldSample) -> Vec3;
}

fn sampler<T: CustomField>() -> Sampler {
    Sampler {
        force: |graph, slot, probe| graph.stores.component::<T>(slot).map_or(Vec3::ZERO, |field| field.force(probe)),
        wgsl: T::WGSL,
        parameters: |graph, slot| graph.stores.component::<T>(slot).map_or(Vec4::ZERO, T::parameters),
    }
}

impl Field {
    /// Whatever the `T` on the same node says.
    pub fn custom<T: CustomField>() -> Self {
        Self::sampled(T::NAME, sampler::<T>())
    }
}

impl World {
    /// Sets what is drawn over the picture.
    pub fn set_debug_draw(&mut self, wanted: DebugDraw) {
        self.debug_lines = DebugLines { wanted, outdated: true, ..DebugLines::default() };
    }

    /// What is drawn over the picture.
    pub fn debug_draw(&self) -> DebugDraw {
        self.debug_lines.wanted
    }

    pub(crate) fn refresh_debug_lines(&mut self) {
        if std::mem::take(&mut self.debug_lines.outdated) && self.debug_lines.wanted != DebugDraw::NONE {
            self.physics.draw_debug_lines(&self.graph, &mut self.debug_lines);
        }
    }

    /// Puts a node's hinge or slider at a position at once, and at rest, by moving the bodies that hang from it. Loops stay
    /// closed and gears in mesh. As with [`teleport`](Self::teleport), nothing is drawn or struck on the way.
    ///
    /// # Errors
    ///
    /// The joint is of another kind, does not act, or has no dynamic body. The position is outside its limits, or is one
    /// that its loops cannot reach.
    pub fn set_joint_position(&mut self, node: NodeId, position: f32) -> Result<()> {
        self.get::<Joint>(node)?;
        let moved = self.physics.place_joint(&mut self.graph, node, position);
        let mut moved = moved
            .map_err(|error| error.context(format_args!("cannot set the joint of {}", self.graph.describe(node))))?;
        // A node's transform is worked out from its parent's.
        moved.sort_by_cached_key(|body| self.graph.nodes.hierarchy.lineage(body.slot()).count());
        for slot in moved.into_iter().map(NodeId::slot) {
            self.physics.follow_body(&mut self.graph, slot);
            self.graph.nodes.snap(slot);
            particles::reset_emitter_motion(&mut self.graph, slot);
        }
        self.sync();
        Ok(())
    }

    /// Sets the acceleration of free fall in the scene's own physics world.
    pub fn set_gravity(&mut self, gravity: Vec3) -> Result<()> {
        self.set_physics(self.physics().gravity(gravity))
    }

    /// The acceleration of free fall in the scene's own physics world, 9.81 down by default.
    pub fn gravity(&self) -> Vec3 {
        self.physics().gravity
    }

    /// How much of a node's pose is its pose target's, from 0 for a body that only the solver moves to 1.
    pub fn blend(&self, node: NodeId) -> Result<f32> {
        self.physics.blend_share(&self.graph, node)
    }

    /// How a node's body is moving.
    pub fn body(&self, node: NodeId) -> Result<BodyStatus> {
        self.physics.body_status(&self.graph, node)
    }

    /// How a node's joint stands, and the load on it. One that did not act in the latest step has no load.
    pub fn joint(&self, node: NodeId) -> Result<JointStatus> {
        self.physics.joint_status(&self.graph, node)
    }

    /// Where each particle of a node's soft body is, in the space of its physics world. A rope's run from its start to
    /// its end.
    pub fn soft_body_points(&self, node: NodeId) -> Result<Vec<Vec3>> {
        self.physics.soft_body_points(&self.graph, node)
    }

    /// Changes the velocity of each particle of a node's soft body, as the next step begins, by what `change` gives for
    /// its position.
    pub fn kick_soft_body(&mut self, node: NodeId, change: impl FnMut(Vec3) -> Vec3) -> Result<()> {
        self.physics.kick_soft_body(&self.graph, node, change)
    }

    /// The settings of the scene's own physics world.
    pub fn physics(&self) -> PhysicsWorld {
        self.physics.settings()
    }

    /// Sets up the scene's own physics world, which is 3D by default.
    ///
    /// # Errors
    ///
    /// A setting is out of range, the solver is unknown or lacks what the settings need, or the world holds something that the
    /// new solver lacks.
    pub fn set_physics(&mut self, settings: PhysicsWorld) -> Result<()> {
        self.physics.set_settings(&mut self.graph, settings)
    }

    /// The node of the physics world that a node is in, or `None` if that is the scene's own.
    pub fn physics_world_of(&self, node: NodeId) -> Result<Option<NodeId>> {
        self.physics.physics_world_of(&self.graph, node)
    }
}

/// A collider that was just added or moved is found where it now is.
impl World {
    /// The first collider along a ray.
    pub fn cast_ray(&self, ray: Ray, options: QueryOptions<'_>) -> Result<Option<Hit>> {
        self.physics.cast_ray(&self.graph, ray, options)
    }

    /// The same for many rays, which the runtime's threads share.
    pub fn cast_rays(&self, rays: &[Ray], options: QueryOptions<'_>) -> Result<Vec<Option<Hit>>> {
        self.physics.cast_rays(&self.graph, rays, options, &self.workers)
    }

    /// Every collider along a ray, nearest first.
    pub fn cast_ray_all(&self, ray: Ray, options: QueryOptions<'_>) -> Result<Vec<Hit>> {
        self.physics.cast_ray_all(&self.graph, ray, options)
    }

    /// The first collider that a shape would meet, if it moved from a place in a direction without turning.
    pub fn cast_shape(
        &self,
        shape: &Shape,
        from: Transform,
        direction: Vec3,
        options: QueryOptions<'_>,
    ) -> Result<Option<Hit>> {
        self.physics.cast_shape(&self.graph, shape, from, direction, options)
    }

    /// Every collider that such a shape would meet, nearest first.
    pub fn cast_shape_all(
        &self,
        shape: &Shape,
        from: Transform,
        direction: Vec3,
        options: QueryOptions<'_>,
    ) -> Result<Vec<Hit>> {
        self.physics.cast_shape_all(&self.graph, shape, from, direction, options)
    }

    /// The nodes of the colliders that a shape overlaps at a place, in the order of their ids.
    pub fn overlap(&self, shape: &Shape, at: Transform, options: QueryOptions<'_>) -> Result<Vec<NodeId>> {
        self.physics.overlap(&self.graph, shape, at, options)
    }

    /// The nodes of the colliders that a point is inside, in the order of their ids.
    pub fn colliders_at(&self, point: Vec3, options: QueryOptions<'_>) -> Result<Vec<NodeId>> {
        self.physics.colliders_at(&self.graph, point, options)
    }

    /// The place on any collider that is nearest to a point.
    pub fn nearest_collider(&self, point: Vec3, options: QueryOptions<'_>) -> Result<Option<Hit>> {
        self.physics.nearest_collider(&self.graph, point, options)
    }
}
