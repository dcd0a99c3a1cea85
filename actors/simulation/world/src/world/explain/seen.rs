//! Why a node is not seen.

use fourfold_core::{Extent, NodeId, Size};
use fourfold_graphics::LivePoints;
use fourfold_protocol::{ShownFrame, View};
use fourfold_scene3d::{AlphaMode, Camera, Grid, Instances, LiveMesh, Material, Materials, Mesh, Ray, Skin};
use glam::{Affine3A, Mat4, Vec3, Vec4, Vec4Swizzles};

use super::{Reason, Why};
use crate::particles::Emitter;
use crate::world::World;
use crate::{cameras, picking, widgets};

const DEFAULT_EXTENT: Extent = Extent { size: Size::new(1280, 720), scale_factor: 1.0 };
/// No more of the nodes below one are looked at, and no more of a mesh's triangles are looked for behind others.
const PART_LIMIT: usize = 256;
const SAMPLES: usize = 24;
/// About how many triangles of a large mesh are asked which way they face.
const TRIANGLE_LIMIT: usize = 1024;

/// What gives the latest frame of each view. A runtime puts one among its world's program data.
#[doc(hidden)]
#[derive(Default)]
pub struct ShownFrames(pub Option<Box<dyn Fn() -> Vec<ShownFrame> + Send + Sync>>);

/// A camera, placed in the world.
struct Sight {
    node: NodeId,
    camera: Camera,
    pose: Affine3A,
    extent: Extent,
}

impl Sight {
    fn clip_from_world(&self) -> Mat4 {
        self.camera.matrix(self.extent) * Mat4::from(self.pose.inverse())
    }

    /// The direction from a point to it.
    fn seen_from(&self, point: Vec3) -> Vec3 {
        let is_parallel = self.camera.matrix(self.extent).z_axis.w == 0.0;
        if is_parallel {
            self.pose.z_axis.into()
        } else {
            (Vec3::from(self.pose.translation) - point).normalize_or_zero()
        }
    }
}

impl World {
    pub(super) fn why_unseen(&self, node: NodeId) -> Vec<Reason> {
        let reasons = self.switched_off(node);
        if !reasons.is_empty() {
            return reasons;
        }
        let parts = self.graph.nodes.hierarchy.subtree(node.slot()).map(|slot| self.graph.nodes.id(slot));
        let parts: Vec<_> = parts.filter(|&part| self.draws(part)).take(PART_LIMIT + 1).collect();
        if parts.is_empty() {
            let text = "It has no mesh, shape, sprite, text or widget, and nor has any node below it.".into();
            return vec![Reason { why: Why::NoMesh, node, text }];
        }
        let sights = self.sights();
        let each = parts.iter().map(|&part| {
            self.switched_off(part).into_iter().next().or_else(|| self.why_out_of_sight(part, node, &sights))
        });
        let reasons: Option<Vec<_>> = each.collect();
        let first = reasons.filter(|_| parts.len() <= PART_LIMIT).and_then(|all| all.into_iter().next());
        let placed = |reason: Reason| match (parts[0] == node, parts.len()) {
            (true, _) => reason,
            (_, 1) => Reason {
                text: format!("What it draws is on {}. {}", self.graph.describe(parts[0]), reason.text),
                ..reason
            },
            _ => Reason {
                text: format!(
                    "No node below it is seen, and the first is {}. {}",
                    self.graph.describe(parts[0]),
                    reason.text
                ),
                ..reason
            },
        };
        first.map(placed).into_iter().collect()
    }

    fn switched_off(&self, node: NodeId) -> Vec<Reason> {
        let is_collapsed = |above: NodeId| {
            let axes = self.graph.nodes.local_matrix(above.slot()).matrix3;
            let zeros = [axes.x_axis, axes.y_axis, axes.z_axis].iter().filter(|axis| axis.length() == 0.0).count();
            zeros > 1
        };
        let reasons = [
            self.disabled(node),
            self.inherited(node, Why::Hidden, "is hidden", |above| matches!(self.is_visible(above), Ok(false))),
            self.inherited(node, Why::Transparent, "has an opacity of zero", |above| {
                matches!(self.opacity(above), Ok(0.0))
            }),
            self.inherited(node, Why::ZeroScale, "has a scale of zero", is_collapsed),
        ];
        reasons.into_iter().flatten().collect()
    }

    fn draws(&self, node: NodeId) -> bool {
        let is_custom = |store: &dyn fourfold_graph::AnyStore| {
            let is_own = self.registry.components.find(store.name()).is_ok_and(|(_, kind)| !kind.is_built_in);
            is_own && store.column().is_some() && store.contains(node.slot())
        };
        self.has::<Mesh>(node)
            || picking::is_flat(&self.graph, node.slot())
            || picking::own_bounds(&self.graph, node.slot()).is_some()
            || widgets::is_widget(&self.graph, node.slot())
            || self.has::<Emitter>(node)
            || self.has::<Grid>(node)
            || self.has::<LiveMesh>(node)
            || self.has::<LivePoints>(node)
            || self.graph.stores.all().any(is_custom)
    }

    /// `shown` is how a view last showed it, with where the world's origin was. That has the user's steering.
    fn sight(&self, node: NodeId, shown: Option<(&View, Vec3)>) -> Option<Sight> {
        let (mut camera, matrix) = (*self.get::<Camera>(node).ok()?, self.world_matrix(node).ok()?);
        let rig = cameras::camera_rig(&self.graph, node.slot()).map(|rig| rig.upright(self.up()));
        let matrix = match (rig, shown) {
            (Some(_), Some((view, origin))) if view.node == node && view.rig == rig => {
                camera.projection = view.camera.projection;
                Affine3A::from_translation(-origin) * view.pose
            }
            (Some(rig), _) => {
                let parent = self.parent(node).ok()?.and_then(|parent| self.world_matrix(parent).ok());
                parent.unwrap_or_default() * rig.transform(self.transform(node).ok()?.position).matrix()
            }
            _ => matrix,
        };
        let (_, rotation, position) = matrix.to_scale_rotation_translation();
        let extent = shown.map_or(DEFAULT_EXTENT, |(view, _)| view.extent);
        Some(Sight { node, camera, pose: Affine3A::from_rotation_translation(rotation, position), extent })
    }

    fn sights(&self) -> Vec<Sight> {
        // The views are no part of the state.
        self.graph.nodes.transient.note_use();
        let frames =
            self.program_data::<ShownFrames>().and_then(|it| it.0.as_ref()).map(|read| read()).unwrap_or_default();
        let views = frames
            .iter()
            .flat_map(|frame| frame.view.iter().chain(&frame.insets).map(|view| (view, frame.world_origin)));
        let shown: Vec<_> = views
            .filter(|(view, _)| self.can_see(view.node))
            .filter_map(|it| self.sight(it.0.node, Some(it)))
            .collect();
        if shown.is_empty() {
            self.camera().and_then(|node| self.sight(node, None)).into_iter().collect()
        } else {
            shown
        }
    }

    /// For a part of `whole`, whose other parts do not count as covering it.
    fn why_out_of_sight(&self, part: NodeId, whole: NodeId, sights: &[Sight]) -> Option<Reason> {
        let reason = |why, text: &str| Some(Reason { why, node: part, text: text.into() });
        let is_clear = |it: &Material| match it.alpha_mode {
            AlphaMode::Blend => it.color.a == 0.0 || !it.color_write,
            AlphaMode::Mask(least) => it.color.a < least || !it.color_write,
            _ => !it.color_write,
        };
        if self.get::<Material>(part).is_ok_and(is_clear) {
            return reason(Why::Transparent, "Its material is wholly transparent.");
        }
        if picking::follows_view(&self.graph, part.slot()) || widgets::is_widget(&self.graph, part.slot()) {
            return None;
        }
        if sights.is_empty() {
            return reason(Why::NoCamera, "The world has no camera that is enabled.");
        }
        let each = sights.iter().map(|sight| self.why_missed(part, whole, sight));
        each.collect::<Option<Vec<_>>>()?.into_iter().next()
    }

    fn why_missed(&self, part: NodeId, whole: NodeId, sight: &Sight) -> Option<Reason> {
        let (reason, layers) = (|why, text: String| Some(Reason { why, node: part, text }), self.layers(part).ok()?);
        if !layers.intersects(sight.camera.layers) {
            let (names, camera) = (Vec::from_iter(self.layer_names(layers)), self.graph.describe(sight.node));
            return reason(
                Why::WrongLayer,
                format!("It is on the layers {names:?}, and the camera on {camera} sees none of them."),
            );
        }
        let bounds @ (low, high) = picking::own_bounds(&self.graph, part.slot())?;
        let (points, clip_from_world) = (picking::corners(bounds), sight.clip_from_world());
        let depths = points.map(|point| -sight.pose.inverse().transform_point3(point).z);
        let corners = points.map(|point| clip_from_world * point.extend(1.0));
        let beyond = |side: Vec4| corners.iter().all(|corner| corner.dot(side - Vec4::W) > 0.0);
        let Camera { near, far, .. } = sight.camera;
        let places = [
            (depths.iter().all(|&depth| depth < near.min(0.0)), "behind the camera".into()),
            (depths.iter().all(|&depth| depth < near), format!("nearer than the camera's near distance of {near}")),
            (depths.iter().all(|&depth| depth > far), format!("beyond the camera's far distance of {far}")),
            (beyond(Vec4::NEG_X), "to the left of the view".into()),
            (beyond(Vec4::X), "to the right of the view".into()),
            (beyond(Vec4::Y), "above the view".into()),
            (beyond(Vec4::NEG_Y), "below the view".into()),
        ];
        if let Some((_, place)) = places.into_iter().find(|(holds, _)| *holds) {
            return reason(Why::OutsideView, format!("It is {place}."));
        }
        let mesh = self.get::<Mesh>(part).ok().filter(|mesh| !mesh.triangles().is_empty())?;
        let pixels = corners.map(|corner| corner.xy() / corner.w * sight.extent.size.as_vec2() / 2.0);
        if corners.iter().all(|corner| corner.w > 0.0) && pixels.iter().all(|pixel| pixel.distance(pixels[0]) < 0.7) {
            return reason(
                Why::TooSmall,
                format!("It is {} across, which is less than a pixel.", (high - low).max_element()),
            );
        }
        if self.has::<Instances>(part)
            || self.has::<Skin>(part)
            || self.has::<Materials>(part)
            || mesh.morph_target_count() > 0
        {
            return None;
        }
        let (matrix, is_two_sided) =
            (self.world_matrix(part).ok()?, self.get::<Material>(part).is_ok_and(|it| it.double_sided));
        let (vertices, handedness) = (mesh.vertices(), matrix.matrix3.determinant());
        let fronts =
            mesh.triangles().iter().step_by((mesh.triangles().len() / TRIANGLE_LIMIT) | 1).filter_map(|corners| {
                let [a, b, c] = corners.map(|corner| matrix.transform_point3(vertices[corner as usize].position));
                let (middle, normal) =
                    ((a + b + c) / 3.0, (b - a).cross(c - a).normalize_or_zero() * handedness.signum());
                let facing = normal.dot(sight.seen_from(middle));
                (if is_two_sided { facing.abs() } else { facing } > 1e-6).then_some([
                    middle,
                    a.lerp(middle, 0.02),
                    b.lerp(middle, 0.02),
                    c.lerp(middle, 0.02),
                ])
            });
        let (fronts, eye) = (Vec::from_iter(fronts.flatten()), Vec3::from(sight.pose.translation));
        match (fronts.is_empty(), eye.cmpgt(low).all() && eye.cmplt(high).all()) {
            (true, true) => {
                reason(Why::AroundCamera, "The camera is inside it, and its material is not double-sided.".into())
            }
            (true, false) if is_two_sided => reason(Why::FacingAway, "The camera sees it edge-on.".into()),
            (true, false) => {
                reason(Why::FacingAway, "It faces away from the camera, and its material is not double-sided.".into())
            }
            _ => self.cover_of(&fronts, whole, sight),
        }
    }

    /// Finds whether solid meshes are in front of each of some points.
    fn cover_of(&self, points: &[Vec3], whole: NodeId, sight: &Sight) -> Option<Reason> {
        let cover = |&point: &Vec3| {
            let (way, depth) = (sight.seen_from(point), -sight.pose.inverse().transform_point3(point).z);
            let reach = (depth - sight.camera.near) / way.dot(sight.pose.z_axis.into());
            let ray = fourfold_protocol::PickRay::from(Ray::new(point + way * reach, -way)).layers(sight.camera.layers);
            let pick = self.pick(ray).filter(|pick| (pick.point - point).dot(way) > 1e-4 * reach && reach > 0.0)?;
            let is_solid = |it: &Material| {
                it.alpha_mode == AlphaMode::Opaque && it.color_write && it.extensions().transmission == 0.0
            };
            let is_whole =
                self.lineage(pick.node).all(|above| above != whole && matches!(self.opacity(above), Ok(1.0)));
            (is_whole && self.has::<Mesh>(pick.node) && self.get::<Material>(pick.node).map_or(true, is_solid))
                .then_some(pick.node)
        };
        let covers: Option<Vec<_>> = points.iter().step_by(points.len().div_ceil(SAMPLES) | 1).map(cover).collect();
        let node = *covers?.first()?;
        Some(Reason { why: Why::Covered, node, text: format!("It is behind or inside {}.", self.graph.describe(node)) })
    }
}
