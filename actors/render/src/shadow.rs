//! Fits the sun's shadow map to whichever is smaller, the scene or the near part of the view.

use fourfold_messages::{Tier, View};
use glam::camera::rh::proj::directx;
use glam::{Mat3A, Mat4, Vec2, Vec3, Vec3A};

use crate::batches::Batches;

/// The shadow map's side, in texels.
pub const SHADOW_MAP_SIZE: u32 = 2048;

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Shadow {
    /// Which of the picture's lamps casts it.
    pub lamp: usize,
    /// Depth is reversed, as the camera's is.
    pub clip_from_world: Mat4,
    /// A texel's side, in scene units.
    pub texel: f32,
    /// How far from the camera it reaches.
    pub reach: f32,
}

impl Shadow {
    pub(crate) fn fit(lamp: usize, towards_light: Vec3, reach: f32, view: &View, batches: &Batches) -> Option<Self> {
        let (x, y) = towards_light.any_orthonormal_pair();
        let light_from_world = Mat3A::from_cols(x.into(), y.into(), towards_light.into()).transpose();

        let (mut low, mut high) = (Vec3A::INFINITY, Vec3A::NEG_INFINITY);
        let items = batches
            .list
            .iter()
            .flatten()
            .filter(|batch| batch.key.tier != Tier::Overlay)
            .flat_map(|batch| &batch.items);
        for item in items.filter(|item| item.layers.intersects(view.camera.layers) && item.bounds.is_finite()) {
            let center = light_from_world * Vec3A::from_vec4(item.bounds);
            (low, high) = (low.min(center - item.bounds.w), high.max(center + item.bounds.w));
        }

        // A sphere around the near part of the view keeps its size as the camera turns.
        let far = reach.min(view.camera.far);
        let spread = |distance: f32| view.half_height_at(distance) * Vec2::new(view.aspect(), 1.0).length();
        let middle = ((far * far + spread(far).powi(2) - spread(0.0).powi(2)) / (2.0 * far)).min(far);
        let radius = Vec2::new(far - middle, spread(far)).length().max(Vec2::new(middle, spread(0.0)).length());
        let focus = light_from_world * view.pose.transform_point3a(Vec3A::NEG_Z * middle);

        let scene_side = (high - low).truncate().max_element();
        let (center, side) =
            if scene_side < 2.0 * radius { (low.midpoint(high), scene_side) } else { (focus, 2.0 * radius) };
        // Edges stay still as long as the size changes in steps and the centre moves by whole texels.
        let side = (((side * 1.01).log2() * 4.0).ceil() / 4.0).exp2();
        let texel = side / SHADOW_MAP_SIZE as f32;
        let corner = (center.truncate() / texel).round() * texel - side / 2.0;
        // A body that has fallen far below the view must not use up the precision of depth.
        let (nearest, farthest) = (-high.z - texel, -low.z.max(focus.z - radius) + 8.0 * texel);
        let projection = directx::orthographic(corner.x, corner.x + side, corner.y, corner.y + side, farthest, nearest);
        let clip_from_world = projection * Mat4::from_mat3a(light_from_world);
        (nearest < farthest && clip_from_world.is_finite()).then_some(Self { lamp, clip_from_world, texel, reach })
    }
}
