//! What is particular to Rapier in 3D.

#[path = "adapter/mod.rs"]
mod adapter;

use fourfold_scene3d::Mesh;
use glam::{Mat3, Quat, Vec3};
use rapier3d::parry::shape::{HeightFieldFlags, TriMeshFlags};
use rapier3d::parry::transformation::{try_convex_hull, vhacd};
use rapier3d::parry::utils::Array2;
use rapier3d::{self as engine, prelude as rp};

pub(crate) use adapter::Rapier;

use super::faces::{has_rim, refine_manifold};
use super::inertia::{mass_properties, shape_mass, total_mass};
use super::rays::cast_local_ray;
use crate::rapier::three as dim;
use crate::{Axes, Dimension, Pose, Shape, SoftBody, SoftShape};

const DIMENSION: Dimension = Dimension::Three;
/// How many axes a joint of Rapier's has.
const AXES: usize = 6;

fn narrow(vector: Vec3) -> rp::Vector {
    vector
}

fn widen(vector: rp::Vector) -> Vec3 {
    vector
}

use {narrow as narrow_spin, widen as widen_spin};

fn narrow_pose(pose: Pose) -> rp::Pose {
    rp::Pose::from_parts(pose.position, pose.rotation)
}

fn widen_pose(pose: &rp::Pose) -> Pose {
    Pose { position: pose.translation, rotation: pose.rotation }
}

fn locked_axes(translation: Axes, rotation: Axes) -> rp::LockedAxes {
    rp::LockedAxes::from_bits_truncate(translation.bits() | rotation.bits() << 3)
}

fn inertia(properties: &rp::MassProperties) -> Mat3 {
    properties.reconstruct_inertia_matrix()
}

/// The change of angular velocity that an angular impulse makes.
fn turned_by(body: &rp::RigidBody, impulse: Vec3) -> Vec3 {
    body.mass_properties().effective_world_inv_inertia * impulse
}

fn principal_inertia(properties: &rp::MassProperties) -> (Vec3, Quat) {
    (properties.principal_inertia(), properties.principal_inertia_local_frame)
}

fn principal_mass_properties(center: rp::Vector, mass: f32, moments: Vec3, axes: Quat) -> rp::MassProperties {
    rp::MassProperties::with_principal_inertia_frame(center, mass, moments, axes.normalize())
}

/// Whether a body's inertia differs between its axes, so that its angular velocity changes as it spins freely.
fn is_gyroscopic(body: &rp::RigidBody) -> bool {
    let moments = body.mass_properties().local_mprops.inv_principal_inertia;
    moments.max_element() > 1.000_01 * moments.min_element()
}

/// Rounding in Rapier's gyroscopic term makes a spin grow, so only a body that needs it has it.
fn choose_gyroscopic_forces(body: &mut rp::RigidBody) {
    body.enable_gyroscopic_forces(is_gyroscopic(body));
}

/// The parts of a body's velocity and angular velocity that nothing can change.
fn locks(body: &rp::RigidBody) -> [bool; 6] {
    std::array::from_fn(|axis| body.locked_axes().bits() >> axis & 1 == 1)
}

/// The impulse of friction at a point on the first body, over a step. Rapier keeps that of its last substep, and gives each
/// of `shares` points the whole of their patch's.
fn friction_impulse(point: &rp::ContactData, _normal: rp::Vector, substeps: f32, shares: f32) -> rp::Vector {
    point.warmstart_tangent_world * (substeps / shares)
}

/// Calls `visit` with one triangle of a height field.
fn with_cell(field: &rp::HeightField, cell: u32, visit: &mut dyn FnMut(&dyn rp::Shape)) {
    field.triangle_at_id(cell).iter().for_each(|triangle| visit(triangle));
}

/// Every surface is solid from both sides.
fn is_one_sided(_: &dyn rp::Shape) -> bool {
    false
}

fn solid_side(_: &dyn rp::Shape) -> rp::Vector {
    rp::Vector::ZERO
}

/// The shapes that 2D has no twin of, or builds another way.
fn build(shape: &Shape, scale: Vec3) -> Option<rp::SharedShape> {
    let round = |radius| Shape::scaled_radius(radius, scale, false, DIMENSION);
    match shape {
        Shape::Cylinder { radius, height } => {
            Some(rp::SharedShape::cylinder(height * scale.y.abs() / 2.0, round(*radius)))
        }
        Shape::Cone { radius, height } => {
            let cone = rp::SharedShape::cone(height * scale.y.abs() / 2.0, round(*radius));
            let upside_down = rp::Pose::from_rotation(Quat::from_xyzw(1.0, 0.0, 0.0, 0.0));
            Some(if scale.y < 0.0 { compound(vec![(upside_down, cone)]) } else { cone })
        }
        Shape::TriangleMesh { mesh } => {
            let points = mesh.positions().map(|point| point * scale).collect();
            let flags = TriMeshFlags::FIX_INTERNAL_EDGES_TWO_SIDED | TriMeshFlags::DELETE_DEGENERATE_TRIANGLES;
            // A mirror would turn the mesh inside out, and make its mass negative.
            let wind = |&[a, b, c]: &[u32; 3]| if scale.element_product() < 0.0 { [a, c, b] } else { [a, b, c] };
            rp::SharedShape::trimesh_with_flags(points, mesh.indices().as_chunks().0.iter().map(wind).collect(), flags)
                .ok()
        }
        // Rapier's field has no mirror image, since its cells are all cut the same way.
        Shape::HeightField { size, columns, heights } if scale.min_element() < 0.0 => {
            build(&Shape::triangle_mesh(&Mesh::height_field(*size, *columns, heights).ok()?), scale)
        }
        Shape::HeightField { size, columns, heights } => {
            let rows = heights.len() / columns;
            let by_column = (0..heights.len()).map(|index| heights[index % rows * columns + index / rows]).collect();
            let (grid, extent) = (Array2::new(rows, *columns, by_column), Vec3::new(size.x, 1.0, size.y) * scale);
            Some(rp::SharedShape::heightfield_with_flags(grid, extent, HeightFieldFlags::FIX_INTERNAL_EDGES))
        }
        _ => None,
    }
}

fn compound(parts: Vec<(rp::Pose, rp::SharedShape)>) -> rp::SharedShape {
    rp::SharedShape::compound(parts)
}

/// A cloth or a volume at rest, and its triangles.
fn soft_surface(soft: &SoftBody, scale: Vec3) -> (rp::SoftBodyBuilder, Vec<[u32; 3]>) {
    let builder = match soft.shape {
        SoftShape::Cloth { size } => {
            let size = size.extend(0.0) * scale;
            let [across, up, _] = soft.grid(size);
            let (right, above) = (Vec3::X * size.x / (across - 1) as f32, Vec3::Y * size.y / (up - 1) as f32);
            // Rapier's own thickness, half a cell, would float it above what it lies on.
            rp::SoftBodyBuilder::cloth(-size / 2.0, right, above, across, up)
                .particle_radius(right.x.min(above.y) / 4.0)
        }
        SoftShape::Cuboid { size } => {
            let [x, y, z] = soft.grid(size * scale);
            let skin = (size * scale).min_element() / 50.0;
            rp::SoftBodyBuilder::cuboid(Vec3::ZERO, size * scale / 2.0, x, y, z).particle_radius(skin)
        }
        SoftShape::Mesh { .. } => unreachable!("a mesh is its own surface"),
        SoftShape::Sphere { radius } | SoftShape::Rope { radius, .. } => {
            let (radius, levels) = (radius * scale.max_element(), soft.segments.ilog2().saturating_sub(1));
            rp::SoftBodyBuilder::sphere(Vec3::ZERO, radius, levels as usize).particle_radius(radius / 25.0)
        }
    };
    // Rapier finds a solid's surface only as it takes the body in.
    let mut scratch = rp::PhysicsWorld::new();
    let handle = scratch.insert_soft_body(builder.clone());
    (builder, scratch.soft_bodies[handle].boundary().to_vec())
}

pub(crate) fn hull(points: &[Vec3]) -> Vec<[Vec3; 3]> {
    let (points, triangles) = try_convex_hull(points).unwrap_or_default();
    triangles.into_iter().map(|corners| corners.map(|corner| points[corner as usize])).collect()
}

/// The corners of convex parts that come near to a mesh.
pub(crate) fn decompose(points: &[Vec3], triangles: &[[u32; 3]]) -> Vec<Vec<Vec3>> {
    let parts = vhacd::VHACD::decompose(&vhacd::VHACDParameters::default(), points, triangles, true);
    parts.compute_exact_convex_hulls(points, triangles).into_iter().map(|(corners, _)| corners).collect()
}
