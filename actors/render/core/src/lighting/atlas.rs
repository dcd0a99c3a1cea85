//! Shares out one depth texture among the lights that cast shadows.

use fourfold_core::Layers;
use fourfold_scene3d::Shadows;
use glam::{Mat4, UVec2};

/// Every device is required to have textures this large.
const SIDE_LIMIT: u32 = 4096;

/// A rectangle of the atlas, in texels.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Share {
    pub corner: UVec2,
    pub size: UVec2,
}

impl Share {
    /// One cell of a grid over it.
    pub(super) fn cell(self, grid: UVec2, index: u32) -> Self {
        let size = self.size / grid;
        Self { corner: self.corner + UVec2::new(index % grid.x, index / grid.x) * size, size }
    }
}

/// One shadow map.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Tile {
    /// Depth is reversed, as the camera's is.
    pub clip_from_world: Mat4,
    pub share: Share,
    /// A texel's side in scene units, where clip space's W is one.
    pub texel: f32,
    pub shadows: Shadows,
    /// Those of what casts into it.
    pub(crate) layers: Layers,
}

fn area(all: impl Iterator<Item = Shadows>) -> u64 {
    all.map(|shadows| u64::from(shadows.resolution).pow(2)).sum()
}

pub(super) fn side_for(all: impl Iterator<Item = Shadows>) -> Option<u32> {
    let last = area(all).checked_sub(1)?;
    Some((last.isqrt() + 1).next_power_of_two().min(SIDE_LIMIT.into()) as u32)
}

/// The resolutions must not rise. Squares whose sides are falling powers of two then fill a Z-order curve with no gap.
pub(super) fn shares(side: u32, all: impl Iterator<Item = Shadows> + Clone) -> impl Iterator<Item = Share> {
    let wanted = area(all.clone());
    let (halvings, mut used) = ((0..7).find(|n| wanted >> (2 * n) <= u64::from(side).pow(2)).unwrap_or(7), 0);
    all.map(move |shadows| {
        let (side, start) = (shadows.resolution >> halvings, used);
        used += side * side;
        let every_other = |bits: u32| (0..16).map(|bit| (bits >> (2 * bit) & 1) << bit).sum();
        Share { corner: UVec2::new(every_other(start), every_other(start >> 1)), size: UVec2::splat(side) }
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn shares_never_overlap_and_are_halved_only_until_they_fit() {
        for (asked, first) in
            [(&[2048][..], 2048), (&[2048, 512, 512, 128], 2048), (&[2048; 5], 1024), (&[4096; 16], 1024)]
        {
            let all = asked.iter().map(|&side| Shadows::new().resolution(side));
            let side = side_for(all.clone()).unwrap();
            let shares: Vec<_> = shares(side, all).collect();
            assert_eq!(shares[0].size.x, first);
            for (index, a) in shares.iter().enumerate() {
                assert!((a.corner + a.size).max_element() <= side);
                let is_apart =
                    |b: &Share| (a.corner + a.size).cmple(b.corner).any() || (b.corner + b.size).cmple(a.corner).any();
                assert!(shares[..index].iter().all(is_apart));
            }
        }
    }
}
