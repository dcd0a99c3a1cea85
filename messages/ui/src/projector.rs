//! A view's camera, as the controls that are drawn over the scene need it.

use fourfold_core::{Layers, Rect, Up};
use glam::{DMat4, DVec4, Mat4, Quat, Vec2, Vec3};

/// Points are in the picture's space, which has the world's axes and an origin near the camera.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Projector {
    pub clip_from_scene: DMat4,
    pub rotation: Quat,
    /// In physical pixels.
    pub size: Vec2,
    /// Where the world's own origin is.
    pub world_origin: Vec3,
    pub layers: Layers,
    pub up: Up,
}

impl Projector {
    /// Where a point is in the picture, or beyond its edges, unless it is behind the camera.
    pub fn pixel(&self, point: Vec3) -> Option<Vec2> {
        let clip = self.clip_from_scene * point.as_dvec3().extend(1.0);
        let across = (clip.truncate().truncate() / clip.w).as_vec2();
        Some((across * Vec2::new(0.5, -0.5) + 0.5) * self.size).filter(|pixel| clip.w > 0.0 && pixel.is_finite())
    }

    /// The pixels at the ends of the part of a line that is in the picture or just beyond its edges.
    pub fn visible_part(&self, ends: [Vec3; 2]) -> Option<[Vec2; 2]> {
        let [from, to] = ends.map(|end| self.clip_from_scene * end.as_dvec3().extend(1.0));
        let mut span = [0.0_f64, 1.0];
        for side in [DVec4::X, DVec4::NEG_X, DVec4::Y, DVec4::NEG_Y].map(|side| side + DVec4::W * 1.1) {
            match [from, to].map(|end| end.dot(side)) {
                [..0.0, ..0.0] => return None,
                [first @ ..0.0, second] => span[0] = span[0].max(first / (first - second)),
                [first, second @ ..0.0] => span[1] = span[1].min(first / (first - second)),
                _ => {}
            }
        }
        let [from, to] = span.map(|share| self.pixel(ends[0].lerp(ends[1], share as f32)));
        Some([from?, to?]).filter(|_| span[0] <= span[1])
    }

    /// Where the line of sight through a pixel meets the near plane, and its direction.
    pub fn sight(&self, pixel: Vec2) -> (Vec3, Vec3) {
        let (across, inverse) = (self.across(pixel).as_dvec2(), self.clip_from_scene.inverse());
        let [near, farther] = [1.0, 0.5].map(|depth| inverse.project_point3(across.extend(depth)));
        (near.as_vec3(), (farther - near).normalize().as_vec3())
    }

    fn across(&self, pixel: Vec2) -> Vec2 {
        (pixel / self.size * 2.0 - 1.0) * Vec2::new(1.0, -1.0)
    }

    /// The length that one pixel covers at a point.
    pub fn pixel_size(&self, point: Vec3) -> f32 {
        let w = (self.clip_from_scene * point.as_dvec3().extend(1.0)).w;
        (2.0 * w / self.clip_from_scene.row(1).truncate().length()) as f32 / self.size.y
    }

    /// From the world to the clip space of a camera that sees only some pixels.
    pub fn cropped(&self, pixels: Rect) -> Mat4 {
        let [first, second] = [pixels.min, pixels.max].map(|corner| self.across(corner).as_dvec2());
        let crop = DMat4::from_scale((2.0 / (second - first).abs()).extend(1.0))
            * DMat4::from_translation(-first.midpoint(second).extend(0.0));
        (crop * self.clip_from_scene * DMat4::from_translation(self.world_origin.as_dvec3())).as_mat4()
    }
}
