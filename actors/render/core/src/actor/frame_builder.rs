//! From the mirror to pictures: poses the cameras and the lights, and culls again if anything has changed.

use std::sync::{Arc, LazyLock};
use std::time::Duration;

use fourfold_core::{Extent, Layers, NodeId, Result, Size, SlotSet, Warning, WarningCode};
use fourfold_profiling::Zone;
use fourfold_protocol::{Overlays, ShownFrame, View};
use fourfold_scene3d::Effects;
use glam::Affine3A;
use smallvec::SmallVec;

use super::cameras::Cameras;
use crate::batches::{Batch, Batches, PieceSource};
use crate::batches_2d::Batches2d;
use crate::camera_views::{CameraView, FEED_LIMIT, SharedGraph, ShownFeed, find_feeds};
use crate::culling::DrawLists;
use crate::features::Features;
use crate::interface::Interface;
use crate::morphs::Morphs;
use crate::plan::Chain;
use crate::renderables::Renderables;
use crate::skins::Skins;
use crate::{Counts, Coverage, DebugLines, Lighting, Mirror, Phase, Picture, Plan, SceneNeeds, Stale};

type Shape = (Extent, Layers, Option<Chain>, Option<SharedGraph>, bool);

/// All that a view derives from its mirror to make pictures.
#[derive(Default)]
pub(super) struct FrameBuilder {
    pub(super) cameras: Cameras,
    pub(super) interface: Interface,
    /// The host's, by camera.
    pub(super) graphs: super::graphs::Graphs,
    pub(super) features: Features,
    batches: Batches,
    batches_2d: Batches2d,
    skins: Skins,
    morphs: Morphs,
    /// The room in which the slots to style are gathered.
    styled: SlotSet,
    lists: DrawLists,
    stale: Stale,
    /// Whether a back end has been given `stale`.
    handed_over: bool,
    /// What the lists were made for, unless the scene has changed since.
    culled: Option<CameraView>,
    lighting: Lighting,
    debug_lines: DebugLines,
    drifts: Vec<Affine3A>,
    feeds: Vec<ShownFeed>,
    /// The view's own is last.
    camera_views: Vec<CameraView>,
    plan: Arc<Plan>,
    /// The feeds, the size, layers and effects of each camera view, and what the scene asked of them, when the plan was made.
    planned: (Vec<ShownFeed>, Vec<Shape>, SceneNeeds),
    pub(super) counts: Counts,
}

/// The pictures of one frame. Each takes the place of the one before in the back end's buffers.
pub struct FrameViews<'a> {
    pub(super) frame_builder: &'a mut FrameBuilder,
    pub(super) mirror: &'a mut Mirror,
    pub(super) time: f64,
}

/// A camera with passes of the host's is drawn as one with effects is.
fn effects_of<'a>(mirror: &'a Mirror, camera_view: &CameraView) -> Option<&'a Effects> {
    static NONE: LazyLock<Effects> = LazyLock::new(Effects::default);
    let own = mirror.column().get(camera_view.view?.node.slot());
    own.or(camera_view.graph.as_ref().map(|_| &*NONE))
}

impl FrameViews<'_> {
    /// What it shows, for the input actor.
    pub fn seen(&self) -> ShownFrame {
        self.frame_builder.seen(self.mirror)
    }

    pub fn plan(&self) -> Arc<Plan> {
        self.frame_builder.plan.clone()
    }

    /// That of the view's own picture.
    pub fn size(&self) -> Size {
        self.frame_builder.camera_views[self.frame_builder.camera_views.len() - 1].extent.size
    }

    /// The back end must take in all that it says is stale.
    pub fn picture(&mut self, camera_view: usize) -> Picture<'_> {
        self.frame_builder.prepare(self.mirror, camera_view, self.time)
    }

    /// Tells the host of something that the back end cannot draw.
    pub fn warn(&mut self, warning: Warning) {
        self.frame_builder.batches_2d.warnings.push(warning);
    }

    /// The node that has a slot.
    pub fn node(&self, slot: u32) -> Option<NodeId> {
        self.mirror.record(slot).map(|record| record.id)
    }

    /// That of the view itself, which is the only one unless something shows another camera.
    pub fn own_picture(&mut self) -> Picture<'_> {
        self.picture(self.frame_builder.camera_views.len() - 1)
    }
}

impl FrameBuilder {
    fn prepare<'a>(&'a mut self, mirror: &'a mut Mirror, camera_view: usize, time: f64) -> Picture<'a> {
        self.look_through(self.camera_views[camera_view].view, mirror);
        self.handed_over = true;
        let camera_view = &self.camera_views[camera_view];
        let widgets =
            (mirror.scene_settings().overlays.layout && camera_view.feed.is_none()).then(|| self.interface.map());
        self.debug_lines.draw(
            mirror,
            &self.batches,
            camera_view.view.as_ref(),
            widgets.as_deref().map(|map| (map, camera_view.extent)),
        );
        self.drifts.clear();
        let is_blurred = effects_of(mirror, camera_view).is_some_and(|effects| effects.motion_blur.is_some());
        let drift_time = if is_blurred { mirror.drift(&mut self.drifts) } else { 0.0 };
        if self.culled.as_ref() != Some(camera_view) {
            let _zone = Zone::new("cull");
            (self.culled, self.stale.lights) = (Some(camera_view.clone()), true);
            if self.batches_2d.is_used()
                || self.batches.keys().any(|key| key.pipeline_state.coverage == Coverage::Blended)
            {
                let version = mirror.rank_nodes();
                self.batches_2d.arrange(mirror, version);
            }
            self.lighting.has_feature_casters = self.features.drawing_in(Phase::Shadow) != 0;
            self.lighting.pose(mirror, camera_view.view.as_ref(), &self.batches);
            self.stale.instances |=
                self.lists.rebuild(mirror, &self.batches, &self.batches_2d, camera_view, &self.lighting.tiles);
        }
        let mut environment = mirror.scene_settings().environment.clone();
        if let Some(color) = camera_view.feed.as_ref().and_then(|texture| texture.feed()?.background) {
            environment = environment.background(color, color);
        }
        let picture = Picture {
            extent: camera_view.extent,
            view: camera_view.view,
            environment,
            effects: effects_of(mirror, camera_view),
            graph: camera_view.graph.as_deref(),
            mirror,
            overlays: mirror.scene_settings().overlays,
            time,
            origin: mirror.world_placement().translation.into(),
            drifts: (&self.drifts, drift_time),
            extras: self.batches.extras.words(),
            lighting: &self.lighting,
            placements: &mirror.placements()[..self.slot_count()],
            appearances: &self.batches.appearances,
            palette: &self.skins.palette,
            morphs: &self.morphs.terms,
            primitives: self.batches_2d.primitives(),
            words: self.batches_2d.words(),
            instances: &self.lists.instances,
            tiers: &self.lists.tiers,
            shadow_casters: &self.lists.casters,
            debug_lines: &self.debug_lines,
            stale: &self.stale,
            features: &self.features.list,

            batches: &self.batches,
            batches_2d: &self.batches_2d,
        };
        picture.count(&mut self.counts);
        picture
    }

    /// One more than the highest slot whose matrix a shader may read.
    fn slot_count(&self) -> usize {
        self.batches.slot_count().max(self.batches_2d.slot_count()).max(self.features.slot_count)
    }

    pub(super) fn resend_all(&mut self) {
        self.handed_over = false;
        let slot_count = self.slot_count();
        self.stale.mark_all(&self.batches, &self.batches_2d, slot_count);
    }

    pub(super) fn view(&self) -> Option<View> {
        self.camera_views.last()?.view
    }

    pub(super) fn seen(&self, mirror: &Mirror) -> ShownFrame {
        let insets = self
            .camera_views
            .iter()
            .filter(|camera_view| camera_view.feed.is_some())
            .filter_map(|camera_view| camera_view.view)
            .collect();
        ShownFrame {
            view: self.view(),
            insets,
            widgets: self.interface.map(),
            pointer_held: mirror.scene_settings().pointer_held,
        }
    }

    pub(super) fn take_warnings(&mut self) -> impl Iterator<Item = Warning> {
        self.batches_2d
            .warnings
            .drain(..)
            .chain(self.interface.warnings.drain(..))
            .chain(self.lighting.warnings.drain(..))
            .chain(self.features.warnings.drain(..))
    }

    /// Lays out the widgets, and poses each camera that is drawn.
    pub(super) fn aim(&mut self, mirror: &mut Mirror, now: Duration, extent: Extent) {
        self.interface.update(mirror, extent);
        self.follow(mirror);
        self.graphs.follow_cameras(mirror.scene_settings());
        find_feeds(&self.batches, &self.batches_2d, &mut self.feeds);
        let (scene_settings, count) = (mirror.scene_settings(), self.feeds.len().min(FEED_LIMIT) + 1);
        self.camera_views.resize_with(count, || CameraView {
            view: None,
            extent,
            chain: None,
            skips_msaa: true,
            graph: None,
            feed: None,
            withheld: Vec::new(),
        });
        for (index, camera_view) in self.camera_views.iter_mut().enumerate() {
            camera_view.feed = self.feeds[..count - 1].get(index).map(|(texture, _)| texture.clone());
            let mut viewpoint = scene_settings.viewpoint;
            camera_view.extent = extent;
            if let Some((feed, size)) =
                camera_view.feed.as_ref().and_then(|texture| Some((texture.feed()?, texture.size())))
            {
                viewpoint = viewpoint.iter().chain(&scene_settings.cameras).find(|it| it.node == feed.camera).copied();
                camera_view.extent = Extent { size, scale_factor: feed.scale_factor };
            }
            camera_view.view =
                viewpoint.and_then(|viewpoint| self.cameras.pose(viewpoint, mirror, now, camera_view.extent));
            camera_view.graph = camera_view.view.and_then(|view| self.graphs.get(view.node));
            camera_view.chain = effects_of(mirror, camera_view).map(Chain::of);
        }
        self.cameras.sweep();
        let view = self.view();
        self.look_through(view, mirror);
        if let Some(floating) = self.interface.map_widgets(mirror, view.as_ref(), now) {
            self.batches_2d.set_floating(&floating, mirror, &mut self.stale);
            self.culled = None;
        }
    }

    /// A view that has needed multisampling keeps it, since a change builds every pipeline again. For the same reason a camera with
    /// perspective has it from the start: meshes are likely to come.
    fn skips_msaa(&self, camera_view: &CameraView, mirror: &Mirror) -> bool {
        let scene_settings = mirror.scene_settings();
        let shows = |batch: &Batch| {
            batch.members.groups().any(|group| group.layers.intersects(camera_view.layers(batch.key.on_screen)))
        };
        camera_view.skips_msaa
            && camera_view.view.is_none_or(|view| view.eye().pixel[1] == 0.0)
            && camera_view.chain.is_none()
            && !self.batches_2d.needs_msaa()
            && scene_settings.debug_lines.is_empty()
            && scene_settings.overlays == Overlays::default()
            && [Phase::Opaque, Phase::Transparent, Phase::Overlay]
                .into_iter()
                .all(|it| self.features.drawing_in(it) == 0)
            && !self.batches.list.iter().flatten().any(shows)
    }

    /// Orders the passes again, if what they depend on has changed.
    pub(super) fn plan(&mut self, mirror: &Mirror) -> Result<()> {
        for index in 0..self.camera_views.len() {
            self.camera_views[index].skips_msaa = self.skips_msaa(&self.camera_views[index], mirror);
        }
        let finish = SceneNeeds {
            atlas: self.lighting.atlas_side(),
            blending: mirror.scene_settings().environment.blending,
            stencil: self.batches.keys().any(|key| key.uses_stencil),
            offscreen: self.features.drawing_in(Phase::Offscreen),
        };
        let shapes = self.camera_views.iter().map(|camera_view| {
            (
                camera_view.extent,
                camera_view.layers(false),
                camera_view.chain,
                camera_view.graph.clone(),
                camera_view.skips_msaa,
            )
        });
        if (&self.planned.0, self.planned.2) != (&self.feeds, finish)
            || !shapes.clone().eq(self.planned.1.iter().cloned())
        {
            if self.feeds.len() > FEED_LIMIT && self.planned.0.len() <= FEED_LIMIT {
                let message =
                    format!("over {FEED_LIMIT} cameras' pictures are shown, and what shows the rest is not drawn");
                self.batches_2d.warnings.push(Warning::new(WarningCode::Ignored, None, message));
            }
            self.planned = (self.feeds.clone(), shapes.collect(), finish);
            self.plan = Arc::new(Plan::new(&mut self.camera_views, &self.feeds, finish)?);
        }
        self.counts = Counts::default();
        Ok(())
    }

    fn look_through(&mut self, view: Option<View>, mirror: &mut Mirror) {
        mirror.set_eye(view.map(|view| view.eye()).unwrap_or_default());
        self.follow(mirror);
    }

    /// Carries the mirror's changes into the batches of meshes and of 2D content.
    pub(super) fn follow(&mut self, mirror: &mut Mirror) {
        let Self { batches, batches_2d, interface, features, skins, morphs, lighting, stale, styled, .. } = self;
        if std::mem::take(&mut self.handed_over) {
            stale.clear();
        }
        if !mirror.has_changes() {
            return;
        }
        let _zone = Zone::new("interpolate");
        mirror.place();
        batches.place(mirror.placed(), stale);
        batches_2d.place(mirror.placed(), stale);
        interface.note_placed(mirror.placed());
        mirror.style(styled);
        let (renderables, lights, in_use) = (Renderables::of(mirror), mirror.column(), features.in_use(mirror));
        let mut applied = SmallVec::<[_; 8]>::new();
        mirror.hierarchy().drain(styled, |slot, parent| {
            let node = mirror.shown(slot);
            applied.clear();
            features.style((slot, parent), node.is_some(), &in_use, &mut batches.extras, &mut applied);
            let (renderable, material) = (node.and_then(|_| renderables.mesh(slot)), renderables.material(slot));
            let source =
                node.map(|node| PieceSource { node, renderable: renderable.as_ref(), material, features: &applied });
            let is_skinned = batches.style(slot, source.as_ref(), stale);
            morphs.style(slot, source.filter(|source| !source.is_instanced()).and_then(|source| source.renderable));
            skins.style(slot, renderable.as_ref().filter(|_| is_skinned));
            lighting.style(slot, node.and(lights.get(slot)));
            batches_2d.style(
                slot,
                parent,
                node.and_then(|node| renderables.content_2d(node, interface.skin(slot))),
                stale,
            );
            interface.note_shown(slot);
        });
        features.update(mirror, &in_use, &mut batches.extras, stale);
        morphs.update(mirror, batches, stale);
        skins.update(mirror, morphs, batches, stale);
        self.culled = None;
    }
}
