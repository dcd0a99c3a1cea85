//! From the mirror to a picture: poses the camera and the lights, and culls again if anything has changed.

use fourfold_messages::{NodeId, Projection, Size, Steering, Transform, View, Viewpoint};
use fourfold_profiling::Zone;
use glam::{Vec3, Vec4};

use crate::batches::Batches;
use crate::culling::DrawLists;
use crate::morphs::Morphs;
use crate::skins::Skins;
use crate::{Lamp, Mirror, Picture, Shadow, Stale};

#[derive(Default)]
pub(super) struct Staging {
    batches: Batches,
    skins: Skins,
    morphs: Morphs,
    lists: DrawLists,
    stale: Stale,
    /// Whether a back end has been given `stale`.
    handed_over: bool,
    /// Whether the batches have changed since they were culled.
    changed: bool,
    lamps: Vec<Lamp>,
    guides: Vec<[Vec3; 2]>,
    pub(super) view: Option<View>,
    /// The camera, and the version of its rig.
    rig: Option<(NodeId, u32)>,
    rigs_seen: u64,
    /// The lamp that casts shadows, the way to it, and their reach.
    caster: Option<(usize, Vec3, f32)>,
    shadow: Option<Shadow>,
}

impl Staging {
    pub(super) fn prepare<'a>(
        &'a mut self,
        mirror: &'a mut Mirror,
        steering: Option<Steering>,
        size: Size,
    ) -> Picture<'a> {
        let view = self.aim(mirror, steering, size);
        let changed = std::mem::take(&mut self.changed);
        self.handed_over = true;
        let caster = self.pose_lamps(mirror);
        self.pose_guides(mirror);
        if changed || (view, caster) != (self.view, self.caster) {
            let _zone = Zone::new("cull");
            (self.view, self.caster, self.stale.instances) = (view, caster, true);
            self.shadow = (view.zip(caster))
                .and_then(|(view, (lamp, towards, reach))| Shadow::fit(lamp, towards, reach, &view, &self.batches));
            self.lists.rebuild(&self.batches, view.as_ref(), self.shadow.map(|shadow| shadow.clip_from_world));
        }
        Picture {
            size,
            view,
            environment: mirror.scenery().environment,
            lamps: &self.lamps,
            shadow: self.shadow,
            placements: &mirror.placements()[..self.batches.appearances.len()],
            appearances: &self.batches.appearances,
            palette: &self.skins.palette,
            morphs: &self.morphs.terms,
            instances: &self.lists.instances,
            opaque: &self.lists.opaque,
            blended: &self.lists.blended,
            shadow_casters: &self.lists.shadow,
            guides: &self.guides,
            stale: &self.stale,
            batches: &self.batches,
        }
    }

    pub(super) fn resend_all(&mut self) {
        self.handed_over = false;
        self.stale.mark_all(self.batches.appearances.len() as u32);
    }

    /// The view that a picture would have now.
    pub(super) fn aim(&mut self, mirror: &mut Mirror, steering: Option<Steering>, size: Size) -> Option<View> {
        self.follow(mirror);
        let viewpoint = mirror.scenery().viewpoint;
        let rig = viewpoint.map(|viewpoint| (viewpoint.node, viewpoint.rig_version));
        self.rigs_seen += u64::from(std::mem::replace(&mut self.rig, rig) != rig);
        pose_camera(viewpoint.filter(|_| !size.is_empty())?, self.rigs_seen, mirror, steering, size)
    }

    /// Carries the mirror's changes into the batches.
    pub(super) fn follow(&mut self, mirror: &mut Mirror) {
        let Self { batches, skins, morphs, stale, .. } = self;
        if std::mem::take(&mut self.handed_over) {
            stale.clear();
        }
        if !mirror.has_changes() {
            return;
        }
        let _zone = Zone::new("interpolate");
        mirror.place(|slot, placement| {
            batches.place(slot, placement, stale);
            skins.note_placed(slot);
        });
        mirror.style(|slot, look| {
            let skinned = batches.style(slot, look.as_ref(), stale);
            morphs.style(slot, look.as_ref(), skinned);
            skins.style(slot, look.filter(|_| skinned).map(|look| look.drawable));
        });
        morphs.update(mirror, batches, stale);
        skins.update(mirror, morphs, batches, stale);
        self.changed = true;
    }

    fn pose_guides(&mut self, mirror: &Mirror) {
        self.guides.clear();
        let world = mirror.world_placement();
        for guide in mirror.scenery().guides.iter() {
            let Some(matrix) = guide.node.map_or(Some(&world), |node| mirror.placement(node)) else {
                continue;
            };
            self.guides
                .extend(guide.ends.map(|end| [matrix.transform_point3(end), Vec4::from(guide.color).truncate()]));
        }
    }

    fn pose_lamps(&mut self, mirror: &Mirror) -> Option<(usize, Vec3, f32)> {
        self.lamps.clear();
        let mut caster = None;
        for (node, light) in mirror.scenery().lights.iter().flatten() {
            let direction = mirror.placement(*node).map(|matrix| matrix.transform_vector3(-light.direction));
            let Some(towards_light) = direction.and_then(Vec3::try_normalize) else { continue };
            caster = caster.or(light.shadows.map(|reach| (self.lamps.len(), towards_light, reach)));
            self.lamps.push(Lamp { towards_light, illuminance: Vec4::from(light.color).truncate() * light.intensity });
        }
        caster
    }
}

fn pose_camera(
    viewpoint: Viewpoint,
    rig_count: u64,
    mirror: &Mirror,
    steering: Option<Steering>,
    size: Size,
) -> Option<View> {
    let Viewpoint { node, mut camera, rig, offset, .. } = viewpoint;
    let mut matrix = *mirror.placement(node)?;
    if let Some(mut authored) = rig {
        let steering = steering.filter(|steering| steering.rig_count == rig_count);
        let (mut steered, mut as_steered) = steering.map_or((authored, authored), |it| (it.steered, it.authored));
        if let (Some((target, distance)), Some(now), Some(then)) =
            (steered.focus(), authored.focus(), as_steered.focus())
        {
            *target += *now.0 - *then.0;
            if let Projection::Orthographic { height } = &mut camera.projection {
                // Distance does nothing to this projection, so zooming changes the height in its place.
                *height *= std::mem::replace(distance, *now.1) / *now.1;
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
    pose.is_finite().then_some(View { node, camera, pose, frame, pose_in_frame, rig, rig_count, size })
}
