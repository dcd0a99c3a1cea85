//! The meshes of the water.

use crate::Land;

/// The sea is rings round the camera, each wider than the last. `water.wgsl` has the same counts.
const SECTORS: u16 = 192;
const RINGS: u16 = 212;

pub(super) fn sea_indices() -> Vec<u16> {
    let square = |index: u16| {
        let next = index - index % SECTORS + (index + 1) % SECTORS;
        [index, next, index + SECTORS, index + SECTORS, next, next + SECTORS]
    };
    (0..SECTORS * (RINGS - 1)).flat_map(square).collect()
}

/// A strip of triangles. Each vertex has its place, and the current in X and Z.
pub(super) fn river_vertices(land: &Land) -> Vec<[f32; 5]> {
    let sides =
        land.river().iter().flat_map(|point| [-1.0, 1.0].map(|side| (point, point.position.x + side * point.reach)));
    sides.map(|(point, x)| [x, point.position.y, point.position.z, point.velocity.x, point.velocity.z]).collect()
}
