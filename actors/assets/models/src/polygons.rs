//! Cutting a face into triangles.

use glam::{DVec2, DVec3, Vec3};

/// Twice a face's area, along its normal.
pub(crate) fn area_normal(count: usize, position: impl Fn(usize) -> Vec3) -> DVec3 {
    let at = |corner: usize| position(corner).as_dvec3() - position(0).as_dvec3();
    (2..count).map(|corner| at(corner - 1).cross(at(corner))).sum()
}

/// Adds the corners of triangles that cover a face and wind as it does. The face may be concave, and need not be quite flat.
pub(crate) fn triangulate<C: Copy>(corners: &[C], position: impl Fn(C) -> Vec3, triangles: &mut Vec<C>) {
    let count = corners.len();
    let at = |corner: usize| position(corners[corner % count]);
    let normal = if count > 3 { area_normal(count, at).try_normalize() } else { None };
    let turn =
        |corner: usize| (at(corner + 1) - at(corner)).as_dvec3().cross((at(corner + 2) - at(corner + 1)).as_dvec3());
    let Some(normal) = normal.filter(|&normal| (0..count).any(|corner| turn(corner).dot(normal) < 0.0)) else {
        return triangles.extend((2..count).flat_map(|corner| [0, corner - 1, corner].map(|it| corners[it])));
    };
    let across = normal.any_orthonormal_vector();
    let flat = |corner: usize| {
        let offset = at(corner).as_dvec3() - at(0).as_dvec3();
        DVec2::new(offset.dot(across), offset.dot(normal.cross(across)))
    };
    let mut indices = Vec::<u32>::new();
    earcut::Earcut::new().earcut((0..count).map(|corner| flat(corner).to_array()), &[], &mut indices);
    for [a, b, c] in indices.as_chunks().0.iter().map(|triangle: &[u32; 3]| triangle.map(|corner| corner as usize)) {
        let is_backwards = (flat(b) - flat(a)).perp_dot(flat(c) - flat(a)) < 0.0;
        triangles.extend(if is_backwards { [a, c, b] } else { [a, b, c] }.map(|corner| corners[corner]));
    }
}
