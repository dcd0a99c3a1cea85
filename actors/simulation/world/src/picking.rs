//! Finding what a line of sight meets, among meshes, 2D content and colliders alike.

mod bounds;
mod index;
mod meshes;
mod node_ray;
mod primitives;

use std::collections::BTreeMap;

use fourfold_core::{NodeId, slots};
use fourfold_graph::{SceneGraph, Store};
use fourfold_protocol::{ColumnInfo, PickRay, PointerTransparent};
use fourfold_scene2d::{Depth, Tier};
use fourfold_scene3d::Ray;
use fourfold_solver::{Body, Dimension};
use fourfold_ui::OnlyIn;
use glam::Vec3;
use parking_lot::Mutex;
use serde::{Deserialize, Serialize};

use crate::columns::ColumnSource;
use crate::component::drawn;
use crate::frames;
use crate::physics::{Hit, Physics, QueryOptions};
pub(crate) use bounds::{bounds_of, corners, enclosed, own_bounds};
pub(crate) use index::{Index, follows_view};
use meshes::Trees;
pub(crate) use meshes::posed_vertices;
use node_ray::{NodeRay, node_ray_of};
pub(crate) use node_ray::{point_above, ray_above};
use primitives::hit_primitives;
pub(crate) use primitives::is_flat;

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

const POINTER_TRANSPARENCY: Option<ColumnSource<()>> = ColumnSource::new::<PointerTransparent>(|graph, _, writer| {
    let is_transparent = |test: &HitTest| PointerTransparent(*test == HitTest::None);
    writer.write(ColumnInfo::PLAIN, |slot| graph.stores.component(slot).map(is_transparent));
});

drawn! {
    is_2d: false, column: POINTER_TRANSPARENCY;
    HitTest => |_, _, _| Ok(());
}

/// Finds the nodes with one type of custom test, and asks one of them.
#[derive(Clone, Copy)]
pub(crate) struct Tester {
    pub(crate) nodes: fn(&SceneGraph) -> Vec<NodeId>,
    pub(crate) hit: fn(&SceneGraph, u32, Ray) -> Option<Option<f32>>,
}

/// The custom hit tests that a world knows, by the names of their components.
pub(crate) type Testers = BTreeMap<&'static str, Tester>;

/// The picking subsystem. None of it is state: its trees of boxes are built by the first pick that needs them.
#[derive(Default)]
pub(crate) struct Picking {
    pub(crate) testers: Testers,
    /// Set while a recording's input or command is applied. None of those met a transient node, so none may now.
    pub(crate) ignores_transients: bool,
    index: Mutex<Index>,
    meshes: Mutex<Trees>,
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
    node_ray: NodeRay,
    /// Whether it is layered, and not hidden by its depth alone.
    is_flat: bool,
}

impl Picking {
    pub(crate) fn pick(&self, graph: &SceneGraph, physics: &Physics, sight: impl Into<PickRay>) -> Option<Pick> {
        let mut sight: PickRay = sight.into();
        sight.ray = sight.ray.and_then(|ray| Some(Ray::new(ray.origin, ray.direction.try_normalize()?)));
        let mut slots = self.indexed_along(graph, physics, &sight);
        slots.extend(self.testers.values().flat_map(|tester| (tester.nodes)(graph)).map(NodeId::slot));
        slots.retain(|&slot| !(self.ignores_transients && slots::is_transient(slot)));
        let mut hits: Vec<Candidate> =
            slots.into_iter().filter_map(|slot| self.try_node(graph, physics, slot, &sight)).collect();
        if hits.iter().any(|hit| slots::is_transient(hit.slot)) {
            graph.nodes.transient.note_use();
        }
        hits.extend(pick_collider(graph, physics, sight).and_then(|(slot, distance)| {
            Some(Candidate { slot, distance, node_ray: node_ray_of(graph, physics, slot, &sight)?, is_flat: false })
        }));

        let tier = hits.iter().map(|hit| hit.node_ray.setting.tier()).max()?;
        hits.retain(|hit| hit.node_ray.setting.tier() == tier);
        let solid = hits
            .iter()
            .filter(|hit| !hit.is_flat)
            .min_by(|a, b| a.distance.total_cmp(&b.distance).then(a.slot.cmp(&b.slot)));
        let reach = solid.map_or(f32::INFINITY, |solid| solid.distance * (1.0 + 1e-5) + 1e-5);
        let is_seen = |hit: &&Candidate| hit.distance <= reach || hit.node_ray.setting.stacking.depth == Depth::Ignored;
        let height = |hit: &Candidate| {
            let stacking = hit.node_ray.setting.stacking;
            let mut arrivals: Vec<_> =
                graph.nodes.hierarchy.lineage(hit.slot).map(|slot| graph.nodes.slots[slot as usize].arrival).collect();
            arrivals.reverse();
            (stacking.layer, -hit.node_ray.depth, stacking.order, arrivals)
        };
        let flats = hits.iter().filter(|hit| hit.is_flat).filter(is_seen).map(|hit| (height(hit), hit));
        let top = flats.max_by(|a, b| a.0.partial_cmp(&b.0).unwrap_or(std::cmp::Ordering::Equal)).map(|(_, hit)| hit);
        top.or(solid).map(|hit| pick_at(graph, physics, hit.slot, hit.distance, &hit.node_ray, &sight))
    }

    fn try_node(&self, graph: &SceneGraph, physics: &Physics, slot: u32, sight: &PickRay) -> Option<Candidate> {
        let (test, layers) = (hit_test(graph, slot), graph.nodes.slots[slot as usize].layers);
        let is_elsewhere = |only: &Store<OnlyIn>| {
            let mut views = graph.nodes.hierarchy.lineage(slot).filter_map(|above| only.get(above));
            is_flat(graph, slot) && views.any(|only| sight.view.is_some_and(|view| view != only.0))
        };
        if test == HitTest::None || !graph.nodes.is_shown(slot) || graph.stores.get().is_some_and(is_elsewhere) {
            return None;
        }
        let is_seen = |it: &NodeRay| it.setting.is_on_screen() || layers.intersects(sight.layers);
        let node_ray = node_ray_of(graph, physics, slot, sight).filter(is_seen)?;
        let (distance, is_flat) = match self.testers.values().find_map(|it| (it.hit)(graph, slot, node_ray.ray)) {
            Some(distance) => (distance?, false),
            None if test == HitTest::Collider || node_ray.opacity == 0.0 => return None,
            None => {
                let flat = hit_primitives(graph, slot, &node_ray, test).map(|distance| (distance, true));
                let solid = self.hit_mesh(graph, slot, node_ray.ray, test).map(|distance| (distance, false));
                flat.into_iter().chain(solid).min_by(|a, b| a.0.total_cmp(&b.0))?
            }
        };
        (distance >= 0.0).then_some(Candidate { slot, distance, node_ray, is_flat })
    }
}

fn hit_test(graph: &SceneGraph, slot: u32) -> HitTest {
    let tests = graph.stores.get::<HitTest>();
    let found = tests.and_then(|tests| graph.nodes.hierarchy.lineage(slot).find_map(|above| tests.get(above)));
    found.copied().unwrap_or_default()
}

/// The place at a distance along a sight, as a node sees it.
fn pick_at(
    graph: &SceneGraph,
    physics: &Physics,
    slot: u32,
    distance: f32,
    node_ray: &NodeRay,
    sight: &PickRay,
) -> Pick {
    let along = |ray: Ray| ray.origin + ray.direction * distance;
    let node_point = along(node_ray.ray);
    let on_screen = node_ray.placement.transform_point3(node_point);
    let [point, local_point] = [None, physics.space_of(graph, slot)].map(|space| {
        frames::ray_in(graph, physics, *sight, space)
            .filter(|_| node_ray.setting.tier() != Tier::Overlay)
            .map_or(on_screen, along)
    });
    Pick { node: graph.nodes.id(slot), body: body_above(graph, slot), point, local_point, node_point }
}

pub(crate) fn body_above(graph: &SceneGraph, slot: u32) -> Option<NodeId> {
    graph.nodes.hierarchy.lineage(slot).map(|above| graph.nodes.id(above)).find(|&above| graph.has::<Body>(above))
}

/// Where a sight passes a node that it need not hit: in the plane of 2D content, or else as deep as a point of it.
pub(crate) fn pick_beside(
    graph: &SceneGraph,
    physics: &Physics,
    node: NodeId,
    through: Vec3,
    sight: &PickRay,
) -> Option<Pick> {
    let slot = graph.nodes.slot(node).ok()?;
    let node_ray = node_ray_of(graph, physics, slot, sight)?;
    let Ray { origin, direction } = node_ray.ray;
    let normal = if is_flat(graph, slot) { Vec3::Z } else { direction };
    let distance = Some((through - origin).dot(normal) / direction.dot(normal)).filter(|it| it.is_finite())?;
    Some(pick_at(graph, physics, slot, distance, &node_ray, sight))
}

/// The nearest visible collider of any physics world along a sight: its slot, and how far along.
fn pick_collider(graph: &SceneGraph, physics: &Physics, sight: PickRay) -> Option<(u32, f32)> {
    let shown = |node: NodeId| {
        graph.nodes.is_shown(node.slot()) && matches!(hit_test(graph, node.slot()), HitTest::Auto | HitTest::Collider)
    };
    let hits = physics.worlds().filter_map(|(id, settings)| {
        let options = QueryOptions::new().within(id).layers(sight.layers).filter(&shown);
        let local = frames::ray_in(graph, physics, sight, id)?;
        let hit = if settings.dimension == Dimension::Three {
            physics.cast_ray(graph, local, options).ok()??
        } else {
            let along = Some(-local.origin.z / local.direction.z).filter(|along| *along >= 0.0)?;
            let point = local.origin + local.direction * along;
            // Of those under the pointer, the one that is drawn in front.
            let front =
                |node: &NodeId| -physics.placement_in_space(graph, node.slot()).translation.z * local.direction.z;
            let node = physics
                .colliders_at(graph, point, options)
                .ok()?
                .into_iter()
                .max_by(|a, b| front(a).total_cmp(&front(b)))?;
            Hit { node, body: physics.body_of(node), distance: along, point, normal: Vec3::Z }
        };
        Some((hit.node.slot(), hit.point.distance(local.origin) / local.direction.length()))
    });
    hits.min_by(|a, b| a.1.total_cmp(&b.1))
}
