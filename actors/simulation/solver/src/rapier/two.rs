//! What is particular to Rapier in 2D.

#[path = "adapter/mod.rs"]
mod adapter;

use fourfold_scene3d::Mesh;
use glam::{Mat3, Quat, Vec2, Vec3};
use rapier2d::parry::shape::{Compound, CompoundFlags, Polyline, PolylineFlags};
use rapier2d::parry::transformation::convex_hull;
use rapier2d::{self as engine, prelude as rp};

pub(crate) use adapter::Rapier;

use super::sides::refine_manifold;
use crate::rapier::two as dim;
use crate::shape::triangles;
use crate::{Axes, Dimension, Pose, Shape, SoftBody, SoftShape};

const DIMENSION: Dimension = Dimension::Two;
/// How many axes a joint of Rapier's has.
const AXES: usize = 3;

fn narrow(vector: Vec3) -> rp::Vector {
    vector.truncate()
}

fn widen(vector: rp::Vector) -> Vec3 {
    vector.extend(0.0)
}

fn narrow_spin(spin: Vec3) -> f32 {
    spin.z
}

fn widen_spin(spin: f32) -> Vec3 {
    Vec3::new(0.0, 0.0, spin)
}

fn narrow_pose(pose: Pose) -> rp::Pose {
    let turn = pose.turn_in_plane();
    rp::Pose::from_parts(pose.position.truncate(), rp::Rotation::from_cos_sin_unchecked(turn.x, turn.y))
}

fn widen_pose(pose: &rp::Pose) -> Pose {
    Pose::in_plane(pose.translation, Vec2::new(pose.rotation.re, pose.rotation.im))
}

fn locked_axes(translation: Axes, rotation: Axes) -> rp::LockedAxes {
    let mut locked = rp::LockedAxes::from_bits_truncate(translation.bits() & 3);
    locked.set(rp::LockedAxes::ROTATION_LOCKED, rotation.bits() & Axes::Z.bits() != 0);
    locked
}

fn mass_properties(center: Vec3, mass: f32, inertia: Mat3) -> rp::MassProperties {
    rp::MassProperties::new(center.truncate(), mass, inertia.z_axis.z)
}

fn total_mass(parts: impl Iterator<Item = rp::MassProperties>) -> rp::MassProperties {
    parts.sum()
}

fn shape_mass(shape: &dyn rp::Shape, density: f32) -> rp::MassProperties {
    shape.mass_properties(density)
}

fn inertia(properties: &rp::MassProperties) -> Mat3 {
    Mat3::from_diagonal(widen_spin(properties.principal_inertia()))
}

/// The change of angular velocity that an angular impulse makes.
fn turned_by(body: &rp::RigidBody, impulse: Vec3) -> Vec3 {
    widen_spin(body.mass_properties().effective_world_inv_inertia * impulse.z)
}

fn principal_inertia(properties: &rp::MassProperties) -> (Vec3, Quat) {
    (Vec3::splat(properties.principal_inertia()), Quat::IDENTITY)
}

fn principal_mass_properties(center: rp::Vector, mass: f32, moments: Vec3, _axes: Quat) -> rp::MassProperties {
    rp::MassProperties::new(center, mass, moments.z)
}

/// Nothing wobbles in a plane.
fn is_gyroscopic(_: &rp::RigidBody) -> bool {
    false
}

fn choose_gyroscopic_forces(_: &mut rp::RigidBody) {}

/// The parts of a body's velocity and angular velocity that nothing can change.
fn locks(body: &rp::RigidBody) -> [bool; 6] {
    let is_locked = |axis| body.locked_axes().contains(axis);
    let [x, y] = [rp::LockedAxes::TRANSLATION_LOCKED_X, rp::LockedAxes::TRANSLATION_LOCKED_Y].map(is_locked);
    [x, y, true, true, true, is_locked(rp::LockedAxes::ROTATION_LOCKED_Z)]
}

/// The impulse of friction at a point on the first body, over a step.
fn friction_impulse(point: &rp::ContactData, normal: rp::Vector, _substeps: f32, _shares: f32) -> rp::Vector {
    (-normal).perp() * point.tangent_impulse[0]
}

fn has_rim(_: &dyn rp::Shape) -> bool {
    false
}

fn cast_local_ray(shape: &dyn rp::Shape, ray: &rp::Ray, reach: f32) -> Option<rp::RayIntersection> {
    shape.cast_local_ray_and_get_normal(ray, reach, true)
}

/// No shape here is a height field.
fn with_cell(_: &rp::HeightField, _: u32, _: &mut dyn FnMut(&dyn rp::Shape)) {}

/// Whether a shape is a chain.
fn is_one_sided(shape: &dyn rp::Shape) -> bool {
    shape.as_polyline().is_some_and(|line| line.flags().contains(PolylineFlags::ORIENTED))
}

/// The side from which a segment of a chain is solid.
fn solid_side(part: &dyn rp::Shape) -> rp::Vector {
    part.as_segment().map_or(Vec2::ZERO, |segment| (segment.a - segment.b).perp().normalize_or_zero())
}

/// The shapes that 3D has no twin of, or builds another way.
fn build(shape: &Shape, scale: Vec3) -> Option<rp::SharedShape> {
    let line = |points: &[Vec2], closed: bool| {
        let mut points: Vec<_> = points.iter().map(|&point| point * scale.truncate()).collect();
        points.dedup();
        // A mirror would put the open side on the other hand.
        if scale.x * scale.y < 0.0 {
            points.reverse();
        }
        let closed = closed && points.len() > 2;
        points.truncate(points.len() - usize::from(closed && points.first() == points.last()));
        let count = points.len() as u32;
        // Rapier's open side is to the right, so each segment is reversed.
        let segments = (0..count - u32::from(!closed)).map(|from| [(from + 1) % count, from]).collect();
        (count > 1).then_some((points, Some(segments)))
    };
    match shape {
        Shape::Polygon { corners } => fill(&Mesh::polygon(corners).ok()?, scale),
        Shape::TriangleMesh { mesh } => fill(mesh, scale),
        Shape::Polyline { points } => {
            line(points, false).map(|(points, joins)| rp::SharedShape::polyline(points, joins))
        }
        Shape::Chain { points, closed } => line(points, *closed)
            .map(|(points, joins)| rp::SharedShape::new(Polyline::with_flags(points, joins, PolylineFlags::ORIENTED))),
        _ => None,
    }
}

/// One convex shape if the triangles make one, and otherwise each of them.
fn fill(mesh: &Mesh, scale: Vec3) -> Option<rp::SharedShape> {
    let flat = || triangles(mesh).map(|corners| corners.map(|corner| narrow(corner * scale)));
    let winding = |[a, b, c]: [Vec2; 3]| (b - a).perp_dot(c - a);
    // The back of a solid covers what its front does, and would double its mass and hide its edges.
    let is_solid = flat().map(winding).sum::<f32>().abs() < 1e-3 * flat().map(|it| winding(it).abs()).sum::<f32>();
    let front = flat().filter(|&corners| !is_solid || winding(corners) > 0.0);
    let pieces: Vec<_> = front.filter_map(|corners| rp::SharedShape::convex_hull(&corners)).collect();
    let hull = rp::SharedShape::convex_hull(&mesh.positions().map(|at| narrow(at * scale)).collect::<Vec<_>>())?;
    let area = |shape: &rp::SharedShape| shape.mass_properties(1.0).mass();
    if pieces.is_empty() || (pieces.iter().map(area).sum::<f32>() / area(&hull) - 1.0).abs() < 1e-4 {
        return Some(hull);
    }
    Some(compound(pieces.into_iter().map(|piece| (rp::Pose::IDENTITY, piece)).collect()))
}

fn compound(parts: Vec<(rp::Pose, rp::SharedShape)>) -> rp::SharedShape {
    rp::SharedShape::new(Compound::with_flags(parts, CompoundFlags::FIX_INTERNAL_EDGES, None))
}

/// A volume at rest, and its triangles.
fn soft_surface(soft: &SoftBody, scale: Vec3) -> (rp::SoftBodyBuilder, Vec<[u32; 3]>) {
    let size = match soft.shape {
        SoftShape::Cuboid { size } => size.with_z(0.0) * scale,
        SoftShape::Cloth { size } => size.extend(0.0) * scale,
        SoftShape::Mesh { .. } => unreachable!("a mesh is its own surface"),
        SoftShape::Sphere { radius } | SoftShape::Rope { radius, .. } => {
            let (radius, corners) = (radius * scale.x.max(scale.y), 3 * soft.segments);
            let ring = rp::SoftBodyBuilder::disk(Vec2::ZERO, radius, corners as usize).particle_radius(radius / 25.0);
            return (ring, (2..corners).map(|corner| [0, corner - 1, corner]).collect());
        }
    };
    let [x, y, _] = soft.grid(size);
    let grid =
        rp::SoftBodyBuilder::grid(Vec2::ZERO, narrow(size) / 2.0, x, y).particle_radius(size.x.min(size.y) / 50.0);
    let triangles = grid.cells.clone();
    (grid, triangles)
}

pub(crate) fn flat_hull(points: &[Vec3]) -> Vec<Vec2> {
    convex_hull(&points.iter().copied().map(narrow).collect::<Vec<_>>())
}
