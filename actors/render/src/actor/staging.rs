//! From the mirror to pictures: poses the cameras and the lights, and culls again if anything has changed.

use std::sync::Arc;
use std::time::Duration;

use fourfold_messages::{Extent, Layers, Result, Seen, Size, View, Warning, WarningCode};
use fourfold_profiling::Zone;
use glam::{Vec3, Vec4};

use super::cameras::Cameras;
use crate::batches::Batches;
use crate::culling::DrawLists;
use crate::flats::Flats;
use crate::interface::Interface;
use crate::morphs::Morphs;
use crate::shots::{FEED_LIMIT, Finish, Shot, Showing, find_feeds};
use crate::skins::Skins;
use crate::{Counts, Coverage, Lamp, Mirror, Picture, Plan, Shadow, Stale};

/// The lamp that casts shadows, the way to it, and their reach.
type Caster = (usize, Vec3, f32);

#[derive(Default)]
pub(super) struct Staging {
    pub(super) cameras: Cameras,
    pub(super) interface: Interface,
    batches: Batches,
    flats: Flats,
    skins: Skins,
    morphs: Morphs,
    lists: DrawLists,
    stale: Stale,
    /// Whether a back end has been given `stale`.
    handed_over: bool,
    /// What the lists were made for, unless the scene has changed since.
    culled: Option<(Shot, Option<Caster>)>,
    lamps: Vec<Lamp>,
    guides: Vec<[Vec3; 2]>,
    shadow: Option<Shadow>,
    feeds: Vec<Showing>,
    /// The view's own is last.
    shots: Vec<Shot>,
    plan: Arc<Plan>,
    /// The feeds, the size and layers of each shot, and whether there were shadows, when the plan was made.
    planned: (Vec<Showing>, Vec<(Extent, Layers)>, Finish),
    pub(super) counts: Counts,
}

/// The pictures of one frame. Each takes the place of the one before in the back end's buffers.
pub struct Film<'a> {
    pub(super) staging: &'a mut Staging,
    pub(super) mirror: &'a mut Mirror,
}

impl Film<'_> {
    pub fn plan(&self) -> Arc<Plan> {
        self.staging.plan.clone()
    }

    /// That of the view's own picture.
    pub fn size(&self) -> Size {
        self.staging.shots[self.staging.shots.len() - 1].extent.size
    }

    /// The back end must take in all that it says is stale.
    pub fn picture(&mut self, shot: usize) -> Picture<'_> {
        self.staging.prepare(self.mirror, shot)
    }

    /// That of the view itself, which is the only one unless something shows another camera.
    pub fn own_picture(&mut self) -> Picture<'_> {
        self.picture(self.staging.shots.len() - 1)
    }
}

impl Staging {
    fn prepare<'a>(&'a mut self, mirror: &'a mut Mirror, shot: usize) -> Picture<'a> {
        self.look_through(self.shots[shot].view, mirror);
        self.handed_over = true;
        let caster = self.pose_lamps(mirror);
        self.pose_guides(mirror);
        let shot = &self.shots[shot];
        if self.culled.as_ref().is_none_or(|culled| (&culled.0, culled.1) != (shot, caster)) {
            let _zone = Zone::new("cull");
            (self.culled, self.stale.instances) = (Some((shot.clone(), caster)), true);
            if self.flats.is_used() || self.batches.list.iter().flatten().any(|it| it.key.coverage == Coverage::Blended)
            {
                let version = mirror.rank_nodes();
                self.flats.arrange(mirror, version);
            }
            self.shadow = (shot.view.zip(caster))
                .and_then(|(view, (lamp, towards, reach))| Shadow::fit(lamp, towards, reach, &view, &self.batches));
            self.lists.rebuild(mirror, &self.batches, &self.flats, shot, self.shadow.map(|it| it.clip_from_world));
        }
        let mut environment = mirror.scenery().environment;
        if let Some(color) = shot.feed.as_ref().and_then(|texture| texture.feed()?.background) {
            (environment.top, environment.bottom) = (color, color);
        }
        let picture = Picture {
            extent: shot.extent,
            view: shot.view,
            environment,
            lamps: &self.lamps,
            shadow: self.shadow,
            placements: &mirror.placements()[..self.batches.appearances.len().max(self.flats.slot_count())],
            appearances: &self.batches.appearances,
            palette: &self.skins.palette,
            morphs: &self.morphs.terms,
            marks: self.flats.marks(),
            words: self.flats.words(),
            instances: &self.lists.instances,
            tiers: &self.lists.tiers,
            shadow_casters: &self.lists.shadow,
            guides: &self.guides,
            stale: &self.stale,
            batches: &self.batches,
            flats: &self.flats,
        };
        picture.count(&mut self.counts);
        picture
    }

    pub(super) fn resend_all(&mut self) {
        self.handed_over = false;
        self.stale.mark_all(self.batches.appearances.len().max(self.flats.slot_count()) as u32, &self.flats);
    }

    pub(super) fn view(&self) -> Option<View> {
        self.shots.last()?.view
    }

    pub(super) fn seen(&self, mirror: &Mirror) -> Seen {
        let insets = self.shots.iter().filter(|shot| shot.feed.is_some()).filter_map(|shot| shot.view).collect();
        Seen { view: self.view(), insets, widgets: self.interface.map(), pointer_held: mirror.scenery().pointer_held }
    }

    pub(super) fn take_warnings(&mut self) -> impl Iterator<Item = Warning> {
        self.flats.warnings.drain(..).chain(self.interface.warnings.drain(..))
    }

    /// Lays out the widgets, and poses the camera of each shot.
    pub(super) fn aim(&mut self, mirror: &mut Mirror, now: Duration, extent: Extent) {
        self.interface.update(mirror, extent);
        self.follow(mirror);
        find_feeds(&self.batches, &self.flats, &mut self.feeds);
        let (scenery, count) = (mirror.scenery(), self.feeds.len().min(FEED_LIMIT) + 1);
        self.shots.resize_with(count, || Shot { view: None, extent, feed: None, withheld: Vec::new() });
        for (index, shot) in self.shots.iter_mut().enumerate() {
            shot.feed = self.feeds[..count - 1].get(index).map(|(texture, _)| texture.clone());
            let mut viewpoint = scenery.viewpoint;
            shot.extent = extent;
            if let Some((feed, size)) = shot.feed.as_ref().and_then(|texture| Some((texture.feed()?, texture.size()))) {
                viewpoint = viewpoint.iter().chain(&scenery.cameras).find(|it| it.node == feed.camera).copied();
                shot.extent = Extent { size, scale_factor: feed.scale_factor };
            }
            shot.view = viewpoint.and_then(|viewpoint| self.cameras.pose(viewpoint, mirror, now, shot.extent));
        }
        self.cameras.sweep();
        let view = self.view();
        self.look_through(view, mirror);
        if let Some(floating) = self.interface.survey(mirror, view.as_ref(), now) {
            self.flats.set_floating(&floating, mirror, &mut self.stale);
            self.culled = None;
        }
    }

    /// Orders the passes again, if what they depend on has changed.
    pub(super) fn plan(&mut self, mirror: &Mirror) -> Result<()> {
        let shadows = mirror.scenery().lights.iter().flatten().any(|(_, light)| light.shadows.is_some());
        let finish = Finish { shadows, blending: mirror.scenery().environment.blending };
        let shapes = self.shots.iter().map(|shot| (shot.extent, shot.layers(false)));
        if (&self.planned.0, self.planned.2) != (&self.feeds, finish)
            || !shapes.clone().eq(self.planned.1.iter().copied())
        {
            if self.feeds.len() > FEED_LIMIT && self.planned.0.len() <= FEED_LIMIT {
                let message =
                    format!("over {FEED_LIMIT} cameras' pictures are shown, and what shows the rest is not drawn");
                self.flats.warnings.push(Warning::new(WarningCode::Ignored, None, message));
            }
            self.planned = (self.feeds.clone(), shapes.collect(), finish);
            self.plan = Arc::new(Plan::new(&mut self.shots, &self.feeds, finish)?);
        }
        self.counts = Counts::default();
        Ok(())
    }

    fn look_through(&mut self, view: Option<View>, mirror: &mut Mirror) {
        mirror.set_eye(view.map(|view| view.eye()).unwrap_or_default());
        self.follow(mirror);
    }

    /// Carries the mirror's changes into the batches and the flats.
    pub(super) fn follow(&mut self, mirror: &mut Mirror) {
        let Self { batches, flats, interface, skins, morphs, stale, .. } = self;
        if std::mem::take(&mut self.handed_over) {
            stale.clear();
        }
        if !mirror.has_changes() {
            return;
        }
        let _zone = Zone::new("interpolate");
        mirror.place(|slot, placement| {
            batches.place(slot, placement, stale);
            flats.place(slot, stale);
            skins.note_placed(slot);
            interface.note_shown(slot);
        });
        mirror.style(|slot, parent, look, coat| {
            let skinned = batches.style(slot, look.as_ref(), stale);
            morphs.style(slot, look.as_ref(), skinned);
            skins.style(slot, look.filter(|_| skinned).map(|look| look.drawable));
            flats.style(slot, parent, coat.map(|coat| (coat, interface.skin(slot))), stale);
            interface.note_shown(slot);
        });
        morphs.update(mirror, batches, stale);
        skins.update(mirror, morphs, batches, stale);
        self.culled = None;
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

    fn pose_lamps(&mut self, mirror: &Mirror) -> Option<Caster> {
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
