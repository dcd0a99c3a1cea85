//! Where a gizmo's handles are on the screen, and what dragging each does. Drawing and pointing must agree on the first.

use std::f32::consts::TAU;

use fourfold_core::{NodeId, Transform};
use glam::{Affine3A, Quat, Vec2, Vec3};

use crate::{Gizmo, GizmoMode, Projector};

/// In logical pixels: the length of an axis, and how near a handle the pointer must be.
const REACH: f32 = 92.0;
const GRIP: f32 = 8.0;
const RING_SIDES: usize = 64;
/// A plane whose normal is this near to square with the line of sight is taken to be seen edge-on.
const EDGE_ON: f32 = 0.2;

/// A node that a gizmo holds. Places are in the picture's space.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct GizmoTarget {
    pub node: NodeId,
    pub transform: Transform,
    pub parent: Affine3A,
}

impl GizmoTarget {
    fn pivot(&self) -> Vec3 {
        self.parent.transform_point3(self.transform.position + self.transform.pivot)
    }
}

/// A part of a gizmo. An axis is 0, 1 or 2.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Handle {
    Axis(usize),
    /// By its normal.
    Plane(usize),
    /// It moves across the view, turns about the line of sight, or scales evenly.
    Whole,
}

impl Handle {
    /// What feedback knows it by.
    pub fn number(self) -> usize {
        match self {
            Self::Axis(axis) => axis,
            Self::Plane(axis) => 3 + axis,
            Self::Whole => 6,
        }
    }
}

/// What a handle is drawn as, in physical pixels.
pub enum HandleShape {
    Dot(Vec2),
    /// A corner and two sides.
    Patch([Vec2; 3]),
    Shaft([Vec2; 2]),
    Ring(Vec<[Vec2; 2]>),
}

impl HandleShape {
    fn distance(&self, pixel: Vec2) -> f32 {
        let to_line = |&[from, to]: &[Vec2; 2]| {
            let share = (pixel - from).dot(to - from) / from.distance_squared(to).max(1e-6);
            pixel.distance(from.lerp(to, share.clamp(0.0, 1.0)))
        };
        match self {
            Self::Dot(middle) => pixel.distance(*middle) * 0.7,
            Self::Patch([corner, first, second]) => {
                let within = glam::Mat2::from_cols(*first, *second).inverse() * (pixel - corner);
                if within.clamp(Vec2::ZERO, Vec2::ONE) == within { 0.0 } else { f32::INFINITY }
            }
            Self::Shaft(line) => to_line(line),
            Self::Ring(lines) => lines.iter().map(to_line).fold(f32::INFINITY, f32::min),
        }
    }
}

/// A gizmo as one frame showed it.
#[derive(Clone, Debug, PartialEq)]
pub struct PlacedGizmo {
    gizmo: Gizmo,
    targets: Vec<GizmoTarget>,
    origin: Vec3,
    axes: [Vec3; 3],
    camera: Projector,
    /// Physical pixels for each logical one.
    density: f32,
}

fn stepped(value: f32, step: Option<f32>) -> f32 {
    step.map_or(value, |step| (value / step).round() * step)
}

impl PlacedGizmo {
    /// There is none without targets, or behind the camera.
    pub fn new(gizmo: &Gizmo, targets: Vec<GizmoTarget>, camera: Projector, density: f32) -> Option<Self> {
        let last = targets.last()?;
        let origin = targets.iter().map(GizmoTarget::pivot).sum::<Vec3>() / targets.len() as f32;
        let own = |axis: Vec3| last.parent.transform_vector3(last.transform.rotation * axis).normalize_or(axis);
        let axes = if gizmo.local || gizmo.mode == GizmoMode::Scale { Vec3::AXES.map(own) } else { Vec3::AXES };
        camera.pixel(origin).map(|_| Self { gizmo: gizmo.clone(), targets, origin, axes, camera, density })
    }

    pub fn mode(&self) -> GizmoMode {
        self.gizmo.mode
    }

    fn reach(&self) -> f32 {
        REACH * self.density * self.camera.pixel_size(self.origin)
    }

    fn middle(&self) -> Vec2 {
        self.camera.pixel(self.origin).unwrap_or_default()
    }

    fn towards_camera(&self) -> Vec3 {
        -self.camera.sight(self.middle()).1
    }

    /// The part of a circle that is on the camera's side.
    fn ring(&self, normal: Vec3, radius: f32) -> HandleShape {
        let ((x, y), back) = (normal.any_orthonormal_pair(), self.towards_camera());
        let way = |index: usize| {
            let turned = Vec2::from_angle(index as f32 * TAU / RING_SIDES as f32);
            x * turned.x + y * turned.y
        };
        let line = |index| {
            let [from, to] = [index, index + 1].map(|index| self.camera.pixel(self.origin + way(index) * radius));
            Some([from?, to?]).filter(|_| way(index).dot(back) > -0.15)
        };
        HandleShape::Ring((0..RING_SIDES).filter_map(line).collect())
    }

    /// Those that can be worked from where the camera is.
    pub fn handles(&self) -> Vec<(Handle, HandleShape)> {
        let (reach, back, mode) = (self.reach(), self.towards_camera(), self.mode());
        let at = |way: Vec3| self.camera.pixel(self.origin + way * reach);
        if mode == GizmoMode::Turn {
            let rings = (0..3).map(|axis| (Handle::Axis(axis), self.ring(self.axes[axis], reach * 0.9)));
            return rings.chain([(Handle::Whole, self.ring(back, reach * 1.1))]).collect();
        }
        let patch = |axis: usize| {
            let [first, second] = [1, 2].map(|next| self.axes[(axis + next) % 3]);
            let corner = (first + second) * 0.26;
            let shape =
                [at(corner)?, at(corner + first * 0.2)? - at(corner)?, at(corner + second * 0.2)? - at(corner)?];
            let is_wanted = mode == GizmoMode::Move && self.axes[axis].dot(back).abs() > EDGE_ON;
            is_wanted.then_some((Handle::Plane(axis), HandleShape::Patch(shape)))
        };
        let shaft = |axis: usize| {
            let shape = HandleShape::Shaft([at(self.axes[axis] * 0.16)?, at(self.axes[axis])?]);
            (self.axes[axis].cross(back).length() > EDGE_ON).then_some((Handle::Axis(axis), shape))
        };
        let dot = (Handle::Whole, HandleShape::Dot(self.middle()));
        (0..3).filter_map(patch).chain((0..3).filter_map(shaft)).chain([dot]).collect()
    }

    pub fn handle_at(&self, pixel: Vec2) -> Option<Handle> {
        let all = self.handles().into_iter().map(|(handle, shape)| (handle, shape.distance(pixel)));
        all.filter(|it| it.1 <= GRIP * self.density).min_by(|a, b| a.1.total_cmp(&b.1)).map(|it| it.0)
    }

    /// From the origin to where a pixel's line of sight meets a plane through it.
    fn in_plane(&self, normal: Vec3, pixel: Vec2) -> Option<Vec3> {
        let (start, way) = self.camera.sight(pixel);
        let offset = start - self.origin;
        let distance = -offset.dot(normal) / way.dot(normal);
        let point = offset + way * distance;
        Some(point).filter(|point| point.is_finite() && self.camera.pixel(self.origin + point).is_some())
    }

    /// How far along an axis a pixel is.
    fn along(&self, axis: Vec3, pixel: Vec2) -> Option<f32> {
        Some(self.in_plane(self.towards_camera().reject_from(axis).try_normalize()?, pixel)?.dot(axis))
    }

    fn angle(&self, axis: Vec3, [from, to]: [Vec2; 2]) -> Option<f32> {
        let back = self.towards_camera();
        if axis.dot(back).abs() <= EDGE_ON {
            let way = self.in_plane(back, to)? - self.in_plane(back, from)?;
            return Some(way.dot(axis.cross(back)) / self.reach());
        }
        let (from, to) = (self.in_plane(axis, from)?, self.in_plane(axis, to)?);
        Some(Vec2::new(from.dot(to), from.cross(to).dot(axis)).to_angle())
    }

    /// Each target's transform after a drag from one pixel to another, unless that leaves the handle's plane behind the camera.
    pub fn dragged(&self, handle: Handle, pixels: [Vec2; 2], inverts_snap: bool) -> Option<Vec<(NodeId, Transform)>> {
        let (Gizmo { distance_step, angle_step, scale_step, snaps, .. }, [from, to]) = (self.gizmo.clone(), pixels);
        let step = |step: f32| (snaps != inverts_snap).then_some(step);
        let axis = match handle {
            Handle::Axis(axis) | Handle::Plane(axis) => self.axes[axis],
            Handle::Whole => self.towards_camera(),
        };
        Some(match (self.mode(), handle) {
            (GizmoMode::Move, Handle::Axis(_)) => {
                self.moved(axis * stepped(self.along(axis, to)? - self.along(axis, from)?, step(distance_step)))
            }
            (GizmoMode::Move, _) => {
                let normal = if handle == Handle::Whole { self.camera.rotation * Vec3::Z } else { axis };
                let way = self.in_plane(normal, to)? - self.in_plane(normal, from)?;
                let part = |axis: Vec3| axis * stepped(way.dot(axis), step(distance_step));
                // Rounding must not lift it out of its plane.
                self.moved(self.axes.into_iter().filter(|it| it.cross(normal).length() > 1e-4).map(part).sum())
            }
            (GizmoMode::Turn, _) => self.turned(axis, stepped(self.angle(axis, pixels)?, step(angle_step))),
            (GizmoMode::Scale, _) => {
                let factor = match handle {
                    Handle::Whole => 1.0 + (to - from).dot(Vec2::new(1.0, -1.0)) / (REACH * self.density),
                    _ => self.along(axis, to)? / self.along(axis, from)?,
                };
                self.scaled(handle, stepped(factor, step(scale_step)).max(step(scale_step).unwrap_or(0.01)))
            }
        })
    }

    /// Each target's transform after so many steps along or about an axis.
    pub fn nudged(&self, axis: usize, steps: f32) -> Vec<(NodeId, Transform)> {
        match self.mode() {
            GizmoMode::Move => self.moved(self.axes[axis] * steps * self.gizmo.distance_step),
            GizmoMode::Turn => self.turned(self.axes[axis], steps * self.gizmo.angle_step),
            GizmoMode::Scale => self.scaled(Handle::Axis(axis), (1.0 + steps * self.gizmo.scale_step).max(0.01)),
        }
    }

    /// Each target's transform as it is.
    pub fn unchanged(&self) -> Vec<(NodeId, Transform)> {
        self.moved(Vec3::ZERO)
    }

    /// `change` is given a target's place from the origin, and returns how far that moves.
    fn changed(&self, change: impl Fn(&GizmoTarget, Vec3, &mut Transform) -> Vec3) -> Vec<(NodeId, Transform)> {
        let each = self.targets.iter().map(|target| {
            let mut transform = target.transform;
            let way = change(target, target.pivot() - self.origin, &mut transform);
            transform.position += target.parent.inverse().transform_vector3(way);
            (target.node, transform.checked().unwrap_or(target.transform))
        });
        each.collect()
    }

    fn moved(&self, way: Vec3) -> Vec<(NodeId, Transform)> {
        self.changed(|_, _, _| way)
    }

    fn turned(&self, axis: Vec3, angle: f32) -> Vec<(NodeId, Transform)> {
        self.changed(|target, offset, transform| {
            let own = target.parent.inverse().transform_vector3(axis).normalize_or(axis);
            let own = own * target.parent.matrix3.determinant().signum();
            transform.rotation = (Quat::from_axis_angle(own, angle) * transform.rotation).normalize();
            Quat::from_axis_angle(axis, angle) * offset - offset
        })
    }

    fn scaled(&self, handle: Handle, factor: f32) -> Vec<(NodeId, Transform)> {
        self.changed(|_, offset, transform| match handle {
            Handle::Axis(axis) => {
                transform.scale[axis] *= factor;
                offset.project_onto(self.axes[axis]) * (factor - 1.0)
            }
            _ => {
                transform.scale *= factor;
                offset * (factor - 1.0)
            }
        })
    }
}

/// A face of a view cube that is towards the camera.
pub struct CubeFace {
    pub name: &'static str,
    /// In the world: its normal, and the ways that are right and down for its name.
    pub axes: [Vec3; 3],
    /// From the square of -1 to 1 each way, to the widget's space.
    pub placement: glam::Affine2,
}

impl CubeFace {
    pub fn all(camera: &Projector, size: Vec2) -> impl Iterator<Item = Self> {
        let (upright, inwards, half) = (camera.up.rotation(), camera.rotation.inverse(), size.min_element() * 0.285);
        let faces = [
            ("Front", Vec3::Z, Vec3::X),
            ("Back", Vec3::NEG_Z, Vec3::NEG_X),
            ("Right", Vec3::X, Vec3::NEG_Z),
            ("Left", Vec3::NEG_X, Vec3::Z),
            ("Top", Vec3::Y, Vec3::X),
            ("Bottom", Vec3::NEG_Y, Vec3::X),
        ];
        faces.into_iter().filter_map(move |(name, normal, right)| {
            let axes = [normal, right, right.cross(normal)].map(|axis| (upright * axis).round());
            let [middle, x, y] = axes.map(|axis| (inwards * axis).truncate() * Vec2::new(half, -half));
            ((inwards * axes[0]).z > 0.02).then_some(Self {
                name,
                axes,
                placement: glam::Affine2::from_cols(x, y, middle),
            })
        })
    }

    /// Which ninth of it a point of the widget is in, from -1 to 1 each way.
    pub fn part_at(&self, point: Vec2) -> Option<Vec2> {
        let within = self.placement.inverse().transform_point2(point);
        (within.abs().max_element() <= 1.0).then(|| (within / 1.2).round())
    }
}
