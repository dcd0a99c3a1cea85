//! Meshes that a line leaves as it moves: planes, tori, lathed and extruded shapes, and tubes.

use std::f32::consts::TAU;

use fourfold_core::{Result, Transform, require};
use glam::{Quat, Vec2, Vec3};

use super::parts::Parts;
use super::primitives::{SEGMENTS, WHITE, length, outwards};
use super::{Mesh, Primitive, Topology, Vertex};

/// Where an outline turns by more than 35 degrees, it has an edge. This is the cosine.
const SMOOTH: f32 = 0.819;
const TUBE_SIDES: u32 = 16;

/// A point of an outline, with the normal on its right and the share of the outline that is behind it.
#[derive(Clone, Copy)]
struct ProfilePoint {
    at: Vec2,
    normal: Vec2,
    share: f32,
}

/// A corner that is an edge comes twice. An outline that ends where it began is smooth there too.
fn profile_points(points: &[Vec2]) -> Result<Vec<ProfilePoint>> {
    require!(points.iter().all(|point| point.is_finite()), "a point of the outline is not finite");
    let mut points = points.to_vec();
    points.dedup();
    require!(points.len() >= 2, "an outline needs two different points");
    let sides: Vec<Vec2> = points.windows(2).map(|pair| pair[1] - pair[0]).collect();
    let (total, closed) = (sides.iter().map(|side| side.length()).sum::<f32>(), points.first() == points.last());
    let normal = |side: usize| -sides[side].perp().normalize_or_zero();
    let (mut found, mut behind, last) = (Vec::new(), 0.0, sides.len() - 1);
    for (index, &at) in points.iter().enumerate() {
        let before = index.checked_sub(1).or(closed.then_some(last)).map(normal);
        let after = (index <= last).then_some(index).or(closed.then_some(0)).map(normal);
        let normals = match before.zip(after).filter(|(before, after)| before.dot(*after) > SMOOTH) {
            Some((before, after)) => [Some((before + after).normalize()), None],
            None => [before.filter(|_| index > 0), after.filter(|_| index <= last)],
        };
        found.extend(normals.into_iter().flatten().map(|normal| ProfilePoint { at, normal, share: behind / total }));
        behind += sides.get(index).map_or(0.0, |side| side.length());
    }
    Ok(found)
}

impl Parts {
    /// Adds rows of vertices, top row first as seen from the front. Triangles with no area are left out.
    fn sheet(&mut self, columns: u32, vertices: impl IntoIterator<Item = Vertex>) {
        let first = self.vertices.len() as u32;
        self.vertices.extend(vertices);
        let cells = (first..self.vertices.len() as u32 - columns).filter(|at| (at - first) % columns < columns - 1);
        for triangle in cells.flat_map(|at| [[at, at + columns, at + columns + 1], [at, at + columns + 1, at + 1]]) {
            let [a, b, c] = triangle.map(|corner| self.vertices[corner as usize].position);
            if a != b && b != c && c != a {
                self.indices.extend(triangle);
            }
        }
    }
}

fn around(segments: u32) -> impl Iterator<Item = (f32, Vec3)> + Clone {
    (0..=segments).map(move |at| (at as f32 / segments as f32, outwards((at % segments) as f32 / segments as f32)))
}

/// The outline runs from the bottom up.
fn turned(outline: impl DoubleEndedIterator<Item = ProfilePoint>, segments: u32) -> Parts {
    let (mut parts, lift) = (Parts::default(), |point: Vec2, out: Vec3| out * point.x + Vec3::Y * point.y);
    let ring = |ProfilePoint { at, normal, share }| {
        around(segments).map(move |(u, out)| Vertex {
            position: lift(at, out),
            normal: lift(normal, out),
            uv: Vec2::new(u, 1.0 - share),
            color: WHITE,
        })
    };
    parts.sheet(segments + 1, outline.rev().flat_map(ring));
    parts
}

impl Mesh {
    /// A level rectangle of these full side lengths, centred on its node and facing +Y.
    pub fn plane(width: f32, depth: f32) -> Self {
        let vertex = |uv: Vec2| {
            let Vec2 { x, y } = (uv - 0.5) * Vec2::new(width, depth).map(length);
            Vertex { position: Vec3::new(x, 0.0, y), normal: Vec3::Y, uv, color: WHITE }
        };
        Self::from_parts([Vec2::ZERO, Vec2::Y, Vec2::ONE, Vec2::X].map(vertex).into(), vec![0, 1, 2, 0, 2, 3])
            .made_as(Primitive::Plane { size: [width, depth] })
    }

    /// A ring about Y. `radius` reaches the middle of the tube, and `tube` is the tube's own radius.
    pub fn torus(radius: f32, tube: f32) -> Self {
        let outline = (0..=TUBE_SIDES).map(|side| {
            let (sin, cos) = libm::sincosf(TAU * (side % TUBE_SIDES) as f32 / TUBE_SIDES as f32);
            let (normal, share) = (Vec2::new(-cos, -sin), side as f32 / TUBE_SIDES as f32);
            ProfilePoint { at: Vec2::X * length(radius) + normal * length(tube), normal, share }
        });
        let parts = turned(outline, 48);
        // A ring of no size has no triangles, which the scene refuses as it does a negative one.
        if parts.indices.is_empty() {
            Self::sphere(f32::NAN)
        } else {
            Self::assemble(parts).made_as(Primitive::Torus { radius, tube })
        }
    }

    /// An outline turned about Y. Each point is a radius and a height, and the outside is on the right as it goes, so a
    /// vase runs from the bottom up. Turns of over 35 degrees are sharp.
    ///
    /// # Errors
    ///
    /// A radius is negative, a point is not finite, or the outline sweeps no area.
    pub fn lathe(outline: &[Vec2]) -> Result<Self> {
        let profile_points = profile_points(outline)?;
        require!(outline.iter().all(|point| point.x >= 0.0), "a radius of the outline is negative");
        require!(outline.iter().any(|point| point.x > 0.0), "the outline lies on the axis");
        turned(profile_points.into_iter(), SEGMENTS).checked()
    }

    /// A round tube through the points, with flat ends, or with none if the last point is the first.
    ///
    /// # Errors
    ///
    /// There are not two different points, one is not finite, or the radius is not positive.
    pub fn tube(points: &[Vec3], radius: f32) -> Result<Self> {
        require!(radius > 0.0 && radius.is_finite(), "a tube's radius must be positive, not {radius}");
        require!(points.iter().all(|point| point.is_finite()), "a point of the tube is not finite");
        let mut points = points.to_vec();
        points.dedup();
        require!(points.len() >= 2, "a tube needs two different points");
        let (last, closed) = (points.len() - 1, points.first() == points.last());
        let side = |from: usize| (points[from + 1] - points[from]).normalize_or(Vec3::Y);
        // Each ring is the one before, turned as little as it can be, so that the tube does not twist.
        let (mut rings, mut turn, mut behind) = (Vec::new(), Quat::IDENTITY, 0.0);
        for (index, &point) in points.iter().enumerate() {
            let before = side(index.checked_sub(1).unwrap_or(if closed { last - 1 } else { 0 }));
            let after = side(if closed { index % last } else { index.min(last - 1) });
            turn =
                (Quat::from_rotation_arc(turn * Vec3::NEG_Y, (before + after).normalize_or(after)) * turn).normalize();
            behind += point.distance(points[index.saturating_sub(1)]);
            rings.push((point, turn, behind, (after - before).normalize_or_zero(), before.dot(after)));
        }
        let slip = rings[last].1.inverse() * rings[0].1 * Vec3::Z;
        let twist = if closed { libm::atan2f(slip.x, slip.z) } else { 0.0 };
        let ring = |&(point, turn, along, bend, cosine): &(Vec3, Quat, f32, Vec3, f32)| {
            // A mitre keeps the tube's thickness through a corner.
            let stretch = (2.0 / (1.0 + cosine).max(0.125)).sqrt() - 1.0;
            around(TUBE_SIDES).map(move |(u, _)| {
                let normal = turn * outwards(u + twist / TAU * along / behind);
                let position = point + (normal + bend * bend.dot(normal) * stretch) * radius;
                Vertex { position, normal, uv: Vec2::new(u, along / behind), color: WHITE }
            })
        };
        let mut parts = Parts::default();
        parts.sheet(TUBE_SIDES + 1, rings.iter().flat_map(ring));
        for (end, sign) in [(&rings[0], 1.0), (&rings[last], -1.0)].into_iter().filter(|_| !closed) {
            let rim = ring(end).map(|vertex| Vertex { normal: end.1 * Vec3::Y * sign, ..vertex });
            let mut rows: Vec<_> = rim.clone().map(|it| Vertex { position: end.0, ..it }).chain(rim).collect();
            rows.rotate_left(if sign < 0.0 { TUBE_SIDES as usize + 1 } else { 0 });
            parts.sheet(TUBE_SIDES + 1, rows);
        }
        parts.checked()
    }

    /// A flat mesh in the XY plane that faces +Z, such as a polygon, made solid and centred on that plane. Its groups
    /// are the front, the back and the sides.
    ///
    /// # Errors
    ///
    /// The mesh is not such a one, or the depth is not positive.
    pub fn extruded(&self, depth: f32) -> Result<Self> {
        require!(depth > 0.0 && depth.is_finite(), "an extrusion's depth must be positive, not {depth}");
        require!(
            self.topology() == Topology::Triangles && self.positions().all(|point| point.z == 0.0),
            "only triangles in the XY plane can be extruded"
        );
        let mut walls = Parts::default();
        for outline in self.outlines() {
            let profile_points = profile_points(&outline)?;
            let row = |v: f32| {
                profile_points.iter().map(move |it| Vertex {
                    position: it.at.extend(depth * (0.5 - v)),
                    normal: it.normal.extend(0.0),
                    uv: Vec2::new(it.share, v),
                    color: WHITE,
                })
            };
            walls.sheet(profile_points.len() as u32, row(0.0).chain(row(1.0)));
        }
        require!(!walls.indices.is_empty(), "the mesh has no outline to extrude");
        let face = Self::assemble(Parts { groups: Vec::new(), ..self.parts() });
        let end = |z: f32| (face.clone(), Transform::at(0.0, 0.0, z * depth / 2.0).scale(Vec3::new(1.0, 1.0, z)));
        Self::merged([end(1.0), end(-1.0), (walls.checked()?, Transform::IDENTITY)])
    }

    /// The loops of the sides that only one triangle has, each with the inside on its left and its start at its end.
    fn outlines(&self) -> Vec<Vec<Vec2>> {
        let place =
            |index: u32| (self.vertices()[index as usize].position.truncate() + 0.0).to_array().map(f32::to_bits);
        let mut sides = std::collections::BTreeSet::new();
        for [a, b, c] in self.indices().as_chunks::<3>().0.iter().map(|triangle| triangle.map(place)) {
            for (from, to) in [(a, b), (b, c), (c, a)].into_iter().filter(|(from, to)| from != to) {
                _ = sides.remove(&(to, from)) || sides.insert((from, to));
            }
        }
        let mut loops = Vec::new();
        while let Some((start, mut at)) = sides.pop_first() {
            let mut points = vec![start, at];
            while let Some(&side) = sides.range((at, [0; 2])..=(at, [u32::MAX; 2])).next().filter(|_| at != start) {
                sides.remove(&side);
                at = side.1;
                points.push(at);
            }
            loops.push(points.into_iter().map(|bits| Vec2::from(bits.map(f32::from_bits))).collect());
        }
        loops
    }
}
