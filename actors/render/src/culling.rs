//! From batches and flats to draw calls: what is inside a view, opaque first, then the rest in the order of its layers.

mod layering;

use fourfold_messages::{Layers, Texture, Tier, clip_from_tier};
use glam::{Mat4, Vec4};

use crate::batches::{Batches, Item};
use crate::flats::{Flats, Windows};
use crate::shots::Shot;
use crate::{Coverage, Draw, Mirror, TierDraws};
use layering::{Entry, Thing};

/// Marks that are over this many pixels each way do not share a draw that needs a costlier shader than they do.
const LARGE: f32 = 96.0;

/// The six planes of a view, facing inwards, arranged so that one multiplication tests four.
#[derive(Clone, Copy)]
struct Frustum {
    sides: Mat4,
    ends: Mat4,
}

impl Frustum {
    fn new(clip_from_world: Mat4) -> Self {
        let [x, y, z, w] = [0, 1, 2, 3].map(|row| clip_from_world.row(row));
        let unit = |plane: Vec4| plane / plane.truncate().length().max(f32::MIN_POSITIVE);
        let stack =
            |planes: [Vec4; 4]| Mat4::from_cols_array_2d(&planes.map(|plane| unit(plane).to_array())).transpose();
        Self { sides: stack([w + x, w - x, w + y, w - y]), ends: stack([z, w - z, z, z]) }
    }

    #[inline]
    fn sees(&self, sphere: Vec4) -> bool {
        let center = sphere.with_w(1.0);
        (self.sides * center).min(self.ends * center).cmpge(Vec4::splat(-sphere.w)).all()
    }
}

#[derive(Default)]
pub(crate) struct DrawLists {
    /// Slots of meshes and numbers of marks, in runs that the draws refer to.
    pub(crate) instances: Vec<u32>,
    pub(crate) tiers: [TierDraws; 4],
    pub(crate) shadow: Vec<Draw>,
    unsorted: Vec<Entry>,
    /// Whether the last draw of marks has a large one.
    is_heavy: bool,
}

impl DrawLists {
    pub(crate) fn rebuild(
        &mut self,
        mirror: &Mirror,
        batches: &Batches,
        flats: &Flats,
        shot: &Shot,
        shadow: Option<Mat4>,
    ) {
        self.instances.clear();
        self.shadow.clear();
        let clips = Tier::ALL.map(|tier| clip_from_tier(tier, shot.view.as_ref(), shot.extent));
        let frusta = clips.map(|clip| clip.map(Frustum::new));
        let (shadow, y_down) = (shadow.map(Frustum::new), shot.view.is_some_and(|view| view.eye().y_down));
        for (tier, draws) in Tier::ALL.into_iter().zip(&mut self.tiers) {
            draws.opaque.clear();
            draws.layered.clear();
            draws.turned_over = y_down || tier == Tier::Overlay;
        }
        let is_withheld = |texture: &Texture| shot.withheld.contains(&texture.id());

        for (number, batch) in (0..).zip(&batches.list) {
            let Some(batch) = batch else { continue };
            let (key, layers) = (&batch.key, shot.layers(batch.key.on_screen));
            let Some(frustum) = &frusta[key.tier as usize] else { continue };
            if !shot.withheld.is_empty() && key.maps.iter().any(|maps| maps.textures().any(is_withheld)) {
                continue;
            }
            if key.coverage == Coverage::Blended {
                let seen =
                    batch.items.iter().filter(|item| item.layers.intersects(layers) && frustum.sees(item.bounds));
                self.unsorted.extend(seen.map(|item| {
                    let thing = Thing::Mesh { batch: number, mirrored: item.mirrored };
                    Entry::new(mirror, item.slot, Some(item.bounds.truncate()), thing)
                }));
                continue;
            }
            gather(
                number,
                &batch.items,
                (frustum, layers),
                &mut self.instances,
                &mut self.tiers[key.tier as usize].opaque,
            );
            if let Some(shadow) = shadow.as_ref().filter(|_| !key.unlit && key.tier != Tier::Overlay) {
                gather(number, &batch.items, (shadow, layers), &mut self.instances, &mut self.shadow);
            }
        }

        let (placements, height) = (mirror.placements(), shot.extent.size.height as f32);
        let mut windows = Windows::new(flats, placements);
        // For each tier, what gives the radius that is large at a point.
        let gauges = clips
            .map(|clip| clip.map_or(Vec4::ZERO, |it| it.row(3) * LARGE / (height * it.row(1).truncate().length())));
        for (slot, flat) in flats.in_order() {
            let (tier, sphere) = (flat.tier as usize, flat.bounds(&placements[slot as usize]));
            let is_seen = flat.layers.intersects(shot.layers(flat.on_screen))
                && frusta[tier].as_ref().is_some_and(|it| it.sees(sphere))
                && (shot.withheld.is_empty() || !flats.images_of(flat).any(is_withheld));
            let clip = clips[tier].as_ref().filter(|_| is_seen);
            if let Some(masked) = clip.and_then(|clip| windows.is_masked(flat, sphere, clip)) {
                let is_large = sphere.w * flat.squatness > gauges[tier].dot(sphere.with_w(1.0));
                self.unsorted.push(Entry::new(mirror, slot, None, Thing::Flat { masked, is_large }));
            }
        }
        self.layer(flats, shot.feed.is_none());
    }
}

fn gather(
    batch: u32,
    items: &[Item],
    (frustum, layers): (&Frustum, Layers),
    instances: &mut Vec<u32>,
    draws: &mut Vec<Draw>,
) {
    for mirrored in [false, true] {
        let (start, mut any_others) = (instances.len() as u32, false);
        for item in items {
            if item.mirrored != mirrored {
                any_others = true;
            } else if frustum.sees(item.bounds) && item.layers.intersects(layers) {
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
