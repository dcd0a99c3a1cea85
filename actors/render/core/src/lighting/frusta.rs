//! What each of a light's shadow maps looks at.

use fourfold_core::Layers;
use fourfold_protocol::View;
use fourfold_scene2d::Tier;
use fourfold_scene3d::Shadows;
use glam::camera::rh::proj::directx;
use glam::{Affine3A, Mat3A, Mat4, UVec2, Vec2, Vec3, Vec3A};

use super::GpuLight;
use super::atlas::{Share, Tile};
use crate::Mirror;
use crate::batches::Batches;

/// A spot with a wider angle than this has six maps, as a point does.
pub(super) const WIDEST_SPOT: f32 = 1.2;

/// The share of a cascade over which it gives way to the next. `shadows.wgsl` has the same.
const OVERLAP: f32 = 0.2;

pub(super) struct Caster<'a> {
    pub(super) gpu_light: &'a GpuLight,
    pub(super) layers: Layers,
    pub(super) shadows: Shadows,
    pub(super) share: Share,
    pub(super) has_feature_casters: bool,
}

/// Into a space whose +Z is `back`.
fn facing(back: Vec3) -> Mat3A {
    let (x, y) = back.any_orthonormal_pair();
    Mat3A::from_cols(x.into(), y.into(), back.into()).transpose()
}

/// A sphere around a slice of the view, which keeps its size as the camera turns.
fn slice(view: &View, near: f32, far: f32) -> (Vec3A, f32) {
    let spread = |distance: f32| view.half_height_at(distance) * Vec2::new(view.aspect(), 1.0).length();
    let squared = |distance: f32| distance * distance + spread(distance).powi(2);
    let middle = ((squared(far) - squared(near)) / (2.0 * (far - near))).min(far);
    let radius = Vec2::new(far - middle, spread(far)).length().max(Vec2::new(middle - near, spread(near)).length());
    (view.pose.transform_point3a(Vec3A::NEG_Z * middle), radius)
}

/// The corners of a box round every mesh on some layers, in a light's space.
fn scene_box(light_from_world: Mat3A, layers: Layers, batches: &Batches, mirror: &Mirror) -> (Vec3A, Vec3A) {
    let groups = || {
        let in_scene = batches.list.iter().flatten().filter(|it| it.key.tier != Tier::Overlay);
        let groups = in_scene.flat_map(|batch| batch.members.groups().map(move |group| (batch, group)));
        groups.filter(|(_, group)| group.layers.intersects(layers)).map(|(batch, group)| {
            let bounds = batches.group_bounds(batch, group, mirror);
            (batch, group, bounds.map(|it| (light_from_world * it.middle, light_from_world.abs() * it.half, it.radius)))
        })
    };
    // The scene reaches at least to the inner side of each group's box, so only the groups at its edge need a closer look.
    let (mut low, mut high) = (Vec3A::INFINITY, Vec3A::NEG_INFINITY);
    for (middle, half, _) in groups().filter_map(|(.., bounds)| bounds) {
        (low, high) = (low.min(middle + half), high.max(middle - half));
    }
    for (batch, group, bounds) in groups() {
        if bounds.is_some_and(|(middle, half, radius)| {
            ((middle - half - radius).cmpge(low) & (middle + half + radius).cmple(high)).all()
        }) {
            continue;
        }
        for item in batches.items(batch, group, mirror).filter(|it| it.bounds.is_finite()) {
            let center = light_from_world * Vec3A::from_vec4(item.bounds);
            (low, high) = (low.min(center - item.bounds.w), high.max(center + item.bounds.w));
        }
    }
    (low, high)
}

impl Caster<'_> {
    fn tile(&self, clip_from_world: Mat4, share: Share, texel: f32) -> Tile {
        Tile { clip_from_world, share, texel, shadows: self.shadows, layers: self.layers }
    }

    /// How much larger than what it must hold a map is, so that the filter stays inside it.
    fn margin(&self, share: Share) -> f32 {
        let Shadows { softness, normal_bias, .. } = self.shadows;
        (1.0 + 2.0 * (softness + normal_bias.abs() + 1.0) / share.size.min_element().max(1) as f32).min(1.5)
    }

    /// One map of the whole scene if that is fine enough, or else one for each slice of the view. Slice `i` of `n` ends at
    /// `((i + 1) / n)²` of the reach, and begins a little before the last one ends.
    pub(super) fn cascades(&self, view: &View, (batches, mirror): (&Batches, &Mirror), tiles: &mut Vec<Tile>) {
        let light_from_world = facing(self.gpu_light.back);
        let (low, high) = scene_box(light_from_world, view.camera.layers, batches, mirror);
        let Shadows { reach, cascades, .. } = self.shadows;
        // What a render feature places has no bounds, and may be anywhere between the light and the rest.
        let is_unbounded =
            self.has_feature_casters || batches.keys().any(|key| key.is_shadow_caster() && key.instancer.is_some());
        let end = |index: f32| reach * (index.max(0.0) / cascades as f32).powi(2);
        let sphere = |near, far| {
            let (center, radius) = slice(view, near, far);
            (light_from_world * center, radius)
        };
        let mut fit = |center: Vec3A, side: f32, lowest: f32, share: Share| {
            // Edges stay still as long as the size changes in steps and the centre moves by whole texels.
            let side = (((side * self.margin(share)).log2() * 4.0).ceil() / 4.0).exp2();
            let texel = side / share.size.x as f32;
            let Vec2 { x, y } = (center.truncate() / texel).round() * texel - side / 2.0;
            // A body that has fallen far below the view must not use up the precision of depth.
            let (bottom, top) = if self.has_feature_casters {
                (lowest, high.z.max(center.z + side))
            } else {
                (low.z.max(lowest), high.z)
            };
            let (farthest, top) = (-bottom + 8.0 * texel, top + if is_unbounded { reach } else { 0.0 });
            let nearest = (-top).min(farthest - texel) - texel;
            let projection = directx::orthographic(x, x + side, y, y + side, farthest, nearest);
            tiles.push(self.tile(projection * Mat4::from_mat3a(light_from_world), share, texel));
        };
        let (scene_side, (focus, radius)) = ((high - low).truncate().max_element(), sphere(0.0, reach));
        // A cascade has half the side, so this is as fine as the second would be.
        let enough = if cascades == 1 { 2.0 * radius } else { 4.0 * sphere(end(1.0), end(2.0)).1 };
        if !self.has_feature_casters {
            if !(scene_side > 0.0 && scene_side.is_finite()) {
                return;
            }
            if scene_side < enough {
                return fit(low.midpoint(high), scene_side, focus.z - radius, self.share);
            }
        }
        for index in 0..cascades {
            let (center, radius) = sphere(end(index as f32 - OVERLAP), end(index as f32 + 1.0));
            fit(center, 2.0 * radius, center.z - radius, self.share.cell(UVec2::splat(cascades.min(2)), index));
        }
    }

    fn perspective(&self, back: Vec3, slope: f32, share: Share) -> Tile {
        let (slope, far) = (slope * self.margin(share), self.gpu_light.range);
        let projection = directx::perspective(2.0 * slope.atan(), 1.0, far, (far * 1e-3).min(0.02));
        let light_from_world =
            Affine3A::from_mat3(facing(back).into()) * Affine3A::from_translation(-self.gpu_light.position);
        self.tile(projection * light_from_world, share, 2.0 * slope / share.size.min_element() as f32)
    }

    pub(super) fn cone(&self, angle: f32) -> Tile {
        self.perspective(self.gpu_light.back, angle.tan(), self.share)
    }

    /// Looking along +X, -X, +Y and so on.
    pub(super) fn faces(&self) -> impl Iterator<Item = Tile> {
        let ways = Vec3::AXES.into_iter().flat_map(|axis| [axis, -axis]);
        ways.zip(0..).map(|(way, face)| self.perspective(-way, 1.0, self.share.cell(UVec2::new(3, 2), face)))
    }
}
