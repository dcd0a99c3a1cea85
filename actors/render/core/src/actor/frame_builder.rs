//! From the scene to one view's pictures: poses the cameras and the lights, and culls again if anything has changed.

mod turn;

use std::sync::{Arc, LazyLock};
use std::time::Duration;

use fourfold_core::{Extent, Layers, Result, Warning, WarningCode};
use fourfold_profiling::Zone;
use fourfold_protocol::{Overlays, ShownFrame, View};
use fourfold_scene3d::{Effects, Occluder};
use glam::Affine3A;

use super::cameras::Cameras;
use crate::batches::Batch;
use crate::batches_2d::Batches2d;
use crate::camera_views::{CameraView, FEED_LIMIT, Reflection, SharedGraph, ShownFeed, find_feeds};
use crate::culling::DrawLists;

use crate::groups::Groups;
use crate::interface::Interface;

use crate::plan::Chain;
use crate::renderables::Renderables;
use crate::scene::Scene;
use crate::{Counts, Coverage, DebugLines, Lighting, Mirror, Phase, Picture, PlacingJob, Plan, SceneNeeds, Stale};

pub use turn::FrameViews;
pub(super) use turn::Turn;

type Shape = (Extent, Layers, Option<Chain>, Option<SharedGraph>, bool, Option<Reflection>);

/// All that a view derives from the scene to make pictures.
#[derive(Default)]
pub(super) struct FrameBuilder {
    pub(super) cameras: Cameras,
    pub(super) interface: Interface,
    /// The host's, by camera.
    pub(super) graphs: super::graphs::Graphs,
    batches_2d: Batches2d,
    groups: Groups,
    lists: DrawLists,
    placing_jobs: Vec<PlacingJob>,
    stale: Stale,
    /// Whether a back end has been given `stale`.
    handed_over: bool,
    /// What tells the buffers of its back end from those of another device, if other views may share them.
    pub(super) gpu_scene: Option<usize>,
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

/// A camera with passes of the host's is drawn as one with effects is.
fn effects_of<'a>(mirror: &'a Mirror, camera_view: &CameraView) -> Option<&'a Effects> {
    static NONE: LazyLock<Effects> = LazyLock::new(Effects::default);
    let own = mirror.column().get(camera_view.view.filter(|view| view.mirror.is_none())?.node.slot());
    own.or(camera_view.graph.as_ref().map(|_| &*NONE))
}

impl FrameBuilder {
    fn forget_handed_over(&mut self) {
        if std::mem::take(&mut self.handed_over) {
            self.stale.clear();
        }
    }

    /// Takes in what has been styled and placed since it last did, for its lights, its 2D content and its widgets.
    fn follow(&mut self, Scene { mirror, group_painter, .. }: &mut Scene) {
        let Self { batches_2d, groups, interface, lighting, lists, stale, .. } = self;
        interface.note_placed(&mirror.view.placed);
        mirror.view.placed.clear();
        if mirror.view.styled.is_empty() {
            return;
        }
        let mut styled = std::mem::take(&mut mirror.view.styled);
        let (renderables, lights, occluders) = (Renderables::of(mirror), mirror.column(), mirror.column::<Occluder>());
        let is_elsewhere = mirror.other_views_test();
        mirror.hierarchy().propagate(&mut styled, |slot, parent| {
            let content = (renderables.is_2d(slot) && !is_elsewhere(slot))
                .then(|| renderables.content_2d(mirror.shown(slot)?, interface.skin(slot)));
            let is_group = content.is_some() && group_painter.is_some() && renderables.groups_2d.get(slot).is_some();
            batches_2d.style(slot, parent, groups.style((slot, parent), content.flatten(), is_group), stale);
            lighting.style(slot, lights.get(slot).filter(|_| mirror.shown(slot).is_some()));
            lists.occluders.set(slot, occluders.get(slot).is_some());
            interface.note_shown(slot);
        });
        (mirror.view.styled, self.culled) = (styled, None);
    }

    /// Has each group show the picture that a camera view needs.
    fn paint_groups(&mut self, Scene { mirror, group_painter, .. }: &mut Scene, number: usize, time: f64) {
        let Self { batches_2d, groups, interface, stale, culled, camera_views, .. } = self;
        let is_stale = groups.is_used() && (groups.is_live || culled.as_ref() != Some(&camera_views[number]));
        if let Some(painter) = group_painter.as_deref_mut().filter(|_| is_stale) {
            groups.paint((mirror, interface), (number, &camera_views[number]), (painter, time), |content| {
                let slot = content.node.id.slot();
                batches_2d.style(slot, mirror.hierarchy().parent(slot), Some(content), stale);
                *culled = None;
            });
        }
    }

    fn cull(&mut self, Scene { mirror, batches, features, .. }: &mut Scene, camera_view: usize) {
        let camera_view = &self.camera_views[camera_view];
        if self.culled.as_ref() == Some(camera_view) {
            return;
        }
        let _zone = Zone::new("cull");
        (self.culled, self.stale.lights) = (Some(camera_view.clone()), true);
        if self.batches_2d.is_used() || batches.keys().any(|key| key.pipeline_state.coverage == Coverage::Blended) {
            let version = mirror.rank_nodes();
            self.batches_2d.arrange(mirror, version);
        }
        if std::mem::take(&mut self.batches_2d.is_renumbered) {
            self.lists.instances.forget_runs();
        }
        self.lighting.has_feature_casters = features.drawing_in(Phase::Shadow) != 0;
        self.lighting.pose(mirror, camera_view.view.as_ref(), batches);
        let changed = self.lists.rebuild(mirror, batches, &self.batches_2d, camera_view, &self.lighting.tiles);
        changed.into_iter().for_each(|run| self.stale.mark_instances(run));
    }

    fn picture<'a>(&'a mut self, scene: &'a mut Scene, camera_view: usize, time: f64) -> Picture<'a> {
        let (Scene { mirror, batches, features, skins, morphs, slot_count, .. }, camera_view) =
            (scene, &self.camera_views[camera_view]);
        let widgets = (mirror.scene_settings().overlays.layout && camera_view.is_own()).then(|| self.interface.map());
        self.debug_lines.draw(
            mirror,
            batches,
            camera_view.view.as_ref(),
            widgets.as_deref().map(|map| (map, camera_view.extent)),
        );
        if mirror.scene_settings().overlays.render_graph && camera_view.is_own() {
            self.debug_lines.draw_plan(&self.plan, camera_view.extent);
        }
        self.drifts.clear();
        let is_blurred = effects_of(mirror, camera_view).is_some_and(|effects| effects.motion_blur.is_some());
        let drift_time = if is_blurred { mirror.drift(&mut self.drifts) } else { 0.0 };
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
            extras: batches.extras.words(),
            lighting: &self.lighting,
            placements: &mirror.placements()[..*slot_count],
            placing_jobs: &self.placing_jobs,
            poses: mirror.pose_columns(),
            appearances: &batches.appearances.list,
            palette: &skins.palette,
            morphs: &morphs.terms,
            primitives: self.batches_2d.primitives(),
            words: self.batches_2d.words(),
            instances: self.lists.instances.as_slice(),
            culling_jobs: &self.lists.culling_jobs,
            tiers: &self.lists.tiers,
            shadow_casters: &self.lists.casters,
            debug_lines: &self.debug_lines,
            stale: &self.stale,
            features: &features.list,
            batches,
            batches_2d: &self.batches_2d,
        };
        picture.count(&mut self.counts);
        self.counts.instances -= self.lists.extra_parts;
        picture
    }

    pub(super) fn resend_all(&mut self, scene: &Scene) {
        self.handed_over = false;
        self.stale.mark_all(scene, &self.batches_2d);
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
        let camera = self.view().map(|view| view.node).filter(|&node| mirror.contains(node));
        ShownFrame {
            id: mirror.view_id(),
            world_origin: mirror.world_placement().translation.into(),
            camera_parent: camera.map(|node| mirror.parent_placement(node)).unwrap_or_default(),
            up: mirror.scene_settings().environment.up,
            zoom: mirror.scene_settings().zoom,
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
            .chain(self.groups.warnings.drain(..))
            .chain(self.interface.warnings.drain(..))
            .chain(self.lighting.warnings.drain(..))
    }

    fn pose_cameras(&mut self, scene @ Scene { mirror, batches, .. }: &Scene, now: Duration, extent: Extent) {
        self.graphs.follow_cameras(mirror.scene_settings());
        find_feeds(batches, &self.batches_2d, &mut self.feeds);
        let (scene_settings, count) = (mirror.scene_settings(), self.feeds.len().min(FEED_LIMIT) + 1);
        self.camera_views.retain(|camera_view| camera_view.reflection.is_none());
        self.camera_views.resize_with(count, || CameraView {
            view: None,
            extent,
            chain: None,
            skips_msaa: true,
            graph: None,
            feed: None,
            withheld: Vec::new(),
            reflection: None,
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
        self.add_reflections(scene);
    }

    /// Puts the reflections that each camera view shows before the view's own. They show no feeds.
    fn add_reflections(&mut self, Scene { mirror, features, .. }: &Scene) {
        let feed_count = self.camera_views.len() - 1;
        for viewer in (0..feed_count).map(Some).chain([None]) {
            let Some(view) = self.camera_views[viewer.unwrap_or(self.camera_views.len() - 1)].view else { continue };
            for (feature, planes) in features.list.iter().enumerate() {
                let Some(view) = planes.reflection_plane(mirror, &view).map(|plane| view.reflected(plane)) else {
                    continue;
                };
                let reflection = CameraView {
                    view: Some(view),
                    extent: view.extent,
                    chain: None,
                    skips_msaa: false,
                    graph: None,
                    feed: None,
                    withheld: self.feeds.iter().map(|(feed, _)| feed.id()).collect(),
                    reflection: Some(Reflection { viewer, feature }),
                };
                self.camera_views.insert(self.camera_views.len() - 1, reflection);
            }
        }
    }

    /// A view that has needed multisampling keeps it, since a change builds every pipeline again. For the same reason a camera with
    /// perspective that sees any layer has it from the start: meshes are likely to come.
    fn skips_msaa(&self, camera_view: &CameraView, Scene { mirror, batches, features, .. }: &Scene) -> bool {
        let scene_settings = mirror.scene_settings();
        let shows = |batch: &Batch| {
            batch.members.groups().any(|group| group.layers.intersects(camera_view.layers(batch.key.on_screen)))
        };
        camera_view.skips_msaa
            && camera_view.view.is_none_or(|view| view.eye().pixel[1] == 0.0 || view.camera.layers == Layers::NONE)
            && camera_view.chain.is_none()
            && !self.batches_2d.needs_msaa()
            && !self.groups.is_used()
            && scene_settings.debug_lines.is_empty()
            && scene_settings.overlays == Overlays::default()
            && [Phase::Opaque, Phase::Transparent, Phase::Overlay].into_iter().all(|it| features.drawing_in(it) == 0)
            && !batches.list.iter().flatten().any(shows)
    }

    /// Orders the passes again, if what they depend on has changed.
    pub(super) fn plan(&mut self, scene: &Scene) -> Result<()> {
        for index in 0..self.camera_views.len() {
            self.camera_views[index].skips_msaa = self.skips_msaa(&self.camera_views[index], scene);
        }
        let finish = SceneNeeds {
            atlas: self.lighting.atlas_side(),
            blending: scene.mirror.scene_settings().environment.blending,
            stencil: scene.batches.keys().any(|key| key.uses_stencil),
            transmission: scene.batches.keys().any(|key| key.pipeline_state.lobes.transmits()),
            offscreen: scene.features.drawing_in(Phase::Offscreen),
        };
        let shapes = self.camera_views.iter().map(|camera_view| {
            (
                camera_view.extent,
                camera_view.layers(false),
                camera_view.chain,
                camera_view.graph.clone(),
                camera_view.skips_msaa,
                camera_view.reflection,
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
            let features: Vec<_> = scene.features.list.iter().map(|feature| feature.info.name).collect();
            self.plan = Arc::new(Plan::new(&mut self.camera_views, &self.feeds, &features, finish)?);
        }
        self.counts = Counts::default();
        Ok(())
    }
}
