//! The development checks: leaks, waste, stale references and singular transforms.

use fourfold_core::NodeId;
use fourfold_graphics::Sprite;
use fourfold_scene3d::{Camera, Material, Skin};
use fourfold_solver::Joint;
use fourfold_texture::Texture;
use fourfold_ui::Viewport;
use rustc_hash::FxHashMap;

use super::Finding;
use crate::world::World;

/// A count that has risen in so many checks in a row is taken for a leak.
const RISES: u32 = 30;
/// A node whose textures were others in so many checks in a row is taken to get new ones all the time.
const CHANGES: u32 = 5;
/// Smaller textures are not worth a warning.
const LEAST_BYTES: usize = 1 << 16;

/// A number, and in how many checks in a row it has risen or changed.
type Streak = (u64, u32);

#[derive(Default)]
pub(super) struct Trends {
    nodes: Streak,
    listeners: Streak,
    /// Of the digest of each node's textures.
    textures: FxHashMap<NodeId, Streak>,
}

impl World {
    /// Each texture of a material or a sprite, with its node.
    fn shown_textures(&self) -> impl Iterator<Item = (NodeId, &Texture)> {
        let maps = self.graph.stores.each::<Material>().filter_map(|(node, it)| Some((node, it.maps()?)));
        let sprites = self.graph.stores.each::<Sprite>().map(|(node, it)| (node, it.atlas.texture()));
        maps.flat_map(|(node, maps)| maps.textures().map(move |texture| (node, texture))).chain(sprites)
    }

    fn check_references(&self, add: &mut impl FnMut(Option<NodeId>, &'static str)) {
        let (graph, stores) = (&self.graph, &self.graph.stores);
        for (node, joint) in stores.each::<Joint>() {
            if joint.base.into_iter().chain([joint.body]).any(|end| !graph.contains(end)) {
                add(Some(node), "its Joint does nothing, since one of its bodies has been despawned");
            }
        }
        for (node, _) in stores.each::<Skin>().filter(|(_, it)| it.joints().iter().any(|&joint| !graph.contains(joint)))
        {
            add(Some(node), "a joint of its Skin has been despawned");
        }
        let fed = self.shown_textures().filter_map(|(node, texture)| Some((node, texture.feed()?.camera)));
        for (node, camera) in fed.chain(stores.each::<Viewport>().map(|(node, it)| (node, it.camera))) {
            if !graph.has::<Camera>(camera) {
                add(Some(node), "it shows the picture of a camera that is gone");
            }
        }
    }

    fn check_textures(&self, trends: &mut Trends, add: &mut impl FnMut(Option<NodeId>, &'static str)) {
        let (mut addresses, mut digests) = (FxHashMap::default(), FxHashMap::<NodeId, u64>::default());
        for (node, texture) in self.shown_textures().filter(|(_, it)| it.byte_count() >= LEAST_BYTES) {
            *digests.entry(node).or_default() ^= texture.id();
            if *addresses.entry(texture.id()).or_insert(texture.address()) != texture.address() {
                add(Some(node), "its texture was loaded twice, and takes the memory twice. Clone one, or use a Loader");
            }
        }
        let before = std::mem::take(&mut trends.textures);
        for node in self.graph.nodes().filter(|node| digests.contains_key(node)) {
            let changes = before.get(&node).filter(|it| it.0 != digests[&node]).map_or(0, |it| it.1 + 1);
            trends.textures.insert(node, (digests[&node], changes));
            if changes >= CHANGES {
                add(
                    Some(node),
                    "it keeps getting new textures, each of which is allocated afresh. Paint a LiveTexture",
                );
            }
        }
    }

    pub(super) fn check_for_development(&mut self, found: &mut Vec<Finding>) {
        let Some(mut trends) = self.diagnostics.trends.take() else { return };
        let add = &mut |node, kind: &'static str| found.push(Finding { kind, node, message: kind.into() });
        let listeners = self.graph.events.listeners.closures().count();
        for (streak, count, kind) in [
            (
                &mut trends.nodes,
                self.node_count(),
                "the count of nodes keeps rising, and each holds its meshes and textures. Some may never be despawned",
            ),
            (
                &mut trends.listeners,
                listeners,
                "the count of listeners keeps rising. One that is not on a node stays until it is given to `off`",
            ),
        ] {
            *streak = (count as u64, if count as u64 > streak.0 { streak.1 + 1 } else { 0 });
            if streak.1 > RISES {
                add(None, kind);
            }
        }
        self.check_references(add);
        self.check_textures(&mut trends, add);
        for node in
            self.graph.nodes().filter(|&node| self.local_matrix(node).is_ok_and(|it| it.matrix3.determinant() == 0.0))
        {
            add(Some(node), "its transform is singular, so it and all below it are flat and have no inverse");
        }
        self.diagnostics.trends = Some(trends);
    }
}
