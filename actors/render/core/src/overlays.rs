//! The lines that are drawn over a picture, for debugging.

mod plan;

use std::f32::consts::TAU;

use fourfold_core::{Color, Extent, Layers, NodeId};
use fourfold_protocol::View;
use fourfold_scene2d::Tier;
use fourfold_scene3d::{Light, LightKind};
use fourfold_ui::WidgetMap;
use glam::{Affine3A, Vec2, Vec3, Vec4};

use crate::Mirror;
use crate::batches::Batches;

/// Beyond this many ends of lines, the rest are left out.
const END_LIMIT: usize = 4_000_000;
/// The logical pixels of a primitive that has no size of its own.
const PRIMITIVE: f32 = 36.0;

/// The place and the colour of each end of each line.
#[derive(Default)]
pub struct DebugLines {
    pub ends: Vec<[Vec3; 2]>,
    /// How many are in the picture's space. The rest are in the screen's.
    pub in_scene: usize,
}

impl DebugLines {
    fn line(&mut self, ends: [Vec3; 2], color: Color) {
        if self.ends.len() < END_LIMIT {
            self.ends.extend(ends.map(|end| [end, Vec4::from(color).truncate()]));
        }
    }

    fn outline(&mut self, corners: &[Vec3], color: Color) {
        corners.iter().zip(corners.iter().cycle().skip(1)).for_each(|(&from, &to)| self.line([from, to], color));
    }

    fn circle(&mut self, center: Vec3, normal: Vec3, radius: f32, color: Color) {
        let (x, y) = normal.any_orthonormal_pair();
        let at = |index: usize| Vec2::from_angle(index as f32 * TAU / 32.0) * radius;
        self.outline(&std::array::from_fn::<_, 32, _>(|index| center + x * at(index).x + y * at(index).y), color);
    }

    fn sphere(&mut self, center: Vec3, radius: f32, color: Color) {
        Vec3::AXES.into_iter().for_each(|axis| self.circle(center, axis, radius, color));
    }

    fn light(&mut self, light: &Light, placement: &Affine3A, primitive: f32) {
        let (color, at) = (Color::hex(0xffe14a), Vec3::from(placement.translation));
        let Some(way) = placement.transform_vector3(light.direction).try_normalize() else { return };
        let reach = light.range.unwrap_or(3.0 * primitive);
        match light.kind {
            LightKind::Ambient => self.sphere(at, primitive / 2.0, color),
            LightKind::Point => self.sphere(at, light.range.unwrap_or(primitive / 2.0), color),
            LightKind::Spot { outer, .. } => {
                let (end, radius, (x, y)) =
                    (at + way * reach * outer.cos(), reach * outer.sin(), way.any_orthonormal_pair());
                self.circle(end, way, radius, color);
                [x, y, -x, -y].into_iter().for_each(|side| self.line([at, end + side * radius], color));
            }
            _ => {
                match light.half_sides(placement) {
                    Some([x, y]) => self.outline(&[at - x - y, at + x - y, at + x + y, at - x + y], color),
                    None => self.circle(at, way, primitive / 2.0, color),
                }
                self.line([at, at + way * reach], color);
            }
        }
    }

    fn camera(&mut self, view: &View) {
        let [origins, ways] = view.rays();
        let corners = [[-1.0, -1.0], [1.0, -1.0], [1.0, 1.0], [-1.0, 1.0]].map(|at| Vec2::from(at).extend(1.0));
        let [near, far] =
            [view.camera.near, view.camera.far].map(|depth| corners.map(|at| origins * at + ways * at * depth));
        [near, far].iter().for_each(|corners| self.outline(corners, Color::WHITE));
        near.into_iter().zip(far).for_each(|(from, to)| self.line([from, to], Color::WHITE));
    }

    fn scene(&mut self, mirror: &Mirror, batches: &Batches, view: &View) {
        let (scene_settings, wanted, world) =
            (mirror.scene_settings(), mirror.scene_settings().overlays, mirror.world_placement());
        for guide in scene_settings.debug_lines.iter() {
            if let Some(matrix) = guide.node.map_or(Some(world), |node| mirror.placement(node)) {
                self.line(guide.ends.map(|end| matrix.transform_point3(end)), guide.color);
            }
        }
        let is_within = |slot: u32| {
            wanted
                .subtree
                .is_none_or(|root| mirror.contains(root) && mirror.lineage(slot).any(|above| above == root.slot()))
        };
        for batch in batches
            .list
            .iter()
            .flatten()
            .filter(|it| wanted.bounds && it.key.tier != Tier::Overlay && it.key.instancer.is_none())
        {
            batch
                .members
                .groups()
                .filter(|group| group.layers.intersects(wanted.layers))
                .flat_map(|group| batches.items(batch, group, mirror))
                .filter(|item| is_within(item.slot))
                .for_each(|item| self.sphere(item.bounds.truncate(), item.bounds.w, Color::hex(0x2ec4b6)));
        }
        let is_wanted = |node: NodeId| {
            let is_on_layer = || mirror.shown(node.slot()).is_some_and(|it| it.layers.intersects(wanted.layers));
            (wanted.layers == Layers::ALL || is_on_layer()) && is_within(node.slot())
        };
        let others =
            || scene_settings.viewpoint.iter().chain(&scene_settings.cameras).filter(|it| it.node != view.node);
        for other in others().filter(|it| wanted.cameras && is_wanted(it.node)) {
            let Some(placement) = mirror.placement(other.node) else { continue };
            let (_, rotation, position) = placement.to_scale_rotation_translation();
            self.camera(&View {
                camera: other.camera,
                pose: Affine3A::from_rotation_translation(rotation, position),
                ..*view
            });
        }
        let [pixel, growth] = view.eye().pixel;
        for record in mirror.records().take_while(|_| wanted.axes || wanted.lights) {
            let shown =
                mirror.placement(record.id).filter(|_| mirror.opacity(record.id) > Some(0.0) && is_wanted(record.id));
            let Some(placement) = shown else { continue };
            let primitive = PRIMITIVE * (pixel + growth * view.pose.translation.distance(placement.translation));
            let (at, light) = (Vec3::from(placement.translation), mirror.column::<Light>().get(record.id.slot()));
            light.filter(|_| wanted.lights).into_iter().for_each(|light| self.light(light, &placement, primitive));
            if wanted.axes
                && (batches.has(record.id.slot()) || light.is_some() || others().any(|it| it.node == record.id))
            {
                for axis in Vec3::AXES {
                    let way = placement.transform_vector3(axis).normalize_or_zero();
                    self.line([at, at + way * primitive], axis.extend(1.0).to_array().into());
                }
            }
        }
    }

    /// `widgets` is for the view's own picture.
    pub(crate) fn draw(
        &mut self,
        mirror: &Mirror,
        batches: &Batches,
        view: Option<&View>,
        widgets: Option<(&WidgetMap, Extent)>,
    ) {
        self.ends.clear();
        view.into_iter().for_each(|view| self.scene(mirror, batches, view));
        self.in_scene = self.ends.len();
        let Some((widgets, extent)) = widgets else { return };
        for spot in &widgets.spots {
            let corners = [[-0.5, -0.5], [0.5, -0.5], [0.5, 0.5], [-0.5, 0.5]].map(|at| Vec2::from(at) * spot.size);
            let corners = corners.map(|at| ((spot.pixel(at).floor() + 0.5) / extent.scale_factor).extend(0.0));
            self.outline(&corners, Color::hex(0xff5fa2));
        }
    }
}
