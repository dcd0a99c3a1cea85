//! The sizes at which a level of detail is drawn.

use fourfold_scene3d::{Level, LevelsOfDetail, Mesh, Sphere};

/// An instance's top byte says how far it has dissolved. `scene.wgsl` reads it.
const FADE_SHIFT: u32 = 24;
const FADE_STEPS: f32 = 127.0;
/// Set for the coarser of two levels, which shows in just the pixels that the finer does not.
const COMPLEMENT: u32 = 128;

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Band {
    /// Around all the levels, so that they agree on the size.
    pub(super) bounds: Sphere,
    /// The radius of the node's own mesh.
    pub(super) radius: f32,
    /// The least and the greatest, in logical pixels.
    sizes: [f32; 2],
    fade: f32,
}

impl Band {
    pub(super) fn of<'a>(levels: &'a LevelsOfDetail, own: &'a Mesh) -> impl Iterator<Item = (Level<'a>, Self)> {
        let Sphere { center, radius } = own.bounds();
        let reaches =
            levels.bands(own).map(|(level, _)| level.mesh().bounds()).map(|it| it.center.distance(center) + it.radius);
        let (bounds, fade) = (Sphere { center, radius: reaches.fold(0.0, f32::max) }, levels.fade_share());
        levels.bands(own).map(move |(level, sizes)| (level, Self { bounds, radius, sizes, fade }))
    }

    /// The bits to add to an instance of this size, if it is drawn. Unless it may `dissolve`, the level that shows most is.
    pub(crate) fn fade_bits(&self, pixels: f32, dissolve: bool) -> Option<u32> {
        let pixels = pixels.min(f32::MAX);
        // How much of what is finer than each bound shows.
        let [own, finer] = self.sizes.map(|size| {
            let share = if pixels < size { 0.0 } else { ((pixels - size) / (size * self.fade)).min(1.0) };
            (if dissolve { share } else { share.round() } * FADE_STEPS).round() as u32
        });
        let whole = FADE_STEPS as u32;
        let code = if finer > 0 { COMPLEMENT | finer } else { own % whole };
        (own > 0 && finer < whole).then_some(code << FADE_SHIFT)
    }
}
