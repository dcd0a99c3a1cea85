//! Soft bodies in the scene.

use fourfold_core::{NodeId, Result, require};
use fourfold_graph::SceneGraph;
use fourfold_protocol::{ColumnInfo, SoftMesh};
use fourfold_scene3d::Mesh;
use fourfold_solver::{Body, Particle, Pose, SoftBody};
use glam::Vec3;
use serde::{Deserialize, Serialize};

use super::sync::ROUNDING;
use super::{Physics, SpaceId, rigid, soft_mesh};
use crate::columns::ColumnSource;
use crate::component::{Components, Descriptor, Site, defaults};

/// A soft body as the solver was last told of it.
#[derive(Clone, Serialize, Deserialize)]
pub(super) struct SoftLink {
    pub(super) space: SpaceId,
    pub(super) soft: SoftBody,
    scale: Vec3,
    pose: Pose,
    active: bool,
    /// What its drawn meshes are deformations of.
    mesh: Option<Mesh>,
}

impl Physics {
    pub(super) fn forget_soft(&mut self, node: NodeId) {
        if let Some(link) = self.links.softs.remove(&node) {
            self.tell(link.space, move |solver| solver.remove_soft(node));
        }
    }

    /// Puts a soft body's particles where a snapshot has them.
    pub(super) fn reshape_soft(&mut self, node: NodeId, particles: Vec<Particle>, enabled: bool) {
        let Some(SoftLink { space, soft, scale, pose, .. }) = self.links.softs.get(&node).cloned() else { return };
        self.tell(space, move |solver| {
            solver.remove_soft(node);
            solver.add_soft(node, &soft, scale, pose, Some(particles.clone()));
            solver.place_soft(node, pose, enabled);
        });
    }
}

impl Descriptor for SoftBody {
    type Subsystem = Physics;

    const TYPE_NAME: &'static str = "SoftBody";
    const PHYSICAL: bool = true;
    const RANK: i32 = 3;
    const COLUMN: Option<ColumnSource<Physics>> = ColumnSource::new::<SoftMesh>(|graph, physics, writer| {
        let info =
            ColumnInfo::<SoftMesh> { interpolates: |old, new| old.0.is_deformed_into(&new.0), ..ColumnInfo::PLAIN };
        writer.write(info, |slot| physics.soft_mesh(graph, graph.nodes.id(slot)).map(SoftMesh));
    });

    defaults! { SoftBody = SoftBody::cloth(1.0, 1.0), needs shape; }

    fn validate(&self, graph: &SceneGraph, physics: &Physics, site: Site) -> Result<()> {
        for body in self.pins.iter().filter_map(|pin| pin.body).filter(|&body| Some(body) != graph.placeholder) {
            graph.get::<Body>(body).map_err(|error| error.context("a soft body is tied to rigid bodies"))?;
            let is_near = physics.space_of(graph, body.slot()) == physics.space_under(graph, site.parent);
            require!(
                is_near,
                "a soft body cannot be tied to {}, which is in another physics world",
                graph.describe(body)
            );
        }
        self.check(physics.settings_at(graph, site))
    }

    fn changed(graph: &mut SceneGraph, physics: &mut Physics, node: NodeId, _: Option<&Self>) {
        physics.forget_soft(node);
        graph.nodes.unsynced.insert(node.slot());
    }
}

impl Physics {
    pub(crate) fn soft_body_points(&self, graph: &SceneGraph, node: NodeId) -> Result<Vec<Vec3>> {
        graph.get::<SoftBody>(node)?;
        Ok(self.soft_particles(node).into_iter().map(|particle| particle.position).collect())
    }

    pub(crate) fn kick_soft_body(
        &mut self,
        graph: &SceneGraph,
        node: NodeId,
        change: impl FnMut(Vec3) -> Vec3,
    ) -> Result<()> {
        let changes: Vec<_> = self.soft_body_points(graph, node)?.into_iter().map(change).collect();
        let finite = changes.iter().all(|change| change.length_squared().is_finite());
        require!(finite, "{}: a change of velocity is too large or not finite", graph.describe(node));
        let space = self.space_of(graph, node.slot());
        self.log.add_bytes(size_of_val(&*changes));
        self.tell(space, move |solver| solver.kick_soft(node, &changes, true));
        Ok(())
    }

    pub(super) fn soft_particles(&self, node: NodeId) -> Vec<Particle> {
        let link = self.links.softs.get(&node);
        link.map_or(Vec::new(), |link| self.spaces[&link.space].solver().particles(node))
    }

    pub(super) fn sync_soft(&mut self, graph: &mut SceneGraph, node: NodeId, space: SpaceId, jumped: bool) {
        let slot = node.slot();
        let Some((soft, pose)) = graph
            .stores
            .component::<SoftBody>(slot)
            .and_then(|soft| Some((soft, rigid::pose(&graph.nodes, slot, space)?)))
        else {
            return;
        };
        let dimension = self.spaces[&space].settings.dimension;
        let pose = rigid::seen_in(dimension, pose);
        let scale = rigid::scale(&graph.nodes, slot, space) * rigid::mirror(&graph.nodes, slot, space, pose);
        let scale = soft.limit_scale(scale, &self.spaces[&space].settings);
        // Being switched on or off counts as a jump, and is no reason to start again.
        let active = graph.nodes.is_active(slot);
        let kept = |link: &&mut SoftLink| {
            link.space == space
                && (link.scale / scale).abs_diff_eq(Vec3::ONE, ROUNDING)
                && (!jumped || (link.pose == pose && !(link.active && active)))
        };
        if let Some(link) = self.links.softs.get_mut(&node).filter(kept) {
            (link.pose, link.active) = (pose, active);
        } else {
            self.forget_soft(node);
            let added = soft.clone();
            self.tell(space, move |solver| solver.add_soft(node, &added, scale, pose, None));
            let mesh = soft_mesh::at_rest(soft, self.spaces[&space].solver().soft_form(soft, scale), dimension).ok();
            self.links.softs.insert(node, SoftLink { space, soft: soft.clone(), scale, pose, active, mesh });
        }
        self.tell(space, move |solver| solver.place_soft(node, pose, active));
        graph.stores.mark_unpublished::<SoftBody>(slot);
    }

    /// A soft body as it now is, in its node's space. It is made only when there is a view to publish it to.
    fn soft_mesh(&self, graph: &SceneGraph, node: NodeId) -> Option<Mesh> {
        let link = self.links.softs.get(&node)?;
        let (matrix, dimension) =
            (rigid::matrix(&graph.nodes, node.slot(), link.space), self.spaces[&link.space].settings.dimension);
        let (inwards, flat) = (matrix.inverse(), dimension == fourfold_solver::Dimension::Two);
        let local = |particle: Particle| {
            inwards.transform_point3(if flat {
                particle.position.with_z(matrix.translation.z)
            } else {
                particle.position
            })
        };
        let points: Vec<_> = self.soft_particles(node).into_iter().map(local).collect();
        link.mesh.as_ref()?.deformed(soft_mesh::vertices(&link.soft, points, dimension)).ok()
    }
}
