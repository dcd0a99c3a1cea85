//! Solids, and what makes one degenerate.

use std::sync::Arc;

use fourfold_core::{Result, require};
use fourfold_scene3d::Mesh;
use glam::{Mat3, Quat, Vec2, Vec3};
use serde::{Deserialize, Serialize};

use crate::{Dimension, PhysicsFeature, PhysicsWorld, Pose, is_non_negative, is_positive};

/// A solid. The sizes mean what those of the mesh with the same name do, and it is checked where it enters a world.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub enum Shape {
    /// A box, or in 2D a rectangle.
    Cuboid {
        /// Its full side lengths.
        size: Vec3,
    },
    /// A ball, or in 2D a circle.
    Sphere {
        /// Its radius.
        radius: f32,
    },
    /// A cylinder along Y with round ends.
    Capsule {
        /// Its radius.
        radius: f32,
        /// The length of the straight part.
        length: f32,
    },
    /// A cylinder along Y, in 3D.
    Cylinder {
        /// Its radius.
        radius: f32,
        /// Its full height.
        height: f32,
    },
    /// A cone along Y with its tip at the top, in 3D.
    Cone {
        /// The radius of its base.
        radius: f32,
        /// Its full height.
        height: f32,
    },
    /// The least convex solid that holds some points.
    ConvexHull {
        /// The points.
        points: Arc<[Vec3]>,
    },
    /// A mesh's triangles. In 3D it is a hollow surface, which suits what does not move, and in 2D it is filled.
    TriangleMesh {
        /// The mesh.
        mesh: Mesh,
    },
    /// Ground in 3D, with the triangles of [`Mesh::height_field`].
    HeightField {
        /// Its extent in X and Z.
        size: Vec2,
        /// How many heights a row has.
        columns: usize,
        /// Rows along +X, which follow each other along +Z.
        heights: Arc<[f32]>,
    },
    /// A filled outline in 2D, which may be concave.
    Polygon {
        /// Its corners, either way round.
        corners: Arc<[Vec2]>,
    },
    /// Joined segments in 2D, with no inside, which are solid from both sides.
    Polyline {
        /// Its points.
        points: Arc<[Vec2]>,
    },
    /// The edge of 2D ground, on whose joins nothing catches. The open side is to the left of its direction, so a
    /// floor runs along +X and a room's walls run counter-clockwise.
    Chain {
        /// Its points.
        points: Arc<[Vec2]>,
        /// Whether the last is joined to the first.
        closed: bool,
    },
    /// Several solids as one. A part may not be a compound, a 3D mesh, a height field, a polyline or a chain.
    Compound {
        /// The parts.
        parts: Arc<[ShapePart]>,
    },
}

/// One part of a [`Shape::Compound`].
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct ShapePart {
    /// The solid.
    pub shape: Shape,
    /// Where it is.
    pub offset: Vec3,
    /// How it is turned.
    pub rotation: Quat,
}

impl ShapePart {
    /// For a solver: where it is in a compound of some scale, and the scale along its own axes.
    pub fn scaled_pose(&self, scale: Vec3) -> (Pose, Vec3) {
        scaled_pose(self.offset, self.rotation, scale)
    }

    /// Turns the part.
    #[must_use]
    pub fn rotation(self, rotation: Quat) -> Self {
        Self { rotation, ..self }
    }
}

/// Where something that is placed in a scaled space is, and the scale along its own axes. A mirror carries over to those.
pub(crate) fn scaled_pose(offset: Vec3, rotation: Quat, scale: Vec3) -> (Pose, Vec3) {
    if rotation == Quat::IDENTITY {
        return (Pose { position: offset * scale, rotation }, scale);
    }
    let rotation = rotation.normalize();
    let axes = Mat3::from_diagonal(scale) * Mat3::from_quat(rotation);
    let scale_of_axes = Vec3::new(axes.x_axis.length(), axes.y_axis.length(), axes.z_axis.length());
    let signs = scale.signum();
    let rotation = Quat::from_vec4((rotation.xyz() * signs * signs.element_product()).extend(rotation.w));
    (Pose { position: offset * scale, rotation }, scale_of_axes * signs)
}

/// Whether the points reach out in so many directions, by more than rounding.
fn spans(points: &[Vec3], directions: usize) -> bool {
    let mut offsets: Vec<Vec3> = points.iter().map(|&point| point - points[0]).collect();
    let mut longest = 0.0;
    (0..directions).all(|_| {
        let reach = offsets.iter().copied().max_by(|a, b| a.length_squared().total_cmp(&b.length_squared()));
        let reach = reach.unwrap_or_default();
        longest = reach.length().max(longest);
        let along = reach.normalize_or_zero();
        offsets.iter_mut().for_each(|offset| *offset -= along * offset.dot(along));
        reach.length() > 1e-5 * longest
    })
}

impl Shape {
    /// A box of these full side lengths.
    pub const fn cuboid(width: f32, height: f32, depth: f32) -> Self {
        Self::Cuboid { size: Vec3::new(width, height, depth) }
    }

    /// A ball.
    pub const fn sphere(radius: f32) -> Self {
        Self::Sphere { radius }
    }

    /// A cylinder along Y with round ends. `length` is that of the straight part.
    pub const fn capsule(radius: f32, length: f32) -> Self {
        Self::Capsule { radius, length }
    }

    /// A cylinder along Y.
    pub const fn cylinder(radius: f32, height: f32) -> Self {
        Self::Cylinder { radius, height }
    }

    /// A cone along Y with its tip at the top.
    pub const fn cone(radius: f32, height: f32) -> Self {
        Self::Cone { radius, height }
    }

    /// A box with no depth, for a 2D world.
    pub const fn rectangle(width: f32, height: f32) -> Self {
        Self::cuboid(width, height, 0.0)
    }

    /// What a 2D world makes of a ball.
    pub const fn circle(radius: f32) -> Self {
        Self::sphere(radius)
    }

    /// The least convex solid that holds the points.
    pub fn convex_hull(points: impl IntoIterator<Item = Vec3>) -> Self {
        Self::ConvexHull { points: points.into_iter().collect() }
    }

    /// A mesh's triangles, exactly.
    pub fn triangle_mesh(mesh: &Mesh) -> Self {
        Self::TriangleMesh { mesh: mesh.clone() }
    }

    /// Convex parts that come near to a concave 3D mesh, for a body that moves. This can take seconds.
    ///
    /// # Errors
    ///
    /// The mesh encloses no volume.
    #[cfg(feature = "physics-3d")]
    pub fn convex_parts(mesh: &Mesh) -> Result<Self> {
        let (points, world): (Vec<_>, _) = (mesh.positions().collect(), PhysicsWorld::new_3d());
        require!(mesh.triangle_count() > 0 && spans(&points, 3), "the mesh is flat, so it has no convex parts");
        let hulls =
            crate::rapier::three::decompose(&points, mesh.indices().as_chunks().0).into_iter().map(Self::convex_hull);
        let shape = Self::compound(hulls.filter(|hull| hull.check(&world).is_ok()).map(|hull| hull.at(Vec3::ZERO)));
        shape.check(&world).map(|()| shape)
    }

    /// The convex hull of as few of the points as leave none further outside than `tolerance`, with its volume. There is none if they are
    /// flat.
    #[cfg(feature = "physics-3d")]
    #[doc(hidden)]
    pub fn lean_hull(points: &[Vec3], tolerance: f32) -> Option<(Self, f32)> {
        let hull = spans(points, 3).then(|| crate::rapier::hull::lean(points, tolerance)).flatten();
        hull.map(|(corners, volume)| (Self::convex_hull(corners), volume))
    }

    /// Ground, from what [`Mesh::height_field`] takes.
    pub fn height_field(size: Vec2, columns: usize, heights: &[f32]) -> Self {
        Self::HeightField { size, columns, heights: heights.into() }
    }

    /// A filled outline, which may be concave.
    pub fn polygon(corners: &[Vec2]) -> Self {
        Self::Polygon { corners: corners.into() }
    }

    /// Joined segments that are solid from both sides.
    pub fn polyline(points: &[Vec2]) -> Self {
        Self::Polyline { points: points.into() }
    }

    /// The edge of ground, whose open side is to the left of its direction.
    pub fn chain(points: &[Vec2]) -> Self {
        Self::Chain { points: points.into(), closed: false }
    }

    /// A [`chain`](Self::chain) whose last point is joined to its first.
    pub fn closed_chain(points: &[Vec2]) -> Self {
        Self::Chain { points: points.into(), closed: true }
    }

    /// Several solids as one, each from [`at`](Self::at).
    pub fn compound(parts: impl IntoIterator<Item = ShapePart>) -> Self {
        Self::Compound { parts: parts.into_iter().collect() }
    }

    /// This solid as a part of a compound.
    pub fn at(self, offset: Vec3) -> ShapePart {
        ShapePart { shape: self, offset, rotation: Quat::IDENTITY }
    }

    /// How far it goes from its origin along each axis, at most.
    pub(crate) fn extent(&self) -> Vec3 {
        let farthest = |points: &mut dyn Iterator<Item = Vec3>| points.map(Vec3::abs).fold(Vec3::ZERO, Vec3::max);
        match self {
            Self::Cuboid { size } => size / 2.0,
            Self::Sphere { radius } => Vec3::splat(*radius),
            Self::Capsule { radius, length } => Vec3::new(*radius, radius.max(length / 2.0), *radius),
            Self::Cylinder { radius, height } | Self::Cone { radius, height } => {
                Vec3::new(*radius, height / 2.0, *radius)
            }
            Self::ConvexHull { points } => farthest(&mut points.iter().copied()),
            Self::TriangleMesh { mesh } => farthest(&mut mesh.positions()),
            Self::HeightField { size, heights, .. } => {
                farthest(&mut heights.iter().map(|&height| Vec3::new(size.x / 2.0, height, size.y / 2.0)))
            }
            Self::Polygon { corners: points } | Self::Polyline { points } | Self::Chain { points, .. } => {
                farthest(&mut points.iter().map(|point| point.extend(0.0)))
            }
            Self::Compound { parts } => {
                let extent = |part: &ShapePart| Mat3::from_quat(part.rotation.normalize()).abs() * part.shape.extent();
                farthest(&mut parts.iter().map(|part| (part.offset.abs() + extent(part)).min(Vec3::MAX)))
            }
        }
    }

    /// The sides of a box round it.
    #[doc(hidden)]
    pub fn size(&self) -> Vec3 {
        let span = |points: &mut dyn Iterator<Item = Vec3>| {
            let (low, high) = points.fold((Vec3::MAX, Vec3::MIN), |(low, high), it| (low.min(it), high.max(it)));
            (high - low).max(Vec3::ZERO)
        };
        match self {
            Self::Capsule { radius, length } => Vec3::splat(2.0 * radius) + Vec3::Y * length,
            Self::ConvexHull { points } => span(&mut points.iter().copied()),
            Self::TriangleMesh { mesh } => span(&mut mesh.positions()),
            Self::Polygon { corners } => span(&mut corners.iter().map(|corner| corner.extend(0.0))),
            _ => 2.0 * self.extent(),
        }
    }

    /// What a solver needs for it.
    pub fn feature(&self) -> PhysicsFeature {
        match self {
            Self::Cuboid { .. } => PhysicsFeature::Cuboid,
            Self::Sphere { .. } => PhysicsFeature::Sphere,
            Self::Capsule { .. } => PhysicsFeature::Capsule,
            Self::Cylinder { .. } => PhysicsFeature::Cylinder,
            Self::Cone { .. } => PhysicsFeature::Cone,
            Self::ConvexHull { .. } => PhysicsFeature::ConvexHull,
            Self::TriangleMesh { .. } => PhysicsFeature::TriangleMesh,
            Self::HeightField { .. } => PhysicsFeature::HeightField,
            Self::Polygon { .. } => PhysicsFeature::Polygon,
            Self::Polyline { .. } => PhysicsFeature::Polyline,
            Self::Chain { .. } => PhysicsFeature::Chain,
            Self::Compound { .. } => PhysicsFeature::Compound,
        }
    }

    #[doc(hidden)]
    pub fn check(&self, world: &PhysicsWorld) -> Result<()> {
        world.capabilities().require(self.feature())?;
        let flat = world.dimension == Dimension::Two;
        let seen = |point: Vec3| if flat { point.with_z(0.0) } else { point };
        // The solver's contact tests overflow on much more.
        let is_positive = |size: f32| is_positive(size) && size <= 1e12;
        let solid = match self {
            Self::Cuboid { size } => {
                require!(
                    flat || size.z != 0.0,
                    "the depth must be positive. A rectangle needs a `PhysicsWorld::new_2d`"
                );
                is_positive(size.x) && is_positive(size.y) && (flat || is_positive(size.z))
            }
            Self::Sphere { radius } => is_positive(*radius),
            Self::Capsule { radius, length } => is_positive(*radius) && is_non_negative(*length) && *length <= 1e12,
            Self::Cylinder { radius, height } | Self::Cone { radius, height } => {
                is_positive(*radius) && is_positive(*height)
            }
            Self::ConvexHull { points } => {
                require!(points.iter().all(|point| point.is_finite()), "a point of the convex hull is not finite");
                let points: Vec<_> = points.iter().copied().map(seen).collect();
                require!(spans(&points, if flat { 2 } else { 3 }), "the convex hull's points enclose nothing");
                true
            }
            Self::TriangleMesh { mesh } => {
                mesh.check()?;
                let has_area = |[a, b, c]: [Vec3; 3]| seen(b - a).cross(seen(c - a)) != Vec3::ZERO;
                require!(triangles(mesh).any(has_area), "the mesh has no triangle with an area");
                true
            }
            Self::HeightField { size, columns, heights } => Mesh::check_height_field(*size, *columns, heights)? > 0,
            Self::Polygon { corners } => Mesh::polygon(corners)?.triangle_count() > 0,
            Self::Polyline { points } | Self::Chain { points, .. } => {
                require!(points.iter().all(|point| point.is_finite()), "a point of the line is not finite");
                require!(points.windows(2).any(|ends| ends[0] != ends[1]), "the line needs two different points");
                true
            }
            Self::Compound { parts } => {
                require!(!parts.is_empty(), "the compound shape has no parts");
                for ShapePart { shape, offset, rotation } in parts.iter() {
                    use PhysicsFeature::{Chain, Compound, HeightField, Polyline, TriangleMesh};
                    let kind = shape.feature();
                    let nests =
                        matches!(kind, Chain | Compound | HeightField | Polyline) || (kind == TriangleMesh && !flat);
                    require!(!nests, "{kind} cannot be parts of a compound. Put colliders on child nodes");
                    require!(
                        offset.is_finite() && rotation.length_squared().is_normal(),
                        "a part's offset or rotation is not finite, or its rotation is zero"
                    );
                    shape.check(world)?;
                }
                true
            }
        };
        require!(solid, "the collider's sizes must be positive and finite, up to 1e12, and it is a {self:?}");
        Ok(())
    }
}

pub(crate) fn triangles(mesh: &Mesh) -> impl Iterator<Item = [Vec3; 3]> {
    let corners = mesh.indices().as_chunks::<3>().0.iter().take(mesh.triangle_count());
    corners.map(|corners| corners.map(|corner| mesh.vertices()[corner as usize].position))
}
