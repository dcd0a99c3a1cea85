//! The view that a frame was drawn from, and the lines of sight through it.

use fourfold_core::{Extent, Layers, NodeId, OVERLAY_DEPTH, Size, Up, ViewId};
use fourfold_scene2d::{Eye, Tier};
use fourfold_scene3d::{Camera, CameraRig, Projection, Ray};
use fourfold_ui::Projector;
use glam::{Affine3A, DVec3, Mat3, Mat4, Quat, Vec2, Vec3, Vec4};
use serde::{Deserialize, Serialize};

/// What is on screen: the camera as it was posed for a frame.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct View {
    pub node: NodeId,
    pub camera: Camera,
    /// From the camera's space to the picture's, without scale.
    pub pose: Affine3A,
    /// The reference frame that the camera is in.
    pub frame: Option<NodeId>,
    /// From the camera's space to that frame's, or with none to the world's.
    pub pose_in_frame: Affine3A,
    /// As the scene has it, before any steering.
    pub rig: Option<CameraRig>,
    /// Counts the times that the scene has changed a camera or set a rig. No two cameras of a picture share a count.
    pub rig_count: u64,
    pub extent: Extent,
    /// For a reflection, the plane behind which nothing is drawn. The camera is behind it.
    pub mirror: Option<Vec4>,
}

impl View {
    pub fn aspect(&self) -> f32 {
        self.extent.size.width as f32 / self.extent.size.height as f32
    }

    /// From world space to clip space. Depth is reversed, 1 near and 0 far, which suits a float depth buffer.
    pub fn clip_from_world(&self) -> Mat4 {
        let projection = self.camera.matrix(self.extent);
        let cut = |plane| with_near_plane(projection, Mat4::from(self.pose).transpose() * plane);
        self.mirror.map_or(projection, cut) * Mat4::from(self.pose.inverse())
    }

    /// `world_origin` is where that is in the picture's space.
    pub fn projector(&self, world_origin: Vec3, up: Up) -> Projector {
        let camera_from_scene = glam::DMat4::from(self.pose.as_daffine3().inverse());
        Projector {
            clip_from_scene: self.camera.matrix(self.extent).as_dmat4() * camera_from_scene,
            rotation: Quat::from_mat3a(&self.pose.matrix3),
            size: self.extent.size.as_vec2(),
            world_origin,
            layers: self.camera.layers,
            up,
        }
    }

    /// What a mirror in a plane of unit normal shows, at half the size and with right and left exchanged.
    pub fn reflected(mut self, plane: Vec4) -> Self {
        let height = plane.dot(self.pose.translation.extend(1.0));
        let (plane, height) = if height < 0.0 { (-plane, -height) } else { (plane, height) };
        let (normal, Affine3A { matrix3: axes, translation }) = (plane.truncate().into(), self.pose);
        let [x, y, z] = [-axes.x_axis, axes.y_axis, axes.z_axis].map(|axis| axis.reflect(normal));
        self.pose = Affine3A::from_cols(x, y, z, translation - normal * 2.0 * height);
        let flip = Mat4::from_scale(Vec3::new(-1.0, 1.0, 1.0));
        match &mut self.camera.projection {
            Projection::Oblique { slant, .. } => slant.x = -slant.x,
            Projection::Custom(matrix) => *matrix = flip * *matrix * flip,
            _ => {}
        }
        let Extent { size, scale_factor } = self.extent;
        let size = Size::new(size.width.div_ceil(2), size.height.div_ceil(2));
        // A near plane through the camera would leave no range of depth.
        let mirror = Some(plane - Vec4::W * (self.camera.near - height).max(0.0));
        Self { extent: Extent { size, scale_factor: scale_factor / 2.0 }, mirror, ..self }
    }

    /// Half the picture's height, in scene units, at a distance from the camera.
    pub fn half_height_at(&self, distance: f32) -> f32 {
        let [at_camera, growth] = self.eye().pixel;
        (at_camera + growth * distance) * self.extent.logical().y / 2.0
    }

    pub fn eye(&self) -> Eye {
        let Mat4 { y_axis, z_axis, w_axis, .. } = self.camera.matrix(self.extent);
        let pixel = [w_axis.w, -z_axis.w].map(|w| 2.0 * w / (y_axis.y.abs() * self.extent.logical().y));
        Eye { pose: self.pose, pixel, y_down: y_axis.y < 0.0 }
    }

    /// Each takes a place across clip space, with a one after it. The first gives where its line of sight is level with
    /// the camera, and the second how that goes on for each unit of depth.
    pub fn rays(&self) -> [Mat3; 2] {
        let camera_from_clip = self.camera.matrix(self.extent).as_dmat4().inverse();
        let [right, up, middle] = [DVec3::X, DVec3::Y, DVec3::ZERO].map(|across| {
            let [near, farther] = [1.0, 0.5].map(|depth| camera_from_clip.project_point3(across.with_z(depth)));
            let way = (farther - near) / (near.z - farther.z);
            [near + way * near.z, way].map(|part| self.pose.transform_vector3(part.as_vec3()))
        });
        let starts = [Vec3::from(self.pose.translation), Vec3::ZERO];
        [0, 1].map(|at| Mat3::from_cols(right[at] - middle[at], up[at] - middle[at], middle[at] + starts[at]))
    }

    /// The line of sight through a pixel, starting on the near plane.
    pub fn sight(&self, pixel: Vec2) -> PickRay {
        let across = ((pixel / self.extent.size.as_vec2() * 2.0 - 1.0) * Vec2::new(1.0, -1.0)).as_dvec2();
        let camera_from_clip = self.camera.matrix(self.extent).as_dmat4().inverse();
        let [near, farther]: [DVec3; 2] = [1.0, 0.5].map(|depth| camera_from_clip.project_point3(across.extend(depth)));
        let direction = self.pose_in_frame.transform_vector3((farther - near).normalize().as_vec3()).normalize();
        PickRay {
            ray: Some(Ray::new(self.pose_in_frame.transform_point3(near.as_vec3()), direction)),
            frame: self.frame,
            layers: self.camera.layers,
            eye: Some(Eye { pose: self.pose_in_frame, ..self.eye() }),
            ..PickRay::at(pixel / self.extent.scale_factor)
        }
    }
}

/// Lengyel's oblique frustum, for reversed depth. The far plane tilts just enough to keep all that was in view.
fn with_near_plane(projection: Mat4, plane: Vec4) -> Mat4 {
    let in_clip = (projection.as_dmat4().inverse().transpose() * plane.as_dvec4()).as_vec4();
    let farthest = in_clip.x.abs() + in_clip.y.abs() + in_clip.z.max(0.0) + in_clip.w;
    let mut rows = projection.transpose();
    rows.z_axis = rows.w_axis - plane / farthest.max(1e-6);
    rows.transpose()
}

/// From the space of a tier to clip space, unless it needs a camera and there is none.
pub fn clip_from_tier(tier: Tier, view: Option<&View>, extent: Extent) -> Option<Mat4> {
    if tier == Tier::Overlay { Some(extent.clip_from_overlay()) } else { view.map(View::clip_from_world) }
}

/// A line of sight to pick along. One comes with the pointer, and a [`Ray`] in world space turns into one, which cannot
/// see what is in the space of the screen or the camera.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct PickRay {
    /// In the space of `frame`, where it is precise and stays with what it points at.
    #[doc(hidden)]
    pub ray: Option<Ray>,
    #[doc(hidden)]
    pub frame: Option<NodeId>,
    #[doc(hidden)]
    pub layers: Layers,
    /// In the same space.
    #[doc(hidden)]
    pub eye: Option<Eye>,
    /// In logical pixels of the camera's picture.
    #[doc(hidden)]
    pub in_viewport: Option<Vec2>,
    /// In logical pixels of the whole view.
    #[doc(hidden)]
    pub on_screen: Option<Vec2>,
    /// A widget that it stops at, and the place in that. It then sees only what the widget holds.
    #[doc(hidden)]
    pub within: Option<(NodeId, Vec2)>,
    /// The view that it is through, which does not see what belongs to another.
    #[doc(hidden)]
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub view: Option<ViewId>,
}

impl PickRay {
    /// Has it see only the nodes on these layers, and those on the screen.
    #[must_use]
    pub const fn layers(self, layers: Layers) -> Self {
        Self { layers, ..self }
    }

    /// At a place on the screen, with no camera.
    #[doc(hidden)]
    pub const fn at(place: Vec2) -> Self {
        Self {
            ray: None,
            frame: None,
            layers: Layers::ALL,
            eye: None,
            in_viewport: Some(place),
            on_screen: Some(place),
            within: None,
            view: None,
        }
    }

    /// The ray through a place on the screen, in the screen's own space.
    #[doc(hidden)]
    pub fn through(place: Vec2) -> Ray {
        Ray::new(place.extend(OVERLAY_DEPTH), Vec3::NEG_Z)
    }
}

impl From<Ray> for PickRay {
    fn from(ray: Ray) -> Self {
        Self { ray: Some(ray), in_viewport: None, on_screen: None, ..Self::at(Vec2::ZERO) }
    }
}
