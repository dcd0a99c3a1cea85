//! From the batches of meshes and of 2D content to draw calls: what is inside a view, opaque first, then the rest in the order of its layers.

mod layering;
mod primitives;

use fourfold_core::Layers;
use fourfold_protocol::{View, clip_from_tier};
use fourfold_scene2d::Tier;
use fourfold_texture::Texture;
use glam::{Mat4, Vec3A, Vec4};

use crate::batches::{Batch, Batches, Chunk, Item};
use crate::batches_2d::Batches2d;
use crate::camera_views::CameraView;
use crate::{Draw, Mirror, TierDraws, Tile};
use layering::{Entry, LayeredItem};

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

    #[inline]
    pub(crate) fn sees(&self, sphere: Vec4) -> bool {
        let center = sphere.with_w(1.0);
        (self.sides * center).min(self.ends * center).cmpge(Vec4::splat(-sphere.w)).all()
    }

    /// Whether it sees all of a chunk or none, if its box can tell.
    #[inline]
    fn sees_chunk(&self, chunk: &Chunk) -> Option<bool> {
        let (middle, half, radius) = chunk.extent();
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
    frustum: &'a Frustum,
    /// An item must be on one of each.
    layers: [Layers; 2],
    /// Where sizes are judged from, and a logical pixel's size there and its growth with distance.
    size_reference: (Vec3A, [f32; 2]),
    /// Whether levels of detail dissolve into each other.
    dissolves: bool,
}

impl CullParams<'_> {
    /// What stands for an item among the instances, if it is seen.
    #[inline(always)]
    fn instance(&self, batch: &Batch, item: &Item) -> Option<u32> {
        if !(self.frustum.sees(item.bounds) && self.layers.iter().all(|&layers| item.layers.intersects(layers))) {
            return None;
        }
        let Some(band) = &batch.key.band else { return Some(item.appearance) };
        let (eye, [pixel, growth]) = self.size_reference;
        let pixels = batch.width(band, item) / (pixel + growth * eye.distance(Vec3A::from_vec4(item.bounds)));
        Some(item.appearance | band.fade_bits(pixels, self.dissolves)?)
    }

    fn gather(&self, (number, batch): (u32, &Batch), instances: &mut Vec<u32>, draws: &mut Vec<Draw>) {
        for mirrored in [false, true] {
            let (start, mut any_others) = (instances.len() as u32, false);
            for (chunk, items, appearances) in
                batch.items.chunks().filter(|(chunk, ..)| chunk.may_be_mirrored || !mirrored)
            {
                let is_uniform = !chunk.may_be_mirrored
                    && batch.key.band.is_none()
                    && self.layers.iter().all(|&layers| chunk.layers.intersects(layers));
                match self.frustum.sees_chunk(chunk) {
                    Some(false) => {}
                    Some(true) if is_uniform => instances.extend_from_slice(appearances),
                    _ => {
                        any_others |= chunk.may_be_mirrored;
                        let handed = items.iter().filter(|item| item.mirrored == mirrored);
                        instances.extend(handed.filter_map(|item| self.instance(batch, item)));
                    }
                }
            }
            if instances.len() as u32 > start {
                draws.push(Draw { batch: number, instances: start..instances.len() as u32, mirrored });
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
    /// Appearances of meshes and numbers of primitives, in runs that the draws refer to.
    pub(crate) instances: Vec<u32>,
    /// As they were before they were last made.
    earlier: Vec<u32>,
    pub(crate) tiers: [TierDraws; 4],
    /// For each shadow map.
    pub(crate) casters: Vec<Vec<Draw>>,
    entries: Vec<Entry>,
    /// The primitives that are seen, in the tree's order, in runs that the entries refer to.
    primitives: Vec<u32>,
    /// Whether the last draw of primitives has a large one.
    is_heavy: bool,
}

impl DrawLists {
    /// Returns whether the instances have changed.
    pub(crate) fn rebuild(
        &mut self,
        mirror: &Mirror,
        batches: &Batches,
        batches_2d: &Batches2d,
        camera_view: &CameraView,
        tiles: &[Tile],
    ) -> bool {
        std::mem::swap(&mut self.instances, &mut self.earlier);
        self.instances.clear();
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
        let is_withheld = |texture: &Texture| camera_view.withheld.contains(&texture.id());

        let shown = (0..).zip(&batches.list).filter_map(|(number, batch)| Some((number, batch.as_ref()?))).filter(
            |(_, Batch { key, .. })| {
                camera_view.withheld.is_empty() || !key.maps.iter().any(|it| it.textures().any(is_withheld))
            },
        );
        let [early, late] =
            [true, false].map(|first| shown.clone().filter(move |it| it.1.key.pipeline_state.goes_first() == first));
        for (number, batch) in early.chain(late) {
            let (tier, layers) = (batch.key.tier as usize, [camera_view.layers(batch.key.on_screen), Layers::ALL]);
            let Some(frustum) = &frusta[tier] else { continue };
            let cull_params = CullParams { frustum, layers, size_reference: size_references[tier], dissolves: true };
            if batch.key.is_opaque() {
                cull_params.gather((number, batch), &mut self.instances, &mut self.tiers[tier].opaque);
                continue;
            }
            let chunks = batch.items.chunks().filter(|(chunk, ..)| frustum.sees_chunk(chunk) != Some(false));
            self.entries.extend(chunks.flat_map(|(_, items, _)| items).filter_map(|item| {
                let (instance, Item { piece, mirrored, .. }) = (cull_params.instance(batch, item)?, *item);
                let slot = batches.appearances[item.appearance as usize].slot;
                let setting = mirror.setting(slot);
                let depth = mirror.layered_depth(slot, &setting, Some(item.bounds.truncate()));
                let key = layering::key(&setting, depth, mirror.rank(slot) << 1);
                Some(Entry { key, item: LayeredItem::Mesh { batch: number, instance, piece, mirrored } })
            }));
        }
        self.casters.resize_with(tiles.len(), Vec::new);
        for (tile, draws) in tiles.iter().zip(&mut self.casters) {
            draws.clear();
            let (frustum, size_reference) =
                (&Frustum::new(tile.clip_from_world), size_references[Tier::World as usize]);
            for (number, batch) in shown.clone() {
                if batch.key.is_shadow_caster() {
                    let layers = [camera_view.layers(batch.key.on_screen), tile.layers];
                    CullParams { frustum, layers, size_reference, dissolves: false }.gather(
                        (number, batch),
                        &mut self.instances,
                        draws,
                    );
                }
            }
        }

        self.sort_entries();
        self.gather_primitives(mirror, batches_2d, camera_view, &clips);
        self.layer(batches_2d, camera_view.feed.is_none());
        self.instances != self.earlier
    }
}
