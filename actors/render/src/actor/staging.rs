//! From the mirror to pictures: poses the cameras and the lights, and culls again if anything has changed.

use std::sync::{Arc, LazyLock};
use std::time::Duration;

use fourfold_messages::{Effects, Extent, Layers, NodeId, Result, Seen, Size, View, Warning, WarningCode};
use fourfold_profiling::Zone;
use glam::Affine3A;

use super::cameras::Cameras;
use crate::batches::Batches;
use crate::culling::DrawLists;
use crate::flats::Flats;
use crate::interface::Interface;
use crate::morphs::Morphs;
use crate::plan::Chain;
use crate::shots::{FEED_LIMIT, Shared, Shot, Showing, find_feeds};
use crate::skins::Skins;
use crate::{Counts, Coverage, Finish, Guides, Lighting, Mirror, Picture, Plan, Stale};

type Shape = (Extent, Layers, Option<Chain>, Option<Shared>);

#[derive(Default)]
pub(super) struct Staging {
    pub(super) cameras: Cameras,
    pub(super) interface: Interface,
    /// The host's, by camera.
    pub(super) graphs: super::graphs::Graphs,
    batches: Batches,
    flats: Flats,
    skins: Skins,
    morphs: Morphs,
    lists: DrawLists,
    stale: Stale,
    /// Whether a back end has been given `stale`.
    handed_over: bool,
    /// What the lists were made for, unless the scene has changed since.
    culled: Option<Shot>,
    lighting: Lighting,
    guides: Guides,
    drifts: Vec<Affine3A>,
    feeds: Vec<Showing>,
    /// The view's own is last.
    shots: Vec<Shot>,
    plan: Arc<Plan>,
    /// The feeds, the size, layers and effects of each shot, and what the scene asked of them, when the plan was made.
    planned: (Vec<Showing>, Vec<Shape>, Finish),
    pub(super) counts: Counts,
}

/// The pictures of one frame. Each takes the place of the one before in the back end's buffers.
pub struct Film<'a> {
    pub(super) staging: &'a mut Staging,
    pub(super) mirror: &'a mut Mirror,
    pub(super) time: f64,
}

/// A camera with passes of the host's is drawn as one with effects is.
fn effects_of<'a>(mirror: &'a Mirror, shot: &Shot) -> Option<&'a Effects> {
    static NONE: LazyLock<Effects> = LazyLock::new(Effects::default);
    let own = mirror.record(shot.view?.node.slot())?.fittings().and_then(|it| it.effects.as_deref());
    own.or(shot.graph.as_ref().map(|_| &*NONE))
}

impl Film<'_> {
    /// What it shows, for the input actor.
    pub fn seen(&self) -> Seen {
        self.staging.seen(self.mirror)
    }

    pub fn plan(&self) -> Arc<Plan> {
        self.staging.plan.clone()
    }

    /// That of the view's own picture.
    pub fn size(&self) -> Size {
        self.staging.shots[self.staging.shots.len() - 1].extent.size
    }

    /// The back end must take in all that it says is stale.
    pub fn picture(&mut self, shot: usize) -> Picture<'_> {
        self.staging.prepare(self.mirror, shot, self.time)
    }

    /// Tells the host of something that the back end cannot draw.
    pub fn warn(&mut self, warning: Warning) {
        self.staging.flats.warnings.push(warning);
    }

    /// The node that has a slot.
    pub fn node(&self, slot: u32) -> Option<NodeId> {
        self.mirror.record(slot).map(|record| record.id)
    }

    /// That of the view itself, which is the only one unless something shows another camera.
    pub fn own_picture(&mut self) -> Picture<'_> {
        self.picture(self.staging.shots.len() - 1)
    }
}

impl Staging {
    fn prepare<'a>(&'a mut self, mirror: &'a mut Mirror, shot: usize, time: f64) -> Picture<'a> {
        self.look_through(self.shots[shot].view, mirror);
        self.handed_over = true;
        let shot = &self.shots[shot];
        let widgets = (mirror.scenery().overlays.layout && shot.feed.is_none()).then(|| self.interface.map());
        self.guides.draw(mirror, &self.batches, shot.view.as_ref(), widgets.as_deref().map(|map| (map, shot.extent)));
        self.drifts.clear();
        let is_blurred = effects_of(mirror, shot).is_some_and(|effects| effects.motion_blur.is_some());
        let drift_time = if is_blurred { mirror.drift(&mut self.drifts) } else { 0.0 };
        if self.culled.as_ref() != Some(shot) {
            let _zone = Zone::new("cull");
            (self.culled, self.stale.lights) = (Some(shot.clone()), true);
            if self.flats.is_used() || self.batches.keys().any(|key| key.treatment.coverage == Coverage::Blended) {
                let version = mirror.rank_nodes();
                self.flats.arrange(mirror, version);
            }
            self.lighting.pose(mirror, shot.view.as_ref(), &self.batches);
            self.stale.instances |= self.lists.rebuild(mirror, &self.batches, &self.flats, shot, &self.lighting.tiles);
        }
        let mut environment = mirror.scenery().environment.clone();
        if let Some(color) = shot.feed.as_ref().and_then(|texture| texture.feed()?.background) {
            environment = environment.background(color, color);
        }
        let picture = Picture {
            extent: shot.extent,
            view: shot.view,
            environment,
            effects: effects_of(mirror, shot),
            graph: shot.graph.as_deref(),
            mirror,
            overlays: mirror.scenery().overlays,
            time,
            origin: mirror.world_placement().translation.into(),
            drifts: (&self.drifts, drift_time),
            extras: self.batches.extras.words(),
            lighting: &self.lighting,
            placements: &mirror.placements()[..self.batches.slot_count().max(self.flats.slot_count())],
            appearances: &self.batches.appearances,
            palette: &self.skins.palette,
            morphs: &self.morphs.terms,
            marks: self.flats.marks(),
            words: self.flats.words(),
            instances: &self.lists.instances,
            tiers: &self.lists.tiers,
            shadow_casters: &self.lists.casters,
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
        self.stale.mark_all(&self.batches, &self.flats);
    }

    pub(super) fn view(&self) -> Option<View> {
        self.shots.last()?.view
    }

    pub(super) fn seen(&self, mirror: &Mirror) -> Seen {
        let insets = self.shots.iter().filter(|shot| shot.feed.is_some()).filter_map(|shot| shot.view).collect();
        Seen { view: self.view(), insets, widgets: self.interface.map(), pointer_held: mirror.scenery().pointer_held }
    }

    pub(super) fn take_warnings(&mut self) -> impl Iterator<Item = Warning> {
        self.flats.warnings.drain(..).chain(self.interface.warnings.drain(..)).chain(self.lighting.warnings.drain(..))
    }

    /// Lays out the widgets, and poses the camera of each shot.
    pub(super) fn aim(&mut self, mirror: &mut Mirror, now: Duration, extent: Extent) {
        self.interface.update(mirror, extent);
        self.follow(mirror);
        self.graphs.follow_cameras(mirror.scenery());
        find_feeds(&self.batches, &self.flats, &mut self.feeds);
        let (scenery, count) = (mirror.scenery(), self.feeds.len().min(FEED_LIMIT) + 1);
        self.shots.resize_with(count, || Shot {
            view: None,
            extent,
            chain: None,
            graph: None,
            feed: None,
            withheld: Vec::new(),
        });
        for (index, shot) in self.shots.iter_mut().enumerate() {
            shot.feed = self.feeds[..count - 1].get(index).map(|(texture, _)| texture.clone());
            let mut viewpoint = scenery.viewpoint;
            shot.extent = extent;
            if let Some((feed, size)) = shot.feed.as_ref().and_then(|texture| Some((texture.feed()?, texture.size()))) {
                viewpoint = viewpoint.iter().chain(&scenery.cameras).find(|it| it.node == feed.camera).copied();
                shot.extent = Extent { size, scale_factor: feed.scale_factor };
            }
            shot.view = viewpoint.and_then(|viewpoint| self.cameras.pose(viewpoint, mirror, now, shot.extent));
            shot.graph = shot.view.and_then(|view| self.graphs.get(view.node));
            shot.chain = effects_of(mirror, shot).map(Chain::of);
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
        let stencil = self.batches.keys().any(|key| key.treatment.stencil.is_some() || key.treatment.capped);
        let outlines = self.batches.keys().any(|key| key.highlighted);
        let finish = Finish {
            atlas: self.lighting.atlas_side(),
            blending: mirror.scenery().environment.blending,
            stencil,
            outlines,
        };
        let shapes = self.shots.iter().map(|shot| (shot.extent, shot.layers(false), shot.chain, shot.graph.clone()));
        if (&self.planned.0, self.planned.2) != (&self.feeds, finish)
            || !shapes.clone().eq(self.planned.1.iter().cloned())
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
        let Self { batches, flats, interface, skins, morphs, lighting, stale, .. } = self;
        if std::mem::take(&mut self.handed_over) {
            stale.clear();
        }
        if !mirror.has_changes() {
            return;
        }
        let _zone = Zone::new("interpolate");
        mirror.place();
        batches.place(mirror.placed(), mirror.placements(), stale);
        flats.place(mirror.placed(), stale);
        interface.note_placed(mirror.placed());
        mirror.style(|slot, parent, look, coat| {
            let fittings = coat.as_ref().and_then(|coat| coat.dressing.fittings.as_deref());
            let legacy = batches.extras.inherit(slot, parent, fittings);
            let skinned = batches.style(slot, look.as_ref(), legacy, stale);
            morphs.style(slot, look.as_ref());
            lighting.style(slot, fittings.and_then(|fittings| fittings.light.as_ref()));
            skins.style(slot, look.filter(|_| skinned).map(|look| look.drawable));
            flats.style(slot, parent, coat.map(|coat| (coat, interface.skin(slot))), stale);
            interface.note_shown(slot);
        });
        batches.extras.place_sections(mirror, stale);
        morphs.update(mirror, batches, stale);
        skins.update(mirror, morphs, batches, stale);
        self.culled = None;
    }
}
