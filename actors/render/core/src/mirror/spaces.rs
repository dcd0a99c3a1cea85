//! Spaces in the mirror: what each node inherits, and the placing of those that follow a camera or a layout. A scene
//! that uses none pays nothing.

use std::sync::Arc;

use fourfold_core::{MatrixRange, SlotSet};
use fourfold_protocol::NodeRecord;
use fourfold_scene2d::{Eye, ResolvedSpace, Space, SpaceOverride};
use fourfold_ui::Widget;
use glam::{Affine3A, Vec2, Vec3};
use rustc_hash::FxHashMap;

use super::Mirror;

#[derive(Default)]
pub(super) struct Spaces {
    /// By slot. It is empty until a node has a space override.
    settings: Vec<ResolvedSpace>,
    /// By slot, those that are not the default.
    overrides: FxHashMap<u32, SpaceOverride>,
    unsettled: SlotSet,
    /// The nodes that are not simply placed in their parents, and those of them that turn with the camera.
    pub(super) beginnings: SlotSet,
    following: SlotSet,
    eye: Eye,
}

impl Spaces {
    #[inline]
    pub(super) fn setting(&self, slot: u32) -> ResolvedSpace {
        self.settings.get(slot as usize).copied().unwrap_or_default()
    }

    fn override_of(&self, slot: u32) -> SpaceOverride {
        self.overrides.get(&slot).copied().unwrap_or_default()
    }

    pub(super) fn note_parent(&mut self, slot: u32, old: Option<&NodeRecord>, new: Option<&NodeRecord>) {
        if !self.settings.is_empty() && old.map(|record| record.parent) != new.map(|record| record.parent) {
            self.unsettled.insert(slot);
        }
    }

    fn set_override(&mut self, slot: u32, new @ SpaceOverride { space, is_widget, .. }: SpaceOverride) {
        let old = if new == SpaceOverride::default() {
            self.overrides.remove(&slot)
        } else {
            self.overrides.insert(slot, new)
        };
        if old.unwrap_or_default() == new {
            return;
        }
        self.unsettled.insert(slot);
        _ = (self.beginnings.remove(slot), self.following.remove(slot));
        if space.is_some() || is_widget {
            self.beginnings.insert(slot);
        }
        if !matches!(space, None | Some(Space::World | Space::Plane | Space::Screen | Space::Viewport)) {
            self.following.insert(slot);
        }
    }
}

impl Mirror {
    pub(super) fn settle_spaces(&mut self) {
        let (spaces, stackings, widgets) = (self.columns.get(), self.columns.get(), self.columns.get::<Arc<Widget>>());
        for slot in spaces.changed().chain(stackings.changed()).chain(widgets.changed()) {
            let (space, stacking) = (spaces.get(slot).copied(), stackings.get(slot).copied());
            self.spaces.set_override(slot, SpaceOverride { space, stacking, is_widget: widgets.get(slot).is_some() });
            if widgets.get(slot).is_none() {
                self.other_views.iter_mut().chain([&mut self.view]).for_each(|view| _ = view.boxes.remove(&slot));
            }
        }
        let Spaces { settings, overrides, unsettled, .. } = &mut self.spaces;
        if unsettled.is_empty() {
            return;
        }
        settings.resize(self.records.slot_count(), ResolvedSpace::default());
        self.unplaced.union(unsettled);
        self.order.version += 1;
        self.hierarchy.propagate(unsettled, |slot, parent| {
            let above = parent.map(|parent| settings[parent as usize]).unwrap_or_default();
            settings[slot as usize] = above.below(slot, overrides.get(&slot).copied().unwrap_or_default());
        });
    }

    #[inline]
    pub(crate) fn setting(&self, slot: u32) -> ResolvedSpace {
        self.spaces.setting(slot)
    }

    pub(super) fn place_in_space(&self, slot: u32, parent: Option<(u32, Affine3A)>, mut local: Affine3A) -> Affine3A {
        if let Some(&(middle, scale)) = self.view.boxes.get(&slot) {
            local = Affine3A::from_scale(Vec3::splat(scale)) * Affine3A::from_translation(middle.extend(0.0)) * local;
        }
        let world = self.world_placement();
        let (setting, above) =
            parent.map_or((ResolvedSpace::default(), world), |(slot, above)| (self.setting(slot), above));
        setting.place(self.spaces.override_of(slot), [&world, &above, &local], &self.spaces.eye)
    }

    pub(crate) fn set_box(&mut self, slot: u32, middle: Vec2, scale: f32) {
        if self.view.boxes.get(&slot) != Some(&(middle, scale)) {
            self.view.boxes.insert(slot, (middle, scale));
            self.unplaced.insert(slot);
        }
    }

    /// Says which camera nodes are placed for from now on.
    pub(crate) fn set_eye(&mut self, eye: Eye) {
        let before = std::mem::replace(&mut self.spaces.eye, eye);
        if before != eye {
            let Spaces { beginnings, following, .. } = &self.spaces;
            self.unplaced.union(if before.y_down == eye.y_down { following } else { beginnings });
        }
    }

    /// Whether all the 2D content of a cluster that has one setting is sure to count as equally far away.
    #[inline]
    pub(crate) fn is_at_one_depth(&self, cluster: usize, setting: &ResolvedSpace) -> bool {
        let MatrixRange { low: [.., low], high: [.., high], .. } = self.placement_range(cluster);
        let is_one_plane = [low.x, low.y, high.x, high.y] == [0.0; 4] && low.w == high.w;
        setting.sheet.is_some() || (is_one_plane && (setting.overlay.is_some() || self.spaces.eye.sees_planes()))
    }

    /// How far away a node counts as being among what is layered. A mesh that is on no sheet gives its middle.
    #[inline]
    pub(crate) fn layered_depth(&self, slot: u32, setting: &ResolvedSpace, middle: Option<Vec3>) -> f32 {
        let (sheet, eye) = (&self.placement_at(setting.sheet.unwrap_or(slot)), &self.spaces.eye);
        match middle.filter(|_| setting.sheet.is_none()) {
            _ if setting.overlay.is_some() => -sheet.translation.z,
            Some(middle) => eye.depth_of(middle.into()),
            None => eye.depth_of_sheet(sheet),
        }
    }
}
