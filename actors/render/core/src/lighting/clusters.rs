//! Which lights can reach each cell of the view. The view is cut into slabs across, up and in depth, each with a bit for
//! each light, and a cell's lights are those that its three slabs share. That takes far less room than a list for each cell.

use fourfold_protocol::View;
use glam::{BVec3, Vec2, Vec3};

use super::GpuLight;

/// On each axis. `lights.wgsl` has the same.
const SLABS: usize = 32;

#[derive(Default)]
pub struct Clusters {
    /// For each axis and each slab in turn, `words` of them.
    pub masks: Vec<u32>,
    pub words: usize,
    /// The depth of the first slab, and one over that from there to the end of the last. Slabs are even in the square
    /// root of the share of it.
    pub depths: [f32; 2],
}

impl Clusters {
    pub(super) fn fill(&mut self, gpu_lights: &[GpuLight], view: &View) {
        self.words = gpu_lights.len().div_ceil(32);
        self.masks.clear();
        self.masks.resize(3 * SLABS * self.words, 0);
        let (clip_from_world, axes) = (view.clip_from_world(), view.pose.matrix3);
        let depth =
            |gpu_light: &GpuLight| axes.z_axis.dot(view.pose.translation - glam::Vec3A::from(gpu_light.position));
        let nearest = gpu_lights.iter().map(|it| depth(it) - it.range).fold(f32::MAX, f32::min).max(view.camera.near);
        let farthest = gpu_lights.iter().map(|it| depth(it) + it.range).fold(f32::MIN, f32::max).min(view.camera.far);
        self.depths = [nearest, (farthest - nearest).max(1e-6).recip()];
        for (index, gpu_light) in gpu_lights.iter().enumerate() {
            let (mut low, mut high) = (Vec2::MAX, Vec2::MIN);
            for corner in 0..8 {
                let signs = Vec3::select(BVec3::from([1, 2, 4].map(|bit| corner & bit == 0)), Vec3::ONE, Vec3::NEG_ONE);
                let clip = clip_from_world * (gpu_light.position + axes * signs * gpu_light.range).extend(1.0);
                let across = Vec2::new(clip.x, clip.y) / clip.w * 0.5 + 0.5;
                // A box that reaches behind the camera may be anywhere in the picture.
                (low, high) = if clip.w > 0.0 { (low.min(across), high.max(across)) } else { (Vec2::MIN, Vec2::MAX) };
            }
            let share = |depth: f32| ((depth - nearest) * self.depths[1]).max(0.0).sqrt();
            let (low, high) = (
                low.extend(share(depth(gpu_light) - gpu_light.range)),
                high.extend(share(depth(gpu_light) + gpu_light.range)),
            );
            for axis in 0..3 {
                let [first, last] = [low, high].map(|end| ((end[axis] * SLABS as f32) as usize).min(SLABS - 1));
                for slab in first..=last {
                    self.masks[(axis * SLABS + slab) * self.words + index / 32] |= 1 << (index % 32);
                }
            }
        }
    }
}
