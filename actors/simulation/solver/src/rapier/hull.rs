//! Convex hulls with few corners. Parry searches all of a hull's corners for each contact.

use glam::Vec3;
use rapier3d::parry::transformation::try_convex_hull;

/// A round hull is cut off at about this many corners, whatever the tolerance.
const CORNER_LIMIT: usize = 400;

/// The corners of a hull that leaves no point further outside than `tolerance`, and its volume.
pub(crate) fn lean(points: &[Vec3], tolerance: f32) -> Option<(Vec<Vec3>, f32)> {
    let farthest =
        |along: Vec3| (0..points.len()).max_by(|&a, &b| points[a].dot(along).total_cmp(&points[b].dot(along)));
    // These four span a volume, however thin the points lie.
    let first = points[farthest(Vec3::new(0.6, 0.7, 0.8))?];
    let (mut chosen, mut spanned) = (vec![first], Vec::<Vec3>::new());
    for _ in 0..3 {
        let beyond = |point: Vec3| spanned.iter().fold(point - first, |rest, &axis| rest.reject_from_normalized(axis));
        let next =
            *points.iter().max_by(|&&a, &&b| beyond(a).length_squared().total_cmp(&beyond(b).length_squared()))?;
        spanned.push(beyond(next).try_normalize()?);
        chosen.push(next);
    }
    loop {
        let (corners, faces) = try_convex_hull(&chosen).ok()?;
        let faces = || faces.iter().map(|face| face.map(|corner| corners[corner as usize]));
        let outlier = |[a, b, c]: [Vec3; 3]| {
            let normal = (b - a).cross(c - a).try_normalize()?;
            farthest(normal).filter(|&it| (points[it] - a).dot(normal) > tolerance && !chosen.contains(&points[it]))
        };
        let mut added: Vec<_> = faces().filter_map(outlier).collect();
        added.sort_unstable();
        added.dedup();
        if added.is_empty() || chosen.len() + added.len() > CORNER_LIMIT {
            let volume = faces().map(|[a, b, c]| (a - first).dot((b - first).cross(c - first))).sum::<f32>() / 6.0;
            return Some((corners, volume));
        }
        chosen.extend(added.into_iter().map(|index| points[index]));
    }
}
