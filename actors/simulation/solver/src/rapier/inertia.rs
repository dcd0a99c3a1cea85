//! Inertia tensors in 3D. Parry finds their principal axes with a formula that fails where two moments are equal or
//! the body is small, and does so for every sum, hull and mesh.

use glam::{DMat3, DQuat, DVec3, Mat3, Vec3};
use rapier3d::parry::shape::TypedShape;
use rapier3d::prelude::{MassProperties, Shape};

/// The integrals of density, of position and of its square over a solid, with positions measured from `origin`.
struct Moments {
    origin: DVec3,
    mass: f64,
    first: DVec3,
    second: DMat3,
}

impl Moments {
    fn about(origin: DVec3) -> Self {
        Self { origin, mass: 0.0, first: DVec3::ZERO, second: DMat3::ZERO }
    }

    fn add_solid(&mut self, solid: &MassProperties) {
        let (mass, center) = (f64::from(solid.mass()), solid.local_com.as_dvec3() - self.origin);
        let axes = DMat3::from_quat(solid.principal_inertia_local_frame.as_dquat().normalize());
        let moments = solid.principal_inertia().as_dvec3();
        self.mass += mass;
        self.first += center * mass;
        self.second += axes * DMat3::from_diagonal(moments.element_sum() / 2.0 - moments) * axes.transpose();
        self.second += square(center) * mass;
    }

    /// Adds the tetrahedron between a triangle and the origin, at a density of one.
    fn add_triangle(&mut self, corners: [Vec3; 3]) {
        let [a, b, c] = corners.map(|corner| corner.as_dvec3() - self.origin);
        let volume = a.dot(b.cross(c)) / 6.0;
        self.mass += volume;
        self.first += (a + b + c) * (volume / 4.0);
        self.second += (square(a) + square(b) + square(c) + square(a + b + c)) * (volume / 20.0);
    }

    fn times(&self, density: f64) -> MassProperties {
        if self.mass == 0.0 {
            return MassProperties::default();
        }
        let center = self.first / self.mass;
        let spread = (self.second - square(center) * self.mass) * density;
        let inertia = DMat3::from_diagonal(DVec3::splat(spread.diagonal().element_sum())) - spread;
        diagonalized((self.origin + center).as_vec3(), (self.mass * density) as f32, inertia)
    }
}

fn square(vector: DVec3) -> DMat3 {
    DMat3::from_cols(vector * vector.x, vector * vector.y, vector * vector.z)
}

/// Finds the principal axes by Jacobi's method.
fn diagonalized(center: Vec3, mass: f32, inertia: DMat3) -> MassProperties {
    let seen_along = |axes: DQuat| DMat3::from_quat(axes.conjugate()) * inertia * DMat3::from_quat(axes);
    let mut axes = DQuat::IDENTITY;
    for axis in (0..3).cycle().take(18) {
        let (seen, i, j) = (seen_along(axes), (axis + 1) % 3, (axis + 2) % 3);
        let (product, first, second) = (seen.col(i)[j], seen.col(i)[i], seen.col(j)[j]);
        if product.abs() > 1e-12 * (first + second).abs() {
            let (sine, cosine) = libm::sincos(libm::atan(2.0 * product / (first - second)) / 4.0);
            axes = (axes * DQuat::from_vec4((DVec3::AXES[axis] * sine).extend(cosine))).normalize();
        }
    }
    let moments = seen_along(axes).diagonal().max(DVec3::ZERO);
    MassProperties::with_principal_inertia_frame(center, mass, moments.as_vec3(), axes.as_quat())
}

pub(super) fn mass_properties(center: Vec3, mass: f32, inertia: Mat3) -> MassProperties {
    diagonalized(center, mass, inertia.as_dmat3())
}

pub(super) fn total_mass(parts: impl Iterator<Item = MassProperties>) -> MassProperties {
    let mut parts = parts.filter(|part| part.mass() > 0.0).peekable();
    let Some(first) = parts.next() else { return MassProperties::default() };
    if parts.peek().is_none() {
        return first;
    }
    let mut moments = Moments::about(first.local_com.as_dvec3());
    parts.chain([first]).for_each(|part| moments.add_solid(&part));
    moments.times(1.0)
}

pub(super) fn shape_mass(shape: &dyn Shape, density: f32) -> MassProperties {
    let enclosed = |points: &[Vec3], triangles: &[[u32; 3]]| {
        let mut moments =
            Moments::about(points.iter().map(|point| point.as_dvec3()).sum::<DVec3>() / points.len() as f64);
        triangles.iter().for_each(|triangle| moments.add_triangle(triangle.map(|corner| points[corner as usize])));
        moments.times(f64::from(density).copysign(moments.mass))
    };
    match shape.as_typed_shape() {
        TypedShape::TriMesh(mesh) => enclosed(mesh.vertices(), mesh.indices()),
        TypedShape::ConvexPolyhedron(hull) => {
            let (points, triangles) = hull.to_trimesh();
            enclosed(&points, &triangles)
        }
        TypedShape::Compound(compound) => {
            total_mass(compound.shapes().iter().map(|(pose, part)| shape_mass(&*part.0, density).transform_by(pose)))
        }
        _ => shape.mass_properties(density),
    }
}
