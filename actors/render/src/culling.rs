//! From batches to draw calls: what is inside a view, opaque first, then blended from far to near.

use fourfold_messages::{Layers, View};
use glam::{Mat4, Vec3A, Vec4};

use crate::batches::{Batches, Item};
use crate::{Coverage, Draw};

/// The six planes of a view, facing inwards, arranged so that one multiplication tests four.
struct Frustum {
    sides: Mat4,
    ends: Mat4,
    layers: Layers,
}

impl Frustum {
    fn new(clip_from_world: Mat4, layers: Layers) -> Self {
        let [x, y, z, w] = [0, 1, 2, 3].map(|row| clip_from_world.row(row));
        let unit = |plane: Vec4| plane / plane.truncate().length().max(f32::MIN_POSITIVE);
        let stack =
            |planes: [Vec4; 4]| Mat4::from_cols_array_2d(&planes.map(|plane| unit(plane).to_array())).transpose();
        Self { sides: stack([w + x, w - x, w + y, w - y]), ends: stack([z, w - z, z, z]), layers }
    }

    #[inline]
    fn sees(&self, item: &Item) -> bool {
        let center = item.bounds.with_w(1.0);
        let nearest = (self.sides * center).min(self.ends * center);
        nearest.cmpge(Vec4::splat(-item.bounds.w)).all() && item.layers.intersects(self.layers)
    }
}

#[derive(Default)]
pub(crate) struct DrawLists {
    /// Slots, in runs that the draws refer to.
    pub(crate) instances: Vec<u32>,
    pub(crate) opaque: Vec<Draw>,
    pub(crate) blended: Vec<Draw>,
    pub(crate) shadow: Vec<Draw>,
    /// Depth, batch and item.
    unsorted: Vec<(f32, u32, Item)>,
}

impl DrawLists {
    pub(crate) fn rebuild(&mut self, batches: &Batches, view: Option<&View>, shadow: Option<Mat4>) {
        self.instances.clear();
        [&mut self.opaque, &mut self.blended, &mut self.shadow].into_iter().for_each(Vec::clear);
        let Some(view) = view else { return };
        let frustum = Frustum::new(view.clip_from_world(), view.camera.layers);
        let shadow = shadow.map(|clip_from_world| Frustum::new(clip_from_world, view.camera.layers));
        for (number, batch) in (0..).zip(&batches.list) {
            let Some(batch) = batch else { continue };
            if batch.key.coverage == Coverage::Blended {
                let depth = |item: &Item| Vec3A::from_vec4(item.bounds).dot(view.pose.matrix3.z_axis);
                self.unsorted.extend(
                    batch.items.iter().filter(|item| frustum.sees(item)).map(|item| (depth(item), number, *item)),
                );
                continue;
            }
            gather(number, &batch.items, &frustum, &mut self.instances, &mut self.opaque);
            if let Some(shadow) = shadow.as_ref().filter(|_| !batch.key.unlit) {
                gather(number, &batch.items, shadow, &mut self.instances, &mut self.shadow);
            }
        }
        self.unsorted.sort_unstable_by(|a, b| a.0.total_cmp(&b.0).then(a.2.slot.cmp(&b.2.slot)));
        for run in self.unsorted.chunk_by(|a, b| (a.1, a.2.mirrored) == (b.1, b.2.mirrored)) {
            let start = self.instances.len() as u32;
            self.instances.extend(run.iter().map(|(.., item)| item.slot));
            self.blended.push(Draw {
                batch: run[0].1,
                instances: start..self.instances.len() as u32,
                mirrored: run[0].2.mirrored,
            });
        }
        self.unsorted.clear();
    }
}

fn gather(batch: u32, items: &[Item], frustum: &Frustum, instances: &mut Vec<u32>, draws: &mut Vec<Draw>) {
    for mirrored in [false, true] {
        let (start, mut any_others) = (instances.len() as u32, false);
        for item in items {
            if item.mirrored != mirrored {
                any_others = true;
            } else if frustum.sees(item) {
                instances.push(item.slot);
            }
        }
        if instances.len() as u32 > start {
            draws.push(Draw { batch, instances: start..instances.len() as u32, mirrored });
        }
        if !any_others {
            break;
        }
    }
}
