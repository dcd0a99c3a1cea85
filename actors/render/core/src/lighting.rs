//! The lights of one picture: where they shine, which pixels each can reach, and their shadow maps.

mod atlas;
mod clusters;
mod frusta;

use std::collections::BTreeMap;

use bytemuck::{Pod, Zeroable};
use fourfold_core::{Warning, WarningCode};
use fourfold_protocol::View;
use fourfold_scene3d::{Light, LightKind, Shadows};
use glam::{Affine3A, Vec3, Vec4};

use crate::Mirror;
use crate::batches::Batches;
use crate::culling::Frustum;
pub use atlas::Tile;
use clusters::Clusters;

/// The illuminance, times the exposure, at which a light with no range is taken to end. It is one step of sRGB.
const FAINT: f32 = 0.001;

/// A light as it shines in the picture's space, as `lights.wgsl` reads it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Pod, Zeroable)]
#[repr(C)]
pub struct GpuLight {
    position: Vec3,
    range: f32,
    /// Against the way that the light travels.
    back: Vec3,
    /// How far from the camera its shadows reach.
    reach: f32,
    /// Colour times intensity times exposure.
    light: Vec3,
    first_tile: u32,
    /// Half of a rectangle's width, or a hemisphere's other light.
    across: Vec3,
    tiles: u32,
    /// Half of a rectangle's height.
    up: Vec3,
    is_rectangle: u32,
    layers: [u32; 2],
    /// The cosine from the axis, times the first and plus the second, is how much of a spot's light there is.
    cone: [f32; 2],
}

impl GpuLight {
    fn new(light: &Light, placement: &Affine3A, exposure: f32) -> Option<Self> {
        let back = placement.transform_vector3(-light.direction).try_normalize()?;
        let shine = |color| (Vec4::from(color).truncate() * light.intensity * exposure).min(Vec3::splat(1e30));
        let mut gpu_light = Self {
            position: placement.translation.into(),
            back,
            light: shine(light.color),
            layers: bytemuck::cast(light.layers.bits()),
            cone: [0.0, 1.0],
            ..Self::default()
        };
        let (mut area, mut girth) = (1.0, 0.0);
        match light.kind {
            LightKind::Ambient => gpu_light.across = gpu_light.light,
            LightKind::Hemisphere { ground } => gpu_light.across = shine(ground),
            LightKind::Spot { inner, outer } => {
                let scale = (inner.cos() - outer.cos()).max(1e-5).recip();
                gpu_light.cone = [scale, -outer.cos() * scale];
            }
            _ => {}
        }
        if let Some([across, up]) = light.half_sides(placement) {
            (gpu_light.across, gpu_light.up, gpu_light.is_rectangle) = (across, up, 1);
            (area, girth) = (4.0 * across.cross(up).length(), across.length() + up.length());
        }
        gpu_light.range =
            light.range.unwrap_or_else(|| (gpu_light.light.max_element() * area / FAINT).sqrt() + girth).min(1e15);
        (gpu_light.position.is_finite() && gpu_light.range.is_finite()).then_some(gpu_light)
    }

    fn sphere(&self) -> Vec4 {
        self.position.extend(self.range)
    }
}

/// The lights of one picture, with their clusters and their shadow maps.
#[derive(Default)]
pub struct Lighting {
    by_slot: BTreeMap<u32, Light>,
    /// The directional ones, then the ambient and hemisphere ones, then the rest from near to far.
    gpu_lights: Vec<GpuLight>,
    /// For each of those, and the room in which they are sorted.
    sources: Vec<(f32, u32, GpuLight)>,
    /// How many of them are directional.
    pub directional: usize,
    distant: usize,
    pub clusters: Clusters,
    pub tiles: Vec<Tile>,
    /// Whether a render feature draws its own geometry into shadow maps.
    pub(crate) has_feature_casters: bool,
    /// Which of the three limits have been warned of.
    warned: [bool; 3],
    pub(crate) warnings: Vec<Warning>,
}

impl Lighting {
    pub fn distant(&self) -> &[GpuLight] {
        &self.gpu_lights[..self.distant]
    }

    pub fn local(&self) -> &[GpuLight] {
        &self.gpu_lights[self.distant..]
    }

    pub fn has_rectangles(&self) -> bool {
        self.local().iter().any(|gpu_light| gpu_light.is_rectangle != 0)
    }

    #[inline]
    pub(crate) fn style(&mut self, slot: u32, light: Option<&Light>) {
        match light {
            Some(light) => _ = self.by_slot.insert(slot, *light),
            None if !self.by_slot.is_empty() => _ = self.by_slot.remove(&slot),
            None => {}
        }
    }

    /// The side of the shadow atlas, if any light needs one. It does not depend on the view, so it seldom changes.
    pub(crate) fn atlas_side(&self) -> Option<u32> {
        atlas::side_for(self.by_slot.values().filter_map(|light| light.shadows))
    }

    fn limit(&mut self, which: usize, (count, limit): (usize, usize), what: &str) -> usize {
        if count > limit && !std::mem::replace(&mut self.warned[which], true) {
            self.warnings.push(Warning::new(WarningCode::Ignored, None, format!("only {limit} of {count} {what}")));
        }
        count.min(limit)
    }

    pub(crate) fn pose(&mut self, mirror: &Mirror, view: Option<&View>, batches: &Batches) {
        let (exposure, frustum) =
            (view.map_or(1.0, |view| view.camera.exposure), view.map(|view| Frustum::new(view.clip_from_world())));
        self.sources.clear();
        for (&slot, light) in &self.by_slot {
            let Some(gpu_light) = GpuLight::new(light, &mirror.placement_at(slot), exposure) else { continue };
            let rank = match (light.kind, view.zip(frustum)) {
                (LightKind::Directional, _) => -2.0,
                _ if light.is_distant() => -1.0,
                (_, Some((view, frustum))) if gpu_light.light != Vec3::ZERO && frustum.sees(gpu_light.sphere()) => {
                    view.pose.translation.distance(gpu_light.position.into())
                }
                _ => continue,
            };
            self.sources.push((rank, slot, gpu_light));
        }
        self.sources.sort_unstable_by(|a, b| a.0.total_cmp(&b.0).then(a.1.cmp(&b.1)));
        let distant = self.sources.partition_point(|it| it.0 < 0.0);
        self.distant =
            self.limit(0, (distant, Light::DISTANT_LIMIT), "ambient, hemisphere and directional lights shine");
        self.sources.drain(self.distant..distant);
        let local = self.limit(1, (self.sources.len() - self.distant, Light::LOCAL_LIMIT), "lights in view shine");
        self.sources.truncate(self.distant + local);
        self.directional = self.sources.partition_point(|it| it.0 < -1.0);
        self.gpu_lights.clear();
        self.gpu_lights.extend(self.sources.iter().map(|it| it.2));
        self.tiles.clear();
        if let Some(view) = view {
            self.clusters.fill(&self.gpu_lights[self.distant..], view);
            if view.mirror.is_none() {
                self.cast_shadows(view, (batches, mirror));
            }
        }
    }

    fn cast_shadows(&mut self, view: &View, scene: (&Batches, &Mirror)) {
        let (mut casters, mut count) = ([(0, Light::sun(), Shadows::new()); Shadows::LIMIT], 0);
        for (index, &(distance, slot, gpu_light)) in self.sources.iter().enumerate() {
            let light = self.by_slot[&slot];
            if let Some(shadows) = light.shadows.filter(|it| distance - gpu_light.range < it.reach) {
                casters.get_mut(count).into_iter().for_each(|caster| *caster = (index, light, shadows));
                count += 1;
            }
        }
        let casters = &mut casters[..self.limit(2, (count, Shadows::LIMIT), "lights in view cast shadows")];
        casters.sort_unstable_by_key(|(index, _, shadows)| {
            (std::cmp::Reverse(shadows.resolution), self.sources[*index].1)
        });
        let shares = atlas::shares(self.atlas_side().unwrap_or(0), casters.iter().map(|caster| caster.2));
        for (&(index, light, shadows), share) in casters.iter().zip(shares) {
            let (gpu_light, first) = (&mut self.gpu_lights[index], self.tiles.len());
            let caster = frusta::Caster {
                gpu_light,
                layers: light.layers,
                shadows,
                share,
                has_feature_casters: self.has_feature_casters,
            };
            match light.kind {
                LightKind::Directional => caster.cascades(view, scene, &mut self.tiles),
                LightKind::Spot { outer, .. } if outer <= frusta::WIDEST_SPOT => self.tiles.push(caster.cone(outer)),
                _ => self.tiles.extend(caster.faces()),
            }
            if !self.tiles[first..].iter().all(|tile| tile.clip_from_world.is_finite()) {
                self.tiles.truncate(first);
            }
            (gpu_light.first_tile, gpu_light.tiles, gpu_light.reach) =
                (first as u32, (self.tiles.len() - first) as u32, shadows.reach);
        }
    }
}
