//! Finding what a line of sight meets, among meshes, 2D content and colliders alike.

mod bounds;
mod index;
mod marks;
mod meshes;
mod sighting;

use fourfold_messages::{Depth, NodeId, Ray, Result, Sight, Tier, slots};
use fourfold_solver::Body;
use glam::Vec3;
use serde::{Deserialize, Serialize};

use crate::scene::dressing;
use crate::{Component, World};
pub(crate) use index::SharedIndex;
use sighting::Sighting;

/// A component that says how its node, and each below it that has none, is picked.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub enum HitTest {
    /// By its geometry or its collider, and text by its box.
    #[default]
    Auto,
    /// By the box round what it draws.
    Bounds,
    /// By its triangles, as they are posed, or by what its paths fill and stroke.
    Geometry,
    /// By its geometry, where the alpha of its image is at least this.
    Alpha(f32),
    /// By its collider alone.
    Collider,
    /// It is not picked, and hides nothing from the pointer. This is the only one that a widget heeds.
    None,
}

dressing! {
    HitTest => |_, _, _| Ok(());
}

/// A component that decides for itself where its node is hit, in place of the node's geometry. Tell the world of it
/// with [`World::register_hit_test`].
pub trait CustomHitTest: Component {
    /// How many lengths of the ray's direction it goes before it hits, if it does. The ray is in the node's space.
    fn hit(&self, ray: Ray) -> Option<f32>;
}

/// Finds the nodes with one type of custom test, and asks one of them.
#[derive(Clone, Copy)]
pub(crate) struct Tester {
    nodes: fn(&World) -> Vec<NodeId>,
    hit: fn(&World, u32, Ray) -> Option<Option<f32>>,
}

/// What a line of sight met.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Pick {
    /// The node.
    pub node: NodeId,
    /// The nearest node on or above it that has a body.
    pub body: Option<NodeId>,
    /// Where it was hit, in world space, or on the screen for what is there.
    pub point: Vec3,
    /// The same place in the space of its physics world, where it is precise however far out that is.
    pub local_point: Vec3,
    /// The same place in its own space.
    pub node_point: Vec3,
}

/// A hit, with what decides whether it is the one that is seen.
struct Candidate {
    slot: u32,
    /// In lengths of the sight's direction.
    distance: f32,
    sighting: Sighting,
    /// Whether it is layered, and not hidden by its depth alone.
    is_flat: bool,
}

impl World {
    /// What is seen along a ray in world space, or along the pointer's [`sight`](crate::Input::sight): the nearest mesh or
    /// collider, or the 2D content that is drawn over that. Hidden nodes and sensors are passed through, and so is what a
    /// mask cuts off. Widgets are not found, since only a view knows where they are, but the pointer's sight finds
    /// the content of the one that it is over.
    ///
    /// The first call builds an index of the scene, and later ones bring it up to date with what has changed.
    pub fn pick(&self, sight: impl Into<Sight>) -> Option<Pick> {
        let mut sight: Sight = sight.into();
        sight.ray = sight.ray.and_then(|ray| Some(Ray::new(ray.origin, ray.direction.try_normalize()?)));
        let mut slots = self.indexed_along(&sight);
        slots.extend(self.registry.testers.values().flat_map(|tester| (tester.nodes)(self)).map(NodeId::slot));
        slots.retain(|&slot| !(self.scratch.is_replaying && slots::is_transient(slot)));
        let mut hits: Vec<Candidate> = slots.into_iter().filter_map(|slot| self.try_node(slot, &sight)).collect();
        if hits.iter().any(|hit| slots::is_transient(hit.slot)) {
            self.nodes.transient.note_use();
        }
        hits.extend(self.pick_collider(sight).and_then(|(slot, distance)| {
            Some(Candidate { slot, distance, sighting: self.sighting(slot, &sight)?, is_flat: false })
        }));

        let tier = hits.iter().map(|hit| hit.sighting.setting.tier()).max()?;
        hits.retain(|hit| hit.sighting.setting.tier() == tier);
        let solid = hits
            .iter()
            .filter(|hit| !hit.is_flat)
            .min_by(|a, b| a.distance.total_cmp(&b.distance).then(a.slot.cmp(&b.slot)));
        let reach = solid.map_or(f32::INFINITY, |solid| solid.distance * (1.0 + 1e-5) + 1e-5);
        let is_seen = |hit: &&Candidate| hit.distance <= reach || hit.sighting.setting.stacking.depth == Depth::Ignored;
        let height = |hit: &Candidate| {
            let stacking = hit.sighting.setting.stacking;
            let mut arrivals: Vec<_> =
                self.nodes.hierarchy.lineage(hit.slot).map(|slot| self.nodes.slots[slot as usize].arrival).collect();
            arrivals.reverse();
            (stacking.layer, -hit.sighting.depth, stacking.order, arrivals)
        };
        let flats = hits.iter().filter(|hit| hit.is_flat).filter(is_seen).map(|hit| (height(hit), hit));
        let top = flats.max_by(|a, b| a.0.partial_cmp(&b.0).unwrap_or(std::cmp::Ordering::Equal)).map(|(_, hit)| hit);
        top.or(solid).map(|hit| self.pick_at(hit.slot, hit.distance, &hit.sighting, &sight))
    }

    /// Has a [`CustomHitTest`] asked, and makes its component known.
    pub fn register_hit_test<T: CustomHitTest>(&mut self) -> Result<()> {
        self.register_component::<T>()?;
        let tester = Tester {
            nodes: |world| world.find_by_component::<T>().collect(),
            hit: |world, slot, ray| world.stores.component::<T>(slot).map(|test| test.hit(ray)),
        };
        self.registry.testers.insert(T::NAME, tester);
        Ok(())
    }

    pub(crate) fn hit_test(&self, slot: u32) -> HitTest {
        let tests = self.stores.get::<HitTest>();
        let found = tests.and_then(|tests| self.nodes.hierarchy.lineage(slot).find_map(|above| tests.get(above)));
        found.copied().unwrap_or_default()
    }

    fn try_node(&self, slot: u32, sight: &Sight) -> Option<Candidate> {
        let (test, layers) = (self.hit_test(slot), self.nodes.slots[slot as usize].layers);
        if test == HitTest::None || !self.nodes.is_shown(slot) {
            return None;
        }
        let is_seen = |it: &Sighting| it.setting.is_on_screen() || layers.intersects(sight.layers);
        let sighting = self.sighting(slot, sight).filter(is_seen)?;
        let (distance, is_flat) = match self.registry.testers.values().find_map(|it| (it.hit)(self, slot, sighting.ray))
        {
            Some(distance) => (distance?, false),
            None if test == HitTest::Collider || sighting.opacity == 0.0 => return None,
            None => {
                let flat = self.hit_marks(slot, &sighting, test).map(|distance| (distance, true));
                let solid = self.hit_mesh(slot, sighting.ray, test).map(|distance| (distance, false));
                flat.into_iter().chain(solid).min_by(|a, b| a.0.total_cmp(&b.0))?
            }
        };
        (distance >= 0.0).then_some(Candidate { slot, distance, sighting, is_flat })
    }

    /// The place at a distance along a sight, as a node sees it.
    fn pick_at(&self, slot: u32, distance: f32, sighting: &Sighting, sight: &Sight) -> Pick {
        let along = |ray: Ray| ray.origin + ray.direction * distance;
        let node_point = along(sighting.ray);
        let on_screen = sighting.placement.transform_point3(node_point);
        let [point, local_point] = [None, self.space_of(slot)].map(|space| {
            self.ray_in(*sight, space).filter(|_| sighting.setting.tier() != Tier::Overlay).map_or(on_screen, along)
        });
        Pick { node: self.nodes.id(slot), body: self.body_above(slot), point, local_point, node_point }
    }

    pub(crate) fn body_above(&self, slot: u32) -> Option<NodeId> {
        self.nodes.hierarchy.lineage(slot).map(|above| self.nodes.id(above)).find(|&above| self.has::<Body>(above))
    }

    /// Where a sight passes a node that it need not hit: in the plane of 2D content, or else as deep as a point of it.
    pub(crate) fn pick_beside(&self, node: NodeId, through: Vec3, sight: &Sight) -> Option<Pick> {
        let slot = self.nodes.slot(node).ok()?;
        let sighting = self.sighting(slot, sight)?;
        let Ray { origin, direction } = sighting.ray;
        let normal = if self.is_flat(slot) { Vec3::Z } else { direction };
        let distance = Some((through - origin).dot(normal) / direction.dot(normal)).filter(|it| it.is_finite())?;
        Some(self.pick_at(slot, distance, &sighting, sight))
    }
}
