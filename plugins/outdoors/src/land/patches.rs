//! Making patches. Each cuts whole cells of the base by a power of two, so its triangles divide those that it replaces, and its
//! border lies exactly on its neighbours' edges.

use fourfold::Result;
use fourfold::glam::{UVec2, Vec2};

use super::Grid;
use crate::noise::Noise;
use crate::{Patch, PatchShape, mix, smoothstep};

/// How wide the largest bumps of a rough patch are, in its cells.
const BUMP_CELLS: f32 = 20.0;

/// A rectangle of the base's cells, and into how many parts each of their sides is cut.
#[derive(Clone, Copy)]
pub(crate) struct Footprint {
    pub(crate) min: UVec2,
    pub(crate) max: UVec2,
    pub(crate) split: u32,
}

impl Footprint {
    /// A patch is at least as fine as those that it overlaps, since its border must follow their triangles.
    pub(crate) fn of_all((cells, cell): (UVec2, f32), patches: &[Patch]) -> Vec<Self> {
        let mut all: Vec<Self> = Vec::new();
        for patch in patches {
            let (middle, half) =
                (patch.middle / cell + cells.as_vec2() / 2.0, (patch.size / 2.0 + patch.blend.unwrap_or(cell)) / cell);
            let min = (middle - half).floor().as_uvec2().min(cells - 1);
            let split = patch.split(cell);
            let own = Self { min, max: (middle + half).ceil().as_uvec2().clamp(min + 1, cells), split };
            all.push(Self {
                split: all.iter().filter(|it| it.overlaps(own)).fold(split, |most, it| most.max(it.split)),
                ..own
            });
        }
        all
    }

    fn overlaps(self, other: Self) -> bool {
        self.min.cmplt(other.max).all() && other.min.cmplt(self.max).all()
    }

    pub(crate) fn samples(self) -> UVec2 {
        (self.max - self.min) * self.split + 1
    }

    /// Up to four rectangles that are all of it outside another.
    pub(super) fn without(self, hole: Self) -> Vec<Self> {
        if !self.overlaps(hole) {
            return vec![self];
        }
        let (Self { min, max, split }, low, high) = (self, hole.min.max(self.min), hole.max.min(self.max));
        let sides = [
            (min, max.with_y(low.y)),
            (min.with_y(high.y), max),
            (min.with_y(low.y), high.with_x(low.x)),
            (low.with_x(high.x), max.with_y(high.y)),
        ];
        sides
            .into_iter()
            .filter(|(min, max)| min.cmplt(*max).all())
            .map(|(min, max)| Self { min, max, split })
            .collect()
    }
}

/// A patch that has been made.
pub(crate) struct Refinement {
    pub(crate) footprint: Footprint,
    pub(crate) grid: Grid,
}

/// The grid that has the ground at a place.
pub(super) fn topmost<'a>(base: &'a Grid, patches: &'a [Refinement], place: Vec2) -> &'a Grid {
    patches.iter().map(|patch| &patch.grid).rfind(|grid| grid.contains(place)).unwrap_or(base)
}

pub(super) fn refine(base: &Grid, patches: &[Patch]) -> Result<Vec<Refinement>> {
    let mut made: Vec<Refinement> = Vec::new();
    for (patch, footprint) in patches.iter().zip(Footprint::of_all((base.samples - 1, base.cell), patches)) {
        let survey = match &patch.shape {
            PatchShape::Image { image, heights: [black, white] } => {
                let values = image.levels()?.into_iter().map(|level| mix(*black, *white, level)).collect();
                Some(Grid {
                    min: Vec2::ZERO,
                    cell: 1.0,
                    samples: UVec2::new(image.size().width, image.size().height),
                    values,
                })
            }
            _ => None,
        };
        let (cell, blend, bumps) =
            (base.cell / footprint.split as f32, patch.blend.unwrap_or(base.cell), Noise::new(1));
        let min = base.min + footprint.min.as_vec2() * base.cell;
        let grid = Grid::from_fn(min, cell, footprint.samples(), |_, place| {
            let before = topmost(base, &made, place).triangle_at(place).0;
            let outside = ((place - patch.middle).abs() - patch.size / 2.0).max(Vec2::ZERO).length();
            let own = match (&patch.shape, &survey) {
                _ if outside >= blend => return before,
                (_, Some(survey)) => survey.bilinear(((place - patch.middle) / patch.size + 0.5) * survey.size()),
                (&PatchShape::Level(height), _) => height,
                _ => base.bicubic(place),
            };
            let bump = if patch.roughness > 0.0 {
                bumps.fractal(place / (cell * BUMP_CELLS), 4) * patch.roughness
            } else {
                0.0
            };
            mix(own + bump, before, smoothstep(0.0, blend, outside))
        });
        made.push(Refinement { footprint, grid });
    }
    Ok(made)
}
