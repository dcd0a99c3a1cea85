//! The meshes of the trees, each one unit tall. A model's two levels have the same limbs, and the middle one has fewer and larger
//! cards of leaves.

use std::f32::consts::TAU;
use std::ops::Range;
use std::sync::LazyLock;

use bytemuck::{Pod, Zeroable};
use fourfold::Random;
use fourfold::glam::{Vec2, Vec3};

use super::leaves::Foliage;
use crate::{Species, Tree, mix, smoothstep};

/// Each species has two.
const SPECIES: [Species; 4] = [Species::Spruce, Species::Pine, Species::Oak, Species::Birch];
pub(super) const MODELS: usize = 2 * SPECIES.len();

pub(super) fn model_of(tree: &Tree) -> usize {
    2 * tree.species as usize + (tree.variety * 256.0) as usize % 2
}

/// As `trees.wgsl` reads it.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(super) struct TreeVertex {
    pub(super) position: Vec3,
    pub(super) normal: Vec3,
    /// With the layer of the leaves' texture.
    pub(super) uv: Vec3,
    pub(super) color: Vec3,
    /// How open it is to the sky.
    pub(super) openness: f32,
}

#[derive(Default)]
pub(super) struct TreeMeshes {
    pub(super) vertices: Vec<TreeVertex>,
    pub(super) indices: Vec<u32>,
    /// Among the indices, each model's near level, and then each one's middle level.
    pub(super) meshes: Vec<Range<u32>>,
}

pub(super) static TREES: LazyLock<TreeMeshes> = LazyLock::new(|| {
    let mut all = TreeMeshes::default();
    for (is_near, model) in [true, false].into_iter().flat_map(|is_near| (0..MODELS).map(move |model| (is_near, model)))
    {
        let (start, species) = (all.indices.len() as u32, SPECIES[model / 2]);
        let mut builder =
            Builder { all: &mut all, species, is_near, limbs: Random::seeded(model as u64), cards: Random::seeded(99) };
        if species == Species::Spruce {
            builder.spruce()
        } else {
            builder.crowned()
        }
        all.meshes.push(start..all.indices.len() as u32);
    }
    all
});

struct Builder<'a> {
    all: &'a mut TreeMeshes,
    species: Species,
    is_near: bool,
    /// Both levels draw the same numbers from this.
    limbs: Random,
    cards: Random,
}

/// The form of a tree that has a crown of clumps on the ends of its limbs.
struct Crown {
    middle: f32,
    radii: Vec3,
    clumps: u32,
    clump: Vec3,
    /// Half the side of a near card.
    card: f32,
    foliage: Foliage,
    color: Vec3,
}

fn direction(random: &mut Random) -> Vec3 {
    random.rotation() * Vec3::X
}

impl Builder<'_> {
    fn quad(&mut self, vertex: impl Fn(Vec2) -> TreeVertex) {
        let first = self.all.vertices.len() as u32;
        self.all.vertices.extend([Vec2::ZERO, Vec2::X, Vec2::Y, Vec2::ONE].map(vertex));
        self.all.indices.extend([0, 1, 2, 2, 1, 3].map(|corner| first + corner));
    }

    /// A tube through some points, each with its radius.
    fn limb(&mut self, points: &[(Vec3, f32)], sides: u32) {
        let way = (points[points.len() - 1].0 - points[0].0).normalize();
        let ((right, up), first) = (way.any_orthonormal_pair(), self.all.vertices.len() as u32);
        for (&(middle, radius), side) in
            points.iter().flat_map(|point| (0..=sides).map(move |side| (point, side as f32 / sides as f32)))
        {
            let normal = right * (side * TAU).cos() + up * (side * TAU).sin();
            let color = match self.species {
                Species::Birch => Vec3::splat(0.08).lerp(Vec3::new(0.62, 0.6, 0.55), smoothstep(-0.02, 0.12, middle.y)),
                Species::Pine => {
                    Vec3::new(0.14, 0.1, 0.075).lerp(Vec3::new(0.33, 0.16, 0.07), smoothstep(0.2, 0.6, middle.y))
                }
                _ => Vec3::new(0.15, 0.115, 0.085),
            };
            let uv = Vec3::new(2.0 * side, middle.dot(way) * 12.0, Foliage::Bark as u32 as f32);
            self.all.vertices.push(TreeVertex { position: middle + normal * radius, normal, uv, color, openness: 0.6 });
        }
        let corners = (0..(points.len() as u32 - 1) * (sides + 1)).filter(|corner| corner % (sides + 1) != sides);
        self.all.indices.extend(
            corners.flat_map(|at| {
                [at, at + 1, at + sides + 1, at + sides + 1, at + 1, at + sides + 2].map(|it| first + it)
            }),
        );
    }

    /// It begins below the ground, so that it meets a slope. Returns where it is at any height.
    fn trunk(&mut self, top: f32, crookedness: f32) -> impl Fn(f32) -> Vec3 + use<> {
        let (lean, girth) = (direction(&mut self.limbs).with_y(0.0) * crookedness, self.species.girth());
        let at = move |height: f32| Vec3::Y * height + lean * (height.max(0.0) * 5.0).sin() * height;
        let shares: &[f32] = if self.is_near {
            &[-0.04, 0.0, 0.04, 0.15, 0.3, 0.45, 0.6, 0.8, 1.0]
        } else {
            &[-0.04, 0.04, 0.3, 0.6, 1.0]
        };
        let points: Vec<_> = shares
            .iter()
            .map(|&share| (at(share * top), girth * (1.05 - 0.9 * share + 0.5 * smoothstep(0.04, -0.04, share))))
            .collect();
        self.limb(&points, if self.is_near { 8 } else { 4 });
        at
    }

    fn spruce(&mut self) {
        _ = self.trunk(0.97, 0.0);
        let (lowest, spread) = (self.limbs.range(0.08..0.2), self.limbs.range(0.19..0.23));
        let (count, breadth) = if self.is_near { (230, 0.4) } else { (64, 0.66) };
        for index in 0..count {
            let share = (index as f32 / count as f32).powf(0.85);
            let height = mix(lowest, 0.985, share);
            let length = spread * (1.0 - share).powf(0.85) * self.cards.range(0.78..1.1) + 0.028;
            let out = Vec2::from_angle(index as f32 * 2.4 + self.cards.range(-0.3..0.3));
            let (out, aside) = (Vec3::new(out.x, 0.0, out.y), Vec3::new(-out.y, 0.0, out.x));
            let way = (out + Vec3::Y * (mix(-0.5, -0.15, share) + 1.1 * smoothstep(0.9, 1.0, share))) * length;
            let color = Vec3::new(0.05, 0.105, 0.045) * self.cards.range(0.85..1.2);
            // Two cards cross along the branch, so that it shows from above and from the side.
            for across in
                [aside + Vec3::Y * self.cards.range(-0.3..0.3), Vec3::Y * 0.8 + aside * self.cards.range(-0.4..0.4)]
            {
                self.quad(|uv| TreeVertex {
                    position: Vec3::Y * height + way * uv.y + across * (2.0 * uv.x - 1.0) * breadth * (length + 0.02),
                    normal: (out + Vec3::Y * 0.65).normalize(),
                    uv: uv.extend(Foliage::Frond as u32 as f32),
                    color,
                    openness: mix(0.15, 1.1, uv.y) * mix(0.7, 1.0, share),
                });
            }
        }
    }

    fn crowned(&mut self) {
        let crown = |middle, radii: [f32; 2], clumps, clump: [f32; 2], card, foliage, color: [f32; 3]| {
            let [radii, clump] = [radii, clump].map(|[across, up]| Vec3::new(across, up, across));
            Crown { middle, radii, clumps, clump, card, foliage, color: color.into() }
        };
        let form = match self.species {
            Species::Oak => crown(0.57, [0.3, 0.3], 24, [0.13, 0.1], 0.062, Foliage::Broad, [0.095, 0.175, 0.035]),
            Species::Birch => crown(0.62, [0.15, 0.3], 20, [0.085, 0.1], 0.052, Foliage::Small, [0.17, 0.26, 0.05]),
            _ => crown(0.74, [0.17, 0.21], 16, [0.095, 0.042], 0.046, Foliage::Needles, [0.07, 0.13, 0.05]),
        };
        let trunk = self.trunk(form.middle + form.radii.y * 0.8, 0.04);
        for index in 0..form.clumps {
            let rise = 1.0 - 1.85 * index as f32 / form.clumps as f32;
            let out = Vec2::from_angle(index as f32 * 2.4 + self.limbs.range(-0.5..0.5)) * (1.0 - rise * rise).sqrt();
            let middle = trunk(form.middle) + Vec3::new(out.x, rise, out.y) * form.radii * self.limbs.range(0.72..1.08);
            let (size, color) = (self.limbs.range(0.8..1.15), form.color * self.limbs.range(0.82..1.18));
            if self.is_near {
                let fork = trunk((middle.y - 0.8 * middle.with_y(0.0).length()).max(0.17));
                let (elbow, girth) = (fork.lerp(middle, 0.55) - Vec3::Y * 0.02, self.species.girth());
                self.limb(&[(fork, girth * 0.36), (elbow, girth * 0.22), (middle, girth * 0.06)], 4);
            }
            self.clump(&form, middle, size, color);
        }
    }

    fn clump(&mut self, form: &Crown, middle: Vec3, size: f32, color: Vec3) {
        let (count, card, spread) = if self.is_near { (26, form.card, 1.0) } else { (6, form.card * 1.95, 0.62) };
        for _ in 0..count {
            let out = direction(&mut self.cards);
            let centre = middle + out * form.clump * size * spread * self.cards.range(0.5..1.0);
            let facing = (out + direction(&mut self.cards) * 0.9 + Vec3::Y * 0.3).normalize_or(Vec3::Y);
            let right = facing.cross(direction(&mut self.cards)).normalize_or(Vec3::X);
            self.quad(|uv| {
                let position = centre + (right * (2.0 * uv.x - 1.0) + facing.cross(right) * (2.0 * uv.y - 1.0)) * card;
                let (in_crown, in_clump) =
                    ((position - Vec3::Y * form.middle) / (form.radii + form.clump), (position - middle) / form.clump);
                TreeVertex {
                    position,
                    normal: (in_crown.normalize_or_zero() + in_clump.normalize_or_zero() * 0.9 + Vec3::Y * 0.3)
                        .normalize(),
                    uv: uv.extend(form.foliage as u32 as f32),
                    color,
                    openness: (in_crown.length() * 0.75 + in_crown.y * 0.25 + in_clump.y * 0.15).clamp(0.15, 1.0),
                }
            });
        }
    }
}
