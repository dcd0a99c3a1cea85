//! From the batches of meshes and of 2D content to draw calls: what is inside a view, opaque first, then the rest in the order of its layers.

mod instances;
mod jobs;
mod layering;
mod occlusion;
mod primitives;

use std::ops::Range;

use fourfold_core::{Cluster, Layers, SlotSet};
use fourfold_protocol::{View, clip_from_tier};
use fourfold_scene2d::Tier;
use fourfold_texture::Texture;
use glam::{Mat4, Vec3A, Vec4};

use crate::batches::{Batch, Batches, Group, Item, SphereBox, place_sphere};
use crate::batches_2d::Batches2d;
use crate::camera_views::CameraView;
use crate::{Draw, Mirror, TierDraws, Tile};
pub use instances::DrawInstance;
use instances::{InstanceList, RunSource};
pub use jobs::CullingJob;
use layering::{Entry, LayeredItem};
use occlusion::Occlusion;

/// The six planes of a view, facing inwards, arranged so that one multiplication tests four.
#[derive(Clone, Copy)]
pub(crate) struct Frustum {
    sides: Mat4,
    ends: Mat4,
}

impl Frustum {
    pub(crate) fn new(clip_from_world: Mat4) -> Self {
        let [x, y, z, w] = [0, 1, 2, 3].map(|row| clip_from_world.row(row));
        let unit = |plane: Vec4| plane / plane.truncate().length().max(f32::MIN_POSITIVE);
        let stack =
            |planes: [Vec4; 4]| Mat4::from_cols_array_2d(&planes.map(|plane| unit(plane).to_array())).transpose();
        Self { sides: stack([w + x, w - x, w + y, w - y]), ends: stack([z, w - z, z, z]) }
    }

    /// Four distances, the least of which is how far a point is inside it.
    #[inline]
    fn distances(&self, point: Vec4) -> Vec4 {
        (self.sides * point).min(self.ends * point)
    }

    #[inline]
    pub(crate) fn sees(&self, sphere: Vec4) -> bool {
        self.distances(sphere.with_w(1.0)).cmpge(Vec4::splat(-sphere.w)).all()
    }

    /// Whether it sees all of some spheres or none, if their box can tell.
    #[inline]
    fn sees_box(&self, &SphereBox { middle, half, radius }: &SphereBox) -> Option<bool> {
        let [sides, ends] = [self.sides, self.ends].map(|planes| {
            let (distances, reach) = (planes * middle.extend(1.0), planes.abs() * half.extend(0.0));
            ((distances - reach).cmpge(Vec4::ZERO).all(), (distances + reach).cmplt(Vec4::splat(-radius)).any())
        });
        if sides.0 && ends.0 { Some(true) } else { (sides.1 || ends.1).then_some(false) }
    }
}

/// What a camera or a light takes in.
#[derive(Clone, Copy)]
struct CullParams<'a> {
    mirror: &'a Mirror,
    batches: &'a Batches,
    frustum: &'a Frustum,
    /// An item must be on one of each.
    layers: [Layers; 2],
    /// Where sizes are judged from, and a logical pixel's size there and its growth with distance.
    size_reference: (Vec3A, [f32; 2]),
    /// Whether levels of detail dissolve into each other.
    dissolves: bool,
    occlusions: &'a [Occlusion],
    /// The layers that the camera's effects apply to, and whether this takes the items that are on none of them.
    effect_layers: Layers,
    is_late: bool,
}

impl CullParams<'_> {
    /// What stands for an item among the instances, if it is seen.
    #[inline(always)]
    fn instance(&self, batch: &Batch, item: &Item) -> Option<DrawInstance> {
        if !self.frustum.sees(item.bounds) || self.occlusions.iter().any(|it| it.hides(item.bounds)) {
            return None;
        }
        let Some(band) = &batch.key.band else { return Some(DrawInstance { slot: item.slot, item: item.appearance }) };
        let (eye, [pixel, growth]) = self.size_reference;
        let pixels = batch.width(band, item) / (pixel + growth * eye.distance(Vec3A::from_vec4(item.bounds)));
        Some(DrawInstance { slot: item.slot, item: item.appearance | band.fade_bits(pixels, self.dissolves)? })
    }

    /// A batch's groups that are on the right layers.
    #[inline]
    fn groups(&self, batch: &Batch) -> impl Iterator<Item = Group> {
        batch.members.groups().filter(|group| {
            self.layers.iter().all(|&layers| group.layers.intersects(layers))
                && group.layers.intersects(self.effect_layers) != self.is_late
        })
    }

    /// Adds those that are seen of a group that has these bounds, and so has no piece inside out. With `by_gpu`, it adds all that
    /// may be.
    #[inline]
    fn gather_bounded(
        &self,
        batch: &Batch,
        group: Group,
        bounds: &SphereBox,
        by_gpu: bool,
        instances: &mut InstanceList,
    ) {
        let (Self { mirror, batches, frustum, .. }, Group { slots, piece, .. }) = (self, group);
        let bits = match frustum.sees_box(bounds) {
            Some(false) => return,
            _ if self.occlusions.iter().any(|it| it.hides_box(bounds) == Some(true)) => return,
            _ if batch.key.band.is_some() || self.occlusions.iter().any(|it| it.hides_box(bounds).is_none()) => {
                return instances
                    .extend(batches.items(batch, group, mirror).filter_map(|item| self.instance(batch, &item)));
            }
            None if !by_gpu => self.seen_among(batch, slots, bounds.radius),
            _ => slots.bits,
        };
        let source = RunSource::Pieces { cluster: slots.index as u32, bits, piece };
        let instance = |slot| DrawInstance { slot, item: batches.batch_slots.appearance(slot, piece) };
        instances.extend_by_run(source, Cluster { bits, ..slots }.map(instance));
    }

    /// The bits of those whose pieces are seen. None has a greater radius than `radius`.
    fn seen_among(&self, batch: &Batch, slots: Cluster, radius: f32) -> u64 {
        let Self { mirror, frustum, .. } = self;
        if let Some(cluster) = mirror.gpu_cluster(slots.index) {
            return slots.fold(0, |bits, slot| {
                bits | u64::from(frustum.sees(cluster.place_sphere(slot, batch.bounds))) << (slot % 64)
            });
        }
        slots.fold(0, |bits, slot| {
            // Most are settled by their centres, with no square root to wait for.
            let placement = &mirror.placements()[slot as usize];
            let distances = frustum.distances(placement.transform_point(batch.bounds.center.into()).extend(1.0));
            let is_seen = distances.cmpge(Vec4::ZERO).all()
                || (distances.cmpge(Vec4::splat(-radius)).all() && frustum.sees(place_sphere(batch.bounds, placement)));
            bits | u64::from(is_seen) << (slot % 64)
        })
    }

    /// The pieces of a blended batch that are seen, to be sorted.
    fn blended(&self, number: u32, batch: &Batch) -> impl Iterator<Item = Entry> {
        let Self { mirror, batches, frustum, is_late, .. } = *self;
        let may_be_seen = move |&group: &Group| {
            batches.group_bounds(batch, group, mirror).is_none_or(|bounds| frustum.sees_box(&bounds) != Some(false))
        };
        let pieces = self.groups(batch).filter(may_be_seen).flat_map(|it| it.slots.map(move |slot| (slot, it.piece)));
        pieces.filter_map(move |(slot, piece)| {
            let item @ Item { mirrored, .. } = batches.item(batch, (slot, piece), mirror);
            let instance = self.instance(batch, &item)?;
            let setting = mirror.setting(slot);
            let depth = mirror.layered_depth(slot, &setting, Some(item.bounds.truncate()));
            let key = layering::key(&setting, depth, mirror.rank(slot) << 1);
            Some(Entry { key, item: LayeredItem::Mesh { batch: number, instance, piece, mirrored, is_late } })
        })
    }

    fn gather(
        &self,
        (number, batch): (u32, &Batch),
        instances: &mut InstanceList,
        jobs: &mut Vec<CullingJob>,
        draws: &mut Vec<Draw>,
    ) {
        for mirrored in [false, true] {
            let (start, by_gpu, mut any_others) =
                (instances.len(), !mirrored && self.leaves_to_gpu(batch, instances.len()), false);
            for group in self.groups(batch) {
                match self.batches.group_bounds(batch, group, self.mirror) {
                    Some(_) if mirrored => {}
                    Some(bounds) => self.gather_bounded(batch, group, &bounds, by_gpu, instances),
                    None => {
                        for item in self.batches.items(batch, group, self.mirror) {
                            any_others |= item.mirrored;
                            if item.mirrored == mirrored {
                                instances.extend(self.instance(batch, &item));
                            }
                        }
                    }
                }
            }
            if instances.len() > start {
                let (instances, culling_job) = (start..instances.len(), by_gpu.then_some(jobs.len() as u32));
                jobs.extend(by_gpu.then(|| CullingJob::new(self.frustum, batch, &instances)));
                draws.push(Draw { batch: number, instances, mirrored, culling_job, is_late: self.is_late });
            }
            if !any_others {
                break;
            }
        }
    }
}

fn size_reference(view: Option<&View>) -> (Vec3A, [f32; 2]) {
    view.map_or((Vec3A::ZERO, [1.0, 0.0]), |view| (view.pose.translation, view.eye().pixel))
}

#[derive(Default)]
pub(crate) struct DrawLists {
    /// In runs that the draws refer to.
    pub(crate) instances: InstanceList,
    pub(crate) tiers: [TierDraws; 4],
    pub(crate) culling_jobs: Vec<CullingJob>,
    /// For each shadow map.
    pub(crate) casters: Vec<Vec<Draw>>,
    /// How many instances are the second or a later part of a primitive.
    pub(crate) extra_parts: usize,
    entries: Vec<Entry>,
    /// The places in the order of 2D content that are seen, in runs that the entries refer to.
    places: Vec<Range<u32>>,
    /// Whether the last draw of primitives has a large one.
    is_heavy: bool,
    /// The slots that have an occluder.
    pub(crate) occluders: SlotSet,
    occlusions: Vec<Occlusion>,
    /// By tier, the layers that the camera's effects apply to.
    effect_layers: [Layers; 4],
}

impl DrawLists {
    /// Returns a run that covers the instances that have changed.
    pub(crate) fn rebuild(
        &mut self,
        mirror: &Mirror,
        batches: &Batches,
        batches_2d: &Batches2d,
        camera_view: &CameraView,
        tiles: &[Tile],
    ) -> Option<Range<u32>> {
        self.instances.begin();
        self.culling_jobs.clear();
        let clips = Tier::ALL.map(|tier| clip_from_tier(tier, camera_view.view.as_ref(), camera_view.extent));
        let frusta = clips.map(|clip| clip.map(Frustum::new));
        let y_down = camera_view.view.is_some_and(|view| view.eye().y_down);
        let size_references =
            Tier::ALL.map(|tier| size_reference(camera_view.view.as_ref().filter(|_| tier != Tier::Overlay)));
        for (tier, draws) in Tier::ALL.into_iter().zip(&mut self.tiers) {
            draws.opaque.clear();
            draws.layered.clear();
            draws.turned_over = y_down || tier == Tier::Overlay;
        }
        let effect_layers = camera_view.chain.map_or(Layers::ALL, |chain| chain.layers);
        self.effect_layers = Tier::ALL.map(|tier| if tier == Tier::Overlay { Layers::ALL } else { effect_layers });
        self.occlusions.clear();
        if let Some(clip) = clips[Tier::World as usize].filter(|_| !self.occluders.is_empty()) {
            Occlusion::find(&mut self.occlusions, &self.occluders, mirror, (clip, camera_view.layers(false)));
        }
        let is_withheld = |texture: &Texture| camera_view.withheld.contains(&texture.id());

        let shown = batches.in_draw_order().filter(|(_, Batch { key, .. })| {
            camera_view.withheld.is_empty() || !key.maps.iter().any(|it| it.textures().any(is_withheld))
        });
        for (number, batch) in shown.clone() {
            let (tier, layers) = (batch.key.tier as usize, [camera_view.layers(batch.key.on_screen), Layers::ALL]);
            let Some(frustum) = &frusta[tier] else { continue };
            let (size_reference, effect_layers) = (size_references[tier], self.effect_layers[tier]);
            let occlusions = if batch.key.can_be_occluded() { &self.occlusions[..] } else { &[] };
            for is_late in [false, true].into_iter().take(if effect_layers == Layers::ALL { 1 } else { 2 }) {
                let params = CullParams {
                    mirror,
                    batches,
                    frustum,
                    layers,
                    size_reference,
                    dissolves: true,
                    occlusions,
                    effect_layers,
                    is_late,
                };
                match batch.key.is_opaque() {
                    true => params.gather(
                        (number, batch),
                        &mut self.instances,
                        &mut self.culling_jobs,
                        &mut self.tiers[tier].opaque,
                    ),
                    false => self.entries.extend(params.blended(number, batch)),
                }
            }
        }
        // Drawing depth first would change what the stencil buffer counts.
        let world = &mut self.tiers[Tier::World as usize];
        world.has_depth_prepass = camera_view.view.is_some_and(|view| view.camera.depth_prepass)
            && !batches.keys().any(|key| key.uses_stencil);
        self.casters.resize_with(tiles.len(), Vec::new);
        for (tile, draws) in tiles.iter().zip(&mut self.casters) {
            draws.clear();
            let (frustum, size_reference) =
                (&Frustum::new(tile.clip_from_world), size_references[Tier::World as usize]);
            for (number, batch) in shown.clone() {
                if batch.key.is_shadow_caster() {
                    let layers = [camera_view.layers(batch.key.on_screen), tile.layers];
                    CullParams {
                        mirror,
                        batches,
                        frustum,
                        layers,
                        size_reference,
                        dissolves: false,
                        occlusions: &[],
                        effect_layers: Layers::ALL,
                        is_late: false,
                    }
                    .gather((number, batch), &mut self.instances, &mut self.culling_jobs, draws);
                }
            }
        }

        self.sort_entries();
        self.gather_primitives(mirror, batches_2d, camera_view, &clips);
        self.layer(batches_2d, camera_view.is_own());
        self.instances.finish()
    }
}
