//! The colliders of links, and which of them do not touch each other.

use std::collections::BTreeSet;
use std::num::NonZeroU32;

use fourfold_core::{NodeId, Result};
use fourfold_import::{Import, rejection};
use fourfold_kinematics::{Configuration, JointValues, RobotJointKind, RobotLink};
use fourfold_scene3d::Mesh;
use fourfold_solver::{Collider, ColliderOwner, Combine, PhysicsMaterial, PhysicsWorld, Pose, Shape};
use glam::Vec3;

use super::files::Files;
use super::geometry::{self, Geometry};
use super::links::WORLD;
use super::xml::Element;
use crate::{LinkCollider, Model};

/// How far within a mesh its hull may be, as a share of its size.
const HULL_TOLERANCE: f32 = 1e-3;
/// A mesh that fills less of its hull than this is concave.
const CONVEX: f32 = 0.95;
const SHAPE_LIMIT: usize = 4096;
/// Links that are two hinges apart do not collide if so small a turn from rest brings them together.
const SMALL_TURN: f64 = 0.15;

pub(super) fn check_count(shapes: usize) -> Result<()> {
    let too_many = || rejection(format!("it has more than the limit of {SHAPE_LIMIT} collision shapes"));
    (shapes <= SHAPE_LIMIT).then_some(()).ok_or_else(too_many)
}

/// Whether a link is part of a thing with no moving parts, or is fixed to the world. Such a one keeps its hollows.
pub(super) fn is_scenery(links: &[RobotLink], link: usize) -> bool {
    let mut above = std::iter::successors(links[link].joint.as_ref(), |joint| links[joint.parent].joint.as_ref());
    let is_rigid = links.iter().flat_map(|link| &link.joint).all(|joint| joint.kind == RobotJointKind::Fixed);
    is_rigid || (&*links[0].name == WORLD && above.all(|joint| joint.kind == RobotJointKind::Fixed))
}

/// The friction that the file gives a link for Bullet or for Gazebo. There the slipperier of two surfaces decides.
fn surface(robot: &Element, link: &Element) -> PhysicsMaterial {
    let name = link.attribute("name");
    let for_gazebo = robot.all("gazebo").filter(|it| it.attribute("reference") == name);
    let given = link.first("contact").and_then(|it| it.first("lateral_friction")).into_iter();
    let mut given = given.chain(for_gazebo.flat_map(|it| it.all("mu1")));
    let mut material = PhysicsMaterial::default();
    let number = |it: &Element| {
        it.attribute("value").unwrap_or(&it.text).parse().ok().filter(|mu: &f32| (0.0..1e30).contains(mu))
    };
    if let Some(friction) = given.find_map(number) {
        (material.friction, material.friction_combine) = (friction, Some(Combine::Minimum));
    }
    material
}

/// A hull, or the triangles themselves if they are flat or are concave scenery.
fn shape_of(triangles: Vec<[Vec3; 3]>, is_scenery: bool) -> Result<Option<Shape>> {
    let mut points = triangles.as_flattened().to_vec();
    points.sort_unstable_by_key(|point| point.to_array().map(f32::to_bits));
    points.dedup();
    let (low, high) = points.iter().fold((Vec3::MAX, Vec3::MIN), |(low, high), &it| (low.min(it), high.max(it)));
    let filled = triangles.iter().map(|&[a, b, c]| (a - low).dot((b - low).cross(c - low))).sum::<f32>().abs() / 6.0;
    let hull = Shape::lean_hull(&points, HULL_TOLERANCE * low.distance(high));
    let shape = match hull.filter(|(_, volume)| !is_scenery || (filled / volume - 1.0).abs() < 1.0 - CONVEX) {
        Some((hull, _)) => hull,
        None if triangles.is_empty() => return Ok(None),
        None => {
            let index = |corner: &Vec3| {
                points.partition_point(|it| it.to_array().map(f32::to_bits) < corner.to_array().map(f32::to_bits))
            };
            let indices =
                triangles.as_flattened().iter().map(|corner| index(corner).min(points.len() - 1) as u32).collect();
            Shape::triangle_mesh(&Mesh::builder(points).indices(indices).build()?)
        }
    };
    Ok(shape.check(&PhysicsWorld::new_3d()).is_ok().then_some(shape))
}

/// One collider for all of a link's solids, and one for each of its surfaces.
pub(super) fn read(
    robot: &Element,
    link: &Element,
    is_scenery: bool,
    files: &mut Files<'_>,
    model: &mut Model,
) -> Result<Vec<Collider>> {
    let (mut solids, mut colliders) = (Vec::new(), Vec::new());
    for collision in link.all("collision") {
        match geometry::read(collision, link, files, model)? {
            None => {}
            Some((Geometry::Solid(shape), place)) => solids.push(shape.at(place.position).rotation(place.rotation)),
            Some((Geometry::Mesh(pieces), place)) => {
                for (matrix, parts) in pieces.iter() {
                    let (matrix, mut triangles) = (place.matrix() * *matrix, Vec::new());
                    for (mesh, _) in parts {
                        files.import.expand(256 + 36 * mesh.triangle_count() as u64)?;
                        let corner = |corner: u32| matrix.transform_point3(mesh.vertices()[corner as usize].position);
                        triangles.extend(mesh.triangles().iter().map(|corners| corners.map(corner)));
                    }
                    match shape_of(triangles, is_scenery)? {
                        Some(surface @ Shape::TriangleMesh { .. }) => colliders.push(Collider::new(surface)),
                        hull => solids.extend(hull.map(|hull| hull.at(Vec3::ZERO))),
                    }
                }
            }
        }
    }
    colliders.extend(match &solids[..] {
        [] => None,
        [only] => Some(Collider::new(only.shape.clone()).offset(only.offset).rotation(only.rotation)),
        _ => Some(Collider::new(Shape::compound(solids))),
    });
    let (material, world) = (surface(robot, link), PhysicsWorld::new_3d());
    colliders.into_iter().rev().map(|it| it.check(&world).map(|()| it.material(material))).collect()
}

/// Links do not collide if they are one body, or are next to each other, or overlap at rest or very near it.
pub(super) fn with_exceptions(
    rest: &Configuration<'_>,
    colliders: Vec<(usize, Collider)>,
    import: &Import<'_>,
) -> Result<Vec<LinkCollider>> {
    let parts = |it: &Collider| if let Shape::Compound { parts } = &it.shape { parts.len() } else { 1 };
    check_count(colliders.iter().map(|(_, it)| parts(it)).sum())?;
    let (links, groups) = (rest.kinematics().links(), rest.kinematics().rigid_groups(|_| false));
    let mut is_solid = vec![false; links.len()];
    colliders.iter().for_each(|&(link, _)| is_solid[groups[link].0] = true);
    // The nearest body with a collider that a link's body is joined to.
    let holder = |link: usize| {
        let above = |&body: &usize| {
            Some(groups[links[body].joint.as_ref().filter(|it| it.kind != RobotJointKind::Floating)?.parent].0)
        };
        std::iter::successors(above(&groups[link].0), above).find(|&body| is_solid[body])
    };
    let bodies: Vec<_> = colliders.iter().map(|&(link, _)| (groups[link].0, holder(link))).collect();

    let is_next = |a: usize, b: usize| {
        bodies[a].0 == bodies[b].0 || Some(bodies[a].0) == bodies[b].1 || Some(bodies[b].0) == bodies[a].1
    };
    let is_second = |a: usize, b: usize| {
        [(a, b), (b, a)].into_iter().any(|(a, b)| bodies[a].1.and_then(holder) == Some(bodies[b].0))
    };

    let mut ignored =
        Vec::from_iter((0..colliders.len()).map(|own| BTreeSet::from_iter((0..own).filter(|&it| is_next(own, it)))));
    find_overlaps(rest, &colliders, &|a, b| !is_next(a, b), &mut ignored, import)?;
    for signs in [[1.0, 1.0], [-1.0, -1.0], [1.0, -1.0], [-1.0, 1.0]] {
        let (joints, positions) = (rest.kinematics().joints(), rest.positions());
        let hinges =
            joints.zip(positions.values()).filter(|(it, _)| it.kind == RobotJointKind::Revolute && it.mimic.is_none());
        let turned = hinges
            .zip(signs.iter().cycle())
            .map(|((it, at), sign)| (it.name.clone(), it.clamp(at + sign * SMALL_TURN)));
        find_overlaps(&rest.with(JointValues::from_iter(turned))?, &colliders, &is_second, &mut ignored, import)?;
    }
    let done = colliders.into_iter().zip(ignored);
    Ok(done
        .map(|((link, collider), ignored)| LinkCollider { link, collider, ignored: Vec::from_iter(ignored) })
        .collect())
}

/// Adds to each collider's set the earlier ones that it overlaps, of those that `is_tried` admits.
fn find_overlaps(
    posed: &Configuration<'_>,
    colliders: &[(usize, Collider)],
    is_tried: &dyn Fn(usize, usize) -> bool,
    found: &mut [BTreeSet<usize>],
    import: &Import<'_>,
) -> Result<()> {
    let world = PhysicsWorld::new_3d();
    let mut solver = world.adapter().create(&world);
    for (index, (link, collider)) in colliders.iter().enumerate() {
        import.advance(1.0)?;
        let on_link = posed.poses()[*link];
        let on_link = Pose { position: on_link.position.as_vec3(), rotation: on_link.rotation.as_quat().normalize() };
        let pose = on_link * collider.scaled_pose(Vec3::ONE).0;
        let overlapped =
            solver.overlap(&collider.shape, Vec3::ONE, pose, &|node| is_tried(index, node.slot() as usize));
        found[index].extend(overlapped.iter().map(|node| node.slot() as usize));
        let owner = ColliderOwner { body: None, character: None };
        solver.add_collider(NodeId::from_parts(index as u32, NonZeroU32::MIN), collider, Vec3::ONE, owner, pose);
    }
    Ok(())
}
