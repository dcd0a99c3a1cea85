//! Where a ray meets a mesh, as it is posed.

use std::cell::Cell;

use fourfold_core::Rect;
use fourfold_graph::SceneGraph;
use fourfold_scene2d::ImagePaint;
use fourfold_scene3d::{Instances, Material, Materials, Mesh, Ray, Section, SectionCap, Skin, Topology};
use glam::{Affine2, Affine3A, Vec2, Vec3};
use parry3d::bounding_volume::Aabb;
use parry3d::partitioning::{Bvh, BvhBuildStrategy};
use rustc_hash::{FxHashMap, FxHashSet};

use super::index::{along, place_box};
use super::{HitTest, Picking};
use crate::particles::Emitter;
use crate::visuals;

/// A rigid mesh with more triangles than this gets a tree of boxes.
const FEW_TRIANGLES: usize = 256;
/// With more trees than this kept, they are all forgotten.
const TREE_LIMIT: usize = 256;
/// Before a tree of more triangles than this is built, those of the meshes that have gone are dropped.
const MANY_TRIANGLES: usize = 1000;

/// By mesh.
pub(super) type Trees = FxHashMap<u64, Bvh>;

/// How far along it a ray comes into a box, which may be flat.
pub(super) fn enters_box(Ray { origin, direction }: Ray, (low, high): (Vec3, Vec3)) -> Option<f32> {
    let (mut near, mut far) = (0.0f32, f32::INFINITY);
    for axis in 0..3 {
        if direction[axis] == 0.0 {
            far = if (low[axis]..=high[axis]).contains(&origin[axis]) { far } else { -1.0 };
        } else {
            let [a, b] = [low, high].map(|side| (side[axis] - origin[axis]) / direction[axis]);
            (near, far) = (near.max(a.min(b)), far.min(a.max(b)));
        }
    }
    (near <= far).then_some(near)
}

/// The distance, the shares of the second and third corners, and whether it is the front that is hit.
fn hit_triangle(Ray { origin, direction }: Ray, [a, b, c]: [Vec3; 3]) -> Option<(f32, Vec2, bool)> {
    let (normal, swing) = ((b - a).cross(c - a), (origin - a).cross(direction));
    let facing = -direction.dot(normal);
    let (distance, shares) =
        ((origin - a).dot(normal) / facing, Vec2::new((c - a).dot(swing), (a - b).dot(swing)) / facing);
    // A little slack, so that a ray along an edge does not slip between its two triangles.
    let is_within = shares.min_element() >= -1e-5 && shares.element_sum() <= 1.0 + 1e-5;
    (is_within && distance >= 0.0).then_some((distance, shares, facing > 0.0))
}

/// Distances along it stay the same.
fn carried(ray: Ray, into: &Affine3A) -> Ray {
    Ray::new(into.transform_point3(ray.origin), into.transform_vector3(ray.direction))
}

/// A section, and a ray in its space.
struct Cut<'a> {
    section: &'a Section,
    ray: Ray,
}

impl Cut<'_> {
    fn removes(&self, distance: f32) -> bool {
        self.section.cuts(self.ray.origin + self.ray.direction * distance)
    }

    /// Where the ray passes from what is cut away into what is left, if that is capped.
    fn cap(&self) -> Option<f32> {
        let Ray { origin, direction } = self.ray;
        let crossings =
            self.section.equations().map(|plane| -plane.dot(origin.extend(1.0)) / plane.dot(direction.extend(0.0)));
        let is_way_in = |&at: &f32| at > 0.0 && self.removes(at * 0.9999) && !self.removes(at * 1.0001);
        crossings.filter(is_way_in).reduce(f32::min).filter(|_| self.section.cap != SectionCap::None)
    }
}

/// Where the joints put a vertex that is at `position`.
pub(super) fn skinned(mesh: &Mesh, palette: &[Affine3A], vertex: usize, position: Vec3) -> Vec3 {
    if mesh.influences().is_empty() {
        return position;
    }
    mesh.joints_of(vertex)
        .filter_map(|(joint, weight)| Some(palette.get(joint)?.transform_point3(position) * weight))
        .sum()
}

impl Picking {
    pub(super) fn hit_mesh(&self, graph: &SceneGraph, slot: u32, ray: Ray, test: HitTest) -> Option<f32> {
        let mesh = &visuals::shown_mesh(graph, slot).filter(|_| graph.stores.component::<Emitter>(slot).is_none())?;
        let section =
            graph.nodes.hierarchy.lineage(slot).find_map(|at| Some((at, graph.stores.component::<Section>(at)?)));
        let cut = section.filter(|(_, section)| !section.planes.is_empty()).map(|(at, section)| {
            let inwards = graph.nodes.world_matrix(at).inverse() * graph.nodes.world_matrix(slot);
            Cut { section, ray: carried(ray, &inwards) }
        });
        let cut = cut.as_ref();
        let is_skinned = graph.stores.component::<Skin>(slot).is_some() && !mesh.influences().is_empty();
        let Some(copies) = graph.stores.component::<Instances>(slot).filter(|_| !is_skinned) else {
            return self.hit_copy(graph, slot, mesh, (ray, cut), test);
        };
        let (sphere, is_rigid) = (mesh.bounds(), mesh.morph_target_count() == 0);
        let rays = copies.as_slice().iter().map(|copy| copy.matrix().inverse()).filter(Affine3A::is_finite);
        rays.map(|inwards| carried(ray, &inwards))
            .filter(|&ray| {
                !is_rigid || enters_box(ray, (sphere.center - sphere.radius, sphere.center + sphere.radius)).is_some()
            })
            .filter_map(|ray| self.hit_copy(graph, slot, mesh, (ray, cut), test))
            .reduce(f32::min)
    }

    fn hit_copy(
        &self,
        graph: &SceneGraph,
        slot: u32,
        mesh: &Mesh,
        (ray, cut): (Ray, Option<&Cut<'_>>),
        test: HitTest,
    ) -> Option<f32> {
        let posed = posed_vertices(graph, slot, mesh, Some(ray));
        if posed.as_ref().is_some_and(Vec::is_empty) {
            return None;
        }
        let at =
            |index: u32| posed.as_ref().map_or(mesh.vertices()[index as usize].position, |all| all[index as usize]);
        if test == HitTest::Bounds {
            let bounds = Aabb::from_points((0..mesh.vertices().len() as u32).map(at));
            return enters_box(ray, (bounds.mins, bounds.maxs));
        }
        let triangles: &[[u32; 3]] =
            if mesh.topology() == Topology::Triangles { mesh.indices().as_chunks().0 } else { &[] };
        // The cap is hit if the ray is inside the mesh there, which the faces beyond it tell.
        let (cap, inside) = (cut.and_then(Cut::cap).filter(|_| mesh.is_closed()), Cell::new((0.0, 0)));
        let hit = |triangle: usize| {
            let (distance, shares, is_front) = hit_triangle(ray, triangles[triangle].map(at))?;
            let material = material_of(graph, slot, mesh, triangle);
            let is_hole = || {
                let (HitTest::Alpha(least), Some(map)) = (test, material.and_then(|it| it.maps()?.color.as_ref()))
                else {
                    return false;
                };
                let [a, b, c] = triangles[triangle].map(|corner| mesh.uv(corner as usize, map.uv_set));
                let uv = map.transform.transform_point2(a + (b - a) * shares.x + (c - a) * shares.y);
                let to_uv = Affine2::from_scale(map.texture.size().as_vec2().recip());
                ImagePaint::new(map.texture.clone(), Rect::default()).transform(to_uv).alpha_at(uv) < least
            };
            let is_shown = (is_front || material.is_some_and(|it| it.double_sided)) && !is_hole();
            if let Some(cap) = cap.filter(|&cap| distance > cap) {
                inside.set((cap, inside.get().1 + if is_front { -1 } else { 1 }));
            }
            (is_shown && !cut.is_some_and(|cut| cut.removes(distance))).then_some(distance)
        };
        let with_cap = |nearest: Option<f32>| {
            let (cap, winding) = inside.get();
            nearest.into_iter().chain((winding != 0).then_some(cap)).reduce(f32::min)
        };
        if posed.is_some() || triangles.len() <= FEW_TRIANGLES || visuals::is_live(graph, slot) {
            return with_cap((0..triangles.len()).filter_map(hit).reduce(f32::min));
        }
        let mut trees = self.meshes.lock();
        if trees.len() > TREE_LIMIT {
            trees.clear();
        }
        if !trees.contains_key(&mesh.id()) && triangles.len() > MANY_TRIANGLES {
            let in_use: FxHashSet<u64> = graph.stores.each().map(|(_, mesh)| Mesh::id(mesh)).collect();
            trees.retain(|id, _| in_use.contains(id));
        }
        let tree = trees.entry(mesh.id()).or_insert_with(|| {
            let boxes = triangles.iter().map(|corners| Aabb::from_points(corners.map(at)));
            let boxes = boxes.map(|bounds| place_box((bounds.mins, bounds.maxs), &Affine3A::IDENTITY));
            Bvh::from_iter(BvhBuildStrategy::Binned, boxes.enumerate())
        });
        with_cap(along(tree, ray).filter_map(|triangle| hit(triangle as usize)).reduce(f32::min))
    }
}

/// From a skinned mesh's space to its node's, for each joint.
pub(super) fn palette_of(graph: &SceneGraph, slot: u32, mesh: &Mesh) -> Option<Vec<Affine3A>> {
    let skin = graph.stores.component::<Skin>(slot).filter(|_| !mesh.influences().is_empty())?;
    let (inwards, joints) = (graph.nodes.world_matrix(slot).inverse(), skin.joints().get(..mesh.joint_bounds().len())?);
    let posed = |(&joint, bind): (_, &Affine3A)| Some(inwards * graph.world_matrix(joint).ok()? * *bind);
    joints.iter().zip(skin.inverse_binds()).map(posed).collect()
}

/// Where a mesh's vertices are if it is morphed or skinned. It is empty if a ray cannot reach them.
pub(crate) fn posed_vertices(graph: &SceneGraph, slot: u32, mesh: &Mesh, ray: Option<Ray>) -> Option<Vec<Vec3>> {
    let (weights, palette) = (visuals::morph_weights(graph, slot, mesh), palette_of(graph, slot, mesh));
    let weights = weights.map(|it| it.weights()).filter(|all| all.iter().any(|weight| *weight != 0.0));
    let terms = weights.into_iter().flatten().zip(mesh.morph_reaches());
    let reach: f32 = terms.map(|(weight, reach)| weight.abs() * reach).sum();
    if let Some(ray) = ray.filter(|_| weights.is_some() || palette.is_some()) {
        let joints = palette.iter().flatten().zip(mesh.joint_bounds().iter().copied());
        let boxes = joints.chain(palette.is_none().then(|| (&Affine3A::IDENTITY, Some(mesh.bounds())))).filter_map(
            |(joint, sphere)| {
                sphere.map(|it| place_box((it.center - it.radius - reach, it.center + it.radius + reach), joint))
            },
        );
        let whole = boxes.map(|each| (each.mins, each.maxs)).reduce(|a, b| (a.0.min(b.0), a.1.max(b.1)));
        if whole.and_then(|whole| enters_box(ray, whole)).is_none() {
            return Some(Vec::new());
        }
    }
    let pose = |(index, vertex): (usize, &fourfold_scene3d::Vertex)| {
        let shifts = mesh.shifts().iter().skip(index).step_by(mesh.vertices().len());
        let terms = shifts.zip(weights.unwrap_or_default()).map(|(shift, weight)| shift.position * *weight);
        let position = vertex.position + terms.sum::<Vec3>();
        palette.as_ref().map_or(position, |palette| skinned(mesh, palette, index, position))
    };
    (weights.is_some() || palette.is_some()).then(|| mesh.vertices().iter().enumerate().map(pose).collect())
}

/// That of the group which a triangle is in.
fn material_of<'a>(graph: &'a SceneGraph, slot: u32, mesh: &Mesh, triangle: usize) -> Option<&'a Material> {
    let own = graph
        .stores
        .component::<Materials>(slot)
        .and_then(|all| all.as_slice().get(mesh.groups().position(|group| group.contains(&(triangle as u32 * 3)))?));
    own.or_else(|| graph.stores.component(slot))
}
