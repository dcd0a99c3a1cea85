//! Where a ray meets a mesh, as it is posed.

use fourfold_messages::{ImagePaint, Material, Mesh, Ray, Rect, Skin, Topology};
use glam::{Affine2, Affine3A, Vec2, Vec3};
use parry3d::bounding_volume::Aabb;
use parry3d::partitioning::{Bvh, BvhBuildStrategy};
use rustc_hash::FxHashMap;

use super::HitTest;
use super::index::{along, place_box};
use crate::World;

/// A rigid mesh with more triangles than this gets a tree of boxes.
const FEW_TRIANGLES: usize = 256;
/// With more trees than this kept, they are all forgotten.
const TREE_LIMIT: usize = 256;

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

/// The distance, and the shares of the second and third corners. The back is hit only if there are `both_sides`.
fn hit_triangle(Ray { origin, direction }: Ray, [a, b, c]: [Vec3; 3], both_sides: bool) -> Option<(f32, Vec2)> {
    let (normal, swing) = ((b - a).cross(c - a), (origin - a).cross(direction));
    let facing = -direction.dot(normal);
    let (distance, shares) =
        ((origin - a).dot(normal) / facing, Vec2::new((c - a).dot(swing), (a - b).dot(swing)) / facing);
    // A little slack, so that a ray along an edge does not slip between its two triangles.
    let is_within = shares.min_element() >= -1e-5 && shares.element_sum() <= 1.0 + 1e-5;
    (is_within && distance >= 0.0 && (both_sides || facing > 0.0)).then_some((distance, shares))
}

impl World {
    /// From a skinned mesh's space to its node's, for each joint.
    fn palette(&self, slot: u32, mesh: &Mesh) -> Option<Vec<Affine3A>> {
        let skin = self.stores.component::<Skin>(slot).filter(|_| !mesh.influences().is_empty())?;
        let (inwards, joints) =
            (self.nodes.world_matrix(slot).inverse(), skin.joints().get(..mesh.joint_bounds().len())?);
        let posed = |(&joint, bind): (_, &Affine3A)| Some(inwards * self.world_matrix(joint).ok()? * *bind);
        joints.iter().zip(skin.inverse_binds()).map(posed).collect()
    }

    /// Where a mesh's vertices are if it is morphed or skinned. It is empty if the ray cannot reach them.
    fn posed(&self, slot: u32, mesh: &Mesh, ray: Ray) -> Option<Vec<Vec3>> {
        let (weights, palette) = (self.morph_weights(slot, mesh), self.palette(slot, mesh));
        let weights = weights.map(|it| it.weights()).filter(|all| all.iter().any(|weight| *weight != 0.0));
        let terms = weights.into_iter().flatten().zip(mesh.morph_reaches());
        let reach: f32 = terms.map(|(weight, reach)| weight.abs() * reach).sum();
        if weights.is_some() || palette.is_some() {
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
        let pose = |(index, vertex): (usize, &fourfold_messages::Vertex)| {
            let shifts = mesh.shifts().iter().skip(index).step_by(mesh.vertices().len());
            let terms = shifts.zip(weights.unwrap_or_default()).map(|(shift, weight)| shift.position * *weight);
            let position = vertex.position + terms.sum::<Vec3>();
            palette.as_ref().zip(mesh.influences().get(index)).map_or(position, |(palette, influence)| {
                let joints = influence.joints.into_iter().zip(influence.weights);
                joints
                    .filter_map(|(joint, weight)| {
                        Some(palette.get(usize::from(joint))?.transform_point3(position) * weight)
                    })
                    .sum()
            })
        };
        (weights.is_some() || palette.is_some()).then(|| mesh.vertices().iter().enumerate().map(pose).collect())
    }

    pub(super) fn hit_mesh(&self, slot: u32, ray: Ray, test: HitTest) -> Option<f32> {
        let (mesh, material) = (self.stores.component::<Mesh>(slot)?, self.stores.component::<Material>(slot));
        let posed = self.posed(slot, mesh, ray);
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
        let image = material.and_then(|material| material.maps()?.color.clone()).map(|map| {
            let to_uv = Affine2::from_scale(map.size().as_vec2().recip());
            ImagePaint::new(map, Rect::default()).transform(to_uv)
        });
        let hit = |corners: &[u32; 3]| {
            let (distance, shares) = hit_triangle(ray, corners.map(at), material.is_some_and(|it| it.double_sided))?;
            let [a, b, c] = corners.map(|corner| mesh.vertices()[corner as usize].uv);
            let is_hole = matches!((test, &image), (HitTest::Alpha(least), Some(image))
                if image.alpha_at(a + (b - a) * shares.x + (c - a) * shares.y) < least);
            (!is_hole).then_some(distance)
        };
        if posed.is_some() || triangles.len() <= FEW_TRIANGLES {
            return triangles.iter().filter_map(hit).reduce(f32::min);
        }
        let mut trees = self.nodes.index.meshes.lock();
        if trees.len() > TREE_LIMIT {
            trees.clear();
        }
        let tree = trees.entry(mesh.id()).or_insert_with(|| {
            let boxes = triangles.iter().map(|corners| Aabb::from_points(corners.map(at)));
            let boxes = boxes.map(|bounds| place_box((bounds.mins, bounds.maxs), &Affine3A::IDENTITY));
            Bvh::from_iter(BvhBuildStrategy::Binned, boxes.enumerate())
        });
        along(tree, ray).filter_map(|triangle| hit(&triangles[triangle as usize])).reduce(f32::min)
    }
}
