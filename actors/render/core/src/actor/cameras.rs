//! Poses each camera for a frame, as the user has steered it.

use std::time::Duration;

use fourfold_core::{Extent, NodeId, Transform};
use fourfold_protocol::{View, Viewpoint};
use fourfold_scene3d::{Projection, Steering};
use glam::Vec3;

use crate::Mirror;

#[derive(Default)]
pub(super) struct Cameras {
    pub(super) steering: Vec<Steering>,
    /// Each camera in use, with the version of its rig, its count, and whether this frame has used it.
    rigs: Vec<((NodeId, u32), u64, bool)>,
    rigs_seen: u64,
}

impl Cameras {
    pub(super) fn pose(
        &mut self,
        viewpoint: Viewpoint,
        mirror: &Mirror,
        now: Duration,
        extent: Extent,
    ) -> Option<View> {
        let rig = (viewpoint.node, viewpoint.rig_version);
        let index = self.rigs.iter().position(|(known, ..)| *known == rig).unwrap_or_else(|| {
            self.rigs_seen += 1;
            self.rigs.push((rig, self.rigs_seen, false));
            self.rigs.len() - 1
        });
        self.rigs[index].2 = true;
        pose_camera(viewpoint, self.rigs[index].1, mirror, &self.steering, now, extent)
            .filter(|_| !extent.size.is_empty())
    }

    /// Forgets the cameras that were not posed since the last call, so that their steering lapses.
    pub(super) fn sweep(&mut self) {
        self.rigs.retain_mut(|(.., used)| std::mem::take(used));
    }

    /// Whether held keys are moving one.
    pub(super) fn is_flying(&self) -> bool {
        let is_used = |steering: &Steering| self.rigs.iter().any(|(_, count, _)| *count == steering.rig_count);
        self.steering.iter().any(|steering| steering.flight != Vec3::ZERO && is_used(steering))
    }
}

fn pose_camera(
    viewpoint: Viewpoint,
    rig_count: u64,
    mirror: &Mirror,
    steering: &[Steering],
    now: Duration,
    extent: Extent,
) -> Option<View> {
    let Viewpoint { node, mut camera, rig, offset, .. } = viewpoint;
    let mut matrix = mirror.placement(node)?;
    if let Some(mut authored) = rig {
        let steering =
            steering.iter().find(|steering| steering.rig_count == rig_count).map(|steering| steering.at(now));
        let (mut steered, mut as_steered) = steering.map_or((authored, authored), |it| (it.steered, it.authored));
        if let (Some((target, distance)), Some(now), Some(then)) =
            (steered.focus(), authored.focus(), as_steered.focus())
        {
            *target += *now.0 - *then.0;
            // Distance does nothing to a parallel projection, so zooming changes its size instead.
            let zoom = *distance / *now.1;
            match &mut camera.projection {
                Projection::Orthographic { height } | Projection::Oblique { height, .. } => *height *= zoom,
                Projection::Fit { width, height } => (*width, *height) = (*width * zoom, *height * zoom),
                _ => {}
            }
            if camera.projection != viewpoint.camera.projection {
                *distance = *now.1;
            }
        }
        let own = mirror.local_matrix(node.slot()).translation.into();
        matrix = mirror.parent_placement(node) * steered.transform(own).matrix();
    }
    let (position, forward) = (Vec3::from(matrix.translation), -Vec3::from(matrix.z_axis));
    let rotation = Transform::IDENTITY.looking_at(forward, matrix.y_axis.into()).rotation;
    let pose = Transform::from(position).rotation(rotation).matrix() * mirror.camera_offset(offset).matrix();
    let frame = mirror.camera_frame();
    let pose_in_frame =
        frame.and_then(|frame| mirror.placement(frame)).map_or(mirror.in_world(&pose), |frame| frame.inverse() * pose);
    pose.is_finite().then_some(View { node, camera, pose, frame, pose_in_frame, rig, rig_count, extent, mirror: None })
}
