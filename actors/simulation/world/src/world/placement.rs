//! Reading and writing transforms.

use fourfold_core::{NodeId, Result, Transform, require};
use fourfold_graph::Authority;
use glam::Affine3A;

use super::World;
use super::components::Component;
use crate::{frames, particles, robots, targets};

impl World {
    /// A node's transform, relative to its parent.
    pub fn transform(&self, node: NodeId) -> Result<Transform> {
        Ok(self.graph.nodes.local(self.graph.nodes.slot(node)?))
    }

    /// Moves a node. It is drawn travelling there over the step.
    ///
    /// The write lands whoever owns the transform, and the owner carries on from it, but an owner other than
    /// [`Authority::Manual`] gives one warning. [`teleport`](Self::teleport) and [`drive`](Self::drive) do not. On a
    /// [blended](Self::set_blend) node it sets the pose target.
    pub fn set_transform(&mut self, node: NodeId, transform: Transform) -> Result<()> {
        let (slot, transform) = self.admit(node, transform)?;
        targets::set_pose(&mut self.graph, slot, transform);
        self.sync();
        Ok(())
    }

    /// Changes part of a node's transform, as [`set_transform`](Self::set_transform) would.
    pub fn update_transform(&mut self, node: NodeId, change: impl FnOnce(&mut Transform)) -> Result<()> {
        let mut transform = self.pose_target(node)?;
        change(&mut transform);
        self.set_transform(node, transform)
    }

    /// Puts a node somewhere at once, whoever owns it. It is never drawn on the way, and a body keeps its velocity.
    pub fn teleport(&mut self, node: NodeId, transform: Transform) -> Result<()> {
        let (slot, transform) = self.admit(node, transform)?;
        self.graph.nodes.write(slot, transform);
        self.graph.nodes.snap(slot);
        particles::reset_emitter_motion(&mut self.graph, slot);
        targets::rebase_blend(&mut self.graph, slot, None);
        self.sync();
        Ok(())
    }

    /// Moves a node on behalf of an authority, as a system should, and returns whether it was allowed to.
    ///
    /// A node whose owner was never named is claimed. One that has another owner stays where it is, with one warning.
    pub fn drive(&mut self, node: NodeId, authority: Authority, transform: Transform) -> Result<bool> {
        let (slot, transform) = self.admit(node, transform)?;
        let allowed = targets::begin_write(&mut self.graph, slot, authority).is_some();
        if allowed {
            targets::end_write(&mut self.graph, slot, transform, false);
            self.sync();
        }
        Ok(allowed)
    }

    /// Calls `change` with the component and the transform of each enabled node that has a `T`. This is the fast way to
    /// move many nodes, and each write is as [`set_transform`](Self::set_transform)'s, except that a node with no
    /// collider on or below it is not known to have a velocity.
    ///
    /// # Errors
    ///
    /// A transform that is not finite is not stored. The other nodes still move, and the first such error is returned.
    pub fn move_each<T: Component>(&mut self, change: impl FnMut(NodeId, &mut T, &mut Transform)) -> Result<()> {
        self.graph.note_listing::<T>();
        let Some(store) = self.graph.stores.get_mut::<T>() else { return Ok(()) };
        self.graph.nodes.move_each(store, &mut self.scratch.moves, change);
        self.finish_moves()
    }

    /// As [`move_each`](Self::move_each), with the calls shared among the solver's threads. They come in any order, and the result
    /// is the same on any number of threads. With fewer than 16,384 nodes, or outside a runtime, the caller makes them all.
    pub fn par_move_each<T: Component>(
        &mut self,
        change: impl Fn(NodeId, &mut T, &mut Transform) + Sync,
    ) -> Result<()> {
        self.graph.note_listing::<T>();
        let Some(store) = self.graph.stores.get_mut::<T>() else { return Ok(()) };
        self.graph.nodes.par_move_each(store, &mut self.scratch.moves, &self.workers, change);
        self.finish_moves()
    }

    /// The moves that need more than storing: the application's own nodes first, and then those that have another owner.
    fn finish_moves(&mut self) -> Result<()> {
        let (mut moves, mut outcome) = (std::mem::take(&mut self.scratch.moves.unstored), Ok(()));
        moves.retain(|&(node, transform)| {
            let slot = node.slot();
            if self.graph.nodes.owner(slot).is_some_and(|owner| owner != Authority::Manual) {
                return transform != self.graph.nodes.local(slot);
            }
            match transform.checked() {
                Ok(transform) if self.graph.nodes.slots[slot as usize].physical > 0 => {
                    self.graph.nodes.place(slot, transform)
                }
                Ok(transform) => self.graph.nodes.write(slot, transform),
                Err(error) if outcome.is_ok() => outcome = Err(error.context(self.graph.describe(node))),
                Err(_) => {}
            }
            false
        });
        for (node, transform) in moves.drain(..) {
            outcome = outcome.and(self.set_transform(node, transform));
        }
        self.scratch.moves.unstored = moves;
        self.sync();
        outcome
    }

    /// Gives a node a local matrix, which may shear, in place of its transform, or takes it away with `None`.
    ///
    /// The transform is not derived from the matrix, and the matrix is not interpolated. Setting one makes the
    /// node [`Authority::Manual`].
    pub fn set_local_matrix(&mut self, node: NodeId, matrix: impl Into<Option<Affine3A>>) -> Result<()> {
        let (slot, matrix) = (self.graph.nodes.slot(node)?, matrix.into());
        frames::check_not_frame(&self.graph, slot)?;
        if let Some(matrix) = matrix {
            require!(matrix.is_finite(), "{}: the matrix {matrix} is not finite", self.graph.describe(node));
            self.graph.nodes.name_owner(slot, Some(Authority::Manual));
        }
        self.graph.nodes.set_matrix(slot, matrix);
        self.sync();
        Ok(())
    }

    /// The matrix from a node's space to its parent's.
    pub fn local_matrix(&self, node: NodeId) -> Result<Affine3A> {
        Ok(self.graph.nodes.local_matrix(self.graph.nodes.slot(node)?))
    }

    /// Works out the world matrix of every node that has moved, and keeps it. No result depends on this, but it
    /// makes [`world_matrix`](Self::world_matrix) a plain read, which pays when a system asks for many.
    pub fn resolve_transforms(&mut self) {
        self.graph.nodes.resolve(&self.workers);
    }

    /// A number that changes whenever a node's local transform or parent does, for caching against.
    pub fn transform_version(&self, node: NodeId) -> Result<u32> {
        Ok(self.graph.nodes.version(self.graph.nodes.slot(node)?))
    }

    fn admit(&self, node: NodeId, transform: Transform) -> Result<(u32, Transform)> {
        let slot = self.graph.nodes.slot(node)?;
        frames::check_not_frame(&self.graph, slot)?;
        let transform = transform.checked().map_err(|error| error.context(self.graph.describe(node)))?;
        robots::check_scale_kept(&self.graph, &self.physics, slot, transform.scale)?;
        Ok((slot, transform))
    }

    /// The matrix from a node's space to the world's. It is always current, and is worked out when it is asked for.
    pub fn world_matrix(&self, node: NodeId) -> Result<Affine3A> {
        self.graph.world_matrix(node)
    }
}
