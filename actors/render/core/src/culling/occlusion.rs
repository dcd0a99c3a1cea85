//! What occluders hide from a camera.

use fourfold_core::{Layers, SlotSet};
use fourfold_scene2d::Tier;
use fourfold_scene3d::{Occluder, Section};
use glam::{Mat4, Vec3, Vec4};
use smallvec::SmallVec;

use super::Frustum;
use crate::Mirror;
use crate::batches::SphereBox;

/// The most occluders that one camera uses.
const LIMIT: usize = 16;

/// All that is behind one box, as planes that face outwards.
pub(super) struct Occlusion {
    planes: SmallVec<[Vec4; 9]>,
    /// How large the box is in the picture.
    size: f32,
}

/// A camera, in the picture's space.
struct Viewer {
    /// Where its rays meet. With parallel rays that is a direction.
    eye: Vec4,
    near_corners: [Vec4; 4],
}

impl Occlusion {
    fn behind(size: Vec3, placement: Mat4, Viewer { eye, near_corners }: &Viewer) -> Option<Self> {
        let outwards = Some(placement.inverse().transpose()).filter(Mat4::is_finite)?;
        let face = |index: usize| {
            let normal = Vec3::AXES[index / 2] * if index.is_multiple_of(2) { 1.0 } else { -1.0 };
            (index / 2, outwards * normal.extend(-size[index / 2] / 2.0))
        };
        let faces: [(usize, Vec4); 6] = std::array::from_fn(face);
        let fronts = faces.iter().filter(|(_, face)| face.dot(*eye) > 0.0);
        // A box that the near plane cuts can be seen into.
        fronts.clone().find(|(_, face)| near_corners.iter().all(|&corner| face.dot(corner) > 0.0))?;
        // Each edge between a front and a back is on a plane through the eye.
        let rims = fronts.clone().flat_map(|&(axis, front)| {
            let backs = faces.iter().filter(move |(other, face)| *other != axis && face.dot(*eye) <= 0.0);
            backs.map(move |&(_, back)| back * front.dot(*eye) - front * back.dot(*eye))
        });
        let planes = fronts.map(|(_, face)| *face).chain(rims).map(|plane| plane / plane.truncate().length());
        Some(Self { planes: planes.collect(), size: 0.0 })
    }

    /// Fills `found` with those of the occluders that are largest in a camera's picture.
    pub(super) fn find(found: &mut Vec<Self>, slots: &SlotSet, mirror: &Mirror, (clip, layers): (Mat4, Layers)) {
        let (from_clip, frustum, occluders) = (clip.inverse(), Frustum::new(clip), mirror.column::<Occluder>());
        let near_corners =
            [[-1.0, -1.0], [1.0, -1.0], [1.0, 1.0], [-1.0, 1.0]].map(|[x, y]| from_clip * Vec4::new(x, y, 1.0, 1.0));
        let viewer = Viewer { eye: from_clip.z_axis, near_corners };
        found.extend(slots.clusters().flatten().filter_map(|slot| {
            mirror
                .shown(slot)
                .filter(|it| it.opacity == 1.0 && it.layers.intersects(layers) && it.setting.tier() == Tier::World)?;
            if mirror.lineage(slot).any(|above| mirror.column::<Section>().get(above).is_some()) {
                return None;
            }
            let (size, placement) = (occluders.get(slot)?.size, mirror.placement_at(slot));
            let sphere = placement.translation.extend((placement.matrix3.abs() * size).length() / 2.0);
            let occlusion = frustum.sees(sphere).then(|| Self::behind(size, placement.into(), &viewer))??;
            Some(Self { size: sphere.w / (clip * sphere.with_w(1.0)).w.abs(), ..occlusion })
        }));
        found.sort_unstable_by(|a, b| b.size.total_cmp(&a.size));
        found.truncate(LIMIT);
    }

    #[inline]
    pub(super) fn hides(&self, sphere: Vec4) -> bool {
        self.planes.iter().all(|plane| plane.dot(sphere.with_w(1.0)) < -sphere.w)
    }

    /// Whether it hides all of some spheres or none, if their box can tell.
    pub(super) fn hides_box(&self, &SphereBox { middle, half, radius }: &SphereBox) -> Option<bool> {
        let mut hides_all = true;
        for plane in &self.planes {
            let (distance, reach) = (plane.dot(middle.extend(1.0)), plane.abs().dot(half.extend(0.0)));
            if distance > reach {
                return Some(false);
            }
            hides_all &= distance + reach < -radius;
        }
        hides_all.then_some(true)
    }
}
