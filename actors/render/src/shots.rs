//! The pictures of a frame, one for each camera that something shows and last the view's own, and their passes.

use fourfold_messages::{Blending, Extent, Layers, Result, Size, Texture, View};

use crate::batches::Batches;
use crate::flats::Flats;
use crate::graph::{Graph, Target};
use crate::{SHADOW_MAP_SIZE, Transient, Use};

/// The most cameras' pictures that a frame has besides its own.
pub(crate) const FEED_LIMIT: usize = 64;

#[derive(Clone, PartialEq)]
pub(crate) struct Shot {
    pub(crate) view: Option<View>,
    pub(crate) extent: Extent,
    /// What it is drawn into, or `None` for the view's target.
    pub(crate) feed: Option<Texture>,
    /// The feeds that are not drawn before it. What shows one of them is left out.
    pub(crate) withheld: Vec<u64>,
}

impl Shot {
    /// The layers that it shows of what is on the screen, or of the rest.
    #[inline]
    pub(crate) fn layers(&self, on_screen: bool) -> Layers {
        match (on_screen, &self.feed) {
            (true, None) => Layers::ALL,
            (true, Some(_)) => Layers::NONE,
            (false, _) => self.view.as_ref().map_or(Layers::ALL, |view| view.camera.layers),
        }
    }
}

/// A feed, with the layers of what shows it, not counting the screen.
pub(crate) type Showing = (Texture, Layers);

/// Fills `found` with the feeds that the scene shows, in an order that does not depend on its history.
pub(crate) fn find_feeds(batches: &Batches, flats: &Flats, found: &mut Vec<Showing>) {
    found.clear();
    let mut add = |texture: &Texture, layers: Layers, on_screen: bool| {
        let layers = if on_screen { Layers::NONE } else { layers };
        match found.iter_mut().find(|(known, _)| known.id() == texture.id()) {
            Some((_, all)) => *all = *all | layers,
            None => found.push((texture.clone(), layers)),
        }
    };
    let is_feed = |texture: &&Texture| texture.feed().is_some();
    flats.each_feeding(|flat| {
        flats.images_of(flat).filter(is_feed).for_each(|feed| add(feed, flat.layers, flat.on_screen))
    });
    for batch in batches.list.iter().flatten() {
        for feed in batch.key.maps.iter().flat_map(|maps| maps.textures()).filter(is_feed) {
            batch.items.iter().for_each(|item| add(feed, item.layers, batch.key.on_screen));
        }
    }
    found.sort_unstable_by_key(|(feed, _)| feed.id());
}

/// What the scene asks of every shot.
#[derive(Clone, Copy, Default, PartialEq)]
pub(crate) struct Finish {
    pub(crate) shadows: bool,
    pub(crate) blending: Blending,
}

/// What a back end does in one render pass. The numbers are of the plan's textures.
#[derive(Clone, Debug, PartialEq)]
pub enum Pass<T = usize> {
    Shadow {
        map: T,
    },
    Forward {
        /// What it is drawn into, or `None` for the view's target.
        feed: Option<Texture>,
        depth: T,
        samples: T,
        shadow_map: Option<T>,
        /// What it is drawn into first, if it is blended as sRGB numbers.
        encoded: Option<T>,
    },
    /// Makes light of such numbers.
    Decode {
        feed: Option<Texture>,
        encoded: T,
    },
}

/// A frame's passes in order, each with its shot, and the transient textures that they need.
#[derive(Debug, Default)]
pub struct Plan {
    pub passes: Vec<(usize, Pass)>,
    pub textures: Vec<Transient>,
}

impl Plan {
    pub fn shot_count(&self) -> usize {
        self.passes.iter().map(|(shot, _)| shot + 1).max().unwrap_or(0)
    }

    /// There is a shot for each feed, and then the view's own. Where cameras see each other's pictures, the one that is
    /// drawn first goes without.
    pub(crate) fn new(shots: &mut [Shot], feeds: &[Showing], Finish { shadows, blending }: Finish) -> Result<Self> {
        let (mut graph, own) = (Graph::new(), shots.len() - 1);
        let outputs: Vec<Target> = shots.iter().map(|_| graph.target("picture", None)).collect();
        let mut reads = vec![None; shots.len()];
        trace(own, shots, feeds, &mut reads, &mut vec![false; shots.len()]);
        for (index, (shot, reads)) in shots.iter_mut().zip(reads).enumerate() {
            let reads: Vec<usize> = reads.unwrap_or_default();
            let unread = feeds.iter().enumerate().filter(|(feed, _)| !reads.contains(feed));
            shot.withheld = unread.map(|(_, (feed, _))| feed.id()).collect();

            let mut transient = |name, purpose, size| graph.target(name, Some(Transient { purpose, size }));
            let [depth, samples] =
                [Use::Depth, Use::Samples(blending)].map(|purpose| transient("buffer", purpose, shot.extent.size));
            let encoded =
                (blending == Blending::Srgb).then(|| transient("encoded picture", Use::Encoded, shot.extent.size));
            let side = Size::new(SHADOW_MAP_SIZE, SHADOW_MAP_SIZE);
            let shadow_map = shadows.then(|| transient("shadow map", Use::ShadowMap, side));
            shadow_map
                .into_iter()
                .for_each(|map| graph.pass("shadow", (index, Pass::Shadow { map }), vec![], vec![map]));
            // The shadow map comes last, so that a shot's passes are together.
            let reads = reads.into_iter().map(|feed| outputs[feed]).chain(shadow_map).collect();
            let pass = Pass::Forward { feed: shot.feed.clone(), depth, samples, shadow_map, encoded };
            graph.pass("forward", (index, pass), reads, vec![depth, samples, encoded.unwrap_or(outputs[index])]);
            if let Some(encoded) = encoded {
                let pass = Pass::Decode { feed: shot.feed.clone(), encoded };
                graph.pass("decode", (index, pass), vec![encoded], vec![outputs[index]]);
            }
        }
        let schedule = graph.compile(outputs[own])?;
        let texture = |target| schedule.texture_of(target);
        let passes = schedule.passes.iter().map(|(shot, pass)| match *pass {
            Pass::Shadow { map } => (*shot, Pass::Shadow { map: texture(map) }),
            Pass::Decode { ref feed, encoded } => {
                (*shot, Pass::Decode { feed: feed.clone(), encoded: texture(encoded) })
            }
            Pass::Forward { ref feed, depth, samples, shadow_map, encoded } => {
                let (depth, samples, shadow_map) = (texture(depth), texture(samples), shadow_map.map(texture));
                (*shot, Pass::Forward { feed: feed.clone(), depth, samples, shadow_map, encoded: encoded.map(texture) })
            }
        });
        Ok(Self { passes: passes.collect(), textures: schedule.textures.clone() })
    }
}

/// Finds the feeds that a shot reads, and those that they read, but for any that are waiting for it.
fn trace(shot: usize, shots: &[Shot], feeds: &[Showing], reads: &mut [Option<Vec<usize>>], waiting: &mut [bool]) {
    waiting[shot] = true;
    let sees = |feed: usize| shots[shot].feed.is_none() || feeds[feed].1.intersects(shots[shot].layers(false));
    let wanted: Vec<usize> = (0..shots.len() - 1).filter(|&feed| !waiting[feed] && sees(feed)).collect();
    for &feed in &wanted {
        if reads[feed].is_none() {
            trace(feed, shots, feeds, reads, waiting);
        }
    }
    (reads[shot], waiting[shot]) = (Some(wanted), false);
}
