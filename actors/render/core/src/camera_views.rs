//! The pictures of a frame: one for each camera that something shows, then the reflections, and last the view's own.

use std::sync::Arc;

use fourfold_core::{Extent, Layers};
use fourfold_protocol::View;
use fourfold_texture::Texture;

use crate::RenderGraph;
use crate::batches::Batches;
use crate::batches_2d::Batches2d;
use crate::plan::Chain;

/// The most cameras' pictures that a frame has besides its own.
pub(crate) const FEED_LIMIT: usize = 64;

/// A graph that equals only its own clones.
#[derive(Clone)]
pub(crate) struct SharedGraph(pub(crate) Arc<RenderGraph>);

impl PartialEq for SharedGraph {
    fn eq(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.0, &other.0)
    }
}

impl std::ops::Deref for SharedGraph {
    type Target = RenderGraph;

    fn deref(&self) -> &RenderGraph {
        &self.0
    }
}

#[derive(Clone, PartialEq)]
pub(crate) struct CameraView {
    pub(crate) view: Option<View>,
    pub(crate) extent: Extent,
    pub(crate) chain: Option<Chain>,
    /// Whether it has no multisampling and no depth buffer, as all that it has shown smooths its own edges and writes no depth.
    pub(crate) skips_msaa: bool,
    pub(crate) graph: Option<SharedGraph>,
    /// What it is drawn into, or `None` for the view's target.
    pub(crate) feed: Option<Texture>,
    /// The feeds that are not drawn before it. What shows one of them is left out.
    pub(crate) withheld: Vec<u64>,
    pub(crate) reflection: Option<Reflection>,
}

/// What a reflection is drawn for.
#[derive(Clone, Copy, PartialEq)]
pub(crate) struct Reflection {
    /// The number of the camera view that shows it, or `None` for the view's own.
    pub(crate) viewer: Option<usize>,
    pub(crate) feature: usize,
}

impl CameraView {
    pub(crate) fn is_own(&self) -> bool {
        self.feed.is_none() && self.reflection.is_none()
    }

    /// The layers that it shows of what is on the screen, or of the rest.
    #[inline]
    pub(crate) fn layers(&self, on_screen: bool) -> Layers {
        match (on_screen, self.is_own()) {
            (true, true) => Layers::ALL,
            (true, false) => Layers::NONE,
            (false, _) => self.view.as_ref().map_or(Layers::ALL, |view| view.camera.layers),
        }
    }
}

/// A feed, with the layers of what shows it, not counting the screen.
pub(crate) type ShownFeed = (Texture, Layers);

/// Fills `found` with the feeds that the scene shows, in an order that does not depend on its history.
pub(crate) fn find_feeds(batches: &Batches, batches_2d: &Batches2d, found: &mut Vec<ShownFeed>) {
    found.clear();
    let mut add = |texture: &Texture, layers: Layers, on_screen: bool| {
        let layers = if on_screen { Layers::NONE } else { layers };
        match found.iter_mut().find(|(known, _)| known.id() == texture.id()) {
            Some((_, all)) => *all = *all | layers,
            None => found.push((texture.clone(), layers)),
        }
    };
    let is_feed = |texture: &&Texture| texture.feed().is_some();
    batches_2d.each_feeding(|batch_key| {
        batches_2d
            .images_of(batch_key)
            .filter(is_feed)
            .for_each(|feed| add(feed, batch_key.layers, batch_key.setting.is_on_screen()))
    });
    for batch in batches.list.iter().flatten() {
        for feed in batch.key.maps.iter().flat_map(|maps| maps.textures()).filter(is_feed) {
            batch.members.groups().for_each(|group| add(feed, group.layers, batch.key.on_screen));
        }
    }
    found.sort_unstable_by_key(|(feed, _)| feed.id());
}

/// Finds the feeds that a camera view reads, and those that they read, but for any that are waiting for it.
pub(crate) fn trace(
    camera_view: usize,
    camera_views: &[CameraView],
    feeds: &[ShownFeed],
    reads: &mut [Option<Vec<usize>>],
    waiting: &mut [bool],
) {
    waiting[camera_view] = true;
    let sees = |feed: usize| {
        camera_views[camera_view].feed.is_none() || feeds[feed].1.intersects(camera_views[camera_view].layers(false))
    };
    let is_wanted = |&feed: &usize| camera_views[feed].feed.is_some() && !waiting[feed] && sees(feed);
    let wanted: Vec<usize> = (0..camera_views.len()).filter(is_wanted).collect();
    for &feed in &wanted {
        if reads[feed].is_none() {
            trace(feed, camera_views, feeds, reads, waiting);
        }
    }
    (reads[camera_view], waiting[camera_view]) = (Some(wanted), false);
}
