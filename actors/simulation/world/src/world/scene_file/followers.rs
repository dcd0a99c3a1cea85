//! The bodies that a scene has gained since a copy of it was saved. That copy may have driven away, so each goes with what it is
//! joined to.

use fourfold_core::{NodeId, Result, Transform};
use glam::Affine3A;
use rustc_hash::FxHashMap;

use super::template::Template;
use crate::world::World;

fn rigid(matrix: Affine3A) -> Affine3A {
    let (_, rotation, position) = matrix.to_scale_rotation_translation();
    Affine3A::from_rotation_translation(rotation.normalize(), position)
}

impl World {
    /// Moves each body that `has_pose` denies as far as one that it is joined to has moved, before any has its components. For each
    /// joint that must move with them, it gives that motion in the space of `root`.
    pub(super) fn move_followers(
        &mut self,
        root: NodeId,
        (template, nodes): (&Template, &[Option<NodeId>]),
        has_pose: impl Fn(u32) -> bool,
    ) -> Result<FxHashMap<u32, Affine3A>> {
        let space = self.world_matrix(root)?;
        let motion_of = |world: &Self, index: u32| {
            let now = space.inverse() * world.world_matrix(nodes[index as usize]?).ok()?;
            Some(rigid(now) * rigid(template.parts[index as usize].matrix).inverse()).filter(|it| it.is_finite())
        };
        let (mut joined, mut motions) = (FxHashMap::<_, Vec<_>>::default(), FxHashMap::default());
        for (joint, [base, body]) in template.joints() {
            joined.entry(body).or_default().push((joint, base));
            joined.entry(base).or_default().push((joint, body));
        }
        let mut is_placed: Vec<_> = (0..nodes.len() as u32).map(&has_pose).collect();
        let mut waiting: Vec<_> = (0..nodes.len() as u32).filter(|&index| has_pose(index)).collect();
        while let Some(leader) = waiting.pop() {
            let Some(motion) = motion_of(self, leader) else { continue };
            for &(joint, follower) in joined.get(&leader).into_iter().flatten().filter(|it| !has_pose(it.1)) {
                motions.entry(joint).or_insert(motion);
                let is_new = !std::mem::replace(&mut is_placed[follower as usize], true);
                let Some((node, own)) = nodes[follower as usize].zip(motion_of(self, follower)).filter(|_| is_new)
                else {
                    continue;
                };
                let above = space.inverse() * self.world_matrix(self.parent(node)?.unwrap_or(root))?;
                let (step, old) = (rigid(above.inverse() * motion * own.inverse() * above), self.transform(node)?);
                let rotation = (step.to_scale_rotation_translation().1 * old.rotation).normalize();
                let moved = Transform::from(step.transform_point3(old.position)).rotation(rotation);
                if let Ok(moved) = moved.scale(old.scale).pivot(old.pivot).checked() {
                    self.graph.nodes.write(node.slot(), moved);
                }
                waiting.push(follower);
            }
        }
        Ok(motions)
    }
}
